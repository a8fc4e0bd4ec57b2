"""The C++ register API, AscendC::Reg or MicroAPI. Template arguments are keywords."""

from hcclsim._data.dtypes import DataType as _DataType
from hcclsim._data.dtypes import data_type as _data_type
from hcclsim._data.usage import member as _member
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
from hcclsim._device.isa.register.pairs import pair_of as _pair_of
from hcclsim._device.isa.table import instruction as _instruction

RegTraitNumOne, RegTraitNumTwo = RegTrait
MaskReg = _registers.vector_bool
AddrReg = _registers.addr_reg
UnalignRegForLoad = _registers.vector_load_unalign
UnalignRegForStore = _registers.vector_store_unalign


def RegTensor(dtype: _DataType, reg_trait: RegTrait = RegTraitNumOne) -> _registers.Vector:  # noqa: N802 - the C++ name
    """`RegTensor<T, trait>`. One register is the same as a `reg.vector_T`."""
    is_pair = _member(reg_trait, RegTrait, "RegTensor's reg_trait") is RegTraitNumTwo
    return (_pair_of if is_pair else _registers.vector_of)(_data_type(dtype, "RegTensor's dtype"))()


globals().update(_instruction.python_names(_instruction.Api.REG))

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__)
