"""Sort32 and MrgSort, which work on pairs of a score and an index.

A pair takes 8 bytes: the score comes first, and the index is in the last four.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import Array, Bytes, DataType
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.kinds import struct
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalTensor, pointer_of
from hcclsim._device.isa.vector.execution import (
    AUTO_SYNC,
    MAX_REPEATS,
    NO_AUTO_SYNC,
    in_range,
    require_same_type,
    require_ub,
    starter,
)
from hcclsim._device.isa.vector.forms import RepeatCount
from hcclsim._device.isa.vector.operands import Dense
from hcclsim._device.isa.vector.pointers import (
    UbPointer,
    Uint32Pointer,
    Uint32s,
    pointer_array,
    require_type,
)
from hcclsim._device.isa.vector.results import QUEUES, Result, ResultRegister, leave_result
from hcclsim._device.isa.vector.scattered import report_overwritten, require_disjoint, tags_or_zeros
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._device.timing.costs import VectorCost, VectorRate
from hcclsim._rules.movement import BAD_VECTOR_PARAMS
from hcclsim._rules.rearranging import UNSORTED_QUEUE

GROUP = 32  # A repeat of Sort32 sorts this many scores.
PAIR_BYTES, INDEX_BYTES = 8, 4
SCORE_TYPES = Types("f16 f32")
SORT_COST = VectorCost(VectorRate(16))  # That is two pairs a cycle.
_MAX_QUEUE = 4095
_VALID_BITS = 0b11, 0b111, 0b1111
_BEYOND_FLOATS = 1e300


def descending_keys(scores: Array) -> Array:
    """Keys that ascend as the scores descend. NaN comes before all else, and the zeros tie."""
    if scores.dtype.kind in "iu":
        return ~scores
    keys: Array = np.clip(-scores.astype(np.float64), -_BEYOND_FLOATS, _BEYOND_FLOATS)
    keys[np.isnan(keys)] = -np.inf
    return keys


def _scores(pairs: Bytes, dtype: DataType) -> Array:
    return pairs.view(dtype.numpy)[..., 0]


def read_pairs(op: Operation, scores: Pointer, indexes: Pointer, rows: int, count: int) -> Region:
    """Pairs made of two tensors, in `rows` of `count`. The two bytes after a half are zeros."""
    data, tags = np.zeros((2, rows, count, PAIR_BYTES), np.uint8)
    for pointer, start in ((scores, 0), (indexes, PAIR_BYTES - INDEX_BYTES)):
        size = pointer.dtype.sizeof()
        value = op.read(pointer, rows * count * size)
        data[..., start : start + size] = value.data.reshape(rows, count, size)
        if value.poison is not None:
            tags[..., start : start + size] = value.poison.reshape(rows, count, size)
    return Region(data, tags)


def sorted_pairs(pairs: Region, dtype: DataType) -> Region:
    """Each row in descending order. Equal scores keep their order."""
    order = np.argsort(descending_keys(_scores(pairs.data, dtype)), kind="stable")
    return _reordered(pairs, order, dtype)


def _reordered(pairs: Region, order: Array, dtype: DataType) -> Region:
    """The bytes of the result. A poisoned score could go anywhere, so it spoils its whole row."""

    def take(rows: Bytes) -> Bytes:
        return np.take_along_axis(rows.view(np.uint64)[..., 0], order, 1).view(np.uint8)

    data, tags = pairs
    if tags is None or not tags.any():
        return Region(take(data).ravel())
    by_row = tags[..., : dtype.sizeof()].max((1, 2))
    return Region(take(data).ravel(), np.maximum(take(tags), by_row[:, None]).ravel())


def require_scores(call: Call, *pointers: Pointer) -> DataType:
    dtype = require_same_type(call, *pointers)
    require_ub(call, *pointers)
    SCORE_TYPES.require(call, dtype)
    return dtype


_options: dict[str, Any] = {"vector_only": True, "types": SCORE_TYPES, "cost": SORT_COST}


@ascendc("Sort32", "sort32", AUTO_SYNC, decodes=True, **_options)
@c_api(
    "asc_bitsort",
    NO_AUTO_SYNC,
    sync=True,
    decodes=True,
    kinds={"dst": UbPointer, "src0": UbPointer, "src1": Uint32Pointer},
    **_options,
)
def sort_groups(
    auto_sync: bool,
    call: Call,
    dst: Local,
    src0: Local,
    src1: Uint32s,
    repeat_time: RepeatCount,
) -> Plan:
    """Each repeat sorts 32 scores of src0 downwards, and pairs them with their indexes in src1."""
    dtype, count = require_scores(call, dst, src0), repeat_time * GROUP
    require_type(call, "src1", src1, dtypes.uint32)
    start = starter(call, SORT_COST, Dense(dtypes.uint64, count), auto_sync)

    def run(call: Call, dst: Pointer, src0: Pointer, src1: Pointer) -> None:
        if op := start(call):
            require_read_first(call, dst, repeat_time, src0, src1)
            op.write(dst, sorted_pairs(read_pairs(op, src0, src1, repeat_time, GROUP), dtype))

    return run


def require_read_first(call: Call, dst: Pointer, repeats: int, *sources: Pointer) -> None:
    """Pairs are longer than their parts, so a repeat's may cover those that later ones read."""
    for src in sources:
        step = GROUP * src.dtype.sizeof()
        written = np.arange(1, repeats) * GROUP * PAIR_BYTES + dst.offset
        read = np.arange(1, repeats) * step + src.offset
        if (is_lost := (read < written) & (read + step > dst.offset)).any():
            report_overwritten(call, dst, max(int(read[is_lost][0]), dst.offset))


