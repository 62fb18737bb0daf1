"""OSC 1.0 packets, to and from bytes."""

import math
import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from busk.core.errors import BuskError
from busk.core.nesting import DEEPEST

Message = tuple[str, tuple[Any, ...]]  # an address and its arguments

AT_ONCE = 0.0  # as a time
UNIX_EPOCH_S = 2_208_988_800  # time tags count from 1900
_BUNDLE = b"#bundle\0"
_NUMBERS = {"i": "i", "f": "f", "d": "d", "h": "q"}  # each tag's letter in `struct`
_OPAQUE_BYTES = {"t": 8, "r": 4, "m": 4}
_BARE = {"T": 1, "F": 0, "N": None, "I": math.inf}
_TAGS = frozenset((*_NUMBERS, *_OPAQUE_BYTES, *_BARE, *"sScb[]"))
_LARGEST_FLOAT = 3.4e38


def decode(packet: bytes) -> dict[float, list[Message]]:
    """Its messages in order, by the time at which they are due, in seconds from 1900.

    A bundle inside another is never earlier than it. If any part is malformed, none is returned.
    """
    due: dict[float, list[Message]] = {}
    try:
        _gather(packet, AT_ONCE, 0, due)
    except (struct.error, ValueError) as error:
        why = error if isinstance(error, _Malformed) else "it is cut short"
        raise BuskError(
            f"a packet of {len(packet)} bytes is not OSC: {why}. In Pd, use [oscformat] and [netsend -u -b]."
        ) from None
    return due


def encode(address: str, types: str, arguments: Sequence[Any] = ()) -> bytes:
    """`types` has an `f`, an `i` or an `s` for each argument."""
    if "s" not in types:
        try:
            return _head(address, types) + struct.pack(f">{types}", *arguments)
        except OverflowError:
            pass
    return _head(address, types) + b"".join(map(_packed, types, arguments))


def bundle(packets: Iterable[bytes], time_s: float = AT_ONCE) -> bytes:
    """`time_s` is from 1900."""
    tag = struct.pack(">Q", round(time_s * 2**32) % 2**64 or 1)
    return _BUNDLE + tag + b"".join(struct.pack(">i", len(packet)) + packet for packet in packets)


class _Malformed(ValueError):
    pass


def _gather(packet: bytes, time_s: float, depth: int, due: dict[float, list[Message]]) -> None:
    if not packet.startswith(_BUNDLE):
        due.setdefault(time_s, []).append(_message(packet))
        return
    if depth == DEEPEST:
        raise _Malformed(f"its bundles are nested over {DEEPEST} deep")
    tag, at = struct.unpack_from(">Q", packet, 8)[0], 16
    time_s = max(time_s, tag / 2**32 if tag > 1 else AT_ONCE)
    while at < len(packet):
        (size,) = struct.unpack_from(">i", packet, at)
        if not 0 < size <= len(packet) - at - 4:
            raise _Malformed(f"a part of its bundle claims {size} bytes")
        _gather(packet[at + 4 : at + 4 + size], time_s, depth + 1, due)
        at += 4 + size


def _message(packet: bytes) -> Message:
    if not packet.startswith(b"/"):
        raise _Malformed("it has no address that starts with /")
    address, at = _string(packet, 0)
    if at >= len(packet):  # the oldest senders leave the tags out
        return address, ()
    tags, at = _string(packet, at)
    if not tags.startswith(","):
        raise _Malformed("its type tags do not start with a comma")
    if numbers := _all_numbers(tags):
        return address, numbers.unpack_from(packet, at)
    if not _TAGS.issuperset(tags[1:]):  # no address takes these, so only this message of a bundle is lost
        return address, (None,) * len(tags[1:])
    arguments = []
    for tag in tags[1:]:
        if tag not in "[]":  # an array's members are taken one by one
            argument, at = _argument(tag, packet, at)
            arguments.append(argument)
    return address, tuple(arguments)


@lru_cache(256)
def _all_numbers(tags: str) -> struct.Struct | None:
    letters = [_NUMBERS.get(tag, "?") for tag in tags[1:]]
    return None if "?" in letters else struct.Struct(">" + "".join(letters))


def _argument(tag: str, packet: bytes, at: int) -> tuple[Any, int]:
    if tag in "sS":
        return _string(packet, at)
    if tag in _BARE:
        return _BARE[tag], at
    if tag in _NUMBERS:
        return struct.unpack_from(f">{_NUMBERS[tag]}", packet, at)[0], at + struct.calcsize(
            f">{_NUMBERS[tag]}"
        )
    if tag == "c":
        return chr(struct.unpack_from(">I", packet, at)[0] % 256), at + 4
    if tag == "b":
        size, at = struct.unpack_from(">I", packet, at)[0], at + 4
    else:
        size = _OPAQUE_BYTES[tag]
    return struct.unpack_from(f"{size}s", packet, at)[0], at + size + -size % 4


def _string(packet: bytes, at: int) -> tuple[str, int]:
    """Bytes that are not UTF-8 are kept, so that a reply spells a name as its sender did."""
    end = packet.index(b"\0", at)
    return packet[at:end].decode(errors="surrogateescape"), (end | 3) + 1


@lru_cache(4096)
def _head(address: str, types: str) -> bytes:
    return _packed("s", address) + _packed("s", f",{types}")


def _packed(tag: str, value: Any) -> bytes:
    if tag == "s":
        text: bytes = value.encode(errors="surrogateescape")
        return text + bytes(4 - len(text) % 4)
    return struct.pack(f">{tag}", min(max(value, -_LARGEST_FLOAT), _LARGEST_FLOAT) if tag == "f" else value)
