"""A scene as its file has it: players, pieces and the listener."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta, Struct

from busk.body.physique import HAND_SPAN_M, HEIGHT_M, MASS_KG
from busk.core.techniques import Dynamic, MalletGrip, MalletStroke, Spot
from busk.instruments.handheld.base import Handheld
from busk.instruments.piece import Angle, Piece, Position, Share
from busk.instruments.timpani import Mallet, MalletWidth
from busk.scene.objects import Avatar, Scorebook, Things

FORMAT_VERSION = 1
MOST_OCTAVES = 5  # by which a band moves a part


class Musician(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """With no turn they face +y, with +x to their right."""

    position_m: Position = (0.0, 0.0, 0.0)  # the floor under them
    turn_deg: Angle = 0.0
    lead: Literal["auto", "right", "left"] = "auto"  # the hand that starts a run; "auto" follows the set-up
    part: str = ""  # the part of the score that they play; the first player takes what is left
    gain_db: Annotated[float, Meta(ge=-60, le=40)] = 0.0  # their fader in the mix
    # Feedback at each joint, for each unit of its inertia: a natural frequency squared, and its damping.
    joint_stiffness_per_s2: Annotated[float, Meta(ge=25, le=40_000)] = 3600.0
    joint_damping_per_s: Annotated[float, Meta(ge=1, le=400)] = 120.0
    strength: Annotated[float, Meta(ge=0.05, le=3)] = 1.0  # scales every joint's torque limit
    height_m: Annotated[float, Meta(ge=1.5, le=2.05)] = HEIGHT_M
    mass_kg: Annotated[float, Meta(ge=35, le=150)] = MASS_KG
    tremor: Annotated[float, Meta(ge=0, le=0.2)] = 0.0  # noise in the arms' torques, over their limits
    # How much they sway, nod and breathe. Unless given it is 1, or 0 if their arms have springs of their own.
    liveliness: Annotated[float, Meta(ge=0, le=2)] | None = None
    figure: str = ""  # a file of H-Anim or a rigged GLB, whose size then overrules the height and the lengths
    look: dict[str, str] = {}  # of busk's own figure: `body/wardrobe.py` has the keys
    bones: dict[str, str] = {}  # its names for busk's bones, where busk cannot tell
    lengths_m: dict[str, float] = {}  # of limbs, where they do not follow the height
    masses_kg: dict[str, float] = {}
    # For joints of the arms, in place of the feedback above: `body/impedance.py` has the keys.
    stiffness_n_m_per_rad: dict[str, float] = {}
    damping_n_m_s_per_rad: dict[str, float] = {}
    # Their mind.
    wants: str = ""  # of one who brings no instrument: a piece, or a kind of piece, to claim
    absent: bool = False  # they do not come, and their instrument is free
    book: str = ""  # the scorebook that they must have; else any that holds the piece
    skills: dict[str, Share] = {}  # levels, by name. The built-in ones are otherwise 1
    memory: str = ""  # a .mind file, whose levels overrule those
    days_away: Annotated[float, Meta(ge=0, le=36_500)] = 0.0  # since they last played
    practice_h: Annotated[float, Meta(ge=0, le=100_000)] = 0.0  # after those days, and before this take
    sight_m: Annotated[float, Meta(ge=1, le=100)] = 25.0  # the radius within which they notice things
    memory_s: Annotated[float, Meta(ge=0, le=3600)] = 60.0  # how long they remember where a thing was
    patience_s: Annotated[float, Meta(ge=0, le=300)] = 30.0  # how long they look for each thing
    arrives_s: Annotated[float, Meta(ge=0, le=300)] = 0.0  # when they reach the door


class Player(Musician, frozen=True, kw_only=True):
    """A seated drummer."""

    seat_height_m: Annotated[float, Meta(ge=0.35, le=0.75)] = 0.55
    # "left" mirrors the kit and the player; "open" keeps the kit and gives the hi-hat to the left hand.
    setup: Literal["right", "left", "open"] = "right"
    grip: Literal["matched", "traditional"] = "matched"


class Timpanist(Musician, frozen=True, kw_only=True):
    """One who stands at kettledrums. A note's own grip, stroke, spot or dynamic overrules theirs."""

    setup: Literal["right", "left"] = "right"  # the side of the high drums
    grip: MalletGrip = "french"
    stroke: MalletStroke = "legato"
    spot: Spot = "third"
    dynamic: Literal["written", Dynamic] = "written"
    manner: str = ""  # a file of strokes that were cut from captures, or a capture; else the built-in strokes
    mallet_hardness: Share = 0.5
    mallet_width_m: MalletWidth = Mallet.width_m  # of the felt's contact
    mallet_exponent: Annotated[float, Meta(ge=1.5, le=4)] = Mallet.exponent
    excitation: Literal["contact", "adsr"] = "contact"  # "adsr" is one-way: the head does not push back
    mapping: dict[str, str | float] = {}  # from a sound parameter to an expression of the blow's gesture

    def mallet(self) -> Mallet:
        return Mallet(
            hardness=self.mallet_hardness,
            width_m=self.mallet_width_m,
            exponent=self.mallet_exponent,
            is_one_way=self.excitation == "adsr",
        )


