import numpy as np
from plans import kit
from pytest import approx

from busk.api.measuring.matching import Matches, miss_m
from busk.engine.recording import Contact
from busk.playing.plan import Stroke

STATION = kit()[0]


def hit(time_s, note, **more):
    return Stroke(**{"time_s": time_s, "limb": "RH", "target": "snare_center", "note": note} | more)


def touch(time_s, limb="RH", piece="snare", local_m=(0, 0, 0)):
    return Contact(time_s=time_s, limb=limb, piece=piece, speed_m_s=1.0, local_m=np.array(local_m))


def match(strokes, contacts, start_s=0.0):
    matches = Matches()
    matches.add(STATION, strokes, contacts, start_s)
    return {note: contact.time_s for note, (contact, _) in matches.notes.items()}, dict(matches.others)


def test_the_nearest_contact_is_the_notes_and_a_bounce_is_extra():
    assert match([hit(1, 0)], [touch(0.97), touch(1.002), touch(1.03)]) == ({0: 1.002}, {"extra": 2})


def test_a_contact_must_be_by_that_limb_on_that_piece_at_that_time():
    assert match([hit(1, 0)], [touch(1, limb="LH"), touch(1, piece="tom1"), touch(1.05)]) == (
        {},
        {"extra": 3},
    )


def test_one_contact_serves_one_note():
    assert match([hit(1, 0), hit(1.03, 1)], [touch(1.028)]) == ({1: 1.028}, {})


def test_a_late_pair_keeps_its_order():
    assert match([hit(1, 0), hit(1.03, 1)], [touch(1.016), touch(1.046)]) == ({0: 1.016, 1: 1.046}, {})


def test_the_takes_clock_is_offset():
    assert match([hit(10, 0)], [touch(1)], start_s=9) == ({0: 1}, {})


def test_contacts_that_were_asked_for_are_not_extra():
    foot = {"limb": "LF", "target": "hihat_pedal"}
    strokes = [hit(0, None), hit(1, 0, kind="buzz", duration_s=0.2), hit(2, None, kind="close", **foot)]
    contacts = [*map(touch, [0, 1, 1.06, 1.15, 1.3]), touch(2, "LF", "hihat")]
    assert match(strokes, contacts) == ({0: 1}, {"ornament": 1, "buzz": 2, "extra": 1, "closing": 1})


def test_a_choke_asks_for_no_sound():
    assert match([hit(1, None, kind="choke")], [touch(1)]) == ({}, {"extra": 1})


def test_a_miss_is_from_the_target_or_across_the_pedal():
    snare, kick = STATION.targets["snare_center"], STATION.targets["kick_center"]
    assert miss_m(touch(0, local_m=snare.local_m + np.array([0.003, 0, 0.004])), snare) == approx(0.005)
    assert miss_m(touch(0, local_m=(0.003, 0.004, 0.5)), kick) == approx(0.005)
