"""What all vector instructions share: the layout of their operands, their issue, and overlaps."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import repeat
from operator import call as apply
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.vector.operands import (
    Dense,
    Element,
    Lanes,
    Layout,
    Spread,
    Stride,
    Strided,
)
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space, merged_tags, span
from hcclsim._device.timing.costs import REPEAT_BYTES, VectorCost
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import READ, WRITE, Mode
from hcclsim._rules import movement as rules
from hcclsim._rules.job import UNSUPPORTED

MAX_REPEATS = 255
# The compiler makes a vector call of AscendC wait for the earlier ones, but not one of the C API.
AUTO_SYNC, NO_AUTO_SYNC = True, False

Mask = int | tuple[int, ...]  # A number of active lanes, or words with a bit for each lane.


class Repeats(NamedTuple):
    """The mask, repeat and stride form. The other form is a plain count of elements."""

    mask: Mask
    times: int
    strides: tuple[Stride, ...]  # One for each operand, the destination first.


class Counted(NamedTuple):
    """What the form with repeats means in counter mode. The last repeat may be short."""

    elements: int
    strides: tuple[Stride, ...]
    times: int = 1  # Only Copy heeds it.


Extent = int | Repeats | Counted  # Which elements a call works on.
# A starter issues an instruction on the vector pipe. It gives None if there are no lanes to do.
Starter = Callable[[Call], Operation | None]


def in_range(call: Call, name: str, value: int, high: int, low: int = 0) -> int:
    """Check a field of an instruction, and give the value that the hardware would use."""
    if not low <= value <= high:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s {name} is {value}, outside {low} to {high}",
            hint="split the work into several calls, or give a count if the call takes one",
        )
    return max(value, 0) & high


def require_same_type(call: Call, *pointers: Pointer) -> DataType:
    dtype = pointers[0].dtype
    for other in pointers:
        if other.dtype is not dtype:
            raise UsageError(f"{call.name} mixes {dtype} and {other.dtype}; cast one of them first")
    return dtype


def require_ub(call: Call, *pointers: Pointer) -> None:
    for pointer in pointers:
        if pointer.space is not Space.UB:
            raise UsageError(f"{call.name} works on tensors in UB, not in {pointer.space.name}")


def require_count_form(call: Call, dtype: DataType, extent: Extent) -> None:
    """The 950's library takes types of 8 and 64 bits only with a count."""
    if dtype.bits in (8, 64) and not isinstance(extent, int):
        call.report(
            UNSUPPORTED,
            f"no chip supports {call.name} of {dtype} with a mask and repeats",
            hint="give a count",
        )


def locate(call: Call, extent: Extent, *pointers: Pointer, first: Mode = WRITE) -> list[Layout]:
    """The layout of each operand. A repeat has as many lanes as 256 bytes of the widest type.

    `first` says whether the first operand is written or read. The others are read.
    """
    require_ub(call, *pointers)
    widths = [pointer.dtype.bits for pointer in pointers]
    layouts: list[Layout]
    lanes = REPEAT_BYTES * 8 // max(widths)
    if not isinstance(extent, Repeats):
        count = extent if isinstance(extent, int) else extent.elements
        if count % 2 and 4 in widths:
            raise UsageError(f"{call.name} of a 4-bit type needs an even count, not {count}")
        if isinstance(extent, int) or _leaves_no_gaps(extent, widths, lanes):
            layouts = [Dense(pointer.dtype, count) for pointer in pointers]
        else:
            layouts = [
                Spread(pointer.dtype, count, lanes, stride)
                for pointer, stride in zip(pointers, extent.strides, strict=False)
            ]
    else:
        active = _active_lanes(call, extent.mask, lanes)
        if 4 in widths and (active[::2] != active[1::2]).any():
            raise UsageError(f"{call.name} of a 4-bit type needs a mask that keeps pairs together")
        layouts = [
            Strided(pointer.dtype, active, extent.times, stride)
            for pointer, stride in zip(pointers, extent.strides, strict=False)
        ]
    for pointer, layout in zip(pointers[1:], layouts[1:], strict=True):
        require_room(call, READ, pointer, layout.length)
    require_room(call, first, pointers[0], layouts[0].length)
    return layouts


