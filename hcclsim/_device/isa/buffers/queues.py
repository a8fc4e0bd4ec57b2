"""The state behind TQue and TQueBind.

A queue orders two pipes with a pair of events. EnQue sets the "ready" event, such as MTE2_V, and
DeQue waits for it. FreeTensor sets the reverse event, and the next AllocTensor of that buffer waits
for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import HardEvent, TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.bindings import REVERSE, Binding
from hcclsim._device.isa.sync.events import Events, Signal
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Buffer, Pointer
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.tuples import new_tuple
from hcclsim._rules import sync as rules


@dataclass(eq=False, slots=True)
class Slot:
    """One buffer: the vendor's handle."""

    pointer: Pointer | None = None  # A custom pool gives it memory later.
    # The buffer while it is allocated. Each AllocTensor makes a new one, so old tensors stay freed.
    lease: Buffer | None = None
    freed: Signal | None = None  # The flag that FreeTensor has set, until something waits for it.


class Queue:
    """A queue. With depth 0 it is used in place: DeQue names its tensor, in any order."""

    _events: Events  # The events of the core that gave it buffers.

    def __init__(self, binding: Binding, depth: int, is_shared: bool = False) -> None:
        self.is_shared = is_shared
        self.position, self.ready_event = binding
        self.depth = depth
        self.queued: list[tuple[Pointer, Signal]] = []
        self.slots: list[Slot] = []
        # A pool sets this, to learn when its memory is used.
        self.on_alloc: Callable[[Call, Pointer], None] | None = None
        self._leased: dict[Buffer | None, Slot] = {}
        self._next = 0
        self._generation: object = None

    @property
    def has_idle_buffer(self) -> bool:
        return len(self._leased) < len(self.slots)

    @property
    def buffers(self) -> list[Pointer]:
        return [slot.pointer for slot in self.slots if slot.pointer]

    def init(self, call: Call, slots: list[Slot]) -> None:
        core = call.core
        self.slots, self._next, self.on_alloc = slots, 0, None
        self._generation = core.extension(Allocator).generation
        self._events = core.extension(Events)
        self.queued.clear()
        self._leased.clear()
        if self.position is TPosition.TSCM and core.kind is CoreKind.AIV:
            # The vector core fills it on MTE3, and then asks its cube core to read it.
            self.ready_event = HardEvent.MTE3_S

    def await_freed(self, call: Call) -> None:
        """Take the flags that FreeTensor has left set, and give their ids back."""
        if self._generation is call.core.extension(Allocator).generation:
            for slot in self.slots:
                if slot.freed:
                    self._events.receive(call, slot.freed)
                    slot.freed = None

    def alloc(self, call: Call, dtype: DataType) -> Pointer:
        if self._generation is not call.core.extension(Allocator).generation:
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} waits for ever: this queue has no buffers on {call.core.name}",
                hint="call pipe.init_buffer(queue, num, len) first, and again after pipe.reset()",
            )
        slots = self.slots
        for slot in slots[self._next :] + slots:  # The buffers are handed out in rotation.
            if slot.lease is None:
                break
        else:
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} waits for ever: the queue has {counted(len(slots), 'buffer')}, "
                "and none is free",
                hint="call free_tensor on each tensor after its last use, or ask for more buffers",
            )
        self._next = slots.index(slot) + 1
        if slot.freed:
            self._events.receive(call, slot.freed)
        if slot.pointer is None:
            raise UsageError(f"{call.name} takes a handle that InitBufHandle has given no memory")
        if self.on_alloc:
            self.on_alloc(call, slot.pointer)
        memory, offset, _, buffer = slot.pointer
        assert buffer
        slot.lease = Buffer(buffer.name, buffer.start, buffer.end, buffer.made, buffer.asked)
        self._leased[slot.lease], slot.freed = slot, None
        return new_tuple(Pointer, (memory, offset, dtype, slot.lease))

    def enque(self, call: Call, tensor: Pointer, event: HardEvent | None = None) -> bool:
        """`event` replaces the queue's own, for a buffer that passes through several stages."""
        if tensor.buffer not in self._leased:
            _report_not_leased(call, tensor)
            return False
        if self.depth and len(self.queued) >= self.depth:
            call.report(
                rules.QUEUE_MISUSE,
                f"{call.name} fails: the queue already holds its depth of "
                f"{counted(self.depth, 'tensor')}",
                hint="deque first, or make the queue deeper",
            )
            return False
        signal = self._events.signal(call, self.ready_event if event is None else event)
        self.queued.append((tensor, signal))
        return True

    def deque(
        self, call: Call, tensor: Pointer | None = None, event: HardEvent | None = None
    ) -> Pointer:
        """The oldest tensor, or the given one."""
        queued, index = self.queued, 0
        while tensor and index < len(queued) and queued[index][0].buffer is not tensor.buffer:
            index += 1
        if index == len(queued):
            call.report(
                rules.QUEUE_STARVED,
                f"{call.name} is "
                + ("given a tensor that is not queued" if tensor else "called on an empty queue"),
                hint="every deque needs an earlier enque on the same queue",
            )
        tensor, signal = queued.pop(index)
        awaited = self.ready_event if event is None else event
        event_set, _, _ = signal
        if awaited is not event_set:
            call.report(
                rules.FLAG_NEVER_SET,
                f"{call.name} waits for {awaited.name} for ever: EnQue set {event_set.name}",
                hint="give deque the same two positions as the enque before it",
            )
        self._events.receive(call, signal)
        return tensor

    def free(self, call: Call, tensor: Pointer) -> None:
        slot = self._leased.pop(tensor.buffer, None)
        if slot is None:
            _report_not_leased(call, tensor)
            return
        assert slot.lease
        slot.lease.freed = call.source
        slot.lease, slot.freed = None, self._events.signal(call, REVERSE[self.ready_event])


def _report_not_leased(call: Call, tensor: Pointer) -> None:
    freed = tensor.buffer and tensor.buffer.freed
    call.report(
        rules.QUEUE_MISUSE,
        f"{call.name} is given a tensor that "
        + ("has been freed already" if freed else "this queue did not allocate"),
        hint="a tensor goes through alloc_tensor, enque, deque and free_tensor of one queue",
        also=[(freed, "freed here")] if freed else [],
    )
