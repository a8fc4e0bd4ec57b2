"""The normalisations whose shapes come from a tiling: RmsNorm, and LayerNorm and its like."""

from functools import partial

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalTensor
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.norms.statistics import (
    Floats,
    as_type,
    load,
    moments,
    require_rows,
    require_tiling,
    store,
    use_tiled_scratch,
)
from hcclsim._device.library.high_level.norms.tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from hcclsim._device.library.high_level.operation import Scratch, Work, cost_of, high_level
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

BASIC_ROWS, BASIC_COLUMNS, LONGEST_ROW = 8, 64, 2040
_TYPES = Types("f16 f32")
_RMS_COST, _COST = cost_of(6), cost_of(12)
_norm = partial(high_level, types=_TYPES, cost=_COST)


def is_basic_shape(rows: int, columns: int) -> bool:
    return not (rows % BASIC_ROWS or columns % BASIC_COLUMNS) and columns <= LONGEST_ROW


def _require_basic_shape(constraints: Constraints, rows: int, columns: int) -> None:
    constraints.require(
        is_basic_shape(rows, columns),
        f"isBasicBlock is set for {rows} rows of {columns} elements",
        "it needs a multiple of 8 rows, whose length is a multiple of 64 below 2048",
    )


def _checked_type(call: Call, *tensors: Pointer) -> DataType:
    dtype = require_same_type(call, *tensors)
    _TYPES.require(call, dtype)
    return dtype


def _row_count(call: Call, by_shape: int, in_loops: int, row_length: int) -> int:
    """The 950 goes by the tiling's shape, and the A2 and A3 by its loop counts."""
    return by_shape if on_950(call.core.chip) else in_loops // max(row_length, 1)


def _use_three_arrays(
    work: Work,
    scratch: LocalTensor | None,
    tiling: LayerNormTiling | DeepNormTiling | GroupNormTiling,
    src: Pointer,
    count: int,
    is_reuse_source: bool,
) -> None:
    """Use the scratch for three arrays of floats. A reused source of floats serves as one."""
    reuses = is_reuse_source and src.dtype is dtypes.float32
    last = tiling.second_tmp_start_pos if reuses else tiling.third_tmp_start_pos
    use_tiled_scratch(work, scratch, last + tiling.one_tmp_size)
    if reuses:
        work.spoil_source(src, count)


@high_level(
    "RmsNorm", cpp=Cpp("typename T, bool is_basic_block = false"), types=_TYPES, cost=_RMS_COST
)
def rms_norm(
    call: Call,
    dst: Local,
    src: Local,
    gamma: Local,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    tiling: RmsNormTiling,
    *,
    is_basic_block: bool = False,
) -> None:
    """Each row, divided by the root of its mean square plus `epsilon`, and times `gamma`."""
    dtype = _checked_type(call, dst, src, gamma)
    columns, used = tiling.h_length, tiling.original_h_length
    in_loops = tiling.loop_round * tiling.main_bsh_length + tiling.tail_bs_length * columns
    rows = _row_count(call, tiling.b_length * tiling.s_length, in_loops, columns)
    constraints = Constraints(call)
    require_tiling(constraints, "GetRmsNormTilingInfo", rows, used, tiling.reciprocal_of_h_length)
    require_rows(constraints, columns, used, dtype)
    if is_basic_block:
        _require_basic_shape(constraints, rows, columns)
    if constraints.are_broken:
        return
    constraints.require_apart(dst, rows * columns, gamma, columns)
    work = Work(call, _RMS_COST, dtypes.float32, rows * columns)
    x = load(work, src, columns, rows)
    mean_square = (x * x)[:, :used].row_sums() * tiling.reciprocal_of_h_length
    y = x * (mean_square + as_type(epsilon, dtype)).inverse_root() * load(work, gamma, columns)
    copies = 1 if dtype is dtypes.float32 else 2
    floats = tiling.main_bs_length_align + copies * tiling.main_bsh_length
    use_tiled_scratch(work, shared_tmp_buffer, floats)
    store(work, dst, y)


def _rows_of(
    constraints: Constraints,
    tiling: LayerNormTiling | DeepNormTiling,
    dtype: DataType,
    tiling_function: str,
) -> int:
    in_loops = tiling.loop_round * tiling.input_round_size + tiling.input_tail_size
    by_shape = tiling.b_length * tiling.s_length
    rows = _row_count(constraints.call, by_shape, in_loops, tiling.h_length)
    require_tiling(
        constraints, tiling_function, rows, tiling.original_h_length, tiling.last_dim_value_back
    )
    require_rows(constraints, tiling.h_length, tiling.original_h_length, dtype)
    return rows


def _layer_normalised(
    work: Work,
    x: Floats,
    gamma: Pointer,
    beta: Pointer,
    epsilon: float,
    tiling: LayerNormTiling | DeepNormTiling,
) -> tuple[Floats, Floats, Floats]:
    mean, variance = moments(x[:, : tiling.original_h_length], tiling.last_dim_value_back)
    standard = (x - mean) * (variance + as_type(epsilon, gamma.dtype)).inverse_root()
    y = standard * load(work, gamma, tiling.h_length) + load(work, beta, tiling.h_length)
    return y, mean, variance


def _store_all(work: Work, targets: tuple[Pointer, ...], results: tuple[Floats, ...]) -> None:
    for target, result in zip(targets, results, strict=True):
        store(work, target, result)


