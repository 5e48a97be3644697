"""Weights of any size, for kernels that sum over trees.

A scaled number is `mantissa * 2**exponent`, held as two float64, and zero has the
exponent -inf. It has the range of a logarithm and all the digits of a float, and
adding two takes a few shifts and products, where logarithms need `exp` and `log`.

A table of them is an array [2, row, column]: the mantissas, then the exponents. The
loops run over the terms a[i, k] * b[j, k]. Their index is unsigned because Numba's
handling of negative indices would keep them from vectorising.
"""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy import ndarray

from .jit import helper

Scaled = tuple[float, float]

ONE = 1.0, 0.0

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


@helper("reassoc", "contract")
def dot(a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int) -> Scaled:
    """The sum of the terms, with a mantissa from 1 to 2."""
    top = -np.inf
    for k in range(np.uint64(start), np.uint64(stop)):
        top = larger(top, a[1, i, k] + b[1, j, k])  # type: ignore[call-arg]
    if top == -np.inf:
        return 1.0, top
    total = 0.0
    for k in range(np.uint64(start), np.uint64(stop)):
        total += a[0, i, k] * b[0, j, k] * _ratio(a[1, i, k], b[1, j, k], top)
    bits = np.float64(total).view(np.int64)
    shift = (bits >> 52) - 1023
    return np.int64(bits - (shift << 52)).view(np.float64), top + shift


@helper("contract")
def spread(
    a: ndarray, a_usage: ndarray, i: int,
    b: ndarray, b_usage: ndarray, j: int,
    start: int, stop: int, total: Scaled, mass: float,
) -> None:  # fmt: skip
    """Share the probability `mass` among the terms, whose sum is `total`."""
    if mass < NEGLIGIBLE:
        return
    mass /= total[0]
    for k in range(np.uint64(start), np.uint64(stop)):
        ratio = _ratio(a[1, i, k], b[1, j, k], total[1])
        share = mass * a[0, i, k] * b[0, j, k] * ratio
        a_usage[i, k] += share
        b_usage[j, k] += share


# No "reassoc": with large exponents, another order of additions would not cancel.
@helper("contract")
def _ratio(a: float, b: float, top: float) -> float:
    """2 ** (a + b - top), for whole numbers."""
    exponent = a + b - top
    power = np.int64(np.float64(exponent + BIAS).view(np.int64) << 52).view(np.float64)
    return power if exponent > LOWEST_EXPONENT else 0.0


@intrinsic
def larger(typing_context: Any, a: Any, b: Any) -> tuple:
    """`max`, with the flags that LLVM needs to vectorise it, which Numba leaves off."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(
            builder.fcmp_ordered(">", *values, flags=flags), *values, flags=flags
        )

    return a(a, b), generate
