"""Planning a score whose rows are not one blow each: ornaments are several, and tablature doubles a staff."""

from collections.abc import Callable
from dataclasses import replace

import msgspec

from busk.playing.plan import Fate, Plan
from busk.score.score import Note, Score
from busk.score.table_cells import moved_reason

_EXTRA_SHARE = 0.9  # of the note's velocity, for its other strikes (an estimate)


def plan_spelled_out(score: Score, plan_plain: Callable[[Score], Plan]) -> Plan:
    """The planner sees a plain note for each blow. Those that no row stands for end as ornaments' strokes."""
    if not any(note.strikes or note.is_doubling for note in score.notes):
        return plan_plain(score)
    twins = _twins(score.notes)
    blows = sorted(
        (
            (blow if is_own else _extra(blow, note), row, is_own)
            for row, note in enumerate(score.notes)
            if row not in twins
            for blow, is_own in _blows(note)
        ),
        key=lambda each: each[0].time_s,
    )
    plan = plan_plain(replace(score, notes=[blow for blow, _, _ in blows]))
    fates, rows = [Fate() for _ in score.notes], [row if is_own else None for _, row, is_own in blows]
    for row, fate in zip(rows, plan.notes, strict=True):
        if row is not None:
            fates[row] = fate
            fate.merged_into = None if fate.merged_into is None else blows[fate.merged_into][1]
    for (_, row, is_own), fate in zip(blows, plan.notes, strict=True):
        if not is_own and fate.status == "unplayable" and fates[row].status == "played":
            fates[row].explain("some of its strikes are left out")
    for row, twin in twins.items():
        fates[row] = _doubled(fates[twin], twin)
    strokes = {
        name: [each if each.note is None else replace(each, note=rows[each.note]) for each in own]
        for name, own in plan.strokes.items()
    }
    return replace(plan, score=score, notes=fates, strokes=strokes)


def _blows(note: Note) -> list[tuple[Note, bool]]:
    """Each with whether it is the one that the note's row stands for."""
    blows = note.spelled_out()
    own = next(n for n, blow in enumerate(blows) if (blow.time_s, blow.pitch) == (note.time_s, note.pitch))
    return [(blow, order == own) for order, blow in enumerate(blows)]


def _extra(blow: Note, note: Note) -> Note:
    """An ornament stays in its hand, and a roll goes from one to the other."""
    is_keyed = note.map == "pitched" and bool(note.finger or note.staff)
    return msgspec.structs.replace(
        blow,
        velocity=max(round(note.velocity * _EXTRA_SHARE), 1),
        limb=note.limb if is_keyed else None,
        finger=None,
        articulations=tuple(word for word in note.articulations if word not in ("flam", "drag", "choke")),
    )


def _twins(notes: list[Note]) -> dict[int, int]:
    """From each note in tablature to the same note on a staff."""
    staved = {(note.time_s, note.pitch): row for row, note in enumerate(notes) if not note.is_doubling}
    return {
        row: staved[note.time_s, note.pitch]
        for row, note in enumerate(notes)
        if note.is_doubling and (note.time_s, note.pitch) in staved
    }


def _doubled(twin: Fate, row: int) -> Fate:
    if twin.status not in ("played", "merged"):
        return msgspec.structs.replace(twin)
    reason = "tablature that doubles a note on the staff"
    return Fate(
        status="merged",
        reason=f"{reason}; {moved_reason(twin.octaves)}" if twin.octaves else reason,
        player=twin.player,
        target=twin.target,
        merged_into=row if twin.merged_into is None else twin.merged_into,
    )
