"""The extra things that a written stroke asks of the limbs: grace notes, a bounce, a buzz, a choke."""

from msgspec.structs import replace

from busk.playing.search import LEAVING_OUT_COST, Task
from busk.score.score import Note

# Grace notes are a matter of the hands, not of the tempo, so they keep their timing at any speed.
_GRACES_S = {"flam": (0.030,), "drag": (0.095, 0.045)}  # before the main note
_GRACE_SHARE, _LOUDEST_GRACE = 0.45, 45.0  # of the main note's velocity
_BOUNCE_SHARE = 0.9
_BOUNCE_S = (0.045, 0.125)  # the quickest and slowest second stroke that is still one throw of the stick
BUZZ_S = (0.06, 0.3)  # the shortest that is heard as one, and the longest that a stick keeps bouncing
CHOKE_S = (0.12, 0.35)  # the shortest grab that stops a cymbal, and a comfortable one
USUAL_RING_S = 0.3  # before a written choke, where the note gives no time


def ornament(main: Task, note: Note, length_s: float, reaching: tuple[int, ...]) -> list[Task]:
    """The contacts around a note's own. `length_s` is the note's; `reaching` are the sides that reach its target."""
    extra = replace(main, is_written=True, omission_cost=LEAVING_OUT_COST)
    others = tuple(side for side in reaching if (side,) != main.sides)
    grace = replace(
        extra, role="grace", sides=others, velocity=min(_GRACE_SHARE * main.velocity, _LOUDEST_GRACE)
    )
    extras = [
        replace(grace, time_s=main.time_s - lead_s)
        for word in note.articulations
        for lead_s in _GRACES_S.get(word, ())
    ]
    if "double" in note.articulations:
        time_s = main.time_s + min(max(length_s / 2, _BOUNCE_S[0]), _BOUNCE_S[1])
        extras.append(replace(extra, role="bounce", time_s=time_s, velocity=_BOUNCE_SHARE * main.velocity))
    return extras


def choke(main: Task, ring_s: float, reaching: tuple[int, ...]) -> Task:
    return Task(
        time_s=main.time_s + ring_s,
        target=main.target,
        sides=reaching,
        note=main.note,
        role="choke",
        hold_s=CHOKE_S[0],
    )
