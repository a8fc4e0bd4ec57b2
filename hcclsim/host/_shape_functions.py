"""The size and tiling functions of Broadcast, Pad, Transpose, TransData, Select and DropOut.

The tilings get their shapes and their use of scratch. The vendor's loop counters stay 0.
"""

import math

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import member
from hcclsim._device.isa.vector.transposing import TransposeType
from hcclsim._device.library.high_level.filtering import LEAST_FOR_DROP_OUT, LEAST_FOR_SELECT
from hcclsim._device.library.high_level.shapes import transposing
from hcclsim._device.library.high_level.shapes.broadcast import broadcast_scratch, can_broadcast
from hcclsim._device.library.high_level.shapes.formats import Conversion, TransDataConfig
from hcclsim._device.library.high_level.shapes.tilings import (
    ConfusionTransposeTiling,
    PadTiling,
    UnPadTiling,
)
from hcclsim._device.library.high_level.shapes.transposing import STRIP
from hcclsim.host._functions import Shape, host_function, refuse
from hcclsim.host._platform import PlatformInfo
from hcclsim.host._size_functions import Sizes, accepts, is_950, size_function

_PAD_UNIT = 16 * DATA_BLOCK  # Pad turns 16 elements at a time into a block each, in two copies.
_SELECT_ELEMENTS, _SELECT_RESERVE = 4096, 512


@size_function("GetBroadCastMaxMinTmpSize")
def get_broad_cast_max_min_tmp_size(
    platform: PlatformInfo,
    src_shape: Shape,
    dst_shape: Shape,
    type_size: int,
    is_reuse_source: bool,
) -> Sizes:
    """GetBroadCastMaxMinTmpSize. The 950 needs no scratch."""
    name = "GetBroadCastMaxMinTmpSize"
    if not can_broadcast(src_shape, dst_shape) or min(src_shape, default=1) <= 0:
        hint = "each axis of the source must be 1, or as long as that of the result"
        refuse(name, f"the shapes {tuple(src_shape)} and {tuple(dst_shape)}", hint)
        return None
    if is_950():
        return 0, 0
    if not accepts(name, src_shape, (1, 2), type_size, (1, 2, 4)):
        return None
    most, least = broadcast_scratch(src_shape, dst_shape, type_size)
    is_copy_of_bytes = type_size == 1 and math.prod(src_shape) in (1, math.prod(dst_shape))
    spare = DATA_BLOCK if is_copy_of_bytes else 0
    return most + spare, least + spare


@size_function("GetPadMaxMinTmpSize")
def get_pad_max_min_tmp_size(src_shape: Shape, type_size: int) -> Sizes:
    """GetPadMaxMinTmpSize: the most and the fewest bytes of scratch."""
    if not accepts("GetPadMaxMinTmpSize", src_shape, (2,), type_size):
        return None
    return 2 * _PAD_UNIT * ceil_div(math.prod(src_shape), 16), 2 * _PAD_UNIT


def _split_pad_scratch(tiling: PadTiling | UnPadTiling, stack_size: int, type_size: int) -> None:
    units = stack_size // (2 * _PAD_UNIT)
    tiling.tmp_buffer1_block_num = units
    tiling.tmp_buffer1_row_num = tiling.width_tiling = 16 * units
    tiling.tmp_buffer2_offset = units * _PAD_UNIT // type_size


@host_function("PadTilingFunc")
def pad_tiling_func(
    src_shape: Shape,
    ori_src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    tiling: PadTiling,
) -> None:
    """PadTilingFunc. `ori_src_shape` leaves out the columns that hold no data."""
    if all(accepts("PadTilingFunc", each, (2,), type_size) for each in (src_shape, ori_src_shape)):
        tiling.src_height, tiling.src_width = src_shape
        tiling.src_ori_width = ori_src_shape[1]
        _split_pad_scratch(tiling, stack_buffer_size, type_size)


@size_function("GetUnPadMaxMinTmpSize")
def get_un_pad_max_min_tmp_size(platform: PlatformInfo, src_shape: Shape, type_size: int) -> Sizes:
    """GetUnPadMaxMinTmpSize. None of these chips needs any scratch."""
    return (0, 0) if accepts("GetUnPadMaxMinTmpSize", src_shape, (2,), type_size) else None


@host_function("UnPadTilingFunc")
def un_pad_tiling_func(
    src_shape: Shape, stack_buffer_size: int, type_size: int, tiling: UnPadTiling
) -> None:
    """UnPadTilingFunc."""
    if accepts("UnPadTilingFunc", src_shape, (2,), type_size):
        tiling.src_height, tiling.src_width = src_shape
        _split_pad_scratch(tiling, stack_buffer_size, type_size)


def _transpose_type(name: str, shape: Shape, type_size: int, number: int) -> TransposeType | None:
    kind = member(number, TransposeType, f"{name}'s type")
    transposing.require_modelled(name, kind)
    axes: tuple[int, ...] = (3,) if kind in transposing.AXIS_ORDERS else (4,)
    if kind is TransposeType.TRANSPOSE_ND2ND_ONLY:
        axes = (2,)
    elif kind is TransposeType.TRANSPOSE_ND2ND_021:
        axes = 2, 3
    return kind if accepts(name, shape, axes, type_size, (1, 2, 4)) else None


