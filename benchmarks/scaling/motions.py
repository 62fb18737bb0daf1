"""Captures and paths of any length, with two mallets, gaps, and any number of other markers."""

import numpy as np
from made_up_captures import c3d, mallet, sheet

RATE_HZ = 250.0


def markers_m(seconds, n_markers=2):
    """The mallets alternate, at three strokes a second, and one is lost for a while every five seconds."""
    right_m, left_m = (
        mallet(int(1.5 * seconds) + 3, gap_s=2 / 3, top_m=0.2, first_s=first_s, noise_m=1e-4)[0][
            : round(seconds * RATE_HZ)
        ]
        for first_s in (1 / 3, 2 / 3)
    )
    time_s, dice = np.arange(len(right_m)) / RATE_HZ, np.random.default_rng(0)
    right_m[(time_s % 5 > 3) & (time_s % 5 < 3.3)] = np.nan
    right_m[37::250] = np.nan
    others = {f"m{n}": dice.random(3) + 0.01 * np.sin(time_s + n)[:, None] for n in range(n_markers - 2)}
    return {"a": right_m, "b": left_m - (0.25, 0, 0), **others}


def as_c3d(markers):
    return c3d(np.stack(list(markers.values()), axis=1), list(markers), rate_hz=RATE_HZ, count="long")


def as_csv(markers):
    return sheet(markers, RATE_HZ)


def as_trc(markers):
    rows = as_csv(markers).replace(",", "\t").splitlines()[1:]
    return (
        "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
        f"{RATE_HZ}\t{RATE_HZ}\t{len(rows)}\t{len(markers)}\tm\nFrame#\tTime\t"
        + "".join(f"{name}\t\t\t" for name in markers)
        + "\n\t\t"
        + "".join(f"X{n}\tY{n}\tZ{n}\t" for n in range(1, len(markers) + 1))
        + "".join(f"\n{n}\t{row}" for n, row in enumerate(rows, 1))
    )


def path(seconds):
    time_s = np.arange(200 * seconds) / 200
    rows = (f"{t:.3f},{0.02 * np.sin(9 * t):.5f},{0.04 * np.sin(25 * t):.5f}\n" for t in time_s)
    return "time_s,x_m,z_m\n" + "".join(rows)
