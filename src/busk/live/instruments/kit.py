"""A kit, timpani or a struck model, live: under a held stick, or played from notes by its musician."""

import math
from dataclasses import replace

import numpy as np

from busk.body.grips import STICK_REACH_M
from busk.compose.load import load_network
from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import Bus
from busk.core.pose import Z
from busk.core.reach import Reach
from busk.core.units import TICK_SAMPLES, Array
from busk.engine.island import IslandModel, compile_island, kit_at_rest, piece_parts
from busk.engine.live.edits import PlayNotes, PutInstrument
from busk.engine.recording import Performance
from busk.instruments.looks import furniture
from busk.instruments.own import OwnModel
from busk.instruments.timpani import Timpano
from busk.live.instruments.drummer import LiveDrummer, striker_s_rig
from busk.live.instruments.instrument import Commit, Shot
from busk.live.instruments.kernels.records import TREADLE
from busk.live.instruments.kernels.stick import bind_stick
from busk.live.instruments.seated import Seated
from busk.live.instruments.sources import Source
from busk.physics.compile import copy_state
from busk.physics.kernels.tables import SoundState
from busk.physics.kettle import tension_for
from busk.physics.parts import Parts
from busk.scene.layout import lay_out
from busk.scene.station import Station

BEAD_KG = 0.022  # a stick's, at its tip, with the fingers that move with it
_STRETCHES = (0.4, 2.0)  # a kettledrum's tension can be changed by these factors while it rings
_ANY = 1e12


class LiveKit(Seated):
    heeds_ends = False

    def __init__(self, edit: PutInstrument, source: Source, bus: Bus) -> None:
        super().__init__(edit, source, bus, BEAD_KG)
        station = self._station
        self._island = _compile(station, {})
        self._sound, self._drummer = copy_state(self._island.silence), LiveDrummer()
        self._state = kit_at_rest(self._island.kit, len(self._island.body.rig.hinges))
        self._treadles, self._settings = np.zeros(len(self._island.pieces), TREADLE), self._first_settings()
        self._tensions: dict[str, float] = {}
        self._own = _own_parameters(station)
        self._stick = self._bind_stick(self._island, self._sound)
        self.cogs, self.parts = [self._stick], [placed.name for placed in self._island.pieces]
        meshes = furniture.mallet() if station.is_standing else [furniture.stick()]
        self.tool, self.look_ahead_s = (
            [mesh.shifted(-STICK_REACH_M * Z) for mesh in meshes],
            0.8 if station.is_standing else 0.5,
        )
        places_m = self._island.pickups_m
        x_m, y_m, z_m = center_m = (places_m.min(axis=0) + places_m.max(axis=0)) / 2
        radius_m = float(np.linalg.norm(places_m - center_m, axis=1).max()) + 0.3
        hint = "Click it to strike it." if len(places_m) == 1 else "Click any piece to strike it."
        self.reach = Reach((x_m, y_m, z_m), radius_m, "surface", 0.06, -0.04, hint, stroke_s=0.04)

    def _first_settings(self) -> dict[str, float]:
        worked = {
            *self._island.station.tuners,
            *(pedal.piece for pedal in self._island.station.pedals.values()),
        }
        pedals = {self._name(name, "pedal"): 0.0 for name in self._island.station.pieces if name in worked}
        return pedals | {self._name(placed.name, "muffle"): 0.0 for placed in self._island.pieces}

    def _bind_stick(self, island: IslandModel, sound: SoundState) -> Cog:
        pickups = np.zeros((TICK_SAMPLES, len(island.pieces)), np.float32)
        hand = self._bus, self._mounting, self._beads, self._treadles
        return Cog(bind_stick, *hand, island.kit, self._state, island.sound, sound, pickups, owners=island)

    def parameters(self) -> dict[str, float]:
        own = {self._name(*place): value for place, value in self._own.items()}
        tensions = {
            self._name(name, "tension_n_per_m"): _tension_n_per_m(each)
            for name, each in self._timpani().items()
        }
        return self._settings | self._field_values() | own | tensions | self._tensions

    def ranges(self) -> dict[str, tuple[float, float]]:
        own = {self._name(*place): (-_ANY, _ANY) for place in self._own}
        return dict.fromkeys(self._settings, (0.0, 1.0)) | own | self._fields()

    def _timpani(self) -> dict[str, Timpano]:
        return {
            placed.name: placed.piece for placed in self._island.pieces if isinstance(placed.piece, Timpano)
        }

    def prepare_setting(self, parameter: str, value: float) -> Commit:
        name, key = self._split(parameter)
        if parameter in self._settings:
            return self._putting(
                self._settings, parameter, value, self._treadles["depth" if key == "pedal" else key], value
            )
        if key == "tension_n_per_m" and name in self._timpani():
            stretch = value / _tension_n_per_m(self._timpani()[name])
            if _STRETCHES[0] <= stretch <= _STRETCHES[1]:
                return self._putting(
                    self._tensions, parameter, value, self._sound.pieces["mapped_tension"], stretch
                )
        return self._prepare_rebuilding(parameter, value)

    def _putting(
        self, kept: dict[str, float], parameter: str, value: float, column: Array, cell: float
    ) -> Commit:
        def commit(batch: Batch) -> None:
            batch.put_rows(column, [self.parts.index(self._split(parameter)[0])], cell)
            kept[parameter] = value

        return commit

    def _prepare_rebuilding(self, parameter: str, value: float) -> Commit:
        (name, key), overrides = self._split(parameter), self._override(parameter, value)
        scene = self._source.changed(overrides)
        kept = {
            placed.name: parts for placed, parts in zip(self._island.pieces, self._island.parts, strict=True)
        }
        island = _compile(lay_out(scene)[0], {other: parts for other, parts in kept.items() if other != name})
        sound = copy_state(island.silence)
        stick, drummer = (
            self._bind_stick(island, sound),
            self._drummer.moved(self._bus, self._mounting, island, self._state, sound),
        )

        def commit(batch: Batch) -> None:
            _carry_ringing(batch, self._island, self._sound, island, sound, self.parts.index(name))
            self._source.keep(overrides, scene)
            self._tensions.pop(self._name(name, "tension_n_per_m"), None)
            if (name, key) in self._own:
                self._own[name, key] = value
            self._island, self._sound, self._stick = island, sound, stick
            self._seat(drummer)
            self.looks_revision += key.endswith("_m") and not key.endswith("_per_m")

        return commit

    def prepare_notes(self, edit: PlayNotes) -> Commit:
        drummer, tunings = self._drummer.playing(
            edit, self._bus, self._mounting, self._island, self._state, self._sound
        )

        def commit(batch: Batch) -> None:
            if not self._drummer.cog:
                self._clear_tips(batch)
                self.looks_revision += 1
            batch.put_rows(
                self._state.holds["tuning"],
                [self.parts.index(name) for name in tunings],
                list(tunings.values()),
            )
            self._seat(drummer)
            self.refusals = drummer.part.refusals

        return commit

    def _seat(self, drummer: LiveDrummer) -> None:
        self._drummer, self.cogs = drummer, [drummer.cog or self._stick]
        self.revision += 1

    def _dismiss(self, batch: Batch) -> None:
        if self._drummer.cog:
            self._clear_tips(batch)
            self._seat(LiveDrummer())
            self.looks_revision += 1

    def _clear_tips(self, batch: Batch) -> None:
        rest = kit_at_rest(self._island.kit, 0)
        for table in ("tips", "probes", "touches", "inverse_mass"):
            batch.put(getattr(self._state, table), getattr(rest, table))

    def shot(self) -> Shot:
        island, state = self._island, self._state
        swings_rad, tunings = state.mounts["angle_rad"].copy(), state.holds["tuning"].copy()
        pieces = list(enumerate(island.pieces))
        performance = replace(
            self._drummer.posed(Performance.empty(island.station)),
            swing_rad={placed.name: swings_rad[None, p] for p, placed in pieces if placed.piece.swing()},
            tuning={
                placed.name: tunings[None, p] for p, placed in pieces if placed.name in island.station.tuners
            },
            pedal_height_m=dict(
                zip(island.station.pedals, state.boards["height_m"].copy()[:, None], strict=True)
            ),
        )
        return Shot(performance=performance, tool=self._tool_pose())

    def _pickups_m(self) -> Array:
        return self._island.pickups_m


