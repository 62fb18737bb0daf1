"""A recording as an animated 3D scene, in one GLB file."""

from fractions import Fraction

import numpy as np

from busk.engine.recording import Recording
from busk.export.gltf import encode_glb
from busk.export.markers import markers_of
from busk.export.stage import stage_of
from busk.export.stage.keys import bake, drop_keys, frame_times_s


def glb_bytes(recording: Recording, rate_hz: Fraction | None = None, *, is_for_viewer: bool = False) -> bytes:
    """With a rate it is baked to whole frames. Our own viewer needs no markers, and less exact meshes."""
    roots, duration_s, markers = stage_of(recording), recording.duration_s, markers_of(recording, rate_hz)
    if rate_hz:
        bake(roots, frames_s := frame_times_s(duration_s, rate_hz))
        duration_s = frames_s[-1]
    elif recording.performances:  # any other take's keys were thinned as it was staged
        drop_keys(roots, np.array(markers["time_s"]))
    extras = {"contacts": markers} if markers["name"] and not is_for_viewer else {}
    return encode_glb(roots, duration_s, extras, is_coarse=is_for_viewer)
