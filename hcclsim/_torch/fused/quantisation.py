"""The arithmetic that the fused calls share: products, int8 and packed scales."""

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics import quant_words
from hcclsim._torch.fused.checks import check_choice, check_dimensions, check_tensor, check_type
from hcclsim._torch.fused.tensors import npu_operator

INT8_MAX = np.float32(127)
_BLOCK = 8  # In combine, this many elements share a scale (inferred from the A3's kernel).

_DROPPED_BITS = 13  # A quant word's scale is a float32 without these low bits.


def widened(x: Array) -> Array:
    return x.astype(np.float32, copy=False)


def product(x1: Array, x2: Array, bias: Array | None) -> Array:
    """`x1 @ x2 + bias` in float32. The cube sums halves in float32, and int8 in int32."""
    accumulator = np.float64 if x1.dtype == np.int8 else np.float32  # float64 holds any int32.
    result = x1.astype(accumulator) @ x2.astype(accumulator)
    if bias is not None:
        result += bias.astype(accumulator)
    return widened(result)


def to_int8(x: Array) -> Array:
    """Round halves to even, and saturate. NaN gives 0, as it does in Cast."""
    result: Array = np.nan_to_num(np.rint(x)).clip(-128, 127).astype(np.int8)
    return result


def to_int8_blocks(rows: Array) -> tuple[Array, Array]:
    """The rows in int8, and a scale of their own type for each block of a row."""
    width = rows.shape[1]
    scales = np.maximum.reduceat(np.abs(widened(rows)), range(0, width, _BLOCK), axis=1) / INT8_MAX
    values = to_int8(widened(rows) / scales.repeat(_BLOCK, axis=1)[:, :width])
    return values, scales.astype(rows.dtype)


def from_int8_blocks(values: Array, scales: Array) -> Array:
    steps = widened(scales).repeat(_BLOCK, axis=1)[:, : values.shape[1]]
    rows: Array = (values * steps).astype(scales.dtype)
    return rows


def scale_values(scale: Array) -> Array:
    """A dequantisation scale in float32. An integer one is packed by `npu_trans_quant_param`."""
    if scale.dtype.kind not in "iu":
        return widened(scale)
    return quant_words.scale(scale)


@npu_operator
def npu_trans_quant_param(
    scale: Array, offset: Array | None = None, round_mode: int | None = 0
) -> Array:
    """Pack float32 scales into int64. `round_mode` 0 truncates to 19 bits, and 1 rounds."""
    check_choice("round_mode", round_mode or 0, 0, 1)
    check_type("scale", scale, ["float32"])
    check_dimensions("scale", scale, 1, 2)
    if not scale.size:
        raise UsageError("scale may not be empty")
    bits = scale.view(np.uint32).astype(np.int64)
    if round_mode:
        is_odd = (bits >> _DROPPED_BITS) & 1
        bits += (1 << (_DROPPED_BITS - 1)) - 1 + is_odd  # This rounds halves to even.
    offsets = np.zeros(1, np.int64)
    if offset is not None:
        n = offset.size if scale.shape == (1,) else scale.shape[-1]
        check_tensor("scale", scale, ["float32"], (1,), (n,), (1, n))
        check_tensor("offset", offset, ["float32"], (1,), (n,), (1, n))
        offsets = np.rint(offset.reshape(-1)).clip(-256, 255).astype(np.int64)
    kept = quant_words.scale(bits).view(np.uint32).astype(np.int64)
    return quant_words.packed(kept, offsets, is_signed=True)
