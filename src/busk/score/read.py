"""Any score from its file. The content chooses the reader, not the extension."""

from pathlib import Path

from busk.core.errors import BuskError
from busk.core.file_kinds import check_kind
from busk.core.text import decode, printable, read_bytes
from busk.score.midi import read_midi
from busk.score.musicxml.document import is_musicxml
from busk.score.musicxml.reader import read_musicxml
from busk.score.patterns.read import pattern_reader
from busk.score.score import MOST_MEGABYTES, Score, UsualMap
from busk.score.smf import is_midi
from busk.score.table import find_note_header, read_table

EXAMPLES = Path(__file__).parent / "examples"  # one for each bundled scene, by its name


def read_score(path: Path) -> Score:
    return parse_score(read_bytes(path, limit_mb=MOST_MEGABYTES), str(path))


def parse_score(data: bytes, name: str, usual_map: UsualMap = lambda _: "auto") -> Score:
    if is_midi(data):
        score = read_midi(data, name)
    elif read := read_musicxml if is_musicxml(data) else pattern_reader(data):
        score = read(data, name)
    else:
        score = _read_text(data, name, usual_map)
    if not score.notes:
        raise BuskError(f"{name}: there are no notes in it. Add some, or export the track that has them.")
    return score


def _read_text(data: bytes, name: str, usual_map: UsualMap) -> Score:
    check_kind(data, name, "a score")
    what = "XML other than MusicXML and Hydrogen's" if data.startswith(b"<") else None
    text = "" if what else decode(data).replace("\0", "")
    if header := find_note_header(text):
        return read_table(text, header, name, usual_map)
    found = f"this is {what}" if what else f'it starts with "{printable(text.lstrip(), most=30)}"'
    raise BuskError(
        f"{name}, line 1: {found}, which is not a score that busk reads. Give it a MIDI file, MusicXML, "
        "a drum tab with lanes such as HH|x-x-x-x-|, a GrooveScribe link, a Hydrogen file, a pattern, "
        "or a CSV note table whose header has time_s and pitch."
    )
