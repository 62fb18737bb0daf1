"""The files that messages name: which may be read, and which have been saved again."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from busk.core.disk import is_folder
from busk.core.errors import BuskError
from busk.core.text import printable, read_bytes
from busk.live.osc.codec import Message
from busk.rigid.solids import HeightMap

_LOOK_EVERY_S = 0.15
_MOST_PIXELS, _WIDEST = 2**26, 512  # of a picture as saved, and of its side as kept
_FORMATS = ("PNG", "JPEG", "TGA", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_Stamps = list[tuple[int, int] | None]


class Folders:
    def __init__(self, folders: Sequence[str | Path] = ()) -> None:
        """With none, the current one."""
        self._folders = [Path(os.path.realpath(folder)) for folder in folders or ["."]]
        for given, folder in zip(folders, self._folders, strict=False):
            if not is_folder(folder):
                raise BuskError(f"--allow {given}: there is no such folder. Check its name.")

    def allow(self, path: str | Path) -> Path:
        """Where it really is, through any links. A relative name is tried here, and then in each folder."""
        named = printable(str(path))
        try:
            tries = [Path(os.path.realpath(start / path)) for start in (Path(), *self._folders)]
        except (OSError, ValueError):
            raise BuskError(f'"{named}" is not the name of a file. Check it.') from None
        inside = [real for real in tries if any(map(real.is_relative_to, self._folders))]
        if not inside:
            raise BuskError(
                f'"{named}" is outside the folders that messages may name. Give its folder to --allow.'
            )
        for real in filter(os.path.isfile, inside):  # and not a pipe or a device, which could block for ever
            return real
        raise BuskError(
            f'there is no file "{named}". Check its name, from the folder in which busk was started.'
        )


@dataclass
class _Watch:
    paths: list[Path]
    message: Message
    loaded: _Stamps
    seen: _Stamps


class Watcher:
    def __init__(self) -> None:
        self._watches: dict[object, _Watch] = {}
        self._next_s = float("-inf")

    def watch(self, owner: object, paths: Iterable[Path], message: Message) -> None:
        """The message is due whenever one of the files is saved."""
        paths = sorted(set(paths))
        earlier = self._watches.get(owner)
        # A save that came while the last one was being loaded is still news.
        stamps = earlier.loaded if earlier and earlier.paths == paths else _stamps(paths)
        self._watches[owner] = _Watch(paths, message, stamps, stamps)

    def forget(self, owner: object) -> None:
        self._watches.pop(owner, None)

    def due(self, now_s: float) -> list[Message]:
        """A file must be the same on two looks, since an editor may take a moment to write it."""
        if now_s < self._next_s:
            return []
        self._next_s, messages = now_s + _LOOK_EVERY_S, []
        for watch in self._watches.values():
            stamps = _stamps(watch.paths)
            if watch.loaded != stamps == watch.seen:
                watch.loaded = stamps
                messages.append(watch.message)
            watch.seen = stamps
        return messages


def _stamps(paths: list[Path]) -> _Stamps:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            return (status := path.stat()).st_mtime_ns, status.st_size
        except OSError:
            return None

    return [stamp(path) for path in paths]


def read_height_map(path: Path) -> HeightMap:
    """White is high."""
    from PIL import Image

    data, picture = read_bytes(path, limit_mb=64), io.BytesIO()
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            is_deep = image.mode.startswith("I")  # 16 bits, which converting would clip
            colors = (image.convert("I").point(lambda level: level / 257) if is_deep else image).convert(
                "RGB"
            )
        colors.thumbnail((_WIDEST, _WIDEST))
    except Image.DecompressionBombError:
        raise BuskError(
            f"{path.name}: the picture is huge. Scale it down; {_WIDEST} pixels are kept."
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise BuskError(f"{path.name}: it cannot be read as a picture. Save it as a PNG or a JPEG.") from None
    colors = colors.resize((max(colors.width, 2), max(colors.height, 2)))
    colors.save(picture, "PNG", compress_level=1)
    return HeightMap(
        n_columns=colors.width, heights=colors.convert("L").tobytes(), picture=picture.getvalue()
    )
