"""What `analyze` gives back, and the files that it can be saved as."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from busk.analysis.strokes import Stroke
from busk.analysis.study import Study
from busk.api.arguments import FilePath, check_path
from busk.capture.impact_table import impact_table_bytes
from busk.core.disk import at_home, real
from busk.core.errors import BuskError, suggest
from busk.export.files import Writer, check_writable, write_whole
from busk.export.report import report_bytes

if TYPE_CHECKING:
    from busk.playing.timpani.shapes import Shape

_NEEDS = {"profiles": "a stroke", "confusion": "--classify", "errors": "--compare", "replay": "--compare"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Analysis:
    """The strokes of some captures and takes, and what tells them apart."""

    FORMATS: ClassVar[tuple[str, ...]] = (".csv", ".json", ".html", ".png", ".svg", ".strokes")

    _study: Study
    _inputs: tuple[Path, ...]

    @cached_property
    def strokes(self) -> list[dict[str, Any]]:
        """The rows of the .csv: each stroke's labels and features."""
        return self._study.rows()

    @cached_property
    def report(self) -> dict[str, Any]:
        return self._study.report()

    def save(
        self,
        *paths: FilePath,
        plot: str | None = None,
        impacts: FilePath | None = None,
        joints: FilePath | None = None,
    ) -> None:
        """Each path's extension chooses its format. All of the files appear, or none.

        Args:
            plot: The only one for a .png or an .svg: "profiles", "confusion", "errors" or "replay".
            impacts: A CSV file for the impacts.
            joints: A CSV file for the joint angles, if `analyze` was asked for them.
        """
        tables = {
            path: make
            for path, make in ((impacts, self._impacts), (joints, self._joints))
            if path is not None
        }
        if not paths and not tables:
            raise BuskError('save has no file to write. Name one or more: save("strokes.csv").')
        for path in (*paths, *tables):
            check_path("save's argument", path, 'Give each name by itself: save("a.csv", "a.json")')
        outputs = [Path(at_home(path)) for path in paths]
        check_analysis_outputs(
            outputs, [Path(at_home(path)) for path in (impacts, joints) if path is not None], self._inputs
        )
        writers: dict[Path, Writer] = {Path(at_home(path)): make for path, make in tables.items()}
        write_whole(writers | {path: partial(self._bytes, path, plot) for path in outputs})

    def __repr__(self) -> str:
        return f"<Analysis of {len(self._study.strokes)} strokes in {len(self._study.motions)} files>"

    def _bytes(self, path: Path, plot: str | None) -> bytes:
        extension, study = path.suffix.lower(), self._study
        if extension == ".json":
            return report_bytes(self.report)
        if not study.strokes:
            raise BuskError(
                f"{path}: there is no stroke to write. Name the mallet with --marker, or ask for a .json."
            )
        if extension in (".csv", ".strokes"):
            return study.table_bytes() if extension == ".csv" else self._library(path)
        from busk.analysis.page import page_bytes
        from busk.analysis.plots import picture_bytes, plots_of

        if extension == ".html":
            return page_bytes(study)
        if plot is not None and plot not in plots_of(study):
            cure = f"It needs {_NEEDS[plot]}." if plot in _NEEDS else suggest(str(plot), _NEEDS)
            raise BuskError(f'{path}: this analysis has no plot "{plot}". {cure}')
        return picture_bytes(study, [plot] if plot else plots_of(study), extension[1:])

    def _impacts(self) -> bytes:
        return impact_table_bytes(
            (each.name, mallet) for each in self._study.motions for mallet in each.mallets
        )

    def _joints(self) -> bytes:
        if len(bodies := list(self._study.bodies.values())) != 1:
            raise BuskError(
                f"--joints writes the angles of one capture's body, and {len(bodies)} are fitted. "
                "Name one capture with body markers (in Python, with joints=True). "
                "A take's angles come from busk play."
            )
        return bodies[0].table_bytes()

    def _library(self, path: Path) -> bytes:
        from busk.playing.timpani.library import library_bytes

        library: dict[str, list[Shape]] = defaultdict(list)
        motions = {key: list(own) for key, own in groupby(self._study.strokes, lambda each: each.motion)}
        for strokes in motions.values():
            for name, shapes in _passages(strokes):
                library["_".join(name.lower().split())] += shapes
        if not any(library.values()):
            raise BuskError(
                f"{path}: every stroke is too short or too long to keep. Record some of about a second."
            )
        return library_bytes(library, f"Cut from {', '.join(motion.name for motion in motions)}")


def _passages(strokes: list[Stroke]) -> Iterator[tuple[str, Iterable["Shape"]]]:
    """One file's shapes with the name of their stroke; one by one, if it changes or some are left out."""
    from busk.playing.timpani.recorded import axes_of, cut_shapes, shapes_of

    mallets, names = strokes[0].motion.mallets, {each.labels.get("stroke", "") for each in strokes}
    if len(names) == 1 and len(strokes) == sum(len(mallet.impacts_s) - 1 for mallet in mallets):
        yield names.pop(), cut_shapes(mallets)
        return
    axes = axes_of(mallets)
    for each in strokes:
        passage = replace(each.mallet, impacts_s=np.array([each.start_s, each.beat_s]))
        yield each.labels.get("stroke", ""), shapes_of(passage, axes[each.mallet])


def study_of(analysis: Analysis) -> Study:
    """It is no method, since a study is no public type."""
    return analysis._study


def check_analysis_outputs(outputs: Sequence[Path], tables: Sequence[Path], inputs: Sequence[Path]) -> None:
    for paths, formats in ((outputs, Analysis.FORMATS), (tables, (".csv",))):
        for path in paths:
            if (extension := path.suffix.lower()) not in formats:
                fault = (
                    f"busk does not write {extension} files here"
                    if extension
                    else "the name has no extension"
                )
                raise BuskError(f"{path}: {fault}. {suggest(extension, formats)}")
            check_writable(path, inputs)
    for index, path in enumerate(tables):
        if real(path) in map(real, (*outputs, *tables[:index])):
            raise BuskError(
                f"{path}: two different tables would be written to this file. Give each its own name."
            )
