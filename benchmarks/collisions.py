"""How often does a stick pass through something? Measured on the simulated poses, with MuJoCo's kinematics.

python benchmarks/collisions.py FILE.mid... [--set drummer.grip=traditional]
"""

import argparse
from collections import Counter
from itertools import permutations
from pathlib import Path

import mujoco
import numpy as np

from busk.api.perform import perform
from busk.body.grips import STICK_RADIUS_M
from busk.body.masses import model_xml
from busk.body.rig import build_rig
from busk.playing.planner import plan_score
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.read import read_score

TOLERANCE_M = 0.003
GIVE_M = 0.012  # a struck head or plate really does give way under the stick
HAND_RADIUS_M, FOREARM_RADIUS_M = 0.028, 0.032
SHARES = np.linspace(-0.45, 1, 41)[:, None]  # along the stick, from the fulcrum


def landmarks_m(performance):
    """For each hand, its elbow, wrist, fulcrum and tip in every frame."""
    model = mujoco.MjModel.from_xml_string(
        model_xml(build_rig(performance.skeleton, performance.station.traditional_hand))
    )
    data, found = mujoco.MjData(model), []
    bodies = [[model.body(f"{bone}_{side}").id for bone in ("forearm", "hand", "stick")] for side in "RL"]
    tips = [model.site(f"tip_{side}H").id for side in "RL"]
    poses = zip(
        performance.angle_rad, performance.root_position_m, performance.bone_rotation["pelvis"], strict=True
    )
    for angles, position_m, rotation in poses:
        data.qpos[:], data.mocap_pos[0], data.mocap_quat[0] = angles, position_m, np.roll(rotation, 1)
        mujoco.mj_kinematics(model, data)
        found.append(np.concatenate([data.xpos[bodies], data.site_xpos[tips][:, None]], axis=1))
    return dict(zip(("RH", "LH"), np.transpose(found, (1, 2, 0, 3)), strict=True))


def distance_m(points_m, start_m, end_m):
    run = end_m - start_m
    share = np.clip(((points_m - start_m[:, None]) * run[:, None]).sum(-1) / (run**2).sum(-1)[:, None], 0, 1)
    return np.linalg.norm(points_m - start_m[:, None] - share[..., None] * run[:, None], axis=-1).min(axis=1)


def through_piece(performance, name, points_m):
    placed = performance.station.pieces[name]
    face, (x, y, z) = placed.piece.face(), placed.pose.inverse().point(points_m).transpose(2, 0, 1)
    swing = performance.swing_rad.get(name, np.zeros((1, 2)))
    over_m = z - swing[:, :1] * y + swing[:, 1:] * x - np.interp(np.hypot(x, y), face.radii_m, face.heights_m)
    is_within = np.hypot(x, y) < face.radius_m - TOLERANCE_M
    is_inside = is_within & (over_m < -GIVE_M) & (over_m > -face.depth_m)
    is_under = is_within & (over_m < -GIVE_M)
    return is_inside.any(1) | (is_under.any(1) & (is_within & (over_m > 0)).any(1))


def faults(performance):
    """For each kind of fault, whether each frame has it."""
    marks, found = landmarks_m(performance), {}
    for hand, other in permutations(marks):
        *_, fulcrum_m, tip_m = marks[hand]
        points_m = fulcrum_m[:, None] + SHARES * (tip_m - fulcrum_m)[:, None]
        for name, placed in performance.station.pieces.items():
            if placed.piece.face():
                found[f"{hand} stick in {name}"] = through_piece(performance, name, points_m)
        elbow_m, wrist_m, fulcrum_m, tip_m = marks[other]
        obstacles = {
            "forearm": (elbow_m, wrist_m, FOREARM_RADIUS_M),
            "hand": (wrist_m, fulcrum_m, HAND_RADIUS_M),
            "stick": (fulcrum_m, tip_m, 0.003),
        }
        for name, (start_m, end_m, radius_m) in obstacles.items():
            is_in = distance_m(points_m, start_m, end_m) < radius_m + STICK_RADIUS_M - TOLERANCE_M
            found[f"{hand} stick in the other {name}"] = is_in
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--seconds", type=float, default=30, help="of each file")
    options = parser.parse_args()
    scene = load_scene("kit", dict(setting.split("=") for setting in options.set))
    stations, counts, n_frames, n_clean = lay_out(scene), Counter(), 0, 0
    for path in options.files:
        strokes = plan_score(read_score(path), stations).strokes
        end_s = min(max(stroke.time_s for own in strokes.values() for stroke in own), options.seconds)
        (performance,) = perform(scene, stations, strokes, start_s=-0.5, duration_s=end_s + 1).performances
        found = faults(performance)
        counts.update({name: int(frames.sum()) for name, frames in found.items()})
        n_frames += len(performance.time_s)
        n_clean += int((~np.any(list(found.values()), axis=0)).sum())
    print(f"{n_clean / n_frames:.2%} of {n_frames} frames are clear")
    for name, count in (+counts).most_common():
        print(f"{count / n_frames:8.3%} {name}")


if __name__ == "__main__":
    main()
