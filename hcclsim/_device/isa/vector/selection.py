"""Select chooses between two sources by bits, which are in UB or in the compare register."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._data.enums import SELMODE, PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp, Form, Plan
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.rows import ascendc, summary_of
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.compare_register import CompareRegister
from hcclsim._device.isa.vector.comparison import load_pair, require_bits
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Extent,
    Mask,
    locate,
    require_apart,
    require_count_form,
    require_same_type,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    BINARY,
    SET_MASK,
    RepeatCount,
    count_form,
    define_body_in_c,
    masked_form,
    vector,
)
from hcclsim._device.isa.vector.mask import (
    MASK_PLACEHOLDER,
    Masking,
    Planner,
    plan_with_count,
    plan_with_mask,
)
from hcclsim._device.isa.vector.operands import Dense, Element, Lanes, Stride, load_bits, spoil
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.isa.vector.repeat_params import BinaryRepeatParams, strides
from hcclsim._device.isa.vector.scalar_operands import (
    CONFIG,
    DEFAULT_BINARY_CONFIG,
    TWO_RESERVED,
    Config,
    FlexibleLocal,
    FlexibleLocalOfU,
    Source,
    flexible_forms,
    split,
)
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost

_TYPES = Types("f16 f32", "int bf16")
_FLOATS = Types("f16 f32")
_COST = VectorCost()
_RESERVED_UB = 8192  # The vendor's library keeps these bytes at the end of UB for itself.
_STAGED_ELEMENTS = 32


class _Choice:
    """The part of a Select that is the same wherever its bits and its scalar come from."""

    def __init__(
        self,
        call: Call,
        extent: Extent,
        dst: Pointer,
        vectors: list[Pointer],
        mode: SELMODE,
        auto_sync: bool = True,
    ) -> None:
        dtype = require_same_type(call, dst, *vectors)
        _TYPES.require(call, dtype)
        require_count_form(call, dtype, extent)
        target, *self.layouts = locate(call, extent, dst, *vectors)
        self.target, self.start = target, starter(call, _COST, target, auto_sync)
        lanes = REPEAT_BYTES // dtype.sizeof()
        self.numbers: Array  # For each lane, the number of the bit that selects it.
        if isinstance(target, Dense):
            self.numbers = np.arange(target.count)
        else:
            firsts = np.arange(target.repeats)[:, None] * lanes
            self.numbers = firsts + np.flatnonzero(target.active)
        if mode is SELMODE.VSEL_CMPMASK_SPR:
            self.numbers %= lanes

    def load(
        self, call: Call, op: Operation, dst: Pointer, src0: Pointer, src1: Source
    ) -> tuple[Lanes, Lanes]:
        require_apart(call, self.target, dst, self.layouts[0], src0)
        if isinstance(src1, Pointer):
            layout = self.layouts[1] if len(self.layouts) == 2 else Element(src1.dtype)
            require_apart(call, self.target, dst, layout, src1)
        return load_pair(op, self.layouts, src0, src1)

    def store(self, op: Operation, dst: Pointer, bits: Lanes, a: Lanes, b: Lanes) -> None:
        chosen, tags = np.where(bits.values, a.values, b.values), None
        if a.tags is not None or b.tags is not None:  # Poison that is not selected does no harm.
            either = (np.uint8(0) if each.tags is None else each.tags for each in (a, b))
            tags = np.where(bits.values, *either)
        self.target.store(op, dst, Lanes(chosen, merged_tags([tags, bits.tags])))


def _setting_mask(
    call: Call, plan_for: Planner, mask: Mask, times: int, steps: tuple[Stride, ...], *_: bool
) -> Plan:
    return plan_with_mask(call, plan_for, mask, times, steps)


# Select accepts is_set_mask, and ignores it.
_ALWAYS_SET = Masking(
    lambda call, plan_for, count, *_: plan_with_count(call, plan_for, count), _setting_mask
)
_row = partial(
    vector, typenames="typename T, typename U", masking=_ALWAYS_SET, types=_TYPES, cost=_COST
)


@_row("Select", "select", BINARY, kinds={"src1": float})
@_row("Select", "select", BINARY, kinds={"src1": Local})
def select(
    call: Call,
    dst: Local,
    sel_mask: LocalOfU,
    src0: Local,
    src1: Source,
    sel_mode: SELMODE,
    extent: Extent,
) -> Plan:
    """`src0` where a bit of `sel_mask` is 1, and `src1` elsewhere.

    In VSEL_CMPMASK_SPR mode, every 256 bytes use the same first bits.
    """
    vectors = [src0, src1] if isinstance(src1, Pointer) else [src0]
    if (len(vectors) == 1) != (sel_mode is SELMODE.VSEL_TENSOR_SCALAR_MODE):
        wanted = "a LocalTensor" if len(vectors) == 1 else "a number"
        raise UsageError(f"in {sel_mode.name}, {call.name}'s src1 must be {wanted}")
    require_bits(call, sel_mask, "sel_mask")
    choice = _Choice(call, extent, dst, vectors, sel_mode)
    uses_register = not call.core.chip._has.register_unit
    is_staged = uses_register and sel_mode is not SELMODE.VSEL_CMPMASK_SPR
    staged_bytes = _STAGED_ELEMENTS * (dst.dtype.sizeof() if len(vectors) == 1 else 4)

    def run(call: Call, dst: Pointer, sel_mask: Pointer, src0: Pointer, src1: Source) -> None:
        if is_staged:
            _stage(call, dst, staged_bytes)
        if op := choice.start(call):
            bits = load_bits(op, sel_mask, choice.numbers)
            choice.store(op, dst, bits, *choice.load(call, op, dst, src0, src1))
            if uses_register and not is_staged:
                call.core.extension(CompareRegister).write(choice.numbers, bits)

    return run


def _stage(call: Call, dst: Pointer, nbytes: int) -> None:
    """The A2 and A3 load the register with the scalar or the mask's address, by way of UB."""
    ub = dst.memory
    reserved = Pointer(ub, ub.data.size - _RESERVED_UB, dtypes.uint8)
    if ub.ready > reserved.offset:  # Otherwise nothing has been there yet, and it is poison anyway.
        what = f"what {call.name} left in the last {_RESERVED_UB // 1024} KiB of UB"
        hint = "keep tensors out of those bytes, which the vendor's library reserves"
        spoil(call, call.issue(PipeID.PIPE_V, in_order=True), reserved, nbytes, what, hint)
    call.core.barrier(PipeID.PIPE_V)
    call.core.extension(CompareRegister).forget()


