"""A keyboard of bars is a striker's island in which every bar is a piece, heard through its tube."""

from dataclasses import replace

import numpy as np

from busk.body.rig import Rig
from busk.core.gesture import Gesture
from busk.core.pose import Pose, X
from busk.core.units import SAMPLE_RATE_HZ, TICK_SAMPLES, Array
from busk.engine.island import compile_island
from busk.engine.percussion.kernels.tubes import TUBE, sound_tubes
from busk.engine.recording import Contact, Performance
from busk.engine.striker import StrikerIsland
from busk.instruments.percussion.bars import Bar, Keyboard, Vibraphone
from busk.physics.parts import Parts
from busk.scene.station import Placed, Station

TUBE_QUALITY = 16.0  # an estimate: a low note blooms over some tens of milliseconds


class BarIsland:
    """The gesture's strikes name the bars by their targets."""

    def __init__(self, station: Station, rig: Rig, gesture: Gesture, *, is_physical: bool) -> None:
        placed = station.keyboard
        assert placed and isinstance(placed.piece, Keyboard)
        keyboard, self._name, self._tick = placed.piece, placed.name, 0
        self._bars = {f"{placed.name}_{name}": bar for name, bar in keyboard.bars().items()}
        poses = {name: placed.pose @ Pose(np.array(bar.position_m)) for name, bar in self._bars.items()}
        apart = replace(
            station,
            pieces={n: Placed(name=n, piece=self._bars[n], pose=at, heading=at) for n, at in poses.items()},
            tuners={next(iter(poses)): station.damper} if station.damper else {},
        )
        model = compile_island(apart, rig, is_physical=is_physical, parts_of=_parts)
        model.kit.pieces["has_damper"] = station.damper is not None
        self._striker = StrikerIsland(model, gesture)
        self._tubes = _tubes(list(self._bars.values()), keyboard.MAKE.tube_gain * keyboard.tubes)
        self._motor_hz = keyboard.motor_hz if isinstance(keyboard, Vibraphone) else 0.0
        ends_m = [bar.position_m[0] for bar in self._bars.values()][:: len(self._bars) - 1]
        self.station, self.pickup_pieces = station, [placed.name] * 2
        self.pickups_m = placed.pose.point(0.7 * np.outer(ends_m, X))

    def advance(self, n_ticks: int) -> Array:
        bars = self._striker.advance(n_ticks)
        pickups = np.zeros((len(bars), 2), np.float32)
        sound_tubes(self._tubes, bars, self._tick, self._motor_hz, np.empty(TICK_SAMPLES), pickups)
        self._tick += n_ticks
        return pickups

    def harvest(self, start_s: float) -> Performance:
        performance = self._striker.harvest(start_s)
        return replace(
            performance,
            station=self.station,
            contacts=list(map(self._on_keyboard, performance.contacts)),
            tuning=dict(zip([self._name], performance.tuning.values(), strict=False)),
        )

    def _on_keyboard(self, contact: Contact) -> Contact:
        bar = self._bars[contact.piece]
        return replace(contact, piece=self._name, pitch=bar.pitch, local_m=contact.local_m + bar.position_m)


def _parts(placed: Placed) -> Parts:
    placed.piece.build(parts := Parts())
    return parts


def _tubes(bars: list[Bar], gain: float) -> Array:
    """Each is tuned to its bar. A bar is shared between the pickups by its place."""
    tubes = np.zeros(len(bars), TUBE)
    turn_rad = 2 * np.pi * np.array([bar.frequency_hz for bar in bars]) / SAMPLE_RATE_HZ
    width = np.sin(turn_rad) / (2 * TUBE_QUALITY)
    tubes["drive"], tubes["carry"], tubes["loss"] = (gain * width, 2 * np.cos(turn_rad), 1 - width) / (
        1 + width
    )
    x_m = np.array([bar.position_m[0] for bar in bars])
    share = (x_m - x_m[0]) / np.ptp(x_m)
    tubes["shares"] = np.column_stack([1 - share, share])
    return tubes
