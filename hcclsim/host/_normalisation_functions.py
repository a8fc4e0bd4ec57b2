"""The size functions of the normalisations, which work on whole rows as arrays of floats."""

import math

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.library.high_level.norms.separate import normalize_scratch
from hcclsim._device.library.high_level.norms.tiled import BASIC_COLUMNS, BASIC_ROWS, is_basic_shape
from hcclsim._device.library.high_level.norms.welford import (
    welford_finalize_scratch,
    welford_update_scratch,
)
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_REPEAT
from hcclsim.host._functions import Shape, refuse
from hcclsim.host._size_functions import Sizes, accepts, is_950, size_function


def padded(count: int, type_size: int = FLOAT_BYTES) -> int:
    """That many elements, rounded up to whole 32-byte blocks."""
    return round_up(count, DATA_BLOCK // type_size)


def arrays_for_rows(type_size: int, is_reuse_source: bool) -> int:
    return 2 if is_reuse_source and type_size == FLOAT_BYTES else 3


def arrays_for_gradient(type_size: int, is_reuse_source: bool) -> int:
    if type_size != FLOAT_BYTES:
        return 9
    return 4 if is_reuse_source else 6


def _for_rows(rows: int, columns: int, arrays: int) -> tuple[int, int]:
    """Arrays of all rows or of one, and the mean and the variance of every row."""
    most = arrays * padded(rows * columns) + 2 * padded(rows)
    least = arrays * padded(columns) + 2 * padded(rows)
    return FLOAT_BYTES * most, FLOAT_BYTES * least


def _refuse_basic_block(name: str, shape: Shape) -> None:
    hint = "it needs a multiple of 8 rows, whose length is a multiple of 64 below 2048"
    refuse(name, f"isBasicBlock for the shape {tuple(shape)}", hint)


@size_function("GetRmsNormMaxMinTmpSize", outputs_before="is_basic_block", returns="bool")
def get_rms_norm_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_basic_block: bool = False
) -> Sizes:
    """GetRmsNormMaxMinTmpSize, for a shape [B, S, H]."""
    name = "GetRmsNormMaxMinTmpSize"
    if not accepts(name, src_shape, (3,), type_size):
        return None
    rows, columns, copies = src_shape[0] * src_shape[1], src_shape[2], FLOAT_BYTES // type_size
    if is_basic_block and not is_basic_shape(rows, columns):
        _refuse_basic_block(name, src_shape)
        return None
    most = copies * rows * columns + padded(rows, type_size)
    return FLOAT_BYTES * most, FLOAT_BYTES * (copies * columns + padded(1))


@size_function("GetLayerNormMaxMinTmpSize", "")
def _layer_norm_sizes(src_shape: Shape, type_size: int, is_reuse_source: bool) -> Sizes:
    if not accepts("GetLayerNormMaxMinTmpSize", src_shape, (3, 4), type_size):
        return None
    arrays = arrays_for_rows(type_size, is_reuse_source)
    return _for_rows(src_shape[0] * src_shape[1], src_shape[2], arrays)


@size_function("GetLayerNormMaxMinTmpSize")
def get_layer_norm_max_min_tmp_size(
    src_shape: Shape,
    type_size: int,
    is_reuse_source: bool,
    is_compute_rstd: bool = True,
    is_only_output: bool = False,
) -> Sizes:
    """GetLayerNormMaxMinTmpSize, for a shape [B, S, H, original H], or else [A, R]."""
    if len(src_shape) > 2:
        return _layer_norm_sizes(src_shape, type_size, is_reuse_source)
    if not _accepts_matrix("GetLayerNormMaxMinTmpSize", src_shape, type_size, is_only_output):
        return None
    rows, columns = src_shape
    if is_950():
        size = FLOAT_BYTES * (_folds(columns) + (rows if is_compute_rstd else 2 * rows))
        return size, size
    most, least = normalize_scratch(rows, padded(columns, type_size), type_size)
    return most + FLOAT_BYTES * padded(rows), least + FLOAT_BYTES * padded(rows)


def _folds(count: int) -> int:
    """The floats in which the 950 keeps the sum of each register of a row."""
    return round_up(ceil_div(count, FLOATS_PER_REPEAT), 2 * FLOATS_PER_REPEAT)


def _accepts_matrix(name: str, shape: Shape, type_size: int, is_only_output: bool) -> bool:
    if is_only_output:
        refuse(name, "isOnlyOutput", "it is reserved, and must be false")
    return not is_only_output and accepts(name, shape, (2,), type_size)


@size_function("GetNormalizeMaxMinTmpSize")
def get_normalize_max_min_tmp_size(
    src_shape: Shape,
    type_size_u: int,
    type_size_t: int,
    is_reuse_source: bool,
    is_compute_rstd: bool,
    is_only_output: bool,
) -> Sizes:
    """GetNormalizeMaxMinTmpSize. U is the type of gamma and beta, and T that of the rows."""
    if not _accepts_matrix("GetNormalizeMaxMinTmpSize", src_shape, type_size_t, is_only_output):
        return None
    rows, columns = src_shape
    if is_950():
        return 0, 0
    return normalize_scratch(rows, padded(columns, type_size_t), type_size_u)


