"""What busk adds: compounds, meshes, surfaces, the hand, instruments, and the order of slow work."""

import struct
import threading

import numpy as np
import pytest
from patching import Patch, messages, needs_assimp
from PIL import Image
from pytest import approx

from busk import BuskError
from busk.live.dimple import shapes, slow
from busk.live.osc.codec import bundle
from busk.rigid import meshes
from busk.rigid.mass import bulk_of
from busk.rigid.meshes import arrays_of, coarsened, mesh_of, read_mesh

FLOOR = "/world/prism/create floor 0 0 -0.05; /world/floor/size 9 9 0.1; /world/fixed/create f floor world;"
CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 1)], float)
FACES = [
    (0, 1, 3, 2),
    (4, 6, 7, 5),
    (0, 4, 5, 1),
    (2, 3, 7, 6),
    (0, 2, 6, 4),
    (1, 5, 7, 3),
]  # the lid is last
TRIANGLES = np.array([triangle for a, b, c, d in FACES for triangle in ((a, b, c), (a, c, d))])


def write_tray(path):
    lines = [
        *(f"v {x} {y} {z}" for x, y, z in CORNERS),
        *("f " + " ".join(str(i + 1) for i in f) for f in FACES[:5]),
    ]
    path.write_text("\r\n".join(["mtllib ../elsewhere.mtl", *lines]), encoding="utf-16")


def chunk(tag, body):
    return struct.pack("<HI", tag, 6 + len(body)) + body


@pytest.fixture
def folder(tmp_path):
    write_tray(tmp_path / "tray.obj")
    return tmp_path


@needs_assimp
def test_a_closed_mesh_has_its_solid_s_inertia_in_every_format(tmp_path):
    corners = (CORNERS * [1, 2, 3]).astype("<f4")
    facets = b"".join(bytes(12) + corners[triangle].tobytes() + bytes(2) for triangle in TRIANGLES)
    (tmp_path / "a.stl").write_bytes(bytes(80) + struct.pack("<I", 12) + facets)
    faces = np.pad(TRIANGLES, ((0, 0), (0, 1))).astype("<u2").tobytes()
    mesh = chunk(0x4100, chunk(0x4110, b"\10\0" + corners.tobytes()) + chunk(0x4120, b"\14\0" + faces))
    (tmp_path / "a.3DS").write_bytes(chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"box\0" + mesh))))
    for name in "a.stl", "a.3DS":
        bulk = bulk_of(read_mesh(tmp_path / name))
        assert (bulk.volume_m3, bulk.center_m) == (approx(24), approx((0, 0, 1.5), abs=1e-5))
        assert bulk.inertia_kg_m2(12) == approx(np.diag([25, 13, 20]), abs=1e-4)


