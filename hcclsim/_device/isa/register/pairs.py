"""RegTraitNumTwo: 64 lanes of 64 bits, whose low and high words are in two registers.

An instruction sees a pair as one register of 512 bytes, so it is written only once.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register import across, values
from hcclsim._device.isa.register.forms import RegisterForm
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.lane_types import B64
from hcclsim._device.isa.register.registers import Register, Vector, vector_bool, vector_of
from hcclsim._device.isa.register.step import Cell
from hcclsim._device.isa.register.traces import BatchMode
from hcclsim._device.isa.register.values import VECTOR_BYTES
from hcclsim._device.memory.spaces import Region

_WORD = 4


class _Cells(NamedTuple):
    """A pair's two cells, with the members of one `Cell` that instructions use."""

    low: Cell
    high: Cell

    def write(self, step: VectorStep, value: Region) -> None:
        """A reduction gives only the first lanes, and the others are 0."""
        low, high = across.deinterleave(_WORD, values.padded(value, VectorPair._BYTES))
        self.low.write(step, low)
        self.high.write(step, high)

    def peek(self) -> Region | None:
        words = self.low.peek(), self.high.peek()
        if any(each is None for each in words):
            return None
        return values.shuffled(values.interleave, _WORD, *words)

    @property
    def accesses(self) -> int:
        return self.low.accesses | self.high.accesses

    @accesses.setter
    def accesses(self, accesses: int) -> None:
        self.low.accesses = self.high.accesses = accesses


class VectorPair(Vector):
    """`reg[0]` has the low word of each lane, and `reg[1]` the high one."""

    __slots__ = ("reg",)
    _BYTES = 2 * VECTOR_BYTES
    _cell: Any

    def __init__(self, *words: Vector) -> None:
        self.reg = words or (vector_of(dtypes.uint32)(), vector_of(dtypes.uint32)())
        self._cell = _Cells(*(each._cell for each in self.reg))

    def reinterpret_cast(self, kind: "type[Vector] | DataType") -> "Vector":
        dtype = kind.dtype if isinstance(kind, type) and issubclass(kind, Vector) else kind
        return pair_of(data_type(dtype, "reinterpret_cast's type"))(*self.reg)

    def _read(self, step: VectorStep) -> Region:
        return values.shuffled(values.interleave, _WORD, *(each._read(step) for each in self.reg))


_PAIRS: dict[DataType, type[VectorPair]] = {
    dtype: type(
        f"RegTensor<{dtype.cpp}, RegTraitNumTwo>", (VectorPair, vector_of(dtype)), {"__slots__": ()}
    )
    for dtype in B64
}


def pair_of(dtype: DataType) -> type[VectorPair]:
    if dtype not in _PAIRS:
        raise UsageError(f"RegTraitNumTwo needs a type of 64 bits, not {dtype}")
    return _PAIRS[dtype]


class _Spread(Register):
    """Shows a register of 64 words as 512 bytes, so that word i lines up with lane i of a pair.

    It is its own cell, so it also narrows what an instruction writes.
    """

    __slots__ = ("_register",)
    _cell: Any

    def __init__(self, register: Register) -> None:
        self._register, self._cell = register, self

    def _read(self, step: VectorStep) -> Region:
        return values.shuffled(lambda x: values.disperse(x, 2), _WORD, self._register._read(step))

    def write(self, step: VectorStep, value: Region) -> None:
        self._register._cell.write(step, across.every(2, 0, _WORD, value))

    def __repr__(self) -> str:
        return repr(self._register)


def on_pairs(form: RegisterForm) -> RegisterForm:
    """An overload for 64-bit lanes, given pairs. Their masks have 4 bits for each lane."""
    spread = _spreading(form, lambda operand: type(operand) is vector_bool)
    return replace(spread, batch_mode=BatchMode.NEVER)


def spread_words(form: RegisterForm) -> RegisterForm:
    """A conversion to or from a pair, whose other register has all 64 lanes side by side."""
    return _spreading(form, lambda x: isinstance(x, Vector) and not isinstance(x, VectorPair))


def _spreading(form: RegisterForm, is_spread: Callable[[Any], bool]) -> RegisterForm:
    def run(step: VectorStep, *operands: Any) -> None:
        form.body(step, *(_Spread(each) if is_spread(each) else each for each in operands))

    return replace(form, body=run)
