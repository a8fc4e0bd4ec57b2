"""Reductions, gathering, transposing, sorting, and the copies that rearrange."""

from hcclsim._device.isa.copy import nddma_in_c as _nddma_in_c
from hcclsim._device.isa.copy.loop_mode import DataCopyMVType, LoopModeParams
from hcclsim._device.isa.copy.nddma import NdDmaConfig, NdDmaLoopInfo, NdDmaParams
from hcclsim._device.isa.copy.slices import Nz2NdParamsFull, SliceInfo
from hcclsim._device.isa.vector import interleaving as _interleaving
from hcclsim._device.isa.vector.block_transposing import TransDataTo5HDParams
from hcclsim._device.isa.vector.gather_mask import GatherMaskMode
from hcclsim._device.isa.vector.gather_scatter import GatherRepeatParams
from hcclsim._device.isa.vector.pointers import _tuple_of
from hcclsim._device.isa.vector.reduction_rows import ReduceType
from hcclsim._device.isa.vector.sorting import MrgSort4Info, MrgSortSrcList
from hcclsim._device.isa.vector.transposing import TransposeParamsExt, TransposeType
from hcclsim._device.library.high_level.sorting import SortConfig, SortType
from hcclsim._device.library.high_level.topk import TopKInfo
from hcclsim._device.library.high_level.topk_tiling import (
    TopKAlgo,
    TopKConfig,
    TopKMode,
    TopKOrder,
    TopkTiling,
)

# These are the older names.
MultiCopyConfig, MultiCopyLoopInfo, MultiCopyParams = NdDmaConfig, NdDmaLoopInfo, NdDmaParams

__all__ = [
    "DataCopyMVType",
    "GatherMaskMode",
    "GatherRepeatParams",
    "LoopModeParams",
    "MrgSort4Info",
    "MrgSortSrcList",
    "MultiCopyConfig",
    "MultiCopyLoopInfo",
    "MultiCopyParams",
    "NdDmaConfig",
    "NdDmaLoopInfo",
    "NdDmaParams",
    "Nz2NdParamsFull",
    "ReduceType",
    "SliceInfo",
    "SortConfig",
    "SortType",
    "TopKAlgo",
    "TopKConfig",
    "TopKInfo",
    "TopKMode",
    "TopKOrder",
    "TopkTiling",
    "TransDataTo5HDParams",
    "TransposeParamsExt",
    "TransposeType",
]
__all__ += ["_tuple_of"]  # C++ builds lists with it, and finds it in hcclsim.asc.
