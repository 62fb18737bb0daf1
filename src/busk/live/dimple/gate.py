"""Keeps order while slow work is done.

A packet that needs slow work waits for it, whole, so that it still lands in one step. Later packets wait
behind it only if they mention one of the same names. The bodies go on falling meanwhile. So nothing that
pins an object waits for its sound or its texture, and a ball is not made before the cup that is to catch it.
"""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any

from busk.core.errors import BuskError
from busk.live.dimple.errands import Errand, Errands
from busk.live.osc.codec import Message
from busk.live.osc.patterns import is_pattern

_EVERY = "*"
_NEVER_WAIT = {"", "device", "cursor", "camera", "workspace"}  # the hand must not freeze for a compiler
_SOLIDS = {"sphere", "prism", "mesh", "sheet", "compound"}
_FINISH = ("material", "model", "texture", "color")  # a picture changes the colour
_NEW_SOLIDS = "/"  # as with the "N/" that stands for N's finish, this is no object's name
_MOST_WAITING = 200_000  # messages


@dataclass(eq=False)
class _Packet:
    messages: list[Message]
    needs: set[str]  # the names for which it waits
    holds: set[str]  # and those that it keeps waiting
    futures: dict[Errand, Future[Any]] | None = None  # once nothing is ahead of it


class Gate:
    def __init__(
        self,
        errands: Errands,
        errand_of: Callable[[Message], Errand | None],
        is_setting: Callable[[str], bool],
        run: Callable[[list[Message]], None],
    ) -> None:
        """Of several messages in a row to an address that `is_setting`, only the last need be kept."""
        self._errands, self._errand_of, self._is_setting, self._run = errands, errand_of, is_setting, run
        self._waiting: list[_Packet] = []
        self._names: set[str] = set()
        self._settings: dict[str, _Packet] = {}
        self._working: list[Future[Any]] = []
        self._n_waiting = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def admit(self, messages: list[Message]) -> None:
        if not self._waiting and not any(map(self._errand_of, messages)):
            self._run(messages)
            return
        needs, holds = zip(*map(_claims, messages), strict=True)
        packet = _Packet(messages, set().union(*needs), set().union(*holds))
        if not _clash(packet.needs, self._names) and self._tries(packet):
            return
        address = messages[0][0] if len(messages) == 1 and self._is_setting(messages[0][0]) else ""
        if (earlier := self._settings.get(address)) and earlier.futures is None:
            earlier.messages = messages  # a slider moves faster than an instrument can be rebuilt
            return
        if self._n_waiting > _MOST_WAITING:
            raise BuskError("too many messages are waiting for a file or an instrument to load. Send fewer.")
        self._settings = self._settings | {address: packet} if address else {}
        self._waiting.append(packet)
        self._names |= packet.holds
        self._n_waiting += len(messages)

    def release(self) -> None:
        """Run whatever need wait no longer."""
        if not any(future.done() for future in self._working):
            return
        packets, self._waiting, self._names, self._working = self._waiting, [], set(), []
        for packet in packets:
            if not _clash(packet.needs, self._names) and self._tries(packet):
                self._n_waiting -= len(packet.messages)
            else:
                self._waiting.append(packet)
                self._names |= packet.holds
        self._settings = {address: each for address, each in self._settings.items() if each.futures is None}

    def finish(self) -> None:
        """For a simulated clock, on which slow work takes no time."""
        while self._waiting:
            wait(self._working, return_when=FIRST_COMPLETED)
            self.release()

    def _tries(self, packet: _Packet) -> bool:
        if packet.futures is None:
            errands = dict.fromkeys(filter(None, map(self._errand_of, packet.messages)))
            packet.futures = {errand: self._errands.start(errand) for errand in errands}
        if unfinished := [future for future in packet.futures.values() if not future.done()]:
            self._working.append(unfinished[-1])
            return False
        self._run(packet.messages)
        for errand in packet.futures:
            self._errands.finish(errand)
        return True


def _claims(message: Message) -> tuple[set[str], set[str]]:
    """What it needs and what it holds. A name counts up to its first /, if it has one."""
    address, arguments = message
    if not address.startswith("/world/"):
        return ({_EVERY}, {_EVERY}) if is_pattern(address) else (set(), set())
    name, _, rest = address.removeprefix("/world/").partition("/")
    if name == "clear" or is_pattern(name):
        return {_EVERY}, {_EVERY}
    if rest == "create":
        names = {each.partition("/")[0] for each in arguments if isinstance(each, str)} - {"world"}
        if name in _SOLIDS:
            names |= {_NEW_SOLIDS, *(f"{each}/" for each in names)}
    elif name == "drop" or rest in ("grab", "hold"):
        names = {name, "drop"}
    elif name in _NEVER_WAIT:
        names = set()
    elif rest.partition("/")[0] in _FINISH:
        return {name, f"{name}/"}, {f"{name}/"}
    elif rest in ("size", "scale"):
        return {name}, {name, _NEW_SOLIDS}
    else:
        names = {name, f"{name}/"} if rest.endswith("destroy") or is_pattern(rest) else {name}
    return names, names


def _clash(names: set[str], others: set[str]) -> bool:
    return bool(names and others and (_EVERY in names or _EVERY in others or not names.isdisjoint(others)))
