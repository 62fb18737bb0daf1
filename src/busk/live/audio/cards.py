"""Sound cards, through miniaudio's C interface: its Python classes would call back into Python."""

import os
from dataclasses import dataclass
from typing import Any, Literal

import miniaudio
from miniaudio import Backend, ffi, lib

from busk.core.errors import BuskError, suggest
from busk.live.hush import hushed

Way = Literal["playback", "capture"]
NULL = "null"  # keeps time, plays nothing and hears silence
SYSTEMS = "BUSK_AUDIO_SYSTEMS"  # the variable that chooses them, as in "jack,alsa"
ANY_CHANNELS = 8  # for a card that will take any number
_CLIENT = ffi.new("char[]", b"busk")
_FLAGS = {"playback": "--audio", "capture": "--audio-in"}
_DISCARDS = "Discard all samples"  # ALSA's own null device, which keeps no time


@dataclass(frozen=True)
class Card:
    name: str
    backend: Backend
    id: Any  # NULL for the system's default
    n_channels: int


def backends() -> list[Backend]:
    """The sound systems to ask, best first."""
    enabled = miniaudio.get_enabled_backends() - {Backend.NULL, Backend.CUSTOM}
    known = {each.name.lower(): each for each in sorted(enabled, key=lambda each: each.value)}
    names = os.environ.get(SYSTEMS, "").lower().replace(",", " ").split() or list(known)
    for name in names:
        if name not in (*known, "none"):
            raise BuskError(
                f'{SYSTEMS}: there is no sound system "{name}". {suggest(name, [*known, "none"])}'
            )
    return [known[name] for name in names if name in known]


def cards(way: Way) -> list[Card]:
    """Of every sound system that answers. Each system's default comes before its others."""
    return [card for backend in backends() for card in _cards_of(backend, way)]


def candidates(name: str, way: Way) -> list[Card]:
    """Those to try in turn. `name` is any part of a card's, or "" for the default."""
    if name == NULL:
        return [Card(NULL, Backend.NULL, ffi.NULL, ANY_CHANNELS)]
    known = cards(way)
    if name in ("", "default"):
        firsts = {card.backend: card for card in reversed(known)}
        return [
            Card(card.name, card.backend, ffi.NULL, card.n_channels) for card in reversed(firsts.values())
        ]
    found = [card for card in known if name.casefold() in card.name.casefold()]
    if not found:
        choices = [*dict.fromkeys(card.name for card in known), NULL]
        raise BuskError(f'{_FLAGS[way]}: no sound card is called "{name}". {suggest(name, choices)}')
    return sorted(found, key=lambda card: card.name.casefold() != name.casefold())


def open_context(backend: Backend) -> Any:
    """None if that sound system is not running."""
    context, settings = ffi.new("ma_context *"), ffi.new("ma_context_config *", lib.ma_context_config_init())
    settings.threadPriority = lib.ma_thread_priority_realtime  # which miniaudio gives up if it may not
    settings.pulse.pApplicationName = settings.jack.pClientName = _CLIENT
    is_open = lib.ma_context_init([backend.value], 1, settings, context) == lib.MA_SUCCESS
    return context if is_open else None


def _cards_of(backend: Backend, way: Way) -> list[Card]:
    with hushed():
        if (context := open_context(backend)) is None:
            return []
        infos, count, found = ffi.new("ma_device_info **"), ffi.new("ma_uint32 *"), []
        wanted = (
            (infos, count, ffi.NULL, ffi.NULL) if way == "playback" else (ffi.NULL, ffi.NULL, infos, count)
        )
        lib.ma_context_get_devices(context, *wanted)
        for info in sorted((infos[0][n] for n in range(count[0])), key=lambda info: not info.isDefault):
            name, detail = ffi.string(info.name).decode(errors="replace"), ffi.new("ma_device_info *")
            card_id = ffi.new("ma_device_id *", info.id)
            lib.ma_context_get_device_info(context, getattr(lib, f"ma_device_type_{way}"), card_id, detail)
            widths = [
                each.channels or ANY_CHANNELS
                for each in detail.nativeDataFormats[0 : detail.nativeDataFormatCount]
            ]
            if not name.startswith(_DISCARDS):
                found.append(Card(name, backend, card_id, max(widths, default=2)))
        lib.ma_context_uninit(context)
    return found