@needs_assimp
def test_damaged_and_oversized_meshes_are_refused(tmp_path):
    (tmp_path / "junk.3ds").write_bytes(b"MM" + bytes(range(200)))
    (tmp_path / "many.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + "f 1 2 3\n" * 1_000_001)
    for name, cure in ("junk.3ds", "Export it again"), ("many.obj", "Decimate"):
        with pytest.raises(BuskError, match=cure):
            read_mesh(tmp_path / name)


def test_a_coarsened_mesh_keeps_its_form():
    x, y = np.mgrid[-1:1:101j, -1:1:101j].reshape(2, -1)
    at = (np.arange(100)[:, None] * 101 + np.arange(100)).reshape(-1, 1)
    fine = mesh_of(
        np.c_[x, y, x * x + y * y], np.r_[at + np.array([0, 1, 101]), at + np.array([1, 102, 101])]
    )
    vertices, triangles = arrays_of(coarsened(fine, 2000))
    assert 500 < len(triangles) <= 2000 and vertices[:, 2] == approx(
        (vertices[:, :2] ** 2).sum(axis=1), abs=0.01
    )


@needs_assimp
def test_a_mesh_stays_put_and_holds_a_ball_and_another_mesh_until_it_is_given_a_mass(folder):
    patch = Patch("/world/mesh/create tray tray.obj; /world/tray/scale 0.1", folders=[folder])
    patch.send(
        "/world/mesh/create small tray.obj 0.04 0 0.2; /world/small/scale 0.02; /world/small/mass 0.01"
    )
    patch.send("/world/sphere/create ball -0.04 0 0.2; /world/gravity 0 0 -9.8", 0.8)
    assert patch.get("/world/ball/position")[2] == approx(0.01, abs=0.0015)
    assert patch.get("/world/small/position")[2] == approx(0, abs=0.0015)
    assert patch.send("/world/tray/mass 1", 0.1).get("/world/tray/velocity")[2] == approx(-0.98, rel=0.02)


@needs_assimp
def test_real_meshes_come_to_rest_in_a_cup_that_is_itself_free(shared):
    patch = Patch(FLOOR + "/world/gravity 0 0 -2", folders=[shared / "data/live/meshes"])
    files = ["mug.obj", "gear.3ds", "fels.3ds", "drill.3ds", "cubes_with_alpha.3DS", "concave_polygon.obj"]
    for n, file in enumerate(files):
        patch.send(f"/world/mesh/create cup{n} cup_generated.obj {n / 2} 0 0; /world/cup{n}/scale 1")
        patch.send(f"/world/mesh/create m{n} {file}; /world/m{n}/size 0.03 0.03 0.03")
        offset_m = np.array([n / 2, 0, 0.08]) - patch.session.space.bodies[f"m{n}"].state.center_m
        patch.session.submit(f"/world/m{n}/position", *offset_m)
    patch.send("/world/{cup,m}?/mass 0.05").session.pump(0.8)
    for n in range(len(files)):
        x_m, y_m, z_m = patch.session.space.bodies[f"m{n}"].state.center_m
        assert np.hypot(x_m - n / 2, y_m) < 0.06 and 0.005 < z_m < 0.04, files[n]


@needs_assimp
def test_a_message_names_only_files_under_the_allowed_folders(folder):
    (inside := folder / "inside").mkdir()
    (inside / "link.obj").symlink_to(folder / "tray.obj")
    (inside / "link.mdl").symlink_to(folder / "tray.obj")
    patch = Patch("/world/sphere/create a", folders=[inside])
    for text in (
        "mesh/create m ../tray.obj",
        "mesh/create m link.obj",
        f"a/texture/image {folder}/tray.obj",
        "a/model link.mdl",
        f"instrument/create i {inside}/link.mdl",
    ):
        assert "--allow" in patch.refusal(f"/world/{text}")
    assert "no file" in patch.refusal("/world/mesh/create m tray.obj")
    write_tray(inside / "tray.obj")
    assert patch.send("/world/mesh/create m tray.obj").get("/status/objects") == 2


@needs_assimp
def test_slow_work_holds_back_only_what_mentions_its_names_and_keeps_a_bundle_whole(folder, monkeypatch):
    may_finish = threading.Event()
    monkeypatch.setattr(shapes, "read_mesh", lambda path: may_finish.wait(60) and read_mesh(path))
    patch = Patch("/world/sphere/create a; /world/sphere/create b 1 0 0", folders=[folder])
    session = patch.session
    session.inbox.put([bundle(messages("/world/sphere/create c 2 0 0; /world/mesh/create m tray.obj 3 0 0"))])
    session.inbox.put(
        messages("/world/slide/create j m b 0 0 1; /world/j/response/damping 2; /world/m/mass 3")
    )
    session.inbox.put(messages("/world/m/mass 4; /world/a/velocity 0 1 0"))
    session.pump(0.1)
    assert set(session.space.bodies) == {"a", "b"} and session.space.bodies["a"].state.position_m[
        1
    ] == approx(0.1)
    may_finish.set()
    assert patch.get("/world/m/mass") == 4 and patch.get("/world/j/response/damping") == 2
    assert len(session.space.bodies["m"].constraints) == 1 and not patch.log


@needs_assimp
def test_nothing_falls_away_while_a_sound_or_a_mesh_is_prepared(folder, monkeypatch):
    may_finish = threading.Event()
    monkeypatch.setitem(slow._OF_STRINGS, ("material", 1), lambda *_: may_finish.wait(60))
    monkeypatch.setattr(shapes, "read_mesh", lambda path: may_finish.wait(60) and read_mesh(path))
    patch = Patch("/world/gravity 0 0 -9.8; /world/prism/create a; /world/prism/create b", folders=[folder])
    patch.session.inbox.put(
        messages(
            "/world/a/material wood; /world/fixed/create pin a world; /world/b/material wood;"
            "/world/b/destroy; /world/mesh/create m tray.obj 3 0 0; /world/sphere/create ball 3 0 1"
        )
    )
    patch.session.pump(0.5)
    may_finish.set()
    assert patch.get("/world/ball/position") == approx([3, 0, 1])
    assert patch.get("/world/a/position") == approx([0, 0, 0]) and patch.get("/world/a/material") == "wood"
    assert set(patch.session.space.bodies) == {"a", "m", "ball"} and not patch.log


def test_a_compound_turns_with_the_inertia_of_its_parts_and_rests_on_them():
    patch = Patch(FLOOR + "/world/sphere/create a -0.1 0 0.1; /world/sphere/create b 0.3 0 0.1")
    patch.send(
        "/world/a/mass 3; /world/b/mass 1; /world/compound/create both a b; /world/both/torque 0 0 1", 0.01
    )
    assert patch.get("/world/both/position") == approx([0, 0, 0.1], abs=1e-6)
    assert patch.get("/world/both/spin")[2] == approx(0.01 / (3 * 0.01 + 0.09 + 0.4 * 4 * 1e-4), rel=1e-3)
    assert patch.send("/world/gravity 0 0 -9.8", 0.6).get("/world/both/position")[2] == approx(0.01, abs=5e-4)


def test_friction_and_restitution_follow_their_laws_and_each_contact_is_sent_out():
    patch = Patch(FLOOR + "/world/prism/create a 0 1 0.005; /world/a/contact/friction 0.2", rate_hz=1000)
    patch.send("/world/gravity 0 0 -10; /world/a/velocity 1 0 0", 0.25)
    assert patch.get("/world/a/velocity")[0] == approx(0.5, rel=0.02)
    patch.send("/world/gravity 0 0 0; /world/sphere/create b 0 0 0.05; /world/b/contact/restitution 0.5")
    patch.send(
        "/world/b/contact/friction 0; /world/b/mass 1; /world/b/velocity 1 0 -1; /world/b/contacts 1", 0.1
    )
    assert patch.get("/world/b/velocity") == approx([1, 0, 0.5], abs=0.01)
    [(_, _, *place_m, speed_m_s, angle_rad, force_n)] = patch.heard("/world/contact")
    assert place_m == approx([0.04, 0, 0], abs=0.002)
    assert (speed_m_s, angle_rad, force_n) == approx((2**0.5, np.pi / 4, 1500), rel=0.02)


def test_the_cursor_feels_an_object_reports_it_and_pushes_it():
    patch = Patch(
        "/world/sphere/create a 0 0 0.1; /world/a/radius 0.09; /world/a/mass 1000; /world/a/collide 1"
    )
    patch.send("/world/device/position 0 0 0", 0.1).send("/world/device/position 0 0 0.02", 0.05)
    assert patch.get("/world/cursor/force") == approx([0, 0, -10], abs=0.1)
    assert (
        patch.get("/world/a/force") == approx([0, 0, 10], abs=0.1) and patch.get("/world/a/velocity")[2] > 0
    )
    assert [name for name, _ in patch.heard("/world/a/collide")] == ["cursor"]


def test_dimple_s_grab_gives_the_figures_that_dimple_gave():
    patch = Patch("/world/sphere/create a 0.5 0 0; /world/a/mass 1").send("/world/a/grab 0", 0.93)
    assert patch.get("/world/a/position")[0] == approx(0.4978, abs=1e-4)
    assert patch.get("/world/cursor/force")[0] == approx(4.978, abs=0.01)
    assert not patch.send("/world/drop", 0.01).get("/world/cursor/force").any()


def test_a_firm_hold_carries_an_object_and_its_weight_is_felt():
    patch = Patch("/world/prism/create a; /world/a/size 0.1 0.1 0.1; /world/device/position 0 0 0.07").run(
        0.1
    )
    patch.send("/world/a/hold; /world/gravity 0 0 -10", 1.0)
    assert patch.get("/world/cursor/force") == approx([0, 0, -1], abs=0.05)


def test_a_device_over_osc_gets_force_only_when_asked_and_zero_at_the_end():
    patch = Patch("/world/device/force/get 5")
    for enable in 0, 1:
        patch.send(f"/world/device/enable {enable}")
        for n in range(100):
            patch.send(f"/world/device/pose 0 0 0 0 0 0 1; /world/cursor/force {n > 20:d} 0 0", 0.005)
        assert (patch.heard("/world/device/force")[-1][0] > 0) == enable
    patch.session.close()
    assert patch.replies[-1] == ("/world/device/force", (0, 0, 0))


def test_sound_from_a_patch_is_felt_at_its_pitch():
    patch = Patch("/world/device/position 0 0 0; /world/cursor/audio/rate 8000; /world/cursor/force/get 1")
    for block in np.sin(2 * np.pi * 125 * np.arange(4000) / 8000).reshape(-1, 40):
        patch.session.submit("/world/cursor/audio", *block)
        patch.run(0.005)
    spectrum = abs(np.fft.rfft(patch.heard("/world/cursor/force")[-400:], axis=0)).sum(axis=1)
    assert spectrum.argmax() * 2.5 == 125


@pytest.mark.parametrize(("texture", "report"), [("noise 2 7", "impulses"), ("image ribs.png", "statistics")])
def test_a_stroked_texture_sends_its_micro_collisions(tmp_path, texture, report):
    Image.fromarray(np.tile(np.array([0, 0, 65535, 65535], np.uint16), (4, 16))).save(tmp_path / "ribs.png")
    patch = Patch(FLOOR + "/world/floor/size 0.3 0.3 0.1", folders=[tmp_path])
    patch.send(f"/world/floor/texture/{texture}; /world/floor/texture/report {report}", 0.01)
    for n in range(400):
        patch.send(f"/world/device/position {n / 4000} 0 {max(0.02 - n / 4000, 0.007)}", 0.001)
    assert len(patch.heard(f"/world/floor/texture/{report.replace('impulses', 'impulse')}")) > 2, patch.log


def test_a_sheet_dents_under_the_cursor():
    patch = Patch("/world/sheet/create skin; /world/skin/sheet/masses 12; /world/skin/size 0.2 0.2").run(0.01)
    for n in range(200):
        patch.send(f"/world/device/position 0 0 {0.02 - n / 8000}", 0.001)
    [heights_m] = patch.session.stage.solids.dents_m().values()
    assert heights_m.shape == (12, 12) and heights_m.min() < -0.005


def test_an_object_with_a_material_is_heard_when_it_lands_and_not_before():
    patch = Patch(FLOOR + "/world/sphere/create a 0 0 0.1; /world/a/radius 0.05; /world/a/density 2500")
    assert "glass" in patch.refusal("/world/a/material glas")
    loop = patch.send("/world/a/material glass; /world/gravity 0 0 -10", 0.08).session.stage.loop
    assert not loop.works.mix.any()
    assert patch.run(0.1) and abs(loop.works.mix).max() > 1e-4


MODEL = """
@k param 0.01
@in1 posInput 0.
@m mass 1. 0. 0.
@g ground 0.
@a springDamper @in1 @m k 0.001
@b springDamper @m @g k 0.001
@out1 posOutput @m
"""


def test_a_model_is_reloaded_on_saving_and_a_bad_save_leaves_the_old_one(tmp_path):
    (path := tmp_path / "x.mdl").write_text(MODEL)
    patch = Patch(f"/world/instrument/create x {path}; /world/x/hold", folders=[tmp_path])
    assert patch.send("/world/x/k 0.03").get("/world/x/k") == approx(0.03), patch.log
    path.write_text(MODEL.replace("0.01", "0.025"))
    assert patch.run(0.4).get("/world/x/k") == approx(0.025)
    path.write_text(MODEL.replace("mass", "mas"))
    [(address, why)] = patch.run(0.4).heard("/error")
    assert address == "/world/x/reload" and "x.mdl" in why and patch.get("/world/x/k") == approx(0.025)
    assert patch.session.stage.instruments.held == "x" and "no musician" in patch.refusal(
        "/world/x/note 60 90"
    )
    path.write_text(MODEL)
    patch.send("/world/sphere/create a 1 0 0; /world/a/model x.mdl mims")
    assert patch.get("/world/a/model") == "x.mdl", patch.log
    assert not patch.send("/world/clear").session.stage.instruments.placed


def test_a_mesh_of_polygons_over_the_limit_is_refused_by_its_triangles(tmp_path):
    """It has no vertices, so only a count made before reading it can say this."""
    (tmp_path / "x.obj").write_text("o x\n" + f"f{' 1' * 103}\n" * 10_000)
    with pytest.raises(BuskError, match="1,010,000 triangles"):
        read_mesh(tmp_path / "x.obj")


def test_without_assimp_a_mesh_is_refused_with_the_cure(folder, monkeypatch):
    monkeypatch.setattr(meshes, "find_spec", lambda name: None)
    with pytest.raises(BuskError, match="pip install assimp-py"):
        read_mesh(folder / "tray.obj")
