"""Copies between memories, in bytes and pitches. Each API converts its own units to these.

A function that gives a plan looks only at the types and memories of its pointers. The plan takes
the call, dst and src.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.dtypes import DATA_BLOCK, Array, DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import NotModelled, integer
from hcclsim._device.check import uninitialised
from hcclsim._device.isa.buffers.queues import require_owner
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.rows import c_api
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
_NOT_MODELLED = {
    (Space.L1, Space.UB),
    (Space.L1, Space.BT),
    (Space.L0C, Space.GM),
    (Space.L0C, Space.L1),
    (Space.L0C, Space.UB),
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


class NzLayout(NamedTuple):
    """Where a row's 32-byte pieces go, in bytes."""

    piece_pitch: int
    row_pitch: int


class PadRegister(Extension[Core]):
    number: float | None = None

    def element(self, dtype: DataType) -> Array | None:
        """A value as one element. A Python number has no C type, so it takes that of the copy."""
        number = self.number
        return None if number is None else dtypes.scalar(number, dtype, "the padding value")


@c_api("asc_set_copy_pad_val", vector_only=True, old_keywords={"pad_value": "padding_value"})
def set_pad_register(call: Call, padding_value: float) -> None:
    """What a copy pads with when it is given no value of its own."""
    call.core.extension(PadRegister).number = padding_value


def field(call: Call, name: str, given: object, high: int, low: int = 0) -> int:
    """An instruction's field, as the hardware would take it."""
    value = integer(given, f"{call.name}'s {name}")
    if low <= value <= high:
        return value
    call.report(
        rules.BAD_COPY_PARAMS,
        f"{call.name}'s {name} is {value}, outside {low} to {high}",
        hint="split the copy into several" if value > high else "check how it is computed",
    )
    return max(value, low) & high if value > 0 else low


def whole_blocks(call: Call, length: int, what: str, instead: str) -> int:
    """`length` rounded down to 32 bytes, as the calls that move only whole blocks do."""
    if dropped := length % DATA_BLOCK:
        call.report(
            rules.COPY_TAIL_DROPPED,
            f"{call.name} of {what} moves only whole 32-byte blocks, and drops the last "
            f"{dropped} bytes",
            hint=f"use {instead} for a ragged tail",
        )
    return length - dropped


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
    length, size = field(call, name, given, high), pointer.dtype.sizeof()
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
    """Move the bursts as they are. With `auto_sync`, the compiler orders V after V."""
    issue, stores = _starter(call, dst, src, bursts, auto_sync), dst.space is Space.GM
    length, rows, dst_pitch, src_pitch = bursts
    src_align, dst_align = any_gm_address and src.space is Space.GM, any_gm_address and stores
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
        value = value if value.poison is None else _moved(op, value)
        if atomics and atomics.mode:
            atomics.update(op, dst, value, dst_pitch)
        else:
            op.write(dst, value, dst_pitch, dst_align)

    return run


