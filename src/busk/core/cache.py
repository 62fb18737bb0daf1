"""Where busk keeps what it can make again."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

on_miss: list[Callable[[], None]] = []  # each is called before a kernel is compiled


def cache_folder() -> Path:
    return Path(os.environ.get("BUSK_CACHE_DIR") or user_cache_path("busk"))
