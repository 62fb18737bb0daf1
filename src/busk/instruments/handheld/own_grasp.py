"""How a live hand plays a user's model, which may have been written with no hand in mind.

Inputs called x_m, y_m and z_m are the hand's position. With none of those, the hand's height drives the
model's first driven point. With no such point either, the hand is given a plectrum.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from busk.core.path import FORCE, POSITION, Column
from busk.core.reach import Reach
from busk.core.units import Array
from busk.instruments.handheld.base import Grasp
from busk.network.expression import Value, apply, evaluate, named
from busk.network.law import FOLLOW, PUSH, Law
from busk.network.network import Driven, Element, Fixed, Mass, Network, Origin, Pickup

LARGEST = 1e9  # an input may be in any unit, so only the model's own check of stability can judge it
# Shares of the stiffest link that would leave the lightest mass stable. Both are estimates.
_USUAL_LINK, _BLADE = 0.05, 0.005
_PLECTRUM = "the plectrum"  # a name with a space cannot be one of the model's own
_APART = named("a.position") - named("b.position")
_HOLD = apply("if", apply("<", abs(_APART), named("reach")), named("stiffness") * _APART, 0)
_CATCH = Law(name="plectrum", ports=("a", "b"), arguments=("stiffness", "reach"), results=(-_HOLD, _HOLD))


def own_grasp(network: Network, dots_m: Array, throw: float, hand: Mapping[str, Value]) -> Grasp:
    """`dots_m` is what is drawn of it, and `throw` is a large motion in the model's own unit."""
    x_m, y_m, z_m = center_m = (dots_m.min(axis=0) + dots_m.max(axis=0)) / 2
    radius_m, points = (
        max(float(np.linalg.norm(dots_m - center_m, axis=1).max()), 0.05),
        _driven_points(network),
    )
    columns, gain, link = {name: hand[name] for name in POSITION if name in network.inputs}, 1.0, _USUAL_LINK
    felt = partial(
        _with_forces,
        {force: points[name] for force, name in zip(FORCE, POSITION, strict=True) if name in points},
    )
    if columns:
        x_m, y_m, z_m = (
            network.inputs.get(name, at_m) for name, at_m in zip(POSITION, center_m, strict=True)
        )
    elif name := next(iter(points), ""):
        gain = (2 * abs(network.inputs[name]) or throw) / radius_m  # twice its way to where the masses rest
        columns = {name: network.inputs[name] + gain * (hand["z_m"] - z_m)}
        felt = partial(_with_forces, {FORCE[2]: points[name]})
    else:
        gain, link = throw / radius_m, _BLADE
        columns = {_PLECTRUM: throw / 4 + gain * (hand["z_m"] - z_m)}
        felt = partial(_with_plectrum, throw)
    return Grasp(
        reach=Reach((x_m, y_m, z_m), radius_m, "upright", hint="Move the pointer up and down to play it."),
        columns=columns,
        controls=tuple(
            Column(name, "an input", rest, -LARGEST, LARGEST)
            for name, rest in network.inputs.items()
            if name not in columns
        ),
        bounds_m=((-LARGEST,) * 3, (LARGEST,) * 3),
        parked_m=(x_m, y_m, z_m),
        stiffness_n_per_m=0.0
        if set(FORCE) & set(network.outputs)
        else gain * link * _stiffest_n_per_m(network),
        felt=felt,
    )


def _driven_points(network: Network) -> dict[str, int]:
    """By the input that each follows."""
    followers = [each for each in network.elements if isinstance(network.points[each.points[0]], Driven)]
    return {
        name: each.points[0] for name in network.inputs for each in followers if named(name) in each.arguments
    }


def _stiffest_n_per_m(network: Network) -> float:
    masses = list({point.mass_kg for point in network.points if isinstance(point, Mass)})
    lightest_kg = min(evaluate(masses, network.parameters | network.inputs), default=0.01)
    return float(lightest_kg * network.rate_hz**2)


def _with_forces(points: dict[str, int], network: Network) -> Network:
    if set(FORCE) & set(network.outputs):
        return network
    return replace(
        network, outputs=network.outputs | {name: [Pickup("force", at)] for name, at in points.items()}
    )


def _with_plectrum(throw: float, network: Network) -> Network:
    """It catches a point that is pushed, or else one that is heard, and lets go when it is drawn away."""
    pushed = (element.points[0] for element in network.elements if element.law is PUSH)
    heard = (
        each.point for pickups in network.outputs.values() for each in pickups if isinstance(each, Pickup)
    )
    free = (
        n
        for n in (*pushed, *heard, *range(len(network.points)))
        if not isinstance(network.points[n], Fixed | Driven)
    )
    if (caught := next(free, None)) is None:
        return network
    origin, rest = Origin(_PLECTRUM, network.name), getattr(network.points[caught], "position_m", 0.0)
    network.inputs[_PLECTRUM], tip = throw / 4, network.add(Driven(origin, rest + throw / 4))
    network.elements += [
        Element(origin, FOLLOW, (tip,), (rest + named(_PLECTRUM), rest + throw / 4)),
        Element(origin, _CATCH, (tip, caught), (_BLADE * _stiffest_n_per_m(network), throw / 10)),
    ]
    return _with_forces({FORCE[2]: tip}, network)
