"""The two forms of a vector call: a count, or a mask, a number of repeats and strides.

A vector row's body has one parameter named `extent`, which stands for either.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.forms import Cpp, Form, Plan
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.kinds import COUNT, FLAG, INTEGER, Kind, Parameter, struct, whole
from hcclsim._device.isa.table.rows import F, define_c, forms_of, summary_of
from hcclsim._device.isa.vector.execution import MAX_REPEATS, Extent, Mask, in_range
from hcclsim._device.isa.vector.mask import Planner, plan_with_count, plan_with_mask
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call

UINT8, UINT16 = 2**8 - 1, 2**16 - 1


@dataclass
class UnaryRepeatParams:
    """UnaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8


@dataclass
class BinaryRepeatParams:
    """BinaryRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


@dataclass
class BrcbRepeatParams:
    """BrcbRepeatParams. In 32-byte blocks: from block to block, and from repeat to repeat."""

    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


RepeatParams = UnaryRepeatParams | BinaryRepeatParams | BrcbRepeatParams

# The largest block stride, and the largest repeat stride.
_STRIDE_LIMITS = {
    UnaryRepeatParams: (UINT16, UINT8),
    BinaryRepeatParams: (UINT8, UINT8),
    BrcbRepeatParams: (UINT16, UINT16),
}


def field(high: int, low: int = 0) -> Kind:
    """A field of the instruction. A value out of range is reported, and loses its high bits."""

    def check(call: Call, name: str, given: Any) -> int:
        return in_range(call, name, integer(given, f"{call.name}'s {name}"), high, low)

    return replace(INTEGER, check=check, trusted=())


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
REPEATS = field(MAX_REPEATS)
IS_SET_MASK = Parameter("is_set_mask", FLAG, True, is_keyword_only=True)


def strides(call: Call, params: RepeatParams) -> tuple[Stride, ...]:
    """One for each operand, the destination first."""
    names = list(vars(params))
    limits = [each for each in _STRIDE_LIMITS[type(params)] for _ in names[::2]]
    values = [
        in_range(call, name, integer(value, f"{call.name}'s {name}"), high, low=int(not at))
        for at, ((name, value), high) in enumerate(zip(vars(params).items(), limits, strict=True))
    ]
    return tuple(map(Stride, values, values[len(values) // 2 :]))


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
    (Parameter("repeat_time", whole(0, UINT16)), Parameter("src_rep_stride", field(UINT16), 8)),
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
    end, own = start + len(parameters), len(everything)

    def body(call: Call, *given: Any) -> Plan:
        def plan_for(call: Call, extent: Extent) -> Any:
            return form.body(call, *given[:start], extent, *given[end:own])

        return decode(call, plan_for, *given[start:end], *given[own:])

    return replace(form, parameters=(*everything, *last), body=body, decodes=True, **changes)


def ascendc_forms(form: Form, stepping: Stepping, typenames: str = "typename T") -> Iterator[Form]:
    def masked(call: Call, plan_for: Planner, mask: Mask, *rest: Any) -> Plan:
        *steps, is_set_mask = rest
        return plan_with_mask(call, plan_for, mask, *stepping.read(call, *steps), is_set_mask)

    with_extent = partial(
        _with_extent, form, last=[IS_SET_MASK], cpp=Cpp(f"{typenames}, bool is_set_mask = true")
    )
    ignored = {each.name: "" for each in stepping.parameters[1:] if isinstance(each.default, int)}
    yield with_extent([Parameter("count", COUNT)], plan_with_count, old_keywords=ignored)
    parameters = Parameter("mask", MASK), *stepping.parameters
    yield with_extent(parameters, masked, old_keywords={"count": "mask"})


def vector(
    name: str,
    python_name: str,
    stepping: Stepping,
    *fixed: Any,
    typenames: str = "typename T",
    **options: Any,
) -> Callable[[F], F]:
    """Make a function the row of a vector call of AscendC, in both forms."""

    def decorate(body: F) -> F:
        def make() -> Iterator[Form]:
            [form] = forms_of(body, *fixed, decodes=True, **options)
            return ascendc_forms(form, stepping, typenames)

        define(Api.ASCEND_C, name, python_name, summary_of(body), make)
        return body

    return decorate


def define_in_c(name: str, summary: str, make: Callable[[], Form], pointers: Sequence[str]) -> None:
    """The forms of a C vector call, which only the A2 and A3 have. Nothing orders them."""
    kind = (BrcbRepeatParams, UnaryRepeatParams, BinaryRepeatParams)[len(pointers) - 1]
    steps = [f"{each}_{step}_stride" for step in ("block", "repeat") for each in pointers]
    stepping = Parameter("repeat", REPEATS), *(Parameter(each, INTEGER) for each in steps)

    def forms(parameters: Sequence[Parameter], decode: Callable[..., Plan]) -> Iterator[Form]:
        yield _with_extent(make(), parameters, decode, chips=on_a2_a3, vector_only=True)

    def masked(call: Call, plan_for: Planner, times: int, *steps: int) -> Plan:
        each_operand = strides(call, kind(*steps))
        return plan_with_mask(call, plan_for, 0, times, each_operand, is_set_mask=False)

    counted = partial(forms, [Parameter("count", COUNT)], plan_with_count)
    define_c(name, summary, counted, sync=True)
    define_c(name, summary, partial(forms, stepping, masked), sync=False)
