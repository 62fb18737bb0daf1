"""A user's own model, whose inputs a hand's path drives."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from busk.compose.load import load_network
from busk.core.errors import BuskError
from busk.core.path import FORCE, POSITION, Column
from busk.core.reach import Reach
from busk.instruments.handheld.base import Grasp, Handheld, Look
from busk.instruments.handheld.plain_look import dress
from busk.network.expression import Value, named
from busk.network.figures import is_in_space, is_joined
from busk.network.layout import all_figures
from busk.network.network import Driven, Mass, Network, Pickup

_LARGEST = 1e9  # an input may be in any unit, so only the model's own check of stability can judge it


class HeldModel(Handheld, frozen=True, kw_only=True, tag="held_model"):
    file: str = ""  # beside the scene, or a name in the library
    # How much larger the motion of its strings and surfaces is drawn.
    magnify: Annotated[float, Meta(gt=0, le=1e9)] = 1.0
    parameters: dict[str, float] = field(default_factory=dict)  # the model's own

    def columns(self) -> tuple[Column, ...]:
        inputs = self.build({}).inputs
        if not inputs:
            raise BuskError(f'{self.file} has no input for a hand to drive. Add one, as in "input x_m".')
        return tuple(Column(name, "an input", rest, -_LARGEST, _LARGEST) for name, rest in inputs.items())

    def build(self, start: Mapping[str, float]) -> Network:
        if not self.file:
            raise BuskError('A held_model has no file. Name one in its table, as in file = "my.model".')
        return load_network(self.file, overrides={**self.parameters, **start})

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        """Inputs called x_m, y_m and z_m are the hand's. With none, its height drives the first position."""
        network = self.build({})
        dots_m = np.concatenate(
            [np.zeros((1, 3)), *(each.figure.home_m for each in self.look(network).moving)]
        )
        x_m, y_m, z_m = center_m = (dots_m.min(axis=0) + dots_m.max(axis=0)) / 2
        radius_m = max(float(np.linalg.norm(dots_m - center_m, axis=1).max()), 0.05)
        columns, gain = {name: hand[name] for name in POSITION if name in network.inputs}, 1.0
        points = _driven_points(network)
        felt = {force: points[name] for force, name in zip(FORCE, POSITION, strict=True) if name in points}
        if columns:
            x_m, y_m, z_m = (
                network.inputs.get(name, at_m) for name, at_m in zip(POSITION, center_m, strict=True)
            )
        elif name := next(iter({**points, **network.inputs}), ""):
            gain = _throw(network, name) / radius_m
            columns, felt = (
                {name: network.inputs[name] + gain * (hand["z_m"] - z_m)},
                {FORCE[2]: points[name]} if points else {},
            )
        added = {
            name: [Pickup("force", point)]
            for name, point in felt.items()
            if not set(FORCE) & set(network.outputs)
        }
        # No link can be stiffer than this and leave the lightest mass stable.
        stiffest_n_per_m = (
            min(
                (p.mass_kg for p in network.points if isinstance(p, Mass) and isinstance(p.mass_kg, float)),
                default=0,
            )
            * network.rate_hz**2
        )
        return Grasp(
            reach=Reach(
                (x_m, y_m, z_m), radius_m, "upright", hint="Move the pointer up and down to drive it."
            ),
            columns=columns,
            controls=tuple(
                Column(n, "an input", rest, -_LARGEST, _LARGEST)
                for n, rest in network.inputs.items()
                if n not in columns
            ),
            bounds_m=((-_LARGEST,) * 3, (_LARGEST,) * 3),
            parked_m=(x_m, y_m, z_m),
            stiffness_n_per_m=gain * stiffest_n_per_m / 20 if added else 0.0,
            felt=lambda built: replace(built, outputs={**built.outputs, **added}),  # type: ignore[dict-item]
        )

    def look(self, network: Network) -> Look:
        figures = [figure for figure in all_figures(network) if len(figure.points)]
        start_m = np.array([getattr(point, "position_m", 0.0) for point in network.points])
        moving = []
        for part in dress(figures, [figure.home_m + start_m[figure.points] for figure in figures]):
            whole = figures[part.figure]
            vibrates = is_joined(whole)[part.dots].any() and not is_in_space(whole)
            moving.append(replace(part.moving, magnify=self.magnify if vibrates else 1.0))
        return Look(moving=moving)


def _driven_points(network: Network) -> dict[str, int]:
    """By the input that each follows."""
    return {
        name: element.points[0]
        for name in network.inputs
        for element in network.elements
        if isinstance(network.points[element.points[0]], Driven) and named(name) in element.arguments
    }


def _throw(network: Network, name: str) -> float:
    """How far an input goes to each side: twice its way to 0, where a model's own masses usually rest."""
    is_in_metres = name.endswith("_m")
    return 2 * abs(network.inputs[name]) or (0.01 if is_in_metres else 1.0)
