"""Take pictures of a page that busk wrote, from several views at several times, in one browser session.

    python benchmarks/screenshots.py groove.html --views front side right-hand --times 1.5 2 -o shots --sheet

A view is a set one (stage, front, side, above, drummer, right-hand, left-hand, feet; for a model, the
first four and close; for a pianist, stage, keys, above, side, right-hand, left-hand, strings, pedals), or
NODE@X,Y,Z for a camera that many metres to the player's right, ahead and up from a node of the GLB:
hand_R@0.3,0.2,0.1.
"""

import argparse
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]
PATIENCE_MS = 180_000  # with no GPU, the first frame compiles its shaders for the CPU


@contextmanager
def open_page(path: Path, width: int, height: int, first_hash: str) -> Iterator[Page]:
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        raise SystemExit(f"None of {', '.join(BROWSERS)} is on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: print(error))
        page.goto(f"{path.resolve().as_uri()}#{first_hash}")
        page.wait_for_selector("body:not([data-state=loading])", state="attached")
        yield page
        browser.close()


def address(view: str, time_s: float, has_controls: bool, marks: list[str]) -> str:
    fields = [f"view={view.replace('@', '&from=')}", f"t={time_s}", *marks]
    return "&".join(fields if has_controls else [*fields, "bare"])


def shoot(page: Page, hash_: str, path: Path) -> None:
    """The page draws in the frame after its address changes."""
    page.evaluate(
        """async (hash) => {
            if (location.hash.slice(1) !== hash) {
                await new Promise((done) => { onhashchange = done; location.hash = hash; });
            }
            for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        }""",
        hash_,
    )
    page.screenshot(path=path)


def contact_sheet(paths: list[Path], columns: int, output: Path) -> None:
    pictures = [Image.open(path) for path in paths]
    width, height = pictures[0].size
    sheet = Image.new("RGB", (columns * width, -(-len(paths) // columns) * height))
    for index, (path, picture) in enumerate(zip(paths, pictures, strict=True)):
        x, y = index % columns * width, index // columns * height
        sheet.paste(picture, (x, y))
        ImageDraw.Draw(sheet).text((x + 8, y + 6), path.stem, font_size=14)
    sheet.save(output)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=Path)
    parser.add_argument("--views", nargs="+", default=["stage", "side", "above", "right-hand", "left-hand"])
    parser.add_argument("--times", nargs="+", type=float, default=[1.0], help="seconds on the page's clock")
    parser.add_argument("--size", default="640x480", help="of each picture, in pixels")
    parser.add_argument("--controls", action="store_true", help="show the title and the controls too")
    parser.add_argument("--marks", nargs="+", choices=("fingers", "colours"), default=[], help="on a piano")
    parser.add_argument("--sheet", action="store_true", help="also join the pictures into sheet.png")
    parser.add_argument("--columns", type=int, default=3, help="of the sheet")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    shots = {
        options.output / f"{re.sub(r'[^-.,@a-zA-Z0-9]', '_', view)}_{time_s:g}s.png": address(
            view, time_s, options.controls, options.marks
        )
        for view in options.views
        for time_s in options.times
    }
    width, height = map(int, options.size.split("x"))
    with open_page(options.page, width, height, next(iter(shots.values()))) as page:
        for path, hash_ in shots.items():
            shoot(page, hash_, path)
            print(path)
    if options.sheet:
        contact_sheet(list(shots), min(options.columns, len(shots)), options.output / "sheet.png")
        print(options.output / "sheet.png")


if __name__ == "__main__":
    main()
