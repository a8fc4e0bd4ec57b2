"""The three SoftmaxFlash calls, which extend a softmax with further columns."""

from typing import Annotated

import numpy as np

from hcclsim._data.dtypes import Array, float16, float32, uint8
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU, ShapedLocal
from hcclsim._device.library.high_level.operation import Scratch, cost_of, high_level
from hcclsim._device.library.high_level.sizes import (
    FLOAT_BYTES,
    FLOATS_PER_BLOCK,
    FLOATS_PER_REPEAT,
)
from hcclsim._device.library.high_level.softmax import tiling as tilings
from hcclsim._device.library.high_level.softmax.matrix import (
    ScratchPerRow,
    SoftmaxRows,
    SoftmaxShape,
    checked_types,
    require_basic_block,
    shape_of,
    with_config,
    with_tiling,
)
from hcclsim._device.library.high_level.softmax.parameters import (
    CONFIG,
    NO_SHAPE,
    IfUpdating,
    flags,
    if_updating,
    softmax_row,
    with_float_sums,
)
from hcclsim._device.library.high_level.softmax.plain import normalise
from hcclsim._device.library.high_level.softmax.structs import (
    SOFTMAX_DEFAULT_CFG,
    SoftmaxConfig,
    SoftmaxMode,
    SoftMaxParams,
    SoftMaxShapeInfo,
    SoftMaxTiling,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

# About how many simple instructions the vendor spends on each element.
_FLASH, _FLASH_V2, _FLASH_V3 = 10, 6, 11
_MEANS = 8  # SoftmaxFlashV3 takes this many of each row.
_MIN_V3_K = _MEANS * FLOATS_PER_REPEAT

_FLAGS = flags("is_update is_reuse_source is_basic_block is_data_format_nz")
_V2 = Cpp(f"typename T, {_FLAGS}, {CONFIG}")
_IfUpdatingOfU = Annotated[Pointer | None, if_updating("U")]


def _given(call: Call, *tensors: Pointer | None) -> list[Pointer]:
    present = [each for each in tensors if each]
    if len(present) < len(tensors):
        raise UsageError(f"{call.name} with isUpdate needs exp_max and the earlier statistics")
    return present


@with_float_sums(
    "SoftmaxFlash", Cpp(f"typename T, {flags('is_reuse_source is_basic_block')}"), _FLASH
)
def softmax_flash(
    call: Call,
    dst: Local,
    sum: Local,
    max: Local,
    src: ShapedLocal,
    exp_max: IfUpdating,
    in_sum: IfUpdating,
    in_max: IfUpdating,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    is_update: bool = False,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
) -> None:
    """SoftMax over these columns and earlier ones. `exp_max` rescales the earlier results."""
    shape = with_tiling(call, shape_of(call, src, shape_info), tiling)
    shape = shape._replace(rows=shape.m)
    if is_basic_block:
        require_basic_block(call, shape, dst.dtype)
    if not is_update:
        normalise(call, shape, dst, [sum, max], src.pointer, shared_tmp_buffer)
        return
    exp_max, in_sum, in_max = _given(call, exp_max, in_sum, in_max)
    sum_type = checked_types(call, [dst, src.pointer, exp_max], [sum, max, in_sum, in_max])
    matrix = SoftmaxRows(call, shape, _FLASH)
    values, old_maxima = matrix.read(src.pointer), matrix.read_column(in_max)
    with np.errstate(all="ignore"):
        maxima = np.maximum(matrix.maximum(values), old_maxima)
        powers = np.exp(values - maxima)
        old_sums = np.exp(old_maxima - maxima) * matrix.read_column(in_sum)
        sums = old_sums + matrix.total(powers)
        results, factors = powers / sums, old_sums / sums
    reserved = tilings.flash_update_row(shape.k, sum_type.sizeof())
    matrix.use_scratch(shared_tmp_buffer, ScratchPerRow(reserved, shape.k, on_950=1))
    matrix.write(dst, results)
    for pointer, column in (sum, sums), (max, maxima), (exp_max, factors):
        matrix.write_column(pointer, column)


@softmax_row(
    "SoftmaxFlashV2",
    _V2._replace(first=("dst", "out_reduce_max")),
    _FLASH_V2,
    kinds={"out_reduce_max": Local},
)
@with_float_sums("SoftmaxFlashV2", _V2, _FLASH_V2, out_reduce_max=type(None))
def softmax_flash_v2(
    call: Call,
    dst: Local,
    sum: Local,
    max: Local,
    src: ShapedLocal,
    exp_max: IfUpdating,
    in_sum: IfUpdating,
    in_max: IfUpdating,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    shape_info: SoftMaxShapeInfo = NO_SHAPE,
    *,
    is_update: bool = False,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
    out_reduce_max: Local | None = None,
) -> None:
    """Each row becomes e ** (x - max), without the division. `exp_max` rescales earlier results."""
    if shared_tmp_buffer and shared_tmp_buffer.dtype is not uint8:
        raise UsageError(
            f"{call.name}'s sharedTmpBuffer must be of uint8; give outReduceMax as out_reduce_max="
        )
    is_broadcast = config.mode == SoftmaxMode.SOFTMAX_NORMAL
    _require_v2_mode(call, is_broadcast, is_data_format_nz, out_reduce_max is not None)
    shape = shape_of(call, src, shape_info, is_data_format_nz)
    if not is_data_format_nz:  # The NZ form always makes its own tiling.
        shape = with_tiling(call, shape, tiling, bool(out_reduce_max) or not config.is_check_tiling)
    shape = shape._replace(rows=shape.m)
    if is_basic_block and not config.ori_src_k:
        require_basic_block(call, shape, dst.dtype)
    if is_broadcast:
        shape = with_config(call, shape, config, is_basic_block)

    sum_type = checked_types(call, [dst, src.pointer], [sum, max])
    matrix = SoftmaxRows(call, shape, _FLASH_V2, is_broadcast or is_data_format_nz)
    values = matrix.read(src.pointer)
    maxima, old_sums = matrix.maximum(values), np.zeros(1)
    columns: list[tuple[Pointer, Array]] = []
    with np.errstate(all="ignore"):
        if is_update:
            exp_max, in_sum, in_max = _given(call, exp_max, in_sum, in_max)
            checked_types(call, [dst, exp_max], [sum, in_sum, in_max])
            if out_reduce_max:
                columns.append((out_reduce_max, maxima))
            old_maxima = matrix.read_column(in_max)
            maxima = np.maximum(maxima, old_maxima)
            factors = np.exp(old_maxima - maxima)
            old_sums = factors * matrix.read_column(in_sum)
            columns.append((exp_max, factors))
        powers = np.exp(values - maxima)
        columns += [(sum, old_sums + matrix.total(powers)), (max, maxima)]

    reserved = tilings.flash_v2_row(shape.k, dst.dtype.sizeof(), sum_type.sizeof(), is_basic_block)
    if is_data_format_nz:
        reserved = tilings.flash_v2_nz_row(shape.k)
        if shared_tmp_buffer and shared_tmp_buffer.get_length() < reserved * FLOAT_BYTES:
            shared_tmp_buffer = None  # The vendor then takes the UB above the TPipe's buffers.
    touched = matrix.touched(dst.dtype)
    matrix.use_scratch(shared_tmp_buffer, ScratchPerRow(reserved, touched, on_950=1))
    matrix.write(dst, powers)
    for pointer, column in columns:
        matrix.write_column(pointer, column)


def _require_v2_mode(call: Call, is_broadcast: bool, is_nz: bool, has_reduce_max: bool) -> None:
    if is_nz and (has_reduce_max or not is_broadcast):
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} takes SOFTMAX_OUTPUT_WITHOUT_BRC and outReduceMax only in the ND format",
            hint="in the NZ format, each row's sum and maximum fill a 32-byte block",
        )
    elif has_reduce_max and is_broadcast:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} with outReduceMax does nothing at all in the mode SOFTMAX_NORMAL",
            hint="give it a SoftmaxConfig whose mode is SOFTMAX_OUTPUT_WITHOUT_BRC",
        )


