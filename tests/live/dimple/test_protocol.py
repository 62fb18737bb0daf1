"""DIMPLE's addresses and quirks, with the figures that were measured on DIMPLE itself."""

import random

import numpy as np
import pytest
from patching import (
    Patch,
    message,
    messages,
    needs_assimp,
    opening_of,
    read_trace,
    read_trajectories,
    share_of_travel,
    types_of,
)
from pytest import approx

from busk.core.pose import X, rotate
from busk.live.dimple.addresses import sections
from busk.live.osc.codec import bundle, encode

BALL = "/world/sphere/create a 0.5 0 0;"


def test_a_resized_sphere_moves_with_its_old_mass_until_it_is_given_one():
    patch = Patch(BALL + "/world/a/radius 0.03; /world/a/force 0.001 0 0").run(0.02)
    assert patch.get("/world/a/mass") == approx(0.01130973)
    assert patch.get("/world/a/velocity") == approx([0.02387324, 0, 0])
    patch.send("/world/a/velocity 0 0 0; /world/a/density 100; /world/a/force 0.001 0 0", 0.02)
    assert patch.get("/world/a/velocity") == approx([0.02387324 / 27, 0, 0])


def test_a_prism_keeps_its_density_so_the_order_of_size_and_mass_matters():
    patch = Patch("/world/prism/create b; /world/b/mass 1; /world/b/size 0.02 0.01 -1")
    assert patch.get("/world/b/size") == approx([0.02, 0.01, 0.0001])
    assert patch.get("/world/b/mass") == approx(0.02)
    assert patch.send("/world/b/mass 0").get("/world/b/mass") == approx(1e-6)


def test_forces_add_and_last_one_step_and_acceleration_has_its_true_sign():
    patch = Patch(BALL + "/world/a/force 1 0 0; /world/a/force 1 0 0; /world/a/mass 1").run(0.1)
    assert patch.get("/world/a/velocity") == approx([0.02, 0, 0])
    assert patch.get("/world/a/force") == approx([1, 0, 0])
    patch.send(
        "/world/a/mass 2; /world/gravity 0 0 -1; /world/a/force 9 9 9; /world/a/acceleration 3 0 0", 0.01
    )
    assert patch.get("/world/a/acceleration") == approx([3, 0, -1], abs=1e-4)


def test_a_push_off_centre_spins_and_the_rotation_is_read_live_by_columns():
    patch = Patch(BALL + "/world/a/rotation 0 -1 0 1 0 0 0 0 1")
    assert rotate(np.array(patch.session.space.bodies["a"].state.rotation), X) == approx([0, -1, 0], abs=1e-6)
    patch.send("/world/a/radius 1; /world/a/mass 1; /world/a/push 0 40 0 1.5 0 0", 0.5)
    assert patch.get("/world/a/spin") == approx([0, 0, 1], abs=1e-4)
    assert patch.get("/world/a/rotation")[:3] == approx([np.sin(0.5), -np.cos(0.5), 0], abs=1e-3)


def test_a_magnitude_rescales_what_was_last_sent():
    patch = Patch(BALL + "/world/a/velocity 0 0.3 0.4; /world/a/force 1 0 0").run(0.02)
    assert patch.send("/world/a/velocity/magnitude 1").get("/world/a/velocity") == approx([0, 0.6, 0.8])


@pytest.mark.parametrize(
    ("address", "interval_ms", "n_replies"),
    [
        ("a/position", 1, 30),
        ("a/position", 15, 15),
        ("a/position", 25, 10),
        ("a/position", -5, 1),
        ("cursor/position", 1, 300),
    ],
)
def test_an_interval_is_rounded_up_to_its_owner_s_beat(address, interval_ms, n_replies):
    patch = Patch(
        BALL + f"/world/{address}/get 100; /world/{address}/get 0; /world/{address}/get {interval_ms}"
    )
    patch.run(0.3).send("/world/a/destroy; /world/cursor/position/get 0", 0.05)
    assert len(patch.heard(f"/world/{address}")) == n_replies


def test_a_star_crosses_slashes_but_finds_none_of_busk_s_additions_unasked():
    patch = Patch(BALL + "/world/prism/create x/y; /world/*/mass/get")
    assert {address for address, _ in patch.replies} == {
        "/world/cursor/mass",
        "/world/a/mass",
        "/world/x/y/mass",
    }
    assert patch.send("/world/a/*/get").heard("/world/a/friction/static") and not patch.heard("/world/a/spin")
    assert patch.send("/world/*/spin/get").heard("/world/a/spin")
    assert patch.send("/world/[a-x]*/destroy").get("/status/objects") == 0 and not patch.log


