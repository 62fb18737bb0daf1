"""busk's instruments in a live hand, and under their musicians."""

import numpy as np
import pytest
from living import blows, holding, move, peak_hz, rms, tap

from busk import BuskError
from busk.compose.library import BUNDLED
from busk.core.keyboard import HEAD_X_M
from busk.engine.live.edits import Hold, Limits, PutInstrument, RemoveInstrument, SetParameter
from busk.live.instruments.part import Part
from busk.live.instruments.sources import put_instrument
from busk.live.notes import Prompter
from busk.live.stage import Stage
from busk.rigid.solids import ModelFile
from busk.scene.layout import lay_out
from busk.scene.load import load_scene

# A mass of 1 on a spring, tied to the hand. Its pitch is that of sqrt(K + 0.001) radians a sample.
MDL = """@K param 0.002
@in1 posInput 0.
@wall ground 0.
@bob mass 1. 0. 0.
@own springDamper @wall @bob K 0.0002
@grip spring @in1 @bob 0.001
@out1 posOutput @bob
"""


def turn(stage, parameter, value, name="it"):
    assert stage.apply(SetParameter(name=name, parameter=parameter, value=value)) == []


def target_m(scene, name):
    return lay_out(load_scene(scene))[0].targets[name].position_m


def bowing(depth_m, speed_m_s=0.25):
    return lambda t: (
        -0.15 + speed_m_s * np.maximum(t - 0.25, 0),
        0,
        np.interp(t, (0.2, 0.3), (0.012, -depth_m)),
    )


class TestViolin:
    @pytest.mark.parametrize(
        ("ease", "depth_m", "finger", "pitch_hz"), [(0, 0.0036, 0, 440), (1, 0.012, 2, 493.9)]
    )
    def test_a_drawn_bow_gives_helmholtz_motion_and_the_hand_feels_its_pitch(
        self, ease, depth_m, finger, pitch_hz
    ):
        stage = holding("violin")
        turn(stage, "ease", ease)
        turn(stage, "finger_a", finger)
        sound, force_n = move(stage, 1.2, bowing(depth_m))
        assert peak_hz(sound[-24000:], 48000, 300, 700) == pytest.approx(pitch_hz, rel=0.006)
        assert peak_hz(force_n[-500:, 0], 1000, 20, 500) == pytest.approx(
            min(pitch_hz, 1000 - pitch_hz), abs=3
        )
        assert force_n[-500:, 0].mean() < -0.1  # friction, against the stroke
        assert force_n[-500:, 2].mean() == pytest.approx(250 * depth_m, rel=0.05)
        # Helmholtz motion: less its steady pull aside, the string is two straight lines with one corner.
        shapes = []
        for _ in range(0 if finger else 25):
            move(stage, 0.001, lambda t: (stage.loop.bus.hand["position_m"][0, 0] + 0.00025, 0, -depth_m))
            shapes.append(stage.instruments.placed["it"].shot().dots_m[1][:, 0])
        for shape in shapes and shapes - np.mean(shapes, axis=0):
            corner = abs(shape).argmax()
            lines = np.interp(range(len(shape)), (0, corner, len(shape) - 1), (0, shape[corner], 0))
            assert abs(shape - lines).max() < 0.15 * abs(shapes - np.mean(shapes, axis=0)).max()

    def test_a_bow_speaks_though_its_positions_come_unevenly(self):
        """As they do over OSC, from a clock that is not the loop's."""
        sound, force_n = move(holding("violin"), 1.2, lambda t: bowing(0.005)(t - t % 0.0013))
        power = abs(np.fft.rfft(sound[-24000:] * np.hanning(24000))) ** 2
        harmonic = np.fft.rfftfreq(24000, 1 / 48000) / peak_hz(sound[-24000:], 48000, 300, 700)
        assert power[abs(harmonic - harmonic.round()) < 0.03].sum() > 0.9 * power.sum()
        assert peak_hz(force_n[-500:, 0], 1000, 20, 500) == pytest.approx(440, abs=3)

    def test_a_bow_that_nobody_holds_is_silent(self):
        stage = holding("violin")
        stage.apply(Hold(name=""))
        sound, force_n = move(stage, 0.5, bowing(0.01))
        assert rms(sound) < 1e-6 and not force_n.any()


