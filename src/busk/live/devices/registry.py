"""Devices by name."""

from importlib.metadata import EntryPoint, entry_points

from busk.core.errors import BuskError, suggest
from busk.live.devices.rig import Rig

GROUP = "busk.devices"
_VIRTUAL = "mouse", "osc"
_BUILT_IN = {
    "haply": "haply:Inverse3",
    "forcedimension": "force_dimension:ForceDimension",
    "falcon": "force_dimension:ForceDimension",
    "touch": "open_haptics:Touch",
    "gamepad": "gamepad:Gamepad",
}


def device_names() -> list[str]:
    return [*_VIRTUAL, *drivers()]


def drivers() -> dict[str, EntryPoint]:
    found = {name: EntryPoint(name, f"{__package__}.{where}", GROUP) for name, where in _BUILT_IN.items()}
    return found | {point.name: point for point in entry_points(group=GROUP) if point.name not in found}


def open_device(name: str = "mouse", *, has_force: bool = False) -> Rig:
    """`name` is NAME or NAME:ADDRESS. Give the rig's mailbox to the stage."""
    kind, _, address = name.partition(":")
    if kind in _VIRTUAL:
        if address:
            raise BuskError(f"--device {name}: {kind} takes no address. Give --device {kind}.")
        return Rig(kind, has_force=has_force)
    if kind not in (known := drivers()):
        raise BuskError(f'--device: there is no device "{kind}". {suggest(kind, device_names())}')
    from busk.live.devices.hardware import Hardware

    return Hardware(kind, known[kind].value, address, has_force=has_force)
