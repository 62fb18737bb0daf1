"""Other ways to finger a few notes, with the notes round them fingered as they are."""

from dataclasses import replace

import msgspec

from busk.core.errors import BuskError
from busk.playing.plan import Plan
from busk.playing.planner import plan_score
from busk.scene.station import Station

_OFFERED = 5
_NEIGHBOURS = 4  # on each side: the hand has to come from them, and go on to them


def other_fingerings(
    whole: Plan, stations: list[Station], wanted: list[int]
) -> list[tuple[float, list[int]]]:
    """The best few for these notes of one hand: each one's cost over the best, in nats, and its fingers."""
    fates = [whole.notes[index] for index in wanted if index < len(whole.notes)]
    hands = {(fate.player, fate.limb) for fate in fates}
    if (
        len(fates) < len(wanted)
        or len(hands) != 1
        or not all(f.finger and f.status == "played" for f in fates)
    ):
        raise BuskError("Only notes that one hand plays on a piano have other fingerings. Choose some.")
    own = [
        n
        for n, fate in enumerate(whole.notes)
        if (fate.player, fate.limb) in hands and fate.status == "played"
    ]
    near = own[max(own.index(min(wanted)) - _NEIGHBOURS, 0) : own.index(max(wanted)) + 1 + _NEIGHBOURS]
    notes = [
        msgspec.structs.replace(
            whole.score.notes[index],
            limb=fates[0].limb,
            finger=None if index in wanted else whole.notes[index].finger,
            strikes=(),
        )
        for index in near
    ]
    plan = plan_score(replace(whole.score, notes=notes, pedals={}), stations, alternatives=4 * _OFFERED)
    found: dict[tuple[int, ...], float] = {}
    for each in plan.alternatives:
        chosen = dict(zip(zip(each.time_s, each.pitch, strict=True), each.finger, strict=True))
        places = [(whole.score.notes[index].time_s, whole.score.notes[index].pitch) for index in wanted]
        if all(place in chosen for place in places):
            found.setdefault(tuple(chosen[place] for place in places), each.cost)
    return [(cost, list(fingers)) for fingers, cost in found.items()][:_OFFERED]
