"""Shortcuts through Numba that cut the first run's compiling and each later run's loading.

They lean on Numba's internals, which is why it is pinned to one minor version. None changes what a kernel
computes, and everything works without them, more slowly.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from busk.core import cache


class LinkOnlyCompiler(Compiler):  # type: ignore[misc]
    """For a kernel that only other kernels call.

    Numba would optimise it and make machine code, and then do both again inside each caller, at every
    level of the call tree. This leaves both to the kernel that Python calls.
    """

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to point at Python objects

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache of machine code, but quicker to load, and never the cause of a failure."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes a second and which kernels do not need.
        try:
            found = self._load_overload(signature, context)
        except Exception:  # a damaged file can fail in any way, and is simply made again
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            for listener in cache.on_miss:
                listener()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of objects that all stay alive, and searching them costs seconds."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
