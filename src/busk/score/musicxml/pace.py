"""From quarters to seconds: tempos, their gradual changes, fermatas and swing. The amounts are customary."""

import math
from bisect import bisect_left, bisect_right
from itertools import groupby

from busk.score.musicxml.form import Stop
from busk.score.musicxml.page import NOTE_QUARTERS, PLACES, Cue, Part
from busk.score.musicxml.route import Visit
from busk.score.tempo import Metre, Tempo, TempoMap

USUAL_TEMPO = 120.0  # quarters a minute, as in MIDI
_SETTING = ("tempo", "metronome", "tempo word")
_CHANGING = (*_SETTING, "first tempo", "a tempo", "shift", "ease")  # at one place, the earliest kind counts
_EASE_QUARTERS = 8.0  # that a ritardando takes, unless something ends it sooner
_EASE_REACH = 16.0  # an "a tempo" within so many quarters is its end
_EASE_STEP = 0.5
_ECHO_QUARTERS = 4.0  # a word so soon after a number only describes it
_FERMATA = 1.8  # times the note's length
_TEMPOS = (1.0, 5000.0)


class Pace:
    def __init__(self, parts: list[Part], cues: list[Cue], visits: list[Visit], stops: list[Stop]) -> None:
        """`cues` are all the parts', unfolded and in order."""
        self.end = visits[-1].quarter + stops[visits[-1].bar].quarters
        self.is_marked = any(cue.kind in _SETTING for cue in cues)
        rates = _rates(_changes(cues, visits), self.end)
        self.tempo_map = TempoMap(
            tempos=_tempos(rates, _fermatas(parts, visits)),
            metres=_metres(visits, stops),
            bar_numbers=[_printed(stops[visit.bar], visit) for visit in visits],
        )
        self._quarters = [tempo.quarter for tempo in self.tempo_map.tempos]
        self._swings = [cue for cue in cues if cue.kind == "swing"]
        self._barlines = [visit.quarter for visit in visits[1:]] or [0.0]

    def time_s(self, quarter: float) -> float:
        quarter = self._swung(quarter) if self._swings else quarter
        tempo = self.tempo_map.tempos[max(bisect_right(self._quarters, quarter) - 1, 0)]
        return tempo.time_s + (quarter - tempo.quarter) * tempo.quarter_s

    def _swung(self, quarter: float) -> float:
        """Only the second of a pair moves, so triplets stay as they are."""
        if not (count := bisect_right(self._swings, quarter, key=lambda cue: cue.at)):
            return quarter
        swing = self._swings[count - 1]
        unit = NOTE_QUARTERS.get(swing.label, 0.5)
        barline = self._barlines[max(bisect_right(self._barlines, quarter) - 1, 0)]
        is_second = abs((quarter - barline) % (2 * unit) - unit) < 1e-4
        return quarter + is_second * unit * (2 * min(max(swing.value, 0.3), 0.74) - 1)


def _changes(cues: list[Cue], visits: list[Visit]) -> list[Cue]:
    """Where the route leaps back, a cue of "a tempo" has as its value the place whose tempo returns."""
    firsts: dict[int, float] = {}
    leaps, expected = [], 0
    for visit in visits:
        first = firsts.setdefault(visit.bar, visit.quarter)
        if visit.bar < expected:
            leaps.append(Cue(round(visit.quarter, PLACES), "a tempo", first, label="leap"))
        expected = visit.bar + 1
    found = sorted([*(cue for cue in cues if cue.kind in _CHANGING), *leaps], key=lambda cue: cue.at)
    changes: list[Cue] = []
    numbered_at = -math.inf
    for _, same in groupby(found, key=lambda cue: cue.at):
        ranked = sorted(same, key=lambda cue: _CHANGING.index(cue.kind))
        best = ranked[0]
        if best.kind == "tempo word" and best.at - numbered_at < _ECHO_QUARTERS:
            continue
        numbered_at = best.at if best.kind in ("tempo", "metronome") else numbered_at
        changes.append(best)
        if ranked[-1].kind == "ease" and best.kind not in ("ease", "tempo"):
            changes.append(ranked[-1])
    return changes


