"""The activations. Each formula has the vendor's steps, since some are rounded to halves."""

import numpy as np

from hcclsim._data.dtypes import Array, float16
from hcclsim._device.isa.table.types import Types
from hcclsim._device.library.high_level.elementwise import signatures
from hcclsim._device.library.high_level.elementwise.rows import (
    Arguments,
    InPlace,
    Row,
    define_rows,
)
from hcclsim._device.library.high_level.elementwise.scratch import Buffers
from hcclsim._device.machine.call import Call


def exp(x: Array) -> Array:
    """Rounded once to the type of `x`. NumPy's narrow versions differ from one CPU to another."""
    return np.exp(x, dtype=np.float64).astype(x.dtype)


def _swish(x: Array, beta: Array | float = 1) -> Array:
    swished: Array = x / (1 + exp(-beta * x))
    return swished


def _gelu(x: Array) -> Array:
    """The tanh approximation, written so that neither exponential can overflow."""
    y = (x + x * x * x * 0.044715) * 1.5957691216057308
    gelu: Array = x / (1 + exp(-np.abs(y))) * exp(np.minimum(y, 0))
    return gelu


def _faster_gelu_v2(x: Array) -> Array:
    distance = np.minimum(np.abs(x * 0.7071), 1.769) - 1.769
    gelu: Array = x * (np.copysign(1, x) * (distance * distance * -0.1444 + 0.5) + 0.5)
    return gelu


def _with_precision(row: Row, call: Call, arguments: Arguments) -> Row:
    """With highPrecision, halves are computed as floats, in one buffer more."""
    if not (arguments["high_precision"] and arguments["src"].dtype is float16):
        return row
    return row._replace(computed_as=np.float32, buffers=Buffers(2 * (row.buffers.for_float + 1)))


# fmt: off
ROWS = (
    Row("Silu silu", "x / (1 + e ** -x)", _swish, 6,
        signatures=[signatures.WITHOUT_SCRATCH._replace(needs_count=True)], computed_as=None,
        in_place=InPlace.FAILS),
    Row("Swish swish", "x / (1 + e ** (-scalar_value * x))", _swish, 6,
        signatures=[signatures.SWISH], computed_as=None, in_place=InPlace.FAILS),
    Row("Sigmoid sigmoid", "1 / (1 + e ** -x)", lambda x: 1 / (1 + exp(-x)), 7,
        Buffers(1, 1, shortest_pass=8), computed_as=None),
    Row("Gelu gelu", "GELU(x), in its tanh approximation", _gelu, 16, Buffers(2, 2),
        [signatures.GELU], computed_as=None, variant=_with_precision),
    Row("FasterGelu faster_gelu", "x / (1 + e ** (-1.702 * x))", lambda x: _swish(x, 1.702), 6,
        Buffers(1, 1), [signatures.GELU], computed_as=None, variant=_with_precision),
    Row("FasterGeluV2 faster_gelu_v2", "GELU(x), in a quadratic approximation", _faster_gelu_v2, 14,
        Buffers(3, 3), [signatures.GELU], computed_as=None, variant=_with_precision),
    Row("SwiGLU swiglu", "src0 * Swish(src1)", lambda a, b, beta: a * _swish(b, beta), 7,
        Buffers(6, 0, shortest_pass=16), [signatures.SWIGLU], computed_as=np.float32,
        in_place=InPlace.FAILS_FOR_FLOATS),
    Row("GeGLU geglu", "src0 * Gelu(src1)", lambda a, b: a * _gelu(b), 10,
        Buffers(4, 0, shortest_pass=16), [signatures.BINARY], in_place=InPlace.FAILS_FOR_FLOATS),
    Row("ReGlu reglu", "src0 * max(src1, 0)", lambda a, b: a * np.maximum(b, 0), 2, Buffers(6, 0),
        [signatures.BINARY._replace(needs_count=True)], Types("f16 bf16 f32"),
        in_place=InPlace.DOUBTFUL),
)
# fmt: on

define_rows(ROWS)
