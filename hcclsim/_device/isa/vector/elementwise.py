"""Element-wise instructions on operands in UB. Their rows are in isa/elementwise.py."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._device.isa.numerics.arithmetic import DIV, Arithmetic, specialise
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.kinds import SCALAR, Kind, Parameter, kind_of
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector.execution import locate, map_lanes, require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.tuples import new_tuple


class InMemory(NamedTuple):
    """The part of an element-wise row that is about its forms on UB."""

    types: Types
    cost: VectorCost = VectorCost()
    then: Arithmetic | None = None  # It is applied to the result.
    widens: bool = False  # Half sources may go with a float destination.


def pointer_names(inputs: str) -> Sequence[str]:
    return ("dst", "src0", "src1") if "b" in inputs else ("dst", "src")


def form_in_memory(
    formula: Arithmetic,
    inputs: str,
    row: InMemory,
    kinds: tuple[Kind, Kind],
    scalar: str,
    auto_sync: bool,
) -> Form:
    """`kinds` are those of dst and of the sources, and `scalar` is that parameter's name."""
    dst, *sources = pointer_names(inputs)
    parameters = [Parameter(dst, kinds[0]), *(Parameter(each, kinds[1]) for each in sources)]
    parameters += [Parameter(scalar, SCALAR)] if "s" in inputs else []

    def decode(call: Call, *given: Any) -> Plan:
        pointers, extent = given[: 1 + len(sources)], given[-1]
        compute = _computation(call, formula, inputs, row, *pointers)
        layouts = locate(call, extent, *pointers)
        return map_lanes(call, row.cost, compute, layouts, auto_sync, reads_dst="d" in inputs)

    extent = Parameter("extent", kind_of(object))
    return Form((*parameters, extent), decode, types=row.types, cost=row.cost)


def _computation(
    call: Call, formula: Arithmetic, inputs: str, row: InMemory, dst: Pointer, *sources: Pointer
) -> Any:
    dtype, given = dst.dtype, require_same_type(call, *sources)
    widens = row.widens and (given, dtype) == (dtypes.float16, dtypes.float32)
    if not widens:
        require_same_type(call, dst, *sources)
    row.types.require(call, dtype)
    order = [sorted(inputs).index(letter) for letter in inputs]  # They arrive as a, b, d and s.
    may_be_undefined, what = formula is DIV and not dtype.is_float, f"{call.name}'s scalar"

    def compute(call: Call, operands: list[Lanes], *scalar: float) -> Lanes:
        arrays, tags = [], None
        for values, its_tags in operands:
            arrays.append(values)
            tags = tags if its_tags is None else merged_tags([tags, its_tags])
        if scalar:
            arrays.append(dtypes.scalar(scalar[0], given, what))
        if widens:
            arrays = [each.astype(dtype.numpy, copy=False) for each in arrays]
        function = specialise(formula, dtype, call.core.extension(ControlRegister).value)
        result = function(*map(arrays.__getitem__, order))
        if may_be_undefined:
            tags = merged_tags([tags, _undefined_quotients(call, arrays[1])])
        return new_tuple(Lanes, (row.then(dtype, result) if row.then else result, tags))

    return compute


def _undefined_quotients(call: Call, divisors: Array) -> Array | None:
    if divisors.all():
        return None
    origin = PoisonOrigin("an integer divided by zero", "check the divisor", call.source)
    tags: Array = (divisors == 0) * np.uint8(call.core.kernel_run.poison.tag(origin))
    return tags
