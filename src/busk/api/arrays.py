"""A take's results as arrays that say what their axes and units are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from busk.core.errors import BuskError, suggest
from busk.core.units import Array

if TYPE_CHECKING:
    from busk.engine.recording import Contact, Performance

_XYZ = ("x", "y", "z")
_FRAMES_AT_ONCE = 20_000


class Labelled(np.ndarray[Any, np.dtype[Any]]):
    """An array with `axes`, `units`, and `labels` along some axes. What is made from it is plain."""

    axes: tuple[str, ...] = ()
    units: str | Mapping[str, str] = ""  # by field, for records
    labels: Mapping[str, tuple[str, ...]] = {}

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar or array.ndim == 0 else np.asarray(array)

    def pick(self, **labels: str) -> Array:
        """By label, as in `position_m.pick(bone="hand_R")`."""
        if not self.axes:
            raise BuskError("This array was made from another, and has no labels. Use pick on that one.")
        for axis, label in labels.items():
            if label not in self.labels.get(axis, ()):
                cure = (
                    suggest(label, self.labels[axis]) if axis in self.labels else suggest(axis, self.labels)
                )
                raise BuskError(f'This array has no {axis} "{label}". {cure}')
        key = (self.labels[axis].index(labels[axis]) if axis in labels else slice(None) for axis in self.axes)
        return np.asarray(self)[tuple(key)]


def labelled(array: Array, units: str | Mapping[str, str], first: str, **others: Sequence[str]) -> Labelled:
    view = np.asarray(array).view(Labelled)
    view.axes, view.units = (first, *others), units
    view.labels = {axis: tuple(names) for axis, names in others.items()}
    return view


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Motion:
    """One player's, in the world's frame."""

    time_s: Labelled  # (frame,) on the take's clock
    position_m: Labelled  # (frame, bone, axis)
    rotation: Labelled  # (frame, bone, part)
    tip_m: Labelled  # (frame, tip, axis)
    angle_rad: Labelled  # (frame, joint)
    torque_n_m: Labelled  # (frame, joint)

    def __repr__(self) -> str:
        shapes = (f"{name} {dict(zip(own.axes, own.shape, strict=True))}" for name, own in vars(self).items())
        return f"<Motion: {', '.join(shapes)}>"


def motion_of(performance: "Performance") -> Motion:
    from busk.export.stage.kit import kit_nodes
    from busk.export.stage.player import player_nodes
    from busk.export.stage.posing import world_poses

    roots, time_s, bones = (
        [*kit_nodes(performance, 0), *player_nodes(performance)],
        performance.time_s,
        performance.skeleton.names,
    )
    tips = [node.name for root in roots for node in root.walk() if node.name.startswith("tip_")]
    columns = {name: column for column, name in enumerate((*bones, *tips))}
    roots = [root for root in roots if any(node.name in columns for node in root.walk())]
    position_m, rotation = (np.empty((len(time_s), len(columns), n), np.float32) for n in (3, 4))
    for first in range(0, len(time_s), _FRAMES_AT_ONCE):
        frames = slice(first, first + _FRAMES_AT_ONCE)
        for node, pose in world_poses(roots, time_s[frames]):
            if (column := columns.get(node.name)) is not None:
                position_m[frames, column], rotation[frames, column] = pose.position_m, pose.rotation
    joints, n_bones = performance.joint_names, len(bones)
    return Motion(
        time_s=labelled(time_s, "s", "frame"),
        position_m=labelled(position_m[:, :n_bones], "m", "frame", bone=bones, axis=_XYZ),
        rotation=labelled(rotation[:, :n_bones], "unit quaternion", "frame", bone=bones, part=(*_XYZ, "w")),
        tip_m=labelled(position_m[:, n_bones:], "m", "frame", tip=[tip[4:] for tip in tips], axis=_XYZ),
        angle_rad=labelled(performance.angle_rad, "rad", "frame", joint=joints),
        torque_n_m=labelled(performance.torque_n_m, "N m", "frame", joint=joints),
    )


_CONTACT_FIELDS = {  # each with its type and its units
    "time_s": ("f8", "s"),
    "player": ("U40", ""),
    "limb": ("U2", ""),
    "finger": ("i1", ""),
    "piece": ("U40", ""),
    "pitch": ("i1", "MIDI number"),
    "speed_m_s": ("f8", "m/s"),
    "rebound_m_s": ("f8", "m/s"),
    "peak_force_n": ("f8", "N"),
    **{f"{axis}_m": ("f8", "m") for axis in _XYZ},  # in the piece's frame
}


def sounded_pitches(performance: "Performance") -> list[int]:
    """Each contact's key or bar, or the semitone nearest to its string's; 0 for a drum or a muted string."""
    if not performance.station.strung:
        return [contact.pitch for contact in performance.contacts]
    open_pitches = performance.station.strung_piece()[1].stringing().pitches
    sounds = (contact.string for contact in performance.contacts)
    return [
        min(open_pitches[sound.course] + round(sound.stop), 127) if sound and not sound.is_muted else 0
        for sound in sounds
    ]


def contacts_of(performances: Sequence["Performance"]) -> Labelled:
    rows = [
        _contact_row(contact, own.station.name, pitch)
        for own in performances
        for contact, pitch in zip(own.contacts, sounded_pitches(own), strict=True)
    ]
    records = np.array(rows, [(name, kind) for name, (kind, _) in _CONTACT_FIELDS.items()])
    units = {name: units for name, (_, units) in _CONTACT_FIELDS.items()}
    return labelled(records[np.argsort(records["time_s"], kind="stable")], units, "contact")


def _contact_row(contact: "Contact", player: str, pitch: int) -> tuple[object, ...]:
    x_m, y_m, z_m = contact.local_m
    known = {"player": player, "pitch": pitch, "x_m": x_m, "y_m": y_m, "z_m": z_m}
    return tuple(known[name] if name in known else getattr(contact, name) for name in _CONTACT_FIELDS)
