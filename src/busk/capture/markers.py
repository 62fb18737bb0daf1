"""Markers as a file holds them."""

from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from busk.core.errors import BuskError
from busk.core.measures import LENGTHS_M, TIMES_S
from busk.core.sheet import plain_word
from busk.core.text import printable
from busk.core.units import Array

USUAL_RATE_HZ = 250.0  # Bouënard et al. 2010, section 2.1.2
_LARGEST_ROOM_M = 30.0
_LONGEST_STEP_S = 0.5  # so 2 Hz is taken for 2 kHz in milliseconds
_MOST_SHOWN = 40


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Capture:
    """Where each marker was in each frame."""

    name: str
    labels: list[str]
    rate_hz: float
    position_m: Array  # (n_frames, n_markers, 3) in the file's axes, NaN in gaps
    remarks: list[str] = field(default_factory=list)  # on what the file left unsaid
    rotation: dict[int, Array] = field(default_factory=dict)  # (n_frames, 4) for each 6-DOF object's marker
    computed: frozenset[int] = frozenset()  # points that hold a model's angles or forces, and are no markers

    def __repr__(self) -> str:
        n_frames, n_markers, _ = self.position_m.shape
        return f"<Capture of {self.name}: {n_markers} markers, {n_frames} frames at {self.rate_hz:g} Hz>"


def shown_label(capture: Capture, marker: int) -> str:
    """A name that `find_marker` knows, even where the file's label is blank or repeated."""
    label = capture.labels[marker]
    return label if label and capture.labels.index(label) == marker else f"#{marker + 1}"


def are_seen(capture: Capture) -> Array:
    """(n_markers,): whether each is in any frame."""
    return np.asarray(np.isfinite(capture.position_m).all(axis=2).any(axis=0))


def find_marker(capture: Capture, name: str) -> int:
    """By its label, with or without its subject and in any case, or by its number as in #3."""
    if name and name[0] != "#" and name in capture.labels:
        return capture.labels.index(name)
    shown = [shown_label(capture, marker) for marker in range(len(capture.labels))]
    if name in shown:
        return shown.index(name)
    if name in (numbers := [f"#{marker + 1}" for marker in range(len(shown))]):
        return numbers.index(name)
    word = plain_word(name)
    found = [m for m, label in enumerate(shown) if word in map(plain_word, (label, *label.split(":")))]
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(shown[marker] for marker in found[:_MOST_SHOWN])
        raise BuskError(f'{capture.name}: "{printable(name)}" fits several markers. Name one of: {choices}.')
    close = get_close_matches(word, words := [plain_word(label.rpartition(":")[2]) for label in shown], n=1)
    guess = f'Did you mean "{shown[words.index(close[0])]}"? ' if close else ""
    more = f" and {len(shown) - _MOST_SHOWN} more" if len(shown) > _MOST_SHOWN else ""
    choices = ", ".join(shown[:_MOST_SHOWN]) + more
    raise BuskError(f'{capture.name} has no marker "{printable(name)}". {guess}It has: {choices}.')


def length_m(unit: str, positions: Array, remarks: list[str]) -> float:
    """The size of a file's unit of length. Where it names none, the size of its numbers decides."""
    word = "".join(unit.lower().replace("\0", " ").split()[:1])
    # Some writers fill the whole field with the unit, over and over.
    if size_m := LENGTHS_M.get(word) or (LENGTHS_M.get(word[:2]) if word[:2] == word[2:4] else None):
        return size_m
    sizes = np.abs(positions[np.isfinite(positions)])
    is_mm = not len(sizes) or np.percentile(sizes, 95) > _LARGEST_ROOM_M
    fault = f'The unit "{printable(word)}" is not known' if word else "No unit of length is stated"
    remarks.append(f"{fault}; the size of the numbers suggests {'millimetres' if is_mm else 'metres'}.")
    return 1e-3 if is_mm else 1.0


def time_unit_s(clock: Array, remarks: list[str]) -> float:
    """Of a clock that names none. No capture is as slow as its steps would be in too large a unit."""
    step = float(np.median(steps)) if len(steps := np.diff(clock)) else 0.0
    units = ("seconds", "milliseconds", "microseconds", "nanoseconds")
    unit = next((unit for unit in units if step * TIMES_S[unit] < _LONGEST_STEP_S), units[0])
    if unit != units[0]:
        remarks.append(
            f"No unit of time is stated; the size of the numbers suggests {unit}, and so "
            f"{1 / (step * TIMES_S[unit]):.4g} Hz. Head the column time_s, or give --rate, if that is wrong."
        )
    return TIMES_S[unit]


def settle_rate(stated_hz: float | None, given_hz: float | None, remarks: list[str]) -> float:
    if given_hz is not None:
        if stated_hz and abs(stated_hz / given_hz - 1) > 1e-3:
            remarks.append(f"Its rate of {stated_hz:g} Hz is replaced by the {given_hz:g} Hz that was given.")
        return float(given_hz)
    if stated_hz and 0.01 <= stated_hz < 1e6:
        return stated_hz
    why = f"Its rate of {stated_hz:g} Hz cannot be right" if stated_hz else "No frame rate is stated"
    remarks.append(f"{why}; {USUAL_RATE_HZ:g} Hz is assumed. Give another with --rate.")
    return USUAL_RATE_HZ


def without_zeros(position_m: Array) -> Array:
    """Many programs write a lost marker as 0, 0, 0. It is lost if it is otherwise never near there."""
    distance_m = np.linalg.norm(position_m, axis=-1)
    nearest_m = np.where(distance_m > 0, distance_m, np.inf).min(axis=0)
    return np.where(((distance_m == 0) & (nearest_m > 0.05))[..., None], np.nan, position_m)
