"""Keeps what recent writes replaced, so that a read gets only the writes that come before it.

Each write thus arrives as late as it legally can. That also tells a wait from a race, whichever
core ran first: a core that waits for a flag comes round again, and one that races does not.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.memory.poison import is_clean
from hcclsim._device.memory.records import FLAG_BLOCK, Access, Flag, Viewpoint
from hcclsim._engine.boxes import Box, common_bytes, first_overlap
from hcclsim._engine.tuples import new_tuple

# Small and large writes are limited separately, so that a stream of data pushes out no flag.
_MAX_SMALL_WRITES, _MAX_LARGE_WRITES = 16384, 4096
# Writes are indexed by the pages that they touch. Those that touch too many share one bucket.
_BUCKET_BITS, _MAX_BUCKETS, _WIDE = 12, 32, -1
_MAX_SEARCHES = 256

Combine = Callable[[Bytes, Bytes], None]


class Contents(NamedTuple):
    """The bytes of a box laid end to end, and their poison tags unless they are clean."""

    data: Bytes
    tags: Bytes | None


class _LoggedWrite(NamedTuple):
    flag: Flag
    epoch: int
    order: int
    round: int  # Other ranks may be shown it from the next round on.
    old: Contents
    # Only a write that can be visible while an earlier one is withheld is ever made again.
    new: Contents | None
    combine: Combine | None  # For an atomic update, with `new` as operand.


_EPOCH, _ORDER, _ROUND = map(attrgetter, ("epoch", "order", "round"))


class _Series:
    """One agent's writes to one box, such as the steps of a counter."""

    __slots__ = ("forgotten_epoch", "latest", "writes")

    def __init__(self, latest: Access) -> None:
        self.latest = latest
        self.writes: list[_LoggedWrite] = []
        self.forgotten_epoch = 0

    def first_withheld(self, reader: Viewpoint) -> int:
        return bisect_right(self.writes, reader.last_visible(self.latest), key=_EPOCH)


