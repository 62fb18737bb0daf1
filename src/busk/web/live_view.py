"""The live scene, in a browser."""

import asyncio
import time
from contextlib import suppress

from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from busk.live.session import Session
from busk.web import packets
from busk.web.local import LocalServer, listen, page_routes
from busk.web.puppets import Puppet
from busk.web.watcher import Watcher

USUAL_PORT = 7780
FRAME_S = 1 / 62  # just over a display's rate, so that it is the page's asking that sets the pace
MOST_SHARE = 0.2  # of Python's time, for all pages together; frames that cost more come less often
SOUND_S, MOST_SOUND_TICKS = 0.015, 250


def serve(
    session: Session, host: str = "127.0.0.1", port: int | None = None, *, streams_sound: bool = False
) -> LocalServer:
    """With no port, the usual one or else any. If it `streams_sound`, a page plays the mix once clicked."""
    theatre = _Theatre(session, streams_sound)
    routes = [*page_routes("live", "img-src data:"), WebSocketRoute("/live", theatre.attend)]
    return LocalServer(Starlette(routes=routes), listen(host, port, USUAL_PORT), host)


class _Theatre:
    """What all the open pages share."""

    def __init__(self, session: Session, streams_sound: bool) -> None:
        self._session, self._streams_sound, self._n_pages = session, streams_sound, 0
        self._puppets: dict[str, Puppet] = {}
        self._making: asyncio.Future[Puppet] | None = None

    async def attend(self, socket: WebSocket) -> None:
        await socket.accept()
        watcher = Watcher(self._session, streams_sound=self._streams_sound)
        is_ready, is_listening = asyncio.Event(), asyncio.Event()
        jobs = (
            self._take_commands(socket, watcher, is_ready, is_listening),
            self._send_frames(socket, watcher, is_ready),
            self._send_sound(socket, is_listening),
        )
        tasks = [asyncio.create_task(job) for job in jobs]
        self._n_pages += 1
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            self._n_pages -= 1
            watcher.obey(packets.Leave())
            for task in tasks:
                task.cancel()

    async def _take_commands(
        self, socket: WebSocket, watcher: Watcher, is_ready: asyncio.Event, is_listening: asyncio.Event
    ) -> None:
        while (message := await socket.receive())["type"] != "websocket.disconnect":
            match packets.read_command(message.get("text") or ""):
                case packets.Next():
                    is_ready.set()
                case packets.Listen(is_on=is_on):
                    is_listening.set() if is_on else is_listening.clear()
                case command if command is not None:
                    watcher.obey(command)

    async def _send_frames(self, socket: WebSocket, watcher: Watcher, is_ready: asyncio.Event) -> None:
        while await is_ready.wait():
            is_ready.clear()
            began_s, began_cpu_s = time.monotonic(), time.thread_time()
            packet = packets.pack(watcher.gather(self._dressed()))
            period_s = max(FRAME_S, (time.thread_time() - began_cpu_s) * self._n_pages / MOST_SHARE)
            if not await _deliver(socket, packet):
                return
            await asyncio.sleep(began_s + period_s - time.monotonic())

    async def _send_sound(self, socket: WebSocket, is_listening: asyncio.Event) -> None:
        loop, sent = self._session.stage.loop, 0
        while await is_listening.wait():
            first, sent = max(sent, (tick := loop.tick) - MOST_SOUND_TICKS), tick
            if first < tick and not await _deliver(
                socket, packets.pack({"sound": loop.since(loop.works.mix, first, tick)})
            ):
                return
            await asyncio.sleep(SOUND_S)

    def _dressed(self) -> dict[str, Puppet]:
        """The instruments that have been drawn. One at a time is drawn afresh, on another thread."""
        placed = self._session.stage.instruments.placed
        if self._making and self._making.done():
            making, self._making = self._making, None
            self._puppets[making.result().instrument.edit.name] = making.result()
        self._puppets = {name: self._puppets[name] for name in placed if name in self._puppets}
        for name, instrument in placed.items():
            puppet = self._puppets.get(name)
            if not (self._making or (puppet and puppet.instrument is instrument and puppet.is_current)):
                self._making = asyncio.ensure_future(asyncio.to_thread(Puppet, instrument))
        return self._puppets


async def _deliver(socket: WebSocket, packet: bytes) -> bool:
    """False if the page has gone."""
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_bytes(packet)
        return True
    return False
