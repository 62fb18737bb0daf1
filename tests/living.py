"""Live scenes on a simulated clock, for the tests."""

import numpy as np

from busk.engine.live.edits import Hold
from busk.engine.live.kernels.records import INPUT
from busk.live.instruments.sources import put_instrument
from busk.live.stage import Stage


def holding(source, name="it", stage=None, **options):
    stage = stage or Stage()
    assert stage.apply(put_instrument(name, source, **options), Hold(name=name)) == []
    return stage


def move(stage, duration_s, path):
    """Move the hand along `path(time_s) -> (x, y, z)`. Returns the sound in pascals, and the force."""
    time_s = np.arange(round(1000 * duration_s)) / 1000
    script, loop = np.zeros(len(time_s), INPUT), stage.loop
    script["position_m"] = np.column_stack(np.broadcast_arrays(*path(time_s), time_s)[:3])
    script["rotation"][:, 3] = script["is_present"] = 1
    first = loop.tick
    loop.follow(script)
    return loop.since(loop.works.channels, first).sum(axis=2).ravel(), loop.since(loop.works.journal, first)[
        "force_n"
    ]


def tap(place_m, depth_m=0.004, height_m=0.06):
    """Down and up again in 0.16 s, and then still."""
    x_m, y_m, z_m = place_m
    return lambda t: (
        x_m,
        y_m,
        z_m + height_m - (height_m + depth_m) * np.sin(np.pi * np.clip((t - 0.02) / 0.16, 0, 1)) ** 4,
    )


def blows(stage):
    """Each one's time, its part's name and its event."""
    events, _ = stage.loop.events(0)
    return [(event["tick"] / 1000, stage.instruments.describe(event)[1], event) for event in events]


def peak_hz(signal, rate_hz, low_hz, high_hz):
    spectrum = abs(np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)), 16 * len(signal)))
    hz = np.fft.rfftfreq(16 * len(signal), 1 / rate_hz)
    band = (hz > low_hz) & (hz < high_hz)
    return hz[band][spectrum[band].argmax()]


def rms(signal):
    return float(np.sqrt(np.mean(np.square(signal))))
