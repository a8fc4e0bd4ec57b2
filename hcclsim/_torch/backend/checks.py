"""What torch_npu and HCCL refuse: tensors, element types and reduce ops."""

from collections.abc import Sequence
from typing import Any

import torch

from hcclsim._data.usage import Refusal
from hcclsim._diagnostics.wording import series
from hcclsim._job.context import chip

_REDUCED = ["int8", "int16", "int32", "int64", "float16", "bfloat16", "float32"]
_WIDE = ["uint64", "float64"]
_MOVED = [*_REDUCED, *_WIDE, "bool", "uint8", "uint16", "uint32"]
_EIGHT_BIT_FLOATS = ["float8_e4m3fn", "float8_e5m2"]
_WITHOUT_PRODUCT = ("int16", "bfloat16")
# torch_npu converts these to int32 for an all_reduce or a reduce, but not for a reduce_scatter.
WIDENED = ("bool", "uint8")


def type_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def carrier_of(tensor: Any) -> str:
    """What carries this tensor, for a message that refuses something that real Gloo allows."""
    return "HCCL" if tensor.device.type == "npu" else "hcclsim's stand-in for Gloo"


def require(condition: object, message: str) -> None:
    if not condition:
        raise Refusal(message)


def check_tensors(call: str, tensors: Sequence[Any], is_copied: bool = False) -> None:
    """torch_npu copies the tensors of a list through a flat buffer, so those may be permuted."""
    for tensor in tensors:
        require(tensor.layout == torch.strided, f"{call} needs dense tensors, not {tensor.layout}")
        if tensor.device.type != "npu":
            continue
        known = _MOVED + _EIGHT_BIT_FLOATS if chip()._has.fp8_collectives else _MOVED
        if type_name(tensor) not in known:
            raise Refusal(
                f"HCCL on the {chip().name} cannot carry {tensor.dtype} in {call}; view the "
                "tensor as torch.uint8"
            )
        if not (_is_dense(tensor) if is_copied else _is_contiguous(tensor)):
            raise Refusal(
                f"tensors must be contiguous, but {call} is given one of shape "
                f"{list(tensor.shape)} and strides {list(tensor.stride())}; call contiguous() first"
            )


def _is_contiguous(tensor: Any) -> bool:
    formats = torch.contiguous_format, torch.channels_last, torch.channels_last_3d
    return any(tensor.is_contiguous(memory_format=each) for each in formats)


def _is_dense(tensor: Any) -> bool:
    axes = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    return bool(tensor.permute(axes).is_contiguous())


def check_reduction(call: str, tensor: Any, op: str) -> None:
    """`op` is the name of a ReduceOp. These limits are those of HCCL's reference pages."""
    name, dtype, has_wide = chip().name, type_name(tensor), chip()._has.wide_reductions
    known = list(_REDUCED)
    if has_wide:
        known += _WIDE
    if "reduce_scatter" not in call:
        known += WIDENED
    if dtype not in known:
        raise Refusal(
            f"HCCL on the {name} cannot reduce {tensor.dtype} in {call}; convert the tensor to "
            f"{series(known, 'or')}"
        )
    if op == "PRODUCT" and dtype in _WITHOUT_PRODUCT:
        raise Refusal(f"HCCL has no ReduceOp.PRODUCT for {tensor.dtype}; use a 32-bit type")
    needs_floats = op == "PREMUL_SUM" or (op == "AVG" and not has_wide)
    if needs_floats and not tensor.is_floating_point():
        raise Refusal(
            f"ReduceOp.{op} needs a floating-point tensor on the {name}, not {tensor.dtype}; use "
            "ReduceOp.SUM, and scale the result"
        )


def check_alike(call: str, tensors: Sequence[Any]) -> None:
    first, *others = tensors
    for other in others:
        if (other.dtype, other.device) != (first.dtype, first.device):
            raise Refusal(
                f"the tensors of {call} must share a dtype and a device, but one is {first.dtype} "
                f"on {first.device} and another is {other.dtype} on {other.device}"
            )


def split_sizes(call: str, tensor: Any, given: Sequence[int], ranks: int) -> list[int]:
    """The elements for each rank. `given` counts rows, and is empty for equal shares."""
    require(tensor.dim(), f"{call} needs tensors with at least one axis")
    rows = len(tensor)
    if not given:
        require(rows % ranks == 0, f"{call} cannot split {rows} rows equally over {ranks} ranks")
        return [tensor.numel() // ranks] * ranks
    if len(given) != ranks or sum(given) != rows or min(given) < 0:
        raise Refusal(
            f"{call} needs {ranks} split sizes that add up to the tensor's {rows} rows, not "
            f"{list(given)}"
        )
    return [size * (tensor.numel() // (rows or 1)) for size in given]
