"""The size functions of the reductions and of CumSum."""

import math

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import member
from hcclsim._device.isa.table.types import types
from hcclsim._device.library.high_level.reductions.by_pattern import (
    REDUCTIONS,
    ReducePattern,
    Reduction,
)
from hcclsim._device.library.high_level.reductions.cumulative import cum_sum_scratch
from hcclsim._device.library.high_level.reductions.sums import (
    mean_scratch,
    sum_scratch,
    xor_sum_scratch,
)
from hcclsim.host._functions import Shape, refuse
from hcclsim.host._size_functions import (
    Factors,
    Sizes,
    accepts,
    factor_function,
    is_950,
    size_function,
)

_FLOAT_TYPES = {2: dtypes.float16, 4: dtypes.float32}


def _define_reduction(reduction: Reduction) -> None:
    name = f"GetReduce{reduction.name}MaxMinTmpSize"

    def sizes(
        src_shape: Shape,
        data_type: DataType,
        pattern: ReducePattern,
        is_src_inner_pad: bool,
        is_reuse_source: bool,
    ) -> Sizes:
        everywhere, added = reduction.types
        if data_type not in types(f"{everywhere} {added if is_950() else ''}"):
            refuse(name, str(data_type), f"Reduce{reduction.name} lacks that type on this chip")
            return None
        if not accepts(name, src_shape, (2,), data_type.sizeof(), (1, 2, 4, 8)):
            return None
        pattern = member(pattern, ReducePattern, f"{name}'s pattern")
        size = reduction.scratch(src_shape, data_type.sizeof(), pattern, is_reuse_source)
        return size, size

    sizes.__name__ = f"get_reduce_{reduction.name.lower()}_max_min_tmp_size"
    sizes.__doc__ = f"{name}. The two sizes are equal."
    size_function(name)(sizes)


for _each in REDUCTIONS:
    _define_reduction(_each)


@size_function("GetSumMaxMinTmpSize")
def get_sum_max_min_tmp_size(n: int, type_size: int, is_reuse_source: bool) -> Sizes:
    """GetSumMaxMinTmpSize, for rows of `n` elements."""
    if not accepts("GetSumMaxMinTmpSize", (n,), (), type_size):
        return None
    return sum_scratch(n, type_size), sum_scratch(n, type_size)


@size_function("GetMeanMaxMinTmpSize")
def get_mean_max_min_tmp_size(
    n: int, src_type_size: int, acc_type_size: int, is_reuse_source: bool
) -> Sizes:
    """GetMeanMaxMinTmpSize, for rows of `n` elements."""
    name = "GetMeanMaxMinTmpSize"
    if not accepts(name, (n,), (), src_type_size):
        return None
    if not accepts(name, (n,), (), acc_type_size, sorted({src_type_size, 4})):
        return None
    size = mean_scratch(n, _FLOAT_TYPES[src_type_size], _FLOAT_TYPES[acc_type_size])
    return size, size


@factor_function("GetMeanTmpBufferFactorSize")
def get_mean_tmp_buffer_factor_size(type_size: int) -> Factors:
    """GetMeanTmpBufferFactorSize: how many arrays are live, and what is extra."""
    return 1, 0


@size_function("GetReduceXorSumMaxMinTmpSize")
def get_reduce_xor_sum_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool
) -> Sizes:
    """GetReduceXorSumMaxMinTmpSize: the most and the fewest bytes of scratch."""
    if not accepts("GetReduceXorSumMaxMinTmpSize", src_shape, (), type_size, (2,)):
        return None
    size = xor_sum_scratch(math.prod(src_shape), is_reuse_source)
    return size, size


@size_function("GetCumSumMaxMinTmpSize")
def get_cum_sum_max_min_tmp_size(
    shape: Shape, type_size: int, is_last_axis: bool, is_reuse_source: bool
) -> Sizes:
    """GetCumSumMaxMinTmpSize: the most bytes that CumSum can use, and the fewest that it needs."""
    if (
        len(shape) != 2
        or type_size not in (2, 4)
        or shape[0] < 0
        or shape[1] <= 0
        or shape[1] * type_size % DATA_BLOCK
    ):
        refuse(
            "GetCumSumMaxMinTmpSize",
            f"the shape {tuple(shape)}",
            hint="it takes two axes of halves or floats, with rows of whole 32-byte blocks",
        )
        return None
    return cum_sum_scratch(shape[0], shape[1], type_size, is_last_axis)
