"""The C++ register API, AscendC::Reg or MicroAPI. Template arguments are keywords."""

from hcclsim._data.usage import missing_names as _missing_names
from hcclsim._device.isa.register import registers as _registers
from hcclsim._device.isa.register.micro_api import calls as _calls
from hcclsim._device.isa.register.micro_api.options import (
    CastTrait,
    DataCopyMode,
    GatherMaskMode,
    HighLowPart,
    HistogramsBinType,
    HistogramsType,
    IndexOrder,
    LoadDist,
    MaskDist,
    MaskMergeMode,
    MaskPattern,
    MemType,
    PairReduce,
    PostLiteral,
    RegLayout,
    RegTrait,
    SatMode,
    StoreDist,
)
from hcclsim._device.isa.register.micro_api.tensors import RegTensor
from hcclsim._device.isa.table import instruction as _instruction

RegTraitNumOne, RegTraitNumTwo = RegTrait
MaskReg = _registers.vector_bool
AddrReg = _registers.addr_reg
UnalignRegForLoad = _registers.vector_load_unalign
UnalignRegForStore = _registers.vector_store_unalign

globals().update(_instruction.python_names(_instruction.Api.REG))

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__)
