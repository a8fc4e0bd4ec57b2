"""The GM of one launch: its arguments and workspaces, each a bounds-checked allocation."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import Array, Bytes, uint8
from hcclsim._device.memory import Memory, Pointer, Space
from hcclsim._engine.history import History

FIRST_ADDRESS = 1 << 40  # far from null and from local addresses
SPACING = 1 << 34  # so that an address far outside its allocation is still nearest to it


class Backing(Protocol):
    """Host memory that really lies at the allocations' addresses."""

    first_address: int

    def place(self, address: int, original: Bytes | int) -> Bytes: ...


class GlobalMemory:
    """Addresses depend only on sizes, never on the host, so they repeat from run to run."""

    def __init__(self, checked: bool) -> None:
        self._checked = checked
        self._next_address = FIRST_ADDRESS
        self._backing: Backing | None = None
        self._scratch: dict[str, Memory] = {}
        self._allocations: list[Memory] = []

    def move_to(self, backing: Backing) -> None:
        """Before anything is allocated."""
        self._backing, self._next_address = backing, backing.first_address

    def adopt(self, arrays: Mapping[str, Array]) -> dict[str, Memory]:
        """Make each array an allocation, in place. Arrays that overlap share their history."""
        clusters: list[list[str]] = []
        end = 0
        for name in sorted(arrays, key=lambda name: _host_address(arrays[name])):
            start = _host_address(arrays[name])
            if start >= end or not clusters:
                clusters.append([])
            clusters[-1].append(name)
            end = max(end, start + arrays[name].nbytes)
        order = list(arrays)
        memories = {}
        for cluster in sorted(clusters, key=lambda names: min(map(order.index, names))):
            history, base = self._history(), self._next_address - _host_address(arrays[cluster[0]])
            for name in cluster:
                data = arrays[name].reshape(-1).view(np.uint8)
                memories[name] = self._add(name, data, history, base + _host_address(arrays[name]))
        return memories

    def scratch(self, name: str, size: int) -> Pointer:
        """An allocation that the framework provides, made on first use."""
        if name not in self._scratch:
            self._scratch[name] = self._add(name, size, self._history(), self._next_address)
        return Pointer(self._scratch[name], 0, uint8)

    def resolve(self, address: int) -> Pointer | None:
        """The allocation that a numeric address lies in, or else one that it is near."""
        for margin in (0, SPACING // 2):
            for memory in self._allocations:
                if -margin <= address - memory.origin < memory.data.size + margin:
                    return Pointer(memory, address - memory.origin, uint8)
        return None

    def _history(self) -> History | None:
        return History() if self._checked else None

    def _add(self, name: str, data: Bytes | int, history: History | None, address: int) -> Memory:
        """`data` may be a number of zeros."""
        if self._backing:
            data = self._backing.place(address, data)
        elif isinstance(data, int):
            data = np.zeros(data, np.uint8)
        self._next_address = max(
            self._next_address, round_up(address + data.size, SPACING) + SPACING
        )
        self._allocations.append(Memory(name, Space.GM, data, history, address, ready=data.size))
        return self._allocations[-1]


def _host_address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])
