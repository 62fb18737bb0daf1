"""Measure how alive each kind of player is, from the bones of their take, as one Markdown table.

    python benchmarks/life.py [SCENE...]

Each plays the same study at 120 beats a minute: 12 s soft and fast, 12 s loud and half as fast,
a rest of 8 s, and a loud entry. Every 2 s the notes leap to another place.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import busk
from busk.core.pose import Y, unit
from busk.export.stage import stage_of
from busk.export.stage.posing import world_poses

PLACES = {  # pitches to leap among
    "kit": (38, 43, 48, 51),
    "timpani": (43, 55, 48, 52),
    "piano": (60, 84, 67, 91),
    "marimba": (60, 72, 64, 76),
    "percussion": (63, 65, 64, 60),
    "congas": (63, 64, 60, 64),
    "shaker": (70,),
    "violinist": (77, 88, 79, 86),
    "cello": (59, 69, 60, 67),
    "double_bass": (45, 53, 46, 52),
    "guitar": (65, 76, 67, 74),
}
BEAT_HZ, RATE_HZ = 2.0, 100
SOFT_S, LOUD_S, REST_S, ENTRY_S = (0, 12), (12, 24), (24, 32), (32, 33)
COLUMNS = (
    "Player",
    "Notes played",
    "Eyes; head lead a leap, ms",
    "Gaze off its place, °",
    "Breaths a minute",
    "Chest, mm: quiet; entry",
    "Hips sway; feet slip, mm",
    "Nod, °: soft; loud",
    "Nod on the beat",
    "Trunk, mm/s: soft; loud",
    "Wrist's share: soft; loud",
    "Idle hand: moved; from thigh, cm",
)


def study(pitches: tuple[int, ...]) -> str:
    rows = ["time_s,duration_s,pitch,velocity"]
    for span_s, step_s, velocity in ((SOFT_S, 0.125, 36), (LOUD_S, 0.25, 100), (ENTRY_S, 0.25, 100)):
        for time_s in np.arange(*span_s, step_s):
            accented = round(velocity * (1.2 if time_s * BEAT_HZ % 1 == 0 else 1))
            rows.append(f"{time_s},{0.7 * step_s},{pitches[int(time_s // 2) % len(pitches)]},{accented}")
    return "\n".join(rows)


class Watched:
    """A take's nodes on the score's clock."""

    def __init__(self, scene: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "study.csv")).write_text(study(PLACES[scene]))
            self.take = busk.play(path, on=scene)
        (self.performance,) = self.take._recording.performances
        self.time_s = np.arange(0, ENTRY_S[1], 1 / RATE_HZ)
        poses = world_poses(stage_of(self.take._recording), self.time_s + self.take.report["lead_in_s"])
        self.poses = {node.name: pose for node, pose in poses}
        self.tips = [name for name in ("tip_RH", "tip_RH3", "tip_LH", "tip_LH3") if name in self.poses]

    def at_m(self, name: str) -> np.ndarray:
        return self.poses[name].position_m

    def during(self, span_s: tuple[float, float]) -> np.ndarray:
        return (self.time_s > span_s[0] + 2) & (self.time_s < span_s[1] - 2)


def gaze(seen: Watched) -> list[str]:
    """How long before a leap's note the eyes and the head are half way round, and where the eyes then are."""
    if seen.performance.station.shakers:
        return ["", ""]
    leads_s, offs_deg = {"eye_R": [], "head": []}, []
    notes = [row for row in seen.take.notes if row.status == "played"]
    for leap_s in (*range(2, 12, 2), *range(14, 24, 2)):
        frame, note = round(leap_s * RATE_HZ), min(notes, key=lambda row: abs(row.time_s - leap_s))
        tip = "middle2_L" if seen.performance.strings else f"tip_{note.limb}{note.finger or ''}"
        ray = unit(seen.at_m(tip)[frame] - seen.at_m("eye_R")[frame - 15])
        offs_deg.append(np.degrees(np.arccos(ray @ seen.poses["eye_R"].direction(Y)[frame - 15])))
        for name, own_s in leads_s.items():
            ways = seen.poses[name].direction(Y)[frame - 80 : frame + 80]
            yaw_rad = np.arctan2(ways[:, 0], ways[:, 1])
            before, after = yaw_rad[:30].mean(), yaw_rad[-50:].mean()
            if abs(after - before) > 0.02:
                own_s.append(0.8 - np.argmax((yaw_rad - before) / (after - before) > 0.5) / RATE_HZ)
    leads = (f"{1000 * np.median(own_s):.0f}" if len(own_s) > 4 else "none" for own_s in leads_s.values())
    return ["; ".join(leads), f"{np.median(offs_deg):.0f}"]


