"""The mixer streams, places, reverberates and limits."""

import numpy as np
import pytest

from busk.core.units import SAMPLE_RATE_HZ
from busk.engine.mix import LOW_T60_S, Mixer
from busk.scene.scene import Listener

POSITIONS_M = np.array([[-0.5, 0.5, 1.0], [0.5, 0.5, 1.0]])


def noise(n_samples, scale_pa):
    return scale_pa * np.random.default_rng(0).standard_normal((n_samples, 2), np.float32)


def click(seconds, channel=0):
    pickups = np.zeros((round(seconds * SAMPLE_RATE_HZ), 2), np.float32)
    pickups[100, channel] = 1
    return pickups


def test_block_size_changes_no_bit():
    pickups, mixer = noise(20_000, scale_pa=10), Mixer(Listener(), POSITIONS_M)
    blocks = [mixer.mix(block) for block in np.split(pickups, [0, 1, 49, 4097, 4100, 15_000])]
    assert np.array_equal(np.concatenate(blocks), Mixer(Listener(), POSITIONS_M).mix(pickups))


def test_sound_starts_on_its_sample_and_ends_in_exact_zeros():
    out = Mixer(Listener(), POSITIONS_M).mix(click(3))
    assert np.flatnonzero(out.any(axis=1))[0] == 100
    assert not out[-SAMPLE_RATE_HZ // 2 :].any()


@pytest.mark.parametrize(("turn_deg", "channel", "louder"), [(0, 0, 0), (0, 1, 1), (180, 0, 1)])
def test_a_piece_is_louder_in_the_nearer_ear(turn_deg, channel, louder):
    out = Mixer(Listener(turn_deg=turn_deg), POSITIONS_M).mix(click(0.01, channel))
    assert out[100, louder] > 1.5 * out[100, 1 - louder] > 0


def test_the_room_decays_as_stated_and_can_be_dry():
    hum = click(1)
    hum[:, 0] = np.convolve(hum[:, 0], np.hanning(100), "same")
    out = Mixer(Listener(), POSITIONS_M).mix(hum)
    early, late = (out[round(at_s * SAMPLE_RATE_HZ) :][:9600].std() for at_s in (0.1, 0.6))
    assert 60 * 0.5 / (20 * np.log10(early / late)) == pytest.approx(LOW_T60_S, rel=0.15)
    assert not Mixer(Listener(room=0), POSITIONS_M).mix(hum)[200:].any()


def test_quiet_sound_is_linear_and_nothing_clips():
    soft, twice, blast = (Mixer(Listener(), POSITIONS_M).mix(noise(9600, pa)) for pa in (0.5, 1, 1e6))
    assert twice == pytest.approx(2 * soft, abs=1e-6)
    assert 0.9 < np.abs(blast).max() < 1
