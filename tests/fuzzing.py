"""Each format's samples, its reader, and what is done with a file that has been read."""

import math
import warnings
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import fuzz_samples as samples
import mutations
import numpy as np
from made_up_figures import NAMES, glb, hanim
from patching import Patch

import busk
from busk.api.models.command import run_model
from busk.body.figures.load import load_own_figure
from busk.compose.load import load_network
from busk.live.osc import codec
from busk.live.take_writer import Recorder
from busk.network.expression import named
from busk.network.parsing import parse_expression
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.read import read_score

PACKAGE, STORED = Path(busk.__file__).parent, Path(__file__).parent / "promises/stored/0.1"
_SCENES = [None] * 5 + ["kit", "band", "piano", "timpani", "guitar", "cello", "marimba", "percussion"]
_MOST_POINTS = 500  # of a model that is run


class Format(NamedTuple):
    suffix: str
    read: Callable[[Path], object]
    use: Callable[[Path], object]  # planning, playing or running it, which is far slower
    samples: Callable[[], list[bytes | str]]
    mutate: Callable = mutations.mutated
    slow_samples: Callable[[], list[bytes]] = list  # for long runs only

    def seeds(self):
        return [each.encode() if isinstance(each, str) else each for each in self.samples()]

    def survives(self, data, folder, n, *, is_used=False):
        """True if it is read, and False if it is refused. Anything else that happens is a fault."""
        path = folder / f"{n}{self.suffix}"
        path.write_bytes(data)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", RuntimeWarning)
                self.read(path)
                with suppress(busk.BuskError):
                    _ = is_used and self.use(path)
        except busk.BuskError:
            return False
        finally:
            path.unlink()
        return True


def _files(folder, *patterns):
    return lambda: [path.read_bytes() for pattern in patterns for path in sorted(folder.glob(pattern))]


def _either(*groups):
    return lambda: [each for group in groups for each in group()]


def _save(result, path, kinds):
    for kind in kinds.split():
        with suppress(busk.BuskError):
            result.save(path.with_name(f"out.{kind}"))


def _score(path):
    for note in read_score(path).notes:
        assert 0 <= note.time_s < math.inf and 0 <= note.duration_s < math.inf, note
        assert 0 <= note.pitch <= 127 and 1 <= note.velocity <= 127, note


def _plan(path):
    """On a scene that its bytes choose, so that a fault comes again from the file alone."""
    scene = _SCENES[zlib.crc32(path.read_bytes()) % len(_SCENES)]
    _save(busk.plan(path, scene, to_s=5), path, "csv json mid musicxml pattern url")


def _plan_capture(path):
    _save(busk.plan(path, to_s=5), path, "csv json")


def _run(path):
    if len(load_network(path).points) <= _MOST_POINTS:
        run_model(str(path), [path.with_name(f"out.{kind}") for kind in ("npy", "json")], seconds=0.01)


def _equation(path):
    parse_expression(path.read_text("utf-8", "replace"), "here", {"x": named("x"), "a.b": 2.0})


def _run_equation(path):
    model = path.with_name("equation.model")
    model.write_bytes(samples.EQUATION_MODEL % path.read_bytes().replace(b"a.b", b"2"))
    _run(model)


def _figure(path):
    load_own_figure(str(path), {})


def _play(path, **options):
    take = busk.play(to_s=0.3, lead_in_s=0.2, **options)
    assert np.isfinite(take.audio).all()
    _save(take, path, "json glb")


def _play_figure(path):
    _play(path, figure=path, motion="kinematic")


def _serve(path):
    """With no socket, and on a simulated clock. What it records must replay exactly."""
    (kept := path.with_name("out.take")).unlink(missing_ok=True)
    recorder = Recorder(kept)
    patch = Patch(folders=[path.parent], witnesses=[recorder.witness])
    with closing(recorder), closing(patch.session) as session:
        session.inbox.put([path.read_bytes()])
        patch.run(0.1)
        recorder.flush(session.stage)
    assert not session.complaints.counts["faults"], [
        x for x in patch.heard("/error") if "report this" in x[1]
    ]
    works = session.stage.loop.works
    assert np.isfinite(works.mix).all() and np.isfinite(works.journal["force_n"]).all()
    take = busk.play(kept)
    assert take.report["replayed_exactly"], take.report["remarks"]
    _save(take, path, "json glb")


def _take(path):
    _save(busk.play(path), path, "csv json wav glb")


def _export_take(path):
    _save(busk.play(path), path, "mid bvh musicxml toml take")


def _figures():
    skinned = hanim("xml").replace("</HAnimHumanoid>", f"{samples.X3D_SKIN}</HAnimHumanoid>")
    weights = "DEF='Ann_vl5' skinCoordIndex='0 1 3' skinCoordWeight='1 0.5 1' scale='1 1 1'"
    return [hanim("vrml"), skinned.replace("DEF='Ann_vl5'", weights)]


_MUSIC = _either(samples.sheet_music, _files(PACKAGE / "score/library", "*/01*.musicxml"))
_TABLES = _either(lambda: [samples.TABLE], _files(PACKAGE / "score/examples", "timpani.csv", "guitar.csv"))
_PATTERNS = _either(_files(STORED, "*.pattern"), _files(PACKAGE / "score/library", "fills/*.pattern"))
_MODELS = _either(lambda: samples.MODELS, _files(PACKAGE / "compose/bundled", "*string.model", "felt.model"))
_STAGES = _either(_files(PACKAGE / "scene/bundled", "*.toml"), _files(STORED, "scene-*.toml"))
_TAKES = _either(_files(STORED, "*.take"), samples.live_takes)

FORMATS = {
    "midi": Format(".mid", _score, _plan, samples.midi),
    "musicxml": Format(".musicxml", _score, _plan, _MUSIC, mutations.mutated_sheet_music),
    "tables": Format(".csv", _score, _plan, _TABLES),
    "patterns": Format(".pattern", _score, _plan, _PATTERNS),
    "tabs": Format(".txt", _score, _plan, lambda: [samples.TAB, samples.OTHER_TAB]),
    "links": Format(".url", _score, _plan, lambda: [samples.LINK]),
    "hydrogen": Format(".h2song", _score, _plan, lambda: [samples.SONG], mutations.mutated_xml),
    "mdl": Format(".mdl", load_network, _run, lambda: [samples.MDL]),
    "models": Format(".model", load_network, _run, _MODELS),
    "equations": Format(".txt", _equation, _run_equation, lambda: samples.EQUATIONS),
    "captures": Format(".c3d", busk.load_capture, _plan_capture, samples.captures),
    "h-anim": Format(".x3d", _figure, _play_figure, _figures, mutations.mutated_figure),
    "glb": Format(
        ".glb",
        _figure,
        _play_figure,
        lambda: [glb(NAMES["mixamo"]), glb(NAMES["vrm"], is_vrm=True, laid={"scale": [2, 2], "rotation": 1})],
        mutations.mutated_glb,
    ),
    "osc": Format(
        ".bin",
        lambda path: codec.decode(path.read_bytes()),
        _serve,
        samples.packets,
        mutations.mutated_packet,
    ),
    "scenes": Format(
        ".toml", lambda path: lay_out(load_scene(path)), lambda path: _play(path, on=path), _STAGES
    ),
    "takes": Format(
        ".take", _take, _export_take, _TAKES, mutations.mutated_take, samples.live_takes_of_instruments
    ),
}
