"""The host memory behind npu storages, and how much of it each device holds."""

import weakref
from collections import defaultdict
from dataclasses import dataclass

import torch

from hcclsim._data.arithmetic import round_up

_BLOCK_BYTES = 512  # The caching allocator hands out multiples of this.


@dataclass(slots=True)
class Counter:
    current: int = 0
    peak: int = 0
    allocated: int = 0
    freed: int = 0


class Allocation:
    """The host memory of an npu storage. It is an attribute of that, and so lives as long."""

    __slots__ = "__weakref__", "has_shrunk", "host"

    def __init__(self, host: torch.UntypedStorage, index: int, is_counted: bool = True) -> None:
        self.host = host
        self.has_shrunk = False  # If so, a tensor may reach beyond its storage.
        if is_counted:
            nbytes = round_up(host.nbytes(), _BLOCK_BYTES)
            counter = bytes_in_use(index)
            counter.current += nbytes
            counter.allocated += nbytes
            counter.peak = max(counter.peak, counter.current)
            # A finalizer in Python would swallow a Ctrl-C that arrived while it ran.
            _live[weakref.ref(self, _ended.append)] = counter, nbytes


_counters: defaultdict[int, Counter] = defaultdict(Counter)  # by device index
_live: dict[weakref.ref[Allocation], tuple[Counter, int]] = {}
_ended: list[weakref.ref[Allocation]] = []


def bytes_in_use(index: int) -> Counter:
    while _ended:
        try:
            counter, nbytes = _live.pop(_ended.pop())
        except IndexError:  # Another thread has taken the last one.
            break
        counter.current -= nbytes
        counter.freed += nbytes
    return _counters[index]
