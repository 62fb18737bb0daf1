import gc
import tracemalloc

import numpy as np
import pytest
from feeling import FLOOR, UNDER, Bench, FreeBody, contact, landscape, line, mesh, motion, stay
from msgspec.structs import replace
from pytest import approx
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from busk.compose.library import BUNDLED
from busk.engine.live.edits import Cursor, Grab, PutSolid, RemoveSolids, Step
from busk.rigid.solids import Box, ModelFile, Noise, Part, Sheet, Solid, Sphere
from busk.rigid.sound.materials import MATERIALS
from busk.rigid.sound.modes import block_modes

BAR = Box((0.4, 0.03, 0.01))
AWAY = (1, 1, 1)
BAR_HZ = 4.730**2 / (2 * np.pi * 0.4**2) * 0.01 * np.sqrt(200e9 / 7850 / 12)  # Euler's, in steel
OSCILLATOR = "@m osc 1 0.01 0.0001 {} 0\n@in1 frcInput @m\n@out1 posOutput @m\n"
OSCILLATOR_HZ = 44_100 * 0.1 / (2 * np.pi)


def struck(shape, at_m, n_ticks=300, speed_m_s=1.0, ball="steel", **more):
    bench = Bench().put(0, shape, **{"material": "steel"} | more)
    bench.put(1, Sphere(0.01), AWAY, mass_kg=0.03, material=ball)
    bench.apply(Step(0.001, contacts=contact((0, 1), at_m, 0.03 * speed_m_s, speed_m_s)))
    bench.follow(stay((2, 2, 2), n_ticks))
    return bench


def spectrum(signal, rate_hz=48_000):
    signal = signal.sum(axis=1) if signal.ndim > 1 else signal
    n = 8 * len(signal)
    return np.fft.rfftfreq(n, 1 / rate_hz), np.abs(
        np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)), n)
    )


def peak(signal, low_hz, high_hz, rate_hz=48_000):
    hz, sizes = spectrum(signal, rate_hz)
    best = (sizes * ((hz > low_hz) & (hz < high_hz))).argmax()
    return hz[best], sizes[best]


def centroid_hz(signal):
    hz, sizes = spectrum(signal)
    return np.average(hz, weights=sizes**2)


def test_a_bar_has_eulers_pitches_and_a_blow_on_a_node_misses_that_mode():
    end, node, middle = (struck(BAR, (x_m, 0, 0.005)).sound() for x_m in (0.2, 0.4 * (0.5 - 0.224), 0))
    assert peak(end, 100, 600)[0] == approx(BAR_HZ, rel=0.01)
    assert peak(end, 600, 950)[0] == approx(2.756 * BAR_HZ, rel=0.01)
    assert peak(node, 100, 600)[1] < 0.01 * peak(end, 100, 600)[1]
    assert peak(middle, 600, 950)[1] < 0.01 * peak(end, 600, 950)[1]


def test_a_square_plate_has_the_published_frequencies():
    """Leissa's, from memory, for a Poisson's ratio of 0.3. The second and third are one pair here."""
    wood = MATERIALS["wood"]
    found = np.sort(block_modes((1, 1, 0.001), wood).angular_rad_s)[:7] / (
        0.001 * wood.bar_m_s / np.sqrt(12 * 0.91)
    )
    assert found == approx([13.47, 19.60, 24.27, 34.80, 34.80, 61.09, 61.09], rel=0.13)


def test_a_sphere_rings_at_lambs_pitch():
    sound = struck(Sphere(0.2), (0, 0, 0.2)).sound()
    assert peak(sound, 100, 8000)[0] == approx(2.64 * 3143 / (2 * np.pi * 0.2), rel=0.01)


