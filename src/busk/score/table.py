"""The note table as input."""

import re
from collections.abc import Mapping
from typing import TypeVar, get_args

from busk.core.errors import BuskError, suggest
from busk.core.sheet import Header, find_header, parse_number, plain_word, read_rows, unprotect
from busk.core.techniques import MALLET_GRIPS, MALLET_STROKES, SPOTS, VELOCITIES, Dynamic, MalletGrip, Spot
from busk.core.text import printable
from busk.core.units import LIMBS, Limb
from busk.score.score import (
    ARTICULATIONS,
    LONGEST_S,
    MOST_NOTES,
    TABLE_VERSION,
    TIME_DECIMALS,
    Articulation,
    Fretting,
    Note,
    NoteMap,
    PedalMoves,
    Score,
    UsualMap,
    pedals_of,
)
from busk.score.table_cells import CellError, read_octaves, read_pedals, read_strikes

Word = TypeVar("Word", bound=str)

_MANY_LINES = 100_000  # which take about a second to read
_REQUIRED = ("time_s", "pitch")
_READ = (
    *_REQUIRED,
    "duration_s",
    "velocity",
    "part",
    "limb",
    "finger",
    "stroke",
    "openness",
    "choke_s",
    "grip",
    "spot",
    "dynamic",
    "staff",
    "strikes",
    "pedals",
    "string",
    "fret",
    "bend",
    "map",
    "version",
)
_RESULTS = ("target", "status", "reason", "figure", "contact_time_s", "contact_speed_m_s", "miss_m", "player")
_NAMES = {plain_word(name): name for name in _READ + _RESULTS} | {
    "time": "time_s",
    "duration": "duration_s",
    "hand": "limb",
    "sticking": "limb",
}
_PITCH_UNITS = dict.fromkeys(
    [
        "midi",
        "midi_note",
        "midi_number",
        "midi_note_number",
        "gm",
        "note",
        "note_name",
        "note_number",
        "name",
        "number",
        "0_127",
    ],
    1.0,
)
_VELOCITY_UNITS = {"midi": 1.0, "0_127": 1.0, "1_127": 1.0, "percent": 1.27, "0_100": 1.27, "0_1": 127.0}

_USUAL_VELOCITY, _ACCENT_VELOCITY, _GHOST_VELOCITY = 85, 115, 40
_PEDAL_NOTES = {35, 36, 44}  # where a bare R or L means a foot
_LIMBS: dict[str, Limb] = {limb.lower(): limb for limb in LIMBS} | {
    "righthand": "RH",
    "lefthand": "LH",
    "rightfoot": "RF",
    "leftfoot": "LF",
}
_SIDES = {"r": "r", "right": "r", "l": "l", "left": "l"}
_MAPS: dict[str, NoteMap] = {name: name for name in get_args(NoteMap)}
_STROKES: dict[str, Articulation] = {name: name for name in ARTICULATIONS} | {
    "diddle": "double",
    "rim": "rimshot",
    "vertical": "vertical_accent",
    "glissando": "gliss",
    "slide": "gliss",
    "pizzicato": "pizz",
    "tremolo": "roll",
    "slur": "legato",
}
_GRIPS: dict[str, MalletGrip] = {name: name for name in MALLET_GRIPS}
_SPOTS: dict[str, Spot] = {name: name for name in SPOTS} | {"centre": "center", "onethird": "third"}
_DYNAMICS: dict[str, Dynamic] = {name: name for name in VELOCITIES}
_PITCH_NAME = re.compile(r"([a-g])([#♯b♭]?)(\d)", re.IGNORECASE)
_TWO_WORDS = re.compile(
    r"\b(?:(cross)\W?stick|(rim)\W?shot|(half)\W?open|(ghost)\W?note|(vertical)[\W_]?accent)\b"
)
_RIVALS = (  # a note has at most one of each group
    {"accent", "ghost"},
    {"flam", "drag"},
    {"arco", "pizz"},
    {"down", "up"},
    set(MALLET_STROKES),
    {"double", "buzz"},
    {"cross", "rimshot", "bell", "edge"},
    {"open", "half", "closed", "splash"},
)


def find_note_header(text: str) -> Header | None:
    return find_header(text, _NAMES)


