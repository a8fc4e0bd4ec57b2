"""TopK: the largest or smallest elements of each row, with their indexes."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.tensors import Local, LocalTensor, tensor_kind
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.isa.vector.pointers import require_type
from hcclsim._device.isa.vector.sorting import GROUP, SCORE_TYPES
from hcclsim._device.library.high_level.operation import Scratch, ScratchSize, Work, high_level
from hcclsim._device.library.high_level.parameters import unused_tensor_kind
from hcclsim._device.library.high_level.sorting import (
    RADIX_TYPES,
    in_order,
    merge_sort_cost,
    ranking,
    require_separate,
)
from hcclsim._device.library.high_level.topk_tiling import (
    Selection,
    TopKAlgo,
    TopKConfig,
    TopKMode,
    TopkTiling,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._rules.movement import BAD_VECTOR_PARAMS

_MAX_INNER = 4096
_TEMPLATES = (
    "typename T, bool is_init_index = false, bool is_has_finish = false, "
    "bool is_reuse_src = false, TopKMode topk_mode = TopKMode::TOPK_NORMAL, "
    "const TopKConfig& config = defaultTopKConfig"
)


@dataclass
class TopKInfo:
    """TopKInfo: `outter` rows of `n` elements, each padded to `inner`, a multiple of 32."""

    outter: int = 1
    inner: int = 0
    n: int = 0

    _cpp = CppStruct(is_aggregate=True)


@high_level("TopK", cpp=Cpp(_TEMPLATES), types=SCORE_TYPES, cost=merge_sort_cost(1))
def topk(
    call: Call,
    dst_value: Local,
    dst_index: Annotated[Pointer, tensor_kind(LocalTensor, "int32_t")],
    src: Local,
    src_index: Annotated[Pointer | None, unused_tensor_kind("int32_t")],
    finish: Annotated[Pointer | None, unused_tensor_kind("bool")],
    shared_tmp_buffer: Scratch,
    k: int,
    tiling: TopkTiling,
    topk_info: TopKInfo,
    is_largest: bool = True,
    *,
    is_init_index: bool = False,
    is_has_finish: bool = False,
    is_reuse_src: bool = False,
    topk_mode: TopKMode = TopKMode.TOPK_NORMAL,
    config: TopKConfig = TopKConfig(),  # noqa: B008 - it is frozen
) -> None:
    """The k largest or smallest of each row, and their indexes, in rows padded to 32 bytes.

    In the small mode, the rows of results are not padded.
    """
    dtype, by_radix = require_same_type(call, dst_value, src), _is_by_radix(call, config)
    (RADIX_TYPES if by_radix else SCORE_TYPES).require(call, dtype)
    require_type(call, "dst_index", dst_index, dtypes.int32)
    rows, inner, n = topk_info.outter, topk_info.inner, topk_info.n
    is_largest = config.takes_largest(is_largest)
    selection = Selection(inner, rows, k, dtype.sizeof(), is_init_index, topk_mode, is_largest)
    if not _has_valid_shape(call, selection, n, by_radix) or not rows:
        return
    if by_radix:
        size = selection.radix_scratch_bytes(dtype, is_reuse_src, config.sorted)
    else:
        _require_matching(call, tiling, selection)
        size = selection.merge_scratch_bytes(call.core.chip, dtype.sizeof())
    work = Work(
        call, merge_sort_cost(1 if by_radix else inner // GROUP), dtypes.uint64, rows * inner
    )
    # A merge sort takes in the padding of each row, and a selection by radix does not.
    scores = work.read(src, n if by_radix else inner, rows, inner)
    src_index = _needed(call, "src_index", src_index, dtypes.int32) if is_init_index else None
    indexes = _indexes(work, src_index, selection)
    is_finished = _finished_rows(work, finish, selection, by_radix) if is_has_finish else None
    work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(size))

    order = ranking(scores.values, is_largest)[:, :k]
    order = order if config.sorted else np.sort(order)
    chosen = in_order(indexes, order, scores)
    if is_finished is not None:
        tags = None if chosen.tags is None else chosen.tags * ~is_finished
        chosen = Lanes(np.where(is_finished, np.int32(n), chosen.values), tags)
    value_pitch = selection.pitch(dtype.sizeof())
    index_pitch = selection.pitch(dtypes.int32.sizeof())
    require_separate(
        call,
        [(dst_value, rows * value_pitch), (dst_index, rows * index_pitch)],
        source=(src, rows * inner),
        indexes=src_index and (src_index, selection.at_once),
    )
    work.write(dst_value, in_order(scores, order, scores), value_pitch)
    work.write(dst_index, chosen, index_pitch)
    if is_reuse_src and on_950(call.core.chip) and (by_radix or dtype is dtypes.float32):
        work.spoil_source(src, rows * inner, "isReuseSrc")


def _is_by_radix(call: Call, config: TopKConfig) -> bool:
    if config.algo is TopKAlgo.RADIX_SELECT:
        call.require_chip(on_950, f"{call.name} with RADIX_SELECT")
        return True
    call.require_chip(lambda chip: config == TopKConfig(), "an order or sorted with MERGE_SORT")
    return False


def _has_valid_shape(call: Call, selection: Selection, n: int, by_radix: bool) -> bool:
    inner, k = selection.inner, selection.k
    if not 1 <= k <= n <= inner or selection.outter < 0:
        hint = "1 <= k <= n <= inner must hold"
    elif inner % GROUP:
        hint = f"pad each row to a multiple of {GROUP} elements, with values that sort last"
    elif selection.mode is TopKMode.TOPK_NSMALL and inner != GROUP:
        hint = f"the small mode takes only rows of {GROUP}; use TOPK_NORMAL"
    elif inner > _MAX_INNER and not by_radix:
        hint = f"a row has at most {_MAX_INNER} elements; select from parts, and then from those"
    else:
        return True
    shape = f"k = {k}, n = {n}, inner = {inner} and outter = {selection.outter}"
    call.report(BAD_VECTOR_PARAMS, f"{call.name} is given {shape}", hint)
    return False


def _require_matching(call: Call, tiling: TopkTiling, selection: Selection) -> None:
    """A tiling serves fewer rows than it was made for, and may have reserved more scratch."""
    made_for = replace(
        selection, outter=max(tiling.all_data_size // selection.inner, selection.outter)
    )
    for name, wanted in made_for.tiling_fields(call.core.chip).items():
        found = getattr(tiling, name)
        if found < wanted or (found > wanted and name != "tmp_local_size"):
            call.report(
                BAD_VECTOR_PARAMS,
                f"{call.name}'s tiling was not made for this call: its {name} is {found}, "
                f"not {wanted}",
                hint="give TopKTilingFunc the call's inner, outter, k, type, mode, isInitIndex "
                "and isLargest",
            )
            return


def _needed(call: Call, name: str, pointer: Pointer | None, dtype: dtypes.DataType) -> Pointer:
    if pointer is None:
        raise UsageError(f"{call.name}'s template arguments ask for {name}, but it has no memory")
    require_type(call, name, pointer, dtype)
    return pointer


def _indexes(work: Work, given: Pointer | None, selection: Selection) -> Lanes:
    """In the normal mode, all rows share one row of indexes."""
    inner = selection.inner
    if given is None:
        return Lanes(np.arange(inner, dtype=np.int32)[None])
    return work.read(given, inner, selection.at_once // inner, inner)


def _finished_rows(
    work: Work, finish: Pointer | None, selection: Selection, by_radix: bool
) -> Array:
    """A column of flags."""
    call = work.call
    is_allowed = selection.mode is TopKMode.TOPK_NORMAL and not by_radix
    call.require_chip(lambda chip: is_allowed, "isHasfinish in TopK's small mode or RADIX_SELECT")
    flags, tags = work.read(_needed(call, "finish", finish, dtypes.bool_), selection.outter)
    work.op.require_clean(Region(flags, tags), "say which rows are finished")
    return flags.view(np.uint8)[:, None].astype(bool)
