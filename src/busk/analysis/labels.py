"""What each stroke is called: by its file's row in a label file, or by its note in a take's table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from busk.analysis.motion import Motion
from busk.analysis.notes import note_labels, read_notes
from busk.analysis.strokes import Stroke
from busk.capture.listing import FILE_WORDS, Row, best_entries, last_name, read_listing
from busk.core.disk import is_file
from busk.core.errors import BuskError, suggest
from busk.core.text import caseless, printable
from busk.core.words import first_few

_HANDS = {"RH": "right", "LH": "left"}
_MOST_NAMED = 8


@dataclass(kw_only=True)
class Labels:
    listings: dict[Path, dict[str, list[Row]]] = field(default_factory=dict)  # by the names that find them
    note_tables: dict[Path, list[dict[str, str]]] = field(default_factory=dict)

    def of_file(self, path: Path) -> dict[str, str] | None:
        """A take with no row of its own has that of the capture of its name, as a replay should."""
        found: dict[str, str] | None = None
        for listing, by_name in self.listings.items():
            names = caseless(path.name), caseless(path.stem)
            rows = sorted(dict(row for name in names for row in by_name.get(name, ())).items())
            entries = {row["file"] for _, row in rows}
            own = best_entries(path, entries, listing)
            if not own and path.suffix.lower() == ".glb":
                stems = {entry: entry.rpartition(".")[0] for entry in entries}
                best = best_entries(path, stems.values(), listing)
                own = [entry for entry, stem in stems.items() if stem in best]
            matches = [(line, row | {"file": ""}) for line, row in rows if row.get("file") in own]
            for line, row in matches:
                if row != matches[0][1]:
                    raise BuskError(
                        f"{listing}, lines {matches[0][0]} and {line}: both label {path}, and differ. "
                        "Delete one, or put each file's folder before its name."
                    )
                found = (found or {}) | {column: value for column, value in row.items() if column and value}
        return found

    def notes_of(self, take: Path, n_takes: int) -> list[dict[str, str]]:
        """From the table of its name among those given, else the only one given, else the one beside it."""
        for path, notes in self.note_tables.items():
            if path.stem == take.stem or n_takes == len(self.note_tables) == 1:
                return notes
        beside = take.with_suffix(".csv")
        return (read_notes(beside) or []) if is_file(beside) else []

    def has_notes(self, path: Path) -> bool:
        """A .take holds its own."""
        extension = path.suffix.lower()
        return extension == ".take" or (extension == ".glb" and bool(self.notes_of(path, 1)))


def read_labels(paths: Iterable[Path]) -> Labels:
    labels = Labels()
    for path in paths:
        if (notes := read_notes(path)) is not None:
            labels.note_tables[path] = notes
        else:
            labels.listings[path] = _by_name(
                read_listing(path, FILE_WORDS, ["file"], "file,stroke,player")[1]
            )
    return labels


def _by_name(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """With and without its extension, so that a file need not be compared with every row."""
    found: dict[str, list[Row]] = {}
    for line, row in rows:
        if entry := row.get("file"):
            for name in {last_name(entry), last_name(entry.rpartition(".")[0])}:
                found.setdefault(name, []).append((line, row))
    return found


def check_listed(
    paths: Sequence[Path], named: Sequence[Path], labels: Labels, remarks: list[str]
) -> list[Path]:
    """Those that the label files cover. They may pass over a folder's whole family, as in piston_*."""
    if not labels.listings:
        return list(paths)
    missing = [path for path in paths if labels.of_file(path) is None and not labels.has_notes(path)]
    families, passed = Counter(map(_family, missing)), set(missing)
    kept = [path for path in paths if path not in passed]
    is_meant = 1 not in families.values() and passed.isdisjoint(named)
    names = first_few(missing, _MOST_NAMED)
    fault = f"{' with '.join(map(str, labels.listings))} has no row for {names}"
    if missing and not (kept and is_meant and set(families).isdisjoint(map(_family, kept))):
        raise BuskError(
            f'{fault}. Add a row with its name in the "file" column, or name only the files to use.'
        )
    if missing:
        remarks.append(f"{fault}, so they are left out.")
    return kept


def _family(path: Path) -> str:
    return re.split(r"[\W\d_]", path.stem.lower())[0]


def label(strokes: Sequence[Stroke], motion: Motion, own: Mapping[str, str]) -> None:
    """Those of one motion. A label file's word overrules a note's."""
    for stroke, of_note in zip(strokes, note_labels(motion, strokes), strict=True):
        stroke.labels.update({"hand": _HANDS[stroke.mallet.hand]} if stroke.mallet.hand else {})
        stroke.labels.update({**of_note, **own, "file": motion.name})
    # One column may be headed in several ways, by several files.
    for stroke in strokes:
        for column in [column for column in stroke.labels if column != column.lower()]:
            stroke.labels[column.lower()] = stroke.labels.pop(column)


def column_named(flag: str, name: str, strokes: Iterable[Stroke]) -> str:
    columns = list(dict.fromkeys(column for stroke in strokes for column in stroke.labels))
    for column in sorted(columns, key=lambda column: column != name):
        if _key(column) == _key(name):
            return column
    cure = (
        "Give a file with that column as --labels."
        if {*columns} <= {"file", "hand"}
        else suggest(name, columns)
    )
    raise BuskError(f'{flag}: no stroke has a label "{printable(name)}". {cure}')


def values_of(strokes: Iterable[Stroke], column: str) -> list[str]:
    """Each as it was first spelt, so that `Vertical accent` and `vertical_accent` are one class."""
    spellings: dict[str, str] = {}
    return [spellings.setdefault(_key(word := stroke.labels.get(column, "")), word) for stroke in strokes]


def select(
    strokes: Sequence[Stroke], flag: str, wanted: Mapping[str, Sequence[str]], *, keep: bool
) -> list[Stroke]:
    kept = list(strokes)
    for name, words in wanted.items():
        column = column_named(flag, name, strokes)
        known = sorted(set(values_of(strokes, column)) - {""})
        for word in words:
            if _key(word) not in map(_key, known):
                raise BuskError(
                    f'{flag}: no stroke has the {column} "{printable(word)}". {suggest(word, known)}'
                )
        kept = [each for each in kept if (_key(each.labels.get(column, "")) in map(_key, words)) == keep]
    return kept


def _key(word: str) -> str:
    word = re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", caseless(word))  # pandas writes 1.0 in a column with gaps
    return re.sub(r"[\s_]+|(?<=[^\W\d])-", "_", word)
