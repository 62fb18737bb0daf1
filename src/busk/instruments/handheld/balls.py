"""Balls in a box, and a goblet that scoops them up (after Florens et al. 1986, section II.5)."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta

from busk.compose.model import Model, network_of
from busk.core.decibels import t60_of
from busk.core.mesh import Material, Mesh
from busk.core.nature import GRAVITY_M_S2
from busk.core.path import POSITION, Column, Signals
from busk.core.pose import Pose, X, Y, Z, compose, rotate, turn
from busk.core.reach import Reach
from busk.core.shapes import box
from busk.core.units import SAMPLE_RATE_HZ, TICK_RATE_HZ, Array
from busk.instruments.handheld import goblet
from busk.instruments.handheld.base import Grasp, Handheld, Look, Moving, Tool, hand_columns
from busk.instruments.handheld.touching import (
    add_collisions,
    add_element,
    add_held_mass,
    figure_of,
    springy,
    stacked_m,
)
from busk.network.expression import Value, apply, named
from busk.network.network import Network

DENSITY_KG_PER_M3 = 2_500.0  # glass
# Far softer than glass, so that a contact lasts several samples even in a close-packed heap.
CONTACT_S, RESTITUTION = 0.007, 0.7
GOBLET_RESTITUTION = 0.3
FRICTION = 0.2  # an estimate, and low since real balls roll and these cannot
ATTRACTION_REACH = 0.5  # of a radius
GRIP_HZ, STRENGTH_N = 20.0, 40.0
# The hand gives way before it could press a ball this share of the way through a wall.
CRUSH = 0.75
HALF_BOX_M = np.array([0.21, 0.09])  # for 80 balls of this radius:
RADIUS_M = 0.018
GROWTH = 0.42  # the box's sides go as the count to this power, so that the heap also deepens a little
WALL_HEIGHT_M = 0.13  # as drawn; to a ball the walls have no top
FASTEST_M_S, FASTEST_DEG_S = 3.0, 1_000.0  # so that the goblet cannot pass a ball between two samples

# Estimates: each body's lowest and highest modes, their number and Q, and its loudness for a knock at 1 m/s.
_VOICES = {
    "goblet_knocks": (610.0, 7_000.0, 9, 350.0, 1.6),
    "box_knocks": (170.0, 2_600.0, 24, 14.0, 3.0),
    "ball_knocks": (2_800.0, 11_000.0, 24, 22.0, 1.6),
}
_BALLS = [
    Material(f"ball_{index}", color, roughness=0.3, clearcoat=1.0)
    for index, color in enumerate(("#d8483a", "#efb43c", "#3f8fd0", "#ece6da"))
]
_PANE = Material("pane", "#cfe0ea", roughness=0.1, opacity=0.06)
_WOOD = Material("wood", "#7a5638", roughness=0.55)

# A knock is a speed squared, so that those in one sample add as their energies do. A ball's own is read from
# the peak of its acceleration, since the law between two balls has no memory. Under 30 m/s^2 is no knock.
_BALL_IN_BOX = """
v@ = ball.@.velocity
speed2 = vx^2 + vy^2 + vz^2
depthx = abs(ball.x.position) + radius - half_x
depthy = abs(ball.y.position) + radius - half_y
depthz = radius - ball.z.position
side(depth, at, parting, along, v) = contact(depth, -sign(at) * parting, speed2, -sign(at) * along, v)
sides(ax, ay, v) = side(depthx, ball.x.position, vx, ax, v) + side(depthy, ball.y.position, vy, ay, v)
wall(ax, ay, az, v) = sides(ax, ay, v) + contact(depthz, vz, speed2, az, v)
touches@ = depth@ > 0
ball.x.force = if(touchesx or touchesy or touchesz, wall(1, 0, 0, vx), 0)
ball.y.force = if(touchesx or touchesy or touchesz, wall(0, 1, 0, vy), 0)
ball.z.force = if(touchesx or touchesy or touchesz, wall(0, 0, 1, vz), 0)
knock@ = if(touches@ > touches@[-1], v@^2, 0)
knock = knockx + knocky + knockz
jolt = (vx - vx[-1])^2 + (vy - vy[-1])^2 + (vz - vz[-1])^2
click = if(jolt[-1] > jolt and jolt[-1] > jolt[-2], max(jolt[-1] - (30 * dt)^2, 0), 0)
"""


class Balls(Handheld, frozen=True, kw_only=True, tag="balls"):
    """The origin is the middle of the box's floor, and the hand's position is the goblet's."""

    SETTLE_S: ClassVar[float] = 4.0  # the last ball topples at about 3 s
    RING_S: ClassVar[float] = 1.5

    count: Annotated[int, Meta(ge=1, le=100_000)] = 80
    radius_m: Annotated[float, Meta(ge=0.01, le=0.025)] = RADIUS_M
    attraction: Annotated[float, Meta(ge=0, le=30)] = 0.0  # between two that touch, in weights of a ball

    @property
    def ball_kg(self) -> float:
        return DENSITY_KG_PER_M3 * 4 / 3 * math.pi * self.radius_m**3

    @property
    def half_box_m(self) -> Array:
        fill = (self.count / 80) ** GROWTH * self.radius_m / RADIUS_M
        return np.asarray(HALF_BOX_M * max(fill, 1.0))

    def columns(self) -> tuple[Column, ...]:
        wide_m, deep_m = np.maximum(self.half_box_m, 1.0).round(2).tolist()
        return (
            *hand_columns((0, 0, 0.3), (-wide_m, -deep_m, 0), (wide_m, deep_m, 2), fastest_m_s=FASTEST_M_S),
            Column("tilt_deg", "the goblet's mouth, from up towards +x", 0, -360, 360, fastest=FASTEST_DEG_S),
            Column("roll_deg", "and then towards +y", 0, -360, 360, fastest=FASTEST_DEG_S),
        )

    def drive(self, hand: Signals) -> Signals:
        tilt_rad, roll_rad = (hand[name] * (math.pi / 180) for name in ("tilt_deg", "roll_deg"))
        level = np.cos(tilt_rad)
        return {
            **hand,
            "ux": np.sin(tilt_rad),
            "uy": level * np.sin(roll_rad),
            "uz": level * np.cos(roll_rad),
        }

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        """The goblet turns with the hand, and by the two controls besides."""
        usual, (x, y, z) = super().grasp(hand), (hand[f"up_{axis}"] for axis in "xyz")
        turns_rad = {
            "tilt_deg": apply("atan2", x, apply("sqrt", y * y + z * z)),
            "roll_deg": apply("atan2", y, z),
        }
        radius_m = float(self.half_box_m.max()) + 0.1
        hint = "Move the goblet with the pointer. Hold the button and drag sideways to scoop or pour."
        return replace(
            usual,
            reach=Reach((0.0, 0.0, 0.15), radius_m, "upright", hint=hint, tipping=("tilt_deg", 90.0)),
            columns={
                **usual.columns,
                **{name: named(name) + rad * (180 / math.pi) for name, rad in turns_rad.items()},
            },
            controls=tuple(column._replace(glide_s=0.3) for column in usual.controls),
            stiffness_n_per_m=goblet.MASS_KG * (2 * math.pi * GRIP_HZ) ** 2,
        )

    def build(self, start: Mapping[str, float]) -> Network:
        model, radius_m = Model("balls", rate_hz=TICK_RATE_HZ), self.radius_m
        contact = springy(self.ball_kg, CONTACT_S, RESTITUTION) | {"friction": FRICTION}
        strength_n = min(STRENGTH_N, CRUSH * contact["stiffness"] * radius_m)
        # A goblet that started in a wall would be shot out of it.
        hand_m = np.array([start[name] for name in POSITION])
        room_m = np.maximum(self.half_box_m - goblet.REACH_M, 0)
        cup_m = np.clip(hand_m, (*-room_m, goblet.REACH_M), (*room_m, np.inf))
        cup = add_held_mass(model, "goblet", hand_m, cup_m, goblet.MASS_KG, GRIP_HZ, strength_n)
        up = rotate(_rotation(start), Z)
        axis = {f"u{name}": model.input(f"u{name}", part) for name, part in zip("xyz", up, strict=True)}
        walls = {"half_x": self.half_box_m[0], "half_y": self.half_box_m[1]}
        places_m = self._places_m(cup_m)
        balls = model.group("balls", mass_kg=self.ball_kg, positions_m=places_m, radius_m=radius_m)
        model.gravity()
        ball = contact | {"radius": radius_m}
        in_box = add_element(model, "in_box", _BALL_IN_BOX, {"ball": balls}, **ball, **walls)
        ends = {"ball": balls, "goblet": cup}
        on_goblet = add_element(model, "on_goblet", goblet.BALL_ON_GOBLET, ends, **ball, **axis)
        heavy = springy(goblet.MASS_KG, CONTACT_S, GOBLET_RESTITUTION)
        add_element(model, "goblet_in_box", goblet.GOBLET_IN_BOX, {"goblet": cup}, **heavy, **walls, **axis)
        pull_n = self.attraction * self.ball_kg * GRAVITY_M_S2
        add_collisions(model, balls, radius_m, pull_n, ATTRACTION_REACH * radius_m, **contact)
        for name, knocks in zip(_VOICES, (on_goblet.knock, in_box.knock, in_box.click), strict=True):
            model.pickup(name, knocks)
        return network_of(model)

    def voice(self) -> Network:
        model, random, heard = Model("balls", rate_hz=SAMPLE_RATE_HZ), np.random.default_rng(0), []
        for name, (low_hz, high_hz, count, quality, loudness) in _VOICES.items():
            hz = low_hz * (high_hz / low_hz) ** ((np.arange(count) + 0.8 * random.random(count)) / count)
            body = model.bank(
                f"{name}_body",
                frequencies_hz=hz,
                decays_s=t60_of(hz, quality),
                masses_kg=np.ones(count),
                shapes=[np.ones(count), loudness * random.standard_normal(count) / math.sqrt(count)],
            )
            speed = model.input(name, 0.0) ** 0.5 * (self.radius_m / RADIUS_M) ** 1.5
            model.force(f"{name}_blow", body[0], force_n=speed * SAMPLE_RATE_HZ)
            heard.append(body[1])
        model.pickup("sound", *heard, reads="velocity")
        return network_of(model)

    def look(self, network: Network) -> Look:
        balls, cup = figure_of(network, "balls"), tuple(figure_of(network, "goblet").points[0].tolist())
        # A lump is coloured in strata, which show how it has flowed.
        order = np.arange(self.count) if self.attraction else np.random.default_rng(0).permutation(self.count)
        colours = order * len(_BALLS) // self.count
        moving = [
            Moving(
                balls._replace(name=f"balls{n}", points=balls.points[own], home_m=balls.home_m[own]),
                material,
                self.radius_m,
            )
            for n, material in enumerate(_BALLS)
            if (own := colours == n).any()
        ]
        tool = Tool("goblet", goblet.goblet_meshes(), _tilted, cup)
        return Look(
            still=self._box_meshes(), tools=[tool], moving=moving, close_up=("goblet", (0, 0, 0), 0.16)
        )

    def _places_m(self, goblet_m: Array) -> Array:
        """Lowest first, and clear of the goblet. Balls that attract start as a lump."""
        radius_m, half_m = self.radius_m, self.half_box_m - 1.1 * self.radius_m
        spacing_m, rise_m, jitter_m = 2.2 * radius_m, 1.56 * radius_m, 0.04 * radius_m
        if self.attraction:  # body-centred, which leaves room to yield: a close-packed crystal would crack
            spacing_m, rise_m, jitter_m = 4 / math.sqrt(3) * radius_m, 2 / math.sqrt(3) * radius_m, 0.0
            half_m = np.minimum(half_m, 1.2 * radius_m * self.count ** (1 / 3))
        per_layer, clear_m = len(stacked_m(half_m, spacing_m, rise_m, 2)) / 2, goblet.REACH_M + radius_m
        n_layers = math.ceil(self.count / per_layer + 2 * clear_m / rise_m) + 2
        places_m = stacked_m(half_m, spacing_m, rise_m, n_layers, jitter_m) + (radius_m + jitter_m) * Z
        return np.asarray(places_m[np.linalg.norm(places_m - goblet_m, axis=1) > clear_m][: self.count])

    def _box_meshes(self) -> list[Mesh]:
        (wide_m, deep_m), high_m, edge_m = 2 * self.half_box_m, WALL_HEIGHT_M, 0.005
        meshes = [box((0, 0, -0.008), (wide_m + 0.03, deep_m + 0.03, 0.016), _WOOD)]
        for side in (-0.5, 0.5):
            x_m, y_m = side * (wide_m + edge_m), side * (deep_m + edge_m)
            for z_m, tall_m, material in ((high_m / 2, high_m, _PANE), (high_m + edge_m / 2, edge_m, _WOOD)):
                meshes.append(box((x_m, 0, z_m), (edge_m, deep_m, tall_m), material))
                meshes.append(box((0, y_m, z_m), (wide_m + 2 * edge_m, edge_m, tall_m), material))
        return meshes


def _tilted(hand: Mapping[str, Any]) -> Pose:
    return Pose(rotation=_rotation(hand))


def _rotation(hand: Mapping[str, Any]) -> Array:
    return compose(turn(X, -np.radians(hand["roll_deg"])), turn(Y, np.radians(hand["tilt_deg"])))
