"""The C API under its exact C names: the 950's register unit, and the calls around it."""

from hcclsim import asc as _asc  # Its rows have names in the C API too.
from hcclsim._data.enums import MemDsbT as _MemDsbT
from hcclsim._data.enums import PipeID as _PipeID
from hcclsim._data.usage import missing_names as _missing_names
from hcclsim._device.isa import c_rows as _c_rows
from hcclsim._device.isa.register import registers as _registers
from hcclsim._device.isa.register.registers import (
    addr_reg,
    uint32,
    vector_bool,
    vector_load_unalign,
    vector_store_unalign,
)
from hcclsim._device.isa.sync.events import EVENT_IDS as _EVENT_IDS
from hcclsim._device.isa.table import instruction as _instruction
from hcclsim._device.isa.table.lacking import lacking_in_c as _lacking
from hcclsim.reg._function import asc_vf_call, simd_vf

iter_reg = addr_reg  # the deprecated name
asc_saturation_mode = _asc.SaturationMode
asc_override_strategy = _asc.OverrideStrategy

globals().update({kind.__name__: kind for kind in _registers.VECTOR_TYPES.values()})
for _constants in (_PipeID, *_c_rows.C_ENUMS):
    globals().update(_constants.__members__)
globals().update({f"EVENT_ID{index}": index for index in range(_EVENT_IDS)})
globals().update({f"DSB_{kind.name}": kind for kind in _MemDsbT})
globals().update(_instruction.python_names(_instruction.Api.C))

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__, _lacking)
