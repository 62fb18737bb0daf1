"""Hydrogen's songs (.h2song) and patterns (.h2pattern)."""

import math
import re
from collections import Counter
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from busk.core.errors import BuskError
from busk.score.musicxml.document import open_document, scan
from busk.score.patterns.bars import Bar, Hit, Song, Sound, listed, quoted
from busk.score.patterns.names import sound_named
from busk.score.score import MOST_NOTES, Score, Swing

_QUARTER_TICKS, _BAR_TICKS, _SIXTEENTH_TICKS = 48, 192, 12
_SWING_TICKS, _LAG_TICKS = 6, 5  # the delays at full swing and at full lag; from memory of Hydrogen 1.2
_USUAL_BPM = 120
_MOST_ELEMENTS = 500_000  # about 40,000 written notes; the tree of them takes 250 MB
_STOCK_KIT = (  # GMRockKit by id, for a pattern that does not say what its instruments are
    "kick", "stick", "snare", "clap", "snare", "floor tom", "hat", "tom 2", "hat pedal", "tom 1", "hat open",
    "cowbell", "ride", "crash", "ride 2", "splash", "hat semi-open", "bell",
)  # fmt: skip
_ROOT = re.compile(r"<(?:drumkit_pattern[\s>]|song[\s>])")
_SIGNS = re.compile(r"<(?:drumkit_pattern|bpm|instrumentList|patternList)\b")


class _Pattern(NamedTuple):
    hits: list[Hit]
    ticks: float
    beat_quarters: float


