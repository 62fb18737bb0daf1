import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import soundfile
from midi_files import hits, midi_file

from busk.api import making
from busk.api.outputs import PLAN_FORMATS, TAKE_FORMATS
from busk.cli import main

GROOVE = midi_file(hits(36, 42, 38, 42))
FILES = {
    "my gröove.mid": GROOVE,
    "empty.mid": b"",
    "cut.mid": GROOVE[:-9],
    "sound.mid": b"RIFF\0\0\0\0WAVEfmt ",
    "year.mid": midi_file(hits(36, 36, gap=2 * 365 * 86_400), division=1),
    "table.csv": b"time_s,pitch\n0,38\n1000,38\n",
    "nan.csv": b"time_s,pitch\nnan,38\n",
    "year.csv": b"time_s,pitch\n31536000,38\n",
    "limb.csv": b"time_s,pitch,limb\n0,38,elbow\n",
    "key.toml": b'version = 1\n[pieces.snare]\nkind = "snare"\ntilt = 3\n',
    "old.wav": b"precious",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)


@pytest.fixture
def busk(monkeypatch, capsys):
    """Runs a command, and gives its exit status and what it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["busk", *arguments])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


def changed_files():
    return {path.name for path in Path().iterdir() if FILES.get(path.name) != path.read_bytes()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("play absent.mid", "absent.mid: there is no such file"),
        ("play .", "it is a folder"),
        ("play empty.mid", "empty.mid: the file is empty"),
        ("play cut.mid", f"cut.mid, byte {len(GROOVE) - 9}: the file is cut off"),
        ("play sound.mid", "sound.mid: this is a sound recording"),
        ("play year.mid", "8,760.0 hours"),
        ("play nan.csv", 'nan.csv, line 2: time_s is "nan"'),
        ("play year.csv", 'year.csv, line 2: time_s is "31536000"'),
        ("play limb.csv", 'limb.csv, line 2: there is no limb "elbow"'),
        ("play --on key.toml", 'key.toml: snare has no parameter "tilt". Did you mean "tilt_deg"?'),
        ("play --on cut.mid", "cut.mid: this is a score, not a scene"),
        ("play --on limb.csv", "limb.csv: not a TOML scene"),
        ("play --on old.wav", "old.wav: this output is also an input"),
        ("play --on banjo", 'no scene "banjo"'),
        ("play --set snare.tilt_deg", "there is no value"),
        ("play --set snare.tilt_deg=nan", 'snare.tilt_deg is "nan"'),
        ("play --speed 0", "--speed is 0"),
        ("play --speed 0,5", "decimal point: 0.5"),
        ("play --speed 50%", "such as 0.5"),
        ("play --from 0:30", "in seconds: 30."),
        ("play --to 1:02:03.5", "in seconds: 3723.5."),
        ("play --lead-in 1s", "plain seconds"),
        ("play --speed nan", "--speed is nan"),
        ("play table.csv --speed 0.05", "it would last 5.6 hours"),
        ("play --lead-in -1", "--lead-in is -1"),
        ("play --from 5 --to 4", "not after --from"),
        ("play --from 500", "no note lies between"),
        ("play --motion fast", "physical, kinematic"),
        ("play --drum-map yamaha", "gm, roland"),
        ("play --figure me.wrl", "me.wrl: there is no such file"),
        ("play -o x.avi", "x.avi: busk does not write .avi"),
        ("play -o x", "no extension"),
        ("play -o absent/x.wav", "there is no folder absent"),
        (f"play -o {'x' * 300}.wav", "Shorten the name"),
        ("play table.csv -o ./table.csv", "also an input"),
        ("plan table.csv", "old.wav: a .wav file needs a simulation"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_one_message_before_any_work_and_harms_nothing(busk, monkeypatch, command, message):
    monkeypatch.setattr(
        "busk.api.performing.perform.start_performance", lambda *_, **__: pytest.fail("it began to simulate")
    )
    status, out, err = busk(*command.split(), "-o", "old.wav")
    assert (status, out, err.count("\n"), changed_files()) == (2, "", 1, set())
    assert message in err


def test_plan_prints_a_table_and_counts_on_standard_error(busk):
    status, out, err = busk("plan", "my gröove.mid", "--set", "snare.position_m=0,3,0.7")
    assert (status, changed_files()) == (0, set())
    assert out.splitlines()[1].split() == ["0.000", "36", "100", "RF", "kick_center", "played"]
    assert "bar 1 beat 2: snare_center is out of reach" in err
    assert "4 notes: 3 played, 1 unplayable." in err


def test_play_writes_three_files_and_never_over_the_last(busk):
    for _ in range(2):
        assert busk("play", "my gröove.mid")[0] == 0
    assert changed_files() == {f"my gröove{n}.{kind}" for n in ("", "-2") for kind in ("html", "wav", "glb")}


def test_the_extension_chooses_the_format(busk):
    assert busk("play", "--to", "1", "-o", "x.FLAC", "-o", "old.wav", "-o", "x.csv", "-o", "x.json")[0] == 0
    report = json.loads(Path("x.json").read_text())
    rows = list(csv.DictReader(Path("x.csv").read_text().splitlines()))
    assert len(rows) == report["notes"]["played"] > 0
    assert all(float(row["miss_m"]) < 0.05 for row in rows)
    for name, container in (("x.FLAC", "FLAC"), ("old.wav", "WAV")):
        sound = soundfile.info(name)
        assert (sound.format, sound.subtype, sound.duration) == (container, "PCM_24", report["duration_s"])


def test_ctrl_c_while_playing_harms_nothing(busk, monkeypatch, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    monkeypatch.setattr(making, "measure", lambda *_: signal.raise_signal(signal.SIGINT))
    status, _, err = busk("play", "my gröove.mid", "-o", "old.wav")
    assert (status, "Traceback" in err, changed_files()) == (130, False, set())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped_while_writing_harms_nothing(stop):
    Path("old.csv").write_bytes(b"precious")
    slow_disk = "import os, time, busk.cli; os.fsync = lambda _: time.sleep(60); busk.cli.main()"
    command = [sys.executable, "-c", slow_disk, "plan", "table.csv", "-o", "old.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        while process.poll() is None and not is_writing():
            time.sleep(0.02)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, changed_files()) == (128 + stop, {"old.csv"})
    assert Path("old.csv").read_bytes() == b"precious"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_disk_under_the_printed_table_is_one_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "busk", "plan", "table.csv"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2 and done.stderr.endswith("Free some space.\n")


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit ignoring it


def is_writing():
    with suppress(FileNotFoundError):  # the empty draft that tries the folder comes and goes
        return any(path.stat().st_size for path in Path().glob(".busk-*"))


def test_every_name_that_list_shows_can_be_set(busk):
    status, out, _ = busk("list")
    settings = [word for word in out.split() if "=" in word]
    assert (status, "snare_center" in out, len(settings) > 100) == (0, True, True)
    assert busk("list", *(f"--set={setting}" for setting in settings)) == (0, out, "")


def test_the_kit_can_be_had_as_a_file_and_played_on(busk):
    assert busk("list", "kit", "--set", "drummer.setup=left", "-o", "my.toml")[0] == 0
    assert "LF    kick_center" in busk("plan", "my gröove.mid", "--on", "my.toml")[1]


def test_list_keeps_an_edited_file_and_takes_on(busk):
    assert [busk("list", "-o", "my.toml")[0] for _ in range(2)] == [0, 0]
    edited = Path("my.toml").read_text().replace("tom3", "floor")
    Path("my.toml").write_text(edited)
    status, _, err = busk("list", "kit", "-o", "my.toml")
    assert (status, "other content" in err, Path("my.toml").read_text()) == (2, True, edited)
    assert "floor_center" in busk("list", "--on", "my.toml")[1]
    assert busk("list", "kit", "--on", "my.toml")[0] == 2


def test_an_output_given_twice_is_named_once(busk):
    assert busk("plan", "table.csv", "-o", "x.csv", "-o", str(Path("x.csv").absolute()))[2].endswith(
        "Wrote x.csv\n"
    )


def test_several_players_are_told_apart_and_found_by_name(busk):
    snare = 'kind = "snare"\nposition_m = [0, 0.5, 0.7]\n'
    Path("two.toml").write_text(
        'version = 1\n[players.al]\npart = "cy"\n[players.bo]\nposition_m = [2, 0, 0]\n'
        f'[players.cy]\nposition_m = [4, 0, 0]\n[pieces.a]\n{snare}[pieces.b]\n{snare}player = "bo"'
    )
    Path("two.csv").write_text("time_s,pitch,part,player\n0,38,Bo,\n1,38,cy,\n2,38,x,bo\n")
    _, out, err = busk("plan", "two.csv", "--on", "two.toml")
    assert [line.split()[3] for line in out.splitlines()] == ["player", "bo", "al", "al"]
    assert 'player column is not obeyed: at 2.000 s "bo" goes to al.' in err


def test_the_doctor_finds_a_cache_that_cannot_be_written(busk, monkeypatch):
    assert busk("doctor")[0] == 0
    monkeypatch.setenv("BUSK_CACHE_DIR", "old.wav/cache")
    status, out, _ = busk("doctor")
    assert (status, out.count("FAILED"), "BUSK_CACHE_DIR" in out) == (1, 1, True)


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "busk", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported and not imported & {"numpy", "numba", "mujoco", "msgspec"}
    assert all(name in done.stdout for name in ("play", "plan", "list", "doctor"))


@pytest.mark.parametrize(("command", "formats"), [("plan", PLAN_FORMATS), ("play", TAKE_FORMATS)])
def test_help_names_every_format_that_is_written(busk, command, formats):
    assert set(formats) <= set(busk(command, "--help")[1].replace(",", " ").replace(";", " ").split())
