"""A device as the session sees it. `Rig` itself is the mouse, or whatever sends its position over OSC."""

from collections.abc import Sequence

import numpy as np

from busk.core.units import TICK_S, Vector
from busk.engine.live.edits import Limits
from busk.engine.live.mailbox import Mailbox
from busk.live.devices.device import UPRIGHT, ZERO, Ratings
from busk.live.devices.safety import Force, Guard, Wrench
from busk.live.devices.workspace import SPACE, Lens, Workspace

# The stiffness is that of DIMPLE's virtual device. The rest are estimates, for a device that busk cannot ask.
VIRTUAL = Ratings(
    most_n=8.0, most_n_m=0.2, most_n_per_m=1000.0, most_n_s_per_m=5.0, radius_m=1.0, stale_s=0.1
)
POINTER_SMOOTHING_S = 0.03  # a browser reports the mouse about every 16 ms
LEAST_TRAVEL_M = 0.01
SLOWEST_TICKS = 50  # positions that come further apart than this are separate places, not one movement
PACE_SHARE = 0.25  # of each new gap between positions, in their running mean


class Rig:
    """Only the session's thread may change it."""

    is_hardware = False  # if so, `move`, `point` and `leave` do nothing

    def __init__(self, name: str = "mouse", *, has_force: bool = False) -> None:
        self.name, self.has_force, self.mailbox = name, has_force, Mailbox()
        space = np.zeros(1, SPACE)
        self.workspace = Workspace(space, VIRTUAL, is_measured=False)
        self._lens, self._guard = Lens(space, LEAST_TRAVEL_M), Guard(VIRTUAL)
        self._moved_tick, self._pace_ticks = -2 * SLOWEST_TICKS, 0.0

    @property
    def limits(self) -> Limits:
        return self.workspace.limits()

    @property
    def force_state(self) -> Force:
        return self._guard.state if self.has_force else Force.OFF

    @property
    def trouble(self) -> str:
        """Why the device cannot be reached just now, if it cannot."""
        return ""

    def enable_force(self, is_on: bool) -> None:
        self.has_force = is_on
        if not is_on:
            self._guard.begin_again()

    def move(
        self, position_m: Sequence[float], rotation: Sequence[float] = UPRIGHT, buttons: int = 0
    ) -> bool:
        """From OSC: through the workspace, and smoothed as its pace needs. False if it is no pose."""
        tick = int(self.mailbox.counts["n_forces"][0])
        gap, self._moved_tick = tick - self._moved_tick, tick
        self._pace_ticks = (
            0.0 if gap > SLOWEST_TICKS else self._pace_ticks + PACE_SHARE * (gap - self._pace_ticks)
        )
        smoothing_s = 2 * self._pace_ticks * TICK_S if self._pace_ticks > 1.5 else 0.0
        self._refresh()
        return self.mailbox.move(self._lens.to_scene(position_m), rotation, buttons & 0xFFFF, smoothing_s)

    def point(self, position_m: Sequence[float], buttons: int = 0) -> bool:
        """From the view, in the scene's own metres."""
        return self.mailbox.move(position_m, UPRIGHT, buttons & 0xFFFF, POINTER_SMOOTHING_S)

    def leave(self) -> None:
        self.mailbox.leave()

    def force(self, now_s: float) -> Wrench:
        """What a device over OSC is to be sent, once it has passed the safety stage."""
        self._refresh()
        n_forces, force_n, torque_n_m = self.mailbox.force()
        torque: Vector = tuple(torque_n_m.tolist())
        admitted = self._guard.admit(
            now_s,
            (self._lens.to_device(force_n.tolist()), torque),
            is_wanted=self.has_force,
            n_poses=int(self.mailbox.counts["n_poses"][0]),
            n_forces=n_forces,
        )
        return admitted or (ZERO, ZERO)

    def close(self) -> None:
        self.enable_force(False)

    def _refresh(self) -> None:
        if self._lens.refresh():
            self._guard.begin_again()
