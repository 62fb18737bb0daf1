"""What busk decided for the user, and the notes that went wrong, in words."""

from collections import Counter

from busk.api.opening.request import Request
from busk.core.errors import suggest
from busk.export.table import NoteRow
from busk.playing.plan import Plan
from busk.scene.scene import BarPlayer, Pianist, Player, Scene, StringPlayer, Timpanist
from busk.scene.station import Station
from busk.score.score import Score

_NOTES_SHOWN = 5  # of each sort that goes wrong; the note table has them all


def choice_remarks(request: Request, scene: Scene, score: Score, plan: Plan) -> list[str]:
    """What busk decided for the user, and how to decide otherwise."""
    maps, remarks = {note.map for note in score.notes}, []
    plays_pitches = scene.casting is not None or any(
        isinstance(player, Timpanist | Pianist | StringPlayer | BarPlayer)
        for player in scene.players.values()
    )
    if maps == {"pitched"} and not plays_pitches:
        remarks.append(
            f"{score.name} has no drum notes. If its notes are drums after all, add --drum-map gm; "
            "if they are a timpani part, add --on timpani; or add --on piano."
        )
    elif "pitched" in maps and not plays_pitches:
        remarks.append("The notes of the pitched parts are unmapped: a drum kit does not play them.")
    if "auto" in maps and plan.drum_map == "roland" and not request.drum_map:
        remarks.append("Read the notes as a Roland kit's; --drum-map gm reads them as General MIDI.")
    parts = {part.casefold() for part in score.parts}
    remarks += [
        f'{score.name} has no part "{player.part}" for {name}. {suggest(player.part, score.parts)}'
        for name, player in scene.players.items()
        if player.part and not {player.part.casefold(), name.casefold()} & parts
    ]
    return remarks


def trouble_remarks(score: Score, rows: list[NoteRow]) -> list[str]:
    """The first few notes that are not heard, each where it is; and no reason twice."""
    shown: Counter[str] = Counter()
    remarks: dict[str, str] = {}
    for row in rows:
        is_lost = row.status not in ("played", "merged") and (row.map != "pitched" or bool(row.player))
        if is_lost and row.reason not in remarks and shown[row.status] < _NOTES_SHOWN:
            remarks[row.reason] = f"{score.place(row.time_s)}: {row.reason}."
            shown[row.status] += 1
    return list(remarks.values())


def figure_remarks(stations: list[Station]) -> list[str]:
    remarks = []
    for station in stations:
        if figure := station.physique.own:
            player = station.player
            seat = (
                f", on a seat {player.seat_height_m:.2f} m high"
                if isinstance(player, Player | Pianist)
                else ""
            )
            remarks += [*figure.remarks, f"The instrument is set up for {player.figure}{seat}."]
    return list(dict.fromkeys(remarks))
