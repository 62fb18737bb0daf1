"""Made-up music of any length, as MIDI. Its tempo changes, metres, rests, pedals and bends grow with it."""

from random import Random

from midi_files import event, meta, midi_file, tempo

QUARTER, BAR = 480, 1920  # ticks; a bar takes about two seconds
_PHRASE_BARS, _PLAYED_BARS = 15, 11  # the rest of each phrase is long enough for a hand to leave


def _onsets(seconds, step):
    ticks = range(0, round(seconds * BAR / 2), step)
    if seconds % (2 * _PHRASE_BARS):  # a part of a phrase would not have its share of the notes
        return ticks
    return [tick for tick in ticks if (tick // BAR + _PHRASE_BARS - 7) % _PHRASE_BARS < _PLAYED_BARS]


def _note(tick, length, pitch, dice):
    return [(tick, 0x90, pitch, dice.randint(40, 110)), (tick + length, 0x80, pitch, 0)]


def drums(seconds, dice):
    for tick in _onsets(seconds, QUARTER // 4):
        yield tick, 0xB0, 4, dice.randrange(128)
        if tick // BAR % 4 == 3:
            yield from _note(tick, 60, dice.choice([38, 38, 43, 45, 48, 49]), dice)
            continue
        pitches = [dice.choice([42, 42, 42, 46])] if tick % (QUARTER // 2) == 0 else []
        for pitch in pitches + dice.choice([[], [], [36], [38]]):
            yield from _note(tick, 60, pitch, dice)


def line(low, high, step, *, chords=0.0, pedal=False, wheel=False, key=None):
    """A random walk, with a note on each step."""

    def make(seconds, dice):
        pitch = (low + high) // 2
        for tick in _onsets(seconds, step):
            pitch = dice.choice(key) if key else min(max(pitch + dice.randint(-3, 3), low), high)
            for own in (pitch, pitch + 4, pitch + 7) if dice.random() < chords else (pitch,):
                yield from _note(tick, step - 10, own, dice)
            if pedal:  # held half way down or further, as a foot does between changes
                yield tick, 0xB0, 64, dice.randint(70, 127)
            if wheel:
                yield from ((tick + late, 0xB0, 11, dice.randint(90, 127)) for late in (0, step // 2))
                yield from ((tick + late, 0xE0, 0, dice.choice([64, 64, 70])) for late in (0, step // 2))

    return make


def piano(seconds, dice):
    yield from line(62, 88, QUARTER // 3, chords=0.1)(seconds, dice)
    yield from line(36, 52, QUARTER, chords=0.4)(seconds, dice)
    for tick in _onsets(seconds, BAR // 2):
        yield from ((tick + 60, 0xB0, 64, 127), (tick + BAR // 2, 0xB0, 64, 0))


# By bundled scene: the General MIDI program, or None for drums, and what makes the events.
PARTS = {
    "kit": (None, drums),
    "piano": (0, piano),
    "violinist": (40, line(57, 86, QUARTER // 2, chords=0.05, wheel=True)),
    "guitar": (25, line(42, 68, QUARTER // 2, chords=0.2, wheel=True)),
    "bass_guitar": (33, line(30, 50, QUARTER // 2)),
    "vibraphone": (11, line(55, 80, QUARTER // 2, chords=0.1, pedal=True)),
    "timpani": (47, line(0, 0, QUARTER, key=[41, 43, 45, 48, 50, 52, 53])),
    "congas": (None, line(0, 0, QUARTER // 3, key=[60, 61, 62, 63, 64])),
    "shaker": (None, line(0, 0, QUARTER // 3, key=[70])),
}


def _track(name, channel, program, events):
    parts, last = [meta(0, 3, name.encode()), event(0, 0xC0 | channel, program or 0)], 0
    for tick, status, *data in sorted(events):
        parts.append(event(tick - last, status | channel, *data))
        last = tick
    return b"".join(parts)


def midi(seconds, *parts):
    """With a new tempo in each bar, and a time signature."""
    dice, tracks = Random(0), []
    bars = (
        tempo(BAR * (n > 0), dice.uniform(116, 124))
        + meta(0, 0x58, [b"\4\2\x18\x08", b"\2\1\x18\x08"][n % 2])
        for n in range(round(seconds / 2))
    )
    for n, part in enumerate(parts):
        program, make = PARTS[part]
        channel = 9 if program is None else list(PARTS).index(part)
        tracks.append(_track(f"{part} {n}", channel, program, make(seconds, Random(n))))
    return midi_file(b"".join(bars), *tracks)


def band_parts(n_parts):
    return (["kit", "piano", "bass_guitar", "violinist", "guitar", "vibraphone"] * n_parts)[:n_parts]
