"""Unaligned loads and stores. A register carries the part of a block between two accesses."""

from typing import NamedTuple

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._device.isa.register import values
from hcclsim._device.isa.register.port import UbPort
from hcclsim._device.isa.register.step import Cell, InstructionSite
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.history import Mode
from hcclsim._rules import register as rules


class _Carried(NamedTuple):
    """The bytes in an unalign register, with their address and the step that left them there."""

    start: int
    value: Region
    step: InstructionSite

    @property
    def end(self) -> int:
        return self.start + self.value.data.size


class Streams:
    """A vector function's unaligned accesses. A `carrier` is the cell of an unalign register."""

    def __init__(self, port: UbPort) -> None:
        self._port = port
        self._unwritten: dict[Cell, _Carried] = {}

    def prime(self, step: InstructionSite, carrier: Cell, pointer: Pointer, start: int) -> None:
        """Fetch the block that holds `start`."""
        block = start - start % DATA_BLOCK
        fetched = self._port.peek(step, pointer, block, DATA_BLOCK)
        carrier.write(step, _Carried(block, fetched, step))

    def load(
        self,
        step: InstructionSite,
        cell: Cell,
        carrier: Cell,
        pointer: Pointer,
        start: int,
        advance: int,
        size: int,
    ) -> Region:
        """Load `size` bytes, and fetch the block for a next load `advance` bytes further on."""
        held: _Carried | None = carrier.read(step)
        width, skipped = pointer.dtype.sizeof(), start % DATA_BLOCK
        value = self._port.load(step, pointer, start, size, width, [cell])
        if skipped and (held is None or held.start != start - skipped):
            holds = f"the block at {held.start:#x}" if held else "nothing"
            step.report(
                rules.UNALIGNED_SEQUENCE,
                f"{step.name} takes its first {counted(DATA_BLOCK - skipped, 'byte')} at "
                f"UB[{start:#x}] from a vector_load_unalign that holds {holds}",
                hint="call asc_loadunalign_pre with this address first",
                also=[(held.step.source, "the register was last filled here")] if held else [],
            )
        if skipped and held:
            head = values.sliced(held.value, skipped)
            value = values.joined(head, values.sliced(value, DATA_BLOCK - skipped))
        self.prime(step, carrier, pointer, start + min(advance, size))
        return value

    def store(
        self,
        step: InstructionSite,
        cell: Cell,
        carrier: Cell,
        pointer: Pointer,
        start: int,
        value: Region,
    ) -> None:
        """Write up to the last block boundary. The rest waits in `carrier`."""
        self._port.require_aligned(step, Mode.WRITE, pointer, start, pointer.dtype.sizeof())
        if held := self._take(step, carrier, start):
            start, value = held.start, values.joined(held.value, value)
        end = start + value.data.size
        length = max(end - end % DATA_BLOCK - start, 0)
        if length:
            self._port.store(step, pointer, start, values.sliced(value, 0, length), 1, [cell])
        rest = _Carried(start + length, values.sliced(value, length), step)
        carrier.write(step, rest)
        if rest.value.data.size:
            self._unwritten[carrier] = rest

    def flush(self, step: InstructionSite, carrier: Cell, pointer: Pointer, end: int) -> None:
        """End a stream of stores at `end`, and write the bytes that wait in `carrier`."""
        if held := self._take(step, carrier, end):
            self._port.store(step, pointer, held.start, held.value, 1, [carrier])

    def finish(self) -> None:
        for held in self._unwritten.values():
            held.step.report(
                rules.UNALIGNED_SEQUENCE,
                f"the last {counted(held.value.data.size, 'byte')} of {held.step.name} never "
                f"reach UB[{held.start:#x}]: the function ends with them in a vector_store_unalign",
                hint="call asc_storeunalign_post with that register after the last store",
            )

    def _take(self, step: InstructionSite, carrier: Cell, end: int) -> _Carried | None:
        """The bytes that wait in `carrier`. They are lost unless they stop at `end`."""
        carrier.read(step)
        held = self._unwritten.pop(carrier, None)
        if held is None or held.end == end:
            return held
        step.report(
            rules.UNALIGNED_SEQUENCE,
            f"{step.name} goes on from UB[{end:#x}], but its vector_store_unalign still holds "
            f"{counted(held.value.data.size, 'byte')} that end at UB[{held.end:#x}]",
            hint="give asc_storeunalign_post the address where the data ends, before storing "
            "elsewhere with the same register",
            also=[(held.step.source, "they were left here")],
        )
        return None
