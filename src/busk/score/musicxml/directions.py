"""`direction` and `sound` elements as cues and signs. What a `sound` says overrules the mark beside it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from busk.score.musicxml.page import NOTE_QUARTERS, Cue, CueKind, Sign, SignKind
from busk.score.musicxml.values import counts, number, text
from busk.score.musicxml.words import dynamic_cues, word_cues, word_sign

FORTE = 90  # the velocity of which MusicXML's dynamics are a percentage
_PEDALS: dict[str, CueKind] = {
    "damper-pedal": "sustain",
    "sostenuto-pedal": "sostenuto",
    "soft-pedal": "soft",
}
_SIGNS: dict[str, SignKind] = {
    "segno": "segno",
    "coda": "coda",
    "tocoda": "to coda",
    "dacapo": "da capo",
    "dalsegno": "dal segno",
    "fine": "fine",
}
_SYMBOLS: dict[str, SignKind] = {"segno": "segno", "coda": "coda mark"}
_HAIRPINS = {"crescendo": 1, "diminuendo": -1}


def words_of(direction: Element) -> str:
    """In one line, however they were split between fonts."""
    return " ".join(" ".join(text(each) for each in list(direction.iter("words"))[:20]).split())[:200]


def read_signs(direction: Element, sound: Element | None, words: str) -> list[Sign]:
    worded = word_sign(words) if words else None
    if sound is not None:
        only, with_repeats = counts(sound.get("time-only")), bool(worded and worded.with_repeats)
        given = {key: label for key in _SIGNS if (label := sound.get(key, "no")) != "no"}
        if given:
            return [Sign(0, _SIGNS[key], label, only, with_repeats) for key, label in given.items()]
    if worded:  # a symbol beside "D.S. al" or "To" is one of the words
        return [worded]
    return [Sign(0, kind) for tag, kind in _SYMBOLS.items() if next(direction.iter(tag), None) is not None]


class CueReader:
    """One part's, which must remember which pedal each line belongs to."""

    def __init__(self) -> None:
        self._pedals: dict[str, CueKind] = {}

    def read(self, direction: Element, sound: Element | None, words: str, beat_quarters: float) -> list[Cue]:
        marked = [
            cue for kind in direction.findall("direction-type") for each in kind for cue in self._mark(each)
        ]
        marked += word_cues(words, beat_quarters) if words else ()
        if sound is None:
            return marked
        heard = list(_sound_cues(sound))
        kinds = {cue.kind for cue in marked}
        if "stress" in kinds:  # programs write a sforzando's loudness as if it were to last
            heard = [cue for cue in heard if cue.kind != "level"]
        if sum(cue.kind == "sustain" for cue in marked) > 1:  # a change, which one value cannot say
            heard = [cue for cue in heard if cue.kind != "sustain"]
        overruled, only = {cue.kind for cue in heard}, counts(sound.get("time-only"))
        return [cue._replace(only=only) for cue in (*heard, *(c for c in marked if c.kind not in overruled))]

    def _mark(self, mark: Element) -> list[Cue]:
        kind, label = mark.get("type", ""), mark.get("number", "1")
        if mark.tag == "dynamics":
            return read_dynamics(mark)
        if mark.tag == "wedge" and kind != "continue":
            return [
                Cue(0, "hairpin" if kind in _HAIRPINS else "hairpin end", _HAIRPINS.get(kind, 0), 1, label)
            ]
        if mark.tag == "metronome":
            return _metronome(mark)
        return self._pedal(kind, label) if mark.tag == "pedal" else []

    def _pedal(self, kind: str, label: str) -> list[Cue]:
        if kind in ("start", "sostenuto", "resume"):
            self._pedals[label] = "sostenuto" if kind == "sostenuto" else "sustain"
        pedal = self._pedals.get(label, "sustain")
        if kind == "discontinue":  # the line ends, and the pedalling goes on
            return [Cue(0, "with pedal", 1)]
        values = {"start": [127], "sostenuto": [127], "resume": [127], "stop": [0], "change": [0, 127]}
        return [Cue(0, pedal, value) for value in values.get(kind, [])]


def read_dynamics(dynamics: Element) -> list[Cue]:
    marks = (text(each).lower() if each.tag == "other-dynamics" else each.tag for each in dynamics)
    return [cue for mark in marks for cue in dynamic_cues(mark) or word_cues(mark, 1.0)]


def _sound_cues(sound: Element) -> Iterator[Cue]:
    if tempo := number(sound.get("tempo"), 1, 5000):  # 0 means "ask the user"
        yield Cue(0, "tempo", tempo)
    if percent := number(sound.get("dynamics"), 0, 1000):
        yield Cue(0, "level", min(percent * FORTE / 100, 127))
    for key, pedal in _PEDALS.items():
        given = sound.get(key, "")
        if (percent := number({"yes": "100", "no": "0"}.get(given, given), 0, 100)) is not None:
            yield Cue(0, pedal, round(percent * 1.27))
    if (swing := sound.find("swing")) is not None:
        first, second = (number(text(swing, tag), 1, 1000) or 1 for tag in ("first", "second"))
        yield Cue(0, "swing", first / (first + second), label=text(swing, "swing-type") or "eighth")


def _beats(mark: Element) -> list[float]:
    """The one on each side of its equals sign, in quarters."""
    beats: list[float] = []
    added = 0.0  # by the last note or dot, of which a dot adds half
    for each in mark:
        if each.tag == "beat-unit":
            beats.append(added := NOTE_QUARTERS.get(text(each), 1.0))
        elif each.tag == "beat-unit-dot" and beats:
            beats[-1] += (added := added / 2)
        elif each.tag == "beat-unit-tied" and beats:
            beats[-1] += sum(_beats(each))
    return beats


def _metronome(mark: Element) -> list[Cue]:
    beats = _beats(mark)
    rates = [float(rate) for rate in re.findall(r"\d{1,4}(?:\.\d+)?", text(mark, "per-minute"))[:2]]
    if beats and rates and min(rates) >= 1:  # of a range, its middle
        return [Cue(0, "metronome", min(beats[0] * sum(rates) / len(rates), 5000))]
    return [Cue(0, "shift", min(max(beats[1] / beats[0], 0.25), 4))] if len(beats) == 2 else []
