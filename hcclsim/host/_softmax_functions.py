"""The size and tiling functions of the SoftMax family. The figures are the vendor's source's.

Until they are returned, sizes are counted in floats.
"""

import math
from typing import NamedTuple

from hcclsim._data.arithmetic import round_up
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_REPEAT, HALF_BYTES
from hcclsim._device.library.high_level.softmax import tiling as tilings
from hcclsim._device.library.high_level.softmax.structs import (
    LogSoftMaxTiling,
    SoftMaxTiling,
    Tiling,
)
from hcclsim._device.library.high_level.softmax.tiling import ROW_GROUP, block_elements
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim.host._functions import Shape, host_function, refuse
from hcclsim.host._size_functions import is_950

_SPECIAL_K = 1024  # Basic blocks of this width are reduced in two repeats of scratch.


class _Matrix(NamedTuple):
    """A source of `m` rows of `k` elements."""

    m: int
    k: int
    size: int  # The bytes of an element.
    sum_size: int  # The bytes of a sum or a maximum.

    @property
    def block(self) -> int:
        """A row's sum or maximum is repeated over this many elements."""
        return block_elements(self.sum_size)

    @property
    def floats_per_row(self) -> int:
        return self.block + self.k + FLOATS_PER_REPEAT

    def whole_on_950(self, per_row: int = ROW_GROUP) -> int:
        """The 950 takes all rows in one pass."""
        m, k = self.m, self.k
        shared = 4 * FLOATS_PER_REPEAT + round_up(m, ROW_GROUP)
        return max(m * (per_row + k) + shared, m * (self.block + k))


def _matrix_of(name: str, shape: Shape, size: int, sum_size: int | None = None) -> _Matrix | None:
    sum_size = size if sum_size is None else sum_size
    if not shape or min(shape) <= 0 or not {size, sum_size} <= {HALF_BYTES, FLOAT_BYTES}:
        what = f"the shape {tuple(shape)} with a type size of {size}"
        refuse(name, what, "it needs at least one element, and halves or floats")
        return None
    return _Matrix(math.prod(shape[:-1]), shape[-1], size, sum_size)


def _softmax_sizes(name: str, shape: Shape, size: int, is_update: bool = False) -> tuple[int, int]:
    """The most and the fewest bytes, for SoftMax, LogSoftMax and SoftmaxFlash."""
    if not (matrix := _matrix_of(name, shape, size)):
        return 0, 0
    if is_950():
        least = matrix.m * (matrix.block + matrix.k) if is_update else matrix.whole_on_950()
        most = max(least, matrix.m * matrix.floats_per_row)
    else:
        least = tilings.flash_update_row(matrix.k, size) if is_update else matrix.floats_per_row
        most = matrix.m * least
    return most * FLOAT_BYTES, least * FLOAT_BYTES


def _fill(tiling: Tiling, matrix: _Matrix, nbytes: int, row: int) -> None:
    rows = tilings.in_groups(nbytes // FLOAT_BYTES // row, matrix.m)
    rows = tilings.without_tail(rows, matrix.m, matrix.k)
    tilings.fill(tiling, matrix.m, matrix.k, matrix.sum_size, rows)


@host_function("GetSoftMaxMaxTmpSize", returns="uint32_t")
def get_softmax_max_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxMaxTmpSize: the most bytes of scratch that SoftMax or SimpleSoftMax uses."""
    return _softmax_sizes("GetSoftMaxMaxTmpSize", src_shape, type_size)[0]


@host_function("GetSoftMaxMinTmpSize", returns="uint32_t")
def get_softmax_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxMinTmpSize: the fewest bytes of scratch for SoftMax or SimpleSoftMax."""
    return _softmax_sizes("GetSoftMaxMinTmpSize", src_shape, type_size)[1]


@host_function("SoftMaxTilingFunc")
def softmax_tiling_func(
    src_shape: Shape, type_size: int, local_work_space_size: int, tiling: SoftMaxTiling
) -> None:
    """SoftMaxTilingFunc: fills the tiling of SoftMax or SimpleSoftMax, for that much scratch."""
    if matrix := _matrix_of("SoftMaxTilingFunc", src_shape, type_size):
        _fill(tiling, matrix, local_work_space_size, matrix.floats_per_row)


@host_function("GetLogSoftMaxMaxTmpSize", returns="uint32_t")
def get_log_softmax_max_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool = False
) -> int:
    """GetLogSoftMaxMaxTmpSize: the most bytes of scratch that LogSoftMax uses."""
    return _softmax_sizes("GetLogSoftMaxMaxTmpSize", src_shape, type_size)[0]


