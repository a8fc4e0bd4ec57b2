"""The steps that the normalisations share. Whatever the type of their tensors, they use floats."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import (
    computed,
    constant,
    converted,
    rearranged,
    reduced,
)
from hcclsim._device.library.high_level.operation import ScratchSize, Work
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer


@dataclass(frozen=True)
class Floats:
    """An array of floats whose operators carry its poison tags along, so formulas read plainly."""

    lanes: Lanes

    def _with(self, operation: Any, other: "Floats | float") -> "Floats":
        second = other.lanes if isinstance(other, Floats) else constant(other, dtypes.float32)
        with np.errstate(all="ignore"):
            values: Array = operation(self.lanes.values, second.values)
        return Floats(computed(values, self.lanes, second))

    def __add__(self, other: "Floats | float") -> "Floats":
        return self._with(np.add, other)

    def __sub__(self, other: "Floats | float") -> "Floats":
        return self._with(np.subtract, other)

    def __mul__(self, other: "Floats | float") -> "Floats":
        return self._with(np.multiply, other)

    def __getitem__(self, index: Any) -> "Floats":
        return Floats(rearranged(self.lanes, lambda each: each[index]))

    def reshape(self, *shape: int) -> "Floats":
        return Floats(rearranged(self.lanes, lambda each: each.reshape(shape)))

    def transpose(self) -> "Floats":
        return Floats(rearranged(self.lanes, np.transpose))

    def inverse_root(self) -> "Floats":
        with np.errstate(all="ignore"):
            return Floats(Lanes(1 / np.sqrt(self.lanes.values), self.lanes.tags))

    def row_sums(self) -> "Floats":
        """They keep an axis of one element, so they broadcast against the rows."""
        return Floats(reduced(self.lanes, dtypes.float32))[..., None]


def load(work: Work, pointer: Pointer, count: int, rows: int = 1, pitch: int = 0) -> Floats:
    """Rows of `count` elements. By default, they follow on from each other."""
    lanes = work.read(pointer, count, rows, pitch or count)
    return Floats(converted(work.call, lanes, pointer.dtype, dtypes.float32))


def store(work: Work, pointer: Pointer, result: Floats, pitch: int = 0) -> None:
    """Without a pitch, the elements are packed together."""
    lanes = (result if pitch else result.reshape(-1)).lanes
    work.write(pointer, converted(work.call, lanes, dtypes.float32, pointer.dtype), pitch)


def as_type(value: float, dtype: DataType) -> float:
    """Round a scalar argument, which in C++ has the type of the tensors."""
    return float(constant(value, dtype).values[0])


def moments(rows: Floats, reciprocal: float) -> tuple[Floats, Floats]:
    """The mean and the variance of each row. `reciprocal` is one over its length."""
    mean = (rows * reciprocal).row_sums()
    centred = rows - mean
    return mean, (centred * centred * reciprocal).row_sums()


def require_floats(call: Call, *statistics: Pointer) -> None:
    for each in statistics:
        if each.dtype is not dtypes.float32:
            raise UsageError(f"{call.name} keeps its statistics as float32, not {each.dtype}")


def require_tiling(constraints: Constraints, function: str, *fields: float) -> None:
    constraints.require(
        all(fields), "tiling is empty", f"fill it with {function}, with enough scratch for a row"
    )


def require_rows(constraints: Constraints, padded: int, used: int, dtype: DataType) -> None:
    constraints.require_whole_blocks("row length", padded, dtype)
    constraints.require(
        0 <= used <= padded,
        f"rows have {padded} elements, but {used} without their padding",
        "give the length with padding, and then the original one",
    )


def use_tiled_scratch(work: Work, given: LocalTensor | None, floats: int) -> None:
    """The A2 and A3 use the places that the tiling gives, whatever the size of the buffer."""
    if on_950(work.call.core.chip):
        work.use_some_scratch(given)
    else:
        work.use_scratch(given, ScratchSize.exactly(FLOAT_BYTES * floats))
