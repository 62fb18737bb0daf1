"""How far from the simulation's the tips are, once Blender has imported a take's GLB and BVH.

    python benchmarks/blender.py [SOURCE] [--on kit piano] [--to 4] [--fps 30] [--render shot.png]

It runs `blender` with no window. The GLB comes in by the take's own `.blender.py`, and is measured at every
contact and at the simulation's frames; a baked GLB and the BVH, at their own frames. It exits with 1 if any
tip is more than 2 mm off, or if an importer fails.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import busk
from busk.core.pose import Pose
from busk.engine.places import bone_poses, tips_m
from busk.export.stage import stage_of

LIMIT_M = 0.002
MOST_TIMES = 400

IN_BLENDER = """
import bpy, json, math, runpy, sys
from pathlib import Path

folder = Path(sys.argv[-1])
asked, found = json.loads((folder / "asked.json").read_text()), {}

def measure(place, frames):
    for frame in frames:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        yield [list(place(name)) for name in asked["tips"]]

for kind in ("glb", "baked"):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    runpy.run_path(str(folder / f"{kind}.blender.py"))
    scene = bpy.context.scene
    fps = scene.render.fps / scene.render.fps_base
    found["contents"] = {
        "bones": sum(len(each.bones) for each in bpy.data.armatures),
        "skins": sum(any(m.type == "ARMATURE" for m in each.modifiers) for each in scene.objects),
        "materials": len(bpy.data.materials),
        "markers": len(scene.timeline_markers),
        "sounds": len(bpy.data.sounds),
        "seconds": round(scene.frame_end / fps, 2),
    }
    if kind == "glb" and asked["render"]:
        bpy.ops.object.camera_add(location=(2.6, 2.6, 2.2), rotation=(1.22, 0, 2.3))
        scene.camera, scene.render.engine, scene.cycles.samples = bpy.context.object, "CYCLES", 8
        bpy.ops.object.light_add(type="SUN", rotation=(-0.6, 0.5, 0))
        bpy.context.object.data.energy, scene.cycles.use_denoising = 4, False
        scene.render.resolution_x, scene.render.resolution_y = 480, 360
        scene.render.filepath, scene.frame_current = asked["render"], scene.frame_end // 2
        bpy.ops.render.render(write_still=True)
    for each in scene.objects:
        for modifier in each.modifiers:
            modifier.show_viewport = False  # posing the skin would take most of the time
    place = lambda name: scene.objects[name].matrix_world.translation
    found[kind] = list(measure(place, [time_s * fps for time_s in asked[kind]]))

bpy.ops.wm.read_factory_settings(use_empty=True)
try:
    bpy.ops.import_anim.bvh(filepath=str(folder / "take.bvh"))
except RuntimeError as error:
    found["bvh"] = next((line for line in str(error).splitlines()[:0:-1] if "Error" in line), str(error))
else:
    rig = bpy.context.object
    place = lambda name: rig.matrix_world @ rig.pose.bones[name].head
    found["bvh"] = list(measure(place, [1 + round(time_s * asked["bvh_fps"]) for time_s in asked["bvh"]]))
(folder / "found.json").write_text(json.dumps(found))
"""


def simulated_tips_m(recording) -> dict[str, np.ndarray]:
    """At each of the simulation's frames, from its joints: no track of an export comes into it."""
    (performance,), found = recording.performances, {}
    for parent in (node for root in stage_of(recording) for node in root.walk()):
        for tip in (child for child in parent.children if child.name.startswith("tip_")):
            if parent.name.startswith("stick_"):
                found[tip.name] = tips_m(performance, tip.name.removeprefix("tip_"))
            elif parent.name in performance.bone_rotation:
                found[tip.name] = (
                    bone_poses(performance, parent.name) @ Pose(tip.pose.position_m)
                ).position_m
    return found


def some(times_s: np.ndarray) -> list[float]:
    return times_s[:: len(times_s) // MOST_TIMES + 1].tolist()


def check(take: busk.Take, fps: float, render: str, folder: Path) -> bool:
    performance, tips = take._recording.performances[0], simulated_tips_m(take._recording)
    frames_s, contacts_s = performance.time_s, np.array([each.time_s for each in performance.contacts])
    take.save(*(folder / name for name in ("glb.glb", "glb.blender.py", "take.bvh")))
    take.save(*(folder / f"baked.{ending}" for ending in ("glb", "blender.py", "wav")), fps=fps)
    times_s = {
        "glb": some(contacts_s) + some(frames_s),
        "baked": some(np.arange(0, frames_s[-1], 1 / fps)),
        "bvh": some(np.arange(0, frames_s[-1], 1 / 100)),
    }
    asked = {"tips": list(tips), "bvh_fps": 100, "render": render and str(Path(render).absolute()), **times_s}
    (folder / "asked.json").write_text(json.dumps(asked))
    (folder / "check.py").write_text(IN_BLENDER)
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", folder / "check.py"]
    done = subprocess.run([*command, "--", folder], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    found, is_good = json.loads((folder / "found.json").read_text()), True
    print(f"  {len(tips)} tips, {len(contacts_s)} contacts; in Blender: {found['contents']}")
    for kind, at_s in times_s.items():
        if isinstance(found[kind], str):
            print(f"  {kind:<6} not measured, as Blender's importer failed: {found[kind]}")
            is_good = False
            continue
        wanted_m = np.array(
            [[np.interp(at_s, frames_s, axis) for axis in tip_m.T] for tip_m in tips.values()]
        )
        off_m = np.linalg.norm(np.array(found[kind]) - wanted_m.transpose(2, 0, 1), axis=2)
        print(f"  {kind:<6} worst {1e3 * off_m.max():.2f} mm, mean {1e3 * off_m.mean():.2f} ({len(at_s)})")
        is_good &= bool(off_m.max() <= LIMIT_M)
    return is_good


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", nargs="?")
    parser.add_argument("--on", nargs="+", default=["kit", "timpani", "piano", "violinist"])
    parser.add_argument("--to", type=float, default=4.0)
    parser.add_argument("--fps", type=float, default=30000 / 1001)
    parser.add_argument("--render", default="", help="also have Cycles draw the first scene, to this PNG")
    options, results = parser.parse_args(), []
    for scene in options.on:
        print(scene, flush=True)
        take = busk.play(options.source, on=scene, to_s=options.to)
        with tempfile.TemporaryDirectory() as folder:
            results.append(check(take, options.fps, "" if results else options.render, Path(folder)))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
