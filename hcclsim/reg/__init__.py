"""The 950's register C API, under its exact C names."""

from hcclsim._data.usage import missing_names as _missing_names
from hcclsim.reg import _addr_reg, _arithmetic, _masks
from hcclsim.reg._aligned import asc_loadalign, asc_storealign
from hcclsim.reg._function import simd_vf
from hcclsim.reg._registers import VECTOR_TYPES as _VECTOR_TYPES
from hcclsim.reg._registers import addr_reg, uint32, vector_bool

iter_reg = addr_reg  # the deprecated name

globals().update(_VECTOR_TYPES)
globals().update(_masks.Pattern.__members__)
globals().update(
    {row.name: row for m in (_addr_reg, _arithmetic, _masks) for row in m.INSTRUCTIONS}
)

__all__ = [name for name in dir() if not name.startswith("_")]
__getattr__ = _missing_names(__name__, __all__)
