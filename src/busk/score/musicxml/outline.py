"""A score with its notes left out. It takes far less reading, and lasts no longer than the whole does."""

import re

from busk.score.musicxml.document import Document

_RUN_START, _RUN_END = re.compile(rb"<note[\s>]"), re.compile(rb"</note>(?!\s*<note[\s>])")
_TIMELESS = re.compile(rb"<note\b[^>]*>\s*<(?:chord|grace).*?</note>", re.DOTALL)
_DURATION = re.compile(rb"<duration>(\d{1,9})</duration>")
# A run with any of these is left as it is: a whole-bar rest, a chord in an odd order, or a comment's edge.
_ODDITIES = (b"measure=", b"<chord", b"<grace", b"--", b"]]")


def outline_of(document: Document) -> Document | None:
    """Each run of notes becomes one `forward`. None if a bar may be filled from the notes of another."""
    xml, pieces, done = document.xml, [], 0
    if b"<measure-repeat" in xml:
        return None
    while (start := _RUN_START.search(xml, done)) and (end := _RUN_END.search(xml, start.start())):
        pieces += [xml[done : start.start()], _as_forward(xml[start.start() : end.end()])]
        done = end.end()
    return document._replace(xml=b"".join([*pieces, xml[done:]]))


def _as_forward(run: bytes) -> bytes:
    timed = _TIMELESS.sub(b"", run) if b"<chord" in run or b"<grace" in run else run
    durations = _DURATION.findall(timed)
    if len(durations) != timed.count(b"</note>") or any(each in timed for each in _ODDITIES):
        return run
    return b"<forward><duration>%d</duration></forward>" % sum(map(int, durations))
