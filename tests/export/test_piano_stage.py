"""How a piano is drawn, in the GLB and on the page."""

import numpy as np
import pytest
from browsing import PATIENCE_MS, changed_share, launch, picture
from glb_reader import Glb, faults
from playwright.sync_api import sync_playwright

import busk
from busk.core import keyboard
from busk.export.glb import glb_bytes

NOTES = [(48, "LH", 5), (54, "LH", 2), (64, "RH", 1), (70, "RH", 4)]


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    score = tmp_path_factory.mktemp("piano") / "chord.csv"
    rows = "".join(f"0,0.5,{pitch},{limb},{finger}\n" for pitch, limb, finger in NOTES)
    score.write_text(f"time_s,duration_s,pitch,limb,finger\n{rows}")
    return busk.play(score, on="piano")


@pytest.fixture(scope="module")
def data(take):
    return glb_bytes(take._recording)


def test_the_file_is_valid_and_cheap_to_draw(data, tmp_path):
    assert faults(data, tmp_path) == []
    glb = Glb(data)
    names = ("piece_piano", "keys", "hammers", "dampers", "bench", "rug")
    assert sum(len(glb.triangles_m(name, 0)) for name in names) < 45_000
    assert sum(len(mesh["primitives"]) for mesh in glb.json["meshes"]) < 50


def test_targets_lie_on_their_keys_and_follow_the_simulation_with_few_keyframes(take, data):
    glb, (performance,) = Glb(data), take._recording.performances
    frame = performance.station.piano.pose.inverse()
    for pitch in (21, 48, 54, 108):
        index = pitch - 21
        for at in range(0, len(performance.time_s), 5):
            x_m, _, z_m = frame.point(glb.position_m(f"target_key_{pitch}", performance.time_s[at]))
            sunk_m = keyboard.DIP_M * performance.piano.keys[at, index] * (1 - 0.012 / keyboard.LEVER_M)
            assert (x_m, z_m) == pytest.approx(
                (keyboard.HEAD_X_M[index], keyboard.TOP_Z_M[index] - sunk_m), abs=6e-4
            )
    assert 4 < len(glb.keys_s("key_48", "rotation")) < 25
    assert len(glb.keys_s("key_21", "rotation")) == 0


def test_the_drawn_keys_sink_and_their_dampers_rise(data):
    glb = Glb(data)
    sunk_m = glb.points_m("keys", 0)[:, 2] - glb.points_m("keys", 1.2)[:, 2]
    assert sunk_m.max() == pytest.approx(keyboard.DIP_M, rel=0.05)
    for pitch, rises in (48, True), (49, False):
        risen_m = glb.position_m(f"damper_{pitch}", 1.2) - glb.position_m(f"damper_{pitch}", 0)
        assert (risen_m[2] > 0.005) == rises


def test_the_file_says_which_finger_held_each_key(data):
    glb = Glb(data)
    presses = sorted(glb.json["nodes"][glb.names.index("keys")]["extras"]["presses"], key=lambda row: row[2])
    assert [row[2:] for row in presses] == [[pitch, f"{limb}{finger}"] for pitch, limb, finger in NOTES]
    assert np.array([row[:2] for row in presses]) == pytest.approx(np.tile([1, 1.5], (4, 1)), abs=0.05)


def test_the_page_colours_the_keys_by_hand_and_shows_finger_numbers(take, tmp_path):
    take.save(tmp_path / "take.html")
    with sync_playwright() as playwright:
        browser, errors = launch(playwright), []
        page = browser.new_page(viewport={"width": 320, "height": 240})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{(tmp_path / 'take.html').as_uri()}#view=above&t=1.2&colours&bare")
        page.wait_for_selector("body:not([data-state=loading])", state="attached")
        coloured = picture(page)
        page.keyboard.press("c")
        plain = picture(page)
        page.keyboard.press("f")
        numbered = picture(page)
        browser.close()
    changed = abs(coloured - plain).max(axis=2) > 40
    bluer, columns = (coloured[..., 2] - coloured[..., 0])[changed], np.nonzero(changed)[1]
    assert columns[bluer > 60].max() < columns[bluer < -60].min()  # the left hand is blue
    assert 0.001 < changed_share(plain, numbered) < 0.05
    assert errors == []
