"""What it costs to be refused: each limit, just past it, through the command.

    python benchmarks/limits.py [WORD...]

With words, only the cases whose names have one; "live" is those that go to `busk live`. Each must be
refused with a message that names its limit, within 5 s of CPU time and 500 MB. It needs Linux.
"""

import io
import json
import multiprocessing
import os
import struct
import subprocess
import sys
import tempfile
import zipfile
from itertools import chain
from pathlib import Path

MOST_CPU_S, MOST_MB = 5, 500
OVER_BYTES, OVER, TOO_DEEP, TOO_LONG_S = 64 * 2**20 + 1, 1_000_001, 101, 3 * 3600 + 1
PLAN, MODEL = "plan {} -o out.csv", "model {} -o out.wav"
FIGURE = "play --to 1 --figure {} -o out.glb"
MEMBRANE = "membrane a tension_n_per_m=1000 density_kg_per_m2=1 size_m=[1, 1] masses=[1001, 1000]"
NOTE = "<note><unpitched/><duration>1</duration></note>"
PATTERN, VRML = 'format = "busk pattern"\nversion = 1\n', "#VRML V2.0 utf8\n"


def midi(n_notes, ticks):
    """A tick is a millisecond."""
    track = b"\0\x99\x26\x40" + bytes([ticks, 38, 0, 0, 38, 64]) * (n_notes - 1) + b"\0\xff\x2f\0"
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 500, b"MTrk", len(track)) + track


def table(n_notes, apart_s):
    return "time_s,pitch\n" + "".join(f"{n * apart_s:.3f},38\n" for n in range(n_notes))


def musicxml(bar, n_bars=1):
    first = '<attributes><divisions>4</divisions></attributes><sound tempo="120"/>'
    bars = f"<measure>{first}{bar}</measure>" + f"<measure>{bar}</measure>" * (n_bars - 1)
    return f'<score-partwise><part id="P">{bars}</part></score-partwise>'


