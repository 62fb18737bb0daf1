"""The instruments of a live scene."""

from busk.core.cog import Batch, Cog
from busk.core.kernels.bus import Bus
from busk.engine.live.channels import Channels
from busk.engine.live.edits import InstrumentEdit


class Instruments:
    def __init__(self, bus: Bus, channels: Channels) -> None:
        self.cogs: list[Cog] = []

    def make(self, edit: InstrumentEdit, batch: Batch) -> None:
        raise NotImplementedError
