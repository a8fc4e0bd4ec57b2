"""TPipe's allocator of a core's local memories."""

from collections.abc import Callable

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import HardEvent, PipeID, TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.buffers.local_memory import local_memory, place, require_room
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import sync as rules

_MAX_BUFFERS = 64
_MATMUL_EVENT_IDS = 3  # A cube core's TPipe keeps these ids of M_MTE1 for Matmul.


class Allocator(Extension[Core]):
    """The state of the core's one TPipe."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.pipe: object = None  # A weak reference to the user's TPipe.
        self.opened: Call | None = None
        self.first_buffer: Call | None = None
        self.generation = object()  # Queues of an earlier generation have lost their buffers.
        self.queue_waits: list[Callable[[Call], None]] = []  # Reset calls one for each queue.
        self.user_tags: dict[object, int] = {}  # By buffer.
        self._used: dict[Space, int] = {}
        self._tscm_used = 0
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
            self.close(call)
        self.pipe, self.opened = pipe, call
        if self.owner.kind is CoreKind.AIC:
            for _ in range(_MATMUL_EVENT_IDS):
                self.owner.extension(Events).take_id(call, HardEvent.M_MTE1)

    def reset(self, call: Call) -> None:
        """Release every buffer and event id. This waits only for the flags of freed buffers."""
        for await_freed in self.queue_waits:
            await_freed(call)
        self.queue_waits.clear()
        self.owner.extension(Events).release_all()
        self.user_tags.clear()
        self._used.clear()
        self._tscm_used, self._buffers, self.first_buffer = 0, 0, None
        self.generation = object()

    def close(self, call: Call, drains: bool = True) -> None:
        self.reset(call)
        if drains:
            self.owner.barrier(PipeID.PIPE_ALL, call)
        self.pipe = self.opened = None

    def used(self, space: Space) -> int:
        return self._used.get(space, 0)

    def reserve(
        self, call: Call, position: TPosition, length: int, name: str, is_shared: bool = False
    ) -> Pointer:
        """As `take`, for a buffer that counts towards the kernel's limit. A pool does not."""
        self.count_buffer(call)
        return self.take(call, position, length, name, is_shared)

    def take(
        self, call: Call, position: TPosition, length: int, name: str, is_shared: bool = False
    ) -> Pointer:
        """Take `length` bytes. With `is_shared`, a block's vector cores get one place in TSCM."""
        core, memory = self.owner, local_memory(call, position)
        space, size = memory.space, round_up(length, DATA_BLOCK)
        if position is TPosition.TSCM:
            # TSCM grows down from the top of L1, with a share for each core.
            shares = 1 if is_shared else core.kernel_run.cores_per_block(core.kind)
            own_share = 0 if is_shared else core.sub_block
            self._tscm_used += size * shares
            start = memory.data.size - self._tscm_used + size * own_share
        else:
            start = round_up(self._used.get(space, 0), space.alignment)
            self._used[space] = start + size
        tscm = self._tscm_used if space is Space.L1 else 0
        require_room(call, memory, self._used.get(space, 0) + tscm)
        self.first_buffer = self.first_buffer or call
        return place(call, memory, start, length, name)

    def count_buffer(self, call: Call) -> None:
        self._buffers += 1
        if self._buffers == _MAX_BUFFERS + 1:
            call.report(
                rules.TOO_MANY_BUFFERS,
                f"{call.name} makes buffer {self._buffers}; a kernel may have {_MAX_BUFFERS}",
                hint="take several tensors from one larger buffer",
            )
