"""`busk model`: one model by itself, heard, listed or seen."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from busk.api.models.run import Run
from busk.api.models.signals import input_names, read_signal
from busk.compose.draft import checked_rate_hz
from busk.compose.load import load_network, locate
from busk.core.errors import BuskError, suggest
from busk.export.files import Writer, check_writable, write_whole
from busk.export.models.sound import Sound, check_sound_file, npy_parts
from busk.network.compiler.program import Precision
from busk.network.expression import named
from busk.network.law import FOLLOW
from busk.network.network import Fixed, Gauge, Mass, Network, Pickup
from busk.network.stability import check_stability
from busk.score.score import LONGEST_S

FORMATS = (".wav", ".flac", ".npy", ".json", ".png", ".html", ".glb")
USUAL_SECONDS = 4.0
_MOST_GAIN_DB = 400.0
_SPOOL_BYTES = 2**27  # in memory; the rest of a run goes to a temporary file
_SOUNDS = {".wav", ".flac"}


def run_model(
    file: str,
    outputs: Sequence[Path],
    *,
    dialect: str | None = None,
    input_path: str | None = None,
    seconds: float | None = None,
    rate_hz: float | None = None,
    precision: Precision = "double",
    overrides: Mapping[str, str] | None = None,
    gain_db: float | None = None,
    modes_below_hz: float | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Writes the outputs, and gives what the user should be told."""
    source = None if input_path is None else Path(input_path)
    kinds = [path.suffix.lower() for path in outputs]
    _check_outputs(outputs, [locate(file), *([source] if source else [])])
    _check_numbers(seconds, gain_db, modes_below_hz)
    rate_hz = None if rate_hz is None else checked_rate_hz(rate_hz, "--rate")
    read: list[Path] = []
    network = load_network(file, dialect=dialect, rate_hz=rate_hz, overrides=overrides, check=read.append)
    _check_outputs(outputs, read)  # only now are its parts known
    if modes_below_hz is not None:
        from busk.network.linear_parts import reduce_every_part

        reduce_every_part(network, modes_below_hz)
    signal = read_signal(source, network) if source else np.zeros((0, len(network.inputs)))
    n_samples = _length(network, source, len(signal), seconds)
    for path, kind in zip(outputs, kinds, strict=True):
        if kind in (*_SOUNDS, ".npy"):
            _check_heard(network, file)
        if kind in _SOUNDS:
            check_sound_file(path, n_samples, len(network.outputs), network.rate_hz)
    if gain_db is not None and not _SOUNDS & set(kinds):
        network.remarks.append("--gain changes only .wav and .flac files, and none is asked for.")
    # A lone .npy goes straight to its file.
    is_read_twice = bool(_SOUNDS & set(kinds)) or sum(map(kinds.count, (".npy", ".png", ".html"))) > 1
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        kept = spool if is_read_twice else None
        run = Run(
            network, signal, n_samples, source=source, precision=precision, spool=kept, progress=progress
        )
        writers = _writers(run, set(kinds), precision, gain_db)
        write_whole({path: writers[kind] for path, kind in zip(outputs, kinds, strict=True)})
    if run.has_moved is False and network.outputs:
        network.remarks.append(_why_silent(network, source))
    return list(dict.fromkeys(network.remarks))


def _writers(run: Run, kinds: set[str], precision: Precision, gain_db: float | None) -> dict[str, Writer]:
    """Each imports what it needs when it is called."""
    network = run.network

    def started() -> Network:
        """With any moving places where the first sample puts them."""
        return replace(network, inputs=run.inputs_at(0))

    @cache
    def checked_sound() -> Sound:
        made = Sound(run.chunks, run.n_samples, network.rate_hz, precision)
        if made.ends_at_its_loudest:  # perhaps on its way to blowing up, which only the inputs could cause
            check_stability(network, run.inputs_at(run.n_samples - 1))
        if made.swells:
            run.check_future(2 * made.peak)
        return made

    @cache
    def sound() -> Sound:
        network.remarks += checked_sound().set_gain(gain_db, list(network.outputs))
        return checked_sound()

    @cache
    def modes() -> Any:
        from busk.network.modes import find_modes

        if len(run.signal):
            run.check_inputs()
        network.remarks += check_stability(network, run.inputs_at(0))
        return find_modes(network, run.inputs_at(0))

    def json() -> bytes:
        from busk.export.models.modes import modes_json

        return modes_json(network, modes())

    def png() -> bytes:
        from busk.export.models.plot import model_png

        return model_png(started(), modes(), run.chunks(), run.n_samples)

    writers: dict[str, Writer] = {
        ".npy": lambda: npy_parts(run.chunks(), (run.n_samples, len(network.outputs)), precision),
        ".wav": lambda: sound().wav_parts(),
        ".flac": lambda: sound().flac_parts(),
        ".json": json,
        ".png": png,
    }
    if kinds & {".png", ".html", ".glb"}:
        from busk.network.layout import all_figures

        network.figures = all_figures(started())
    if kinds & {".html", ".glb"}:
        from busk.export.models.view import model_writers

        run.check_inputs()
        network.remarks += check_stability(network)
        writers |= model_writers(network, run.signal, run.n_samples)
        if ".html" in kinds and network.outputs:  # the page has a sound too
            checked_sound()
        is_unheard = run.has_moved is None and kinds <= {".html", ".glb", ".json"}
        if network.inputs and not len(run.signal) and is_unheard:
            network.remarks.append(f"With no --input, nothing drives its inputs ({input_names(network)}).")
    return writers


