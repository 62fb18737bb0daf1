"""The live view in a real browser. One page serves throughout, since software rendering is slow to start."""

from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
from browsing import PATIENCE_MS, launch, picture
from playwright.sync_api import sync_playwright
from viewing import pass_on, served, wait_for

SPIES = """
window.heard = 0;
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  for (const sample of this.buffer.getChannelData(0)) heard = Math.max(heard, sample);
  start.call(this, when);
};
const motors = { playEffect: async (kind) => (window.rumbled = kind), reset: async () => {} };
navigator.getGamepads = () => [null, { vibrationActuator: motors }];
"""
DRAW_NO_MORE = """() => {
  for (const name of ["drawElements", "drawElementsInstanced", "clear"])
    WebGL2RenderingContext.prototype[name] = () => {};
}"""


def test_the_violin_is_bowed_and_then_the_same_page_grabs_a_solid_of_another_server():
    with sync_playwright() as playwright, closing(launch(playwright)) as browser:
        page, faults = browser.new_page(viewport={"width": 360, "height": 400}), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.add_init_script(SPIES)
        with served("violin") as (session, server):
            page.goto(server.url)
            wait_for(page, '[data-things="1"]')
            red, _, blue = picture(page).T
            assert (red > blue + 80).mean() > 0.01  # its varnish, before any click
            page.evaluate(DRAW_NO_MORE)
            bow(page, session)
        wait_for(page, '[data-state="lost"]')
        with served(port=urlsplit(server.url).port) as (session, _):
            wait_for(page, '[data-state="live"][data-things="0"]')
            grab(page, session)
            page.close()
    assert not faults


def bow(page, session):
    page.mouse.move(130, 125)
    pass_on(page, session, 0.1)
    loop = session.stage.loop
    assert abs(loop.since(loop.works.mix, 0)).max() < 1e-3
    page.mouse.down()
    for x in range(130, 235, 7):
        page.mouse.move(x, 125)
        pass_on(page, session, 0.03)
    page.mouse.up()
    sound = loop.since(loop.works.mix, loop.tick - 200)[..., 0].ravel()
    harmonic = 5 * abs(np.fft.rfft(sound * np.hanning(len(sound)))).argmax() / 440  # of the open A string
    assert sound.std() > 3e-3 and harmonic > 0.9 and abs(harmonic / round(harmonic) - 1) < 0.02
    page.wait_for_function("() => heard > 3e-3")


def grab(page, session):
    session.submit("/world/prism/create", "<img>", 0, 0, 0)
    session.submit("/world/<img>/size", 0.3, 0.3, 0.3)
    session.simulate(0.02)
    wait_for(page, '[data-things="1"]')
    page.mouse.move(180, 130)
    page.keyboard.press("g")
    while session.stage.solids.grab.slot < 0:
        pass_on(page, session)
    page.wait_for_function("() => hint.textContent.includes('Holding <img>')")
    assert page.locator("img").count() == 0
    session.submit("/world/clear")
    page.click("#force")
    while page.evaluate("window.rumbled") != "dual-rumble":
        assert session.now_s < 60
        session.submit("/world/cursor/force", 0, 0, 0.1)
        session.simulate(0.01)
