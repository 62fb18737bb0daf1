"""A stage and its sound as H.264 and AAC, in an MP4 file that can play before it has all arrived."""

import errno
import math
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from busk.core.drafts import working_folder
from busk.core.errors import BuskError
from busk.core.spool import let_go
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.export.delivery import Delivery
from busk.export.files import keeping
from busk.export.picture.filming import pictures, set_up
from busk.export.picture.studio import VIDEO
from busk.export.picture.wishes import read_camera, read_size
from busk.export.stage.nodes import Node

_USUAL_FPS = 30
_SOUND_BIT_RATE = 192_000
_BT709 = 1  # FFmpeg's number for its primaries, its curve and its matrix. Untagged, players guess
# The number of threads changes the file, so it is the same on every machine.
_X264 = {"crf": "19", "preset": "veryfast", "aq-mode": "3", "threads": "4"}
_STRIDE_BYTES = 2**23


def video_parts(roots: list[Node], audio: Array, delivery: Delivery) -> Iterator[bytes]:
    """Frame n shows the time n / fps. The muxer reads its own file back, so that must have a name."""
    rate_hz, size = delivery.frame_rate_hz(_USUAL_FPS), read_size(delivery.size)
    n_frames = max(math.ceil(Fraction(len(audio), SAMPLE_RATE_HZ) * rate_hz), 1)
    time_s = np.arange(n_frames) / float(rate_hz)
    shot = set_up(roots, time_s, read_camera(delivery.camera), size, VIDEO)
    with keeping("a video"), working_folder() as folder:
        path = Path(folder, "take.mp4")
        if shutil.disk_usage(folder).free < time_s[-1] * _SOUND_BIT_RATE / 8:  # not even the sound would fit
            raise OSError(errno.ENOSPC, "No space left on device")
        with closing(pictures(shot)) as drawn:
            _encode(path, _counted(drawn, n_frames, delivery), size, rate_hz, audio)
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_STRIDE_BYTES), b"")


def _counted(drawn: Iterable[Array], n_frames: int, delivery: Delivery) -> Iterator[Array]:
    for count, picture in enumerate(drawn, 1):
        yield picture
        if delivery.progress:
            delivery.progress(count / n_frames)


def _encode(
    path: Path, drawn: Iterable[Array], size: tuple[int, int], rate_hz: Fraction, audio: Array
) -> None:
    """Each frame is followed by its sound, which is counted from the start so that nothing drifts."""
    if "libx264" not in av.codecs_available:
        raise BuskError(
            "This PyAV has no H.264. Get its wheel: pip install --force-reinstall --only-binary av av"
        )
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as file:
        video = file.add_stream("libx264", rate_hz, _X264)
        assert isinstance(video, av.VideoStream)
        coder = video.codec_context
        coder.width, coder.height, coder.pix_fmt = *size, "yuv420p"
        coder.color_primaries = coder.color_trc = coder.colorspace = _BT709
        coder.color_range, coder.thread_type = 1, "FRAME"  # 16 to 235
        coder.gop_size = math.ceil(4 * rate_hz)
        sound = file.add_stream("aac", SAMPLE_RATE_HZ, {"aac_coder": "fast"}, layout="stereo")
        sound.codec_context.bit_rate = _SOUND_BIT_RATE
        converter, first = VideoReformatter(), 0
        for number, picture in enumerate(drawn):
            frame = av.VideoFrame.from_numpy_buffer(picture, format="rgb24")
            frame = converter.reformat(frame, format="yuv420p", dst_colorspace=Colorspace.ITU709)
            frame.pts, frame.time_base = number, 1 / rate_hz
            file.mux(video.encode(frame))
            if (stop := min(math.ceil((number + 1) * SAMPLE_RATE_HZ / rate_hz), len(audio))) > first:
                file.mux(sound.encode(_sound_frame(audio, first, first := stop)))
        file.mux(video.encode())
        file.mux(sound.encode())


def _sound_frame(audio: Array, first: int, stop: int) -> av.AudioFrame:
    samples = np.ascontiguousarray(audio[first:stop].clip(-1, 1).T, np.float32)
    let_go(audio)
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="stereo")
    frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE_HZ, first, Fraction(1, SAMPLE_RATE_HZ)
    return frame
