"""Copies between memories, in bytes and pitches. Each API converts its own units to these."""

from collections.abc import Callable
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
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region, Runs, Space, span
from hcclsim._device.timing import costs
from hcclsim._engine.boxes import box, first_overlap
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


class NzLayout(NamedTuple):
    """Where a row's 32-byte pieces go, in bytes."""

    piece_pitch: int
    row_pitch: int


class PadRegister(Extension[Core]):
    _number: object = None

    def set(self, call: Call, number: object) -> None:
        dtypes.scalar(number, dtypes.float64, f"{call.name}'s value")
        self._number = number

    def element(self, dtype: DataType) -> Array | None:
        """A value as one element. A Python number has no C type, so it takes that of the copy."""
        number = self._number
        return None if number is None else dtypes.scalar(number, dtype, "the padding value")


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
) -> None:
    """Move the bursts as they are. With `auto_sync`, the compiler orders V after V."""
    length, rows, dst_pitch, src_pitch = bursts
    op = _issue(call, dst, src, bursts, auto_sync)
    if not length or not rows:
        return
    if dst.memory is src.memory:
        _require_apart(call, dst, src, bursts)
    align = int(any_gm_address and src.space is Space.GM)
    value = _moved(op, op.read(src, length, rows, src_pitch, align, may_poll=True))
    atomics = call.core.extension(Atomics)
    if dst.space is Space.GM and atomics.mode:
        atomics.update(op, dst, value, dst_pitch)
    else:
        op.write(dst, value, dst_pitch, int(any_gm_address and dst.space is Space.GM))


def copy_padded(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, padding: Padding) -> None:
    """GM to UB or L1, from any byte. The local memory is written in whole blocks."""
    op = _issue(call, dst, src, bursts)
    if not bursts.length or not bursts.rows:
        return
    read = op.read(src, bursts.length, bursts.rows, bursts.src_pitch, align=1, may_poll=True)
    data, tags = _moved(op, read)
    if padding.compact:
        data, tags = data.reshape(1, -1), None if tags is None else tags.reshape(1, -1)
    start, end = padding.left, padding.left + data.shape[1]
    shape = data.shape[0], round_up(end + padding.right, DATA_BLOCK)
    if shape == data.shape:
        op.write(dst, Region(data, tags), bursts.dst_pitch)
        return
    padded, poison = np.full(shape, POISON_BYTE, np.uint8), np.zeros(shape, np.uint8)
    if padding.value is not None:
        padded.view(padding.value.dtype)[...] = padding.value
    else:
        poison[...] = call.core.kernel_run.poison.tag(_filler(call, padding))
        size = src.dtype.sizeof()
        if not (padding.left or padding.right) and data.shape[1] >= size:
            padded.reshape(shape[0], -1, size)[...] = data[:, None, :size]
    padded[:, start:end], poison[:, start:end] = data, 0 if tags is None else tags
    op.write(dst, Region(padded, poison), bursts.dst_pitch)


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
    op = _issue(call, dst, src, bursts)
    data, poison = op.read(src, length, rows, src_pitch)

    def piece(start: int, end: int) -> Region:
        return Region(data[:, start:end], None if poison is None else poison[:, start:end])

    _store_pieces(op, dst, length, nz, piece)


def copy_staged_to_nz(
    call: Call, dst: Pointer, src: Pointer, staged: Bursts, matrix: Bursts, nz: NzLayout
) -> None:
    """UB to L1 by way of GM: the `staged` bursts go there, and `matrix` is cut from them."""
    op = _issue(call, dst, src, staged)
    if not staged.length or not staged.rows:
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


def _issue(
    call: Call, dst: Pointer, src: Pointer, bursts: Bursts, auto_sync: bool = True
) -> Operation:
    core, path = call.core, (src.space, dst.space)
    pipe = _PIPES.get(path)
    if pipe is None:
        words = f"from {src.space.name} to {dst.space.name}"
        if path in _NOT_MODELLED:
            if dst.space is Space.UB:
                call.require_chip(lambda chip: chip._is_950, f"{call.name} {words}")
            raise NotModelled(f"hcclsim does not model {call.name} {words}")
        hint = "copy through UB" if path == (Space.GM, Space.GM) else "check the two positions"
        call.report(UNSUPPORTED, f"{call.name} has no path {words}", hint)
    assert pipe is not None
    if path == (Space.L1, Space.GM):
        call.require_chip(lambda chip: not chip._is_950, f"{call.name} from L1 to GM")
    require_owner(call, src)
    in_order = auto_sync and core.kernel_run.auto_sync and pipe is PipeID.PIPE_V
    if dst.space is Space.L1 and core.kind is CoreKind.AIV and core.kernel_run.shape.aics:
        # A vector core fills its cube core's L1. A request to fetch from GM is a message, and
        # follows the core's stores as Matmul's messages do.
        pipe, in_order = PipeID.PIPE_MTE3, src.space is Space.GM
    else:
        require_owner(call, dst)
    if dst.space is Space.GM and core.extension(Atomics).mode:
        core.kernel_run.scheduler.give_way()
    length, rows, dst_pitch, src_pitch = bursts
    if not length or not rows:
        return call.issue(pipe, 0, in_order)
    if pipe is PipeID.PIPE_V:
        core.kernel_run.use("vector")
        return call.issue(pipe, costs.vector(core.chip, length * rows), in_order)
    agent, is_read = call.ready(pipe), src.space is Space.GM
    remote, pitch = (src, src_pitch) if is_read else (dst, dst_pitch)
    time, work = core.kernel_run.buses.copy(core, agent, remote, Runs(length, rows, pitch), is_read)
    return call.issue(agent, time, in_order, work)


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
