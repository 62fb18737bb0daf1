"""`busk batch`, as a user runs it."""

import errno
import json
import socket
import sys
from pathlib import Path

import msgspec
import pytest
from batching import batch, cluster, outputs, results, start, wait_for_a_file

import busk
from busk.api.stored.parcel import Parcel
from busk.batch.finding import Names, find
from busk.batch.job import Job, Outcome, work
from busk.batch.ledger import Entry, Ledger
from busk.batch.sweep import GROUPS, Draw, check_vary
from busk.export.midi import MidiNote, MidiTrack, midi_bytes
from busk.scene.load import load_scene

QUICK = ("--lead-in", "0.2")


def write(folder, name, pitch=38, n_notes=1):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("time_s,pitch\n" + "".join(f"{n / 2},{pitch}\n" for n in range(n_notes)))


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    """A folder of six, and the files that playing each alone gives."""
    folder = tmp_path_factory.mktemp("songs")
    (folder / "alone").mkdir()
    for number, pitch in enumerate((36, 38, 42, 45, 48, 51)):
        write(folder, f"in/{number}.csv", pitch, n_notes=4)
        take = busk.play(folder / f"in/{number}.csv", lead_in_s=0.2)
        take.save(folder / f"alone/{number}.wav", folder / f"alone/{number}.csv")
    return folder / "in", outputs(folder / "alone")


def test_it_keeps_subfolders_tells_names_apart_and_goes_past_a_bad_file(tmp_path):
    for name, pitch in (("one/a.csv", 36), ("one/deep/é a.csv", 38), ("two/A.txt", 42)):
        write(tmp_path, name, pitch)
    (tmp_path / "one/bad.mid").write_bytes(b"MThd\0\0")
    (tmp_path / "one/index.csv").write_text("file,style\n")
    status, said = batch("one", "two/*.txt", "-o", "out", "--workers", 1, "--stems", *QUICK, cwd=tmp_path)
    assert status == 2 and "busk: one/bad.mid" in said and "Skipped one/index.csv" in said
    found = results(tmp_path / "out")
    assert {name: each["status"] for name, each in found.items()} == {
        "a": "done",
        "A-2": "done",
        "deep/é a": "done",
        "bad": "failed",
    }
    assert ",42," in (tmp_path / "out/A-2.csv").read_text() and (tmp_path / "out/a-stems/kick.wav").exists()
    assert set(outputs(tmp_path / "out")) == {file for each in found.values() for file in each["files"]}
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["versions"]["busk"] == busk.__version__ and manifest["settings"]["lead_in_s"] == 0.2

    # Only what is new, changed or lost is played again, and a newcomer takes nobody's name.
    write(tmp_path, "new/a.csv", 45)
    write(tmp_path, "two/A.txt", 51)
    (tmp_path / "one/bad.mid").unlink()
    status, said = batch("new", "one", "two", "-o", "out", "--workers", 1, "--stems", *QUICK, cwd=tmp_path)
    assert status == 0 and "2 played, 2 done before" in said
    assert [
        f",{p}," in (tmp_path / f"out/{n}.csv").read_text() for n, p in (("a", 36), ("A-2", 51), ("a-3", 45))
    ] == [True] * 3


def test_it_carries_on_after_being_killed_and_two_workers_change_no_byte(songs, tmp_path, monkeypatch):
    folder, alone = songs
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    process = start(folder, "-o", "out", "--workers", 1, *QUICK, cwd=tmp_path)
    first = wait_for_a_file(process).split()[-1]
    process.kill()
    process.communicate()  # which also waits for its worker to let go of the pipe
    written = (tmp_path / f"out/{first}.wav").stat().st_mtime_ns
    status, said = batch(folder, "-o", "out", "--workers", 2, *QUICK, cwd=tmp_path)
    assert status == 0 and "done before" in said and "played" in said
    assert (tmp_path / f"out/{first}.wav").stat().st_mtime_ns == written
    assert not list((tmp_path / "tmp").rglob("*.csv"))
    assert outputs(tmp_path / "out") == alone


def test_a_cluster_does_every_file_once_though_a_worker_is_killed(songs, tmp_path):
    folder, alone = songs
    with cluster(tmp_path / "cluster", 2) as (address, scheduler, workers):
        process = start(folder, "-o", "out", "--scheduler", address, *QUICK, cwd=tmp_path)
        wait_for_a_file(process)
        workers[0].kill()
        said = process.communicate()[1]
        assert process.returncode == 0 and "6 played" in said and "Traceback" not in said
        assert outputs(tmp_path / "out") == alone
        assert len((tmp_path / "out/.busk-batch/journal.jsonl").read_text().strip().splitlines()) == 6

        process = start(folder, "-o", "more", "--scheduler", address, "--sweep", 20, *QUICK, cwd=tmp_path)
        wait_for_a_file(process)
        scheduler.kill()
        said = process.communicate()[1]
    assert process.returncode == 2 and "the scheduler has gone" in said and "Traceback" not in said
    done = results(tmp_path / "more")
    assert done and set(outputs(tmp_path / "more")) == {
        file for each in done.values() for file in each["files"]
    }


