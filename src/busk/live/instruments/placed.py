"""The instruments of a live scene, and which of them has the hand."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from busk.core.cog import Batch, Cog
from busk.core.errors import BuskError, suggest
from busk.core.kernels.bus import Bus
from busk.core.kinds import kind_of
from busk.core.text import printable
from busk.core.units import Array
from busk.engine.live.channels import Channels
from busk.engine.live.edits import (
    Hold,
    InstrumentEdit,
    LiveNote,
    PlayNotes,
    PutInstrument,
    RemoveInstrument,
    SetParameter,
)
from busk.live.instruments.instrument import Commit, Instrument
from busk.live.instruments.sources import Source, plain_paths

MOST_INSTRUMENTS = 16
_MOST_WARMED = 8
# These are planned and thrown away, so that the first real note need not wait for the musician's code.
_REHEARSAL = tuple(
    LiveNote(tick=1000 + 300 * n, pitch=pitch, velocity=80) for n, pitch in enumerate((36, 38, 42, 50))
)


class Instruments:
    def __init__(self, bus: Bus, channels: Channels) -> None:
        self.placed: dict[str, Instrument] = {}
        self.held = ""
        self._bus, self._channels = bus, channels
        self._numbers: dict[str, int] = {}  # by name, for good, since events outlive their instruments
        self._warmed: dict[InstrumentEdit, tuple[object, Commit]] = {}

    @property
    def cogs(self) -> list[Cog]:
        return [cog for instrument in self.placed.values() for cog in instrument.cogs]

    def warm(self, edit: InstrumentEdit) -> None:
        """Do an edit's slow half now, on any thread. A fault is left for `make` to report."""
        with suppress(BuskError):
            self._warmed[edit] = self._standing(edit), self._prepare(edit, rehearses=True)
        for stale in list(self._warmed)[:-_MOST_WARMED]:
            self._warmed.pop(stale, None)

    def make(self, edit: InstrumentEdit, batch: Batch) -> None:
        standing, commit = self._warmed.pop(edit, (None, None))
        if commit is None or standing != self._standing(edit):
            commit = self._prepare(edit)
        commit(batch)

    def describe(self, event: Array) -> tuple[str, str]:
        """The names of a BLOW's instrument, and of its part."""
        name = list(self._numbers)[int(event["thing"])]
        parts = instrument.parts if (instrument := self.placed.get(name)) else []
        return name, parts[int(event["part"])] if event["part"] < len(parts) else ""

    def _standing(self, edit: InstrumentEdit) -> object:
        """All that an edit's slow half depends on."""
        instrument = self.placed.get(edit.name)
        return (
            None if isinstance(edit, PutInstrument) or not instrument else (instrument, instrument.revision)
        )

    def _prepare(self, edit: InstrumentEdit, *, rehearses: bool = False) -> Commit:
        with _in_the_user_s_words():
            match edit:
                case PutInstrument():
                    return self._prepare_placing(edit, rehearses)
                case SetParameter():
                    return self._prepare_setting(edit)
                case PlayNotes():
                    return self._prepare_notes(edit)
                case RemoveInstrument():
                    self._named(edit.name)
                    return lambda batch: self._remove(edit.name, batch)
                case Hold():
                    if edit.name:
                        self._named(edit.name)
                    return lambda batch: self._hold(edit.name, batch)

    def _prepare_placing(self, edit: PutInstrument, rehearses: bool) -> Commit:
        if len({*self.placed, edit.name}) > MOST_INSTRUMENTS:
            raise BuskError(
                f"There are {MOST_INSTRUMENTS} instruments, which is the limit. Remove one first."
            )
        instrument = _build(edit, self._bus)
        if rehearses and instrument.look_ahead_s:
            with suppress(BuskError):  # a musician who cannot play it is reported at the first note
                instrument.prepare_notes(PlayNotes(name=edit.name, from_tick=0, notes=_REHEARSAL))

        def commit(batch: Batch) -> None:
            self._channels.free(edit.name)
            instrument.mount(self._numbers.setdefault(edit.name, len(self._numbers)), self._channels, batch)
            instrument.hold(self.held == edit.name, batch)
            self.placed = self.placed | {edit.name: instrument}  # afresh, since other threads go through it

        return commit

    def _prepare_setting(self, edit: SetParameter) -> Commit:
        instrument = self._named(edit.name)
        ranges, parameter = instrument.ranges(), printable(edit.parameter, most=60)
        if edit.parameter not in ranges:
            raise BuskError(f'{edit.name} has no parameter "{parameter}". {suggest(edit.parameter, ranges)}')
        low, high = ranges[edit.parameter]
        if not low <= edit.value <= high:
            raise BuskError(
                f"{edit.name}: {parameter} is {edit.value:g}. Give a number from {low:g} to {high:g}."
            )
        return instrument.prepare_setting(edit.parameter, edit.value)

    def _prepare_notes(self, edit: PlayNotes) -> Commit:
        play = self._named(edit.name).prepare_notes(edit)

        def commit(batch: Batch) -> None:
            if self.held == edit.name:
                self._hold("", batch)
            play(batch)

        return commit

    def _remove(self, name: str, batch: Batch) -> None:
        if self.held == name:
            self._hold("", batch)
        self._channels.free(name)
        self.placed = {key: each for key, each in self.placed.items() if key != name}

    def _hold(self, name: str, batch: Batch) -> None:
        for key in {self.held, name} - {""}:
            self.placed[key].hold(key == name, batch)
        self.held = name

    def _named(self, name: str) -> Instrument:
        if name not in self.placed:
            cure = suggest(name, self.placed) if self.placed else "Place one first."
            raise BuskError(f'There is no instrument "{printable(name, most=60)}". {cure}')
        return self.placed[name]


def _build(edit: PutInstrument, bus: Bus) -> Instrument:
    """Each family is imported only when it is needed, since a scene of solids needs none."""
    source = Source(edit)
    if source.scene.handheld:
        from busk.live.instruments.held import Held

        return Held(edit, source, bus)
    if len(source.scene.players) > 1:
        raise BuskError(
            f"{edit.name} has several players. Give each a scene file, and place them one by one."
        )
    if any(kind_of(piece) == "piano" for piece in source.scene.pieces.values()):
        from busk.live.instruments.piano import LivePiano

        return LivePiano(edit, source, bus)
    from busk.live.instruments.kit import LiveKit

    return LiveKit(edit, source, bus)


@contextmanager
def _in_the_user_s_words() -> Iterator[None]:
    try:
        yield
    except BuskError as error:
        raise BuskError(plain_paths(str(error))) from None
