"""Where a model is found by its name."""

import os
from pathlib import Path

from platformdirs import user_data_path

from busk.core.disk import is_file, is_folder
from busk.core.errors import BuskError
from busk.core.text import printable
from busk.network.parsing import likeliest

BUNDLED = Path(__file__).with_name("bundled")
SUFFIXES = (".model", ".mdl")


def library_folder() -> Path:
    return Path(os.environ.get("BUSK_LIBRARY") or user_data_path("busk") / "models")


def models_in(folder: Path) -> list[str]:
    paths = (path for suffix in SUFFIXES for path in folder.glob(f"*{suffix}"))
    return sorted({path.stem for path in paths}) if is_folder(folder) else []


def look_up(name: str, beside: Path, *, but: Path | None = None) -> Path | None:
    """In that folder, then in the user's library, then among the bundled models.

    A file may have the name of a model that it uses, so `but` is the last resort.
    """
    paths = [
        folder / (name + suffix)
        for folder in (beside, library_folder(), BUNDLED)
        for suffix in ("", *SUFFIXES)
    ]
    found = [path for path in paths if is_file(path)]
    return min(found, key=lambda path: path.resolve() == but, default=None)


def find(name: str, beside: Path, place: str, *, but: Path | None = None) -> Path:
    if path := look_up(name, beside, but=but):
        return path
    names = dict.fromkeys(
        name for folder in (beside, library_folder(), BUNDLED) for name in models_in(folder)
    )
    raise BuskError(
        f'{place}: there is no model "{printable(name)}" in the folder {beside} or in the library, '
        f"{library_folder()}. {likeliest(name, names)}"
    )
