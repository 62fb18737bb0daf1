"""Numba's cache of machine code, but quicker to load, and never the cause of a failure."""

import os
import pickle
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from numba.core import caching, config

from busk.core import cache
from busk.core.drafts import draft_in
from busk.core.errors import BuskError

if getattr(config, "DISABLE_JIT", 0):  # Numba would hand back plain functions, with no machine code
    raise BuskError("NUMBA_DISABLE_JIT is set, and busk's kernels run only when compiled. Unset it.")

_FINGERPRINT = re.compile(r"[0-9a-f]{16}")
_KEPT_UNUSED_S = 90 * 86_400  # each release compiles into folders of its own, and several may be in use


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Numba would run whatever its index points to.

    That may be damaged; or another signature's code, since two runs at once can give their files one number.
    """

    def save(self, key: Any, data: Any) -> None:
        packed = self._dump((self._source_stamp, key, data))
        super().save(key, (zlib.crc32(packed), packed))

    def load(self, key: Any) -> Any:
        checksum, packed = super().load(key) or (None, b"")
        if checksum != zlib.crc32(packed):
            return None
        *made_for, data = pickle.loads(packed)
        return data if made_for == [self._source_stamp, key] else None

    def _load_index(self) -> Any:
        with suppress(Exception):  # a damaged file can fail in any way, and is simply made again
            return dict(super()._load_index())
        return {}

    @contextmanager
    def _open_for_write(self, name: str) -> Iterator[IO[bytes]]:
        draft = draft_in(Path(name).parent)
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(name)
        finally:
            draft.unlink(missing_ok=True)


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """A cache that is filled and then made read-only, as in a container's image, can still be read."""
        if not any(Path(self.get_cache_path()).glob("*.nbc")):
            super().ensure_cache_path()


class _Results(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator, caching.InTreeCacheLocator, caching.UserWideCacheLocator)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Results

    def __init__(self, function: Callable[..., Any], fingerprint: str) -> None:
        """`fingerprint` is of all the code that `function` calls."""
        super().__init__(function)
        self._folder = cache.cache_folder() / "kernels" / fingerprint
        stamp = self._impl.locator.get_source_stamp(), fingerprint
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = None
        # Numba would first import its whole compiler, which takes a second and which kernels do not need.
        with suppress(Exception):
            found = self._load_overload(signature, context)
        with suppress(OSError):
            os.utime(self._folder)
        if found is None:
            for listener in cache.on_miss:
                listener()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            _forget_unused(self._folder.parent)
        with suppress(OSError):
            super().save_overload(signature, compiled)


def _forget_unused(kernels: Path) -> None:
    for folder in kernels.iterdir():
        if _FINGERPRINT.fullmatch(folder.name) and time.time() - folder.stat().st_mtime > _KEPT_UNUSED_S:
            shutil.rmtree(folder, ignore_errors=True)
