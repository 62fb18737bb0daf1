"""The modes of a network's linear part, as the discrete scheme has them.

The linear part is the masses, springs and banks, and the elements that are never slack as they are at the
start. A mode's damping is the part that its own shape meets, which is exact where damping is in proportion to
mass or stiffness, and close where it is light.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from busk.core.decibels import NEPERS_IN_60_DB
from busk.core.units import Array
from busk.network.eigen import MOST_DENSE, lowest_by_part
from busk.network.expression import evaluate
from busk.network.inventory import Inventory
from busk.network.law import FOLLOW, PUSH
from busk.network.linear import Linear
from busk.network.network import Modal, Network, Pickup

# An eigenvalue under this share of the greatest is 0: for springs, and for slopes that are found by nudging.
_ROUNDING, _SLOPE_ROUNDING = 1e-14, 1e-8
_NUDGE = 1e-6  # of an input


@dataclass(frozen=True, kw_only=True)
class Modes:
    """In order of frequency. One that does not swing, being free or overdamped, has a frequency of 0."""

    frequency_hz: Array  # (n_modes,)
    decay_per_s: Array  # (n_modes,); the amplitude falls as exp(-decay t)
    pickup: Array  # (n_modes, n_outputs): each output, for 1 sqrt(kg) m of the mode
    gain: Array  # (n_modes, n_inputs, n_outputs): its amplitude, after an input of 1 for one sample
    complete_below_hz: float  # a large model's higher modes are left out
    motion: Any  # sparse (n_nodes, n_modes) in 1 / sqrt(kg), for the masses and the banks' modes

    @property
    def t60_s(self) -> Array:
        """Infinite for a mode that does not die away."""
        with np.errstate(divide="ignore"):
            return np.asarray(NEPERS_IN_60_DB / np.maximum(self.decay_per_s, 0))

    def shapes(self, network: Network, modes: Array) -> Array:
        """(n_points, len(modes)) in 1 / sqrt(kg); 0 for a `Place`."""
        motion, start = self.motion[:, modes].toarray(), len(network.points)
        rows = []
        for bank in network.banks:
            rows.append(bank.shapes @ motion[start : start + bank.shapes.shape[1]])
            start += bank.shapes.shape[1]
        for index, point in enumerate(network.points):
            if isinstance(point, Modal):
                motion[index] = rows[point.bank][point.row]
        return np.asarray(motion[: len(network.points)])


def find_modes(network: Network, settings: Mapping[str, float] | None = None) -> Modes:
    """`settings` has any parameters or inputs that are not at their usual values."""
    known = {**network.parameters, **network.inputs, **(settings or {})}
    inventory = Inventory(network)
    numbers = inventory.numbers(known)
    plain = inventory.linear(known, numbers)
    linear = inventory.with_laws(plain, numbers, stateless=True)
    moving, cut_below = _moving(linear)
    ends, places, modal = _matrices(linear)
    unit = sparse.diags_array(np.sqrt(linear.mobility)).tocsc()[:, moving]
    spread = places @ modal @ unit
    stretch = ends @ spread
    links = linear.links
    stiffness, damping = ((stretch.T @ _rows_times(stretch, each)).tocsr() for each in links[2:4])
    values, shapes, complete_below = lowest_by_part(stiffness)
    values[
        values < (_ROUNDING if linear is plain else _SLOPE_ROUNDING) * stiffness.diagonal().max(initial=0)
    ] = 0
    losses = np.ravel(shapes.multiply(damping @ shapes).sum(axis=0))
    pole = poles(values, losses, linear.dt)
    frequency_hz = np.angle(pole) / (2 * np.pi * linear.dt)
    complete_below = min(complete_below, cut_below)
    order = np.lexsort((values, frequency_hz))
    order = order[values[order] <= complete_below]
    pole, shapes = pole[order], shapes.tocsc()[:, order]

    # No pickup of force hears a mass's own spring and damper.
    is_own = np.isin(links.owner, inventory.masses.owners)
    pulls = [-places.T @ ends.T @ _rows_times(ends, each * ~is_own) for each in links[2:4]]
    speed = np.divide(pole - 1, pole * linear.dt, out=np.zeros_like(pole), where=pole != 0)[:, None]
    heard, pushed = (
        (shapes.T @ (spread.T @ by_position)).toarray()
        + speed * (shapes.T @ (spread.T @ by_velocity)).toarray()
        for by_position, by_velocity in (_outputs(inventory, known, pulls), _inputs(inventory, known, pulls))
    )
    swing = np.divide(linear.dt**2, pole.imag, out=np.zeros(len(pole)), where=pole.imag > 0)
    top_hz = frequency_hz[order].max(initial=0) if np.isfinite(complete_below) else np.inf
    return Modes(
        frequency_hz=frequency_hz[order],
        decay_per_s=0.0 - np.log(np.maximum(abs(pole), 1e-300)).round(15) / linear.dt,
        pickup=_signed(heard),
        gain=_signed(swing[:, None, None] * pushed[:, :, None] * heard[:, None, :]),
        complete_below_hz=float(top_hz),
        motion=(unit @ shapes).tocsc(),
    )


def poles(stiffness_per_s2: Array, damping_per_s: Array, dt: float) -> Array:
    """Each mode's pole: the upper of a pair, or else the slower of two real ones."""
    k, z = stiffness_per_s2 * dt**2, damping_per_s * dt
    middle, spread = 1 - (k + z) / 2, np.sqrt((k + z) ** 2 / 4 - k + 0j)
    return np.asarray(middle + np.where((middle < 0) & (spread.imag == 0), -spread, spread))


