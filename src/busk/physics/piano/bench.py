"""A test bench: keys pressed by plain forces, with no player, for tests and benchmarks."""

import numpy as np

from busk.core.keyboard import LOWEST_PITCH, N_KEYS, PIANO_PEDALS, PianoPedal
from busk.core.units import TICK_RATE_HZ, TICK_SAMPLES, Array
from busk.physics.piano.kernels import action
from busk.physics.piano.kernels.presses import FINGER, run_presses
from busk.physics.piano.kernels.tables import N_PICKUPS, PianoModel, PianoState

HOLD_N = 3.0


class PianoBench:
    def __init__(self, model: PianoModel, state: PianoState, *, is_mute: bool = False) -> None:
        self.model, self.state, self.tick = model, state, 0
        self._fingers = np.zeros(N_KEYS, FINGER)
        self._n_pickups = 0 if is_mute else N_PICKUPS

    def key(self, pitch: int) -> np.void:
        row: np.void = self.state.keys[pitch - LOWEST_PITCH]
        return row

    def push(self, pitch: int, force_n: float, hold_n: float | None = None) -> None:
        """Lean on a key from now on; after let-off with `hold_n`, if that is given."""
        self._fingers[pitch - LOWEST_PITCH] = force_n, force_n if hold_n is None else hold_n

    def play(self, pitch: int, hammer_m_s: float, hold_n: float = HOLD_N) -> None:
        """Push a resting key with the steady force that gives its hammer this speed at the strings."""
        note, ratio = self.model.notes[pitch - LOWEST_PITCH], action.HAMMER_RATIO
        flight_m = action.BLOW_M - ratio * action.LET_OFF_M
        square_m2_s2 = (hammer_m_s**2 + 2 * action.GRAVITY_M_S2 * flight_m) / ratio**2
        mass_kg = action.KEY_KG + note["hammer_kg"] * ratio**2
        weight_n = note["return_n"] + action.FRICTION_N + note["hammer_kg"] * ratio * action.GRAVITY_M_S2
        self.push(pitch, weight_n + mass_kg * square_m2_s2 / (2 * action.LET_OFF_M), hold_n)

    def release(self, pitch: int) -> None:
        self.push(pitch, 0.0)

    def pedal(self, name: PianoPedal, depth: float) -> None:
        self.state.pedals[PIANO_PEDALS.index(name)] = depth

    def run(self, duration_s: float) -> Array:
        """The next stretch of sound: (n_samples, n_pickups), in pascals at 1 m."""
        out = np.empty((round(duration_s * TICK_RATE_HZ), TICK_SAMPLES, self._n_pickups), np.float32)
        run_presses(self.model, self.state, self.tick, self._fingers, out)
        self.tick += len(out)
        return out.reshape(len(out) * TICK_SAMPLES, self._n_pickups)

    def energy_j(self) -> float:
        """Of all the strings' transverse motion."""
        notes = self.model.notes
        rows = np.concatenate([np.arange(note["first_group"], note["stop_group"]) for note in notes])
        groups, motions = self.model.groups[rows], self.state.motions[rows]
        x, v = (motions[name].astype(float) / groups["weight"] for name in ("position", "velocity"))
        stiffness = groups["stiffness"]
        return float(np.sum((1 - stiffness / 4) * v**2 + stiffness * (x + v / 2) ** 2) / 2)
