"""A recording as one HTML file that plays offline: the viewer, the animation and the sound."""

import base64
import gzip
import html
import re

from busk.core.built import read_built
from busk.engine.recording import Recording
from busk.export.compact_flac import compact_flac_bytes
from busk.export.glb import glb_bytes


def page_bytes(recording: Recording, title: str) -> bytes:
    fields = {
        b"title": html.escape(title).encode(errors="replace"),  # a file's name may hold lone surrogates
        b"style": read_built("page.css"),
        b"script": read_built("page.js"),
        b"scene": base64.b64encode(gzip.compress(glb_bytes(recording), compresslevel=3, mtime=0)),
        b"sound": base64.b64encode(compact_flac_bytes(recording.audio)),
    }
    # One pass over the template alone, so that nothing in a field is ever taken for a placeholder.
    parts = re.split(rb"\{\{(\w+)\}\}", read_built("page.html"))
    parts[1::2] = [fields[name] for name in parts[1::2]]
    return b"".join(parts)
