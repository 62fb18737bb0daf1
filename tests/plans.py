"""Short ways to plan a few notes on the bundled kit."""

from functools import cache

from busk.playing.planner import plan_score
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.score import Note, Score

KICK, SNARE, HAT, PEDAL, OPEN_HAT, CRASH, RIDE = 36, 38, 42, 44, 46, 49, 51
TOM1, TOM2, TOM3 = 48, 45, 43


def note(time_s, pitch, velocity=90, *words, **more):
    return Note(time_s=round(time_s, 6), pitch=pitch, velocity=velocity, articulations=words, **more)


def run(pitches, gap_s, start_s=0.0):
    return [note(start_s + index * gap_s, pitch) for index, pitch in enumerate(pitches)]


def score_of(notes, **more):
    return Score(name="x", notes=sorted(notes, key=lambda note: note.time_s), **more)


@cache
def kit(*overrides):
    """Each override as it is typed after --set."""
    return lay_out(load_scene("kit", dict(override.split("=") for override in overrides)))


def plan(notes, *overrides, **options):
    return plan_score(score_of(notes), kit(*overrides), **options)


def sides(plan, piece=""):
    """Such as RLRR, with a dash for a note that is not played."""
    return "".join((fate.limb or "-")[0] for fate in plan.notes if fate.target.startswith(piece))


def statuses(plan):
    return [fate.status for fate in plan.notes]


def strokes(plan, target=""):
    return [stroke for stroke in plan.strokes["drummer"] if stroke.target.startswith(target)]
