"""What an instrument that follows a hand's path declares: its columns, its model and its looks.

Its frame is the scene's: metres, with +x to the player's right, +y ahead and +z up.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct

from busk.core.mesh import Material, Mesh
from busk.core.path import POSITION, Column, Signals
from busk.core.pose import Pose
from busk.core.reach import Reach
from busk.core.units import Array, Vector

if TYPE_CHECKING:
    from busk.network.expression import Value
    from busk.network.network import Figure, Network

FASTEST_HAND_M_S = 20.0  # an estimate, well over a drummer's wrist and under a pitcher's


def hand_columns(
    rest_m: Vector = (0.0, 0.0, 0.0),
    low_m: Vector = (-2.0, -2.0, -2.0),
    high_m: Vector = (2.0, 2.0, 2.0),
    meanings: tuple[str, str, str] = ("the hand, to the right", "the hand, ahead", "the hand, up"),
    fastest_m_s: float = FASTEST_HAND_M_S,
) -> tuple[Column, ...]:
    return tuple(
        Column(*each, fastest=fastest_m_s)
        for each in zip(POSITION, meanings, rest_m, low_m, high_m, strict=True)
    )


def at_hand(hand: Signals) -> Pose:
    """Upright, wherever the hand is."""
    return Pose(np.column_stack([hand[name] for name in POSITION]))


@dataclass(frozen=True, eq=False)
class Tool:
    """A rigid thing that the path moves: a bow, a plectrum, a stopping finger."""

    name: str
    meshes: list[Mesh]
    pose: Callable[[Signals], Pose] = at_hand  # its position and rotation may each be one or (n, ...)
    # For a tool in a yielding grip: the network's points that are its true position, in place of the pose's.
    points: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Strobe:
    """Shows a vibration slowed to about a cycle a second, by catching it a little later in each frame.

    The flashes lock to the real motion of one point, so the frequency need only be right to a semitone or so.
    """

    point: int  # of the network: one that moves with the fundamental at every pitch
    frequency_hz: Callable[[Signals], Array | float]


@dataclass(frozen=True, eq=False)
class Moving:
    """Points of the model, drawn as they were simulated: lines as wires, and lone dots as balls."""

    figure: "Figure"
    material: Material
    radius_m: float  # of the wire or of a ball
    magnify: float = 1.0  # each dot is at its home, plus this times the positions of its points
    strobe: Strobe | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Look:
    still: list[Mesh] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    moving: list[Moving] = field(default_factory=list)
    # The page's close view: a ball with this centre and radius, in the frame of the tool that it names, or
    # with "" in the scene's.
    close_up: tuple[str, Vector, float] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Grasp:
    """How a live hand plays an instrument."""

    reach: Reach
    columns: Mapping[str, "Value"]  # those that follow from the hand and the controls
    controls: tuple[Column, ...]  # set from outside. One that has a column's name is that column.
    bounds_m: tuple[Vector, Vector]  # within which the hand is kept
    parked_m: Vector  # where it is while nobody holds the tool
    fastest_m_s: float = FASTEST_HAND_M_S
    trails_s: float = 0.0  # the tool follows the hand's x this far behind, as a critically damped mass
    force_n: tuple["Value", "Value", "Value"] = (0.0, 0.0, 0.0)  # felt besides the model's own
    # The body's vibration, which the other hand would feel, for each pascal that it sounds. An estimate.
    felt_n_per_pa: Vector = (0.0, 0.0, 0.0)
    stiffness_n_per_m: float = 0.0  # the most that the hand meets
    felt: Callable[["Network"], "Network"] = lambda network: network  # may add outputs of force


class Handheld(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="kind"):
    """Its fields are the keys of its table in a scene, and the names that `--set` takes."""

    SETTLE_S: ClassVar[float] = 0.0  # simulated before the take starts, with the hand still
    RING_S: ClassVar[float] = 2.5  # after the path's last key
    FRAME_TICKS: ClassVar[int] = 20  # between the pictures that are kept

    gain_db: Annotated[float, Meta(ge=-60, le=24)] = 0.0

    def columns(self) -> tuple[Column, ...]:
        """The hand's position first, then the instrument's own controls."""
        return hand_columns()

    def build(self, start: Mapping[str, float]) -> "Network":
        """The model, at rest with each column at its value in `start`. Its rate is whole kilohertz.

        The outputs `force_x_n`, `force_y_n` and `force_z_n` are the force on the hand, and are 0 if missing.
        Every other output is sound, in pascals at 1 m; the mixer's full scale is 20 Pa.
        """
        raise NotImplementedError

    def drive(self, hand: Signals) -> Signals:
        """The model's inputs by name, each sample from the same sample of the columns and `time_s` alone.

        A name that is one of the model's parameters sets it once a frame. Any other name is ignored.
        """
        return hand

    def voice(self) -> "Network | None":
        """For a model at 1 kHz, which cannot sound: another at 48 kHz, which it rings and does not feel.

        Each of its inputs is named after one of the model's outputs, and has that value for one sample of
        each tick. Its own outputs are then the only sound.
        """
        return None

    def look(self, network: "Network") -> Look:
        return Look()

    def grasp(self, hand: Mapping[str, "Value"]) -> Grasp:
        """`hand` has expressions for x_m, y_m and z_m; up_x, up_y and up_z; speed_x_m_s and time_s.

        `drive` is then given expressions too, so it may use only arithmetic and NumPy's plain functions.
        """
        x, y, z, *controls = self.columns()
        return Grasp(
            reach=Reach((x.rest, y.rest, z.rest), 0.25, "upright", hint="Move the pointer to move it."),
            columns={name: hand[name] for name in POSITION},
            controls=tuple(controls),
            bounds_m=((x.low, y.low, z.low), (x.high, y.high, z.high)),
            parked_m=(x.rest, y.rest, z.rest),
            fastest_m_s=x.fastest,
        )
