"""Whether a network will stay finite, found before it runs.

The scheme is stable when 4 M - K dt^2 - 2 Z dt is positive definite, and K and Z are nowhere negative. Only a
network that is sure to blow up is refused. Implicit laws cannot make it do so, and are left out.
"""

from collections.abc import Mapping

import numpy as np

from busk.core.errors import BuskError
from busk.core.units import Array
from busk.network.cures import LIMIT, Change, Doctor, as_written
from busk.network.expression import Expression, evaluate, names_in
from busk.network.inventory import Inventory
from busk.network.linear import Linear
from busk.network.network import Mass, Network

_SLOWEST_GROWTH = 1e-11  # per sample or its square; anything less may be rounding
_MOST_EXACT = 300  # masses and modes whose poles are worth finding


def check_stability(
    network: Network, parameters: Mapping[str, float] | None = None, change: Change | None = None
) -> list[str]:
    """Warnings for the user. Inputs are at rest, unless `parameters` gives them too."""
    known = {**network.parameters, **network.inputs, **(parameters or {})}
    if change:
        _check_limits(network, known, change.name)
    inventory = Inventory(network)
    numbers = inventory.numbers(known)
    _check_values(inventory, known, numbers)
    plain = inventory.linear(known, numbers)
    _check_links(inventory, plain)
    near = inventory.with_laws(plain, numbers)
    _check_links(inventory, near)
    remarks = _check_signs(inventory, known, numbers, plain)
    if _is_unstable(near):
        doctor = Doctor(inventory, known, contacts=False)
        if near is plain or _is_unstable(inventory.with_laws(plain, numbers, far=True)):
            raise BuskError(doctor.diagnose("makes the model unstable", change))
        return [*remarks, doctor.diagnose("makes the model chatter in small motions", change)]
    shut = inventory.with_contacts(near, numbers)
    _check_links(inventory, shut)
    if shut is not near and _is_unstable(shut):
        doctor = Doctor(inventory, known, contacts=True)
        remarks.append(doctor.diagnose("may make the model unstable while its contacts are closed", change))
    return remarks


class PlayedMasses:
    """The masses that follow an input, which cannot be judged until its samples are known."""

    def __init__(self, network: Network) -> None:
        self._network = network
        varying = {
            point.mass_kg: point.origin
            for point in network.points[::-1]
            if isinstance(point, Mass) and isinstance(point.mass_kg, Expression)
        }
        self._origins = {kg: origin for kg, origin in varying.items() if network.inputs.keys() & names_in(kg)}

    def check(self, inputs: Array, first_sample: int) -> None:
        """Refuses (n, n_inputs) samples that would leave one with no mass."""
        network = self._network
        for value, origin in self._origins.items():
            (mass_kg,) = evaluate(
                [value], network.parameters | dict(zip(network.inputs, inputs.T, strict=True))
            )
            for bad in np.flatnonzero(~(mass_kg > 0))[:1]:
                raise BuskError(
                    f"{origin} takes its mass from an input, which makes it {mass_kg[bad]:g} at "
                    f"{(first_sample + bad) / network.rate_hz:g} s. "
                    "Give an --input that keeps it above 0 to the end."
                )


def _is_unstable(linear: Linear) -> bool:
    strain = linear.strain()
    # A bound of just 4 is common, as in a mesh with K = M / 2. No search of a large one would reach it.
    enough = LIMIT if len(linear.mobility) <= _MOST_EXACT else 8 - LIMIT
    return linear.bound(strain) >= enough and linear.top(strain, LIMIT)[0] >= LIMIT


def _check_limits(network: Network, known: Mapping[str, float], changed: str) -> None:
    known = {"time": 0.0, **known}
    for holds, limit in zip(evaluate(network.limits, known), network.limits.values(), strict=True):
        if not holds:
            raise BuskError(
                f"{limit.origin} would have {limit.key}={evaluate([limit.value], known)[0]:g} if {changed} "
                f"were {known[changed]:g}. It must be {limit.wanted}."
            )


def _check_values(inventory: Inventory, known: Mapping[str, float], numbers: Array) -> None:
    is_bad = ~np.isfinite(numbers)
    masses = inventory.masses.slots[:, 0]
    is_bad[masses] |= numbers[masses] <= 0
    for slot in np.flatnonzero(is_bad & ~inventory.is_played)[:1]:
        written = as_written(inventory, slot, known)
        cure = "Give it more than 0." if np.isfinite(numbers[slot]) else "Give it a finite value."
        raise BuskError(f"{inventory.slot(slot)[0]} cannot run: {written}. {cure}")


def _check_links(inventory: Inventory, linear: Linear) -> None:
    """For what no slot shows: a bank's tuning, and sizes that would overflow."""
    with np.errstate(all="ignore"):
        size = abs(linear.strain()) * linear.mobility.max()
    for owner in linear.links.owner[~(size < 1e100)][:1]:
        raise BuskError(
            f"{inventory.origins[owner]} has a stiffness or a damping that is not finite, or is far too "
            "great for the masses. Check its values."
        )


def _check_signs(
    inventory: Inventory, known: Mapping[str, float], numbers: Array, plain: Linear
) -> list[str]:
    """A negative spring or damper is fine where something else outweighs it, if only in a large motion."""
    remarks = []
    for power, quantity in ((1, "damping"), (2, "stiffness")):
        slots = inventory.linear_slots(quantity)
        negative = slots[(numbers[slots] < 0) & ~inventory.is_played[slots]]
        if not negative.size:
            continue
        held = inventory.with_contacts(inventory.with_laws(plain, numbers, far=True), numbers)
        weights = (
            -(held.links.damping_n_s_per_m if power == 1 else held.links.stiffness_n_per_m) * held.dt**power
        )
        growth, shape = held.top(weights, _SLOWEST_GROWTH)
        if growth < max(_SLOWEST_GROWTH, 1e-13 * held.bound(-weights)):
            continue
        shares = np.bincount(held.links.owner, held.shares(weights, shape()), len(inventory.origins))
        slot = max(negative, key=lambda slot: shares[inventory.owners[slot]])
        origin, written = inventory.slot(slot)[0], as_written(inventory, slot, known)
        if quantity == "stiffness" or _gains_energy(held):
            raise BuskError(f"{origin} makes the model unstable: {written}, and 0 or more would do.")
        remarks.append(f"{origin} feeds the model energy, so it may blow up: {written}.")
    return remarks


def _gains_energy(linear: Linear) -> bool:
    """Whether a pole is sure to lie outside the unit circle. Other dampers may outweigh a negative one."""
    links, moving = linear.links, np.flatnonzero(linear.mobility)
    damping = links.damping_n_s_per_m * linear.dt
    if len(moving) > _MOST_EXACT:  # the product of the poles, to the first order
        return float(damping @ (linear.mobility[links.a] + linear.mobility[links.b])) < 0
    shapes = np.arange(len(linear.mobility)) == moving[:, None]
    k, z = (
        np.array([multiply(shape)[moving] for shape in shapes])
        for multiply in map(linear.operator, (links.stiffness_n_per_m * linear.dt**2, damping))
    )
    one = np.eye(len(moving))
    return bool(abs(np.linalg.eigvals(np.block([[one - k, one - z], [-k, one - z]]))).max() > 1 + 1e-7)
