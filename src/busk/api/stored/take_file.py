"""The `.take` of a played score or path: what it was made from, and all that came of it.

Its chunks are those of `live/take_format.py`. After the opening comes a `Head`, then spans of any length.
A field that is added to anything stored here needs a default, so that older files still open.
"""

import json
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cache
from itertools import zip_longest
from typing import Any, get_type_hints

import msgspec
import numpy as np
from msgspec import Struct

from busk.api.stored.packing import as_kind, pack, unpack
from busk.api.stored.parcel import PackedScene, Parcel
from busk.api.stored.vetting import check_handling, check_numbers, check_performance
from busk.body.skeleton import Skeleton
from busk.core.errors import BuskError
from busk.core.spool import in_blocks, let_go
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.core.version import __version__
from busk.engine.joining import cut, join
from busk.engine.recording import DrySound, Handling, Performance, Recording
from busk.export.midi import Midi
from busk.live.take_format import SIGNATURE, Opening, TakeFile, chunk_bytes, framed
from busk.scene.layout import lay_out, lay_out_visitors
from busk.scene.scene import Scene
from busk.scene.show import Script, Show
from busk.score.score import LONGEST_S, Score

_SPAN_S = 1  # the most that is lost, besides what was cut off
_DAMAGE = msgspec.MsgspecError, ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError
_hints = cache(get_type_hints)


class Head(Struct, frozen=True, kw_only=True):
    inputs: Parcel | None  # None if they cannot be kept, as with a mapping in Python
    scene: PackedScene  # as it was played
    score: Score | None = None
    notes: list[dict[str, Any]] = []  # the note table
    report: dict[str, Any]
    midi: Midi | None = None
    n_samples: int
    skeletons: list[Skeleton] = []  # by player
    places_m: dict[str, Array] = {}  # of each voice
    handling: dict[str, Any] | None = None
    script: Script | None = None


class _Span(Struct, frozen=True, kw_only=True):
    audio: Array
    voices: dict[str, Array] = {}
    stems: dict[str, Array] = {}
    performances: list[dict[str, Any]] = []


def take_parts(recording: Recording, **head: Any) -> Iterator[bytes]:
    yield SIGNATURE + chunk_bytes(Opening(busk_version=__version__, kind="played"))
    head["skeletons"] = [performance.skeleton for performance in recording.performances]
    head["places_m"] = {name: voice.places_m for name, voice in recording.voices.items()}
    head["script"] = recording.show and recording.show.script
    if handling := recording.handling:
        head["handling"] = _values(handling, "look") | {
            "figures": [each.figure for each in handling.look.moving]
        }
    yield framed(pack(Head(n_samples=len(recording.audio), **head)))
    n_samples = _SPAN_S * SAMPLE_RATE_HZ
    starts = range(0, len(recording.audio), n_samples)
    reels = [cut(each, np.array(starts[1:]) / SAMPLE_RATE_HZ) for each in recording.performances]
    spans: Iterator[Any] = zip_longest(starts, in_blocks(recording.audio, n_samples), *reels)
    for start, audio, *performances in spans:
        rows = slice(start, start + n_samples)
        span = _Span(
            audio=audio,
            voices={name: voice.audio[rows] for name, voice in recording.voices.items()},
            stems={name: stem[rows] for name, stem in recording.stems.items()},
            performances=[_values(each, "station", "skeleton") for each in performances],
        )
        yield framed(pack(span))
        for sound in (*span.voices.values(), *span.stems.values()):
            let_go(sound)


def _values(record: Any, *but: str) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record) if each.name not in but}


def read_head(file: TakeFile) -> Head:
    try:
        head = as_kind(unpack(next(file.chunks(), b"")), Head)
        json.dumps(head.report, allow_nan=False)
        return head
    except _DAMAGE:
        raise BuskError(
            f"{file.path}: the take is damaged or cut short at its start. Play it again."
        ) from None


def read_recording(file: TakeFile, head: Head, scene: Scene) -> Recording:
    """As far as the file goes."""
    try:
        check_numbers([head.places_m, head.skeletons, head.notes, head.midi, head.script])
        recording = join(_spans(file, head, scene))
        if not all(len(each.time_s) for each in recording.performances):
            raise BuskError(f"{file.path}: the take was cut short before the music. Play it again.")
        if not (recording.performances or head.handling):
            raise ValueError("nothing moves in it")
        for performance in recording.performances:
            check_performance(performance)
        if head.script:
            recording = replace(recording, show=Show(script=head.script, visitors=lay_out_visitors(scene)))
        return replace(recording, handling=_handling(head.handling, scene) if head.handling else None)
    except _DAMAGE as error:
        raise BuskError(f"{file.path}: busk did not write this take ({error}). Play it again.") from None


def _spans(file: TakeFile, head: Head, scene: Scene) -> Iterator[Recording]:
    chunks, n_samples = file.chunks(), 0
    next(chunks)
    stations = lay_out(scene)
    skeletons = [
        _completed(skeleton, station.physique.skeleton)
        for station, skeleton in zip(stations, head.skeletons, strict=True)
    ]
    for data in chunks:
        span = as_kind(unpack(data), _Span)
        n_samples += len(span.audio)
        sounds = span.audio, *span.stems.values()
        if any(each.shape != (len(span.audio), 2) or each.dtype != np.float32 for each in sounds):
            raise ValueError("its sound is not stereo")
        check_numbers(span)
        if n_samples > 2 * LONGEST_S * SAMPLE_RATE_HZ:
            raise ValueError("it is too long")
        players = zip(stations, skeletons, span.performances, strict=True)
        yield Recording(
            audio=span.audio,
            voices={
                name: DrySound(places_m=head.places_m[name], audio=own) for name, own in span.voices.items()
            },
            stems=span.stems,
            performances=[
                Performance(station=station, skeleton=skeleton, **_typed(values, Performance))
                for station, skeleton, values in players
            ],
        )
    if not n_samples:
        raise BuskError(f"{file.path}: the take was cut short before any sound. Play it again.")


def _completed(stored: Skeleton, ours: Skeleton) -> Skeleton:
    whole, n = stored.completed(ours), len(ours.names)
    is_alike = whole.names[:n] == ours.names and np.array_equal(whole.parents[:n], ours.parents)
    if not (is_alike and len(whole.names) == len(whole.parents) == len(whole.joints_m)):
        raise ValueError("its bones are not those of busk's figure")
    return whole


def _typed(values: dict[str, Any], kind: type) -> dict[str, Any]:
    hints = _hints(kind)
    return {name: as_kind(value, hints[name]) for name, value in values.items() if name in hints}


def _handling(values: dict[str, Any], scene: Scene) -> Handling:
    from busk.network.network import Figure

    known, (instrument,) = _typed(values, Handling), scene.handheld.values()
    start = {key: value.item() for key, value in known["path"](np.zeros(1)).items()}
    look, figures = instrument.look(instrument.build(start)), as_kind(values["figures"], list[Figure])
    moving = [replace(each, figure=figure) for each, figure in zip(look.moving, figures, strict=True)]
    check_handling(handling := Handling(look=replace(look, moving=moving), **known))
    return handling
