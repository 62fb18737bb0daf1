"""A live musician's part: the last few notes and those to come, which are planned afresh as more arrive."""

from dataclasses import dataclass, replace

from msgspec import structs

from busk.core.keyboard import PianoPedal
from busk.core.units import TICK_S
from busk.engine.live.edits import LiveNote, PlayNotes
from busk.playing.plan import Fate, Stroke
from busk.playing.planner import plan_score
from busk.scene.station import Station
from busk.score.score import Note, Score

REMEMBERED_S = 2.0  # a note that ended longer ago has no bearing on the next
SETTLED_S = 0.15  # one that is due this soon after the change keeps the limb and the finger that it has
SETTLED_TIMPANI_S = 0.35  # and a timpanist, who has further to go, also keeps the drum
HELD_S = 600.0  # the length of a note whose end has not come
MOST_NOTES = 400  # planned at once; any more are dropped
_PEDALS: dict[int, PianoPedal] = {-64: "sustain", -66: "sostenuto", -67: "soft"}


@dataclass(frozen=True)
class Part:
    """Times are the loop's, in seconds."""

    notes: tuple[Note, ...] = ()  # with the limbs and the fingers that were last chosen
    pedalling: tuple[LiveNote, ...] = ()
    refusals: tuple[str, ...] = ()  # of the notes that came last

    def plan(self, edit: PlayNotes, station: Station) -> tuple["Part", list[Stroke]]:
        now_s = edit.from_tick * TICK_S
        settled_s = now_s + (SETTLED_TIMPANI_S if station.is_standing else SETTLED_S)
        notes = [
            note if note.time_s < settled_s else structs.replace(note, limb=None, finger=None, drum="")
            for note in self.notes
            if note.time_s + note.duration_s > now_s - REMEMBERED_S
        ]
        for live in edit.notes:
            if live.pitch >= 0:
                _add(notes, live, station)
        pedalling = _recent([*self.pedalling, *(n for n in edit.notes if n.pitch in _PEDALS)], now_s)
        notes = sorted(notes, key=lambda note: note.time_s)[:MOST_NOTES]
        plan = plan_score(Score(name=edit.name, notes=notes), [station], drum_map="gm") if notes else None
        fates = list(zip(notes, plan.notes if plan else [], strict=True))
        chosen = (
            structs.replace(note, limb=fate.limb, finger=fate.finger, drum=_drum_of(fate, station))
            for note, fate in fates
        )
        new = {(round(live.tick * TICK_S, 6), live.pitch) for live in edit.notes}
        refusals = [
            f"{edit.name} leaves out note {note.pitch}: {fate.reason}."
            for note, fate in fates
            if fate.status in ("unplayable", "unmapped") and (note.time_s, note.pitch) in new
        ]
        pedals = [
            Stroke(
                time_s=n.tick * TICK_S,
                limb="RF" if n.pitch == -64 else "LF",
                target=_PEDALS[n.pitch],
                kind="pedal",
                depth=n.velocity / 127,
            )
            for n in (pedalling if station.piano else ())
        ]
        strokes = sorted(
            [*(plan.strokes[station.name] if plan else []), *pedals], key=lambda stroke: stroke.time_s
        )
        return replace(self, notes=tuple(chosen), pedalling=pedalling, refusals=tuple(refusals)), strokes


def _drum_of(fate: Fate, station: Station) -> str:
    target = station.targets.get(fate.target)
    return target.piece if target and station.is_standing else ""


def _add(notes: list[Note], live: LiveNote, station: Station) -> None:
    time_s = round(live.tick * TICK_S, 6)
    for n, note in enumerate(notes):
        if note.pitch == live.pitch and note.duration_s == HELD_S:
            notes[n] = structs.replace(note, duration_s=max(time_s - note.time_s, TICK_S))
    if live.velocity:
        is_pitched = station.is_standing or bool(station.piano)
        notes.append(
            Note(
                time_s=time_s,
                pitch=live.pitch,
                velocity=live.velocity,
                duration_s=HELD_S if station.piano else 0.0,
                map="pitched" if is_pitched else "gm",
            )
        )


def _recent(changes: list[LiveNote], now_s: float) -> tuple[LiveNote, ...]:
    """Of the old changes, only each pedal's last."""
    old = {change.pitch: change for change in changes if change.tick * TICK_S < now_s - REMEMBERED_S}
    return (*old.values(), *(change for change in changes if change.tick * TICK_S >= now_s - REMEMBERED_S))
