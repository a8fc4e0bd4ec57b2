"""Element-wise vector calls on local tensors, in three families of signature."""

from collections.abc import Callable
from typing import TypeVar

from hcclsim._device.isa.vector.elementwise import INSTRUCTIONS
from hcclsim._device.machine.call import Call
from hcclsim.asc._tensors import LocalTensor
from hcclsim.asc._vector_forms import BinaryRepeatParams, Mask, UnaryRepeatParams, extent, local

F = TypeVar("F", bound=Callable[..., None])


def _named(function: F, name: str, vendor_name: str, meaning: str) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"{vendor_name}: dst = {meaning}.\n\nIt takes `count` elements, or the lanes that `mask`, "
        "`repeat_times` and `repeat_params` give."
    )
    return function


def _unary(name: str, vendor_name: str, meaning: str) -> Callable[..., None]:
    instruction = INSTRUCTIONS[vendor_name]

    def function(
        dst: LocalTensor,
        src: LocalTensor,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: UnaryRepeatParams | None = None,
        *,
        mask: Mask | None = None,
    ) -> None:
        call = Call.begin(vendor_name)
        target, *sources = local(call, dst=dst, src=src)
        lanes = extent(call, count, mask, repeat_times, repeat_params, UnaryRepeatParams)
        instruction(call, target, sources, None, lanes)

    return _named(function, name, vendor_name, meaning)


def _with_scalar(name: str, vendor_name: str, meaning: str) -> Callable[..., None]:
    instruction = INSTRUCTIONS[vendor_name]

    def function(
        dst: LocalTensor,
        src: LocalTensor,
        scalar: float,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: UnaryRepeatParams | None = None,
        *,
        mask: Mask | None = None,
    ) -> None:
        call = Call.begin(vendor_name)
        target, *sources = local(call, dst=dst, src=src)
        lanes = extent(call, count, mask, repeat_times, repeat_params, UnaryRepeatParams)
        instruction(call, target, sources, scalar, lanes)

    return _named(function, name, vendor_name, meaning)


def _binary(name: str, vendor_name: str, meaning: str) -> Callable[..., None]:
    instruction = INSTRUCTIONS[vendor_name]

    def function(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: Mask | None = None,
        repeat_times: int | None = None,
        repeat_params: BinaryRepeatParams | None = None,
        *,
        mask: Mask | None = None,
    ) -> None:
        call = Call.begin(vendor_name)
        target, *sources = local(call, dst=dst, src0=src0, src1=src1)
        lanes = extent(call, count, mask, repeat_times, repeat_params, BinaryRepeatParams)
        instruction(call, target, sources, None, lanes)

    return _named(function, name, vendor_name, meaning)


add = _binary("add", "Add", "src0 + src1")
sub = _binary("sub", "Sub", "src0 - src1")
mul = _binary("mul", "Mul", "src0 * src1")
div = _binary("div", "Div", "src0 / src1")
max = _binary("max", "Max", "max(src0, src1)")
min = _binary("min", "Min", "min(src0, src1)")
bitwise_and = _binary("bitwise_and", "And", "src0 & src1")
bitwise_or = _binary("bitwise_or", "Or", "src0 | src1")
add_relu = _binary("add_relu", "AddRelu", "max(src0 + src1, 0)")
sub_relu = _binary("sub_relu", "SubRelu", "max(src0 - src1, 0)")
mul_add_dst = _binary("mul_add_dst", "MulAddDst", "src0 * src1 + dst")
fused_mul_add = _binary("fused_mul_add", "FusedMulAdd", "src0 * dst + src1")
mul_add_relu = _binary("mul_add_relu", "MulAddRelu", "max(src0 * dst + src1, 0)")

adds = _with_scalar("adds", "Adds", "src + scalar")
muls = _with_scalar("muls", "Muls", "src * scalar")
maxs = _with_scalar("maxs", "Maxs", "max(src, scalar)")
mins = _with_scalar("mins", "Mins", "min(src, scalar)")
leaky_relu = _with_scalar("leaky_relu", "LeakyRelu", "src if src > 0 else src * scalar")
axpy = _with_scalar("axpy", "Axpy", "src * scalar + dst")

exp = _unary("exp", "Exp", "e ** src")
ln = _unary("ln", "Ln", "ln(src)")
sqrt = _unary("sqrt", "Sqrt", "sqrt(src)")
rsqrt = _unary("rsqrt", "Rsqrt", "1 / sqrt(src)")
reciprocal = _unary("reciprocal", "Reciprocal", "1 / src")
abs = _unary("abs", "Abs", "|src|")
relu = _unary("relu", "Relu", "max(src, 0)")
bitwise_not = _unary("bitwise_not", "Not", "~src")
