"""The rows for the scalar unit's data cache."""

from dataclasses import replace
from enum import IntEnum
from typing import Annotated, Any

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.special_values import python_number
from hcclsim._data.usage import UsageError, integer, member
from hcclsim._device.isa.copy import scalars
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count, kind_of
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.tensors import Address, GlobalTensor, GmPointer, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.memory.spaces import Pointer
from hcclsim._engine.boxes import Box


class CacheLine(IntEnum):
    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


class DcciDst(IntEnum):
    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


_Line = Annotated[
    Pointer | None,
    replace(
        kind_of(Address),
        cpp="const hcclsim::Typed<T, Of_{}>&",
        passed="hcclsim::line_of({})",
        deduces=("T", "Of_{}"),
    ),
]


@ascendc(
    "DataCacheCleanAndInvalid",
    cpp=Cpp("typename T, CacheLine entire_type, DcciDst dcci_dst = DcciDst::CACHELINE_OUT"),
)
def data_cache_clean_and_invalid(
    call: Call,
    dst: _Line,
    entire_type: CacheLine = CacheLine.SINGLE_CACHE_LINE,
    dcci_dst: DcciDst = DcciDst.CACHELINE_OUT,
) -> None:
    """Write back and drop the 64-byte line at `dst`, or every line."""
    if dcci_dst in (DcciDst.CACHELINE_ALL, DcciDst.CACHELINE_OUT):
        is_entire = entire_type is CacheLine.ENTIRE_DATA_CACHE
        if dst is None and not is_entire:
            raise UsageError(f"{call.name} is given a null address")
        call.core.extension(DataCache).clean_and_invalidate(None if is_entire else dst)


@builtin("dcci")
def dcci(call: Call, address: Address, lines: int, target: int = 0) -> None:
    """As DataCacheCleanAndInvalid."""
    entire = member(lines, CacheLine, "dcci's second argument")
    data_cache_clean_and_invalid(call, address, entire, member(target, DcciDst, "dcci's target"))


@c_api("asc_dcci_single")
def clean_line(call: Call, dst: Address) -> None:
    """Write back and drop the 64-byte line at `dst`."""
    if dst:
        call.core.extension(DataCache).clean_and_invalidate(dst)


@c_api("asc_dcci_entire_out")
@c_api("asc_dcci_entire_all")
def clean_cache(call: Call) -> None:
    """Write back and drop every line."""
    call.core.extension(DataCache).clean_and_invalidate(None)


@ascendc("DataCachePreload")
def data_cache_preload(
    call: Call, src: Annotated[Pointer, tensor_kind(GlobalTensor, "uint64_t")], cache_offset: int
) -> None:
    """Bring in the line that is `cache_offset` bytes on, which may then grow stale."""
    target, cache = src.shift(cache_offset), call.core.extension(DataCache)
    op, extents = call.issue(PipeID.PIPE_S), [Box(target.address, 1)]
    if target.offset >= 0 and target.room > 0 and cache.misses(extents):
        cache.fill(op, target.memory, extents)


@ascendc("ICachePreLoad")
def icache_preload(call: Call, pre_fetch_len: Count) -> None:
    """Fetch so many times 2 KiB of instructions. Fetching them takes no time here."""
    cache_bytes = (32 if call.core.kind is CoreKind.AIC else 16) * 1024
    integer(pre_fetch_len, "ICachePreLoad's length, in units of 2 KiB,", 0, cache_bytes // 2048)


@ascendc("GetICachePreloadStatus")
def get_icache_preload_status(call: Call) -> int:
    """Always 0, which says that the preload is done."""
    return 0


@ascendc("ReadGmByPassDCache", cpp=Cpp(returns="std::remove_cv_t<T>"))
def read_gm_by_pass_dcache(call: Call, addr: GmPointer) -> Any:
    """One element, straight from GM."""
    return python_number(scalars.load_scalar(call, addr, cached=False))


@c_api("asc_store_dev", chips=on_950)
@ascendc("WriteGmByPassDCache")
def write_gm_by_pass_dcache(call: Call, addr: GmPointer, value: float) -> None:
    """One element, straight to GM."""
    element = dtypes.scalar(value, addr.dtype, f"{call.name}'s value")
    scalars.store_scalar(call, addr, element, cached=False)


@builtin("ld_dev", cpp=Cpp(returns="std::remove_cv_t<T>"))
def load_past_cache(call: Call, address: GmPointer, offset: int) -> Any:
    """As ReadGmByPassDCache. The offset is in bytes (inferred)."""
    return read_gm_by_pass_dcache(call, address.shift(offset))


@builtin("st_dev")
def store_past_cache(call: Call, value: float, address: GmPointer, offset: int) -> None:
    """As WriteGmByPassDCache. The offset is in bytes (inferred)."""
    write_gm_by_pass_dcache(call, address.shift(offset), value)
