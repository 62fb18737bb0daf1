"""`busk live` as a real process, over real UDP."""

import itertools
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from patching import (
    PATIENCE_S,
    launch,
    message,
    opening_of,
    read_trace,
    read_trajectories,
    serving,
    share_of_travel,
)

from busk.api.live.session import Options, reply_urls

EXAMPLES = Path(__file__).parents[3] / "examples/pd"


@pytest.fixture(scope="module")
def remote():
    with serving() as remote:
        yield remote


def test_bodies_follow_dimple_s_trajectories(shared, remote):
    path = shared / "data/live/trajectories/gravity.tsv"
    wanted = {name: places[:100] for name, places in read_trajectories(path).items()}
    found = remote.follow(opening_of(read_trace(shared / "data/live/traces/sh_gravity.txt")), wanted, 100)
    assert share_of_travel(found, wanted) < 0.02


def test_a_thousand_cubes_in_one_burst_all_arrive(remote):
    for packet in [message(f"/world/prism/create c{n} {n} 0 0") for n in range(1000)]:
        remote.post(packet)
    assert remote.get("/status/objects") == (1000,)
    remote.send("/world/clear")


def test_a_port_in_use_gets_one_message(remote):
    second = launch("--osc-port", remote.server_port, "--send-url", remote.port)
    printed, complaint = second.communicate(timeout=PATIENCE_S)
    assert (second.returncode, printed, complaint.count("\n")) == (2, "", 1) and "is in use" in complaint


def test_replies_go_to_both_of_dimple_s_ports():
    assert reply_urls(Options(), 7774) == ["7778", "7775"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_with_the_force_at_zero_and_the_take_kept(number, tmp_path):
    with serving("--sim", "ph", "--device", "osc", "--record", tmp_path / "run.take") as remote:
        remote.send("/world/device/force/get 100000")
        remote.get("/status/steps")
        remote.process.send_signal(number)
        complaint = remote.process.communicate(timeout=PATIENCE_S)[1]
        assert remote.process.returncode == 128 + number and "Traceback" not in complaint
        assert remote.receive() == ("/world/device/force", (0, 0, 0)) and (tmp_path / "run.take").exists()


@pytest.mark.skipif(not shutil.which("pd"), reason="Pure Data is not installed")
@pytest.mark.parametrize("example", ["marble-box", "textured-surface", "bowed-string"])
def test_an_example_patch_hears_from_the_scene_that_it_makes(example, tmp_path):
    (tmp_path / "ear.pd").write_text(
        "#N canvas 0 0 99 99 12;\n#X obj 0 0 r heard;\n#X obj 0 30 moses 0.001;\n#X obj 0 60 print heard;\n"
        "#X connect 0 0 1 0;\n#X connect 1 1 2 0;\n"
    )
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        pd_port = probe.getsockname()[1]
    with serving("--sim", "ph", "--send-url", pd_port) as remote:
        # Without its loadbang, the patch never tries the usual ports.
        flags = ["-nogui", "-nosound", "-nomidi", "-noprefs", "-nrt", "-noloadbang", "-stderr"]
        files = ["-open", EXAMPLES / f"{example}.pd", "-open", tmp_path / "ear.pd"]
        command = ["pd", *flags, *files, "-send", f"busk-ports {remote.server_port} {pd_port}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as pd:
            (limit := threading.Timer(PATIENCE_S, pd.kill)).start()
            try:
                if example == "textured-surface":
                    stroke(remote)
                # On a busy machine, Pure Data also says that its socket had to wait.
                said = (line for line in pd.stderr if "netsend/netreceive: blocked" not in line)
                assert next(said, "").startswith("heard:")
            finally:
                limit.cancel(), pd.kill()
        assert remote.get("/status/rejected") == remote.get("/status/malformed") == (0,)


def stroke(remote):
    """One place for each reply, until a grain is felt."""
    remote.send("/world/cursor/position/get 2")
    for n in itertools.count():
        if remote.receive()[0] == "/world/slab/texture/impulse":
            return
        remote.send(f"/world/device/position {n % 300 / 2000} 0 {max(0.02 - n % 300 / 2000, 0.007)}")
