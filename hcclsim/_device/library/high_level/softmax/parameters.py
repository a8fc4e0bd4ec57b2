"""The kinds of parameter that the rows of the SoftMax family share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Kind, optional
from hcclsim._device.isa.table.rows import F
from hcclsim._device.isa.tensors import LocalTensor, Shaped, shaped_kind, tensor_kind
from hcclsim._device.library.high_level.operation import cost_of, high_level
from hcclsim._device.library.high_level.softmax.matrix import FLOATS
from hcclsim._device.library.high_level.softmax.structs import SoftMaxShapeInfo
from hcclsim._device.memory.spaces import Pointer

NO_SHAPE = SoftMaxShapeInfo()
CONFIG = "const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG"


def flags(names: str) -> str:
    return ", ".join(f"bool {name} = false" for name in names.split())


def local(element: str) -> Any:
    return Annotated[Pointer, tensor_kind(LocalTensor, element)]


def shaped(element: str) -> Any:
    return Annotated[Shaped, shaped_kind(LocalTensor, element)]


def if_updating(element: str = "T") -> Kind:
    """A tensor that only an update uses. Otherwise it need not even have memory."""
    kind = optional(tensor_kind(LocalTensor, element))
    return replace(kind, passed="(is_update ? hcclsim::Value({}) : hcclsim::Value())")


IfUpdating = Annotated[Pointer | None, if_updating()]
_IF_UPDATING_FLOAT = Annotated[Pointer | None, if_updating("float")]
# Halves with sums and maxima in floats. As with the vendor, T then means nothing.
_MIXED = {
    "dst": local("half"),
    "src": shaped("half"),
    "exp_max": Annotated[Pointer | None, if_updating("half")],
    **dict.fromkeys(["sum", "max", "row_sum", "row_max"], local("float")),
    **dict.fromkeys(["in_sum", "in_max"], _IF_UPDATING_FLOAT),
}


def softmax_row(
    name: str, cpp: Cpp, instructions: int, kinds: Mapping[str, Any] = {}
) -> Callable[[F], F]:
    return high_level(name, cpp=cpp, types=FLOATS, cost=cost_of(instructions), kinds=kinds)


def with_float_sums(name: str, cpp: Cpp, instructions: int, **kinds: Any) -> Callable[[F], F]:
    """A row, and its twin for halves whose sums and maxima are floats."""

    def decorate(body: F) -> F:
        softmax_row(name, cpp, instructions, kinds)(body)
        return softmax_row(name, cpp, instructions, _MIXED | kinds)(body)

    return decorate
