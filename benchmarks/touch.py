"""What touch and the solids' sound cost: a tick of each of several scenes, and Python's share of the edits.

python -m benchmarks.touch [PICTURE.png]

With a picture's name, it draws spectrograms of a dropped, a scraped and a rolling object instead.
"""

import sys
import time
from collections.abc import Callable, Sequence

import numpy as np

from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.engine.live.edits import Edit, Grab, PutSolid, Step
from busk.engine.live.kernels.records import INPUT
from busk.live.session import Session
from busk.live.stage import Stage
from busk.rigid.meshes import mesh_of
from busk.rigid.solids import CONTACT, MOTION, Box, Noise, Part, Shape, Sheet, Solid, Sphere

N_TICKS, STEP_TICKS = 2000, 10
ROUGH = {"static_friction": 0.6, "dynamic_friction": 0.4}


def solid(shape: Shape, **more: object) -> Solid:
    return Solid((Part(shape),), **{"mass_kg": 0.01, "is_fixed": True} | more)


def placed(places_m: Array) -> bytes:
    motions = np.zeros(len(places_m), MOTION)
    motions["slot"], motions["position_m"], motions["rotation"] = range(len(motions)), places_m, (0, 0, 0, 1)
    return motions.tobytes()


def hills(n: int) -> Shape:
    x, y = np.meshgrid(*[np.linspace(-0.15, 0.15, n + 1)] * 2)
    a = (np.arange(n) + (n + 1) * np.arange(n)[:, None]).ravel()
    triangles = np.stack([a, a + 1, a + n + 2, a, a + n + 2, a + n + 1], axis=1).reshape(-1, 3)
    return mesh_of(
        np.stack([x, y, 0.002 * np.sin(60 * x) * np.sin(60 * y)], axis=-1).reshape(-1, 3), triangles
    )


def marbles_rolling(places_m: Array) -> Callable[[int], bytes]:
    """Each bounces on the floor five times a second, and rolls in between."""
    contacts = np.zeros(len(places_m) - 1, CONTACT)
    contacts["slots"][:, 1], contacts["place_m"] = np.arange(1, len(places_m)), places_m[1:] * (1, 1, 0)
    contacts["normal"], contacts["impulse_n_s"], contacts["rolling_m_s"] = (0, 0, 1), 1e-3, 0.3

    def at(step: int) -> bytes:
        contacts["closing_m_s"] = 0.1 * ((np.arange(len(contacts)) + step) % 20 == 0)
        return contacts.tobytes()

    return at