def _rates(changes: list[Cue], end: float) -> list[tuple[float, float]]:
    """Quarters a minute, from each place on."""
    opening = next((cue for cue in changes if cue.kind in _SETTING), None)
    first = base = opening.value if opening and opening.at <= _EASE_QUARTERS else USUAL_TEMPO
    rates, bases = [(0.0, base)], [(0.0, base)]
    for cue, following in zip(changes, [*changes[1:], None], strict=False):
        if cue.kind == "ease":
            rates += _eased(cue, following, rates[-1][1], base, end)
            continue
        if cue.label == "leap":
            base = bases[bisect_right(bases, cue.value + 1e-6, key=lambda each: each[0]) - 1][1]
        elif cue.kind != "a tempo":
            base = (
                first if cue.kind == "first tempo" else base * cue.value if cue.kind == "shift" else cue.value
            )
        base = min(max(base, _TEMPOS[0]), _TEMPOS[1])
        rates.append((cue.at, base))
        bases.append((cue.at, base))
    return rates


def _eased(cue: Cue, following: Cue | None, now: float, base: float, end: float) -> list[tuple[float, float]]:
    room = max((following.at if following else end) - cue.at, 0.0)
    span = room if room <= _EASE_REACH else _EASE_QUARTERS
    goal = base * cue.value ** min(span / 2, 1)
    goal = min(goal, now) if cue.value < 1 else max(goal, now)
    count = math.ceil(span / _EASE_STEP)
    steps = [(cue.at + span * n / count, now + (goal - now) * (n + 1) / count) for n in range(count)]
    return steps if span == room else [*steps, (cue.at + span, base)]  # nothing ends it, so it ends itself


def _fermatas(parts: list[Part], visits: list[Visit]) -> list[tuple[float, float]]:
    """Where several overlap, the hold is where all of them are."""
    holds: list[tuple[float, float]] = []
    for visit in visits:
        bars = (part.bars[visit.bar] for part in parts if visit.bar < len(part.bars))
        for at, until in sorted(fermata for bar in bars for fermata in bar.fermatas):
            start, end = round(visit.quarter + at, PLACES), round(visit.quarter + until, PLACES)
            if holds and start < holds[-1][1]:
                end = min(end, holds.pop()[1])
            holds.append((start, end))
    return holds


def _tempos(rates: list[tuple[float, float]], holds: list[tuple[float, float]]) -> list[Tempo]:
    edges = [edge for hold in holds for edge in hold]
    tempos: list[Tempo] = []
    for quarter in sorted({*edges, *(at for at, _ in rates)}):
        rate = rates[bisect_right(rates, quarter, key=lambda each: each[0]) - 1][1]
        quarter_s = 60 / rate * (_FERMATA if bisect_left(edges, quarter + 1e-9) % 2 else 1)
        if not tempos:
            tempos.append(Tempo(0.0, quarter, quarter_s))
        elif quarter_s != (last := tempos[-1]).quarter_s:
            tempos.append(Tempo(last.time_s + (quarter - last.quarter) * last.quarter_s, quarter, quarter_s))
    return tempos


def _metres(visits: list[Visit], stops: list[Stop]) -> list[Metre]:
    """A new one starts after each bar that is not as long as its signature says."""
    metres: list[Metre] = []
    was_whole = False
    for visit in visits:
        stop = stops[visit.bar]
        beat_quarters = stop.bar.beat_quarters
        beats = max(stop.bar.beats, math.ceil(stop.quarters / beat_quarters - 1e-6))
        if not was_whole or metres[-1][1:] != (beats, beat_quarters):
            metres.append(Metre(visit.quarter, beats, beat_quarters))
        was_whole = abs(stop.quarters - beats * beat_quarters) < 1e-6
    return metres


def _printed(stop: Stop, visit: Visit) -> int:
    return int(stop.bar.number) if stop.bar.number.isdecimal() else visit.bar + 1
