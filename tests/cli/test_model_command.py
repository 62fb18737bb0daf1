"""`busk model`, as its user meets it."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from busk.cli import main
from busk.compose.load import load_network
from busk.network.twin import Twin

STRING = "@K param 0.5\n@s string 20 1 K 0.001 0.001 0 0\n@in1 frcInput [@s 0.3]\n@out1 posOutput [@s 0.8]\n"
FILES = {
    "string.mdl": STRING + "@out2 posOutput [@s 0.1]",
    "raised.mdl": "@g ground 500\n@m mass 1 500 [0 0 9]\n@k springDamper @g @m 0.004 0.001\n"
    "@out1 posOutput @m",
    "wild.mdl": "@g ground 0\n@m mass 1 0 0\n@cubic nlSpring3 @g @m 0.1 9 0\n@in1 frcInput @m\n"
    "@out1 posOutput @m",
    "played.mdl": "@K audioParam @in1\n@o osc 1 K 0 1 [0 0 0]\n@out1 posOutput @o",
    "heavy.mdl": "@M audioParam @in1\n@o osc M 0.1 0 0 0\n@out1 posOutput @o",
    "growing.model": "busk model 1\nelement pump\nforce = 1000 * distance - 0.05 * speed\nend\nground g\n"
    "mass m mass_kg=0.001 position_m=0.001\npump feed g m\npickup p m",
    "late.model": "busk model 1\noscillator o mass_kg=1 frequency_hz=99\ntap t o impulse_n_s=1 time_s=0.19\n"
    "pickup p o",
    "falling.model": "busk model 1\nmass m mass_kg=1\ngravity\npickup p m",
    "grounded.model": "busk model 1\npart s plucked_string\nground g\npickup p g",
    "unheard.model": "busk model 1\npart s plucked_string",
    "deaf.mdl": "@g ground 0\n@o osc 1 0.1 0 0 0",
}
TAP = np.eye(4410, 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    np.save("tap.npy", TAP)


@pytest.fixture
def model(monkeypatch, capsys):
    """Runs the command, checks its exit status, and gives what it said."""

    def run(arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["busk", "model", *arguments.split()])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main()
        said = capsys.readouterr().err
        assert (stop.value.code or 0) == status, said
        return said

    return run


def test_every_file_of_one_run_holds_the_same_sound(model):
    said = model("string.mdl --input tap.npy -o a.npy -o a.wav -o a.flac -o a.json -o a.png")
    raw, (sound, rate_hz) = np.load("a.npy"), soundfile.read("a.wav")
    assert raw[:200] == pytest.approx(Twin(load_network("string.mdl")).advance(TAP[:200]))
    assert (raw.shape, rate_hz) == ((4410, 2), 44_100) and np.array_equal(soundfile.read("a.flac")[0], sound)
    assert 20 * np.log10(abs(sound).max()) == pytest.approx(-3, abs=0.06)
    gain = 10 ** (float(re.search(r"gain of (\S+) dB", said)[1]) / 20)
    assert sound[:3900] == pytest.approx(gain * raw[:3900], abs=0.01)
    modes = json.loads(Path("a.json").read_text())
    peak_hz = 10 * abs(np.fft.rfft(raw[:, 0]))[:120].argmax()
    assert modes["version"] == 1 and modes["modes"][0]["frequency_hz"] == pytest.approx(peak_hz, abs=10)
    assert len(modes["modes"]) == len(modes["points"]) == len(modes["modes"][0]["shape"]) == 18
    assert np.asarray(Image.open("a.png"))[..., :3].std() > 10


def test_it_runs_for_the_seconds_given_with_silence_after_the_input(model):
    np.save("short.npy", np.ones(100, np.int16))
    np.save("padded.npy", np.asfortranarray(np.arange(200_000)[:, None] < 100))
    model("string.mdl --input padded.npy -o whole.npy")
    for seconds, count in ((4, 176_400), (0.001, 44)):
        model(f"string.mdl --input short.npy --seconds {seconds} -o a.npy")
        assert np.array_equal(np.load("a.npy"), np.load("whole.npy")[:count])


def test_a_sound_at_another_rate_is_resampled(model):
    for rate_hz in (44_100, 48_000):
        soundfile.write("in.wav", 0.5 * np.sin(2000 * np.arange(rate_hz // 10) / rate_hz), rate_hz, "FLOAT")
        said = model(f"string.mdl --input in.wav -o {rate_hz}.npy")
    assert "resampled" in said and np.load("48000.npy") == pytest.approx(np.load("44100.npy"), abs=0.02)


def test_the_flags_reach_the_model(model):
    model("string.mdl --input tap.npy -o full.npy")
    full = np.load("full.npy")
    model("string.mdl --input tap.npy --precision single -o a.npy")
    assert 0 < abs(np.load("a.npy") - full).max() < 1e-3
    assert "18 masses run as 18 modes" in model("string.mdl --input tap.npy --modes-below 22050 -o a.npy")
    assert np.load("a.npy") == pytest.approx(full, abs=1e-9)
    model("string.mdl --set K=0.125 --rate 96000 --modes-below 3000 -o a.json")
    modes = json.loads(Path("a.json").read_text())
    lowest_hz = 0.125**0.5 * 44_100 / 38
    assert modes["rate_hz"] == 96_000 and len(modes["modes"]) == 7
    assert modes["modes"][0]["frequency_hz"] == pytest.approx(lowest_hz, rel=0.002)


def test_an_offset_makes_no_click_and_takes_no_room(model):
    model("raised.mdl --seconds 1")
    model("raised.mdl --seconds 1 --gain 20")
    loud, fixed = (soundfile.read(name)[0] for name in ("raised.wav", "raised-2.wav"))
    assert abs(loud).max() > 0.7 and abs(np.diff(loud, prepend=0)).max() < 0.05 and abs(loud.mean()) < 0.01
    # The first sample, which is taken as the offset, is already 6% of the way out.
    assert abs(fixed).max() == pytest.approx(10 * 9 / 44_100 / 0.004**0.5, rel=0.06)


def test_the_gain_that_would_do_does_not_clip(model):
    better = re.search(r"(\S+) or less would do", model("raised.mdl --seconds 1 --gain 90", 2))[1]
    model(f"raised.mdl --seconds 1 --gain {better}")
    assert 0.98 < abs(soundfile.read("raised.wav")[0]).max() < 1


def test_silence_stays_silence_and_the_advice_ends_it(model):
    said = model("string.mdl --seconds 0.1 -o a.wav -o a.png")
    assert "nothing drives its inputs (in1)" in said and not soundfile.read("a.wav")[0].any()
    subprocess.run([sys.executable, "-c", re.search(r'python -c "(.*)"', said)[1]], check=True)
    assert "silent" not in model("string.mdl --input in.npy -o a.wav")


def test_rounding_is_not_amplified(model):
    Path("still.mdl").write_text(
        "@g ground 1\n@m mass 1 1 [0 0 1e-11]\n@k spring @g @m 0.01\n@out1 posOutput @m"
    )
    assert "only by rounding" in model("still.mdl --seconds 0.1 -o a.wav -o a.npy")
    assert np.ptp(np.load("a.npy")) > 0 and not soundfile.read("a.wav")[0].any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("wild.mdl --input loud.npy", 'line 3: "cubic" blew up'),
        ("played.mdl --input rising.npy", 'line 2: "o" makes the model unstable'),
        ("heavy.mdl", 'line 2: "o" takes its mass from an input'),
        ("deaf.mdl", "line 2: the model has no output"),
        ("string.mdl --set K=3", "--set K=1 would do"),
        ("string.mdl --set k=3", "no such parameter"),
        ("string.mdl --set K=abc", '"abc". Give a finite number'),
        ("string.mdl --input wide.npy", "2 columns, but the model has 1 input (in1)"),
        ("string.mdl --input row.npy", "Transpose it"),
        ("string.mdl --input nan.npy", "sample 2 of column 1 is nan"),
        ("string.mdl --input pickled.npy", "never loaded"),
        ("string.mdl --input cut.npy", "cut short"),
        ("string.mdl --input complex.npy", "real numbers"),
        ("string.mdl --input empty.npy", "no samples"),
        ("string.mdl --input many.npz", "archive"),
        ("string.mdl --input string.mdl", "neither a sound file nor"),
        ("string.mdl --input nowhere.wav", "no such file"),
        ("raised.mdl --input tap.npy", "has no inputs"),
        ("string.mdl --input tap.npy -o tap.npy", "also an input"),
        ("string.mdl -o a.mp3", "not written as .mp3"),
        ("string.mdl --seconds nan", "--seconds is nan"),
        ("string.mdl --seconds 1e9", "three hours"),
        ("string.mdl --rate 0", "--rate"),
        ("string.mdl --rate 44100.5", "whole rate"),
        ("string.mdl --modes-below -1", "above 0"),
        ("nowhere.mdl", "no such file"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(model, arguments, cause):
    arrays = {
        "loud": 1000 * TAP,
        "rising": np.r_[np.full(4400, 0.1), np.full(10, 4.5)],
        "wide": np.zeros((9, 2)),
        "row": np.zeros((1, 9)),
        "nan": [0, 0, np.nan],
        "pickled": np.array([{}]),
        "complex": [1j],
        "empty": [],
    }
    for name, array in arrays.items():
        np.save(name, array)
    np.savez("many", TAP)
    Path("cut.npy").write_bytes(Path("tap.npy").read_bytes()[:500])
    before = set(Path().iterdir())
    said = model(f"{arguments} -o out.wav -o out.npy", 2)
    assert cause in said and said.count("\n") == 1 and set(Path().iterdir()) == before


def test_an_array_needs_no_heavy_library():
    code = "from busk.cli import main\ntry: main()\nfinally: import sys; print(*sys.modules)"
    arguments = ["model", "string.mdl", "--input", "tap.npy", "-o", "a.npy", "-o", "a.wav"]
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], check=True, capture_output=True, text=True
    )
    assert not {"scipy", "numba", "mujoco", "matplotlib", "rich"} & set(done.stdout.split())


@pytest.mark.parametrize("name", ["out.wav", "out.html"])
def test_a_blow_up_that_is_cut_short_is_not_written_as_a_blast(model, name):
    said = model(f"growing.model --seconds 0.5 -o {name}", status=2)
    assert 'line 7: "feed" blew up' in said and not Path(name).exists()
    model("growing.model --seconds 0.5 -o out.npy")


@pytest.mark.parametrize("name", ["late", "falling"])
def test_a_sound_that_only_ends_loud_is_written(model, name):
    model(f"{name}.model --seconds 0.2 -o out.wav")
    assert soundfile.read("out.wav")[0].any()


def test_silence_is_given_its_true_cause(model):
    assert "points that cannot move" in model("grounded.model --seconds 0.01")
    assert 'nothing strikes "face"' in model("gong --seconds 0.01")
    assert "unheard.model, line 1: the model has no output" in model("unheard.model", status=2)


def test_a_place_off_a_macro_gets_a_remark(model):
    Path("off.mdl").write_text(STRING.replace("0.8", "8"))
    assert 'line 4: "@out1" has a place off "@s"' in model("off.mdl --seconds 0.01")
    assert "place off" not in model("string.mdl --seconds 0.01")


def test_a_setting_that_is_no_number_is_told_so(model):
    assert 'is given "0,3". Give a finite number' in model("string.mdl --set K=0,3", status=2)
