"""One part's `measure` elements as bars."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from busk.core.text import printable
from busk.core.units import Limb
from busk.score.musicxml import percussion, strings
from busk.score.musicxml.barlines import read_barline
from busk.score.musicxml.chords import share_marks
from busk.score.musicxml.directions import FORTE, CueReader, read_dynamics, read_signs, words_of
from busk.score.musicxml.notations import attach, read_fingers, read_grace, read_ornament
from busk.score.musicxml.page import NOTE_QUARTERS, PLACES, Bar, Head, Part
from busk.score.musicxml.staves import STEPS, Staves, natural_pitch, staff_number
from busk.score.musicxml.values import BarError, counts, number, required, text
from busk.score.musicxml.words import word_hand
from busk.score.score import PIANO_PROGRAMS, Articulation

MOST_SLIPS = 5
_AS_TREBLE = {"F": 12, "C": 6}  # lines and spaces from a note in that clef to the same place in the treble
_SPANNING = {"hairpin", "hairpin end", "sustain", "sostenuto"}  # these act where they are drawn
_SILENT = {"harmony", "figured-bass", "print", "listening", "grouping", "link", "bookmark"}  # in a measure


class BarReader:
    """An `octave-shift` needs no reading: pitches are given as they sound, and only drawn elsewhere."""

    def __init__(self, part: Part, elements: Iterator[int]) -> None:
        self.part, self._elements = part, elements  # the file's count of its notes
        self._staves, self._cues = Staves(), CueReader()
        self._slot = self._run = 0
        self._bowing: Articulation | None = None  # pizz or arco, as last directed
        self._begin(Bar(number=""))

    def _begin(self, bar: Bar) -> None:
        self._bar, self._at, self._chord_at, self._voice = bar, 0.0, 0.0, ""
        self._chord: list[Head] = []
        self._sticking: list[Limb] = []  # for the chord that is being read
        self._hand = 0  # likewise
        self._accidentals: dict[tuple[int, int], int] = {}  # by staff and degree

    def read(self, measure: Element) -> None:
        self._begin(bar := Bar(number=printable(measure.get("number", ""), most=12)))
        for each in measure.iter():
            if not each.tag.islower():
                self._remark(f"<{printable(each.tag, most=30)}> is passed over. Write it in small letters")
        for each in measure:
            if each.tag != "note" or each.find("chord") is None:
                self._end_chord()
            if each.tag == "note":
                self._note(each)
            elif each.tag in ("backup", "forward"):
                self._move(self._quarters(each) * (1 if each.tag == "forward" else -1))
            elif each.tag == "attributes":
                self._staves.change(each)
                self.part.staves = self._staves.count
            elif each.tag in ("direction", "sound"):
                self._direction(each)
            elif each.tag == "barline":
                read_barline(each, bar, self._at)
            elif each.tag not in _SILENT and each.tag.islower():
                self._remark(f"<{printable(each.tag, most=30)}> is not MusicXML's, and is passed over")
        self._end_chord()
        bar.beats, bar.beat_quarters = self._staves.beats, self._staves.beat_quarters
        self._fill_repeated()
        self.part.bars.append(bar)

    def _remark(self, slip: str) -> None:
        if len(self.part.slips) < MOST_SLIPS:
            self.part.slips.setdefault(slip, self._bar.number or str(len(self.part.bars) + 1))

    def _quarters(self, element: Element) -> float:
        if element.find("duration") is None and element.tag == "note":
            return NOTE_QUARTERS.get(text(element, "type"), 0.0) * (2 - 0.5 ** len(element.findall("dot")))
        if not self._staves.has_divisions:
            self._remark("no <divisions> has been given, so a <duration> counts quarter notes")
        return required(element, "duration", 0, 1e15) / self._staves.divisions

    def _move(self, quarters: float) -> None:
        self._at = max(self._at + quarters, 0.0)
        self._bar.reach = max(self._bar.reach, self._at)
        self._run += quarters < 0

    def _direction(self, direction: Element) -> None:
        sound = direction if direction.tag == "sound" else direction.find("sound")
        words, staff = words_of(direction), staff_number(text(direction, "staff")) or 1
        if hands := percussion.hands_in(words):
            self._sticking = hands
            return
        own = None if sound is None else sound.find("offset")  # which overrules the direction's
        words, offset = words.lower(), direction.find("offset") if own is None else own
        self._bowing = strings.directed(words, sound) or self._bowing
        self._hand = word_hand(words) or self._hand
        shift = (number(text(offset), -1e9, 1e9) or 0) / self._staves.divisions
        is_heard = offset is not None and (offset.get("sound") == "yes" or offset is own)
        for cue in self._cues.read(direction, sound, words, self._staves.felt_quarters):
            is_moved = is_heard or (sound is None and cue.kind in _SPANNING)
            self._bar.cues.append(cue._replace(at=max(self._at + shift * is_moved, 0.0), staff=staff))
        self._bar.signs += [sign._replace(at=self._at) for sign in read_signs(direction, sound, words)]
        if sound is not None and sound.get("forward-repeat") == "yes":
            self._bar.opens_repeat |= not self._at
            self._bar.next_opens_repeat |= bool(self._at)

    def _note(self, note: Element) -> None:
        element, grace, rest = next(self._elements), note.find("grace"), note.find("rest")
        quarters = 0.0 if grace is not None else self._quarters(note)
        if note.find("chord") is None:
            self._step(note, quarters, is_whole_bar=rest is not None and rest.get("measure") == "yes")
        signs = [sign for notations in note.findall("notations") for sign in notations.iter()]
        staff = staff_number(text(note, "staff")) or 1
        for sign in signs:
            if sign.tag == "fermata" and quarters:
                self._bar.fermatas.append((self._chord_at, self._chord_at + quarters))
            elif sign.tag == "dynamics":
                self._bar.cues += [
                    cue._replace(at=self._chord_at, staff=staff) for cue in read_dynamics(sign)
                ]
        if rest is None and note.find("cue") is None:  # a cue note shows what another plays
            head = Head(
                element=element,
                at=round(self._chord_at, PLACES + 3),
                quarters=quarters,
                pitch=0,
                staff=staff,
                voice=self._voice,
                slot=self._slot,
                run=self._run,
                is_tablature=self._staves.clefs[staff] == "TAB",
                grace=None if grace is None else read_grace(grace, note),
            )
            self._describe(head, note, signs)
            self._chord.append(head)

    def _step(self, note: Element, quarters: float, *, is_whole_bar: bool) -> None:
        voice = text(note, "voice") or "1"
        self._run += voice != self._voice
        self._chord_at, self._voice, self._slot = self._at, voice, self._slot + 1
        if is_whole_bar:
            self._bar.rest_quarters, self._at = quarters, self._at + quarters
        else:
            self._move(quarters)

    def _describe(self, head: Head, note: Element, signs: list[Element]) -> None:
        degree = self._find_pitch(head, note)
        attach(head, note, signs)
        if (percent := number(note.get("dynamics"), 0, 1000)) is not None:
            head.velocity = percent * FORTE / 100
        if "time-only" in note.attrib:
            head.only = counts(note.get("time-only"))

        def neighbour(way: int, alter: int | None) -> int:
            if alter is None:
                usual = self._staves.keys[head.staff].get(STEPS[(degree + way) % 7], 0)
                alter = self._accidentals.get((head.staff, degree + way), usual)
            pitch = natural_pitch(degree + way) + alter + self._staves.semitones[head.staff]
            return min(max(pitch, 0), 127) - head.pitch

        head.ornament = read_ornament(note, signs, neighbour)
        if head.is_drum or self.part.is_timpani:
            head.words = percussion.drum_words(note, head.pitch, signs) if head.is_drum else ()
            own = (text(sign) for sign in signs if sign.tag in ("fingering", "other-technical"))
            head.limb = next((hand for words in own for hand in percussion.hands_in(words)), None)
            sung = (text(lyric, "text") for lyric in note.findall("lyric"))
            self._sticking += [hand for words in sung for hand in percussion.hands_in(words)]
            if any(sign.tag in ("glissando", "slide") and sign.get("type") == "start" for sign in signs):
                head.words += () if head.is_drum else ("gliss",)
        else:
            if self.part.may_be_keyboard:  # a violinist's fingers are numbered otherwise
                head.fingers = read_fingers(signs)
                for finger in (text(sign) for sign in signs if sign.tag == "fingering" and not head.fingers):
                    if finger.isdigit() and finger != "0":  # an open string
                        self._remark(f"there is no finger {finger[:12]}, so busk chooses one. Give 1 to 5")
            if self.part.program not in PIANO_PROGRAMS:
                head.fretting = strings.read_fretting(signs, has_fingers=not self.part.may_be_keyboard)
                head.words = strings.read_words(note, signs, self._bowing)

    def _find_pitch(self, head: Head, note: Element) -> int:
        """Set it, and give the note's place in lines and spaces."""
        pitch, clef = note.find("pitch"), self._staves.clefs[head.staff]
        if pitch is not None:
            degree: int | None = _degree(pitch, "step", "octave")
        elif (unpitched := note.find("unpitched")) is not None:
            is_placed = unpitched.find("display-step") is not None
            degree = _degree(unpitched, "display-step", "display-octave") if is_placed else None
        else:
            raise BarError("a <note> has no <pitch>, <unpitched> or <rest>. Add one, or delete the note.")
        if degree is None or pitch is None or (clef == "percussion" and not self.part.is_timpani):
            as_treble = degree and _AS_TREBLE.get(clef, 0) + degree
            head.pitch = percussion.drum_of(note, self.part, as_treble, self._staves.lines[head.staff])
            head.is_drum = True
            return degree or 0
        alter = round(required(pitch, "alter", -12, 12)) if text(pitch, "alter") else 0
        self._accidentals[head.staff, degree] = alter
        head.pitch = natural_pitch(degree) + alter + self._staves.semitones[head.staff]
        if not 0 <= head.pitch <= 127:
            raise BarError(f"a note sounds at MIDI number {head.pitch}. Move it to between 0 and 127.")
        return degree

    def _end_chord(self) -> None:
        if not self._chord:
            return
        share_marks(self._chord)
        if self._chord[0].is_drum or self.part.is_timpani:
            percussion.stick(self._chord, self._sticking)
        for head in self._chord:
            head.hand = self._hand
        self._bar.heads += self._chord
        self._chord, self._sticking, self._hand = [], [], 0

    def _fill_repeated(self) -> None:
        """The notes should be written out under a bar's repeat sign, and not all programs do that."""
        for staff, count in self._staves.repeated.items():
            is_empty = not any(staff in (0, head.staff) for head in self._bar.heads)
            if 0 < count <= len(self.part.bars) and is_empty:
                model = self.part.bars[-count]
                self._bar.heads += [replace(head) for head in model.heads if staff in (0, head.staff)]
                self._bar.reach = max(self._bar.reach, model.reach)


def _degree(element: Element, step_tag: str, octave_tag: str) -> int:
    step = text(element, step_tag).upper()
    if len(step) != 1 or step not in STEPS:
        raise BarError(f'<{step_tag}> is "{printable(step, most=30)}". Give a letter from A to G.')
    return STEPS.index(step) + 7 * int(required(element, octave_tag, -1, 9))