def select_flexibly(
    call: Call,
    dst: FlexibleLocal,
    sel_mask: FlexibleLocalOfU,
    src0: Source,
    src1: Source,
    sel_mode: SELMODE,
    extent: Extent,
    *,
    config: Config = DEFAULT_BINARY_CONFIG,
) -> Plan:
    """On the 950, the scalar may come first, or with a `config` from a tensor."""
    if sel_mode is not SELMODE.VSEL_TENSOR_SCALAR_MODE:
        raise UsageError(f"{call.name} with a scalar needs VSEL_TENSOR_SCALAR_MODE")
    require_bits(call, sel_mask, "sel_mask")
    sides = split(call, src0, src1, config)
    choice = _Choice(call, extent, dst, [sides.vector], sel_mode)

    def run(call: Call, dst: Pointer, sel_mask: Pointer, vector: Pointer, scalar: Source) -> None:
        if op := choice.start(call):
            pair = choice.load(call, op, dst, vector, scalar)
            bits = load_bits(op, sel_mask, choice.numbers)
            choice.store(op, dst, bits, *(pair[::-1] if sides.is_scalar_first else pair))

    return sides.in_call_order(run)


def _flexible_forms() -> Iterator[Form]:
    for form in flexible_forms(select_flexibly, types=_TYPES, cost=_COST):
        yield count_form(form, f"{TWO_RESERVED}, {CONFIG}")
        yield masked_form(form, BINARY, f"{TWO_RESERVED}, {SET_MASK}, {CONFIG}", _ALWAYS_SET)


