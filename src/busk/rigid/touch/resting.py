"""Solids that have fallen asleep on a sheet. No step tells of them any more, but they still weigh."""

from collections.abc import Collection

import numpy as np

from busk.core.units import Array
from busk.rigid.solids import CONTACT, MOST_SOLIDS

STILL_M = 1e-4


class Resting:
    def __init__(self) -> None:
        self._rows: dict[tuple[int, ...], tuple[object, ...]] = {}  # of CONTACT, by its slots
        self._places_m = np.zeros((MOST_SOLIDS, 3), np.float32)

    def follow(self, motions: Array) -> None:
        """A solid is listed once more as it falls asleep, with no velocity."""
        slots, places_m = motions["slot"], motions["position_m"]
        has_moved = (np.abs(places_m - self._places_m[slots]) > STILL_M) | (motions["velocity_m_s"] != 0)
        self._places_m[slots] = places_m
        self.disturb(slots[has_moved.any(axis=1)])

    def disturb(self, slots: Array | list[int]) -> None:
        """They have moved, or are gone."""
        if self._rows:
            moved = set(np.asarray(slots).tolist())
            self._rows = {pair: row for pair, row in self._rows.items() if moved.isdisjoint(pair)}

    def with_sleepers(self, contacts: Array, sheets: Collection[int]) -> Array:
        """A step's contacts, and those from earlier steps that still hold."""
        if not sheets:
            return contacts
        sleepers = dict(self._rows)
        for index, pair in enumerate(map(tuple, contacts["slots"].tolist())):
            sleepers.pop(pair, None)
            if (pair[0] in sheets or pair[1] in sheets) and not contacts["closing_m_s"][index]:
                self._rows[pair] = (*contacts[index].copy().item()[:4], 0.0, 0.0, 0.0)  # with no speeds
        return (
            np.concatenate([contacts, np.array(list(sleepers.values()), CONTACT)]) if sleepers else contacts
        )
