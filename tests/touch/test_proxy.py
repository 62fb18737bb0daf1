import numpy as np
import pytest
from feeling import FLOOR, UNDER, Bench, landscape, line, mesh, motion, stay
from patching import needs_assimp
from pytest import approx
from scipy.spatial.transform import Rotation

from busk.core.kernels.bus import TOUCH
from busk.engine.live.edits import Cursor, Limits, Push, PutSolid, RemoveSolids, Step
from busk.engine.live.kernels.records import INPUT
from busk.rigid.meshes import arrays_of, read_mesh
from busk.rigid.solids import Box, Part, Sheet, Solid, Sphere

THIN = {"mesh": landscape(8, lambda x, y: 0 * x, 0.5), "box": Box((1, 1, 1e-4))}


def test_only_the_cursors_centre_meets_a_sphere_unless_asked():
    bench = Bench().put(0, Sphere(0.1))
    assert bench.follow(stay((0, 0, 0.09)))[-1] == approx([0, 0, 10])
    bench.apply(Cursor(is_point_on_spheres=False))
    assert bench.follow(stay((0, 0, 0.09)))[-1] == approx([0, 0, 20])


@pytest.mark.parametrize(("most", "force_n"), [(5000, 10), (400, 2)])
def test_force_is_depth_times_the_stiffness_that_the_device_allows(most, force_n):
    bench = Bench(Limits(most)).put(0, FLOOR, UNDER, stiffness_n_per_m=2000)
    assert bench.follow(line((0, 0, 0.05), (0, 0, 0.005), 50), stay((0, 0, 0.005)))[-1] == approx(
        [0, 0, force_n], abs=1e-4
    )
    assert bench.solids.proxy_m() == approx([0, 0, 0.01], abs=1e-7)


def test_a_hand_that_was_there_first_is_not_held_behind_a_new_wall():
    bench = Bench()
    bench.follow(stay((0, 0, 0.2)))
    assert not bench.put(0, THIN["box"], (0, 0, 0.1)).follow(stay((0, 0, 0.2))).any()


def test_a_corner_of_a_compound_pushes_three_ways():
    walls = tuple(Part(Box(tuple(1 - 0.9 * way)), tuple(-0.05 * way)) for way in np.eye(3))
    forces = (
        Bench()
        .put(0, walls)
        .follow(line((0.1, 0.2, 0.1), (0.009, 0.008, 0.007), 60), stay((0.009, 0.008, 0.007)))
    )
    assert forces[-1] == approx([1, 2, 3], abs=1e-4)


def test_the_proxy_rests_in_a_sharp_groove():
    bench = Bench().put(0, landscape(2, lambda x, y: 4 * abs(x)))
    forces = bench.follow(line((0.01, 0, 0.3), (0.002, 0.03, 0.03), 100), stay((0.002, 0.03, 0.03), 40))
    rest_m = np.array([0, 0.03, 0.01 * np.sqrt(17)])
    assert bench.solids.proxy_m() == approx(rest_m, abs=1e-6)
    assert forces[-10:] == approx(np.tile(1000 * (rest_m - (0.002, 0.03, 0.03)), (10, 1)), abs=0.01)


def test_a_fine_bowl_feels_like_the_sphere_that_it_is_cut_from():
    bench = Bench().put(0, landscape(100, lambda x, y: -np.sqrt(0.2**2 - x**2 - y**2)))
    angles = np.linspace(-0.3, 0.3, 400)
    ways = np.column_stack([np.sin(angles), 0 * angles, -np.cos(angles)])
    forces = bench.follow(line((0, 0, -0.1), 0.195 * ways[0], 60), 0.195 * ways)
    assert forces[90:] == approx(-5 * ways[30:], abs=0.1)


@pytest.mark.parametrize("wall", THIN)
@pytest.mark.parametrize("radius_m", [0.01, 0.0])
def test_no_hand_is_quick_enough_to_pass_a_thin_wall(wall, radius_m):
    bench = Bench(Cursor(radius_m)).put(0, THIN[wall])
    bench.follow(stay((0, 0, 0.05), 2))
    for at_m in np.random.default_rng(0).uniform(-0.2, 0.2, (200, 3)):
        bench.follow([at_m])
        assert bench.solids.proxy_m()[2] > 0
    assert bench.follow(stay((0, 0, -0.05), 80))[-1, 2] == approx(50 + 1000 * radius_m, abs=0.4)


