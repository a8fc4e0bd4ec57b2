"""What all cube instructions check: their core, their operands' memories, and their fields."""

from typing import Annotated

from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.tensors import LocalTensor, Tensor, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space
from hcclsim._diagnostics.wording import series
from hcclsim._rules import cube as rules
from hcclsim._rules.job import UNSUPPORTED

AnyTensor = Annotated[Pointer, tensor_kind(Tensor)]
LocalOfS = Annotated[Pointer, tensor_kind(LocalTensor, "S")]
LocalOfV = Annotated[Pointer, tensor_kind(LocalTensor, "V")]


def is_skipped(call: Call) -> bool:
    """The vector cores of a mixed kernel skip cube instructions, as in the vendor's library."""
    core = call.core
    if core.kind is CoreKind.AIV and core.kernel_run.shape.aics:
        return True
    call.require_core(CoreKind.AIC)
    core.kernel_run.use("cube")
    return False


def require_space(call: Call, name: str, pointer: Pointer, *spaces: Space) -> None:
    if pointer.space not in spaces:
        positions = [each.name for each, space in SPACE_OF.items() if space in spaces]
        call.report(
            UNSUPPORTED,
            f"{call.name}'s {name} must be in {series([each.name for each in spaces], 'or')}, "
            f"not in {pointer.space.name}",
            hint=f"give it the position {series(positions, 'or')}",
        )


def require_same_type(call: Call, dst: Pointer, src: Pointer) -> None:
    if dst.dtype is not src.dtype:
        raise UsageError(
            f"{call.name} cannot convert {src.dtype} to {dst.dtype}; give both one type"
        )


def in_range(call: Call, name: str, given: object, high: int, low: int = 0) -> int:
    return copies.in_range(call, name, given, high, low, rules.BAD_CUBE_PARAMS)


def field(call: Call, params: object, name: str, high: int, low: int = 0) -> int:
    """The field `name` of a parameter struct, checked against its range."""
    return in_range(call, name, getattr(params, name), high, low)


def require(call: Call, holds: object, fault: str, hint: str) -> bool:
    """Report a `fault` of the call's parameters, unless a constraint `holds`."""
    if not holds:
        call.report(rules.BAD_CUBE_PARAMS, f"{call.name}'s {fault}", hint)
    return bool(holds)


def require_multiple(call: Call, name: str, value: int, unit: int, when: str = "") -> bool:
    fault = f"{name} is {value}, but must be a multiple of {unit} {when}".rstrip()
    return require(call, value % unit == 0, fault, "round it up")
