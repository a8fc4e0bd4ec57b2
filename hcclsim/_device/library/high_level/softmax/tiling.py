"""How the A2 and A3 split a SoftMax into passes. All of it is inferred from the vendor's source.

Scratch is counted in floats. Each row of a pass needs the same number of them, which the
functions named `..._row` give. Reducing a row takes one repeat of scratch.
"""

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_REPEAT, HALF_BYTES
from hcclsim._device.library.high_level.softmax.structs import (
    SoftMaxShapeInfo,
    SoftMaxTiling,
    Tiling,
)
from hcclsim._device.machine.call import Call

ROW_GROUP = 8  # A pass has a multiple of this many rows, if it can.
NZ_COLUMNS = 16
MAX_BASIC_K = 2048
_MAX_BASIC_PASS = 16384  # Elements.


def block_elements(type_size: int) -> int:
    return DATA_BLOCK // type_size


def flash_v2_row(k: int, type_size: int, sum_size: int, is_basic_block: bool) -> int:
    """Halves are first copied there as floats."""
    block = block_elements(sum_size)
    if type_size == FLOAT_BYTES:
        return block + FLOATS_PER_REPEAT
    return block * (1 if is_basic_block else 2) + k + FLOATS_PER_REPEAT


def flash_v2_nz_row(k: int) -> int:
    return 3 * NZ_COLUMNS + k


def flash_v3_row(k: int, sum_size: int) -> int:
    return 5 * block_elements(sum_size) + 2 * k + FLOATS_PER_REPEAT


def flash_update_row(k: int, sum_size: int) -> int:
    return 4 * block_elements(sum_size) + 2 * k


def grad_row(k: int, type_size: int, is_front: bool) -> int:
    block = block_elements(type_size)
    if type_size == FLOAT_BYTES:
        return block * (1 if is_front else 2) + k + FLOATS_PER_REPEAT
    return 2 * block + 3 * k + FLOATS_PER_REPEAT


def is_basic_shape(m: int, k: int) -> bool:
    return m % ROW_GROUP == 0 and k % FLOATS_PER_REPEAT == 0


def in_groups(rows: int, m: int, group: int = ROW_GROUP) -> int:
    """The rows of a pass, when the scratch would hold `rows` of the `m` that there are."""
    return rows - rows % group if group < rows < m else min(rows, m)


def without_tail(rows: int, m: int, k: int) -> int:
    """A shorter pass that divides `m`, as basic blocks need."""
    if rows <= ROW_GROUP or not is_basic_shape(m, k):
        return rows
    rows = max(each for each in range(ROW_GROUP, rows + 1, ROW_GROUP) if m % each == 0)
    return within_basic_pass(rows, k)


def within_basic_pass(rows: int, k: int) -> int:
    while rows * k >= _MAX_BASIC_PASS:
        rows //= 2
    return rows


def fill(tiling: Tiling, m: int, k: int, sum_size: int, rows: int) -> None:
    """For passes of `rows` rows. With too little scratch for one row, there are none."""
    block = block_elements(sum_size)
    passes, tail = divmod(m, rows) if rows else (0, 0)
    tiling.src_m, tiling.src_k, tiling.src_size = m, k, m * k
    tiling.out_max_m, tiling.out_max_k, tiling.out_max_size = m, block, m * block
    tiling.split_m, tiling.split_k, tiling.split_size = rows, k, rows * k
    tiling.reduce_m, tiling.reduce_k, tiling.reduce_size = rows, block, rows * block
    tiling.range_m, tiling.tail_m = passes, tail
    tiling.tail_split_size, tiling.tail_reduce_size = tail * k, tail * block


def flash_v2_rows(
    m: int, k: int, rows: int, type_size: int, is_basic_block: bool, is_without_brc: bool
) -> int:
    """Without broadcasting, each pass must give whole blocks of sums."""
    rows = min(rows, m)
    if is_basic_block:
        rows = without_tail(rows, m, k)
    return in_groups(rows, m, block_elements(type_size) if is_without_brc else ROW_GROUP)


# C++ needs it in constant expressions, so softmax.h has the same arithmetic.
@ascendc("SoftMaxFlashV2TilingFunc", cpp=None)
def softmax_flash_v2_tiling_func(
    call: Call,
    shape_info: SoftMaxShapeInfo,
    data_type_size1: int,
    data_type_size2: int,
    local_work_space_size: int,
    is_update: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    is_flash_output_brc: bool = False,
) -> SoftMaxTiling:
    """The tiling of SoftmaxFlashV2, for a shape that only the kernel knows."""
    if not {data_type_size1, data_type_size2} <= {HALF_BYTES, FLOAT_BYTES}:
        raise UsageError(f"{call.name}'s type sizes must be 2 or 4")
    m = integer(shape_info.src_m, f"{call.name}'s srcM", 0)
    k = integer(shape_info.src_k, f"{call.name}'s srcK", 0)
    is_basic = is_basic_block and is_basic_shape(m, k) and not is_data_format_nz
    if is_data_format_nz:
        row = flash_v2_nz_row(k)
    else:
        row = flash_v2_row(k, data_type_size1, data_type_size2, is_basic)
    rows = local_work_space_size // FLOAT_BYTES // row
    rows = flash_v2_rows(m, k, rows, data_type_size1, is_basic, is_flash_output_brc)
    tiling = SoftMaxTiling()
    fill(tiling, m, k, data_type_size2, rows)
    return tiling
