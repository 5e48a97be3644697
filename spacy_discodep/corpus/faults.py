"""Telling a fault of the machine from a fault of a document."""

import re

# torch, oneDNN, CUDA and Python's threads report a shortage as a plain RuntimeError.
_SHORTAGE = re.compile(
    r"out of memory|not enough memory|alloc|\bcu(da|blas|dnn)|could not create|new thread",
    re.IGNORECASE,
)


def is_of_the_machine(error: BaseException | None) -> bool:
    """Whether the error, or one that caused it, is of memory, a disk or the network."""
    while error is not None:
        if isinstance(error, MemoryError | OSError):
            return True
        if isinstance(error, RuntimeError) and _SHORTAGE.search(str(error)):
            return True
        error = error.__cause__
    return False


def describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "the machine is out of memory"
    return str(error).rstrip(".") or repr(error)
