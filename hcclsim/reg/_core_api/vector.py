"""Vector instructions on UB pointers, which only the A2 and A3 have in C.

Nothing orders one after another: dependent calls need `asc_sync_pipe(PIPE_V)` between them.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.register.function import SpecialRegisters
from hcclsim._device.isa.vector import casts, elementwise
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Extent, Repeats
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim.asc._vector_forms import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    UnaryRepeatParams,
    local,
    number,
    strides,
)
from hcclsim.reg._core_api.overloads import Overloads, on_a2_a3
from hcclsim.reg._core_api.system import reset_vector_mask

OVERLOADS = Overloads(vector_only=True)

_INSTRUCTIONS = {
    "add": "Add",
    "sub": "Sub",
    "mul": "Mul",
    "div": "Div",
    "max": "Max",
    "min": "Min",
    "and": "And",
    "or": "Or",
    "add_relu": "AddRelu",
    "sub_relu": "SubRelu",
    "add_scalar": "Adds",
    "sub_scalar": "Subs",
    "mul_scalar": "Muls",
    "max_scalar": "Maxs",
    "min_scalar": "Mins",
    "leakyrelu": "LeakyRelu",
    "exp": "Exp",
    "log": "Ln",
    "sqrt": "Sqrt",
    "rsqrt": "Rsqrt",
    "rcp": "Reciprocal",
    "abs": "Abs",
    "relu": "Relu",
    "not": "Not",
    "axpy": "Axpy",
    "fma": "MulAddDst",
    "mul_add": "FusedMulAdd",
    "mul_add_relu": "MulAddRelu",
}
_C_TYPE_NAMES = {dtypes.float16: "half", dtypes.float32: "float"}
_PARAMS: dict[int, Any] = {1: BrcbRepeatParams, 2: UnaryRepeatParams, 3: BinaryRepeatParams}

Execute = Callable[[Call, list[Pointer], object, Extent], None]  # pointers, scalar and lanes


def _define(name: str, pointers: str, has_value: bool, execute: Execute) -> None:
    """The form with a count, its `_sync` variant, and the form with repeats and strides."""
    names = pointers.split()
    kind = _PARAMS[len(names)]

    def body(call: Call, *args: Any) -> None:
        operands = local(call, **dict(zip(names, args, strict=False)))
        count, *steps = args[len(names) + has_value :]
        extent: Extent
        if steps:
            repeats = number(call, "repeat", count, MAX_REPEATS)
            high, low = divmod(call.core.extension(SpecialRegisters).vector_mask, 2**64)
            extent = Repeats((low, high), repeats, strides(call, kind(*steps), kind))
        else:
            extent = integer(count, f"{call.name}'s count", 0)
            reset_vector_mask(call)  # The count passes through the mask register.
        execute(call, operands, args[len(names)] if has_value else None, extent)

    head = f"{pointers} value" if has_value else pointers
    steps = " ".join(f"{each}_{step}_stride" for step in ("block", "repeat") for each in names)
    OVERLOADS.add(name, f"{head} count", body, on_a2_a3, sync=True)
    OVERLOADS.add(name, f"{head} repeat {steps}", body, on_a2_a3)


def _compute(name: str, call: Call, pointers: list[Pointer], value: object, extent: Extent) -> None:
    elementwise.INSTRUCTIONS[name](call, pointers[0], pointers[1:], value, extent, auto_sync=False)


def _duplicate(call: Call, pointers: list[Pointer], value: object, extent: Extent) -> None:
    elementwise.duplicate(call, pointers[0], value, extent, auto_sync=False)


def _converter(source: DataType, target: DataType, mode: RoundMode) -> Execute:
    def convert(call: Call, pointers: list[Pointer], value: object, extent: Extent) -> None:
        dst, src = pointers
        if (src.dtype, dst.dtype) != (source, target):
            raise UsageError(
                f"{call.name} converts {source} to {target}, not {src.dtype} to {dst.dtype}"
            )
        casts.cast(call, dst, src, mode, extent, auto_sync=False)

    return convert


@OVERLOADS.define("asc_set_deq_scale", chips=on_a2_a3)
def _set_deq_scale(call: Call, scale: float) -> None:
    call.core.extension(casts.DeqScale).set(call, scale)


def _define_all() -> None:
    _define("asc_duplicate", "dst", True, _duplicate)
    for name, row in _INSTRUCTIONS.items():
        inputs = elementwise.INSTRUCTIONS[row].inputs
        pointers = "dst src0 src1" if "b" in inputs else "dst src"
        _define(f"asc_{name}", pointers, "s" in inputs, partial(_compute, row))
    for pair, modes in casts.CASTS.items():
        stem = "2".join(_C_TYPE_NAMES.get(dtype, dtype.name) for dtype in pair)
        if pair == (dtypes.int32, dtypes.float16):
            stem, modes = f"deq_{stem}", (RoundMode.CAST_NONE,)
        for mode in modes:
            suffix = "" if mode is RoundMode.CAST_NONE else f"_{casts.ROUNDINGS[mode].value}"
            _define(f"asc_{stem}{suffix}", "dst src", False, _converter(*pair, mode))


_define_all()
