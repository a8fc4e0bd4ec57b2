"""The 950's flexible scalars: on either side of the vector, as a number or a tensor's element."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from hcclsim._data.chips import on_950
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.kinds import Kind
from hcclsim._device.isa.table.rows import forms_of
from hcclsim._device.isa.tensors import LocalTensor, tensor_kind
from hcclsim._device.isa.vector.execution import (
    Extent,
    locate,
    map_lanes,
    require_same_type,
    require_ub,
)
from hcclsim._device.isa.vector.forms import config_kind
from hcclsim._device.isa.vector.operands import Element, Lanes, spread_tags
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost

Source = Pointer | float


class BinaryConfig(NamedTuple):
    """BinaryConfig: which of two tensors gives only its first element, 0 or 1."""

    scalar_tensor_index: int = 1


DEFAULT_BINARY_CONFIG = BinaryConfig()
Config = Annotated[BinaryConfig, config_kind(BinaryConfig, "scalarTensorIndex")]

# Template parameters in C++. The vendor reserves the first, and a few calls have two such.
RESERVED = "typename Reserved = BinaryDefaultType"
TWO_RESERVED = f"{RESERVED}, typename AlsoReserved = BinaryDefaultType"
CONFIG = "hcclsim::Constant<BinaryConfig> config = DEFAULT_BINARY_CONFIG"


def _flexible_tensor(element: str, reserved: str) -> Kind:
    """C++ takes the tensor's base class, so that it prefers the usual overload where both fit."""
    cpp = f"const hcclsim::Typed<{element}, hcclsim::Local>&"
    return replace(tensor_kind(LocalTensor, element), cpp=cpp, deduces=(reserved, element))


FlexibleLocal = Annotated[Pointer, _flexible_tensor("T", "Reserved")]
FlexibleLocalOfU = Annotated[Pointer, _flexible_tensor("U", "AlsoReserved")]


def flexible_forms(body: Callable[..., Plan], **options: Any) -> Iterator[Form]:
    """A form for each way to give `src0` and `src1`. Each still has the body's extent."""
    for src0, src1 in (FlexibleLocal, float), (float, FlexibleLocal), (FlexibleLocal,) * 2:
        kinds = {"src0": src0, "src1": src1}
        yield from forms_of(body, kinds=kinds, decodes=True, chips=on_950, **options)


class Sides(NamedTuple):
    vector: Pointer
    scalar: Source
    is_scalar_first: bool

    @property
    def is_in_tensor(self) -> bool:
        return isinstance(self.scalar, Pointer)

    def in_call_order(self, plan: Plan) -> Plan:
        """Adapt a plan whose last operands are the vector and then the scalar."""
        if not self.is_scalar_first:
            return plan
        return lambda call, *operands: plan(call, *operands[:-2], operands[-1], operands[-2])


def split(call: Call, src0: Source, src1: Source, config: BinaryConfig) -> Sides:
    index = integer(config.scalar_tensor_index, f"{call.name}'s scalar_tensor_index", 0, 1)
    if isinstance(src0, Pointer) and isinstance(src1, Pointer):
        require_same_type(call, src0, src1)
        require_ub(call, src0, src1)
        return Sides(src0, src1, False) if index else Sides(src1, src0, True)
    if isinstance(src0, Pointer):
        return Sides(src0, src1, False)
    assert isinstance(src1, Pointer)
    return Sides(src1, src0, True)


def map_with_scalar(
    call: Call,
    cost: VectorCost,
    compute: Callable[..., Lanes],
    extent: Extent,
    dst: Pointer,
    sides: Sides,
) -> Plan:
    """As `map_lanes`. A tensor's element reaches `compute` as a second source of one lane."""
    layouts = locate(call, extent, dst, sides.vector)
    if sides.is_in_tensor:
        layouts.append(Element(sides.vector.dtype))
    plan = map_lanes(call, cost, lambda *given: spread_tags(*compute(*given)), layouts)
    return sides.in_call_order(plan)