@pytest.mark.parametrize("wall", THIN)
@pytest.mark.parametrize("step_ticks", [1, 10, 33])
def test_a_thin_wall_at_30_m_s_carries_the_proxy(wall, step_ticks):
    bench = Bench().put(0, THIN[wall], (0, 0, -0.4))
    bench.follow(stay((0, 0, 0), 3))
    for tick in range(step_ticks, 40, step_ticks):
        bench.apply(Step(step_ticks / 1000, motion(0, (0, 0, 0.03 * tick - 0.4), velocity_m_s=(0, 0, 30))))
        bench.follow(stay((0, 0, 0), step_ticks))
    assert bench.solids.proxy_m()[2] > 0.4


def test_a_solid_that_is_stepped_slowly_gives_a_smooth_force():
    bench, forces = Bench().put(0, FLOOR, UNDER), []
    for step in range(30):
        phase = step * 0.033 * 2 * np.pi
        at_m, speed = -0.05 + 0.004 * np.sin(phase), 0.008 * np.pi * np.cos(phase)
        bench.apply(Step(0.033, motion(0, (0, 0, at_m), velocity_m_s=(0, 0, speed))))
        forces += list(bench.follow(stay((0, 0, 0.005), 33))[:, 2])
    assert np.ptp(forces) == approx(8, rel=0.1)
    assert np.abs(np.diff(forces[33:])).max() < 1.5 * 1000 * 0.008 * np.pi / 1000


def test_a_free_solid_that_would_crush_the_proxy_does_not_put_it_through_the_floor():
    bench = Bench().put(0, THIN["mesh"]).put(1, Box((0.1, 0.1, 0.1)), (0, 0, 0.1), mass_kg=5)
    for z_m in np.linspace(0.1, 0.05, 50):
        bench.apply(Step(0.001, motion(1, (0, 0, z_m))))
        bench.follow(stay((0, 0, 0.008), 1))
    assert bench.follow(line((0, 0, 0.008), (0.2, 0, 0.008), 50), stay((0.2, 0, 0.008)))[-1] == approx(
        [0, 0, 2], abs=1e-3
    )


def nearest_m(corners_m, point_m):
    """The slow twin: the distance to a fine sampling of every triangle."""
    u, v = np.triu_indices(41)
    weights = np.column_stack([u, v - u, 40 - v]) / 40
    return np.linalg.norm(weights @ corners_m - point_m, axis=-1).min()


def test_the_tree_finds_the_nearest_of_a_heap_of_triangles():
    rng = np.random.default_rng(1)
    corners_m = rng.uniform(-0.05, 0.05, (37, 1, 3)) + rng.uniform(-0.02, 0.02, (37, 3, 3))
    corners_m[0, 1], corners_m[1] = corners_m[0, 0], corners_m[1, 0]  # with no area
    bench, n_touching = Bench().put(0, mesh(corners_m, np.arange(111))), 0
    bench.follow(stay((0, 0, 0.1), 1))
    for at_m in rng.uniform(-0.06, 0.06, (60, 3)):
        is_touching = bench.follow(stay(at_m, 6))[-1].any()
        distance_m = nearest_m(corners_m, bench.solids.proxy_m())
        assert distance_m > 0.00999 and (distance_m < 0.0103 or not is_touching)
        n_touching += is_touching
    assert n_touching > 20


@pytest.mark.parametrize(("stiffness", "damping"), [(400, 4), (700, 5), (3000, 20), (5000, 30)])
@pytest.mark.parametrize(("mass_kg", "late_ticks"), [(0.05, 0), (0.15, 1)])
def test_a_hand_that_bounces_on_a_wall_gains_no_energy(stiffness, damping, mass_kg, late_ticks):
    """The device has no damping of its own at all, which is the hardest case."""
    bench = Bench(Limits(stiffness, damping)).put(0, FLOOR, UNDER, stiffness_n_per_m=1e4)
    z_m, speed, work_j, waiting, most_j = 0.02, 0.0, 0.0, [0.0] * late_ticks, 0.0
    for _ in range(500):
        waiting.append(bench.follow([(0, 0, z_m)])[0, 2])
        force_n, start_m = waiting.pop(0), z_m
        for _ in range(10):
            speed += (force_n - 200 * z_m) / mass_kg * 1e-4
            z_m += speed * 1e-4
        work_j += force_n * (z_m - start_m)
        most_j = max(most_j, work_j)
    assert most_j <= 0 and work_j < -0.005


