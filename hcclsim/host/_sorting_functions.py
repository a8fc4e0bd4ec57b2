"""The size and tiling functions of Sort and TopK."""

import math

from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.vector.sorting import GROUP, PAIR_BYTES
from hcclsim._device.library.high_level.sorting import RADIX_TYPES, SortConfig, sort_scratch_bytes
from hcclsim._device.library.high_level.topk_tiling import (
    Selection,
    TopKConfig,
    TopKMode,
    TopkTiling,
)
from hcclsim._job.context import chip
from hcclsim.host._functions import Shape, host_function, refuse
from hcclsim.host._platform import PlatformInfo
from hcclsim.host._size_functions import is_950

_SCORE_SIZES = 2, 4
_BOTH_SIZES = "most", "least"


def _check_scores(name: str, count: int, size: int) -> None:
    """The vendor's function logs the mistake, and still gives its formula's result."""
    if count <= 0 or size not in _SCORE_SIZES:
        refuse(name, f"{count} elements of {size} bytes", hint="it takes halves or floats")


@host_function("GetConcatTmpSize", returns="uint32_t")
def get_concat_tmp_size(platform: PlatformInfo, elem_count: int, data_type_size: int) -> int:
    """GetConcatTmpSize: 0, since Concat does nothing on these chips."""
    _check_scores("GetConcatTmpSize", elem_count, data_type_size)
    return 0


@host_function("GetSortTmpSize", returns="uint32_t")
def get_sort_tmp_size(platform: PlatformInfo, elem_count: int, data_type_size: int) -> int:
    """GetSortTmpSize: the bytes of tmp that a full Sort needs."""
    _check_scores("GetSortTmpSize", elem_count, data_type_size)
    return elem_count * PAIR_BYTES


def _can_sort_by_radix(name: str, dtype: DataType) -> bool:
    if not is_950():
        refuse(name, f"the {chip().name}", hint="only the 950 takes a config")
    elif dtype not in types(RADIX_TYPES.on_950):
        refuse(name, f"values of {dtype}", hint="it takes integers, half, bfloat16 and float")
    else:
        return True
    return False


@host_function("GetSortMaxMinTmpSize", outputs=_BOTH_SIZES)
def get_sort_max_min_tmp_size(
    shape: Shape,
    value_type: DataType,
    index_type: DataType,
    is_reuse_source: bool,
    config: SortConfig,
) -> tuple[int, int] | None:
    """GetSortMaxMinTmpSize: the most and the fewest bytes for the 950's Sort with a SortConfig."""
    if not _can_sort_by_radix("GetSortMaxMinTmpSize", value_type):
        return None
    if min(shape, default=0) < 0:
        refuse("GetSortMaxMinTmpSize", f"the shape {tuple(shape)}", hint="no size is negative")
        return None
    if config.has_src_index and not config.has_dst_index:
        refuse("GetSortMaxMinTmpSize", "hasSrcIndex alone", hint="set hasDstIndex too")
        return None
    sizes = value_type.sizeof(), index_type.sizeof()
    size = sort_scratch_bytes(math.prod(shape), *sizes, is_reuse_source, config)
    return size, size


def _is_valid(name: str, selection: Selection, sizes: tuple[int, ...] = _SCORE_SIZES) -> bool:
    inner, is_small = selection.inner, selection.mode is TopKMode.TOPK_NSMALL
    if inner <= 0 or inner % GROUP or (is_small and inner != GROUP):
        hint = f"inner is a multiple of {GROUP}, and exactly {GROUP} in the small mode"
        refuse(name, f"inner = {inner}", hint)
    elif selection.outter <= 0 or not 1 <= selection.k <= inner:
        what = f"k = {selection.k} and outter = {selection.outter}"
        refuse(name, what, hint="k is from 1 to inner, and outter at least 1")
    elif selection.size not in sizes:
        refuse(name, f"elements of {selection.size} bytes", hint="it takes halves or floats")
    else:
        return True
    return False


@host_function("GetTopKMaxMinTmpSize", outputs=_BOTH_SIZES, returns="bool")
def get_topk_max_min_tmp_size(
    platform: PlatformInfo,
    inner: int,
    outter: int,
    is_reuse_source: bool,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    data_type_size: int,
) -> tuple[int, int]:
    """GetTopKMaxMinTmpSize: the most bytes that TopK can use, and the fewest that it needs."""
    selection = Selection(inner, outter, 1, data_type_size, is_init_index, mode, is_largest)
    _is_valid("GetTopKMaxMinTmpSize", selection)
    size = selection.merge_scratch_bytes(chip(), max(_SCORE_SIZES))
    return size, size


@host_function("GetTopKMaxMinTmpSize", outputs=_BOTH_SIZES, returns="bool")
def get_topk_radix_max_min_tmp_size(
    inner: int,
    outter: int,
    k: int,
    is_reuse_source: bool,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    data_type: DataType,
    config: TopKConfig,
) -> tuple[int, int] | None:
    """GetTopKMaxMinTmpSize, in its overload for the 950's selection by radix."""
    name, size = "GetTopKMaxMinTmpSize", data_type.sizeof()
    selection = Selection(inner, outter, k, size, is_init_index, mode, is_largest)
    if not (_can_sort_by_radix(name, data_type) and _is_valid(name, selection, (size,))):
        return None
    needed = selection.radix_scratch_bytes(data_type, is_reuse_source, config.sorted)
    return needed, needed


@host_function("TopKTilingFunc", returns="bool")
def topk_tiling_func(
    platform: PlatformInfo,
    inner: int,
    outter: int,
    k: int,
    data_type_size: int,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    tiling: TopkTiling,
) -> bool:
    """TopKTilingFunc: fill the tiling that the kernel gives to TopK."""
    selection = Selection(inner, outter, k, data_type_size, is_init_index, mode, is_largest)
    _is_valid("TopKTilingFunc", selection, (1, 2, 4, 8) if is_950() else _SCORE_SIZES)
    if not 0 < data_type_size <= DATA_BLOCK:
        return False
    for name, value in selection.tiling_fields(chip()).items():
        setattr(tiling, name, max(value, 0))
    return True
