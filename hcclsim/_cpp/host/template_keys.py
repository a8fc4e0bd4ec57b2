"""Template tiling keys: a key encodes the arguments of one instance of the kernel's template."""

from typing import Any, NamedTuple

from hcclsim._cpp.graph_types import ELEMENT_TYPES, type_name
from hcclsim._data.enums import KernelType
from hcclsim._data.usage import NotModelled, UsageError

_LIST, _MIX = 1, 2  # ASCENDC_TPL_UI_LIST and ASCENDC_TPL_UI_MIX
_FIRST_TENSOR = 100_000_000  # ASCENDC_TPL_INPUT(0)
_KEY_BITS = 64


class TemplateInstance(NamedTuple):
    arguments: str  # as C++ spells them
    # The rest comes from the ASCENDC_TPL_ARGS_SEL that lists these arguments.
    is_selected: bool
    kernel_type: KernelType | None = None
    tiling_struct: str | None = None


class _Values(NamedTuple):
    """The values that a declaration or a selection lists, in order."""

    ranges: list[range]

    def position_of(self, value: int) -> int | None:
        before = 0
        for each in self.ranges:
            if value in each:
                return before + each.index(value)
            before += len(each)
        return None

    def allows(self, value: int) -> bool:
        follows_a_tensor = self.ranges and self.ranges[0].start >= _FIRST_TENSOR
        return bool(follows_a_tensor) or self.position_of(value) is not None


def encode(
    declared: list[Any], selections: list[Any], given: list[int]
) -> tuple[int, TemplateInstance]:
    """Each parameter of template_keys.h is a kind, a name and its numbers."""
    if len(given) != len(declared):
        names = ", ".join(name for _, name, _ in declared)
        raise UsageError(f"GET_TPL_TILING_KEY is given {len(given)} values, but takes ({names})")
    key = used_bits = 0
    for (kind, name, numbers), value in zip(declared, given, strict=True):
        bits = 1 if kind == "bool" else 8
        code = value
        if kind == "uint":  # The key holds its position among the declared values.
            bits, position = numbers[0], listed_values(kind, numbers[1:]).position_of(value)
            if position is None:
                raise UsageError(f"{name} is {value}, which its ASCENDC_TPL_UINT_DECL lacks")
            code = position
        key |= code << used_bits
        used_bits += bits
    if used_bits > _KEY_BITS:
        raise UsageError(f"the template's parameters take {used_bits} bits of a 64-bit tiling key")
    return key % (1 << _KEY_BITS), _instance(declared, selections, given)


def listed_values(kind: str, numbers: list[int]) -> _Values:
    """A uint starts with its mode: a list, a count of ranges and their ends, or both in turn."""
    ranges: list[range] = []
    if kind == "uint":
        mode, *numbers = numbers
        if mode != _LIST:
            count, *numbers = numbers
            ends = numbers[: 2 * count]
            ranges = [
                range(low, high + 1) for low, high in zip(ends[::2], ends[1::2], strict=False)
            ]
            numbers = numbers[2 * count :] if mode == _MIX else []
    return _Values(ranges + [range(each, each + 1) for each in numbers])


def _instance(declared: list[Any], selections: list[Any], given: list[int]) -> TemplateInstance:
    pairs = list(zip(declared, given, strict=True))
    arguments = ", ".join(_spelt(kind, value) for (kind, _, _), value in pairs)
    values = {name: value for (_, name, _), value in pairs}
    for selection in selections:
        named = [(kind, name, numbers) for kind, name, numbers in selection if name in values]
        if all(listed_values(kind, numbers).allows(values[name]) for kind, name, numbers in named):
            struct = next((name for kind, name, _ in selection if kind == "struct"), None)
            return TemplateInstance(arguments, True, _kernel_type(selection, values), struct)
    return TemplateInstance(arguments, False)


def _kernel_type(selection: list[Any], values: dict[str, int]) -> KernelType | None:
    """A selection names the type itself, or the template's parameter that holds it."""
    for kind, name, numbers in selection:
        if kind == "kernel type" and (number := values.get(name, numbers[0])) in list(KernelType):
            return KernelType(number)
    return None


def _spelt(kind: str, value: int) -> str:
    if kind != "type":
        return str(value)
    if value not in ELEMENT_TYPES:
        raise NotModelled(f"hcclsim does not model kernels of {type_name(value)}")
    return ELEMENT_TYPES[value].cpp
