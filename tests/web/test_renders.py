"""Legs of a work, and its lesson, as the app's server makes them."""

import json
import re
import struct
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from busk import BuskError
from busk.api.practice.legs import LOOP_LEAD_S, Leg
from busk.web.renders.opening import open_work
from busk.web.renders.streaming import Listener
from busk.web.renders.studies import Recent, ScoreStudy
from busk.web.renders.work import NoteEdit, Work

PATTERN = """format = "busk pattern"
version = 1
tempo_bpm = 120
[[bars]]
metre = "4/4"
cells = 2
snare_center = "x x | x x | x . | . ."
kick_center  = ". . | x . | . . | . ."
crash_edge   = ". . | . . | . . | X ."
"""
LOOP_S = (0.5, 2.5)
LAP = {"from_s": LOOP_S[0] - LOOP_LEAD_S, "to_s": LOOP_S[1] - LOOP_LEAD_S, "loop_s": LOOP_S}
NOBODY, STAGES = Listener(lambda _: None), Recent(4)


def unpacked(packet):
    (size,) = struct.unpack_from("<I", packet)
    return json.loads(packet[8 : 8 + size]), packet[8 + size :]


def study(folder, **work):
    return ScoreStudy(open_work(Work(**work), folder), STAGES)


def lesson_of(studied):
    return unpacked(studied.describe(NOBODY))[0]["lesson"]


class Played:
    def __init__(self, studied, **leg):
        *self.spans, (last, _) = map(unpacked, studied.play(Leg(**leg), NOBODY))
        self.contacts_s = {note: at_s for note, status, _, at_s in last["outcomes"] if status == "played"}
        self.sounds = [
            self._read(body, head["mix"]["pcm"], "<i2") * head["mix"]["step"] for head, body in self.spans
        ]
        self.sounds = [sound.reshape(2, -1)[0] for sound in self.sounds]
        self.sound = np.concatenate([sound[:-960] for sound in self.sounds])

    def turn(self, node, time_s):
        head, body = next(span for span in reversed(self.spans) if span[0]["fromS"] <= time_s + 1e-9)
        _, _, at, values = next(track for track in head["tracks"] if track[:2] == [node, "rotation"])
        times_s, values = head["fromS"] + self._read(body, at), self._read(body, values).reshape(-1, 4)
        return np.array([np.interp(time_s, times_s, column) for column in values.T])

    @staticmethod
    def _read(body, extent, kind="<f4"):
        return np.frombuffer(body[extent[0] : extent[0] + extent[1]], kind)


def level(sound):
    return np.sqrt(np.mean(sound**2))


@pytest.fixture(scope="module")
def groove(tmp_path_factory):
    return study(tmp_path_factory.mktemp("library"), text=PATTERN, scene="kit")


@pytest.fixture(scope="module")
def lap(groove):
    return Played(groove, **LAP)


def test_every_note_of_a_lap_is_struck_on_time(groove, lap):
    assert list(lap.contacts_s.values()) == approx(
        [note["timeS"] for note in lesson_of(groove)["notes"]], abs=0.005
    )


def test_spans_overlap_with_the_very_same_sound(lap):
    assert len(lap.sounds) > 2
    for before, after in zip(lap.sounds, lap.sounds[1:], strict=False):
        assert before[-960:] == approx(after[:960], abs=1e-4)


def test_a_cymbal_rings_over_a_loop_s_joint_and_the_body_does_not_jump(groove, lap):
    assert level(lap.sound[:960]) == approx(level(lap.sounds[-1][-960:]), rel=0.35)
    assert level(lap.sound[:960]) > 100 * level(Played(groove, from_s=0.45, to_s=0.6).sound[:960])
    for bone in ("upperarm_R", "hand_R", "hand_L", "stick_RH"):
        assert lap.turn(bone, LAP["from_s"]) == approx(lap.turn(bone, LAP["to_s"]), abs=0.01)


