"""The size and tiling functions of the SoftMax family. The figures are the vendor's source's.

Until they are returned, sizes are counted in floats.
"""

import math
from typing import NamedTuple

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._device.library.high_level.softmax import tiling as tilings
from hcclsim._device.library.high_level.softmax.structs import (
    LogSoftMaxTiling,
    SoftMaxTiling,
    Tiling,
)
from hcclsim._device.library.high_level.softmax.tiling import (
    FLOAT_SIZE,
    REPEAT,
    ROW_GROUP,
    block_elements,
)
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._job.context import chip
from hcclsim.host._functions import Shape, host_function, refuse

_SPECIAL_K = 1024  # Basic blocks of this width are reduced in two repeats of scratch.


class _Problem(NamedTuple):
    m: int
    k: int
    size: int  # That of the source's type.
    sum_size: int

    @property
    def block(self) -> int:
        return block_elements(self.sum_size)

    @property
    def row(self) -> int:
        return self.block + self.k + REPEAT

    def whole_on_950(self, per_row: int = ROW_GROUP) -> int:
        """The 950 takes all rows in one pass."""
        m, k = self.m, self.k
        return max(m * (per_row + k) + 4 * REPEAT + round_up(m, ROW_GROUP), m * (self.block + k))


def _problem(name: str, shape: Shape, size: int, sum_size: int | None = None) -> _Problem | None:
    sum_size = size if sum_size is None else sum_size
    if not shape or min(shape) <= 0 or not {size, sum_size} <= {2, FLOAT_SIZE}:
        what = f"the shape {tuple(shape)} with a type size of {size}"
        refuse(name, what, "it needs at least one element, and halves or floats")
        return None
    return _Problem(math.prod(shape[:-1]), shape[-1], size, sum_size)


def _softmax_sizes(name: str, shape: Shape, size: int, is_update: bool = False) -> tuple[int, int]:
    """The most and the fewest bytes, for SoftMax, LogSoftMax and SoftmaxFlash."""
    if not (p := _problem(name, shape, size)):
        return 0, 0
    if on_950(chip()):
        least = p.m * (p.block + p.k) if is_update else p.whole_on_950()
        most = max(least, p.m * p.row)
    else:
        least = tilings.flash_update_row(p.k, size) if is_update else p.row
        most = p.m * least
    return most * FLOAT_SIZE, least * FLOAT_SIZE


