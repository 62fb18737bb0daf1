"""A score's tempo map, moved to a take's clock."""

import math

from busk.score.score import Score
from busk.score.tempo import Metre, Tempo, TempoMap


def on_the_take_s_clock(score: Score, from_s: float, speed: float, lead_in_s: float) -> TempoMap | None:
    """All that comes before the first whole bar is a bar of its own, so that a DAW's bar lines are true."""
    if (old := score.tempo_map) is None:
        return None
    quarter = max(old.quarter_at(from_s), 0.0)  # a grace note may come before the first beat
    metre = [each for each in old.metres if each.quarter <= quarter + 1e-9][-1]
    bar = metre.beats * metre.beat_quarters
    line = metre.quarter + bar * math.ceil((quarter - metre.quarter) / bar - 1e-9)
    tempo = [each for each in old.tempos if each.quarter <= line + 1e-9][-1]
    metre = [each for each in old.metres if each.quarter <= line + 1e-9][-1]
    line_s = tempo.time_s + (line - tempo.quarter) * tempo.quarter_s
    before_s = lead_in_s + (line_s - from_s) / speed
    beats = min(max(round(before_s * speed / tempo.quarter_s), 1), 255) if before_s > 1e-6 else 0
    tempos = [Tempo(line_s, line, tempo.quarter_s), *(each for each in old.tempos if each.quarter > line)]
    metres = [metre._replace(quarter=line), *(each for each in old.metres if each.quarter > line)]
    return TempoMap(
        tempos=[Tempo(0.0, 0.0, before_s / max(beats, 1))] * bool(beats)
        + [
            Tempo(before_s + (t - line_s) / speed, beats + q - line, length_s / speed)
            for t, q, length_s in tempos
        ],
        metres=[Metre(0.0, beats, 1.0)] * bool(beats)
        + [m._replace(quarter=beats + m.quarter - line) for m in metres],
    )
