"""What a live kit and a live piano share: the pieces' own keys as parameters, and a musician who may come."""

import numpy as np

from busk.core.cog import Batch
from busk.core.kernels.bus import Bus
from busk.core.pose import Pose, X, compose, turn
from busk.engine.live.edits import PutInstrument
from busk.instruments.piece import Piece
from busk.live.instruments.instrument import Instrument
from busk.live.instruments.kernels.records import BEAD
from busk.live.instruments.sources import Source, as_field, numeric_fields
from busk.scene.layout import lay_out
from busk.scene.station import Station

_HELD_AT = turn(X, -1.8)  # takes a tool's z to ahead and a little down, for a hand that is upright


class Seated(Instrument):
    def __init__(self, edit: PutInstrument, source: Source, bus: Bus, bead_kg: float) -> None:
        super().__init__(edit, source, bus)
        self._beads = np.zeros(1, BEAD)
        self._beads["mass_kg"], self._beads["piece"], self._beads["free_ticks"] = bead_kg, -1, 1000
        self._is_held = False

    @property
    def _station(self) -> Station:
        return lay_out(self._source.scene)[0]

    def hold(self, is_held: bool, batch: Batch) -> None:
        """The musician gives way to a live hand."""
        super().hold(is_held, batch)
        self._is_held = is_held
        if is_held:
            self._dismiss(batch)

    def _dismiss(self, batch: Batch) -> None:
        raise NotImplementedError

    def _name(self, piece: str, key: str) -> str:
        return key if len(self._source.scene.pieces) == 1 else f"{piece}.{key}"

    def _split(self, parameter: str) -> tuple[str, str]:
        piece, _, key = parameter.rpartition(".")
        return piece or next(iter(self._source.scene.pieces)), key

    def _fields(self) -> dict[str, tuple[float, float]]:
        """Those that say how a piece sounds, and not where it is."""
        return {
            self._name(name, key): bounds
            for name, piece in self._source.scene.pieces.items()
            for key, bounds in numeric_fields(piece).items()
            if key not in Piece.__struct_fields__
        }

    def _field_values(self) -> dict[str, float]:
        """0 stands for one that is left to follow the others."""
        pieces, places = self._source.scene.pieces, {name: self._split(name) for name in self._fields()}
        return {name: float(getattr(pieces[piece], key) or 0) for name, (piece, key) in places.items()}

    def _override(self, parameter: str, value: float) -> dict[str, object]:
        piece, key = self._split(parameter)
        path = key if parameter in self._fields() else f"parameters.{key}"
        return {f"{piece}.{path}": as_field(self._source.scene.pieces[piece], key, value)}

    def _tool_pose(self) -> Pose | None:
        if not (self._is_held and self._beads["is_out"][0]):
            return None
        return Pose(
            self._beads["position_m"][0].copy(), compose(self._bus.hand["rotation"][0].copy(), _HELD_AT)
        )
