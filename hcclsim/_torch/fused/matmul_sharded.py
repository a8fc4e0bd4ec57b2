"""The matmuls of sequence parallelism: one gathers its rows first, and one scatters them after."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._job.group import Group
from hcclsim._torch.communicators import for_fused_call
from hcclsim._torch.fused.checks import (
    HALVES,
    check_absent,
    check_choice,
    check_dimensions,
    check_operands,
    check_tensor,
    check_type,
    check_world_size,
    required,
)
from hcclsim._torch.fused.limits import Limits
from hcclsim._torch.fused.quantisation import product, scale_values
from hcclsim._torch.fused.tensors import npu_operator

# The 950's operators also take 64 ranks, but torch_npu refuses that many.
_RANKS = {"A2": (2, 4, 8), "A3": (2, 4, 8, 16, 32), "950": (2, 4, 8, 16, 32)}
_COMM_MODES = {"A2": ("ai_cpu", "aiv"), "A3": ("ai_cpu", "aiv"), "950": ("ai_cpu", "ccu")}
_K = range(256, 65535)


@npu_operator
def npu_all_gather_base_mm(
    x1: Array,
    x2: Array,
    hcom: str,
    world_size: int,
    *,
    bias: Array | None = None,
    x1_scale: Array | None = None,
    x2_scale: Array | None = None,
    gather_index: int = 0,
    gather_output: bool = True,
    comm_turn: int = 0,
    output_dtype: torch.dtype | None = None,
    comm_mode: str | None = None,
) -> tuple[Array, Array]:
    """All ranks' rows of `x1` times `x2`, and those rows if `gather_output` is set."""
    check_choice("gather_index", gather_index, 0)
    check_choice("comm_turn", comm_turn, 0)
    matmul = _Matmul("x1", x1, x2, bias, x1_scale, x2_scale, output_dtype, comm_mode or "ai_cpu")
    limits = Limits("npu_all_gather_base_mm")
    group = matmul.join(limits, hcom, world_size, {"x1_scale": x1_scale is not None})
    if comm_mode == "aiv" and not gather_output:
        limits.report("needs gather_output=True with comm_mode 'aiv'")
    rows = np.concatenate(group.all_gather(x1))
    row_scales = None if x1_scale is None else np.concatenate(group.all_gather(x1_scale))
    return matmul.multiply(rows, row_scales), rows if gather_output else np.empty(0, x1.dtype)


@npu_operator
def npu_mm_reduce_scatter_base(
    input: Array,
    x2: Array,
    hcom: str,
    world_size: int,
    *,
    reduce_op: str = "sum",
    bias: Array | None = None,
    x1_scale: Array | None = None,
    x2_scale: Array | None = None,
    comm_turn: int = 0,
    output_dtype: torch.dtype | None = None,
    comm_mode: str | None = None,
) -> Array:
    """This rank's share of the rows of `input @ x2`, summed over the ranks."""
    check_choice("reduce_op", reduce_op, "sum")
    check_choice("comm_turn", comm_turn, 0)
    mode = comm_mode or "ai_cpu"
    matmul = _Matmul("input", input, x2, bias, x1_scale, x2_scale, output_dtype, mode)
    group = matmul.join(Limits("npu_mm_reduce_scatter_base"), hcom, world_size, {})
    if len(input) % world_size:
        raise UsageError(f"world_size {world_size} must divide the {len(input)} rows of input")
    share = group.reduce_scatter(matmul.multiply(input, x1_scale))
    return share.reshape(len(input) // world_size, x2.shape[1])


@dataclass
class _Matmul:
    """The arguments that both calls have."""

    x1_name: str
    x1: Array
    x2: Array
    bias: Array | None
    x1_scale: Array | None
    x2_scale: Array | None
    output_dtype: torch.dtype | None
    comm_mode: str

    def __post_init__(self) -> None:
        check_choice("comm_mode", self.comm_mode, "ai_cpu", "aiv", "ccu")
        check_choice("output_dtype", self.output_dtype, None, torch.float16, torch.bfloat16)
        check_dimensions(self.x1_name, self.x1, 2)
        check_operands(self.x1_name, self.x1, self.x2)
        check_type("x2", self.x2, [self.x1.dtype.name])
        m, n = len(self.x1), self.x2.shape[1]
        if self.x1.dtype == np.int8:
            scale = required("x2_scale", self.x2_scale, "when the matrices are int8")
            check_tensor("x2_scale", scale, ["float32", "int64"], (1, n))
            check_tensor("x1_scale", self.x1_scale, ["float32"], (m, 1))
            check_tensor("bias", self.bias, HALVES, (n,))
            if self._has_bias:  # The pages disagree on whether it is scaled.
                raise UsageError("hcclsim does not model a bias other than zero with int8")
        else:
            when = "unless the matrices are int8"
            check_absent(when, x1_scale=self.x1_scale, x2_scale=self.x2_scale)
            check_tensor("bias", self.bias, [self.x1.dtype.name], (n,))
        if self.output_dtype not in (None, getattr(torch, self._output_type.name)):
            raise UsageError(
                f"the result is {self._output_type.name}, since torch_npu heeds output_dtype only "
                "with a float32 x2_scale; leave output_dtype out"
            )

    @property
    def _has_bias(self) -> bool:
        return self.bias is not None and bool(self.bias.any())

    @property
    def _output_type(self) -> np.dtype[Any]:
        if self.x2_scale is None:
            return self.x1.dtype
        is_half = self.x2_scale.dtype == np.int64 or self.output_dtype == torch.float16
        return (dtypes.float16 if is_half else dtypes.bfloat16).numpy

    def join(self, limits: Limits, hcom: str, world_size: int, terms: dict[str, Any]) -> Group:
        """Find the group, and check that the chip can run this call on it."""
        group = for_fused_call(limits.call, hcom, {"comm_mode": self.comm_mode} | terms)
        check_world_size("world_size", world_size, group)
        limits.check_ranks(group, _RANKS[limits.chip])
        must_share = limits.chip == "A2" and self.comm_mode == "ai_cpu"
        limits.check_group_use("matmul", group, must_share)
        limits.check_size("k", len(self.x2), _K)
        if self.x1.dtype == np.int8:
            if limits.chip == "950":
                limits.report("takes no int8 matrices, which the A2 and the A3 do")
            elif self.comm_mode != "aiv":
                limits.report("needs comm_mode='aiv' for int8 matrices")
        if self.comm_mode not in _COMM_MODES[limits.chip]:
            limits.report(f"has no comm_mode {self.comm_mode!r}")
        if limits.chip != "950":
            if self._has_bias:
                limits.report("takes no bias other than zero; add it to the result")
            if not (self.x1.size and self.x2.size):
                limits.report("takes no empty matrix")
        return group

    def multiply(self, rows: Array, row_scales: Array | None) -> Array:
        result = product(rows, self.x2, self.bias)
        if self.x2_scale is not None:
            result *= scale_values(self.x2_scale)
        if row_scales is not None:
            result *= row_scales
        return result.astype(self._output_type)
