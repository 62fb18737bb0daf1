"""MIDI files built byte by byte, so that a test shows exactly what is in one."""

END = b"\x00\xff\x2f\x00"


def varint(value):
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def event(delta, *message):
    return varint(delta) + bytes(message)


def meta(delta, kind, content):
    return event(delta, 0xFF, kind) + varint(len(content)) + content


def sysex(delta, *content):
    return event(delta, 0xF0, len(content) + 1, *content, 0xF7)


def tempo(delta, beats_per_minute):
    return meta(delta, 0x51, round(60e6 / beats_per_minute).to_bytes(3))


def hits(*pitches, channel=9, gap=240, length=60):
    """One note every `gap` ticks, from the first tick on."""
    return b"".join(
        event(gap - length if index else 0, 0x90 | channel, pitch, 100)
        + event(length, 0x80 | channel, pitch, 0)
        for index, pitch in enumerate(pitches)
    )


def chunk(kind, content):
    return kind + len(content).to_bytes(4) + content


def midi_file(*tracks, kind=1, division=480):
    header = chunk(b"MThd", kind.to_bytes(2) + len(tracks).to_bytes(2) + division.to_bytes(2))
    return header + b"".join(chunk(b"MTrk", track + END) for track in tracks)
