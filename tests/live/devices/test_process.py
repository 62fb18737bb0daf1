"""A driver in its own process. The test stands in for the loop, by writing forces to the mailbox."""

import math
import subprocess
import sys
from contextlib import closing

import pytest
from pytest import approx
from stand_ins import build, until
from stand_ins.haply import InverseService

from busk import BuskError
from busk.live.devices import device_names, open_device
from busk.live.devices.safety import Force


def pose(rig):
    return rig.mailbox.poses[rig.mailbox.counts["n_poses"][0] % len(rig.mailbox.poses)].copy()


def demand(rig, up_n=0.1):
    """Small enough to be let on at once."""
    rig.mailbox.forces["force_n"] = 0, 0, up_n
    rig.mailbox.counts["n_forces"] += 1


def test_hardware_moves_the_hand_and_loses_its_force_on_every_fault(tmp_path):
    library, bench = build("drd", tmp_path)
    with closing(open_device(f"forcedimension:{library}")) as rig:

        def push():
            until(lambda: bench["force"][2] > 0, lambda: demand(rig))

        rig.workspace.fit((1, 1, 1), 0.75)
        bench["position"] = 0, 0.01, 0
        until(lambda: pose(rig)["position_m"] == approx((1.1, 1, 1)), lambda: demand(rig))
        assert rig.limits.most_n_per_m == approx(500) and not rig.point((0, 0, 0))
        assert rig.force_state == Force.OFF and not bench["is_enabled"]
        rig.enable_force(True)
        push()
        until(lambda: not bench["force"].any())  # the loop has stalled
        push()
        until(lambda: not bench["force"].any(), lambda: demand(rig, math.nan))
        push()
        bench["position"][0] = math.nan
        until(lambda: not bench["force"].any(), lambda: demand(rig))
        bench["position"][0] = 0
        push()
    assert not (bench["force"].any() or bench["is_enabled"] or bench["is_open"])


def test_a_lost_connection_is_reported_and_made_again():
    service = InverseService()
    with closing(open_device(f"haply:{service.url}", has_force=True)) as rig:
        until(lambda: service.forces and service.forces[-1][2] > 0, lambda: demand(rig))
        service.close()
        until(lambda: rig.trouble)
        assert not pose(rig)["is_present"] and rig.force_state != Force.ON
        service = InverseService(port=service.port)
        until(lambda: service.forces and service.forces[-1][2] > 0, lambda: demand(rig))
        assert service.forces[0] == (0, 0, 0) and not rig.trouble
    until(lambda: service.forces[-1] == (0, 0, 0))
    service.close()


def test_the_force_ends_when_the_parent_is_killed(tmp_path):
    library, bench = build("drd", tmp_path)
    program = f"""
import time
from busk.live.devices import open_device
rig = open_device("falcon:{library}", has_force=True)
rig.mailbox.forces["force_n"] = 0.1
while not time.sleep(0.001):
    rig.mailbox.counts["n_forces"] += 1
"""
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        try:
            until(lambda: bench["force"].any())
        finally:
            parent.kill()
    until(lambda: not bench["is_open"])
    assert not (bench["force"].any() or bench["is_enabled"])


def test_another_package_adds_a_device(tmp_path, monkeypatch):
    (about := tmp_path / "wand-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: wand\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[busk.devices]\nwand = wand:Wand\n")
    (tmp_path / "wand.py").write_text("""
from busk import BuskError
from busk.live.devices import Ratings, Reading

class Wand:
    ratings = Ratings(most_n=1, most_n_per_m=123, most_n_s_per_m=1, radius_m=0.1)
    def __init__(self, address):
        print("a banner")
        if not address:
            raise BuskError("it needs a port.")
    def read(self):
        return Reading((0, 0, 0), buttons=4)
    push = relax = close = lambda *_: None
""")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "wand" in device_names()
    with pytest.raises(BuskError, match="--device wand: it needs a port"):
        open_device("wand")
    with closing(open_device("wand:COM3")) as rig:
        until(lambda: pose(rig)["buttons"] == 4)
        assert rig.limits.most_n_per_m == 123