@host_function("GetLogSoftMaxMinTmpSize", returns="uint32_t")
def get_log_softmax_min_tmp_size(
    src_shape: Shape, type_size: int, is_reuse_source: bool = False
) -> int:
    """GetLogSoftMaxMinTmpSize: the fewest bytes of scratch for LogSoftMax."""
    return _softmax_sizes("GetLogSoftMaxMinTmpSize", src_shape, type_size)[1]


@host_function("LogSoftMaxTilingFunc")
def log_softmax_tiling_func(
    src_shape: Shape, type_size: int, local_work_space_size: int, tiling: LogSoftMaxTiling
) -> None:
    """LogSoftMaxTilingFunc: fills the tiling of LogSoftMax, for that much scratch."""
    if matrix := _matrix_of("LogSoftMaxTilingFunc", src_shape, type_size):
        _fill(tiling, matrix, local_work_space_size, matrix.floats_per_row)


@host_function("IsBasicBlockInSoftMax", returns="bool")
def is_basic_block_in_softmax(tiling: SoftMaxTiling, type_size: int = 2) -> bool:
    """IsBasicBlockInSoftMax: whether a call with this tiling may set isBasicBlock."""
    k: int = tiling.src_k
    is_in_range = k * type_size >= REPEAT_BYTES and k < tilings.MAX_BASIC_K
    return is_in_range and k % FLOATS_PER_REPEAT == 0 and not tiling.tail_m


