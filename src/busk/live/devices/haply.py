"""Haply's Inverse3 and its VerseGrip, through the Inverse service.

The service greets a client with its inventory, and then answers each message with one state. Its axes are
taken to be the user's, as they are when the device stands upright with its logo facing them.
"""

import time
from urllib.parse import parse_qs

import msgspec
from msgspec import Struct

from busk.core.errors import BuskError
from busk.core.units import Vector
from busk.live.devices.device import ZERO, Ratings, Reading
from busk.live.devices.web_socket import WebSocket

USUAL_ADDRESS = "ws://localhost:10001"
KEYS = "vector", "values"  # of a force, for services 3.5 and 3.1
MIDDLE_M = (0.0, -0.14, 0.2)  # from the mounting plate: where public examples put the ball to be felt
GREETING_S, ANSWER_S = 3.0, 0.002
AGAIN_S = 0.1  # a message with no answer is then taken to be lost


class _Parts(Struct):
    x: float
    y: float
    z: float
    w: float = 1.0


class _State(Struct):
    cursor_position: _Parts | None = None
    orientation: _Parts | None = None
    buttons: dict[str, bool] = {}
    button: bool = False  # a wired grip has only one


class _Unit(Struct):
    device_id: str | int
    state: _State = msgspec.field(default_factory=_State)


class _Frame(Struct):
    inverse3: list[_Unit] = []
    wireless_verse_grip: list[_Unit] = []
    verse_grip: list[_Unit] = []


class Inverse3:
    """The address is `ws://HOST:PORT`, and may end in `?key=vector` or `?key=values`, and `&id=DEVICE`."""

    # Cautious estimates: the service tells none. The stiffness is that of the public examples.
    ratings = Ratings(most_n=3.3, most_n_per_m=800.0, most_n_s_per_m=3.0, radius_m=0.1)

    def __init__(self, address: str) -> None:
        place, _, query = address.partition("?")
        place, options = place or USUAL_ADDRESS, parse_qs(query)
        self._keys = options.get("key", KEYS)
        if not set(self._keys) <= set(KEYS) or not options.keys() <= {"key", "id"}:
            raise BuskError(f'"?{query}" is not understood. Give key=vector, key=values or id=DEVICE.')
        self._decoder = msgspec.json.Decoder(_Frame)
        try:
            self._socket = WebSocket(place if "://" in place else f"ws://{place}", GREETING_S)
        except (OSError, ValueError) as error:
            raise BuskError(
                f"Haply's Inverse service does not answer at {place} ({error}). "
                "Start it, or give its address, as in haply:ws://HOST:PORT."
            ) from None
        try:
            self._id = self._choose(options.get("id", []))
        except (BuskError, OSError):
            self.close()
            raise
        self._grip, self._asked_s, self._is_pushing = Reading(ZERO), 0.0, False

    def push(self, force_n: Vector, torque_n_m: Vector) -> None:
        if not self._is_waiting():
            self._command(force_n)

    def relax(self) -> None:
        if self._is_pushing or not self._is_waiting():  # the end of a force does not wait its turn
            self._command(ZERO)

    def read(self) -> Reading | None:
        if (frame := self._receive(ANSWER_S)) is None:
            return None
        self._asked_s = 0.0
        for grip in (frame.wireless_verse_grip + frame.verse_grip)[:1]:  # some frames lack it
            if turn := grip.state.orientation:
                pressed = [
                    grip.state.button or grip.state.buttons.get("a"),
                    *map(grip.state.buttons.get, "bc"),
                ]
                buttons = sum(bool(is_down) << n for n, is_down in enumerate(pressed))
                is_turn = any((turn.x, turn.y, turn.z, turn.w))  # a sleeping grip gives zeros
                self._grip = Reading(ZERO, (turn.x, turn.y, turn.z, turn.w if is_turn else 1.0), buttons)
        for unit in frame.inverse3:
            if unit.device_id == self._id and (at := unit.state.cursor_position):
                position_m = at.x - MIDDLE_M[0], at.y - MIDDLE_M[1], at.z - MIDDLE_M[2]
                return self._grip._replace(position_m=position_m)
        return None

    def close(self) -> None:
        self._socket.close()

    def _choose(self, wanted: list[str]) -> str | int:
        inventory = self._receive(GREETING_S) or _Frame()
        for unit in inventory.inverse3:
            if not wanted or str(unit.device_id) in wanted:
                return unit.device_id
        listed = ", ".join(str(unit.device_id) for unit in inventory.inverse3) or "none"
        raise BuskError(
            f"Haply's service has no Inverse3{''.join(f' {name}' for name in wanted)} (it lists {listed}). "
            "Plug it in, power it and calibrate it."
        )

    def _is_waiting(self) -> bool:
        """One message at a time, or a slow service would work through a queue of old forces."""
        return time.monotonic() - self._asked_s < AGAIN_S

    def _command(self, force_n: Vector) -> None:
        """An older service moves the position on only for a force, so even no force is sent as one."""
        force = {key: dict(zip("xyz", force_n, strict=True)) for key in self._keys}
        unit = {"device_id": self._id, "commands": {"set_cursor_force": force}}
        self._socket.send(msgspec.json.encode({"inverse3": [unit]}))
        self._asked_s, self._is_pushing = time.monotonic(), any(force_n)

    def _receive(self, wait_s: float) -> _Frame | None:
        try:
            return self._decoder.decode(message) if (message := self._socket.latest(wait_s)) else None
        except msgspec.DecodeError as error:  # which is also what a NaN is, in JSON
            raise BuskError(f"Haply's service sent what is not a state ({error}). Restart it.") from None
