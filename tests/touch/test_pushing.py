import numpy as np
import pytest
from feeling import FLOOR, UNDER, Bench, FreeBody, landscape, line, stay
from pytest import approx
from scipy.spatial.transform import Rotation

from busk.core.kernels.bus import GRAIN
from busk.engine.live.edits import Grab, Limits, RemoveSolids, Step
from busk.rigid.solids import Box, Noise, Sheet, Sphere

CUBE, STICK = Box((0.1, 0.1, 0.1)), Box((0.4, 0.01, 0.01))


def test_a_solid_gets_the_opposite_impulse_however_seldom_it_is_taken():
    bench = Bench(Step(0.01)).put(0, CUBE, mass_kg=50, static_friction=0.4, dynamic_friction=0.4)
    forces, total = [], np.zeros((2, 3))
    for path_m in (
        line((0.02, 0, 0.07), (0.02, 0, 0.055), 37),
        stay((0.02, 0, 0.055), 1),
        stay((0.02, 0.001, 0.055), 90),
    ):
        forces += list(bench.follow(path_m))
        slots, *pushes = bench.solids.take_pushes()
        total += np.array(pushes)[:, 0]
    assert list(slots) == [0] and total[0] == approx(-np.sum(forces, axis=0) / 1000)
    assert total[1] == approx(np.cross((0.02, 0, 0.05), total[0]), abs=1e-6)
    assert not len(bench.solids.take_pushes()[0])


@pytest.mark.parametrize("step_ticks", [1, 10, 33])
@pytest.mark.parametrize("mass_kg", [1e-6, 1e-3, 0.1])
def test_a_light_body_is_pushed_along_and_not_shot_away(mass_kg, step_ticks):
    body = FreeBody(Bench(), 0, CUBE, (0, 0, 0), mass_kg, step_ticks)
    forces = body.follow(line((-0.08, 0, 0), (0.02, 0, 0), 500))
    assert 0.19 < body.velocity[0] <= body.fastest_m_s < 0.45
    assert -forces[:, 0].sum() / 1000 == approx(mass_kg * body.velocity[0], abs=0.002)


@pytest.mark.parametrize("step_ticks", [1, 10, 33])
def test_a_light_body_on_the_floor_feels_as_hard_as_it_is(step_ticks):
    body = FreeBody(Bench(), 0, CUBE, (0, 0, 0), 1e-4, step_ticks, gravity=9.81, least_z_m=0)
    forces = body.follow(line((0, 0, 0.07), (0, 0, 0.055), 200), stay((0, 0, 0.055), 300))
    assert forces[-100:, 2] == approx(5, abs=0.01)


def test_dimples_grab_has_its_two_springs():
    bench = Bench(Step(0.01)).put(0, Sphere(0.02), (0.4978, 0, 0), mass_kg=0.001)
    bench.apply(Grab(0, (0.01, 0.001, -1000)))
    assert bench.follow(stay((0, 0, 0), 10))[-1] == approx([4.978, 0, 0])
    _, impulses, moments = bench.solids.take_pushes()
    assert impulses[0] == approx([-0.01 * 0.4978 * 0.01, 0, 0]) and not moments.any()
    bench.apply(RemoveSolids((0,)))
    assert not bench.follow(stay((0, 0, 0))).any() and bench.solids.grab.slot == -1


def held(shape, at_m, mass_kg, step_ticks=10, hand_m=(0, 0, 0), bench=None, **more):
    body = FreeBody(bench or Bench(), 0, shape, at_m, mass_kg, step_ticks, **more)
    body.bench.apply(Grab(0))
    body.follow(stay(hand_m, step_ticks))
    return body


@pytest.mark.parametrize(
    ("mass_kg", "step_ticks"), [(1e-6, 1), (1e-6, 33), (0.05, 10), (0.5, 1), (0.5, 33), (20, 10)]
)
def test_a_held_solids_weight_and_its_torque_are_felt(mass_kg, step_ticks):
    body = held(CUBE, (0.05, 0, 0), mass_kg, step_ticks, gravity=9.81)
    forces = body.follow(stay((0, 0, 0), 700 if step_ticks == 1 else 3000))
    assert forces[-66:].mean(axis=0) / mass_kg == approx([0, 0, -9.81], abs=0.1)
    assert body.bench.torque_n_m / mass_kg == approx([0, 0.05 * 9.81, 0], abs=0.02)
    assert body.at_m == approx([0.05, 0, -9.81 * (step_ticks / 1000) ** 2], abs=0.002 + mass_kg * 9.81 / 500)