@dataclass
class MrgSortSrcList:
    """MrgSortSrcList<T>: the queues to merge. Those that are not valid may be left out."""

    src1: LocalTensor | None = None
    src2: LocalTensor | None = None
    src3: LocalTensor | None = None
    src4: LocalTensor | None = None

    _cpp = CppStruct(is_written_by_hand=True)


@dataclass
class MrgSort4Info:
    """MrgSort4Info. Lengths count pairs, and `valid_bit` is 0b11, 0b111 or 0b1111."""

    element_lengths: Sequence[int] = (0,) * QUEUES
    if_exhausted_suspension: bool = False
    valid_bit: int = 0
    repeat_times: int = 1

    _cpp = CppStruct(is_written_by_hand=True)


Queues = Annotated[
    MrgSortSrcList,
    replace(
        struct(MrgSortSrcList),
        cpp="const MrgSortSrcList<T>&",
        passed=f'hcclsim::made_of("MrgSortSrcList", {QUEUES})'
        + "".join(f", hcclsim::or_nothing({{}}.src{at + 1})" for at in range(QUEUES)),
    ),
]
_Info = Annotated[
    MrgSort4Info,
    replace(
        struct(MrgSort4Info),
        passed=f'hcclsim::made_of("MrgSort4Info", 4), hcclsim::list_of({QUEUES})'
        + "".join(f", {{}}.elementLengths[{at}]" for at in range(QUEUES))
        + ", {}.ifExhaustedSuspension, {}.validBit, {}.repeatTimes",
    ),
]


@ascendc("MrgSort", **_options)
def mrg_sort(call: Call, dst: Local, src: Queues, params: _Info) -> None:
    """Merge two to four queues of pairs, each in descending order of score, into one."""
    merge(call, dst, list(vars(src).values()), params)


@c_api("asc_mrgsort4", sync=True, **_options)
def merge_in_c(
    call: Call,
    dst: UbPointer,
    src: Annotated[Sequence[object], pointer_array(QUEUES)],
    repeat: int,
    element_length_0: int,
    element_length_1: int,
    element_length_2: int,
    element_length_3: int,
    if_exhausted_suspension: bool,
    valid_bit: int,
) -> None:
    """Merge two to four queues of pairs, each in descending order of score, into one."""
    lengths = element_length_0, element_length_1, element_length_2, element_length_3
    info = MrgSort4Info(lengths, if_exhausted_suspension, valid_bit, repeat)
    merge(call, dst, src, info, auto_sync=False)


