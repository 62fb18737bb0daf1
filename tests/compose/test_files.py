"""Model files, parts within parts, the library, and bad input."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from busk import BuskError, Model, load_model
from busk.cli.display import print_library
from busk.compose.library import BUNDLED
from busk.compose.load import load_network
from busk.compose.model import network_of
from busk.network.twin import Twin

BELL = """busk model 1
parameter pitch_hz = 100   # a comment
input push
oscillator rim mass_kg = 0.5 frequency_hz=pitch_hz * 2, position_m=1e-3
force hit rim force_n=push
pickup out rim gain=3
"""
THINGS = """mass a mass_kg=1
mass b mass_kg=1 position_m=[0, 0, 1]
string s length_m=1 density_kg_per_m=1 tension_n=1 masses=5
"""


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    (folder := tmp_path / "library").mkdir()
    monkeypatch.setenv("BUSK_LIBRARY", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


def write(path, text):
    path.write_text(text if text.startswith("busk") else f"busk model 1\n{text}\n", encoding="utf-8")
    return path


def heard(model, count=40):
    network = network_of(model)
    return Twin(network).advance(np.random.default_rng(0).normal(0, 0.01, (count, len(network.inputs))))


def random_model(random, depth=0):
    model = Model("thing", rate_hz=48_000 if depth else random.choice([8000, 44_100.5]))
    k, u = model.parameter("k", random.uniform(1, 2)), model.input("u")
    model.element(
        "lag", "pull = pull[-1] + (g * stretch - pull) / n\nforce = pull", g=None, n=random.uniform(1, 3)
    )

    def value():
        return [random.uniform(1, 2), k * random.uniform(1, 2), 1 + (k - u) ** 2, "2 / k + -k^-2 / 3"][
            random.integers(4)
        ]

    points = [
        model.mass(f"m{i}", mass_kg=k, position_m=random.normal(), velocity_m_s=random.normal())
        for i in range(2)
    ]
    points.append(
        model.bar("b", length_m=k, width_m=0.01, thickness_m=0.01, masses=4, end=points[0]).at(0.4 + u)
    )
    points.append(
        model.group("g", mass_kg=1, positions_m=random.normal(size=(random.integers(1, 3), 2)))[0].y
    )
    points.append(model.bank("q", frequencies_hz=[k * 100, 300], decays_s=1, shapes=[[1, -2]]))
    points.append(model.hand("h", position_m="u + sin(time)"))
    for index in range(2 * (depth < 2)):
        points.append(model.part(f"p{index}", random_model(random, depth + 1 + index), k=k + 1, u=-u).m1)
    links = [("spring", "stiffness_n_per_m"), ("hertz", "stiffness"), ("bow", "force_n"), ("lag", "g")]
    for index, (word, key) in enumerate(links):
        a, b = random.choice(len(points), 2, replace=False)
        model.pickup(f"o{index}", model.add(word, f"l{index}", points[a], points[b], **{key: value()}).force)
    model.pickup("all", *points, reads="velocity", gain=value())
    return model


@pytest.mark.parametrize("seed", range(5))
def test_a_saved_model_loads_as_the_same_model(seed, tmp_path):
    model = random_model(np.random.default_rng(seed))
    model.save("thing.model")
    loaded = load_model(tmp_path / "thing.model")
    assert str(loaded) == str(model)
    assert np.array_equal(heard(loaded, 10), heard(model, 10))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(encoding, tmp_path):
    text = (
        "# tuned by ear\n\n"
        + BELL.replace(" rim ", "\trim  ")
        + "bank b decays_s=1 frequencies_hz=[1,  # hum\n 2,\n]"
    )
    (tmp_path / "bell.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_model("bell.txt").modes().frequency_hz == pytest.approx([1, 2, 200])


def test_a_part_comes_from_beside_the_file_or_else_the_library(tmp_path, library, capsys):
    write(library / "bell.model", BELL)
    (tmp_path / "tower").mkdir()
    tower = write(
        tmp_path / "tower" / "peal.model", "parameter f = 50\npart low bell\npart high bell pitch_hz=3 * f"
    )
    assert load_model(tower).modes(parameters={"f": 70}).frequency_hz == pytest.approx([200, 420])
    write(tmp_path / "tower" / "bell.model", BELL.replace("* 2", ""))
    load_model(tower).save("elsewhere.model")
    assert load_model("elsewhere.model").modes().frequency_hz == pytest.approx([100, 150])
    assert load_network("bell", overrides={"pitch_hz": "7"}).parameters == {"pitch_hz": 7}
    print_library()
    assert f"{library}: bell" in capsys.readouterr().out


def test_a_part_is_played_and_heard_through_its_own_channels(library):
    outer = Model()
    bell = outer.part("bell", write(library / "bell.model", BELL), push=outer.input("push"))
    outer.pickup("out", bell.out, gain=2)
    assert heard(outer) == pytest.approx(2 * heard(load_model("bell")))


def test_a_part_is_the_model_as_it_stood():
    model = Model()
    model.oscillator("o", mass_kg=1, frequency_hz=100)
    model.part("copy", model, modes_below_hz=1000)
    model.save("twice.model")
    assert load_model("twice.model").modes().frequency_hz == pytest.approx([100, 100])


def test_an_mdl_file_is_a_model_and_a_part(tmp_path):
    lines = ["@k param 0.1", "@s string 8 1 k 0.001 [0 0 0] [1 0 0]", "@m mass 2 [0 0 0.1] [0 0 0]"]
    lines += ["@l springDamper @m [@s 0.3] 0.01 0", "@in1 frcInput @m", "@out1 posOutput [@s 0.6]"]
    (tmp_path / "wire.mdl").write_text("\n".join(lines))
    direct = Twin(load_network("wire.mdl", overrides={"k": 0.2})).advance(40)
    assert abs(direct).max() > 1e-4
    outer = Model(rate_hz=44_100)
    outer.mass("first", mass_kg=1)
    wire = outer.part("wire", "wire", k=outer.parameter("stiff", 0.1) * 2)
    outer.pickup("out", wire.out1)
    outer.pickup("there", wire.s.at(0.6))
    assert Twin(network_of(outer)).advance(40) == pytest.approx(np.hstack([direct, direct]))
    assert Twin(network_of(load_model("wire.mdl"), {"k": 0.2})).advance(40) == pytest.approx(direct)


@pytest.mark.parametrize("name", ["plucked_string", "bowed_string", "piano_note"])
def test_a_bundled_model_sounds_below_full_scale(name):
    sound = load_model(name).run(0.5)
    assert 0.02 < sound[12_000:].std() < abs(sound).max() < 1


def test_a_model_cannot_hold_itself(tmp_path):
    write(tmp_path / "hen.model", "part inside egg")
    write(tmp_path / "egg.model", "part inside hen")
    with pytest.raises(BuskError, match=r"egg\.model, line 2: .*hen\.model uses egg\.model uses hen\.model"):
        load_model("hen.model")


@pytest.mark.parametrize(
    ("levels", "copies", "said"), [(100, 1, None), (101, 1, "100"), (60, 2, "1,000,000")]
)
def test_parts_within_parts_have_limits(levels, copies, said, tmp_path):
    write(tmp_path / "m0.model", "mass m mass_kg=1")
    for level in range(levels):
        top = write(tmp_path / f"m{level + 1}.model", "\n".join(f"part p{i} m{level}" for i in range(copies)))
    if said is None:
        assert load_network(top).points[1].origin.name == "p0." * 100 + "m"
    else:
        with pytest.raises(BuskError, match=f"line .*{said}"):
            load_network(top)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("sprung l a a", 'Did you mean "spring"'),
        ("mass a mass_kg=2", 'name "a" is taken, at bad.model, line 2'),
        ("mass c mass=2", 'Did you mean "mass_kg"'),
        ("mass c", "needs mass_kg"),
        ("mass c 0.1", "write each value as key=value"),
        ("mass mass_kg=1", "has no name"),
        ("mass 2c mass_kg=1", "cannot be a name"),
        ("mass c mass_kg=-1", "mass_kg=-1. It must be above 0"),
        ("mass c mass_kg=1 mass_kg=2", "twice"),
        ("mass c mass_kg=0,5", "Decimals take a point"),
        ("mass c mass_kg=heavy", '"heavy" is not defined'),
        ("mass c mass_kg=1 + time", "cannot have `time`"),
        ("mass c mass_kg=[1, 2]", "one number"),
        ("mass c mass_kg=1 position_m=[1, 2, 3, 4]", "one to three numbers"),
        ("mass c mass_kg=1 position_m=[1, 2", "never closed"),
        ("mass c mass_kg=1 position_m=[1, 2] velocity_m_s=3", "2 dimensions"),
        ("damper l a c damping_n_s_per_m=1", '"c", which is not defined'),
        ("damper l a b damping_n_s_per_m=1", "as in b.x"),
        ("damper l a a damping_n_s_per_m=1", "to itself"),
        ("damper l a damping_n_s_per_m=1", "joins two points"),
        ("damper l a s damping_n_s_per_m=1", "as in s(0.3)"),
        ("pickup o s(1.5)", "from 0 to 1"),
        ("pickup o s(0.5, 0.5)", "as in s(0.3)"),
        ("pickup o s[7]", "from [0] to [6]"),
        ("pickup o s.ende", 'Did you mean "end"'),
        ("pickup o b", "one coordinate"),
        ("pickup o a reads=speed", "position, velocity, force"),
        ("string t length_m=1 density_kg_per_m=1", "tension_n or pitch_hz"),
        ("string t length_m=1 density_kg_per_m=1 tension_n=1e-9 high_decay_s=2", "1,000,000"),
        ("string t length_m=1e-3 density_kg_per_m=1 tension_n=1e9", "too small"),
        ("string t length_m=1 density_kg_per_m=1 tension_n=1 high_decay_s=9", "up to its decay_s, 2"),
        ("string t length_m=1 density_kg_per_m=1 tension_n=1 end=loose", "fixed, free"),
        ("mesh m masses=[1e9, 1e9] mass_kg=1 stiffness_n_per_m=1", "1,000,000"),
        ("mesh m masses=2.5 mass_kg=1 stiffness_n_per_m=1", "whole number"),
        ("plate p thickness_m=1e-3", "radius_m, or size_m"),
        ("bank q frequencies_hz=[30000] decays_s=1", "below 24000 Hz"),
        ("bank q frequencies_hz=[1, 2, 3] decays_s=[1, 2]", "3 frequencies"),
        ("curve c a s(0.5) distances_m=[1, 0] forces_n=[0, 1]", "rising order"),
        ("part p plucked_strong", 'Did you mean "plucked_string"'),
        ("part p plucked_string pitch=3", 'Did you mean "pitch_hz"'),
        ("element e\nforce = 1", "never closed"),
        ("element e\npull = 1\nend", "equation for force"),
        ("element spring\nforce = 1\nend", "already a statement"),
        ("end", "closes nothing"),
        ("k = 3", '"let" or "parameter"'),
        ("rate_hz 0", "rate_hz is 0"),
    ],
)
def test_a_fault_is_told_with_its_line_and_its_cure(line, said, tmp_path):
    write(tmp_path / "bad.model", THINGS + line)
    with pytest.raises(BuskError, match=r"^bad\.model, line 5: ") as caught:
        load_network("bad.model")
    assert said in str(caught.value)


@pytest.mark.parametrize(
    ("text", "said"), [("busk model 2", "upgrade"), ("mass a mass_kg=1", "busk model 1")]
)
def test_the_first_statement_is_the_version(text, said, tmp_path):
    (tmp_path / "bad.model").write_text(text)
    with pytest.raises(BuskError, match=f"line 1: .*{said}"):
        load_model("bad.model")


def test_a_fault_in_python_is_told_by_name():
    model = Model("harp")
    with pytest.raises(BuskError, match=r'harp: mass "m", mass_kg must be a finite number'):
        model.mass("m", mass_kg=float("nan"))
    with pytest.raises(BuskError, match='names "k", which this model lacks'):
        model.mass("m", mass_kg=Model().parameter("k", 1))
    with pytest.raises(BuskError, match='Did you mean "spring"'):
        model.sprng("s")
    model.input("x")
    for arguments, said in [
        ((), "seconds"),
        ((-1,), "seconds"),
        ((1, {"y": 0}), '"y"'),
        ((1, [[1, 2]]), "column"),
    ]:
        with pytest.raises(BuskError, match=said):
            model.run(*arguments)


SOURCES = [(BUNDLED / f"{name}.model").read_text() for name in ("piano_note", "bowed_string", "felt")]
WORDS = [
    *'[]()=,.\n?"',
    "",
    "0",
    "-1",
    "1e300",
    "1e-300",
    "time",
    "end",
    "left",
    "string",
    "[[1]]",
    "model m",
]


@settings(max_examples=200)
@given(st.sampled_from(SOURCES), st.integers(0, 10**6), st.sampled_from(WORDS))
def test_a_file_with_any_word_changed_is_flattened_or_refused(tmp_path_factory, source, index, word):
    pieces = re.findall(r"[\w.]+|\W", re.sub(r" *#.*", "", source))
    pieces[index % len(pieces)] = word
    path = tmp_path_factory.getbasetemp() / "changed.model"
    path.write_text("".join(pieces))
    try:
        assert load_network(path).rate_hz == 48_000
    except BuskError as error:
        assert "line" in str(error) or "is not a model" in str(error)
