"""The scalar unit's data cache."""

from enum import IntEnum
from typing import Any

from hcclsim._data import dtypes
from hcclsim._data.usage import UsageError, member
from hcclsim._device.isa.copy import scalars
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.memory.spaces import Pointer
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor, address_of


class CacheLine(IntEnum):
    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


class DcciDst(IntEnum):
    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


def data_cache_clean_and_invalid(
    dst: GlobalTensor | GlobalAddress | None,
    entire_type: CacheLine = CacheLine.SINGLE_CACHE_LINE,
    dcci_dst: DcciDst = DcciDst.CACHELINE_OUT,
) -> None:
    """DataCacheCleanAndInvalid: write back and drop the 64-byte line at `dst`, or every line."""
    call = Call.begin("DataCacheCleanAndInvalid")
    entire = member(entire_type, CacheLine, "entire_type") is CacheLine.ENTIRE_DATA_CACHE
    if member(dcci_dst, DcciDst, "dcci_dst") in (DcciDst.CACHELINE_ALL, DcciDst.CACHELINE_OUT):
        call.core.extension(DataCache).clean_and_invalidate(None if entire else _pointer(call, dst))


def read_gm_by_pass_dcache(addr: GlobalTensor | GlobalAddress) -> Any:
    """ReadGmByPassDCache: one element, straight from GM."""
    call = Call.begin("ReadGmByPassDCache")
    return scalars.load_scalar(call, _pointer(call, addr), cached=False).item()


def write_gm_by_pass_dcache(addr: GlobalTensor | GlobalAddress, value: float) -> None:
    """WriteGmByPassDCache: one element, straight to GM."""
    call = Call.begin("WriteGmByPassDCache")
    pointer = _pointer(call, addr)
    element = dtypes.scalar(value, pointer.dtype, f"{call.name}'s value")
    scalars.store_scalar(call, pointer, element, cached=False)


def _pointer(call: Call, address: object) -> Pointer:
    pointer = address_of(address, f"{call.name}'s address")
    if pointer is None:
        raise UsageError(f"{call.name} is given a null address")
    return pointer
