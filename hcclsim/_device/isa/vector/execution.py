"""What all instructions share: their two forms, type checks, overlap checks and issue."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.vector.operands import Dense, Lanes, Stride, Strided
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Space, span
from hcclsim._device.timing import costs
from hcclsim._rules import movement as rules

REPEAT_BYTES = 256
MAX_REPEATS = 255

_TYPE_GROUPS = {
    "int": "int8 int16 int32 int64 uint8 uint16 uint32 uint64",
    "int16+": "int16 int32 int64 uint16 uint32 uint64",
    "b64": "int64 uint64",
    "h": "float16",
    "bf": "bfloat16",
    "f": "float32",
}


def type_list(names: str) -> list[DataType]:
    """The types that a table's cell names."""
    words = " ".join(_TYPE_GROUPS.get(word, word) for word in names.split())
    return [getattr(dtypes, name) for name in words.split()]


class Types:
    """The element types that every chip accepts, and those that the 950 adds."""

    def __init__(self, everywhere: str, on_950: str = "") -> None:
        self._everywhere = frozenset(type_list(everywhere))
        self._on_950 = self._everywhere.union(type_list(on_950))

    def require(self, call: Call, dtype: DataType) -> None:
        if dtype not in self._everywhere:
            feature = f"{call.name} of {dtype}"
            call.require_chip(lambda chip: chip._is_950 and dtype in self._on_950, feature)


class Repeats(NamedTuple):
    """The mask, repeat and stride form. The other form is a plain count of elements."""

    mask: int | tuple[int, ...]  # how many lanes are active, or 64 lanes' flags in each word
    times: int
    strides: tuple[Stride, ...]  # by operand, the destination first


Extent = int | Repeats
Operand = Dense | Strided


def in_range(call: Call, name: str, value: int, high: int, low: int = 0) -> int:
    """A field of the instruction, as the hardware would take it."""
    if not low <= value <= high:
        call.report(
            rules.BAD_VECTOR_PARAMS,
            f"{call.name}'s {name} is {value}, outside {low} to {high}",
            hint="split the work into several calls, or give a count in place of mask and repeats",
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


def locate(call: Call, extent: Extent, *pointers: Pointer) -> list[Operand]:
    """The lanes of each operand. A repeat has as many as 256 bytes hold of the widest type."""
    require_ub(call, *pointers)
    widths = [pointer.dtype.bits for pointer in pointers]
    if isinstance(extent, int):
        if extent % 2 and 4 in widths:
            raise UsageError(f"{call.name} of a 4-bit type needs an even count, not {extent}")
        return [Dense(pointer, extent) for pointer in pointers]
    active = _active_lanes(call, extent.mask, REPEAT_BYTES * 8 // max(widths))
    if 4 in widths and (active[::2] != active[1::2]).any():
        raise UsageError(f"{call.name} of a 4-bit type needs a mask that keeps pairs together")
    return [
        Strided(pointer, active, extent.times, stride)
        for pointer, stride in zip(pointers, extent.strides, strict=False)
    ]


def _active_lanes(call: Call, mask: int | tuple[int, ...], lanes: int) -> Array:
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


def issue(call: Call, operand: Operand, auto_sync: bool = True) -> Operation | None:
    """Start an instruction as long as `operand`; None if that is empty.

    With `auto_sync`, the compiler makes it wait for earlier vector instructions.
    """
    chip, lanes = call.core.chip, operand.shape
    nbytes = operand.length if isinstance(operand, Dense) else operand.repeats * REPEAT_BYTES
    slow = nbytes // operand.pointer.dtype.sizeof() if costs.is_slow(call.name) else 0
    call.core.kernel_run.use("vector")
    in_order = auto_sync and call.core.kernel_run.auto_sync
    op = call.issue(PipeID.PIPE_V, costs.vector(chip, nbytes, slow), in_order)
    if not lanes[0] and chip._is_950:
        call.report(
            rules.EMPTY_VECTOR_INSTRUCTION,
            f"{call.name} is given nothing to do, which the 950 does not promise to skip",
            hint="guard the call with `if count > 0:`",
        )
    return op if all(lanes) else None


def map_lanes(
    call: Call,
    compute: Callable[..., Lanes],
    dst: Operand,
    sources: Sequence[Operand],
    auto_sync: bool = True,
) -> None:
    """Compute each lane of `dst` from that lane of the sources, which may include `dst`."""
    widest = max([dst, *sources], key=lambda operand: operand.pointer.dtype.bits)
    if not (op := issue(call, widest, auto_sync)):
        return
    for source in sources:
        require_apart(call, dst, source)
    steps = [[dst, *sources]]
    if isinstance(dst, Strided) and any(_accumulates(dst, source) for source in sources):
        strided = [each for each in steps[0] if isinstance(each, Strided)]
        steps = [[each.one_repeat(index) for each in strided] for index in range(dst.repeats)]
    for target, *operands in steps:
        target.store(op, compute(*(operand.load(op) for operand in operands)))


def _accumulates(dst: Strided, source: Operand) -> bool:
    """Whether every repeat reads the lanes that the one before it wrote."""
    return not dst.stride.repeat and _same_lanes(dst, source)


def _same_lanes(dst: Operand, source: Operand) -> bool:
    one, other = dst.pointer, source.pointer
    if (one.offset, one.dtype.bits) != (other.offset, other.dtype.bits):
        return False
    if isinstance(dst, Strided) and isinstance(source, Strided):
        return np.array_equal(dst.offsets, source.offsets)
    return isinstance(dst, Dense) and isinstance(source, Dense)


def require_apart(call: Call, dst: Operand, source: Operand) -> None:
    """Check operand overlap. It is allowed lane for lane, or if writes stay behind reads."""
    written, read = dst.pointer.offset, source.pointer.offset
    start, end = max(written, read), min(written + dst.length, read + source.length)
    if start >= end or (_same_lanes(dst, source) and not _repeats_interleave(dst)):
        return
    converts = dst.pointer.dtype.bits != source.pointer.dtype.bits
    if isinstance(dst, Strided) and isinstance(source, Strided):
        harmful = _overtakes(dst, source, converts)
    else:
        harmful = not (converts and written <= read and written + dst.length == end)
    if harmful:
        where = span(dst.pointer.memory, start, end)
        call.report(
            rules.OPERANDS_OVERLAP,
            f"{call.name}'s dst overlaps a source in part, within {where}",
            hint="work exactly in place, or write to another buffer",
        )


def _repeats_interleave(operand: Operand) -> bool:
    """Whether each repeat starts inside the one before, and so may meet its lanes."""
    if isinstance(operand, Dense):
        return False
    return bool(0 < operand.stride.repeat * DATA_BLOCK <= operand.offsets[0].max())


def _overtakes(dst: Strided, source: Strided, converts: bool) -> bool:
    """Whether a byte is written for one lane, and read for another one at that time or later."""
    written, read = dst.offsets + dst.pointer.offset, source.offsets + source.pointer.offset
    repeats, lanes = dst.shape
    addresses, first = np.unique(written, return_index=True)
    found = np.searchsorted(addresses, read.ravel()).clip(max=addresses.size - 1)
    shared = addresses[found] == read.ravel()
    writer = first[found[shared]] * (repeats * lanes) // written.size
    reader = np.flatnonzero(shared) * (repeats * lanes) // read.size
    same_repeat = (writer // lanes == reader // lanes) & (writer != reader)
    return bool((writer < reader).any() or (not converts and same_repeat.any()))
