"""The plans, takes and analyses that several cases share, each made once."""

from functools import cache

import busk
from benchmarks.scaling import motions, music, scores
from benchmarks.scaling.case import saved

SCORE_S, KIT_S, SLOW_S, CAPTURE_S = 180, 16, 10, 30  # the usual sizes; takes are short, to save time


def source(scene, seconds):
    return saved(f"{scene}{seconds}.mid", music.midi(seconds, scene))


@cache
def plan(kind, seconds):
    """Of drums from MIDI, of drums from a pattern, or of a piano's sheet music."""
    if kind == "midi":
        return busk.plan(source("kit", seconds), on="kit")
    if kind == "pattern":
        return busk.plan(saved("a.pattern", scores.pattern(seconds)), on="kit")
    return busk.plan(saved("a.musicxml", scores.musicxml(seconds)), on="piano")


@cache
def take(scene, seconds):
    return busk.play(source(scene, seconds), on=scene, lead_in_s=0, stems=scene == "kit")


def capture(seconds, n_markers=2):
    return saved(f"capture{seconds}x{n_markers}.c3d", motions.as_c3d(motions.markers_m(seconds, n_markers)))


@cache
def analysis(seconds):
    return busk.analyze(capture(seconds))
