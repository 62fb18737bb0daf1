"""`busk analyze`: its flags as the arguments of `busk.analyze`, and its summary."""

import sys
from pathlib import Path
from typing import Any

from busk.analysis.classify import Verdict
from busk.analysis.compare import POINTS
from busk.api.studies.analyze import analyze
from busk.api.studies.results import Analysis, check_analysis_outputs, study_of
from busk.cli.progress import Meter
from busk.core.errors import BuskError
from busk.core.text import printable


def run(
    outputs: list[Path],
    *,
    plot: str | None,
    save_impacts: str | None,
    joints: str | None,
    only: list[str],
    without: list[str],
    **options: Any,
) -> None:
    tables = [Path(path) for path in (save_impacts, joints) if path is not None]
    check_analysis_outputs(outputs, tables, [])
    with Meter("Reading") as meter:
        analysis = analyze(
            only=_classes("--only", only),
            without=_classes("--except", without),
            joints=bool(joints),
            **options,
        )
        meter.show("Writing")
        if outputs or tables:
            analysis.save(*outputs, plot=plot, impacts=save_impacts, joints=joints)
    for remark in analysis.report["remarks"]:
        print(printable(remark, most=1000), file=sys.stderr)
    _summarise(analysis)
    if outputs or tables:
        print(f"Wrote {', '.join(map(str, [*outputs, *tables]))}", file=sys.stderr)


def _classes(flag: str, settings: list[str]) -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for setting in settings:
        column, _, words = setting.partition("=")
        if not words:
            raise BuskError(f"{flag} {setting}: there is no value. Write it like {flag} stroke=legato,tenuto")
        classes.setdefault(column, []).extend(words.split(","))
    return classes


def _summarise(analysis: Analysis) -> None:
    report = analysis.report
    if statistics := report["statistics"]:
        _table(
            ["", "strokes", "mean m", "range m", "E1 % / m", "E2 % / m", "E3 % / m", "fall m/s"],
            [
                [
                    kind,
                    str(own["strokes"]),
                    *(f"{own[name]:.2f}" for name in ("mean_height_m", "range_m")),
                    *(f"{own[f'e{n}_percent']:.0f} / {own[f'e{n}_height_m']:.2f}" for n in (1, 2, 3)),
                    f"{-own['velocity_min_m_s']:.1f}",
                ]
                for kind, own in statistics.items()
            ],
        )
    if verdict := study_of(analysis).verdict:
        _accuracies(verdict)
    if errors_m := report.get("rms_m"):
        rows = [
            [kind, *(f"{1000 * own[p]:.1f}" if p in own else "-" for p in POINTS)]
            for kind, own in errors_m.items()
        ]
        _table(["RMS, mm", *POINTS], rows)


def _accuracies(verdict: Verdict) -> None:
    titles, names = verdict.titles(), list(verdict.counts)
    for way, title in titles.items():
        shares = verdict.scores[verdict.method.features][way].shares
        rows = [
            [name, *(f"{100 * x:.1f}" for x in row)]
            for name, row in zip(names, shares, strict=True)
            if row.any()
        ]
        _table([f"{title}, %", *names], rows)
    rows = [
        [name, *(f"{score.accuracy:.1%}" for score in own.values())] for name, own in verdict.scores.items()
    ]
    _table(["features", *titles.values()], rows)


def _table(heads: list[str], rows: list[list[str]]) -> None:
    lines = [[printable(cell, most=40) for cell in line] for line in (heads, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *others in lines:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")
    print()
