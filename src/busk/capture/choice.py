"""From a capture to its one or two mallets: what the user chose, and guesses for the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from busk.capture.impact_table import read_impacts
from busk.capture.impacts import find_impacts
from busk.capture.mallet import MalletPath
from busk.capture.markers import Capture, are_seen, shown_label
from busk.capture.read import read_capture
from busk.capture.tips import Tip, hand_named, named_tip
from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.units import Array, Vector

# For each up axis, the rows that turn the file's axes into right-handed ones with z up.
UPS: dict[str, Array] = {
    "z": np.eye(3),
    "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "-z": np.array([[1, 0, 0], [0, -1, 0], [0, 0, -1]]),
    "-y": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-x": np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]]),
}
_MALLET_WORDS = re.compile(r"mallet|stick|stk|beater|baguette|tip", re.IGNORECASE)
_LONGEST_OFFSET_M = 1.0
_LEAST_GUESSED_M_S = 1.5  # of a nameless marker's hardest blow: a heel's strike is softer


@dataclass(frozen=True, kw_only=True)
class MalletChoice:
    markers: tuple[str, ...] = ()  # one for each mallet, as `named_tip` reads them
    tip_offset_m: Vector | None = None  # in the mallet's own axes
    up: str | None = None  # a key of UPS
    impacts: Path | None = None  # a table that replaces the impacts that are found
    rate_hz: float | None = None  # in place of the file's

    def __post_init__(self) -> None:
        if len(self.markers) > 2:
            raise BuskError(
                f"--marker is given {len(self.markers)} times, and a player has two hands. Name two."
            )
        if self.up is not None and self.up not in UPS:
            raise BuskError(f'--up is "{printable(str(self.up))}", which is not an axis. {suggest("", UPS)}')
        if self.tip_offset_m is not None and not np.linalg.norm(self.tip_offset_m) <= _LONGEST_OFFSET_M:
            raise BuskError(
                f"--tip-offset is {np.linalg.norm(self.tip_offset_m):g} m long, which is more than a mallet. "
                "Give it in metres, such as 0.03."
            )


def read_mallets(path: Path, choice: MalletChoice) -> tuple[list[MalletPath], list[str]]:
    """One or two, each with an impact at least; and remarks on what was guessed or filled."""
    mallets, _, remarks = find_mallets(read_capture(path, choice.rate_hz), choice)
    return mallets, remarks


def find_mallets(capture: Capture, choice: MalletChoice) -> tuple[list[MalletPath], str, list[str]]:
    """The mallets, the axis that is up, and the remarks."""
    remarks, rate_hz = list(capture.remarks), capture.rate_hz
    tips = [named_tip(capture, wording, choice.tip_offset_m) for wording in choice.markers]
    if len(tips) == 2 and tips[0].name == tips[1].name:
        raise BuskError(f'{capture.name}: --marker names "{tips[0].name}" twice. Leave one out.')
    candidates = tips or _candidates(capture)
    up = choice.up or _likeliest_up(candidates, rate_hz)
    if not tips:
        guessed = _likeliest_tips(capture, candidates, up)
        tips = [named_tip(capture, tip.name, choice.tip_offset_m) for tip in guessed]
        names = " and ".join(f'"{tip.name}"' for tip in tips)
        remarks.append(f"{names} taken for the mallet's tip. Name another with --marker.")
    if choice.up is None:
        remarks.append(f"Up is taken to be {up}. Name another axis with --up.")
    mallets = [_mallet(tip, up, rate_hz, remarks) for tip in tips]
    if len(mallets) == 1 and mallets[0].hand is None:
        mallets = [replace(mallets[0], hand=hand_named(Path(capture.name).stem))]
    setting = f", with {up} up, at {rate_hz:.4g} Hz"
    return struck(mallets, Path(capture.name), choice.impacts, remarks, setting), up, remarks


def struck(
    mallets: list[MalletPath], path: Path, table: Path | None, remarks: list[str], setting: str = ""
) -> list[MalletPath]:
    """Those with impacts, once the user's table has replaced the ones that were found."""
    if table is not None:
        given = read_impacts(table, path, [mallet.name for mallet in mallets], mallets[0].last_s)
        mallets = [replace(m, impacts_s=given.get(m.name, m.impacts_s)) for m in mallets]
        remarks += [
            f'{table} has no row for "{m.name}", so busk found its impacts.'
            for m in mallets
            if m.name not in given
        ]
    idle = " or ".join(f'"{mallet.name}"' for mallet in mallets if not len(mallet.impacts_s))
    if not (mallets := [mallet for mallet in mallets if len(mallet.impacts_s)]):
        raise BuskError(
            f"{path}: no impacts were found: nowhere does {idle} fall and bounce{setting}. "
            "Check --marker, --up and --rate, or list the times in a file for --impacts."
            + "".join(f" {remark}" for remark in remarks if "the size of the numbers" in remark)
        )
    if idle:
        remarks.append(f"{idle} never strikes, and is left out.")
    return mallets