def test_no_scheduler_and_no_dask_are_one_message_each(monkeypatch):
    from busk.batch import cluster

    monkeypatch.setattr(cluster, "_PATIENCE_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        crew = cluster.Cluster(f"tcp://127.0.0.1:{deaf.getsockname()[1]}", print)
        with pytest.raises(busk.BuskError, match="no Dask scheduler answers"), crew:
            pass
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(busk.BuskError, match=r"busk\[cluster\]"):
        cluster.Cluster("tcp://127.0.0.1:1", print)


def test_a_sweep_s_manifest_says_how_to_make_each_take_again(tmp_path):
    write(tmp_path, "a.csv")
    assert (
        batch("a.csv", "-o", "out", "--sweep", 2, "--seed", 7, "--workers", 1, *QUICK, cwd=tmp_path)[0] == 0
    )
    made, drawn = outputs(tmp_path / "out"), results(tmp_path / "out")["a-002"]["drawn"]
    assert made["a-001.wav"] != made["a-002.wav"]
    assert {"snare.position_m", "snare.tension_n_per_m", "drummer.height_m", "listener.room"} <= drawn.keys()
    take = busk.play(tmp_path / "a.csv", lead_in_s=0.2, overrides=drawn)
    take.save(tmp_path / "again.wav")
    assert (tmp_path / "again.wav").read_bytes() == made["a-002.wav"] and take.report["notes"]["played"] == 1


def test_a_sweep_varies_the_players_that_a_band_is_given(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi_bytes([MidiTrack(name="a", notes=[MidiNote(0, 0.1, 38, 90)])]))
    flags = "--on", "band", "--sweep", 1, "--format", "csv", "--workers", 1
    assert batch("a.mid", "-o", "out", *flags, *QUICK, cwd=tmp_path)[0] == 0
    assert {"snare.position_m", "drummer.height_m"} <= results(tmp_path / "out")["a-001"]["drawn"].keys()


def test_a_file_whose_name_is_taken_or_too_long_fails_alone_and_whole(tmp_path):
    def entered(ledger, name, *suffixes):
        folder = ledger.scratch()
        for suffix in suffixes:
            (folder / f"take{suffix}").write_text(name)
        entry = Entry(name=name, source=name, real_path=name, family=name, outcome=Outcome())
        return ledger.enter(entry, folder).outcome.error

    with Ledger(tmp_path) as ledger:
        assert not entered(ledger, "a", ".joints.csv")
    with Ledger(tmp_path) as ledger:
        assert "Rename one" in entered(ledger, "a.joints", ".bvh", ".csv")
        assert "Shorten the name" in entered(ledger, "x" * 250, ".csv", ".musicxml")
        assert not entered(ledger, "a", ".joints.csv")
    assert outputs(tmp_path) == {"a.joints.csv": b"a"}


def test_a_full_temporary_folder_is_known_for_a_full_disk(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    job = Job(parcel=Parcel(name="a.csv", source=b"time_s,pitch\n0,38\n", scene=None), formats=(".csv",))
    outcome = json.loads(work(msgspec.msgpack.encode(job), str(tmp_path)))
    assert outcome["is_disk_full"] and "No space left" in outcome["error"]


def test_a_draw_depends_on_its_seed_and_its_name_alone():
    def draw(seed, name, *vary):
        return Draw(seed=seed, name=name, vary=vary).overrides(load_scene("kit"), 0)

    own = draw(1, "a", "tom*.tension_n_per_m=1000:2000", "drummer.grip=matched|traditional")
    assert len(own) == 4 and all(1000 <= own[f"tom{n}.tension_n_per_m"] <= 2000 for n in (1, 2, 3))
    assert draw(1, "a", "body").items() <= draw(1, "a", *GROUPS).items()
    assert draw(2, "a", "body") != draw(1, "a", "body") != draw(1, "b", "body")


@pytest.mark.parametrize("what", ["bodies", "snare=1:2", "snare.gain_db=3", "snare.gain_db=a:b", "a.b=1:2:3"])
def test_a_bad_vary_is_refused(what):
    with pytest.raises(busk.BuskError, match="--vary"):
        check_vary(what)


def test_an_input_is_never_written_over(tmp_path):
    write(tmp_path, "in/a.csv")
    status, said = batch("in", "-o", "in", cwd=tmp_path)
    assert status == 2 and "also an input" in said and (tmp_path / "in/a.csv").read_text().endswith("38\n")


def test_the_output_folder_is_not_searched_and_nothing_is_called_the_manifest(tmp_path):
    for name in ("manifest.csv", "out/old.csv", ".hidden/a.csv"):
        write(tmp_path, name)
    (only,) = find([str(tmp_path), str(tmp_path / "**/*.csv")], Path(tmp_path / "out")).sources
    assert Names({}).of(only) == "manifest-2"