def _leaves_no_gaps(extent: Counted, widths: Sequence[int], lanes: int) -> bool:
    return all(
        stride.block == 1
        and (extent.elements <= lanes or stride.repeat * DATA_BLOCK * 8 == lanes * bits)
        for stride, bits in zip(extent.strides, widths, strict=False)
    )


def require_room(call: Call, mode: Mode, pointer: Pointer, length: int) -> None:
    """Refuse an operand that no UB could hold, before anything of its size is allocated."""
    if length > pointer.memory.data.size:
        call.issue(PipeID.PIPE_V).check(mode, pointer, Box(pointer.offset, length))


def _active_lanes(call: Call, mask: Mask, lanes: int) -> Array:
    if not isinstance(mask, int):
        words = np.array([*mask, 0, 0, 0], "<u8")
        return np.unpackbits(words.view(np.uint8), bitorder="little")[:lanes].view(bool)
    if mask > lanes:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s mask is {mask}, but a repeat has only {lanes} lanes of its widest type",
            hint="a repeat covers 256 bytes; use more repeats for more elements",
        )
    return np.arange(lanes) < mask


def starter(call: Call, cost: VectorCost, layout: Layout, auto_sync: bool = True) -> Starter:
    """The starter of an instruction that takes as long as `cost` says for the lanes of `layout`.

    With `auto_sync`, the compiler makes it wait for earlier vector instructions.
    """
    chip, kernel_run = call.core.chip, call.core.kernel_run
    kernel_run.use("vector")
    if isinstance(layout, Dense):
        nbytes = layout.count * layout.dtype.bits // 8
    else:
        nbytes = layout.repeats * round_up(
            layout.active.size * layout.dtype.bits // 8, REPEAT_BYTES
        )
    time, in_order = cost.time(chip, layout.dtype, nbytes), auto_sync and kernel_run.auto_sync
    if all(layout.shape):
        return lambda call: call.issue(PipeID.PIPE_V, time, in_order)

    def start_empty(call: Call) -> None:
        call.issue(PipeID.PIPE_V, time, in_order)
        if not layout.shape[0] and chip._has.register_unit:
            call.report(
                rules.EMPTY_VECTOR_INSTRUCTION,
                f"{call.name} is given nothing to do, which the 950 does not promise to skip",
                hint="guard the call with `if count > 0:`",
            )

    return start_empty


def map_lanes(
    call: Call,
    cost: VectorCost,
    compute: Callable[..., Lanes],
    layouts: Sequence[Layout],
    auto_sync: bool = True,
    reads_dst: bool = False,
) -> Plan:
    """Compute each lane of dst from that lane of the sources.

    The plan takes dst, the sources and then any scalars. `compute` takes the call, a list with the
    lanes of the sources and then of dst if it is read, and the scalars.
    """
    target, *sources = layouts
    start = starter(call, cost, max(layouts, key=lambda each: each.dtype.bits), auto_sync)
    read = [*sources, target] if reads_dst else sources
    count, loads = len(sources), [each.load for each in read]
    stepped = _in_repeats(target)
    # With a repeat stride of 0, each repeat may read what the one before it wrote, as in a sum.
    may_accumulate = isinstance(stepped, Strided) and not stepped.pitch and stepped.repeats > 1

    def run(call: Call, dst: Pointer, *operands: Any) -> None:
        if not (op := start(call)):
            return
        pointers, scalars = (*operands[:count], dst), operands[count:]
        for layout, src in zip(read, pointers):  # noqa: B905 - dst is left over unless it is read
            require_apart(call, target, dst, layout, src)
        if may_accumulate and any(map(partial(_is_in_place, target, dst), read, pointers)):
            inputs = list(zip(read, pointers, strict=False))
            _repeat_by_repeat(op, lambda lanes: compute(call, lanes, *scalars), target, dst, inputs)
        else:
            lanes = [*map(apply, loads, repeat(op), pointers)]
            target.store(op, dst, compute(call, lanes, *scalars))

    return run


