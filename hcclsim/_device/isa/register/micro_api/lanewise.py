"""Arithmetic, logic, shifts and comparisons."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import CMPMODE
from hcclsim._device.isa.numerics import arithmetic as lanes
from hcclsim._device.isa.numerics.algorithms import (
    Algorithm,
    DivAlgo,
    ExpAlgo,
    LnAlgo,
    Log2Algo,
    Log10Algo,
    LogAlgo,
    SqrtAlgo,
)
from hcclsim._device.isa.numerics.arithmetic import Arithmetic
from hcclsim._device.isa.register import rates
from hcclsim._device.isa.register.micro_api.options import MaskMergeMode
from hcclsim._device.isa.register.micro_api.table import (
    ZEROING,
    Integer,
    Mask,
    Number,
    Overloads,
    Tensor,
    in_mode,
    row,
    unsupported,
)
from hcclsim._device.isa.register.rates import Rates
from hcclsim._device.isa.register.rows import arithmetic as forms
from hcclsim._device.isa.table.types import Types
from hcclsim._device.machine.call import Call

Family = Callable[[DataType], Overloads]

_LOG2, _LOG10 = replace(lanes.LN, formula=np.log2), replace(lanes.LN, formula=np.log10)
_FLOATS, _NUMBERS, _SIGNED = "f16 f32", "int f16 bf16 f32", "i8 i16 i32 i64 f16 f32"
_FACTORS = "int16+ f16 f32"
_LONG, _BITS = rates.LONG_ARITHMETIC, rates.ON_INTEGERS
# These are made from several instructions, and are taken to cost what Ln does.
_LIKE_LN = rates.SLOW._replace(documented="")
_FOR_FLOAT_ONLY = {
    "DIFF_COMPENSATION",
    "FAST_INVERSE",
    "PRECISION_0ULP_FTZ_TRUE",
    "PRECISION_0ULP_FTZ_FALSE",
}


def _unary(
    family: Family,
    call: Call,
    dst: Tensor,
    src: Tensor,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, family(dst.dtype), mode)


def _binary(
    family: Family,
    call: Call,
    dst: Tensor,
    src0: Tensor,
    src1: Tensor,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, family(dst.dtype), mode)


def _mergeable(
    family: Family,
    call: Call,
    dst: Tensor,
    src0: Tensor,
    src1: Tensor,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, family(dst.dtype), mode, can_merge=True)


def _with_scalar(
    family: Family,
    call: Call,
    dst: Tensor,
    src: Tensor,
    scalar: Number,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, family(dst.dtype), mode)


def _with_count(
    family: Family,
    call: Call,
    dst: Tensor,
    src: Tensor,
    count: Integer,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
) -> Overloads:
    return in_mode(call, family(dst.dtype), mode)


def _formula(formula: Arithmetic, inputs: str) -> Family:
    return lambda dtype: forms.arithmetic(dtype, formula, inputs)


def _bits(operation: np.ufunc) -> Family:
    return lambda dtype: forms.bitwise(dtype, operation)


def _shift(shift: Any, by_scalar: bool) -> Family:
    return lambda dtype: forms.shifts(dtype, shift, by_scalar)


# The columns are the C++ names, the Python name, the result, the signature, the overloads, the
# types and the rates.
# fmt: off
_ROWS: tuple[tuple[str, str, str, Any, Family, str, Rates], ...] = (
    ("Add", "add", "a + b", _mergeable, _formula(lanes.ADD, "ab"), _NUMBERS, rates.SUMS),
    ("Sub", "sub", "a - b", _binary, _formula(lanes.SUB, "ab"), _NUMBERS, rates.SUMS),
    ("Mul", "mul", "a * b", _binary, _formula(lanes.MUL, "ab"), f"{_FACTORS} bf16", rates.PRODUCTS),
    ("Max", "max", "max(a, b)", _mergeable, _formula(lanes.MAX, "ab"), _NUMBERS, rates.ON_NUMBERS),
    ("Min", "min", "min(a, b)", _mergeable, _formula(lanes.MIN, "ab"), _NUMBERS, rates.ON_NUMBERS),
    ("Adds", "adds", "a + scalar", _with_scalar, _formula(lanes.ADD, "as"), _NUMBERS, rates.SUMS),
    ("Muls", "muls", "a * scalar", _with_scalar, _formula(lanes.MUL, "as"), _FACTORS,
     rates.PRODUCTS),
    ("Maxs", "maxs", "max(a, scalar)", _with_scalar, _formula(lanes.MAX, "as"), _NUMBERS,
     rates.ON_NUMBERS),
    ("Mins", "mins", "min(a, scalar)", _with_scalar, _formula(lanes.MIN, "as"), _NUMBERS,
     rates.ON_NUMBERS),
    ("Abs", "abs", "|a|", _unary, _formula(lanes.ABS, "a"), _SIGNED, rates.PRODUCTS),
    ("Neg", "neg", "-a", _unary, _formula(lanes.NEG, "a"), _SIGNED, rates.PRODUCTS),
    ("Relu", "relu", "max(a, 0)", _unary, _formula(lanes.RELU, "a"), "i32 i64 f16 f32",
     rates.ON_NUMBERS),
    ("LeakyRelu", "leaky_relu", "a if a > 0 else a * scalar", _with_scalar,
     _formula(lanes.LEAKY_RELU, "as"), _FLOATS, rates.ON_FLOATS),
    ("Prelu", "prelu", "a if a > 0 else a * b", _binary, _formula(lanes.LEAKY_RELU, "ab"), _FLOATS,
     rates.ON_FLOATS),
    ("AbsSub FusedAbsSub", "abs_sub", "|a - b|", _binary, _formula(lanes.ABS_SUB, "ab"),
     "i64 f16 f32", rates.ON_FLOATS),
    ("Axpy", "axpy", "a * scalar + dst", _with_scalar, _formula(lanes.MULTIPLY_ADD, "asd"),
     "i64 u64 f16 f32", rates.ON_FLOATS),
    ("MulAddDst Mula", "mul_add_dst", "a * b + dst", _binary, _formula(lanes.MULTIPLY_ADD, "abd"),
     f"{_FACTORS} bf16", rates.SUMS),
    ("MulDstAdd FusedMulDstAdd", "mul_dst_add", "a * dst + b", _binary,
     _formula(lanes.MULTIPLY_ADD, "adb"), "f16 bf16 f32", rates.ON_NUMBERS),
    ("And", "bitwise_and", "a & b", _binary, _bits(np.bitwise_and), "int", _BITS),
    ("Or", "bitwise_or", "a | b", _binary, _bits(np.bitwise_or), "int", _BITS),
    ("Xor", "bitwise_xor", "a ^ b", _binary, _bits(np.bitwise_xor), "int", _BITS),
    ("Not", "bitwise_not", "~a", _unary, _bits(np.invert), "int f16 f32", rates.ON_NUMBERS),
    ("ShiftLeft", "shift_left", "a << b", _binary, _shift(lanes.shift_left, False), "int", _BITS),
    ("ShiftRight", "shift_right", "a >> b", _binary, _shift(lanes.shift_right, False), "int",
     _BITS),
    ("ShiftLefts", "shift_lefts", "a << count", _with_count, _shift(lanes.shift_left, True), "int",
     _BITS),
    ("ShiftRights", "shift_rights", "a >> count", _with_count, _shift(lanes.shift_right, True),
     "int", _BITS),
)
# fmt: on
for _names, _python_name, _meaning, _signature, _family, _types, _rates in _ROWS:
    _summary = f"dst = {_meaning}, in each active lane."
    row(
        _names,
        _python_name,
        _family,
        summary=_summary,
        types=Types(_types),
        rates=_rates,
        takes_pairs=True,
    )(_signature)


def _by_algorithm(
    call: Call, dtype: DataType, formula: Arithmetic, inputs: str, algo: Algorithm
) -> Overloads:
    if algo.name in _FOR_FLOAT_ONLY and dtype is not dtypes.float32:
        raise unsupported(call, algo, f" for {dtype.cpp}")
    return forms.arithmetic(dtype, formula, inputs, algo.keeps_subnormals)


def _define_slow(
    name: str, meaning: str, formula: Arithmetic, default: Algorithm, cost: Rates
) -> None:
    summary = f"dst = {meaning}, in each active lane."

    @row(
        name,
        name.lower(),
        summary=summary,
        types=Types(_FLOATS),
        rates=cost,
        kinds={"algo": type(default)},
    )
    def slow(
        call: Call,
        dst: Tensor,
        src: Tensor,
        mask: Mask,
        *,
        mode: MaskMergeMode = ZEROING,
        algo: Algorithm = default,
    ) -> Overloads:
        return in_mode(call, _by_algorithm(call, dst.dtype, formula, "a", algo), mode)


_define_slow("Exp", "e ** a", lanes.EXP, ExpAlgo.INTRINSIC, rates.SLOW)
_define_slow("Ln", "ln(a)", lanes.LN, LnAlgo.INTRINSIC, rates.SLOW)
_define_slow("Log", "ln(a)", lanes.LN, LogAlgo.INTRINSIC, rates.SLOW)
_define_slow("Log2", "log2(a)", _LOG2, Log2Algo.INTRINSIC, _LIKE_LN)
_define_slow("Log10", "log10(a)", _LOG10, Log10Algo.INTRINSIC, _LIKE_LN)
_define_slow("Sqrt", "sqrt(a)", lanes.SQRT, SqrtAlgo.INTRINSIC, rates.SLOW)


@row("Div", "div", types=Types(_FACTORS), rates=rates.SLOW, takes_pairs=True)
def _divide(
    call: Call,
    dst: Tensor,
    src0: Tensor,
    src1: Tensor,
    mask: Mask,
    *,
    mode: MaskMergeMode = ZEROING,
    algo: DivAlgo = DivAlgo.INTRINSIC,
) -> Overloads:
    """Dst = a / b, in each active lane."""
    return in_mode(call, _by_algorithm(call, dst.dtype, lanes.DIV, "ab", algo), mode)


_on_words = partial(row, types=Types("i32 u32"), rates=_LONG)


@_on_words("Add AddCarryOut", "add", False)
@_on_words("Sub SubCarryOut", "sub", True)
def _carry_out(
    subtracts: bool, call: Call, carry: Mask, dst: Tensor, src0: Tensor, src1: Tensor, mask: Mask
) -> Overloads:
    """With a mask before dst, that takes the carry."""
    return forms.with_carry(dst.dtype, subtracts, takes_carry=False)


@_on_words("AddC AddCarryOuts", "add_c", False, summary="the carry and the sum of a + b + carry.")
@_on_words("SubC SubCarryOuts", "sub_c", True, summary="the carry and the sum of a + ~b + carry.")
def _carry_in(
    subtracts: bool,
    call: Call,
    carry: Mask,
    dst: Tensor,
    src0: Tensor,
    src1: Tensor,
    carry_src: Mask,
    mask: Mask,
) -> Overloads:
    return forms.with_carry(dst.dtype, subtracts, takes_carry=True)


@_on_words("Mull", "mull")
def _long_product(
    call: Call, dst0: Tensor, dst1: Tensor, src0: Tensor, src1: Tensor, mask: Mask
) -> Overloads:
    """The low and the high word of a * b."""
    return forms.long_product(dst0.dtype)


_comparing = partial(row, types=Types(_NUMBERS), rates=rates.ON_NUMBERS, takes_pairs=True)


@_comparing("Compare", "compare")
def _compare(
    call: Call, dst: Mask, src0: Tensor, src1: Tensor, mask: Mask, *, mode: CMPMODE = CMPMODE.EQ
) -> Overloads:
    """The mask of the active lanes in which the comparison holds."""
    _, holds = forms.COMPARISONS[mode]
    return forms.compare(src0.dtype, holds, with_scalar=False)


@_comparing("Compares CompareScalar", "compares")
def _compare_scalar(
    call: Call, dst: Mask, src: Tensor, scalar: Number, mask: Mask, *, mode: CMPMODE = CMPMODE.EQ
) -> Overloads:
    """The mask of the active lanes in which the comparison with a scalar holds."""
    _, holds = forms.COMPARISONS[mode]
    return forms.compare(src.dtype, holds, with_scalar=True)
