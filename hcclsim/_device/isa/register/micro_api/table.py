"""The decorator that makes a function a call of the API.

The function's annotations give the call's parameters, and its keywords are the template arguments.
It runs only once for each set of types and template arguments, and offers overloads. The one that
takes the other arguments then serves every such call.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated, Any, TypeVar

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register import parameters
from hcclsim._device.isa.register.forms import RegisterForm, merging
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.micro_api.options import MaskMergeMode
from hcclsim._device.isa.register.pairs import VectorPair, on_pairs
from hcclsim._device.isa.register.parameters import register_kind
from hcclsim._device.isa.register.rates import INFERRED, Rates
from hcclsim._device.isa.register.registers import (
    Vector,
    addr_reg,
    uint32,
    vector_bool,
    vector_load_unalign,
    vector_store_unalign,
)
from hcclsim._device.isa.table.forms import Form, Places, Runner, Scope
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import forms_of, summary_of
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.call import Call

PREFIX = "Reg::"  # of a call's key in the table
ZEROING = MaskMergeMode.ZEROING

Tensor = Annotated[Vector, Kind((Vector,), "Vector")]
Mask = Annotated[vector_bool, register_kind(vector_bool)]
Offset = Annotated[addr_reg, register_kind(addr_reg)]
LoadCarrier = Annotated[vector_load_unalign, register_kind(vector_load_unalign)]
StoreCarrier = Annotated[vector_store_unalign, register_kind(vector_store_unalign)]
Pointer = Annotated[LocalTensor, parameters.loaded_from(None).kind]
MovingPointer = Annotated[LocalTensor, parameters.loaded_from(None, moves=True).kind]
Number = Annotated[float, parameters.NUMBER.kind]
Integer = Annotated[int, parameters.COUNT.kind]
Remaining = Annotated[uint32, parameters.REMAINING.kind]

Overloads = Iterable[RegisterForm]
F = TypeVar("F", bound=Callable[..., Overloads])


@dataclass(frozen=True, eq=False)
class ChoosingForm(Form):
    """Its body offers the overloads that may serve a call."""

    rates: Rates = INFERRED  # for an overload that has no cost of its own
    takes_pairs: bool = False

    def _runner(self, kinds: Sequence[type], places: Places, rest: list[Any]) -> Runner:
        operand_count = sum(not each.is_keyword_only for each in self.parameters)
        runners: dict[tuple[Any, ...], Runner] = {}

        def run(call: Call, arguments: Sequence[Any]) -> Any:
            operands, options = arguments[:operand_count], (*arguments[operand_count:], *rest)
            runner = runners.get(options)
            if runner is None:
                form = self._choose(call, operands, options)
                runner = runners[options] = form._runner((), [], [])
            call.core.vector_function.uses_micro_api = True
            return runner(call, operands)

        return run

    def _choose(self, call: Call, operands: Sequence[Any], options: Sequence[Any]) -> RegisterForm:
        if self.types:
            require_lanes(call, _vectors(operands)[0], self.types.everywhere)
        offered = self.body(call, *operands, *options)
        form = next((each for each in offered if _takes(each, operands)), None)
        # An index may be a pair whatever the other registers are, and is read as it is.
        named = zip(self.parameters, operands, strict=False)
        data = _vectors(operand for parameter, operand in named if parameter.name != "index")
        is_pair = [isinstance(each, VectorPair) for each in data if each.dtype.bits == 64]
        if form is None or (any(is_pair) and not (all(is_pair) and self.takes_pairs)):
            given = " and ".join(dict.fromkeys(map(_type_name, _vectors(operands))))
            raise UsageError(f"{call.name} has no form for {given}")
        cost = form.cost or self.rates.cost(form.lanes)
        if any(is_pair):
            twice = cost.rate._replace(cycles=2 * cost.rate.cycles)
            form, cost = on_pairs(form), cost._replace(rate=twice, is_documented=False)
        return replace(form, cost=cost)


def _vectors(operands: Iterable[Any]) -> list[Vector]:
    return [each for each in operands if isinstance(each, Vector)]


def _takes(form: RegisterForm, operands: Sequence[Any]) -> bool:
    classes = [each.kind.classes for each in form.parameters]
    return len(classes) == len(operands) and all(map(isinstance, operands, classes))


def _type_name(vector: Vector) -> str:
    is_pair = isinstance(vector, VectorPair)
    return type(vector).__name__ if is_pair else f"RegTensor<{vector.dtype.cpp}>"


def row(
    names: str,
    python_name: str,
    *fixed: Any,
    summary: str = "",
    kinds: Mapping[str, Any] = {},
    **options: Any,
) -> Callable[[F], F]:
    """Any further `names` are older ones. The options are the fields of a `ChoosingForm`."""

    def decorate(body: F) -> F:
        def make() -> Iterator[Form]:
            [plain] = forms_of(body, *fixed, kinds=kinds, decodes=True)
            # Types alone choose a form, as they do in the C API.
            given = tuple(x._replace(kind=replace(x.kind, check=None)) for x in plain.parameters)
            yield ChoosingForm(given, plain.body, scope=Scope.VECTOR_FUNCTION, cpp=None, **options)

        name, *older_names = names.split()
        text = summary or summary_of(body)
        define(Api.REG, PREFIX + name, python_name, text, make)
        for older in older_names:  # Python has only the present name.
            define(Api.REG, PREFIX + older, "", text, make)
        return body

    return decorate


def require_lanes(call: Call, vector: Vector, allowed: str) -> None:
    if vector.dtype not in types(allowed):
        listed = ", ".join(each.cpp for each in types(allowed))
        raise UsageError(f"{call.name} has no form for {_type_name(vector)}; it takes {listed}")


def unsupported(call: Call, option: Enum, condition: str = "") -> UsageError:
    """The vendor's compiler refuses such a template argument."""
    return UsageError(
        f"{call.name} does not support {type(option).__name__}::{option.name}{condition}"
    )


def in_mode(
    call: Call, offered: Overloads, mode: MaskMergeMode, can_merge: bool = False
) -> Overloads:
    """The overloads for a MaskMergeMode. Only a few calls `can_merge`."""
    if mode is MaskMergeMode.ZEROING:
        return offered
    if mode is MaskMergeMode.MERGING and can_merge:
        return map(merging, offered)
    raise unsupported(call, mode)


def with_last(offered: Overloads, argument: Any) -> Overloads:
    """For a template argument that the overloads take as their last argument."""

    def bound(form: RegisterForm) -> RegisterForm:
        def run(step: VectorStep, *operands: Any) -> Any:
            return form.body(step, *operands, argument)

        return replace(form, parameters=form.parameters[:-1], body=run)

    return map(bound, offered)


def priced(offered: Overloads, rates: Rates, dtype: DataType | None = None) -> Overloads:
    """For a call whose cost depends on its template arguments. It goes by the lanes of `dtype`."""
    for form in offered:
        lanes = dtype or form.lanes
        yield replace(form, lanes=lanes, cost=rates.cost(lanes))
