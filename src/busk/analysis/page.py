"""The whole analysis as one page, which works offline and has no script."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from busk.analysis.features import PAPER_SETS
from busk.analysis.plots import picture_bytes, plots_of
from busk.analysis.study import Study

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2330; background: #f3f4f7; margin: 24px 12px }
main { max-width: 1120px; margin: auto }
h1 { margin: 0; font-size: 28px } h2 { font-size: 17px; margin: 0 0 8px } p, li, small { color: #565e70 }
section, .tiles div { background: white; border-radius: 10px; padding: 18px 22px }
section { margin: 16px 0; overflow-x: auto } img { width: 100%; min-width: 720px }
.tiles { display: flex; flex-wrap: wrap; gap: 16px } .tiles div { flex: 1 1 150px }
.tiles b { display: block; font-size: 30px; color: #2b62c4 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 5px 10px; text-align: right; border-bottom: 1px solid #eceef2 }
th { color: #565e70; font-weight: 600 } tr > :first-child { text-align: left; padding-left: 0 }
summary { cursor: pointer; font-weight: 600 }
"""
_CAPTIONS = {
    "profiles": "After Figure 2 of Bouënard, Wanderley and Gibet (2010).",
    "confusion": "A row for each true class. Scaling and tuning use the training strokes only.",
    "errors": "After their Figure 5. Nothing is shifted or fitted before the two are compared.",
    "replay": "After their Figure 6.",
}


def page_bytes(study: Study) -> bytes:
    plots = {name: _plot(study, name) for name in plots_of(study)}
    parts = [
        _tiles(study),
        plots.get("profiles", ""),
        _statistics(study),
        plots.get("confusion", ""),
        _accuracies(study),
        plots.get("errors", ""),
        plots.get("replay", ""),
        _files(study),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Stroke analysis</title>'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{_STYLE}</style>'
        f"<main><h1>Stroke analysis</h1><p>Made by busk analyze.</p>{''.join(parts)}</main></html>\n"
    ).encode(errors="replace")


def _tiles(study: Study) -> str:
    tiles = [(str(len(study.strokes)), "strokes"), (str(len(study.motions)), "files")]
    if verdict := study.verdict:
        scores = verdict.scores[verdict.method.features]
        tiles += [
            (f"{scores[way].accuracy:.1%}", f"right: {title}") for way, title in verdict.titles().items()
        ]
    if tips_m := [rms_m["tip"] for own in study.errors_m.values() for rms_m in own if "tip" in rms_m]:
        tiles.append((f"{1000 * max(tips_m):.1f} mm", "RMS at the tip, in the worst stroke"))
    cells = "".join(f"<div><b>{figure}</b><small>{escape(words)}</small></div>" for figure, words in tiles)
    return f'<div class="tiles">{cells}</div>'


def _plot(study: Study, name: str) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(picture_bytes(study, [name], 'svg')).decode()}"
    picture = f'<img src="{source}" alt="The plot of the {name}">'
    return f"<section>{picture}<small>{_CAPTIONS[name]}</small></section>"


def _statistics(study: Study) -> str:
    heads = [
        "",
        "Strokes",
        "Mean (m)",
        "Deviation (m)",
        "Range (m)",
        *(f"E{n} (% / m)" for n in (1, 2, 3)),
        "Fall (m/s)",
    ]
    rows = [
        [
            kind,
            str(own["strokes"]),
            *(f"{own[name]:.2f}" for name in ("mean_height_m", "std_height_m", "range_m")),
            *(f"{own[f'e{n}_percent']:.0f} / {own[f'e{n}_height_m']:.2f}" for n in (1, 2, 3)),
            f"{-own['velocity_min_m_s']:.1f}",
        ]
        for kind, own in study.statistics().items()
    ]
    return f"<section><h2>The height of the tip, as in their Table 1</h2>{_table(heads, rows)}</section>"


def _accuracies(study: Study) -> str:
    if not (verdict := study.verdict):
        return ""
    rows = [
        [
            f"{name} (the paper's)" if name in PAPER_SETS else name,
            *(f"{s.accuracy:.1%}" for s in scores.values()),
        ]
        for name, scores in verdict.scores.items()
    ]
    method = verdict.method
    return (
        f"<section><h2>Accuracy</h2>{_table(['Features', *verdict.titles().values()], rows)}<p>Random splits "
        f"are averaged over {method.n_splits}, from seed {method.seed}. They flatter, since the strokes "
        "of one recording are alike and fall on both sides.</p></section>"
    )


def _files(study: Study) -> str:
    rows = [
        [motion.name, mallet.name, f"{mallet.rate_hz:g}", f"{mallet.last_s:.1f}", str(len(mallet.impacts_s))]
        for motion in study.motions
        for mallet in motion.mallets
    ]
    remarks = "".join(f"<li>{escape(remark)}</li>" for remark in study.all_remarks())
    table = _table(["File", "Marker", "Rate (Hz)", "Length (s)", "Impacts"], rows)
    details = f"<details><summary>Files</summary>{table}</details>"
    return f"<section><h2>What was read</h2><ul>{remarks}</ul>{details}</section>"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(f"<th>{escape(head)}</th>" for head in heads)]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
