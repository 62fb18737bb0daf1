"""A WebSocket client with no thread and no queue, since either would add to a haptic loop's delay."""

import select
import socket
from contextlib import suppress

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidURI
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.uri import parse_uri

SENDING_S = 0.1


class WebSocket:
    """Every failure is an OSError."""

    def __init__(self, url: str, wait_s: float) -> None:
        try:
            uri = parse_uri(url)
        except InvalidURI:
            uri = None
        if uri is None or uri.secure:
            raise OSError("that is not a ws:// address")
        self._protocol, self._part, self._message = ClientProtocol(uri), b"", b""
        self._socket = socket.create_connection((uri.host, uri.port), wait_s)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._protocol.send_request(self._protocol.connect())
            self._flush()
            while self._protocol.state is State.CONNECTING:
                self._take_in()
        except OSError:
            self._socket.close()
            raise
        self._socket.settimeout(SENDING_S)

    def send(self, text: bytes) -> None:
        if self._protocol.state is not State.OPEN:
            raise ConnectionError("the service has closed the connection.")
        self._protocol.send_text(text)
        self._flush()

    def latest(self, wait_s: float) -> bytes:
        """The newest message not yet read, or nothing."""
        while select.select([self._socket], [], [], 0 if self._message else wait_s)[0]:
            self._take_in()
        message, self._message = self._message, b""
        return message

    def close(self) -> None:
        with suppress(OSError):
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(1000)
                self._flush()
                self.latest(SENDING_S)  # closing with an answer unread could discard the last command
        self._socket.close()

    def _take_in(self) -> None:
        if not (data := self._socket.recv(2**16)):
            raise ConnectionError("the service has closed the connection.")
        self._protocol.receive_data(data)
        if error := self._protocol.handshake_exc or self._protocol.parser_exc:
            raise ConnectionError(str(error))
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                self._part += event.data
                if event.fin:
                    self._message, self._part = self._part, b""
        self._flush()  # the answers to pings

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._socket.sendall(data)
