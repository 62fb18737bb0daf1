"""One player and all that they play, in the world's frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from busk.body.physique import Physique
from busk.body.wardrobe import CAST, Look
from busk.core.pose import Pose, Z
from busk.core.units import Array, Limb
from busk.instruments.percussion.bars import Keyboard, Vibraphone
from busk.instruments.percussion.shaker import Shaker
from busk.instruments.piano import Piano
from busk.instruments.piece import Pedal, Piece, Touch
from busk.instruments.strings import Strung
from busk.scene.fitting import own_figure
from busk.scene.scene import AnyPlayer, Percussionist, Pianist, Player, Stander, StringPlayer, Timpanist

HIPS_OVER_SEAT_M = 0.10
DAMPER_ANKLE_M = (0.09, 0.07, 0.01)  # of the foot on a vibraphone's pedal, over the height at which it stands


@dataclass(frozen=True, kw_only=True, eq=False)
class Placed:
    name: str
    piece: Piece
    pose: Pose  # the piece's frame
    heading: Pose  # the same origin, upright, with -y towards the player


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    name: str  # such as snare_center
    piece: str
    point: str  # such as center
    touch: Touch
    notes: tuple[int, ...]
    local_m: Array  # (3,) the tip at contact, in the piece's frame
    position_m: Array  # (3,) the same in the world, with the piece at rest


@dataclass(frozen=True, kw_only=True, eq=False)
class PlacedPedal:
    name: str  # such as kick_second_pedal
    piece: str
    pedal: Pedal
    limb: Limb
    pose: Pose  # the sole under the foot's ball at contact: upright, +y from heel to toe


@dataclass(frozen=True, kw_only=True, eq=False)
class Tuner:
    """A kettledrum's pedal."""

    limb: Limb
    pose: Pose  # of the ankle, about which the board rocks: upright, +y from heel to toe


@dataclass(frozen=True, kw_only=True, eq=False)
class Station:
    """One player and everything that they play."""

    name: str
    player: AnyPlayer
    pose: Pose  # the floor under the throne, +y ahead
    pieces: dict[str, Placed]
    targets: dict[str, Target]
    pedals: dict[str, PlacedPedal]
    tuners: dict[str, Tuner]  # by piece
    parts: dict[str, int] | None = None  # in a band: those that they play, and the octaves that each moves by
    look: Look = CAST[0]

    @cached_property
    def physique(self) -> Physique:
        return replace(physique_of(self.player), look=self.look)

    @property
    def is_standing(self) -> bool:
        return isinstance(self.player, Timpanist | Stander)

    @property
    def is_bare_handed(self) -> bool:
        return isinstance(self.player, Percussionist) and self.player.tool == "hands"

    @property
    def keyboard(self) -> Placed | None:
        """Of bars."""
        return next((placed for placed in self.pieces.values() if isinstance(placed.piece, Keyboard)), None)

    @property
    def damper(self) -> Tuner | None:
        """A vibraphone's pedal. The heel stays on the floor."""
        if not (self.keyboard and isinstance(self.keyboard.piece, Vibraphone)):
            return None
        ankle_m = np.add(DAMPER_ANKLE_M, self.physique.skeleton.joint_m("foot_R") * Z)
        return Tuner(limb="RF", pose=self.pose @ Pose(ankle_m))

    @property
    def shakers(self) -> dict[str, Shaker]:
        return {name: each.piece for name, each in self.pieces.items() if isinstance(each.piece, Shaker)}

    @property
    def pelvis(self) -> Pose:
        """Of one who sits, in the world. A pianist is forward on the bench."""
        assert not isinstance(self.player, Timpanist | Stander)
        if isinstance(self.player, StringPlayer):
            return self.pose @ Pose(hips_m(self.player, self.strung_piece()[1]) * Z)
        ahead_m = 0.0 if isinstance(self.player, Pianist) else -0.035
        return self.pose @ Pose(np.array([0.0, ahead_m, self.player.seat_height_m + HIPS_OVER_SEAT_M]))

    @property
    def piano(self) -> Placed | None:
        return next((placed for placed in self.pieces.values() if isinstance(placed.piece, Piano)), None)

    @property
    def strung(self) -> Placed | None:
        return next((placed for placed in self.pieces.values() if isinstance(placed.piece, Strung)), None)

    def strung_piece(self) -> tuple[Placed, Strung]:
        """Of a string player."""
        placed = self.strung
        assert placed and isinstance(placed.piece, Strung)
        return placed, placed.piece

    @property
    def setup(self) -> str:
        return setup_of(self.player)

    @property
    def is_mirrored(self) -> bool:
        return self.setup == "left"

    @property
    def traditional_hand(self) -> Limb | None:
        """The hand that holds its stick from below."""
        if not isinstance(self.player, Player) or self.player.grip != "traditional":
            return None
        return "RH" if self.is_mirrored else "LH"


def setup_of(player: AnyPlayer) -> str:
    return player.setup if isinstance(player, Player | Timpanist) else "right"


def physique_of(player: AnyPlayer) -> Physique:
    return Physique(
        height_m=player.height_m,
        mass_kg=player.mass_kg,
        hand_span_m=player.hand_span_m if isinstance(player, Pianist | StringPlayer) else None,
        lengths_m=player.lengths_m,
        masses_kg=player.masses_kg,
        own=own_figure(player),
    )


def hips_m(player: StringPlayer, piece: Strung) -> float:
    if piece.hold().is_seated:
        return player.seat_height_m + HIPS_OVER_SEAT_M
    return float(physique_of(player).skeleton.joint_m("pelvis")[2])
