"""How the CPU kernels are compiled, and when a text is better off without them.

Numba renews a cached kernel only when the kernel's own file changes. So a kernel
and its helpers stay in one file, but for `lanes` and `scaled`, which several share.
After editing those, delete this folder's `__pycache__`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

# The pairs of EDUs that take about as long to decode without the kernels as those take
# to compile, and to load from disk.
_PAIRS_TO_COMPILE, _PAIRS_TO_LOAD = 50_000, 500
_pairs_so_far = 0
uncompiled = ContextVar("uncompiled", default=False)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point on first use, and keep it on disk if possible."""
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:
        # Neither the package nor the user's cache folder is writable.
        return numba.njit(nogil=True)(function)


def helper(inline: bool = True) -> Callable[..., Callable[..., Any]]:
    """Let kernels call a function. To Python, it stays as it is."""
    return register_jitable(forceinline=inline, error_model="numpy")


@contextmanager
def compiling_once_it_pays(lengths: list[int], witness: Any) -> Iterator[None]:
    """Set `uncompiled`, until a process has lost as much time that way as it would wait.

    witness: a kernel that is compiled when the others are.
    """
    global _pairs_so_far
    _pairs_so_far += sum((n + 4) ** 2 for n in lengths)  # The shortest takes time too.
    spared = not witness.signatures and _pairs_so_far <= _PAIRS_TO_COMPILE
    if spared and _pairs_so_far > _PAIRS_TO_LOAD and witness.stats.cache_path:
        spared = not any(Path(witness.stats.cache_path).glob(f"*{witness.__name__}-*"))
    token = uncompiled.set(spared)
    try:
        yield
    finally:
        uncompiled.reset(token)
