"""Compare makes one bit for each element, in UB or in the compare register."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.enums import CMPMODE
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Form, Plan, does_nothing
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.kinds import Parameter, struct
from hcclsim._device.isa.table.rows import summary_of
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.isa.vector.compare_register import CompareRegister
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    NO_AUTO_SYNC,
    Counted,
    Extent,
    Mask,
    Repeats,
    locate,
    require_count_form,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import (
    BINARY,
    SET_MASK,
    UNARY,
    Stepping,
    count_form,
    define_body_in_c,
    masked_form,
    vector,
    vector_row,
)
from hcclsim._device.isa.vector.mask import Masking, Planner, plan_with_mask
from hcclsim._device.isa.vector.operands import (
    Dense,
    Element,
    Lanes,
    Layout,
    Stride,
    spread_tags,
    store_bits,
)
from hcclsim._device.isa.vector.pointers import UbPointer, UbPointerOfU
from hcclsim._device.isa.vector.repeat_params import BinaryRepeatParams, strides
from hcclsim._device.isa.vector.scalar_operands import (
    CONFIG,
    DEFAULT_BINARY_CONFIG,
    TWO_RESERVED,
    Config,
    FlexibleLocalOfU,
    Source,
    flexible_forms,
    split,
)
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, merged_tags
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._engine.history import READ
from hcclsim._rules import movement as rules

Relation = Callable[[Array, Array], Array]

_RELATIONS: dict[CMPMODE, Relation] = {
    CMPMODE.LT: np.less,
    CMPMODE.GT: np.greater,
    CMPMODE.EQ: np.equal,
    CMPMODE.LE: np.less_equal,
    CMPMODE.GE: np.greater_equal,
    CMPMODE.NE: np.not_equal,
}
_MIRRORED = {CMPMODE.LT: CMPMODE.GT, CMPMODE.LE: CMPMODE.GE}
_MIRRORED |= {second: first for first, second in _MIRRORED.items()}
_TYPES = Types("f16 f32", "int bf16 f64")
_FLOATS = Types("f16 f32")
_MASK_TYPES = (dtypes.int8, dtypes.uint8, dtypes.uint16, dtypes.uint32, dtypes.uint64)
_COST = VectorCost()


def _relation(call: Call, mode: CMPMODE) -> Relation:
    if mode is CMPMODE.NE and not call.core.chip._has.ieee_special_values:
        return lambda a, b: (a < b) | (a > b)  # NaN is neither equal nor unequal.
    return _RELATIONS[mode]


def _plan_with_mask(
    call: Call,
    plan_for: Planner,
    mask: Mask,
    times: int,
    steps: tuple[Stride, ...],
    is_set_mask: bool = True,
) -> Plan:
    """Into UB, the A2 and A3 compare whole repeats, and leave the mask register alone."""
    if call.core.chip._has.register_unit:
        return plan_with_mask(call, plan_for, mask, times, steps, is_set_mask)
    return plan_for(call, Repeats(mask if is_set_mask else 0, times, steps))


_INTO_UB = Masking(lambda call, plan_for, count, *_: plan_for(call, count), _plan_with_mask)
_row = partial(
    vector, typenames="typename T, typename U", masking=_INTO_UB, types=_TYPES, cost=_COST
)


@_row("Compare", "compare", BINARY)
def compare(
    call: Call, dst: LocalOfU, src0: Local, src1: Local, cmp_mode: CMPMODE, extent: Extent
) -> Plan:
    """One bit for each element, lowest first. It takes whole groups of 256 bytes."""
    return _plan(call, dst, [src0, src1], cmp_mode, extent)


@_row("Compares", "compares", UNARY)
@_row("CompareScalar", "compare_scalar", UNARY)
def compare_scalar(
    call: Call, dst: LocalOfU, src0: Local, src1_scalar: float, cmp_mode: CMPMODE, extent: Extent
) -> Plan:
    """As Compare, against one value."""
    return _plan(call, dst, [src0], cmp_mode, extent)


def compare_flexibly(
    call: Call,
    dst: FlexibleLocalOfU,
    src0: Source,
    src1: Source,
    cmp_mode: CMPMODE,
    extent: Extent,
    *,
    config: Config = DEFAULT_BINARY_CONFIG,
) -> Plan:
    """On the 950, that value may come first, or from a tensor."""
    sides = split(call, src0, src1, config)
    mode = _MIRRORED.get(cmp_mode, cmp_mode) if sides.is_scalar_first else cmp_mode
    return sides.in_call_order(_plan(call, dst, [sides.vector], mode, extent))


def _flexible_forms() -> Iterator[Form]:
    templates = f"{TWO_RESERVED}, {SET_MASK}, {CONFIG}"
    for form in flexible_forms(compare_flexibly, types=_TYPES, cost=_COST):
        yield count_form(form, templates, _INTO_UB)
        yield masked_form(form, UNARY, templates, _INTO_UB)


for _names in ("Compares", "compares"), ("CompareScalar", "compare_scalar"):
    define(Api.ASCEND_C, *_names, summary_of(compare_flexibly), _flexible_forms)


def _plan(
    call: Call,
    dst: Pointer,
    vectors: list[Pointer],
    mode: CMPMODE,
    extent: Extent,
    auto_sync: bool = True,
) -> Plan:
    """With one vector, the plan's last operand is a scalar: a number, or a tensor's element."""
    dtype = require_same_type(call, *vectors)
    require_bits(call, dst, "dst")
    _require_type(call, dtype, mode, has_scalar=len(vectors) == 1)
    require_count_form(call, dtype, extent)
    lanes = REPEAT_BYTES // dtype.sizeof()
    if not isinstance(extent, int):
        extent = extent._replace(strides=extent.strides[1:])  # The bits are always packed.
        if isinstance(extent, Repeats) and not call.core.chip._has.register_unit:
            extent = _without_mask(call, extent, vectors[0], lanes)
    elif dropped := extent % lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name} takes only whole groups of {REPEAT_BYTES} bytes, and skips the last "
            f"{dropped} of its {extent} {dtype} elements",
            hint=f"round the count up to a multiple of {lanes}, and the buffers with it",
        )
        extent -= dropped
        if not extent:
            return does_nothing
    layouts = locate(call, extent, *vectors, first=READ)
    start, holds = starter(call, _COST, layouts[0], auto_sync), _relation(call, mode)
    is_whole = isinstance(extent, int)

    def run(call: Call, dst: Pointer, src0: Pointer, src1: Source) -> None:
        if op := start(call):
            a, b = load_pair(op, layouts, src0, src1)
            values, tags = holds(a.values, b.values), merged_tags([a.tags, b.tags])
            bits = Lanes(values) if tags is None else spread_tags(values, tags)
            store_bits(op, dst, bits if is_whole else _in_place(bits, layouts[0], lanes))

    return run


def _require_type(call: Call, dtype: DataType, mode: CMPMODE, has_scalar: bool) -> None:
    what = f"{call.name} of {dtype} with {mode.name}"
    if dtype is dtypes.int32:
        call.require_chip(lambda chip: mode is CMPMODE.EQ or chip._has.register_unit, what)
        return
    _TYPES.require(call, dtype)
    if dtype is dtypes.float64 and has_scalar:
        call.require_chip(lambda chip: mode is CMPMODE.EQ, what)


def _without_mask(call: Call, extent: Repeats, src: Pointer, lanes: int) -> Repeats:
    """The A2 and A3 reserve the argument, so a mask with no lanes is only a placeholder."""
    if 0 < (asked := locate(call, extent, src, first=READ)[0].shape[1]) < lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s mask has {asked} lanes, but the {call.core.chip.name} ignores it and "
            f"compares all {lanes}",
            hint="pass a full mask, and ignore the bits of the other lanes",
            severity="warning",
        )
    return extent._replace(mask=lanes)


def _in_place(bits: Lanes, layout: Layout, lanes: int) -> Lanes:
    """Each repeat stores a bit for every lane, which is 0 if the lane is not active."""

    def spread(compact: Array) -> Array:
        if isinstance(layout, Dense):
            return np.pad(compact, (0, round_up(layout.count, lanes) - layout.count))
        whole = np.zeros((layout.repeats, lanes), compact.dtype)
        whole[:, layout.active] = compact
        return whole

    return Lanes(spread(bits.values), None if bits.tags is None else spread(bits.tags))


_ONE_REPEAT = Stepping(
    (Parameter("repeat_params", struct(BinaryRepeatParams)),),
    lambda call, params: (1, strides(call, params)),
)


@vector_row(
    "Compare",
    "compare",
    lambda form: [masked_form(form, _ONE_REPEAT, f"typename T, {SET_MASK}")],
    AUTO_SYNC,
    types=_FLOATS,
    cost=_COST,
)
def compare_into_register(
    auto_sync: bool, call: Call, src0: Local, src1: Local, cmp_mode: CMPMODE, extent: Extent
) -> Plan:
    """Without a dst, it compares one repeat into the compare register."""
    dtype = require_same_type(call, src0, src1)
    _FLOATS.require(call, dtype)
    assert not isinstance(extent, int)
    lanes = REPEAT_BYTES // dtype.sizeof()
    mask = min(extent.elements, lanes) if isinstance(extent, Counted) else extent.mask
    layouts = locate(call, Repeats(mask, 1, extent.strides[1:]), src0, src1, first=READ)
    first = layouts[0]
    start, holds = starter(call, _COST, first, auto_sync), _relation(call, cmp_mode)
    assert not isinstance(first, Dense)
    numbers = np.flatnonzero(first.active)[None]

    def run(call: Call, src0: Pointer, src1: Pointer) -> None:
        if op := start(call):
            a, b = load_pair(op, layouts, src0, src1)
            bits = Lanes(holds(a.values, b.values), merged_tags([a.tags, b.tags]))
            call.core.extension(CompareRegister).write(numbers, bits)

    return run


def load_pair(
    op: Operation, layouts: list[Layout], src0: Pointer, src1: Source
) -> tuple[Lanes, Lanes]:
    """Load both sources. With only one layout, `src1` is a number or a tensor's first element."""
    first = layouts[0].load(op, src0)
    if not isinstance(src1, Pointer):
        return first, Lanes(dtypes.scalar(src1, src0.dtype, f"{op.name}'s scalar"))
    return first, (layouts[1] if len(layouts) == 2 else Element(src1.dtype)).load(op, src1)


