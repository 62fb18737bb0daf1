"""What is on the stage besides players and their instruments, after Esmerado, Vexo and Thalmann's model.

An object's frame has its origin under its middle, and its front towards -y.
"""

from typing import Annotated, get_args

from msgspec import Meta, Struct

from busk.core.kinds import by_kind, kind_of
from busk.instruments.piece import Angle, Position
from busk.instruments.voicing import Trim

Length = Annotated[float, Meta(ge=0.002, le=60)]
Size = tuple[Length, Length, Length]
Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]
PATH_KEY = 5  # numbers


class Thing(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="kind"):
    on: str = ""  # the object that it is a part of or lies on; or a piece or a player, to be placed from
    position_m: Position = (0.0, 0.0, 0.0)  # from that, or else in the world
    turn_deg: Angle = 0.0
    tilt_deg: Angle = 0.0  # its top leans back
    size_m: Size = (0.3, 0.3, 0.3)  # wide, deep and high
    color: Colour = "#8a6a48"
    is_a: str = ""  # a word by which skills may ask for it, besides its name and its kind
    player: str = ""  # whose it is: they prefer it to others of its kind
    portable: bool = False
    claimable: bool = True  # it serves one player at a time; else any number share it where it is
    scenery: bool = False  # nobody takes notice of it, but to walk round it
    # Keys for one that moves by itself: time_s on the take's clock, then x, y, z and turn_deg from its place.
    path: tuple[Annotated[float, Meta(ge=-20_000, le=20_000)], ...] = ()
    spin_deg_per_s: Annotated[float, Meta(ge=-720, le=720)] = 0.0

    @property
    def kind(self) -> str:
        return kind_of(self)

    @property
    def moves(self) -> bool:
        return bool(self.path or self.spin_deg_per_s)


class Group(Thing, frozen=True, kw_only=True, tag="group"):
    """Nothing but its parts."""


class Box(Thing, frozen=True, kw_only=True, tag="box"): ...


class Cylinder(Thing, frozen=True, kw_only=True, tag="cylinder"): ...


class Ball(Thing, frozen=True, kw_only=True, tag="ball"): ...


class Platform(Thing, frozen=True, kw_only=True, tag="platform"):
    """Boards to stand on. Its origin is on its top."""

    size_m: Size = (6.0, 4.0, 0.3)
    color: Colour = "#665446"
    scenery: bool = True


class Curtain(Thing, frozen=True, kw_only=True, tag="curtain"):
    size_m: Size = (4.0, 0.16, 3.0)
    color: Colour = "#4c2a2f"
    scenery: bool = True


class Door(Thing, frozen=True, kw_only=True, tag="door"):
    """A doorway. Players wait behind it, and come in through its front."""

    size_m: Size = (1.2, 0.12, 2.15)  # of the opening
    color: Colour = "#5a4330"
    scenery: bool = True


class Shelf(Thing, frozen=True, kw_only=True, tag="shelf"):
    """Books lean on its top, facing out."""

    size_m: Size = (0.75, 0.26, 0.88)
    color: Colour = "#7a5a3c"
    claimable: bool = False


class Scorebook(Thing, frozen=True, kw_only=True, tag="scorebook"):
    """Its size is as it is shut."""

    size_m: Size = (0.225, 0.012, 0.3)
    color: Colour = "#27508c"
    portable: bool = True
    file: str = ""  # the score that it holds; with none, it is a copy of whatever is played


class MusicStand(Thing, frozen=True, kw_only=True, tag="music_stand"):
    """Its height is that of its ledge. A low one is a desk, with no legs."""

    size_m: Size = (0.52, 0.05, 0.92)
    color: Colour = "#26272b"


class Lid(Thing, frozen=True, kw_only=True, tag="lid"):
    """It moves only when guided. Its origin is the middle of its hinge, which is at its back."""

    size_m: Size = (0.5, 0.35, 0.02)
    open_deg: Annotated[float, Meta(ge=0, le=180)] = 80.0
    of: str = ""  # a piano, whose own lid it is: that gives its place, its size and its angle


class Metronome(Thing, frozen=True, kw_only=True, tag="metronome"):
    """Clockwork, which runs by itself."""

    position_m: Position = (-0.8, -0.35, 0.0)
    size_m: Size = (0.115, 0.115, 0.225)
    color: Colour = "#6a3320"
    bpm: Annotated[float, Meta(ge=20, le=300)] | None = None  # else the score's, where the playing starts
    wound_s: Annotated[float, Meta(ge=0, le=20_000)] = 20_000.0  # until its spring has run down
    gain_db: Trim = 0.0


AnyThing = (
    Group
    | Box
    | Cylinder
    | Ball
    | Platform
    | Curtain
    | Door
    | Shelf
    | Scorebook
    | MusicStand
    | Lid
    | Metronome
)
Things = dict[str, AnyThing]
THINGS: dict[str, type[AnyThing]] = by_kind(*get_args(AnyThing))


class Avatar(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The user, who in `busk live` is the cursor."""

    claims: str = ""  # a piece: no player may then have its instrument
    radius_m: Annotated[float, Meta(ge=0.0001, le=10)] = 0.01
    color: Colour = "#ffd91a"


def carriers(things: Things, name: str) -> list[str]:
    """It, and then each object under it. A circle is followed once round."""
    chain = [name]
    while (name := things[name].on) in things and name not in chain:
        chain.append(name)
    return chain
