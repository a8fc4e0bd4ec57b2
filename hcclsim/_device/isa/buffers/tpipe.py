"""TPipe, which hands out a core's local memory and event ids."""

import weakref
from collections.abc import Sequence
from typing import Annotated, Any

from hcclsim._data.enums import HardEvent, TPosition
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.local_memory import local_memory, place, require_room
from hcclsim._device.isa.buffers.pools import TBufPool
from hcclsim._device.isa.buffers.spm import SpmBuffer
from hcclsim._device.isa.buffers.tque import Reserve, TBuf, TQueBind, give_memory
from hcclsim._device.isa.copy.params import DataCopyParams
from hcclsim._device.isa.special_registers import init_soc_state
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.table.kinds import ANYTHING, Count, Kind
from hcclsim._device.isa.table.rows import ascendc, method
from hcclsim._device.isa.tensors import GlobalTensor, ShapedLocal, pointer_of
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

_Amount = Annotated[int | DataCopyParams, ANYTHING]
_NumberOrPlaces = Annotated[int | Sequence[tuple[int, int]] | None, ANYTHING]


class TPipe:
    """TPipe: hands out a core's local memory and event ids. The kernel's end destroys it."""

    def __init__(self) -> None:
        call = Call.begin("TPipe")
        self._allocator = call.core.extension(Allocator)
        self._spm: SpmBuffer | None = None
        init_soc_state(call)
        self._open(call)

    def _open(self, call: Call) -> None:
        # A TPipe that nothing refers to any more has gone out of scope, as in C++.
        alive = get_tpipe_ptr(call) is not None
        self._allocator.open(call, weakref.ref(self), previous_alive=alive)

    @method("TPipe::Init", name="TPipe::Init")
    def init(self, call: Call) -> None:
        """Make a destroyed TPipe usable again. A live one forgets its buffers."""
        if self._allocator.owner is not call.core:
            self._require_live(call)
        if get_tpipe_ptr(call) is self:
            self._allocator.close(call, drains=False)
        self._open(call)

    @method("TPipe::InitBuffer")
    def init_buffer(
        self,
        call: Call,
        que: TQueBind | TBuf | None = None,
        num: _NumberOrPlaces = None,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
    ) -> bool:
        """`(que, num, len)` gives a queue `num` buffers, and `(buf, len)` a TBuf one.

        `len` is in bytes, and is rounded up to 32. In place of the two numbers, a queue may be
        given a list of (address, length) pairs, which reserves nothing.
        """
        self._require_live(call)
        reserve: Reserve = self._allocator.reserve
        if isinstance(num, list | tuple) and isinstance(que, TQueBind) and len is None:
            reserve, num, len = _at_places(call, num)
        if queue := give_memory(call, reserve, buf or que, num, len):
            self._allocator.queue_waits.append(queue.await_freed)
        return True

    @method("TPipe::InitBufPool")
    def init_buf_pool(
        self, call: Call, buf_pool: TBufPool, len: Count, share_buf: TBufPool | None = None
    ) -> bool:
        """Give a pool `len` bytes, or the same memory as `share_buf`."""
        self._require_live(call)
        pool = instance(buf_pool, TBufPool, "InitBufPool's pool")
        if share_buf is None:
            pool._start(call, self._allocator.take(call, pool._position, len, "a TBufPool"))
        else:
            pool._share(call, len, share_buf)
        return True

    @method("TPipe::Reset")
    def reset(self, call: Call) -> None:
        """Release every buffer and event id, and do as InitSocState. It is no barrier."""
        self._require_live(call)
        self._allocator.reset(call)
        init_soc_state(call)

    @method("TPipe::Destroy")
    def destroy(self, call: Call) -> None:
        """Drain the pipes and release everything, so that another TPipe may be made."""
        self._require_live(call)
        self._allocator.close(call)

    @method("TPipe::DestroyWithoutPipeAll")
    def destroy_without_pipe_all(self, call: Call) -> None:
        """As Destroy, but the pipes are not drained."""
        self._require_live(call)
        self._allocator.close(call, drains=False)

    @method("TPipe::InitSpmBuffer")
    def init_spm_buffer(self, call: Call, workspace: Any, buffer_size: Count | None = None) -> None:
        """Let `buffer_size` bytes of GM hold data that UB has no room for."""
        self._require_live(call)
        if buffer_size is None:
            call.require_chip(lambda chip: False, "an SPM buffer in L1; give it a workspace")
        pointer = pointer_of(workspace, "InitSpmBuffer's workspace", GlobalTensor)
        self._spm = SpmBuffer(call, pointer, buffer_size or 0)

    @method("TPipe::WriteSpmBuffer")
    def write_spm_buffer(
        self, call: Call, write_local: ShapedLocal, write_size: _Amount, write_offset: Count = 0
    ) -> None:
        """Park so many elements, or the bursts of a DataCopyParams. 0 means the tensor's shape."""
        self._spm_buffer(call).write(call, write_local, write_size, write_offset)

    @method("TPipe::ReadSpmBuffer")
    def read_spm_buffer(
        self, call: Call, read_local: ShapedLocal, read_size: _Amount, read_offset: Count = 0
    ) -> None:
        """Fetch what WriteSpmBuffer has parked. The offset is in elements."""
        self._spm_buffer(call).read(call, read_local, read_size, read_offset)

    def _spm_buffer(self, call: Call) -> SpmBuffer:
        self._require_live(call)
        if self._spm is None:
            raise UsageError(f"{call.name} is called before InitSpmBuffer")
        return self._spm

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


def _at_places(call: Call, places: Sequence[Any]) -> tuple[Reserve, int, int]:
    """The arguments of `give_memory` for buffers whose addresses the kernel chooses."""
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in places):
        raise UsageError(f"{call.name} takes each buffer's place as (address, length)")
    remaining = iter(places)

    def reserve(call: Call, position: TPosition, _: int, name: str, is_shared: bool) -> Pointer:
        if position is TPosition.TSCM:
            raise UsageError(f"{call.name} cannot choose addresses in TSCM")
        start, length = (
            integer(each, "a buffer's address or length", 0) for each in next(remaining)
        )
        memory = local_memory(call, position)
        require_room(call, memory, start + length)
        call.core.extension(Allocator).count_buffer(call)
        return place(call, memory, start, length, name)

    return reserve, len(places), 0
