"""Welford's method, for the mean and variance of a row that is too long for UB."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU, LocalTensor, pointer_of
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import rearranged
from hcclsim._device.library.high_level.norms.statistics import Floats, load, require_floats, store
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
    sized_tensor,
)
from hcclsim._device.library.high_level.parameters import LocalFloats
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_BLOCK, HALF_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.timing.costs import REPEAT_BYTES

_TYPES = Types("f16 f32", "bf16")
_COST = cost_of(7)
_AGGREGATE = CppStruct(is_aggregate=True)


@dataclass(frozen=True)
class WelfordUpdateConfig:
    """WelfordUpdateConfig. With `is_inplace`, the lanes that are not updated are copied."""

    is_inplace: bool = False


@dataclass
class WelfordUpdateParam:
    """WelfordUpdateParam. `n_rec` is one over the number of pieces so far, this one included."""

    rn_length: int = 0
    ab_length: int = 0
    ab_compute_length: int = 0
    n_rec: float = 0.0

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class WelfordFinalizeConfig:
    """WelfordFinalizeConfig. On the 950, `is_correction` picks `r_rec_with_correction`."""

    is_correction: bool = False


@dataclass
class WelfordFinalizePara:
    """WelfordFinalizePara: of `ab_length` lanes, the first have had `head_count` updates."""

    rn_length: int = 0
    ab_length: int = 0
    head_count: int = 0
    head_count_length: int = 0
    tail_count: int = 0
    tail_count_length: int = 0
    ab_rec: float = 0.0
    r_rec: float = 0.0
    r_rec_with_correction: float = 0.0

    _cpp = _AGGREGATE


_UPDATE_CONFIG, _FINALIZE_CONFIG = WelfordUpdateConfig(), WelfordFinalizeConfig()


def welford_update_scratch(count: int, size: int, is_reuse_source: bool) -> ScratchSize:
    """On the A2 and A3, which work on at least one repeat of floats at a time."""
    for_floats = 1 if is_reuse_source else 2
    arrays = 3 if size == HALF_BYTES else for_floats
    return ScratchSize(
        arrays * REPEAT_BYTES * ceil_div(FLOAT_BYTES * count, REPEAT_BYTES), arrays * REPEAT_BYTES
    )


def welford_finalize_scratch(count: int) -> ScratchSize:
    """On the A2 and A3."""
    return ScratchSize(
        2 * REPEAT_BYTES + 2 * max(FLOAT_BYTES * count, REPEAT_BYTES), 4 * REPEAT_BYTES
    )


@high_level(
    "WelfordUpdate",
    cpp=Cpp(
        "typename T, typename U, bool is_reuse_source = false, "
        "const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG"
    ),
    types=_TYPES,
    cost=_COST,
)
def welford_update(
    call: Call,
    output_mean: LocalOfU,
    output_variance: LocalOfU,
    input_mean: LocalOfU,
    input_variance: LocalOfU,
    input_x: Local,
    shared_tmp_buffer: Scratch,
    para: WelfordUpdateParam,
    *,
    is_reuse_source: bool = False,
    config: WelfordUpdateConfig = _UPDATE_CONFIG,
) -> None:
    """Add a piece of the row to each lane's mean, and to its sum of squared differences."""
    _TYPES.require(call, input_x.dtype)
    require_floats(call, output_mean, output_variance, input_mean, input_variance)
    length, used = para.ab_length, para.ab_compute_length
    constraints = Constraints(call)
    constraints.require(para.rn_length == 1, f"rnLength is {para.rn_length}", "it must be 1")
    constraints.require_whole_blocks("abLength", length, input_x.dtype)
    constraints.require(
        0 < used <= length, f"abComputeLength is {used}", f"it is from 1 to abLength, {length}"
    )
    if constraints.are_broken:
        return
    work = Work(call, _COST, dtypes.float32, used)
    kept = length if config.is_inplace else used
    means, squares = load(work, input_mean, kept), load(work, input_variance, kept)
    x = load(work, input_x, used)
    difference = x - means[:, :used]
    new_means = means[:, :used] + difference * para.n_rec
    new_squares = squares[:, :used] + difference * (x - new_means)
    if not on_950(call.core.chip):
        size = welford_update_scratch(used, input_x.dtype.sizeof(), is_reuse_source)
        work.use_scratch(shared_tmp_buffer, size)
    if is_reuse_source and input_x.dtype is dtypes.float32:
        work.spoil_source(input_x, used)
    for output, old, new in (
        (output_mean, means, new_means),
        (output_variance, squares, new_squares),
    ):
        if kept > used:
            store(work, output, old)
        store(work, output, new)