def test_a_held_solids_inertia_is_felt():
    body, time_s = held(CUBE, (0, 0, 0), 0.3), np.arange(3000) / 1000
    forces = body.follow(np.outer(0.1 * (1 - np.cos(np.pi * time_s)), (1, 0, 0)))
    assert forces[1000:, 0] == approx(-0.3 * 0.1 * np.pi**2 * np.cos(np.pi * time_s[1000:]), abs=0.04)


def test_a_held_solid_turns_about_the_grip_and_is_not_kicked_when_dropped():
    body, turn = held(CUBE, (0.03, 0, 0), 0.02), Rotation.from_rotvec([0, 0, np.pi / 2])
    body.follow(stay((0, 0, 0), 1500), rotation=turn.as_quat())
    assert body.at_m == approx([0, 0.03, 0], abs=1e-3) and (body.turn * turn.inv()).magnitude() < 0.01
    body.bench.apply(Grab(-1))
    assert not body.follow(line((0, 0, 0), (0, 0, 0.1), 50)).any()
    assert body.follow(line((0, 0, 0.1), (0, 0, 0.055), 50)).any()


@pytest.mark.parametrize("tool", [CUBE, Sphere(0.05)])
def test_a_held_tool_keeps_friction(tool):
    bench = Bench().put(1, FLOOR, UNDER, static_friction=0.6, dynamic_friction=0.4)
    body = held(tool, (0, 0, 0.06), 0.01, hand_m=(0, 0, 0.06), bench=bench)
    forces = body.follow(
        line((0, 0, 0.06), (0, 0, 0.0455), 100), line((0, 0, 0.0455), (0.1, 0, 0.0455), 1000)
    )
    assert forces[-1] == approx([-2, 0, 5], abs=0.02) and body.at_m[2] == approx(0.0505, abs=1e-4)
    assert bench.torque_n_m == approx([0, 2 * 0.05, 0], abs=0.01)


def test_a_stick_slides_across_a_textured_edge_and_levers_the_hand():
    edge = Rotation.from_rotvec([0, np.pi / 4, 0]).as_quat()
    bench = Bench().put(
        1, Box((0.1, 0.5, 0.1)), (0.2, 0.1, -0.1 / np.sqrt(2)), edge, texture=Noise(3), reports="impulses"
    )
    body = held(STICK, (0.15, 0, 0.02), 0.02, hand_m=(0, 0, 0.02), bench=bench)
    body.follow(line((0, 0, 0.02), (0, 0, 0.0025), 20))
    forces = body.follow(line((0, 0, 0.0025), (0.1, 0.1, 0.0025), 200), stay((0.1, 0.1, 0.0025), 500))
    assert forces[50:, 2].min() > 1.5 and len(bench.events(GRAIN)) > 4
    assert bench.torque_n_m[1] == approx(-0.1 * forces[-1, 2], rel=0.05)


@pytest.mark.parametrize(("mass_kg", "step_ticks"), [(0.001, 10), (0.1, 1), (0.1, 10), (2, 1), (2, 33)])
def test_a_limp_hand_and_what_it_holds_come_to_rest(mass_kg, step_ticks):
    bench = Bench(Limits(5000, 30))
    body, x_m, speed, forces = held(CUBE, (0, 0, 0), mass_kg, step_ticks, bench=bench), 0.0, 0.5, []
    for tick in range(1, 1500):
        forces.append(bench.follow([(x_m, 0, 0)])[0, 0])
        speed += (forces[-1] - 1.0 * speed) / 0.1 * 1e-3
        x_m += speed * 1e-3
        if tick % step_ticks == 0:
            body.step()
    assert np.ptp(forces[-300:]) < 0.02 * np.ptp(forces) and body.fastest_m_s < 0.6


def test_a_held_box_cannot_be_forced_through_a_thin_mesh():
    bench, rng = Bench().put(1, landscape(4, lambda x, y: 0 * x, 1.0)), np.random.default_rng(0)
    body = held(CUBE, (0, 0, 0.1), 0.1, hand_m=(0, 0, 0.1), bench=bench)
    for angle_rad in np.linspace(0, 3, 300):
        body.follow(
            [rng.uniform(-0.1, 0.1, 3)],
            rotation=Rotation.from_rotvec(angle_rad * np.array([0.6, 0.8, 0])).as_quat(),
        )
        assert bench.solids.proxy_m()[2] > 0.05


def test_a_tool_that_lies_on_a_sheet_comes_to_rest():
    bench = Bench(Limits(5000, 30)).put(1, Sheet((0.4, 0.4)), stiffness_n_per_m=5000)
    body = held(CUBE, (0, 0, 0.06), 0.01, hand_m=(0, 0, 0.06), bench=bench)
    forces = body.follow(line((0, 0, 0.06), (0, 0, 0.045), 100), stay((0, 0, 0.045), 2000))
    assert forces[-1, 2] > 2 and np.ptp(forces[-200:], axis=0).max() < 0.05
