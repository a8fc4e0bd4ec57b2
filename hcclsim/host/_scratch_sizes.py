"""The scratch space that high-level calls need. The sizes are inferred from the vendor's source."""

from collections.abc import Sequence

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._job.context import current
from hcclsim._rules.hccl_setup import HOST_CALL_FAILED

_TRANSPOSED_ROWS = 16


def cum_sum_scratch(
    shape: Sequence[int], type_size: int, is_last_axis: bool
) -> tuple[int, int] | None:
    """GetCumSumMaxMinTmpSize: the most bytes that CumSum can use, and the fewest that it needs."""
    if (
        len(shape) != 2
        or type_size not in (2, 4)
        or shape[1] <= 0
        or shape[1] * type_size % DATA_BLOCK
    ):
        current().warn(
            HOST_CALL_FAILED,
            f"GetCumSumMaxMinTmpSize gives no sizes for the shape {tuple(shape)}",
            hint="it takes two axes of halves or floats, with rows of whole 32-byte blocks",
        )
        return None
    rows, columns = shape
    is_half = type_size == 2
    if not is_last_axis:  # Only halves need room, to be summed as floats.
        size = rows * columns * 4 if is_half else 0
        return size, size
    # Rows are transposed there and back, and halves take one copy more.
    row_bytes = columns * type_size * (3 if is_half else 2)
    return round_up(rows, _TRANSPOSED_ROWS) * row_bytes, _TRANSPOSED_ROWS * row_bytes