define(Api.ASCEND_C, "Select", "select", summary_of(select_flexibly), _flexible_forms)


def _by_register(
    mode: SELMODE, auto_sync: bool, call: Call, dst: Pointer, vectors: list[Pointer], extent: Extent
) -> Plan:
    """The register holds the bits themselves, or in VSEL_TENSOR_TENSOR_MODE their address."""
    choice = _Choice(call, extent, dst, vectors, mode, auto_sync)

    def run(call: Call, dst: Pointer, src0: Pointer, src1: Pointer) -> None:
        if not (op := choice.start(call)):
            return
        register = call.core.extension(CompareRegister)
        if mode is SELMODE.VSEL_CMPMASK_SPR:
            bits = register.read(call, choice.numbers)
        else:
            address, tags = register.first_element(call, dtypes.uint32)
            op.require_clean(Region(address, tags), "form an address")
            bits = load_bits(op, Pointer(dst.memory, address.item(), dtypes.uint8), choice.numbers)
        choice.store(op, dst, bits, *choice.load(call, op, dst, src0, src1))

    return run


def _under_mask_register(
    call: Call, plan_for: Planner, times: int, params: BinaryRepeatParams
) -> Plan:
    return plan_with_mask(
        call, plan_for, MASK_PLACEHOLDER, times, strides(call, params), is_set_mask=False
    )


_unmasked = partial(ascendc, "Select", "select", decodes=True, types=_TYPES, cost=_COST)


@_unmasked(cpp=Cpp("typename T, SELMODE sel_mode"))
def select_by_register(
    call: Call,
    dst: Local,
    src0: Local,
    src1: Local,
    repeat_times: RepeatCount,
    repeat_params: BinaryRepeatParams,
    *,
    sel_mode: SELMODE,
) -> Plan:
    """Without a mask, it uses the mask register, and the compare register stands for `sel_mask`."""
    if sel_mode is SELMODE.VSEL_TENSOR_SCALAR_MODE:
        raise UsageError(f"in {sel_mode.name}, {call.name} takes a sel_mask and no src1")

    def plan_for(call: Call, extent: Extent) -> Plan:
        return _by_register(sel_mode, AUTO_SYNC, call, dst, [src0, src1], extent)

    return _under_mask_register(call, plan_for, repeat_times, repeat_params)


@_unmasked(cpp=Cpp("typename T, typename U"))
def select_scalar_in_register(
    call: Call,
    dst: Local,
    sel_mask: LocalOfU,
    src0: Local,
    repeat_times: RepeatCount,
    repeat_params: BinaryRepeatParams,
) -> Plan:
    """Without a `src1` too, the compare register holds the scalar."""
    require_bits(call, sel_mask, "sel_mask")

    def plan_for(call: Call, extent: Extent) -> Plan:
        choice = _Choice(call, extent, dst, [src0], SELMODE.VSEL_TENSOR_SCALAR_MODE)

        def run(call: Call, dst: Pointer, sel_mask: Pointer, src0: Pointer) -> None:
            if op := choice.start(call):
                require_apart(call, choice.target, dst, choice.layouts[0], src0)
                scalar = call.core.extension(CompareRegister).first_element(call, dst.dtype)
                bits = load_bits(op, sel_mask, choice.numbers)
                choice.store(op, dst, bits, choice.layouts[0].load(op, src0), scalar)

        return run

    return _under_mask_register(call, plan_for, repeat_times, repeat_params)


def _select_in_c(
    call: Call, dst: UbPointer, src0: UbPointer, src1: UbPointer, extent: Extent
) -> Plan:
    """`src0` where a bit of the compare register is 1, and `src1` elsewhere."""
    return _by_register(SELMODE.VSEL_CMPMASK_SPR, NO_AUTO_SYNC, call, dst, [src0, src1], extent)


define_body_in_c("asc_select", _select_in_c, ["dst", "src0", "src1"], types=_FLOATS, cost=_COST)
