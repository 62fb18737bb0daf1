"""A refusal names what the user wrote or changed, and its cure runs."""

import math
import re

import numpy as np
import pytest

import busk
from busk import BuskError
from busk.compose.model import network_of


def harp(**keys):
    model = busk.Model("harp")
    tension, length = model.parameter("t", 60), model.parameter("size", 0.65)
    keys = {"tension_n": tension, "high_decay_s": model.parameter("high", 0.5), **keys}
    wire = model.string("wire", length_m=length, density_kg_per_m=1e-3, **keys)
    model.tap("finger", wire.at(0.2), impulse_n_s=1e-3)
    model.pickup("sound", wire.at(0.1))
    return model


def refusal(call, *arguments, **keys):
    with pytest.raises(BuskError) as error:
        call(*arguments, **keys)
    return str(error.value)


@pytest.mark.parametrize("keys", [{}, {"modes_below_hz": 5000}])
@pytest.mark.parametrize(("name", "bad", "past"), [("t", 4000, 1.03), ("size", 0.1, 0.97)])
def test_a_running_model_is_told_how_far_the_changed_parameter_may_go(keys, name, bad, past):
    running = harp(**keys).start()
    message = refusal(running.set, name, bad)
    better = float(re.search(rf"{name} is {bad}, and (\S+) or (less|more) would do.$", message)[1])
    assert "unstable" in refusal(running.set, name, past * better)
    running.set(name, better)
    assert abs(running.advance(24_000)).max() < 0.1


@pytest.mark.parametrize("keys", [{}, {"modes_below_hz": 5000}])
@pytest.mark.parametrize(
    ("name", "bad", "key"),
    [("t", -5, "tension_n=-5"), ("size", 0, "length_m=0"), ("high", 9, "high_decay_s=9")],
)
def test_what_could_not_be_built_cannot_be_set(keys, name, bad, key):
    running, untouched = harp(**keys).start(), harp(**keys).start()
    assert f"would have {key} if {name} were" in refusal(running.set, name, bad)
    assert np.array_equal(running.advance(2000), untouched.advance(2000))


def test_an_oscillator_cannot_be_set_to_alias():
    model = busk.Model()
    model.pickup("p", model.oscillator("o", mass_kg=1, frequency_hz=model.parameter("f", 440)))
    assert "below 24000" in refusal(model.start().set, "f", 47_000)


def test_the_cure_is_for_the_word_that_is_shown():
    assert "its tension_n is t = 400, and --set t=" in refusal(harp(masses=100).start, parameters={"t": 400})
    message = refusal(harp(masses=100, tension_n=400).start)
    assert "or less would do" in message and "size" not in message and "fewer masses" in message


def test_a_string_of_a_given_pitch_is_cured_by_its_pitch():
    message = refusal(harp(masses=100, tension_n=None, pitch_hz=900).start)
    better = float(re.search(r"its pitch_hz is 900, and (\S+) or less", message)[1])
    assert abs(harp(masses=100, tension_n=None, pitch_hz=better).run(0.2)).max() < 0.1
    assert "unstable" in refusal(harp(masses=100, tension_n=None, pitch_hz=1.03 * better).start)


def test_cures_use_no_word_that_the_user_could_not_write():
    model = busk.Model()
    model.stiff_string("wire", length_m=0.6, diameter_m=1e-3, pitch_hz=200, masses=300)
    assert "its mass " not in refusal(model.start)
    model = busk.Model()
    model.curve("c", model.ground("g"), model.mass("m", mass_kg=0.01), distances_m=[0, 1], forces_n=[0, 1e9])
    with pytest.warns(UserWarning, match=r"its forces_n\[1\] is 1e\+09"):
        model.start()


def test_an_element_with_no_value_to_change_is_still_named():
    model = busk.Model()
    model.element("stiff", "force = 1e9 * distance")
    model.stiff("rod", model.ground("g"), model.mass("m", mass_kg=0.01))
    assert 'too light for "rod"' in refusal(model.start)


def test_a_fault_in_a_part_names_the_line_that_uses_it(tmp_path):
    (path := tmp_path / "mine.model").write_text("busk model 1\n\npart low plucked_string pitch_hz=-1\n")
    assert refusal(busk.load_model(path).start).endswith(f'in the part "low" ({path}, line 3).')


def test_slips_in_python_are_told_their_cure():
    running, tension = harp().start(), busk.Model().parameter("t", 60)
    assert len(running.advance(0.1 * 48_000)) == 4800
    for count in (-1, 2.5, 10**13, math.nan):
        assert "whole count" in refusal(running.advance, count)
    assert "Give seconds" in refusal(harp().run)
    assert "path" in refusal(busk.load_model, 3)
    for call in (math.sqrt, bool, lambda value: max(value, 1)):
        assert "as a string" in refusal(call, tension)


def test_a_range_the_wrong_way_round_is_refused():
    model = busk.Model("reversed")
    model.parameter("k", 5, least=9, most=1)
    with pytest.raises(busk.BuskError, match="least=9, which is above most=1"):
        network_of(model)
