"""Operators on whole tensors. C++'s `dst = a + b` is `dst[:] = a + b` in Python."""

from dataclasses import dataclass
from typing import Any

from hcclsim._data import dtypes
from hcclsim._data.enums import CMPMODE
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.instruction import TABLE


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """An operator and its two tensors. Nothing is computed until it is assigned."""

    operator: str | CMPMODE  # The name of a call, or a relation.
    src0: Any
    src1: Any

    def assign(self, dst: Any) -> None:
        sources = self.src0, self.src1
        if isinstance(self.operator, CMPMODE):
            TABLE["Compare"](dst, *sources, self.operator, self.src0.get_size())
        elif self.operator in ("And", "Or") and dst.dtype in (dtypes.int32, dtypes.uint32):
            # The A2 and A3 have these only for 16 bits.
            halves = [each.reinterpret_cast(dtypes.uint16) for each in (dst, *sources)]
            TABLE[self.operator](*halves, halves[0].get_size())
        else:
            TABLE[self.operator](dst, *sources, dst.get_size())

    def __bool__(self) -> bool:
        """Lists and dicts still find a tensor by its identity."""
        if self.operator in (CMPMODE.EQ, CMPMODE.NE):
            return (self.src0 is self.src1) == (self.operator is CMPMODE.EQ)
        raise UsageError(f"{self!r} has no truth value")

    def __repr__(self) -> str:
        return "<an operator's result, which must be assigned with dst[:] = ...>"


def _operator(operator: str | CMPMODE) -> Any:
    def method(self: "TensorOperators", other: object) -> Any:
        is_tensor = isinstance(other, TensorOperators)
        return Expression(operator, self, other) if is_tensor else NotImplemented

    return method


class TensorOperators:
    __slots__ = ()
    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("Add", "Sub", "Mul", "Div"))
    __and__, __or__ = map(_operator, ("And", "Or"))
    __lt__, __le__, __eq__ = map(_operator, (CMPMODE.LT, CMPMODE.LE, CMPMODE.EQ))
    __gt__, __ge__, __ne__ = map(_operator, (CMPMODE.GT, CMPMODE.GE, CMPMODE.NE))
    __hash__ = object.__hash__

    def __setitem__(self: Any, index: object, value: object) -> None:
        """`dst[:] = a + b` works on all of dst, and `bits[:] = a < b` on all of a."""
        if isinstance(value, Expression):
            value.assign(self[index])
        else:
            super().__setitem__(index, value)  # type: ignore[misc]
