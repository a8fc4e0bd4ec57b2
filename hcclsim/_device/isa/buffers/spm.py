"""The SPM buffer: a place in GM where a kernel parks data that UB has no room for."""

from hcclsim._data.enums import HardEvent
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.params import DataCopyParams
from hcclsim._device.isa.shape_info import get_shape_size
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.tensors import Shaped
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import resources as rules


class SpmBuffer:
    """Each of its copies is ordered both ways with the vector pipe and the other copy pipe."""

    def __init__(self, call: Call, workspace: Pointer, size: int) -> None:
        self._made, self._workspace, self._size = call.source, workspace, size

    def write(self, call: Call, tensor: Shaped, amount: int | DataCopyParams, offset: int) -> None:
        events, bursts = call.core.extension(Events), _bursts(call, tensor, amount)
        parked = self._place(call, tensor.pointer, offset, bursts, bursts.dst_pitch)
        events.order(call, HardEvent.V_MTE3, HardEvent.MTE2_MTE3)
        copies.copy(call, parked, tensor.pointer, bursts)(call, parked, tensor.pointer)
        events.order(call, HardEvent.MTE3_MTE2, HardEvent.MTE3_V)

    def read(self, call: Call, tensor: Shaped, amount: int | DataCopyParams, offset: int) -> None:
        events, bursts = call.core.extension(Events), _bursts(call, tensor, amount)
        parked = self._place(call, tensor.pointer, offset, bursts, bursts.src_pitch)
        events.order(call, HardEvent.V_MTE2)
        copies.copy(call, tensor.pointer, parked, bursts)(call, tensor.pointer, parked)
        events.order(call, HardEvent.MTE2_V, HardEvent.MTE2_MTE3)

    def _place(
        self, call: Call, tensor: Pointer, offset: int, bursts: copies.Bursts, pitch: int
    ) -> Pointer:
        if tensor.space is not Space.UB:
            raise UsageError(f"{call.name}'s tensor must be in UB, not {tensor.space.name}")
        parked = self._workspace.cast(tensor.dtype).advance(offset)
        start = parked.offset - self._workspace.offset
        end = start + (bursts.rows - 1) * pitch + bursts.length
        if end > self._size:
            call.report(
                rules.SPM_OVERRUN,
                f"{call.name} uses bytes {start}..{end - 1} of an SPM buffer that has {self._size}",
                hint="its size is in bytes, but the offset is in elements",
                also=[(self._made, "the buffer is made here")],
            )
        return parked


def _bursts(call: Call, tensor: Shaped, amount: int | DataCopyParams) -> copies.Bursts:
    if isinstance(amount, DataCopyParams):
        return copies.bursts_in_blocks(call, amount)
    count = integer(amount, f"{call.name}'s size", 0) or get_shape_size(tensor.shape_info)
    dtype = tensor.pointer.dtype
    what = f"{count} {dtype} elements"
    return copies.Bursts(copies.whole_blocks(call, count * dtype.bits // 8, what, "a larger size"))
