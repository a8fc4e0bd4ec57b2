"""TBufPool: a part of UB or L1 that several stages of a kernel use in turn."""

from collections import defaultdict

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import TPosition
from hcclsim._data.usage import NotModelled, UsageError, instance, integer
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import place
from hcclsim._device.isa.buffers.queues import Queue, Slot
from hcclsim._device.isa.buffers.tque import TBuf, TQueBind, give_memory
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import local_position
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space, span
from hcclsim._rules import resources as rules

_MAX_BUFFERS = 16


class _BusyPools(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        # The pools that have handed out a tensor since their last Reset, and where they first did.
        self.since: dict[TBufPool, Call] = {}


class TBufPool:
    """TBufPool<pos, bufIDSize>: memory for up to `buf_id_size` buffers, which pools may share."""

    def __init__(self, pos: TPosition, buf_id_size: int = 4) -> None:
        self._position = local_position(pos, "TBufPool's position")
        self._space = SPACE_OF[self._position]
        if self._space not in (Space.UB, Space.L1):
            raise UsageError(f"a TBufPool must be in UB or L1, not {self._space.name}")
        self._max_buffers = integer(buf_id_size, "TBufPool's bufIDSize", 1)
        self._region: Pointer | None = None
        self._generation: object = None
        self._next = self._buffers = 0
        self._queues: list[Queue] = []
        self._handles: defaultdict[int, Slot] = defaultdict(Slot)  # Only a custom pool has any.

    @method("TBufPool::InitBuffer")
    def init_buffer(
        self,
        call: Call,
        que: TQueBind | TBuf | None = None,
        num: int | None = None,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
    ) -> bool:
        """As TPipe's, from this pool."""
        if queue := give_memory(call, self._reserve, buf or que, num, len):
            self._adopt(queue)
        return True

    @method("TBufPool::InitBufPool")
    def init_buf_pool(
        self, call: Call, buf_pool: "TBufPool", len: Count, share_buf: "TBufPool | None" = None
    ) -> bool:
        """Give a pool `len` bytes of this one, or the same memory as `share_buf`."""
        pool = instance(buf_pool, TBufPool, "InitBufPool's pool")
        if share_buf is None:
            pool._start(call, self._take(call, pool._position, len, "a TBufPool"))
        else:
            pool._share(call, len, share_buf)
        return True

    @method("TBufPool::Reset", name="TBufPool::Reset")
    def reset(self, call: Call) -> None:
        """Wait for the pipes that last read its queues' buffers, which stay usable."""
        for queue in self._queues:
            queue.await_freed(call)
        call.core.extension(_BusyPools).since.pop(self, None)
        # The vendor's pool forgets where it is, so further buffers would start at address 0.
        self._next = self._buffers = 0

    def _start(self, call: Call, region: Pointer) -> None:
        """Become an empty pool in `region`."""
        self._region, self._next, self._buffers = region, region.offset, 0
        self._generation = call.core.extension(Allocator).generation

    def _share(self, call: Call, length: int, other: object) -> None:
        region = instance(other, TBufPool, "InitBufPool's shareBuf")._require_region(call)
        if region.space is not self._space:
            raise UsageError(
                f"a pool in {self._space.name} cannot share one in {region.space.name}"
            )
        if length > region.room:
            _report(call, f"asks for {length} bytes of a pool that has {region.room}", region)
        self._start(call, region)

    def _require_region(self, call: Call) -> Pointer:
        if not self._region or self._generation is not call.core.extension(Allocator).generation:
            raise UsageError(
                f"{call.name} needs a TBufPool that has memory; call init_buf_pool for it first, "
                "and again after the TPipe's reset"
            )
        return self._region

    def _take(self, call: Call, position: TPosition, length: int, name: str) -> Pointer:
        region, start = self._require_region(call), self._next
        if SPACE_OF[position] is not self._space:
            raise UsageError(f"this pool hands out {self._space.name}, not {position.name}")
        self._next += round_up(length, DATA_BLOCK)
        if start < region.offset:
            _report(
                call,
                "takes memory from address 0, since its pool was reset",
                region,
                "after a reset, use the pool's old buffers, or call init_buf_pool for it again",
            )
        elif (used := self._next - region.offset) > region.room:
            _report(call, f"brings its pool to {used} bytes, but it has {region.room}", region)
        return place(call, region.memory, start, length, name)

    def _reserve(
        self, call: Call, position: TPosition, length: int, name: str, is_shared: bool
    ) -> Pointer:
        pointer, limit = self._take(call, position, length, name), self._max_buffers
        self._buffers += 1
        if self._buffers == min(limit, _MAX_BUFFERS) + 1:
            _report(
                call,
                f"makes buffer {self._buffers} of a pool that may have {self._buffers - 1}",
                self._require_region(call),
                f"raise the pool's buf_id_size, up to {_MAX_BUFFERS}",
            )
        return pointer

    def _adopt(self, queue: Queue) -> None:
        queue.on_alloc = self._note_use
        if queue not in self._queues:
            self._queues.append(queue)

    def _note_use(self, call: Call, pointer: Pointer) -> None:
        """Report a tensor whose memory another pool has used, and has not reset since."""
        busy = call.core.extension(_BusyPools).since
        generation = call.core.extension(Allocator).generation
        for other, first in busy.items():
            if other is not self and other._generation is generation and other._covers(pointer):
                where = span(pointer.memory, pointer.offset, pointer.offset + pointer.room)
                call.report(
                    rules.POOL_NOT_RESET,
                    f"{call.name} takes {where}, which another pool has used since its last Reset",
                    hint="call reset() on a pool before turning to one that shares its memory",
                    also=[(first.source, "the other pool is used here")],
                )
        busy.setdefault(self, call)

    def _covers(self, pointer: Pointer) -> bool:
        return any(
            each.memory is pointer.memory
            and each.offset < pointer.offset + pointer.room
            and pointer.offset < each.offset + each.room
            for queue in self._queues
            for each in queue.buffers
        )

    # A class with EXTERN_IMPL_BUFPOOL lays out its buffers itself with these. Only C++ has them.

    @method("TBufPool::GetCurAddr")
    def _get_cur_addr(self, call: Call) -> int:
        """The first free byte."""
        return self._next

    @method("TBufPool::SetCurAddr")
    def _set_cur_addr(self, call: Call, cur_addr: Count) -> None:
        """Move the first free byte."""
        self._next = cur_addr

    @method("TBufPool::GetCurBufSize")
    def _get_cur_buf_size(self, call: Call) -> int:
        """The number of buffers."""
        return self._buffers

    @method("TBufPool::SetCurBufSize")
    def _set_cur_buf_size(self, call: Call, cur_buf_size: Count) -> None:
        """Set the number of buffers."""
        self._buffers = cur_buf_size

    @method("TQueBind::InitStartBufHandle")
    def _init_start_buf_handle(
        self, call: Call, owner: TQueBind | TBuf, first: Count, num: Count
    ) -> None:
        """Give a queue or a TBuf `num` of the pool's handles."""
        integer(first + num, "the number of handles that a pool gives out", 1, self._max_buffers)
        slots = [self._handles[index] for index in range(first, first + num)]
        if isinstance(owner, TBuf):
            owner._init(call, slots[0])
            return
        queue = owner._queue
        if any(
            other.ready_event is not queue.ready_event and set(slots) & set(other.slots)
            for other in self._queues
        ):
            raise NotModelled("hcclsim does not model a handle that unlike queues share")
        queue.init(call, slots)
        self._adopt(queue)

    @method("TQueBind::InitBufHandle")
    def _init_buf_handle(self, call: Call, index: Count, address: Count, len: Count) -> None:
        """Give a handle its memory."""
        region = self._require_region(call)
        pointer = place(call, region.memory, address, len, "a buffer of a custom pool")
        if address < region.offset or address + pointer.room > region.offset + region.room:
            where = span(region.memory, address, address + pointer.room)
            _report(call, f"puts a buffer at {where}, outside its pool", region)
        self._handles[index].pointer = pointer


def _report(
    call: Call, fault: str, region: Pointer, hint: str = "make the pool larger; lengths are bytes"
) -> None:
    assert region.buffer
    also = [(region.buffer.made, "the pool gets its memory here")]
    call.report(rules.POOL_OVERFLOW, f"{call.name} {fault}", hint, also=also)
