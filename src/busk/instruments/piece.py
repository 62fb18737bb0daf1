"""What every piece of a scene declares: its parameters, its shape to a tool, and where to hit it.

A piece's frame has its origin at the centre of the playing surface (a cymbal: of the plane of its
edge), z along the surface's normal, and -y towards the player.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from busk.core.units import Array, Vector

if TYPE_CHECKING:
    from busk.physics.parts import Parts

# Which part of the tool meets the piece: the stick's bead, its shoulder on an edge, bead and shaft
# together, the shaft on the far hoop with the hand resting on the head, or a pedal's linkage. A "dead"
# bead stays on the piece and damps it, and one that is to "scrape" is drawn across to the mirror-image place.
Touch = Literal["tip", "shoulder", "rimshot", "cross", "pedal", "dead", "scrape"]

Coordinate = Annotated[float, Meta(ge=-100, le=100)]
Position = tuple[Coordinate, Coordinate, Coordinate]
Angle = Annotated[float, Meta(ge=-360, le=360)]
Share = Annotated[float, Meta(ge=0, le=1)]
Fraction = Annotated[float, Meta(ge=-1, le=1)]

BEAD_RADIUS_M = 0.005
SHAFT_RADIUS_M = 0.006  # between the shoulder and the grip


class HitPoint(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A place to strike."""

    at: tuple[Fraction, Fraction] = (0.0, 0.0)  # in radii: to the player's right, and away from them
    touch: Touch = "tip"
    notes: tuple[Annotated[int, Meta(ge=0, le=127)], ...] = ()  # MIDI notes that always come here


@dataclass(frozen=True, kw_only=True, eq=False)
class Face:
    """A piece as a stick meets it: a surface of revolution with a circular edge."""

    radii_m: Array  # (n,), from 0 to the edge
    heights_m: Array  # (n,)
    rim_height_m: float  # of the top of a drum's hoop, or of a cymbal's edge
    depth_m: float  # of the solid below the surface, which a stick must go around
    tool_radius_m: float = BEAD_RADIUS_M  # of the end that strikes it
    half_m: tuple[float, float] = (0.0, 0.0)  # if not 0, the face is cut to this far along x and y
    ridge_m: float = 0.0  # if not 0, from one ridge to the next along x

    @property
    def radius_m(self) -> float:
        return float(self.radii_m[-1])

    def height_m(self, radius_m: float) -> float:
        return float(np.interp(radius_m, self.radii_m, self.heights_m))


@dataclass(frozen=True, kw_only=True)
class Swing:
    """A plate that rocks on the felts of its stand."""

    pivot_height_m: float
    inertia_kg_m2: float
    frequency_hz: float
    damping_ratio: float


@dataclass(frozen=True, kw_only=True)
class Pedal:
    """A footboard and its linkage, which move as one with the foot that is on them."""

    name: str  # within the piece
    is_main: bool  # for the foot on the kick's side; else for the foot on the hi-hat's
    offset_m: tuple[float, float]  # of the foot's ball on the floor plan, from the piece, in its heading
    ratio: float  # travel of the beater or the plate, over that of the foot
    travel_m: float  # of the foot, from rest to contact
    spring_n_per_m: float  # the return spring, as the foot feels it
    lifts_piece: bool = False  # the piece itself rises with the board, as a hi-hat's top plate does


class Compass(NamedTuple):
    """What one player can take on with an instrument, for a band's casting."""

    pitches: frozenset[int]  # as in MIDI; those of the drum map, if it is not pitched
    voices: int = 1  # how many notes are comfortably struck at once
    is_held: bool = False  # a note lasts as long as the player keeps at it
    fastest_hz: float = 12.0  # from one note or chord to the next
    is_pitched: bool = True


class Piece(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="kind"):
    """Anything placed in a scene. Its fields are the keys of its table, and the names that `--set` takes."""

    on: str = ""  # the piece or stand that carries it; else it has a stand of its own
    position_m: Position = (0.0, 0.0, 0.0)  # from its carrier's position, or else from its player's
    tilt_deg: Angle = 0.0  # towards the player
    turn_deg: Angle = 0.0  # anticlockwise from facing the player
    hand_priority: Share = 0.5  # 1 is the lead hand, 0 the other
    player: str = ""  # whose it is; else the first player's
    claimable: bool = True  # by other players, if they come first
    hit_points: dict[str, HitPoint] = {}

    def face(self) -> Face | None:
        """None for what no stick meets as one surface, such as a stand or a piano."""
        return None

    def compass(self) -> Compass | None:
        """None for a drum, whose hit points say which notes it takes."""
        return None

    def swing(self) -> Swing | None:
        """None for what is held rigidly."""
        return None

    def pedals(self) -> tuple[Pedal, ...]:
        return ()

    def usual_hit_points(self) -> dict[str, HitPoint]:
        """Each becomes the target PIECE_NAME. A scene's `hit_points` add to them, or replace them."""
        return {}

    def all_hit_points(self) -> dict[str, HitPoint]:
        return self.usual_hit_points() | self.hit_points

    def build(self, parts: "Parts") -> None:
        """Declare the resonators, the surfaces that tools touch, and the pickup."""

    def tip_at_contact_m(self, point: HitPoint) -> Vector:
        """Where the centre of the stick's bead is when `point` sounds, in the piece's frame."""
        face = self.face()
        if face is None:
            return (0.0, 0.0, 0.0)
        x_m, y_m = (share * face.radius_m for share in point.at)
        radius_m = float(np.hypot(x_m, y_m))
        if point.touch == "cross":  # the bead overhangs the hoop
            out = (face.radius_m + 0.08) / max(radius_m, 1e-9)
            return (x_m * out, y_m * out, face.rim_height_m + 0.008)
        clear_m = 0.007 if point.touch == "shoulder" else 0.0
        return (x_m, y_m, face.height_m(radius_m) + face.tool_radius_m + clear_m)


class Stand(Piece, frozen=True, kw_only=True, tag="stand"):
    """Hardware that carries other pieces, and moves them all when it is moved."""
