"""Interleave and DeInterleave, which only the 950 has."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import Array
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import locate, require_same_type, starter
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.isa.vector.scattered import require_disjoint
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import VectorCost, VectorRate
from hcclsim._engine.history import READ
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_TYPES = Types("", "int f16 bf16 f32")
_COST = VectorCost(VectorRate(2), is_documented=False)
_row = partial(ascendc, decodes=True, chips=on_950, vector_only=True, types=_TYPES, cost=_COST)


def _zipped(sources: Array) -> Array:
    return sources.T.reshape(2, -1)


def _unzipped(sources: Array) -> Array:
    return sources.reshape(-1, 2).T


@_row("Interleave")
def interleave(
    call: Call, dst0: Local, dst1: Local, src0: Local, src1: Local, count: Count
) -> Plan:
    """Elements of src0 and src1 by turns. The first `count` go to dst0, and the rest to dst1."""
    return _plan(call, _zipped, dst0, dst1, (src0, src1), count)


@_row("DeInterleave")
def de_interleave(
    call: Call, dst0: Local, dst1: Local, src0: Local, src1: Local, count: Count
) -> Plan:
    """The even elements of the sources go to dst0, and the odd ones to dst1."""
    return _plan(call, _unzipped, dst0, dst1, (src0, src1), count)


@_row("DeInterleave")
def de_interleave_one(call: Call, dst0: Local, dst1: Local, src: Local, src_count: Count) -> Plan:
    return _plan(call, _unzipped, dst0, dst1, (src,), src_count)


def _plan(
    call: Call,
    arrange: Callable[[Array], Array],
    dst0: Pointer,
    dst1: Pointer,
    sources: Sequence[Pointer],
    count: int,
) -> Plan:
    """`arrange` takes a row for each source, and gives one for each destination."""
    _TYPES.require(call, require_same_type(call, dst0, dst1, *sources))
    if count % 2:
        hint = "round it up, and leave room for one more element"
        call.report(BAD_VECTOR_PARAMS, f"{call.name}'s count is {count}, which is odd", hint)
        count -= 1
    source = locate(call, count, *sources, first=READ)[0]
    target = locate(call, count * len(sources) // 2, dst0, dst1)[0]
    start = starter(call, _COST, target)

    def run(call: Call, dst0: Pointer, dst1: Pointer, *sources: Pointer) -> None:
        if not (op := start(call)):
            return
        read = [source.load(op, each) for each in sources]
        values, tags = arrange(np.stack([each.values for each in read])), None
        if any(each.tags is not None for each in read):
            tags = arrange(np.stack([each.tags_or_zeros() for each in read]))
        require_disjoint(call, dst0, target.length, dst1=(dst1, target.length))
        for at, dst in enumerate((dst0, dst1)):
            for src in sources:
                require_disjoint(call, dst, target.length, source=(src, source.length))
            target.store(op, dst, Lanes(values[at], None if tags is None else tags[at]))

    return run
