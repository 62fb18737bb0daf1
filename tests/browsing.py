"""Real Chromium with no GPU, and the picture in a page's canvas."""

import base64
import io
import shutil

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, Playwright

FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]
PATIENCE_MS = 120_000


def launch(playwright: Playwright) -> Browser:
    executable = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert executable, "These tests need Chromium on PATH."
    return playwright.chromium.launch(executable_path=executable, args=FLAGS)


def settle(page: Page) -> None:
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def picture(page: Page) -> np.ndarray:
    settle(page)
    data = base64.b64decode(page.evaluate("document.querySelector('canvas').toDataURL()").split(",")[1])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)


def changed_share(before: np.ndarray, after: np.ndarray) -> float:
    return float((abs(before - after).max(axis=2) > 24).mean())
