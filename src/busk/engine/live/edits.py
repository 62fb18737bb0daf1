"""Every way in which a live scene can be changed. A `.take` stores them, by their tags and fields' names."""

from msgspec import Struct

from busk.core.units import Vector
from busk.rigid.solids import ModelFile, Solid


class _Edit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class PutSolid(_Edit, frozen=True, tag="put_solid"):
    """Make a solid or change it. A new one is nowhere until a `Step` has placed it."""

    slot: int  # from 0 to MOST_SOLIDS - 1, chosen by the sender
    name: str
    solid: Solid


class RemoveSolids(_Edit, frozen=True, tag="remove_solids"):
    slots: tuple[int, ...]


class Step(_Edit, frozen=True, tag="step"):
    """The rigid bodies have been stepped. A solid that it does not list is at rest where it was."""

    step_s: float  # 0 if they were only placed
    motions: bytes = b""  # MOTION
    contacts: bytes = b""  # CONTACT


class Cursor(_Edit, frozen=True, tag="cursor"):
    radius_m: float = 0.01
    mass_kg: float = 0.0  # one that trails it on a spring
    color: Vector = (1.0, 0.85, 0.1)
    is_visible: bool = True
    shake_n: float = 1.0  # what another program's sound is felt as, at full scale
    vibration: float = 1.0  # scales the ringing of a touched solid, as it is felt
    is_point_on_spheres: bool = True  # as in DIMPLE, where only its centre meets a sphere


class Push(_Edit, frozen=True, tag="push"):
    """A force on the hand, in place of the last such. It lasts 20 ticks."""

    force_n: Vector


class Grab(_Edit, frozen=True, tag="grab"):
    slot: int  # -1 lets go
    # With these, DIMPLE's own law. Without, a firm grip in all six degrees of freedom where it was taken.
    dimple: tuple[float, float, float] | None = None  # its stiffness, damping and feedback


class Limits(_Edit, frozen=True, tag="limits"):
    """What the device can render, in the scene's units."""

    most_n_per_m: float = 1000.0
    most_n_s_per_m: float = 5.0


class Look(_Edit, frozen=True, tag="look"):
    """The camera, which is also the listener."""

    position_m: Vector = (0.0, -1.0, 0.0)
    at_m: Vector = (0.0, 0.0, 0.0)
    up: Vector = (0.0, 0.0, 1.0)


class PutInstrument(_Edit, frozen=True, tag="put_instrument"):
    """Place a scene of busk's, in place of any of that name."""

    name: str
    scene: str  # TOML
    models: tuple[ModelFile, ...] = ()  # the files that it names
    position_m: Vector = (0.0, 0.0, 0.0)


class RemoveInstrument(_Edit, frozen=True, tag="remove_instrument"):
    name: str


class Hold(_Edit, frozen=True, tag="hold"):
    """Take up an instrument's stick, mallet, plectrum, bow or handle, or with "" put it down."""

    name: str


class SetParameter(_Edit, frozen=True, tag="set_parameter"):
    name: str
    parameter: str  # one of `Stage.parameters(name)`
    value: float


class LiveNote(_Edit, frozen=True):
    tick: int  # at which it is to sound
    pitch: int
    velocity: int  # 0 ends the note; a pitch of -64, -66 or -67 is that controller of a piano's pedals


class PlayNotes(_Edit, frozen=True, tag="play_notes"):
    """More for an instrument's simulated musician to play."""

    name: str
    from_tick: int  # the motion is as it was until then
    notes: tuple[LiveNote, ...]


SolidEdit = PutSolid | RemoveSolids | Step | Cursor | Push | Grab
InstrumentEdit = PutInstrument | RemoveInstrument | Hold | SetParameter | PlayNotes
Edit = SolidEdit | InstrumentEdit | Limits | Look
