"""Memory that several cores can reach: an allocation in GM, or a window.

It decides which bytes a read gets. It passes conflicting accesses on, and never judges them.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from hcclsim._data import dtypes, special_values
from hcclsim._data.chips import Link
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.memory.poison import POISON_BYTE, Shadow
from hcclsim._device.memory.records import Access, Flag, Role, Viewpoint
from hcclsim._device.memory.snapshots import Snapshot
from hcclsim._device.memory.undo_log import Contents, UndoLog
from hcclsim._device.memory.writers import Writes
from hcclsim._engine.boxes import Box, common_bytes, first_overlap
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.history import READ, WRITE, History
from hcclsim._engine.tuples import new_tuple

MAX_FLAG_BYTES = 64 << 10  # The largest read that can poll, and write to GM that can be a flag.
_UNDO_BYTES = 8 << 20
_ATOMIC_OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "sum": np.add,
    "max": special_values.maximum,
    "min": special_values.minimum,
    "exchange": lambda old, new: new,
}


class Crossing(NamedTuple):
    """The way from this rank to another's memory."""

    rank: int
    peer: int
    name: str  # Of the kind of link.
    link: Link


class Atomic(NamedTuple):
    dtype: str
    operator: str
    saturates: bool = False

    def combine(self, target: Bytes, operand: Bytes) -> None:
        values = target.view(getattr(dtypes, self.dtype).numpy)
        with np.errstate(all="ignore"):
            result = _ATOMIC_OPERATORS[self.operator](values, operand.view(values.dtype))
            values[...] = special_values.saturated(result) if self.saturates else result


class MemoryRequest(NamedTuple):
    """An access on its way to the storage. Without data, it is only recorded."""

    access: Access
    after: SyncPoint
    data: Bytes | None = None  # One row for each run of the box.
    tags: Bytes | None = None
    atomic: Atomic | None = None


class Fetched(NamedTuple):
    data: Bytes  # One row for each run of the box.
    tags: Bytes | None = None
    is_stale: Array | None = None  # For each byte, whether a write to it is withheld.
    too_old: tuple[Flag, ...] = ()  # Writes that the undo log had dropped, and could not withhold.


class SharedMemory(Protocol):
    """A storage, or the way to one on another rank."""

    is_window: bool
    has_peers: bool  # Other ranks can write it.
    crossing: Crossing | None  # None if it lies on this rank.

    @property
    def version(self) -> int:
        """It changes whenever `withheld` may have."""

    def fetch(self, extent: Box, reader: Viewpoint) -> Fetched: ...

    def submit(self, request: MemoryRequest) -> list[Access]:
        """Returns the accesses that it conflicts with, if they are known here."""

    def withheld(self, extent: Box, reader: Viewpoint, newest: bool) -> list[Flag]:
        """The writes that the reader could be shown next, or with `newest`, the latest ones."""


Observer = Callable[["Storage", Access, Viewpoint, list[Access], list[bool]], None]


