"""Run an instrument that follows a hand's path, and gather its sound, its pictures and the hand's force."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from busk.core.decibels import gain_of
from busk.core.errors import BuskError
from busk.core.path import FORCE, HandPath, Signals
from busk.core.spool import Spool
from busk.core.units import TICK_RATE_HZ, TICK_S, TICK_SAMPLES, Array
from busk.engine.film import Film
from busk.engine.mix import Mixer, fade_out
from busk.engine.recording import Handling, Recording
from busk.engine.resample import Resampler
from busk.engine.voice import Voice
from busk.instruments.handheld.base import Handheld
from busk.network.network import Network
from busk.scene.scene import Listener

BLOCK_FRAMES = 10


def follow(
    name: str,
    instrument: Handheld,
    path: HandPath,
    listener: Listener,
    n_ticks: int,
    *,
    block_frames: int = BLOCK_FRAMES,
    progress: Callable[[float], None] | None = None,
) -> Recording:
    """The path is on the take's clock. Blocks only slice the result; they never change it."""
    network = instrument.build({key: value.item() for key, value in path(np.zeros(1)).items()})
    look, frame_ticks, tick_samples = instrument.look(network), instrument.FRAME_TICKS, _tick_samples(network)
    sound, delay_ticks = _sounding(network, instrument.voice())
    gain, mixer = gain_of(instrument.gain_db), Mixer(listener, np.zeros(3))
    film = Film(network, look, frame_ticks * TICK_S, n_ticks // frame_ticks + 1)
    frames = range(
        -math.ceil(instrument.SETTLE_S * TICK_RATE_HZ / frame_ticks),
        (n_ticks + delay_ticks) // frame_ticks + 1,
    )
    audio, force_n, done = Spool(), np.empty((len(frames) * frame_ticks, 3)), 0
    for outputs in _advance(film, network, instrument, path, frames, block_frames):
        ticks = slice(done, done + len(outputs) // tick_samples)
        force_n[ticks] = _force_n(network, outputs)
        audio.append(mixer.mix(gain * sound(outputs)))
        done = ticks.stop
        if progress:
            progress(done / len(force_n))
    start = -frames.start * frame_ticks
    handling = Handling(
        name=name,
        path=path,
        force_n=force_n[start:][:n_ticks],
        look=replace(look, moving=film.moving),
        time_s=film.time_s,
        shots_m=film.shots_m,
        tools_m=film.tools_m,
        remarks=[*network.remarks, *film.simulation.remarks],
        film_remarks=film.remarks,
    )
    kept = audio.finish()[(start + delay_ticks) * TICK_SAMPLES :][: n_ticks * TICK_SAMPLES]
    fade_out(kept)
    return Recording(audio=kept, handling=handling)


def _advance(
    film: Film, network: Network, instrument: Handheld, path: HandPath, frames: range, block_frames: int
) -> Iterator[Array]:
    """Yield the model's outputs for each block."""
    length, settings = instrument.FRAME_TICKS * _tick_samples(network), dict(network.parameters)
    for first in range(0, len(frames), block_frames):
        block = frames[first : first + block_frames]
        # A sample leaves the model as it is at that sample's end.
        time_s = (np.arange(block.start * length, block.stop * length) + 1) / network.rate_hz
        hand = path(time_s)
        driven = instrument.drive({**hand, "time_s": time_s})
        inputs, outputs = _inputs(network, driven, len(block) * length), []
        for at, frame in zip(range(0, len(inputs), length), block, strict=True):
            for name, setting in settings.items():
                if name in driven and driven[name][at] != setting:
                    settings[name] = float(driven[name][at])
                    film.simulation.set(name, settings[name])
            now = {name: signal[at : at + 1] for name, signal in hand.items()}
            outputs.append(film.advance(frame, inputs[at : at + length], now))
        yield np.concatenate(outputs)


def _inputs(network: Network, driven: Signals, n_samples: int) -> Array:
    inputs = np.empty((n_samples, len(network.inputs)))
    for channel, (name, rest) in enumerate(network.inputs.items()):
        inputs[:, channel] = driven.get(name, rest)
    return inputs


def _tick_samples(network: Network) -> int:
    if network.rate_hz % TICK_RATE_HZ:
        raise BuskError(
            f"{network.name} runs at {network.rate_hz:g} Hz, and a hand needs whole kilohertz. "
            f"Use {math.ceil(network.rate_hz / TICK_RATE_HZ) * TICK_RATE_HZ}."
        )
    return int(network.rate_hz) // TICK_RATE_HZ


def _sounding(network: Network, voice: Network | None) -> tuple[Callable[[Array], Array], int]:
    """What makes (n_samples, 1) of sound from a block of outputs, and how many ticks late that is."""
    names = list(network.outputs)
    if voice:
        ring, knocks = Voice(voice), [names.index(name) for name in voice.inputs]
        return lambda outputs: ring(outputs[:, knocks]), 0
    resample, is_sound = Resampler(_tick_samples(network)), np.array([n not in FORCE for n in names], float)
    return lambda outputs: resample((outputs * is_sound).sum(axis=1, keepdims=True)), resample.delay_ticks


def _force_n(network: Network, outputs: Array) -> Array:
    """The mean over each tick."""
    by_name = dict(zip(network.outputs, outputs.T, strict=True))
    force_n = np.stack([by_name.get(axis, np.zeros(len(outputs))) for axis in FORCE])
    return np.asarray(force_n.reshape(len(FORCE), -1, _tick_samples(network)).mean(axis=2).T)
