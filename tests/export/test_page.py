"""The page, opened from disk in real Chromium. With no GPU its first frame is slow, so it is opened once."""

import io
import re
from dataclasses import dataclass, field

import numpy as np
import pytest
import soundfile
from browsing import PATIENCE_MS, changed_share, launch, picture, settle
from drawn_models import string
from made_up import made_up_recording
from playwright.sync_api import Page, expect, sync_playwright

from busk.export.compact_flac import compact_flac_bytes
from busk.export.models.view import model_writers
from busk.export.page import page_parts
from busk.scene.load import load_scene

TITLE = '</title></h1><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> {{script}} & é'
DURATION_S = 30.0
# Keeps what the page hands to the speakers, so that a test can hear what a user would.
EAVESDROP = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
    if (this instanceof AudioBufferSourceNode) window.source = this;
    if (target instanceof AudioDestinationNode) window.output = this;
    return connect.call(this, target);
};
"""


@dataclass
class Visit:
    page: Page
    first_picture: np.ndarray | None = None
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)


@pytest.fixture(scope="module")
def recording():
    return made_up_recording(load_scene("kit"), DURATION_S)


@pytest.fixture(scope="module")
def visit(recording, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "take.html"
    path.write_bytes(b"".join(page_parts(recording, TITLE)))
    with sync_playwright() as playwright:
        browser = launch(playwright)
        visit = Visit(browser.new_page(viewport={"width": 320, "height": 480}, reduced_motion="reduce"))
        page = visit.page
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        page.add_init_script(EAVESDROP)
        page.on("pageerror", lambda error: visit.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and visit.errors.append(message.text))
        page.on("request", lambda request: visit.requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body:not([data-state=loading])", state="attached")
        visit.first_picture = picture(page)
        yield visit
        browser.close()


@pytest.fixture
def page(visit):
    """Paused, and after each test still with no error and no request but the one for the file itself."""
    yield visit.page
    if visit.page.get_by_role("button", name="Pause").count():
        visit.page.keyboard.press("k")
    assert visit.errors == []
    assert [url.rsplit("/", 1)[-1] for url in visit.requests] == ["take.html"]


def go(page: Page, address: str) -> None:
    page.evaluate("(hash) => new Promise((done) => { onhashchange = done; location.hash = hash; })", address)


def position_s(page: Page) -> float:
    return float(page.get_by_label("Position").input_value())


def test_the_kit_is_drawn_in_the_first_canvas_before_any_click(visit, page):
    red, green, blue = np.moveaxis(visit.first_picture, 2, 0)
    assert ((red > 90) & (red > 2 * green)).mean() > 0.003  # the shells
    assert ((green > 60) & (blue > red + 20)).mean() > 0.003  # the shirt


def test_a_hostile_title_stays_text(page):
    assert page.title() == TITLE
    assert page.locator("h1").text_content() == TITLE
    assert page.evaluate("window.ran") is None


def test_it_plays_the_recording_s_samples_and_the_picture_keeps_to_their_clock(page, recording):
    go(page, "t=1")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#elapsed")).to_have_text(re.compile(r"0:(0[2-9]|[12])"))
    # The time shown in a frame, less the audio clock's at that frame, should not drift.
    leads_s = page.evaluate(
        """async () => {
            const leads = [];
            for (const start = performance.now(); performance.now() < start + 1500 || leads.length < 3; ) {
                await new Promise(requestAnimationFrame);
                leads.push(document.getElementById("scrub").valueAsNumber - source.context.currentTime);
            }
            return leads;
        }"""
    )
    assert np.ptp(leads_s) < 0.25
    heard = page.evaluate("[0, 1].map((side) => [...source.buffer.getChannelData(side).slice(23990, 24100)])")
    assert np.transpose(heard) == pytest.approx(recording.audio[23990:24100], abs=1e-4)
    page.get_by_role("button", name="Pause").click()
    paused_s = position_s(page)
    page.wait_for_timeout(300)
    settle(page)
    assert position_s(page) == paused_s


def test_the_time_alone_decides_the_pose(page):
    pictures = []
    for address in ("view=right-hand&t=0.12", "t=0.37", "t=0.12"):
        go(page, address)
        pictures.append(picture(page))
    assert changed_share(pictures[0], pictures[1]) > 0.02
    assert changed_share(pictures[0], pictures[2]) == 0


def test_it_stops_at_the_end_unless_it_loops(page):
    go(page, f"t={DURATION_S - 0.3}")
    page.keyboard.press("Space")
    expect(page.locator("#elapsed")).to_have_text("0:30.00")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.get_by_role("button", name="Loop").click()
    go(page, f"t={DURATION_S - 0.2}")
    page.keyboard.press("Space")
    expect(page.locator("#elapsed")).to_contain_text("0:0")
    page.keyboard.press("l")
    assert not page.evaluate("source.loop")
    assert position_s(page) < DURATION_S - 1
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_the_timeline_and_the_keys_move_the_clock(page):
    timeline = page.get_by_label("Position")
    timeline.click()  # in its middle
    assert position_s(page) == pytest.approx(DURATION_S / 2, abs=0.2)
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowLeft", "."):
        page.keyboard.press(key)
    assert position_s(page) == pytest.approx(1.01)
    expect(page.locator("#elapsed")).to_have_text("0:01.01")
    page.keyboard.press("End")
    assert position_s(page) == pytest.approx(DURATION_S)


def test_mute_silences_the_output(page):
    for wanted in (0, 1):
        page.get_by_role("button", name="Mute").click()
        page.keyboard.press("k")
        assert page.evaluate("output.gain.value") == wanted
        page.keyboard.press("k")


def test_a_view_is_chosen_by_its_button_and_left_by_dragging(page):
    go(page, "view=front&t=0")
    front, above = picture(page), page.get_by_role("button", name="Above")
    above.click()
    expect(above).to_have_attribute("aria-pressed", "true")
    from_above = picture(page)
    assert changed_share(front, from_above) > 0.1
    page.mouse.move(160, 200)
    page.mouse.down()
    page.mouse.move(220, 140)
    page.mouse.up()
    expect(above).to_have_attribute("aria-pressed", "false")
    assert changed_share(from_above, picture(page)) > 0.1


def test_it_draws_nothing_while_nothing_changes(page):
    go(page, "view=nowhere&t=soon&from=1,2")
    settle(page)
    frames = page.locator("body").get_attribute("data-frames")
    settle(page)
    assert page.locator("body").get_attribute("data-frames") == frames


def test_every_control_fits_a_small_phone(page):
    boxes = [control.bounding_box() for control in page.locator("footer :is(button, input):visible").all()]
    assert len(boxes) == 13
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= 320 and box["height"] >= 24 for box in boxes)


def test_the_bundle_keeps_three_js_s_licence(recording):
    assert b"three.js authors" in b"".join(page_parts(recording, ""))


def test_compact_sound_is_smaller_where_it_is_loud_and_exact_where_it_is_quiet():
    noise = np.random.default_rng(0).normal(size=(100_000, 2))
    audio = noise * np.where(np.arange(len(noise)) < 60_000, 0.1, 0.0002)[:, None]
    data = compact_flac_bytes(audio)
    error = soundfile.read(io.BytesIO(data))[0] - audio
    assert len(data) < 0.45 * 2 * audio.size
    assert error[:50_000].std() < 0.1 * 10 ** (-28 / 20)
    assert abs(error[60_000:]).max() <= 0.5 / 32768


def test_a_model_s_page_has_its_own_views_and_caption_and_moves(visit, tmp_path):
    path = tmp_path / "model.html"
    path.write_bytes(b"".join(model_writers(string(200), np.empty((0, 0)), 4_800)[".html"]()))
    page = visit.page.context.browser.new_page(viewport={"width": 320, "height": 480})
    page.goto(f"{path.as_uri()}#view=front&bare", timeout=PATIENCE_MS)
    page.wait_for_selector("body[data-state=paused]", state="attached", timeout=PATIENCE_MS)
    assert page.locator("#views button").all_text_contents() == ["Stage", "Front", "Side", "Above"]
    assert page.locator("#caption").text_content().startswith("Slowed 200 times")
    plucked = picture(page)
    page.keyboard.press("ArrowRight")  # half a period
    changed = abs(picture(page) - plucked).max(axis=2) > 40
    assert changed.any(axis=0).mean() > 0.6  # the string spans the picture
    page.close()
