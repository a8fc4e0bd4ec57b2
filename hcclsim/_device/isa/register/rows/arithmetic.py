"""Lane-wise instructions. The mask comes last, and inactive lanes become 0.

Those that also work on UB have their rows in isa/elementwise.py.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import CMPMODE
from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics import arithmetic as lanes
from hcclsim._device.isa.numerics.arithmetic import Arithmetic, specialise
from hcclsim._device.isa.register import rates, values
from hcclsim._device.isa.register.forms import Forms, computed, define, for_types
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import FLOATS, FP8, INTEGERS, NUMBERS, SIGNED_OF
from hcclsim._device.isa.register.parameters import COUNT, MASK, NUMBER, source
from hcclsim._device.isa.register.rates import Rates
from hcclsim._device.isa.register.registers import scalar, vector_bool
from hcclsim._device.isa.register.values import UNSIGNED
from hcclsim._device.isa.table.types import types
from hcclsim._device.memory.spaces import Region
from hcclsim._rules import register as rules

_WORDS = types("i32 u32")
COMPARISONS: dict[CMPMODE, tuple[str, np.ufunc]] = {
    CMPMODE.EQ: ("==", np.equal),
    CMPMODE.NE: ("!=", np.not_equal),
    CMPMODE.LT: ("<", np.less),
    CMPMODE.LE: ("<=", np.less_equal),
    CMPMODE.GT: (">", np.greater),
    CMPMODE.GE: (">=", np.greater_equal),
}


class InRegisters(NamedTuple):
    """The part of an element-wise row that is about its forms on registers."""

    names: str
    types: str
    rates: Rates


def define_in_registers(row: InRegisters, summary: str, formula: Arithmetic, inputs: str) -> None:
    define(
        row.names,
        summary,
        for_types,
        types(row.types),
        arithmetic,
        formula,
        inputs,
        rates=row.rates,
    )


def arithmetic(
    dtype: DataType, operation: Arithmetic, inputs: str, keeps_subnormals: bool = False
) -> Forms:
    """The overloads of a formula.

    `inputs` has a letter for each of the formula's operands, in order: a and b are vectors, s is
    the scalar, and d is the destination. The call always takes them in the order d, a, b, s.
    """
    width = dtype.sizeof()
    operands = sorted(inputs, key=lambda letter: (letter != "d", letter))
    has_scalar = "s" in inputs
    # For each of the formula's operands, its place in the call. It is empty if the orders agree.
    places = [operands.index(letter) for letter in inputs] if operands != [*inputs] else []
    is_integer_division = operation is lanes.DIV and not dtype.is_float

    def compute(step: VectorStep, *given: Any) -> Region:
        *sources, mask = given
        if has_scalar:
            sources[-1] = scalar(step, sources[-1], dtype)
        if places:
            sources = [sources[place] for place in places]
        if is_integer_division:
            is_zero = sources[1].typed(dtype) == 0
            _report_lanes(
                step, is_zero & values.matters(mask, width, sources[1]), "divides by zero"
            )
        control = step.function.control
        if keeps_subnormals:
            control = control._replace(flushes_subnormals=False)
        function = specialise(operation, dtype, control)
        return values.select(mask, width, values.lanewise(function, dtype.numpy, sources))

    sources: list[Any] = [
        NUMBER if letter == "s" else dtype for letter in operands if letter != "d"
    ]
    return computed([dtype], [*sources, MASK], compute, reads_dst="d" in inputs)


def bitwise(dtype: DataType, operation: np.ufunc) -> Forms:
    def compute(step: VectorStep, *given: Region) -> Region:
        *sources, mask = given
        return values.select(mask, dtype.sizeof(), values.lanewise(operation, UNSIGNED[1], sources))

    return computed([dtype], [*[dtype] * operation.nin, MASK], compute)


def shifts(dtype: DataType, shift: Callable[[Array, Array], Array], by_scalar: bool) -> Forms:
    width = dtype.sizeof()
    signed = SIGNED_OF[width]

    def compute(step: VectorStep, value: Region, counts: Any, mask: Region) -> Region:
        if by_scalar:
            count = integer(counts, f"{step.name}'s count", -(2**15), 2**15 - 1)
            # The lane type may be too narrow for the count, and all beyond these limits act alike.
            counts = scalar(step, max(min(count, dtype.bits), -1), signed)
        is_negative = counts.typed(signed) < 0
        _report_lanes(
            step, is_negative & values.matters(mask, width, counts), "has a negative count"
        )
        result = values.lanewise(
            lambda a, n: shift(a, n.view(signed.numpy)), dtype.numpy, [value, counts]
        )
        return values.select(mask, width, result)

    return computed([dtype], [dtype, COUNT if by_scalar else signed, MASK], compute)


def compare(dtype: DataType, holds: np.ufunc, with_scalar: bool) -> Forms:
    width = dtype.sizeof()

    def compute(step: VectorStep, a: Region, b: Any, mask: Region) -> Region:
        sources = [a, scalar(step, b, dtype) if with_scalar else b]
        # A lane that holds 1 has just its lowest byte set, which is that lane's mask bit.
        bits = values.lanewise(lambda *x: holds(*x).astype(UNSIGNED[width]), dtype.numpy, sources)
        return values.select(mask, width, bits)

    inputs = dtype, NUMBER if with_scalar else dtype, MASK
    return computed([vector_bool], inputs, compute)


def _low_and_high(
    total: Callable[..., Array], dtype: DataType, *given: Region
) -> tuple[Region, Region]:
    """The low and the high word of a 64-bit result."""
    *sources, mask = given
    wide = values.lanewise(total, dtype.numpy, sources)
    low = values.shuffled(lambda words: words[..., ::2], 4, wide)
    high = values.shuffled(lambda words: words[..., 1::2], 4, wide)
    return values.select(mask, 4, low), values.select(mask, 4, high)


def with_carry(dtype: DataType, subtracts: bool, takes_carry: bool) -> Forms:
    """A subtraction is a + ~b + carry, so without a carry from the caller it adds 1."""

    def total(a: Array, b: Array, carry: Array | int = int(subtracts)) -> Array:
        result: Array = a.astype(np.uint64) + (~b if subtracts else b) + (carry & 1)
        return result

    def compute(step: VectorStep, *given: Region) -> tuple[Region, Region]:
        result, carry = _low_and_high(total, dtypes.uint32, *given)
        return carry, result

    carry = [source(vector_bool, "carry")] if takes_carry else []
    return computed([vector_bool, dtype], [dtype, dtype, *carry, MASK], compute)


def long_product(dtype: DataType) -> Forms:
    def product(a: Array, b: Array) -> Array:
        result: Array = a.astype(f"{a.dtype.kind}8") * b
        return result

    inputs = dtype, dtype, MASK
    return computed(
        [dtype, dtype], inputs, lambda step, *given: _low_and_high(product, dtype, *given)
    )


def _report_lanes(step: VectorStep, faulty: Array, fault: str) -> None:
    if faulty.any():
        step.report(
            rules.UNDEFINED_OPERAND,
            f"{step.name} {fault} in lane {faulty.argmax()}",
            hint="mask those lanes off, or give them another operand",
        )


def _row(name: str, summary: str, lane_types: Sequence[DataType], cost: Rates, *row: Any) -> None:
    define(f"asc_{name}", f"{summary}.", for_types, lane_types, *row, rates=cost)


_LONG, _BITS = rates.LONG_ARITHMETIC, rates.ON_INTEGERS
_row("mull", "the low and the high word of a * b", _WORDS, _LONG, long_product)

_CARRIES = "With a mask before dst, that takes the carry"
_row("add", _CARRIES, _WORDS, _LONG, with_carry, False, False)
_row("sub", _CARRIES, _WORDS, _LONG, with_carry, True, False)
_row("addc", "the carry and the sum of a + b + carry", _WORDS, _LONG, with_carry, False, True)
_row("subc", "the carry and the sum of a + ~b + carry", _WORDS, _LONG, with_carry, True, True)

_row("and", "a & b", NUMBERS + FP8, _BITS, bitwise, np.bitwise_and)
_row("or", "a | b", INTEGERS + FLOATS, _BITS, bitwise, np.bitwise_or)
_row("xor", "a ^ b", INTEGERS, _BITS, bitwise, np.bitwise_xor)
_row("not", "~a", INTEGERS + FLOATS, rates.ON_NUMBERS, bitwise, np.invert)
_row("shiftleft", "a << b", INTEGERS, _BITS, shifts, lanes.shift_left, False)
_row("shiftright", "a >> b", INTEGERS, _BITS, shifts, lanes.shift_right, False)
_row("shiftleft_scalar", "a << scalar", INTEGERS, _BITS, shifts, lanes.shift_left, True)
_row("shiftright_scalar", "a >> scalar", INTEGERS, _BITS, shifts, lanes.shift_right, True)

for _mode, (_sign, _holds) in COMPARISONS.items():
    _name = _mode.name.lower()
    _types = INTEGERS + FLOATS if _name == "ne" else NUMBERS
    _row(_name, f"the mask of a {_sign} b", _types, rates.ON_NUMBERS, compare, _holds, False)
    _summary = f"the mask of a {_sign} scalar"
    _row(f"{_name}_scalar", _summary, NUMBERS, rates.ON_NUMBERS, compare, _holds, True)
