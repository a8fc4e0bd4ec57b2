"""The GM of one launch: its arguments and workspaces, each a bounds-checked allocation."""

import mmap
from collections.abc import Mapping

import numpy as np

from hcclsim._data import pages
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import DATA_BLOCK, Array, Bytes, uint8
from hcclsim._data.usage import UsageError
from hcclsim._device.memory.poison import NEVER_WRITTEN_IN_GM
from hcclsim._device.memory.spaces import Memory, Pointer, Space
from hcclsim._device.memory.storage import Observer, Storage
from hcclsim._device.memory.writers import Argument, host_address

FIRST_ADDRESS = 1 << 40  # It is far from null and from local addresses.
SPACING = 1 << 34  # An address far outside its allocation is then still nearest to it.
MAX_SLACK = 2 * DATA_BLOCK


class Backing:
    """The addresses that a launch may use, and the host memory behind its local memories."""

    first_address, end_address = FIRST_ADDRESS, 1 << 63

    def local_memory(self, size: int) -> Bytes:
        return np.empty(size, np.uint8)


class GlobalMemory:
    """Addresses depend only on sizes, never on the host, so they repeat from run to run."""

    def __init__(self, chip: Chip, observer: Observer) -> None:
        self.backing = Backing()
        self.allocations: list[Memory] = []
        self.constants: set[Memory] = set()  # The host has filled these for kernels to read.
        self.arguments: list[Argument] = []  # The caller's arrays.
        self._observer = observer
        self._spare_bytes = DATA_BLOCK if chip._has.spare_allocation_block else 0
        self._next_address = FIRST_ADDRESS
        self._writable_first: list[Memory] = []  # An address may lie in several arguments.
        self._scratch: dict[str, Memory] = {}

    def move_to(self, backing: Backing) -> None:
        """Use other addresses. Call it before anything is allocated."""
        self.backing, self._next_address = backing, backing.first_address

    def adopt(self, arrays: Mapping[str, Array], given: Mapping[str, object]) -> dict[str, Memory]:
        """Make each array an allocation, in place. Arrays that overlap share a storage.

        `given` has the caller's own array or tensor behind each name, where there is one.
        """
        clusters: list[list[str]] = []
        end = 0
        for name in sorted(arrays, key=lambda name: host_address(arrays[name])):
            start = host_address(arrays[name])
            if start >= end or not clusters:
                clusters.append([])
            clusters[-1].append(name)
            end = max(end, start + arrays[name].nbytes)
        order = list(arrays)
        memories = {}
        for cluster in sorted(clusters, key=lambda names: min(map(order.index, names))):
            first = host_address(arrays[cluster[0]])
            starts = {name: host_address(arrays[name]) - first for name in cluster}
            size = max(starts[name] + arrays[name].nbytes for name in cluster)
            storage, address = self._allocate(_host_bytes([arrays[name] for name in cluster], size))
            for name, start in starts.items():
                memories[name] = self._add(name, storage, address, start, arrays[name].nbytes)
                memories[name].data.setflags(write=arrays[name].flags.writeable)
                if name in given:
                    argument = Argument.of(name, given[name], arrays[name], start, storage.writes)
                    self.arguments.append(argument)
        self._writable_first.sort(key=lambda memory: not memory.data.flags.writeable)
        return memories

    def scratch(self, name: str, size: int, is_cleared: bool = True) -> Pointer:
        """An allocation that only kernels see, made on first use."""
        if name not in self._scratch:
            tag = 0 if is_cleared else NEVER_WRITTEN_IN_GM
            storage, address = self._allocate(_fresh_pages(size), tag)
            memory = self._add(name, storage, address, 0, size)
            memory.is_scratch, self._scratch[name] = True, memory
        return Pointer(self._scratch[name], 0, uint8)

    def resolve(self, address: int) -> Pointer | None:
        """The allocation that a numeric address lies in, or else one that it is near."""
        for margin in (0, SPACING // 2):
            for memory in self._writable_first:
                if -margin <= address - memory.origin < memory.data.size + margin:
                    return Pointer(memory, address - memory.origin, uint8)
        return None

    def _allocate(self, data: Bytes, initial_tag: int = 0) -> tuple[Storage, int]:
        """A storage over `data`, and its address."""
        address = self._next_address
        if address + data.size > self.backing.end_address:
            raise UsageError("a C++ kernel takes at most 120 arrays")
        self._next_address = round_up(address + data.size, SPACING) + SPACING
        return Storage(data, self._observer, MAX_SLACK, initial_tag), address

    def _add(self, name: str, storage: Storage, address: int, start: int, size: int) -> Memory:
        storage.names.append((name, range(start, start + size)))
        memory = Memory(name, Space.GM, storage.data[start : start + size], shared=storage)
        memory.origin, memory.base = address + start, start
        memory.slack = -size % DATA_BLOCK + self._spare_bytes if size else 0
        self.allocations.append(memory)
        self._writable_first.append(memory)
        return memory


def _fresh_pages(size: int) -> Bytes:
    """Most of a workspace is never touched. `np.zeros` would clear reused memory at each launch."""
    return np.frombuffer(mmap.mmap(-1, size or 1, mmap.MAP_PRIVATE), np.uint8)[:size]


def _host_bytes(overlapping: list[Array], size: int) -> Bytes:
    """All their bytes, from the start of the first."""
    if len(overlapping) == 1:
        return overlapping[0].reshape(-1).view(np.uint8)
    data = pages.bytes_at(host_address(overlapping[0]), size)
    data.flags.writeable = any(each.flags.writeable for each in overlapping)
    return data
