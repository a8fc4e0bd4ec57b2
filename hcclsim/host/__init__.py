"""Host tiling: fills the structs that a kernel's Hccl and Matmul read."""

from hcclsim._data.usage import missing_names as _missing_names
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
__getattr__ = _missing_names(__name__, __all__)
