"""Element-wise arithmetic and logic, with one table row for each instruction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._device.isa.numerics import arithmetic as lane
from hcclsim._device.isa.numerics.arithmetic import Arithmetic, bits_of
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.vector.execution import (
    Extent,
    Repeats,
    Types,
    issue,
    locate,
    map_lanes,
    require_apart,
    require_same_type,
)
from hcclsim._device.isa.vector.operands import Lanes, Stride
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, merged_tags


@dataclass(frozen=True)
class ElementwiseRow:
    formula: Arithmetic
    # The formula's inputs: a and b are sources, s is the scalar, and d the destination.
    inputs: str
    types: Types
    then: Arithmetic | None = None  # applied to the result
    widens: bool = False  # Half sources may go with a float destination.

    def __call__(
        self,
        call: Call,
        dst: Pointer,
        sources: Sequence[Pointer],
        scalar: object,
        extent: Extent,
        auto_sync: bool = True,
    ) -> None:
        dtype = dst.dtype
        given = require_same_type(call, *sources)
        if not (self.widens and (given, dtype) == (dtypes.float16, dtypes.float32)):
            require_same_type(call, dst, *sources)
        self.types.require(call, dtype)
        control = call.core.extension(ControlRegister).value
        values: dict[str, Array] = {}
        if "s" in self.inputs:
            values["s"] = dtypes.scalar(scalar, given, f"{call.name}'s scalar")

        def compute(*operands: Lanes) -> Lanes:
            values.update(zip(names, (each.values for each in operands), strict=True))
            inputs = (values[name].astype(dtype.numpy, copy=False) for name in self.inputs)
            result = self.formula(dtype, *inputs, control=control)
            if self.formula is lane.DIV and not dtype.is_float:
                operands += (_undefined_quotients(call, values["b"]),)
            tags = merged_tags(each.tags for each in operands)
            return Lanes(self.then(dtype, result) if self.then else result, tags)

        target, *located = locate(call, extent, dst, *sources)
        names = "ab"[: len(located)] + ("d" if "d" in self.inputs else "")
        map_lanes(call, compute, target, [*located, target][: len(names)], auto_sync)


def _undefined_quotients(call: Call, divisors: Array) -> Lanes:
    if divisors.all():
        return Lanes(divisors)
    origin = PoisonOrigin("an integer divided by zero", "check the divisor", call.source)
    return Lanes(divisors, (divisors == 0) * np.uint8(call.core.kernel_run.poison.tag(origin)))


_AND = Arithmetic(np.bitwise_and, overflows=False)
_OR = Arithmetic(np.bitwise_or, overflows=False)
_NOT = Arithmetic(lambda a: (~bits_of(a)).view(a.dtype), overflows=False)

_FLOATS = Types("h f")
_NUMBERS = Types("int16 int32 h f", "int bf")
_FACTORS = Types("int16 int32 h f", "int16+ bf")
_BITS = Types("int16 uint16", "int")

INSTRUCTIONS = {
    "Add": ElementwiseRow(lane.ADD, "ab", _NUMBERS),
    "Sub": ElementwiseRow(lane.SUB, "ab", _NUMBERS),
    "Mul": ElementwiseRow(lane.MUL, "ab", _FACTORS),
    "Div": ElementwiseRow(lane.DIV, "ab", Types("h f", "int16+")),
    "Max": ElementwiseRow(lane.MAX, "ab", _NUMBERS),
    "Min": ElementwiseRow(lane.MIN, "ab", _NUMBERS),
    "And": ElementwiseRow(_AND, "ab", _BITS),
    "Or": ElementwiseRow(_OR, "ab", _BITS),
    "AddRelu": ElementwiseRow(lane.ADD, "ab", Types("int16 h f", "b64"), then=lane.RELU),
    "SubRelu": ElementwiseRow(lane.SUB, "ab", Types("int16 h f", "b64"), then=lane.RELU),
    "Adds": ElementwiseRow(lane.ADD, "as", _NUMBERS),
    "Subs": ElementwiseRow(lane.SUB, "as", _NUMBERS),
    "Muls": ElementwiseRow(lane.MUL, "as", _FACTORS),
    "Maxs": ElementwiseRow(lane.MAX, "as", _NUMBERS),
    "Mins": ElementwiseRow(lane.MIN, "as", _NUMBERS),
    "LeakyRelu": ElementwiseRow(lane.LEAKY_RELU, "as", _FLOATS),
    "Exp": ElementwiseRow(lane.EXP, "a", _FLOATS),
    "Ln": ElementwiseRow(lane.LN, "a", _FLOATS),
    "Sqrt": ElementwiseRow(lane.SQRT, "a", _FLOATS),
    "Rsqrt": ElementwiseRow(lane.RSQRT, "a", _FLOATS),
    "Reciprocal": ElementwiseRow(lane.RECIPROCAL, "a", _FLOATS),
    "Abs": ElementwiseRow(lane.ABS, "a", Types("h f", "int8 int16 int32 int64")),
    "Relu": ElementwiseRow(lane.RELU, "a", Types("int32 h f", "int64")),
    "Not": ElementwiseRow(_NOT, "a", Types("int16 uint16", "int h f")),
    "Axpy": ElementwiseRow(lane.MULTIPLY_ADD, "asd", Types("h f", "bf b64"), widens=True),
    "MulAddDst": ElementwiseRow(lane.MULTIPLY_ADD, "abd", Types("h f", "b64"), widens=True),
    "FusedMulAdd": ElementwiseRow(lane.MULTIPLY_ADD, "adb", Types("h f", "bf b64")),
    "MulAddRelu": ElementwiseRow(lane.MULTIPLY_ADD, "adb", Types("h f", "b64"), then=lane.RELU),
}

_FILLS = Types("int16 uint16 int32 uint32 h bf f", "int bool_ fp8_e4m3fn fp8_e5m2 fp8_e8m0")


def duplicate(
    call: Call, dst: Pointer, scalar: object, extent: Extent, auto_sync: bool = True
) -> None:
    _FILLS.require(call, dst.dtype)
    value = dtypes.scalar(scalar, dst.dtype, f"{call.name}'s scalar")
    [target] = locate(call, extent, dst)
    map_lanes(call, lambda: Lanes(np.full(target.shape, value)), target, [], auto_sync)


def broadcast_blocks(call: Call, dst: Pointer, src: Pointer, repeats: int, stride: Stride) -> None:
    """Each repeat takes 8 elements, and fills a 32-byte block with each."""
    dtype = require_same_type(call, dst, src)
    _FILLS.require(call, dtype)
    per_block = DATA_BLOCK // dtype.sizeof()
    [target] = locate(call, Repeats(8 * per_block, repeats, (stride,)), dst)
    [source] = locate(call, 8 * repeats, src)
    if op := issue(call, target):
        require_apart(call, target, source)
        values, tags = source.load(op)
        tags = None if tags is None else tags.repeat(per_block).reshape(target.shape)
        target.store(op, Lanes(values.repeat(per_block).reshape(target.shape), tags))