def measure(
    name: str,
    solids: Sequence[Solid],
    places_m: Array,
    contacts: Callable[[int], bytes] = lambda _: b"",
    more: Sequence[Edit] = (),
) -> None:
    """The hand goes round at 0.3 m/s, pressing on whatever is at z = 0."""
    stage, motions = Stage(), placed(places_m)
    began_s = time.process_time()
    stage.apply(*(PutSolid(slot, "", each) for slot, each in enumerate(solids)))
    put_us = (time.process_time() - began_s) * 1e6 / max(len(solids), 1)
    stage.apply(Step(0.0, motions), *more)
    script, angles = np.zeros(N_TICKS, INPUT), np.arange(N_TICKS) * 0.003
    heights_m = np.maximum(0.03 - angles, 0.005)
    script["position_m"] = np.column_stack([0.1 * np.cos(angles), 0.1 * np.sin(angles), heights_m])
    script["rotation"], script["is_present"] = (0, 0, 0, 1), 1
    ticks_us, steps_us = np.zeros(N_TICKS), np.zeros(N_TICKS // STEP_TICKS)
    for tick in range(N_TICKS):
        if tick % STEP_TICKS == 0:
            step, began_ns = (
                Step(STEP_TICKS / 1000, motions, contacts(tick // STEP_TICKS)),
                time.thread_time_ns(),
            )
            stage.solids.take_pushes(), stage.apply(step)
            steps_us[tick // STEP_TICKS] = (time.thread_time_ns() - began_ns) / 1000
        began_ns = time.thread_time_ns()
        stage.loop.follow(script[tick : tick + 1])
        ticks_us[tick] = (time.thread_time_ns() - began_ns) / 1000
    median_us, worst_us = np.percentile(ticks_us[50:], [50, 99])
    print(f"{name:32} {median_us:8.0f} {worst_us:8.0f} {np.median(steps_us):8.0f} {put_us:10.0f}")


def time_all() -> None:
    rng, floor, under = np.random.default_rng(0), solid(Box((1, 1, 0.02)), **ROUGH), np.array([[0, 0, -0.01]])
    rough = solid(Box((1, 1, 0.02)), texture=Noise(3), material="wood", **ROUGH)
    for each in rough, solid(hills(2)), solid(Sheet((1, 1))), Grab(0):
        Stage().solids.warm(each)
    print(f"{'Microseconds of processor time':32} {'tick':>8} {'99%':>8} {'Step':>8} {'PutSolid':>10}")
    measure("nothing (the loop and the call)", [], under[:0])
    measure("a floor", [floor], under)
    measure("a textured floor that sounds", [rough], under)
    measure("a sheet", [solid(Sheet((0.4, 0.4)))], 0 * under)
    for count in 1000, 10_000:
        places_m = np.concatenate([under, rng.uniform((-0.5, -0.5, 0), (0.5, 0.5, 1), (count - 1, 3))])
        measure(f"{count:,} cubes", [floor] + [solid(Box((0.01, 0.01, 0.01)))] * (count - 1), places_m)
    for n in 71, 707:
        measure(f"a mesh of {2 * n * n:,} triangles", [solid(hills(n), **ROUGH)], 0 * under)
    tool, above = solid(Box((0.04, 0.04, 0.04)), is_fixed=False), np.array([[0, 0, 0], [0.1, 0, 0.042]])
    measure("a held box on 10,082 triangles", [solid(hills(71), **ROUGH), tool], above, more=[Grab(1)])
    places_m = np.concatenate([under, rng.uniform((-0.5, -0.5, 0.01), (0.5, 0.5, 0.01), (100, 3))])
    for name, shape in ("glass marbles", Sphere(0.01)), ("glass tiles", Box((0.2, 0.15, 0.003))):
        many = [solid(shape, is_fixed=False, material="glass")] * 100
        measure(f"100 {name} sounding", [rough, *many], places_m, marbles_rolling(places_m))


def scene_sound(what: str) -> Array:
    """Through the rigid bodies, as a patch would have it."""
    session = Session()
    messages = [
        *(("/world/prism/create", "top", 0, 0, -0.005), ("/world/top/size", 0.9, 0.4, 0.01)),
        *(("/world/fixed/create", "legs", "top", "world"), ("/world/gravity", 0, 0, -9.81)),
        ("/world/top/material", "glass" if what == "dropped on glass" else "wood"),
    ]
    if what != "scraped on wood":
        messages += [
            ("/world/sphere/create", "ball", -0.3, 0.05, 0.2 if what == "dropped on glass" else 0.0101),
            *(("/world/ball/material", "steel"), ("/world/ball/mass", 0.03)),
            ("/world/ball/velocity", 0.6 * (what == "rolling on wood"), 0, 0),
        ]
    for message in messages:
        session.submit(*message)
    for tick in range(1500):
        if what == "scraped on wood":  # to and fro
            session.stage.loop.mailbox.move((0.1 * np.cos(tick / 160), 0.03, max(0.008, 0.02 - tick / 5000)))
        session.simulate(0.001)
    return session.stage.loop.since(session.stage.loop.works.channels, 0).sum(axis=2).ravel()


def draw(path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((15, 7), layout="constrained")
    names = "dropped on glass", "scraped on wood", "rolling on wood"
    for name, (above, below) in zip(
        names, figure.subplots(2, 3, height_ratios=(1, 3), sharex=True).T, strict=True
    ):
        sound_pa = scene_sound(name)
        above.plot(np.arange(len(sound_pa)) / SAMPLE_RATE_HZ, sound_pa, linewidth=0.5)
        above.set(title=name, ylabel="Pa at 1 m")
        below.specgram(
            sound_pa + 1e-9 * (np.arange(len(sound_pa)) % 7),
            NFFT=1024,
            Fs=SAMPLE_RATE_HZ,
            noverlap=768,
            vmin=-110,
            vmax=-30,
        )
        below.set(xlabel="s", ylabel="Hz", ylim=(0, 16_000))
    figure.savefig(path)


if __name__ == "__main__":
    draw(sys.argv[1]) if sys.argv[1:] else time_all()
