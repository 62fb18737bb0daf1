import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from busk import BuskError
from busk.live.devices import Ratings, open_device
from busk.live.devices.device import ZERO
from busk.live.devices.safety import Force, Guard
from busk.live.devices.workspace import SPACE, Lens, Workspace

RATINGS = Ratings(most_n=3.0, most_n_m=0.1, most_n_per_m=400.0, most_n_s_per_m=4.0, radius_m=0.05)


class Bench:
    def __init__(self):
        self.guard, self.ms, self.n_poses, self.n_forces = Guard(RATINGS), 0, 0, 0

    def run(self, n_ms, force_n, torque_n_m=ZERO, *, is_wanted=True, poses=1, forces=1):
        for _ in range(n_ms):
            self.ms, self.n_poses, self.n_forces = self.ms + 1, self.n_poses + poses, self.n_forces + forces
            counts = {"n_poses": self.n_poses, "n_forces": self.n_forces}
            out = self.guard.admit(self.ms / 1000, (force_n, torque_n_m), is_wanted=is_wanted, **counts)
        return out

    def armed(self):
        self.run(1100, ZERO)
        return self


def test_force_is_off_until_asked_for_then_waits_for_a_small_demand_and_ramps():
    bench = Bench()
    assert bench.run(50, ZERO, is_wanted=False) is None
    assert bench.run(500, (1, 0, 0)) is None and bench.guard.state == Force.WAITING
    assert bench.run(2, ZERO) is None and bench.run(50, (1, 0, 0)) is None  # a zero crossing is not calm
    bench.run(7, (0.1, 0, 0))
    assert [bench.run(250, (2, 0, 0))[0][0] for _ in range(5)] == approx([0.5, 1, 1.5, 2, 2], abs=0.01)
    assert bench.run(1, (2, 0, 0), is_wanted=False) is None


@given(st.lists(st.floats(), min_size=6, max_size=6))
def test_no_demand_gets_more_than_the_ratings_or_another_direction(demand):
    out = Bench().armed().run(1, demand[:3], demand[3:])
    assert out is not None or not math.hypot(*demand) < 1e300
    if out:
        assert math.hypot(*out[0]) <= 3 + 1e-9 and math.hypot(*out[1]) <= 0.1 + 1e-9
        assert np.cross(out[0], np.divide(demand[:3], math.hypot(*demand[:3]) or 1)) == approx(0, abs=1e-6)


@pytest.mark.parametrize("fault", ["nan", "device", "loop", "driver"])
def test_a_fault_drops_the_force_until_the_hand_is_free_again(fault):
    bench = Bench().armed()
    assert bench.run(15, (1, 0, 0), poses=0, forces=0)
    bench.run(1, (1, 0, 0))
    bench.ms += 30 * (fault == "driver")
    force_n = (math.nan if fault == "nan" else 1, 0, 0)
    assert bench.run(22, force_n, poses=fault != "device", forces=fault != "loop") is None
    assert bench.run(100, (1, 0, 0)) is None and bench.guard.n_drops == 1
    bench.run(7, ZERO)
    assert bench.run(1, (1, 0, 0))[0][0] < 0.01


def measured():
    space = np.zeros(1, SPACE)
    return Workspace(space, RATINGS, is_measured=True), Lens(space, 0.01)


def test_a_workspace_learns_the_travel_and_freezes():
    workspace, lens = measured()
    assert workspace.is_learning and lens.to_scene((0.1, 0.2, 0.3)) == ZERO
    assert lens.to_scene((0.2, 0.3, 0.4)) == approx((1, 1, 1))
    assert lens.to_device((20, 0, 0)) == approx((1, 0, 0))  # as DIMPLE's: divided by the scale
    workspace.freeze()
    assert lens.refresh() and lens.to_scene((0.25, 0.25, 0.35)) == approx((2, 0, 0))
    assert (*workspace.size_m, *workspace.center_m) == approx((0.1, 0.1, 0.1, 0.15, 0.25, 0.35))
    workspace.standard()
    assert lens.refresh() and lens.to_scene((0.1, 0.2, 0.3)) == (0.1, 0.2, 0.3)


@given(st.lists(st.floats(0.02, 3), min_size=3, max_size=3), st.none() | st.floats(0.01, 2))
def test_a_wall_at_the_scenes_limit_is_within_the_devices_and_conserves_energy(size_m, radius_m):
    workspace, lens = measured()
    workspace.resize(size_m) if radius_m is None else workspace.fit((1, 2, 3), radius_m)
    lens.refresh()
    stiffest = 0.0
    for normal in [*np.eye(3), np.array([2, -1, 2]) / 3]:
        depths_m = [normal @ np.subtract(lens.to_scene(axis), lens.to_scene(ZERO)) for axis in np.eye(3)]
        felt = np.array([lens.to_device(workspace.limits().most_n_per_m * d * normal) for d in depths_m])
        assert felt == approx(felt.T, abs=1e-6)
        stiffest = max(stiffest, np.linalg.eigvalsh(felt).max())
    assert stiffest == approx(RATINGS.most_n_per_m, rel=1e-6)


@pytest.mark.parametrize("size_m", [(0, 1, 1), (1, -1, 1), (1, 1, math.nan), (math.inf, 1, 1)])
def test_a_size_that_is_none_changes_nothing(size_m):
    workspace, _ = measured()
    with pytest.raises(BuskError, match="size"):
        workspace.resize(size_m)
    assert workspace.is_learning


def test_a_device_over_osc_is_scaled_smoothed_and_guarded():
    rig = open_device("osc", has_force=True)
    mail, sent = rig.mailbox, []
    rig.workspace.fit((5, 5, 5), 3)  # its travel is not known, so it stays in the scene's metres
    assert rig.move((0.1, 0, 0)) and not rig.move((math.nan, 0, 0))
    assert (*mail.poses[1]["position_m"], mail.poses[1]["smoothing_s"]) == (0.1, 0, 0, 0)
    rig.workspace.resize((0.2, 0.2, 0.2))
    for ms in range(0, 1700, 10):
        mail.counts["n_forces"], mail.forces["force_n"] = ms + 1, (0, 0, 20.0 * (ms > 50))
        if ms < 1500:
            rig.move((0.05, 0, 0))
        sent.append(rig.force(ms / 1000)[0][2])
    pose = mail.poses[mail.counts["n_poses"][0] % len(mail.poses)]
    assert (pose["position_m"][0], pose["smoothing_s"]) == approx((0.5, 0.02))
    assert (sent[0], sent[52], sent[149], sent[-1]) == approx((0, 1, 2, 0), abs=0.03)


def test_an_unknown_device_is_refused_with_the_choices():
    with pytest.raises(BuskError, match='Did you mean "haply"'):
        open_device("haptly")
