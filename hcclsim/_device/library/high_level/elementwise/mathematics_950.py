"""The mathematical, logical and bitwise functions that only the 950 has."""

from collections.abc import Sequence

import numpy as np

from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType, bool_
from hcclsim._data.usage import integer
from hcclsim._device.isa.numerics.arithmetic import MULTIPLY_ADD
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.library.high_level.elementwise import configs
from hcclsim._device.library.high_level.elementwise.mathematics import RADIAN_BUFFERS
from hcclsim._device.library.high_level.elementwise.rows import Arguments, Row, define_rows
from hcclsim._device.library.high_level.elementwise.scratch import NO_BUFFERS
from hcclsim._device.library.high_level.elementwise.signatures import (
    BINARY,
    Signature,
    signature,
    tensor_or_scalar,
)
from hcclsim._device.library.high_level.operation import sized_tensor
from hcclsim._device.machine.call import Call

_U = sized_tensor("U")
_EITHER_U, _EITHER_S = tensor_or_scalar("U"), tensor_or_scalar("S")
_TU, _TUS = "typename T, typename U", "typename T, typename U, typename S"
_INTEGERS, _FLOATS = Types("int"), Types("f16 bf16 f32")
_NUMBERS, _ALL = Types("int f16 bf16 f32"), Types("bool int f16 bf16 f32")

_BITWISE_1, _BITWISE_2 = signature("dst src count"), signature("dst src0 src1 count")
_LOGICAL_1 = signature("dst src count", _TU, src=_U)
_LOGICAL_2 = signature("dst src0 src1 count", _TU, src0=_U, src1=_U)
_WITH_SCALAR = signature("dst src0 src1 count", _TUS, src0=_EITHER_U, src1=_EITHER_S)
_TEST = signature("dst src shared_tmp_buffer count", _TU, src=_U)
_IS_FINITE = signature("dst src count", _TU, dst=_U)
_CLAMP = signature("dst src min max count", _TUS, min=_EITHER_U, max=_EITHER_S)
_RINT = signature("dst src shared_tmp_buffer count")
_SIN_COS = signature("dst0 dst1 src shared_tmp_buffer count")
_FMA = signature("dst src0 src1 src2 shared_tmp_buffer count")
_WHERE = signature(
    "dst src0 src1 condition count",
    f"{_TUS}, typename V",
    src0=_EITHER_U,
    src1=_EITHER_S,
    condition=sized_tensor("V"),
)


def _configured(base: Signature, config: configs.Config, name: str) -> list[Signature]:
    return [base.with_config(config, f"DEFAULT_{name}_CONFIG", is_first=True)]


def _bools(dtype: DataType) -> Sequence[DataType]:
    return (bool_,)


def _same_or_bools(dtype: DataType) -> Sequence[DataType]:
    return dtype, bool_


def _with_scalar(row: Row, call: Call, arguments: Arguments) -> Row:
    """If both sources are tensors, the config says which of them holds the scalar."""
    if not all(isinstance(arguments[name], LocalTensor) for name in ("src0", "src1")):
        return row
    index = arguments["config"].scalar_tensor_index
    return row._replace(single=f"src{integer(index, f'the scalarTensorIndex of {row.name}', 0, 1)}")