def _lane_counts(constraints: Constraints, para: WelfordFinalizePara) -> Floats | None:
    """How many updates each lane has had. It is None if all have had `rn_length`."""
    head, tail = para.head_count_length, para.tail_count_length
    constraints.require(
        min(head, tail) >= 0 and head + tail == para.ab_length,
        f"headCountLength and tailCountLength are {head} and {tail}",
        f"they must add up to abLength, {para.ab_length}",
    )
    constraints.require(
        para.tail_count or not tail or on_950(constraints.call.core.chip),
        f"tailCount is 0, but its tailCountLength is {tail}",
        "on this chip, use the form with a tensor of counts",
    )
    if constraints.are_broken or not tail:
        return None
    is_head = np.arange(min(para.ab_length, 2**16)) < head  # No more would fit in UB.
    return Floats(Lanes(np.where(is_head, para.head_count, para.tail_count).astype(np.float32)))


@high_level(
    "WelfordFinalize",
    may_omit=["counts"],
    cpp=Cpp(
        "bool is_reuse_source = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG"
    ),
    kinds={"counts": Annotated[LocalTensor, sized_tensor("int32_t")]},
    cost=_COST,
)
def welford_finalize(
    call: Call,
    output_mean: LocalFloats,
    output_variance: LocalFloats,
    input_mean: LocalFloats,
    input_variance: LocalFloats,
    counts: LocalTensor | None,
    shared_tmp_buffer: Scratch,
    para: WelfordFinalizePara,
    *,
    is_reuse_source: bool = False,
    config: WelfordFinalizeConfig = _FINALIZE_CONFIG,
) -> None:
    """Merge the lanes that WelfordUpdate has left into one mean and one variance."""
    require_floats(call, output_mean, output_variance, input_mean, input_variance)
    if config.is_correction:
        call.require_chip(on_950, "WelfordFinalize with isCorrection")
    if counts is None or shared_tmp_buffer is None:  # Only its type says which of them was given.
        given = shared_tmp_buffer if counts is None else counts
        is_scratch = given is not None and given.dtype is dtypes.uint8
        counts, shared_tmp_buffer = (None, given) if is_scratch else (given, None)
    length, constraints, is_950 = para.ab_length, Constraints(call), on_950(call.core.chip)
    constraints.require(length > 0, f"abLength is {length}", "it must be at least 8")
    constraints.require_whole_blocks("abLength", length, dtypes.float32)
    weights = _lane_counts(constraints, para) if counts is None else None
    if constraints.are_broken:
        return
    work = Work(call, _COST, dtypes.float32, length)
    means, squares = load(work, input_mean, length), load(work, input_variance, length)
    if counts is not None:
        if counts.dtype is not dtypes.int32:
            raise UsageError(f"WelfordFinalize's counts must hold int32, not {counts.dtype}")
        weights = load(work, pointer_of(counts, "counts"), length)
    mean = (means * weights * para.r_rec if weights else means * para.ab_rec).row_sums()
    squares += (means - mean) * (means - mean) * (weights or para.rn_length)
    share = para.r_rec_with_correction if config.is_correction else para.r_rec
    variance = (squares * share).row_sums()
    if is_950:
        work.use_some_scratch(shared_tmp_buffer)
    else:
        work.use_scratch(shared_tmp_buffer, welford_finalize_scratch(length))
    zeros = 0 if is_950 else FLOATS_PER_BLOCK - 1  # The A2 and A3 clear the rest of the block.
    for output, result in (output_mean, mean), (output_variance, variance):
        work.write(output, rearranged(result.lanes, lambda each: np.pad(each[0], (0, zeros))))
