"""Each writer, from what busk holds to a file."""

from functools import partial

from benchmarks.scaling import played
from benchmarks.scaling.case import Case
from benchmarks.scaling.played import CAPTURE_S, KIT_S, SCORE_S, SLOW_S
from busk.export.notation import engraving

_SMALL = {"size": "160x90", "fps": 1}  # so that the frames do not hide the rest


def of_take(suffix, scene="kit", **options):
    size = KIT_S if scene == "kit" else SLOW_S
    return Case(size, "s", lambda s: partial(played.take(scene, s).save, f"out{suffix}", **options))


def of_plan(suffix, kind="midi"):
    return Case(SCORE_S, "s", lambda seconds: partial(played.plan(kind, seconds).save, f"out{suffix}"))


def of_analysis(suffix):
    return Case(CAPTURE_S, "s", lambda seconds: partial(played.analysis(seconds).save, f"out{suffix}"))


def engraved(seconds):
    """What the writer leaves to another process."""
    return partial(engraving._render, played.plan("pattern", seconds)._notation.musicxml_bytes().decode())


CASES = {
    ".wav": of_take(".wav"),
    ".flac": of_take(".flac"),
    "stems": of_take(".wav", stems="stems"),
    ".glb": of_take(".glb"),
    ".glb, piano": of_take(".glb", "piano"),
    ".glb, violin": of_take(".glb", "violinist"),
    ".bvh": of_take(".bvh"),
    ".joints.csv": of_take(".joints.csv"),
    ".html": of_take(".html"),
    ".html, piano": of_take(".html", "piano"),
    ".png": of_take(".png", **_SMALL),
    ".mp4": of_take(".mp4", **_SMALL),
    ".take": of_take(".take"),
    ".mid, as heard": of_take(".mid", "piano"),
    ".mid, as planned": of_plan(".mid"),
    ".csv": of_plan(".csv"),
    ".json": of_plan(".json"),
    ".musicxml, transcribed": of_plan(".musicxml"),
    ".musicxml, of a pattern": of_plan(".musicxml", "pattern"),
    ".musicxml, with fingers added": of_plan(".musicxml", "sheet"),
    ".svg, in Verovio": Case(60, "s", engraved),
    ".pattern": of_plan(".pattern"),
    ".url": of_plan(".url", "pattern"),
    "an analysis's .csv": of_analysis(".csv"),
    "an analysis's .html": of_analysis(".html"),
    "an analysis's .strokes": of_analysis(".strokes"),
}
