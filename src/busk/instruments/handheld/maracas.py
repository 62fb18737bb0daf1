"""Beads in a shaken shell, whose impacts ring it (after Florens et al. 1986, section II.3)."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from msgspec import Meta

from busk.compose.model import Model, network_of
from busk.core.decibels import t60_of
from busk.core.mesh import Material, Mesh
from busk.core.path import POSITION
from busk.core.reach import Reach
from busk.core.shapes import box, circle, lathe
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.instruments.handheld.base import Grasp, Handheld, Look, Moving, Tool
from busk.instruments.handheld.touching import (
    add_collisions,
    add_element,
    add_held_mass,
    define,
    figure_of,
    springy,
    stacked_m,
)
from busk.network.expression import Value
from busk.network.network import Network

# Estimates for a small maraca filled with seeds.
RADIUS_M = 0.035
BEAD_RADIUS_M = 0.0025
BEAD_KG = 8e-5
HELD_KG = 0.08  # the shell and its handle
GRIP_HZ, STRENGTH_N = 50.0, 200.0
CONTACT_S = 1e-4
FRICTION = 0.15  # low, since real beads roll and these cannot
MODE_KG = 0.01
# Beads that lie together push the modes in step, as those of a real shell would not. So that a heap of them
# is stable, each mode weighs at least this much for each bead.
MODE_KG_A_BEAD = 0.002

# Fitted to recordings of maracas and shakers.
GOURD_HZ = (1_900.0, 14_000.0)
GOURD_MODES = 48
GOURD_Q = 12.0
GOURD_PEAK_HZ = 4_500.0  # the shell radiates less below this
LOUDNESS_PA_PER_N_S = 4_000.0
# The paper gives no frequencies. These are estimates for a wooden box, in no simple ratio.
BOX_HZ = (820.0, 1_330.0, 2_150.0, 3_240.0, 4_710.0)
BOX_Q = 60.0
BOX_RADIATION = 0.25  # its beads land together, and would be far louder than a gourd's

SHELL = Material("shell", "#f0b060", roughness=0.15, clearcoat=1.0, opacity=0.2)
SEED = Material("seed", "#c8372d", roughness=0.35, clearcoat=1.0)
HANDLE = Material("handle", "#b98a58", roughness=0.5, clearcoat=1.0)

# The shell's modes are known at six poles. A bead feels and rings a blend of the three nearest to it.
_POLES = ("xp", "xm", "yp", "ym", "zp", "zm")
_IN_A_GOURD = """
d@ = shell.@.position - bead.@.position
v@ = bead.@.velocity - shell.@.velocity
out = sqrt(max(dx^2 + dy^2 + dz^2, 1e-18))
n@ = d@ / out
near@p = min(n@, 0)^2
near@m = max(n@, 0)^2
bulge@ = near@p * @p.position + near@m * @m.position
depth = out - room - bulgex - bulgey - bulgez
parting = nx*vx + ny*vy + nz*vz
bead.@.force = contact(depth, parting, vx^2 + vy^2 + vz^2, n@, v@)
shell.@.force = -bead.@.force
@p.force = near@p * push(depth, parting)
@m.force = near@m * push(depth, parting)
"""
# Each bead slides in an upright lane. As in the paper, it rings the box at one point, and does not feel that.
_IN_A_BOX = """
d@ = bead.@.position - shell.@.position
v@ = bead.@.velocity - shell.@.velocity
bead.x.force = stiffness * (lane_x - dx) - damping * vx
bead.y.force = stiffness * (lane_y - dy) - damping * vy
bead.z.force = push(-dz - room, vz) - push(dz - room, -vz)
shell.@.force = -bead.@.force
wall.force = -bead.z.force
"""


class Maracas(Handheld, frozen=True, kw_only=True, tag="maracas"):
    """The hand's position is that of the shell's centre."""

    SETTLE_S: ClassVar[float] = 0.6
    RING_S: ClassVar[float] = 1.0
    FRAME_TICKS: ClassVar[int] = 10

    shape: Literal["gourd", "box"] = "gourd"
    beads: Annotated[int, Meta(ge=1, le=400)] = 60
    radius_m: Annotated[float, Meta(ge=0.025, le=0.08)] = RADIUS_M  # inside; a larger shell is lower
    restitution: Annotated[float, Meta(ge=0.3, le=0.85)] = 0.65  # of a bead's speed, after a bounce
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0  # another seed is another gourd of the same make

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        return replace(
            super().grasp(hand),
            reach=Reach((0.0, 0.0, 0.0), 0.2, "upright", hint="Move the pointer to and fro to shake it."),
            stiffness_n_per_m=HELD_KG * (2 * math.pi * GRIP_HZ) ** 2,
        )

    def build(self, start: Mapping[str, float]) -> Network:
        model = Model("maracas", rate_hz=SAMPLE_RATE_HZ)
        centre_m = np.array([start[axis] for axis in POSITION])
        shell = add_held_mass(model, "shell", centre_m, centre_m, HELD_KG, GRIP_HZ, STRENGTH_N)
        contact = springy(BEAD_KG, CONTACT_S, self.restitution) | {"friction": FRICTION}
        (self._fill_gourd if self.shape == "gourd" else self._fill_box)(model, shell, centre_m, contact)
        model.gravity()
        return network_of(model)

    def look(self, network: Network) -> Look:
        points = tuple(figure_of(network, "shell").points[0].tolist())
        return Look(
            tools=[Tool("maraca", [self._shell_mesh(), self._handle_mesh()], points=points)],
            moving=[Moving(figure_of(network, "beads"), SEED, BEAD_RADIUS_M)],
            close_up=("maraca", (0.0, 0.0, 0.0), 2 * self.radius_m),
        )

    def _fill_gourd(self, model: Model, shell: Any, centre_m: Array, contact: dict[str, float]) -> None:
        room_m, spacing_m = self.radius_m - BEAD_RADIUS_M, 2.1 * BEAD_RADIUS_M
        rise_m = spacing_m / math.sqrt(2)
        places_m = stacked_m(np.full(2, room_m), spacing_m, rise_m, int(2 * room_m / rise_m), 5e-5)
        places_m[:, 2] -= room_m
        places_m = places_m[np.linalg.norm(places_m, axis=1) < room_m][: self.beads]
        beads = model.group("beads", mass_kg=BEAD_KG, positions_m=centre_m + places_m, radius_m=BEAD_RADIUS_M)
        random = np.random.default_rng(self.seed)
        # A shell's modes are about evenly spaced.
        hz = np.interp((np.arange(GOURD_MODES) + random.random(GOURD_MODES)) / GOURD_MODES, (0, 1), GOURD_HZ)
        radiation = random.choice((-1, 1), GOURD_MODES) / np.hypot(1, (GOURD_PEAK_HZ / hz) ** 2)
        modes = self._add_modes(model, hz, GOURD_Q, random.standard_normal((len(_POLES), len(hz))), radiation)
        ends = {"bead": beads, "shell": shell} | {pole: modes[row] for row, pole in enumerate(_POLES)}
        add_element(model, "in_a_gourd", _IN_A_GOURD, ends, room=room_m, **contact)
        # Between two beads the moving mass is halved, and in a heap each has many neighbours.
        softer = contact | {"stiffness": contact["stiffness"] / 8, "damping": contact["damping"] / 4}
        add_collisions(model, beads, BEAD_RADIUS_M, **softer)

    def _fill_box(self, model: Model, shell: Any, centre_m: Array, contact: dict[str, float]) -> None:
        side, room_m = math.ceil(math.sqrt(self.beads)), self.radius_m - BEAD_RADIUS_M
        lanes_m = ((np.column_stack(np.divmod(np.arange(self.beads), side)) + 0.5) / side * 2 - 1) * room_m
        # Beads that were all alike would fly together, and sound as one.
        random = np.random.default_rng(self.seed)
        rooms_m, dampings = room_m * random.uniform(0.9, 1, self.beads), random.uniform(0.7, 1.3, self.beads)
        places_m = centre_m + np.column_stack([lanes_m, -rooms_m])
        beads = model.group("beads", mass_kg=BEAD_KG, positions_m=places_m, radius_m=BEAD_RADIUS_M)
        modes = self._add_modes(
            model, np.array(BOX_HZ), BOX_Q, np.ones((1, len(BOX_HZ))), np.full(len(BOX_HZ), BOX_RADIATION)
        )
        define(model, "in_a_box", _IN_A_BOX, ("bead", "shell", "wall"), ("room", "lane_x", "lane_y"))
        for index, (x_m, y_m) in enumerate(lanes_m):
            own = contact | {"room": rooms_m[index], "damping": dampings[index] * contact["damping"]}
            model.in_a_box(f"lane{index}", beads[index], shell, modes[0], lane_x=x_m, lane_y=y_m, **own)

    def _add_modes(self, model: Model, hz: Array, quality: float, shapes: Array, radiation: Array) -> Any:
        """A row of `shapes` for each point that beads ring."""
        hz = hz * RADIUS_M / self.radius_m
        is_kept = hz < SAMPLE_RATE_HZ / 3  # any higher is unheard, and would strain the contacts' stability
        mode_kg = max(MODE_KG, MODE_KG_A_BEAD * self.beads)
        modes = model.bank(
            "wall",
            frequencies_hz=hz[is_kept],
            decays_s=t60_of(hz[is_kept], quality),
            masses_kg=[mode_kg],
            shapes=np.vstack([shapes, radiation])[:, is_kept],
        )
        model.pickup("sound", modes[len(shapes)], reads="velocity", gain=LOUDNESS_PA_PER_N_S * mode_kg)
        return modes

    def _shell_mesh(self) -> Mesh:
        outside_m = self.radius_m + 0.001
        if self.shape == "box":
            return box((0, 0, 0), (2 * outside_m,) * 3, SHELL)
        return lathe(outside_m * circle(np.linspace(-np.pi / 2, np.pi / 2, 25))[:, :2], SHELL, 48)

    def _handle_mesh(self) -> Mesh:
        profile_mm = [
            (0, -130),
            (6, -129),
            (10, -124),
            (11, -112),
            (9, -60),
            (6, -22),
            (7, -8),
            (12, -1),
            (0, -1),
        ]
        return lathe(np.array(profile_mm) / 1000 - (0, self.radius_m), HANDLE, 24)
