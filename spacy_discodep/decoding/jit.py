"""Compiling the CPU kernels with Numba, and keeping them on disk.

Numba renews a cached kernel only when the file that defines the kernel changes. So a
kernel and its helpers stay in one file, except for `lanes` and `scaled`, which several
kernels share. After editing those two, delete this folder's `__pycache__`.
"""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from pkgutil import resolve_name
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

# Untyped, because Numba makes its settings when it is imported.
_numba_config: Any = numba.config

# The Numba type of each of a kernel's arguments.
Signature = tuple[numba.types.Type, ...]


class Kernel:
    """A decorator for a function that is compiled when first called, and kept on disk.

    A kernel is always called with the same types, so it is compiled just once.

    Attributes:
        function: The function as plain Python.
        dispatcher: Numba's compiled form of it.
        cache_folder: The value of NUMBA_CACHE_DIR under which it is kept.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.function = function
        self.dispatcher: Any = numba.njit(nogil=True)(function)
        self.cache_folder: str | None = None
        try:
            self._cache_in(_numba_config.CACHE_DIR)
        except RuntimeError:
            # Neither the package nor the user's cache folder is writable.
            with suppress(OSError, RuntimeError):
                self._cache_in(_temporary_folder())

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    def __reduce__(self) -> tuple[Callable[[str], Any], tuple[str]]:
        """Pickle by name, as a function does."""
        return resolve_name, (f"{self.function.__module__}:{self.function.__name__}",)

    @property
    def is_loaded(self) -> bool:
        """Whether the compiled code is in memory."""
        return bool(self.dispatcher.overloads)

    def load(self, signature: Signature) -> bool:
        """Load the compiled code if it is on disk, and say whether it was.

        Numba has no public way to do that without compiling what is missing. Code for
        another processor, or from another release of the file, counts as missing.
        """
        dispatcher = self.dispatcher
        with global_compiler_lock:
            if not self.is_loaded:
                code = dispatcher._cache.load_overload(signature, dispatcher.targetctx)
                if code is not None:
                    dispatcher.add_overload(code)
        return self.is_loaded

    def _cache_in(self, folder: str) -> None:
        """Keep the code in this folder or, given "", wherever Numba can write."""
        users_folder, _numba_config.CACHE_DIR = _numba_config.CACHE_DIR, folder
        try:
            self.dispatcher.enable_caching()
        finally:
            _numba_config.CACHE_DIR = users_folder
        self.cache_folder = folder


def helper(inline: bool = True) -> Callable[..., Callable[..., Any]]:
    """Give a decorator that lets kernels call a function, which Python still can."""
    return register_jitable(forceinline=inline, error_model="numpy")


@cache
def _temporary_folder() -> str:
    """Make a folder that lasts until this process exits, even if a fork of it exits first."""
    folder, owner = tempfile.mkdtemp(prefix="discodep-kernels-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return folder
