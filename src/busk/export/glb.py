"""A recording as an animated 3D scene, in one GLB file."""

from busk.core.units import SAMPLE_RATE_HZ
from busk.engine.recording import Recording
from busk.export.gltf import encode_glb
from busk.export.stage import build_stage
from busk.export.stage.exhibit import handling_node


def glb_bytes(recording: Recording) -> bytes:
    if recording.live:
        from busk.export.stage.live_run import live_nodes

        return encode_glb(live_nodes(recording.live.sights), len(recording.audio) / SAMPLE_RATE_HZ)
    if recording.handling:
        return encode_glb([handling_node(recording.handling)], len(recording.audio) / SAMPLE_RATE_HZ)
    duration_s = max(float(performance.time_s[-1]) for performance in recording.performances)
    return encode_glb(build_stage(recording.performances), duration_s)
