"""Scalar reads and writes. In GM they go through the core's data cache, unless told not to."""

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.data_cache import DataCache, boxes_of
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.records import Role, agent_id
from hcclsim._device.memory.spaces import Memory, Pointer, Region, Space, view
from hcclsim._device.memory.storage import Storage
from hcclsim._device.timing import costs
from hcclsim._engine.boxes import Box, common_bytes
from hcclsim._engine.history import READ, WRITE
from hcclsim._rules.job import UNSUPPORTED

NO_LOAD, NO_STORE = 1, 2
_WORD_BYTES = 8  # A copy by scalar code moves this many at a time.
_PIPE_S = PipeID.PIPE_S


class _Times(Extension[Core]):
    """How long one scalar access takes, by where it finds its bytes."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        owner.kernel_run.use("scalar")
        rates = owner.chip._timing.scalar
        self.in_ub = costs.cycles(owner.chip, 1)
        self.in_cache = costs.cycles(owner.chip, rates.cache_cycles)
        self.in_gm = costs.cycles(owner.chip, rates.gm_cycles)


def load_scalar(call: Call, pointer: Pointer, cached: bool = True) -> Array:
    dtype = pointer.dtype
    return load_bytes(call, pointer, dtype.sizeof(), cached).view(dtype.numpy)


def store_scalar(call: Call, pointer: Pointer, value: Array, cached: bool = True) -> None:
    data = value.view(np.uint8)
    if cached and pointer.memory.shared:
        announce_store(call, pointer, data.size)
        call.core.extension(DataCache).overwrite(pointer.address, data)
    else:
        op, _ = _begin(call, pointer, data.size, False)
        op.write(pointer, Region(data), align=pointer.dtype.sizeof())


def load_bytes(call: Call, pointer: Pointer, size: int, cached: bool = True) -> Bytes:
    """One element, or a copy of several, which need only the alignment of one."""
    (op, misses), element = _begin(call, pointer, size, cached), pointer.dtype.sizeof()
    _count_load(call)
    if cached and pointer.memory.shared:
        value = call.core.extension(DataCache).load(op, pointer, size, not misses)
    else:
        value = op.read(pointer, size, align=element, may_poll=True)
    if value.poison is not None and not (size > element and _may_be_padding(value.poison)):
        op.require_clean(value, "reach scalar code")
    return value.data


def begin_past_cache(call: Call, pointer: Pointer) -> Operation:
    """Start a read of one element that the caller makes itself, all the way to GM."""
    op, _ = _begin(call, pointer, pointer.dtype.sizeof(), cached=False)
    _count_load(call)
    return op


def announce_store(call: Call, pointer: Pointer, size: int) -> None:
    """A store whose bytes the caller puts in UB or in the data cache itself."""
    op, misses = _begin(call, pointer, size, True)
    if pointer.memory.shared:
        op.check(WRITE, pointer, Box(pointer.offset, size))
        cache, extents = call.core.extension(DataCache), [Box(pointer.address, size)]
        if misses:
            cache.fill(op, pointer.memory, extents)
        cache.note_stores(op, pointer.memory, extents)
    else:
        tags = op.access(WRITE, pointer, size, align=pointer.dtype.sizeof()).poison
        assert tags is not None
        tags[:] = 0


def preview(core: Core, pointer: Pointer, size: int) -> tuple[Bytes, Bytes]:
    """The bytes as this core would read them, and for each, its NO_LOAD and NO_STORE flags.

    This serves the fast path of C++ kernels. A flag says that a check could find something, so the
    access must go through the model. Native code makes the other accesses on these bytes, and
    tells them to `note_accesses` before the next instruction.
    """
    memory, pipe, rank = pointer.memory, core.scalar, core.kernel_run.device.rank
    extent, storage = Box(memory.base + pointer.offset, size), memory.shared
    if isinstance(storage, Storage):
        cache = core.extension(DataCache)
        data, tags = storage.view(extent).flatten(), storage.shadow.peek(extent)
        needs_check = np.zeros(size, bool) if tags is None else tags[0] != 0
        cache.preview(pointer.address, data, needs_check)
        own = agent_id(rank, pipe.slot), Role.CACHED_STORE
        unordered = storage.history.conflicts(WRITE, extent, cache.now)
        unordered = [each for each in unordered if (each.agent, each.role) != own]
    else:
        data, tags = view(pointer, size)
        assert memory.history
        assert tags is not None
        needs_check = tags != 0
        unordered = memory.history.conflicts(WRITE, extent, pipe.vector_clock)
    denied = needs_check.view(np.uint8)  # True is NO_LOAD: poison may be overwritten, but not read.
    if not memory.data.flags.writeable:
        denied |= NO_STORE
    for each in unordered:
        kinds = NO_STORE if each.mode is READ else NO_STORE | NO_LOAD
        denied[common_bytes(extent, each.box)[0]] |= kinds
    return data, denied


def note_accesses(
    call: Call, pointer: Pointer, is_touched: bytes, count: int, stored: Bytes | None
) -> None:
    """`count` loads or stores at one call site, which `preview` has allowed."""
    core, memory, extents = call.core, pointer.memory, boxes_of(is_touched, pointer.address)
    if stored is None:
        _count_load(call)
    if not memory.shared:
        op = _issue(call, memory, count, 0)
        for extent in extents:
            op.track(READ if stored is None else WRITE, memory, extent)
        if stored is not None:
            assert memory.poison is not None
            memory.poison[pointer.offset :][: stored.size][np.frombuffer(is_touched, bool)] = 0
        return
    cache = core.extension(DataCache)
    op = _issue(call, memory, count, misses := cache.misses(extents))
    if misses:
        cache.fill(op, memory, extents)
    if stored is None:
        cache.note_loads(op, memory, extents)
        if count > 1:
            core.kernel_run.device.wait_sites.came_round.add(call.source)
    else:
        cache.note_stores(op, memory, extents)
        cache.overwrite(pointer.address, stored, np.frombuffer(is_touched, bool))


def _may_be_padding(tags: Bytes) -> bool:
    """A struct that is copied whole has gaps between its members, each shorter than a word."""
    return b"\1" * min(tags.size, _WORD_BYTES) not in (tags != 0).tobytes()


def _count_load(call: Call) -> None:
    call.core.scalar_reads += 1
    call.core.kernel_run.device.wait_sites.scalar_reads.add(call.source)


def _begin(call: Call, pointer: Pointer, size: int, cached: bool) -> tuple[Operation, int]:
    """Returns the operation, and how many of its accesses go all the way to GM."""
    memory, misses = pointer.memory, 0
    if pointer.dtype.bits < 8:
        raise UsageError(f"{call.name} cannot address one {pointer.dtype}; reinterpret it as int8")
    if memory.shared and cached:
        cache, start = call.core.extension(DataCache), pointer.address
        misses = 0 if cache.holds(start, size) else cache.misses([Box(start, size)])
    elif memory.shared:
        misses = 1
    elif memory.space is not Space.UB:
        call.report(UNSUPPORTED, f"{call.name} reaches only GM and UB, not {memory.space.name}")
    elif call.core.kind is not CoreKind.AIV:
        call.require_core(CoreKind.AIV, f"UB in {call.name}")
    return _issue(call, memory, -(-size // _WORD_BYTES), misses), misses


def _issue(call: Call, memory: Memory, count: int, misses: int) -> Operation:
    times = call.core.extension(_Times)
    hits = count - misses if count > misses else 0
    hit_time = times.in_cache if memory.shared else times.in_ub
    return call.issue(_PIPE_S, hits * hit_time + misses * times.in_gm)
