"""The copies that turn row-major (ND) or column-major (DN) matrices into NZ."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import DATA_BLOCK, uint8
from hcclsim._device.isa.copy.copies import (
    MAX_BURST_BYTES,
    MAX_BURSTS,
    Bursts,
    in_range,
    lattice_overlaps,
    starter,
)
from hcclsim._device.isa.copy.params import Dn2NzParams, Nd2NzParams
from hcclsim._device.isa.cube.fractals import to_nz
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.table.widths import UINT16, UINT32, UINT40
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._rules import movement as rules

_MAX_NZ = 16384  # The most rows, and the longest stride in the destination.


class NzLayout(NamedTuple):
    """Where a row's 32-byte pieces go, in bytes."""

    piece_pitch: int
    row_pitch: int


def _as_whole_bytes(pointer: Pointer) -> Pointer:
    """For types of 4 bits, the params count pairs of elements."""
    return pointer.cast(uint8) if pointer.dtype.bits == 4 else pointer


def _layout(
    call: Call, params: Nd2NzParams | Dn2NzParams, count: int, rows: int, length: int
) -> tuple[NzLayout, int]:
    """The destination's layout, and the number of elements from one matrix to the next.

    A stride that is never used may be 0, which shipped kernels give for a single row.
    """
    pieces = ceil_div(length, DATA_BLOCK) if count and rows else 0
    piece = in_range(call, "dst_nz_c0_stride", params.dst_nz_c0_stride, _MAX_NZ, int(pieces > 1))
    is_taken = pieces > 0 and rows > 1
    row = in_range(call, "dst_nz_n_stride", params.dst_nz_n_stride, _MAX_NZ, int(is_taken))
    most = _MAX_NZ if count > 1 else UINT16
    matrix = in_range(call, "dst_nz_matrix_stride", params.dst_nz_matrix_stride, most)
    is_as_given = (piece, row) == (params.dst_nz_c0_stride, params.dst_nz_n_stride)
    if is_as_given and pieces and lattice_overlaps(rows, row, pieces, piece):
        call.report(
            rules.BAD_COPY_PARAMS,
            f"{call.name}'s dst_nz_c0_stride of {piece} and dst_nz_n_stride of {row} put two "
            f"pieces of its {rows} rows in one place",
            hint="for plain NZ, make them n_value rounded up to 16, and 1",
        )
    return NzLayout(piece * DATA_BLOCK, row * DATA_BLOCK), matrix


def matrices(
    call: Call, dst: Pointer, src: Pointer, params: Nd2NzParams, most: int
) -> Iterator[tuple[Pointer, Pointer, Bursts, NzLayout]]:
    """The arguments of `copy_to_nz` for each matrix, of which there may be up to `most`."""
    dst, src = _as_whole_bytes(dst), _as_whole_bytes(src)
    count, size = in_range(call, "nd_num", params.nd_num, most), src.dtype.sizeof()
    rows = in_range(call, "n_value", params.n_value, _MAX_NZ)
    length = in_range(call, "d_value", params.d_value, UINT16) * size
    src_matrix = in_range(call, "src_nd_matrix_stride", params.src_nd_matrix_stride, UINT16)
    longest = UINT32 if call.core.chip._has.byte_copies else UINT16
    is_taken = count * length > 0 and rows > 1
    src_row = in_range(call, "src_d_value", params.src_d_value, longest, int(is_taken))
    layout, dst_matrix = _layout(call, params, count, rows, length)
    bursts = Bursts(length, rows, src_pitch=src_row * size)
    for index in range(count):
        yield dst.advance(index * dst_matrix), src.advance(index * src_matrix), bursts, layout


def copy_to_nz(call: Call, dst: Pointer, src: Pointer, bursts: Bursts, nz: NzLayout) -> None:
    """Cut each row into 32-byte pieces, the last filled with zeros, and store them by column."""
    length, rows, _, src_pitch = bursts
    if not (op := starter(call, dst, src, bursts)(call, dst, src)):
        return
    _store_pieces(op, dst, op.read(src, length, rows, src_pitch), nz)


def copy_columns_to_nz(call: Call, dst: Pointer, src: Pointer, params: Dn2NzParams) -> None:
    dst, src = _as_whole_bytes(dst), _as_whole_bytes(src)
    count, size = in_range(call, "dn_num", params.dn_num, MAX_BURSTS), src.dtype.sizeof()
    rows = in_range(call, "n_value", params.n_value, _MAX_NZ)
    columns = in_range(call, "d_value", params.d_value, MAX_BURST_BYTES)
    src_matrix = in_range(call, "src_dn_matrix_stride", params.src_dn_matrix_stride, UINT40)
    src_column = in_range(call, "src_d_value", params.src_d_value, UINT40, int(columns > 1))
    layout, dst_matrix = _layout(call, params, count, rows, columns * size)
    bursts = Bursts(rows * size, columns, src_pitch=src_column * size)
    for index in range(count):
        target, source = dst.advance(index * dst_matrix), src.advance(index * src_matrix)
        if op := starter(call, target, source, bursts)(call, target, source):
            read = op.read(source, bursts.length, columns, bursts.src_pitch, align=1)
            value = Matrix.of_bytes(read, 8 * size).transposed().to_bytes(8 * size)
            _store_pieces(op, target, value, layout)


def copy_staged_to_nz(
    call: Call, dst: Pointer, src: Pointer, staged: Bursts, matrix: Bursts, nz: NzLayout
) -> None:
    """UB to L1 by way of GM: the `staged` bursts go there, and `matrix` is cut from them."""
    if not (op := starter(call, dst, src, staged)(call, dst, src)):
        return
    data, poison = op.read(src, staged.length, staged.rows, staged.src_pitch)
    unstaged = PoisonOrigin(
        f"bytes that {call.name} took from its workspace in GM, where no burst had put them",
        "make the Nd2NzParams describe the bursts: in GM they are block_len + dst_stride bytes "
        "apart",
        call.source,
    )
    if not matrix.length or not matrix.rows:
        return
    offsets = np.arange(matrix.rows)[:, None] * matrix.src_pitch + np.arange(matrix.length)
    burst, within = np.divmod(offsets, staged.dst_pitch)
    is_gap = (burst >= staged.rows) | (within >= staged.length)
    at = np.where(is_gap, 0, burst), np.where(is_gap, 0, within)
    values = data[at]
    tags = np.zeros_like(values) if poison is None else poison[at]
    values[is_gap] = POISON_BYTE
    if is_gap.any():
        tags[is_gap] = call.core.kernel_run.poison.tag(unstaged)
    _store_pieces(op, dst, Region(values, tags), nz)


def _store_pieces(op: Operation, dst: Pointer, rows: Region, nz: NzLayout) -> None:
    matrix = Matrix(*rows)
    if missing := -rows.data.shape[1] % DATA_BLOCK:
        matrix = matrix.arranged(lambda array: np.pad(array, ((0, 0), (0, missing))))
    if nz.row_pitch == DATA_BLOCK:  # Each column of pieces is then one run.
        op.write(dst, Region(*matrix.arranged(to_nz, DATA_BLOCK)), nz.piece_pitch)
        return
    for index, start in enumerate(range(0, matrix.values.shape[1], DATA_BLOCK)):
        pieces = matrix.cut(slice(None), slice(start, start + DATA_BLOCK))
        op.write(dst.shift(index * nz.piece_pitch), Region(*pieces), nz.row_pitch)
