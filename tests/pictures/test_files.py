"""Stills and videos as a user asks for them."""

import errno
import io
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import busk
from busk.cli import commands
from busk.core.mesh import Material
from busk.core.shapes import box
from busk.export import delivery, mp4
from busk.export.delivery import Delivery
from busk.export.picture import gpu
from busk.export.stage.nodes import Node, Track


@pytest.fixture(autouse=True)
def on_the_processor(monkeypatch):
    monkeypatch.setenv("BUSK_RENDERER", "processor")


@pytest.fixture(scope="module")
def take():
    return busk.play(to_s=0.6, lead_in_s=0.3)


@pytest.mark.parametrize(
    ("scene", "camera"), [("kit", "tip_RH from=0.3,0.3,0.2 fov=50"), ("violin", "close")]
)
def test_a_still_has_its_size_and_changes_with_time(scene, camera, tmp_path):
    take, pictures = busk.play(on=scene, to_s=0.6, lead_in_s=0.3), []
    for at_s in (0.0, 0.7):
        take.save(tmp_path / "x.png", size=(45, 80), camera=camera, at_s=at_s)
        pictures.append(np.array(Image.open(tmp_path / "x.png"), int))
    assert pictures[0].shape == (80, 45, 3)
    assert abs(pictures[0] - pictures[1]).mean() > 1


def test_a_video_is_h264_and_aac_that_starts_fast_and_is_the_same_each_time(take, tmp_path):
    shares = []
    take.save(tmp_path / "x.mp4", tmp_path / "y.mp4", size="64x36", fps=2, progress=shares.append)
    data = (tmp_path / "x.mp4").read_bytes()
    assert data == (tmp_path / "y.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(io.BytesIO(data)) as file:
        video, sound = file.streams
        coder = video.codec_context
        assert (coder.name, coder.pix_fmt, coder.width, sound.codec_context.name) == (
            "h264",
            "yuv420p",
            64,
            "aac",
        )
        assert video.frames == np.ceil(2 * len(take.audio) / 48_000) == len(shares) / 2
    assert shares[-1] == 1


@pytest.mark.parametrize("fps", [29.97, 24])
def test_a_click_comes_back_on_its_sample_and_a_flash_in_its_frame_and_colour(fps):
    audio = np.zeros((96_000, 2), np.float32)
    audio[72_345] = 0.9
    flash = Node("flash", meshes=[box((0, 0, 0.5), (1, 1, 1), Material("green", "#20c040", 1.0))])
    flash.tracks["scale"] = Track(72_345 / 48_000 + np.array([-1e-4, 0]), np.array([[1e-6] * 3, [1] * 3]))
    roots = [Node("stage", children=[flash], extras={"outline_m": [[-0.5, -0.5, 0], [0.5, 0.5, 1]]})]
    data = b"".join(mp4.video_parts(roots, audio, Delivery(size="32x32", fps=fps, camera="above")))
    with av.open(io.BytesIO(data)) as file:
        decoded = list(file.decode())
    sounds = [each for each in decoded if isinstance(each, av.AudioFrame)]
    assert sounds[0].pts + np.hstack([each.to_ndarray()[0] for each in sounds]).argmax() == 72_345
    middles = {f.time: f.to_ndarray(format="rgb24")[16, 16] for f in decoded if isinstance(f, av.VideoFrame)}
    assert (
        0 <= min(time_s for time_s, colour in middles.items() if colour[1] > 120) - 72_345 / 48_000 < 1 / fps
    )
    shot = mp4.set_up(roots, np.array([2.0]), mp4.read_camera("above"), (32, 32), mp4.VIDEO)
    assert middles[max(middles)].tolist() == pytest.approx(next(mp4.pictures(shot))[16, 16].tolist(), abs=7)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("x.png", {"camera": "sied"}, 'Did you mean "side"'),
        ("x.png", {"camera": "head"}, "say from where"),
        ("x.png", {"camera": "1,2,3"}, "say what the numbers are"),
        ("x.png", {"camera": "from=1,2"}, "x, y and z"),
        ("x.png", {"camera": "from=nan,0,0"}, "x, y and z"),
        ("x.png", {"camera": "from=1,1,1 at=1,1,1"}, "very point"),
        ("x.png", {"camera": "side form=1,1,1"}, 'Did you mean "from"'),
        ("x.png", {"camera": "fov=180"}, "degrees from"),
        ("x.png", {"camera": 3}, "--camera is 3"),
        ("x.png", {"size": "huge"}, "such as 1280x720"),
        ("x.png", {"size": (99_999, 10)}, "--size is"),
        ("x.png", {"at_s": 500}, "the take lasts"),
        ("x.png", {"at_s": -1}, "--at is -1"),
        ("x.mp4", {"size": "641x360"}, "Give 642x360"),
        ("x.mp4", {"fps": 500}, "up to 240"),
        ("x.bvh", {"fps": float("nan")}, "--fps is nan"),
        ("x.py", {}, ".blender.py"),
    ],
)
def test_a_bad_wish_is_explained_and_leaves_no_file(take, tmp_path, name, options, words):
    with pytest.raises(busk.BuskError, match=words):
        take.save(tmp_path / "x.csv", tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named_before_the_simulation(tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "find_spec", lambda name: None)
    monkeypatch.setattr(busk, "play", None)
    with pytest.raises(busk.BuskError, match=r'pip install "busk\[video]"'):
        commands.play(None, None, [str(tmp_path / "x.mp4")], [], figure=None, stems=None)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_a_disk_that_fills_under_the_encoder_gets_one_message(take, tmp_path, monkeypatch):
    real_open = av.open
    monkeypatch.setattr(av, "open", lambda _, *more, **options: real_open("/dev/full", *more, **options))
    with pytest.raises(busk.BuskError, match=r"No space left.*TMPDIR"):
        take.save(tmp_path / "x.mp4", size="32x32", fps=1)
    assert not list(tmp_path.iterdir())


def test_the_processor_takes_over_from_a_gpu_that_refuses(take, tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOMEM, "out of memory")

    take.save(tmp_path / "a.png", size="32x32")
    monkeypatch.delenv("BUSK_RENDERER")
    monkeypatch.setattr(gpu, "_search", lambda _: gpu.Gpu(0, "broken"))
    monkeypatch.setattr(pytest.importorskip("busk.export.picture.gl_painter"), "open_context", refuse)
    take.save(tmp_path / "b.png", size="32x32")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
