"""The classes that a TPipe or a pool gives memory to: the queues, and TBuf."""

from collections.abc import Callable
from typing import NoReturn

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, DataType, data_type
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import NotModelled, UsageError, describe, integer
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.bindings import binding_of, route_of
from hcclsim._device.isa.buffers.queues import Queue, Slot
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import LocalTensor, local_position, pointer_of
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules import sync as rules
from hcclsim._rules.memory import USE_AFTER_RESET

_TO_NZ, _TO_ND, _SHARED = 1, 2, 4  # The bits of a queue's mask.
# A function that finds memory for one buffer. It takes the call, a position, a length, the buffer's
# name, and whether a block's cores share the buffer.
Reserve = Callable[[Call, TPosition, int, str, bool], Pointer]


class TQueBind:
    """TQueBind<src, dst, depth>: buffers that synchronise the pipes of two positions.

    With depth 0 it is used in place: `alloc_tensor` and `deque` take a tensor, not a type.
    In TSCM, bit 2 of `mask` gives both vector cores of a block the same buffers.
    """

    def __init__(self, src: TPosition, dst: TPosition, depth: int = 1, mask: int = 0) -> None:
        binding, mask = binding_of(src, dst), integer(mask, "a queue's mask")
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
        """Queue a filled tensor, or give False if full. Two positions pick that stage's event."""
        is_plain = src_user_pos is None and dst_user_pos is None
        event = None if is_plain else binding_of(src_user_pos, dst_user_pos).ready
        return self._queue.enque(call, pointer_of(tensor, "EnQue's tensor", LocalTensor), event)

    @method("TQueBind::DeQue")
    def deque(
        self,
        call: Call,
        dtype: DataType | LocalTensor,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
    ) -> LocalTensor:
        """Take the oldest tensor. The pipe that reads it waits until it is filled."""
        is_plain = src_user_pos is None and dst_user_pos is None
        event = None if is_plain else binding_of(src_user_pos, dst_user_pos).ready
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
        if in_place != (depth == 0):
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

    @method("TQueBind::FreeAllEvent")
    def free_all_event(self, call: Call) -> None:
        """Wait for the flags of its freed buffers, so that other queues can have their ids."""
        if self._queue.queued or not self._queue.depth:
            call.report(
                rules.QUEUE_MISUSE,
                f"{call.name} is called on a queue that "
                + ("still holds a tensor" if self._queue.depth else "has depth 0"),
                hint="call it on an ordinary queue, after its last deque and free_tensor",
            )
        self._queue.await_freed(call)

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
        super().__init__(*route_of(local_position(pos, "TQue's position")), depth, mask)


class TSCM(TQueBind):
    """TSCM<position, depth>: buffers in L1 for Matmul's operands, filled from GM or from UB."""

    def __init__(self, pos: TPosition, depth: int = 1, mask: int = 0) -> None:
        super().__init__(pos, TPosition.TSCM, depth, mask)


class TBuf:
    """TBuf<position>: scratch memory. It is never freed, and synchronises nothing."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self._position = local_position(pos, "TBuf's position")
        self._slot = Slot()
        self._generation: object = None

    def _init(self, call: Call, slot: Slot) -> None:
        self._slot, self._generation = slot, call.core.extension(Allocator).generation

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
        pointer = self._slot.pointer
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


def give_memory(
    call: Call, reserve: Reserve, owner: object, num: object, len: object
) -> Queue | None:
    """Do InitBuffer's work for a TPipe or a pool. Return the queue, unless `owner` is a TBuf."""
    if isinstance(owner, TBuf):
        if (num is None) == (len is None):
            raise UsageError("a TBuf has one buffer: write init_buffer(buf, length_in_bytes)")
        length = integer(num if len is None else len, "InitBuffer's len", 0)
        position = owner._position
        owner._init(call, Slot(reserve(call, position, length, f"a {position.name} TBuf", False)))
        return None
    if not isinstance(owner, TQueBind):
        raise UsageError(f"InitBuffer needs a TQue or a TBuf, not {describe(owner)}")
    count, length = integer(num, "InitBuffer's num", 1), integer(len, "InitBuffer's len", 0)
    queue = owner._queue
    name = f"a {queue.position.name} queue buffer"
    pointers = [reserve(call, queue.position, length, name, queue.is_shared) for _ in range(count)]
    queue.init(call, [Slot(pointer) for pointer in pointers])
    return queue