def breathing(seen: Watched) -> list[str]:
    """Of the breastbone, against the bone below the chest."""
    chest = seen.poses.get("ribs", seen.poses["spine3"])
    skeleton = seen.performance.skeleton
    origin_m = skeleton.joint_m("ribs" if "ribs" in seen.poses else "spine3")
    sternum_m = seen.poses["spine2"].inverse().point(chest.point(np.array([0, 0.12, 1.35]) - origin_m))
    quiet_m = sternum_m[seen.during((0, 24))] - (mean_m := sternum_m[seen.during((0, 24))].mean(axis=0))
    way = np.linalg.svd(quiet_m, full_matrices=False)[2][0]
    spectrum = abs(np.fft.rfft(quiet_m @ way, 60 * RATE_HZ))  # one bin for each breath a minute
    entry_m = (sternum_m[seen.time_s > ENTRY_S[0] - 1] - mean_m) @ way
    quiet_mm, entry_mm = 1000 * np.ptp(quiet_m @ way), 1000 * (abs(entry_m).max() + np.ptp(quiet_m @ way) / 2)
    return [
        str(peak) if (peak := 5 + spectrum[5:].argmax()) < 40 else "none",
        f"{quiet_mm:.0f}; {entry_mm:.0f}",
    ]


def weight(seen: Watched) -> str:
    """In the middle of the rest, when nobody steps or pedals."""
    idle = seen.during(REST_S)
    feet_m = [np.linalg.norm(np.ptp(seen.at_m(f"toes_{side}")[idle], axis=0)) for side in "RL"]
    return f"{1000 * np.ptp(seen.at_m('pelvis')[idle, 0]):.0f}; {1000 * max(feet_m):.1f}"


def beat(seen: Watched) -> list[str]:
    """The head's pitch at the beat's rate, and that as a share of all its quick motion when loud."""
    pitch_rad, nods_deg, paces = np.arcsin(seen.poses["head"].direction(Y)[:, 2]), [], []
    quick_rad = pitch_rad - np.convolve(pitch_rad, np.ones(50) / 50, "same")
    for during in map(seen.during, (SOFT_S, LOUD_S)):
        swing_rad = 2 * abs(np.mean(quick_rad[during] * np.exp(2j * np.pi * BEAT_HZ * seen.time_s[during])))
        nods_deg.append(f"{2 * np.degrees(swing_rad):.1f}")
        from_feet_m = seen.at_m("neck") - (seen.at_m("toes_R") + seen.at_m("toes_L")) / 2
        paces.append(
            f"{1000 * RATE_HZ * np.median(np.linalg.norm(np.diff(from_feet_m[during], axis=0), axis=1)):.0f}"
        )
    return ["; ".join(nods_deg), f"{swing_rad**2 / 2 / np.var(quick_rad[during]):.0%}", "; ".join(paces)]


def wrist_share(seen: Watched) -> str:
    """Of the right tool's travel between leaps: what the wrist and fingers give, and the forearm does not."""
    tip_m = seen.at_m("bow" if "bow" in seen.poses else seen.tips[0])
    forearm, shares = seen.poses["forearm_R"], []
    own_m = np.linalg.norm(np.diff(local_m := forearm.inverse().point(tip_m), axis=0), axis=1)
    carried_m = np.linalg.norm(forearm.point(np.roll(local_m, 1, axis=0))[1:] - tip_m[:-1], axis=1)
    for span_s in (SOFT_S, LOUD_S):
        during = (seen.during(span_s) & (abs(seen.time_s % 2 - 1) < 0.5))[1:]
        shares.append(f"{own_m[during].sum() / (own_m + carried_m)[during].sum():.0%}")
    return "; ".join(shares)


def idle_hand(seen: Watched) -> str:
    last, idle = REST_S[0] * RATE_HZ, round(np.mean(REST_S) * RATE_HZ)
    hand_m, hip_m, knee_m = (seen.at_m(name) for name in ("middle1_R", "thigh_R", "shin_R"))
    thigh_m = np.linspace(hip_m[idle], knee_m[idle], 40)
    moved_m, off_m = (
        np.linalg.norm(hand_m[idle] - hand_m[last]),
        np.linalg.norm(thigh_m - hand_m[idle], axis=1),
    )
    return f"{100 * moved_m:.0f}; {100 * off_m.min():.0f}"


def row(scene: str) -> list[str]:
    seen = Watched(scene)
    report = seen.take.report
    played = f"{report['notes'].get('played', 0)} of {sum(report['notes'].values())}"
    played += f", {report['extra_contacts']} extra" * bool(report["extra_contacts"])
    measures = *gaze(seen), *breathing(seen), weight(seen), *beat(seen), wrist_share(seen), idle_hand(seen)
    return [f"`{scene}`", played, *measures]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenes", nargs="*", default=PLACES, help=", ".join(PLACES))
    scenes = parser.parse_args().scenes
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for scene in scenes:
        print(f"| {' | '.join(row(scene))} |", flush=True)


if __name__ == "__main__":
    main()
