"""A live scene: the one door through which edits reach the loop."""

import threading
from collections.abc import Callable, Sequence

from busk.core.cog import Batch
from busk.core.errors import BuskError
from busk.engine.live.channels import Channels
from busk.engine.live.edits import Edit, InstrumentEdit, Limits, Look
from busk.engine.live.loop import Loop
from busk.engine.live.mailbox import Mailbox
from busk.engine.live.solids import Solids
from busk.live.instruments.placed import Instruments

Witness = Callable[[int, Sequence[Edit]], None]  # is told each batch's number and its edits


class Stage:
    def __init__(self, mailbox: Mailbox | None = None, witnesses: Sequence[Witness] = ()) -> None:
        self.loop, self._witnesses, self.lock = Loop(mailbox), witnesses, threading.RLock()
        self.channels, self.limits = Channels(self.loop.works.pans), Limits()
        self.solids = Solids(self.loop.bus, self.channels)
        self.instruments = Instruments(self.loop.bus, self.channels)
        self.apply(Limits(), Look())

    def apply(self, *edits: Edit) -> list[tuple[Edit, BuskError]]:
        """All take effect before the same tick. Returns those that were refused, which change nothing."""
        with self.lock:
            batch, made, refused = Batch(), [], []
            for edit in edits:
                try:
                    self._make(edit, batch)
                    made.append(edit)
                except BuskError as error:
                    refused.append((edit, error))
            self.solids.finish(batch)
            for witness in self._witnesses:  # before the loop can make it
                witness(self.loop.n_batches + 1, made)
            self.loop.commit(batch, [*self.solids.cogs, *self.instruments.cogs])
            return refused

    def _make(self, edit: Edit, batch: Batch) -> None:
        if isinstance(edit, Limits):
            self.limits = edit
            batch.put(self.loop.bus.hand["most_n_per_m"], edit.most_n_per_m)
            batch.put(self.loop.bus.hand["most_n_s_per_m"], edit.most_n_s_per_m)
        elif isinstance(edit, Look):
            self.channels.listen(edit, batch)
        elif isinstance(edit, InstrumentEdit):
            self.instruments.make(edit, batch)
        else:
            self.solids.make(edit, batch)
