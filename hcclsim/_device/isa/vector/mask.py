"""The mask register, which says which lanes a vector instruction works on.

In normal mode it has a bit for each lane of a repeat. In counter mode it holds the number of
elements of the whole instruction, from which the number of repeats follows.

The 950 has no such masking in hardware. Its library imitates it, and writes the register only when
a call is given a mask as bits.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import integer
from hcclsim._device.isa.table.forms import Cpp, Plan, does_nothing
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.isa.vector.execution import Counted, Extent, Mask, Repeats
from hcclsim._device.isa.vector.operands import Stride
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._rules import movement as rules

MASK_PLACEHOLDER = 0
MASK_PLACEHOLDER_LIST = (0, 0)

_WORD = 2**64
_ALL_LANES = _WORD - 1, _WORD - 1
_REGISTER_BITS = 128
_NO_GAPS = (Stride(),) * 3
_MAX_COUNT = 2**32 - 1
_MAX_PLANS = 256  # For one call, whose plan depends on what the register holds.

Planner = Callable[[Call, Extent], Plan]  # A row's body, with all its other arguments bound.


class MaskMode(IntEnum):
    """MaskMode: what SetVectorMask's length means. SetMaskCount is what changes the mode."""

    NORMAL = 0
    COUNTER = 1


class MaskRegister(Extension[Core]):
    words: tuple[int, ...] = _ALL_LANES  # The low one comes first.
    counter_set_by: Call | None = None  # It is None in normal mode.

    def reset(self) -> None:
        self.words, self.counter_set_by = _ALL_LANES, None

    def finish(self) -> None:
        if call := self.counter_set_by:
            call.report(
                rules.COUNTER_MODE_LEFT_ON,
                f"the counter mode that {call.name} sets is still on when the kernel ends",
                hint="call set_mask_norm() and reset_mask() after the last call that needs it",
            )


def words_of(mask: Mask) -> tuple[int, ...]:
    """A mask as the register holds it."""
    if isinstance(mask, tuple):
        return (*mask, 0)[:2]
    high, low = divmod((1 << min(mask, _REGISTER_BITS)) - 1, _WORD)
    return low, high


def plan_with_count(call: Call, plan_for: Planner, count: int, is_set_mask: bool = True) -> Plan:
    """The plan of a call that is given a count, which passes through the register."""
    if call.core.chip._has.register_unit:
        return plan_for(call, count)
    if not is_set_mask:  # The count is ignored, and the register gives the lanes.

        def plan_without_gaps(call: Call, extent: Extent) -> Plan:
            return plan_for(call, extent.elements if isinstance(extent, Counted) else extent)

        return plan_with_mask(
            call, plan_without_gaps, MASK_PLACEHOLDER, 1, _NO_GAPS, is_set_mask=False
        )
    plan = plan_for(call, count)

    def run(call: Call, *operands: Any) -> Any:
        if register := call.core.extensions.get(MaskRegister):
            register.reset()
        return plan(call, *operands)

    return run


def plan_with_mask(
    call: Call,
    plan_for: Planner,
    mask: Mask,
    times: int,
    strides: tuple[Stride, ...],
    is_set_mask: bool = True,
) -> Plan:
    """The plan of a call with repeats. Without `is_set_mask`, the register gives its lanes.

    `plan_for` gets `Repeats` in normal mode, and `Counted` in counter mode.
    """
    written: tuple[int, ...] | None = None
    if is_set_mask and isinstance(mask, int):
        integer(mask, f"{call.name}'s mask", 0)
    if is_set_mask and (isinstance(mask, tuple) or not call.core.chip._has.register_unit):
        written = words_of(mask)
    plans: dict[object, Plan] = {}

    def decode(call: Call, register: MaskRegister, key: object) -> Plan:
        """A plan whose decoding broke a rule is not kept, so each call and core is reported."""
        findings, given = call.core.kernel_run.findings, mask if is_set_mask else register.words
        reports = findings.reports
        if register.counter_set_by is None:
            plan = plan_for(call, Repeats(given, times, strides))
        elif (count := _count(call, given, register.counter_set_by)) is None:
            plan = does_nothing
        else:
            plan = plan_for(call, Counted(count, strides, times))
        if findings.reports == reports:
            if len(plans) == _MAX_PLANS:
                plans.clear()
            plans[key] = plan
        return plan

    def run(call: Call, *operands: Any) -> Any:
        register = call.core.extension(MaskRegister)
        if written:
            register.words = written
        # The plan depends on the mode, and on the register's words unless the call has a mask.
        key = None if is_set_mask else register.words, register.counter_set_by is None
        return (plans.get(key) or decode(call, register, key))(call, *operands)

    return run


