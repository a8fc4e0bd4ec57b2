"""Operands whose elements lie at any offsets, and overlaps between operands of unlike shapes."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hcclsim._data.dtypes import Array, Bytes
from hcclsim._device.check import uninitialised
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, span, view
from hcclsim._engine.boxes import Box, box
from hcclsim._engine.history import READ, WRITE, Mode
from hcclsim._rules.movement import OPERANDS_OVERLAP

_MAX_BOXES = 32


class Scattered:
    """Pieces of `size` bytes, which start at `offsets` from a pointer. Each is a row of bytes."""

    def __init__(self, offsets: Array, size: int) -> None:
        self.offsets, self.size = offsets, size
        self.length = int(offsets.max()) + size

    def read(self, op: Operation, pointer: Pointer) -> Region:
        data, poison = self._access(op, READ, pointer)
        tags = None if poison is None else poison[self.offsets]
        if tags is None or not np.count_nonzero(tags):
            return Region(data[self.offsets])
        tags = uninitialised.first_read(op.kernel_run.poison, tags, pointer, op.issuer)
        return Region(data[self.offsets], tags)

    def write(self, op: Operation, pointer: Pointer, value: Region) -> None:
        data, poison = self._access(op, WRITE, pointer)
        data[self.offsets] = value.data
        if poison is not None:
            poison[self.offsets] = 0 if value.poison is None else value.poison

    def _access(self, op: Operation, mode: Mode, pointer: Pointer) -> Region:
        """A view in which row n is the piece that starts at byte n."""
        op.check(mode, pointer, Box(pointer.offset, self.length))
        for extent in self._boxes(pointer.offset):
            op.track(mode, pointer.memory, extent)
        data, poison = view(pointer, self.length)
        return Region(self._pieces(data), None if poison is None else self._pieces(poison))

    def _pieces(self, data: Bytes) -> Bytes:
        return as_strided(data, (self.length - self.size + 1, self.size), (1, 1))

    def _boxes(self, base: int) -> list[Box]:
        """The bytes that can race. If they form many uneven runs, the narrowest gaps count too."""
        starts = np.sort(self.offsets, None) + base
        gaps = np.diff(starts) - self.size
        breaks = np.flatnonzero(gaps > 0)
        firsts, ends = self._runs(starts, breaks)
        lengths, pitches = ends - firsts, np.diff(firsts)
        if pitches.size and not np.ptp(lengths) and not np.ptp(pitches):
            return [box(int(firsts[0]), int(lengths[0]), firsts.size, int(pitches[0]))]
        if breaks.size >= _MAX_BOXES:
            widest = np.argsort(gaps[breaks], kind="stable")[1 - _MAX_BOXES :]
            firsts, ends = self._runs(starts, np.sort(breaks[widest]))
        return list(map(Box, firsts.tolist(), (ends - firsts).tolist()))

    def _runs(self, starts: Array, breaks: Array) -> tuple[Array, Array]:
        return starts[np.append(0, breaks + 1)], starts[np.append(breaks, -1)] + self.size


def tags_or_zeros(value: Region) -> Bytes:
    return np.zeros_like(value.data) if value.poison is None else value.poison


def first_overwritten(written: Array, write_steps: Array, read: Array, steps: Array) -> int | None:
    """The first address in `read` that was written at an earlier step than it is read.

    The steps broadcast to the shapes of their addresses, and `write_steps` never decrease.
    """
    addresses, first = np.unique(written, return_index=True)
    found = np.searchsorted(addresses, read).clip(max=addresses.size - 1)
    earliest = np.broadcast_to(write_steps, written.shape).ravel()[first[found]]
    is_lost = (addresses[found] == read) & (earliest < steps)
    return int(read[is_lost][0]) if is_lost.any() else None


def report_overwritten(call: Call, dst: Pointer, address: int) -> None:
    where = span(dst.memory, address, address + dst.dtype.sizeof())
    call.report(
        OPERANDS_OVERLAP,
        f"{call.name} writes {where} before a later repeat reads it",
        hint="write to another buffer, or to where the source starts",
    )


def require_disjoint(call: Call, dst: Pointer, length: int, **sources: tuple[Pointer, int]) -> None:
    """For instructions that cannot work in place. Each source comes with its length in bytes."""
    for name, (src, its_length) in sources.items():
        start, end = max(dst.offset, src.offset), min(dst.offset + length, src.offset + its_length)
        if start < end:
            report_shared(call, name, dst, start, end)


def report_shared(call: Call, name: str, dst: Pointer, start: int, end: int) -> None:
    call.report(
        OPERANDS_OVERLAP,
        f"{call.name}'s destination overlaps its {name} at {span(dst.memory, start, end)}",
        hint="this call cannot work in place; write to another buffer",
    )
