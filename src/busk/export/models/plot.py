"""A model on one sheet: what it is made of, its lowest modes, and its sound in time and in frequency."""

import io
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from busk.core.text import printable
from busk.core.units import Array
from busk.export.models.drawing import BACKGROUND, FAINT, INK, OUTPUT_COLORS, Drawing
from busk.network.modes import Modes
from busk.network.network import Mass, Modal, Network

_STYLE: Any = {
    "figure.facecolor": BACKGROUND,
    "axes.facecolor": BACKGROUND,
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 9,
    "grid.color": "#262b33",
    "legend.frameon": False,
    "text.parse_math": False,  # a user's name is only text
    **dict.fromkeys(("text.color", "axes.titlecolor"), INK),
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), FAINT),
}
_N_SHAPES = 6
_MOST_OUTPUTS = len(OUTPUT_COLORS)
_N_COLUMNS = 1500  # of the waveform
_LONGEST_SPECTRUM = 2**18  # samples
_RANGE_DB = 90


def model_png(network: Network, modes: Modes, chunks: Iterable[Array], n_samples: int) -> bytes:
    lows, highs, start = _digest(chunks, n_samples)
    names = [printable(name, most=24) for name in network.outputs]
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        sheet = Figure(figsize=(14, 8.6), dpi=110)
        rows: Any = sheet.add_gridspec(2, 1, left=0.065, right=0.98, top=0.87, bottom=0.07, hspace=0.2)
        whole, parts = rows[0].subgridspec(1, 2, wspace=0.06)
        time, frequency = rows[1].subgridspec(1, 2, width_ratios=(1, 2), wspace=0.13)
        sheet.text(0.065, 0.945, printable(network.name, most=70), size=19, weight="bold")
        sheet.text(0.065, 0.915, _summary(network, modes), size=10, color=FAINT)
        drawing = Drawing(network)
        drawing.model(sheet.add_subplot(whole))
        lowest = np.flatnonzero(modes.frequency_hz > 0)[:_N_SHAPES]
        for cell, mode, shape in zip(
            parts.subgridspec(2, 3), lowest, modes.shapes(network, lowest).T, strict=False
        ):
            drawing.mode(sheet.add_subplot(cell), shape, _caption(modes, mode))
        _waveforms(sheet, time, lows, highs, n_samples / network.rate_hz)
        _spectrum(sheet.add_subplot(frequency), start, names, modes, network.rate_hz)
        picture = io.BytesIO()
        sheet.savefig(picture, format="png")
    return picture.getvalue()


def _digest(chunks: Iterable[Array], n_samples: int) -> tuple[Array, Array, Array]:
    """The least and the greatest sample in each column of the plot; and some from the first change on."""
    n_columns, done = min(_N_COLUMNS, n_samples), 0
    kept: list[Array] = []
    for chunk in chunks:
        chunk = chunk[:, :_MOST_OUTPUTS]
        if not done:
            rest, highs = chunk[0], np.full((n_columns, chunk.shape[1]), -np.inf)
            lows = -highs
        columns, firsts = np.unique(
            (done + np.arange(len(chunk))) * n_columns // n_samples, return_index=True
        )
        lows[columns] = np.minimum(lows[columns], np.minimum.reduceat(chunk, firsts))
        highs[columns] = np.maximum(highs[columns], np.maximum.reduceat(chunk, firsts))
        done += len(chunk)
        if sum(map(len, kept)) < _LONGEST_SPECTRUM and (kept or (chunk != rest).any()):
            kept.append(chunk if kept else chunk[max((chunk != rest).any(axis=1).argmax() - 1, 0) :])
    return lows, highs, np.concatenate([lows[:0], *kept])[:_LONGEST_SPECTRUM]


