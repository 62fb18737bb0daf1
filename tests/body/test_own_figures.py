"""Users' own figures: read, played, and written back on their own armatures."""

import gzip
import json
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from glb_reader import faults
from made_up_figures import NAMES, glb, hanim, joints, png
from pytest import approx

import busk
from busk.analysis.glb import read_nodes
from busk.body.figures.gltf import read_gltf
from busk.body.figures.load import load_own_figure
from busk.core.gltf_file import GltfFile

BEAT = "time_s,pitch\n0,36\n0,49\n0.3,42\n0.3,38\n0.6,51\n0.9,48\n1.2,43\n1.2,36\n"
MIXAMO = glb(NAMES["mixamo"], armature_scale=0.01)


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("content", "has_fingers"),
    [
        (MIXAMO, True),
        (glb(NAMES["rigify"], size=100), True),
        (glb(NAMES["vrm"], is_vrm=True, faces_back=True), True),
        (hanim("vrml"), False),
        (gzip.compress(hanim("xml").encode("utf-16")), False),
    ],
    ids=["mixamo", "rigify in centimetres", "vrm", "h-anim 1.0", "x3d"],
)
def test_every_kind_of_file_gives_the_same_limbs(file, content, has_fingers):
    figure = load_own_figure(str(file("figure", content)), {})
    at = figure.skeleton.joint_m
    lengths_m = [
        np.linalg.norm(at(a) - at(b)) for a, b in (("upperarm_R", "forearm_R"), ("forearm_L", "hand_L"))
    ]
    assert lengths_m == approx([0.28, 0.25], abs=1e-4) and at("upperarm_R")[0] == approx(0.18, abs=1e-4)
    assert figure.has_fingers == has_fingers and at("head")[1] > at("neck")[1]
    assert figure.bones.keys() >= joints(has_fingers=has_fingers).keys() - {"spine3"}


def play(file, content, score=BEAT, on="kit", **options):
    take = busk.play(
        file("score.csv", score), on, figure=file("figure.glb", content), lead_in_s=0.4, **options
    )
    assert take.report["notes"]["played"] == len(take.notes)
    take.save(path := file("out.glb", ""))
    return take, path.read_bytes()


def paths_m(data, *names):
    found = read_nodes(data, "", names, 100.0)
    return [found[name] for name in names]


