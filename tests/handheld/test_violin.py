"""The bowed string against Helmholtz and Schelleng, and the violin against its own example."""

from functools import cache

import numpy as np
import pytest
from handling import played, rms
from pytest import approx

from busk import Model
from busk.compose.model import network_of
from busk.core.path import HandPath
from busk.instruments.handheld.violin import Violin
from busk.instruments.handheld.violin_look import BRIDGE_Y_M, MAGNIFY
from busk.instruments.handheld.violin_strings import LENGTH_M, RATE_HZ, STRINGS
from busk.network.simulation import Simulation
from busk.score.path_table import read_path
from busk.score.read import EXAMPLES

REST = {column.name: column.rest for column in Violin().columns()}
SPEED_M_S = 0.25


@cache
def wired(violin):
    """With pickups on each bow."""
    model = violin.compose(REST | {"force_n": 0.0})
    for name, *_ in STRINGS:
        model.pickup(f"sticking_{name}", f"{name}_bow.sticking")
    model.pickup("under_the_bow", "a(place)", *["a_twist(place)"] * violin.torsion, reads="velocity")
    return network_of(model)


def listen(violin, hand, count):
    network, time_s = wired(violin), np.arange(count) / RATE_HZ
    driven = violin.drive(
        {name: value + 0 * time_s for name, value in (REST | hand).items()} | {"time_s": time_s}
    )
    outputs = Simulation(network).advance(np.column_stack([driven[name] for name in network.inputs]))
    return dict(zip(network.outputs, outputs.T, strict=True))


