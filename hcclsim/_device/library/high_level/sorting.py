"""Sort, with Concat before it, MrgSort beside it and Extract after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.cpp_types import CppStruct, cpp_enum
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count, optional
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local, LocalTensor, tensor_kind
from hcclsim._device.isa.vector.execution import require_same_type, starter
from hcclsim._device.isa.vector.forms import REPEATS
from hcclsim._device.isa.vector.operands import Dense, Lanes
from hcclsim._device.isa.vector.pointers import Uint32s, array_kind, require_type
from hcclsim._device.isa.vector.results import QUEUES, Counts
from hcclsim._device.isa.vector.scattered import require_disjoint
from hcclsim._device.isa.vector.sorting import (
    GROUP,
    INDEX_BYTES,
    PAIR_BYTES,
    SCORE_TYPES,
    SORT_COST,
    MrgSort4Info,
    Queues,
    descending_keys,
    merge,
    read_pairs,
    require_read_first,
    require_scores,
    sorted_pairs,
)
from hcclsim._device.library.high_level.operation import (
    ScratchSize,
    Sized,
    Work,
    cost_of,
    sized_tensor,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, merged_tags
from hcclsim._device.timing.costs import VectorCost
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

RADIX_TYPES = Types("", "int f16 bf16 f32")
_INDEX_TYPES = dtypes.int32, dtypes.uint32, dtypes.int64, dtypes.uint64
_EXTRACT_COST = cost_of(4)
_RADIX_PASSES = 16
_BUCKET_BYTES = 512

_Repeats = Annotated[int, REPEATS]
_OptionalTensor = Annotated[LocalTensor | None, optional(sized_tensor())]
_OptionalLocal = Annotated[Pointer | None, optional(tensor_kind(LocalTensor))]


@ascendc("GetSortLen", "get_sort_len", cpp=Cpp("typename dtype", returns="uint32_t"))
@ascendc("GetSortOffset", "get_sort_offset", cpp=Cpp("typename dtype", returns="uint32_t"))
def elements_of_pairs(call: Call, count: Count, dtype: DataType) -> int:
    """How many elements of `dtype` that many pairs of a score and an index take."""
    SCORE_TYPES.require(call, dtype)
    return count * PAIR_BYTES // dtype.sizeof()


@ascendc("Concat", cpp=None, types=SCORE_TYPES)
def concat(
    call: Call, concat: _OptionalTensor, src: Sized, tmp: _OptionalTensor, repeat_time: int
) -> None:
    """Scores need no preparing on these chips, so `concat` only becomes another name for src."""
    SCORE_TYPES.require(call, src.dtype)
    if concat is not None:  # C++ makes the assignment itself.
        concat._pointer, concat._position, concat._size = src._pointer, src._position, src._size


def merge_sort_cost(groups: int) -> VectorCost:
    """For each pair: one round of Sort32, and those of MrgSort that join that many groups."""
    rounds = 1 + ceil_div(max(groups - 1, 0).bit_length(), 2)
    return cost_of(SORT_COST.rate.cycles * rounds)


@ascendc(
    "Sort",
    cpp=Cpp("typename T, bool is_full_sort"),
    vector_only=True,
    types=SCORE_TYPES,
    cost=merge_sort_cost(1),
)
def sort(
    call: Call,
    dst: Local,
    concat: Local,
    index: Uint32s,
    tmp: Annotated[
        LocalTensor | None, replace(optional(sized_tensor()), passed="hcclsim::or_nothing({})")
    ],
    repeat_time: _Repeats,
    *,
    is_full_sort: bool = False,
) -> None:
    """Sort scores downwards into pairs with their indexes: each 32, or all with `is_full_sort`."""
    dtype, count = require_scores(call, dst, concat), repeat_time * GROUP
    require_type(call, "index", index, dtypes.uint32)
    if is_full_sort and tmp is None:
        raise UsageError(f"a full {call.name} needs a tmp of 8 bytes for each score")
    if not count:
        return
    work = Work(call, merge_sort_cost(repeat_time if is_full_sort else 1), dtypes.uint64, count)
    require_read_first(call, dst, repeat_time, concat, index)
    # The sources have been read before tmp is used, so it may overlap them.
    runs, run_length = (1, count) if is_full_sort else (repeat_time, GROUP)
    pairs = read_pairs(work.op, concat, index, runs, run_length)
    if is_full_sort:
        work.use_scratch(tmp, ScratchSize.exactly(count * PAIR_BYTES))
    work.write(dst.cast(dtypes.uint8), Lanes(*sorted_pairs(pairs, dtype)))


@ascendc("MrgSort", cpp=None, vector_only=True, types=SCORE_TYPES, cost=SORT_COST)
def merge_lists(
    call: Call,
    dst: Local,
    sort_list: Queues,
    element_count_list: Annotated[Sequence[int], array_kind(QUEUES, "int", "")],
    sorted_num: Counts,
    valid_bit: int,
    repeat_time: int,
    *,
    is_exhausted_suspension: bool = False,
) -> None:
    """If it stops at an exhausted queue, `sorted_num` gets how many pairs it took from each."""
    info = MrgSort4Info(element_count_list, is_exhausted_suspension, valid_bit, repeat_time)
    taken = merge(call, dst, list(vars(sort_list).values()), info)
    if is_exhausted_suspension:
        sorted_num[:] = taken


@ascendc("Extract", vector_only=True, types=SCORE_TYPES, cost=_EXTRACT_COST)
def extract(
    call: Call, dst_value: Local, dst_index: Uint32s, sorted: Local, repeat_time: _Repeats
) -> None:
    """Each repeat splits 32 pairs into their scores and their indexes."""
    dtype, count = require_scores(call, dst_value, sorted), repeat_time * GROUP
    require_type(call, "dst_index", dst_index, dtypes.uint32)
    if not (op := starter(call, _EXTRACT_COST, Dense(dtypes.uint64, count))(call)):
        return
    length = count * dtype.sizeof()
    require_disjoint(call, dst_value, length, indexes=(dst_index, count * INDEX_BYTES))
    if on_a2_a3(call.core.chip):  # The scores are written before the indexes are read.
        require_disjoint(call, dst_value, length, source=(sorted, count * PAIR_BYTES))
    data, tags = op.read(sorted, PAIR_BYTES, count, PAIR_BYTES)
    for dst, part in (dst_value, slice(dtype.sizeof())), (dst_index, slice(-INDEX_BYTES, None)):
        part_tags = None if tags is None else tags[:, part].flatten()
        op.write(dst, Region(data[:, part].flatten(), part_tags))


@cpp_enum()
class SortType(IntEnum):
    RADIX_SORT = 0
    MERGE_SORT = 1


@dataclass(frozen=True)
class SortConfig:
    """SortConfig. Only the host's size function reads the two flags about indexes."""

    type: SortType = SortType.RADIX_SORT
    is_descend: bool = False
    has_src_index: bool = False
    has_dst_index: bool = False

    _cpp = CppStruct(is_aggregate=True)