def _candidates(capture: Capture) -> list[Tip]:
    is_seen = are_seen(capture)
    names = [shown_label(capture, m) for m in np.flatnonzero(is_seen).tolist() if m not in capture.computed]
    if not names:
        raise BuskError(
            f"{capture.name}: no marker is seen in any frame. Export it again with its trajectories."
        )
    # Plug-in Gait adds four points for each bone's axes, which can swing like a mallet; one is even LTIP.
    labels = set(capture.labels)
    names = [name for name in names if not {name[:-1] + end for end in "OALP"} <= labels] or names
    return [named_tip(capture, name, None) for name in list(filter(_MALLET_WORDS.search, names)) or names]


def _changes_m_s(tip: Tip, up: str, rate_hz: float) -> Array:
    return _impacts(tip, tip.track.values @ UPS[up][2], rate_hz)[1]


def _impacts(tip: Tip, height_m: Array, rate_hz: float) -> tuple[Array, Array]:
    """But for the corners that bridging a long gap leaves."""
    time_s, change_m_s = find_impacts(height_m, rate_hz)
    is_unseen = np.zeros(len(height_m), bool)
    for gap in tip.track.long:
        is_unseen[max(gap.start - 1, 0) : gap.stop + 1] = True
    is_seen = ~is_unseen[np.rint(time_s * rate_hz).astype(int)]
    return time_s[is_seen], change_m_s[is_seen]


def _likeliest_up(tips: Sequence[Tip], rate_hz: float) -> str:
    """The way in which the markers bounce hardest. Most laboratories have z, so it wins a near tie."""
    scores = {up: max((_changes_m_s(tip, up, rate_hz) ** 2).sum() for tip in tips) for up in UPS}
    return max(UPS, key=lambda up: scores[up] * (1.5 if up == "z" else 1.0))


def _likeliest_tips(capture: Capture, tips: list[Tip], up: str) -> list[Tip]:
    """The marker that bounces hardest; and the next that is not on the same mallet, nor on its arm."""
    changes = {tip: _changes_m_s(tip, up, capture.rate_hz) for tip in tips}
    best, *others = sorted(tips, key=lambda tip: -changes[tip].sum())
    if (
        not _MALLET_WORDS.search(best.name)
        and len(tips) > 2
        and changes[best].max(initial=0) < _LEAST_GUESSED_M_S
    ):
        raise BuskError(
            f"{capture.name}: no impacts were found: none of its {len(tips)} markers falls and bounces as a "
            f"mallet does, at {capture.rate_hz:.4g} Hz. Name the mallet's with --marker, and check "
            "--up and --rate."
        )
    for other in others:
        apart_m = np.linalg.norm(other.track.values - best.track.values, axis=1)
        is_free = np.subtract(*np.percentile(apart_m, [95, 5])) > 0.02 + 0.1 * apart_m.min()
        if is_free and len(changes[other]) and np.median(changes[other]) > 0.4 * np.median(changes[best]):
            own_s, best_s = (
                _impacts(t, t.track.values @ UPS[up][2], capture.rate_hz)[0] for t in (other, best)
            )
            nearest = np.searchsorted((best_s[1:] + best_s[:-1]) / 2, own_s)
            is_in_step = np.median(np.abs(own_s - best_s[nearest])) < 0.03
            if not is_in_step or {other.hand, best.hand} == {"RH", "LH"}:
                return [best, other]
    return [best]


def _mallet(tip: Tip, up: str, rate_hz: float, remarks: list[str]) -> MalletPath:
    values, n_glitches, short, long = tip.track
    position_m, lost_s = values @ UPS[up].T, tuple((gap.start / rate_hz, gap.stop / rate_hz) for gap in long)
    if n_glitches:
        remarks.append(
            f'"{tip.name}": {counted(n_glitches, "glitch", "glitches")} of a frame or two taken out.'
        )
    if short:
        longest = max(short, key=len)
        remarks.append(
            f'"{tip.name}": {counted(len(short), "short gap", "short gaps")} filled; the longest is '
            f"{counted(len(longest), 'frame', 'frames')} at {longest.start / rate_hz:.3f} s."
        )
    if long:
        spans = ", ".join(f"{start_s:.3f} to {end_s:.3f} s" for start_s, end_s in lost_s[:5])
        remarks.append(
            f'"{tip.name}": {counted(len(long), "gap", "gaps")} too long to fill or at an end ({spans}), '
            "where no impact can be found."
        )
    impacts_s, _ = _impacts(tip, position_m[:, 2], rate_hz)
    return MalletPath(
        name=tip.name,
        hand=tip.hand,
        rate_hz=rate_hz,
        position_m=position_m,
        impacts_s=impacts_s,
        lost_s=lost_s,
    )


def counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"
