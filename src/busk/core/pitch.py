"""The names of pitches."""

PITCH_CLASSES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


def pitch_name(pitch: float) -> str:
    """Middle C, which is 60, is C4."""
    octave, step = divmod(round(pitch), 12)
    return f"{PITCH_CLASSES[step]}{octave - 1}"
