"""Draw players from four sides and close to their hands, with busk's own renderer.

    python benchmarks/contact_sheets.py -o sheets                  # every bundled player, on its example
    python benchmarks/contact_sheets.py kit song.take --at 2 2.5 -o sheets
    python benchmarks/contact_sheets.py cello --views stage "head from=0.2,0.6,0" -o sheets

Each sheet has a row for each player and time, and a column for each view. A view is anything that
`busk play --camera` takes.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import busk
from busk.export.picture.camera import cameras
from busk.export.picture.choosing import aim_of
from busk.export.picture.painter import Painter
from busk.export.picture.scenery import scenery_of
from busk.export.picture.studio import STILL, light_for
from busk.export.picture.survey import survey_of
from busk.export.picture.wishes import read_camera, read_size
from busk.export.stage import stage_of

PLAYERS = (
    *("kit", "timpani", "piano", "marimba", "vibraphone", "percussion", "congas", "shaker"),
    *("violinist", "viola", "cello", "double_bass", "guitar", "bass_guitar", "mandolinist"),
)
SIDES_M = ("0,3,1", "3,0,0.5", "0,-3,0.6", "-3,0,0.5")  # front, right, back and left
VIEWS = (*(f"pelvis from={side} at=0,0.15,0 fov=36" for side in SIDES_M), "right-hand", "left-hand")
ROWS_A_SHEET = 4


def rows(name: str, times_s: list[float], views: list[str], size: tuple[int, int]) -> Iterator[Image.Image]:
    take = busk.play(name) if name.endswith(".take") else busk.play(on=name, to_s=max(times_s) + 1)
    roots = stage_of(take._recording)
    scenery = scenery_of(roots)
    for time_s in np.reshape(times_s, (-1, 1)):
        survey, (moment,) = survey_of(scenery, time_s), scenery.moments(time_s)
        painter = Painter(scenery, light_for(survey, STILL, is_close=False), size)
        aims = [aim_of(read_camera(view), roots) for view in views]
        tiles = [painter.paint(moment, next(cameras(aim, roots, survey, time_s, size))) for aim in aims]
        row = Image.fromarray(np.hstack(tiles))
        ImageDraw.Draw(row).text((6, 4), f"{Path(name).stem}, {time_s[0]:g} s", font_size=13)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("players", nargs="*", default=PLAYERS, help="scenes, or .take files")
    parser.add_argument("--at", nargs="+", type=float, default=[2.6], help="seconds on the take's clock")
    parser.add_argument("--views", nargs="+", default=VIEWS)
    parser.add_argument("--size", default="320x340", help="of each picture, in pixels")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    size = read_size(options.size)
    drawn = [row for name in options.players for row in rows(name, options.at, options.views, size)]
    for first in range(0, len(drawn), ROWS_A_SHEET):
        path = options.output / f"sheet{first // ROWS_A_SHEET + 1}.png"
        Image.fromarray(np.vstack(drawn[first : first + ROWS_A_SHEET])).save(path, compress_level=2)
        print(path)


if __name__ == "__main__":
    main()