def test_a_turned_mesh_of_a_bar_rings_as_that_bar():
    corners_m, turn = (
        (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * BAR.size_m,
        Rotation.from_rotvec([0.1, 0.2, 0.5]),
    )
    triangles = ConvexHull(corners_m).simplices
    is_inward = np.linalg.det(corners_m[triangles]) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    sound = struck(mesh(turn.apply(corners_m), triangles), turn.apply((0.2, 0, 0.005))).sound()
    assert peak(sound, 100, 600)[0] == approx(BAR_HZ, rel=0.01)


def test_a_faster_or_harder_blow_is_brighter_and_wood_dies_sooner_than_steel():
    def sound(**more):
        return struck(BAR, (0.15, 0.01, 0.005), **more).sound()

    assert (
        centroid_hz(sound(speed_m_s=4))
        > centroid_hz(sound(speed_m_s=0.1))
        > 3 * centroid_hz(sound(ball="rubber"))
    )
    steel, wood = (
        np.abs(each[-480:]).max() / np.abs(each).max() for each in (sound(), sound(material="wood"))
    )
    assert steel > 10 * wood


@pytest.mark.parametrize("material", MATERIALS)
def test_a_solid_is_silent_until_struck_and_then_falls_asleep(material):
    bench = Bench().put(0, Box((0.2, 0.1, 0.02)), material=material).put(1, Sphere(0.01), AWAY, mass_kg=0.01)
    bench.apply(Step(0.01, contacts=contact((0, 1), (0.03, 0.02, 0.01), 0.001)))  # it only rests there
    bench.follow(stay(AWAY))
    assert not bench.sound().any()
    bench.apply(Step(0.01, contacts=contact((0, 1), (0.03, 0.02, 0.01), 0.01, 1)))
    bench.follow(stay(AWAY, 2500))
    assert 1e-3 < np.abs(bench.sound()[:4800]).max() < 20 and not bench.sound(2500).any()


def test_a_marble_clicks_on_its_own_side():
    bench = Bench().put(0, FLOOR, UNDER).put(1, Sphere(0.008), (-0.5, 0, 0), mass_kg=0.005, material="glass")
    bench.apply(Step(0.01, contacts=contact((0, 1), (-0.5, 0, 0), 0.008, 1)))
    bench.follow(stay(AWAY, 6))
    left, right = np.abs(bench.loop.since(bench.loop.works.mix, 0)).max(axis=(0, 1))
    assert left > 1.5 * right > 0


def rubbed(load_n=1.0, texture=None, **speeds):
    bench = (
        Bench().put(0, FLOOR, UNDER, material="wood", texture=texture).put(1, Sphere(0.02), AWAY, mass_kg=0.1)
    )
    for _ in range(30):
        bench.apply(Step(0.01, contacts=contact((0, 1), (0.1, 0.2, 0), load_n * 0.01, **speeds)))
        bench.follow(stay((2, 2, 2), 10))
    return bench.sound()


def test_rubbing_follows_load_speed_and_texture():
    scrape, roll = rubbed(sliding=0.1), rubbed(rolling=0.1)
    assert rubbed(4.0, sliding=0.1).std() > 1.2 * scrape.std() > 0
    assert rubbed(sliding=0.01).std() < 0.7 * scrape.std()
    assert centroid_hz(roll) < centroid_hz(scrape)
    assert np.ptp(rubbed(texture=Noise(2, grain_m=0.003), rolling=0.1)) > 2 * np.ptp(roll)


def tapped(*edits, **more):
    bench = Bench(*edits).put(0, BAR, **more)
    return bench, bench.follow(line((0.19, 0, 0.03), (0.19, 0, 0.012), 20), stay((0.19, 0, 0.012), 400))


def test_the_pitch_that_is_heard_is_felt():
    bench, forces = tapped(material="steel")
    assert peak(forces[60:, 2], 20, 500, 1000)[0] == approx(peak(bench.sound(), 100, 600)[0], rel=0.01)
    assert (
        np.ptp(forces[60:, 2]) > 0.02 > 1e6 * np.ptp(tapped(Cursor(vibration=0), material="steel")[1][60:, 2])
    )


def test_a_held_bar_rings_in_the_hand_after_it_has_hit_something():
    bench = Bench().put(1, Sphere(0.02), (0.38, 0, -0.035))
    body = FreeBody(bench, 0, BAR, (0.19, 0, 0), 0.05, 10, material="steel")
    bench.apply(Grab(0))
    forces = body.follow(stay((0, 0, 0), 10), line((0, 0, 0), (0, 0, -0.012), 20), stay((0, 0, 0), 600))
    assert peak(bench.sound(), 100, 600)[0] == approx(BAR_HZ, rel=0.01)
    assert peak(forces[300:, 2], 150, 500, 1000)[0] == approx(BAR_HZ, rel=0.01)


def test_a_new_colour_or_friction_does_not_change_the_ringing():
    plain, changed = (struck(BAR, (0.2, 0, 0.005), 50) for _ in range(2))
    solid = replace(changed.solids.put[0].solid, parts=(Part(BAR, color=(1, 0, 0)),), static_friction=1.0)
    changed.apply(PutSolid(0, "bar", solid))
    for bench in plain, changed:
        bench.follow(stay(AWAY, 50))
    assert plain.sound(90).any() and (plain.sound() == changed.sound()).all()


@pytest.mark.parametrize("start_m", [0, 1])
def test_a_model_rings_only_by_its_contacts(start_m):
    bench, _ = tapped(model=ModelFile("tone.mdl", OSCILLATOR.format(start_m), "migen"))
    assert peak(bench.sound(), 20, 20_000)[0] == approx(OSCILLATOR_HZ, rel=0.01)
    assert not bench.sound()[:480].any() and 0.1 < np.abs(bench.sound()).max() < 10


def test_a_models_surface_is_struck_where_the_solid_is():
    gong = {"material": "", "model": ModelFile("gong.model", (BUNDLED / "gong.model").read_text())}
    center, edge = (struck(Box((0.4, 0.4, 0.01)), (x_m, 0, 0), **gong).sound() for x_m in (0, 0.17))
    assert peak(center, 20, 150)[1] > 5 * peak(edge, 20, 150)[1] > 0


def test_a_model_may_not_read_other_files(tmp_path):
    (tmp_path / "inner.mdl").write_text(OSCILLATOR.format(0))
    model = ModelFile("outer.model", f'busk model 1\npart inner "{tmp_path / "inner.mdl"}"\n')
    ((_, error),) = Bench().stage.apply(PutSolid(0, "bell", Solid((Part(BAR),), 1.0, model=model)))
    assert "outer.model: a solid's model is one file" in str(error)


@pytest.mark.parametrize(
    ("voice", "words"),
    [
        ({"material": "glas"}, 'Did you mean "glass"'),
        ({"model": ModelFile("x.model", "busk model 1\nmas a")}, "x.model, line 2"),
    ],
)
def test_a_voice_that_cannot_be_is_refused_and_the_old_one_rings_on(voice, words):
    bench = struck(BAR, (0.2, 0, 0.005), 20)
    edit = PutSolid(0, "bar", replace(bench.solids.put[0].solid, **voice))
    bench.solids.warm(edit)
    ((_, error),) = bench.stage.apply(edit)
    bench.follow(stay(AWAY, 10))
    assert words in str(error) and bench.sound(25).any()


def busy_scene(bench, rng):
    shapes = BAR, Sphere(0.04), Sheet((0.2, 0.2), 12), landscape(6, lambda x, y: x * x * rng.uniform(1, 9))
    for slot, shape in enumerate(shapes):
        surface = {"texture": Noise(3, slot), "static_friction": 0.5, "dynamic_friction": 0.3}
        bench.put(slot, shape, rng.uniform(-0.05, 0.05, 3), mass_kg=0.1, material="glass", **surface)
    for step in range(8):
        moved = motion(0, rng.uniform(-0.02, 0.02, 3), velocity_m_s=rng.normal(size=3))
        bench.apply(
            Step(0.01, moved, contact((0, 2), (0, 0, 0), 0.01, step % 2, 0.3)), *[Grab(1)] * (step == 5)
        )
        bench.follow(line(*rng.uniform(-0.06, 0.06, (2, 3)), 10))
    bench.apply(RemoveSolids((0, 1, 2, 3)))


def test_the_same_edits_and_hand_give_the_same_bits_whatever_was_warmed_or_read():
    first, second = Bench(), Bench()
    second.solids.warm(Solid((Part(BAR),), 1.0, material="wood"))
    for seed in range(5):
        busy_scene(first, np.random.default_rng(seed))
        busy_scene(second, np.random.default_rng(seed))
        second.solids.take_pushes()
    forces = [
        bench.loop.since(bench.loop.works.journal, 0)[["force_n", "torque_n_m"]] for bench in (first, second)
    ]
    assert forces[0]["force_n"].any() and (forces[0] == forces[1]).all()
    assert first.sound().any() and first.sound().tobytes() == second.sound().tobytes()


def test_memory_stays_level_as_solids_come_and_go():
    bench, rng, used = Bench(), np.random.default_rng(0), []
    busy_scene(bench, rng)
    tracemalloc.start()
    for n_scenes in 5, 15:
        for _ in range(n_scenes):
            busy_scene(bench, rng)
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert (
        used[1] - used[0] < 15 * 4000
    )  # a scene takes over 20 kB, and Python's own caches are still filling


@pytest.mark.parametrize(
    "name", ["mifaust_PluckedHarmonics", "migen_macroString", "migen_meshAndChain", "mifaust_20x30mesh"]
)
def test_real_models_ring(shared, name):
    bench, forces = tapped(
        model=ModelFile(f"{name}.mdl", (shared / f"data/models/mdl/{name}.mdl").read_text())
    )
    assert (
        not bench.sound()[:480].any()
        and 1e-3 < np.abs(bench.sound()).max() < 20
        and np.ptp(forces[60:, 2]) < 2
    )
