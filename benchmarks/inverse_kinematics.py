"""Our inverse kinematics beside the cyclic coordinate descent (CCD) of Linda, Stepan and Sporka's drum tutor.

    python benchmarks/inverse_kinematics.py

All three follow the right stick's tip through 101 bars of one pattern, at 1 kHz, with the same joints and
limits. CCD goes on from its last pose, or restarts from a folded arm at every step as the paper advises.
"""

import math
import time

import mujoco
import numba
import numpy as np
from table import row

from busk.body.compile import compile_body, new_state, set_goals
from busk.body.figure import load_figure
from busk.body.kernels.ik import solve_pose
from busk.body.kernels.kinematics import place_joints, tip_of
from busk.body.kernels.paths import place_root, position, seek, value
from busk.body.kernels.vectors import aim_axes, along, clip, cross, dot, minus, put, vec
from busk.body.rig import build_rig
from busk.core.gesture import PITCH, YAW
from busk.core.units import TICK_S
from busk.playing.plan import Stroke
from busk.playing.strokes.shape import shape_gesture
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

BAR = ["crash1_edge", "hihat_bow", "hihat_bow", "snare_center", "tom1_center", "tom3_center", "ride_bow"]
BAR_TICKS, N_BARS = 2100, 101
CCD_SWEEPS, CCD_TOLERANCE_M = 30, 0.001
OURS, CCD, CCD_RESTARTING = range(3)
ELBOW, SHOULDER = 4, 1  # within the arm's joints


@numba.njit(_nrt=False)
def goal_of(model, state, goals, time_s):
    path = goals.paths[state.cursors[0]]
    ahead = aim_axes(value(path, YAW, time_s), value(path, PITCH, time_s))[0]
    return along(position(path, time_s), model.tools[0].reach_m, ahead)


@numba.njit(_nrt=False)
def descend(model, state, goals, time_s, restarts):
    """Turn each joint in turn, from the hand inward, to bring the tip nearest to its goal."""
    joints, tool, frames, angles = (
        model.joints,
        model.tools[0],
        state.reference_frames,
        state.reference_rad[2],
    )
    for j in range(model.n_trunk):
        angles[j] = value(goals.paths[state.cursors[-2]], j, time_s)
    if restarts:
        for j in range(tool.first, tool.fulcrum):
            angles[j] = joints[j].easy_rad + (0.7 if j == tool.first + ELBOW else 0.0)
    place_root(goals.paths[state.cursors[-1]], time_s, frames[-1])
    place_joints(joints, angles, frames, 0, tool.fulcrum + 1)
    goal_m = goal_of(model, state, goals, time_s)
    for _ in range(CCD_SWEEPS):
        error_m = minus(goal_m, tip_of(tool, frames))
        if dot(error_m, error_m) < CCD_TOLERANCE_M**2:
            break
        for j in range(tool.fulcrum - 1, tool.first - 1, -1):
            axis, pivot_m = vec(frames[j].axis), vec(frames[j].position_m)
            have, want = minus(tip_of(tool, frames), pivot_m), minus(goal_m, pivot_m)
            turn = math.atan2(
                dot(axis, cross(have, want)), dot(have, want) - dot(have, axis) * dot(want, axis)
            )
            angles[j] = clip(angles[j] + turn, joints[j].low_rad, joints[j].high_rad)
            place_joints(joints, angles, frames, j, tool.fulcrum + 1)


@numba.njit(_nrt=False)
def follow(model, state, goals, solver, angles, errors_m, drops_m):
    tool, frames = model.tools[0], state.reference_frames
    for tick in range(len(angles)):
        time_s = tick * TICK_S
        for i in range(len(state.cursors)):
            state.cursors[i] = seek(goals.paths, state.cursors[i], time_s)
        if solver == OURS:
            solve_pose(model, state, goals, time_s)
        else:
            descend(model, state, goals, time_s, solver == CCD_RESTARTING)
        place_joints(model.joints, state.reference_rad[2], frames, 0, tool.fulcrum + 1)
        put(errors_m[tick], minus(goal_of(model, state, goals, time_s), tip_of(tool, frames)))
        drops_m[tick] = frames[tool.first + SHOULDER].position_m[2] - frames[tool.first + ELBOW].position_m[2]
        for k in range(angles.shape[1]):
            angles[tick, k] = state.reference_rad[2, tool.first + k]


def measure(body, gesture, pieces, solver, n_ticks):
    data = mujoco.MjData(body.mujoco_model)
    state, _ = new_state(body, data)
    goals = set_goals(body, state, gesture, pieces)
    angles, errors_m, drops_m = np.zeros((n_ticks, 8)), np.zeros((n_ticks, 3)), np.zeros(n_ticks)
    started_s = time.process_time()
    follow(body.model, state, goals, solver, angles, errors_m, drops_m)
    return np.degrees(angles), np.linalg.norm(errors_m, axis=1), drops_m, time.process_time() - started_s


def main():
    (station,) = lay_out(load_scene("kit"))
    rig, gap_s = build_rig(load_figure().skeleton), BAR_TICKS * TICK_S / len(BAR)
    strokes = [
        Stroke(time_s=n * gap_s, limb="RH", target=target, velocity=90)
        for n, target in enumerate(BAR * N_BARS)
    ]
    gesture = shape_gesture(station, rig, strokes)
    body = compile_body(rig, stiffness_per_s2=0, damping_per_s=0, strength=1, is_physical=False)
    measure(body, gesture, list(station.pieces), OURS, 1)  # compiles
    print(" " * 22 + "tip 95%, mm  bar 2 to 100, deg  largest step, deg  elbow drop, cm  us a step")
    steps_us = []
    for solver, name in enumerate(("busk (all four limbs)", "CCD", "CCD, restarting")):
        angles, errors_m, drops_m, cpu_s = measure(
            body, gesture, list(station.pieces), solver, BAR_TICKS * 100
        )
        steps_us.append(1e6 * cpu_s / len(angles))
        bars, playing = angles.reshape(100, BAR_TICKS, -1), slice(BAR_TICKS, None)
        print(
            f"{name:22}{1e3 * np.percentile(errors_m[playing], 95):11.2f}"
            f"{abs(bars[1] - bars[99]).max():19.2f}"
            f"{abs(np.diff(angles[playing], axis=0)).max():19.2f}"
            f"{100 * drops_m[playing].mean():16.0f}{1e6 * cpu_s / len(angles):11.1f}"
        )
    row(
        "A step of inverse kinematics",
        f"{steps_us[0]:.1f} µs for four limbs",
        f"CCD: {steps_us[1]:.1f} µs for one",
    )


if __name__ == "__main__":
    main()