@high_level(
    "SoftmaxFlashV3",
    cpp=Cpp(f"typename T, typename U, {_FLAGS}, {CONFIG}"),
    types=Types("f16"),
    cost=cost_of(_FLASH_V3),
)
def softmax_flash_v3(
    call: Call,
    dst: Local,
    mean: LocalOfU,
    sum: LocalOfU,
    max: LocalOfU,
    src: ShapedLocal,
    exp_max: IfUpdating,
    in_mean: _IfUpdatingOfU,
    in_sum: _IfUpdatingOfU,
    in_max: _IfUpdatingOfU,
    shared_tmp_buffer: Scratch,
    tiling: SoftMaxTiling,
    params: SoftMaxParams,
    *,
    is_update: bool = False,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig = SOFTMAX_DEFAULT_CFG,
) -> None:
    """As SoftmaxFlashV2, for scores from which `alpha` times their local means were subtracted."""
    sum_type = checked_types(call, [dst, src.pointer], [mean, sum, max])
    if dst.dtype is not float16 or sum_type is not float32:
        raise UsageError(f"{call.name} takes halves, and keeps its statistics as floats")
    shape = shape_of(call, src, params)
    _require_v3_shape(call, shape, params)
    shape = with_tiling(call, shape, tiling, is_trusted=True)
    matrix = SoftmaxRows(call, shape, _FLASH_V3)
    values = matrix.read(src.pointer)
    columns: list[tuple[Pointer, Array]] = []
    with np.errstate(all="ignore"):
        gain = np.float64(params.alpha) / (1 - params.alpha)
        local_means = _local_means(values)
        means = own_means = local_means.mean(1, keepdims=True)
        values = values + ((local_means - own_means) * gain).repeat(shape.k // _MEANS, 1)
        maxima, old_sums = matrix.maximum(values), np.zeros(1)
        if is_update:
            exp_max, in_mean, in_sum, in_max = _given(call, exp_max, in_mean, in_sum, in_max)
            checked_types(call, [dst, exp_max], [sum, in_mean, in_sum, in_max])
            loops = integer(params.loop_cnt, f"{call.name}'s loopCnt", 1)
            old_means = matrix.read_column(in_mean)
            means = (own_means + old_means * (loops - 1)) / loops
            values = values + (own_means - means) * gain
            old_maxima = matrix.read_column(in_max) + (old_means - means) * gain
            maxima = np.maximum(matrix.maximum(values), old_maxima)
            factors = np.exp(old_maxima - maxima)
            old_sums = factors * matrix.read_column(in_sum)
            columns.append((exp_max, factors))
        powers = np.exp(values - maxima)
        columns += [(mean, means), (sum, old_sums + matrix.total(powers)), (max, maxima)]
    touched = shape.k + FLOATS_PER_REPEAT
    reserved = tilings.flash_v3_row(shape.k, sum_type.sizeof())
    matrix.use_scratch(shared_tmp_buffer, ScratchPerRow(reserved, touched, on_950=touched))
    matrix.write(dst, powers)
    for pointer, column in columns:
        matrix.write_column(pointer, column)


def _local_means(values: Array) -> Array:
    """As documented, they are those of each eighth of a row only if it has 512 elements.

    Each later repeat adds one of its 32-byte blocks to each mean.
    """
    rows, k = values.shape
    first = values[:, :_MIN_V3_K].reshape(rows, _MEANS, -1).sum(2)
    others = values[:, _MIN_V3_K:].reshape(rows, -1, _MEANS, FLOATS_PER_BLOCK).sum((1, 3))
    means: Array = (first + others) / (k // _MEANS)
    return means


def _require_v3_shape(call: Call, shape: SoftmaxShape, params: SoftMaxParams) -> None:
    m, k = shape.m, shape.k
    if k < _MIN_V3_K or k % FLOATS_PER_REPEAT or params.split_mean_cnt != _MEANS:
        raise UsageError(
            f"{call.name} is given rows of {k} and a splitMeanCnt of {params.split_mean_cnt}; it "
            f"needs a multiple of {FLOATS_PER_REPEAT} from {_MIN_V3_K} up, and {_MEANS}"
        )
    if m % tilings.ROW_GROUP or (shape.rows, shape.columns) != (m, k):
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is given {shape.rows} x {shape.columns}, padded to {m} x {k}",
            hint=f"it takes a multiple of {tilings.ROW_GROUP} rows, and no padding",
        )
