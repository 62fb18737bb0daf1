"""What a score's words ask for. The tempos, and the sizes of their changes, are customary values."""

import re
from collections.abc import Iterator

from busk.core.techniques import VELOCITIES
from busk.score.musicxml.page import Cue, CueKind, Sign, SignKind

LEVELS = {
    **{str(dynamic): velocity for dynamic, velocity in VELOCITIES.items()},
    **dict.fromkeys(("pppp", "ppppp", "pppppp", "n"), 16),
    **dict.fromkeys(("fff", "ffff", "fffff", "ffffff"), 127),
    "ppp": 22,
    "pf": 94,
}
_FORCED = re.compile(r"(sf+z?|rfz?|fz|sff?z?|f+(?=p))(p*)")  # sf, sfz, rfz, fp, sfpp and their like

_TEMPOS = {  # beats a minute. The first that is in the text counts, so that "Allegro moderato" comes early
    r"allegro moderato": 116, r"prestissimo": 200, r"presto|très vite|sehr schnell": 176,
    r"vivace|vivo|lebhaft|\bvif\b": 152, r"allegretto|not fast|nicht schnell": 104,
    r"allegro|\bfast\b|schnell|rasch|\bvite\b|lively": 132, r"andantino": 88, r"andante|gehend": 78,
    r"moderat[oe]|m[äa](ss|ß)ig|modéré|medium": 100, r"adagietto|larghetto": 66, r"adagio": 56,
    r"largo|lento|\blent\b|langsam|\bslow(ly)?\b": 52, r"\bgrave\b": 40, r"maestoso": 84,
    r"marc[hi]a?\b": 116, r"m[ei]nuet": 120, r"waltz|valse|walzer": 150,
}  # fmt: skip
_CUES: list[tuple[str, CueKind, float]] = [
    (r"\btempo (i\b|1|primo)|\b(1er|premier) mouv|erstes zeitma", "first tempo", 0),
    (r"\b(a|in) tempo|au mouv|im (tempo|zeitma)", "a tempo", 0),
    (
        r"\brit\b|ritard|riten|\brall|allarg|slentando|calando|smorz|morendo|cédez|retenu|slowing",
        "ease",
        0.72,
    ),
    (r"\baccel|stringendo|\bstring\.|affrett|pressez", "ease", 1.25),
    (r"meno (mosso|allegro)|pi[uù] lento|slower|langsamer", "shift", 0.85),
    (r"pi[uù] (mosso|allegro|vivo|presto)|faster|schneller", "shift", 1.15),
    (r"doppio movimento", "shift", 2.0),
    (r"\bcres", "swell", 1),
    (r"decres|\bdim\b|dimin|calando|smorz|morendo|perdendo", "swell", -1),
    (r"una corda|due corde|^u\. ?c\.|mit verschiebung", "soft", 127),
    (r"tre corde|tutte le corde|^t\. ?c\.|ohne verschiebung", "soft", 0),
    (r"\bsost\w*\.? ped", "sostenuto", 127),
    (r"^ped\.?$", "sustain", 127),
    (r"^[*\u2731\u273b]$", "sustain", 0),
    (r"(con|col|with|mit|sempre) ped|ped\w*\.? (simile|sim\b|sempre|ad lib)|senza sordin", "with pedal", 1),
    (r"(senza|without|no|ohne) ped", "with pedal", 0),
]
_SIGNS: list[tuple[str, SignKind]] = [
    (r"\bd\. ?c\b|^dc\b|\bda capo", "da capo"),
    (r"\bd\. ?s\b|^ds\b|\bdal segno|^dal \W", "dal segno"),
    (r"^\W*fine?\W*$", "fine"),
    (r"^\W*(to|al|alla|zur) (coda|\W+$)", "to coda"),
    (r"^\W*coda\W*$", "coda"),
    (r"^[\U0001d10b\ue047]$", "segno"),
    (r"^[\U0001d10c\ue048]$", "coda mark"),
]
_WITH_REPEATS = re.compile(r"(con|with|mit) (rep|rip|wied)")
_HANDS = {1: re.compile(r"\W*(r\.? ?h|m\. ?d)\W*"), 2: re.compile(r"\W*(l\.? ?h|m\. ?[gs])\W*")}
_METRONOME = re.compile(
    r"(?:^|[\s(])([qhe♩♪\ue1d3\ue1d5\ue1d7\ueca3\ueca5\ueca7]) ?(\.?) ?= ?\D{0,5}(\d{2,3})\b"
)
_BEAT_QUARTERS = dict.fromkeys("h\ue1d3\ueca3", 2.0) | dict.fromkeys("e♪\ue1d7\ueca7", 0.5)  # in music fonts


def dynamic_cues(mark: str) -> list[Cue]:
    if mark in LEVELS:
        return [Cue(0, "level", LEVELS[mark])]
    if not (match := _FORCED.fullmatch(mark)):
        return []
    if match[2] not in LEVELS:
        return [Cue(0, "stress")]
    return [Cue(0, "stress", LEVELS["f"]), Cue(0, "level", LEVELS[match[2]])]


def word_cues(words: str, beat_quarters: float) -> Iterator[Cue]:
    """`words` are in lower case, and `beat_quarters` is the length of the beat that is felt."""
    found = [Cue(0, kind, value) for pattern, kind, value in _CUES if re.search(pattern, words)]
    degree = (
        0.5 if re.search(r"poco(?! a poco)(?<!poco a poco)|pochi", words) else 1 + 0.5 * ("molto" in words)
    )
    for cue in found:
        yield cue._replace(value=cue.value**degree) if cue.kind in ("ease", "shift") else cue
    yield from dynamic_cues(re.sub(r"\b(sempre|subito|sub|dolce|espr\w*)\b|\W", "", words))
    if match := _METRONOME.search(words):
        yield Cue(
            0, "metronome", max(int(match[3]), 10) * _BEAT_QUARTERS.get(match[1], 1) * (1 + len(match[2]) / 2)
        )
    elif not any(cue.kind in ("ease", "shift") for cue in found):
        beats = next((beats for pattern, beats in _TEMPOS.items() if re.search(pattern, words)), 0)
        # A long beat is taken slower than the word's number, and a short one faster: halfway, as a ratio.
        yield from [Cue(0, "tempo word", beats * beat_quarters**0.5)] if beats else []
    if re.match(r"\W*(medium |light )?(swing|swung|shuffle)|\W*straight", words):
        yield Cue(0, "swing", 0.5 if "straight" in words else 2 / 3, label="eighth")


def word_sign(words: str) -> Sign | None:
    kind = next((kind for pattern, kind in _SIGNS if re.search(pattern, words)), None)
    return Sign(0, kind, with_repeats=_WITH_REPEATS.search(words) is not None) if kind else None


def word_hand(words: str) -> int:
    """1 for the right hand, 2 for the left, or else 0."""
    return next((hand for hand, pattern in _HANDS.items() if pattern.fullmatch(words)), 0)
