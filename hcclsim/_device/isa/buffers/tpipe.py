"""TPipe, and the queues and buffers that it gives memory to."""

import weakref
from typing import Annotated, NoReturn

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType, data_type
from hcclsim._data.enums import HardEvent, Hardware, TPosition
from hcclsim._data.usage import NotModelled, UsageError, describe, integer, member
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import local_memory, place, require_room
from hcclsim._device.isa.buffers.queues import BINDINGS, Binding, Queue
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.table.kinds import Count, Kind
from hcclsim._device.isa.table.rows import ascendc, method
from hcclsim._device.isa.tensors import LocalTensor, local_position, pointer_of
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space
from hcclsim._rules import sync as rules
from hcclsim._rules.memory import USE_AFTER_RESET

_TO_NZ, _TO_ND, _SHARED = 1, 2, 4  # The bits of a queue's mask.


class TPipe:
    """TPipe: hands out a core's local memory and event ids. The kernel's end destroys it."""

    def __init__(self) -> None:
        call = Call.begin("TPipe")
        self._allocator = allocator = call.core.extension(Allocator)
        # A TPipe that nothing refers to any more has gone out of scope, as in C++.
        allocator.open(call, weakref.ref(self), previous_alive=get_tpipe_ptr(call) is not None)

    @method("TPipe::InitBuffer")
    def init_buffer(
        self,
        call: Call,
        que: "TQueBind | TBuf | None" = None,
        num: int | None = None,
        len: int | None = None,
        *,
        buf: "TBuf | None" = None,
    ) -> bool:
        """`(que, num, len)` gives a queue `num` buffers, and `(buf, len)` a TBuf one.

        `len` is in bytes, and is rounded up to 32.
        """
        self._require_live(call)
        owner = buf or que
        if isinstance(owner, TBuf):
            if (num is None) == (len is None):
                raise UsageError("a TBuf has one buffer: write init_buffer(buf, length_in_bytes)")
            owner._init(call, integer(num if len is None else len, "InitBuffer's len", 0))
        elif isinstance(owner, TQueBind):
            count, length = integer(num, "InitBuffer's num", 1), integer(len, "InitBuffer's len", 0)
            owner._queue.init(call, count, length)
        else:
            raise UsageError(f"InitBuffer needs a TQue or a TBuf, not {describe(owner)}")
        return True

    @method("TPipe::Reset")
    def reset(self, call: Call) -> None:
        """Release every buffer and event id."""
        self._require_live(call)
        self._allocator.reset()

    @method("TPipe::Destroy")
    def destroy(self, call: Call) -> None:
        """Drain the pipes and release everything, so that another TPipe may be made."""
        self._require_live(call)
        self._allocator.close()

    @method("TPipe::FetchEventID")
    def fetch_event_id(self, call: Call, event: HardEvent) -> int:
        """A free id, which is not reserved."""
        self._require_live(call)
        return call.core.extension(Events).free_id(call, event)

    @method("TPipe::AllocEventID")
    def alloc_event_id(self, call: Call, event: HardEvent) -> int:
        """A free id, reserved until `release_event_id`."""
        self._require_live(call)
        return call.core.extension(Events).take_id(call, event)

    @method("TPipe::ReleaseEventID")
    def release_event_id(self, call: Call, id: int, event: HardEvent) -> None:
        """Give back an id that `alloc_event_id` reserved."""
        self._require_live(call)
        call.core.extension(Events).release_id(event, id)

    def _require_live(self, call: Call) -> None:
        if get_tpipe_ptr(call) is not self:
            raise UsageError(
                f"{call.name} is called on a TPipe that is destroyed, or another core's"
            )


@ascendc("GetTPipePtr", cpp=None)
def get_tpipe_ptr(call: Call) -> Annotated[TPipe | None, Kind((), "TPipe | None")]:
    """This core's TPipe, if it has one."""
    reference = call.core.extension(Allocator).pipe
    return reference() if isinstance(reference, weakref.ref) else None


def _binding(src: object, dst: object) -> Binding:
    route = member(src, TPosition, "the source"), member(dst, TPosition, "the destination")
    if route not in BINDINGS:
        raise UsageError(f"no queue leads from {route[0].name} to {route[1].name}")
    return BINDINGS[route]


