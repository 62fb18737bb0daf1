"""Pictures of a live scene as it runs, gathered into what the writers read."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from busk.core.path import HandPath
from busk.core.pose import Pose
from busk.core.spline import Spline
from busk.core.units import TICK_S, Array
from busk.engine.recording import Handling, SeenInstrument, SeenSolid, Sights
from busk.live.instruments.instrument import Instrument, Shot
from busk.live.stage import Stage
from busk.rigid.solids import MOST_SOLIDS, MOTION, Solid

FRAME_TICKS = 20


class History:
    """Its clock reads 0 at `first_tick`."""

    def __init__(self, stage: Stage, first_tick: int) -> None:
        self._stage, self._first_tick = stage, first_tick
        self._time_s: list[float] = []
        self._cursor_m: list[Array] = []
        self._lives: list[tuple[str, Solid, int]] = []  # each solid's name, look and first frame
        self._ends: dict[int, int] = {}  # by life, the frame at which it was gone
        self._living: dict[int, int] = {}  # by slot
        self._last = np.zeros(MOST_SOLIDS, MOTION)
        self._moves: list[tuple[Array, Array, Array]] = []  # frames, lives and motions, where those changed
        self._shots: dict[tuple[Instrument, int], tuple[Any, int, list[Shot]]] = {}

    def note(self) -> None:
        stage, frame = self._stage, len(self._time_s)
        self._time_s.append((stage.loop.tick - self._first_tick) * TICK_S)
        is_seen = (
            stage.loop.bus.hand["is_present"][0]
            and stage.solids.cursor.is_visible
            and not stage.instruments.held
        )
        self._cursor_m.append(stage.solids.proxy_m() if is_seen else np.full(3, np.nan))
        self._note_solids(frame)
        for instrument in stage.instruments.placed.values():
            key = instrument, instrument.looks_revision
            self._shots.setdefault(key, (instrument.look, frame, []))[2].append(instrument.shot())

    def _note_solids(self, frame: int) -> None:
        put, motions = self._stage.solids.put, self._stage.solids.motions
        for slot, life in list(self._living.items()):
            name, solid, _ = self._lives[life]
            if slot not in put or put[slot].name != name or _look(put[slot].solid) != _look(solid):
                self._ends[self._living.pop(slot)] = frame
        for slot in put.keys() - self._living.keys():
            self._living[slot], self._last["rotation"][slot] = len(self._lives), np.nan
            self._lives.append((put[slot].name, put[slot].solid, frame))
        slots, lives = (np.fromiter(each, int, len(put)) for each in (self._living, self._living.values()))
        has_moved = np.any(
            [
                (motions[key][slots] != self._last[key][slots]).any(axis=1)
                for key in ("position_m", "rotation")
            ],
            axis=0,
        )
        self._last[slots] = motions[slots]
        self._moves.append((np.full(has_moved.sum(), frame), lives[has_moved], motions[slots[has_moved]]))

    def sights(self) -> Sights:
        time_s = np.array(self._time_s)
        frames, lives, motions = map(np.concatenate, zip(*self._moves, strict=True))
        order = np.argsort(lives, kind="stable")
        by_life = np.split(order, np.searchsorted(lives[order], np.arange(1, len(self._lives))))
        return Sights(
            time_s=time_s,
            cursor_m=np.array(self._cursor_m),
            cursor=self._stage.solids.cursor,
            solids=[
                _seen_solid(
                    name, solid, range(first, self._ends.get(life, len(time_s))), frames[rows], motions[rows]
                )
                for life, ((name, solid, first), rows) in enumerate(zip(self._lives, by_life, strict=False))
                if solid.is_visible
            ],
            instruments=[_seen_instrument(key[0], *each, time_s) for key, each in self._shots.items()],
        )


def _look(solid: Solid) -> object:
    return solid.parts, solid.is_visible, solid.texture


def _seen_solid(name: str, solid: Solid, life: range, frames: Array, motions: Array) -> SeenSolid:
    """It stays where it was until the frame before each move."""
    keys = np.union1d(frames, np.maximum(frames - 1, life.start))
    latest = motions[np.searchsorted(frames, keys, "right") - 1]
    return SeenSolid(
        name=name, solid=solid, life=life, frames=keys, poses=Pose(latest["position_m"], latest["rotation"])
    )


def _seen_instrument(
    instrument: Instrument, look: Any, first: int, shots: list[Shot], time_s: Array
) -> SeenInstrument:
    life = range(first, first + len(shots))
    own_s, tool = time_s[life.start : life.stop], [shot.tool or Pose(np.full(3, np.nan)) for shot in shots]
    return SeenInstrument(
        name=instrument.edit.name,
        position_m=np.array(instrument.edit.position_m),
        life=life,
        handling=_handling(instrument.edit.name, look, shots, own_s) if look else None,
        performance=None if look else replace(_joined([shot.performance for shot in shots]), time_s=own_s),
        tool=instrument.tool,
        tool_poses=Pose(
            np.array([pose.position_m for pose in tool]), np.array([pose.rotation for pose in tool])
        ),
    )


def _handling(name: str, look: Any, shots: list[Shot], time_s: Array) -> Handling:
    columns = _joined([shot.columns for shot in shots])
    return Handling(
        name=name,
        path=HandPath({key: Spline.through(time_s, values) for key, values in columns.items()}),
        force_n=np.empty((0, 3)),
        look=replace(look, moving=[replace(each, strobe=None) for each in look.moving]),
        time_s=time_s,
        shots_m=[np.array(each, np.float32) for each in zip(*(shot.dots_m for shot in shots), strict=True)],
        tools_m={key: np.array([shot.tools_m[key] for shot in shots]) for key in shots[0].tools_m},
        remarks=[],
        film_remarks=[],
    )


def _joined(frames: list[Any]) -> Any:
    """Things of one frame each, as one thing of all of them. Whatever is not an array is the first's."""
    first = frames[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(frames)
    if isinstance(first, dict):
        return {key: _joined([frame[key] for frame in frames]) for key in first}
    if is_dataclass(first) and not isinstance(first, type):
        moving = (field.name for field in fields(first) if field.name not in ("station", "skeleton"))
        return replace(
            first, **{name: _joined([getattr(frame, name) for frame in frames]) for name in moving}
        )
    return first
