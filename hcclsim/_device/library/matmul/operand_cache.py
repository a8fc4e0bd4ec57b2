"""Widens a block of GM once for all the cores that multiply the same unchanged bytes."""

from collections.abc import Callable, Hashable
from functools import partial

from hcclsim._data.dtypes import Array, DataType
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.snapshots import Snapshot
from hcclsim._device.memory.storage import Storage
from hcclsim._engine.boxes import Box

_FEWEST = 1 << 17  # A block with fewer elements is widened as quickly as it is looked up.
_MOST_BYTES = 32 << 20  # With more, page faults cost what the further hits save.


class _Block(Snapshot):
    """A widened block. Memory takes a snapshot just before a write, and this one then expires."""

    def __init__(
        self, values: Array, extent: Box, storage: Storage, forget: Callable[[], None]
    ) -> None:
        super().__init__(extent, partial(storage.view, extent), storage.snapshots)
        self.values, self._forget = values, forget

    def take(self) -> None:
        self._forget()


class OperandCache(Extension[KernelRun]):
    """A fast path: cores in one row or column of blocks would each convert the same operand."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._room = _MOST_BYTES
        self._blocks: dict[Hashable, _Block] = {}  # least recently used first

    def widen(self, op: Operation, stored: Stored, matrix: Matrix, dtype: DataType) -> Matrix:
        """What `arithmetic.widen` gives for `matrix`, which `op` has just read from `stored`."""
        if not (dtype.is_float and matrix.values.size >= _FEWEST and self._is_watched(op, stored)):
            return arithmetic.widen(matrix, dtype)
        pointer, values = stored.pointer, matrix.values
        layout = stored.rows, stored.columns, stored.stride, stored.strip
        key = pointer.address, dtype, pointer.dtype, layout, values.shape, values.strides
        if block := self._blocks.pop(key, None):
            self._blocks[key] = block
            return matrix._replace(values=block.values)
        matrix = arithmetic.widen(matrix, dtype)
        matrix.values.flags.writeable = False
        storage = pointer.memory.shared
        assert isinstance(storage, Storage)
        extent = stored.runs().at(pointer.memory.base + pointer.offset)
        self._blocks[key] = _Block(matrix.values, extent, storage, partial(self._forget, key))
        self._room -= matrix.values.nbytes
        while self._room < 0:
            self._forget(next(iter(self._blocks)))
        return matrix

    def _is_watched(self, op: Operation, stored: Stored) -> bool:
        """Whether `op` got the bytes that memory holds, and a change to them would be announced."""
        storage = stored.pointer.memory.shared
        if not isinstance(storage, Storage) or storage.is_window:
            return False
        snapshot = op.snapshot(stored.pointer, stored.runs())
        is_untaken = snapshot in storage.snapshots  # A read that races has it taken at once.
        snapshot.discard()
        return is_untaken

    def _forget(self, key: Hashable) -> None:
        block = self._blocks.pop(key)
        block.discard()
        self._room += block.values.nbytes

    def finish(self) -> None:
        for key in list(self._blocks):
            self._forget(key)