def _fill(tiling: Tiling, p: _Problem, nbytes: int, row: int) -> None:
    rows = tilings.in_groups(nbytes // FLOAT_SIZE // row, p.m)
    tilings.fill(tiling, p.m, p.k, p.sum_size, tilings.without_tail(rows, p.m, p.k))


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
    if p := _problem("SoftMaxTilingFunc", src_shape, type_size):
        _fill(tiling, p, local_work_space_size, p.row)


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
    if p := _problem("LogSoftMaxTilingFunc", src_shape, type_size):
        _fill(tiling, p, local_work_space_size, p.row)


@host_function("IsBasicBlockInSoftMax", returns="bool")
def is_basic_block_in_softmax(tiling: SoftMaxTiling, type_size: int = 2) -> bool:
    """IsBasicBlockInSoftMax: whether a call with this tiling may set isBasicBlock."""
    k: int = tiling.src_k
    is_in_range = k * type_size >= REPEAT_BYTES and k < tilings.MAX_BASIC_K
    return is_in_range and k % REPEAT == 0 and not tiling.tail_m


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
    if p := _problem("SoftMaxFlashTilingFunc", src_shape, type_size):
        row = tilings.flash_update_row(p.k, type_size) if is_update else p.row
        _fill(tiling, p, local_work_space_size, row)


@host_function("GetSoftMaxGradMaxTmpSize", returns="uint32_t")
def get_softmax_grad_max_tmp_size(
    src_shape: Shape, type_size: int, is_front: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxGradMaxTmpSize: the most bytes of scratch that the two gradients use."""
    p = _problem("GetSoftMaxGradMaxTmpSize", src_shape, type_size)
    return p.m * tilings.grad_row(p.k, type_size, is_front) * FLOAT_SIZE if p else 0


@host_function("GetSoftMaxGradMinTmpSize", returns="uint32_t")
def get_softmax_grad_min_tmp_size(
    src_shape: Shape, type_size: int, is_front: bool, is_reuse_source: bool = False
) -> int:
    """GetSoftMaxGradMinTmpSize: the fewest bytes of scratch for the two gradients."""
    if not (p := _problem("GetSoftMaxGradMinTmpSize", src_shape, type_size)):
        return 0
    if on_950(chip()):
        return round_up(p.m, REPEAT) * (1 if is_front else 2) * FLOAT_SIZE
    return tilings.grad_row(p.k, type_size, is_front) * FLOAT_SIZE


@host_function("SoftMaxGradTilingFunc")
def softmax_grad_tiling_func(
    src_shape: Shape,
    type_size: int,
    local_work_space_size: int,
    tiling: SoftMaxTiling,
    is_front: bool = False,
) -> None:
    """SoftMaxGradTilingFunc: fills the tiling of the two gradients, for that much scratch."""
    if p := _problem("SoftMaxGradTilingFunc", src_shape, type_size):
        _fill(tiling, p, local_work_space_size, tilings.grad_row(p.k, type_size, is_front))


def _v2_row(p: _Problem, is_basic: bool) -> int:
    row = tilings.flash_v2_row(p.k, p.size, p.sum_size, is_basic)
    return row + REPEAT if is_basic and p.k == _SPECIAL_K else row


def _v2_update_on_950(p: _Problem) -> int:
    if p.size == FLOAT_SIZE:
        return round_up(p.m, REPEAT) + p.m * 2 * p.block
    blocks = 3 if p.sum_size == FLOAT_SIZE else 2
    return 2 * round_up(p.m, REPEAT) + p.m * (blocks * p.block + p.k)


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
    p = _problem("GetSoftMaxFlashV2MaxTmpSize", src_shape, data_type_size1, data_type_size2)
    if not p:
        return 0
    is_basic = is_basic_block and tilings.is_basic_shape(p.m, p.k)
    if not on_950(chip()):
        floats = (tilings.within_basic_pass(p.m, p.k) if is_basic else p.m) * _v2_row(p, is_basic)
    elif not is_update:
        floats = max(p.whole_on_950(), p.m * p.row)
    elif p.m <= 2:
        floats = _v2_update_on_950(p)
    else:
        floats = p.m * tilings.flash_v2_row(p.k, p.size, p.sum_size, is_basic)
    return floats * FLOAT_SIZE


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
    p = _problem("GetSoftMaxFlashV2MinTmpSize", src_shape, data_type_size1, data_type_size2)
    if not p:
        return 0
    if on_950(chip()):
        first = p.whole_on_950(4 if is_basic_block else ROW_GROUP)
        return (_v2_update_on_950(p) if is_update else first) * FLOAT_SIZE
    is_basic = is_basic_block and p.k % REPEAT == 0
    rows = ROW_GROUP if is_basic else 1
    if is_flash_output_brc:
        rows = min(block_elements(p.size), p.m)
    return rows * _v2_row(p, is_basic) * FLOAT_SIZE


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
    if not (p := _problem(name, src_shape, data_type_size1, data_type_size2)):
        return
    is_basic = is_basic_block and tilings.is_basic_shape(p.m, p.k)
    rows = local_work_space_size // FLOAT_SIZE // _v2_row(p, is_basic)
    rows = tilings.flash_v2_rows(p.m, p.k, rows, p.size, is_basic, is_flash_output_brc)
    tilings.fill(tiling, p.m, p.k, p.sum_size, rows)
    if is_flash_output_brc and rows < p.m and rows % block_elements(p.size):
        hint = "give it at least what GetSoftMaxFlashV2MinTmpSize gives with isFlashOutputBrc"
        refuse(name, f"passes of {rows} rows, whose sums are not whole 32-byte blocks", hint)


def _v3_problem(name: str, shape: Shape, size: int, sum_size: int) -> _Problem | None:
    if (size, sum_size) != (2, FLOAT_SIZE):
        refuse(name, f"the type sizes {size} and {sum_size}", "it takes only 2 and 4")
        return None
    return _problem(name, shape, size, sum_size)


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
    p = _v3_problem("GetSoftMaxFlashV3MaxMinTmpSize", src_shape, data_type_size1, data_type_size2)
    if not p:
        return None
    if on_950(chip()):
        nbytes = p.m * (p.row if is_update else p.k + REPEAT) * FLOAT_SIZE
        return nbytes, nbytes
    row_bytes = tilings.flash_v3_row(p.k, p.sum_size) * FLOAT_SIZE
    return p.m * row_bytes, row_bytes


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
    if p := _v3_problem("SoftMaxFlashV3TilingFunc", src_shape, data_type_size1, data_type_size2):
        rows = local_work_space_size // FLOAT_SIZE // tilings.flash_v3_row(p.k, p.sum_size)
        tilings.fill(tiling, p.m, p.k, p.sum_size, tilings.in_groups(rows, p.m))
