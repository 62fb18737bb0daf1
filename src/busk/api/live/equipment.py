"""What this machine has for live play, in words. Nothing here opens a haptic device or makes a sound."""

import os
from concurrent.futures import ThreadPoolExecutor

from busk.core.errors import BuskError
from busk.live.audio.cards import Way, cards
from busk.live.devices import device_names
from busk.live.midi import VIRTUAL, port_names

__all__ = ["device_libraries", "device_names", "midi_ports", "priority", "sound_cards"]


def sound_cards(way: Way) -> str:
    return ", ".join(f'"{card.name}" ({card.n_channels} channels)' for card in cards(way)) or "no sound card"


def midi_ports() -> str:
    try:
        return ", ".join([*(f'"{name}"' for name in port_names()), VIRTUAL])
    except BuskError as error:
        return str(error)


def device_libraries() -> str:
    from busk.live.devices.force_dimension import load_drd
    from busk.live.devices.gamepad import load_sdl
    from busk.live.devices.open_haptics import load_hd

    loaders = {"forcedimension": load_drd, "falcon": load_drd, "touch": load_hd, "gamepad": load_sdl}
    lacking = []
    for name, load in loaders.items():
        try:
            load()
        except BuskError:
            lacking.append(name)
    ready = ", ".join(name for name in device_names() if name not in lacking)
    return f"drivers for {ready}" + (f"; no vendor's library for {', '.join(lacking)}" if lacking else "")


def priority() -> str:
    from busk.engine.live.loop import PRIORITY

    if not hasattr(os, "sched_setscheduler"):
        return "ordinary priority: this system has no real-time threads that busk can ask for"
    with ThreadPoolExecutor(1) as pool:  # a thread that ends, so that this one stays as it is
        refusal = pool.submit(
            os.sched_setscheduler, 0, os.SCHED_FIFO, os.sched_param(PRIORITY + 1)
        ).exception()
    return "ordinary priority: for steady force, raise `ulimit -r` to 50 or more" if refusal else "allowed"
