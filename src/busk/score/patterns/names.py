"""A piece of the kit, from what someone called it."""

import re

from busk.score.patterns.bars import Sound

_HAT = r"(?=.*(?:hat|\bhh\b|charl))"
# The first that fits wins, so "snare rimshot" comes before "snare", and "cowbell" before "bell".
_PIECES: list[tuple[str, Sound]] = [
    (_HAT + r".*(?:pedal|foot|\bpd\b)", Sound(44)),
    (_HAT + r".*(?:semi|half|loose|swish)", Sound(46, ("half",))),
    (_HAT + r".*(?:open|\bop\b)|.*\boh?h\b", Sound(46)),
    (_HAT + r"|.*\bchh\b", Sound(42)),
    (r".*(?:kick|bass ?drum|\bbd\b)|bass(?: \d)?$", Sound(36)),
    (r".*rim ?shot", Sound(40, ("rimshot",))),
    (r".*(?:(?:side|cross|x) ?stick|\brim\b)|sticks?\b", Sound(37)),
    (r".*(?:snare|\bsd\b)", Sound(38)),
    (r".*clap", Sound(39)),
    (r".*floor.*\b2\b|.*\btom [45]\b|.*low floor", Sound(41)),
    (r".*floor|.*\btom 3\b", Sound(43)),
    (r"(?=.*tom).*\bmid", Sound(47)),
    (r"(?=.*tom).*\b(?:low?|2|large)\b", Sound(45)),
    (r".*tom(?:s|tom)?\b", Sound(48)),
    (r".*cow ?bell", Sound(56)),
    (r".*agogo", Sound(67)),
    (r".*\b(?:ride)?(?:bell|cup)\b", Sound(53)),
    (r".*splash", Sound(55)),
    (r".*(?:china|stack)", Sound(52)),
    (r".*crash.*\b(?:2|right)\b", Sound(57)),
    (r".*crash", Sound(49)),
    (r".*\bride 2\b", Sound(59)),
    (r".*\bride", Sound(51)),
    (r".*cymbal", Sound(49)),
    (r".*tamb", Sound(54)),
    (r"(?=.*bongo).*\blow?\b", Sound(61)),
    (r".*bongo", Sound(60)),
    (r"(?=.*conga).*\blow?\b|.*tumba", Sound(64)),
    (r".*conga", Sound(63)),
    (r".*timbal", Sound(65)),
    (r".*cabasa", Sound(69)),
    (r".*(?:shaker|maraca)", Sound(70)),
    (r".*clave", Sound(75)),
    (r".*(?:wood|jam) ?block", Sound(76)),
    (r".*triangle", Sound(81)),
]
_LONGEST_NAME = 60


def sound_named(name: str) -> Sound | None:
    words = " ".join(re.findall(r"[a-z]+|\d+", name[:_LONGEST_NAME].lower()))
    return next((sound for pattern, sound in _PIECES if re.match(pattern, words)), None)