def stroke(violin, **hand):
    """The last 0.2 s of one."""
    speed_m_s = SPEED_M_S * np.clip(np.arange(int(0.6 * RATE_HZ)) / RATE_HZ / 0.06 - 2, 0, 1)
    heard = listen(violin, {"x_m": np.cumsum(speed_m_s) / RATE_HZ, **hand}, len(speed_m_s))
    return {name: signal[-RATE_HZ // 5 :] for name, signal in heard.items()}


def slips(sticking, period):
    """The sample at which each starts. One that catches for a moment is still one."""
    sliding = np.flatnonzero(sticking == 0)
    return sliding[1:][np.diff(sliding) > 0.04 * period]


@pytest.mark.parametrize("place", [0.07, 0.11, 0.15])
def test_the_string_slips_once_a_period_for_the_share_of_it_that_is_the_bows_place(place):
    heard = stroke(Violin(), y_m=BRIDGE_Y_M + place * LENGTH_M, force_n=0.1 / place)
    assert np.diff(slips(heard["sticking_a"], RATE_HZ / 440)) == approx(RATE_HZ / 440, rel=0.02)
    # The corner is rounded, so the slip starts a little early and ends a little late.
    assert place < 1 - heard["sticking_a"].mean() < place + 0.025
    slip_m_s = SPEED_M_S - heard["under_the_bow"]
    assert np.mean(slip_m_s > SPEED_M_S / place / 2) == approx(place, rel=0.06)


@pytest.mark.parametrize(
    "violin", [Violin(), Violin(torsion=True, second_polarisation=True)], ids=["plain", "full"]
)
def test_while_it_sticks_the_string_moves_at_exactly_the_bows_speed(violin):
    heard = stroke(violin, finger_a=2)
    sticks = heard["sticking_a"] == 1
    assert sticks.mean() > 0.8
    assert abs(heard["under_the_bow"][sticks] - SPEED_M_S).max() < 1e-10
    assert heard["force_z_n"].mean() == approx(REST["force_n"], rel=0.01)
    assert (np.ptp(heard["force_z_n"]) > 1e-4) == violin.second_polarisation
    assert -0.8 < heard["force_x_n"].mean() / REST["force_n"] < -0.2


def test_schellengs_limits_fall_as_the_place_and_as_its_square():
    """From steady Helmholtz motion, the force creeps up on one string and down on another until it breaks.

    Further from the bridge than this, a light bow's one slip grows longer, and no second one comes.
    """
    places, impedance, bridge_n_s_per_m, period = np.geomspace(0.04, 0.1, 6), 0.3, 15.0, RATE_HZ / 200
    most_n = 2 * impedance * 0.2 / (places * 0.5)
    least_n = impedance**2 * 0.2 / (2 * bridge_n_s_per_m * places**2 * 0.5)
    model = Model(rate_hz=RATE_HZ)
    model.element("dashpot", f"force = speed / (1 / {bridge_n_s_per_m} + mobility * dt)", timing="implicit")
    arm, growths = model.ground("arm"), (0.5, -1.0)  # of the force's logarithm, in a second
    for index, (growth, place) in enumerate((growth, place) for growth in growths for place in places):
        keys = {"decay_s": 1e3, "high_decay_s": 0.05, "start": "free"}
        string = model.string(
            f"s{index}", length_m=0.33, pitch_hz=200, density_kg_per_m=impedance / 132, **keys
        )
        model.dashpot(f"bridge{index}", arm, string.start)
        force_n = f"{0.6 * most_n[index % 6]} * exp({growth} * max(time - 0.5, 0))"
        bow = model.bow(
            f"b{index}",
            arm,
            string.at(place),
            force_n=force_n,
            speed_m_s="0.2 * min(time / 0.05, 1)",
            fall_m_s=0.01,
        )
        model.pickup(f"sticking{index}", bow.sticking)
    broken_s = []
    for sticking in model.run(3.5)[RATE_HZ // 2 :].T:
        starts = slips(sticking, period)
        broken_s.append(starts[np.argmax(abs(np.diff(starts, append=0) / period - 1) > 0.3)] / RATE_HZ)
    found_n = 0.6 * most_n * np.exp(np.array(growths)[:, None] * np.reshape(broken_s, (2, -1)))
    assert np.polyfit(np.log(places), np.log(found_n.T), 1)[0] == approx([-1, -2], abs=0.15)
    assert found_n == approx(np.array([most_n, least_n]), rel=0.3)


def test_every_note_of_the_example_is_cleanly_bowed_and_in_tune():
    columns = Violin().columns()
    keys = read_path((EXAMPLES / "violin.csv").read_text(), columns, "violin").keys
    count = int(keys["x_m"].time_s[-1] * RATE_HZ)
    hand = HandPath.through(columns, keys)(np.arange(count) / RATE_HZ)
    heard, cents = listen(Violin(), hand, count), []
    for number, (name, open_hz, _) in enumerate(STRINGS, 1):
        pitch_hz = open_hz * 2 ** (hand[f"finger_{name}"] / 12) * (abs(hand["string"] - number) <= 0.5)
        edges = np.flatnonzero(np.diff(pitch_hz, prepend=0, append=0))
        for start, stop in zip(edges[:-1] + RATE_HZ // 10, edges[1:] - RATE_HZ // 12, strict=True):
            if stop > start and (period := RATE_HZ / max(pitch_hz[start], 1)) < RATE_HZ:
                periods = np.diff(slips(heard[f"sticking_{name}"][start:stop], period)) / period
                assert (abs(periods - 1) < 0.05).mean() > 0.9
                cents.append(-1200 * np.log2(periods[abs(periods - 1) < 0.05].mean()))
    assert len(cents) == 23 and np.abs(cents).max() < 10


def test_vibrato_is_as_wide_as_it_is_told():
    period = RATE_HZ / (440 * 2 ** (5 / 12))
    starts = slips(stroke(Violin(), finger_a=5, vibrato_cents=40, force_n=0.6)["sticking_a"], period)
    assert np.ptp(1200 * np.log2(starts[8:] - starts[:-8])) == approx(80, abs=12)


def test_a_lifted_bow_is_silent_and_feels_nothing():
    recording = played(Violin(), 0.3, (0, 0.3), x_m=(0, 0.1), z_m=0.01)
    assert rms(recording.audio) == 0 and not recording.handling.force_n.any()


def test_the_string_is_seen_as_two_straight_lines_with_a_corner_that_travels():
    shots_m = played(Violin(), 1.5, (0, 0.1, 1.4, 1.5), x_m=(-0.2, -0.185, 0.185, 0.2)).handling.shots_m[1]
    shapes_m = (shots_m[15:65, :, 0] - shots_m[15:65, :, 0].mean(axis=0)) / MAGNIFY
    corners, along = abs(shapes_m).argmax(axis=1), np.arange(shapes_m.shape[1])
    assert np.ptp(corners) > 0.6 * along[-1]
    errors_m = [
        shape - np.interp(along, (0, corner, along[-1]), (0, shape[corner], 0))
        for shape, corner in zip(shapes_m, corners, strict=True)
    ]
    assert rms(errors_m) < 0.1 * rms(shapes_m)