def note_columns_named(header: Header) -> list[str]:
    return [column for column in header.columns if column in _READ + _RESULTS]


def read_table(text: str, header: Header, name: str, usual_map: UsualMap) -> Score:
    _check_header(header, name)
    _check_limits(text, header, name)
    header.size("pitch", name, _PITCH_UNITS)
    notes, are_named, loudness = [], True, header.size("velocity", name, _VELOCITY_UNITS)
    moves: PedalMoves = {}
    has_reasons = "reason" in header.columns
    for line, row in read_rows(text, header, name):
        try:
            cells = row if loudness == 1 else _with_midi_velocity(row, loudness)
            notes.append(_note(cells, usual_map, has_reasons=has_reasons))
            if "pedals" in row:
                read_pedals(row["pedals"], notes[-1], moves)
        except CellError as error:
            raise BuskError(f"{name}, line {line}: {error}") from None
        are_named = are_named and row["pitch"][0].isalpha()
    notes.sort(key=lambda note: note.time_s)
    remarks = tuple(
        f'{name}: the column "{printable(column, most=40)}" is ignored. {suggest(column, _READ)}'
        for column in header.columns
        if column and column not in _READ + _RESULTS
    )
    return Score(name=name, notes=notes, pedals=pedals_of(moves), remarks=remarks, has_pitch_names=are_named)


def _check_header(header: Header, name: str) -> None:
    place, found = f"{name}, line {header.line}", printable(", ".join(header.columns))
    for column in _REQUIRED:
        if column not in header.columns:
            raise BuskError(f'{place}: no column is called "{column}". Add or rename one; it has: {found}.')
    for column in _READ:
        if header.columns.count(column) > 1:
            raise BuskError(f'{place}: two columns mean "{column}". Delete or rename one.')


def _check_limits(text: str, header: Header, name: str) -> None:
    """This refuses a huge table at once, and not after a million notes have been made."""
    n_lines, column = text.count("\n"), header.columns.index("time_s")
    if n_lines > MOST_NOTES and len(re.findall(r"(?m)^[^\w\n]*\w", text)) > MOST_NOTES + header.line:
        raise BuskError(f"{name}: over the limit of {MOST_NOTES:,} notes. Split the piece.")

    def is_late(cells: list[str]) -> bool:
        return len(cells) > column and parse_number(cells[column]) > LONGEST_S

    for line, row in read_rows(text, header, name, is_late) if n_lines > _MANY_LINES else ():
        try:
            _seconds(row, "time_s")
        except CellError as error:
            raise BuskError(f"{name}, line {line}: {error}") from None


def _note(row: dict[str, str], usual_map: UsualMap, *, has_reasons: bool) -> Note:
    _number(row, "version", 1, TABLE_VERSION, f"{TABLE_VERSION}; a higher one needs a newer busk")
    time_s, pitch = _seconds(row, "time_s"), _pitch(row)
    if time_s is None or pitch is None:
        missing = "time_s" if time_s is None else "pitch"
        raise CellError(f"{missing} is empty. Fill it in or delete the row; is the file cut off?")
    articulations = _articulations(row["stroke"]) if "stroke" in row else ()
    part = unprotect(row["part"]) if "part" in row else ""
    note_map = _word("map", row["map"], _MAPS) if "map" in row else usual_map(part)
    dynamic = _word("dynamic", row["dynamic"], _DYNAMICS) if "dynamic" in row else None
    velocity = _whole(row, "velocity", 1, 127) or _USUAL_VELOCITY
    velocity, is_pitched = VELOCITIES[dynamic] if dynamic else velocity, note_map == "pitched"
    return Note(
        time_s=time_s,
        pitch=pitch,
        velocity=velocity if is_pitched else _velocity(velocity, articulations),
        duration_s=_seconds(row, "duration_s") or 0.0,
        part=part,
        map=note_map,
        limb=_limb(row["limb"], is_pedal=pitch in _PEDAL_NOTES and not is_pitched) if "limb" in row else None,
        grip=_word("grip", row["grip"], _GRIPS) if "grip" in row else None,
        spot=_word("spot", row["spot"], _SPOTS) if "spot" in row else None,
        dynamic=dynamic,
        finger=_whole(row, "finger", 1, 5),
        staff=_whole(row, "staff", 1, 2) or 0,
        strikes=read_strikes(row["strikes"], pitch) if "strikes" in row else (),
        fretting=_fretting(row),
        articulations=articulations,
        openness=_number(row, "openness", 0, 1, "a number from 0 (shut) to 1 (wide open)"),
        choke_s=_seconds(row, "choke_s"),
        target=row.get("target", ""),
        player=row.get("player", ""),
        octaves=read_octaves(row.get("reason", "")) if has_reasons and "player" in row else None,
    )