def _check_outputs(outputs: Sequence[Path], inputs: list[Path]) -> None:
    for path in outputs:
        if (kind := path.suffix.lower()) not in FORMATS:
            fault = f"a model is not written as {kind}" if kind else "the name has no extension"
            raise BuskError(f"{path}: {fault}. {suggest(kind, FORMATS)}")
        check_writable(path, inputs)


def _check_numbers(seconds: float | None, gain_db: float | None, modes_below_hz: float | None) -> None:
    if seconds is not None and not 0 < seconds <= LONGEST_S:
        raise BuskError(
            f"--seconds is {seconds:g}. Give more than 0, and at most {LONGEST_S:g} (three hours)."
        )
    if gain_db is not None and not abs(gain_db) <= _MOST_GAIN_DB:
        raise BuskError(f"--gain is {gain_db:g}. Give decibels from -{_MOST_GAIN_DB:g} to {_MOST_GAIN_DB:g}.")
    if modes_below_hz is not None and not modes_below_hz > 0:
        raise BuskError(f"--modes-below is {modes_below_hz:g}. Give a frequency above 0, such as 8000.")


def _length(network: Network, source: Path | None, n_given: int, seconds: float | None) -> int:
    if seconds is not None or source is None:
        return max(round((seconds or USUAL_SECONDS) * network.rate_hz), 1)
    if not n_given:
        raise BuskError(f"{source}: it has no samples. Give a longer input, or --seconds.")
    if n_given > LONGEST_S * network.rate_hz:
        raise BuskError(f"{source}: it lasts over the limit of three hours. Run a part of it with --seconds.")
    return n_given


def _check_heard(network: Network, file: str) -> None:
    if network.outputs:
        return
    last = next(
        (point for point in network.points[::-1] if isinstance(point, Mass)), network.points[-1]
    ).origin
    is_own = Path(last.place.rpartition(", line")[0]) == locate(file)  # and not in the file of a part
    example = f"@out1 posOutput @{last.name}" if file.lower().endswith(".mdl") else f"pickup out {last.name}"
    cure = f'Add one, such as "{example}"' if is_own and last.name not in network.grids else "Add one"
    place = last.place if is_own else f"{file}, line 1"
    raise BuskError(
        f"{place}: the model has no output, so there is nothing to hear. "
        f"{cure}, or list its modes with -o modes.json"
    )


def _is_on_the_ground(network: Network, term: Pickup | Gauge) -> bool:
    return (
        isinstance(term, Pickup) and term.reads != "force" and isinstance(network.points[term.point], Fixed)
    )


def _why_silent(network: Network, source: Path | None) -> str:
    if all(_is_on_the_ground(network, term) for terms in network.outputs.values() for term in terms):
        return "The model is silent: its outputs are on points that cannot move. Listen to the force there."
    if network.struck and not network.inputs:
        return (
            f'The model is silent, since nothing strikes "{network.struck}". Add a tap, or have the drummer '
            "play it: busk play --on gong --set gong.file=FILE"
        )
    if not network.inputs:
        return "The model is silent: its outputs never change. Start a mass in motion, or give it an input."
    if source is not None:
        return f"The model is silent: {source} moves nothing that an output hears. Try a stronger input."
    count, first = 2 * round(network.rate_hz), named(next(iter(network.inputs)))
    is_position = any(each.law is FOLLOW and each.arguments[0] is first for each in network.elements)
    verb, code = (
        ("sweeps", f"x[:, 0] = n.linspace(1, -1, {count})") if is_position else ("taps", "x[0, 0] = 1")
    )
    return (
        f"The model is silent, since nothing drives its inputs ({input_names(network)}). Give --input a "
        f"sound or an array with a column for each. This makes in.npy, which {verb} the first:\n"
        f'  python -c "import numpy as n; x = n.zeros(({count}, {len(network.inputs)})); {code}; '
        "n.save('in.npy', x)\""
    )
