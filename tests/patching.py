"""Stand-ins for a user's patch: one inside the process on a simulated clock, and one over real UDP."""

import os
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pytest

from busk.live.osc.codec import bundle, decode, encode
from busk.live.session import Session

needs_assimp = pytest.mark.skipif(not find_spec("assimp_py"), reason="Assimp has no wheel for this Python")

PATIENCE_S = 300  # for a server that has to compile


def message(line):
    """As typed into Pd: `/world/a/position 1 2 3`, where every number is a float."""
    address, *words = shlex.split(line)
    arguments = [float(word) if _is_number(word) else word for word in words]
    return encode(address, "".join("s" if isinstance(a, str) else "f" for a in arguments), arguments)


def _is_number(word):
    try:
        float(word)
    except ValueError:
        return False
    return True


def messages(text):
    return [message(line) for line in text.replace(";", "\n").splitlines() if line.strip()]


def opened(packet):
    [[(address, arguments)]] = decode(packet).values()
    return address, arguments


def types_of(arguments):
    return "".join({str: "s", int: "i", float: "f"}[type(each)] for each in arguments)


def read_trace(path):
    """Rows of seconds, address, type tags and arguments."""
    rows = []
    for line in path.read_text().splitlines():
        time_s, address, tags, words = [*line.split("\t"), ""][:4]
        kinds = {"s": str, "i": int}
        arguments = [
            kinds.get(tag, float)(word) for tag, word in zip(tags[1:], shlex.split(words), strict=True)
        ]
        rows.append((float(time_s), address, tags[1:], arguments))
    return rows


def opening_of(trace):
    """The packets of a trace, up to its first pause."""
    return [encode(*row[1:]) for row in trace if row[0] < 0.5]


def read_trajectories(path):
    names = [column.removesuffix(".x") for column in path.read_text().split("\n")[0].split("\t")[1::3]]
    table = np.loadtxt(path, skiprows=1)[:, 1:]
    return {name: table[:, 3 * n : 3 * n + 3] for n, name in enumerate(names)}


def share_of_travel(found, wanted):
    """The worst error of any body, over the furthest that any goes from its first place."""
    error_m = max(np.linalg.norm(found[name] - path, axis=1).max() for name, path in wanted.items())
    return error_m / max(np.linalg.norm(path - path[0], axis=1).max() for path in wanted.values())


class Patch:
    def __init__(self, text="", **options):
        self.replies, self.log = [], []
        self.session = Session(
            outlets=[lambda p: self.replies.append(opened(p))], log=self.log.append, **options
        )
        self.send(text)

    def send(self, text, seconds=0.0):
        self.session.inbox.put(messages(text))
        self.session.simulate(seconds)
        return self

    def run(self, seconds):
        return self.send("", seconds)

    def get(self, address):
        self.send(f"{address}/get")
        replied, arguments = self.replies.pop()
        assert replied == address, arguments
        return arguments[0] if len(arguments) == 1 else np.array(arguments)

    def heard(self, address):
        return [arguments for replied, arguments in self.replies if replied == address]

    def refusal(self, text):
        self.replies.clear()
        [(_, why)] = self.send(text).heard("/error")
        self.replies.clear()
        return why


class Remote:
    """It binds the port that the server is told to reply to."""

    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(PATIENCE_S)
        self.port, self.server_port = self.socket.getsockname()[1], None

    def post(self, packet):
        self.socket.sendto(packet, ("127.0.0.1", self.server_port))

    def send(self, text):
        for packet in messages(text):
            self.post(packet)

    def receive(self):
        return opened(self.socket.recv(65536))

    def get(self, address):
        self.send(f"{address}/get")
        while (reply := self.receive())[0] != address:
            pass
        return reply[1]

    def follow(self, packets, names, n_steps):
        """Where each body is after each step, when the packets land together."""
        self.post(bundle([*packets, *(message(f"/world/{name}/position/get 10") for name in names)]))
        paths = {f"/world/{name}/position": [] for name in names}
        while min(map(len, paths.values())) < n_steps:
            address, arguments = self.receive()
            paths.get(address, []).append(arguments)
        self.send("/world/clear; /world/gravity 0 0 0")
        self.get("/status/objects")
        return {name: np.array(path[:n_steps]) for name, path in zip(names, paths.values(), strict=True)}


def launch(*flags, **options):
    command = [sys.executable, "-m", "busk", "live", "--audio", "none", "--view-port", "0", *map(str, flags)]
    environment = os.environ | {"BUSK_AUDIO_SYSTEMS": "none"}
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment, **options
    )


@contextmanager
def serving(*flags, **options):
    """A real `busk live`, and a patch that it replies to."""
    remote = Remote()
    with remote.socket, launch("--osc-port", 0, "--send-url", remote.port, *flags, **options) as process:
        try:
            ready = process.stdout.readline()
            assert ready.startswith("Ready"), process.stderr.read()
            remote.server_port, remote.process = int(ready.split(";")[0].rpartition(":")[2]), process
            yield remote
        finally:
            process.terminate()
