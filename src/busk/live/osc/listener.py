"""The sockets that messages come in by, drained on a thread so that no burst is lost."""

import ctypes
import errno
import mmap
import selectors
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress

from busk.core.errors import BuskError
from busk.live.osc.codec import Message

_LARGEST_PACKET, _AT_A_TIME = 65_536, 256
_MOST_WAITING_BYTES, _OVERHEAD_BYTES = 2**26, 128  # the latter is Python's, on each packet


class Inbox:
    """Packets in order of arrival, each with its time on the monotonic clock. One thread takes them."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[float, bytes | Message]] = deque()
        self.bell = threading.Event()
        self.n_dropped = 0
        self._n_bytes, self._lock = 0, threading.Lock()

    def put(self, packets: list[bytes] | list[Message], arrived_s: float = float("-inf")) -> None:
        with self._lock:
            if self._n_bytes > _MOST_WAITING_BYTES:
                self.n_dropped += len(packets)
                return
            self._n_bytes += sum(map(len, packets)) + _OVERHEAD_BYTES * len(packets)
            self.waiting.extend([(arrived_s, packet) for packet in packets])
        self.bell.set()

    def is_due(self, now_s: float) -> bool:
        return bool(self.waiting) and self.waiting[0][0] <= now_s

    def take(self) -> bytes | Message:
        with self._lock:
            _, packet = self.waiting.popleft()
            self._n_bytes -= len(packet) + _OVERHEAD_BYTES
        return packet


class Listener:
    def __init__(self, host: str, port: int, spare_port: int | None = None) -> None:
        """Port 0 is any that is free. The spare port is listened to as well, if it is free."""
        self.inbox, self._sockets = Inbox(), [_bound(host, port)]
        self.host, self.port = self._sockets[0].getsockname()[:2]
        with suppress(BuskError):
            self._sockets += [] if spare_port is None else [_bound(host, spare_port)]
        self._alarm, self._sleeper = socket.socketpair()
        self._thread = threading.Thread(target=self._listen, name="busk osc in", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._alarm.close()
        self._thread.join()
        for each in (self._sleeper, *self._sockets):
            each.close()

    def _listen(self) -> None:
        drain = _many_at_once() if sys.platform == "linux" else _one_by_one
        with selectors.DefaultSelector() as selector:
            for each in (self._sleeper, *self._sockets):
                selector.register(each, selectors.EVENT_READ, each)
            while self._sleeper not in (ready := [key.data for key, _ in selector.select()]):
                for each in ready:
                    self.inbox.put(list(drain(each)), time.monotonic())


def _bound(host: str, port: int) -> socket.socket:
    udp = None
    try:
        udp = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        udp.bind((host, port))
    except (OSError, UnicodeError) as error:
        if udp:
            udp.close()
        if getattr(error, "errno", 0) == errno.EADDRINUSE:
            raise BuskError(
                f"UDP port {port} is in use, perhaps by another busk. Stop that, or give another --osc-port."
            ) from None
        raise BuskError(
            f"cannot listen on {host}, UDP port {port} ({error}). Give a --host of this machine, "
            "and an --osc-port above 1023."
        ) from None
    udp.setblocking(False)
    for n_bytes in (2**24, 2**22, 2**20):  # Linux gives what it may, and macOS refuses
        with suppress(OSError):
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, n_bytes)
            break
    return udp


def _one_by_one(udp: socket.socket) -> Iterator[bytes]:
    with suppress(OSError):
        for _ in range(_AT_A_TIME):
            yield udp.recv(_LARGEST_PACKET)


class _Span(ctypes.Structure):  # struct iovec
    _fields_ = (("base", ctypes.c_void_p), ("n_bytes", ctypes.c_size_t))


class _Header(ctypes.Structure):  # struct msghdr
    _fields_ = (
        ("sender", ctypes.c_void_p),
        ("n_sender_bytes", ctypes.c_uint),
        ("spans", ctypes.POINTER(_Span)),
        ("n_spans", ctypes.c_size_t),
        ("control", ctypes.c_void_p),
        ("n_control_bytes", ctypes.c_size_t),
        ("flags", ctypes.c_int),
    )


class _Letter(ctypes.Structure):  # struct mmsghdr
    _fields_ = (("header", _Header), ("n_bytes", ctypes.c_uint))


def _many_at_once() -> Callable[[socket.socket], Iterator[bytes]]:
    """By Linux's recvmmsg. Each `recv` waits for the GIL again, and a default buffer holds 500 packets."""
    receive, memory = ctypes.PyDLL(None).recvmmsg, mmap.mmap(-1, _AT_A_TIME * _LARGEST_PACKET)
    base, letters = ctypes.addressof(ctypes.c_char.from_buffer(memory)), (_Letter * _AT_A_TIME)()
    starts = range(0, len(memory), _LARGEST_PACKET)
    for letter, start in zip(letters, starts, strict=True):
        letter.header.spans, letter.header.n_spans = ctypes.pointer(_Span(base + start, _LARGEST_PACKET)), 1

    def drain(udp: socket.socket) -> Iterator[bytes]:
        for _ in range(8):
            n_packets = receive(udp.fileno(), letters, _AT_A_TIME, 0, None)
            yield from (memory[starts[i] : starts[i] + letters[i].n_bytes] for i in range(n_packets))
            if n_packets < _AT_A_TIME:
                return

    return drain
