"""Host code: the tilings of Hccl, Matmul and the high-level calls, and the sizes of scratch."""

from hcclsim._data.usage import missing_names as _missing_names
from hcclsim.host import (
    _activation_functions,
    _normalisation_functions,
    _normalisation_tilings,
    _quantisation_functions,
    _reduction_functions,
    _shape_functions,
    _softmax_functions,
    _sorting_functions,
)
from hcclsim.host._functions import HOST_FUNCTIONS as _HOST_FUNCTIONS
from hcclsim.host._functions import for_python as _for_python
from hcclsim.host._matmul_enums import DequantType, MatrixMadType, MatrixTraverse, ScheduleType
from hcclsim.host._matmul_tiling import MatmulApiTiling
from hcclsim.host._mc2_tiling import Mc2CcTilingConfig
from hcclsim.host._multi_core_tiling import BatchMatmulTiling, MultiCoreMatmulTiling
from hcclsim.host._platform import PlatformInfo, get_ascendc_platform

__all__ = [
    "BatchMatmulTiling",
    "DequantType",
    "MatmulApiTiling",
    "MatrixMadType",
    "MatrixTraverse",
    "Mc2CcTilingConfig",
    "MultiCoreMatmulTiling",
    "PlatformInfo",
    "ScheduleType",
    "get_ascendc_platform",
]
# Importing the modules above has filled the list of size and tiling functions.
_FUNCTIONS = {row.python_name: _for_python(row) for row in _HOST_FUNCTIONS if row.python_name}
globals().update(_FUNCTIONS)
__all__ += _FUNCTIONS
__getattr__ = _missing_names(__name__, __all__)
