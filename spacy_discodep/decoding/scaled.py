"""Weights of any size, for kernels that sum over trees.

A scaled number is `2**exponent * mantissa`, held as two float64, and zero has the
exponent -inf. It has the range of a logarithm and all the digits of a float, and
adding two takes a few shifts and products, where logarithms need `exp` and `log`.

A table of them is an array [2, row, column]: the exponents, then the mantissas. The
loops run along the rows a[i] and b[j] in `lanes`, so they also read cells just past
their range. Rows must be padded, and every mantissa finite.

Each loop has an `undo_` twin for the way back down a chart, which passes on usage. A
cell's usage is the derivative of the log-partition by its mantissa, so usage times
mantissa is its probability. Usage is kept in plain matrices.
"""

import math

import numpy as np
from numpy import ndarray

from . import lanes
from .jit import helper
from .lanes import Lanes, blocks, until

Scaled = tuple[float, float]

ONE = 0.0, 1.0

# Smaller probabilities count as 0, so that no product of two is a slow subnormal.
LOWEST_EXPONENT = -450.0
NEGLIGIBLE = 2.0**LOWEST_EXPONENT

LOG_2 = math.log(2)
# The Taylor series of 2 ** x, from its last term. It is exact in float64 for |x| <= 1/2.
EXP_SERIES = tuple(LOG_2**power / math.factorial(power) for power in range(12, -1, -1))


@helper()
def exp(scores: Lanes) -> tuple[Lanes, Lanes]:
    """Give the exponents and the mantissas of e ** scores."""
    power = scores * (1 / LOG_2)
    exponent = lanes.rounded(power)
    rest = power - exponent
    rest = lanes.if_above(rest, -1.0, rest, 0.0)  # In place of NaN, for -inf.
    mantissa = lanes.repeat(0.0)
    for coefficient in EXP_SERIES:
        mantissa = mantissa * rest + coefficient
    return exponent, mantissa


@helper()
def log(value: Scaled) -> float:
    """Give the natural logarithm of a scaled number."""
    return value[0] * LOG_2 + math.log(value[1])


@helper()
def normalize(exponent: float, mantissa: float) -> Scaled:
    """Give the same number, with a mantissa from 1 to 2."""
    bits = np.float64(mantissa).view(np.int64)
    # A float64 has 52 bits of fraction, and above them its exponent plus 1023.
    shift = (bits >> 52) - 1023
    return exponent + shift, np.int64(bits - (shift << 52)).view(np.float64)


@helper()
def top_exponent(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int
) -> float:
    """Give the largest exponent of the products a[i, k] * b[j, k]."""
    top = lanes.repeat(-np.inf)
    for k in blocks(start, stop):
        exponent = lanes.load(a, (0, i, k)) + lanes.load(b, (0, j, k))
        top = lanes.larger(until(k, stop, exponent, -np.inf), top)
    return lanes.largest(top)


@helper()
def dot(a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int) -> Scaled:
    """Give the sum of the products a[i, k] * b[j, k]."""
    top, total = top_exponent(a, i, b, j, start, stop), lanes.repeat(0.0)
    for k in blocks(start, stop):
        exponent = lanes.load(a, (0, i, k)) + lanes.load(b, (0, j, k))
        ratio = until(k, stop, _ratio(exponent, top), 0.0)
        total = total + lanes.load(a, (1, i, k)) * lanes.load(b, (1, j, k)) * ratio
    return normalize(top, lanes.total(total))


@helper()
def undo_dot(
    a: ndarray, i: int, a_usage: ndarray, a_row: int,
    b: ndarray, j: int, b_usage: ndarray, b_row: int,
    start: int, stop: int, top: float, usage: float,
) -> None:  # fmt: skip
    """Pass on the `usage` of a dot product whose result had the exponent `top`."""
    if usage < NEGLIGIBLE:
        return
    for k in blocks(start, stop):
        exponent = lanes.load(a, (0, i, k)) + lanes.load(b, (0, j, k))
        share = usage * until(k, stop, _ratio(exponent, top), 0.0)
        _add(a_usage, a_row, k, share * lanes.load(b, (1, j, k)))
        _add(b_usage, b_row, k, share * lanes.load(a, (1, i, k)))


@helper()
def push(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int, factor: Scaled
) -> None:
    """Add b[j, k] * factor to each a[i, k]."""
    for k in blocks(start, stop):
        old = lanes.load(a, (0, i, k))
        new = until(k, stop, lanes.load(b, (0, j, k)) + factor[0], -np.inf)
        top = lanes.larger(new, old)
        kept = lanes.load(a, (1, i, k)) * _ratio(old, top)
        added = lanes.load(b, (1, j, k)) * factor[1] * _ratio(new, top)
        lanes.store(a, (0, i, k), top)
        lanes.store(a, (1, i, k), kept + added)


@helper()
def undo_push(
    a: ndarray, i: int, a_usage: ndarray, a_row: int,
    b: ndarray, j: int, b_usage: ndarray, b_row: int,
    start: int, stop: int, factor: Scaled,
) -> float:  # fmt: skip
    """Pass on the usage of a[i] to b[j], and return what it adds to the factor's."""
    usage = lanes.repeat(0.0)
    for k in blocks(start, stop):
        ratio = _ratio(lanes.load(b, (0, j, k)) + factor[0], lanes.load(a, (0, i, k)))
        used = lanes.load(a_usage, (a_row, k))
        used = lanes.if_above(used, NEGLIGIBLE, used, 0.0)
        share = until(k, stop, used * ratio, 0.0)
        _add(b_usage, b_row, k, share * factor[1])
        usage = usage + share * lanes.load(b, (1, j, k))
    return lanes.total(usage)


@helper()
def _ratio(exponent: Lanes, top: Lanes) -> Lanes:
    """Give 2 ** (exponent - top), or 0 if that is negligible or both are -inf."""
    power = exponent - top
    return lanes.if_above(power, LOWEST_EXPONENT, lanes.power_of_two(power), 0.0)


@helper()
def _add(usage: ndarray, row: int, k: int, amount: Lanes) -> None:
    lanes.store(usage, (row, k), lanes.load(usage, (row, k)) + amount)
