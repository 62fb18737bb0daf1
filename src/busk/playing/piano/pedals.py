"""What a pianist's feet do."""

from bisect import bisect_right

from busk.playing.plan import Stroke
from busk.score.score import Score

_FULL = 127


def pedal_strokes(score: Score, parts: list[str], span_s: tuple[float, float], speed: float) -> list[Stroke]:
    """One for each change within the span. Where several parts have a pedal, the deepest decides."""
    strokes = []
    for pedal in dict.fromkeys(pedal for part in parts for pedal in score.pedals.get(part, {})):
        controllers = [score.pedals[part][pedal] for part in parts if pedal in score.pedals.get(part, {})]
        changes_s = {
            time_s for own in controllers for time_s in own.time_s if span_s[0] < time_s <= span_s[1]
        }
        depth = 0.0
        for time_s in (span_s[0], *sorted(changes_s)):
            counts = ((own, bisect_right(own.time_s, time_s)) for own in controllers)
            before, depth = depth, max(own.value[count - 1] if count else 0 for own, count in counts) / _FULL
            if depth != before:
                strokes.append(
                    Stroke(
                        time_s=time_s / speed,
                        limb="RF" if pedal == "sustain" else "LF",
                        target=pedal,
                        kind="pedal",
                        depth=depth,
                    )
                )
    return strokes
