"""Getting the CPU kernels ready, without making a short text wait for the compiler.

Compiling takes over ten seconds, and even loading compiled code takes as long as dozens
of short texts. Every decoder also has a slower form that needs neither, and gives the
same trees. So inside `without_stalling`, short texts use that form, while the kernels
are loaded a step at a time, or compiled by another process if they are not on disk.

Work is counted in pairs of EDUs, since the slower forms take about 0.2 ms for each.
"""

import atexit
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from threading import Lock
from typing import Any

import numba
from numba.core.registry import cpu_target

from .compiler_process import CompilerProcess
from .jit import Kernel, Signature

# The pairs that take as long to decode without the kernels as those take to compile. A
# text with more, which has about 220 EDUs, is better off waiting.
_PAIRS_TO_COMPILE = 50_000
# The same for one step of loading.
_PAIRS_PER_STEP = 1_000
# Even a text of one EDU takes time: about that of the pairs of this many more.
_OVERHEAD_EDUS = 4

# The pairs of the text that is being decoded, or None outside `without_stalling`.
_pairs_in_hand: ContextVar[int | None] = ContextVar("pairs_in_hand", default=None)


def count_pairs(lengths: Sequence[int]) -> int:
    """Give the work of decoding documents with these numbers of EDUs."""
    return sum((length + _OVERHEAD_EDUS) ** 2 for length in lengths)


@contextmanager
def without_stalling(pairs: int) -> Iterator[None]:
    """Decode a text with only the kernels that are ready, unless it gains by waiting.

    Outside this block, a kernel is simply compiled when it is first called.
    """
    _warmup.earn(pairs)
    token = _pairs_in_hand.set(pairs)
    try:
        yield
    finally:
        _pairs_in_hand.reset(token)


def is_ready(kernel: Kernel, *arguments: Any) -> bool:
    """Say whether to call a kernel now. If not, the caller uses its slower form.

    Args:
        arguments: What the kernel would be called with. Only their types count.
    """
    pairs = _pairs_in_hand.get()
    if pairs is None or kernel.is_loaded:
        return True
    signature = tuple(map(numba.typeof, arguments))
    if pairs > _PAIRS_TO_COMPILE:
        _warmup.wait_for(kernel, signature)
        return True
    _warmup.advance(kernel, signature)
    return kernel.is_loaded


def run_kernel(kernel: Kernel, *arguments: Any) -> Any:
    """Call a kernel if it is ready, and otherwise run it as plain Python."""
    run = kernel if is_ready(kernel, *arguments) else kernel.function
    return run(*arguments)


class _Warmup:
    """How far this process has come with the kernels. Its threads share this."""

    def __init__(self) -> None:
        self._lock = Lock()
        # The pairs that have been decoded, and not yet spent on a step of loading.
        self._credit = 0
        # What Numba does before it loads its first kernel, in steps of about equal time.
        self._setup_steps: list[Callable[[], object]] = [
            partial(import_module, "scipy.linalg"),
            # Numba's largest modules are slow to import where no bytecode was installed.
            partial(import_module, "numba.cpython.unicode"),
            partial(import_module, "numba.np.arraymath"),
            lambda: cpu_target.target_context.refresh(),
        ]
        self._wanted: dict[Kernel, Signature] = {}
        self._sent_to_compiler: set[Kernel] = set()
        self._given_up: set[Kernel] = set()
        self._compiler: CompilerProcess | None = None

    def earn(self, pairs: int) -> None:
        """Count a text's work. Only one step can be saved up, so no text pays for many."""
        self._credit = min(self._credit, _PAIRS_PER_STEP) + pairs

    def advance(self, kernel: Kernel, signature: Signature) -> None:
        """Take the steps towards a kernel that have been earned, and wait for nothing."""
        if kernel in self._given_up or not self._lock.acquire(blocking=False):
            return
        try:
            self._wanted[kernel] = signature
            if self._compiler is not None and self._compiler.is_running():
                return
            while self._setup_steps and self._pay_for_step():
                self._setup_steps.pop(0)()
            if self._setup_steps or not self._pay_for_step() or kernel.load(signature):
                return
            if kernel in self._sent_to_compiler:
                self._give_up()
            else:
                self._start_compiler()
        finally:
            self._lock.release()

    def wait_for(self, kernel: Kernel, signature: Signature) -> None:
        """Wait until a kernel is loaded, or until the compiler's process has failed."""
        with self._lock:
            self._wanted[kernel] = signature
            self._wait_for_compiler()
            # Loading takes these steps, so no other kernel need wait to earn them.
            self._setup_steps.clear()
            if not kernel.load(signature) and kernel not in self._sent_to_compiler:
                self._start_compiler()
                self._wait_for_compiler()

    def stop_compiler(self) -> None:
        if self._compiler is not None:
            self._compiler.stop()
            self._compiler = None

    def start_afresh(self) -> None:
        """Forget the parent's compiler after a fork, and a lock that a thread there held."""
        if self._compiler is not None:
            self._compiler.disown()
        self._lock, self._compiler, self._sent_to_compiler = Lock(), None, set()

    def _pay_for_step(self) -> bool:
        if self._credit < _PAIRS_PER_STEP:
            return False
        self._credit -= _PAIRS_PER_STEP
        return True

    def _start_compiler(self) -> None:
        """Have every kernel compiled that has been asked for, and is still missing."""
        self.stop_compiler()
        missing = {
            kernel: signature
            for kernel, signature in self._wanted.items()
            if not kernel.is_loaded
        }
        self._sent_to_compiler.update(missing)
        # The kernels are then still missing, and `advance` says so.
        with suppress(OSError):
            self._compiler = CompilerProcess(missing)

    def _wait_for_compiler(self) -> None:
        if self._compiler is not None:
            self._compiler.wait()

    def _give_up(self) -> None:
        self._given_up |= self._sent_to_compiler
        warnings.warn(
            "The decoder could not be compiled in the background, so short texts are "
            "parsed more slowly. That needs a writable folder, which NUMBA_CACHE_DIR can "
            "name, and a second Python process.",
            stacklevel=1,
        )


_warmup = _Warmup()
atexit.register(_warmup.stop_compiler)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_warmup.start_afresh)