@host_function("GetSoftMaxFlashMaxTmpSize", returns="uint32_t")
def get_softmax_flash_max_tmp_size(
    src_shape: Shape, type_size: int, is_update: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxFlashMaxTmpSize: the most bytes of scratch that SoftmaxFlash uses."""
    return _softmax_sizes("GetSoftMaxFlashMaxTmpSize", src_shape, type_size, is_update)[0]


@host_function("GetSoftMaxFlashMinTmpSize", returns="uint32_t")
def get_softmax_flash_min_tmp_size(
    src_shape: Shape, type_size: int, is_update: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxFlashMinTmpSize: the fewest bytes of scratch for SoftmaxFlash."""
    return _softmax_sizes("GetSoftMaxFlashMinTmpSize", src_shape, type_size, is_update)[1]


@host_function("SoftMaxFlashTilingFunc")
def softmax_flash_tiling_func(
    src_shape: Shape,
    type_size: int,
    local_work_space_size: int,
    tiling: SoftMaxTiling,
    is_update: bool = False,
) -> None:
    """SoftMaxFlashTilingFunc: fills the tiling of SoftmaxFlash, for that much scratch."""
    if matrix := _matrix_of("SoftMaxFlashTilingFunc", src_shape, type_size):
        row = tilings.flash_update_row(matrix.k, type_size) if is_update else matrix.floats_per_row
        _fill(tiling, matrix, local_work_space_size, row)


@host_function("GetSoftMaxGradMaxTmpSize", returns="uint32_t")
def get_softmax_grad_max_tmp_size(
    src_shape: Shape, type_size: int, is_front: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxGradMaxTmpSize: the most bytes of scratch that the two gradients use."""
    matrix = _matrix_of("GetSoftMaxGradMaxTmpSize", src_shape, type_size)
    return matrix.m * tilings.grad_row(matrix.k, type_size, is_front) * FLOAT_BYTES if matrix else 0


@host_function("GetSoftMaxGradMinTmpSize", returns="uint32_t")
def get_softmax_grad_min_tmp_size(
    src_shape: Shape, type_size: int, is_front: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxGradMinTmpSize: the fewest bytes of scratch for the two gradients."""
    if not (matrix := _matrix_of("GetSoftMaxGradMinTmpSize", src_shape, type_size)):
        return 0
    if is_950():
        return round_up(matrix.m, FLOATS_PER_REPEAT) * (1 if is_front else 2) * FLOAT_BYTES
    return tilings.grad_row(matrix.k, type_size, is_front) * FLOAT_BYTES


@host_function("SoftMaxGradTilingFunc")
def softmax_grad_tiling_func(
    src_shape: Shape,
    type_size: int,
    local_work_space_size: int,
    tiling: SoftMaxTiling,
    is_front: bool = False,
) -> None:
    """SoftMaxGradTilingFunc: fills the tiling of the two gradients, for that much scratch."""
    if matrix := _matrix_of("SoftMaxGradTilingFunc", src_shape, type_size):
        row = tilings.grad_row(matrix.k, type_size, is_front)
        _fill(tiling, matrix, local_work_space_size, row)


def _v2_row(matrix: _Matrix, is_basic: bool) -> int:
    row = tilings.flash_v2_row(matrix.k, matrix.size, matrix.sum_size, is_basic)
    return row + FLOATS_PER_REPEAT if is_basic and matrix.k == _SPECIAL_K else row


def _v2_update_on_950(matrix: _Matrix) -> int:
    if matrix.size == FLOAT_BYTES:
        return round_up(matrix.m, FLOATS_PER_REPEAT) + matrix.m * 2 * matrix.block
    blocks = 3 if matrix.sum_size == FLOAT_BYTES else 2
    return 2 * round_up(matrix.m, FLOATS_PER_REPEAT) + matrix.m * (blocks * matrix.block + matrix.k)


@host_function("GetSoftMaxFlashV2MaxTmpSize", returns="uint32_t")
def get_softmax_flash_v2_max_tmp_size(
    src_shape: Shape,
    data_type_size1: int,
    data_type_size2: int,
    is_update: bool,
    is_basic_block: bool = False,
    is_flash_output_brc: bool = False,
) -> int:
    """GetSoftMaxFlashV2MaxTmpSize: the most bytes of scratch that SoftmaxFlashV2 uses."""
    matrix = _matrix_of("GetSoftMaxFlashV2MaxTmpSize", src_shape, data_type_size1, data_type_size2)
    if not matrix:
        return 0
    is_basic = is_basic_block and tilings.is_basic_shape(matrix.m, matrix.k)
    if not is_950():
        rows = tilings.within_basic_pass(matrix.m, matrix.k) if is_basic else matrix.m
        floats = rows * _v2_row(matrix, is_basic)
    elif not is_update:
        floats = max(matrix.whole_on_950(), matrix.m * matrix.floats_per_row)
    elif matrix.m <= 2:
        floats = _v2_update_on_950(matrix)
    else:
        floats = matrix.m * tilings.flash_v2_row(matrix.k, matrix.size, matrix.sum_size, is_basic)
    return floats * FLOAT_BYTES


@host_function("GetSoftMaxFlashV2MinTmpSize", returns="uint32_t")
def get_softmax_flash_v2_min_tmp_size(
    src_shape: Shape,
    data_type_size1: int,
    data_type_size2: int,
    is_update: bool,
    is_basic_block: bool = False,
    is_flash_output_brc: bool = False,
) -> int:
    """GetSoftMaxFlashV2MinTmpSize: the fewest bytes of scratch for SoftmaxFlashV2."""
    matrix = _matrix_of("GetSoftMaxFlashV2MinTmpSize", src_shape, data_type_size1, data_type_size2)
    if not matrix:
        return 0
    if is_950():
        first = matrix.whole_on_950(4 if is_basic_block else ROW_GROUP)
        return (_v2_update_on_950(matrix) if is_update else first) * FLOAT_BYTES
    is_basic = is_basic_block and matrix.k % FLOATS_PER_REPEAT == 0
    rows = ROW_GROUP if is_basic else 1
    if is_flash_output_brc:
        rows = min(block_elements(matrix.size), matrix.m)
    return rows * _v2_row(matrix, is_basic) * FLOAT_BYTES


@host_function("SoftMaxFlashV2TilingFunc")
def softmax_flash_v2_tiling_func(
    src_shape: Shape,
    data_type_size1: int,
    data_type_size2: int,
    local_work_space_size: int,
    tiling: SoftMaxTiling,
    is_update: bool,
    is_basic_block: bool = False,
    is_flash_output_brc: bool = False,
) -> None:
    """SoftMaxFlashV2TilingFunc: fills the tiling of SoftmaxFlashV2, for that much scratch."""
    name = "SoftMaxFlashV2TilingFunc"
    if not (matrix := _matrix_of(name, src_shape, data_type_size1, data_type_size2)):
        return
    is_basic = is_basic_block and tilings.is_basic_shape(matrix.m, matrix.k)
    rows = local_work_space_size // FLOAT_BYTES // _v2_row(matrix, is_basic)
    rows = tilings.flash_v2_rows(
        matrix.m, matrix.k, rows, matrix.size, is_basic, is_flash_output_brc
    )
    tilings.fill(tiling, matrix.m, matrix.k, matrix.sum_size, rows)
    if is_flash_output_brc and rows < matrix.m and rows % block_elements(matrix.size):
        hint = "give it at least what GetSoftMaxFlashV2MinTmpSize gives with isFlashOutputBrc"
        refuse(name, f"passes of {rows} rows, whose sums are not whole 32-byte blocks", hint)


def _v3_matrix_of(name: str, shape: Shape, size: int, sum_size: int) -> _Matrix | None:
    if (size, sum_size) != (HALF_BYTES, FLOAT_BYTES):
        refuse(name, f"the type sizes {size} and {sum_size}", "it takes only 2 and 4")
        return None
    return _matrix_of(name, shape, size, sum_size)


@host_function(
    "GetSoftMaxFlashV3MaxMinTmpSize", outputs=("maxValue", "minValue"), outputs_before="is_update"
)
def get_softmax_flash_v3_max_min_tmp_size(
    src_shape: Shape,
    data_type_size1: int,
    data_type_size2: int,
    is_update: bool,
    is_basic_block: bool = False,
) -> tuple[int, int] | None:
    """GetSoftMaxFlashV3MaxMinTmpSize: the most and the fewest bytes of scratch."""
    name = "GetSoftMaxFlashV3MaxMinTmpSize"
    if not (matrix := _v3_matrix_of(name, src_shape, data_type_size1, data_type_size2)):
        return None
    if is_950():
        row = matrix.floats_per_row if is_update else matrix.k + FLOATS_PER_REPEAT
        nbytes = matrix.m * row * FLOAT_BYTES
        return nbytes, nbytes
    row_bytes = tilings.flash_v3_row(matrix.k, matrix.sum_size) * FLOAT_BYTES
    return matrix.m * row_bytes, row_bytes


@host_function("SoftMaxFlashV3TilingFunc")
def softmax_flash_v3_tiling_func(
    src_shape: Shape,
    data_type_size1: int,
    data_type_size2: int,
    local_work_space_size: int,
    tiling: SoftMaxTiling,
    is_update: bool,
    is_basic_block: bool = False,
) -> None:
    """SoftMaxFlashV3TilingFunc: fills the tiling of SoftmaxFlashV3, for that much scratch."""
    name = "SoftMaxFlashV3TilingFunc"
    if matrix := _v3_matrix_of(name, src_shape, data_type_size1, data_type_size2):
        row = tilings.flash_v3_row(matrix.k, matrix.sum_size)
        rows = local_work_space_size // FLOAT_BYTES // row
        tilings.fill(tiling, matrix.m, matrix.k, matrix.sum_size, tilings.in_groups(rows, matrix.m))
