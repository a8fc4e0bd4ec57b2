"""Element-wise instructions on operands in UB. Their rows are in isa/elementwise.py."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._device.isa.numerics.arithmetic import (
    AND,
    DIV,
    NOT,
    OR,
    RECIPROCAL,
    Arithmetic,
    specialise,
)
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.kinds import ANYTHING, SCALAR, Kind, Parameter
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.vector import precision
from hcclsim._device.isa.vector.execution import (
    Extent,
    locate,
    map_lanes,
    require_count_form,
    require_same_type,
)
from hcclsim._device.isa.vector.operands import Lanes, poison_tag
from hcclsim._device.isa.vector.scalar_operands import (
    DEFAULT_BINARY_CONFIG,
    Config,
    FlexibleLocal,
    Source,
    flexible_forms,
    map_with_scalar,
    split,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import VectorCost
from hcclsim._engine.tuples import new_tuple

_BITWISE = AND, OR, NOT


class InMemory(NamedTuple):
    """The part of an element-wise row that is about its forms on UB."""

    types: Types
    cost: VectorCost = VectorCost()
    then: Arithmetic | None = None  # A second formula, which is applied to the result.
    widens: bool = False  # Half sources may go with a float destination.
    config: type | None = None  # The struct with which the 950 chooses an algorithm.
    is_flexible: bool = False  # On the 950, its scalar may come first, or from a tensor.
    has_repeats: bool = True  # If not, it has only the form with a count.
    splits_words: bool = False  # The A2 and A3 take 32-bit integers as 16-bit lanes, with a count.


def pointer_names(inputs: str) -> Sequence[str]:
    return ("dst", "src0", "src1") if "b" in inputs else ("dst", "src")


def form_in_memory(
    formula: Arithmetic,
    inputs: str,
    row: InMemory,
    kinds: tuple[Kind, Kind],
    scalar: str,
    auto_sync: bool,
    config: type | None = None,
) -> Form:
    """A row's form on UB, which still has an extent.

    `kinds` are those of dst and of the sources, and `scalar` is the name of the scalar parameter.
    """
    dst, *sources = pointer_names(inputs)
    parameters = [Parameter(dst, kinds[0]), *(Parameter(each, kinds[1]) for each in sources)]
    if "s" in inputs:
        parameters.append(Parameter(scalar, SCALAR))
    place_of_extent = len(parameters)
    parameters.append(Parameter("extent", ANYTHING))
    if config:
        parameters.append(precision.parameter(config))

    def decode(call: Call, *given: Any) -> Plan:
        pointers, extent = given[: 1 + len(sources)], given[place_of_extent]
        dtype = pointers[0].dtype
        if row.splits_words and _is_split(call, dtype, extent):
            require_same_type(call, *pointers)
            pointers = tuple(each.cast(dtypes.uint16) for each in pointers)
        chosen = precision.formula_for(call, formula, dtype, given[-1]) if config else formula
        compute = _computation(call, chosen, inputs, row, extent, *pointers)
        layouts = locate(call, extent, *pointers)
        if formula in _BITWISE and "s" not in inputs:
            compute, layouts = _on_bytes(formula), [each.as_bytes() for each in layouts]
        return map_lanes(call, row.cost, compute, layouts, auto_sync, reads_dst="d" in inputs)

    return Form(tuple(parameters), decode, types=row.types, cost=row.cost)


def _on_bytes(formula: Arithmetic) -> Callable[[Call, list[Lanes]], Lanes]:
    """Kernels combine bit masks as wider lanes, so poison must not spread within a lane."""

    def compute(call: Call, operands: list[Lanes]) -> Lanes:
        values, tags = zip(*operands, strict=True)
        return Lanes(formula(dtypes.uint8, *values), merged_tags(tags))

    return compute


def _is_split(call: Call, dtype: dtypes.DataType, extent: Extent) -> bool:
    is_word = dtype in (dtypes.int32, dtypes.uint32)
    return is_word and isinstance(extent, int) and not call.core.chip._has.register_unit


def flexible_forms_in_memory(formula: Arithmetic, row: InMemory) -> Iterator[Form]:
    def decode(
        call: Call,
        dst: FlexibleLocal,
        src0: Source,
        src1: Source,
        extent: Extent,
        *,
        config: Config = DEFAULT_BINARY_CONFIG,
    ) -> Plan:
        sides = split(call, src0, src1, config)
        inputs = "ab" if sides.is_in_tensor else "as"
        inputs = inputs[::-1] if sides.is_scalar_first else inputs
        compute = _computation(call, formula, inputs, row, extent, dst, sides.vector)
        return map_with_scalar(call, row.cost, compute, extent, dst, sides)

    return (replace(each, types=row.types, cost=row.cost) for each in flexible_forms(decode))


def _computation(
    call: Call,
    formula: Arithmetic,
    inputs: str,
    row: InMemory,
    extent: Extent,
    dst: Pointer,
    *sources: Pointer,
) -> Callable[..., Lanes]:
    """Check the operands' types, and give the `compute` function for `map_lanes`."""
    dtype, given = dst.dtype, require_same_type(call, *sources)
    widens = row.widens and (given, dtype) == (dtypes.float16, dtypes.float32)
    if not widens:
        require_same_type(call, dst, *sources)
    row.types.require(call, dtype)
    require_count_form(call, dtype, extent)
    # The operands arrive in alphabetical order (a, b, d, s), and the formula takes `inputs`.
    order = [sorted(inputs).index(letter) for letter in inputs]
    may_be_undefined = formula in (DIV, RECIPROCAL) and not dtype.is_float
    what = f"{call.name}'s scalar"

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
            tags = merged_tags([tags, _undefined_quotients(call, arrays[order[-1]])])
        return new_tuple(Lanes, (row.then(dtype, result) if row.then else result, tags))

    return compute


def _undefined_quotients(call: Call, divisors: Array) -> Array | None:
    if divisors.all():
        return None
    tag = poison_tag(call, "an integer divided by zero", "check the divisor")
    return np.where(divisors == 0, tag, np.uint8(0))
