"""Learn once: a pianist's plan and gestures are kept, so that playing a piece again skips that work.

Each is filed under a hash of everything that it came from, busk's own code included. So nothing here is
ever out of date, and whatever cannot be read back is simply made again.
"""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from busk.core.built import PACKAGE
from busk.core.cache import cache_folder
from busk.core.drafts import draft_in
from busk.core.encoding import encoded
from busk.core.pianism import PianoGesture
from busk.core.units import Array
from busk.core.version import __version__
from busk.playing.piano.motion.touch import Touch
from busk.playing.plan import Fate, Plan, Stroke
from busk.scene.scene import Pianist
from busk.scene.station import Station
from busk.score.score import DrumMap, Score

# About an hour of music. Past it, the piece that was played longest ago is forgotten.
MOST_BYTES = 500_000_000
# The code that a plan or a gesture depends on.
_SOURCES = "body", "core", "engine/pianist", "instruments", "physics/piano", "playing", "scene"
_Planned = tuple[DrumMap, list[Fate], dict[str, list[Stroke]]]
_LAST_TOUCH: dict[bytes, Touch] = {}


def learned_plan(
    score: Score, stations: Sequence[Station], settings: object, make: Callable[[], Plan]
) -> Plan:
    """`settings` is whatever else `make` depends on. With no pianist, planning is quicker than looking."""
    if not any(station.piano for station in stations):
        return make()

    def pack() -> dict[str, Array]:
        plan = make()
        return {
            "plan": np.frombuffer(msgspec.msgpack.encode((plan.drum_map, plan.notes, plan.strokes)), np.uint8)
        }

    packed = _recall((replace(score, name=""), [_setting(station) for station in stations], settings), pack)
    drum_map, notes, strokes = msgspec.msgpack.decode(packed["plan"].tobytes(), type=_Planned)
    return Plan(score=score, drum_map=drum_map, notes=notes, strokes=strokes)


def learned_gesture(
    station: Station, strokes: Sequence[Stroke], settings: object, make: Callable[[], PianoGesture]
) -> PianoGesture:
    return PianoGesture(**_recall((_setting(station), strokes, settings), lambda: vars(make())))


def learned_touch(station: Station, settings: object, make: Callable[[], Touch]) -> Touch:
    """Only the last is kept, and in memory: the app plays one piano a stretch at a time."""
    causes = _described((_setting(station), settings))
    if (touch := _LAST_TOUCH.get(causes)) is None:
        touch = make()
        _LAST_TOUCH.clear()
        _LAST_TOUCH[causes] = touch
    return touch


def _described(causes: object) -> bytes:
    return encoded(msgspec.msgpack.encode, causes, lambda number: number.item())


def _setting(station: Station) -> object:
    rules = b""
    if isinstance(station.player, Pianist) and station.player.rules:
        with suppress(OSError):  # planning will say what is wrong with it
            rules = Path(station.player.rules).read_bytes()
    return (
        station.name,
        station.player,
        station.parts,
        station.physique.skeleton.joints_m.tobytes(),
        {name: placed.piece for name, placed in station.pieces.items()},
        rules,
    )


def _recall(causes: object, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    described = _described((_code(), causes))
    path = cache_folder() / "pieces" / f"{hashlib.sha256(described).hexdigest()[:32]}.npz"
    # A damaged archive fails in many ways, and its checksums see to it that it does fail.
    with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        arrays = {name: stored[name] for name in stored["names"].tolist()}
        with suppress(OSError):
            path.touch()
        return arrays
    arrays = make()
    with suppress(OSError):
        _store(path, arrays)
        _forget_oldest(path.parent)
    return arrays


def _store(path: Path, arrays: dict[str, Array]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_in(path.parent)
    try:
        with draft.open("xb") as file:
            np.savez(file, allow_pickle=False, names=list(arrays), **arrays)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _forget_oldest(folder: Path) -> None:
    n_bytes = 0
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime):
        n_bytes += entry.stat().st_size
        if n_bytes > MOST_BYTES:
            Path(entry).unlink()


@cache
def _code() -> str:
    digest = hashlib.sha256(__version__.encode())
    for path in sorted(path for folder in _SOURCES for path in (PACKAGE / folder).rglob("*.*")):
        if path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return digest.hexdigest()
