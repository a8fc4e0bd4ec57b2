"""TPipe's allocator, and queues: buffers that carry their own pair of events."""

from collections import deque
from dataclasses import dataclass, replace

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, DataType, uint8
from hcclsim._data.enums import EVENT_PIPES, HardEvent, PipeID, TPosition
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.events import Events, require_pipe
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import SPACE_OF, Buffer, Memory, Pointer, Space
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.clock import Stamp
from hcclsim._rules import sync as rules
from hcclsim._rules.memory import LOCAL_MEMORY_FULL

_MAX_BUFFERS = 64

# The event that says a buffer is filled, and the one that says it may be refilled.
QUEUE_EVENTS = {
    TPosition.VECIN: (HardEvent.MTE2_V, HardEvent.V_MTE2),
    TPosition.VECOUT: (HardEvent.V_MTE3, HardEvent.MTE3_V),
    TPosition.VECCALC: (HardEvent.V_V, HardEvent.V_V),
    TPosition.A1: (HardEvent.MTE2_MTE1, HardEvent.MTE1_MTE2),
    TPosition.B1: (HardEvent.MTE2_MTE1, HardEvent.MTE1_MTE2),
    TPosition.C1: (HardEvent.MTE2_MTE1, HardEvent.MTE1_MTE2),
    TPosition.A2: (HardEvent.MTE1_M, HardEvent.M_MTE1),
    TPosition.B2: (HardEvent.MTE1_M, HardEvent.M_MTE1),
    TPosition.C2: (HardEvent.MTE1_M, HardEvent.M_MTE1),
    TPosition.CO1: (HardEvent.M_FIX, HardEvent.FIX_M),
}


def local_memory(call: Call, position: TPosition) -> Memory:
    """Either kind of core may name any position; only using the bytes needs the right one."""
    return call.core.memory(SPACE_OF[position])