class Pianist(Musician, frozen=True, kw_only=True):
    """One who sits at a piano."""

    seat_height_m: Annotated[float, Meta(ge=0.35, le=0.75)] = 0.49
    # From the thumb's tip to the little finger's, spread wide. An octave takes 0.19, and a tenth 0.23.
    hand_span_m: Annotated[float, Meta(ge=0.15, le=0.28)] = HAND_SPAN_M
    rules: str = ""  # a TOML file of textbook fingerings, which come before the bundled ones
    expression: Annotated[float, Meta(ge=0, le=2)] = 1.0  # how far a notated score is voiced and phrased
    rubato: Share = 0.0  # how freely a notated score's time is bent


class StringPlayer(Musician, frozen=True, kw_only=True):
    """One who bows or plucks. A cellist sits, and the others stand."""

    seat_height_m: Annotated[float, Meta(ge=0.35, le=0.75)] = 0.47
    hand_span_m: Annotated[float, Meta(ge=0.18, le=0.28)] = HAND_SPAN_M  # as for a pianist
    vibrato_cents: Annotated[float, Meta(ge=0, le=50)] = 16.0  # to either side of a long bowed note


class Percussionist(Musician, frozen=True, kw_only=True):
    """One who stands at hand percussion."""

    tool: Literal["sticks", "hands"] = "sticks"


class BarPlayer(Musician, frozen=True, kw_only=True):
    """One who stands at a keyboard of bars, with two mallets."""

    roll_from_s: Annotated[float, Meta(ge=0, le=60)] = 0.7  # a marimba's longer notes are rolled; 0 for none
    spreads_chords: bool = True  # a chord's third and fourth notes are struck just before it, or left out


class ShakerPlayer(Musician, frozen=True, kw_only=True):
    """One who stands with a shaker in one hand or in each."""


Stander = Percussionist | BarPlayer | ShakerPlayer  # besides a timpanist
AnyPlayer = Player | Timpanist | Pianist | StringPlayer | Stander


class Listener(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    position_m: Position = (0.0, -0.1, 1.35)  # the drummer's ears
    turn_deg: Angle = 0.0  # with none, facing +y
    gain_db: Annotated[float, Meta(ge=-60, le=24)] = 0.0
    room: Annotated[float, Meta(ge=0, le=4)] = 1.0  # the level of the room's reflections; 0 is dry
    reverb_s: Annotated[float, Meta(ge=0.2, le=3)] = 0.45  # the time in which those fall by 60 dB
    auto_gain: bool = True  # a soloist's fader is set from the whole score, if that is long enough
    # Keys for one who moves, each of five numbers: time_s on the take's clock, x, y, z, turn_deg.
    path: tuple[Annotated[float, Meta(ge=-20_000, le=20_000)], ...] = ()


class Role(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Who plays a part in a band."""

    players: tuple[str, ...] = ()  # of the scene, or instruments to hire; with none, the part is left out
    # To move it by; else as suits its players.
    octaves: Annotated[int, Meta(ge=-MOST_OCTAVES, le=MOST_OCTAVES)] | None = None


@dataclass(frozen=True, kw_only=True)
class Scene:
    name: str  # the bundled scene's name or the file's path, for messages
    players: dict[str, AnyPlayer]
    pieces: dict[str, Piece]
    listener: Listener
    # An instrument that follows a hand's path. A scene has one of these, or else players and their pieces.
    handheld: dict[str, Handheld] = field(default_factory=dict)
    # Players who must claim another's instrument.
    visitors: dict[str, AnyPlayer] = field(default_factory=dict)
    objects: Things = field(default_factory=dict)
    avatar: Avatar = field(default_factory=Avatar)
    casting: dict[str, Role] | None = None  # by part. A scene that has one is a band, and hires whom it lacks
    deferred: dict[str, object] = field(default_factory=dict)  # overrides for those who are yet to be hired

    @property
    def open_book(self) -> str:
        """The one whose score is played: the first that a player asks for, or else the first with a file."""
        books = [name for name, each in self.objects.items() if isinstance(each, Scorebook) and each.file]
        asked = [each.book for each in (self.players | self.visitors).values() if each.book in books]
        return next(iter(asked or books), "")