class Storage:
    is_window = has_peers = False
    crossing: Crossing | None = None

    def __init__(
        self,
        data: Bytes,
        observer: Observer,
        slack: int = 0,
        initial_tag: int = 0,
        undo_bytes: int = _UNDO_BYTES,
    ) -> None:
        """`observer` is told each access's conflicts, and which of them wrote the same values."""
        self.data = data
        self.slack = np.full(slack, POISON_BYTE, np.uint8)  # What the allocator adds at the end.
        self.names: list[tuple[str, range]] = []  # Arguments that overlap share one storage.
        self.shadow = Shadow(data.size + slack, initial_tag)
        self.history: History[Access] = History()
        self.writes: Writes = {}  # Unlike the history, it knows which of two came last.
        self.log = UndoLog(undo_bytes)
        self.snapshots: dict[Snapshot, None] = {}  # They are taken before their bytes change.
        self.round = 0  # The coordinator's present round, for a window.
        self.version = 0  # It counts the writes that have been logged.
        self._observer = observer

    def describe(self, start: int, end: int) -> str:
        """Bytes as a message names them."""
        name, extent = next((e for e in reversed(self.names) if start in e[1]), self.names[-1])
        return f"bytes {start - extent.start}..{end - 1 - extent.start} of {name}"

    def view(self, extent: Box) -> Bytes:
        """The bytes of a box. They are a copy if it runs into the slack, which is kept apart."""
        start, length, rows, pitch = extent
        data = self.data
        if start + (rows - 1) * pitch + length > data.size:
            data = np.concatenate([data[start:], self.slack[max(start - data.size, 0) :]])
            start = 0
        if rows == 1:
            return data[None, start : start + length]
        return np.ndarray((rows, length), np.uint8, data, start, (pitch, 1))

    def fetch(self, extent: Box, reader: Viewpoint) -> Fetched:
        data, tags = self.view(extent), self.shadow.read(extent) if self.shadow.is_used else None
        if self.history.is_written and (unordered := self.history.conflicts(READ, extent, reader)):
            hidden = [write for write in unordered if write.epoch > reader.last_visible(write)]
            if hidden:
                return self._without(hidden, extent, _contents(data, tags), reader)
        return new_tuple(Fetched, (data, tags, None, ()))

    def _without(
        self, hidden: list[Access], extent: Box, now: Contents, reader: Viewpoint
    ) -> Fetched:
        """The bytes as they would be without the writes that the reader does not come after."""
        (data, tags), is_stale = self.log.rewind(extent, now, reader, self.round)
        too_old: tuple[Flag, ...] = ()
        if gone := self.log.forgotten:
            lost = [
                write.agent
                for write in hidden
                if write.agent in gone and write.epoch <= gone[write.agent].access.epoch
            ]
            too_old = tuple(gone[each] for each in {*lost, *self.log.lost_agents(extent, reader)})
        shape = extent.rows, extent.length
        return Fetched(
            data.reshape(shape),
            None if tags is None else tags.reshape(shape),
            None if is_stale is None else is_stale.reshape(shape),
            too_old,
        )

    def withheld(self, extent: Box, reader: Viewpoint, newest: bool) -> list[Flag]:
        return list(self.log.withheld(extent, reader, self.round, newest))

    def submit(self, request: MemoryRequest) -> list[Access]:
        access, (_, clock, remote) = request.access, request.after
        viewpoint = new_tuple(Viewpoint, (access.rank, access.issuer.core, clock, remote))
        conflicts = self.history.add(access, viewpoint)
        if conflicts and access.role is not Role.WRITE_BACK:
            same = [self._writes_the_same(request, each) for each in conflicts]
            self._observer(self, access, viewpoint, conflicts, same)
        if access.mode is not READ and access.role is not Role.CACHED_STORE:
            self._write(request, bool(conflicts))
        return conflicts

    def _writes_the_same(self, request: MemoryRequest, earlier: Access) -> bool:
        extent = request.access.box
        if request.data is None or not (request.access.mode is earlier.mode is WRITE):
            return False
        if earlier.role is Role.CACHED_STORE:
            return False
        own, _ = common_bytes(extent, earlier.box)
        tags = (each for each in (request.tags, self.shadow.read(extent)) if each is not None)
        is_clean = not any(each.reshape(-1)[own].any() for each in tags)
        new, old = request.data.reshape(-1), self.view(extent).reshape(-1)
        return is_clean and np.array_equal(new[own], old[own])

    def _write(self, request: MemoryRequest, has_conflicts: bool) -> None:
        access, after, data, tags, atomic = request
        extent = access.box
        if not self.is_window:
            if extent in self.writes:  # It must move to the end.
                del self.writes[extent]
            self.writes[extent] = access
        if self.snapshots:
            for snapshot in [each for each in self.snapshots if first_overlap(each.extent, extent)]:
                snapshot.take()
        if data is None:  # The caller moves the bytes itself.
            self.shadow.write(extent, None)
            return
        target, shadow = self.view(extent), self.shadow
        if self.is_window or (data.size <= MAX_FLAG_BYTES and access.issuer.core):
            old = _contents(target, shadow.peek(extent) if shadow.is_used else None)
            new = _contents(data, tags) if has_conflicts or atomic else None
            combine = atomic.combine if atomic else None
            self.log.add(new_tuple(Flag, (access, after)), self.round, old, new, combine)
            self.version += 1
        if atomic:
            atomic.combine(target, data)
        else:
            target[...] = data
        if extent.end > self.data.size:
            assert target.base is not None
            self._put_back(extent.start, target.base)
        if shadow.is_used or tags is not None:
            shadow.write(extent, tags, bool(atomic), access.issuer)

    def _put_back(self, start: int, changed: Bytes) -> None:
        """Store the copy that `view` made of the array's end and the slack."""
        inside = self.data[start:]
        inside[:], beyond = changed[: inside.size], changed[inside.size :]
        self.slack[self.slack.size - beyond.size :] = beyond


def _contents(data: Bytes, tags: Bytes | None) -> Contents:
    return new_tuple(Contents, (data.flatten(), None if tags is None else tags.flatten()))