def merge(
    call: Call, dst: Pointer, tensors: Sequence[object], info: MrgSort4Info, auto_sync: bool = True
) -> list[int]:
    """Merge the queues. If it stops at an exhausted one, give how many pairs each has lost."""
    queues, lengths = _valid_queues(call, tensors, info)
    dtype, repeats = require_scores(call, dst, *queues), _repeats(call, queues, lengths, info)
    total, taken = sum(lengths), [0] * QUEUES
    layout = Dense(dtypes.uint64, repeats * total)
    if not (op := starter(call, SORT_COST, layout, auto_sync)(call)):
        leave_result(call, ResultRegister.MERGED, None)
        return taken
    parts = [
        op.read(queue, length * PAIR_BYTES, repeats, total * PAIR_BYTES, align=PAIR_BYTES)
        for queue, length in zip(queues, lengths, strict=True)
    ]
    shape = repeats, total, PAIR_BYTES
    data = np.hstack([part.data for part in parts]).reshape(shape)
    tags = np.hstack([tags_or_zeros(part) for part in parts]).reshape(shape)
    spoilt = tags[..., : dtype.sizeof()]
    order = _merged_order(call, _scores(data, dtype), lengths, is_clean=not spoilt.any())
    result = None
    if info.if_exhausted_suspension:
        op.require_clean(Region(spoilt, spoilt), "decide where a merge stops")
        order, taken = _until_exhausted(order, lengths)
        result = Result(op, dtype, lambda: taken)
    leave_result(call, ResultRegister.MERGED, result)
    sources = {
        f"queue {at + 1}": (queue, (length + (repeats - 1) * total) * PAIR_BYTES)
        for at, (queue, length) in enumerate(zip(queues, lengths, strict=True))
    }
    require_disjoint(call, dst, order.size * PAIR_BYTES, **sources)
    op.write(dst, _reordered(Region(data, tags), order, dtype))
    return taken


def _valid_queues(
    call: Call, tensors: Sequence[object], info: MrgSort4Info
) -> tuple[list[Pointer], list[int]]:
    valid_bit = integer(info.valid_bit, f"{call.name}'s valid_bit")
    if valid_bit not in _VALID_BITS:
        raise UsageError(
            f"{call.name}'s valid_bit is {valid_bit:#b}; give 0b11, 0b111 or 0b1111 for two, three "
            "or four queues"
        )
    if not hasattr(info.element_lengths, "__len__") or len(info.element_lengths) != QUEUES:
        raise UsageError(f"{call.name} needs a list of {QUEUES} lengths, even for fewer queues")
    queues, lengths = [], []
    for at in range(valid_bit.bit_length()):
        name = f"length of queue {at + 1}"
        length = integer(info.element_lengths[at], f"{call.name}'s {name}")
        lengths.append(in_range(call, name, length, _MAX_QUEUE))
        queues.append(pointer_of(tensors[at], f"{call.name}'s queue {at + 1}", LocalTensor))
    return queues, lengths


def _repeats(call: Call, queues: list[Pointer], lengths: list[int], info: MrgSort4Info) -> int:
    given = integer(info.repeat_times, f"{call.name}'s repeat_times")
    repeats = in_range(call, "repeat_times", given, MAX_REPEATS)
    starts = [queue.offset - queues[0].offset for queue in queues]
    is_even = lengths == [lengths[0]] * QUEUES
    is_packed = is_even and starts == [at * lengths[0] * PAIR_BYTES for at in range(QUEUES)]
    if repeats <= 1 or (is_packed and not info.if_exhausted_suspension):
        return repeats
    call.report(
        BAD_VECTOR_PARAMS,
        f"{call.name}'s {repeats} repeats take effect only with four queues of one length that lie "
        "end to end, and with no stop at an exhausted queue",
        hint="merge each set of queues with a call of its own",
    )
    return 1


def _merged_order(call: Call, scores: Array, lengths: list[int], is_clean: bool) -> Array:
    """The order in which the pairs leave their queues, even if a queue is not sorted.

    A pair cannot pass those before it in its queue, so it sorts by the lowest score so far.
    """
    queues = np.split(descending_keys(scores), np.cumsum(lengths[:-1]), 1)
    held_up = [np.maximum.accumulate(keys, 1) for keys in queues]
    for at, (keys, ordered) in enumerate(zip(queues, held_up, strict=True)):
        if is_clean and not np.array_equal(keys, ordered):
            pair = int(np.argwhere(keys != ordered)[0, 1])
            call.report(
                UNSORTED_QUEUE,
                f"pair {pair} of {call.name}'s queue {at + 1} has a higher score than pair "
                f"{pair - 1}",
                hint="sort each queue first, and check its start and length: a pair takes 8 bytes",
            )
    return np.argsort(np.hstack(held_up), kind="stable")


def _until_exhausted(order: Array, lengths: list[int]) -> tuple[Array, list[int]]:
    """The part of a merge up to the first pair that is the last of its queue, and its counts."""
    ends = np.cumsum(lengths)
    count = int(np.isin(order[0], ends - 1).argmax()) + 1 if all(lengths) else 0
    taken = np.bincount(np.searchsorted(ends, order[0, :count], "right"), minlength=QUEUES)
    return order[:, :count], taken.tolist()
