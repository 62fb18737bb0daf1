"""Recording a live run, and playing it again."""

import json
import time

import msgspec
import numpy as np
import pytest
from glb_reader import Glb
from living import holding, move, rms
from patching import serving

import busk
from busk.engine.live.edits import PutSolid, RemoveSolids, SetParameter, Step
from busk.live import take_format
from busk.live.instruments.sources import put_instrument
from busk.live.notes import Prompter
from busk.live.stage import Stage
from busk.live.take_writer import Recorder
from busk.rigid.solids import MOTION, Box, Part, Solid


def placed(z_m):
    return Step(step_s=0.0, motions=np.array([(3, (0.5, 0, z_m), (0, 0, 0, 1), 0, 0)], MOTION).tobytes())


def shaking(t):
    return 0, 0, 0.05 * np.sin(2 * np.pi * 5 * t)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A second of maracas, with a parameter changed and a box that comes, moves and goes."""
    path = tmp_path_factory.mktemp("take") / "run.take"
    recorder = Recorder(path)
    stage = holding("maracas", stage=Stage(witnesses=[recorder.witness]), overrides={"maracas.beads": 8})
    box = PutSolid(
        slot=3, name="box", solid=Solid(parts=(Part(shape=Box(size_m=(0.1, 0.1, 0.1))),), mass_kg=1.0)
    )
    for edits in (
        (),
        (box, placed(0.0)),
        (placed(0.2), SetParameter(name="it", parameter="beads", value=12)),
        (),
        (RemoveSolids(slots=(3,)),),
    ):
        assert stage.apply(*edits) == []
        move(stage, 0.2, shaking)
        recorder.flush(stage)
    recorder.close()
    return (
        path,
        stage.loop.since(stage.loop.works.mix, 0).reshape(-1, 2),
        stage.loop.since(stage.loop.works.journal, 0),
    )


def test_a_take_replays_bit_for_bit_to_every_output(recorded, tmp_path):
    path, mix, journal = recorded
    take = busk.play(path)
    assert take.report["replayed_exactly"] and np.array_equal(take.audio, mix) and rms(mix) > 1e-4
    assert np.array_equal(take.hand_force_n, journal["force_n"].astype("f4"))
    take.save(*(tmp_path / f"x.{extension}" for extension in ("wav", "flac", "glb", "html", "csv", "json")))
    glb = Glb((tmp_path / "x.glb").read_bytes())
    assert [glb.position_m("box", at_s)[2] for at_s in (0.3, 0.7)] == pytest.approx([0, 0.2], abs=1e-4)
    assert [round(np.linalg.det(glb.matrix("box", at_s))) for at_s in (0.1, 0.5, 0.9)] == [0, 1, 0]
    assert len((tmp_path / "x.csv").read_text().splitlines()) == 1001
    assert json.loads((tmp_path / "x.json").read_text())["contacts"][0]["thing"] == "it"
    assert np.array_equal(busk.play(path, from_s=0.25, to_s=0.5).audio, mix[12000:24000])


def test_a_run_in_real_time_with_a_musician_replays_bit_for_bit(tmp_path):
    recorder = Recorder(tmp_path / "x.take")
    stage = Stage(witnesses=[recorder.witness])
    stage.apply(put_instrument("kit", "kit"))
    prompter = Prompter(stage, on_error=(errors := []).append)
    prompter.seat("kit")
    prompter.pump()
    stage.loop.start()
    recorder.start(stage)
    for n_sent, pitch in enumerate([38, 42, 36] * 20, start=1):
        prompter.note("kit", pitch, 90)
        stage.loop.mailbox.move((0, 0, pitch / 100))
        prompter.pump()
        if n_sent - prompter.n_late == 3:  # a busy machine drops a note, and then another is sent
            break
    assert n_sent - prompter.n_late == 3 and all("too far behind" in str(error) for error in errors)
    stop = stage.loop.tick + 700
    while stage.loop.tick < stop:
        time.sleep(0.01)
    stage.loop.stop()
    recorder.close()
    take = busk.play(tmp_path / "x.take")
    assert take.report["replayed_exactly"] and len(take.audio) == 48 * stage.loop.tick
    take.save(tmp_path / "x.glb")
    assert Glb((tmp_path / "x.glb").read_bytes()).position_m("tip_RH", 0.1)[2] > 0.5


@pytest.mark.parametrize("damage", [lambda data: data[:-10], lambda data: data[:-10] + bytes(10)])
def test_a_take_that_was_cut_short_loses_only_its_last_chunk(recorded, tmp_path, damage):
    path, mix, _ = recorded
    (tmp_path / "cut.take").write_bytes(damage(path.read_bytes()))
    take = busk.play(tmp_path / "cut.take")
    assert np.array_equal(take.audio, mix[: 800 * 48]) and "cut short" in take.report["remarks"][0]


def test_results_are_still_exported_when_the_replay_differs(recorded, tmp_path):
    path, mix, _ = recorded
    unknown = [(0, msgspec.Raw(msgspec.msgpack.encode([{"type": "from_a_later_busk"}])))]
    stretches = [
        msgspec.structs.replace(each, batches=unknown) for each in take_format.TakeFile(path).stretches()
    ]
    chunks = map(take_format.chunk_bytes, [take_format.Opening(busk_version="9.9"), *stretches])
    (tmp_path / "other.take").write_bytes(take_format.SIGNATURE + b"".join(chunks))
    take = busk.play(tmp_path / "other.take")
    assert np.array_equal(take.audio, mix) and not take.report["replayed_exactly"]
    assert "busk 9.9" in take.report["remarks"][0]


def test_what_cannot_be_done_with_a_take_is_refused(recorded, tmp_path):
    path = recorded[0]
    (tmp_path / "bad.take").write_bytes(take_format.SIGNATURE + b"junk")
    for attempt, words in [
        (lambda: busk.play(path, speed=2), "Leave --speed out"),
        (lambda: busk.play(path, from_s=5), "earlier --from"),
        (lambda: busk.plan(path), "no notes to plan"),
        (lambda: busk.play(tmp_path / "bad.take"), "damaged from its start"),
        (lambda: Recorder(path), "never replaces"),
    ]:
        with pytest.raises(busk.BuskError, match=words):
            attempt()


def test_a_recording_that_is_killed_opens_and_replays_as_far_as_it_got(tmp_path):
    path = tmp_path / "killed.take"
    with serving("--record", path) as remote:
        remote.send("/world/gravity 0 0 -1; /world/sphere/create ball")
        remote.get("/status/objects")
        n_chunks = len(list(take_format.TakeFile(path).chunks()))
        while len(list(take_format.TakeFile(path).chunks())) < n_chunks + 3 and remote.process.poll() is None:
            time.sleep(0.02)
        remote.process.kill()
    take = busk.play(path)
    take.save(tmp_path / "x.glb")
    assert take.report["replayed_exactly"] and take.report["duration_s"] > 0.4
    assert Glb((tmp_path / "x.glb").read_bytes()).position_m("ball", take.report["duration_s"])[2] < -0.01