def test_a_timed_bundle_lands_whole_on_the_first_step_after_its_time():
    patch = Patch(BALL + "/world/sphere/create b -0.5 0 0")
    patch.session.epoch_s = 4e9
    inner = bundle(messages("/world/b/velocity 0 1 0"))
    patch.session.inbox.put([bundle([message("/world/a/velocity 0 1 0"), inner], 4e9 + 0.305)])
    patch.run(0.5)
    assert patch.get("/world/a/position")[1] == patch.get("/world/b/position")[1] == approx(0.2, abs=1e-5)


def test_a_collision_is_reported_once_by_the_object_and_then_by_the_world():
    patch = Patch(BALL + "/world/prism/create floor 0.5 0 -0.06; /world/fixed/create f floor world")
    patch.send(
        "/world/floor/size 1 1 0.06; /world/collide 1; /world/a/collide 1; /world/gravity 0 0 -0.1", 1.5
    )
    speed = approx((2 * 0.1 * 0.02) ** 0.5, rel=0.02)
    assert patch.replies[:2] == [
        ("/world/a/collide", ("floor", speed)),
        ("/world/collide", ("a", "floor", speed)),
    ]
    patch.replies.clear()
    assert not patch.send("/world/floor/size 2 2 0.06", 0.3).replies


def test_fixed_objects_that_overlap_report_once_and_joined_ones_never():
    patch = Patch("/world/collide 1; /world/prism/create a; /world/prism/create b 0.005 0 0")
    patch.send("/world/fixed/create f a world; /world/fixed/create g world b")
    patch.send(
        "/world/prism/create c 1 0 0; /world/prism/create d 1.005 0 0; /world/ball/create h c d 1 0 0", 0.1
    )
    assert patch.replies == [("/world/collide", ("a", "b", 0))]


def test_an_object_fixed_to_an_unknown_name_stays_can_be_placed_and_is_freed_again():
    patch = Patch(BALL + "/world/fixed/create f a nope; /world/gravity 0 0 -1; /world/a/force 1 0 0").run(
        0.05
    )
    assert patch.send("/world/a/position 0.7 0 0", 0.05).get("/world/a/position") == approx([0.7, 0, 0])
    assert patch.session.stage.solids.motions["position_m"][0] == approx([0.7, 0, 0])
    assert patch.send("/world/f/destroy", 0.1).get("/world/a/velocity") == approx([0, 0, -0.1])
    assert patch.send("/world/clear").get("/world/gravity") == approx([0, 0, -1])


def test_the_stale_forms_of_the_examples_work():
    patch = Patch(BALL + "/world/hinge/create h a world 0 0 0 0 0 1; /world/h/response spring 0.001 0")
    patch.send(
        "/world/h/response/torque 0.001; /world/a/collide/get 1; /workspace/size 1 1 1; /graphics/enable 1",
        0.1,
    )
    assert patch.get("/world/h/force/magnitude") == approx(0.001 * patch.get("/world/h/angle"), rel=0.15)
    assert patch.get("/world/a/collide") == 1 and patch.get("/world/workspace/size") == approx([1, 1, 1])
    assert not patch.log


def test_stiffness_is_capped_by_the_world_and_the_device():
    patch = Patch(BALL + "/world/a/stiffness 5000")
    assert patch.get("/world/a/stiffness") == 1000
    assert patch.send("/world/stiffness 200; /world/a/stiffness 500").get("/world/a/stiffness") == 200


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("/world/a/raduis 1", "Did you mean /world/a/radius?"),
        ("/world/b/radius 1", "Create it first"),
        ("/world/a/position 1 2", "Send fff"),
        ("/world/a/force nan 0 0", "out of range"),
        ("/world/a/position 1e6 0 0", "too far"),
        ("/world/sphere/create a", "in use"),
        ("/world/hinge/create h a world 0 0 0 0 0 0", "axis is zero"),
        ("/world/free/create h a world", "Name two objects"),
        ("/world/a/friction/law bwo", 'Did you mean "bow"?'),
        ("/world/a/rotation 0 0 0 0 0 0 0 0 0", "no rotation"),
        ("/world/[a/mass 1", "not closed"),
    ],
)
def test_a_refusal_gives_the_cure(text, cure):
    assert cure in Patch(BALL).refusal(text)


def test_a_flood_of_faults_is_counted_and_hardly_logged():
    patch = Patch()
    patch.session.inbox.put([b"\1\2\3", message("/nope"), message("/error a b")] * 2000)
    assert (patch.get("/status/malformed"), patch.get("/status/rejected")) == (2000, 2000)
    assert len(patch.log) == 10 and len(patch.heard("/error")) == 200


def test_the_ten_thousand_and_first_object_is_refused():
    patch = Patch(";".join(f"/world/sphere/create s{n} {n} 0 0" for n in range(10_000)))
    assert "limit" in patch.refusal("/world/prism/create last")