@pytest.mark.parametrize(
    ("scene", "path"),
    [
        ("maracas", lambda t: (0, 0, 0.05 * np.sin(2 * np.pi * 4 * t) * np.minimum(5 * t, 1))),
        ("mandolin", lambda t: (-0.055, -0.03 + 0.15 * np.maximum(t - 0.05, 0), -0.0015)),
        ("balls", lambda t: (0.1 * np.sin(8 * t), 0, np.interp(t, (0, 0.4), (0.3, 0.08)))),
    ],
)
def test_a_held_instrument_sounds_and_pushes_back_only_when_it_is_moved(scene, path):
    stage = holding(scene)
    stage.loop.run(100)
    still = stage.loop.since(stage.loop.works.channels, 50).sum(axis=2)
    sound, force_n = move(stage, 0.6, path)
    assert rms(sound) > 30 * rms(still) and rms(sound) > 0.005
    assert np.ptp(force_n, axis=0).max() > 0.02 and blows(stage)


def test_a_stiff_grip_is_felt_scaled_to_what_the_device_can_render():
    def felt_n(most_n_per_m):
        stage = holding("maracas", overrides={"maracas.beads": 1})
        stage.apply(Limits(most_n_per_m=most_n_per_m))
        return -move(stage, 0.3, lambda t: (0, 0, 0))[1][-100:, 2].mean()

    assert felt_n(1e5) == pytest.approx(0.08 * 9.81, rel=0.02)  # its weight
    assert felt_n(800) == pytest.approx(felt_n(400) * 2) and felt_n(800) < 0.1


class TestKit:
    def test_a_held_stick_sounds_a_drum_and_is_pushed_back_and_the_blow_is_reported(self):
        stage, snare_m = (
            holding("kit", position_m=(1.0, 0.0, 0.0)),
            target_m("kit", "snare_center") + np.array([1, 0, 0]),
        )
        sound, force_n = move(stage, 0.4, tap(snare_m))
        (time_s, part, event), *_ = blows(stage)
        assert part == "snare" and not sound[: round(48000 * time_s)].any() and rms(sound) > 0.01
        assert event["place_m"] == pytest.approx(snare_m, abs=0.003) and force_n[:, 2].max() > 1
        assert 0.3 < event["speed_m_s"] < 1.5 and event["angle_rad"] > 1.2 and event["force_n"] > 2

    def test_a_stick_that_misses_is_silent_and_a_pedal_is_not(self):
        stage = holding("kit")
        assert not move(stage, 0.3, tap((0, -0.5, 0.7)))[0].any()
        turn(stage, "kick.pedal", 1)
        assert rms(move(stage, 0.3, lambda t: (0, -0.5, 0.8))[0]) > 0.01
        assert [part for _, part, _ in blows(stage)] == ["kick"]

    def test_editing_the_scene_does_not_change_one_bit_of_a_ringing_cymbal(self):
        def ringing(is_edited):
            stage = holding("kit")
            move(stage, 0.25, tap(target_m("kit", "ride_bow")))
            if is_edited:
                turn(stage, "snare.tension_n_per_m", 2500)
                stage.apply(put_instrument("other", "maracas", overrides={"maracas.beads": 1}))
                stage.apply(RemoveInstrument(name="other"))
            return move(stage, 0.1, lambda t: (0, -0.5, 0.8))[0]

        assert np.array_equal(ringing(True), untouched := ringing(False)) and rms(untouched) > 1e-3

    def test_a_kettledrum_s_tension_bends_the_note_that_is_ringing(self):
        stage, place_m = holding("timpani"), target_m("timpani", "timpano2_third_right")
        before = move(stage, 0.8, tap(place_m))[0][-24000:]
        turn(
            stage,
            "timpano2.tension_n_per_m",
            1.44 * stage.instruments.placed["it"].parameters()["timpano2.tension_n_per_m"],
        )
        after = move(stage, 0.6, lambda t: (place_m[0], place_m[1], place_m[2] + 0.06))[0][-24000:]
        assert peak_hz(before, 48000, 75, 100) == pytest.approx(87.3, rel=0.01)
        assert peak_hz(after, 48000, 90, 120) == pytest.approx(1.2 * 87.3, rel=0.015)