def test_slow_motion_has_the_same_strokes_at_the_same_pitch(groove, lap):
    slow = Played(groove, from_s=0.7, to_s=0.85, loop_s=LOOP_S, speed=0.1, is_slow_motion=True)
    assert len(slow.sound) == approx(1.5 * 48000, abs=100)
    assert slow.turn("hand_L", 0.71) == approx(lap.turn("hand_L", 0.71), abs=0.02)

    def pitch_hz(sound, at_s):
        spectrum = abs(np.fft.rfft(sound[round(at_s * 48000) :][:9600], 48000))
        return 100 + spectrum[100:1000].argmax()

    assert pitch_hz(slow.sound, 0.5) == approx(pitch_hz(lap.sound, 0.3), rel=0.05)


def test_a_muted_limb_leaves_the_others_their_own_notes(groove):
    others = {n for n, note in enumerate(lesson_of(groove)["notes"]) if note["limb"] != "LH"}
    assert set(Played(groove, **LAP, muted=("LH",), is_hasty=True).contacts_s) == others


def test_a_pianist_obeys_a_pinned_finger_and_a_moved_note(tmp_path):
    first, *_ = notes = [n for n in lesson_of(study(tmp_path, scene="piano"))["notes"] if n["limb"] == "RH"]
    edits = {
        first["key"]: NoteEdit(limb="RH", finger=first["finger"] % 5 + 1),
        notes[5]["key"]: NoteEdit(limb="LH"),
    }
    edited = study(tmp_path, scene="piano", edits=edits)
    after = {note["key"]: note for note in lesson_of(edited)["notes"]}
    assert (after[first["key"]]["finger"], after[notes[5]["key"]]["limb"]) == (first["finger"] % 5 + 1, "LH")
    wanted = [n for n, note in enumerate(lesson_of(edited)["notes"]) if note["limb"] == "RH"][8:13]
    assert len({tuple(fingers) for _, fingers in edited.fingerings(wanted)}) > 2


def written_quarters(glyphs):
    total, scale, left = Fraction(0), Fraction(1), 0
    for abc, _, _ in glyphs:
        if tuplet := re.match(r" ?\((\d):(\d+):(\d+)", abc):
            scale, left = Fraction(int(tuplet[2]), int(tuplet[1])), int(tuplet[3])
        total += Fraction(re.search(r"([\d/]*)-?$", abc)[1] or 1) * (scale if left > 0 else 1)
        left -= 1
    return total


@pytest.mark.parametrize("seed", range(6))
def test_every_bar_of_any_rhythm_adds_up_and_holds_every_note(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = random.choice([3, 4, 5, 6, 8], 24)
    times_s = np.array([0.6 * (beat + n / count) for beat, count in enumerate(cells) for n in range(count)])
    times_s = times_s[random.random(len(times_s)) < 0.5]
    times_s = times_s + seed % 2 * random.uniform(0, 0.03, len(times_s))
    rows = [f"{at_s:.6f},{random.integers(40, 80)},{random.uniform(0.05, 2):.3f}" for at_s in times_s]
    text = "\n".join(["time_s,pitch,duration_s", *rows])
    lesson = lesson_of(study(tmp_path, text=text, scene="piano"))
    (sheet,) = lesson["sheets"]
    assert all(written_quarters(glyphs) == 4 for bars in sheet["voices"] for glyphs in bars)
    written = {n for bars in sheet["voices"] for glyphs in bars for _, _, notes in glyphs for n in notes}
    assert written == set(range(len(rows)))


def test_a_work_cannot_name_a_file_outside_the_library(tmp_path):
    (tmp_path / "library").mkdir()
    (tmp_path / "other.pattern").write_text(PATTERN)
    (tmp_path / "library" / "own.pattern").write_text(PATTERN)
    for work in (
        {"file": "../other.pattern"},
        {"scene": "piano", "overrides": {"pianist.rules": "../other.pattern"}},
        {"file": "own.pattern", "overrides": {"drummer.figure": str(tmp_path / "other.pattern")}},
        {"file": "own.pattern", "overrides": {"drummer.memory": str(tmp_path / "other.pattern")}},
    ):
        with pytest.raises(BuskError, match=r"library|names a file"):
            study(tmp_path / "library", **work)