def test_a_heap_of_objects_in_one_place_is_thinned_until_they_are_moved_apart():
    patch = Patch(";".join(f"/world/prism/create c{n}" for n in range(500))).run(0.01)
    world = patch.session.space.world
    assert (
        len(world.ghosts) == 468
        and len(world.contacts.new) <= 32 * 31 / 2
        and len(patch.heard("/error")) == 1
    )
    patch.send(
        ";".join(f"/world/c{n}/position {n // 2} 0 0" for n in range(500)) + ";/world/c499/collide 1", 0.02
    )
    assert not world.ghosts and patch.heard("/world/c499/collide")[0][0] == "c498"


def test_wild_messages_to_every_address_leave_everything_finite():
    rng, patch = random.Random(0), Patch()
    numbers = [0, 0, 1, 1, -1, 0.01, 0.1, 2, 1e-30, 1e-6, 1e4, -1e4, 1e9, float("nan"), float("inf")]
    slow = ("/addresses", "instrument", "mesh/", "material", "model", "image", "clear", "/I/")
    rows = [
        row for _, rows in sections() for row in rows if row[1] and not any(word in row[0] for word in slow)
    ]
    makers = [row for row in rows if row[0].endswith("create")]
    for _ in range(150):
        for address, takes, *_ in [*rng.sample(rows, 20), rng.choice(makers)]:
            types = takes.split(" or ")[0].replace("nothing", "").replace("+", "").replace("i", "f")
            arguments = [
                rng.choice("abcdef") if tag == "s" else rng.choice(numbers[:-2] * 9 + numbers)
                for tag in types
            ]
            patch.session.submit(
                address.replace("/N/", "/?/" if "destroy" not in address else "/a/").replace(
                    "/J/", "/[a-c]/"
                ),
                *arguments,
            )
        patch.run(0.01)
    session = patch.session
    assert not session.complaints.counts["faults"], [
        line for line in patch.heard("/error") if "failed" in line[1]
    ]
    assert all(np.isfinite(np.concatenate(body.state)).all() for body in session.space.bodies.values())
    assert np.isfinite(session.stage.loop.works.journal["force_n"]).all()


def test_every_address_is_listed_over_osc():
    listed = Patch(BALL + "/addresses").heard("/address")
    assert listed == [row for _, rows in sections() for row in rows]
    assert "/world/a/radius" in [row[0] for row in Patch(BALL + "/addresses a").heard("/address")]


def test_bodies_follow_dimple_s_trajectories(shared):
    for path in sorted((shared / "data/live/trajectories").glob("*.tsv")):
        wanted, patch = read_trajectories(path), Patch()
        patch.session.inbox.put(opening_of(read_trace(shared / f"data/live/traces/sh_{path.stem}.txt")))
        patch.send(";".join(f"/world/{name}/position/get 10" for name in wanted)).session.pump(3.0)
        found = {name: np.array(patch.heard(f"/world/{name}/position")) for name in wanted}
        assert share_of_travel(found, wanted) < 0.02, path.stem


@needs_assimp
def test_every_trace_of_dimple_gets_the_same_kinds_of_reply(shared, tmp_path):
    (work := tmp_path / "work/test").mkdir(parents=True)
    for folder in work, tmp_path / "test", work.parent:
        folder.mkdir(exist_ok=True)
        (folder / "cylinder.3ds").write_bytes((shared / "data/live/meshes/fels.3ds").read_bytes())
    traces = shared / "data/live/traces"
    for path in sorted(set(traces.glob("*.txt")) - set(traces.glob("*.replies.txt"))):
        patch, now_s = Patch(folders=[work.parent, tmp_path]), 0.0
        for time_s, *sent in read_trace(path):
            patch.run(min(time_s - now_s, 0.8)).session.inbox.put([encode(*sent)])
            now_s = time_s
        replies = path.with_suffix(".replies.txt")
        patch.run(2.0 if replies.exists() else 0.1)
        wanted = (
            {(address, types) for _, address, types, _ in read_trace(replies)} if replies.exists() else set()
        )
        found = {(address, types_of(arguments)) for address, arguments in patch.replies}
        assert wanted <= found, path.name
        assert {address for address, _ in found - wanted} <= _FIXES.get(path.stem, set()), (
            path.name,
            patch.log,
        )


_FIXES = {
    "pd_cuberoom": {"/error"},  # it gives some names twice
    "pd_marblebox": {"/error"},  # these three name pictures that are missing
    "pd_texture": {"/error"},
    "sh_texture": {"/error"},
    "pd_snake": {f"/world/hinge{n + 1}{n}/force/magnitude" for n in range(4)},
    "probe": {
        *("/error", "/world/c/position", "/world/h/response/torque"),
        # DIMPLE was traced without its window, which owns these.
        *(
            "/world/a/color",
            "/world/a/visible",
            "/world/a1/color",
            "/world/a1/visible",
            "/world/camera/position",
        ),
    },
}
