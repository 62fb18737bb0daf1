"""Which measured contact belongs to which stroke. Nothing here is known to the simulation."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from busk.api.measuring.string_matching import match_strings
from busk.core.units import Limb
from busk.engine.recording import Contact
from busk.playing.plan import Stroke
from busk.scene.station import Station, Target

WINDOW_S = 0.040
_CLOSING_CLAIM = 0.01  # a quiet closing never takes a contact from a note

_Pairs = tuple[int, int, "_Pairs"] | None


@dataclass(kw_only=True)
class Matches:
    notes: dict[int, tuple[Contact, Target | None]] = field(default_factory=dict)  # by the note's index
    # The other contacts: "ornament", "closing" and "buzz" were asked for, and "extra" were not.
    others: Counter[str] = field(default_factory=Counter)
    extras: list[Contact] = field(default_factory=list)
    closings: list[Contact] = field(default_factory=list)

    def add(self, station: Station, strokes: list[Stroke], contacts: list[Contact], start_s: float) -> None:
        """Match one player's contacts, whose clock starts at the strokes' time `start_s`."""
        if station.strung:
            self._add_strings(station, strokes, contacts, start_s)
            return
        groups: dict[tuple[Limb | int, str], tuple[list[Stroke], list[Contact]]] = defaultdict(
            lambda: ([], [])
        )
        for stroke in strokes:
            if stroke.kind == "press" or (station.keyboard and stroke.pitch):  # a key or a bar, by any limb
                groups[stroke.pitch, ""][0].append(stroke)
            elif stroke.kind not in ("open", "choke", "tune", "preset", "pedal"):
                groups[stroke.limb, station.targets[stroke.target].piece][0].append(stroke)
        for contact in sorted(contacts, key=lambda contact: contact.time_s):
            groups[(contact.pitch, "") if contact.pitch else (contact.limb, contact.piece)][1].append(contact)
        for own_strokes, own_contacts in groups.values():
            self._add_group(station, own_strokes, own_contacts, start_s)

    def _add_strings(
        self, station: Station, strokes: list[Stroke], contacts: list[Contact], start_s: float
    ) -> None:
        for contact, sort in match_strings(station.strung_piece()[1].stringing(), strokes, contacts, start_s):
            if isinstance(sort, int):
                self.notes[sort] = contact, None
            else:
                self.others[sort] += 1
                self.extras += [contact] * (sort == "extra")

    def _add_group(
        self, station: Station, strokes: list[Stroke], contacts: list[Contact], start_s: float
    ) -> None:
        times_s = [contact.time_s + start_s for contact in contacts]
        owners = _pair_up(strokes, times_s)
        buzz_ends_s = -np.inf
        for index, contact in enumerate(contacts):
            stroke = owners.get(index)
            if stroke is None and times_s[index] <= buzz_ends_s:
                self.others["buzz"] += 1
            elif stroke is None:
                self.others["extra"] += 1
                self.extras.append(contact)
            elif stroke.note is None:
                self.others["closing" if stroke.kind == "close" else "ornament"] += 1
                self.closings += [contact] * (stroke.kind == "close")
                buzz_ends_s = stroke.time_s + stroke.duration_s if stroke.kind == "buzz" else buzz_ends_s
            else:
                self.notes[stroke.note] = (contact, station.targets.get(stroke.target))
                buzz_ends_s = stroke.time_s + stroke.duration_s * (stroke.kind != "press")


def miss_m(contact: Contact, target: Target | None) -> float:
    """A foot's place is measured across its pedal. A key has no target: anywhere along it will do."""
    if contact.string:
        return float(np.linalg.norm(contact.local_m))
    if target is None:
        return float(np.hypot(contact.local_m[0], max(contact.local_m[2], 0)))
    offset_m = contact.local_m[:2] if target.touch == "pedal" else contact.local_m - target.local_m
    return float(np.linalg.norm(offset_m))


def _pair_up(strokes: list[Stroke], times_s: list[float]) -> dict[int, Stroke]:
    """The stroke for each contact that has one: one to one, in order, and as close in time as can be.

    It is a sequence alignment, kept to the band of pairs within the window. `best[n]` is the best
    alignment of the strokes so far with the first n contacts.
    """
    best: list[tuple[float, _Pairs]] = [(0.0, None)]
    for number, stroke in enumerate(strokes):
        low, high = (
            bisect_left(times_s, stroke.time_s - WINDOW_S),
            bisect_right(times_s, stroke.time_s + WINDOW_S),
        )
        best += [best[-1]] * (high + 1 - len(best))
        for index, (score, pairs) in enumerate(best[low:high], start=low):
            closeness = 1.01 - abs(times_s[index] - stroke.time_s) / WINDOW_S
            score += closeness * (_CLOSING_CLAIM if stroke.kind == "close" else 1)
            best[index + 1] = max(
                best[index + 1], best[index], (score, (index, number, pairs)), key=lambda b: b[0]
            )
    owners, pairs = {}, best[-1][1]
    while pairs:
        index, number, pairs = pairs
        owners[index] = strokes[number]
    return owners


def why_missed(limb: str | None, target: str) -> str:
    return f"{limb} did not touch {target} within {WINDOW_S * 1000:.0f} ms"
