"""What `busk.plan` gives back, and the files that it can be saved as."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from busk.api.arguments import FilePath, check_path
from busk.api.outputs import JOINTS, PLAN_FORMATS, SHEET_MUSIC, check_outputs, format_of
from busk.core.disk import at_home, real
from busk.core.errors import BuskError
from busk.export.delivery import Delivery
from busk.export.files import Writer, check_unedited, write_whole
from busk.export.midi import Midi, midi_bytes
from busk.export.notation import Notation
from busk.export.report import report_bytes
from busk.export.table import NoteRow, table_bytes
from busk.scene.save import scene_bytes

if TYPE_CHECKING:
    from busk.scene.scene import Scene

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ready(Generic[Value]):
    """In place of a function that would work the value out. Unlike a lambda, it can be pickled."""

    value: Value

    def __call__(self) -> Value:
        return self.value


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan:
    """Which limb plays each note, and where; or why none does."""

    FORMATS: ClassVar[tuple[str, ...]] = PLAN_FORMATS

    notes: list[NoteRow]  # the note table
    report: dict[str, Any]
    _inputs: tuple[Path, ...] = field(default=())
    _notation: Notation | None = None
    _scene: "Scene | None" = None  # as it is played; a live run has none
    _midi: Callable[[], Midi] | None = None

    def save(self, *paths: FilePath) -> None:
        """Each path's extension chooses its format. All of the files appear, or none."""
        self._save(paths, Delivery(), {})

    def to_dataframe(self) -> Any:
        """The note table, for pandas. An empty number is NaN."""
        try:
            import pandas
        except ImportError:
            raise BuskError("to_dataframe needs pandas. Install it with: pip install pandas") from None
        numbers = [
            name for name, kind in NoteRow.__annotations__.items() if kind in (float | None, int | None)
        ]
        return pandas.DataFrame(self.notes, columns=NoteRow._fields).astype(dict.fromkeys(numbers, float))

    def _save(self, paths: Sequence[FilePath], delivery: Delivery, others: Mapping[Path, Writer]) -> None:
        if not paths and not others:
            raise BuskError(f'save has no file to write. Name one or more: save("out{self.FORMATS[0]}").')
        for path in paths:
            check_path("save's argument", path, 'Give each name by itself: save("a.csv", "a.json")')
        outputs = [Path(at_home(path)) for path in paths]
        check_outputs([*outputs, *others], self.FORMATS, self._inputs, delivery)
        if twice := set(map(real, outputs)) & set(map(real, others)):
            raise BuskError(f"{twice.pop()}: a stem has this name too. Give the output or --stems another.")
        files = {file: writer for path in outputs for file, writer in self._files(path, delivery).items()}
        write_whole({**files, **others})

    def _files(self, path: Path, delivery: Delivery) -> Mapping[Path, Writer]:
        return {path: self._writer(path, delivery)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.report['source']}: {self._summary()}>"

    def _summary(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.report["notes"].items() if count)

    def _writer(self, path: Path, delivery: Delivery) -> Writer:
        if path.suffix.lower() in SHEET_MUSIC:
            return self._sheet_writer(path)
        if path.suffix.lower() == ".toml":
            if self._scene is None:
                raise BuskError(f"{path}: a take of live play has no one scene. Write another format.")
            text = scene_bytes(self._scene)
            check_unedited(path, text)
            return lambda: text
        if path.suffix.lower() == ".mid":
            if (midi := self._midi) is None:
                raise self._has_no_notes(path, "MIDI")
            return lambda: midi_bytes(*midi())
        writers = self._writers(delivery)
        if not path.name.lower().endswith(JOINTS):
            return writers[format_of(path)]
        if JOINTS not in writers:
            raise BuskError(
                f"{path}: a {JOINTS} file needs a simulated body. Use play, with a score or a capture."
            )
        return writers[JOINTS]

    def _sheet_writer(self, path: Path) -> Writer:
        if self._notation is None:
            raise self._has_no_notes(path, "sheet music")
        if path.suffix.lower() in (".pattern", ".url"):
            data, remarks = self._notation.for_drummers(is_link=path.suffix.lower() == ".url")
            self.report["remarks"] += [remark for remark in remarks if remark not in self.report["remarks"]]
            return lambda: data
        if (remark := self._notation.remark) and remark not in self.report["remarks"]:
            self.report["remarks"].append(remark)
        return self._notation.svg_bytes if path.suffix.lower() == ".svg" else self._notation.musicxml_bytes

    def _has_no_notes(self, path: Path, form: str) -> BuskError:
        what = "a take of live play" if self._scene is None else "a hand's path"
        return BuskError(f"{path}: {what} has no notes to write as {form}. Write a .csv file.")

    def _writers(self, delivery: Delivery) -> Mapping[str, Writer]:
        return {".csv": partial(table_bytes, self.notes), ".json": partial(report_bytes, self.report)}
