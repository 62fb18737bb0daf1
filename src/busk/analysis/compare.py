"""How far a take strays from the capture that it replays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from busk.analysis.motion import ARM, Motion
from busk.analysis.strokes import Stroke
from busk.capture.mallet import MalletPath
from busk.core.errors import BuskError
from busk.core.units import Array

POINTS = ("tip", *ARM)
_USUAL_LEAD_IN_S = 1.0
_AGREEMENT_S = 0.02
_ASTRAY_M = 0.1
_MOST_TRIED = 200  # impacts
_PROBES = 500  # frames


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlay:
    """One mallet and its arm, as recorded and as simulated, on the recording's frames."""

    mallet: MalletPath
    recorded_m: dict[str, Array]  # (n_frames, 3) for each of the POINTS that the capture shows
    simulated_m: dict[str, Array]  # NaN outside the take

    def squares_m2(self, point: str, from_s: float = 0.0, to_s: float = np.inf) -> Array:
        start, time_s = self.mallet.frames(from_s, to_s)
        first, stop = start + np.searchsorted(time_s, [from_s, to_s])
        squares = ((self.simulated_m[point][first:stop] - self.recorded_m[point][first:stop]) ** 2).sum(
            axis=1
        )
        return np.asarray(squares[np.isfinite(squares)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    capture: Motion
    take: Motion
    lead_in_s: float
    overlays: list[Overlay]

    def rms_m(self, stroke: Stroke | None = None) -> dict[str, float]:
        """Of one of the capture's strokes, or of the whole; for each point that both show."""
        span_s = (stroke.start_s, stroke.beat_s) if stroke else (0.0, np.inf)
        overlays = [each for each in self.overlays if stroke is None or each.mallet is stroke.mallet]
        squares = {
            point: np.concatenate(
                [[], *(o.squares_m2(point, *span_s) for o in overlays if point in o.recorded_m)]
            )
            for point in POINTS
        }
        return {point: round(float(own.mean()) ** 0.5, 6) for point, own in squares.items() if len(own)}

    def report(self) -> dict[str, Any]:
        rms_m = dict.fromkeys(POINTS) | self.rms_m()
        return {
            "capture": self.capture.name,
            "take": self.take.name,
            "lead_in_s": self.lead_in_s,
            "rms_m": rms_m,
        }


def pair_up(captures: Sequence[Motion], takes: Sequence[Motion]) -> list[tuple[Motion, Motion]]:
    """By their names without the extension, unless there is only one capture."""
    pairs = []
    for take in takes:
        own = [each for each in captures if each.path.stem == take.path.stem or len(captures) == 1]
        own = (
            own if len(own) == 1 else [each for each in own if each.path.parent.name == take.path.parent.name]
        )
        if len(own) != 1:
            raise BuskError(
                f"--compare: {take.path} has the name of no one capture among the {len(captures)}. "
                "Name each take after its capture, or compare one pair at a time."
            )
        pairs.append((own[0], take))
    return pairs


def compare(capture: Motion, take: Motion, lead_in_s: float | None) -> Comparison:
    """Nothing is fitted: a replay keeps its capture's coordinates, and its clock but for the lead-in."""
    if lead_in_s is None:
        lead_in_s = _lead_in_s(capture, take)
    overlays = [
        min((_overlay(capture, mallet, take, other, lead_in_s) for other in take.mallets), key=_astray_m)
        for mallet in capture.mallets
    ]
    if (worst_m := max(map(_astray_m, overlays))) == np.inf:
        raise BuskError(
            f"{take.path} and {capture.path} share no time at --lead-in {lead_in_s:g}. Correct it."
        )
    if worst_m > _ASTRAY_M:
        take.remarks.append(
            f"It is {worst_m:.2f} m from {capture.name}, and may not be its replay at --speed 1."
        )
    return Comparison(capture=capture, take=take, lead_in_s=lead_in_s, overlays=overlays)


def _lead_in_s(capture: Motion, take: Motion) -> float:
    """The usual one if it fits, so that a replay that is late is not forgiven; else what the impacts show."""
    recorded_s, played_s = (
        np.sort(np.concatenate([m.impacts_s for m in x.mallets])) for x in (capture, take)
    )

    mallet = capture.mallets[0]
    time_s = mallet.time_s[:: len(mallet.time_s) // _PROBES + 1]

    def astray_m(shift_s: float) -> float:
        shared_s = time_s[(time_s + shift_s >= 0) & (time_s + shift_s <= take.mallets[0].last_s)]
        if len(shared_s) < min(len(time_s), take.mallets[0].last_s / time_s[1]) / 4:
            return np.inf
        gaps_m = (other.at(shared_s + shift_s) - mallet.at(shared_s) for other in take.mallets)
        return min(float(np.percentile(np.linalg.norm(gap_m, axis=1), 60)) for gap_m in gaps_m)

    # One of the two starts within the other.
    shift_s = min(
        [*(played_s[:_MOST_TRIED] - recorded_s[0]), *(played_s[0] - recorded_s[:_MOST_TRIED])], key=astray_m
    )
    errors_s = (played_s[:_MOST_TRIED, None] - shift_s - recorded_s).ravel()
    shift_s = round(float(shift_s + np.median(errors_s[np.abs(errors_s) < _AGREEMENT_S])), 3)
    for usual_s in (_USUAL_LEAD_IN_S, 0.0):
        if abs(shift_s - usual_s) < _AGREEMENT_S:
            return usual_s
    take.remarks.append(f"Its impacts show a lead-in of {shift_s:g} s. Give another with --lead-in.")
    return shift_s


def _overlay(
    capture: Motion, mallet: MalletPath, take: Motion, other: MalletPath, lead_in_s: float
) -> Overlay:
    hand, time_s = other.hand, mallet.time_s + lead_in_s
    recorded_m = {"tip": mallet.position_m.copy()} | {
        j: m for (h, j), m in capture.arms_m.items() if h == hand
    }
    for from_s, to_s in mallet.lost_s:
        recorded_m["tip"][round(from_s * mallet.rate_hz) : round(to_s * mallet.rate_hz)] = np.nan
    own_m = {"tip": other.position_m} | {joint: m for (h, joint), m in take.arms_m.items() if h == hand}
    simulated_m = {
        point: np.column_stack([np.interp(time_s, other.time_s, x, np.nan, np.nan) for x in position_m.T])
        for point, position_m in own_m.items()
    }
    return Overlay(
        mallet=mallet, recorded_m={p: m for p, m in recorded_m.items() if p in own_m}, simulated_m=simulated_m
    )


def _astray_m(overlay: Overlay) -> float:
    squares = overlay.squares_m2("tip")
    return float(squares.mean()) ** 0.5 if len(squares) else np.inf
