"""npu_mm_all_reduce_base: a matmul whose results are summed over the ranks."""

import math
import zlib
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._job.group import Group
from hcclsim._torch.communicators import for_fused_call
from hcclsim._torch.fused.checks import (
    check_absent,
    check_choice,
    check_dimensions,
    check_operands,
    check_tensor,
    check_type,
    refuse_unmodelled,
    required,
)
from hcclsim._torch.fused.limits import Limits
from hcclsim._torch.fused.quantisation import product, scale_values, to_int8, widened
from hcclsim._torch.fused.tensors import npu_operator

# torch_npu's page covers the A2. The 950's figures are from aclnnQuantMatmulAllReduceV4's page.
_RANKS = {"A2": (1, 2, 4, 8), "950": (1, 2, 4, 8, 16, 32, 64)}
_QUANTISED_AXIS = range(1, 65536)
_GROUP_SIZE_STEP = 32


@npu_operator
def npu_mm_all_reduce_base(
    x1: Array,
    x2: Array,
    hcom: str,
    *,
    reduce_op: str = "sum",
    bias: Array | None = None,
    antiquant_scale: Array | None = None,
    antiquant_offset: Array | None = None,
    x3: Array | None = None,
    dequant_scale: Array | None = None,
    pertoken_scale: Array | None = None,
    comm_quant_scale_1: Array | None = None,
    comm_quant_scale_2: Array | None = None,
    antiquant_group_size: int = 0,
    comm_turn: int = 0,
    group_sizes: list[int] | None = None,
    y_dtype: int | None = None,
    x1_dtype: int | None = None,
    x2_dtype: int | None = None,
    dequant_scale_dtype: int | None = None,
    pertoken_scale_dtype: int | None = None,
    comm_quant_mode: int = 0,
    comm_mode: str | None = None,
) -> Array:
    """The sum of `x1 @ x2 + bias + x3` over the ranks. Every rank adds its own bias and x3."""
    check_choice("reduce_op", reduce_op, "sum")
    check_choice("comm_turn", comm_turn, 0)
    check_choice("comm_mode", comm_mode, None, "ai_cpu", "ccu")
    refuse_unmodelled(
        "the 950's 8-bit and 4-bit floats",
        group_sizes=group_sizes or None,
        y_dtype=y_dtype,
        x1_dtype=x1_dtype,
        x2_dtype=x2_dtype,
        dequant_scale_dtype=dequant_scale_dtype,
        pertoken_scale_dtype=pertoken_scale_dtype,
        comm_quant_mode=comm_quant_mode or None,
    )
    check_dimensions("x1", x1, 2, 3)
    check_operands("x1", x1, x2)
    if x1.dtype == np.int8 or x2.dtype != np.int8:
        check_absent(
            "unless x2 alone is int8",
            antiquant_scale=antiquant_scale,
            antiquant_offset=antiquant_offset,
            antiquant_group_size=antiquant_group_size or None,
        )
    shape = *x1.shape[:-1], x2.shape[1]
    rows = x1.reshape(math.prod(shape[:-1]), len(x2))
    if x1.dtype == np.int8:
        partial = _quantised_product(rows, x2, bias, dequant_scale, pertoken_scale)
    else:
        check_absent(
            "unless x1 and x2 are both int8",
            dequant_scale=dequant_scale,
            pertoken_scale=pertoken_scale,
            comm_quant_scale_1=comm_quant_scale_1,
            comm_quant_scale_2=comm_quant_scale_2,
        )
        check_type("x2", x2, [x1.dtype.name, "int8"])
        check_tensor("bias", bias, [x1.dtype.name], shape[-1:])
        weight = x2
        if x2.dtype == np.int8:
            weight = _dequantised_weight(
                x2, x1, antiquant_scale, antiquant_offset, antiquant_group_size
            )
        partial = product(rows, weight, bias).astype(x1.dtype)
    check_tensor("x3", x3, [partial.dtype.name], shape)
    if x3 is not None:
        partial = (widened(partial) + widened(x3).reshape(partial.shape)).astype(partial.dtype)

    scales = _communication_scales(comm_quant_scale_1, comm_quant_scale_2, partial)
    terms: dict[str, Any] = {"comm_mode": comm_mode or "ai_cpu", "comm_quant_scales": "none"}
    if scales is not None:
        terms["comm_quant_scales"] = f"with checksum {zlib.crc32(scales.tobytes()):08x}"
        terms["output"] = f"{partial.dtype.name} {partial.shape}"
    limits = Limits("npu_mm_all_reduce_base")
    group = for_fused_call(limits.call, hcom, terms)
    _check_limits(limits, group, rows, x2, comm_mode)
    if scales is None:
        return group.all_reduce(partial).reshape(shape)
    return _all_reduce_in_int8(group, partial, *scales).reshape(shape)


