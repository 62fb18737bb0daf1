import numpy as np
import pytest
from handling import dots_m, played

import busk
from busk.compose.model import Model, network_of
from busk.core.pose import Pose, Y, turn
from busk.instruments.handheld import goblet
from busk.instruments.handheld.balls import STRENGTH_N, Balls
from busk.instruments.handheld.touching import add_collisions, springy
from busk.network.simulation import Simulation

G = 9.81


@pytest.fixture(scope="module")
def example():
    return busk.play(on="balls", lead_in_s=0)._recording


def in_goblet_m(recording):
    """(n_frames, n_balls) distances from the goblet's axis, and heights along it."""
    handling = recording.handling
    rotation = turn(Y, np.radians(handling.path(handling.time_s)["tilt_deg"]))
    local_m = Pose(handling.tools_m["goblet"][:, None], rotation[:, None]).inverse().point(dots_m(recording))
    return np.hypot(local_m[..., 0], local_m[..., 1]), local_m[..., 2]


def check_nothing_passes_through(recording, balls):
    at_m, (out_m, high_m) = dots_m(recording), in_goblet_m(recording)
    assert (abs(at_m[..., :2]) < balls.half_box_m).all() and (at_m[..., 2] > 0).all()
    inside_m = goblet.BOWL_M - np.hypot(out_m, np.minimum(high_m, 0))
    under_lip = high_m < goblet.LIP_M
    assert abs(inside_m[under_lip]).min() > balls.radius_m / 4
    is_near = under_lip & (abs(inside_m) < 2 * balls.radius_m)
    assert not (is_near[1:] & is_near[:-1] & (inside_m[1:] * inside_m[:-1] < 0) & (high_m[1:] < 0)).any()


@pytest.mark.parametrize("attraction_n", [0.0, 0.5])
def test_collisions_keep_momentum_and_lose_energy(attraction_n):
    random, model = np.random.default_rng(1), Model(rate_hz=1000)
    places_m = 0.045 * np.array(list(np.ndindex(4, 4, 4)))
    before = random.normal(0.2, 0.3, places_m.shape) - 4 * (places_m - places_m.mean(axis=0))
    balls = model.group("balls", mass_kg=0.05, positions_m=places_m, velocities_m_s=before)
    add_collisions(model, balls, 0.018, attraction_n, 0.009, friction=0.2, **springy(0.05, 0.007, 0.7))
    network = network_of(model)
    simulation, points = Simulation(network, keep_all=True), network.figures[0].points
    simulation.advance(400)
    then_m = simulation.positions(points)
    simulation.advance(1)
    after = 1000 * (simulation.positions(points) - then_m)
    np.testing.assert_allclose(after.sum(axis=0), before.sum(axis=0), atol=1e-9)
    assert np.var(after, axis=0).sum() < 0.7 * np.var(before, axis=0).sum()


def test_the_goblet_scoops_and_pours_and_the_hand_bears_its_catch(example):
    lifted = (dots_m(example)[:, :, 2] > 0.18).sum(axis=1)
    caught = lifted[np.searchsorted(example.handling.time_s, 6.0)]
    assert caught >= 6 and lifted[0] == lifted[-1] == 0
    force_n = example.handling.force_n[:, 2]
    assert force_n[5800:6200].mean() == pytest.approx(
        -G * (goblet.MASS_KG + caught * Balls().ball_kg), rel=0.01
    )
    assert force_n[-1] == pytest.approx(-G * goblet.MASS_KG, rel=1e-3)


def test_no_ball_leaves_the_box_or_passes_through_the_goblet(example):
    check_nothing_passes_through(example, Balls())


@pytest.mark.parametrize("radius_m", [0.01, 0.025])
def test_nor_does_one_when_the_hand_thrashes_about(radius_m):
    random, balls = np.random.default_rng(2), Balls(radius_m=radius_m)
    x_m, y_m, z_m, tilt_deg = random.uniform((-0.25, -0.1, 0, -120), (0.25, 0.1, 0.2, 120), (12, 4)).T
    recording = played(balls, 4, np.arange(12) / 4, x_m=x_m, y_m=y_m, z_m=z_m, tilt_deg=tilt_deg)
    check_nothing_passes_through(recording, balls)


def test_a_hand_that_starts_outside_the_box_only_leans_the_goblet_on_it():
    recording = played(Balls(), 0.1, x_m=0.9, z_m=0)
    check_nothing_passes_through(recording, Balls())
    assert recording.handling.tools_m["goblet"][-1, 0] < Balls().half_box_m[0] - 0.9 * goblet.BOWL_M
    assert np.linalg.norm(recording.handling.force_n[-1]) == pytest.approx(STRENGTH_N, rel=0.1)


@pytest.mark.parametrize("attraction", [1e-9, 3])  # with none at all, they would not start as a lump
def test_a_lump_keeps_a_dent_only_if_its_balls_attract(attraction):
    balls = Balls(count=900, radius_m=0.012, attraction=attraction)
    at_m = dots_m(played(balls, 3.5, (0, 1.2, 2.2), z_m=(0.28, 0.16, 0.28)))

    def dent_m(places_m):
        out_m = np.hypot(places_m[:, 0], places_m[:, 1])
        tops_m = [places_m[within, 2].max(initial=0) for within in (out_m < 0.03, abs(out_m - 0.07) < 0.02)]
        return tops_m[1] - tops_m[0]

    assert dent_m(at_m[0]) < 2 * balls.radius_m
    assert (dent_m(at_m[-1]) > 2 * balls.radius_m) == (attraction > 1)
    assert (at_m[-1, :, 2].max() > 6 * balls.radius_m) == (attraction > 1)  # or it has slumped


@pytest.mark.parametrize("balls", [Balls(count=1), Balls(count=3, attraction=30), Balls(count=3000)], ids=str)
def test_every_ball_starts_in_the_box_and_clear_of_a_goblet_on_the_floor(balls):
    network = balls.build({"x_m": 0, "y_m": 0, "z_m": 0.13, "tilt_deg": 90, "roll_deg": 0})
    (points,) = (figure.points for figure in network.figures if figure.name == "balls")
    at_m = np.array([point.position_m for point in network.points])[points]
    assert len(at_m) == balls.count
    assert (abs(at_m[:, :2]) <= balls.half_box_m - balls.radius_m).all()
    assert np.linalg.norm(at_m - (0, 0, 0.13), axis=1).min() > goblet.REACH_M
