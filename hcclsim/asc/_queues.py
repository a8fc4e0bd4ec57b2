"""TPipe and TQue."""

import weakref

from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.enums import HardEvent, TPosition
from hcclsim._data.usage import UsageError, instance, integer, member
from hcclsim._device.call import Call
from hcclsim._device.events import Events
from hcclsim._device.queues import QUEUE_EVENTS, Allocator, Queue
from hcclsim.asc._tensors import LocalTensor, local_position, pointer_of


class TPipe:
    """TPipe: hands out a core's local memory and event ids. The kernel's end destroys it."""

    def __init__(self) -> None:
        call = Call.begin("TPipe")
        self._allocator = allocator = call.core.unit(Allocator)
        # A TPipe that nothing refers to any more has gone out of scope, as in C++.
        allocator.open(call, weakref.ref(self), previous_alive=get_tpipe_ptr() is not None)

    def init_buffer(self, que: "TQue", num: int, len: int) -> bool:
        """InitBuffer: give the queue `num` buffers of `len` bytes, each rounded up to 32."""
        call = self._begin("InitBuffer")
        count, length = integer(num, "InitBuffer's num", 1), integer(len, "InitBuffer's len", 0)
        instance(que, TQue, "InitBuffer's queue")._queue.init(call, count, length)
        return True

    def reset(self) -> None:
        """Reset: release every buffer and event id."""
        self._begin("Reset")
        self._allocator.reset()

    def destroy(self) -> None:
        """Destroy: drain the pipes and release everything, so that another TPipe may be made."""
        self._begin("Destroy")
        self._allocator.close()

    def fetch_event_id(self, event: HardEvent) -> int:
        """FetchEventID: a free id, which is not reserved."""
        call = self._begin("FetchEventID")
        return call.core.unit(Events).free_id(call, member(event, HardEvent, "the event"))

    def alloc_event_id(self, event: HardEvent) -> int:
        """AllocEventID: a free id, reserved until `release_event_id`."""
        call = self._begin("AllocEventID")
        return call.core.unit(Events).take_id(call, member(event, HardEvent, "the event"))

    def release_event_id(self, id: int, event: HardEvent) -> None:
        """ReleaseEventID."""
        events = self._begin("ReleaseEventID").core.unit(Events)
        events.release_id(member(event, HardEvent, "the event"), integer(id, "an event id"))

    def _begin(self, name: str) -> Call:
        call = Call.begin(name)
        if get_tpipe_ptr() is not self:
            raise UsageError(f"{name} is called on a TPipe that is destroyed, or another core's")
        return call


def get_tpipe_ptr() -> TPipe | None:
    """GetTPipePtr: this core's TPipe, if it has one."""
    reference = Call.begin("GetTPipePtr").core.unit(Allocator).pipe
    return reference() if isinstance(reference, weakref.ref) else None


class TQue:
    """TQue<position, depth>: buffers that synchronise the two pipes of their position."""

    def __init__(self, pos: TPosition, depth: int = 1) -> None:
        position = local_position(pos, "TQue's position")
        if position not in QUEUE_EVENTS:
            raise UsageError(f"a TQue cannot be at {position.name}")
        self._queue = Queue(position, QUEUE_EVENTS[position], integer(depth, "TQue's depth", 1))

    def alloc_tensor(self, dtype: DataType) -> LocalTensor:
        """AllocTensor<T>: the next free buffer, with whatever it last held."""
        pointer = self._queue.alloc(Call.begin("AllocTensor"), data_type(dtype, "the type"))
        return LocalTensor._in(pointer, self._queue.position)

    def enque(self, tensor: LocalTensor) -> bool:
        """EnQue: False if the queue is full."""
        pointer = pointer_of(tensor, "EnQue's tensor", LocalTensor)
        return self._queue.enque(Call.begin("EnQue"), pointer)

    def deque(self, dtype: DataType) -> LocalTensor:
        """DeQue<T>: the oldest tensor."""
        pointer = self._queue.deque(Call.begin("DeQue"), data_type(dtype, "the type"))
        return LocalTensor._in(pointer, self._queue.position)

    def free_tensor(self, tensor: LocalTensor) -> None:
        """FreeTensor."""
        pointer = pointer_of(tensor, "FreeTensor's tensor", LocalTensor)
        self._queue.free(Call.begin("FreeTensor"), pointer)

    def has_tensor_in_que(self) -> bool:
        """HasTensorInQue."""
        return bool(self._queue.queued)

    def get_tensor_count_in_que(self) -> int:
        """GetTensorCountInQue."""
        return len(self._queue.queued)

    def vacant_in_que(self) -> bool:
        """VacantInQue: whether EnQue would succeed."""
        return len(self._queue.queued) < self._queue.depth

    def has_idle_buffer(self) -> bool:
        """HasIdleBuffer: whether AllocTensor would succeed."""
        return self._queue.has_idle_buffer