def _dequantised_weight(
    x2: Array, x1: Array, scale: Array | None, offset: Array | None, size: int
) -> Array:
    """An int8 weight in the type of `x1`. Each `size` rows share a row of scales, or all do."""
    scale = required("antiquant_scale", scale, "when x2 alone is int8")
    k, n = x2.shape
    if size and size not in range(_GROUP_SIZE_STEP, k, _GROUP_SIZE_STEP):
        raise UsageError(
            f"antiquant_group_size must be 0, or a multiple of {_GROUP_SIZE_STEP} that is less "
            f"than k = {k}, not {size}"
        )
    shapes = [(ceil_div(k, size), n)] if size else [(1,), (n,), (1, n)]
    check_tensor("antiquant_scale", scale, [x1.dtype.name], *shapes)
    check_tensor("antiquant_offset", offset, [x1.dtype.name], scale.shape)

    def for_each_row(values: Array) -> Array:
        return widened(values).repeat(size, axis=0)[:k] if size else widened(values)

    shifted = widened(x2) if offset is None else widened(x2) + for_each_row(offset)
    weight: Array = (shifted * for_each_row(scale)).astype(x1.dtype)
    return weight


def _quantised_product(
    x1: Array, x2: Array, bias: Array | None, scale: Array | None, pertoken_scale: Array | None
) -> Array:
    m, n = len(x1), x2.shape[1]
    check_type("x2", x2, ["int8"])
    scale = required("dequant_scale", scale, "when x1 and x2 are int8")
    if pertoken_scale is None and scale.dtype == np.float32:
        raise UsageError(
            "a float32 dequant_scale needs a pertoken_scale; without one, pack it with "
            "torch_npu.npu_trans_quant_param"
        )
    types = ["int64", "uint64"] if pertoken_scale is None else ["float32"]
    check_tensor("dequant_scale", scale, [*types, "bfloat16"], (1,), (n,), (1, n))
    check_tensor("pertoken_scale", pertoken_scale, ["float32"], (m,))
    check_tensor("bias", bias, ["int32"], (n,))
    result: Array = product(x1, x2, bias) * scale_values(scale)
    if pertoken_scale is not None:
        result *= pertoken_scale[:, None]
    output_type = dtypes.bfloat16 if scale.dtype.name == "bfloat16" else dtypes.float16
    return result.astype(output_type.numpy)


def _communication_scales(first: Array | None, second: Array | None, output: Array) -> Array | None:
    """The two scales as the rows of one array, or None if the results travel as they are."""
    if first is None and second is None:
        return None
    first = required("comm_quant_scale_1", first, "with comm_quant_scale_2")
    second = required("comm_quant_scale_2", second, "with comm_quant_scale_1")
    n = output.shape[1]
    check_tensor("comm_quant_scale_1", first, [output.dtype.name], (n,), (1, n))
    check_tensor("comm_quant_scale_2", second, [output.dtype.name], first.shape)
    return widened(np.vstack([first, second]))


def _all_reduce_in_int8(group: Group, partial: Array, first: Array, second: Array) -> Array:
    """Each rank sums a share of the rows.

    The rows are quantised by the first scale on their way to that rank, and the sums by the second
    on their way back.
    """
    m, n = partial.shape
    padded = np.zeros((round_up(m, group.size), n), np.int8)
    padded[:m] = to_int8(widened(partial) / first)
    shares = group.all_to_all(padded).reshape(group.size, len(padded) // group.size, n)
    summed = to_int8(shares.sum(axis=0, dtype=np.float32) * (first / second))
    gathered = group.all_gather(summed).reshape(padded.shape)[:m]
    result: Array = (widened(gathered) * second).astype(partial.dtype)
    return result


def _check_limits(limits: Limits, group: Group, x1: Array, x2: Array, mode: str | None) -> None:
    if limits.chip in _RANKS:
        limits.check_ranks(group, _RANKS[limits.chip])
    else:
        limits.report("is not supported; use torch.matmul and dist.all_reduce")
    limits.check_group_use("matmul", group, must_share=limits.chip == "A2")
    is_quantised = x2.dtype == np.int8
    if mode == "ccu" and limits.chip != "950":
        limits.report("has no comm_mode 'ccu'")
    if not (x1.size and x2.size) and (is_quantised or limits.chip == "A2"):
        limits.report("takes no empty matrix")
    if is_quantised:
        limits.check_size("k", len(x2), _QUANTISED_AXIS)
        if x1.dtype != np.int8 or not x2.flags.f_contiguous:
            limits.check_size("n", x2.shape[1], _QUANTISED_AXIS)
