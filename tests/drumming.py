"""Playing strokes straight on the engine, and reading the result with MuJoCo's own kinematics."""

import mujoco
import numpy as np

from busk.api.performing.perform import start_performance
from busk.body.masses import model_xml
from busk.body.rig import build_rig
from busk.core.units import SAMPLE_RATE_HZ
from busk.playing.plan import Stroke
from busk.scene.layout import lay_out
from busk.scene.load import load_scene


def perform(*args, **options):
    return start_performance(*args, **options).finish()


def hit(time_s, limb, target, velocity=90, **more):
    return Stroke(time_s=time_s, limb=limb, target=target, velocity=velocity, **more)


def groove(n_bars=1, bar_s=1.6):
    """Eighths on the hi-hat, a backbeat, the kick, and a tom at the end of each bar."""
    bar = [
        *(hit(n / 8, "RH", "hihat_bow", 90 - 30 * (n % 2)) for n in range(7)),
        *(hit(n / 8, "LH", "snare_center", 110) for n in (2, 6)),
        *(hit(n / 8, "RF", "kick_center", 100) for n in (0, 4, 5)),
        hit(7 / 8, "RH", "tom2_center"),
    ]
    strokes = [
        hit(0.5 + (n + s.time_s) * bar_s, s.limb, s.target, s.velocity) for n in range(n_bars) for s in bar
    ]
    return sorted(strokes, key=lambda stroke: stroke.time_s)


def play(strokes, settings=None, *, ring_s=0.4, **options):
    """The recording, whose clock is the strokes'."""
    scene = load_scene("kit", settings)
    duration_s = max((stroke.time_s for stroke in strokes), default=0) + ring_s
    return perform(scene, lay_out(scene), {"drummer": strokes}, start_s=0, duration_s=duration_s, **options)


def positions_m(performance, name):
    """Of a tip (tip_RH) or a joint (forearm_R), in every frame."""
    rig = build_rig(performance.skeleton, performance.station.traditional_hand)
    model = mujoco.MjModel.from_xml_string(model_xml(rig))
    data, found = mujoco.MjData(model), []
    part = data.site(name) if name.startswith("tip") else data.body(name)
    roots = zip(performance.root_position_m, performance.bone_rotation["pelvis"], strict=True)
    for angles, (position_m, rotation) in zip(performance.angle_rad, roots, strict=True):
        data.qpos[:], data.mocap_pos[0], data.mocap_quat[0] = angles, position_m, np.roll(rotation, 1)
        mujoco.mj_kinematics(model, data)
        found.append(part.xpos.copy())
    return np.array(found)


def between(performance, start_s, end_s):
    return (performance.time_s >= start_s) & (performance.time_s <= end_s)


def level_db(recording, start_s, end_s):
    part = recording.audio[round(start_s * SAMPLE_RATE_HZ) : round(end_s * SAMPLE_RATE_HZ)]
    return 10 * np.log10(np.mean(part.astype(float) ** 2) + 1e-30)


def assert_played(performance, strokes, within_s=0.005):
    """One contact for each stroke, by its limb on its piece and on time, and no others."""
    targets = performance.station.targets
    for limb in ("RH", "LH", "RF", "LF"):
        asked = [stroke for stroke in strokes if stroke.limb == limb and stroke.kind in ("hit", "splash")]
        made = [contact for contact in performance.contacts if contact.limb == limb]
        found, wanted = [c.piece for c in made], [targets[stroke.target].piece for stroke in asked]
        assert found == wanted, f"{limb} touched {found}, not {wanted}"
        late_s = [contact.time_s - stroke.time_s for contact, stroke in zip(made, asked, strict=True)]
        assert np.abs(late_s).max(initial=0) < within_s, f"{limb} was late by {np.round(late_s, 3)} s"
