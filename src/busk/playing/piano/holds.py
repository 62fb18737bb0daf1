"""When each finger strikes its key and lets it go: as written, wherever the hand can."""

import numpy as np

from busk.core.units import Array
from busk.playing.piano.hand import Hand
from busk.playing.piano.line import CHORD_S, Ints, Line
from busk.playing.piano.strain import FASTEST_M_S, OVERLAP_S

_ROLL_S = 0.07  # from one part of a rolled chord to the next, apart from the travel; an estimate
_ROLL_SHARE = 0.6  # the most that a roll takes of the time until the hand's next chord
_SHORTEST_S = 0.04  # of a note that a roll has delayed


def strike_times(line: Line, fingers: Ints, hand: Hand, rolled: list[slice], *, is_left: bool) -> Array:
    """A rolled chord goes from the bass up, and waits only where the hand must let go and move."""
    time_s = line.time_s.copy()
    for chord in rolled:
        order = list(range(chord.start, chord.stop))[:: -1 if is_left else 1]
        held: list[int] = []
        delays_s = []
        for note in order:
            waits_s = [_wait_s(line, fingers, hand, other, note) for other in held]
            delays_s.append(max(waits_s, default=0.0))
            held = [note] if delays_s[-1] else [*held, note]
        # The notes may be spread already, and none is struck early.
        room_s = line.onset_s[chord.stop] - time_s[chord].max() if chord.stop < len(line) else np.inf
        pace, part_s, last_s = min(1, _ROLL_SHARE * room_s / sum(delays_s)), -np.inf, -np.inf
        for note, delay_s in zip(order, delays_s, strict=True):
            part_s = last_s + pace * delay_s if delay_s else part_s
            time_s[note] = max(time_s[note], part_s)
            last_s = max(last_s, time_s[note])
    return time_s


def _wait_s(line: Line, fingers: Ints, hand: Hand, held: int, note: int) -> float:
    if hand.strikes[line.pitch[held], line.pitch[note], fingers[held], fingers[note]]:
        return 0.0
    travel_m = hand.travel_m(line.pitch[[held]], line.pitch[[note]])[0, fingers[held], fingers[note]]
    return float(_ROLL_S + 2 * travel_m / FASTEST_M_S)


def release_times(line: Line, fingers: Ints, hand: Hand, strike_s: Array, speed: float) -> Array:
    """A key is let go early only when its finger cannot stay there while a later one is struck."""
    is_late = strike_s > line.time_s
    end_s = np.where(is_late, np.maximum(line.end_s, strike_s + _SHORTEST_S), line.end_s).tolist()
    pitch, finger, time_s = line.pitch.tolist(), fingers.tolist(), strike_s.tolist()
    held: list[int] = []
    for note in np.argsort(strike_s, kind="stable").tolist():
        now_s = time_s[note]
        held = [other for other in held if end_s[other] > now_s]
        for other in held:
            pair = pitch[other], pitch[note], finger[other], finger[note]
            if not (hand.strikes if now_s - time_s[other] <= CHORD_S else hand.holds)[pair]:
                end_s[other] = min(end_s[other], now_s + OVERLAP_S * speed * bool(hand.passes[pair]))
        held.append(note)
    return np.array(end_s)
