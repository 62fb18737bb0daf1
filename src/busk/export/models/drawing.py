"""A model's figures on a plot, seen from above and in front."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap

from busk.core.text import printable
from busk.core.units import Array
from busk.network.expression import names_in
from busk.network.graph import components
from busk.network.layout import nearest_point
from busk.network.network import ZERO, Driven, Figure, Fixed, Network, Pickup

BACKGROUND, INK, FAINT = "#15181d", "#ece6da", "#8b939f"
OUTPUT_COLORS = ("#7fb2d6", "#e0b060", "#7cc4a0", "#b79ad9")
_WIRE, _ELEMENT = "#66707e", "#d9785a"
_SWING = LinearSegmentedColormap.from_list("swing", ["#6cb4ee", "#4a525e", "#f2b650"])
_VIEW = np.array([[1.0, 0.0], [0.32, 0.6], [0.0, 1.0]])  # from x, y and z to the page
_MOST_LINES, _MOST_DOTS, _MOST_LINKS, _MOST_LABELS = 60_000, 2500, 300, 14
_N_SHADES = 16  # on each side of rest
# Shares of the model's size:
_LIFT, _BEND = 0.14, 0.16


class Drawing:
    def __init__(self, network: Network) -> None:
        self._network, figures = network, network.figures
        firsts = np.cumsum([0, *(len(figure.points) for figure in figures)])
        self._points = np.concatenate([np.zeros((0, 3), int), *(figure.points for figure in figures)])
        lines = [_wires(figure) + first for figure, first in zip(figures, firsts, strict=False)]
        self._lines = np.concatenate([np.zeros((0, 2), int), *lines]).astype(int)
        place_m = np.concatenate([np.zeros((0, 3)), *(figure.home_m for figure in figures)])
        # A dot that moves in a plane or in space has true coordinates. Any other has no scale for its motion.
        in_space = np.count_nonzero(self._points, axis=1) > 1
        start_m = np.array([getattr(point, "position_m", 0.0) for point in network.points])[self._points]
        place_m += start_m * in_space[:, None]
        self._size_m = float(np.ptp(place_m, axis=0).max()) or 1.0 if len(place_m) else 1.0
        self._place_m = self._unstacked(place_m, in_space)
        self._dot_of = np.full(len(network.points), -1)
        self._dot_of[self._points] = np.arange(len(self._points))[:, None]
        self._dot_of[ZERO] = -1
        if len(self._lines) > _MOST_LINES:  # more would only fill the same pixels
            self._lines = np.random.default_rng(0).choice(self._lines, _MOST_LINES, replace=False)

    def model(self, axes: Any) -> None:
        page, network = self._place_m @ _VIEW, self._network
        _strokes(axes, page[self._lines], _WIRE, self._width(1.4))
        links = [each.points for each in network.elements if len(each.points) > 1][:_MOST_LINKS]
        ties = [(each.a[0], each.b[0]) for each in network.springs if len(each.a) == 1]
        drawn = {frozenset(line) for line in self._lines.tolist()}
        for pairs, color in ((ties, _WIRE), (links, _ELEMENT)):
            ends = [(self._dot(points[0]), self._dot(points[-1])) for points in pairs]
            segments = [page[list(pair)] for pair in ends if min(pair) >= 0 and frozenset(pair) not in drawn]
            axes.add_collection(
                LineCollection(segments, colors=color, linewidths=1.2, linestyles=(0, (3, 1.5)))
            )
        kinds = np.array([type(network.points[point]) for point in self._points.max(axis=1).tolist()])
        is_fixed, is_driven = np.equal(kinds, np.array(Fixed)), np.equal(kinds, np.array(Driven))
        area = min(46.0, 900 / max(len(page), 1) ** 0.88 + 1)
        is_shown = (len(page) <= _MOST_DOTS) | ~np.isin(np.arange(len(page)), self._lines)
        axes.scatter(*page[is_shown & ~is_fixed & ~is_driven].T, s=area, color=INK, linewidths=0, zorder=3)
        axes.scatter(*page[is_fixed].T, s=1.2 * area, marker="s", color=FAINT, linewidths=0, zorder=3)
        axes.scatter(*page[is_driven].T, s=50, marker="v", color=_ELEMENT, linewidths=0, zorder=4)
        self._label(axes, page)
        self._frame(axes, page, 0.12)

    def mode(self, axes: Any, shape: Array, caption: str) -> None:
        motion = shape[self._points]
        motion = motion / (motion.flat[abs(motion).argmax()] or 1.0) if motion.size else motion
        page, tint = (self._place_m + _BEND * self._size_m * motion) @ _VIEW, motion.sum(axis=1).clip(-1, 1)
        shades = np.round(tint[self._lines].mean(axis=1) * _N_SHADES) / _N_SHADES
        for shade in np.unique(shades):
            _strokes(
                axes, page[self._lines[shades == shade]], _SWING(0.5 + shade / 2), self._width(1.6) * 0.8
            )
        is_shown = (len(page) <= 40) | ~np.isin(np.arange(len(page)), self._lines)
        axes.scatter(*page[is_shown].T, s=14, color=_SWING(0.5 + tint[is_shown] / 2), linewidths=0, zorder=3)
        axes.set_title(caption, size=9, loc="center", y=-0.02, va="top", pad=0)
        self._frame(axes, np.concatenate([page, self._place_m @ _VIEW]), 0.04)

    def _unstacked(self, place_m: Array, in_space: Array) -> Array:
        """A hammer is lifted off what it hangs over, and whatever holds it higher still."""
        parts = components(len(place_m), self._lines[:, 0], self._lines[:, 1])
        is_small = ~in_space & (np.bincount(parts)[parts] <= 2)
        if is_small.sum() > _MOST_LINKS:
            return place_m
        taken = {tuple(place) for place in place_m[~is_small].round(9).tolist()}
        for part in np.unique(parts[is_small]):
            dots = np.flatnonzero(parts == part)
            while any(is_taken := [tuple(place) in taken for place in place_m[dots].round(9).tolist()]):
                place_m[dots, 2] += _LIFT * self._size_m * np.where(is_taken, 1.0, 1.6)
            taken.update(map(tuple, place_m[dots].round(9).tolist()))
        return place_m

    def _label(self, axes: Any, page: Array) -> None:
        network = self._network
        labels: dict[tuple[int, bool], dict[str, str]] = defaultdict(dict)
        for element in network.elements:
            if len(element.points) == 1:
                for name in set(names_in(*element.arguments)) & set(network.inputs):
                    labels[self._dot(element.points[0]), True][name] = _ELEMENT
        for index, (name, pickups) in enumerate(network.outputs.items()):
            for pickup in [each for each in pickups if isinstance(each, Pickup)][:1]:
                labels[self._dot(pickup.point), False][name] = (*OUTPUT_COLORS, FAINT)[min(index, 4)]
        shown = sorted(
            (item for item in labels.items() if item[0][0] >= 0), key=lambda item: page[item[0][0], 0]
        )
        for rank, ((dot, is_input), names) in enumerate(shown[:_MOST_LABELS]):
            color = next(iter(names.values()))
            axes.scatter(*page[dot], s=110, facecolors="none", edgecolors=color, linewidths=1.4, zorder=5)
            axes.annotate(
                printable(", ".join(names), most=24),
                page[dot],
                (0, (22 + 15 * (rank % 2)) * (1 if is_input else -1)),
                textcoords="offset points",
                color=color,
                ha="center",
                va="center",
                zorder=6,
                bbox={"boxstyle": "round,pad=0.2", "fc": BACKGROUND, "ec": "none", "alpha": 0.85},
                arrowprops={"arrowstyle": "-", "color": color, "linewidth": 0.7, "shrinkB": 5},
            )

    def _dot(self, point: int) -> int:
        return int(self._dot_of[nearest_point(self._network, point)])

    def _width(self, most: float) -> float:
        return float(np.clip(24 / np.sqrt(len(self._lines) + 1), 0.25, most))

    def _frame(self, axes: Any, page: Array, margin: float) -> None:
        if len(page):
            axes.update_datalim(
                [page.min(axis=0) - margin * self._size_m, page.max(axis=0) + margin * self._size_m]
            )
        axes.margins(0)
        axes.autoscale_view()
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()


def _strokes(axes: Any, segments: Array, color: Any, width: float) -> None:
    """As one broken line, which is drawn far faster than a collection."""
    broken = np.pad(segments, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    axes.plot(*broken.reshape(-1, 2).T, color=color, linewidth=width, solid_capstyle="butt", zorder=1)


def _wires(figure: Figure) -> Array:
    """A surface that has no lines is drawn by the two shorter sides of each triangle, which make its grid."""
    if len(figure.lines) or not len(figure.triangles):
        return np.reshape(figure.lines, (-1, 2))
    sides = np.sort(figure.triangles[:, [[0, 1], [1, 2], [2, 0]]])
    lengths = np.linalg.norm(np.diff(figure.home_m[sides], axis=2)[:, :, 0], axis=2)
    return np.unique(sides[np.arange(3) != lengths.argmax(axis=1)[:, None]], axis=0)
