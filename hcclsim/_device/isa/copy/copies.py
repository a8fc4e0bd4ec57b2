"""Copies between memories, in bytes and pitches. Each API converts its own units to these.

`copy` and `copy_padded` check a copy once, and give a plan that takes the call, dst and src. The
plan is reused at other addresses, so they may look only at the types and memories of the pointers.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.check import uninitialised
from hcclsim._device.isa.buffers.local_memory import require_owner
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.copy.loop_mode import looped
from hcclsim._device.isa.copy.params import DataCopyParams
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.rows import c_api
from hcclsim._device.isa.table.widths import UINT16, UINT40
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.polling import Polling
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region, Runs, Space, span
from hcclsim._device.timing import costs
from hcclsim._engine.boxes import box, first_overlap
from hcclsim._engine.history import WRITE
from hcclsim._rules import movement as rules
from hcclsim._rules.job import UNSUPPORTED
from hcclsim._rules.rule import Rule

MAX_BURSTS = 4095
MAX_BURST_BYTES = 2**21 - 1

_PIPES = {
    (Space.GM, Space.UB): PipeID.PIPE_MTE2,
    (Space.UB, Space.GM): PipeID.PIPE_MTE3,
    (Space.UB, Space.UB): PipeID.PIPE_V,
    (Space.GM, Space.L1): PipeID.PIPE_MTE2,
    (Space.UB, Space.L1): PipeID.PIPE_MTE3,
    (Space.L1, Space.GM): PipeID.PIPE_MTE3,
}


class Bursts(NamedTuple):
    """`rows` runs of `length` bytes. A pitch runs from one burst's start to the next."""

    length: int
    rows: int = 1
    dst_pitch: int = 0
    src_pitch: int = 0


class Padding(NamedTuple):
    """What surrounds each burst in UB or L1, up to the next multiple of 32 bytes."""

    left: int = 0  # bytes
    right: int = 0
    value: Array | None = None  # One element, or None if the kernel chose no value.
    compact: bool = False  # The bursts lie end to end, and only the last is padded.
    uses_register: bool = False  # The value is whatever the pad register holds at that time.


class PadRegister(Extension[Core]):
    number: float | None = None

    def element(self, dtype: DataType) -> Array | None:
        """The value as one element. A Python number has no C type, so it takes that of the copy."""
        number = self.number
        return None if number is None else dtypes.scalar(number, dtype, "the padding value")


@c_api("asc_set_copy_pad_val", vector_only=True, old_keywords={"pad_value": "padding_value"})
def set_pad_register(call: Call, padding_value: float) -> None:
    """What a copy pads with when it is given no value of its own."""
    call.core.extension(PadRegister).number = padding_value


def in_range(
    call: Call,
    name: str,
    given: object,
    high: int,
    low: int = 0,
    rule: Rule = rules.BAD_COPY_PARAMS,
) -> int:
    """Check a field of an instruction, and give the value that the hardware would use.

    If the report is allowed, a value that is too large goes on with its low bits alone.
    """
    value = integer(given, f"{call.name}'s {name}")
    if low <= value <= high:
        return value
    call.report(
        rule,
        f"{call.name}'s {name} is {value}, outside {low} to {high}",
        hint="split the work over several calls" if value > high else "check how it is computed",
    )
    return max(value, low) % 2 ** high.bit_length() if value > 0 else low


def bursts_in_blocks(call: Call, params: DataCopyParams) -> Bursts:
    """The bursts of a DataCopyParams whose length and gaps count 32-byte blocks."""
    rows = in_range(call, "block_count", params.block_count, MAX_BURSTS)
    length = in_range(call, "block_len", params.block_len, UINT16) * DATA_BLOCK
    src_gap = in_range(call, "src_stride", params.src_stride, UINT16) * DATA_BLOCK
    dst_gap = in_range(call, "dst_stride", params.dst_stride, UINT16) * DATA_BLOCK
    return Bursts(length, rows, length + dst_gap, length + src_gap)


def whole_blocks(call: Call, length: int, what: str, instead: str, unit: int = DATA_BLOCK) -> int:
    """`length` rounded down, as the calls that move only whole blocks do."""
    if length > UINT40:  # Its predicted time would overflow before its bounds were checked.
        raise UsageError(
            f"{call.name} is given {what}, more than any memory holds; check for an unsigned count "
            "that has gone below zero"
        )
    if dropped := length % unit:
        call.report(
            rules.COPY_TAIL_DROPPED,
            f"{call.name} of {what} moves only whole {unit}-byte blocks, and drops the last "
            f"{dropped} bytes",
            hint=f"use {instead} for a ragged tail",
        )
    return length - dropped


