"""The extra things that a written stroke asks of the limbs: grace notes, a bounce, a buzz, a choke."""

from msgspec.structs import replace

from busk.playing.sticking.search import LEAVING_OUT_COST, Task
from busk.scene.station import Target
from busk.score.score import Articulation

# Grace notes are a matter of the hands, not of the tempo, so they keep their timing at any speed.
_GRACES_S = {"flam": (0.030,), "drag": (0.095, 0.045)}  # before the main note
_GRACE_SHARE, _LOUDEST_GRACE = 0.45, 45.0  # of the main note's velocity
_BOUNCE_SHARE = 0.9
_BOUNCE_S = (0.045, 0.125)  # the quickest and slowest second stroke that is still one throw of the stick
_BUZZ_S = (0.06, 0.3)  # the shortest that is heard as one, and the longest that a stick keeps bouncing
_CHOKE_S = (0.12, 0.35)  # the shortest grab that stops a cymbal, and a comfortable one
DEAD_S = 0.085  # for which a tip stays on a piece, to mute it
SCRAPE_M_S = 0.36  # a guiro's mean
_OMISSION_COST = 0.25 * LEAVING_OUT_COST  # all of a note's ornaments go before any note does


def ornament(
    main: Task, words: tuple[Articulation, ...], length_s: float, sides: tuple[int, ...]
) -> list[Task]:
    """The contacts around a note's own. `length_s` runs to the next note, and `sides` reach the target."""
    extra = replace(main, sides=sides, is_written=False, omission_cost=_OMISSION_COST)
    grace = replace(extra, role="grace", velocity=min(_GRACE_SHARE * main.velocity, _LOUDEST_GRACE))
    leads_s = [lead_s for word in words for lead_s in _GRACES_S.get(word, ())]
    extras = [replace(grace, time_s=main.time_s - lead_s) for lead_s in leads_s]
    if "double" in words:
        time_s = main.time_s + _within(length_s / 2, _BOUNCE_S)
        extras.append(replace(extra, role="bounce", time_s=time_s, velocity=_BOUNCE_SHARE * main.velocity))
    return extras


def choke(note: int, time_s: float, target: int, sides: tuple[int, ...]) -> Task:
    return Task(
        time_s=time_s,
        target=target,
        sides=sides,
        note=note,
        role="choke",
        hold_s=_CHOKE_S[0],
        omission_cost=_OMISSION_COST,
    )


def choke_s(free_s: float) -> float:
    """How long a hand holds a cymbal, given how long it has."""
    return _within(free_s, _CHOKE_S)


def buzz_s(written_s: float, free_s: float) -> float:
    """How long a buzz lasts; 0 if the hand has no time for one. With no length written, as long as it can."""
    return min(_within(written_s or free_s, _BUZZ_S), free_s) if free_s >= _BUZZ_S[0] else 0.0


def staying_s(target: Target, free_s: float) -> float:
    """How long a dead stroke or a scrape lasts; 0 for any other."""
    wanted_s = {"dead": DEAD_S, "scrape": 2 * abs(float(target.local_m[0])) / SCRAPE_M_S}.get(
        target.touch, 0.0
    )
    return max(min(wanted_s, 0.75 * free_s), 0.0)


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])
