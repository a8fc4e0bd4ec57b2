"""Sum and Mean of each row, and ReduceXorSum."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.numerics.arithmetic import MUL
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import DATA_TYPE, optional
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalTensor
from hcclsim._device.isa.vector.execution import require_same_type, require_ub
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import (
    applied,
    computed,
    constant,
    control_of,
    converted,
    reduced,
    reshaped,
)
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    SizedOfU,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_FLOATS = Types("f16 f32")
_SUM_COST = cost_of(1)
_XOR_TYPES = Types("i16")
_XOR_COST = cost_of(8)


@dataclass
class SumParams:
    """SumParams: `outter` rows of `n` elements, each padded to `inner`."""

    outter: int = 1
    inner: int = 0
    n: int = 0

    _cpp = CppStruct(required=1)


@dataclass
class MeanParams:
    """MeanParams: `outter` rows of `n` elements, each padded to `inner`."""

    outter: int = 1
    inner: int = 0
    n: int = 0

    _cpp = CppStruct(required=1)


def sum_scratch(n: int, size: int) -> int:
    """Room for the sum of each repeat of one row."""
    return round_up(ceil_div(n * size, REPEAT_BYTES) * size, DATA_BLOCK)


def _read_rows(
    call: Call, dst: Pointer, src: Pointer, params: SumParams | MeanParams
) -> tuple[Work, Lanes] | None:
    """Check the arguments, start the call and read its rows. With no rows to add, return None."""
    for name, value in vars(params).items():
        integer(value, f"{call.name}'s {name}", 0, 2**32 - 1)
    rows, inner, n = params.outter, params.inner, params.n
    dtype = require_same_type(call, dst, src)
    require_ub(call, dst, src)
    _FLOATS.require(call, dtype)
    if not 1 <= n <= inner or inner * dtype.sizeof() % DATA_BLOCK:
        call.report(
            BAD_VECTOR_PARAMS,
            f"{call.name} is given n = {n} and inner = {inner}",
            hint="n is at least 1, and inner is n rounded up to a multiple of 32 bytes",
            severity="warning" if n and rows == 1 else None,  # One row has no use for inner.
        )
    if not (n and rows):
        return None
    work = Work(call, _SUM_COST, dtype, rows * inner)
    return work, work.read(src, n, rows, inner)


def _use_scratch(work: Work, given: LocalTensor | None, size: int) -> None:
    core = work.call.core
    if not size:
        return
    if on_950(core.chip):
        work.use_some_scratch(given)
    elif given is not None or core.extension(Allocator).opened:  # Else no UB is known to be free.
        work.use_scratch(given, ScratchSize.exactly(size))


def _partial_sums(n: int, dtype: DataType) -> int:
    """A row of one repeat is summed straight into dst."""
    return sum_scratch(n, dtype.sizeof()) if n * dtype.sizeof() > REPEAT_BYTES else 0


@high_level(
    "Sum",
    "sum",
    cpp=Cpp(
        "typename T, int32_t reduceDim = -1, bool is_reuse_source = false, "
        "bool isBasicBlock = false",
        first=("dst", "src", "shared_tmp_buffer"),
    ),
    kinds={"shared_tmp_buffer": SizedOfU},
    types=_FLOATS,
    cost=_SUM_COST,
)
def sum_rows(
    call: Call,
    dst: Local,
    src: Local,
    params: SumParams,
    shared_tmp_buffer: Scratch,
    *,
    is_reuse_source: bool = False,
) -> None:
    """The sum of each row."""
    if started := _read_rows(call, dst, src, params):
        work, source = started
        result = reduced(source, src.dtype, control=control_of(call))
        _use_scratch(work, shared_tmp_buffer, _partial_sums(params.n, src.dtype))
        work.write(dst, result)


@high_level(
    "Mean",
    cpp=Cpp(
        "typename T, typename acc_type = T, bool is_reuse_source = false, "
        "bool isBasicBlock = false, int32_t reduceDim = -1"
    ),
    types=_FLOATS,
    cost=_SUM_COST,
)
def mean(
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Scratch,
    params: MeanParams,
    *,
    acc_type: Annotated[DataType | None, replace(optional(DATA_TYPE), cpp="")] = None,
    is_reuse_source: bool = False,
) -> None:
    """The mean of each row. Halves are added as floats if `acc_type` says so."""
    dtype, wide = src.dtype, acc_type or src.dtype
    if wide not in (dtype, dtypes.float32):
        raise UsageError(f"Mean cannot add {dtype} as {wide}")
    if started := _read_rows(call, dst, src, params):
        work, source = started
        sums = reduced(converted(call, source, dtype, wide), wide, control=control_of(call))
        means = applied(call, MUL, wide, sums, constant(1 / params.n, wide))
        size = _partial_sums(params.n, dtype)
        if wide is not dtype:
            size = params.inner * wide.sizeof() + sum_scratch(params.n, wide.sizeof())
        _use_scratch(work, shared_tmp_buffer, min(size, mean_scratch(params.n, dtype, wide)))
        work.write(dst, converted(call, means, wide, dtype))


def mean_scratch(n: int, dtype: DataType, wide: DataType) -> int:
    """The vendor's figure, which has a byte for the sum of each repeat, not an element."""
    sums = round_up(ceil_div(n * wide.sizeof(), REPEAT_BYTES), DATA_BLOCK)
    one_row = round_up(n, DATA_BLOCK // dtype.sizeof()) * wide.sizeof()
    return sums if wide is dtype else sums + one_row


def xor_sum_scratch(count: int, is_reuse_source: bool) -> int:
    return (2 if is_reuse_source else 3) * max(2 * count, REPEAT_BYTES)


@high_level(
    "ReduceXorSum",
    cpp=Cpp("typename T, bool is_reuse_source = false"),
    types=_XOR_TYPES,
    cost=_XOR_COST,
)
def reduce_xor_sum(
    call: Call,
    dst: Local,
    src0: Local,
    src1: Local,
    shared_tmp_buffer: Scratch,
    count: int,
    *,
    is_reuse_source: bool = False,
) -> None:
    """The sum of `src0 ^ src1`, as one element. It saturates."""
    dtype = require_same_type(call, dst, src0, src1)
    _XOR_TYPES.require(call, dtype)
    constraints = Constraints(call)
    constraints.require(count > 0, f"calCount is {count}", "it must be at least 1")
    if constraints.are_broken:
        return
    work = Work(call, _XOR_COST, dtype, count)
    first, second = work.read(src0, count), work.read(src1, count)
    terms = computed((first.values ^ second.values).astype(np.float32), first, second)
    total = reduced(reshaped(terms, 1, count), dtypes.float32)
    for src in src0, src1:
        constraints.require_apart(dst, 1, src, count, "warning")
    if not on_950(call.core.chip):
        size = (2 if is_reuse_source else 3) * 2 * round_up(count, DATA_BLOCK)
        size = min(size, xor_sum_scratch(count, is_reuse_source))
        work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))
    if is_reuse_source:
        work.spoil_source(src0, count)
        work.spoil_source(src1, count)
    work.write(dst, converted(call, total, dtypes.float32, dtype))
