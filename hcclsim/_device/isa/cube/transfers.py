"""One copy out of L0C, in the units that all its parameter structs are turned into."""

from typing import NamedTuple

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.buffers.local_memory import in_vector_cores_ub
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.atomics import Atomics
from hcclsim._device.isa.cube import costs, quantisation
from hcclsim._device.isa.cube.fixpipe_params import CO2Layout, QuantMode_t
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, SUM_ROW_BYTES, from_nz, to_nz
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.cube.operands import require, require_multiple, require_space
from hcclsim._device.isa.cube.unit_flags import UnitFlags
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Runs, Space
from hcclsim._engine.timeline import Work

_SPLIT_COLUMNS = 8
_BY_ROWS, _BY_COLUMNS = 1, 2  # The values of dual_dst_ctl.


class Transfer(NamedTuple):
    """What a Fixpipe moves. Every pitch is in bytes, from one start to the next."""

    layout: CO2Layout
    rows: int
    columns: int
    strip_pitch: int  # In L0C.
    dst_pitch: int  # From one strip, row or column to the next, as the layout has it.
    mode: QuantMode_t
    relu: bool
    unit_flag: int
    splits_channels: bool = False
    matrices: int = 1
    src_matrix_pitch: int = 0
    dst_matrix_pitch: int = 0
    row_step: int = 1  # COLUMN_MAJOR can skip rows of L0C.
    dual: int = 0  # How it is shared between the two vector cores.
    sub_block: int = 0

    @property
    def is_empty(self) -> bool:
        return 0 in (self.rows, self.columns, self.matrices)

    @property
    def source(self) -> Runs:
        """The strips of one matrix in L0C."""
        length = ((self.rows - 1) * self.row_step + 1) * SUM_ROW_BYTES
        return Runs(length, ceil_div(self.columns, FRACTAL_ROWS), self.strip_pitch)

    @property
    def part(self) -> tuple[int, int]:
        """The rows and columns that each destination gets."""
        rows, columns = self.rows, self.columns
        if self.dual == _BY_ROWS:
            return rows // 2, columns
        if self.dual == _BY_COLUMNS:
            return rows, columns // 2
        return rows, columns

    def strip_width(self, size: int) -> int:
        """In an NZ destination. Strips of bytes are merged in pairs, so that a row has 32."""
        return _SPLIT_COLUMNS if self.splits_channels else max(FRACTAL_ROWS, DATA_BLOCK // size)

    def target(self, size: int) -> Runs:
        """The runs of one matrix in a destination whose elements have `size` bytes."""
        rows, columns = self.part
        if self.layout is CO2Layout.ROW_MAJOR:
            return Runs(columns * size, rows, self.dst_pitch)
        if self.layout is CO2Layout.COLUMN_MAJOR:
            return Runs(rows * size, columns, self.dst_pitch)
        width = min(self.strip_width(size), columns)
        return Runs(rows * width * size, ceil_div(columns, width), self.dst_pitch)


def check(call: Call, dst: Pointer, src: Pointer, transfer: Transfer) -> bool:
    """Check the transfer, and say whether it should run: it is not empty, and it makes sense."""
    require_space(call, "src", src, Space.L0C)
    require_space(call, "dst", dst, Space.GM, Space.L1, Space.UB)
    path = f"{call.name} from L0C to {dst.space.name}"
    if dst.space is Space.UB:
        call.require_chip(lambda chip: chip._has.cube_reaches_ub, path)
    if dst.space is Space.L1 and dst.dtype.bits == 32:
        call.require_chip(on_950, f"{path} as {dst.dtype}")
    if transfer.layout is CO2Layout.COLUMN_MAJOR:
        call.require_chip(on_950, f"{call.name} to COLUMN_MAJOR")
    quantisation.check_mode(call, transfer.mode, src.dtype, dst.dtype)
    return (
        not transfer.is_empty
        and _check_options(call, dst, transfer)
        and _check_shape(call, dst, transfer)
    )


def _check_options(call: Call, dst: Pointer, transfer: Transfer) -> bool:
    layout, flag = transfer.layout, transfer.unit_flag
    can_split = layout is CO2Layout.NZ and dst.dtype.is_float and dst.dtype.bits == 32 and not flag
    is_plain = transfer.mode is QuantMode_t.NoQuant and not transfer.relu
    return (
        require(
            call,
            can_split or not transfer.splits_channels,
            "channel split needs an NZ destination of floats, and no unit flag",
            "turn the channel split off",
        )
        and require(
            call,
            not transfer.dual or (is_plain and layout is not CO2Layout.COLUMN_MAJOR),
            "two destinations rule out quantisation, ReLU and COLUMN_MAJOR",
            "write to each vector core in turn, with sub_block_id",
        )
        and require(
            call,
            transfer.row_step == 1 or not flag,
            f"src_nz_c0_stride of {transfer.row_step} rules out a unit flag",
            "order it after Mmad with an event",
        )
    )


def _check_shape(call: Call, dst: Pointer, transfer: Transfer) -> bool:
    rows, columns, is_nz = transfer.rows, transfer.columns, transfer.layout is CO2Layout.NZ
    halved = ("m_size", rows, 2) if transfer.dual == _BY_ROWS else ("n_size", columns, 32)
    if transfer.dual and not require_multiple(call, *halved, "to halve it"):
        return False
    unit = _SPLIT_COLUMNS if transfer.splits_channels else FRACTAL_ROWS
    if is_nz and not require_multiple(call, "n_size", columns, unit, "for NZ"):
        return False
    length, count, pitch = transfer.target(dst.dtype.sizeof())
    if dst.space is not Space.GM and not is_nz:
        fault = f"lines have {length} bytes, but in {dst.space.name} they need a multiple of 32"
        require(call, length % DATA_BLOCK == 0, fault, "round the size up")
    require(
        call,
        pitch >= (1 if count == 1 else length),
        f"dst_stride spaces runs of {length} bytes only {pitch} bytes apart",
        "it is in elements, except that FixpipeParamsV220 counts 32-byte blocks for NZ",
    )
    return True


def run(
    call: Call, dst: Pointer, src: Pointer, transfer: Transfer, words: Pointer | int | None
) -> None:
    """Make a checked transfer. `words` is the one quant word, or where the columns' words lie."""
    core, size = call.core, dst.dtype.sizeof()
    atomics = core.extension(Atomics) if dst.space is Space.GM else None
    if atomics and atomics.mode:
        core.kernel_run.scheduler.give_way()
    targets = [dst]
    if dst.space is Space.UB:
        sub_blocks = (0, 1) if transfer.dual else (transfer.sub_block,)
        targets = [in_vector_cores_ub(call, dst, each) for each in sub_blocks]
    op = _issue(call, dst, src, transfer)
    row = _quant_words(call, op, words, transfer.columns)
    is_unaligned = dst.space is Space.GM and transfer.layout is CO2Layout.ROW_MAJOR
    for index in range(transfer.matrices):
        sums = _read(op, src.shift(index * transfer.src_matrix_pitch), transfer)
        values = quantisation.converted(call, sums, transfer.mode, dst.dtype, row, transfer.relu)
        for target, part in zip(targets, _parts(values, transfer), strict=True):
            for offset, runs in _laid_out(part, transfer, size):
                start = target.shift(index * transfer.dst_matrix_pitch + offset)
                value = copies.moved(op, runs.to_bytes(dst.dtype.bits))
                if atomics and atomics.mode:
                    atomics.update(op, start, value, transfer.dst_pitch)
                else:
                    op.write(start, value, transfer.dst_pitch, 1 if is_unaligned else DATA_BLOCK)


def _issue(call: Call, dst: Pointer, src: Pointer, transfer: Transfer) -> Operation:
    core, pipe = call.core, call.ready(PipeID.PIPE_FIX)
    length, count, pitch = transfer.target(dst.dtype.sizeof())
    runs = Runs(length, (count or 1) * transfer.matrices, pitch)
    rate = costs.fixpipe_rate(dst.dtype, is_strided=transfer.row_step > 1)
    time, work = costs.move(core.chip, length * (runs.rows or 1), rate), Work.COMPUTE
    # Whole fractals are read, and the rows beyond the matrix are dropped.
    source = transfer.source._replace(length=round_up(transfer.rows, FRACTAL_ROWS) * SUM_ROW_BYTES)
    starts = [src.offset + at * transfer.src_matrix_pitch for at in range(transfer.matrices)]
    with core.extension(UnitFlags).held(
        call, pipe, starts, source, transfer.unit_flag, fills=False
    ):
        if dst.space is Space.GM:
            on_bus, work = core.kernel_run.buses.copy(core, pipe, dst, runs, is_read=False)
            time = max(time, on_bus)
        return call.issue(pipe, time, work=work)


def _quant_words(
    call: Call, op: Operation, words: Pointer | int | None, columns: int
) -> Matrix | None:
    if words is None:
        return None
    if isinstance(words, Pointer):
        row = Matrix.of_bytes(op.read(words, columns * 8, 1), 64)
    else:
        row = Matrix(np.array([[words % 2**64]], np.uint64))
    quantisation.check_words(call, row)
    return row


def _read(op: Operation, src: Pointer, transfer: Transfer) -> Matrix:
    codes = Matrix.of_bytes(op.read(src, *transfer.source), 32).arranged(from_nz, FRACTAL_ROWS)
    codes = codes.cut(slice(None, None, transfer.row_step), slice(transfer.columns))
    return codes._replace(values=codes.values.view(src.dtype.numpy))


def _parts(matrix: Matrix, transfer: Transfer) -> list[Matrix]:
    rows, columns = transfer.part
    first = matrix.cut(slice(rows), slice(columns))
    last = matrix.cut(slice(-rows, None), slice(-columns, None))
    return [first, last] if transfer.dual else [matrix]


def _laid_out(matrix: Matrix, transfer: Transfer, size: int) -> list[tuple[int, Matrix]]:
    """The runs to write, in groups of one length, each with its offset."""
    if transfer.layout is not CO2Layout.NZ:
        return [(0, matrix if transfer.layout is CO2Layout.ROW_MAJOR else matrix.transposed())]
    width = transfer.strip_width(size)
    strips, rest = divmod(matrix.values.shape[1], width)
    whole = matrix.cut(slice(None), slice(strips * width))
    groups = [(0, whole.arranged(to_nz, width))]
    if rest:  # An odd strip of bytes has nothing to merge with, and stays narrow.
        last = matrix.cut(slice(None), slice(-rest, None))
        groups.append((strips * transfer.dst_pitch, last.arranged(to_nz, rest)))
    return groups