# fmt: off
_ROUNDED = (
    Row("Rint rint", "x, rounded to the nearest integer with ties to even", np.rint, 1, NO_BUFFERS,
        _configured(_RINT, configs.RintConfig(), "RINT")),
    Row("SinCos sin_cos", "sin(x) in dst0 and cos(x) in dst1", lambda x: (np.sin(x), np.cos(x)), 90,
        NO_BUFFERS, _configured(_SIN_COS, configs.SinCosConfig(), "SINCOS"),
        buffers_on_950=RADIAN_BUFFERS),
    Row("Hypot hypot", "sqrt(src0 ** 2 + src1 ** 2)", np.hypot, 20, NO_BUFFERS, [BINARY], _FLOATS),
    Row("Fma fma", "src0 * src1 + src2, rounded once", MULTIPLY_ADD.formula, 1, NO_BUFFERS,
        _configured(_FMA, configs.FmaConfig(), "FMA")),
)
_EXACT = (
    Row("Clamp clamp", "x, raised to min and then lowered to max",
        lambda x, low, high: np.minimum(np.maximum(x, low), high), 2, NO_BUFFERS,
        _configured(_CLAMP, configs.ClampConfig(), "CLAMP"), _NUMBERS),
    Row("Where where", "src0 if condition else src1", lambda a, b, chosen: np.where(chosen, a, b),
        2, NO_BUFFERS, [_WHERE], _ALL, selects=True),
    Row("IsFinite is_finite", "whether x is neither infinite nor NaN", np.isfinite, 4, NO_BUFFERS,
        [_IS_FINITE], _FLOATS, gives=_same_or_bools),
    Row("IsInf is_inf", "whether x is infinite", np.isinf, 3, NO_BUFFERS,
        _configured(_TEST, configs.IsInfConfig(), "IS_INF"), gives=_same_or_bools),
    Row("IsNan is_nan", "whether x is NaN", np.isnan, 2, NO_BUFFERS,
        _configured(_TEST, configs.IsNanConfig(), "IS_NAN"), gives=_same_or_bools),
    Row("LogicalNot logical_not", "not x", np.logical_not, 2, NO_BUFFERS,
        _configured(_LOGICAL_1, configs.LogicalNotConfig(), "LOGICAL_NOT"), _ALL, gives=_bools),
    Row("LogicalAnd logical_and", "src0 and src1", np.logical_and, 4, NO_BUFFERS,
        _configured(_LOGICAL_2, configs.LogicalAndConfig(), "LOGICAL_AND"), _ALL, gives=_bools),
    Row("LogicalOr logical_or", "src0 or src1", np.logical_or, 4, NO_BUFFERS,
        _configured(_LOGICAL_2, configs.LogicalOrConfig(), "LOGICAL_OR"), _ALL, gives=_bools),
    Row("LogicalXor logical_xor", "whether just one of src0 and src1 is true", np.logical_xor, 4,
        NO_BUFFERS, _configured(_LOGICAL_2, configs.LogicalXorConfig(), "LOGICAL_XOR"), _ALL,
        gives=_bools),
    Row("LogicalAnds logical_ands", "src0 and src1, one of which is a scalar", np.logical_and, 3,
        NO_BUFFERS, _configured(_WITH_SCALAR, configs.LogicalAndsConfig(), "LOGICAL_ANDS"), _ALL,
        gives=_bools, variant=_with_scalar),
    Row("LogicalOrs logical_ors", "src0 or src1, one of which is a scalar", np.logical_or, 3,
        NO_BUFFERS, _configured(_WITH_SCALAR, configs.LogicalOrsConfig(), "LOGICAL_ORS"), _ALL,
        gives=_bools, variant=_with_scalar),
    # Python gives the names of the next three to And, Or and Not, which do the same.
    Row("BitwiseAnd", "src0 & src1", np.bitwise_and, 1, NO_BUFFERS,
        _configured(_BITWISE_2, configs.BitwiseAndConfig(), "BITWISE_AND"), _INTEGERS),
    Row("BitwiseOr", "src0 | src1", np.bitwise_or, 1, NO_BUFFERS,
        _configured(_BITWISE_2, configs.BitwiseOrConfig(), "BITWISE_OR"), _INTEGERS),
    Row("BitwiseNot", "~x", np.invert, 1, NO_BUFFERS,
        _configured(_BITWISE_1, configs.BitwiseNotConfig(), "BITWISE_NOT"), _INTEGERS),
    Row("BitwiseXor bitwise_xor", "src0 ^ src1", np.bitwise_xor, 1, NO_BUFFERS,
        _configured(_BITWISE_2, configs.BitwiseXorConfig(), "BITWISE_XOR"), _INTEGERS),
)
# fmt: on

ROWS = (
    *(row._replace(chips=on_950) for row in _ROUNDED),
    *(row._replace(chips=on_950, computed_as=None) for row in _EXACT),
)
define_rows(ROWS)