@size_function("GetDeepNormMaxMinTmpSize", returns="bool")
def get_deep_norm_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool, is_basic_block: bool
) -> Sizes:
    """GetDeepNormMaxMinTmpSize, for a shape [B, S, H]."""
    name = "GetDeepNormMaxMinTmpSize"
    if not accepts(name, src_shape, (3,), type_size):
        return None
    rows, columns = src_shape[0] * src_shape[1], src_shape[2]
    if is_basic_block and not is_basic_shape(rows, columns):
        _refuse_basic_block(name, src_shape)
        return None
    return _for_rows(rows, columns, arrays_for_rows(type_size, is_reuse_source))


@size_function("GetBatchNormMaxMinTmpSize", outputs_before="is_basic_block", returns="bool")
def get_batch_norm_max_min_tmp_size(
    src_shape: Shape,
    origin_src_shape: Shape,
    type_size: int,
    is_reuse_source: bool,
    is_basic_block: bool = False,
) -> Sizes:
    """GetBatchNormMaxMinTmpSize, for a shape [B, S, H]. B is taken from the original shape."""
    name = "GetBatchNormMaxMinTmpSize"
    if not all(accepts(name, each, (3,), type_size) for each in (src_shape, origin_src_shape)):
        return None
    rows, columns = origin_src_shape[0], src_shape[1] * src_shape[2]
    if is_basic_block and (rows % BASIC_ROWS or columns % BASIC_COLUMNS):
        _refuse_basic_block(name, src_shape)
        return None
    fewest = BASIC_COLUMNS if is_basic_block else padded(1, type_size)
    most = 3 * padded(rows * columns) + 2 * padded(columns)
    least = 3 * padded(rows * fewest) + 2 * padded(columns)
    return FLOAT_BYTES * most, FLOAT_BYTES * least


@size_function("GetGroupNormMaxMinTmpSize")
def get_group_norm_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool, group_num: int
) -> Sizes:
    """GetGroupNormMaxMinTmpSize, for a shape [N, C, H, W]."""
    name = "GetGroupNormMaxMinTmpSize"
    if not accepts(name, src_shape, (4,), type_size):
        return None
    n, c, h, w = src_shape
    if group_num <= 0 or c % group_num:
        refuse(name, f"{group_num} groups of {c} channels", "groupNum must divide C")
        return None
    columns = c // group_num * padded(h * w, type_size)
    return _for_rows(n * group_num, columns, arrays_for_rows(type_size, is_reuse_source))


@size_function("GetLayerNormGradMaxMinTmpSize")
def get_layer_norm_grad_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool
) -> Sizes:
    """GetLayerNormGradMaxMinTmpSize, for a shape [B, S, H, original H]."""
    if not accepts("GetLayerNormGradMaxMinTmpSize", src_shape, (4,), type_size):
        return None
    columns = src_shape[2]
    if is_950():
        works_in_source = is_reuse_source and type_size == FLOAT_BYTES
        size = 0 if works_in_source else 2 * FLOAT_BYTES * padded(columns)
        return size, size
    counts = math.prod(src_shape[:3]), columns * columns
    unit = arrays_for_gradient(type_size, is_reuse_source) * type_size
    return unit * max(counts), unit * min(counts)


@size_function("GetLayerNormGradBetaMaxMinTmpSize")
def get_layer_norm_grad_beta_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool
) -> Sizes:
    """GetLayerNormGradBetaMaxMinTmpSize, for a shape [B, S, H, original H]."""
    if not accepts("GetLayerNormGradBetaMaxMinTmpSize", src_shape, (4,), type_size):
        return None
    unit = FLOAT_BYTES * (2 if type_size == FLOAT_BYTES else 4)
    return unit * math.prod(src_shape[:3]), unit * src_shape[2]


@size_function("GetWelfordUpdateMaxMinTmpSize")
def get_welford_update_max_min_tmp_size(
    src_shape: Shape, type_size_t: int, type_size_u: int, is_reuse_source: bool, is_inplace: bool
) -> Sizes:
    """GetWelfordUpdateMaxMinTmpSize, for a shape [1, abLength]."""
    if not accepts("GetWelfordUpdateMaxMinTmpSize", src_shape, (2,), type_size_t):
        return None
    count = math.prod(src_shape)
    return (0, 0) if is_950() else welford_update_scratch(count, type_size_t, is_reuse_source)


@size_function("GetWelfordFinalizeMaxMinTmpSize")
def get_welford_finalize_max_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool
) -> Sizes:
    """GetWelfordFinalizeMaxMinTmpSize, for a shape [abLength]."""
    if not accepts("GetWelfordFinalizeMaxMinTmpSize", src_shape, (), type_size):
        return None
    count = src_shape[-1]
    if not is_950():
        return welford_finalize_scratch(count)
    folded = 1 << (count.bit_length() - 1)  # The largest power of two within the row.
    size = FLOAT_BYTES * (count + _folds(folded // FLOATS_PER_REPEAT * FLOATS_PER_REPEAT))
    return size, size
