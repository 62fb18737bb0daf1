"""What the maracas and the balls share: a hand's yielding grip, and spheres that bounce and rub."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from busk.compose.model import Model
from busk.core.nature import GRAVITY_M_S2
from busk.core.path import FORCE, POSITION
from busk.core.units import Array

if TYPE_CHECKING:
    from busk.network.network import Figure, Network

# A spring and a damper that only push, and Coulomb's friction. With no memory of where a contact began,
# friction is viscous at the lowest speeds, so a heap creeps where a real one would stand.
# `contact` is the force along an axis, given the normal's and the velocity's parts along that axis.
_CONTACT = """
push(depth, parting) = if(depth > 0, max(stiffness * depth - damping * parting, 0), 0)
rub(load, slip2) = min(friction * load / sqrt(max(slip2, 1e-18)), damping / 2)
slide(load, parting, speed2, n, v) = load * n - rub(load, speed2 - parting^2) * (v - parting * n)
contact(depth, parting, speed2, n, v) = slide(push(depth, parting), parting, speed2, n, v)
"""

_COLLISION = """
d@ = one.@.position - other.@.position
v@ = one.@.velocity - other.@.velocity
apart = sqrt(max(dx^2 + dy^2 + dz^2, 1e-18))
n@ = d@ / apart
pull = attraction * min(max(1 - (apart - diameter) / reach, 0), 1)
one.@.force = contact(diameter - apart, nx*vx + ny*vy + nz*vz, vx^2 + vy^2 + vz^2, n@, v@) - pull * n@
other.@.force = -one.@.force
"""

# The hand bears the tool's own weight without sagging. Past its strength it lets the tool lag.
_GRIP = """
wish@ = stiffness * (hand.@.position - tool.@.position) + damping * (hand.@.velocity - tool.@.velocity)
share = min(strength / sqrt(max(wishx^2 + wishy^2 + wishz^2, 1e-18)), 1)
tool.x.force = share * wishx
tool.y.force = share * wishy
tool.z.force = share * wishz + weight
hand.@.force = -tool.@.force
"""


def define(model: Model, name: str, equations: str, ports: Iterable[str], keys: Iterable[str]) -> None:
    """A new element, which may call the functions of `_CONTACT`. A line with an @ stands for x, y and z."""
    lines = (_CONTACT + equations).splitlines()
    text = "\n".join(line.replace("@", axis) for line in lines for axis in ("xyz" if "@" in line else "x"))
    unset: dict[str, Any] = dict.fromkeys(("stiffness", "damping", "friction", *keys), 0.0)
    model.element(name, text, ports=tuple(ports), **unset)


def add_element(model: Model, name: str, equations: str, ends: Mapping[str, Any], **values: Any) -> Any:
    """Define an element and use it at once. `ends` has the point or the group for each port."""
    define(model, name, equations, ends, values)
    return model.add(name, f"{name}_force", *ends.values(), **values)


def springy(mass_kg: float, contact_s: float, restitution: float) -> dict[str, float]:
    """The stiffness and damping with which this mass bounces off a wall in that time."""
    decay = -math.log(restitution)
    return {
        "stiffness": mass_kg * (math.pi**2 + decay**2) / contact_s**2,
        "damping": 2 * mass_kg * decay / contact_s,
    }


def add_collisions(
    model: Model,
    spheres: Any,
    radius_m: float,
    attraction_n: float = 0.0,
    reach_m: float = 0.0,
    **contact: float,
) -> None:
    """Spheres that touch attract with that force, and with none once they are `reach_m` apart."""
    values = contact | {"diameter": 2 * radius_m, "attraction": attraction_n, "reach": reach_m or radius_m}
    define(model, "collision", _COLLISION, ("one", "other"), values)
    model.collision("collisions", spheres, reach_m=2 * radius_m + (reach_m if attraction_n else 0), **values)


def add_held_mass(
    model: Model, name: str, hand_m: Array, tool_m: Array, mass_kg: float, grip_hz: float, strength_n: float
) -> Any:
    """A mass that the hand carries in a critically damped grip, with the hand's force as outputs."""
    hand = model.hand("hand", position_m=tuple(map(model.input, POSITION, hand_m)))
    tool = model.mass(name, mass_kg=mass_kg, position_m=tool_m)
    rate = 2 * math.pi * grip_hz
    add_element(
        model,
        "grip",
        _GRIP,
        {"hand": hand, "tool": tool},
        stiffness=mass_kg * rate**2,
        damping=2 * mass_kg * rate,
        strength=strength_n,
        weight=mass_kg * GRAVITY_M_S2,
    )
    for output, axis in zip(FORCE, (hand.x, hand.y, hand.z), strict=True):
        model.pickup(output, axis, reads="force")
    return tool


def stacked_m(half_m: Array, spacing_m: float, rise_m: float, n_layers: int, jitter_m: float = 0.0) -> Array:
    """Places in square layers, each in the hollows of the last, from z = 0 up, within these half widths."""
    counts = (2 * half_m / spacing_m).astype(int) + 1
    layers = []
    for layer in range(n_layers):
        x_m, y_m = (spacing_m * (np.arange(count) - (count - 1) / 2) for count in counts - layer % 2)
        layers.append(np.stack(np.meshgrid(x_m, y_m, layer * rise_m), axis=-1).reshape(-1, 3))
    places_m = np.concatenate(layers)
    return np.asarray(places_m + np.random.default_rng(0).uniform(-jitter_m, jitter_m, places_m.shape))


def figure_of(network: "Network", name: str) -> "Figure":
    return next(figure for figure in network.figures if figure.name == name)
