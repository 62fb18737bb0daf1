"""Run a scene from start to end, and gather its chunks into a recording."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from busk.core.gesture import OPENING, PINCH, THUMB_UP, YAW, Gesture
from busk.core.pianism import PianoGesture
from busk.core.pose import Z, turn
from busk.core.units import HANDS, LIMBS, TICK_S, TICK_SAMPLES, Array
from busk.engine.advance import BLOCK_TICKS, Chunk, advance
from busk.engine.island import IslandModel, IslandState, start_island
from busk.engine.mix import Mixer, fade_out
from busk.engine.pianist.island import PianistModel, PianistState
from busk.engine.pianist.performance import pianist_s_performance
from busk.engine.recording import Contact, Performance, Recording, kept_frames
from busk.scene.scene import Listener


def record(
    models: Sequence[IslandModel | PianistModel],
    gestures: Sequence[Gesture | PianoGesture],
    listener: Listener,
    n_ticks: int,
    *,
    warm_up_ticks: int = 0,
    block_ticks: int = BLOCK_TICKS,
    progress: Callable[[float], None] | None = None,
) -> Recording:
    """The recording's clock starts after `warm_up_ticks`, so that a stroke at its very start is in flight."""
    states = [_start(model, gesture) for model, gesture in zip(models, gestures, strict=True)]
    mixer = Mixer(listener, np.concatenate([model.pickups_m for model in models]))
    audio, n_mixed = np.empty(((warm_up_ticks + n_ticks) * TICK_SAMPLES, 2), np.float32), 0
    histories: list[list[Any]] = [[] for _ in models]
    for chunks in advance(models, states, warm_up_ticks + n_ticks, block_ticks):
        pickups = np.hstack([chunk.pickups for chunk in chunks])
        audio[n_mixed : n_mixed + len(pickups)] = mixer.mix(pickups)
        n_mixed += len(pickups)
        for history, chunk in zip(histories, chunks, strict=True):
            history.append(replace(chunk, pickups=np.empty(0)))  # mixed, and too large to keep
        if progress:
            progress(n_mixed / len(audio))
    fade_out(audio)
    start_s = warm_up_ticks * TICK_S
    performances = [
        pianist_s_performance(model, history, start_s)
        if isinstance(model, PianistModel)
        else _performance(model, cast(Gesture, gesture), history, start_s)
        for model, gesture, history in zip(models, gestures, histories, strict=True)
    ]
    return Recording(audio=audio[warm_up_ticks * TICK_SAMPLES :], performances=performances)


def _start(model: IslandModel | PianistModel, gesture: Gesture | PianoGesture) -> IslandState | PianistState:
    if isinstance(model, PianistModel):
        return PianistState(model, cast(PianoGesture, gesture))
    return start_island(model, cast(Gesture, gesture))


def _performance(model: IslandModel, gesture: Gesture, chunks: list[Chunk], start_s: float) -> Performance:
    every_time_s = np.concatenate([chunk.time_s for chunk in chunks]) - start_s
    kept = kept_frames(every_time_s)

    def gather(field: str) -> Array:
        return np.asarray(np.concatenate([getattr(chunk, field) for chunk in chunks])[kept])

    rig, time_s, angle_rad = model.body.rig, every_time_s[kept], gather("angle_rad")
    root, swing_rad, pedal_height_m = (
        gesture.root(start_s + time_s),
        gather("swing_rad"),
        gather("pedal_height_m"),
    )
    tuning = gather("tuning")
    fingers = {
        hand: gesture.paths[hand].channels(OPENING, PINCH, THUMB_UP)(start_s + time_s) for hand in HANDS
    }
    return Performance(
        station=model.station,
        skeleton=rig.skeleton,
        contacts=_contacts(model, np.concatenate([chunk.contacts for chunk in chunks]), start_s),
        time_s=time_s,
        joint_names=tuple(hinge.name for hinge in rig.hinges),
        angle_rad=angle_rad,
        torque_n_m=gather("torque_n_m"),
        root_position_m=root[:, :3],
        bone_rotation={"pelvis": turn(Z, root[:, YAW])} | rig.bone_rotations(angle_rad),
        stick_angle_rad={hand: angle_rad[:, rig.tools[hand].joints[-1]] for hand in HANDS},
        hand_opening={hand: fingers[hand][:, 0] for hand in HANDS},
        hand_pinch={hand: fingers[hand][:, 1] for hand in HANDS},
        thumb_up_rad={hand: fingers[hand][:, 2] for hand in HANDS},
        tuning={p.name: tuning[:, i] for i, p in enumerate(model.pieces) if p.name in model.station.tuners},
        swing_rad={p.name: swing_rad[:, i] for i, p in enumerate(model.pieces) if p.piece.swing()},
        pedal_height_m=dict(zip(model.station.pedals, pedal_height_m.T, strict=True)),
    )


def _contacts(model: IslandModel, rows: Array, start_s: float) -> list[Contact]:
    return [
        Contact(
            time_s=float(row["time_s"]) - start_s,
            limb=LIMBS[row["tool"]],
            piece=model.pieces[row["piece"]].name,
            speed_m_s=float(row["speed_m_s"]),
            local_m=row["local_m"],
            rebound_m_s=float(row["rebound_m_s"]),
            angle_deg=float(np.degrees(np.arcsin(np.clip(row["slope"], -1, 1)))),
            peak_force_n=float(row["peak_force_n"]),
        )
        for row in rows[np.argsort(rows["time_s"], kind="stable")]
    ]
