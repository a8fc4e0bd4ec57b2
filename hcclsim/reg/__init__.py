"""The C API under its exact C names: the 950's register unit, and the calls around it."""

from hcclsim._data.usage import missing_names as _missing_names

# Importing these defines their instructions. Of two that share a name, the first describes it.
from hcclsim.reg import _arithmetic, _rearrange, _aligned, _indexed, _masks  # isort: skip
from hcclsim.reg import _addr_reg, _conversions, _core_api, _registers, _system, _unaligned
from hcclsim.reg._function import asc_vf_call, simd_vf
from hcclsim.reg._instruction import INSTRUCTIONS as _INSTRUCTIONS
from hcclsim.reg._lacking import lacking as _is_lacking
from hcclsim.reg._registers import (
    addr_reg,
    uint32,
    vector_bool,
    vector_load_unalign,
    vector_store_unalign,
)
from hcclsim.reg._system import (
    asc_get_ctrl,
    asc_get_squeeze_status,
    asc_get_vf_len,
    asc_set_ctrl,
    asc_set_vector_mask,
)

iter_reg = addr_reg  # the deprecated name

globals().update({kind.__name__: kind for kind in _registers.VECTOR_TYPES.values()})
for _constants in (_masks.Pattern, _system.MemType, _registers.Position, _registers.Quarter):
    globals().update(_constants.__members__)
globals().update(_core_api.CONSTANTS | _core_api.CALLS | _INSTRUCTIONS)
for _name in _core_api.CALLS.keys() & _INSTRUCTIONS.keys():
    _INSTRUCTIONS[_name].add_memory_form(_core_api.CALLS[_name])

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__, _is_lacking)
