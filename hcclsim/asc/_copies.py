"""DataCopy."""

from dataclasses import dataclass

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, integer
from hcclsim._device import copies
from hcclsim._device.call import Call
from hcclsim._rules import movement as rules
from hcclsim.asc._tensors import Tensor, pointer_of

_LIMITS = {"block_count": 4095, "block_len": 65535, "src_stride": 65535, "dst_stride": 65535}


@dataclass
class DataCopyParams:
    """DataCopyParams. For DataCopy, lengths and gaps between bursts are in 32-byte blocks."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


def data_copy(dst: Tensor, src: Tensor, count: int | DataCopyParams) -> None:
    """DataCopy: `count` elements, rounded down to 32 bytes, or the bursts of a DataCopyParams."""
    call = Call.begin("DataCopy")
    target, source = pointer_of(dst, "DataCopy's dst"), pointer_of(src, "DataCopy's src")
    if target.dtype is not source.dtype:
        raise UsageError(
            f"DataCopy cannot convert {source.dtype} to {target.dtype}; give both one type"
        )
    if isinstance(count, DataCopyParams):
        rows, blocks, src_gap, dst_gap = (_field(call, count, name) for name in _LIMITS)
        pitches = (blocks + dst_gap) * DATA_BLOCK, (blocks + src_gap) * DATA_BLOCK
        copies.copy(call, target, source, blocks * DATA_BLOCK, rows, *pitches)
        return
    length = integer(count, "DataCopy's count", 0) * source.dtype.bits // 8
    if dropped := length % DATA_BLOCK:
        call.report(
            rules.COPY_TAIL_DROPPED,
            f"DataCopy of {count} {source.dtype} elements moves only whole 32-byte blocks, and "
            f"drops the last {dropped} bytes",
            hint="use DataCopyPad for a ragged tail",
        )
    copies.copy(call, target, source, length - dropped, 1, 0, 0)


def _field(call: Call, params: DataCopyParams, name: str) -> int:
    value = integer(getattr(params, name), f"DataCopyParams.{name}")
    if not 0 <= value <= _LIMITS[name]:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"DataCopy's {name} is {value}, outside 0 to {_LIMITS[name]}",
            hint="split the copy into several",
        )
    return value & _LIMITS[name]
