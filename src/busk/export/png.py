"""A still of a recording, as a PNG file."""

import io

import numpy as np
from PIL import Image

from busk.core.errors import BuskError
from busk.engine.recording import Recording
from busk.export.delivery import Delivery
from busk.export.picture.filming import pictures, set_up
from busk.export.picture.studio import STILL
from busk.export.picture.wishes import read_camera, read_size
from busk.export.stage import stage_of

_MOST_DOUBLED_PIXELS = 1920 * 1200  # a picture up to this is drawn at twice its size, and reduced


def png_bytes(recording: Recording, delivery: Delivery) -> bytes:
    (width, height), time_s = read_size(delivery.size), np.array([_moment_s(recording, delivery.at_s)])
    factor = 2 if width * height <= _MOST_DOUBLED_PIXELS else 1
    size = factor * width, factor * height
    (picture,) = pictures(set_up(stage_of(recording), time_s, read_camera(delivery.camera), size, STILL))
    file = io.BytesIO()
    Image.fromarray(picture).reduce(factor).save(file, "PNG", compress_level=4)
    return file.getvalue()


def _moment_s(recording: Recording, at_s: float | None) -> float:
    """Left to choose, it is a hand's middle stroke."""
    duration_s = recording.duration_s
    if at_s is None:
        contacts = (contact for performance in recording.performances for contact in performance.contacts)
        strokes_s = sorted(contact.time_s for contact in contacts if contact.limb.endswith("H"))
        return strokes_s[len(strokes_s) // 2] if strokes_s else duration_s / 2
    if at_s > duration_s:
        raise BuskError(
            f"--at is {at_s:g} s, and the take lasts {duration_s:g} s, with its lead-in. Give a time in it."
        )
    return at_s
