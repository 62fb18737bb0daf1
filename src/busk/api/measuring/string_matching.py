"""Which sound of a stringed instrument belongs to which stroke. Nothing here is known to the simulation."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from busk.core.stringing import Stringing
from busk.engine.recording import Contact
from busk.playing.plan import Stopping, Stroke
from busk.playing.strings.motion.presses import sounding_stop

WINDOWS_S = {"pluck": (0.04, 0.04), "bow": (0.04, 0.08)}  # before a stroke's time, and after
MOST_ERROR = 0.5  # semitones: any further off is another note

Sort = Literal["ornament", "extra"]


def match_strings(
    stringing: Stringing, strokes: list[Stroke], contacts: list[Contact], start_s: float
) -> Iterator[tuple[Contact, int | Sort]]:
    """Each contact, with its note's index or else its sort.

    A muted string that a strum rakes is an ornament, and so is a bow's change within a note.
    """
    by_course: dict[int, list[tuple[Stroke, Stopping]]] = defaultdict(list)
    for stroke in sorted(strokes, key=lambda stroke: stroke.time_s):
        if stroke.string:
            by_course[stroke.string.course].append((stroke, stroke.string))
    times_s = {course: [stroke.time_s for stroke, _ in own] for course, own in by_course.items()}
    taken: set[tuple[int, int]] = set()
    for contact in sorted(contacts, key=lambda contact: contact.time_s):
        sound, time_s = contact.string, contact.time_s + start_s
        assert sound
        sort: int | Sort = "ornament" if sound.is_muted else "extra"
        own_s = times_s.get(sound.course, [])
        near = range(
            max(bisect_left(own_s, time_s - 0.08) - 1, 0),
            bisect_right(own_s, time_s + 0.04) * (not sound.is_muted),
        )
        for n in sorted(near, key=lambda n: abs(own_s[n] - time_s)):
            stroke, stopping = by_course[sound.course][n]
            (early_s, late_s), after_s = WINDOWS_S[stroke.kind], time_s - stroke.time_s
            if abs(sound.stop - sounding_stop(stringing, stopping, after_s)) > MOST_ERROR + bool(
                stopping.bend
            ):
                continue
            if -early_s <= after_s <= late_s and (sound.course, n) not in taken:
                taken.add((sound.course, n))
                sort = "ornament" if stroke.note is None else stroke.note
                break
            if stroke.kind == "bow" and 0 <= after_s <= stroke.duration_s + late_s:
                sort = "ornament"
        yield contact, sort