@_norm("LayerNorm", cpp=Cpp("typename T, bool is_reuse_source = false"))
def layer_norm(
    call: Call,
    output: Local,
    output_mean: Local,
    output_variance: Local,
    input_x: Local,
    gamma: Local,
    beta: Local,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    tiling: LayerNormTiling,
    *,
    is_reuse_source: bool = False,
) -> None:
    """Give each row a mean of 0 and a variance of 1, and then apply `gamma` and `beta`."""
    targets = output, output_mean, output_variance
    dtype, constraints = _checked_type(call, *targets, input_x, gamma, beta), Constraints(call)
    rows = _rows_of(constraints, tiling, dtype, "GetLayerNormNDTilingInfo")
    if constraints.are_broken:
        return
    count = rows * tiling.h_length
    for statistic in output_mean, output_variance:
        constraints.require_apart(statistic, rows, input_x, count)
    work = Work(call, _COST, dtypes.float32, count)
    x = load(work, input_x, tiling.h_length, rows)
    results = _layer_normalised(work, x, gamma, beta, epsilon, tiling)
    _use_three_arrays(work, shared_tmp_buffer, tiling, input_x, count, is_reuse_source)
    _store_all(work, targets, results)


@_norm("DeepNorm", cpp=Cpp("typename T, bool is_reuse_src = false, bool is_basic_block = false"))
def deep_norm(
    call: Call,
    dst: Local,
    mean: Local,
    rstd: Local,
    src: Local,
    gx: Local,
    beta: Local,
    gamma: Local,
    shared_tmp_buffer: Scratch,
    alpha: float,
    epsilon: float,
    tiling: DeepNormTiling,
    *,
    is_reuse_src: bool = False,
    is_basic_block: bool = False,
) -> None:
    """LayerNorm of `alpha * src + gx`. Despite its name, `rstd` gets the variance."""
    targets = dst, mean, rstd
    dtype, constraints = _checked_type(call, *targets, src, gx, beta, gamma), Constraints(call)
    rows, columns = _rows_of(constraints, tiling, dtype, "GetDeepNormTilingInfo"), tiling.h_length
    constraints.require(columns <= LONGEST_ROW, f"rows have {columns} elements", "the most is 2040")
    if is_basic_block:
        _require_basic_shape(constraints, rows, tiling.original_h_length)
    if constraints.are_broken:
        return
    count = rows * columns
    if not is_reuse_src:
        constraints.require_apart(dst, count, src, count, "warning")
    work = Work(call, _COST, dtypes.float32, count)
    x = load(work, src, columns, rows) * as_type(alpha, dtype) + load(work, gx, columns, rows)
    results = _layer_normalised(work, x, gamma, beta, epsilon, tiling)
    _use_three_arrays(work, shared_tmp_buffer, tiling, src, count, is_reuse_src)
    _store_all(work, targets, results)


@_norm(
    "BatchNorm", cpp=Cpp("typename T, bool is_reuse_source = false, bool is_basic_block = false")
)
def batch_norm(
    call: Call,
    output: Local,
    output_mean: Local,
    output_variance: Local,
    input_x: Local,
    gamma: Local,
    beta: Local,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    tiling: BatchNormTiling,
    *,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
) -> None:
    """Normalise each column of [B, S * H] over B. `gamma` and `beta` have an element for each B."""
    targets = output, output_mean, output_variance
    dtype, constraints = _checked_type(call, *targets, input_x, gamma, beta), Constraints(call)
    rows, columns = tiling.original_b_length, tiling.mean_var_size
    require_tiling(constraints, "GetBatchNormNDTilingInfo", rows, columns)
    constraints.require_whole_blocks("S * H", columns, dtype)
    if is_basic_block:
        _require_basic_shape(constraints, rows, columns)
    if constraints.are_broken:
        return
    work = Work(call, _COST, dtypes.float32, rows * columns)
    x = load(work, input_x, columns, rows).transpose()
    mean, variance = moments(x, tiling.first_dim_value_back)
    standard = (x - mean) * (variance + as_type(epsilon, dtype)).inverse_root()
    y = standard * load(work, gamma, rows) + load(work, beta, rows)
    use_tiled_scratch(work, shared_tmp_buffer, tiling.third_tmp_start_pos + tiling.one_tmp_size)
    _store_all(work, targets, (y.transpose(), mean, variance))


@_norm("GroupNorm", cpp=Cpp("typename T, bool is_reuse_source = false"))
def group_norm(
    call: Call,
    output: Local,
    output_mean: Local,
    output_variance: Local,
    input_x: Local,
    gamma: Local,
    beta: Local,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    tiling: GroupNormTiling,
    *,
    is_reuse_source: bool = False,
) -> None:
    """Normalise each group of channels of [N, C, H * W], whose planes are padded to blocks."""
    targets = output, output_mean, output_variance
    dtype, constraints = _checked_type(call, *targets, input_x, gamma, beta), Constraints(call)
    batches, groups, members, plane = tiling.n, tiling.g, tiling.d, tiling.hw_align_size
    require_tiling(constraints, "GetGroupNormNDTilingInfo", batches, groups, members, tiling.hw)
    require_rows(constraints, plane, tiling.hw, dtype)
    constraints.require(
        groups * members == tiling.c,
        f"{tiling.c} channels are not {groups} equal groups",
        "groupNum must divide C",
    )
    if constraints.are_broken:
        return
    count = batches * tiling.c * plane
    work = Work(call, _COST, dtypes.float32, count)
    x = load(work, input_x, count).reshape(batches, groups, members, plane)
    mean, variance = moments(x[..., : tiling.hw].reshape(batches, groups, 1, -1), tiling.factor)
    standard = (x - mean) * (variance + as_type(epsilon, dtype)).inverse_root()
    scale, shift = (
        load(work, each, tiling.c).reshape(groups, members, 1) for each in (gamma, beta)
    )
    y = standard * scale + shift
    _use_three_arrays(work, shared_tmp_buffer, tiling, input_x, count, is_reuse_source)
    _store_all(work, targets, (y, mean, variance))
