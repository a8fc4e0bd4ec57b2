"""The size and tiling functions of reductions, normalisations, quantisation and the like."""

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim.host._functions import Shape, host_function, refuse

_TRANSPOSED_ROWS = 16


@host_function("GetCumSumMaxMinTmpSize", outputs=("most", "least"))
def get_cum_sum_max_min_tmp_size(
    shape: Shape, type_size: int, is_last_axis: bool, is_reuse_source: bool
) -> tuple[int, int] | None:
    """GetCumSumMaxMinTmpSize: the most bytes that CumSum can use, and the fewest that it needs."""
    if (
        len(shape) != 2
        or type_size not in (2, 4)
        or shape[1] <= 0
        or shape[1] * type_size % DATA_BLOCK
    ):
        refuse(
            "GetCumSumMaxMinTmpSize",
            f"the shape {tuple(shape)}",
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
