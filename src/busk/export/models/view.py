"""A model by itself, seen moving: magnified and slowed down as much as it needs to be."""

from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.slow_motion import Pictures, Survey, round_number, survey, take_pictures
from busk.export.compact_flac import compact_flac_bytes
from busk.export.files import Writer
from busk.export.gltf import encode_glb
from busk.export.page import page_of
from busk.export.stage.exhibit import exhibit_node
from busk.export.stage.figures import figure_nodes
from busk.export.stage.nodes import Node
from busk.instruments.handheld.plain_look import dress, size_m
from busk.network.figures import is_in_space, is_joined
from busk.network.layout import all_figures
from busk.network.network import Figure, Network

# Shares of the model's size:
_SWING = 0.1  # how far a vibration is made to move
_UNSEEN = 0.01  # a body in space that moves less is magnified too
_MARGIN = 0.15  # how far the views follow a hammer that flies off
_FURTHEST = 100.0  # and how far it is drawn
_PAGE_PEAK = 0.5
_BROWSER_RATES_HZ = (8_000, 96_000)


def model_writers(network: Network, inputs: Array, n_samples: int) -> dict[str, Writer]:
    """`inputs` is (n, n_inputs), with silence after its end. Nothing is simulated until a file is written."""
    title = printable(Path(network.name).stem)

    @cache
    def drawable() -> Network:
        if not (figures := [figure for figure in all_figures(network) if len(figure.points)]):
            raise BuskError(f"{network.name} has no masses to draw. Add one, or write a .wav instead.")
        return replace(network, figures=figures)

    @cache
    def surveyed() -> Survey:
        return survey(drawable(), inputs, n_samples)

    @cache
    def scene() -> tuple[bytes, float]:
        pictures = take_pictures(drawable(), inputs, surveyed())
        duration_s = max(float(pictures.time_s[-1]), n_samples / network.rate_hz)
        root = _exhibit(title, pictures, _pace_caption(surveyed(), network.rate_hz))
        return encode_glb([root], float(pictures.time_s[-1])), duration_s

    return {
        ".glb": lambda: scene()[0],
        ".html": lambda: page_of(
            lambda: scene()[0], lambda: _flac(surveyed().sound, network.rate_hz, scene()[1]), title
        ),
    }


def _exhibit(name: str, pictures: Pictures, caption: list[str]) -> Node:
    shots_m, gains = _magnified(pictures)
    places_m = [shot_m[0] for shot_m in shots_m]
    whole_m, parts = size_m(places_m), list(dress(pictures.figures, places_m))
    moving, drawn_m = [part.moving for part in parts], [shots_m[part.figure][:, part.dots] for part in parts]
    drawn_m = [each.clip(each[0] - _FURTHEST * whole_m, each[0] + _FURTHEST * whole_m) for each in drawn_m]
    nodes, remarks = figure_nodes(moving, pictures.time_s, drawn_m)
    caption += [f"Motion is drawn {_plain(gain)} times its size." for gain in gains if gain != 1]
    if not any(np.ptp(moved_m, axis=0).any() for moved_m in pictures.moved_m):
        caption.append("Nothing moves. Give it an input, or start a mass away from its rest.")
    outline_m = _outline_m(pictures.figures, shots_m, max(each.radius_m for each in moving), whole_m)
    return exhibit_node(name, nodes, outline_m, [*caption, *pictures.remarks, *remarks])


def _magnified(pictures: Pictures) -> tuple[list[Array], list[float]]:
    """Where each dot is drawn. Figures of one sort share a gain, so that a hammer still meets its string."""
    shots_m, gains = list(pictures.moved_m), []
    for in_space in (False, True):
        if not (members := [i for i, each in enumerate(pictures.figures) if is_in_space(each) == in_space]):
            continue
        figures = [pictures.figures[index] for index in members]
        moved_m = np.concatenate([pictures.moved_m[index] for index in members], axis=1)
        home_m = np.concatenate([figure.home_m for figure in figures])
        judged = _judged(figures)
        middle_m = moved_m.mean(axis=0) if in_space else np.median(moved_m[:, judged], axis=(0, 1))
        home_m, moved_m = home_m + in_space * middle_m, moved_m - middle_m
        # Not the very greatest, which on a struck plate is one spike that would flatten all the ripples.
        swing_m = np.percentile(abs(moved_m[:, judged]).max(axis=2), 99.7) / size_m([home_m])
        is_magnified = 1e-200 < swing_m < (_UNSEEN if in_space else np.inf)
        gains.append(round_number(_SWING / swing_m) if is_magnified else 1.0)
        ends = np.cumsum([len(figure.points) for figure in figures])[:-1]
        for index, shot_m in zip(members, np.split(home_m + gains[-1] * moved_m, ends, axis=1), strict=True):
            shots_m[index] = shot_m
    return shots_m, gains


def _judged(figures: list[Figure]) -> Array:
    """The dots that set the scale: those of strings and surfaces, if there are any."""
    joined = np.concatenate([is_joined(figure) for figure in figures])
    return joined if joined.any() else ~joined


def _outline_m(figures: list[Figure], shots_m: list[Array], radius_m: float, whole_m: float) -> Array:
    low_m = np.concatenate([shot_m.min(axis=0) for shot_m in shots_m]) - radius_m
    high_m = np.concatenate([shot_m.max(axis=0) for shot_m in shots_m]) + radius_m
    judged = _judged(figures)
    limits_m = low_m[judged].min(axis=0) - _MARGIN * whole_m, high_m[judged].max(axis=0) + _MARGIN * whole_m
    return np.concatenate(_corners(low_m.clip(*limits_m), high_m.clip(*limits_m)))


def _corners(low_m: Array, high_m: Array) -> list[Array]:
    return [np.where(is_high, high_m, low_m) for is_high in product((False, True), repeat=3)]


def _pace_caption(found: Survey, rate_hz: float) -> list[str]:
    if found.slowdown == 1:
        return []
    start = f"{found.start_sample / rate_hz:.4g} s" if found.start_sample else "the start"
    return [f"Slowed {_plain(found.slowdown)} times, from {start}; the sound is at its true speed."]


def _plain(number: float) -> str:
    return f"{number:,.0f}" if 1 <= number < 1e12 else f"{number:g}"


def _flac(sound: Array, rate_hz: float, duration_s: float) -> bytes:
    """Centred, at a set level, and as long as the animation, whose clock it is."""
    sound = sound - sound.mean(axis=0) if sound.size else np.zeros((len(sound), 1))
    sound = sound * (_PAGE_PEAK / (abs(sound).max() or 1.0))
    if not _BROWSER_RATES_HZ[0] <= rate_hz <= _BROWSER_RATES_HZ[1]:
        from scipy.signal import resample

        sound, rate_hz = resample(sound, max(round(len(sound) * SAMPLE_RATE_HZ / rate_hz), 1)), SAMPLE_RATE_HZ
    edge = np.linspace(0, 1, min(round(0.002 * rate_hz), len(sound)))[:, None]  # or an offset would click
    sound[len(sound) - len(edge) :] *= edge[::-1]
    silence = max(round(duration_s * rate_hz) - len(sound), 0)
    return compact_flac_bytes(np.pad(sound, ((0, silence), (0, 0))), round(rate_hz))
