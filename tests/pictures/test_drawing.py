"""The rasteriser against geometry and against itself, and OpenGL against the rasteriser."""

import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up import made_up_recording
from PIL import Image

from busk import BuskError
from busk.core.mesh import Material, Mesh, Texture
from busk.core.pose import Pose, Z
from busk.core.shapes import box
from busk.export.picture import views
from busk.export.picture.filming import pictures, set_up
from busk.export.picture.gpu import find_gpu
from busk.export.picture.kernels.raster import fill, project
from busk.export.picture.painter import Painter
from busk.export.picture.projections import projection, to_draw
from busk.export.picture.studio import STILL, VIDEO
from busk.export.picture.wishes import read_camera
from busk.export.stage import stage_of
from busk.export.stage.nodes import Node, Track
from busk.scene.load import load_scene

RED = Material("red", "#ff0000", roughness=1.0)
ABOVE = "from=0,0,6 at=0,0,0.001 fov=53.13"  # at 96 pixels, a metre on the floor is 16


@pytest.fixture(autouse=True)
def on_the_processor(monkeypatch):
    monkeypatch.setenv("BUSK_RENDERER", "processor")


@pytest.fixture(scope="module")
def kit():
    return stage_of(made_up_recording(load_scene("kit")))


def draw(roots, camera="", size=(96, 96), times_s=(0.0,), finish=VIDEO):
    shot = set_up(roots, np.array(times_s), read_camera(camera), size, finish)
    return np.array(list(pictures(shot)), int)


def show(*nodes):
    return [Node("show", children=list(nodes), extras={"outline_m": [[-2, -2, 0], [2, 2, 2]]})]


def is_red(picture):
    return picture[..., 0] > 2 * picture[..., 1] + 30