def lattice_overlaps(rows: int, row_step: int, columns: int, column_step: int) -> bool:
    """Whether two points of a grid with these steps fall on one place."""
    if not row_step or not column_step:
        return (rows > 1 and not row_step) or (columns > 1 and not column_step)
    common = math.gcd(row_step, column_step)
    return rows > column_step // common and columns > row_step // common


def padding_bytes(call: Call, name: str, elements: object, pointer: Pointer) -> int:
    size = pointer.dtype.sizeof()
    length = integer(elements, f"{call.name}'s {name}", 0) * size
    if length > DATA_BLOCK:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"{call.name}'s {name} of {elements} {pointer.dtype} elements takes {length} bytes; "
            f"at most {DATA_BLOCK} can be added on each side",
            hint="fill the buffer with Duplicate first, and leave gaps between the bursts",
        )
    return length


def whole_elements(call: Call, name: str, given: object, high: int, pointer: Pointer) -> int:
    """A burst's length in bytes."""
    length, size = in_range(call, name, given, high), pointer.dtype.sizeof()
    if length % size:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"{call.name}'s {name} is {length} bytes, which is not a whole number of "
            f"{pointer.dtype} elements",
            hint=f"it is in bytes: multiply the number of elements by {size}",
        )
    return length


def copy(
    call: Call,
    dst: Pointer,
    src: Pointer,
    bursts: Bursts,
    any_gm_address: bool = False,
    auto_sync: bool = True,
) -> Plan:
    """The plan that moves the bursts as they are.

    With `auto_sync`, a copy within UB waits for earlier vector instructions, as the compiler
    arranges for AscendC.
    """
    issue, stores = starter(call, dst, src, bursts, auto_sync), dst.space is Space.GM
    length, rows, dst_pitch, src_pitch = bursts
    # An alignment of 0 stands for the memory's usual one.
    src_align = 1 if any_gm_address and src.space is Space.GM else 0
    dst_align = 1 if any_gm_address and stores else 0
    runs = None if rows == 1 and Space.GM not in (src.space, dst.space) else rows

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        atomics = call.core.extension(Atomics) if stores else None
        if atomics and atomics.mode:
            call.core.kernel_run.scheduler.give_way()
        if not (op := issue(call, dst, src)):
            return
        if dst.memory is src.memory:
            _require_apart(call, dst, src, bursts)
        value = op.read(src, length, runs, src_pitch, src_align, may_poll=True)
        value = value if value.poison is None else moved(op, value)
        if atomics and atomics.mode:
            atomics.update(op, dst, value, dst_pitch)
        else:
            op.write(dst, value, dst_pitch, dst_align)

    return looped(call, dst, src, run)