def _with_midi_velocity(row: dict[str, str], size: float) -> dict[str, str]:
    row = {key: cell.removesuffix("%") if key == "velocity" else cell for key, cell in row.items()}
    value = _number(row, "velocity", 0, 127 / size, f"a number from 0 to {127 / size:g}")
    return row if value is None else row | {"velocity": str(max(round(value * size), 1))}


def _fretting(row: dict[str, str]) -> Fretting | None:
    string, fret = _whole(row, "string", 1, 12), _whole(row, "fret", 0, 36)
    bend = _number(row, "bend", -12, 12, "semitones, from -12 to 12")
    return (
        Fretting(string=string or 0, fret=fret, bend=bend or 0.0)
        if string or bend or fret is not None
        else None
    )


def _number(row: dict[str, str], column: str, low: float, high: float, wanted: str) -> float | None:
    if column not in row:
        return None
    value = parse_number(row[column].removesuffix("s") if column.endswith("_s") else row[column])
    if not low <= value <= high:
        raise CellError(f'{column} is "{printable(row[column], most=40)}". Give {wanted}.')
    return value


def _seconds(row: dict[str, str], column: str) -> float | None:
    value = _number(row, column, 0, LONGEST_S, "seconds, from 0 up to the limit of three hours (10800)")
    return None if value is None else round(value, TIME_DECIMALS)


def _whole(row: dict[str, str], column: str, low: int, high: int, other: str = "") -> int | None:
    if column not in row:
        return None
    value = parse_number(row[column])
    if not (low <= value <= high and value.is_integer()):
        wanted = f"a whole number from {low} to {high}{other}"
        raise CellError(f'{column} is "{printable(row[column], most=40)}". Give {wanted}.')
    return int(value)


def _pitch(row: dict[str, str]) -> int | None:
    """A MIDI number, or a name such as Bb2. Middle C is C4."""
    if not (name := _PITCH_NAME.fullmatch(row.get("pitch", ""))):
        return _whole(row, "pitch", 0, 127, ", or a name such as Bb2")
    letter, accidental, octave = (part.lower() for part in name.groups())
    step = "c d ef g a b".index(letter) + (accidental in ("#", "♯")) - (accidental in ("b", "♭"))
    return _whole({"pitch": str(12 * (int(octave) + 1) + step)}, "pitch", 0, 127)


def _word(column: str, cell: str, meanings: Mapping[str, Word]) -> Word:
    if meaning := meanings.get(cell.lower()) or meanings.get(plain_word(cell)):
        return meaning
    choices = dict.fromkeys(meanings.values())
    raise CellError(f'there is no {column} "{printable(cell, most=40)}". {suggest(cell, choices)}')


def _limb(cell: str, *, is_pedal: bool) -> Limb:
    if side := _SIDES.get(cell.lower()):
        cell = side + ("f" if is_pedal else "h")
    return _word("limb", cell, _LIMBS)


def _articulations(cell: str) -> tuple[Articulation, ...]:
    words = re.findall(r"[^\s,;+/&]+", _TWO_WORDS.sub(r"\1\2\3\4\5", cell.lower()))
    found = tuple(dict.fromkeys(_word("stroke", word, _STROKES) for word in words))
    for rivals in _RIVALS:
        if len(both := [word for word in found if word in rivals]) > 1:
            raise CellError(f'a stroke cannot be both "{both[0]}" and "{both[1]}". Keep one.')
    return found


def _velocity(velocity: int, articulations: tuple[Articulation, ...]) -> int:
    """The word wins over the number, so that typing "accent" into a finished table is heard."""
    if "accent" in articulations:
        return max(velocity, _ACCENT_VELOCITY)
    return min(velocity, _GHOST_VELOCITY) if "ghost" in articulations else velocity