def sort_scratch_bytes(
    count: int, value_size: int, index_size: int, is_reuse_source: bool, config: SortConfig
) -> int:
    """What the 950's Sort with a SortConfig needs."""
    if config.type is SortType.MERGE_SORT:
        return count * PAIR_BYTES
    makes_indexes = config.has_dst_index and not config.has_src_index
    if value_size == 1:  # One pass is enough, so nothing has a second copy.
        per_element = 5 if makes_indexes else 7
    else:
        per_element = 7 + (INDEX_BYTES if makes_indexes else 0)
        if not is_reuse_source:  # The sources are copied.
            per_element += value_size + (index_size if config.has_src_index else 0)
    return round_up(count, GROUP) * per_element + _BUCKET_BYTES


def ranking(scores: Array, is_descending: bool) -> Array:
    """The stable order of each row. NaN comes first either way, since scores are only negated."""
    if not is_descending:
        scores = ~scores if scores.dtype.kind in "iu" else -scores
    return np.argsort(descending_keys(scores), kind="stable")


def _radix_ranking(scores: Array, is_descending: bool) -> Array:
    """Floats are ordered by their bits, so -0 is below +0, and a NaN lies beyond its infinity."""
    if scores.dtype.kind not in "iu":
        bits = scores.view(f"i{scores.itemsize}")
        scores = np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)
    return ranking(scores, is_descending)