class Allocator(Unit[Core]):
    """The state of the core's one TPipe."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.pipe: object = None  # the user's TPipe object
        self.opened: Call | None = None
        self.first_buffer: Call | None = None
        self.generation = 0  # queues of an earlier one have lost their buffers
        self._used: dict[Space, int] = {}
        self._buffers = 0

    def open(self, call: Call, pipe: object, previous_alive: bool) -> None:
        if self.opened and previous_alive:
            call.report(
                rules.SECOND_PIPE,
                f"{self.owner.name} makes a second TPipe while the first is alive",
                hint="pass the first one around, or call its destroy() before making another",
                also=[(self.opened.source, "the first")],
            )
        if self.opened:
            self.reset()
        self.pipe, self.opened = pipe, call

    def reset(self) -> None:
        self.owner.barrier(PipeID.PIPE_ALL)
        self.owner.unit(Events).release_all()
        self._used.clear()
        self._buffers, self.first_buffer = 0, None
        self.generation += 1

    def close(self) -> None:
        self.reset()
        self.pipe = self.opened = None

    def reserve(self, call: Call, position: TPosition, length: int, name: str) -> Pointer:
        memory = local_memory(call, position)
        space = memory.space
        start = round_up(self._used.get(space, 0), space.alignment)
        end = self._used[space] = start + round_up(length, DATA_BLOCK)
        if end > memory.data.size:
            call.report(
                LOCAL_MEMORY_FULL,
                f"{call.name} brings the buffers in {space.name} to {end} bytes, but the "
                f"{self.owner.chip.name} has {memory.data.size}",
                hint="use smaller tiles or fewer buffers",
            )
        self._buffers += 1
        self.first_buffer = self.first_buffer or call
        if self._buffers == _MAX_BUFFERS + 1:
            call.report(
                rules.TOO_MANY_BUFFERS,
                f"{call.name} makes buffer {self._buffers}; a kernel may have {_MAX_BUFFERS}",
                hint="take several tensors from one larger buffer",
            )
        return Pointer(memory, start, uint8, Buffer(name, start, end, call.source, length))


@dataclass
class _Slot:
    pointer: Pointer
    lease: Buffer | None = None  # a new one for each AllocTensor, so old tensors stay freed
    signal: tuple[Stamp, int] | None = None  # the free event and its id, if it has been used


class Queue:
    def __init__(self, position: TPosition, events: tuple[HardEvent, HardEvent], depth: int):
        self.position = position
        self.depth = depth
        self.queued: deque[tuple[Pointer, tuple[Stamp, int]]] = deque()
        self._ready_event, self._free_event = events
        self._slots: list[_Slot] = []
        self._next = 0
        self._allocator: tuple[Allocator, int] | None = None

    @property
    def has_idle_buffer(self) -> bool:
        return any(slot.lease is None for slot in self._slots)

    def init(self, call: Call, count: int, length: int) -> None:
        allocator = call.core.unit(Allocator)
        name = f"a {self.position.name} queue buffer"
        pointers = [allocator.reserve(call, self.position, length, name) for _ in range(count)]
        self._slots, self._next = [_Slot(pointer) for pointer in pointers], 0
        self._allocator = allocator, allocator.generation
        self.queued.clear()

    def alloc(self, call: Call, dtype: DataType) -> Pointer:
        allocator = call.core.unit(Allocator)
        if self._allocator != (allocator, allocator.generation):
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} waits for ever: this queue has no buffers on {call.core.name}",
                hint="call pipe.init_buffer(queue, num, len) first, and again after pipe.reset()",
            )
        rotation = self._slots[self._next :] + self._slots[: self._next]
        slot = next((slot for slot in rotation if slot.lease is None), None)
        if slot is None:
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} waits for ever: the queue has {counted(len(self._slots), 'buffer')}, "
                "and none is free",
                hint="call free_tensor on each tensor after its last use, or ask for more buffers",
            )
        assert slot
        assert slot.pointer.buffer
        self._next = next(index for index, each in enumerate(self._slots) if each is slot) + 1
        if slot.signal:
            self._await(call, self._free_event, slot.signal)
        slot.lease, slot.signal = replace(slot.pointer.buffer), None
        return Pointer(slot.pointer.memory, slot.pointer.offset, dtype, slot.lease)

    def enque(self, call: Call, tensor: Pointer) -> bool:
        if not self._slot_of(call, tensor):
            return False
        if len(self.queued) >= self.depth:
            call.report(
                rules.QUEUE_MISUSE,
                f"{call.name} fails: the queue already holds its depth of "
                f"{counted(self.depth, 'tensor')}",
                hint="deque first, or make the queue deeper",
            )
            return False
        self.queued.append((tensor, self._signal(call, self._ready_event)))
        return True

    def deque(self, call: Call, dtype: DataType) -> Pointer:
        if not self.queued:
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} is called on an empty queue",
                hint="every deque needs an earlier enque on the same queue",
            )
        tensor, signal = self.queued.popleft()
        self._await(call, self._ready_event, signal)
        return tensor.cast(dtype)

    def free(self, call: Call, tensor: Pointer) -> None:
        if slot := self._slot_of(call, tensor):
            assert slot.lease
            slot.lease.freed = call.source
            slot.lease, slot.signal = None, self._signal(call, self._free_event)

    def _slot_of(self, call: Call, tensor: Pointer) -> _Slot | None:
        for slot in self._slots:
            if slot.lease and slot.lease is tensor.buffer:
                return slot
        freed = tensor.buffer and tensor.buffer.freed
        call.report(
            rules.QUEUE_MISUSE,
            f"{call.name} is given a tensor that "
            + ("has been freed already" if freed else "this queue did not allocate"),
            hint="a tensor goes through alloc_tensor, enque, deque and free_tensor of one queue",
            also=[(freed, "freed here")] if freed else [],
        )
        return None

    def _signal(self, call: Call, event: HardEvent) -> tuple[Stamp, int]:
        pipe = EVENT_PIPES[event][0]
        require_pipe(call, pipe)
        return call.core.stamp(pipe), call.core.unit(Events).take_id(call, event)

    def _await(self, call: Call, event: HardEvent, signal: tuple[Stamp, int]) -> None:
        pipe = EVENT_PIPES[event][1]
        require_pipe(call, pipe)
        call.core.wait_for(pipe, lambda: signal[0])
        call.core.unit(Events).release_id(event, signal[1])


def require_owner(call: Call, pointer: Pointer) -> None:
    """UB belongs to the vector cores, and every other local memory to the cube cores."""
    if pointer.space is not Space.GM:
        kind = CoreKind.AIV if pointer.space is Space.UB else CoreKind.AIC
        call.require_core(kind, f"{pointer.space.name} in {call.name}")
