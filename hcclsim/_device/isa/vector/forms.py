"""The two forms of a vector call: a count, or a mask, a number of repeats and strides.

A vector row's body has one parameter named `extent`, which stands for either. The functions here
make the real forms from such a body, by putting the parameters of each in that one's place. So
`add(dst, src0, src1, extent)` would give both of these:

    Add(dst, src0, src1, count)
    Add(dst, src0, src1, mask, repeat_times, repeat_params)
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.isa.table.forms import Cpp, Form, Plan
from hcclsim._device.isa.table.instruction import Api, define, uncapitalised
from hcclsim._device.isa.table.kinds import (
    COUNT,
    FLAG,
    INTEGER,
    SCALAR,
    Kind,
    Parameter,
    struct,
    whole,
)
from hcclsim._device.isa.table.rows import F, define_c, forms_of, summary_of
from hcclsim._device.isa.table.widths import UINT16
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Extent, Mask, in_range
from hcclsim._device.isa.vector.mask import MASK_PLACEHOLDER, Masking, Planner
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.isa.vector.repeat_params import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    CopyRepeatParams,
    RepeatParams,
    UnaryRepeatParams,
    named_strides,
    strides,
)
from hcclsim._device.machine.call import Call


def field_kind(high: int, low: int = 0) -> Kind:
    """A field of the instruction. A value out of range is reported, and loses its high bits."""

    def check(call: Call, name: str, given: Any) -> int:
        return in_range(call, name, integer(given, f"{call.name}'s {name}"), high, low)

    return replace(INTEGER, check=check, trusted=())


def config_kind(config: type, member: str) -> Kind:
    """A struct of one member that C++ takes as a template argument."""
    name = config.__name__

    def check(call: Call, parameter: str, given: Any) -> Any:
        return instance(given, config, f"{call.name}'s {parameter}")

    return Kind(
        (config,), name, check=check, passed=f'hcclsim::made_of("{name}", 1), {{}}.{member}'
    )


def with_scalar_type(form: Form) -> Form:
    """The second C++ overload of a call with a scalar, for `WITH_SCALAR_TYPE`.

    S is not deduced, so only a kernel that names it gets this overload.
    """
    typed = replace(SCALAR, cpp="std::common_type_t<S>", deduces=("S",))
    parameters = (
        each._replace(kind=typed) if each.kind is SCALAR else each for each in form.parameters
    )
    return replace(form, parameters=tuple(parameters))


def _mask(call: Call, name: str, given: Any) -> Mask:
    what = f"{call.name}'s mask"
    if not isinstance(given, Sequence):
        return integer(given, what)  # A placeholder may be negative.
    if not 1 <= len(given) <= 2:
        raise UsageError(f"{what} must be a number of lanes, or one or two words of 64 bits")
    return tuple(integer(word, what, -1, 2**64 - 1) % 2**64 for word in given)


MASK = Kind(
    (*INTEGER.classes, list, tuple),
    "int | Sequence[int]",
    "hcclsim::Mask",
    _mask,
    key=lambda given: tuple(given) if type(given) is list else given,
)
REPEATS = field_kind(MAX_REPEATS)
RepeatCount = Annotated[int, REPEATS]
SET_MASK = "bool is_set_mask = true"
WITH_SCALAR_TYPE = "typename T, typename S"
_USUAL = Masking()
IS_SET_MASK = Parameter("is_set_mask", FLAG, True, is_keyword_only=True)


class Stepping(NamedTuple):
    """The parameters that follow the mask, and the repeats and strides that they give."""

    parameters: tuple[Parameter, ...]
    read: Callable[..., tuple[int, tuple[Stride, ...]]]


def with_params(kind: type[RepeatParams]) -> Stepping:
    parameters = Parameter("repeat_times", REPEATS), Parameter("repeat_params", struct(kind))
    return Stepping(parameters, lambda call, times, params: (times, strides(call, params)))


def with_dst_strides(block: str, repeat: str) -> Stepping:
    parameters = Parameter(block, INTEGER, 1), Parameter(repeat, INTEGER, 8)
    return Stepping(
        (Parameter("repeat_times", REPEATS), *parameters),
        lambda call, times, *steps: (times, strides(call, BrcbRepeatParams(*steps))),
    )


UNARY, BINARY = with_params(UnaryRepeatParams), with_params(BinaryRepeatParams)
REDUCING = Stepping(
    (
        Parameter("repeat_time", whole(0, UINT16)),
        Parameter("src_rep_stride", field_kind(UINT16), 8),
    ),
    lambda call, times, stride: (times, (Stride(1, stride),)),
)


def _with_extent(
    form: Form,
    parameters: Sequence[Parameter],
    decode: Callable[..., Plan],
    last: Sequence[Parameter] = (),
    **changes: Any,
) -> Form:
    """Put `parameters` in place of the extent, and add `last` at the end.

    `decode` takes the call, a function from an extent to a plan, and then their arguments.
    """
    start = [each.name for each in form.parameters].index("extent")
    everything = *form.parameters[:start], *parameters, *form.parameters[start + 1 :]
    end = start + len(parameters)

    def body(call: Call, *given: Any) -> Plan:
        before, for_extent = given[:start], given[start:end]
        after, for_last = given[end : len(everything)], given[len(everything) :]

        def plan_for(call: Call, extent: Extent) -> Any:
            return form.body(call, *before, extent, *after)

        return decode(call, plan_for, *for_extent, *for_last)

    return replace(form, parameters=(*everything, *last), body=body, decodes=True, **changes)


def _flag_in(templates: str) -> list[Parameter]:
    return [IS_SET_MASK] if IS_SET_MASK.name in templates else []


def count_form(form: Form, templates: str, masking: Masking = _USUAL, **changes: Any) -> Form:
    """The form with a count. `templates` are its C++ template parameters, maybe with `SET_MASK`."""
    parameters = [Parameter("count", COUNT)]
    return _with_extent(
        form, parameters, masking.with_count, _flag_in(templates), cpp=Cpp(templates), **changes
    )


def masked_form(form: Form, stepping: Stepping, templates: str, masking: Masking = _USUAL) -> Form:
    """The form with a mask, which is followed by the parameters of `stepping`."""
    size = len(stepping.parameters)

    def decode(call: Call, plan_for: Planner, mask: Mask, *rest: Any) -> Plan:
        times, steps = stepping.read(call, *rest[:size])
        return masking.with_mask(call, plan_for, mask, times, steps, *rest[size:])

    parameters = Parameter("mask", MASK), *stepping.parameters
    changes = {"cpp": Cpp(templates), "old_keywords": {"count": "mask"}}
    return _with_extent(form, parameters, decode, _flag_in(templates), **changes)


def ascendc_forms(
    form: Form, stepping: Stepping, typenames: str = "typename T", masking: Masking = _USUAL
) -> Iterator[Form]:
    """Both forms. The one with a count ignores the keywords of strides, for compatibility."""
    templates = f"{typenames}, {SET_MASK}"
    ignored = {each.name: "" for each in stepping.parameters[1:] if isinstance(each.default, int)}
    yield count_form(form, templates, masking, old_keywords=ignored)
    yield masked_form(form, stepping, templates, masking)


def vector_row(
    name: str,
    python_name: str,
    expand: Callable[[Form], Iterable[Form]],
    *fixed: Any,
    **options: Any,
) -> Callable[[F], F]:
    """Make a function a row of AscendC. `expand` makes the forms that stand for its extent."""

    def decorate(body: F) -> F:
        def make() -> Iterable[Form]:
            [form] = forms_of(body, *fixed, decodes=True, **options)
            return expand(form)

        define(Api.ASCEND_C, name, python_name, summary_of(body), make)
        return body

    return decorate


def vector(
    name: str,
    python_name: str,
    stepping: Stepping,
    *fixed: Any,
    typenames: str = "typename T",
    masking: Masking = _USUAL,
    **options: Any,
) -> Callable[[F], F]:
    """Make a function the row of a vector call of AscendC, in both forms."""
    expand = partial(ascendc_forms, stepping=stepping, typenames=typenames, masking=masking)
    return vector_row(name, python_name, expand, *fixed, **options)


def counted(
    name: str, python_name: str, *fixed: Any, templates: str = "typename T", **options: Any
) -> Callable[[F], F]:
    """As `vector`, for a call that has only the form with a count."""
    return vector_row(
        name, python_name, lambda form: [count_form(form, templates)], *fixed, **options
    )


def define_in_c(
    name: str,
    summary: str,
    make: Callable[[], Form],
    pointers: Sequence[str],
    has_count: bool = True,
    masking: Masking = _USUAL,
) -> None:
    """Define the forms of a C vector call on UB, which only the A2 and A3 have.

    `pointers` names its operands. The form with repeats has a block stride and a repeat stride for
    each, and takes its mask from the register.
    """
    # The strides have the limits of the AscendC struct for as many operands.
    kind = (BrcbRepeatParams, CopyRepeatParams, BinaryRepeatParams)[len(pointers) - 1]
    steps = [f"{each}_{step}_stride" for step in ("block", "repeat") for each in pointers]
    stepping = Parameter("repeat", REPEATS), *(Parameter(each, INTEGER) for each in steps)

    def forms(parameters: Sequence[Parameter], decode: Callable[..., Plan]) -> Iterator[Form]:
        yield _with_extent(make(), parameters, decode, chips=on_a2_a3, vector_only=True)

    def masked(call: Call, plan_for: Planner, times: int, *values: int) -> Plan:
        each_operand = named_strides(call, dict(zip(steps, values, strict=True)), kind)
        return masking.with_mask(
            call, plan_for, MASK_PLACEHOLDER, times, each_operand, is_set_mask=False
        )

    if has_count:
        counted = partial(forms, [Parameter("count", COUNT)], masking.with_count)
        define_c(name, summary, counted, sync=True)
    define_c(name, summary, partial(forms, stepping, masked), sync=not has_count)


def define_body_in_c(
    name: str, body: Callable[..., Plan], pointers: Sequence[str], *fixed: Any, **options: Any
) -> None:
    """As `define_in_c`, from a function's signature and docstring."""
    extent = {key: options.pop(key) for key in ("has_count", "masking") if key in options}

    def make() -> Form:
        return next(forms_of(body, *fixed, decodes=True, **options))

    define_in_c(
        name, f"On UB pointers: {uncapitalised(summary_of(body))}", make, pointers, **extent
    )