def _compile(station: Station, kept: dict[str, Parts]) -> IslandModel:
    """A mapping needs Python in mid-stroke, and so is left out."""
    island = compile_island(
        station,
        striker_s_rig(station),
        parts_of=lambda placed: kept.get(placed.name) or piece_parts(station, placed),
    )
    return replace(island, kit=island.kit._replace(is_mapped=False), blows=None)


def _own_parameters(station: Station) -> dict[tuple[str, str], float]:
    return {
        (name, key): value
        for name, placed in station.pieces.items()
        if isinstance(placed.piece, OwnModel)
        for key, value in load_network(
            placed.piece.file, overrides=placed.piece.parameters
        ).parameters.items()
    }


def _tension_n_per_m(drum: Timpano) -> float:
    return tension_for(drum.kettle(), 440 * math.pow(2, (drum.pitch_range()[0] - 69) / 12))


def _carry_ringing(
    batch: Batch, old: IslandModel, before: SoundState, new: IslandModel, after: SoundState, changed: int
) -> None:
    """The others go on exactly. So do the changed piece's modes, at new pitches, if they are as many."""
    for p, (was, now) in enumerate(zip(old.sound.pieces, new.sound.pieces, strict=True)):
        source, to = (
            before.groups[was["first_group"] : was["stop_group"]],
            after.groups[now["first_group"] : now["stop_group"]],
        )
        if p != changed:
            batch.copy(to, source)
            batch.copy(after.pieces[p : p + 1], before.pieces[p : p + 1])
        elif len(source) == len(to):
            for field in ("position", "velocity", "energy_j", "level_pa2"):
                for row in range(len(to)):
                    batch.copy(to[field][row : row + 1], source[field][row : row + 1])
            batch.copy(after.pieces["energy_j"][p : p + 1], before.pieces["energy_j"][p : p + 1])
    for g, (was, now) in enumerate(zip(old.sound.guests, new.sound.guests, strict=True)):
        if was["piece"] != changed:
            batch.copy(after.guests[g : g + 1], before.guests[g : g + 1])
            batch.copy(
                after.guest_memory[0, now["first_byte"] : now["stop_byte"]],
                before.guest_memory[0, was["first_byte"] : was["stop_byte"]],
            )