def require_bits(call: Call, tensor: Pointer, name: str) -> None:
    require_ub(call, tensor)
    if tensor.dtype not in _MASK_TYPES:
        raise UsageError(f"{call.name}'s {name} holds bits: make it uint8, not {tensor.dtype}")


def _compare_in_c(
    mode: CMPMODE, call: Call, dst: UbPointerOfU, src0: UbPointer, src1: UbPointer, extent: Extent
) -> Plan:
    """One bit for each element of whole repeats."""
    return _plan(call, dst, [src0, src1], mode, extent, auto_sync=False)


def _compare_scalar_in_c(
    mode: CMPMODE, call: Call, dst: UbPointerOfU, src: UbPointer, value: float, extent: Extent
) -> Plan:
    """One bit for each element of whole repeats."""
    return _plan(call, dst, [src], mode, extent, auto_sync=False)


def _compare_into_register_in_c(
    mode: CMPMODE, call: Call, src0: UbPointer, src1: UbPointer, extent: Extent
) -> Plan:
    """Without a dst, one repeat goes into the compare register."""
    return compare_into_register(NO_AUTO_SYNC, call, src0, src1, mode, extent)


for _mode in _RELATIONS:
    _name, _pointers = f"asc_{_mode.name.lower()}", ["dst", "src0", "src1"]
    _define = partial(define_body_in_c, has_count=False, types=_FLOATS, cost=_COST)
    _define(_name, _compare_in_c, _pointers, _mode, masking=_INTO_UB)
    _define(_name, _compare_into_register_in_c, _pointers, _mode)
    _define(f"{_name}_scalar", _compare_scalar_in_c, ["dst", "src"], _mode, masking=_INTO_UB)
