"""How the CPU kernels are compiled.

Numba renews a cached kernel only when the kernel's own file changes. So a kernel
and its helpers stay in one file, but for `lanes` and `scaled`, which several share.
After editing those, delete this folder's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point on first use, and keep it on disk if possible."""
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:
        # Neither the package nor the user's cache folder is writable.
        return numba.njit(nogil=True)(function)


def helper(inline: bool = True) -> Callable[..., Callable[..., Any]]:
    """Compile a function that only kernels call."""
    options: dict[str, Any] = {
        "forceinline": inline,
        "error_model": "numpy",
        # Wrappers for calls from Python would lengthen the first compile.
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return numba.njit(**options)
