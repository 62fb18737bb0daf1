"""What a simulation leaves behind, on one clock. Every writer reads this."""

from dataclasses import dataclass, field

import numpy as np

from busk.body.skeleton import Skeleton
from busk.core.mesh import Mesh
from busk.core.path import HandPath
from busk.core.pose import Pose
from busk.core.units import SAMPLE_RATE_HZ, Array, Limb
from busk.engine.live.edits import Cursor
from busk.instruments.handheld.base import Look
from busk.rigid.solids import Solid
from busk.scene.show import Show
from busk.scene.station import Station


@dataclass(frozen=True, kw_only=True, slots=True)
class StringSound:
    """What a bow or a plectrum began on a string."""

    course: int  # from 0 on the bass side
    stop: float  # semitones above the open string, by the length that sounded
    is_muted: bool
    bowed_s: float  # how long the bow kept it going; 0 if it was plucked
    settling_s: float | None  # until it was in Helmholtz motion, if it ever was


@dataclass(frozen=True, kw_only=True, slots=True)
class Contact:
    """A tool landing on a piece, as measured in the simulation."""

    time_s: float
    limb: Limb
    piece: str
    speed_m_s: float  # of the stick's tip, the beater or the hi-hat's plate, along the surface's normal
    local_m: Array  # (3,) where the tip was, in the frame of the piece as it swung; a foot: of its pedal
    rebound_m_s: float = 0.0  # of the part that touched, as it left
    angle_deg: float = 0.0  # at which the shaft pointed down at the surface; 0 for a pedal
    peak_force_n: float = 0.0
    # At a piano the contact is a hammer's on its strings, and the place is that of the finger that threw it.
    pitch: int = 0
    finger: int = 0  # 1 the thumb to 5
    # On a string, the contact is its release or its first slip, and the place is from the note's target.
    string: StringSound | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class StringMotion:
    held: Pose  # (n_frames,) the instrument, in its player's frame
    frog_m: Array  # (n_frames, 3) where the hair leaves the frog, in the instrument's frame
    bow_rad: Array  # (n_frames,) the hair's slope, rising to the frog
    tuck: Array  # (n_frames,) 0 with the bow at the strings, to 1 with it gathered into the palm
    lengths: Array  # (n_frames, n_courses) the share of each that sounds
    waves_m_s: Array  # (n_frames, n_courses) the root mean square of its waves' speed
    lowered: Array | None = None  # (n_frames,) 1 with the bow taken right away; 0 if left out


@dataclass(frozen=True, kw_only=True, eq=False)
class PianoMotion:
    """Each is a share of its travel, from 0 at rest to 1."""

    keys: Array  # (n_frames, 88) down to the bed
    hammers: Array  # (n_frames, 88) up to the strings
    dampers: Array  # (n_frames, 88) clear of the strings
    pedals: Array  # (n_frames, 3) down, in the order of PIANO_PEDALS


