"""Keeps what a write replaced, so that a read that nothing orders after it sees the old bytes.

That is as late as a write may legally arrive. It also tells flags from races whichever core ran
first: a loop that polls a flag comes round again, and a racy read does not.
"""

from collections import deque

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._device.memory import Memory
from hcclsim._engine.boxes import Box, first_overlap
from hcclsim._engine.history import Access, Knowledge, Mode

FLAG_BYTES = 64  # the most that a write outside a window may have, to count as a flag
POLL_BYTES = 16 << 10  # the most that a polling read may have
UNFLUSHED = 1 << 62  # the epoch of a store that lies in a data cache, which no clock reaches

_MAX_ENTRIES = 4096
_MAX_BYTES = 16 << 20


def size(extent: Box) -> int:
    return extent.length * extent.rows


class Journal:
    """The latest writes to one memory. Addresses are those of its history."""

    def __init__(self, memory: Memory, forgets_stamps: bool) -> None:
        self.data, self._origin = memory.data, memory.origin
        self._forgets_stamps = forgets_stamps  # each holds a vector clock
        self._entries: deque[tuple[int, int, Access, Bytes]] = deque()  # with their bounds
        self._bytes = 0
        self._held: set[int] = set()

    def note(self, write: Access) -> None:
        """Call it before the bytes change."""
        start, length, rows, pitch = write.box
        if write.epoch == UNFLUSHED or size(write.box) > _MAX_BYTES:
            return
        old: Bytes = np.ndarray(
            (rows, length), np.uint8, self.data, start - self._origin, (pitch, 1)
        )
        self._entries.append((start, write.box.end, write, old.copy()))
        self._held.add(id(write))
        self._bytes += old.size
        while len(self._entries) > _MAX_ENTRIES or self._bytes > _MAX_BYTES:
            _, _, oldest, old = self._entries.popleft()
            self._held.remove(id(oldest))
            self._bytes -= old.size
            if self._forgets_stamps:
                oldest.detail.stamp = None

    def holds(self, write: Access) -> bool:
        return id(write) in self._held

    def next_unseen(
        self, extent: Box, known: Knowledge, horizon: int
    ) -> tuple[list[Access], int | None]:
        """The writes up to `horizon` that a poll sees next: the first, or of many, the first few.
        If all come later, it also gives the time of the first.

        A poller that saw them all would be ordered after a writer that it did not wait for, or
        that has run ahead, and its races with that writer would be hidden.
        """
        revealed, stepped = [], set()
        for write, _ in self._unknown(extent.start, extent.end, known):
            if first_overlap(write.box, extent):
                flag = write.box, write.slot if write.mode is Mode.UPDATE else None
                if flag not in stepped:
                    stepped.add(flag)
                    revealed.append(write)
        revealed.sort(key=lambda write: write.detail.time)
        if revealed and revealed[0].detail.time > horizon:
            return [], revealed[0].detail.time
        few = revealed[: max(len(revealed) // 8, 1)]
        return [write for write in few if write.detail.time <= horizon], None

    def rewind(self, data: Bytes, start: int, pitch: int, known: Knowledge) -> Bytes:
        """`data`, which was read from `start`, without the writes that `known` does not cover."""
        rows = np.atleast_2d(data).copy()
        addresses = start + pitch * np.arange(len(rows))[:, None] + np.arange(rows.shape[1])
        for write, old in reversed(self._unknown(start, int(addresses[-1, -1]) + 1, known)):
            box = write.box
            row, column = np.divmod(addresses - box.start, box.pitch or box.length)
            hit = (row >= 0) & (row < box.rows) & (column < box.length)
            rows[hit] = old[row[hit], column[hit]]
        return rows.reshape(data.shape)

    def _unknown(self, start: int, end: int, known: Knowledge) -> list[tuple[Access, Bytes]]:
        """The entries near these addresses that `known` does not cover, oldest first."""
        return [
            (write, old)
            for first, last, write, old in self._entries
            if first < end and start < last and known.item(write.slot) < write.epoch
        ]
