"""Notes that one contact stands for: a pad's double trigger, a beater's bounce, two voices in unison.

A note may be merged only into a played note, at least as loud, on the same target and within a short
window. The windows are in the score's own time, at any speed.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from busk.score.score import Note

_WINDOW_S, _KICK_WINDOW_S = 0.030, 0.080
_SLACK_S = 1e-7  # for rounding: 0.1 - 0.07 is over 0.03
# In the Groove MIDI set, repeats on one pad within 15 ms are triggers. Further apart, they may be flams.
_CLOSEST_FLAM_S = 0.015
# In that set, 87% of the kicks that follow another within 80 ms are below this share of its velocity.
_BOUNCE_SHARE = 0.6
_MOST_NEIGHBOURS = 64  # keeps the work linear, however many notes a file piles on one moment


class Repeats:
    """All the notes on one target."""

    def __init__(self, notes: list[Note], indices: list[int], *, is_kick: bool) -> None:
        self._notes, self._indices, self._is_kick = notes, indices, is_kick
        self._window_s = (_KICK_WINDOW_S if is_kick else _WINDOW_S) + _SLACK_S

    def thin(self) -> tuple[list[int], set[int]]:
        """The notes worth a stroke; and those among them that may still be merged, if no limb is free."""
        kept: dict[int, list[int]] = {}  # by window-sized slots of time
        optional = set()
        for index in sorted(self._indices, key=self._precedence):
            note = self._notes[index]
            slot = int(note.time_s / self._window_s)
            near = [
                other for at in (slot - 1, slot, slot + 1) for other in kept.get(at, ())[:_MOST_NEIGHBOURS]
            ]
            covers = [self._notes[other] for other in near if self._covers(self._notes[other], note)]
            if not any(self._is_echo(note, cover) for cover in covers):
                kept.setdefault(slot, []).append(index)
                if covers and not note.limb:
                    optional.add(index)
        return [index for slot in kept.values() for index in slot], optional

    def covers(self, played: set[int]) -> Iterator[tuple[int, int | None]]:
        """Each note that is not played, and the played note that it may merge into, if there is one."""
        struck = [index for index in self._indices if index in played]
        times_s = [self._notes[index].time_s for index in struck]
        for index in self._indices:
            if index not in played:
                note = self._notes[index]
                first = bisect_left(times_s, note.time_s - self._window_s)
                near = struck[first : bisect_right(times_s, note.time_s + self._window_s)]
                yield index, next((other for other in near if self._covers(self._notes[other], note)), None)

    def _precedence(self, index: int) -> tuple[int, bool, bool]:
        note = self._notes[index]
        return -note.velocity, note.limb is None, not note.articulations

    def _covers(self, cover: Note, note: Note) -> bool:
        window_s = _SLACK_S if note.limb else self._window_s  # whoever wrote a hand meant the note
        return cover.velocity >= note.velocity and abs(cover.time_s - note.time_s) <= window_s

    def _is_echo(self, note: Note, cover: Note) -> bool:
        """Whether nobody would strike it, even with a limb to spare."""
        if note.limb:
            return note.limb == cover.limb
        lead_s = cover.time_s - note.time_s
        if self._is_kick:
            return abs(lead_s) <= _WINDOW_S or note.velocity < _BOUNCE_SHARE * cover.velocity
        if note.velocity == cover.velocity:
            lead_s = abs(lead_s)
        return lead_s < _CLOSEST_FLAM_S - _SLACK_S  # a flam's grace note comes first; a trigger's echo, after
