"""Where replies go. Nothing here waits for a peer, or fails because there is none."""

import queue
import socket
import struct
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from busk.core.errors import BuskError

_RETRY_S, _MOST_QUEUED = 1.0, 10_000


class Datagrams:
    def __init__(self, family: int, peer: Any) -> None:
        self.peer, self._socket = peer, socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, packet: bytes) -> None:
        try:  # noqa: SIM105 (this is the hot path)
            self._socket.sendto(packet, self.peer)
        except OSError:
            pass

    def close(self) -> None:
        self._socket.close()


class Stream:
    """TCP, with each packet after its length, as liblo sends it. It connects when it has something to say."""

    def __init__(self, peer: tuple[str, int]) -> None:
        self.peer = peer
        self._queue: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="busk osc out", daemon=True)
        self._thread.start()

    def send(self, packet: bytes) -> None:
        if self._queue.qsize() < _MOST_QUEUED:
            self._queue.put(packet)

    def close(self) -> None:
        self._queue.put(b"")
        self._thread.join(_RETRY_S)

    def _serve(self) -> None:
        next_try_s = 0.0
        while packet := self._queue.get():
            if time.monotonic() < next_try_s:
                continue
            with suppress(OSError), socket.create_connection(self.peer, _RETRY_S) as link:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while packet:
                    link.sendall(struct.pack(">i", len(packet)) + packet)
                    packet = self._queue.get()
                return
            next_try_s = time.monotonic() + _RETRY_S


def open_sender(url: str) -> Datagrams | Stream:
    """A liblo URL, or only a port on this machine."""
    try:
        parts = urlsplit(f"osc.udp://:{url}" if url.isdecimal() else url)
        if parts.scheme == "osc.unix" and parts.path and hasattr(socket, "AF_UNIX"):
            return Datagrams(socket.AF_UNIX, parts.path)
        if parts.scheme in ("osc", "osc.udp", "osc.tcp") and parts.port:
            host = "127.0.0.1" if parts.hostname in (None, "localhost") else parts.hostname
            # Pd, Max and liblo listen on IPv4, so that comes first.
            family, *_, peer = min(socket.getaddrinfo(host, parts.port, type=socket.SOCK_DGRAM))
            return (
                Stream((str(peer[0]), parts.port)) if parts.scheme == "osc.tcp" else Datagrams(family, peer)
            )
    except OSError:
        raise BuskError(
            f"--send-url {url}: that host is unknown. Check its name, or give its address."
        ) from None
    except ValueError:
        pass
    raise BuskError(
        f"--send-url {url}: this is no place to send to. Give a port, or a URL such as "
        "osc.udp://localhost:7778, osc.tcp://localhost:7778 or osc.unix:///tmp/replies."
    )
