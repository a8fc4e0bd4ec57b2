"""The loads of whole fractals: LoadData in two dimensions, its relatives, and Fill."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.cube import costs
from hcclsim._device.isa.cube.fractals import (
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    c0_of,
    read_runs,
    transposed_nz,
)
from hcclsim._device.isa.cube.matrix import Matrix, joined
from hcclsim._device.isa.cube.operands import (
    AnyTensor,
    LocalOfS,
    field,
    is_skipped,
    require,
    require_multiple,
    require_same_type,
    require_space,
)
from hcclsim._device.isa.cube.params import (
    InitConstValueParams,
    LoadData2DMxParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    LoadData2dTransposeParamsV2,
)
from hcclsim._device.isa.cube.side_memories import INDEX_RATIO, SCALE_RATIO, SideMemories
from hcclsim._device.isa.table.forms import Cpp, Plan, does_nothing
from hcclsim._device.isa.table.kinds import struct
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT8, UINT15, UINT16, UINT32
from hcclsim._device.isa.tensors import Local, LocalOfU
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, Runs, Space
from hcclsim._engine.boxes import box
from hcclsim._engine.history import WRITE
from hcclsim._rules import cube as rules

_PLAIN_TYPES = Types("i4 i8 u8 i16 u16 f16 bf16 i32 u32 f32")
_BLOCK_TYPES = Types("", "i8 u8 e2m1 e1m2 hif8 e4m3 e5m2 f16 bf16 i32 u32 f32")
_SQUARE_TYPES = Types("i4 i8 u8 f16 bf16 i32 u32 f32")
MX_TYPES = Types("", "e2m1 e1m2 e4m3 e5m2")
_FILL_TYPES = Types("i16 u16 f16 bf16 i32 u32 f32")

_Starter = Callable[[Call, Pointer, Pointer], Operation]
_TypedFill = Annotated[
    InitConstValueParams,
    replace(struct(InitConstValueParams), cpp="const InitConstValueParams<T>&"),
]


def _check_path(call: Call, dst: Pointer, src: Pointer, transposes: bool) -> None:
    require_same_type(call, dst, src)
    require_space(call, "src", src, Space.L1, Space.GM)
    path = f"{call.name} from {src.space.name} to {dst.space.name}"
    if src.space is Space.L1:
        require_space(call, "dst", dst, Space.L0A, Space.L0B)
    else:
        require_space(call, "dst", dst, Space.L1, Space.L0A, Space.L0B)
        call.require_chip(lambda chip: dst.space is Space.L1 or on_a2_a3(chip), path)
        call.require_chip(lambda chip: not transposes, f"{path} with if_transpose")
    if dst.dtype is dtypes.int4:
        call.require_chip(lambda chip: src.space is Space.L1 and on_a2_a3(chip), f"{path} of int4")


def _starter(
    call: Call, dst: Pointer, src: Pointer, length: int, count: int, pitch: int
) -> _Starter:
    if src.space is Space.GM:
        return copies.bus_starter(
            call, PipeID.PIPE_MTE2, Runs(length, count, abs(pitch)), is_read=True
        )
    chip = call.core.chip
    time = costs.move(chip, length * count, costs.load_rate(chip, dst.space))
    return lambda call, dst, src: call.issue(PipeID.PIPE_MTE1, time)


def _strips(
    call: Call, dst: Pointer, src: Pointer, first: int, runs: copies.Bursts, transposes: bool
) -> Plan:
    """Move strips of fractals, from fractal `first` on. They may be transposed as one matrix."""
    length, count, dst_pitch, src_pitch = runs
    if not length or not count:
        return does_nothing
    issue = _starter(call, dst, src, length, count, src_pitch)
    bits, c0 = src.dtype.bits, c0_of(src.dtype)
    align = 1 if src.space is Space.GM else 0  # 0 stands for the memory's usual alignment.

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        src = src.shift(first * FRACTAL_BYTES)
        op = issue(call, dst, src)
        value = read_runs(op, src, length, count, src_pitch, align)
        if transposes:
            value = Matrix.of_bytes(value, bits).arranged(transposed_nz, c0).to_bytes(bits)
        op.write(dst, copies.moved(op, value), dst_pitch)

    return run


@ascendc("LoadData", "load_data", decodes=True)
def load_fractals(
    call: Call, dst: Local, src: AnyTensor, load_data_params: LoadData2DParams
) -> Plan:
    """With LoadData2DParams, fractals from L1 or GM. Those of 16 bits can each be transposed."""
    if is_skipped(call):
        return does_nothing
    params, transposes = load_data_params, bool(load_data_params.if_transpose)
    _check_path(call, dst, src, transposes)
    _PLAIN_TYPES.require(call, src.dtype)
    if transposes:
        feature = f"{call.name} of {src.dtype} with if_transpose, which needs 16-bit elements"
        call.require_chip(lambda chip: src.dtype.bits == 16, feature)
    first, stride, gap = (
        field(call, params, name, UINT16) for name in ("start_index", "src_stride", "dst_gap")
    )
    count = field(call, params, "repeat_times", UINT8)
    if field(call, params, "addr_mode", 1):
        feature = f"{call.name} from L1 with addr_mode 1"
        call.require_chip(lambda chip: src.space is Space.GM, feature)
        stride = -stride
    if gap and count > 1 and src.space is Space.L1 and on_950(call.core.chip):
        call.report(
            rules.BAD_CUBE_PARAMS,
            f"{call.name}'s dst_gap is {gap}; the 950 is documented to ignore it",
            hint="use LoadData2DParamsV2",
            severity="warning",
        )
    runs = copies.Bursts(FRACTAL_BYTES, count, (gap + 1) * FRACTAL_BYTES, stride * FRACTAL_BYTES)
    if transposes:
        rate = costs.load_rate(call.core.chip, dst.space)
        return _squares(call, src, first, runs, src_gap=0, dst_gap=0, rate=rate)
    return _strips(call, dst, src, first, runs, transposes=False)


@ascendc("LoadData", decodes=True)
def load_block(
    call: Call, dst: Local, src: AnyTensor, load_data_params: LoadData2DParamsV2
) -> Plan:
    """With LoadData2DParamsV2, a block of an NZ matrix, which can be transposed as a whole."""
    if is_skipped(call):
        return does_nothing
    params, transposes = load_data_params, bool(load_data_params.if_transpose)
    call.require_chip(on_950, "LoadData2DParamsV2")
    _check_path(call, dst, src, transposes)
    _BLOCK_TYPES.require(call, src.dtype)
    bands, strips = (field(call, params, name, UINT8) for name in ("m_step", "k_step"))
    stride = field(call, params, "src_stride", 2**31 - 1, -(2**31))
    first = field(call, params, "k_start_position", UINT32) * abs(stride)
    first += field(call, params, "m_start_position", UINT32)
    if transposes:
        c0, when = c0_of(src.dtype), f"to transpose {src.dtype}"
        if not (
            require_multiple(call, "m_step", bands, max(c0 // FRACTAL_ROWS, 1), when)
            and require_multiple(call, "k_step", strips, max(FRACTAL_ROWS // c0, 1), when)
        ):
            return does_nothing
    dst_pitch = field(call, params, "dst_stride", UINT16) * FRACTAL_BYTES
    runs = copies.Bursts(bands * FRACTAL_BYTES, strips, dst_pitch, stride * FRACTAL_BYTES)
    return _strips(call, dst, src, first, runs, transposes)


@ascendc("LoadData", decodes=True, cpp=Cpp("typename T, typename U"))
def load_block_with_scales(
    call: Call,
    dst: LocalOfU,
    src: Local,
    src_mx: LocalOfS,
    load_data_params: LoadData2DParamsV2,
    load_mx_data_params: LoadData2DMxParams,
) -> Plan:
    """With `src_mx`, it also loads the scales for MmadMx."""
    if is_skipped(call):
        return does_nothing
    MX_TYPES.require(call, src.dtype)
    Types("e8m0").require(call, src_mx.dtype)
    require_space(call, "src_mx", src_mx, Space.L1)
    load, params = load_block(call, dst, src, load_data_params), load_mx_data_params
    bands, width = (field(call, params, name, UINT8) for name in ("x_step", "y_step"))
    band, column, src_pitch, dst_pitch = (
        field(call, params, name, UINT16)
        for name in ("x_start_position", "y_start_position", "src_stride", "dst_stride")
    )
    length, start = width * DATA_BLOCK, (band * src_pitch + column) * DATA_BLOCK
    time = costs.move(call.core.chip, bands * length, costs.TABLE_RATE)

    def run(call: Call, dst: Pointer, src: Pointer, src_mx: Pointer) -> None:
        load(call, dst, src)
        op = call.issue(PipeID.PIPE_MTE1, time)
        scales = op.read(src_mx.shift(start), length, bands, src_pitch * DATA_BLOCK)
        target = call.core.extension(SideMemories).beside(dst, SCALE_RATIO)
        op.write(target, scales, dst_pitch * DATA_BLOCK, align=1)

    return run


def _fractals_in_square(pointer: Pointer) -> int:
    c0 = c0_of(pointer.dtype)
    return max(c0 // FRACTAL_ROWS, FRACTAL_ROWS // c0)


def _squares(
    call: Call, src: Pointer, first: int, runs: copies.Bursts, src_gap: int, dst_gap: int, rate: int
) -> Plan:
    """Transpose squares. `runs` are their first fractals, and the gaps lie before the others."""
    _, count, dst_pitch, src_pitch = runs
    if not count:
        return does_nothing
    bits, c0, parts = src.dtype.bits, c0_of(src.dtype), _fractals_in_square(src)
    time = costs.move(call.core.chip, count * parts * FRACTAL_BYTES, rate)
    as_strips = count, -1, max(c0, FRACTAL_ROWS) * c0

    def transposed(squares: dtypes.Array) -> dtypes.Array:
        return transposed_nz(squares.reshape(as_strips), c0).reshape(count, parts, -1)

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        op = call.issue(PipeID.PIPE_MTE1, time)
        starts = (src.shift((first + at * (src_gap + 1)) * FRACTAL_BYTES) for at in range(parts))
        read = [read_runs(op, start, FRACTAL_BYTES, count, src_pitch) for start in starts]
        squares = joined([Matrix.of_bytes(each, bits) for each in read], axis=1)
        data, tags = copies.moved(op, squares.arranged(transposed).to_bytes(bits))
        for at in range(parts):
            part = Region(data[:, at], None if tags is None else tags[:, at])
            op.write(dst.shift(at * (dst_gap + 1) * FRACTAL_BYTES), part, dst_pitch)

    return run


_TRANSPOSING = "LoadDataWithTranspose", "load_data_with_transpose"


@ascendc(
    *_TRANSPOSING,
    decodes=True,
    kinds={"load_data_params": LoadData2dTransposeParamsV2},
    cpp=None,
)
@ascendc(*_TRANSPOSING, decodes=True, kinds={"load_data_params": LoadData2dTransposeParams})
def load_squares(
    call: Call,
    dst: Local,
    src: Local,
    load_data_params: LoadData2dTransposeParams | LoadData2dTransposeParamsV2,
) -> Plan:
    """Squares of one, two or four fractals from L1 to L0A or L0B, each transposed."""
    if is_skipped(call):
        return does_nothing
    params, chip = load_data_params, call.core.chip
    _check_path(call, dst, src, transposes=True)
    _SQUARE_TYPES.require(call, src.dtype)
    if dst.space is Space.L0A:
        call.require_chip(on_a2_a3, f"{call.name} to L0A")
        call.require_chip(lambda chip: src.dtype.bits > 4, f"{call.name} of int4 to L0A")
    parts, count = _fractals_in_square(src), field(call, params, "repeat_times", UINT8)
    first, stride, gap, part_gap = (
        field(call, params, name, UINT16)
        for name in ("start_index", "src_stride", "dst_gap", "dst_frac_gap")
    )
    if isinstance(params, LoadData2dTransposeParamsV2):
        call.require_chip(on_950, "LoadData2dTransposeParamsV2")
        src_gap = field(call, params, "src_frac_gap", UINT16)
    else:
        first, stride, src_gap = first * parts, stride * parts, 0
    if field(call, params, "addr_mode", 1):
        stride = -stride
    require(
        call,
        not copies.lattice_overlaps(count, gap + 1, parts, part_gap + 1),
        f"dst_gap of {gap} and dst_frac_gap of {part_gap} put two fractals in one place",
        f"each repeat writes {parts} fractals; leave room for them with one of the gaps",
    )
    runs = copies.Bursts(FRACTAL_BYTES, count, (gap + 1) * FRACTAL_BYTES, stride * FRACTAL_BYTES)
    rate = costs.NARROW_RATE if dst.space is Space.L0B else costs.load_rate(chip, dst.space)
    return _squares(call, src, first, runs, src_gap, part_gap, rate)


@ascendc("LoadDataWithSparse", decodes=True, chips=on_a2_a3)
def load_data_with_sparse(
    call: Call, dst: Local, src: Local, idx: LocalOfU, load_data_param: LoadData2DParams
) -> Plan:
    """Consecutive fractals of a compressed B, and their indices, for MmadWithSparse."""
    if is_skipped(call):
        return does_nothing
    require_space(call, "dst", dst, Space.L0B)
    require_space(call, "src", src, Space.L1)
    require_space(call, "idx", idx, Space.L1)
    require_same_type(call, dst, src)
    Types("i8").require(call, src.dtype)
    Types("u8").require(call, idx.dtype)
    start = field(call, load_data_param, "start_index", UINT16) * FRACTAL_BYTES
    length = field(call, load_data_param, "repeat_times", UINT8) * FRACTAL_BYTES
    time = costs.move(call.core.chip, length, costs.NARROW_RATE)

    def run(call: Call, dst: Pointer, src: Pointer, idx: Pointer) -> None:
        op = call.issue(PipeID.PIPE_MTE1, time)
        op.write(dst, op.read(src.shift(start), length))
        indices = op.read(idx.shift(start // INDEX_RATIO), length // INDEX_RATIO)
        op.write(call.core.extension(SideMemories).beside(dst, INDEX_RATIO), indices, align=1)

    return run


@ascendc("InitConstValue", "init_const_value")
@ascendc("Fill", "fill")
def fill_blocks(call: Call, dst: Local, init_const_value_params: _TypedFill) -> None:
    """With InitConstValueParams, it sets blocks of L1, L0A or L0B to one value."""
    if is_skipped(call):
        return
    params, chip, in_l1 = init_const_value_params, call.core.chip, dst.space is Space.L1
    require_space(call, "dst", dst, Space.L1, Space.L0A, Space.L0B)
    call.require_chip(lambda chip: in_l1 or on_a2_a3(chip), f"{call.name} in {dst.space.name}")
    _FILL_TYPES.require(call, dst.dtype)
    count, blocks, gap = (
        field(call, params, name, UINT15) for name in ("repeat_times", "block_num", "dst_gap")
    )
    if not count or not blocks:
        return
    unit = DATA_BLOCK if in_l1 else FRACTAL_BYTES
    length, pitch = blocks * unit, (blocks + gap) * unit
    time = costs.move(chip, count * length, costs.load_rate(chip, dst.space))
    op = call.issue(PipeID.PIPE_MTE2 if in_l1 else PipeID.PIPE_MTE1, time)
    if count * length > dst.memory.data.size:  # Refuse it before allocating so much.
        op.check(WRITE, dst, box(dst.offset, length, count, pitch))
    value = dtypes.scalar(params.init_value, dst.dtype, f"{call.name}'s init_value")
    op.write(dst, Region(np.tile(value.view(np.uint8), (count, length // value.nbytes))), pitch)