def test_one_fingertip_plays_the_piano_and_feels_the_key_s_weight():
    stage = holding("piano")
    key_m = np.array([HEAD_X_M[69 - 21], 0.46 + 0.02, 0.73 + 0.0075])
    sound, force_n = move(
        stage, 0.7, lambda t: (*key_m[:2], key_m[2] + np.interp(t, (0.05, 0.13), (0.01, -0.014)))
    )
    assert [part for _, part, _ in blows(stage)] == ["key_69"]
    assert peak_hz(sound[-20000:], 48000, 300, 600) == pytest.approx(440, rel=0.003) and force_n[-1, 2] > 1


@pytest.mark.parametrize(
    ("scene", "notes"),
    [
        (
            "kit",
            [
                (0, 36, "kick"),
                (0, 42, "hihat"),
                (0.25, 42, "hihat"),
                (0.5, 38, "snare"),
                (0.62, 38, "snare"),
                (0.9, 43, "tom3"),
                (1.2, 49, "crash"),
            ],
        ),
        ("timpani", [(0, 43, ""), (0.4, 50, ""), (0.7, 43, ""), (0.9, 50, "")]),
        (
            "piano",
            [
                (0, 48, "key_48"),
                (0, 64, "key_64"),
                (0.3, 67, "key_67"),
                (0.5, 72, "key_72"),
                (0.9, 79, "key_79"),
                (0.9, 43, "key_43"),
            ],
        ),
    ],
)
def test_notes_are_played_by_the_musician_after_the_look_ahead(scene, notes):
    stage = holding(scene)
    prompter, ahead_s = Prompter(stage, on_error=pytest.fail), stage.instruments.placed["it"].look_ahead_s
    for time_s, pitch, velocity in sorted(
        [(t + late, p, v) for t, p, _ in notes for late, v in ((0, 80), (0.15, 0))]
    ):
        stage.loop.run(round(1000 * time_s) - stage.loop.tick)
        prompter.note("it", pitch, velocity)
        prompter.pump()
    stage.loop.run(1500)
    played = blows(stage)
    assert sorted(time_s for time_s, _, _ in played) == pytest.approx(
        [ahead_s + t for t, _, _ in notes], abs=0.012
    )
    assert scene == "timpani" or sorted(part[:5] for _, part, _ in played) == sorted(
        part[:5] for _, _, part in notes
    )
    assert stage.instruments.held == "" and stage.instruments.placed["it"].shot().performance.bone_rotation
    stage.apply(Hold(name="it"))
    assert not stage.instruments.placed["it"].shot().performance.bone_rotation


def test_a_timpanist_keeps_to_the_drum_that_is_near_and_tells_of_a_note_that_none_holds():
    stage, errors = holding("timpani"), []
    prompter = Prompter(stage, errors.append)
    for pitch in (43, 48, 50, 45, 20):  # the fourth would have the second moved to another drum
        prompter.note("it", pitch, 90), prompter.note("it", pitch, 0)
        prompter.pump()
        stage.loop.run(295)
    stage.loop.run(800)
    assert [time_s for time_s, _, _ in blows(stage)] == pytest.approx(0.8 + 0.295 * np.arange(4), abs=0.012)
    assert len(errors) == 1 and "note 20: no drum within reach" in str(errors[0])


def test_the_musician_has_planned_once_before_the_first_note(monkeypatch):
    plans, plan = [], Part.plan
    monkeypatch.setattr(Part, "plan", lambda *given: plans.append(given) or plan(*given))
    stage, edit = Stage(), put_instrument("it", "kit")
    stage.instruments.warm(edit), stage.apply(edit), stage.loop.run(2000)
    assert plans and not blows(stage) and not stage.instruments.placed["it"].shot().performance.bone_rotation


