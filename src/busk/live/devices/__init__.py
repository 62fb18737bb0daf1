"""Haptic devices. A package adds one by naming a `Device` under the entry point group `busk.devices`."""

from busk.live.devices.device import Device, Ratings, Reading
from busk.live.devices.registry import device_names, open_device
from busk.live.devices.rig import Rig

__all__ = ["Device", "Ratings", "Reading", "Rig", "device_names", "open_device"]
