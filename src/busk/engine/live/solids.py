"""The free objects of a live scene, as the hand feels them and the ear hears them."""

import numpy as np

from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import Bus
from busk.core.units import Array
from busk.engine.live.channels import Channels
from busk.engine.live.edits import Cursor, Grab, PutSolid, RemoveSolids, SolidEdit, Step
from busk.rigid.solids import MOST_SOLIDS, MOTION


class Solids:
    def __init__(self, bus: Bus, channels: Channels) -> None:
        self.cogs: list[Cog] = []
        self.put: dict[int, PutSolid] = {}  # by slot
        self.motions = np.zeros(MOST_SOLIDS, MOTION)  # as last stepped
        self.cursor, self.grab = Cursor(), Grab(slot=-1)
        self._bus = bus

    def make(self, edit: SolidEdit, batch: Batch) -> None:
        if isinstance(edit, PutSolid):
            self.put[edit.slot] = edit
        elif isinstance(edit, RemoveSolids):
            for slot in edit.slots:
                self.put.pop(slot, None)
        elif isinstance(edit, Step):
            motions = np.frombuffer(edit.motions, MOTION)
            self.motions[motions["slot"]] = motions
        elif isinstance(edit, Cursor):
            self.cursor = edit
        elif isinstance(edit, Grab):
            self.grab = edit

    def finish(self, batch: Batch) -> None:
        """After a batch's last edit."""

    def take_pushes(self) -> tuple[Array, Array, Array]:
        """What the hand has done since this was last called: slots, their impulses, and those about their origins."""
        return np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3))

    def proxy_m(self) -> Array:
        """Where the cursor is to be drawn: on the surface that it presses."""
        return np.array(self._bus.hand["position_m"][0])

    def dents_m(self) -> dict[int, Array]:
        """By slot, each sheet's heights: (n_across, n_across), with y on the first axis."""
        return {}