class TestOwnModel:
    def pitch_hz(self, stage):
        sound, force_n = move(stage, 0.5, lambda t: (0, 0, 0.01 * (abs(t - 0.1) < 0.002)))
        assert abs(force_n[:, 2]).max() > 0
        return peak_hz(sound[-16000:], 48000, 100, 2000)

    def test_the_hand_drives_it_and_its_parameter_is_live_and_a_bad_save_leaves_it_playing(self, tmp_path):
        (path := tmp_path / "bob.mdl").write_text(MDL)
        stage = holding(path)
        first_hz = self.pitch_hz(stage)
        turn(stage, "K", 0.011)
        assert self.pitch_hz(stage) == pytest.approx(2 * first_hz, rel=0.01)
        ((_, error),) = stage.apply(SetParameter(name="it", parameter="K", value=9))
        assert "K" in str(error)
        path.write_text(MDL.replace("spring @in1", "sprung @in1"))
        with pytest.raises(BuskError, match=r"bob\.mdl, line 6"):
            put_instrument("it", path)
        path.write_text(MDL.replace("0.002", "0.026"))
        assert stage.apply(put_instrument("it", path)) == []
        assert self.pitch_hz(stage) == pytest.approx(3 * first_hz, rel=0.01)

    def test_one_that_takes_only_a_force_is_plucked(self, tmp_path):
        lines = [line for line in MDL.splitlines() if "@in1" not in line]
        (tmp_path / "bob.mdl").write_text("\n".join([*lines, "@in1 frcInput @bob"]))
        stage = holding(tmp_path / "bob.mdl")
        assert rms(move(stage, 0.1, lambda t: (0, 0, 0))[0]) == 0
        sound, force_n = move(stage, 0.4, lambda t: (0, 0, -0.3 * np.minimum(t, 0.15)))
        assert peak_hz(sound[-9000:], 48000, 100, 2000) == pytest.approx(
            48000 * 0.002**0.5 / (2 * np.pi), rel=0.1
        )
        assert 0.1 < abs(force_n).max() < 20

    def test_one_with_a_surface_and_no_input_is_struck(self):
        stage = holding(BUNDLED / "gong.model")
        assert stage.instruments.placed["it"].reach.pointer == "surface"

    def test_every_file_is_shown_to_the_guard_before_it_is_read(self, tmp_path):
        (tmp_path / "in").mkdir()
        (tmp_path / "secret.model").write_text("not a model, and not to be quoted")
        (tmp_path / "in" / "top.model").write_text('busk model 1\npart inner "../secret"\n')

        def allow(path):
            if tmp_path / "in" not in path.resolve().parents:
                raise BuskError("not allowed")
            return path

        with pytest.raises(BuskError, match="not allowed"):
            put_instrument("it", tmp_path / "in" / "top.model", allow=allow)

    def test_a_stored_model_cannot_be_unpacked_outside_its_folder(self):
        edit = PutInstrument(name="it", scene="version = 1", models=(ModelFile(name="../x.model", text=""),))
        assert "out of its folder" in str(Stage().apply(edit)[0][1])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (SetParameter(name="it", parameter="beeds", value=1), 'Did you mean "beads"'),
        (SetParameter(name="it", parameter="beads", value=float("nan")), "from 1 to 400"),
        (Hold(name="at"), 'There is no instrument "at"'),
    ],
)
def test_a_bad_edit_is_refused_with_its_cure(edit, words):
    ((_, error),) = holding("maracas", overrides={"maracas.beads": 1}).apply(edit)
    assert words in str(error)


def test_a_note_off_the_keyboard_is_reported():
    errors = []
    prompter = Prompter(holding("piano"), on_error=errors.append)
    prompter.note("it", 12, 80)
    prompter.pump()
    assert ["leaves out note 12" in str(error) for error in errors] == [True]
