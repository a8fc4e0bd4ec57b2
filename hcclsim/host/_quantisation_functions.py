"""The size functions of the quantisation calls."""

import math

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._device.library.high_level.quantisation.antiquantise import LEAST_FOR_ANTI_QUANT
from hcclsim._device.library.high_level.quantisation.quantise import LEAST_FOR_QUANT
from hcclsim._device.library.high_level.quantisation.scales import FP4
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim.host._functions import Shape, refuse
from hcclsim.host._size_functions import Factors, Sizes, accepts, factor_function, size_function

_ANY_SIZE = 1, 2, 4, 8
_SPARE_FLOATS = 72  # A repeat and a block.


@size_function("GetQuantizeMaxMinTmpSize", "get_quantize_max_min_tmp_size")
@size_function("GetAscendQuantMaxMinTmpSize")
def get_ascend_quant_max_min_tmp_size(src_shape: Shape, type_size: int) -> Sizes:
    """GetAscendQuantMaxMinTmpSize, and the same for Quantize."""
    if not accepts("GetAscendQuantMaxMinTmpSize", src_shape, (), type_size):
        return None
    return max(round_up(2 * math.prod(src_shape), DATA_BLOCK), LEAST_FOR_QUANT), LEAST_FOR_QUANT


@factor_function("GetQuantizeTmpBufferFactorSize", "get_quantize_tmp_buffer_factor_size")
@factor_function("GetAscendQuantTmpBufferFactorSize")
def get_ascend_quant_tmp_buffer_factor_size() -> Factors:
    """GetAscendQuantTmpBufferFactorSize, and the same for Quantize."""
    return 2, 0


@size_function("GetDequantizeMaxMinTmpSize", "get_dequantize_max_min_tmp_size")
@size_function("GetAscendDequantMaxMinTmpSize")
def get_ascend_dequant_max_min_tmp_size(src_shape: Shape, type_size: int) -> Sizes:
    """GetAscendDequantMaxMinTmpSize, and the same for Dequantize."""
    if not accepts("GetAscendDequantMaxMinTmpSize", src_shape, (1, 2), type_size, _ANY_SIZE):
        return None
    for_scales = _SPARE_FLOATS + src_shape[-1]
    most, least = for_scales + math.prod(src_shape), for_scales + src_shape[-1]
    return FLOAT_BYTES * most, FLOAT_BYTES * least


@factor_function("GetDequantizeTmpBufferFactorSize", "get_dequantize_tmp_buffer_factor_size")
@factor_function("GetAscendDequantTmpBufferFactorSize")
def get_ascend_dequant_tmp_buffer_factor_size(src_shape: Shape) -> Factors:
    """GetAscendDequantTmpBufferFactorSize, and the same for Dequantize."""
    if len(src_shape) == 2:
        return 1, _SPARE_FLOATS + src_shape[1]
    return (2, _SPARE_FLOATS) if len(src_shape) == 1 else (0, 0)


@factor_function("GetAscendAntiQuantTmpBufferFactorSize")
def get_ascend_anti_quant_tmp_buffer_factor_size(
    src_shape: Shape,
    scale_shape: Shape,
    is_transpose: bool,
    input_data_type: DataType,
    output_data_type: DataType,
) -> Factors:
    """GetAscendAntiQuantTmpBufferFactorSize: how many arrays are live, and what is extra."""
    if min((*src_shape, *scale_shape), default=0) < 0:
        what = f"the shapes {tuple(src_shape)} and {tuple(scale_shape)}"
        refuse("GetAscendAntiQuantTmpBufferFactorSize", what, "no size is negative")
        return 0, 0
    scales = math.prod(scale_shape)
    if input_data_type in FP4:
        return 0, 2 * round_up(scales, DATA_BLOCK) if is_transpose else 0
    if output_data_type is dtypes.float16:
        return 0, 0
    if scales == 1:
        return 1, 0
    # The scales and offsets become floats, and so do 64 elements of each row.
    floats = 80 * scales if is_transpose else 2 * scales + 64 * math.prod(src_shape[:1])
    return 0, FLOAT_BYTES * floats


@size_function("GetAscendAntiQuantMaxMinTmpSize", also_apart=True)
def get_ascend_anti_quant_max_min_tmp_size(
    src_shape: Shape,
    scale_shape: Shape,
    is_transpose: bool,
    input_data_type: DataType,
    output_data_type: DataType,
) -> Sizes:
    """GetAscendAntiQuantMaxMinTmpSize: the most and the fewest bytes of scratch."""
    if not accepts("GetAscendAntiQuantMaxMinTmpSize", src_shape, (), output_data_type.sizeof()):
        return None
    is_per_tensor, size = get_ascend_anti_quant_tmp_buffer_factor_size(
        src_shape, scale_shape, is_transpose, input_data_type, output_data_type
    )
    if is_per_tensor:
        return FLOAT_BYTES * math.prod(src_shape), LEAST_FOR_ANTI_QUANT
    return size, size


@size_function("GetAntiQuantizeMaxMinTmpSize")
def get_anti_quantize_max_min_tmp_size(
    src_shape: Shape,
    scale_shape: Shape,
    is_transpose: bool,
    input_data_type: DataType,
    output_data_type: DataType,
) -> Sizes:
    """GetAntiQuantizeMaxMinTmpSize. AntiQuantize needs no scratch."""
    return 0, 0


@factor_function("GetAntiQuantizeTmpBufferFactorSize")
def get_anti_quantize_tmp_buffer_factor_size(
    src_shape: Shape, scale_shape: Shape, input_data_type: DataType, output_data_type: DataType
) -> Factors:
    """GetAntiQuantizeTmpBufferFactorSize: how many arrays are live, and what is extra."""
    return 0, 0
