"""Struck instruments from other packages, and the little of `Piece` that is promised to them."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from inspect import isfunction
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from busk.core.decibels import NEPERS_IN_60_DB
from busk.core.errors import BuskError
from busk.core.foreign import blamed
from busk.core.kinds import by_kind, kind_of
from busk.core.units import Array
from busk.instruments import KINDS
from busk.instruments.piece import Face, HitPoint, Piece
from busk.instruments.voicing import Damping, Trim
from busk.physics.bar import contact_lasting
from busk.physics.modes import RADII, TOP_HZ, Modes
from busk.physics.parts import Parts

GROUP = "busk.instruments"
_MOST_MODES = 8192
_SIZES_M = {"diameter_m": (0.04, 1.2), "depth_m": (0.001, 0.8)}
_LOSS_S_PER_M = 0.1  # of a wooden tip, as on the cowbell and the wood block


@dataclass(frozen=True, kw_only=True)
class Mode:
    """One way in which a round body rings. It moves as shape(r) cos(nodal_diameters a + phase_rad)."""

    frequency_hz: float
    t60_s: float
    mass_kg: float  # the body's mass, weighted by the square of that motion
    radiation_pa_s_per_m: float  # the sound at 1 m, for 1 m/s where that motion is 1
    shape: Callable[[Array], ArrayLike] = np.ones_like  # of radii from 0 at the centre to 1 at the edge
    nodal_diameters: int = 0
    phase_rad: float = 0.0


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", class_name.rpartition(".")[2]).lower()


class Instrument(Piece, frozen=True, kw_only=True, tag=_snake_case):
    """A disc that a stick strikes. A subclass `FryingPan` is the kind `frying_pan`; its fields are keys."""

    contact_s: ClassVar[float] = 0.0003  # how long a stick's moderate blow would last if nothing rang

    diameter_m: float = 0.3
    depth_m: float = 0.02
    damping_per_s: Damping = 0.0
    gain_db: Trim = 0.0

    def __init_subclass__(cls) -> None:
        for name in vars(cls).keys() - {"modes", "targets"}:
            if not name.startswith("__") and isfunction(getattr(Instrument, name, None)):
                raise BuskError(f"{cls.__name__}.{name} has the name of a method of busk's own. Rename it.")
        if (kind := _snake_case(cls.__name__)) in KINDS:
            warnings.warn(f"A scene's \"{kind}\" is busk's own. Rename {cls.__name__}.", stacklevel=2)

    def __post_init__(self) -> None:
        # Bounds in annotations would be lost wherever a subclass gave another default.
        for key, (least_m, most_m) in _SIZES_M.items():
            if not least_m <= (size_m := getattr(self, key)) <= most_m:
                kind = kind_of(self)
                raise BuskError(f"{key} of a {kind} is {size_m:g}. Give a number from {least_m} to {most_m}.")

    def modes(self) -> Iterable[Mode]:
        raise NotImplementedError("it has no method `modes`")

    def targets(self) -> Mapping[str, tuple[tuple[float, float], Sequence[int]]]:
        """By name: a place in radii, to the player's right and away from them; and its MIDI notes."""
        return {"center": ((0.0, 0.0), ())}

    def face(self) -> Face:
        radii_m = np.array([0.0, self.diameter_m / 2])
        return Face(radii_m=radii_m, heights_m=np.zeros(2), rim_height_m=0.0, depth_m=self.depth_m)

    def usual_hit_points(self) -> dict[str, HitPoint]:
        with blamed("instrument", kind_of(self)):
            if not isinstance(targets := self.targets(), Mapping):
                raise TypeError(f"targets() gave {type(targets).__name__}, and must give a dict")
            return {name: _hit_point(name, target) for name, target in targets.items()}

    def build(self, parts: Parts) -> None:
        with blamed("instrument", kind_of(self)):
            given = self.modes()
            listed = list(given) if isinstance(given, Iterable) else None
            if listed is None or not all(isinstance(mode, Mode) for mode in listed):
                raise TypeError("modes() must yield each busk.Mode, or return a list of them")
            modes = _tabulated(listed, self.damping_per_s)
            if not 2e-5 <= self.contact_s <= 0.02:
                raise ValueError(f"contact_s is {self.contact_s}, and must be from 0.00002 to 0.02")
        contact = contact_lasting(self.contact_s, 1.5, _LOSS_S_PER_M)
        parts.resonator("body", modes, muffle_per_s=60.0)
        parts.surface("face", contact, self.diameter_m / 2, (0.0, 1.0))
        parts.surface("rim", contact, self.diameter_m / 2, (1.0, 1.0))
        parts.pickup(self.gain_db)


