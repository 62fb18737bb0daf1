"""The captures and takes that an analysis is given, found and read."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from busk.analysis.glb import is_glb, read_nodes
from busk.analysis.joints import FEWEST_MARKERS, BodyFit, fit_body
from busk.analysis.motion import ARM, Motion
from busk.analysis.takes import NODES, RATE_HZ, take_motion
from busk.api.commands import play
from busk.api.opening.sniffing import is_take_file
from busk.api.take import Take, recording_of
from busk.capture.choice import UPS, MalletChoice, find_mallets
from busk.capture.read import is_capture, read_capture
from busk.core.disk import check_found, files_below, is_file, is_folder, is_there, read_start
from busk.core.errors import BuskError
from busk.core.text import read_bytes
from busk.core.units import HANDS, SAMPLE_RATE_HZ, Array

Source = Path | Take

_SURE = (".c3d", ".trc", ".glb")
_TEXT = (".csv", ".tsv", ".txt")
_OPENING_BYTES = 2**16
_LARGEST_TAKE_MB = 2048


def files_in(sources: Sequence[Source]) -> list[Source]:
    """Each once, with each folder replaced by the captures and takes in it and below it."""
    found: dict[object, Source] = {}
    for source in sources:
        if isinstance(source, Take):
            found[source] = source
        elif not is_folder(source):
            check_found(source)
            found.setdefault(os.path.realpath(source), source)
        elif inside := list(_below(source)):
            found |= {os.path.realpath(path): path for path in inside}
        else:
            raise BuskError(
                f"{source}: this folder has no capture (C3D, TRC or CSV) and no take. Name another."
            )
    return list(found.values())


def _below(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(files_below(folder)) if is_file(path) and _is_motion(path))


def _is_motion(path: Path) -> bool:
    if (extension := path.suffix.lower()) == ".take":
        return not is_there(path.with_suffix(".glb"))  # or it would count twice
    return extension in _SURE or (
        extension in _TEXT and is_capture(read_start(path, _OPENING_BYTES), or_path=True)
    )


def path_of(source: Source) -> Path:
    """A take in memory goes by the name that it would be saved under."""
    return source if isinstance(source, Path) else Path(f"{Path(source.report['source']).stem}.glb")


def names_of(sources: Sequence[Source]) -> dict[Source, str]:
    """Each file's own name, with as many of its folders as tell it from the others."""
    parts = {source: Path(os.path.abspath(path_of(source))).parts for source in sources}  # noqa: PTH100
    names, endings = {}, Counter(own[n:] for own in set(parts.values()) for n in range(len(own)))
    for source, own in parts.items():
        depth = next(n for n in range(1, len(own) + 1) if endings[own[-n:]] == 1)
        names[source] = Path(*own[-depth:]).as_posix().encode(errors="replace").decode()
    return names


@dataclass(kw_only=True)
class Reader:
    choice: MalletChoice
    body_table: Path | None
    fits_bodies: bool
    needs_mallets: bool  # else a capture may show only a body
    bodies: dict[Motion, BodyFit] = field(default_factory=dict)

    def read(self, source: Source, name: str, *, with_sound: bool = False) -> Motion:
        if isinstance(source, Take) or is_take_file(source):
            take = source if isinstance(source, Take) else play(source)
            motion = take_motion(name, path_of(source), _nodes_m(take), self.choice)
            notes = [
                {k: str(v) for k, v in row._asdict().items() if v not in (None, "")} for row in take.notes
            ]
            return replace(motion, notes=notes, audio=take.audio.mean(axis=1) if with_sound else None)
        if not is_glb(read_start(source, _OPENING_BYTES)):
            return self._capture(source, name)
        nodes_m = read_nodes(read_bytes(source, limit_mb=_LARGEST_TAKE_MB), str(source), NODES, RATE_HZ)
        motion = take_motion(name, source, nodes_m, self.choice)
        return replace(motion, audio=_sound_beside(source)) if with_sound else motion

    def _capture(self, path: Path, name: str) -> Motion:
        capture, remarks = read_capture(path, self.choice.rate_hz), list[str]()
        body = fit_body(capture, self.body_table, remarks) if self.fits_bodies else None
        if body is None and (self.body_table or not self.needs_mallets):
            raise BuskError(
                f"{path} has under {FEWEST_MARKERS} body markers that busk knows, so no joint angles. "
                "Give them Plug-in Gait's names, or list them as marker,landmark in a file for --body."
            )
        try:
            mallets, up, said = find_mallets(capture, self.choice)
        except BuskError:
            if self.needs_mallets or self.choice.markers or self.choice.impacts:
                raise
            mallets, up, said = [], "z", capture.remarks
        arms_m = (
            {key: m @ UPS[up].T for key, m in body.arms_m.items() if np.isfinite(m).any()} if body else {}
        )
        motion = Motion(name=name, path=path, mallets=mallets, arms_m=arms_m, remarks=said + remarks)
        if body:
            self.bodies[motion] = body
        return motion


def _nodes_m(take: Take) -> dict[str, Array]:
    """As its GLB would give them."""
    from busk.engine.places import bone_poses, tips_m

    nodes_m, performances = {}, recording_of(take).performances
    for performance in (each for each in performances if each.stick_angle_rad):
        prefix = f"{performance.station.name}_" if len(performances) > 1 else ""
        time_s = np.arange(int(performance.time_s[-1] * RATE_HZ + 1e-3) + 1) / RATE_HZ
        for hand in HANDS:
            bones = (f"{bone}_{hand[0]}" for bone in ARM.values())
            keys_m = {f"tip_{hand}": tips_m(performance, hand)}
            keys_m |= {bone: bone_poses(performance, bone).position_m for bone in bones}
            for node, own_m in keys_m.items():
                nodes_m[prefix + node] = np.column_stack(
                    [np.interp(time_s, performance.time_s, x) for x in own_m.T]
                )
    return nodes_m


def _sound_beside(take: Path) -> Array | None:
    """It is only drawn, so a file that is not busk's is passed over."""
    import soundfile

    for path in filter(Path.is_file, (take.with_suffix(".wav"), take.with_suffix(".flac"))):
        try:
            audio, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            continue
        if rate_hz == SAMPLE_RATE_HZ:
            return np.asarray(audio.mean(axis=1))
    return None
