"""The parts list of one piece: what rings, where it can be touched, and what is heard."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from busk.core.decibels import gain_of
from busk.core.units import Array
from busk.physics.modes import Modes

Role = Literal["face", "rim", "pedal"]


@dataclass(frozen=True, kw_only=True)
class Hertz:
    """Force = stiffness * compression^exponent * (1 + loss * speed of compression)."""

    stiffness: float  # in N / m^exponent
    loss_s_per_m: float
    exponent: float = 1.5  # for elastic spheres; felt has more
    width_m: float = 0.0  # of a felt, whose stiffness and width also follow the slope of its shaft


@dataclass(frozen=True, kw_only=True, eq=False)
class Tuning:
    """What a pedal does to a head's modes. Their squared frequencies are linear in `tension`."""

    ratio: float  # `tension` at the top of the pedal, where it is 1 at the bottom
    frequency_hz: Array  # (n_modes,) at the top
    decay_per_s: Array  # (n_modes,) at the top
    fineness_per_m: Array  # (n_modes,) each one's wavenumber


@dataclass(frozen=True, kw_only=True)
class Cascade:
    """At large amplitude a plate's modes couple, and energy drifts from low ones to high ones."""

    onset_j: float  # the energy at which the drift has half its full rate
    at_1khz_per_s: float  # the decay rate that it then adds, at the fullest
    exponent: float  # of that rate against frequency
    hop_octaves: float  # how far up the energy goes, on average
    stirring: float  # what goes back and forth among neighbours and widens their lines, over what rises


@dataclass(frozen=True, kw_only=True, eq=False)
class Resonator:
    name: str
    modes: Modes  # from low to high
    muffle_per_s: float = 0.0  # the decay rate added by a firm hand
    clamp_per_s: float = 0.0  # and by a closed pedal
    hardening_per_j: float = 0.0  # a head's relative rise in tension, for small energies
    cascade: Cascade | None = None
    tuning: Tuning | None = None


@dataclass(frozen=True, kw_only=True)
class Surface:
    role: Role
    contact: Hertz
    radius_m: float
    within: tuple[float, float] | None  # the ring that can be touched, in radii; None moves no mode
    rattle_share: float = 0.0  # of the contact's loss, that shakes the loose part
    is_one_way: bool = False  # a tool bounces off it as off a wall, and that sets off a push on the modes


@dataclass(frozen=True, kw_only=True)
class Chatter:
    """The statistics of a loose part's many small collisions."""

    drain_per_s: float  # the decay rate that they add to a mode
    returned: float  # the share of that energy which comes back as vibration; the rest is friction
    settle_s: float  # the time constant of the part's own energy
    grain: float  # the relative spread of the energy returned from one moment to the next
    slope: float  # the power of the frequency by which modes share it


@dataclass(frozen=True, kw_only=True, eq=False)
class Rattle:
    """A loose part that lies against the first resonator.

    While the resonator moves further than the gap, the part takes energy from it. The part gives some of
    that back in uneven lumps, to random modes of the `sounds` resonators.
    """

    probe: Array  # (n_modes,) the first resonator's shapes where the part lies
    bite: Array  # (n_modes,) from 0 to 1, how much each of those modes feels the part
    exposure: Array | None = None  # (n_modes,) the force on each for a pascal of other pieces' sound
    gap_m: float
    gap_per_m: float = 0.0  # the gap grows by this times the square of the pedal's opening
    chatter: Chatter
    sounds: tuple[Resonator, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Guest:
    """A compiled model that stands in for a piece's modes. `kernels/tables.py` has its inputs and outputs."""

    routine: int  # the address of its code, which is valid while this object lives
    constants: Array  # bytes
    state: Array  # bytes, at the start
    inputs: Array  # at rest
    oversampling: int  # its samples in one of ours
    gain: float  # from its sound to pascals at 1 m
    explain: Callable[[Array, Array], str]  # from the state and inputs of the tick in which it blew up


@dataclass
class Parts:
    """Filled in by a piece's `build`. The first resonator is the one that moves the most."""

    resonators: list[Resonator] = field(default_factory=list)
    surfaces: list[Surface] = field(default_factory=list)
    loose: Rattle | None = None
    guest: Guest | None = None
    gain: float = 1.0

    def resonator(
        self,
        name: str,
        modes: Modes,
        *,
        muffle_per_s: float = 0.0,
        clamp_per_s: float = 0.0,
        hardening_per_j: float = 0.0,
        cascade: Cascade | None = None,
        tuning: Tuning | None = None,
    ) -> Resonator:
        """With a `tuning`, the modes must already be audible and in order."""
        resonator = Resonator(
            name=name,
            modes=modes.audible(),
            muffle_per_s=muffle_per_s,
            clamp_per_s=clamp_per_s,
            hardening_per_j=hardening_per_j,
            cascade=cascade,
            tuning=tuning,
        )
        self.resonators.append(resonator)
        return resonator

    def surface(
        self,
        role: Role,
        contact: Hertz,
        radius_m: float,
        within: tuple[float, float],
        *,
        is_one_way: bool = False,
    ) -> None:
        """A tool touches every resonator's modes here, at its own place moved to lie `within` a ring."""
        self.surfaces.append(
            Surface(role=role, contact=contact, radius_m=radius_m, within=within, is_one_way=is_one_way)
        )

    def stop(self, role: Role, contact: Hertz, rattle_share: float) -> None:
        """A surface that moves no mode itself, but shakes the loose part when it is struck."""
        self.surfaces.append(
            Surface(role=role, contact=contact, radius_m=1.0, within=None, rattle_share=rattle_share)
        )

    def rattle(self, rattle: Rattle) -> None:
        self.loose = rattle

    def pickup(self, gain_db: float) -> None:
        """The piece's one channel: the sound of all its modes at 1 m, trimmed by `gain_db`."""
        self.gain = gain_of(gain_db)
