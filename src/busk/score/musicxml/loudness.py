"""Each note's velocity, from dynamics, hairpins and accents. The amounts are estimates."""

from bisect import bisect_right

from busk.core.techniques import VELOCITIES
from busk.score.musicxml.events import Event
from busk.score.musicxml.page import Cue

_STEP = 18  # from one dynamic to the next, for a hairpin that names no goal
_SOFTEST = 16
_GOAL_QUARTERS = 4.0  # a dynamic so soon after a hairpin is its goal
_SWELL_REACH, _SWELL_QUARTERS = 32.0, 8.0  # "cresc." runs to a dynamic within the first, or for the second
_ACCENTS = {"accent": 16, "marcato": 22}
_SFORZANDO = 26
_DRUM_ACCENT, _GHOST = 115, 40  # as in a note table, which must play the same
_GRACE_SHARE, _DRUM_GRACE_SHARE = 0.85, 0.45


def set_velocities(events: list[Event], cues: list[Cue]) -> None:
    """A mark is for all of a part's staves, unless they have different ones at the same place."""
    cues = [cue for cue in cues if cue.kind in ("level", "stress", "hairpin", "hairpin end", "swell")]
    stresses = {cue.at: cue.value for cue in cues if cue.kind == "stress"}
    curves = {staff: _curve(_for_staff(cues, staff)) for staff in {event.head.home for event in events}}
    for event in events:
        head = event.head
        level = _level(curves[head.home], event.quarter)
        accent = max((_ACCENTS.get(mark, 0) for mark in event.marks), default=0)
        if head.grace:
            level *= _DRUM_GRACE_SHARE if head.is_drum else _GRACE_SHARE
        elif event.quarter in stresses:
            level, accent = stresses[event.quarter] or level + _SFORZANDO, 0
        if head.is_drum and accent and "ghost" not in event.words:
            accent = 2 * accent  # a drum has nothing but loudness to show one by
            event.words += ("accent",) if level + accent >= _DRUM_ACCENT else ()
        velocity = level + accent if head.velocity is None else head.velocity
        if "accent" in event.words:
            velocity = max(velocity, _DRUM_ACCENT)
        event.velocity = min(velocity, _GHOST, level / 2) if "ghost" in event.words else velocity


def _for_staff(cues: list[Cue], staff: int) -> list[Cue]:
    own = {(cue.at, cue.kind) for cue in cues if cue.staff == staff}
    return [cue for cue in cues if cue.staff == staff or (cue.at, cue.kind) not in own]


def _curve(cues: list[Cue]) -> list[tuple[float, float]]:
    """Places and velocities, with straight lines between them."""
    levels = [cue for cue in cues if cue.kind == "level"]
    starts = [cue.at for cue in cues if cue.kind in ("hairpin", "swell")]
    ends = [cue.at for cue in cues if cue.kind == "hairpin end"]
    knots = [(0.0, float(VELOCITIES["mf"]))]
    for cue in sorted(cues, key=lambda cue: (cue.at, cue.kind != "level")):
        now = knots[-1][1]
        if cue.kind == "level":
            knots += [(cue.at, now), (cue.at, cue.value)]
        elif cue.kind in ("hairpin", "swell") and cue.at >= knots[-1][0]:
            after = bisect_right(levels, cue.at, key=lambda level: level.at)
            goal = levels[after] if after < len(levels) else None
            end = _end(cue, goal, _next(ends, cue.at), _next(starts, cue.at))
            reached = min(max(now + _STEP * cue.value, _SOFTEST), 127)
            is_next = goal is not None and goal.at <= min(end + _GOAL_QUARTERS, _next(starts, cue.at))
            if goal and is_next and (goal.value - now) * cue.value > 0:
                reached = goal.value
            knots += [(cue.at, now), (end, reached)]
    return knots


def _next(places: list[float], at: float) -> float:
    index = bisect_right(places, at)
    return places[index] if index < len(places) else float("inf")


def _end(cue: Cue, goal: Cue | None, drawn_end: float, next_start: float) -> float:
    limit = min(next_start, goal.at if goal else float("inf"))
    if cue.kind == "hairpin" and drawn_end < float("inf"):
        return min(drawn_end, limit)
    return limit if limit - cue.at <= _SWELL_REACH else cue.at + _SWELL_QUARTERS


def _level(knots: list[tuple[float, float]], quarter: float) -> float:
    index = bisect_right(knots, quarter, key=lambda knot: knot[0])
    if index == len(knots):
        return knots[-1][1]
    (start, low), (end, high) = knots[index - 1], knots[index]
    return low + (high - low) * (quarter - start) / (end - start)
