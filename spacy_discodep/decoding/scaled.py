"""Weights of any size, for kernels that sum over trees.

A scaled number is `mantissa * 2**exponent`, held as two float64, and zero has the
exponent -inf. It has the range of a logarithm and all the digits of a float, and
adding two takes a few shifts and products, where logarithms need `exp` and `log`.

A table of them is an array [2, row, column]: the mantissas, then the exponents. The
loops run along the rows a[i] and b[j]. Their index is unsigned because Numba's
handling of negative indices would keep them from vectorising.

Each loop has an `undo_` twin for the way back down a chart, which passes on usage. A
cell's usage is the derivative of the log-partition by its mantissa, so usage times
mantissa is its probability. Usage is kept in plain matrices.
"""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy import ndarray

from .jit import helper

Scaled = tuple[float, float]

ZERO, ONE = (0.0, -np.inf), (1.0, 0.0)

# Smaller probabilities count as 0, so that no product of two is a slow subnormal.
LOWEST_EXPONENT = -450.0
NEGLIGIBLE = 2.0**LOWEST_EXPONENT

LOG_2 = math.log(2)
# Adding this to a whole number leaves it, biased as an exponent, in the lowest bits.
BIAS = 1.5 * 2**52 + 1023
EXP_SERIES = tuple(LOG_2**power / math.factorial(power) for power in range(12, -1, -1))


@helper()
def load(table: ndarray, row: int, column: int) -> Scaled:
    return table[0, row, column], table[1, row, column]


@helper()
def store(table: ndarray, row: int, column: int, value: Scaled) -> None:
    table[0, row, column], table[1, row, column] = value


@helper()
def times(a: Scaled, b: Scaled) -> Scaled:
    return a[0] * b[0], a[1] + b[1]


@helper("contract")
def exp(score: float) -> Scaled:
    """Unlike a call to `math.exp`, this vectorises."""
    power = score * (1 / LOG_2)
    exponent = np.rint(power)
    rest = power - exponent if abs(power) < 2.0**52 else 0.0
    mantissa = 0.0
    for coefficient in EXP_SERIES:
        mantissa = mantissa * rest + coefficient
    return mantissa, exponent


@helper()
def log(value: Scaled) -> float:
    return math.log(value[0]) + value[1] * LOG_2


@helper()
def normalize(value: Scaled) -> Scaled:
    """The same number, with a mantissa from 1 to 2."""
    bits = np.float64(value[0]).view(np.int64)
    shift = (bits >> 52) - 1023
    return np.int64(bits - (shift << 52)).view(np.float64), value[1] + shift


@helper()
def top_exponent(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int
) -> float:
    """The largest exponent of the products a[i, k] * b[j, k]."""
    top = -np.inf
    for k in range(np.uint64(start), np.uint64(stop)):
        top = _larger(top, a[1, i, k] + b[1, j, k])  # type: ignore[call-arg]
    return top


@helper("reassoc", "contract")
def dot(a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int) -> Scaled:
    """The sum of those products."""
    top, total = top_exponent(a, i, b, j, start, stop), 0.0
    for k in range(np.uint64(start), np.uint64(stop)):
        mantissa, exponent = times(load(a, i, k), load(b, j, k))
        total += mantissa * _ratio(exponent, top)
    return normalize((total, top))


@helper("contract")
def undo_dot(
    a: ndarray, i: int, a_usage: ndarray, a_row: int,
    b: ndarray, j: int, b_usage: ndarray, b_row: int,
    start: int, stop: int, exponent: float, usage: float,
) -> None:  # fmt: skip
    """Pass on the `usage` of a dot product whose result had this `exponent`."""
    if usage < NEGLIGIBLE:
        return
    for k in range(np.uint64(start), np.uint64(stop)):
        left, right = load(a, i, k), load(b, j, k)
        share = usage * _ratio(left[1] + right[1], exponent)
        a_usage[a_row, k] += share * right[0]
        b_usage[b_row, k] += share * left[0]


@helper("contract")
def push(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int, factor: Scaled
) -> None:
    """Add b[j, k] * factor to each a[i, k]."""
    for k in range(np.uint64(start), np.uint64(stop)):
        old, term = load(a, i, k), times(load(b, j, k), factor)
        top = old[1] if old[1] > term[1] else term[1]
        total = old[0] * _ratio(old[1], top) + term[0] * _ratio(term[1], top)
        store(a, i, k, (total, top))


@helper("reassoc", "contract")
def undo_push(
    a: ndarray, i: int, a_usage: ndarray, a_row: int,
    b: ndarray, j: int, b_usage: ndarray, b_row: int,
    start: int, stop: int, factor: Scaled,
) -> float:  # fmt: skip
    """Pass on the usage of a[i] to b[j], and return what it adds to the factor's."""
    usage = 0.0
    for k in range(np.uint64(start), np.uint64(stop)):
        mantissa, exponent = load(b, j, k)
        share = a_usage[a_row, k] * _ratio(exponent + factor[1], a[1, i, k])
        b_usage[b_row, k] += share * factor[0]
        usage += share * mantissa
    return usage


# No "reassoc": with large exponents, another order of additions would not cancel.
@helper("contract")
def _ratio(exponent: float, top: float) -> float:
    """2 ** (exponent - top), or 0 if that is negligible or both are -inf."""
    exponent -= top
    power = np.int64(np.float64(exponent + BIAS).view(np.int64) << 52).view(np.float64)
    return power if exponent > LOWEST_EXPONENT else 0.0


@intrinsic
def _larger(typing_context: Any, a: Any, b: Any) -> tuple:
    """`max`, with the flags that LLVM needs to vectorise it, which Numba leaves off."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(
            builder.fcmp_ordered(">", *values, flags=flags), *values, flags=flags
        )

    return a(a, b), generate
