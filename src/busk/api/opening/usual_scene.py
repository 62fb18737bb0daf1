"""Which bundled scene suits a score."""

from itertools import pairwise

from busk.instruments.strings import STRUNG
from busk.playing.timpani.parts import TIMPANI_WORDS, is_for_timpani, names_timpani, timpani_parts
from busk.score.midi import GROOVE_NOTES, GROOVE_PIECES, KIT_NOTES
from busk.score.programs import program_named
from busk.score.score import PIANO_PROGRAMS, TIMPANI_PROGRAM, Note, Score

USUAL_SCENE = "kit"
# The scene that plays a score on each.
MUSICIANS = {"violin": "violinist", "mandolin": "mandolinist", "maracas": "shaker"}
_MOST_PIANO_PARTS = 5  # as a fugue may have a track for each voice
_SCALE_PITCHES = 7  # so many different numbers, with few of them a groove's, are a scale's


def scene_for(score: Score, *, is_table: bool) -> str:
    """A table must have been read as a drummer reads it, with a row that names no map left as "auto"."""
    notes = score.notes
    if _is_a_band_s(score, is_table=is_table):
        return "band"
    if not is_table:
        has_drums = any(note.map != "pitched" for note in notes)
        return "timpani" if is_for_timpani(score) else "kit" if has_drums else "piano"
    if any(note.fretting or {"arco", "pizz"} & set(note.articulations) for note in notes):
        return _strings_for(notes)
    if any(_is_a_drummers(note) or note.grip or note.spot for note in notes):
        return "timpani" if is_for_timpani(score) else "kit"
    if not all(map(names_timpani, score.parts)) and (score.pedals or any(map(_is_a_pianists, notes))):
        return "piano"
    if is_for_timpani(score):
        return "timpani"
    if score.has_pitch_names and not _is_a_groove(notes):
        return "piano"
    return "piano" if all(note.map == "pitched" for note in notes) or _is_melodic(notes) else "kit"


def _is_a_band_s(score: Score, *, is_table: bool) -> bool:
    """It has several instruments, or one that is not a kit, a piano or timpani. A table names its players."""
    if is_table:
        players = {note.player for note in score.notes} - {""}
        is_moved = any(note.octaves for note in score.notes)  # which only a band does
        is_other = any(program_named(player) not in (None, 0, TIMPANI_PROGRAM) for player in players)
        return len(players) > 1 or is_moved or is_other
    timpani = timpani_parts(score)
    programs = [TIMPANI_PROGRAM if part in timpani else score.programs[part] for part in score.programs]
    kinds = {0 if program in PIANO_PROGRAMS else program for program in programs}
    has_drums = any(note.map != "pitched" for note in score.notes)
    return (
        len(kinds) + has_drums > 1 or bool(kinds - {0, TIMPANI_PROGRAM}) or len(programs) > _MOST_PIANO_PARTS
    )


def _strings_for(notes: list[Note]) -> str:
    """The instrument that its targets name; else the highest of its family that has its lowest note."""
    named = {note.target.partition("_string")[0] for note in notes}
    is_bowed = any({"arco", "pizz"} & set(note.articulations) for note in notes)
    family = ("violin", "viola", "cello", "double_bass") if is_bowed else ("guitar", "bass_guitar")
    lowest = min(note.pitch for note in notes)
    fitting = (kind for kind in family if min(STRUNG[kind]().tuning) <= lowest)
    kind = next((kind for kind in STRUNG if kind in named), None) or next(fitting, family[-1])
    return MUSICIANS.get(kind, kind)


def _is_a_drummers(note: Note) -> bool:
    has_word = not {*TIMPANI_WORDS, "accent"}.issuperset(note.articulations)
    return note.map in ("gm", "roland") or note.limb in ("RF", "LF") or has_word


def _is_a_pianists(note: Note) -> bool:
    return bool(note.finger or note.staff or note.target.startswith("key_") or "piano" in note.part.lower())


def _is_a_groove(notes: list[Note]) -> bool:
    """A sequencer names drums as it does keys: C2, D2 and F#2 are the kick, the snare and the hi-hat."""
    pitches = {note.pitch for note in notes}
    return pitches <= GROOVE_NOTES and all(pitches & own for own in GROOVE_PIECES)


def _is_melodic(notes: list[Note]) -> bool:
    """Its numbers are not those that a drum part would keep to. With no lengths, that must be plain."""

    def share(pitches: set[int]) -> float:
        return sum(note.pitch in pitches for note in notes) / len(notes)

    has_lengths = sum(note.duration_s > 0 for note in notes) > len(notes) / 2
    is_varied = len({note.pitch for note in notes}) >= _SCALE_PITCHES
    is_tune = is_varied and share(GROOVE_NOTES) < 0.5 and (share(KIT_NOTES) < 0.9 or _is_joined(notes))
    is_foreign = share(KIT_NOTES) < 0.5
    return (is_foreign or is_tune) if has_lengths else (is_foreign and is_varied)


def _is_joined(notes: list[Note]) -> bool:
    """Most notes last just until the next, where a fill on the toms has lengths that mean nothing."""
    shares = [a.duration_s / (b.time_s - a.time_s) for a, b in pairwise(notes) if b.time_s > a.time_s]
    return sum(0.8 <= share <= 1.1 for share in shares) > 0.7 * len(shares)
