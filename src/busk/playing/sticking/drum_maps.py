"""What each MIDI note number means on a drum kit, and which meaning a file intends."""

from typing import NamedTuple

from busk.score.score import DrumMap, Score


class Sound(NamedTuple):
    name: str
    kind: str = ""  # of the piece that makes it; none if a kit has nothing like it
    point: str = ""
    rank: float = 0.0  # among several pieces of that kind: 0 the smallest, 1 the largest
    openness: float | None = None  # of the hi-hat
    is_stand_in: bool = False  # it is not part of a kit, and that piece is the nearest thing


def _near(name: str, kind: str, point: str, rank: float = 0.0) -> Sound:
    return Sound(name, kind, point, rank, 0.0 if kind == "hihat" else None, is_stand_in=True)


# General MIDI's percussion key map (35 to 81), with the additions of GS and GM2 on either side.
_GM = {
    27: Sound("high Q"),
    28: _near("slap", "snare", "center"),
    29: Sound("scratch"),
    30: Sound("scratch"),
    31: _near("stick click", "snare", "cross"),
    32: _near("square click", "snare", "cross"),
    33: Sound("metronome click"),
    34: Sound("metronome bell"),
    35: Sound("kick", "kick", "center", 1.0),
    36: Sound("kick", "kick", "center"),
    37: Sound("cross-stick", "snare", "cross"),
    38: Sound("snare", "snare", "center"),
    39: _near("hand clap", "snare", "center"),
    40: Sound("snare", "snare", "center", 1.0),
    41: Sound("low floor tom", "tom", "center", 1.0),
    42: Sound("closed hi-hat", "hihat", "bow", openness=0.0),
    43: Sound("high floor tom", "tom", "center", 0.85),
    44: Sound("hi-hat pedal", "hihat", "pedal"),
    45: Sound("low tom", "tom", "center", 0.6),
    46: Sound("open hi-hat", "hihat", "bow", openness=1.0),
    47: Sound("low-mid tom", "tom", "center", 0.4),
    48: Sound("high-mid tom", "tom", "center", 0.15),
    49: Sound("crash", "crash", "edge"),
    50: Sound("high tom", "tom", "center"),
    51: Sound("ride", "ride", "bow"),
    52: Sound("china", "china", "edge"),
    53: Sound("ride bell", "ride", "bell"),
    54: _near("tambourine", "hihat", "bow"),
    55: Sound("splash", "splash", "edge"),
    56: Sound("cowbell", "cowbell", "top"),
    57: Sound("second crash", "crash", "edge", 1.0),
    58: Sound("vibraslap"),
    59: Sound("second ride", "ride", "bow", 1.0),
    60: _near("high bongo", "tom", "center"),
    61: _near("low bongo", "tom", "center", 0.4),
    62: _near("muted conga", "tom", "center"),
    63: _near("high conga", "tom", "center", 0.4),
    64: _near("low conga", "tom", "center", 1.0),
    65: _near("high timbale", "tom", "rim"),
    66: _near("low timbale", "tom", "rim", 0.4),
    67: _near("high agogo", "cowbell", "top"),
    68: _near("low agogo", "cowbell", "top", 1.0),
    69: _near("cabasa", "hihat", "bow"),
    70: _near("maracas", "hihat", "bow"),
    71: Sound("whistle"),
    72: Sound("whistle"),
    73: Sound("guiro"),
    74: Sound("guiro"),
    75: _near("claves", "snare", "cross"),
    76: _near("high wood block", "snare", "cross"),
    77: _near("low wood block", "snare", "cross"),
    78: Sound("cuica"),
    79: Sound("cuica"),
    80: _near("muted triangle", "ride", "bell"),
    81: _near("open triangle", "ride", "bell"),
    82: _near("shaker", "hihat", "bow"),
    83: _near("jingle bell", "hihat", "bow"),
    84: Sound("bell tree"),
    85: _near("castanets", "snare", "cross"),
    86: _near("muted surdo", "tom", "center", 1.0),
    87: _near("open surdo", "tom", "center", 1.0),
}

# Roland's V-Drums (the TD-11 of the Groove MIDI set) give each zone of each pad a number.
_ROLAND_PADS = {pitch: _GM[pitch] for pitch in (36, 37, 38, 42, 44, 46, 51, 53)} | {
    22: Sound("closed hi-hat", "hihat", "edge", openness=0.0),
    26: Sound("open hi-hat", "hihat", "edge", openness=1.0),
    40: Sound("snare rim shot", "snare", "rim"),
    48: Sound("first tom", "tom", "center"),
    50: Sound("first tom's rim shot", "tom", "rim"),
    45: Sound("second tom", "tom", "center", 0.55),
    47: Sound("second tom's rim shot", "tom", "rim", 0.55),
    43: Sound("third tom", "tom", "center", 1.0),
    58: Sound("third tom's rim shot", "tom", "rim", 1.0),
    49: Sound("crash", "crash", "bow"),
    55: Sound("crash", "crash", "edge"),
    57: Sound("second crash", "crash", "bow", 1.0),
    52: Sound("second crash", "crash", "edge", 1.0),
    59: Sound("ride", "ride", "edge"),
}

DRUM_MAPS: dict[DrumMap, dict[int, Sound]] = {"gm": _GM, "roland": _GM | _ROLAND_PADS}

_ROLAND_SHARE = 0.9  # of the notes on its pads' numbers; the rest may be an extra pad or a second kick
_MOVING_PEDAL_VALUES = 5  # a sequencer may reset the controller, but only a foot sweeps it


def detect_drum_map(score: Score) -> DrumMap:
    """Roland's, if the notes keep to its pads and something shows an electronic kit; else General MIDI."""
    pitches = [note.pitch for note in score.notes if note.map == "auto"]
    strays = sum(pitch not in _ROLAND_PADS for pitch in pitches)
    has_edges = 22 in pitches or 26 in pitches  # General MIDI has nothing there
    has_pedal = len(set(score.hihat_controller.value)) >= _MOVING_PEDAL_VALUES
    # A vibraslap is likelier than a tom's rim in a band's file, and far less likely in a drum solo.
    has_rim = 58 in pitches and not strays and len(pitches) == len(score.notes)
    is_roland = (has_edges or has_pedal or has_rim) and strays <= (1 - _ROLAND_SHARE) * len(pitches)
    return "roland" if is_roland else "gm"
