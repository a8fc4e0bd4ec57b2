"""Shared memory through which the ranks of one host pass large payloads.

It is mapped before the ranks are forked and has no name, so nothing can be left behind and the
size of /dev/shm does not matter. Pages take memory only once they are touched.
"""

import mmap
from collections.abc import Iterable

import numpy as np

from hcclsim._data.dtypes import Bytes
from hcclsim._data.pages import MAP_NORESERVE

SLOT_BYTES = 16 << 20
SLOTS_PER_RANK = 8  # two pairs for each of the two groups that a kernel can use at once


def copy(source: Bytes, target: Bytes) -> None:
    """NumPy's vector loop is faster than memcpy's `rep movsb` on bytes that are not cached."""
    np.positive(source, out=target)


class Staging:
    def __init__(self, memory: mmap.mmap, ranks: range) -> None:
        self.ranks = ranks  # the ranks on this host
        self.bytes: Bytes = np.frombuffer(memory, np.uint8)
        self._uses = [0] * (SLOTS_PER_RANK // 2)

    @classmethod
    def create(cls, ranks: range) -> "Staging | None":
        """None if the host refuses; payloads then travel on the sockets."""
        try:
            flags = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS | MAP_NORESERVE
            return cls(mmap.mmap(-1, len(ranks) * SLOTS_PER_RANK * SLOT_BYTES, flags), ranks)
        except OSError:
            return None

    def serves(self, ranks: Iterable[int]) -> bool:
        return all(rank in self.ranks for rank in ranks)

    def next_slot(self, rank: int, slot: int, is_shared: bool) -> int:
        """The offset of the staging slot to write next.

        The two slots of a pair alternate, so each swap proves that the previous slot was read.
        Across collectives that holds only among the same ranks, so groups that span the whole
        host have a pair to themselves, and smaller groups share another.
        """
        pair = 2 * slot + (1 if is_shared else 0)
        self._uses[pair] += 1
        staging_slot = 2 * pair + self._uses[pair] % 2
        return (self.ranks.index(rank) * SLOTS_PER_RANK + staging_slot) * SLOT_BYTES