class Masking(NamedTuple):
    """How the two forms of a call use the register, for those calls that have their own way."""

    with_count: Callable[..., Plan] = plan_with_count
    with_mask: Callable[..., Plan] = plan_with_mask


def _count(call: Call, mask: Mask, set_by: Call) -> int | None:
    """The number of elements that a mask means in counter mode, or None if it can mean none."""
    report = partial(
        call.report, rules.WRONG_MASK_MODE, also=[(set_by.source, "counter mode is set here")]
    )
    if isinstance(mask, int):
        if mask > 1 and not call.core.chip._has.register_unit:
            report(
                f"{call.name}'s mask of {mask} lanes is written as bits, which counter mode takes "
                "for a count",
                hint="call set_mask_norm() first, or give the count as the words [count, 0]",
            )
        return mask
    if mask[0] > _MAX_COUNT:
        report(
            f"{call.name} runs in counter mode, but the mask is {mask[0]:#x}, which is no count",
            hint="call set_mask_norm() first, or set_vector_mask(0, count)",
        )
        return None
    return mask[0]


_TYPED = Cpp("typename dtype, MaskMode mode = MaskMode::NORMAL")


@ascendc("SetVectorMask", "set_vector_mask", cpp=_TYPED, vector_only=True)
def set_mask_length(
    call: Call, length: int, dtype: DataType = dtypes.float16, mode: MaskMode = MaskMode.NORMAL
) -> None:
    """The mask of later calls with `is_set_mask=False`: a number of lanes, or two words of bits.

    In counter mode, it is the number of elements of each call.
    """
    length = integer(length, f"{call.name}'s length", 0, 2**31 - 1)
    register, lanes = call.core.extension(MaskRegister), REPEAT_BYTES * 8 // dtype.bits
    if mode is MaskMode.COUNTER:
        register.words = length, 0
        return
    if length > lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s length is {length}, but a repeat has only {lanes} lanes of {dtype}",
            hint="for a count of elements, call set_mask_count() and give MaskMode.COUNTER",
        )
    register.words = words_of(length)


@ascendc("SetVectorMask", "set_vector_mask", cpp=_TYPED, vector_only=True)
def set_mask_words(
    call: Call,
    mask_high: int,
    mask_low: int,
    dtype: DataType = dtypes.float16,
    mode: MaskMode = MaskMode.NORMAL,
) -> None:
    set_vector_mask(call, mask_high, mask_low)


@builtin("set_vector_mask")
@c_api("asc_set_vector_mask")
def set_vector_mask(call: Call, mask_high: int, mask_low: int) -> None:
    """The lanes of later calls with repeats. asc_get_mask_spr_b16 and _b32 read them too."""
    call.core.extension(MaskRegister).words = mask_low % _WORD, mask_high % _WORD


@ascendc("ResetMask")
def reset_mask(call: Call) -> None:
    """Turn every bit of the mask on. The mode stays as it is."""
    call.core.extension(MaskRegister).words = _ALL_LANES


@builtin("set_mask_count", vector_only=True)
@c_api("asc_set_mask_count", chips=on_a2_a3, vector_only=True)
@ascendc("SetMaskCount", vector_only=True)
def set_mask_count(call: Call) -> None:
    """From now on, the mask is a count of elements, and calls ignore their number of repeats."""
    call.core.extension(MaskRegister).counter_set_by = call


@builtin("set_mask_norm")
@c_api("asc_set_mask_norm", chips=on_a2_a3)
@ascendc("SetMaskNorm")
def set_mask_norm(call: Call) -> None:
    """From now on, the mask has a bit for each lane of a repeat."""
    call.core.extension(MaskRegister).counter_set_by = None