def copy_padded(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> Plan:
    """GM to UB or L1, from any byte. The local memory is written in whole blocks."""
    length, rows, dst_pitch, src_pitch = bursts
    given = (1, rows * length) if padding.compact else (rows, length)
    start, end = padding.left, padding.left + given[1]
    shape = given[0], round_up(end + padding.right, DATA_BLOCK)
    if shape == given == (rows, length):
        return copy(call, dst, src, bursts, any_gm_address=True)
    issue, dtype = _starter(call, dst, src, bursts), dst.dtype

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        if not (op := issue(call, dst, src)):
            return
        data, tags = _moved(op, op.read(src, length, rows, src_pitch, align=1, may_poll=True))
        if shape[0] * shape[1] > dst.memory.data.size:  # Refuse it before allocating so much.
            op.check(WRITE, dst, box(dst.offset, shape[1], shape[0], max(dst_pitch, shape[1])))
        padded, poison = np.full(shape, POISON_BYTE, np.uint8), np.zeros(shape, np.uint8)
        data, value = data.reshape(given), padding.value
        if padding.uses_register:
            value = call.core.extension(PadRegister).element(dtype)
        if value is not None:
            padded.view(value.dtype)[...] = value
        elif shape != given:
            poison[...] = op.kernel_run.poison.tag(_filler(call, padding))
            size = dtype.sizeof()
            if not (padding.left or padding.right) and given[1] >= size:
                padded.reshape(shape[0], -1, size)[...] = data[:, None, :size]
        padded[:, start:end] = data
        poison[:, start:end] = 0 if tags is None else tags.reshape(given)
        op.write(dst, Region(padded, poison), dst_pitch)

    return run


def _moved(op: Operation, value: Region) -> Region:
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


def copy_to_nz(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, nz: NzLayout) -> None:
    """Cut each row into 32-byte pieces, the last filled with zeros, and store them by column."""
    length, rows, _, src_pitch = bursts
    if not (op := _starter(call, dst, src, bursts)(call, dst, src)):
        return
    data, poison = op.read(src, length, rows, src_pitch)

    def piece(start: int, end: int) -> Region:
        return Region(data[:, start:end], None if poison is None else poison[:, start:end])

    _store_pieces(op, dst, length, nz, piece)


def copy_staged_to_nz(
    call: Call, dst: Pointer, src: Pointer, staged: Bursts, matrix: Bursts, nz: NzLayout
) -> None:
    """UB to L1 by way of GM: the `staged` bursts go there, and `matrix` is cut from them."""
    if not (op := _starter(call, dst, src, staged)(call, dst, src)):
        return
    data, poison = op.read(src, staged.length, staged.rows, staged.src_pitch)
    unstaged = PoisonOrigin(
        f"bytes that {call.name} took from its workspace in GM, where no burst had put them",
        "make the Nd2NzParams describe the bursts: in GM they are block_len + dst_stride bytes "
        "apart",
        call.source,
    )

    def piece(start: int, end: int) -> Region:
        offsets = np.arange(matrix.rows)[:, None] * matrix.src_pitch + np.arange(start, end)
        burst, within = np.divmod(offsets, staged.dst_pitch)
        is_gap = (burst >= staged.rows) | (within >= staged.length)
        at = np.where(is_gap, 0, burst), np.where(is_gap, 0, within)
        values = data[at]
        tags = np.zeros_like(values) if poison is None else poison[at]
        values[is_gap] = POISON_BYTE
        if is_gap.any():
            tags[is_gap] = call.core.kernel_run.poison.tag(unstaged)
        return Region(values, tags)

    _store_pieces(op, dst, matrix.length, nz, piece)


def _store_pieces(
    op: Operation, dst: Pointer, length: int, nz: NzLayout, piece: Callable[[int, int], Region]
) -> None:
    """Store rows in NZ layout. `piece` returns a range of bytes from every row."""
    for index, start in enumerate(range(0, length, DATA_BLOCK)):
        data, poison = piece(start, min(start + DATA_BLOCK, length))
        if missing := DATA_BLOCK - data.shape[1]:
            widths = (0, 0), (0, missing)
            data, poison = np.pad(data, widths), None if poison is None else np.pad(poison, widths)
        op.write(dst.shift(index * nz.piece_pitch), Region(data, poison), nz.row_pitch)


def _starter(
    call: Call, dst: Pointer, src: Pointer, bursts: Bursts, auto_sync: bool = True
) -> Callable[[Call, Pointer, Pointer], Operation | None]:
    """Check the path, and give the function that issues the copy. An empty one gives None."""
    core, path = call.core, (src.space, dst.space)
    pipe = _PIPES.get(path)
    if pipe is None:
        words = f"from {src.space.name} to {dst.space.name}"
        if path in _NOT_MODELLED:
            if dst.space is Space.UB:
                call.require_chip(lambda chip: chip._has.cube_reaches_ub, f"{call.name} {words}")
            raise NotModelled(f"hcclsim does not model {call.name} {words}")
        hint = "copy through UB" if path == (Space.GM, Space.GM) else "check the two positions"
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
    is_read, buses = src.space is Space.GM, core.kernel_run.buses
    runs = Runs(length, rows, src_pitch if is_read else dst_pitch)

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
    written, read = (
        box(dst.offset, length, rows, dst_pitch),
        box(src.offset, length, rows, src_pitch),
    )
    if written != read and (shared := first_overlap(written, read)):
        call.report(
            rules.OPERANDS_OVERLAP,
            f"{call.name}'s dst and src overlap in part, at {span(dst.memory, *shared)}",
            hint="copy through another buffer",
        )