def test_a_landing_is_reported_once():
    bench = Bench().put(3, FLOOR, UNDER)
    bench.follow(line((-0.05, 0, 0.0555), (0, 0, 0.0055), 101), stay((0, 0, 0.0055), 100))
    (landing,) = bench.events(TOUCH)
    assert (landing["thing"], landing["speed_m_s"]) == (3, approx(0.5 * np.sqrt(2)))
    assert landing["angle_rad"] == approx(np.pi / 4) and landing["force_n"] > 1
    assert landing["place_m"] == approx([-0.004, 0, 0], abs=6e-4)


def test_a_turned_box_pushes_along_its_own_normal():
    turn = Rotation.from_rotvec([0.3, 0.5, 0.2])
    normal = turn.apply([0, 0, 1])
    bench = Bench().put(0, FLOOR, rotation=turn.as_quat())
    assert bench.follow(line(0.1 * normal, 0.057 * normal, 30), stay(0.057 * normal))[-1] == approx(
        3 * normal, abs=1e-3
    )


def test_a_push_lasts_twenty_ticks_and_a_shake_is_felt():
    bench, script = Bench(Push((1, 2, 3)), Cursor(shake_n=4)), np.zeros(30, INPUT)
    script["rotation"], script["shake"][25] = (0, 0, 0, 1), 0.5
    bench.loop.follow(script)
    forces = bench.loop.since(bench.loop.works.journal, 0)["force_n"]
    assert (forces[:20] == (1, 2, 3)).all() and forces[20:].sum(axis=0) == approx([0, 0, 2])


def test_a_trailing_mass_swings_on_dimples_spring():
    forces = Bench(Cursor(mass_kg=0.01)).follow(stay((0, 0, 0), 2), stay((0.01, 0, 0), 1000))[2:, 0]
    assert forces.min() == approx(-1, abs=0.05)
    assert np.count_nonzero(np.diff(np.sign(forces))) == approx(np.sqrt(10 / 0.01) / np.pi, abs=1)


def test_a_solid_is_nowhere_until_placed_and_after_it_is_removed():
    ball = PutSolid(0, "ball", Solid((Part(Sphere(0.1)),), 1.0))
    bench = Bench(ball)
    assert not bench.follow(stay((0, 0, 0.09))).any()
    bench.apply(Step(0, motion(0, (0, 0, 0))))
    assert bench.follow(stay((0, 0, 0.09))).any()
    bench.apply(RemoveSolids((0,)), ball)
    assert not bench.follow(stay((0, 0, 0.09))).any() and not len(bench.solids.take_pushes()[0])


@pytest.mark.parametrize(
    ("slot", "shape", "words"),
    [
        (10_000, Sphere(1), "slot 10000"),
        (0, Sphere(np.nan), "radius is nan"),
        (0, mesh(np.eye(3), [0, 1, 3]), "corner that is missing"),
        (0, mesh([], []), "0 triangles"),
        (0, Sheet((1, 1), n_across=10**6), "masses across"),
    ],
)
def test_what_cannot_be_touched_is_refused(slot, shape, words):
    bench = Bench()
    ((_, error),) = bench.stage.apply(PutSolid(slot, "odd", Solid((Part(shape),), 1.0)))
    assert words in str(error) and not bench.solids.put


def test_a_steps_rows_for_no_solid_or_with_no_number_are_left_out():
    bench = Bench().put(0, FLOOR, UNDER)
    bench.apply(Step(0.01, motion(0, (np.nan, 0, 0)) + motion(-5, (0, 0, 0)) + motion(10**6, (0, 0, 0))))
    assert bench.follow(stay((0, 0, 0.009)))[-1] == approx([0, 0, 1], abs=1e-4)


@needs_assimp
@pytest.mark.parametrize("name", ["mug.obj", "gear.3ds", "fels.3ds"])
def test_the_proxy_never_crosses_a_real_mesh(shared, name):
    vertices_m, triangles = arrays_of(read_mesh(shared / "data/live/meshes" / name))
    vertices_m = (vertices_m - vertices_m.mean(axis=0)) * 0.2 / np.ptp(vertices_m, axis=0).max()
    bench, rng, at_m, n_touching = (
        Bench().put(0, mesh(vertices_m, triangles)),
        np.random.default_rng(2),
        (0, 0, 0.2),
        0,
    )
    for goal_m in rng.uniform(-0.06, 0.06, (40, 3)):
        n_touching += bench.follow(line(at_m, at_m := goal_m, 30)).any()
        assert np.linalg.norm(vertices_m - bench.solids.proxy_m(), axis=1).min() > 0.0075
    assert n_touching > 10