class TQueBind:
    """TQueBind<src, dst, depth>: buffers that synchronise the pipes of two positions.

    With depth 0 it is used in place: `alloc_tensor` and `deque` take a tensor, not a type.
    In TSCM, bit 2 of `mask` gives both vector cores of a block the same buffers.
    """

    def __init__(self, src: TPosition, dst: TPosition, depth: int = 1, mask: int = 0) -> None:
        binding, mask = _binding(src, dst), integer(mask, "a queue's mask")
        converts = binding.position in (TPosition.A1, TPosition.B1) and mask & _TO_NZ
        if converts or (dst == TPosition.CO2 and mask & _TO_ND):
            raise NotModelled("hcclsim does not model a queue that converts between ND and NZ")
        self._queue = Queue(binding, integer(depth, "a queue's depth", 0), bool(mask & _SHARED))

    @method("TQueBind::AllocTensor")
    def alloc_tensor(self, call: Call, dtype: DataType | LocalTensor) -> LocalTensor:
        """The next free buffer, with whatever it last held."""
        queue = self._queue
        pointer = queue.alloc(call, self._element_type(call, dtype))
        tensor = LocalTensor._in(pointer, queue.position)
        if not isinstance(dtype, LocalTensor):
            return tensor
        dtype._pointer, dtype._size = tensor._pointer, tensor._size
        dtype._position = tensor._position
        return dtype

    @method("TQueBind::EnQue")
    def enque(
        self,
        call: Call,
        tensor: LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> bool:
        """False if the queue is full. Two positions pick the event of that stage."""
        is_plain = src_user_pos is None and dst_user_pos is None
        event = None if is_plain else _binding(src_user_pos, dst_user_pos).ready
        return self._queue.enque(call, pointer_of(tensor, "EnQue's tensor", LocalTensor), event)

    @method("TQueBind::DeQue")
    def deque(
        self,
        call: Call,
        dtype: DataType | LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> LocalTensor:
        """The oldest tensor."""
        is_plain = src_user_pos is None and dst_user_pos is None
        event = None if is_plain else _binding(src_user_pos, dst_user_pos).ready
        element = self._element_type(call, dtype)
        if isinstance(dtype, LocalTensor):
            self._queue.deque(call, pointer_of(dtype, "DeQue's tensor"), event)
            return dtype
        pointer = self._queue.deque(call, None, event)
        pointer = pointer if pointer.dtype is element else pointer.cast(element)
        return LocalTensor._in(pointer, self._queue.position)

    def _element_type(self, call: Call, given: DataType | LocalTensor) -> DataType:
        in_place, depth = isinstance(given, LocalTensor), self._queue.depth
        if depth and isinstance(given, DataType):
            return given
        if in_place == bool(depth):
            call.report(
                rules.QUEUE_MISUSE,
                f"{call.name} is given a {'tensor' if in_place else 'type'}, but the queue's "
                f"depth is {depth}",
                hint="a queue of depth 0 works on a tensor in place; any other returns one",
            )
        return given.dtype if isinstance(given, LocalTensor) else data_type(given, "the type")

    @method("TQueBind::FreeTensor")
    def free_tensor(self, call: Call, tensor: LocalTensor) -> None:
        """Give the buffer back, once the pipe that reads it is done."""
        self._queue.free(call, pointer_of(tensor, "FreeTensor's tensor", LocalTensor))

    @method("TQueBind::HasTensorInQue")
    def has_tensor_in_que(self, call: Call) -> bool:
        """Whether DeQue would succeed."""
        return bool(self._queue.queued)

    @method("TQueBind::GetTensorCountInQue")
    def get_tensor_count_in_que(self, call: Call) -> int:
        """The number of tensors that wait for DeQue."""
        return len(self._queue.queued)

    @method("TQueBind::VacantInQue")
    def vacant_in_que(self, call: Call) -> bool:
        """Whether EnQue would succeed."""
        return len(self._queue.queued) < self._queue.depth

    @method("TQueBind::HasIdleBuffer")
    def has_idle_buffer(self, call: Call) -> bool:
        """Whether AllocTensor would succeed."""
        return self._queue.has_idle_buffer


class TQue(TQueBind):
    """TQue<position, depth>: buffers that synchronise the two pipes of their position."""

    def __init__(self, pos: TPosition, depth: int = 1, mask: int = 0) -> None:
        position = local_position(pos, "TQue's position")
        route = next(route for route, each in BINDINGS.items() if each.position is position)
        super().__init__(*route, depth, mask)


class TSCM(TQueBind):
    """TSCM<position, depth>: buffers in L1 for Matmul's operands, filled from GM or from UB."""

    def __init__(self, pos: TPosition, depth: int = 1, mask: int = 0) -> None:
        super().__init__(pos, TPosition.TSCM, depth, mask)


class TBuf:
    """TBuf<position>: scratch memory. It is never freed, and synchronises nothing."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self._position = local_position(pos, "TBuf's position")
        self._pointer: Pointer | None = None
        self._generation: object = None

    def _init(self, call: Call, length: int) -> None:
        allocator = call.core.extension(Allocator)
        name = f"a {self._position.name} TBuf"
        self._pointer = allocator.reserve(call, self._position, length, name)
        self._generation = allocator.generation

    @method("TBuf::Get", name="TBuf::Get")
    def get(self, call: Call, dtype: DataType, len: Count | None = None) -> LocalTensor:
        """The whole buffer, or its first `len` elements."""
        return self._view(call, dtype, len, 0)

    @method("TBuf::GetWithOffset")
    def get_with_offset(
        self, call: Call, size: Count, buf_offset: Count, dtype: DataType
    ) -> LocalTensor:
        """`size` elements, from `buf_offset` bytes into the buffer."""
        return self._view(call, dtype, size, buf_offset)

    @method("TBuf::AllocTensor")
    def _whole(self, call: Call, dtype: DataType) -> LocalTensor:
        """The same as Get. Only C++ has it."""
        return self._view(call, dtype, None, 0)

    def _view(self, call: Call, dtype: DataType, size: int | None, offset: int) -> LocalTensor:
        pointer = self._pointer
        if not pointer:
            raise UsageError(
                f"{call.name} is called on a TBuf that has no memory; call "
                "pipe.init_buffer(buf, len) first"
            )
        if self._generation is not call.core.extension(Allocator).generation:
            assert pointer.buffer
            call.report(
                USE_AFTER_RESET,
                f"{call.name} is called on a TBuf that got its memory before the TPipe's Reset",
                hint="call pipe.init_buffer(buf, len) again after pipe.reset()",
                also=[(pointer.buffer.made, "the buffer is made here")],
            )
        end, fault = offset + ceil_div((size or 0) * dtype.bits, 8), ""
        if end > pointer.room:
            fault = f"asks for bytes {offset}..{end - 1} of a TBuf that has {pointer.room}"
        elif offset % DATA_BLOCK:
            fault = f"is given the offset {offset}, which is not a multiple of {DATA_BLOCK} bytes"
        if fault:
            assert pointer.buffer
            call.report(
                rules.BAD_BUFFER_VIEW,
                f"{call.name} {fault}",
                hint="the size is in elements; the offset and InitBuffer's length are in bytes",
                also=[(pointer.buffer.made, "the buffer is made here")],
            )
        return LocalTensor._in(pointer.shift(offset).cast(dtype), self._position, size)

    def _not_a_queue(self, *args: object) -> NoReturn:
        raise UsageError(
            "a TBuf is not a queue: take its tensor with get(dtype), and never free it"
        )

    alloc_tensor = enque = deque = free_tensor = _not_a_queue


class LocalMemAllocator:
    """LocalMemAllocator<hard>: static tensors, end to end from address 0, without a TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        hardware = member(hard, Hardware, "LocalMemAllocator's memory")
        self._space = Space.BT if hardware is Hardware.BIAS else Space[hardware.name]
        self._used = 0

    @method("LocalMemAllocator::GetCurAddr")
    def get_cur_addr(self, call: Call) -> int:
        """The first free byte."""
        return self._used

    @method("LocalMemAllocator::Alloc")
    def alloc(
        self, call: Call, pos: TPosition, data_type: DataType, tile_size: Count
    ) -> LocalTensor:
        """A tensor of `tile_size` elements."""
        position = local_position(pos, "Alloc's position")
        if SPACE_OF[position] is not self._space:
            raise UsageError(f"this allocator hands out {self._space.name}, not {position.name}")
        memory, start = local_memory(call, position), round_up(self._used, self._space.alignment)
        length = ceil_div(tile_size * data_type.bits, 8)
        pointer = place(call, memory, start, length, "its LocalTensor")
        self._used = start + pointer.room
        require_room(call, memory, self._used)
        return LocalTensor._in(pointer.cast(data_type), position, tile_size)
