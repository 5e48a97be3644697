"""Four float64 at a time, as a Numba type. LLVM maps it to the processor's vectors.

A chart's loops are short. Vectorised by LLVM alone, they would spend most of their time
on checks and on leftover elements. So a loop here takes whole blocks of four. Its last
block may overshoot, which `until` masks, and rows are padded to leave room for that.

Lanes have + - * and /. Wherever lanes are expected, a float stands for four of itself.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    models,
    register_model,
    type_callable,
)

from .jit import helper

# The float64 that fit in a vector of AVX2.
WIDTH = 4

# A block exists only in compiled code, so Python has no type for it.
Lanes = Any

# Untyped, because callers don't pass an intrinsic's first argument.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)


class LanesType(types.Type):
    """What Numba calls a block. Annotations use `Lanes`."""


_LANES = LanesType("Lanes")
register_model(LanesType)(lambda models_, t: models.PrimitiveModel(models_, t, _FLOATS))


@helper()
def padded(size: int) -> int:
    """Give the length that a row must have, for a block to begin at any of `size` places."""
    return (size + 2 * WIDTH - 2) // WIDTH * WIDTH


@helper()
def blocks(start: int, stop: int) -> range:
    """Give the start of each of the blocks that cover a range."""
    return range(start, stop, WIDTH)


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> tuple:
    """Give the block that begins at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(array, index), generate


@intrinsic
def store(typing_context: Any, array: Any, index: Any, block: Any) -> tuple:
    """Write a block, from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        builder.store(_widen(builder, values[2]), address, align=8)
        return context.get_dummy_value()

    return types.none(array, index, block), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a pointer to a block, for an intrinsic that takes an array and an index."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, _FLOATS.as_pointer())


def _widen(builder: Any, value: Any) -> Any:
    """Emit a vector with four copies of a scalar. A vector stays as it is."""
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, empty, ir.VectorType(ir.IntType(32), WIDTH)(None)
    )


def _generator(build: Callable[..., Any]) -> Callable[..., Any]:
    """Make Numba's code generator of a function that takes a builder and vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, *(_widen(builder, value) for value in values))

    return generate


def _operator(function: Callable[..., Any], instruction: str, *flags: str) -> None:
    """Define one of Python's operators for lanes, as one of LLVM's instructions."""

    @type_callable(function)
    def typer(context: Any) -> Callable[..., Any]:
        return lambda a, b: _LANES if _LANES in (a, b) else None

    generate = _generator(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=flags)
    )
    for kinds in (_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES):
        lower_builtin(function, *kinds)(generate)


# A product may fuse with a sum, but not with a difference, which must cancel exactly.
_operator(operator.add, "fadd", "contract")
_operator(operator.mul, "fmul", "contract")
_operator(operator.sub, "fsub")
_operator(operator.truediv, "fdiv")


@intrinsic
def repeat(typing_context: Any, value: Any) -> tuple:
    """Give a block with four copies of a float."""
    return _LANES(value), _generator(lambda builder, value: value)


@intrinsic
def until(typing_context: Any, k: Any, stop: Any, block: Any, filler: Any) -> tuple:
    """Mask the block that begins at k: give it with `filler` from `stop` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        k, stop, block, filler = values
        room = builder.sub(stop, k)
        result = cgutils.alloca_once_value(builder, block)
        # A branch, so that only a loop's last block pays for the mask.
        is_last = builder.icmp_signed("<", room, room.type(WIDTH))
        with builder.if_then(is_last, likely=False):
            places = _INTEGERS(list(range(WIDTH)))
            kept = builder.icmp_signed("<", places, _widen(builder, room))
            builder.store(builder.select(kept, block, _widen(builder, filler)), result)
        return builder.load(result)

    return _LANES(types.int64, types.int64, block, filler), generate


@intrinsic
def if_above(typing_context: Any, value: Any, floor: Any, a: Any, b: Any) -> tuple:
    """Give a where value > floor, and b elsewhere, which includes where it is NaN."""

    def build(builder: Any, value: Any, floor: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, floor), a, b)

    return _LANES(value, floor, a, b), _generator(build)


@intrinsic
def larger(typing_context: Any, a: Any, b: Any) -> tuple:
    """Give the larger value in each lane. Neither may be NaN."""
    # LLVM would turn a comparison and a store into a masked store, which is slow on AMD.
    return _LANES(a, b), _generator(partial(_call, "maxnum", ("nnan", "nsz")))


@intrinsic
def rounded(typing_context: Any, value: Any) -> tuple:
    """Give the nearest whole number in each lane."""
    return _LANES(value), _generator(partial(_call, "rint", ()))


def _call(name: str, flags: tuple[str, ...], builder: Any, *values: Any) -> Any:
    """Emit a call of one of LLVM's functions on vectors."""
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
    name = f"llvm.{name}.v{WIDTH}f64"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, values, fastmath=flags)


@intrinsic
def power_of_two(typing_context: Any, exponent: Any) -> tuple:
    """Give 2 ** exponent, for whole numbers from -1022 to 1023."""

    def build(builder: Any, exponent: Any) -> Any:
        # The large term moves the exponent, with its bias, to the lowest bits.
        biased = builder.fadd(exponent, _FLOATS([1.5 * 2**52 + 1023] * WIDTH))
        bits = builder.shl(builder.bitcast(biased, _INTEGERS), _INTEGERS([52] * WIDTH))
        return builder.bitcast(bits, _FLOATS)

    return _LANES(exponent), _generator(build)


@intrinsic
def unpack(typing_context: Any, block: Any) -> tuple:
    """Give a block as a tuple of four floats."""

    def build(builder: Any, block: Any) -> Any:
        places = map(ir.IntType(32), range(WIDTH))
        return cgutils.pack_array(
            builder, [builder.extract_element(block, i) for i in places]
        )

    return types.UniTuple(types.float64, WIDTH)(block), _generator(build)


@helper()
def total(block: Lanes) -> float:
    """Give the sum of the four lanes."""
    a, b, c, d = unpack(block)
    return (a + c) + (b + d)


@helper()
def largest(block: Lanes) -> float:
    """Give the largest of the four lanes."""
    a, b, c, d = unpack(block)
    even = a if a > c else c
    odd = b if b > d else d
    return even if even > odd else odd
