"""Four pairs of strings under one plectrum (after Florens et al. 1986, section II.2).

It lies on its back with its neck to the left. The strings run along x at z = 0, from the nut to the bridge
at x = 0, and swing along y, the way that the plectrum crosses them.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta

from busk.compose.model import Model, network_of
from busk.core.decibels import t60_of
from busk.core.path import Column, Signals
from busk.core.reach import Reach
from busk.core.units import Array
from busk.instruments.handheld import mandolin_look as looks
from busk.instruments.handheld.base import Grasp, Handheld, Look, Moving, Strobe, Tool, hand_columns
from busk.instruments.handheld.mandolin_elements import add_finger, define_elements
from busk.instruments.handheld.mandolin_look import LENGTH_M, N_FRETS
from busk.instruments.handheld.touching import figure_of
from busk.network.expression import Value, apply
from busk.network.network import Network


class Course(NamedTuple):
    name: str
    pitch_hz: float
    y_m: float  # of the middle of the pair
    diameter_m: float
    core_m: float  # only the core of a wound string resists bending
    decay_s: float


# Tuned in fifths from G3, with the gauges of a usual medium set. The cores and the decays are estimates.
COURSES = (
    Course("g", 195.998, -0.015, 1.02e-3, 0.43e-3, 5.0),
    Course("d", 293.665, -0.005, 0.66e-3, 0.36e-3, 4.5),
    Course("a", 440.0, 0.005, 0.38e-3, 0.38e-3, 4.0),
    Course("e", 659.255, 0.015, 0.28e-3, 0.28e-3, 3.5),
)
STEEL_KG_PER_M3, WOUND_KG_PER_M3, STEEL_PA = 7850.0, 6600.0, 2e11
HIGH_DECAY_S, HIGH_HZ = 0.9, 4000.0  # fitted to recordings of mandolins and steel-string guitars
RATE_HZ = 96_000  # at 48 kHz the top string would have too few masses to be stopped high up
MOST_TENSION = 2.0

# Estimates for a medium plectrum, damped by the fingers that hold it.
TIP_KG, TIP_DAMPING_RATIO = 6e-5, 0.7
BEND_PER_DEPTH = 0.5  # it lets go once it is bent by this share of how far it reaches below the strings

# Estimates for a small carved body: the air, the top and the back, and then modes about evenly spaced.
LOW_MODES_HZ = (205.0, 385.0, 470.0, 610.0)
HIGH_MODES_HZ, N_HIGH_MODES = (680.0, 13_000.0), 130
BODY_Q = 32.0
BODY_KG = 1.6  # of each mode, as the strings meet it across the bridge
LOW_AT_BRIDGE = (0.4, 0.9, 0.9, 1.0)
# Fitted to the same recordings.
LOW_RADIATION = (-2.0, 2.4, -1.6, 2.0)  # neighbours of opposite sign add up between their peaks
RADIATING_HZ = (280.0, 2_000.0, 8_000.0)  # it radiates little below the first, and more between the others
LOUDNESS_PA_S_PER_M = 620.0


class Mandolin(Handheld, frozen=True, kw_only=True, tag="mandolin"):
    """The hand's position is that of the plectrum's tip, were it not bent."""

    spacing_m: Annotated[float, Meta(ge=0, le=0.006)] = 0.0026  # between the two strings of a pair
    detuning_cents: Annotated[float, Meta(ge=-100, le=100)] = 4.0  # of the further string, above the nearer
    plectrum_n_per_m: Annotated[float, Meta(ge=500, le=10_000)] = 2_500.0  # a stiffer one plucks harder
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0  # another seed is another body of the same make

    def columns(self) -> tuple[Column, ...]:
        meanings = (
            "the plectrum along the strings; the bridge is at 0",
            "across the pairs, which are at -0.015 (G), -0.005, 0.005 and 0.015 (E)",
            "its tip; it misses above 0, and plucks harder the deeper it is",
        )
        return (
            *hand_columns((-0.055, -0.03, -0.0015), (-0.3, -1.0, -0.005), (-0.015, 1.0, 1.0), meanings),
            Column("tension_ratio", "of every string, to its tension when in tune", 1.0, 0.25, MOST_TENSION),
            *(
                Column(
                    f"fret_{name}",
                    f"where a finger stops the {name.upper()} pair; 0 is open",
                    0,
                    0,
                    N_FRETS,
                    0,
                )
                for name, *_ in COURSES
            ),
        )

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        hint = "Hold the button and drag across the strings."
        return replace(
            super().grasp(hand),
            reach=Reach((-0.075, 0.0, 0.0), 0.12, "level", 0.004, -0.0015, hint),
            parked_m=(-0.055, -0.03, 0.004),
            felt_n_per_pa=(0.0, 0.1, 0.0),
            stiffness_n_per_m=self.plectrum_n_per_m,
        )

    def build(self, start: Mapping[str, float]) -> Network:
        model = Model("mandolin", rate_hz=RATE_HZ)
        played = {column.name: model.input(column.name, start[column.name]) for column in self.columns()}
        define_elements(model)
        bridge, (hand, tip) = self._add_body(model), self._add_plectrum(model, played["y_m"], start["y_m"])
        for course in COURSES:
            for side in (0, 1):
                name, cells = f"{course.name}{side + 1}", _cells(course)
                tension_n = self._tension_n(course, side) * played["tension_ratio"]
                string = _add_string(model, name, course, tension_n, bridge)
                add_finger(model, string, played[f"fret_{course.name}"], cells, tension_n * cells / LENGTH_M)
                model.plectrum(
                    f"{name}_pluck",
                    hand,
                    tip,
                    string.at(1 + played["x_m"] / LENGTH_M),
                    string_y_m=self._y_m(course, side),
                    most_bend_m=BEND_PER_DEPTH * apply("max", -played["z_m"], 0),
                )
        return network_of(model)

    def look(self, network: Network) -> Look:
        strings = [(course, side) for course in COURSES for side in (0, 1)]
        fingers = [
            Tool(f"finger_{c.name}", [looks.finger()], partial(looks.stopping, c.name, c.y_m))
            for c in COURSES
        ]
        return Look(
            still=looks.instrument([self._y_m(*string) for string in strings]),
            tools=[Tool("plectrum", [looks.plectrum()]), *fingers],
            moving=[self._moving(network, *string) for string in strings],
            close_up=("", (-0.075, 0.0, 0.0), 0.06),
        )

    def _y_m(self, course: Course, side: int) -> float:
        return course.y_m + (side - 0.5) * self.spacing_m

    def _tension_n(self, course: Course, side: int) -> float:
        pitch_hz = course.pitch_hz * 2 ** ((side - 0.5) * self.detuning_cents / 1200)
        kg_per_m = _density_kg_per_m3(course) * math.pi / 4 * course.diameter_m**2
        return float(kg_per_m * (2 * LENGTH_M * pitch_hz) ** 2)

    def _add_plectrum(self, model: Model, y_m: Value, start_m: float) -> tuple[Any, Any]:
        """One tip serves every string, so one that holds it back delays it for the next."""
        hand = model.hand("hand", position_m=y_m)
        tip = model.mass("tip", mass_kg=TIP_KG, position_m=start_m)
        damping = 2 * TIP_DAMPING_RATIO * math.sqrt(self.plectrum_n_per_m * TIP_KG)
        model.spring(
            "blade", hand, tip, stiffness_n_per_m=self.plectrum_n_per_m, damping_n_s_per_m=damping, length_m=0
        )
        model.pickup("force_y_n", hand, reads="force")
        return hand, tip

    def _add_body(self, model: Model) -> Any:
        """Gives the bridge, through which each string also feels the others."""
        hz, at_bridge, radiation = body_modes(self.seed)
        body = model.bank(
            "body",
            frequencies_hz=hz,
            decays_s=t60_of(hz, BODY_Q),
            masses_kg=[BODY_KG],
            shapes=[at_bridge, radiation],
        )
        model.pickup("sound", body[1], reads="velocity", gain=LOUDNESS_PA_S_PER_M)
        return body[0]

    def _moving(self, network: Network, course: Course, side: int) -> Moving:
        figure = figure_of(network, f"{course.name}{side + 1}")
        # Near the bridge, since a finger may have stilled the rest.
        strobe = Strobe(int(figure.points[round(0.88 * len(figure.points)), 2]), partial(_pitch_hz, course))
        return looks.string(figure, self._y_m(course, side), course.diameter_m, course.core_m, strobe)


def _pitch_hz(course: Course, hand: Signals) -> Array:
    stopped_hz = course.pitch_hz * 2 ** (hand[f"fret_{course.name}"] / 12)
    return np.asarray(stopped_hz * np.sqrt(hand["tension_ratio"]))


def body_modes(seed: int) -> tuple[Array, Array, Array]:
    """Their frequencies, and their shapes at the bridge and at a listener."""
    random = np.random.default_rng(seed)
    shares = (np.arange(N_HIGH_MODES) + random.random(N_HIGH_MODES)) / N_HIGH_MODES
    hz = np.concatenate([LOW_MODES_HZ, np.interp(shares, (0, 1), HIGH_MODES_HZ)])
    at_bridge = random.uniform(0.6, 1.3, len(hz))
    radiation = random.choice((-1, 1), len(hz)) * _radiation(hz)
    at_bridge[: len(LOW_MODES_HZ)], radiation[: len(LOW_MODES_HZ)] = LOW_AT_BRIDGE, LOW_RADIATION
    return hz, at_bridge, radiation


def _add_string(model: Model, name: str, course: Course, tension_n: Value, bridge: Any) -> Any:
    return model.stiff_string(
        name,
        length_m=LENGTH_M,
        diameter_m=course.diameter_m,
        tension_n=tension_n,
        density_kg_per_m3=_density_kg_per_m3(course),
        young_modulus_pa=STEEL_PA * (course.core_m / course.diameter_m) ** 4,
        decay_s=course.decay_s,
        high_decay_s=HIGH_DECAY_S,
        high_decay_hz=HIGH_HZ,
        masses=_cells(course) - 1,
        end=bridge,
    )


def _density_kg_per_m3(course: Course) -> float:
    return WOUND_KG_PER_M3 if course.core_m < course.diameter_m else STEEL_KG_PER_M3


def _cells(course: Course) -> int:
    """As many as are stable at the greatest tension, with room for detuning, bending and a finger's pad."""
    return min(math.floor(0.85 * RATE_HZ / (2 * course.pitch_hz * math.sqrt(MOST_TENSION))), 94)


def _radiation(hz: Array) -> Array:
    low, middle, high = RADIATING_HZ
    return np.asarray(np.hypot(1, hz / middle) / np.hypot(1, (low / hz) ** 2) / np.hypot(1, (hz / high) ** 2))