def copy_padded(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> Plan:
    """GM to UB or L1, from any byte. The local memory is written in whole blocks."""
    length, rows, dst_pitch, src_pitch = bursts
    # The bytes are read in rows of one length, and written in longer rows, between start and end.
    count, width = (1, rows * length) if padding.compact else (rows, length)
    start, end = padding.left, padding.left + width
    padded_width = round_up(end + padding.right, DATA_BLOCK)
    if padded_width == width and (count, width) == (rows, length):
        return copy(call, dst, src, bursts, any_gm_address=True)
    issue, dtype, shape = starter(call, dst, src, bursts), dst.dtype, (count, padded_width)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if not (op := issue(call, dst, src)):
            return
        data, tags = moved(op, op.read(src, length, rows, src_pitch, align=1, may_poll=True))
        if count * padded_width > dst.memory.data.size:  # Refuse it before allocating so much.
            op.check(WRITE, dst, box(dst.offset, padded_width, count, max(dst_pitch, padded_width)))
        padded, poison = np.full(shape, POISON_BYTE, np.uint8), np.zeros(shape, np.uint8)
        data, value = data.reshape(count, width), padding.value
        if padding.uses_register:
            value = call.core.extension(PadRegister).element(dtype)
        if value is not None:
            padded.view(value.dtype)[...] = value
        elif padded_width != width:
            poison[...] = op.kernel_run.poison.tag(_filler(call, padding))
            size = dtype.sizeof()
            if not (padding.left or padding.right) and width >= size:
                # The rest of the last block repeats the burst's first element.
                padded.reshape(count, -1, size)[...] = data[:, None, :size]
        padded[:, start:end] = data
        poison[:, start:end] = 0 if tags is None else tags.reshape(count, width)
        op.write(dst, Region(padded, poison), dst_pitch)

    return looped(call, dst, src, run)


def moved(op: Operation, value: Region) -> Region:
    """The same bytes, whose poison notes that it has passed through `op`."""
    if value.poison is None:
        return value
    return Region(value.data, uninitialised.copied(op.kernel_run.poison, value.poison, op.issuer))


def _filler(call: Call, padding: Padding) -> PoisonOrigin:
    if padding.left or padding.right:
        what = f"padding that {call.name} added without being given a value"
        return PoisonOrigin(what, "set is_pad and padding_value, or skip the padding", call.source)
    return PoisonOrigin(
        f"the padding with which {call.name} fills each burst up to 32 bytes",
        "each burst starts at a multiple of 32 bytes: step from row to row by the rounded "
        "length, or ask for a padding value with is_pad and right_padding",
        call.source,
    )


def starter(
    call: Call, dst: Pointer, src: Pointer, bursts: Bursts, auto_sync: bool = True
) -> Callable[[Call, Pointer, Pointer], Operation | None]:
    """Check the path, and give the function that issues the copy on its pipe.

    That function gives the operation, or None if the copy has no bytes.
    """
    core, path = call.core, (src.space, dst.space)
    pipe = _PIPES.get(path)
    if pipe is None:
        words = f"from {src.space.name} to {dst.space.name}"
        hint = "copy through UB" if path == (Space.GM, Space.GM) else "check the two positions"
        if src.space is Space.L0C:
            hint = "use Fixpipe, or give DataCopy a DataCopyCO12DstParams"
        elif dst.space in (Space.L0A, Space.L0B):
            hint = "use LoadData"
        call.report(UNSUPPORTED, f"{call.name} has no path {words}", hint)
    assert pipe is not None
    if path == (Space.L1, Space.GM):
        call.require_chip(lambda chip: chip._has.l1_to_gm, f"{call.name} from L1 to GM")
    require_owner(call, src)
    in_order = auto_sync and core.kernel_run.auto_sync and pipe is PipeID.PIPE_V
    if dst.space is Space.L1 and core.kind is CoreKind.AIV and core.kernel_run.shape.aics:
        # A vector core fills its cube core's L1. A request to fetch from GM is a message, and
        # follows the core's stores as Matmul's messages do.
        pipe, in_order = PipeID.PIPE_MTE3, src.space is Space.GM
    else:
        require_owner(call, dst)
    length, rows, dst_pitch, src_pitch = bursts
    if not length or not rows:
        return partial(_issue_empty, pipe, in_order)
    if pipe is PipeID.PIPE_V:
        core.kernel_run.use("vector")
        time = costs.VectorCost().time(core.chip, src.dtype, length * rows)
        return lambda call, dst, src: call.issue(PipeID.PIPE_V, time, in_order)
    is_read = src.space is Space.GM
    runs = Runs(length, rows, src_pitch if is_read else dst_pitch)
    return bus_starter(call, pipe, runs, is_read, in_order)


def bus_starter(
    call: Call, pipe: PipeID, runs: Runs, is_read: bool, in_order: bool = False
) -> Callable[[Call, Pointer, Pointer], Operation]:
    """As `starter`, for a copy over a bus. `runs` are in src if it `is_read`, or else in dst."""
    buses = call.core.kernel_run.buses

    def issue(call: Call, dst: Pointer, src: Pointer) -> Operation:
        core, agent = call.core, call.ready(pipe)
        is_spin = core.scalar_reads > 0 and core.extension(Polling).is_spinning_at(call.source)
        time, work = buses.copy(core, agent, src if is_read else dst, runs, is_read, is_spin)
        return call.issue(agent, time, in_order, work)

    return issue


def _issue_empty(pipe: PipeID, in_order: bool, call: Call, dst: Pointer, src: Pointer) -> None:
    call.issue(pipe, 0, in_order)


def _require_apart(call: Call, dst: Pointer, src: Pointer, bursts: Bursts) -> None:
    length, rows, dst_pitch, src_pitch = bursts
    written = box(dst.offset, length, rows, dst_pitch)
    read = box(src.offset, length, rows, src_pitch)
    if written != read and (shared := first_overlap(written, read)):
        call.report(
            rules.OPERANDS_OVERLAP,
            f"{call.name}'s dst and src overlap in part, at {span(dst.memory, *shared)}",
            hint="copy through another buffer",
        )