def is_hydrogen(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(_ROOT.search(head) and _SIGNS.search(head))


def read_hydrogen(data: bytes, name: str) -> Score:
    return _Reader(_tree(data, name), name).score()


def _tree(data: bytes, name: str) -> Element:
    """Each element's only attribute is its line, since Hydrogen keeps nothing in them."""
    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
    parser.buffer_text, parser.CharacterDataHandler = True, builder.data
    numbers = count(1)

    def start(tag: str, _: object) -> None:
        if next(numbers) > _MOST_ELEMENTS:
            raise BuskError(
                f"{name}, line {parser.CurrentLineNumber}: it has over the limit of {_MOST_ELEMENTS:,} XML "
                "elements. Split the song, or export it as MIDI."
            )
        builder.start(tag, {"line": str(parser.CurrentLineNumber)})

    scan(open_document(data, name), parser, start, builder.end)
    return builder.close()


def _text(parent: Element, tag: str) -> str:
    return (parent.findtext(tag) or "").strip()


def _line(element: Element) -> int:
    return int(element.attrib["line"])


class _Reader:
    def __init__(self, root: Element, name: str) -> None:
        self._root, self._song = root, Song(name)
        self._remarks: list[str] = []
        self._left_out: Counter[str] = Counter()
        self._swing = self._number(root, "swing_factor", 0, 0, 1)
        self._song.swing = Swing(self._swing * _SWING_TICKS / _SIXTEENTH_TICKS, 16)
        self._instruments = {
            _text(each, "id"): each for each in root.iterfind(".//instrumentList/instrument")
        }
        names = " ".join(_text(each, "name").lower() for each in self._instruments.values())
        self._is_low_tom_floor = "mid" in names and "floor" not in names
        self._sounds: dict[tuple[str, str], Sound | str] = {}
        self._virtual = {
            _text(each, "name"): [(member.text or "").strip() for member in each.iterfind("virtual")]
            for each in root.iterfind("virtualPatternList/pattern")
        }
        self._followed = 0

    def score(self) -> Score:
        root = self._root
        elements = root.findall("patternList/pattern") or root.findall("pattern")
        patterns = {
            _text(each, "name") or _text(each, "pattern_name"): self._pattern(each) for each in elements
        }
        bpm, changes = self._number(root, "bpm", _USUAL_BPM, 10, 500), self._tempo_changes()
        if not _text(root, "bpm"):
            self._remarks.append(
                f"it has no tempo, so it is played at {_USUAL_BPM} BPM; --speed changes that."
            )
        for index, (line, names) in enumerate(self._columns(list(patterns))):
            bpm = changes.get(index, bpm)
            together = [patterns[name] for name in self._with_members(names, patterns, line)]
            self._song.check_room(line, notes=sum(len(each.hits) for each in together))
            longest = max(together, key=lambda each: each.ticks, default=_Pattern([], _BAR_TICKS, 1.0))
            hits = [hit for each in together for hit in each.hits]
            self._song.add([Bar(hits, longest.ticks / _QUARTER_TICKS, longest.beat_quarters, bpm)], line)
        if counts := [f"{n:,} {why}" for why, n in self._left_out.items()]:
            self._remarks.append(f"notes of its patterns are left out: {listed(counts)}.")
        return self._song.score(self._remarks)

    def _columns(self, names: list[str]) -> list[tuple[int, list[str]]]:
        """The song's steps, each with its line and the patterns that sound together."""
        columns = [
            (_line(step), [(each.text or "").strip() for each in step.iter("patternID")])
            for step in self._root.iterfind("patternSequence/*")
        ]
        if any(named for _, named in columns):
            return columns
        if len(names) > 1:
            self._remarks.append("its song is empty, so each of its patterns is played once.")
        return [(_line(self._root), [name]) for name in names]

    def _with_members(self, names: list[str], patterns: dict[str, _Pattern], line: int) -> list[str]:
        """A virtual pattern brings others with it. Each sounds once, even if they name each other."""
        found, waiting = dict[str, None](), names[::-1]
        while waiting:
            self._followed += 1
            if self._followed > MOST_NOTES:
                raise BuskError(
                    f"{self._song.name}, line {line}: it calls on patterns over the limit of "
                    f"{MOST_NOTES:,} times. Split the song."
                )
            if (name := waiting.pop()) not in patterns:
                self._remarks.append(f"the song calls for a pattern {quoted(name)}, which it does not hold.")
            elif name not in found:
                found[name] = None
                waiting += self._virtual.get(name, [])
        return list(found)

    def _tempo_changes(self) -> dict[int, float]:
        if _text(self._root, "isTimelineActivated") == "false":
            return {}
        return {
            round(self._number(mark, "BAR", 0, 0, 1e9)): self._number(mark, "BPM", _USUAL_BPM, 10, 500)
            for mark in self._root.iterfind("BPMTimeLine/newBPM")
        }

    def _pattern(self, element: Element) -> _Pattern:
        ticks, hits = self._number(element, "size", _BAR_TICKS, 1, 1e9), []
        for note in element.iter("note"):
            tick, velocity = (
                self._number(note, "position", 0, 0, 1e9),
                self._number(note, "velocity", 0.8, 0, 2),
            )
            chance, sound = self._number(note, "probability", 1, 0, 1), self._sound(note)
            if _text(note, "note_off") == "true":
                self._left_out["that only stop a sample"] += 1
            elif tick >= ticks or not velocity or not chance:
                self._left_out["that Hydrogen never sounds"] += 1
            elif isinstance(sound, str):
                self._left_out[sound] += 1
            else:
                if chance < 1:
                    self._remarks.append("notes that Hydrogen leaves to chance are always played.")
                is_swung = tick % (2 * _SIXTEENTH_TICKS) == _SIXTEENTH_TICKS
                tick += is_swung * self._swing * _SWING_TICKS
                tick += self._number(note, "leadlag", 0, -1, 1) * _LAG_TICKS
                sound = sound._replace(velocity=min(max(round(127 * velocity), 1), 127))
                hits.append(Hit(tick / _QUARTER_TICKS, sound))
        return _Pattern(hits, ticks, 4 / self._number(element, "denominator", 4, 1, _BAR_TICKS))

    def _sound(self, note: Element) -> Sound | str:
        """What it plays, or why it plays nothing."""
        key = _text(note, "instrument"), _text(note, "type")
        if key not in self._sounds:
            self._sounds[key] = self._find_sound(*key)
        return self._sounds[key]

    def _find_sound(self, number: str, kind: str) -> Sound | str:
        """Names come first: an instrument's MIDI note is often just 36 plus its place in the list."""
        instrument = self._instruments.get(number)
        if instrument is None:
            if sound := sound_named(kind):
                return sound
            stock = {str(index): name for index, name in enumerate(_STOCK_KIT)}.get(number, "")
            if not kind and not self._instruments and (sound := sound_named(stock)):
                self._remarks.append("it does not name its instruments, so they are taken as GMRockKit's.")
                return sound
            return f"on the unknown instrument {quoted(kind or number)}"
        name = _text(instrument, "name")
        if _text(instrument, "isMuted") == "true":
            return f"on the muted {quoted(name)}"
        if sound := sound_named(kind or _text(instrument, "type")) or sound_named(name):
            return Sound(43) if sound.pitch == 45 and self._is_low_tom_floor else sound
        if not _text(instrument, "midiOutNote"):
            return f"on the unknown instrument {quoted(name)}"
        pitch = round(self._number(instrument, "midiOutNote", 0, 0, 127))
        self._remarks.append(
            f"{quoted(name)} is not a drum that busk knows, so it goes by its MIDI note, {pitch}."
        )
        return Sound(pitch)

    def _number(self, parent: Element, tag: str, usual: float, least: float, most: float) -> float:
        element = parent.find(tag)
        if element is None or not (text := (element.text or "").strip()):
            return usual
        try:
            value = float(text.replace(",", "."))  # some versions wrote the locale's decimal mark
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise BuskError(
                f"{self._song.name}, line {_line(element)}: <{tag}> is {quoted(text)}. "
                f"Give a number from {least:,.0f} to {most:,.0f}, or save it again from Hydrogen."
            )
        return value
