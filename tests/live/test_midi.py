import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from busk import BuskError
from busk.api.live.equipment import midi_ports
from busk.live.midi import MidiIn


@pytest.fixture
def port(monkeypatch):
    """A stand-in with the methods of supriya-midi's MidiIn."""
    port = Mock(
        ["get_ports", "open_port", "open_virtual_port", "set_callback", "cancel_callback", "close_port"]
    )
    port.get_ports.return_value = ["Midi Through:0", "Keystation 88:0", "TD-17:0"]
    library = SimpleNamespace(MidiIn=lambda client_name: port, RtMidiError=OSError)
    monkeypatch.setitem(sys.modules, "supriya_midi", library)
    return port


def test_notes_and_pedals_are_passed_on_and_none_is_left_hanging(port):
    notes = []
    midi = MidiIn("", lambda *note: notes.append(note))
    for message in (
        *([0x90, 60, 100], [0x80, 60, 64], [0x99, 38, 90], [0x99, 38, 0]),
        *([0xB0, 64, 127], [0xB0, 66, 0], [0xB3, 67, 40], [0xB0, 123, 0]),
        *([0xB0, 7, 100], [0xE0, 0, 64], [0xC0, 5], [0xF8], [], [0x90, 200, 1], [0x90, 72, 1]),
    ):
        port.set_callback.call_args.args[0](message, 0.0, None)
    midi.close()
    assert notes[:4] == [(60, 100), (60, 0), (38, 90), (38, 0)]
    assert notes[4:] == [(-64, 127), (-66, 0), (-67, 40), (-67, 0), (-64, 0), (72, 1), (72, 0)]
    assert port.close_port.called


def test_a_port_is_chosen_by_part_of_its_name(port):
    assert [MidiIn(name, print).name for name in ("", "td-17", "virtual")] == [
        "Keystation 88:0",
        "TD-17:0",
        "busk",
    ]
    assert [call.args[0] for call in port.open_port.call_args_list] == [1, 2]
    with pytest.raises(BuskError, match=r'no port called "Nord".*TD-17'):
        MidiIn("Nord", print)
    port.open_port.side_effect = OSError("busy")
    with pytest.raises(BuskError, match="busy"):
        MidiIn("td", print)


def test_without_the_extra_the_cure_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "supriya_midi", None)
    assert "Install busk[midi]" in midi_ports()