def card(material=RED, **fields):
    corners = np.array([(-1.0, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    faces = np.array([(0, 1, 2), (0, 2, 3)])
    return Mesh(material=material, positions_m=corners, normals=np.tile(Z, (4, 1)), triangles=faces, **fields)


@pytest.mark.parametrize("seed", range(4))
def test_each_sample_is_owned_by_the_triangle_that_its_ray_meets_first(seed):
    """Many of them pass through the near plane, or behind the camera."""
    points = np.random.default_rng(seed).normal([0, 0, 1], 1, (60, 3)).astype(np.float32)
    matrix = np.array([[12.0, 0, 16, 0], [0, 12, 12, 0], [0, 0, 1, 0], [0, 0, 0, 0.3]])
    seen = projection(np.arange(60, dtype=np.uint32).reshape(-1, 3), 60, (32, 24), np.array([[0.5, 0.5]]))
    project(seen, matrix, np.pad(points, ((0, 0), (0, 6))), np.ones(60, bool))
    owners = np.full((1, 24, 32), -1, np.int32)
    fill(seen, to_draw(seen), np.array([0, 0, 32, 24]), np.zeros(owners.shape, np.float32), owners)

    y, x = np.mgrid[:24, :32] + 0.5
    rays, corners = np.dstack([(x - 16) / 12, (y - 12) / 12, np.ones_like(x)]), points.reshape(-1, 3, 3)
    shares = np.einsum("yxi,tij->tyxj", rays, np.linalg.inv(corners.astype(float)))
    depth = 1 / shares.sum(axis=3)
    is_hit = (shares >= 0).all(axis=3) & (depth >= 0.3) & (np.linalg.det(corners) < 0)[:, None, None]
    wanted = np.where(is_hit.any(axis=0), np.where(is_hit, depth, np.inf).argmin(axis=0), -1)
    assert len(np.unique(wanted)) > 2
    assert (owners[0] == wanted).all()


def test_perspective_puts_a_card_where_it_should_be_with_no_crack():
    (picture,) = draw(show(Node("card", Pose(np.array([0.5, 0.25, 2.0])), [card()])), ABOVE)
    wanted = np.zeros((96, 96), bool)
    wanted[18:66, 36:84] = True  # 4 m from the camera, a metre is 24 pixels
    assert (is_red(picture) == wanted).all()


@pytest.mark.parametrize("finish", [VIDEO, STILL])
def test_a_shadow_falls_away_from_the_key_light(finish):
    block = Node("block", meshes=[box((0, 0, 1.8), (0.8, 0.8, 0.1), RED)])
    darkening = (draw(show(), ABOVE, finish=finish) - draw(show(block), ABOVE, finish=finish))[0, ..., 0]
    x_m, y_m = 1.8 * 2.2 / 3.6, -1.8 * 3.0 / 3.6
    row, column = round(48 - 16 * y_m), round(48 + 16 * x_m)
    assert darkening[row, column] > 10 + darkening[96 - row, 96 - column]


def test_glass_shows_what_is_behind_it():
    pane = Node("pane", Pose(2 * Z), [card(Material("glass", "#0000ff", 0.5, opacity=0.25))])
    under = Node("card", Pose(Z), [card()])
    bare, glazed = (draw(show(*nodes), ABOVE)[0, 48, 48] for nodes in ([under], [under, pane]))
    assert glazed[0] == pytest.approx(0.75 * bare[0], rel=0.1)
    assert glazed[2] > bare[2] + 20


def test_morphs_and_scales_move_the_picture():
    clock_s = np.array([0.0, 1.0])
    node = Node("card", Pose(2 * Z), [card(morphs_m=np.tile([1.0, 0, 0], (1, 4, 1)))])
    node.tracks = {
        "weights": Track(clock_s, np.array([[0.0], [1.0]])),
        "scale": Track(clock_s, np.array([[1, 1, 1], [0.5, 0.5, 0.5]])),
    }
    first, last = (
        np.flatnonzero(is_red(each).any(axis=0)) for each in draw(show(node), ABOVE, times_s=clock_s)
    )
    assert (first[0], first[-1], last[0], last[-1]) == (24, 71, 48, 71)


def textured():
    file, quarter = io.BytesIO(), np.full((64, 64, 3), 255, np.uint8)
    quarter[:32, :32, 1:] = 0
    Image.fromarray(quarter).save(file, "PNG")
    material = Material("map", "#ffffff", 1.0, textures=(Texture("baseColor", file.getvalue()),))
    return Node("card", Pose(2 * Z), [card(material, uvs=np.array([(0.0, 1), (1, 1), (1, 0), (0, 0)]))])


def test_a_texture_starts_at_its_top_left():
    rows, columns = is_red(draw(show(textured()), ABOVE)[0]).nonzero()
    assert (rows.mean(), columns.mean()) == pytest.approx((35.5, 35.5), abs=1)


@pytest.mark.parametrize("camera", ["stage", "left-hand"])
def test_redrawing_only_what_changed_gives_the_same_picture_as_drawing_it_all(kit, camera):
    shot = set_up(kit, np.array([0.0, 0.04, 0.3]), read_camera(camera), (250, 141), VIDEO)
    frames, painter = list(shot.frames), Painter(shot.scenery, shot.light, shot.size)
    first, _, last = (painter.paint(*frame) for frame in frames)
    assert (first != last).any()
    assert (last == Painter(shot.scenery, shot.light, shot.size).paint(*frames[-1])).all()


@pytest.mark.parametrize("size", [(160, 60), (60, 160)])
def test_a_set_view_takes_in_everything_and_fills_the_picture(kit, size):
    shot = set_up(kit, np.zeros(1), read_camera("front"), size, VIDEO)
    (moment, camera), painter = next(shot.frames), Painter(shot.scenery, shot.light, size)
    painter.paint(moment, camera)
    corners = painter._seen.corners[~shot.scenery.is_rug]
    places = corners[:, :2] / corners[:, 2:3] / size
    assert places.min() > 0
    assert places.max() < 1
    assert np.ptp(places, axis=0).max() > 0.85
    assert places.min(axis=0) + places.max(axis=0) == pytest.approx([1, 1], abs=0.03)


@pytest.mark.parametrize("finish", [VIDEO, STILL])
def test_opengl_draws_the_same_picture(kit, finish, monkeypatch):
    pane = Node("pane", Pose(np.array([0, 1.5, 0.3])), [card(Material("glass", "#80c0ff", 0.2, opacity=0.3))])
    sheet = Node("sheet", Pose(np.array([2.2, 0, 0.1])), [card(replace(RED, is_sheet=True))])
    roots = [*kit, pane, sheet, replace(textured(), pose=Pose(np.array([-2.2, 0, 0.1])))]
    own = draw(roots, "front", (240, 136), finish=finish)
    monkeypatch.setenv("BUSK_RENDERER", "opengl")
    try:
        find_gpu()
    except BuskError as error:
        pytest.skip(str(error))
    difference = abs(draw(roots, "front", (240, 136), finish=finish) - own)
    assert difference.mean() < 1
    assert np.percentile(difference, 97) < 8


@pytest.mark.parametrize("table", ["DRUMMER", "TIMPANIST", "PIANIST", "STRING", "EXHIBIT", "BAND"])
def test_the_set_views_are_the_page_s(table):
    source = (Path(__file__).parents[2] / "app/src/viewer/views.ts").read_text()
    block = re.search(rf"const {table}_VIEWS: Views = (.*?)\n}};", source, re.DOTALL)[1]
    entries = re.findall(r'^  "?([\w-]+)"?: {(.*?)},', block, re.DOTALL | re.MULTILINE)
    assert len(entries) >= 4
    for name, body in entries:

        def numbers(key, usual, body=body):
            found = re.search(rf"{key}: (\[.*?]|[\d.]+)", body)
            return tuple(map(float, re.findall(r"-?[\d.]+", found[1]))) if found else usual

        subject = tuple(re.findall(r'"(\w+)"', re.search(r"subject: \[(.*?)]", body)[1]))
        lens = *numbers("fovDeg", [34]), *numbers("nearM", [0])
        wanted = views.View(
            numbers("fromM", None), subject, numbers("atM", (0, 0, 0)), *lens, "mirrors" in body
        )
        assert getattr(views, table)[name] == wanted, name