def test_the_export_is_on_the_user_s_armature_with_its_names_rest_pose_and_materials(file, tmp_path):
    source = glb(NAMES["mixamo"])
    take, data = play(file, source)
    assert faults(data, tmp_path) == []
    old, new = GltfFile(source), GltfFile(data)
    nodes = {node["name"]: node for node in new.root["nodes"]}
    for node in old.root["nodes"][1:-1]:
        own = nodes[node["name"]]
        assert own["translation"] == approx(node["translation"], abs=1e-5)
        assert abs(np.dot(own["rotation"], node["rotation"])) == approx(1, abs=1e-6)
    (moss,) = (each for each in new.root["materials"] if each["name"] == "Moss")
    texture = new.root["textures"][moss["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
    assert bytes(new.view(new.root["images"][texture["source"]]["bufferView"])) == png()
    # Its own hand is where the simulation's was, its forearm keeps its length, and its stick is on the drum.
    elbow_m, hand_m, tip_m = paths_m(data, "mixamorig:RightForeArm", "mixamorig:RightHand", "tip_RH")
    motion, time_s = take.motion(), np.arange(len(hand_m)) / 100
    for path_m, true_m in (
        (hand_m, motion.position_m.pick(bone="hand_R")),
        (tip_m, motion.tip_m.pick(tip="RH")),
    ):
        assert (
            abs(np.column_stack([np.interp(time_s, motion.time_s, c) for c in true_m.T]) - path_m).max()
            < 0.002
        )
    assert np.linalg.norm(hand_m - elbow_m, axis=1) == approx(0.25, abs=0.002)


@pytest.mark.parametrize("size", [0.55, 0.8, 1.25])
def test_the_stool_and_the_kit_adapt_to_the_body(file, size):
    take, _ = play(file, glb(NAMES["rigify"], size=size))
    seat_m = take._recording.performances[0].station.player.seat_height_m
    assert (seat_m > 0.6 if size > 1 else seat_m < 0.47) and take.report["extra_contacts"] == 0
    assert any("is scaled by" in line for line in take.report["remarks"]) == (size == 0.55)


def test_its_own_fingers_play_the_piano(file):
    take, data = play(
        file, MIXAMO, "time_s,pitch,duration_s,limb,finger\n0,72,0.3,RH,2\n0.4,48,0.3,LH,5\n", "piano"
    )
    for row, bone in zip(take.notes, ("RightHandIndex3", "LeftHandPinky3"), strict=True):
        joint_m, tip_m, key_m = paths_m(
            data, f"mixamorig:{bone}", f"tip_{row.limb}{row.finger}", f"target_{row.target}"
        )
        frame = round(100 * (0.4 + row.contact_time_s))
        assert np.linalg.norm((joint_m - tip_m)[frame]) < 0.035 and abs(tip_m - key_m)[frame, 0] < 0.01


def test_one_with_no_fingers_drums_and_is_told_that_it_cannot_play_the_piano(file):
    play(file, hanim("vrml"))
    with pytest.raises(busk.BuskError, match="cannot play the piano"):
        busk.play(on="piano", figure=file("a.wrl", hanim("vrml")))


def test_a_missing_joint_is_named_and_a_bone_map_mends_it(file):
    with pytest.raises(busk.BuskError, match='no joint "l_elbow"'):
        play(file, hanim("vrml", without="l_elbow"))
    play(
        file,
        hanim("vrml", without="l_elbow"),
        bone_map=file("map.toml", 'version = 1\nforearm_L = "nameless"'),
    )
    with pytest.raises(busk.BuskError, match='Did you mean "nameless"'):
        play(file, hanim("vrml", without="l_elbow"), bone_map=file("map.json", '{"forearm_L": "namless"}'))
    with pytest.raises(busk.BuskError, match=r'gives "l_elbow" .* to forearm_R, which leaves no forearm_L'):
        play(file, hanim("vrml"), bone_map=file("map.toml", 'forearm_R = "l_elbow"'))


def test_links_are_followed_only_to_files_beside_it(file, tmp_path):
    outside = file("outside.png", png())
    file("home/skin.png", png())
    (tmp_path / "home/link.png").symlink_to(outside)
    addresses = {"skin.png": 1, "images/skin.png": 1, "../outside.png": 0, str(outside): 0, "link.png": 0}
    for n, (address, count) in enumerate(addresses.items()):
        figure = load_own_figure(str(file(f"home/{n}.x3d", hanim("xml", texture=address))), {})
        assert len(figure.meshes[0].material.textures) == count == 1 - len(figure.remarks), address


def test_a_take_carries_its_figure_and_its_textures(file, tmp_path):
    texture = file("skin.png", png())
    take, data = play(file, hanim("xml"))
    take.save(tmp_path / "a.take")
    texture.unlink()
    (tmp_path / "figure.glb").unlink()
    busk.play(tmp_path / "a.take").save(tmp_path / "again.glb")
    assert (tmp_path / "again.glb").read_bytes() == data


DOUBLING = "".join(f"DEF G{n + 1} Group {{ children [ USE G{n} USE G{n} ] }}\n" for n in range(60))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("#VRML V2.0 utf8\nDEF G0 Group { }\n" + DOUBLING, "100,000 nodes"),
        ("#VRML V2.0 utf8\n" + "Group { children [" * 500, "nests over 100"),
        ('#VRML V2.0 utf8\nInline { url "figure" }', "include itself"),
        ("#VRML V2.0 utf8\n\nGroup { children [", "line 3: the file ends too soon"),
        ('<!DOCTYPE X3D [<!ENTITY a "b">]><X3D/>', "declares entities"),
        ("solid cube", "not a figure that busk reads"),
        (b"Kaydara FBX Binary", "as a GLB"),
        (MIXAMO[:900], "cannot be read"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_fault(file, content, words):
    with pytest.raises(busk.BuskError, match=words):
        load_own_figure(str(file("figure", content)), {})


@pytest.mark.parametrize("content", [hanim("vrml").encode(), hanim("xml").encode(), MIXAMO], ids=range(3))
def test_a_damaged_file_gives_a_figure_or_a_clear_error(file, content):
    dice, n_refused = random.Random(3), 0
    text = struct.unpack_from("<I", content, 12)[0] if content is MIXAMO else len(content)
    for n in range(25):
        bad = bytearray(content)
        for _ in range(3):
            bad[dice.randrange(20, text)] = dice.choice(b'0189 -.e[]{}"')
        try:
            assert np.isfinite(load_own_figure(str(file(str(n), bytes(bad))), {}).skeleton.joints_m).all()
        except busk.BuskError:
            n_refused += 1
    assert n_refused


@pytest.mark.parametrize(
    "name", ["BoxMan.x3d", "JoeKick.x3d", "KoreanCharacter01Jin.x3d", "human.x3dv", "nancy.wrl"]
)
def test_real_figures_drum(shared, file, name):
    take = busk.play(file("beat.csv", BEAT), figure=shared / "data/figures" / name, lead_in_s=0.4)
    assert take.report["notes"]["played"] == 8


def test_a_texture_lies_by_its_own_uv_set_and_transform(file):
    """The extension's own example, which shows the image's lower left quarter."""
    laid = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}
    path = file("laid.glb", glb(NAMES["mixamo"], uv_set=1, laid=laid))
    [mesh] = read_gltf(path.read_bytes(), path).meshes
    assert mesh.material.textures and np.allclose(mesh.uvs, [0.25, 0.75])


def edited(change):
    """The stick figure, with its JSON changed in place."""
    root = GltfFile(MIXAMO).root
    change(root)
    text, rest = json.dumps(root).encode(), MIXAMO[20 + struct.unpack_from("<I", MIXAMO, 12)[0] :]
    return MIXAMO[:8] + struct.pack("<II4s", 20 + len(text + rest), len(text), b"JSON") + text + rest


def mesh_of(change):
    [mesh] = read_gltf(edited(change), Path("a.glb")).meshes
    return mesh


def test_an_index_may_be_written_as_a_decimal():
    plain = mesh_of(lambda root: None)
    assert np.array_equal(mesh_of(lambda root: root["nodes"][-1].update(mesh=0.0)).triangles, plain.triangles)


def test_shape_keys_are_at_the_node_s_weights_or_else_the_mesh_s():
    def keyed(root, **node):
        root["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}]
        root["meshes"][0]["weights"] = [0.5]
        root["nodes"][-1] |= node

    plain_m = mesh_of(lambda root: None).positions_m
    assert np.allclose(mesh_of(keyed).positions_m, 1.5 * plain_m, atol=1e-5)
    assert np.allclose(
        mesh_of(lambda root: keyed(root, weights=[-0.25])).positions_m, 0.75 * plain_m, atol=1e-5
    )


def test_a_mesh_is_faceted_unless_it_has_normals():
    assert mesh_of(lambda root: None).material.is_sheet
    attributes = {"NORMAL": 0}
    smooth = mesh_of(lambda root: root["meshes"][0]["primitives"][0]["attributes"].update(attributes))
    assert not smooth.material.is_sheet


def test_a_mask_cuts_at_the_whole_alpha_and_factors_stay_in_range():
    surface = {"baseColorFactor": [1, 1, 1, 0.8], "roughnessFactor": 7}
    masked = {"alphaMode": "MASK", "alphaCutoff": 0.2, "pbrMetallicRoughness": surface}
    material = mesh_of(lambda root: root["materials"][0].update(masked)).material
    assert (material.cutoff, material.roughness) == approx((0.25, 1))


def test_a_required_extension_that_busk_lacks_is_named():
    data = edited(lambda root: root.update(extensionsRequired=["KHR_texture_basisu"]))
    assert "KHR_texture_basisu" in read_gltf(data, Path("a.glb")).remarks[0]


def strip(root):
    root["meshes"][0]["primitives"][0]["mode"], root["accessors"][4]["count"] = 5, 1_000_003


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda root: root["asset"].update(version="1.0"), "needs glTF 1.0"),
        (lambda root: root["asset"].update(version="2.1", minVersion="2.1"), "needs glTF 2.1"),
        (lambda root: root["materials"][0].update(alphaCutoff=np.nan), "the number NaN"),
        (lambda root: root.update(extras=json.loads("[" * 101 + "]" * 101)), "100 deep"),
        (lambda root: root["nodes"][0].update(translation=[1e9, 0, 0]), "from its origin"),
        (strip, "1,000,000 triangles"),
    ],
    ids=range(6),
)
def test_a_gltf_file_past_the_specification_or_a_limit_is_refused(file, change, words):
    with pytest.raises(busk.BuskError, match=words):
        load_own_figure(str(file("figure", edited(change))), {})
