"""Remarks on a plan that is not what the user is likely to have meant, each with its cure."""

import shlex
from collections.abc import Iterator

from busk.core.kinds import kind_of
from busk.core.text import printable
from busk.core.words import first_few
from busk.playing.plan import Fate, Plan
from busk.playing.sticking.footwork import feet_of
from busk.playing.sticking.reasons import OUT_OF_REACH
from busk.scene.station import Station
from busk.score.score import PIANO_PROGRAMS, Note

_MOST_SHOWN = 3


def table_hints(plan: Plan, stations: list[Station]) -> list[str]:
    """About the cells of a note table that are not obeyed, or cannot be."""
    return [*_targets(plan), *_players(plan), *_openings(plan), *_setups(plan, stations)]


def reach_hints(plan: Plan, stations: list[Station], scene: str) -> list[str]:
    targets = {station.name: station.targets for station in stations}
    pieces = dict.fromkeys(
        f"{targets[fate.player][fate.target].piece}.position_m"
        for fate in plan.notes
        if fate.status == "unplayable" and fate.reason.startswith(f"{fate.target} {OUT_OF_REACH}")
    )
    if not pieces:
        return []
    return [
        f"To bring what is out of reach within it, change {first_few(list(pieces), _MOST_SHOWN)}; "
        f"`busk list {shlex.quote(scene)}` shows which limbs reach each target."
    ]


def accompanist_hints(plan: Plan, stations: list[Station]) -> list[str]:
    """A pianist who is given a song plays the tune too, which a singer would not want."""
    programs = plan.score.programs
    pianos = [part for part, program in programs.items() if program in PIANO_PROGRAMS]
    hints = []
    for station in (
        station for station in stations if station.piano and station.parts is None and len(pianos) == 1
    ):
        own = dict.fromkeys(
            note.part for note, fate in _rows(plan) if fate.player == station.name and note.map == "pitched"
        )
        if pianos[0] in own and len(own) > 1:
            others = first_few([printable(part, most=40) for part in own if part != pianos[0]], _MOST_SHOWN)
            setting = shlex.quote(f"{station.name}.part={printable(pianos[0], most=200)}")
            hints.append(f"{station.name} also plays {others}; --set {setting} plays the piano's part alone.")
    return hints


def _rows(plan: Plan) -> Iterator[tuple[Note, Fate]]:
    return zip(plan.score.notes, plan.notes, strict=True)


def _differs(note: Note, written: str, real: str) -> str:
    return f'at {note.time_s:.3f} s "{printable(written, most=40)}" goes to {real or "nothing"}'


def _targets(plan: Plan) -> Iterator[str]:
    def spot(
        target: str,
    ) -> str:  # the hand, and not the pitch, chooses between a cross-stick's or a kettledrum's two
        return target.casefold().removesuffix("_other").removesuffix("_left").removesuffix("_right")

    if rows := [
        _differs(note, note.target, fate.target)
        for note, fate in _rows(plan)
        if note.target and fate.string is None and spot(note.target) != spot(fate.target)
    ]:
        yield (
            f"{plan.score.name}: the target column is not obeyed: {first_few(rows, _MOST_SHOWN)}. "
            "To move a note, change its pitch or its stroke."
        )


def _players(plan: Plan) -> Iterator[str]:
    if len(plan.strokes) > 1 and (
        rows := [
            _differs(note, note.player, fate.player)
            for note, fate in _rows(plan)
            if note.player and fate.player and note.player.casefold() != fate.player.casefold()
        ]
    ):
        yield (
            f"{plan.score.name}: the player column is not obeyed: {first_few(rows, _MOST_SHOWN)}. "
            "To hand a note over, write the player's name as its part."
        )


def _openings(plan: Plan) -> Iterator[str]:
    if rows := [
        f"at {note.time_s:.3f} s it is {'open' if fate.openness else 'shut'}"
        for note, fate in _rows(plan)
        if note.openness is not None
        and fate.openness is not None
        and bool(note.openness) != bool(fate.openness)
        and not {"open", "half", "closed"} & set(note.articulations)
    ]:
        yield (
            f"{plan.score.name}: the pitch says whether the hi-hat is open, and openness only how far: "
            f"{first_few(rows, _MOST_SHOWN)}. The strokes open, half and closed overrule both."
        )


def _setups(plan: Plan, stations: list[Station]) -> Iterator[str]:
    for station in (
        station for station in stations if not (station.is_standing or station.piano or station.strung)
    ):
        written = [(note, fate) for note, fate in _rows(plan) if note.limb and fate.player == station.name]
        if not any(fate.status == "unplayable" for _, fate in written):
            continue
        votes = [_is_mirrored(note, fate, station) for note, fate in written]
        # One stray limb is a slip; and a double pedal alone puts half the kicks on the other foot.
        if votes.count(True) > max(2 * votes.count(False), 1):
            yield (
                f"{plan.score.name}: its limbs look written for a "
                f"{'right' if station.is_mirrored else 'left'}-handed set-up, and {station.name}.setup is "
                f'"{station.setup}". Empty the limb column, and busk will choose them.'
            )


def _is_mirrored(note: Note, fate: Fate, station: Station) -> bool | None:
    """Whether the written limb is the one that a mirrored kit would use; None if either would do."""
    target = station.targets[fate.target]
    kind = kind_of(station.pieces[target.piece].piece)
    is_strong = str(note.limb)[0] == feet_of(station)[0][0]
    if target.touch == "pedal":
        return is_strong != (kind == "kick")
    if kind == "ride" or (kind == "hihat" and station.setup != "open"):
        return not is_strong
    return True if fate.reason.startswith("the written") else None
