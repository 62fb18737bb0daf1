"""`busk live`."""

import gc
import math
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from busk.api.live.session import Live, Options, living, place_scene
from busk.core import cache
from busk.core.errors import BuskError

_RETELL_S = 30.0


def run(
    *,
    addresses: bool,
    sims: list[str],
    seconds: float | None,
    view_port: int | None,
    opens_browser: bool,
    queue_size: int | None,
    **flags: Any,
) -> None:
    parts = _parts(sims)
    if "h" not in parts:
        flags["device"] = "mouse"
    options = Options(has_physics="p" in parts, **flags)
    if seconds is not None and not seconds >= 0:
        raise BuskError(f"--seconds {seconds:g}: this is no length of time. Give 0 or more.")
    if addresses:
        _print_addresses(options)
        return
    compiling = telling_of_compiling("Compiling for this machine; messages that need it are kept.")
    with compiling, living(options, _log) as live, ExitStack() as stack:
        url = _serve_view(live, options.host, view_port, stack) if "v" in parts else ""
        gc.freeze()  # or a collection would search all that was imported, in the middle of a step
        pacer = live.start()
        _announce(live, url)
        if url and opens_browser:
            import webbrowser

            webbrowser.open(url)
        pacer.wait(seconds)
    _summarise(live, options)


@contextmanager
def telling_of_compiling(words: str) -> Iterator[None]:
    """Or the silence would look like a hang."""
    told_s = -math.inf

    def tell() -> None:
        nonlocal told_s
        if time.monotonic() - told_s > _RETELL_S:
            told_s = time.monotonic()
            _log(f"{words} Later runs skip this.")

    cache.on_miss.append(tell)
    try:
        yield
    finally:
        cache.on_miss.remove(tell)


def _parts(sims: list[str]) -> str:
    for sim in sims:
        letters, _, url = sim.partition(",")
        if not letters or set(letters) - set("vph"):
            raise BuskError(
                f"--sim {sim}: these are not parts. Give any of v (view), p (physics) and h (haptics)."
            )
        if url:
            _log(f"--sim {sim}: busk runs that part itself, and sends nothing to that URL.")
    return "".join(sim.partition(",")[0] for sim in sims) or "vph"


def _serve_view(live: Live, host: str, port: int | None, stack: ExitStack) -> str:
    from busk.web.live_view import serve

    return stack.enter_context(
        closing(serve(live.session, host, port, streams_sound=not live.is_audible))
    ).url


def _announce(live: Live, url: str) -> None:
    session, listener = live.session, live.listener
    peers = [
        peer if isinstance(peer, str) else f"{peer[0]}:{peer[1]}" for peer in (s.peer for s in live.senders)
    ]
    lines = [
        f"Ready. OSC on UDP {listener.host}:{listener.port}; replies go to {' and '.join(peers) or 'nobody'}."
    ]
    if url:
        lines.append(f"The view is at {url}")
    for name, instrument in session.stage.instruments.placed.items():
        lines.append(f"The {name} is /world/{name}. {instrument.reach.hint}")
    if session.rig.is_hardware:
        lines.append(
            f"The force of {session.rig.name} is {'on' if session.rig.has_force else 'off (see --force)'}."
        )
        if not session.stage.loop.is_real_time:
            lines.append("There is no real-time priority, so the force may stutter. See: busk doctor")
    print("".join(f"{line}\n" for line in lines), end="", flush=True)  # at once, since other threads log


def _summarise(live: Live, options: Options) -> None:
    counts = live.session.complaints.counts
    troubles = [
        f"{counts[kind]:,} {kind}" for kind in ("rejected", "malformed", "dropped", "faults") if counts[kind]
    ]
    _log("; ".join([f"Stopped after {counts['messages']:,} messages", *troubles]) + ".")
    if options.record:
        _log(f"Wrote {options.record}")


def _print_addresses(options: Options) -> None:
    from busk.live.dimple.addresses import HEADINGS, sections
    from busk.live.session import Session

    session = None
    if options.scene is not None:
        place_scene(session := Session(), options)
    for title, rows in sections(session.space if session else None):
        widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (HEADINGS, *rows))
        print(title, *(f"  {line}" for line in lines), "", sep="\n")


def _log(line: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop the music
        print(line, file=sys.stderr, flush=True)