@dataclass(frozen=True, kw_only=True, eq=False)
class Performance:
    """How a player and their pieces moved: a frame at every contact, and 100 or 250 more a second.

    Every array in it, however deep in dicts and dataclasses, has a row for each frame, and every list is of
    events. That is how spans are joined and stored. Only `station` and `skeleton` are otherwise.
    """

    station: Station
    skeleton: Skeleton
    contacts: list[Contact]
    time_s: Array  # (n_frames,) rising
    root_position_m: Array  # (n_frames, 3) the pelvis joint, in the world
    bone_rotation: dict[str, Array]  # (n_frames, 4) from the parent's axes; the pelvis's from the world's
    # Those down to `tuning` are of one who holds sticks.
    stick_angle_rad: dict[Limb, Array] = field(default_factory=dict)  # (n_frames,) positive lifts the tip
    hand_opening: dict[Limb, Array] = field(default_factory=dict)  # (n_frames,) 1 flat, for a cross-stick
    hand_pinch: dict[Limb, Array] = field(default_factory=dict)  # (n_frames,) 1 holding a cymbal's edge
    # (n_frames, 2) by piece: a rotation vector in its x and y, about its pivot
    swing_rad: dict[str, Array] = field(default_factory=dict)
    # (n_frames,) by pedal: of the board over its contact, up to its travel
    pedal_height_m: dict[str, Array] = field(default_factory=dict)
    # (n_frames,) as in a gesture; 0 if left out
    thumb_up_rad: dict[Limb, Array] = field(default_factory=dict)
    # (n_frames,) by kettledrum: its pedal, from 0 to 1
    tuning: dict[str, Array] = field(default_factory=dict)
    joint_names: tuple[str, ...] = ()
    angle_rad: Array = field(default_factory=lambda: np.empty((0, 0)))  # (n_frames, n_joints)
    torque_n_m: Array = field(default_factory=lambda: np.empty((0, 0)))  # of the muscles; 0 if kinematic
    piano: PianoMotion | None = None
    strings: StringMotion | None = None

    @classmethod
    def empty(cls, station: Station) -> "Performance":
        """One frame, in which nothing is posed."""
        return cls(
            station=station,
            skeleton=station.physique.skeleton,
            contacts=[],
            time_s=np.zeros(1),
            root_position_m=station.pose.position_m[None],
            bone_rotation={},
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Handling:
    """How an instrument that follows a hand moved, and what the hand felt."""

    name: str
    path: HandPath
    force_n: Array  # (n_ticks, 3) on the hand, averaged over each tick
    look: Look
    time_s: Array  # (n_frames,) rising
    shots_m: list[Array]  # (n_frames, n_dots, 3) for each of the look's moving figures, as it is to be drawn
    tools_m: dict[str, Array]  # (n_frames, 3) for each tool that the model moves
    remarks: list[str]  # on the model
    film_remarks: list[str]  # on what the pictures leave out


@dataclass(frozen=True, kw_only=True, eq=False)
class SeenSolid:
    name: str
    solid: Solid
    life: range  # the frames in which it was there, with this look
    frames: Array  # (n_keys,) those in which it moved
    poses: Pose  # (n_keys,)


@dataclass(frozen=True, kw_only=True, eq=False)
class SeenInstrument:
    name: str
    position_m: Array
    life: range
    handling: Handling | None  # one of these two, on the frames of its life
    performance: Performance | None
    tool: list[Mesh]  # the stick or the fingertip that a live hand holds
    tool_poses: Pose  # on those frames; not a number while nobody does


@dataclass(frozen=True, kw_only=True, eq=False)
class Sights:
    time_s: Array  # (n_frames,)
    cursor: Cursor
    cursor_m: Array  # (n_frames, 3); not a number while it is not to be seen
    solids: list[SeenSolid]
    instruments: list[SeenInstrument]


@dataclass(frozen=True, kw_only=True, eq=False)
class LiveRun:
    """What a live hand did and felt, in each tick, and what there was to see."""

    position_m: Array  # (n_ticks, 3)
    force_n: Array
    torque_n_m: Array
    sights: Sights


@dataclass(frozen=True, kw_only=True, eq=False)
class DrySound:
    """One player's own sound, before any listener: for a viewer that places it by its camera."""

    places_m: Array  # (n_channels, 3) in the world: one place, or the two ends of a wide instrument
    audio: Array  # (n_samples, n_channels) float32, as heard at 1 m with the player's and the listener's gain


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording:
    audio: Array  # (n_samples, 2) float32, at SAMPLE_RATE_HZ
    voices: dict[str, DrySound] = field(default_factory=dict)  # by player, where there are several
    stems: dict[str, Array] = field(default_factory=dict)  # by piece, if asked for; they add up to `audio`
    performances: list[Performance] = field(default_factory=list)
    handling: Handling | None = None
    live: LiveRun | None = None
    show: Show | None = None  # objects, and players' comings and goings

    @property
    def duration_s(self) -> float:
        return len(self.audio) / SAMPLE_RATE_HZ


def kept_frames(time_s: Array) -> Array:
    """Those from time 0 on. Animation formats keep time in single precision, and want each key later."""
    _, kept = np.unique(time_s.astype(np.float32), return_index=True)
    return np.asarray(kept[time_s[kept] >= 0])