def long_and_dense():
    """Nearly a million notes, in bars of two seconds that end just past the limit."""
    return musicxml(NOTE * 180, TOO_LONG_S // 2 + 1).replace("<divisions>4", "<divisions>45")


def zipped(text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.musicxml", text)
    return file.getvalue()


def tab(n_bars, bpm):
    return f"Tempo: {bpm}\n" + "HH|xxxxxxxxxxxxxxxx|\nSD|oooooooooooooooo|\n\n" * n_bars


def nested(start, end, inside=""):
    return start * TOO_DEEP + inside + end * TOO_DEEP


def parts():
    levels = "".join(f"model m{n + 1}\npart inner m{n}\nend\n" for n in range(TOO_DEEP))
    return f"busk model 1\nmodel m0\nmass a mass_kg=1\nend\n{levels}part outer m{TOO_DEEP}\n"


def gltf(**tables):
    return json.dumps({"asset": {"version": "2.0"}, **tables})


def large_figure():
    points = {"componentType": 5126, "type": "VEC3", "count": 3 * OVER}
    mesh = {"primitives": [{"attributes": {"POSITION": 0}}]}
    return gltf(nodes=[{"mesh": 0}], meshes=[mesh], accessors=[points])


def large_3ds():
    """An object holds 65,535 triangles at most."""

    def chunk(kind, content):
        return struct.pack("<HI", kind, 6 + len(content)) + content

    corners = chunk(0x4110, struct.pack("<H9f", 3, 0, 0, 0, 1, 0, 0, 0, 1, 0))
    faces = chunk(0x4120, struct.pack("<H", 62_501) + struct.pack("<4H", 0, 1, 2, 0) * 62_501)
    objects = (chunk(0x4000, b"a%d\0" % n + chunk(0x4100, corners + faces)) for n in range(16))
    return chunk(0x4D4D, chunk(0x3D3D, b"".join(objects)))


def deep_figure():
    return gltf(nodes=[*({"children": [n + 1]} for n in range(TOO_DEEP)), {}])


def deep_x3d():
    joints = nested("<HAnimJoint>", "</HAnimJoint>")
    return f"<X3D><Scene><HAnimHumanoid>{joints}</HAnimHumanoid></Scene></X3D>"


def deep_song():
    return f"<song><patternList/>{nested('<a>', '</a>')}</song>"


# Each has its file's suffix, its command, what its message must say, and what makes the file.
CASES = {
    "64 MB: MIDI": ("mid", PLAN, "64 MB", lambda: midi(1, 1).ljust(OVER_BYTES, b"\0")),
    "64 MB: MusicXML, unzipped": ("mxl", PLAN, "64 MB", lambda: zipped(musicxml(NOTE).ljust(OVER_BYTES))),
    "notes: MIDI": ("mid", PLAN, "1,000,000", lambda: midi(OVER, 10)),
    "notes: table": ("csv", PLAN, "1,000,000", lambda: table(OVER, 0.01)),
    "notes: MusicXML": ("xml", PLAN, "1,000,000", lambda: musicxml(NOTE * 101, OVER // 101)),
    "notes: tab": ("txt", PLAN, "limit", lambda: tab(OVER // 32 + 1, 400)),
    "hours: MIDI": ("mid", PLAN, "hours", lambda: midi(990_000, 11)),
    "hours: table": ("csv", PLAN, "hours", lambda: table(TOO_LONG_S * 8 + 1, 0.125)),
    "hours: MusicXML": ("xml", PLAN, "hours", lambda: musicxml(NOTE * 16, TOO_LONG_S // 2 + 1)),
    "hours and many notes: table": ("csv", PLAN, "hours", lambda: table(990_000, TOO_LONG_S / 989_999)),
    "hours and many notes: MusicXML": ("xml", PLAN, "hours", long_and_dense),
    "hours: tab": ("txt", PLAN, "hours", lambda: tab(TOO_LONG_S // 2 + 1, 120)),
    "points: model": ("model", MODEL, "1,000,000", lambda: f"busk model 1\n{MEMBRANE}\n"),
    "points: .mdl": ("mdl", MODEL, "1,000,000", lambda: f"@a string {OVER} 1 0.1 0 0\n"),
    "triangles: glTF figure": ("gltf", FIGURE, "1,000,000", large_figure),
    "elements: Hydrogen": ("h2song", PLAN, "500,000", lambda: f"<song><bpm/>{'<note/>' * OVER}</song>"),
    "nesting: MusicXML": ("xml", PLAN, "100 deep", lambda: musicxml(nested("<a>", "</a>"))),
    "nesting: Hydrogen": ("h2song", PLAN, "100 deep", deep_song),
    "nesting: a model's parts": ("model", MODEL, "100", parts),
    "nesting: a model's expression": (
        "model", MODEL, "100 deep", lambda: f"busk model 1\nmass a mass_kg={nested('(', ')', '1')}\n"
    ),
    "nesting: scene": ("toml", "play --on {}", "100 deep", lambda: f"version = 1\na = {nested('[', ']')}"),
    "nesting: glTF figure": ("gltf", FIGURE, "100 deep", deep_figure),
    "nesting: glTF's JSON": ("gltf", FIGURE, "100 deep", lambda: gltf(extras=json.loads(nested("[", "]")))),
    "nesting: a million deep in JSON": ("gltf", FIGURE, "100 deep", lambda: '{"a":' + "[" * OVER),
    "nesting: pattern": ("pattern", PLAN, "100 deep", lambda: f"{PATTERN}a = {nested('[', ']')}"),
    "nesting: a million deep in TOML": ("pattern", PLAN, "100 deep", lambda: f"{PATTERN}a = {'[' * OVER}"),
    "nesting: VRML figure": ("wrl", FIGURE, "100 deep", lambda: VRML + nested("Group { children [", "] }")),
    "nesting: a million deep in VRML": ("wrl", FIGURE, "100 deep", lambda: VRML + "Group{children[" * OVER),
    "nesting: X3D figure": ("x3d", FIGURE, "100 deep", deep_x3d),
}  # fmt: skip


def write(path, make):
    content = make()
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def refusal(path, command):
    """Its exit status, its message, its CPU time and its peak memory."""
    words = [sys.executable, "-m", "busk", *command.format(path.name).split()]
    with subprocess.Popen(words, cwd=path.parent, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        said = run.stderr.read().decode(errors="replace").strip()
        _, status, used = os.wait4(run.pid, 0)
    return os.waitstatus_to_exitcode(status), said, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def file_cases(is_wanted):
    for name, (suffix, command, wanted, make) in CASES.items():
        if not is_wanted(name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"over.{suffix}")
            # In a process of its own, since a command's peak starts from that of the process that starts it.
            (writer := multiprocessing.get_context("fork").Process(target=write, args=(path, make))).start()
            writer.join()
            status, said, cpu_s, peak_mb = refusal(path, command)
        yield name, status == 2 and wanted in said, said, cpu_s, peak_mb


def server_use(remote):
    """Its CPU time, with that of its finished children, and its peak memory."""
    own = Path("/proc", str(remote.process.pid))
    ticks = sum(map(int, (own / "stat").read_bytes().rpartition(b")")[2].split()[11:15]))
    peak_kb = int((own / "status").read_bytes().partition(b"VmHWM:")[2].split()[0])
    return ticks / os.sysconf("SC_CLK_TCK"), peak_kb / 1024


def live_refusal(remote, packet, wanted):
    before_s, _ = server_use(remote)
    remote.post(packet)
    while (reply := remote.receive())[0] != "/error":
        pass
    after_s, peak_mb = server_use(remote)
    return wanted in reply[1][1], reply[1][1], after_s - before_s, peak_mb


def live_cases():
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    from patching import bundle, message, serving  # only now, since it makes this process larger

    with tempfile.TemporaryDirectory() as folder, serving(cwd=folder) as remote:
        packet = message("/world/gravity 0 0 0")
        for _ in range(TOO_DEEP):
            packet = bundle([packet])
        yield "live nesting: OSC bundles", *live_refusal(remote, packet, "100 deep")
        corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
        write(Path(folder, "over.obj"), lambda: corners + "f 1 2 3 4\n" * (OVER // 2 + 1))
        write(Path(folder, "over.stl"), lambda: struct.pack("<80xI", OVER) + bytes(50 * OVER))
        write(Path(folder, "over.3ds"), large_3ds)
        for suffix in ("obj", "stl", "3ds"):
            packet = message(f"/world/mesh/create a over.{suffix}")
            yield f"live triangles: .{suffix}", *live_refusal(remote, packet, "1,000,000")
        for row in range(100):
            remote.post(bundle(message(f"/world/sphere/create s{row}_{n} {row} {n} 0") for n in range(100)))
            remote.get("/status/objects")
        yield "live objects", *live_refusal(remote, message("/world/sphere/create more"), "10,000")


def main():
    def is_wanted(name):
        return not sys.argv[1:] or any(word in name for word in sys.argv[1:])

    faults = []
    print("| Limit and format | CPU, s | Peak, MB |\n|---|---|---|")
    for name, is_clear, said, cpu_s, peak_mb in chain(
        file_cases(is_wanted), live_cases() if is_wanted("live") else ()
    ):
        print(f"| {name} | {cpu_s:.1f} | {peak_mb:.0f} |", flush=True)
        if not is_clear or cpu_s > MOST_CPU_S or peak_mb > MOST_MB:
            faults.append(f"{name}: {cpu_s:.1f} s, {peak_mb:.0f} MB: {said[-300:]}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
