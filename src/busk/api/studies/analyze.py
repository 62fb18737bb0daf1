"""`analyze`: from captures and takes to strokes, features, accuracies and comparisons."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from busk.analysis import classify as classifying
from busk.analysis import compare as comparing
from busk.analysis.features import measure
from busk.analysis.labels import Labels, check_listed, label, read_labels, select
from busk.analysis.motion import Motion
from busk.analysis.strokes import Stroke, cut_strokes
from busk.analysis.study import Study
from busk.api.arguments import FilePath, Markers, TipOffset, check_path, mallet_choice
from busk.api.studies.motions import Reader, Source, files_in, names_of, path_of
from busk.api.studies.results import Analysis
from busk.api.take import Take
from busk.core.disk import at_home, real
from busk.core.errors import BuskError

__all__ = ["Analysis", "analyze"]

Sources = FilePath | Take | Iterable[FilePath | Take]
Classes = Mapping[str, str | Sequence[str]]


def analyze(
    paths: Sources,
    *,
    labels: FilePath | Iterable[FilePath] | None = None,
    classify: str | None = None,
    group: str | None = None,
    test: Sources | None = None,
    only: Classes | None = None,
    without: Classes | None = None,
    features: str = "busk",
    share: float = 0.25,
    splits: int = 20,
    seed: int = 0,
    compare: Sources | None = None,
    lead_in_s: float | None = None,
    joints: bool = False,
    body: FilePath | None = None,
    markers: Markers = (),
    tip_offset_m: TipOffset = None,
    up: str | None = None,
    impacts: FilePath | None = None,
    rate_hz: float | None = None,
    progress: Callable[[float], None] | None = None,
) -> Analysis:
    """Cut captures and takes into strokes, and measure them. The arguments are the flags of `busk analyze`.

    Args:
        paths: Captures, takes (.take, .glb or `Take`) and folders; `test` and `compare` take the same.
        only: The classes to keep, as in `{"stroke": ["legato", "tenuto"]}`; `without`, those to leave out.
        joints: Whether to fit the body markers, so that `save` can write the angles.
        progress: Called with the share of the files that are read, from 0 to 1.
    """
    method = _method(classify, group, test, features=features, share=share, n_splits=splits, seed=seed)
    if lead_in_s is not None and not (isinstance(lead_in_s, int | float) and np.isfinite(lead_in_s)):
        raise BuskError(f"--lead-in is {lead_in_s}. Give the time in the take at which the capture starts.")
    tables = {
        what: _paths(what, given)
        for what, given in (("labels", labels), ("body", body), ("impacts", impacts))
    }
    choice = mallet_choice(markers, tip_offset_m, up, impacts, rate_hz)
    remarks: list[str] = []
    book = read_labels(tables["labels"])
    own, held, replays = _gather(paths, test, compare, book, remarks)
    reader = Reader(
        choice=choice,
        body_table=next(iter(tables["body"]), None),
        fits_bodies=bool(joints or replays or body),
        needs_mallets=bool(not joints or method or replays),
    )
    names, motions = names_of([*own, *held, *replays]), {}
    n_takes = sum(path_of(source).suffix.lower() == ".glb" for source in (*own, *held))
    for source, name in names.items():
        motions[source] = motion = reader.read(source, name, with_sound=source in replays)
        if motion.is_take and not motion.notes and isinstance(source, Path):
            motions[source] = replace(motion, notes=book.notes_of(source, n_takes))
        if progress:
            progress(len(motions) / len(names))
    strokes, tested = (_strokes([motions[source] for source in part], book) for part in (own, held))
    strokes, tested = _chosen(strokes, tested, only, without)
    for part, found in ((own, strokes), (held, tested)):
        if part and not found and reader.needs_mallets:
            raise BuskError(
                f"{path_of(part[0])}: there is no whole stroke, from a mallet's impact to its next, or none "
                "is left by --only and --except. Check those, or list the times in a file for --impacts."
            )
    measured = {stroke: measure(stroke) for stroke in (*strokes, *tested)}
    pairs = comparing.pair_up([motions[source] for source in own], [motions[source] for source in replays])
    study = Study(
        motions=list(motions.values()),
        strokes=strokes,
        tested=tested,
        features=measured,
        comparisons=[comparing.compare(capture, take, lead_in_s) for capture, take in pairs],
        verdict=classifying.classify(strokes, tested, measured, method, remarks) if method else None,
        bodies=reader.bodies,
        remarks=remarks,
    )
    files = [source for source in names if isinstance(source, Path)]
    files += [path.with_suffix(".csv") for path in files if motions[path].notes]
    files += [path for given in tables.values() for path in given]
    return Analysis(_study=study, _inputs=tuple(path.absolute() for path in files))


def _method(
    column: str | None,
    group: str | None,
    test: Sources | None,
    *,
    features: str,
    share: float,
    n_splits: int,
    seed: int,
) -> classifying.Method | None:
    method = classifying.Method(
        column=str(column),
        group=group and str(group),
        features=str(features),
        share=share,
        n_splits=n_splits,
        seed=seed,
    )
    if column is None and (group is not None or test):
        raise BuskError(
            f"{'--group' if group else '--test'} needs a label to predict. Add --classify COLUMN."
        )
    return None if column is None else method


def _sources(what: str, given: Sources | None) -> list[Source]:
    if given is None:
        return []
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    for each in listed:
        if not isinstance(each, Take):
            check_path(what, each, "Give a file's name, or a list of them")
    return [each if isinstance(each, Take) else Path(at_home(each)) for each in listed]


def _paths(what: str, given: FilePath | Iterable[FilePath] | None) -> list[Path]:
    return [path_of(source) for source in _sources(what, given)]


def _gather(
    paths: Sources, test: Sources | None, compare: Sources | None, book: Labels, remarks: list[str]
) -> tuple[list[Source], list[Source], list[Source]]:
    """What is analysed, what is only judged, and what is compared. Nothing that is judged ever trains."""
    named = [
        _sources(what, given) for what, given in (("paths", paths), ("test", test), ("compare", compare))
    ]
    own, held, replays = map(files_in, named)

    def identity(source: Source) -> object:
        return real(source) if isinstance(source, Path) else source

    others = set(map(identity, (*held, *replays)))
    if not (own := [source for source in own if identity(source) not in others]):
        raise BuskError(
            "No PATH is left to analyse. Name a capture or a take that is not in --test or --compare."
        )
    files = [source for source in (*own, *held) if isinstance(source, Path)]
    by_name = [source for part in named for source in part if isinstance(source, Path)]
    passed = set(files) - set(check_listed(files, by_name, book, remarks))
    stems = {path.stem for path in passed}
    own, held = ([source for source in part if source not in passed] for part in (own, held))
    return own, held, [source for source in replays if path_of(source).stem not in stems]


def _strokes(motions: list[Motion], book: Labels) -> list[Stroke]:
    strokes = []
    for motion in motions:
        own = cut_strokes(motion) if motion.mallets else []
        label(own, motion, book.of_file(motion.path) or {})
        strokes += own
    return strokes


def _chosen(
    strokes: list[Stroke], tested: list[Stroke], only: Classes | None, without: Classes | None
) -> tuple[list[Stroke], list[Stroke]]:
    everyone, kept = [*strokes, *tested], {*strokes, *tested}
    for flag, classes in (("--only", only), ("--except", without)):
        if not isinstance(classes or {}, Mapping):
            raise BuskError(
                f'{flag} is a {type(classes).__name__}. Give a dict, such as {{"stroke": "legato"}}.'
            )
        wanted = {
            str(column): list(map(str, words)) if isinstance(words, list | tuple | set) else [str(words)]
            for column, words in (classes or {}).items()
        }
        kept &= set(select(everyone, flag, wanted, keep=flag == "--only"))
    return [stroke for stroke in strokes if stroke in kept], [stroke for stroke in tested if stroke in kept]