def in_order(lanes: Lanes, order: Array, scores: Lanes) -> Lanes:
    """Lanes taken from each row. A poisoned score could go anywhere, so it spoils its whole row."""
    values = np.take_along_axis(lanes.values, order, -1)
    own = None if lanes.tags is None else np.take_along_axis(lanes.tags, order, -1)
    by_row = None
    if scores.tags is not None:
        by_row = np.broadcast_to(scores.tags.max(-1, keepdims=True), order.shape)
    return Lanes(values, merged_tags([own, by_row]))


def require_separate(
    call: Call, targets: Sequence[tuple[Pointer, int]], **sources: tuple[Pointer, int] | None
) -> None:
    """Each operand comes with its number of elements, and a source may be missing."""
    given = {}
    for name, source in sources.items():
        if source:
            src, count = source
            given[name] = src, count * src.dtype.sizeof()
    for dst, count in targets:
        length = count * dst.dtype.sizeof()
        require_disjoint(call, dst, length, **given)
        given["other destination"] = dst, length


@ascendc(
    "Sort", cpp=None, chips=on_950, vector_only=True, types=RADIX_TYPES, cost=cost_of(_RADIX_PASSES)
)
def sort_with_config(
    call: Call,
    dst: Local,
    src: Local,
    cal_count: Count,
    *,
    dst_index: _OptionalLocal = None,
    src_index: _OptionalLocal = None,
    shared_tmp_buffer: _OptionalTensor = None,
    is_reuse_source: bool = False,
    config: SortConfig = SortConfig(),
) -> None:
    """On the 950, with a count, it sorts values of any type either way, and indexes with them."""
    dtype, is_merge = require_same_type(call, dst, src), config.type is SortType.MERGE_SORT
    (SCORE_TYPES if is_merge else RADIX_TYPES).require(call, dtype)
    index_type = _index_type(call, dst_index, src_index, is_merge)
    if is_merge and cal_count % GROUP:
        message = (
            f"{call.name}'s count is {cal_count}, but a merge sort takes a multiple of {GROUP}"
        )
        call.report(BAD_VECTOR_PARAMS, message, "pad the values with ones that sort last")
    if not cal_count:
        return
    if is_merge:
        work = Work(call, merge_sort_cost(cal_count // GROUP), dtypes.uint64, cal_count)
    else:
        work = Work(call, cost_of(_RADIX_PASSES * dtype.sizeof()), dtype, cal_count)
    values = work.read(src, cal_count)
    indexes = work.read(src_index, cal_count) if src_index else None
    config = replace(config, has_src_index=bool(src_index), has_dst_index=bool(dst_index))
    size = sort_scratch_bytes(
        cal_count, dtype.sizeof(), index_type.sizeof(), is_reuse_source, config
    )
    work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))
    order = (ranking if is_merge else _radix_ranking)(values.values, config.is_descend)
    results = [(dst, in_order(values, order, values))]
    if dst_index:
        indexes = indexes or Lanes(np.arange(cal_count, dtype=index_type.numpy))
        results.append((dst_index, in_order(indexes, order, values)))
    targets = [(pointer, cal_count) for pointer, _ in results]
    require_separate(
        call, targets, source=(src, cal_count), indexes=src_index and (src_index, cal_count)
    )
    if is_merge:
        hint = (
            "a merge sort works in 8 bytes of dst for each element, and only the first are values"
        )
        work.spoil(dst, cal_count * PAIR_BYTES, "the rest of its dst", hint)
    if is_reuse_source:
        work.spoil_source(src, cal_count)
        if src_index:
            work.spoil_source(src_index, cal_count)
    for pointer, lanes in results:
        work.write(pointer, lanes)


def _index_type(call: Call, dst: Pointer | None, src: Pointer | None, is_merge: bool) -> DataType:
    if dst is None:
        if src is not None:
            raise UsageError(f"{call.name} is given src_index, so it needs dst_index too")
        return dtypes.uint32
    dtype = require_same_type(call, dst, src or dst)
    allowed = _INDEX_TYPES if src and not is_merge else (dtypes.uint32,)
    call.require_chip(
        lambda chip: dtype in allowed, f"this form of {call.name} with indexes of {dtype}"
    )
    return dtype
