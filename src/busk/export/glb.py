"""A recording as an animated 3D scene, in one GLB file."""

from busk.engine.recording import Recording
from busk.export.gltf import encode_glb
from busk.export.stage import build_stage


def glb_bytes(recording: Recording) -> bytes:
    duration_s = max(float(performance.time_s[-1]) for performance in recording.performances)
    return encode_glb(build_stage(recording.performances), duration_s)