def _moving(linear: Linear) -> tuple[Array, float]:
    """The nodes to solve for, and the least stiffness of any that is left out.

    A link onto a bank joins all its modes, so a large one has room for only the lowest.
    """
    is_kept, cut_below, links = linear.mobility > 0, np.inf, linear.links
    is_linked = np.zeros(len(is_kept), bool)
    is_linked[links.a] = is_linked[links.b] = True
    is_linked[linear.places.under[is_linked[linear.places.points]]] = True
    own = np.bincount(links.a, links.stiffness_n_per_m, len(is_kept))
    for bank in linear.banks:
        if is_linked[bank.points].any() and bank.shapes.shape[1] > MOST_DENSE:
            cut = bank.modes.start + np.argsort(own[bank.modes])[MOST_DENSE // 2 :]
            is_kept[cut], cut_below = False, min(cut_below, own[cut[0]])
    return np.flatnonzero(is_kept), cut_below


def _matrices(linear: Linear) -> tuple[Any, Any, Any]:
    """Three maps of the nodes' motions: to each link's stretch, to the places, and to the modal points."""
    size, links, places = len(linear.mobility), linear.links, linear.places
    same = sparse.eye_array(size, format="csr")
    modal = same + sum(
        _sparse(bank.shapes, bank.points[:, None], np.arange(size)[bank.modes], (size, size))
        for bank in linear.banks
    )
    under = _sparse(places.weights, places.points[:, None], places.under, (size, size))
    return same[links.a] - same[links.b], same + under, modal


def _outputs(inventory: Inventory, known: Mapping[str, float], pulls: list[Any]) -> tuple[Any, Any]:
    """(n_nodes, n_outputs): what each hears of the positions, and of the velocities."""
    outputs = inventory.network.outputs
    size = inventory.n_nodes, len(outputs)
    reads = {name: sparse.lil_array(size) for name in ("position", "velocity", "force")}
    for column, pickups in enumerate(outputs.values()):
        for pickup in pickups:
            if isinstance(pickup, Pickup):
                reads[pickup.reads][pickup.point, column] += np.nan_to_num(evaluate([pickup.gain], known)[0])
    return reads["position"] + pulls[0].T @ reads["force"], reads["velocity"] + pulls[1].T @ reads["force"]


def _inputs(inventory: Inventory, known: Mapping[str, float], pulls: list[Any]) -> tuple[Any, Any]:
    """(n_nodes, n_inputs): the forces that each makes by its value, and by its rate of change."""
    network = inventory.network
    force, position = (sparse.lil_array((inventory.n_nodes, len(network.inputs))) for _ in range(2))
    for column, name in enumerate(network.inputs):
        above, below = (inventory.numbers({**known, name: known[name] + step}) for step in (_NUDGE, -_NUDGE))
        with np.errstate(invalid="ignore", over="ignore"):
            slopes = np.nan_to_num((above - below) / (2 * _NUDGE), posinf=0, neginf=0)
        for matrix, law in ((force, PUSH), (position, FOLLOW)):
            for point, slot in inventory.ports(law):
                if slopes[slot]:
                    matrix[point, column] += slopes[slot]
    return force + pulls[0] @ position, pulls[1] @ position


def _rows_times(matrix: Any, factors: Array) -> Any:
    return sparse.diags_array(factors) @ matrix


def _sparse(values: Array, rows: Array, columns: Array, size: tuple[int, int]) -> Any:
    values, rows, columns = map(np.ravel, np.broadcast_arrays(values, rows, columns))
    return sparse.csr_array((values, (rows, columns)), shape=size)


def _signed(amplitude: Array) -> Array:
    return np.asarray(np.where(amplitude.real < 0, -1, 1) * abs(amplitude))
