import ctypes
from contextlib import closing

import numpy as np
import pytest
from pytest import approx
from stand_ins import until

from busk import BuskError
from busk.engine.live.channels import Channels
from busk.engine.live.kernels.records import JOURNAL_TICKS, N_SHAKES
from busk.engine.live.loop import Loop
from busk.live.audio import Capture, Shaker, Speakers
from busk.live.audio.speakers import Drain


def play(drain, loop, seconds, *, card_speed=1.0, stall_s=(0, 0), n_frames=128):
    """A card on a simulated clock, with the loop's rings as they are."""
    turn = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(drain.cog.code)
    out = np.zeros((int(seconds * 48_000 / n_frames), n_frames, len(drain.pipe.outlets)), np.float32)
    delays_ms = []
    for n, block in enumerate(out):
        now_s = n * n_frames / 48_000 / card_speed
        if not stall_s[0] <= now_s < stall_s[1]:
            loop.works.status["tick"] = int(now_s * 1000)
        delays_ms.append(now_s * 1000 - drain.pipe.flow["position"][0] / 48)
        drain.pipe.buffers[0] = block.ctypes.data
        turn(drain.cog.parcel, n_frames)
    return out.reshape(-1, out.shape[-1]), np.array(delays_ms)


def tone(hz):
    """It fills the ring with whole periods."""
    return np.sin(2 * np.pi * hz * np.arange(JOURNAL_TICKS * 48) / 48_000).reshape(-1, 48)


@pytest.mark.parametrize("card_speed", [0.9997, 1.0003])
def test_a_card_with_another_clock_gets_a_pure_tone_and_a_steady_delay(card_speed):
    loop = Loop()
    loop.works.mix[..., 0] = 0.5 * tone(15_000)
    drain = Drain(loop)
    out, delays_ms = play(drain, loop, 40, card_speed=card_speed)
    assert drain.pipe.flow["n_underruns"] == 0 and not out[:, 1].any()
    assert delays_ms[-2000:].max() < 7
    power = abs(np.fft.rfft(out[-48_000:, 0] * np.kaiser(48_000, 14))) ** 2
    assert power.argmax() == approx(15_000 / card_speed, abs=1.5)
    assert (power[:14_900].sum() + power[15_100:].sum()) / power.sum() < 1e-7
    assert out[-48_000:, 0].std() == approx(0.5 / 2**0.5, rel=1e-3)


def test_a_stalled_loop_fades_out_and_back_without_a_click_or_a_lasting_delay():
    loop = Loop()
    loop.works.mix[..., 0] = 0.5 * tone(125)
    drain = Drain(loop)
    out, delays_ms = play(drain, loop, 2, stall_s=(1.0, 1.1))
    assert drain.pipe.flow["n_underruns"] == 1 and abs(out[51_000:52_000]).max() < 1e-6
    assert abs(np.diff(out[:, 0])).max() < 0.02 and out[-4000:, 0].max() == approx(0.5, abs=1e-3)
    assert delays_ms[-1] < 10


def test_instruments_keep_their_own_outlets_and_the_limiter_holds():
    loop = Loop()
    for channel, pascals in enumerate([1, 2, 4, 8]):
        loop.works.channels[..., channel] = pascals
    drain = Drain(loop, 3)
    drain.route(["gong", "kit", "kit", "violin", *[""] * 28])
    drain.route(["", "kit", "kit", "violin", *[""] * 28])
    assert play(drain, loop, 0.1)[0][-1] == approx([0, 6 / 20, 8 / 20], abs=1e-4)
    loop.works.channels[..., 3], drain = 1e5 * tone(1000), Drain(loop, 1)
    drain.route(["a", "", "", "b", *[""] * 28])
    assert 0.9 < abs(play(drain, loop, 0.1)[0]).max() < 1


def test_miniaudios_thread_drains_the_ring_while_python_holds_the_gil():
    loop = Loop()
    loop.works.mix[:], loop.works.status["tick"] = 0.25, 100
    with closing(Speakers(loop, "null")) as speakers:
        flow, sleep_holding_gil = speakers.drain.pipe.flow[0], ctypes.PyDLL(None).usleep
        for _ in range(600):
            before, _, after = flow["n_frames"], sleep_holding_gil(100_000), flow["n_frames"]
            if after > before + 2400:
                break
        assert after > before + 2400 and flow["position"] > 0 and not speakers.is_audible
    speakers.close()
    with closing(
        Speakers(loop, "null", separate=True, channels=(channels := Channels(loop.works.pans)))
    ) as speakers:
        channels.owners[2] = "violin"
        until(lambda: speakers.drain.outlets == {"violin": 0})


def test_with_no_sound_card_there_is_a_remark_unless_one_was_named(monkeypatch):
    with closing(Speakers(Loop())) as speakers:
        assert "no sound card" in speakers.remark and not speakers.is_audible
    with pytest.raises(BuskError, match='no sound card is called "Scarlett"'):
        Speakers(Loop(), "Scarlett")
    with pytest.raises(BuskError, match="no sound card to capture"):
        Capture(Loop())
    monkeypatch.setenv("BUSK_AUDIO_SYSTEMS", "jakc")
    with pytest.raises(BuskError, match='no sound system "jakc"'):
        Speakers(Loop())


def test_cards_are_listed_and_opened_by_part_of_their_name(monkeypatch):
    from miniaudio import Backend

    monkeypatch.setattr("busk.live.audio.cards.backends", lambda: [Backend.NULL])
    for name in "", "playback":
        with closing(Speakers(Loop(), name)) as speakers:
            assert speakers.card.name == "NULL Playback Device" and not speakers.remark


def felt(samples, rate_hz, block):
    loop = Loop()
    shaker = Shaker(loop)
    for start in range(0, len(samples), block):
        shaker.feed(samples[start : start + block], rate_hz)
    return loop.works.shakes[: min(loop.works.status["n_shakes"][0], N_SHAKES)]


@pytest.mark.parametrize("rate_hz", [1000, 4000, 44_100, 48_000])
def test_another_programs_sound_keeps_its_pitch_and_level_whatever_its_blocks(rate_hz):
    samples = 0.5 * np.sin(2 * np.pi * 200 * np.arange(int(0.45 * rate_hz)) / rate_hz)
    out = felt(samples, rate_hz, 64)
    assert len(out) == approx(450, abs=1) and (out == felt(samples, rate_hz, 7)).all()
    assert abs(np.fft.rfft(out[-400:]))[80] / 200 == approx(0.5, rel=0.02)


def test_what_the_ticks_cannot_carry_and_what_is_no_number_are_not_felt():
    assert abs(felt(np.sin(2 * np.pi * 880 * np.arange(20_000) / 48_000), 48_000, 64)[100:]).max() < 0.003
    assert felt(np.array([np.nan, 1e300, -np.inf, 0.5]), 1000, 4).tolist() == [0, 1, -1, 0.5]
    with pytest.raises(BuskError, match="rate"):
        felt(np.zeros(4), float("nan"), 4)


def test_a_capture_device_fills_the_loops_queue():
    loop = Loop()
    with closing(Capture(loop, "null")):
        until(lambda: loop.works.status["n_shakes"][0] > 20)
    assert not loop.works.shakes.any()
