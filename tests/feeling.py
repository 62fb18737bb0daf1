"""A stage with solids on it, and a hand that follows a path."""

import numpy as np
from scipy.spatial.transform import Rotation

from busk.engine.live.edits import PutSolid, Step
from busk.engine.live.kernels.records import INPUT
from busk.live.stage import Stage
from busk.rigid.solids import CONTACT, MOTION, Box, Part, Solid, TriangleMesh

UPRIGHT, STILL = (0, 0, 0, 1), (0, 0, 0)
FLOOR = Box((1.0, 1.0, 0.1))
UNDER = (0, 0, -0.05)  # where that has its top at z = 0


def motion(slot, position_m, rotation=UPRIGHT, velocity_m_s=STILL, spin_rad_s=STILL):
    return np.array([(slot, position_m, rotation, velocity_m_s, spin_rad_s)], MOTION).tobytes()


def contact(slots, place_m, impulse_n_s, closing=0, sliding=0, rolling=0, normal=(0, 0, 1)):
    return np.array([(slots, place_m, normal, impulse_n_s, closing, sliding, rolling)], CONTACT).tobytes()


def mesh(vertices_m, triangles):
    return TriangleMesh(np.asarray(vertices_m, "<f4").tobytes(), np.asarray(triangles, "<i4").tobytes())


def landscape(n, height_m, half_m=0.1):
    """A mesh of 2 n² triangles, from a function of x and y."""
    x, y = np.meshgrid(*[np.linspace(-half_m, half_m, n + 1)] * 2)
    a = (np.arange(n) + (n + 1) * np.arange(n)[:, None]).ravel()
    triangles = np.stack([a, a + 1, a + n + 2, a, a + n + 2, a + n + 1], axis=1)
    return mesh(np.stack([x, y, height_m(x, y)], axis=-1), triangles)


def line(start_m, end_m, n_ticks):
    return np.linspace(start_m, end_m, n_ticks)


def stay(at_m, n_ticks=30):
    return line(at_m, at_m, n_ticks)


class Bench:
    def __init__(self, *edits):
        self.stage = Stage()
        self.solids, self.loop = self.stage.solids, self.stage.loop
        self.apply(*edits)

    def apply(self, *edits):
        assert not (refused := self.stage.apply(*edits)), refused

    def put(self, slot, shape, at_m=STILL, rotation=UPRIGHT, **more):
        parts = shape if isinstance(shape, tuple) else (Part(shape),)
        solid = Solid(parts, **{"mass_kg": 1.0, "is_fixed": "mass_kg" not in more} | more)
        self.apply(PutSolid(slot, f"solid{slot}", solid), Step(0.0, motion(slot, at_m, rotation)))
        return self

    def follow(self, *paths_m, rotation=UPRIGHT):
        """The force in each tick."""
        script, first = np.zeros(sum(map(len, paths_m)), INPUT), self.loop.tick
        script["position_m"], script["rotation"], script["is_present"] = np.concatenate(paths_m), rotation, 1
        self.loop.follow(script)
        assert not self.loop.n_faults
        return self.loop.since(self.loop.works.journal, first)["force_n"]

    @property
    def torque_n_m(self):
        return self.loop.bus.hand["torque_n_m"][0].copy()

    def sound(self, first=0):
        """(n_samples, n_channels)"""
        return np.concatenate(self.loop.since(self.loop.works.channels, first))

    def events(self, kind):
        events = self.loop.events(0)[0]
        return events[events["kind"] == kind]


class FreeBody:
    """The slow obvious twin of the rigid bodies: one, with the same inertia about every axis."""

    def __init__(self, bench, slot, shape, at_m, mass_kg, step_ticks, gravity=0.0, least_z_m=-np.inf, **more):
        inertia = (
            0.4 * shape.radius_m**2 if hasattr(shape, "radius_m") else max(shape.size_m) ** 2 / 6
        ) * mass_kg
        bench.put(
            slot, shape, at_m, mass_kg=mass_kg, inertia_kg_m2=tuple(inertia * np.eye(3).ravel()), **more
        )
        self.bench, self.slot, self.mass_kg, self.inertia, self.step_ticks = (
            bench,
            slot,
            mass_kg,
            inertia,
            step_ticks,
        )
        self.at_m, self.velocity, self.spin, self.turn = (
            np.array(at_m, float),
            np.zeros(3),
            np.zeros(3),
            Rotation.identity(),
        )
        self.gravity, self.least_z_m, self.fastest_m_s = gravity, least_z_m, 0.0
        self.step()

    def step(self):
        step_s = self.step_ticks / 1000
        for slot, impulse, moment in zip(*self.bench.solids.take_pushes(), strict=True):
            if slot == self.slot:
                self.velocity += impulse / self.mass_kg
                self.spin += moment / self.inertia
        self.velocity[2] = max(
            self.velocity[2] - self.gravity * step_s, (self.least_z_m - self.at_m[2]) / step_s
        )
        self.at_m += step_s * self.velocity
        if self.spin.any():
            self.turn = Rotation.from_rotvec(step_s * self.spin) * self.turn
        self.fastest_m_s = max(self.fastest_m_s, np.linalg.norm(self.velocity))
        self.bench.apply(
            Step(step_s, motion(self.slot, self.at_m, self.turn.as_quat(), self.velocity, self.spin))
        )

    def follow(self, *paths_m, rotation=UPRIGHT):
        path_m, forces = np.concatenate(paths_m), []
        for at in range(0, len(path_m), self.step_ticks):
            forces.append(self.bench.follow(path_m[at : at + self.step_ticks], rotation=rotation))
            self.step()
        return np.concatenate(forces)