class UndoLog:
    def __init__(self, max_bytes: int) -> None:
        self.forgotten: dict[int, Flag] = {}  # Each agent's last write that has been dropped.
        self._room = max_bytes
        self._count = 0
        self._small: deque[_LoggedWrite] = deque()
        self._large: deque[_LoggedWrite] = deque()
        self._series: dict[tuple[Box, int], _Series] = {}
        # The index is built at the first search, since most memories are never searched.
        self._buckets: dict[int, dict[_Series, None]] | None = None
        self._searches: dict[Box, list[_Series]] = {}  # A poller repeats one search many times.

    def add(
        self, flag: Flag, round: int, old: Contents, new: Contents | None, combine: Combine | None
    ) -> None:
        access, size = flag.access, old.data.size
        self._count += 1
        write = new_tuple(_LoggedWrite, (flag, access.epoch, self._count, round, old, new, combine))
        key = access.box, access.agent
        series = self._series.get(key)
        if series is None:
            series = self._series[key] = _Series(access)
            if self._buckets is not None:
                self._index(series)
        series.latest = access
        series.writes.append(write)
        if size <= FLAG_BLOCK:
            self._small.append(write)
            if len(self._small) > _MAX_SMALL_WRITES:
                self._forget(self._small)
        else:
            self._large.append(write)
            self._room -= size
            while self._room < 0 or len(self._large) > _MAX_LARGE_WRITES:
                self._forget(self._large)

    def forget_before(self, round: int) -> None:
        for writes in (self._small, self._large):
            while writes and writes[0].round < round:
                self._forget(writes)

    def _forget(self, writes: deque[_LoggedWrite]) -> None:
        write = writes.popleft()
        access = write.flag.access
        if writes is self._large:
            self._room += write.old.data.size
        last = self.forgotten.get(access.agent)
        if last is None or last.access.epoch < access.epoch:
            self.forgotten[access.agent] = write.flag
        key = access.box, access.agent
        series = self._series[key]
        series.forgotten_epoch = access.epoch
        del series.writes[0]
        if not series.writes:
            del self._series[key]
            if self._buckets is not None:
                self._searches.clear()
                for bucket in _buckets_of(access.box):
                    del self._buckets[bucket][series]

    def _index(self, series: _Series) -> None:
        assert self._buckets is not None
        self._searches.clear()
        for bucket in _buckets_of(series.latest.box):
            self._buckets.setdefault(bucket, {})[series] = None

    def _touching(self, extent: Box) -> list[_Series]:
        if extent not in self._searches:
            if len(self._searches) == _MAX_SEARCHES:
                self._searches.clear()
            self._searches[extent] = self._search(extent)
        return self._searches[extent]

    def _search(self, extent: Box) -> list[_Series]:
        if self._buckets is None:
            self._buckets = {}
            for series in self._series.values():
                self._index(series)
        buckets = _buckets_of(extent)
        near: dict[_Series, None] = {}
        for bucket in (_WIDE, *buckets):
            near |= self._buckets.get(bucket, {})
        found = self._series.values() if buckets == [_WIDE] else near
        return [each for each in found if first_overlap(each.latest.box, extent)]

    def withheld(self, extent: Box, reader: Viewpoint, round: int, newest: bool) -> Iterator[Flag]:
        """Of each series, the next write that the reader could be shown, or else the newest."""
        for series in self._touching(extent):
            first, end = series.first_withheld(reader), len(series.writes)
            if series.latest.rank != reader.rank:
                end = bisect_left(series.writes, round, key=_ROUND)
            if first < end:
                yield series.writes[end - 1 if newest else first].flag

    def lost_agents(self, extent: Box, reader: Viewpoint) -> list[int]:
        """The agents whose writes there should be withheld, but have in part been dropped."""
        return [
            series.latest.agent
            for series in self._touching(extent)
            if series.forgotten_epoch > reader.last_visible(series.latest)
        ]

    def write_before(self, write: Access) -> Access | None:
        """What the same agent had written to the same box."""
        series = self._series.get((write.box, write.agent))
        earlier = [each.flag.access for each in (series.writes if series else ())]
        return next((each for each in reversed(earlier) if each.epoch < write.epoch), None)

    def rewind(
        self, extent: Box, now: Contents, reader: Viewpoint, round: int
    ) -> tuple[Contents, Array | None]:
        """The contents without the withheld writes, and which bytes those would have changed."""
        firsts = {series: series.first_withheld(reader) for series in self._touching(extent)}
        withheld = [s.writes[first] for s, first in firsts.items() if first < len(s.writes)]
        if not withheld:
            return now, None
        # Go back to before the first withheld write, and make the visible ones since then again.
        since, undone, redone = min(map(_ORDER, withheld)), [], []
        for series, first in firsts.items():
            start = bisect_left(series.writes, since, key=_ORDER)
            undone += series.writes[start : start + 1]
            redone += series.writes[start:first]
        data = now.data.copy()
        tags = np.zeros(data.size, np.uint8) if now.tags is None else now.tags.copy()
        for write in sorted(undone, key=_ORDER, reverse=True):
            own, theirs = common_bytes(extent, write.flag.access.box)
            data[own] = write.old.data[theirs]
            tags[own] = 0 if write.old.tags is None else write.old.tags[theirs]
        for write in sorted(redone, key=_ORDER):
            _redo(write, extent, data, tags, now)
        is_stale = np.zeros(data.size, bool)
        for write in withheld:
            if write.round < round or write.flag.access.rank == reader.rank:
                is_stale[common_bytes(extent, write.flag.access.box)[0]] = True
        contents = Contents(data, None if is_clean(tags) else tags)
        return contents, is_stale if np.count_nonzero(is_stale) else None


def _redo(write: _LoggedWrite, extent: Box, data: Bytes, tags: Bytes, now: Contents) -> None:
    own, theirs = common_bytes(extent, write.flag.access.box)
    new, at = (write.new, theirs) if write.new else (now, own)
    new_tags = 0 if new.tags is None else new.tags[at]
    if write.combine:
        # The read may cut through an element, so the whole operand is combined.
        combined = write.old.data.copy()
        combined[theirs] = data[own]
        write.combine(combined, new.data)
        data[own], tags[own] = combined[theirs], np.maximum(tags[own], new_tags)
    else:
        data[own], tags[own] = new.data[at], new_tags


def _buckets_of(extent: Box) -> list[int]:
    buckets = range(extent.start >> _BUCKET_BITS, ((extent.end - 1) >> _BUCKET_BITS) + 1)
    return list(buckets) if len(buckets) <= _MAX_BUCKETS else [_WIDE]
