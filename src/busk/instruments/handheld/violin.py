"""Four bowed strings on a body (after Florens et al. 1986, section II.1), with a bow that truly sticks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from busk.compose.model import Model, network_of
from busk.core.path import Column, Signals
from busk.core.reach import Reach
from busk.core.units import Array
from busk.instruments.handheld import violin_strings as strings
from busk.instruments.handheld.base import Grasp, Handheld, Look, hand_columns
from busk.instruments.handheld.violin_body import ACROSS, UPRIGHT, add_body
from busk.instruments.handheld.violin_look import BRIDGE_Y_M, violin_look
from busk.instruments.handheld.violin_strings import LENGTH_M, RATE_HZ, STRINGS
from busk.instruments.looks.violin import HAIR_M, STRING_RAD
from busk.network.expression import Value, apply, named
from busk.network.network import Network

# Estimates of what a player does.
FASTEST_BOW_M_S = 5.0
LIFT_M = 0.002  # over which the hair's force fades as the bow is raised
FINGER_S, CROSSING_S = 0.008, 0.02
HIGHEST_SEMITONES = 19
WANDER_HZ = 0.83  # a vibrato is never quite regular
HAIR_N_PER_M = 250.0  # with the stick, as a live hand feels them
LANDING_S = 0.1  # before the take, so that the bow's weight does not ring the string


class Violin(Handheld, frozen=True, kw_only=True, tag="violin"):
    """With the hand at 0, the middle of the bow lies at its usual place on the string."""

    SETTLE_S: ClassVar[float] = 0.3
    RING_S: ClassVar[float] = 1.5

    torsion: bool = False  # the strings also twist under the bow
    second_polarisation: bool = False  # they also move up and down
    vibrato_hz: Annotated[float, Meta(ge=1, le=12)] = 5.8
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0  # another seed is another body of the same make

    def columns(self) -> tuple[Column, ...]:
        hand = hand_columns(
            low_m=(-HAIR_M / 2, BRIDGE_Y_M + 0.008, -0.01),
            high_m=(HAIR_M / 2, BRIDGE_Y_M + 0.08, 0.3),
            meanings=(
                "along the bow; rising is a down-bow",
                f"along the string; the bridge is at {BRIDGE_Y_M:g}",
                "the bow's height above the string",
            ),
            fastest_m_s=FASTEST_BOW_M_S,
        )
        return (
            *hand,
            Column("force_n", "the bow's force on the string", 0.9, 0.0, 5.0),
            Column("string", "1 to 4 are E, A, D and G; 1.5 bows two", 2.0, 1.0, 4.0, CROSSING_S),
            *(
                Column(
                    f"finger_{name}",
                    f"semitones above the open {name.upper()}",
                    0.0,
                    0.0,
                    HIGHEST_SEMITONES,
                    FINGER_S,
                )
                for name, *_ in STRINGS
            ),
            Column("vibrato_cents", "to either side of a stopped note", 0.0, 0.0, 60.0),
        )

    def compose(self, start: Mapping[str, float]) -> Model:
        model = Model("violin", rate_hz=RATE_HZ)
        driven = self.drive(
            {"time_s": np.zeros(1), **{name: np.array([value]) for name, value in start.items()}}
        )
        given = {name: model.input(name, signal.item()) for name, signal in driven.items()}
        body, hair = add_body(model, self.seed), model.hand("hair", position_m=given["along_m"])
        still = model.ground("still")  # in place of a motion that is left out
        strings.define_elements(model)
        bows = []
        for index, tuned in enumerate(STRINGS):
            name, stop = tuned.name, given[f"stop_{tuned.name}"]
            across = strings.add_transverse(model, name, tuned, body[ACROSS], stop).at(given["place"])
            twist = upright = still
            if self.torsion:
                twist = strings.add_torsion(model, f"{name}_twist", tuned, stop).at(given["place"])
            if self.second_polarisation:
                upright = strings.add_transverse(model, f"{name}_up", tuned, body[UPRIGHT], stop).at(
                    given["place"]
                )
            weight_n = f"weight_{name}_n * min(time / {LANDING_S}, 1)"
            bows.append(
                model.add(
                    "hair", f"{name}_bow", hair, across, twist, upright, weight_n=weight_n, seed=1000 + index
                )
            )
        model.pickup("force_x_n", hair, reads="force")
        model.pickup("force_z_n", *(bow.pressed for bow in bows))
        return model

    def build(self, start: Mapping[str, float]) -> Network:
        return network_of(self.compose(start))

    def drive(self, hand: Signals) -> Signals:
        turn = 2 * np.pi * hand["time_s"]
        swing = np.sin(self.vibrato_hz * turn + 0.5 * np.sin(WANDER_HZ * turn))
        weight_n = hand["force_n"] * np.minimum(np.maximum(1 - hand["z_m"] / LIFT_M, 0), 1)
        driven: dict[str, Array] = {"along_m": hand["x_m"], "place": (hand["y_m"] - BRIDGE_Y_M) / LENGTH_M}
        for number, (name, *_) in enumerate(STRINGS, 1):
            semitones = hand[f"finger_{name}"]
            rocked = semitones + np.minimum(semitones, 1) * swing * hand["vibrato_cents"] / 100
            driven[f"stop_{name}"] = 2.0 ** (-rocked / 12)
            driven[f"weight_{name}_n"] = weight_n * np.maximum(1 - abs(hand["string"] - number), 0)
        return driven

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        """The hair is a spring, so the force follows how low the hand is. Its roll chooses the string."""
        usual = super().grasp(hand)
        string = apply(
            "min",
            apply("max", named("string") - apply("atan2", hand["up_x"], hand["up_z"]) / STRING_RAD, 1),
            4,
        )
        pressing_n = HAIR_N_PER_M * apply("max", -hand["z_m"], 0)
        stop = sum(
            apply("max", 1 - abs(string - number), 0) * 2.0 ** (-named(f"finger_{tuned.name}") / 12)
            for number, tuned in enumerate(STRINGS, 1)
        )
        # Half of Schelleng's greatest force, with the strings' impedances as a parabola from E to G.
        place = (hand["y_m"] - BRIDGE_Y_M) / (LENGTH_M * stop)
        speaking_n = 2 * (0.18 + 0.018 * (string - 1) ** 2) * hand["speed_x_m_s"] / place
        force_n = pressing_n - named("ease") * apply("max", pressing_n - speaking_n, 0)
        ease = Column(
            "ease", "how far the wrist gives way rather than press harder than will speak", 1.0, 0.0, 1.0
        )
        return replace(
            usual,
            reach=Reach(
                (0.0, 0.0, 0.0), 0.3, "level", 0.012, -0.01, "Hold the button and drag sideways to bow."
            ),
            columns={**usual.columns, "string": string, "force_n": force_n},
            controls=(*(column for column in usual.controls if column.name != "force_n"), ease),
            bounds_m=((*usual.bounds_m[0][:2], -0.02), usual.bounds_m[1]),
            parked_m=(0.0, 0.0, 0.012),
            trails_s=0.02,  # or positions that come a little unevenly would break up the Helmholtz motion
            force_n=(0.0, 0.0, pressing_n - force_n),
            felt_n_per_pa=(0.15, 0.0, 0.0),
            stiffness_n_per_m=HAIR_N_PER_M,
        )

    def look(self, network: Network) -> Look:
        return violin_look(network)
