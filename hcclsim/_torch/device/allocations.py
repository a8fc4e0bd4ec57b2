"""The host memory behind npu storages, and how much of it each device holds."""

from collections import defaultdict
from dataclasses import dataclass

import torch

_BLOCK_BYTES = 512  # The caching allocator hands out multiples of this.


@dataclass(slots=True)
class Counter:
    current: int = 0
    peak: int = 0
    allocated: int = 0
    freed: int = 0

    def add(self, amount: int) -> None:
        self.current += amount
        self.allocated += amount
        if self.current > self.peak:
            self.peak = self.current

    def remove(self, amount: int) -> None:
        self.current -= amount
        self.freed += amount


bytes_in_use: defaultdict[int, Counter] = defaultdict(Counter)  # by device index


class Allocation:
    """It is an attribute of an npu storage, and so lives exactly as long."""

    __slots__ = "_counted", "_counter", "has_shrunk", "host"

    def __init__(self, host: torch.UntypedStorage, index: int, is_counted: bool = True) -> None:
        self.host = host
        self.has_shrunk = False  # If so, a tensor may reach beyond its storage.
        self._counted = -(-host.nbytes() // _BLOCK_BYTES) * _BLOCK_BYTES if is_counted else 0
        self._counter = bytes_in_use[index]
        self._counter.add(self._counted)

    def __del__(self) -> None:
        self._counter.remove(self._counted)
