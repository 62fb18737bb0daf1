"""A live view whose session is on a simulated clock, so that nothing depends on how fast the browser is."""

from contextlib import closing, contextmanager

from browsing import PATIENCE_MS

from busk.api.live.session import Options, place_scene
from busk.live.session import Session
from busk.web.live_view import serve


@contextmanager
def served(scene=None, port=0, **settings):
    with closing(Session(**settings)) as session:
        if scene:
            place_scene(session, Options(scene=scene))
        session.simulate(0.001)
        with closing(serve(session, port=port, streams_sound=True)) as server:
            yield session, server


def wait_for(page, selector):
    page.wait_for_selector(selector, state="attached", timeout=PATIENCE_MS)


def pass_on(page, session, seconds=0.02):
    """Wait for what the page is sending, and let the session have this long with it."""
    for _ in range(PATIENCE_MS // 5):
        if session.inbox.waiting:
            return session.simulate(seconds)
        page.wait_for_timeout(5)
    raise AssertionError("the page sent nothing")
