"""Notes and pedals from a MIDI port, through RtMidi."""

from collections.abc import Callable, Iterable
from typing import Any

from busk.core.errors import BuskError, suggest
from busk.live.hush import hushed

VIRTUAL = "virtual"  # a port of busk's own, to which another program connects
NOTE_OFF, NOTE_ON, CONTROL = 0x80, 0x90, 0xB0
PEDALS = 64, 66, 67  # sustain, sostenuto and soft
SILENCERS = 120, 123  # all sound off, and all notes off


class MidiIn:
    """`on_note(pitch, velocity)` is called on the port's own thread, for every channel.

    Velocity 0 ends a note. A pedal's pitch is minus its controller's number.
    """

    def __init__(self, name: str, on_note: Callable[[int, int], object]) -> None:
        """`name` is any part of a port's, "" for the first, or "virtual"."""
        self._on_note, self._port = on_note, _client()
        self._down: set[int] = set()
        try:
            with hushed():
                self.name = self._open(name)
        except _library().RtMidiError as error:
            raise BuskError(f'--midi: "{name}" cannot be opened ({error}). Close what is using it.') from None
        self._port.set_callback(lambda message, *_: self._hear(message))

    def close(self) -> None:
        self._port.cancel_callback()
        self._port.close_port()
        self._release()

    def _open(self, name: str) -> str:
        if name == VIRTUAL:
            self._port.open_virtual_port("busk")
            return "busk"
        names: list[str] = self._port.get_ports()
        found = [each for each in names if name.casefold() in each.casefold()]
        if not found:
            called = f' called "{name}"' if name else ""
            raise BuskError(f"--midi: there is no port{called}. {suggest(name, [*names, VIRTUAL])}")
        # Linux always lists a loop-back port first, which is rarely the one that is meant.
        best = min(found, key=lambda each: (each != name, "through" in each.casefold()))
        self._port.open_port(names.index(best), "busk")
        return best

    def _hear(self, message: Iterable[int]) -> None:
        match list(message):
            case [status, number, value] if number < 128 and value < 128:
                kind = status & 0xF0
                if kind in (NOTE_ON, NOTE_OFF):
                    self._pass_on(number, value * (kind == NOTE_ON))
                elif kind == CONTROL and number in PEDALS:
                    self._pass_on(-number, value)
                elif kind == CONTROL and number in SILENCERS:
                    self._release()

    def _pass_on(self, pitch: int, velocity: int) -> None:
        (self._down.add if velocity else self._down.discard)(pitch)
        self._on_note(pitch, velocity)

    def _release(self) -> None:
        for pitch in sorted(self._down):
            self._pass_on(pitch, 0)


def port_names() -> list[str]:
    port = _client()
    with hushed():
        return list(port.get_ports())


def _client() -> Any:
    library = _library()
    try:
        with hushed():
            return library.MidiIn(client_name="busk")
    except (library.RtMidiError, RuntimeError) as error:
        raise BuskError(f"MIDI cannot be used on this system ({error}). Send the notes over OSC.") from None


def _library() -> Any:
    try:
        import supriya_midi
    except ImportError as error:
        cure = (
            "Install busk[midi]" if error.name == "supriya_midi" else f"It fails to load ({error}). Mend that"
        )
        raise BuskError(f"MIDI ports need the midi extra. {cure}, or send the notes over OSC.") from None
    return supriya_midi