def added_kinds() -> list[str]:
    return sorted({*_defined(Instrument), *entry_points(group=GROUP).names})


def added_kind(name: str) -> type[Instrument]:
    """One of `added_kinds`: a class that this program has defined, or else an installed package's."""
    if name in (defined := _defined(Instrument)):
        return defined[name]
    with blamed("instrument", name):
        loaded = entry_points(group=GROUP)[name].load()
    if not (isinstance(loaded, type) and issubclass(loaded, Instrument) and kind_of(loaded) == name):
        wanted = name.title().replace("_", "")
        raise BuskError(
            f'The entry point "{name}" of {GROUP} is no busk.Instrument called {wanted}. Rename one.'
        )
    return loaded


def _defined(base: type[Instrument]) -> dict[str, type[Instrument]]:
    """Of two with one name the later counts, as when a notebook's cell is run again."""
    found: dict[str, type[Instrument]] = {}
    for kind in base.__subclasses__():
        found |= by_kind(kind) | _defined(kind)
    return found


def _hit_point(name: str, target: tuple[tuple[float, float], Sequence[int]]) -> HitPoint:
    try:
        (x, y), notes = map(float, target[0]), list(map(int, target[1]))
    except (TypeError, ValueError, LookupError):
        wanted = "a place and its notes, as in ((0, 0.5), [38])"
        raise TypeError(f'the target "{name}" must be {wanted}') from None
    if not np.hypot(x, y) <= 1 or not all(0 <= note <= 127 for note in notes):
        raise ValueError(f'the target "{name}" must be within 1 radius, with notes from 0 to 127')
    return HitPoint(at=(x, y), notes=tuple(notes))


def _tabulated(modes: list[Mode], damping_per_s: float) -> Modes:
    def column(name: str, least: float = -np.inf) -> Array:
        values = np.array([getattr(mode, name) for mode in modes], float)
        if len(bad := np.flatnonzero(~(np.isfinite(values) & (values > least)))):
            raise ValueError(
                f"{name} of mode {bad[0]} is {values[bad[0]]}, and must be finite and over {least:g}"
            )
        return values

    frequency_hz, root_kg = column("frequency_hz", 1), np.sqrt(column("mass_kg", 1e-6))
    if not 0 < (count := int((frequency_hz < TOP_HZ).sum())) <= _MOST_MODES:
        raise ValueError(f"{count:,} modes are under {TOP_HZ:,.0f} Hz, where 1 to {_MOST_MODES:,} may be")
    if len(bad := np.flatnonzero(column("nodal_diameters", -1) % 1)):
        raise ValueError(f"nodal_diameters of mode {bad[0]} must be a whole number")
    shapes = np.array([np.broadcast_to(mode.shape(RADII), RADII.shape) for mode in modes], float)
    if not np.isfinite(shapes).all():
        raise ValueError(f"the shape of mode {np.argwhere(~np.isfinite(shapes))[0, 0]} is not finite")
    return Modes(
        frequency_hz=frequency_hz,
        decay_per_s=NEPERS_IN_60_DB / column("t60_s", 0.001) + damping_per_s,
        radiation=column("radiation_pa_s_per_m") / root_kg,
        profile=shapes / root_kg[:, None],
        order=column("nodal_diameters", -1),
        wavenumber=np.zeros(len(modes)),
        phase=column("phase_rad"),
    )