@size_function("GetConfusionTransposeMaxMinTmpSize", "get_confusion_transpose_max_min_tmp_size")
@size_function("GetTransposeMaxMinTmpSize")
def get_transpose_max_min_tmp_size(src_shape: Shape, type_size: int, transpose_type: int) -> Sizes:
    """GetTransposeMaxMinTmpSize. For the NZ forms, the shape is [B, N, S, H / N]."""
    kind = _transpose_type("GetTransposeMaxMinTmpSize", src_shape, type_size, transpose_type)
    square = STRIP**2 * type_size
    if kind is None:
        return None
    if kind in transposing.SWAPS_HEADS:
        return ceil_div(src_shape[2], STRIP) * square, square
    return (2 * square, 2 * square) if len(src_shape) == 4 else (0, 0)


@host_function("GetConfusionTransposeTilingInfo", "get_confusion_transpose_tiling_info")
@host_function("GetTransposeTilingInfo")
def get_transpose_tiling_info(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    transpose_type: int,
    tiling: ConfusionTransposeTiling,
) -> None:
    """GetTransposeTilingInfo. For the NZ forms, the shape is [B, N, S, H / N]."""
    name = "GetTransposeTilingInfo"
    if (kind := _transpose_type(name, src_shape, type_size, transpose_type)) is None:
        return
    if kind in transposing.AXIS_ORDERS:
        tiling.param0, tiling.param1, tiling.param2 = (1, *src_shape)[-3:]
        return
    if kind in transposing.SWAPS_HEADS and stack_buffer_size < STRIP**2 * type_size:
        refuse(name, f"a scratch of {stack_buffer_size} bytes", "it needs 256 elements")
        return
    tiling.param0, tiling.param1, tiling.param2 = DATA_BLOCK // type_size, *src_shape[:2]
    if kind is TransposeType.TRANSPOSE_ND2ND_ONLY:
        return
    rows, columns = src_shape[2:]
    tiling.param3 = columns
    if kind in transposing.SWAPS_HEADS:
        tiling.param3, tiling.param4 = round_up(columns, STRIP), round_up(rows, STRIP)
        tiling.param6 = stack_buffer_size // type_size // STRIP**2 * STRIP**2
    elif kind is TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N:
        tiling.param7 = ceil_div(rows, STRIP)
    else:
        tiling.param6 = ceil_div(rows, STRIP)


@host_function("GetConfusionTransposeOnlyTilingInfo")
def get_confusion_transpose_only_tiling_info(
    src_shape: Shape, stack_buffer_size: int, type_size: int, tiling: ConfusionTransposeTiling
) -> None:
    """GetConfusionTransposeOnlyTilingInfo: the older way to tile TRANSPOSE_ND2ND_ONLY."""
    kind = TransposeType.TRANSPOSE_ND2ND_ONLY
    get_transpose_tiling_info(src_shape, stack_buffer_size, type_size, kind, tiling)


@size_function("GetTransDataMaxMinTmpSize", returns="bool")
def get_trans_data_max_min_tmp_size(
    platform: PlatformInfo,
    src_shape: Shape,
    dst_shape: Shape,
    data_type: DataType,
    config: TransDataConfig,
) -> Sizes:
    """GetTransDataMaxMinTmpSize: the most and the fewest bytes of scratch."""
    conversion = Conversion.of(config, src_shape, dst_shape)
    if conversion and data_type.bits == 16:
        return conversion.scratch(), conversion.scratch()
    what = f"{data_type} in the shapes {tuple(src_shape)} and {tuple(dst_shape)}"
    refuse("GetTransDataMaxMinTmpSize", what, "it takes one tensor of 16-bit elements")
    return None


@size_function("GetArithProgressionMaxMinTmpSize", "get_arith_progression_max_min_tmp_size")
@size_function("GetArangeMaxMinTmpSize")
def get_arange_max_min_tmp_size() -> Sizes:
    """GetArangeMaxMinTmpSize. Arange needs no scratch."""
    return 0, 0


@size_function("GetDropOutMaxMinTmpSize", also_apart=True)
def get_drop_out_max_min_tmp_size(src_shape: Shape, type_size: int, is_reuse_source: bool) -> Sizes:
    """GetDropOutMaxMinTmpSize: the most and the fewest bytes of scratch."""
    if not accepts("GetDropOutMaxMinTmpSize", src_shape, (), type_size):
        return None
    return max(8 * math.prod(src_shape), LEAST_FOR_DROP_OUT), LEAST_FOR_DROP_OUT


@size_function(
    "GetSelectWithBytesMaskMaxMinTmpSize",
    "get_select_with_bytes_mask_max_min_tmp_size",
    also_apart=True,
)
@size_function("GetSelectMaxMinTmpSize", also_apart=True)
def get_select_max_min_tmp_size(
    src0_shape: Shape,
    src1_shape: Shape,
    src_type_size: int,
    mask_shape: Shape,
    mask_type_size: int,
    is_reuse_mask: bool,
) -> Sizes:
    """GetSelectMaxMinTmpSize. The scalar's shape is empty, or has one element."""
    name = "GetSelectMaxMinTmpSize"
    shape = src1_shape if math.prod(src0_shape) == 1 else src0_shape
    is_good = accepts(name, shape, (), src_type_size)
    if not (is_good and accepts(name, mask_shape, (), mask_type_size, (1, 2, 4))):
        return None
    count, mask_width = math.prod(shape), mask_shape[-1]
    is_copied = not is_reuse_mask and mask_width not in (1, shape[-1])
    copy = round_up(count * mask_type_size, DATA_BLOCK) if is_copied else 0

    def for_pass(elements: int) -> int:
        return copy + max(2 * round_up(elements, DATA_BLOCK) + _SELECT_RESERVE, LEAST_FOR_SELECT)

    return for_pass(count), for_pass(min(count, _SELECT_ELEMENTS))