def _summary(network: Network, modes: Modes) -> str:
    # A mass in space is three points, but one dot.
    dots = {point for figure in network.figures for point in figure.points.max(axis=1).tolist()}
    counts = {
        ("mass", "masses"): sum(isinstance(network.points[point], Mass | Modal) for point in dots),
        ("spring", "springs"): sum(len(springs.a) for springs in network.springs),
        ("other element", "other elements"): sum(len(each.points) > 1 for each in network.elements),
        ("mode", "modes"): len(modes.frequency_hz),
    }
    words = [f"{count:,} {names[count > 1]}" for names, count in counts.items() if count]
    if np.isfinite(modes.complete_below_hz):
        words[-1] += f" below {modes.complete_below_hz:,.0f} Hz"
    return "   ·   ".join([*words, f"{network.rate_hz:,.0f} samples a second"])


def _caption(modes: Modes, mode: int) -> str:
    t60_s, frequency_hz = modes.t60_s[mode], modes.frequency_hz[mode]
    ring = "undamped" if t60_s > 1e7 else f"T60 {t60_s:,.0f} s" if t60_s >= 100 else f"T60 {t60_s:.3g} s"
    return f"{frequency_hz:,.{1 if frequency_hz >= 10 else 3}f} Hz,  {ring}"


def _waveforms(sheet: Figure, cell: Any, lows: Array, highs: Array, duration_s: float) -> None:
    """Each to its own scale, since a hammer may move a thousand times as far as its string."""
    time_s, count = np.linspace(0, duration_s, len(lows)), lows.shape[1]
    for row, lane in enumerate(cell.subgridspec(count, 1, hspace=0.12) if count else ()):
        axes = sheet.add_subplot(lane)
        axes.fill_between(time_s, lows[:, row], highs[:, row], color=OUTPUT_COLORS[row], linewidth=0.7)
        axes.set(title="" if row else "Outputs", xlabel="s" * (row == count - 1), xlim=(0, duration_s))
        axes.tick_params(labelbottom=row == count - 1)
        axes.yaxis.set(major_locator=MaxNLocator(4, prune="both"), major_formatter="{x:.4g}")
        axes.grid()


def _spectrum(axes: Any, samples: Array, names: list[str], modes: Modes, rate_hz: float) -> None:
    """The sound's own, with a tick for each mode. A silent model shows what it would hear of them."""
    swings = modes.frequency_hz > 0
    modes_hz = modes.frequency_hz[swings]
    low_hz = np.clip(modes_hz.min() / 3 if swings.any() else rate_hz / 2000, rate_hz / 1e6, rate_hz / 400)
    if len(samples) > 2:
        # Only the end is tapered, since the start of a struck sound is the most of it.
        window = np.cos(np.linspace(0, np.pi / 2, len(samples)))[:, None] ** 2
        centred = samples - np.sum(samples * window, axis=0) / window.sum()
        levels = _decibels(abs(np.fft.rfft(centred * window, 2 * len(samples), axis=0)))
        frequency_hz = np.fft.rfftfreq(2 * len(samples), 1 / rate_hz)
        for level, name, color in zip(levels.T, names, OUTPUT_COLORS, strict=False):
            axes.plot(frequency_hz[1:], level[1:], color=color, linewidth=0.8, alpha=0.9, label=name)
        axes.set_title("Spectrum, with a tick at each mode")
    else:
        gains = abs(modes.gain[swings]).max(axis=1, initial=0)
        levels = _decibels(gains if gains.any() else abs(modes.pickup[swings]))
        for level, name, color in zip(levels.T, names, OUTPUT_COLORS, strict=False):
            axes.vlines(modes_hz, -_RANGE_DB, level, color=color, linewidth=0.8, alpha=0.5)
            axes.plot(modes_hz, level, "o", color=color, markersize=3, label=name)
        axes.set_title("The modes, and how much each output hears of them. The run itself is silent")
    axes.vlines(modes_hz, 3, 7, color=INK, linewidth=0.6, alpha=0.7)
    axes.set(
        xscale="log",
        xlim=(low_hz, rate_hz / 2),
        ylim=(-_RANGE_DB, 8),
        xlabel="Hz",
        ylabel="dB from each peak",
    )
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid()
    if names:
        axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=len(names), borderaxespad=0, columnspacing=1
        )


def _decibels(amplitude: Array) -> Array:
    peaks = np.maximum(amplitude.max(axis=0, initial=0), 1e-300)
    return np.asarray(20 * np.log10(np.maximum(amplitude / peaks, 1e-12)))
