"""While a tick is paused: measure each blow that is about to land, map it, and set the sound for it."""

from dataclasses import dataclass, replace

import numpy as np

from busk.core.decibels import gain_of
from busk.core.units import LIMBS, SAMPLE_RATE_HZ, TICK_S, TICK_SAMPLES, Array
from busk.engine.kernels.records import KitState
from busk.instruments.timpani import Mallet, Timpano
from busk.physics.compile import copy_state
from busk.physics.kernels.tables import IDLE, READY, Record, SoundModel, SoundState
from busk.physics.kernels.throw import THROW, run_throws
from busk.scene.mapping import Blow, Mapper
from busk.scene.station import Placed

REHEARSAL_TICKS = 20  # the softest blow has passed its peak by then
# Estimates, which give about the length of two-way contact at mf.
ADSR = {"attack_s": 0.002, "decay_s": 0.002, "sustain": 0.7, "sustain_s": 0.001, "release_s": 0.004}


@dataclass(frozen=True, kw_only=True, eq=False)
class Blows:
    mapper: Mapper
    mallet: Mallet
    pieces: list[Placed]
    sound: SoundModel
    zero_s: float  # the engine's time at which the take's clock starts

    def answer(self, kit: KitState, state: SoundState, tick: int) -> None:
        for t in map(int, np.flatnonzero(kit.probes["is_waiting"])):
            kit.probes["is_waiting"][t] = False
            self._set_felt(state.contacts[t], {})
            blow = self._measure(kit, state, t, tick)
            values = self.mapper(blow)
            self._set_felt(state.contacts[t], values)
            _set_head(state.pieces[kit.probes["piece"][t]], values)
            if self.mallet.is_one_way:
                impulse_n_s = 2 * blow.mass_kg * blow.speed_m_s  # of an elastic collision
                _lay_push(state.pushes, t, kit.tips["surface"][t], ADSR | values, impulse_n_s)

    def _measure(self, kit: KitState, state: SoundState, t: int, tick: int) -> Blow:
        probe, tip = kit.probes[t], kit.tips[t]
        placed = self.pieces[probe["piece"]]
        assert isinstance(placed.piece, Timpano)
        return Blow(
            piece=placed.name,
            limb=LIMBS[probe["tool"]],
            time_s=tick * TICK_S - self.zero_s,
            place=float(np.hypot(tip["x_m"], tip["y_m"]) / (placed.piece.diameter_m / 2)),
            x_m=float(tip["x_m"]),
            y_m=float(tip["y_m"]),
            speed_m_s=max(float(probe["speed_m_s"]), 0.0),  # a ringing head can rise to meet a mallet
            angle_deg=float(np.degrees(np.arcsin(np.clip(tip["slope"], -1, 1)))),
            force_n=self._rehearse(kit, state, t, tick),
            mass_kg=float(1 / kit.inverse_mass[t, t]),
            pitch=float(np.interp(kit.holds["tuning"][probe["piece"]], (0, 1), placed.piece.pitch_range())),
        )

    def _rehearse(self, kit: KitState, state: SoundState, t: int, tick: int) -> float:
        """A blow's force is not known until it is over, so it is first played out on a copy of the sound."""
        tips = kit.tips.copy()
        tips["peak_force_n"] = 0
        tips["surface"][np.arange(len(tips)) != t] = -1
        out = np.empty((REHEARSAL_TICKS, TICK_SAMPLES, len(self.pieces)), np.float32)
        run_throws(
            self.sound, copy_state(state), tick, np.zeros(0, THROW), tips, kit.inverse_mass, kit.holds, out
        )
        return float(tips["peak_force_n"][t])

    def _set_felt(self, contact: Record, values: dict[str, float]) -> None:
        own = self.mallet
        mapped = replace(own, hardness=values.get("mallet_hardness", own.hardness))
        contact["mapped_stiffness"] = mapped.felt().stiffness / own.felt().stiffness
        contact["mapped_width"] = values.get("mallet_width_m", own.width_m) / own.width_m
        contact["mapped_radius"] = values.get("place", -1.0)
        contact["surface"] = -1  # so that the shapes under it are worked out again


def _set_head(now: Record, values: dict[str, float]) -> None:
    now["mapped_tension"] = values.get("tension_scale", 1.0)
    now["mapped_damping_per_s"] = values.get("damping_per_s", 0.0)
    now["mapped_gain"] = gain_of(values.get("gain_db", 0.0))


def _lay_push(pushes: Array, tip: int, surface: int, shape: dict[str, float], impulse_n_s: float) -> None:
    """It takes the place of one that this tip never set off, or else an idle one, or else the oldest."""
    is_unused = (pushes["stage"] == READY) & (pushes["tip"] == tip)
    age = np.where(pushes["stage"] == READY, -TICK_SAMPLES, pushes["age"])
    push = pushes[np.lexsort((age, pushes["stage"] == IDLE, is_unused))[-1]]
    push["stage"], push["tip"], push["surface"] = READY, tip, surface
    spans_s = [0.0, *(shape[name] for name in ("attack_s", "decay_s", "sustain_s", "release_s"))]
    spans_s[1] = max(spans_s[1], 2 / SAMPLE_RATE_HZ)  # or a shape of no length would fall between samples
    levels = np.array([0, 1, shape["sustain"], shape["sustain"], 0])
    area_s = np.dot(spans_s[1:], (levels[1:] + levels[:-1]) / 2)
    push["corners"] = np.cumsum(spans_s) * SAMPLE_RATE_HZ
    push["corners_n"] = shape.get("peak_force_n", impulse_n_s / area_s) * levels