def on_values(function: Callable[..., Array]) -> Callable[..., Lanes]:
    """Make a `compute` of a function of the call, the sources' values and the scalars.

    A lane of the result is poison if that lane of any source is.
    """

    def compute(call: Call, sources: list[Lanes], *scalars: Any) -> Lanes:
        values = function(call, *(each.values for each in sources), *scalars)
        return Lanes(values, merged_tags(each.tags for each in sources))

    return compute


def _repeat_by_repeat(
    op: Operation,
    compute: Callable[[list[Lanes]], Lanes],
    target: Any,
    dst: Pointer,
    inputs: Sequence[tuple[Any, Pointer]],
) -> None:
    """Every repeat reads the lanes that the one before it wrote."""
    repeats = [(layout.each_repeat(), src) for layout, src in inputs]
    for written, _ in target.each_repeat():
        lanes = []
        for each_repeat, src in repeats:
            layout, offset = next(each_repeat)
            lanes.append(layout.load(op, src.shift(offset)))
        written.store(op, dst, compute(lanes))


def _in_repeats(layout: Layout) -> Layout:
    """For questions of overlap, a short last repeat counts as a whole one."""
    return layout.padded if isinstance(layout, Spread) else layout


def _is_in_place(target: Layout, dst: Pointer, source: Layout, src: Pointer) -> bool:
    return dst.offset == src.offset and _same_lanes(_in_repeats(target), _in_repeats(source))


def _same_lanes(target: Layout, source: Layout) -> bool:
    if target.dtype.bits != source.dtype.bits or isinstance(source, Element):
        return False
    if isinstance(target, Strided) and isinstance(source, Strided):
        return np.array_equal(target.offsets, source.offsets)
    return isinstance(target, Dense) and isinstance(source, Dense)


def require_apart(call: Call, target: Layout, dst: Pointer, source: Layout, src: Pointer) -> None:
    """Check operand overlap. It is allowed lane for lane, or if writes stay behind reads."""
    ahead = dst.offset - src.offset
    if -target.length < ahead < source.length and _is_harmful(target, source, ahead):
        end = min(dst.offset + target.length, src.offset + source.length)
        where = span(dst.memory, max(dst.offset, src.offset), end)
        call.report(
            rules.OPERANDS_OVERLAP,
            f"{call.name}'s dst overlaps a source in part, within {where}",
            hint="work exactly in place, or write to another buffer",
        )


@lru_cache(maxsize=1024)
def _is_harmful(target: Layout, source: Layout, ahead: int) -> bool:
    """Whether an overlap can change the result. `target` starts `ahead` bytes after `source`."""
    target, source = _in_repeats(target), _in_repeats(source)
    interleaves = isinstance(target, Strided) and 0 < target.pitch < target.reach
    if not ahead and not interleaves and _same_lanes(target, source):
        return False
    converts = target.dtype.bits != source.dtype.bits
    if isinstance(target, Strided) and isinstance(source, Strided):
        return _overtakes(target, source, ahead, converts)
    # A conversion is safe if its writes stay behind its reads, from start to end.
    return not (converts and ahead <= 0 and ahead + target.length <= source.length)


def _overtakes(target: Strided, source: Strided, ahead: int, converts: bool) -> bool:
    """Whether a byte is written for one lane, and read for another one at that time or later."""
    written, read = target.offsets + ahead, source.offsets
    repeats, lanes = target.shape
    addresses, first = np.unique(written, return_index=True)
    found = np.searchsorted(addresses, read.ravel()).clip(max=addresses.size - 1)
    shared = addresses[found] == read.ravel()
    # For each shared byte, these are the numbers of the lanes that write it and read it.
    writer = first[found[shared]] * (repeats * lanes) // written.size
    reader = np.flatnonzero(shared) * (repeats * lanes) // read.size
    same_repeat = (writer // lanes == reader // lanes) & (writer != reader)
    return bool((writer < reader).any() or (not converts and same_repeat.any()))
