"""LocalMemAllocator: local memory for kernels that have no TPipe."""

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import Hardware, TPosition
from hcclsim._data.usage import UsageError, member
from hcclsim._device.isa.buffers.local_memory import local_memory, place, require_room
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import STATIC_BUFFER, LocalTensor, local_position
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Space

_SPACE_NAMES = {"BIAS": "BT", "FIXBUF": "FB"}
# The first position that is listed for a memory is its usual one.
_USUAL_FIRST = {TPosition.VECCALC: Space.UB, **SPACE_OF}


class LocalMemAllocator:
    """LocalMemAllocator<hard>: static tensors, end to end from address 0, without a TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        hardware = member(hard, Hardware, "LocalMemAllocator's memory")
        self._space = Space[_SPACE_NAMES.get(hardware.name, hardware.name)]
        self._used = 0

    @method("LocalMemAllocator::GetCurAddr")
    def get_cur_addr(self, call: Call) -> int:
        """The first free byte."""
        return self._used

    @method("LocalMemAllocator::Alloc")
    def alloc(
        self, call: Call, pos: TPosition | None, data_type: DataType, tile_size: Count
    ) -> LocalTensor:
        """A tensor of `tile_size` elements. Without a position, it gets its memory's usual one."""
        usual = next(each for each, space in _USUAL_FIRST.items() if space is self._space)
        position = local_position(usual if pos is None else pos, "Alloc's position")
        if SPACE_OF[position] is not self._space:
            raise UsageError(f"this allocator hands out {self._space.name}, not {position.name}")
        memory, start = local_memory(call, position), round_up(self._used, self._space.alignment)
        length = ceil_div(tile_size * data_type.bits, 8)
        pointer = place(call, memory, start, length, STATIC_BUFFER)
        self._used = start + pointer.room
        require_room(call, memory, self._used)
        return LocalTensor._in(pointer.cast(data_type), position, tile_size)
