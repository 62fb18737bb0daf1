"""The names of pitches, and their frequencies."""

PITCH_CLASSES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


def hz_of(pitch: float, a4_hz: float = 440.0) -> float:
    """In equal temperament."""
    return float(a4_hz * 2 ** ((pitch - 69) / 12))


def pitch_name(pitch: float) -> str:
    """Middle C, which is 60, is C4."""
    octave, step = divmod(round(pitch), 12)
    return f"{PITCH_CLASSES[step]}{octave - 1}"
