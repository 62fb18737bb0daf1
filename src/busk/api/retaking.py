"""From a live run's `.take` to a recording and its report: it is simulated again, and held against that."""

import math
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from busk.api.opening.request import Request
from busk.core.errors import BuskError
from busk.core.units import TICK_RATE_HZ, TICK_S, TICK_SAMPLES, Array
from busk.core.version import __version__
from busk.engine.live.kernels.records import N_QUEUED
from busk.engine.recording import LiveRun, Recording
from busk.export.report import REPORT_VERSION, count_statuses
from busk.live.history import FRAME_TICKS, History
from busk.live.stage import Stage
from busk.live.take_format import Stretch, TakeFile, Touch, read_edits
from busk.score.score import LONGEST_S

_MOST_TOUCHES_LISTED = 100_000


class _Replay:
    def __init__(self, ticks: range) -> None:
        self._stage, self._ticks = Stage(), ticks
        self.history = History(self._stage, ticks.start)
        self.parted_at: int | None = None  # the tick from which it is not as it was recorded
        self.why = ""

    def follow(self, stretch: Stretch) -> None:
        loop, (inputs, mix, felt) = self._stage.loop, stretch.arrays()
        first, batches = loop.tick, deque(stretch.batches)
        while (tick := loop.tick) < first + len(inputs):
            n_most = loop.n_batches + N_QUEUED - 1
            while batches and batches[0][0] <= tick and loop.n_batches < n_most:
                self._apply(batches.popleft()[1], tick)
            to_frame = (self._ticks.start - tick - 1) % FRAME_TICKS + 1
            next_batch = max(batches[0][0], tick + 1) if batches else tick + to_frame
            stop = min(first + len(inputs), tick + to_frame, next_batch)
            loop.follow(inputs[tick - first : stop - first].copy())
            own = slice(tick - first, stop - first)
            is_same = np.array_equal(loop.since(loop.works.mix, tick), mix.reshape(-1, TICK_SAMPLES, 2)[own])
            if not (
                is_same
                and np.array_equal(
                    loop.since(loop.works.journal, tick)["force_n"].astype("f4"), felt["force_n"][own]
                )
            ):
                self._part(tick, "")
            if stop in self._ticks[::FRAME_TICKS] or stop == 1 + self._ticks.start:
                self.history.note()

    def _apply(self, packed: msgspec.Raw, tick: int) -> None:
        try:
            for _, error in self._stage.apply(*read_edits(packed, tick)):
                self._part(tick, str(error))
        except BuskError as error:
            self._part(tick, str(error))

    def _part(self, tick: int, why: str) -> None:
        if self.parted_at is None:
            self.parted_at, self.why = tick, why


def retake(
    request: Request, progress: Callable[[float], None] | None
) -> tuple[Recording, dict[str, Any], float]:
    """The recording, its report, and how long it took to make."""
    began_s, take = time.perf_counter(), TakeFile(Path(request.source or ""))
    _check_settings(request, take.path)
    ticks = _played_ticks(request, take)
    replay, audio, touches = (
        _Replay(ticks),
        np.empty((len(ticks), TICK_SAMPLES, 2), np.float32),
        list[Touch](),
    )
    felts: list[Array] = []
    first = 0
    for stretch in take.stretches():
        inputs, mix, felt = stretch.arrays()
        replay.follow(stretch)
        low, high = max(ticks.start, first), min(ticks.stop, first + len(inputs))
        if low < high:
            audio[low - ticks.start : high - ticks.start] = mix.reshape(-1, TICK_SAMPLES, 2)[
                low - first : high - first
            ]
            felts.append(felt[low - first : high - first])
        touches += [touch for touch in stretch.touches if touch.tick in ticks]
        first += len(inputs)
        if progress:
            progress(min(first / ticks.stop, 1.0))
        if first >= ticks.stop:
            break
    felt = np.concatenate(felts)
    run = LiveRun(
        position_m=felt["position_m"],
        force_n=felt["force_n"],
        torque_n_m=felt["torque_n_m"],
        sights=replay.history.sights(),
    )
    report = _report(request, take, replay, touches, ticks.start) | {
        "peak_force_n": round(float(np.linalg.norm(run.force_n, axis=1).max()), 6)
    }
    return Recording(audio=audio.reshape(-1, 2), live=run), report, time.perf_counter() - began_s


def _check_settings(request: Request, path: Path) -> None:
    given = {
        "--on": request.on,
        "--set": request.overrides,
        "--speed": request.speed != 1,
        "--drum-map": request.drum_map,
    }
    for flag in (flag for flag, value in given.items() if value):
        raise BuskError(f"{path} is a take, which holds its own scene and its own clock. Leave {flag} out.")


def _played_ticks(request: Request, take: TakeFile) -> range:
    n_ticks, to_s = 0, LONGEST_S if request.to_s is None else min(request.to_s, request.from_s + LONGEST_S)
    for stretch in take.stretches():
        n_ticks += len(stretch.arrays()[0])
        if request.to_s is None:
            request.check_length(str(take.path), n_ticks * TICK_S - request.from_s)
    ticks = range(
        round(request.from_s * TICK_RATE_HZ), min(n_ticks, math.ceil(round(to_s * TICK_RATE_HZ, 3)))
    )
    if not ticks:
        cure = "Give an earlier --from." if n_ticks else "Record it again."
        raise BuskError(
            f"{take.path}: the take lasts {n_ticks * TICK_S:g} s, so there is nothing to play. {cure}"
        )
    return ticks


def _report(
    request: Request, take: TakeFile, replay: _Replay, touches: list[Touch], first_tick: int
) -> dict[str, Any]:
    remarks = [f"{take.path} was cut short or damaged. All that came before is played."] * bool(
        take.n_lost_bytes
    )
    if replay.parted_at is not None:
        where = (
            "another machine"
            if take.opening.busk_version == __version__
            else f"busk {take.opening.busk_version}"
        )
        remarks += filter(
            None,
            [
                f"From {replay.parted_at * TICK_S:g} s the replay differs, as may a take from {where}. "
                "The sound and the forces are those that were recorded; the pictures are the replay's.",
                replay.why,
            ],
        )
    return {
        "version": REPORT_VERSION,
        "busk_version": __version__,
        "source": str(take.path),
        "players": [],
        "from_s": float(request.from_s),
        "notes": count_statuses([]),
        "extra_contacts": 0,
        "replayed_exactly": replay.parted_at is None,
        "contacts": [
            {"time_s": round((touch.tick - first_tick) * TICK_S, 3)}
            | {key: value for key, value in msgspec.structs.asdict(touch).items() if key != "tick"}
            for touch in sorted(touches, key=lambda touch: touch.tick)[:_MOST_TOUCHES_LISTED]
        ],
        "remarks": remarks,
    }
