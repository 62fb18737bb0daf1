"""The files that a scene is made from, none of which an output may replace."""

from contextlib import suppress
from pathlib import Path

from busk.core.errors import BuskError
from busk.scene.fitting import own_figure
from busk.scene.load import FILE_KEYS
from busk.scene.scene import Scene


def files_of(scene: Scene) -> list[Path]:
    """Those that it names, and those that they name: a figure's textures and buffers, a model's parts."""
    people, instruments = scene.players | scene.visitors, [*scene.pieces.values(), *scene.handheld.values()]
    tables = [*people.values(), *instruments, *scene.objects.values()]
    paths = [Path(name) for table in tables for key in FILE_KEYS if (name := getattr(table, key, ""))]
    for figure in filter(None, map(own_figure, people.values())):
        paths += figure.linked_paths
    for name in dict.fromkeys(filter(None, (getattr(each, "file", "") for each in instruments))):
        paths += _model_files(name)
    return paths


def _model_files(name: str) -> list[Path]:
    from busk.compose.load import locate
    from busk.compose.reading import Reader

    paths: list[Path] = []
    with suppress(BuskError):  # a plan needs no model, and whatever does will say what is wrong with it
        Reader(paths.append).file(locate(name))
    return paths
