"""Each reader, from a file to what busk holds."""

import io
import sys
from functools import partial
from unittest.mock import patch

import busk
from benchmarks.scaling import motions, music, played, scores, things
from benchmarks.scaling.case import Case, saved
from benchmarks.scaling.played import CAPTURE_S, KIT_S, SCORE_S
from busk.analysis.glb import read_nodes
from busk.analysis.labels import check_listed, read_labels
from busk.body.figures.load import load_own_figure
from busk.compose.load import load_network
from busk.live.osc import codec
from busk.network.expression import named
from busk.network.parsing import parse_expression
from busk.rigid import mesh_reader
from busk.rigid.meshes import read_mesh
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.path_table import read_path
from busk.score.read import read_score


def file_case(size, unit, suffix, make, read):
    return Case(size, unit, lambda size: partial(read, saved(f"{size}.{suffix}", make(size))))


def score_case(suffix, make):
    return file_case(SCORE_S, "s", suffix, make, read_score)


def capture_case(suffix, write):
    return file_case(
        CAPTURE_S, "s of 10 markers", suffix, lambda s: write(motions.markers_m(s, 10)), busk.load_capture
    )


def wide_capture_case(suffix, write):
    return file_case(10, "markers", suffix, lambda n: write(motions.markers_m(20, n)), busk.load_capture)


def path(seconds):
    (maracas,) = load_scene("maracas").handheld.values()
    return partial(read_path, motions.path(seconds), maracas.columns(), "path")


def labels(n_files):
    """Each file's row is looked up, as it is before any is read."""
    paths = [saved(f"labelled{n_files}/take{n}.c3d", "") for n in range(n_files)]
    listing = saved(
        f"labelled{n_files}/labels.csv", "file,stroke\n" + "".join(f"{p.name},a\n" for p in paths)
    )
    return lambda: check_listed(paths, [], read_labels([listing]), [])


def figure(path):
    path.touch()  # or it would come from the cache
    return load_own_figure(str(path), {})


def mesh_in_assimp(path):
    """What `read_mesh` leaves to another process."""
    with (
        path.open() as given,
        patch.object(sys, "stdin", given),
        patch.object(sys, "stdout", io.TextIOWrapper(io.BytesIO())),
    ):
        mesh_reader.main(path.suffix)


def bundle(n_messages):
    messages = [codec.encode(f"/world/s{n}/color", "sff", ["a", 0.5, n]) for n in range(n_messages)]
    inner = [codec.bundle(messages[n : n + 10], n + 1.0) for n in range(0, n_messages, 10)]
    return partial(codec.decode, codec.bundle(inner))


def written(suffix, read):
    def prepare(seconds):
        played.take("kit", seconds).save(path := saved(f"{seconds}.{suffix}", ""))
        return partial(read, path)

    return Case(KIT_S, "s", prepare)


CASES = {
    "MIDI": score_case("mid", lambda seconds: music.midi(seconds, *music.band_parts(6))),
    "MIDI, by parts": file_case(
        6, "parts", "mid", lambda n: music.midi(60, *music.band_parts(n)), read_score
    ),
    "MusicXML": score_case("musicxml", scores.musicxml),
    "MusicXML, by parts": file_case(4, "parts", "musicxml", partial(scores.musicxml, 32), read_score),
    "note table": score_case("csv", scores.table),
    "pattern": score_case("pattern", scores.pattern),
    "tab": score_case("txt", scores.tab),
    "link": score_case("url", scores.link),
    "Hydrogen": score_case("h2song", scores.hydrogen),
    "path": Case(CAPTURE_S, "s", path),
    "C3D": capture_case("c3d", motions.as_c3d),
    "C3D, by markers": wide_capture_case("c3d", motions.as_c3d),
    "TRC": capture_case("trc", motions.as_trc),
    "TRC, by markers": wide_capture_case("trc", motions.as_trc),
    "capture CSV": capture_case("csv", motions.as_csv),
    "capture CSV, by markers": wide_capture_case("csv", motions.as_csv),
    "labels": Case(100, "files", labels),
    ".model": file_case(2000, "masses", "model", things.model, load_network),
    ".model, one membrane": file_case(10_000, "masses", "model", things.membrane, load_network),
    ".model, equations": file_case(90, "lines", "model", things.equations, load_network),
    ".mdl": file_case(2000, "masses", "mdl", things.mdl, load_network),
    "one equation": Case(
        100, "terms", lambda n: partial(parse_expression, things.expression(n), "here", {"x": named("x")})
    ),
    "scene": file_case(15, "pieces", "toml", things.scene, lambda path: lay_out(load_scene(path))),
    "H-Anim figure": file_case(20_000, "triangles", "x3d", things.x3d, figure),
    "GLB figure": file_case(20_000, "triangles", "glb", things.figure_glb, figure),
    "mesh": file_case(20_000, "triangles", "obj", things.obj, read_mesh),
    "mesh, in Assimp": file_case(20_000, "triangles", "obj", things.obj, mesh_in_assimp),
    "OSC bundle": Case(150, "messages", bundle),
    ".take": written("take", busk.play),
    "a take's .glb": written("glb", lambda path: read_nodes(path.read_bytes(), "", ("tip_RH",), 250.0)),
}
