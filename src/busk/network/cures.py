"""Which value makes a network unstable, and what would do instead. Each cure is tried before it is named."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from busk.core.units import Array
from busk.core.words import plural
from busk.network.expression import Expression, Value, evaluate, names_in
from busk.network.inventory import Inventory
from busk.network.linear import Linear
from busk.network.parsing import as_text

MOST_RATE_HZ = 10_000_000
LIMIT = 4 * (1 - 1e-12)  # at 4 itself a motion grows without end, though slowly
_SAFE, _AIM, _NEAR_ENOUGH = 3.995, 3.99, 3.98
_LEAST_SHARE, _MOST_HALVINGS = 1e-12, 30
# A spring that hardens as it stretches pumps up its own motion well short of the limit for small ones. This
# share of that limit is an estimate, from cubic and square springs let go from rest.
_HARDENING_SHARE = 0.2
_UNITS = {"mass": " kg", "stiffness": " N/m", "damping": " N s/m"}

Trial = Callable[[float], Linear]  # the network with some share, from 0 to 1, of what is wrong with it


class Change(NamedTuple):
    """Of one parameter, in a model that is running."""

    name: str
    before: float


def as_written(inventory: Inventory, slot: int, known: Mapping[str, float]) -> str:
    """Such as "its K is 2 * k = 5"."""
    word, value, unit, _ = _written(inventory, slot)
    formula = as_text(value) if isinstance(value, Expression) else word
    shown = f"{formula} = " if formula != word and len(formula) < 60 else ""
    return f"its {word} is {shown}{float(evaluate([value], known)[0]):g}{unit}"


def _written(inventory: Inventory, slot: int) -> tuple[str, Value, str, int]:
    """The word, its value, its unit, and the power of it that the slot follows."""
    origin, quantity = inventory.slot(slot)
    if quantity in origin.written:
        return *origin.written[quantity], "", 1
    if quantity == "stiffness" and "pitch" in origin.written:
        return *origin.written["pitch"], "", 2
    return quantity, inventory.values[slot], _UNITS.get(quantity, ""), 1


class Doctor:
    def __init__(self, inventory: Inventory, known: Mapping[str, float], *, contacts: bool) -> None:
        self._inventory, self._known, self._contacts = inventory, known, contacts
        self._numbers = inventory.numbers(known)
        self._ill = self._linear(known, self._numbers)
        self._value, shape = self._ill.top(self._ill.strain(), _SAFE)
        self._shape, self._margin = shape(), 1.0

    def diagnose(self, symptom: str, change: Change | None = None) -> str:
        inventory, ill = self._inventory, self._ill
        shares = np.bincount(ill.links.owner, ill.shares(ill.strain(), self._shape), len(inventory.origins))
        if self._contacts:  # the rest is stable without them
            shares[inventory.with_laws(inventory.linear(self._known), self._numbers).links.owner] = 0
        owner = int(np.argmax(shares))
        own = [int(slot) for slot in np.flatnonzero(inventory.owners == owner)]
        links = [slot for slot in own if inventory.slot(slot)[1] not in ("mass", "force", "threshold")]
        suspects = sorted(links, key=lambda slot: self._quotient(self._scaling([slot])(0.5), self._shape))[:1]
        self._margin = _HARDENING_SHARE if self._hardens(owner) else 1.0
        culprit, fault = inventory.origins[owner], f"{symptom} at {1 / ill.dt:,.0f} Hz"
        if change:
            return f"{culprit} {fault}: {self._by_less_of(change)}"
        masses = [] if self._contacts else inventory.mass_slot(int(np.argmax(abs(self._shape))))
        # A string of a given pitch would only be pulled tighter for being heavier.
        suspects += [slot for slot in masses if "pitch" not in inventory.slot(slot)[0].written]
        slot, cure = self._cure(suspects)
        origin = culprit if slot is None else inventory.slot(slot)[0]
        cure += self._rate()
        if origin[:2] != culprit[:2]:
            cure += f' It is too light for "{culprit.name}" ({culprit.place}).'
        if "count" in culprit.written:
            cure += " Or give it fewer masses, or modes_below_hz."
        return f"{origin} {fault}: {cure}"

    def _hardens(self, owner: int) -> bool:
        """Whether it is far stiffer in a huge motion, and is already stiffer for its start than at rest."""
        inventory = self._inventory
        plain = inventory.linear(self._known, self._numbers)

        def share(linear: Linear) -> float:
            return float(linear.shares(linear.strain(), self._shape)[linear.links.owner == owner].sum())

        near, far = (share(inventory.with_laws(plain, self._numbers, far=far)) for far in (False, True))
        at_rest = share(inventory.with_laws(plain, self._numbers, at_rest=True))
        return far > 2 * near and near > max(1.1 * at_rest, 0)

    def _cure(self, suspects: list[int]) -> tuple[int | None, str]:
        """The smallest change first: one statement, one parameter, like statements, and then everything."""
        for slot in suspects:
            if cure := self._by_value(slot, self._like(slot, same_line=True)):
                return slot, self._by_parameter(slot, self._names_written(slot)) or cure
        for slot in suspects:
            names = self._names_written(slot) + names_in(self._inventory.values[slot])
            like = self._like(slot, same_line=False)
            if cure := self._by_parameter(slot, names) or self._by_value(slot, like):
                return slot, cure
        blame = next((slot for slot in suspects), None)
        start = "" if blame is None else f"{as_written(self._inventory, blame, self._known)}, and "
        factor = _rounded(self._margin * _AIM / self._value, math.floor)
        return (
            blame,
            f"{start}no one value is the cause. Every stiffness and damping times {factor:g} would do.",
        )

    def _by_value(self, slot: int, slots: list[int]) -> str:
        if not (share := self._share(self._scaling(slots))):
            return ""
        inventory = self._inventory
        _, value, unit, power = _written(inventory, slot)
        number = float(evaluate([value], self._known)[0])
        if inventory.slot(slot)[1] == "mass":
            better = f"{_rounded(number / share, math.ceil):g}{unit} or more"
        else:
            better = f"{_rounded(number * share ** (1 / power), math.floor):g}{unit} or less"
        others = len({inventory.slot(each)[0][:2] for each in slots}) - 1
        where = f", here and in the {others:,} {plural('other', others)} with that value" if others else ""
        return f"{as_written(inventory, slot, self._known)}, and {better} would do{where}."

    def _names_written(self, slot: int) -> list[str]:
        """Those in the word that the message shows. A string's stiffness also hides its length, for one."""
        return names_in(_written(self._inventory, slot)[1])

    def _by_parameter(self, slot: int, names: list[str]) -> str:
        network = self._inventory.network
        for name in dict.fromkeys(names):
            for power, rounding in ((1, math.floor), (-1, math.ceil)):
                is_free = name in network.parameters and name not in network.built_in
                if is_free and (share := self._share(self._setting(name, power))):
                    better = _rounded(self._known[name] * share**power, rounding)
                    written = as_written(self._inventory, slot, self._known)
                    return f"{written}, and --set {name}={better:g} would do."
        return ""

    def _by_less_of(self, change: Change) -> str:
        """A running model can only go less far from the value that it had."""
        name, before = change
        asked = self._known[name]

        def trial(share: float) -> Linear:
            known = {**self._known, name: before + share * (asked - before)}
            return self._linear(known, self._inventory.numbers(known))

        stable, unstable = 0.0, 1.0
        for _ in range(_MOST_HALVINGS):
            linear = trial(middle := (stable + unstable) / 2)
            is_stable = linear.top(linear.strain(), _SAFE)[0] < _SAFE
            stable, unstable = (middle, unstable) if is_stable else (stable, middle)
            if unstable - stable < 0.002 * stable:
                break
        farthest = before + self._margin * stable * (asked - before)
        roundings = (_rounded(farthest, rounding) for rounding in (math.floor, math.ceil))
        better = max(min(roundings), before) if asked > before else min(max(roundings), before)
        return f"{name} is {asked:g}, and {better:g} or {'less' if asked > before else 'more'} would do."

    def _rate(self) -> str:
        share = self._solve(lambda share: self._linear(self._known, self._numbers, share))
        share = share and share * math.sqrt(self._margin)
        if not share or (rate_hz := _rounded(1 / (self._ill.dt * share), math.ceil)) > MOST_RATE_HZ:
            return ""
        return f" So would --rate {rate_hz:.0f}."

    def _like(self, slot: int, *, same_line: bool) -> list[int]:
        """The slots that the same word sets, to the same value."""
        inventory = self._inventory
        origin, quantity = inventory.slot(slot)
        return [
            int(other)
            for table in inventory.tables
            for column in np.flatnonzero(np.array(table.quantities) == quantity)
            for owner, other in zip(table.owners.tolist(), table.slots[:, column].tolist(), strict=True)
            if (not same_line or inventory.origins[owner][:2] == origin[:2])
            and inventory.origins[owner].written.get(quantity) == origin.written.get(quantity)
            and (quantity in origin.written or inventory.values[other] == inventory.values[slot])
        ]

    def _scaling(self, slots: list[int]) -> Trial:
        power = -1 if self._inventory.slot(slots[0])[1] == "mass" else 1

        def trial(share: float) -> Linear:
            numbers = self._numbers.copy()
            numbers[slots] *= share**power
            return self._linear(self._known, numbers)

        return trial

    def _setting(self, name: str, power: int) -> Trial:
        def trial(share: float) -> Linear:
            known = {**self._known, name: self._known[name] * share**power}
            return self._linear(known, self._inventory.numbers(known))

        return trial

    def _linear(self, known: Mapping[str, float], numbers: Array, dt_share: float = 1.0) -> Linear:
        linear = self._inventory.linear(known, numbers)
        linear = self._inventory.with_laws(linear._replace(dt=linear.dt * dt_share), numbers)
        return self._inventory.with_contacts(linear, numbers) if self._contacts else linear

    def _share(self, trial: Trial) -> float | None:
        share = self._solve(trial)
        return share and share * self._margin

    def _solve(self, trial: Trial) -> float | None:
        """The greatest share that is stable, by Newton's method on the top eigenvalue."""
        share, value, shape, best = 1.0, self._value, self._shape, None
        for _ in range(30):
            slope = (value - self._quotient(trial(0.999 * share), shape)) / (0.001 * share)
            if not slope * share > 1e-3 * value:  # the top mode is now one that this does not touch
                break
            share = min(max(share - (value - _AIM) / slope, share / 1000), 1.0)
            linear = trial(share)
            if share < _LEAST_SHARE or self._has_turned_negative(linear):
                break
            value, find_shape = linear.top(linear.strain(), _SAFE)
            if value < _SAFE:
                best = max(share, best or 0.0)
                if value > _NEAR_ENOUGH:
                    break
            shape = find_shape()
        return best

    def _has_turned_negative(self, linear: Linear) -> bool:
        """As 1 - k would, with too great a k. That is no cure."""
        before = self._ill.strain()
        return bool(np.any(linear.strain()[before > 1e-6 * before.max()] < -1e-6 * before.max()))

    @staticmethod
    def _quotient(linear: Linear, shape: Array) -> float:
        return float(linear.shares(linear.strain(), shape).sum())


def _rounded(number: float, rounding: Callable[[float], int]) -> float:
    """To three figures, with its size rounded down or up."""
    if number == 0:
        return 0.0
    step = 10.0 ** (math.floor(math.log10(abs(number))) - 2)
    return math.copysign(rounding(abs(number) / step) * step, number)
