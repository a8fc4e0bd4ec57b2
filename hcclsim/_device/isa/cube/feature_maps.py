"""LoadData in three dimensions, which unfolds a feature map into a matrix and loads a block of it.

The map is NC1HWC0. A row of the matrix is one position of the filter, and its columns run over C1,
the filter's taps and C0. With one tap this is an NZ matrix, so plain matmuls use it too.
"""

from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK, Array
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import NotModelled, integer
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.cube import costs
from hcclsim._device.isa.cube.fractals import FRACTAL_BYTES, FRACTAL_ROWS, c0_of, to_nz, to_zz
from hcclsim._device.isa.cube.matrix import Matrix, joined
from hcclsim._device.isa.cube.operands import (
    field,
    is_skipped,
    require,
    require_multiple,
    require_same_type,
    require_space,
)
from hcclsim._device.isa.cube.params import (
    IS_RESER_LOAD3D_DEFAULT_CONFIG,
    FmatrixMode,
    IsResetLoad3dConfig,
    LoadData3DParamsV2,
    LoadData3DParamsV2Pro,
)
from hcclsim._device.isa.cube.settings import CubeSettings, FeatureMap, missing, set_fmatrix
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import struct
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT8, UINT15, UINT16
from hcclsim._device.isa.tensors import Local
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.poison import POISON_BYTE, PoisonOrigin
from hcclsim._device.memory.spaces import Pointer, Region, Space
from hcclsim._engine.boxes import box
from hcclsim._engine.history import WRITE

_TYPES = Types("i4 i8 u8 f16 bf16 i32 u32 f32", "hif8 e4m3 e5m2")
_MAX_STRIDE = 63
_LARGE_FILTER = 256  # What filter_size_w and filter_size_h add.
_SMALL_CHANNELS = 4, 8, 16, 32  # What a last, narrow C0 may hold.

_PARAMS = struct(LoadData3DParamsV2)
_Params = Annotated[
    LoadData3DParamsV2,
    replace(
        _PARAMS,
        cpp="const LoadData3DParamsV2<T>&",
        passed=_PARAMS.passed.replace("{}.padList", "hcclsim::pad_word({}.padList)"),
    ),
]
_WITH_CONFIG = Cpp(
    "typename T, const IsResetLoad3dConfig& default_config = IS_RESER_LOAD3D_DEFAULT_CONFIG"
)


class _Axis(NamedTuple):
    """How the filter slides along the height or the width."""

    size: int
    before: int
    after: int
    taps: int
    stride: int
    dilation: int

    @property
    def positions(self) -> int:
        slack = self.size + self.before + self.after - (self.taps - 1) * self.dilation - 1
        return max(slack // self.stride + 1, 0)

    def coordinates(self, positions: Array, taps: Array) -> Array:
        found: Array = positions[:, None] * self.stride - self.before + taps * self.dilation
        return found


class _Block(NamedTuple):
    """Part of the unfolded matrix. A piece is a column of 32 bytes."""

    row: int
    rows: int
    piece: int
    pieces: int


class _Unfolding(NamedTuple):
    height: _Axis
    width: _Axis
    planes: int  # C1

    @property
    def rows(self) -> int:
        return self.height.positions * self.width.positions

    @property
    def pieces(self) -> int:
        return self.planes * self.height.taps * self.width.taps


@ascendc("LoadDataWithStride", "load_data_with_stride", True, cpp=_WITH_CONFIG, chips=on_950)
@ascendc("LoadData", "load_data", False, cpp=_WITH_CONFIG)
def load_feature_map(
    needs_stride: bool,
    call: Call,
    dst: Local,
    src: Local,
    load_data_params: _Params,
    default_config: IsResetLoad3dConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,
) -> None:
    """With LoadData3DParamsV2, a block of an unfolded feature map. L0B gets it transposed."""
    params, settings = load_data_params, call.core.extension(CubeSettings)
    if is_skipped(call):
        return
    if default_config.is_set_f_matrix:
        set_fmatrix(call, params.l1_h, params.l1_w, params.pad_list, FmatrixMode.FMATRIX_LEFT)
    if default_config.is_set_padding:
        settings.padding = params.pad_value
    if needs_stride and not settings.repeat.dst_stride:
        missing(call, "a dst_stride", "set_load_data_repeat_with_stride")
    _load(call, dst, src, params)


@ascendc("LoadData")
def load_packed_feature_map(
    call: Call, dst: Local, src: Local, load_data_params: LoadData3DParamsV2Pro
) -> None:
    """With LoadData3DParamsV2Pro, the map is the one that SetFmatrix described."""
    if is_skipped(call):
        return
    packed = vars(load_data_params).copy()
    block = integer(packed.pop("ext_config"), f"{call.name}'s ext_config")
    filter_ = integer(packed.pop("filter_config"), f"{call.name}'s filter_config")
    for at, name in enumerate(("k_extension", "m_extension", "k_start_pt", "m_start_pt")):
        packed[name] = (block >> (16 * at)) & UINT16
    for at, name in enumerate(("stride", "filter", "dilation_filter")):
        packed[f"{name}_w"] = (filter_ >> (16 * at)) & UINT8
        packed[f"{name}_h"] = (filter_ >> (16 * at + 8)) & UINT8
    _load(call, dst, src, LoadData3DParamsV2(**packed))


def _load(call: Call, dst: Pointer, src: Pointer, params: LoadData3DParamsV2) -> None:
    settings, chip, dtype = call.core.extension(CubeSettings), call.core.chip, src.dtype
    transposes = bool(params.en_transpose) or dst.space is Space.L0B
    _check_operands(call, dst, src, params, transposes)
    feature_map = settings.feature_maps.get(FmatrixMode(bool(params.f_matrix_ctrl)))
    if feature_map is None:
        missing(call, "the feature map's shape", "set_fmatrix")
    unfolding = _unfolding(call, params, feature_map, c0_of(dtype))
    blocks = _blocks(call, params, unfolding, dtype) if unfolding else []
    if not unfolding or not blocks:
        return

    width = unfolding.width
    lines = ceil_div(min(FRACTAL_ROWS, blocks[0].rows), max(width.positions, 1))
    fractals = ceil_div(blocks[0].rows, FRACTAL_ROWS) * blocks[0].pieces * len(blocks)
    rate = costs.feature_map_rate(chip, dst.space, width.stride, lines)
    op = call.issue(PipeID.PIPE_MTE1, costs.move(chip, fractals * FRACTAL_BYTES, rate))
    if fractals * FRACTAL_BYTES > dst.memory.data.size:  # Refuse it before allocating so much.
        op.check(WRITE, dst, box(dst.offset, fractals * FRACTAL_BYTES))

    tag = op.kernel_run.poison.tag(_beyond(call))
    parts = [_gather(call, op, src, unfolding, each, tag) for each in blocks]
    matrices = [Matrix.of_bytes(copies.moved(op, each), dtype.bits) for each in parts]
    if len(blocks) > 1:
        matrices = [each.heightened(FRACTAL_ROWS, tag) for each in matrices]
    matrix = joined(matrices, axis=settings.repeat.repeat_mode)
    _store(op, dst, matrix.transposed() if transposes else matrix, transposes, tag)


def _check_operands(
    call: Call, dst: Pointer, src: Pointer, params: LoadData3DParamsV2, transposes: bool
) -> None:
    require_space(call, "dst", dst, Space.L0A, Space.L0B)
    require_space(call, "src", src, Space.L1)
    require_same_type(call, dst, src)
    _TYPES.require(call, src.dtype)
    if src.dtype is dtypes.int4:
        call.require_chip(on_a2_a3, f"{call.name} of int4")
    if transposes and src.dtype.bits < 16:
        feature = f"a 3D {call.name} that transposes {src.dtype}, as every one to L0B does"
        call.require_chip(lambda chip: on_950(chip) and src.dtype.bits == 8, feature)
    call.require_chip(lambda chip: not params.en_small_k, f"{call.name} with en_small_k")


def _unfolding(
    call: Call, params: LoadData3DParamsV2, feature_map: FeatureMap, c0: int
) -> _Unfolding | None:
    """How the filter slides over the map, or None if there is nothing to load."""

    def axis(letter: str, size: int, before: int, after: int) -> _Axis:
        taps = field(call, params, f"filter_{letter}", UINT8)
        if getattr(params, f"filter_size_{letter}"):
            taps += _LARGE_FILTER
        # The hardware takes a stride or a dilation of 0 as 1 (inferred).
        stride = field(call, params, f"stride_{letter}", _MAX_STRIDE) or 1
        dilation = field(call, params, f"dilation_filter_{letter}", UINT8) or 1
        return _Axis(size, before, after, taps, stride, dilation)

    left, right, top, bottom = feature_map.padding
    height = axis("h", feature_map.height, top, bottom)
    width = axis("w", feature_map.width, left, right)
    channels = field(call, params, "channel_size", UINT16)
    if channels % c0 in _SMALL_CHANNELS:
        raise NotModelled(
            f"hcclsim does not model a 3D {call.name} whose channel_size, {channels}, is not a "
            f"multiple of {c0}"
        )
    if not require_multiple(call, "channel_size", channels, c0):
        return None
    is_empty = 0 in (channels, height.size, width.size, height.taps, width.taps)
    return None if is_empty else _Unfolding(height, width, channels // c0)


def _blocks(
    call: Call, params: LoadData3DParamsV2, unfolding: _Unfolding, dtype: dtypes.DataType
) -> list[_Block]:
    """The block that each repeat loads."""
    c0, repeat = c0_of(dtype), call.core.extension(CubeSettings).repeat
    rows, columns, column = (
        field(call, params, name, UINT16) for name in ("m_extension", "k_extension", "k_start_pt")
    )
    row = field(call, params, "m_start_pt", UINT15)
    if not rows or not columns:
        return []
    require_multiple(call, "k_start_pt", column, c0)
    first = _Block(row, rows, column // c0, ceil_div(columns, c0))
    if first.piece + first.pieces < unfolding.pieces:
        require_multiple(call, "k_extension", columns, c0, "unless it reaches the last fractal")
    if dtype.bits < 32 and row + ceil_div(rows, FRACTAL_ROWS) * FRACTAL_ROWS < unfolding.rows:
        require_multiple(
            call, "m_extension", rows, FRACTAL_ROWS, "unless it reaches the last fractal"
        )
    if not require(
        call,
        row < unfolding.rows and first.piece < unfolding.pieces,
        f"block starts at ({row}, {column}), outside the unfolded matrix of {unfolding.rows} by "
        f"{unfolding.pieces * c0}",
        "l1_h times l1_w gives the rows, and channel_size the columns",
    ):
        return []
    steps = [at * repeat.repeat_stride for at in range(repeat.repeat_time)]
    if repeat.repeat_mode:
        return [first._replace(piece=first.piece + step) for step in steps]
    return [first._replace(row=row + step * FRACTAL_ROWS) for step in steps]


def _beyond(call: Call) -> PoisonOrigin:
    return PoisonOrigin(
        f"what {call.name} put in L0 beyond its block or its feature map",
        "give Mmad and Fixpipe only the rows and columns that were loaded",
        call.source,
    )


def _gather(
    call: Call, op: Operation, src: Pointer, unfolding: _Unfolding, block: _Block, tag: int
) -> Region:
    """The block's bytes, row by row. Only the span of the map that it needs is read."""
    height, width, _ = unfolding
    shape = block.rows, block.pieces, DATA_BLOCK
    data, tags = np.full(shape, POISON_BYTE, np.uint8), np.full(shape, tag, np.uint8)
    rows = np.arange(block.row, min(block.row + block.rows, unfolding.rows))
    pieces = np.arange(block.piece, min(block.piece + block.pieces, unfolding.pieces))
    planes, taps = np.divmod(pieces, height.taps * width.taps)
    line, place = np.divmod(rows, width.positions)
    y, x = height.coordinates(line, taps // width.taps), width.coordinates(place, taps % width.taps)
    is_inside = (y >= 0) & (y < height.size) & (x >= 0) & (x < width.size)
    known = np.s_[: len(rows), : len(pieces)]
    tags[known] = 0

    if is_inside.any():
        pixels = y * width.size + x
        low, high = int(pixels[is_inside].min()), int(pixels[is_inside].max()) + 1
        pitch, count = height.size * width.size * DATA_BLOCK, int(planes[-1] - planes[0]) + 1
        start = src.shift(int(planes[0]) * pitch + low * DATA_BLOCK)
        _require_within_boundary(
            call, start.offset + (count - 1) * pitch + (high - low) * DATA_BLOCK
        )
        span = op.read(start, (high - low) * DATA_BLOCK, count, pitch)
        at = planes - planes[0], np.where(is_inside, pixels - low, 0)
        data[known] = span.data.reshape(count, -1, DATA_BLOCK)[at]
        if span.poison is not None:
            tags[known] = span.poison.reshape(count, -1, DATA_BLOCK)[at]
    if not is_inside.all():
        data[known][~is_inside], tags[known][~is_inside] = _padding(call, src.dtype), 0
    return Region(
        data.reshape(block.rows, -1), tags.reshape(block.rows, -1) if tags.any() else None
    )


def _require_within_boundary(call: Call, end: int) -> None:
    if 0 < call.core.extension(CubeSettings).boundary < end:
        raise NotModelled(
            f"hcclsim does not model a {call.name} that wraps around at SetLoadDataBoundary's value"
        )


def _padding(call: Call, dtype: dtypes.DataType) -> Array:
    """32 bytes of the padding value."""
    padding = call.core.extension(CubeSettings).padding
    if padding is None:
        missing(call, "a padding value", "set_load_data_padding_value")
    value = dtypes.scalar(padding, dtype, f"{call.name}'s padding value").view(np.uint8)
    if dtype.bits == 4:
        value = (value & 0xF) * 0x11  # Each byte holds the element twice.
    return np.tile(value, DATA_BLOCK // value.size)


def _store(op: Operation, dst: Pointer, matrix: Matrix, was_transposed: bool, tag: int) -> None:
    assert op.core
    bits, c0, is_950 = dst.dtype.bits, c0_of(dst.dtype), on_950(op.core.chip)
    matrix = matrix.heightened(FRACTAL_ROWS, tag)
    if dst.space is Space.L0A and not is_950:
        # A transposed band of floats has an even number of fractals: see k_direction_align.
        matrix = matrix.widened(max(c0, FRACTAL_ROWS) if was_transposed else c0, tag)
        value = matrix.arranged(to_zz, c0).to_bytes(bits)
    else:
        value = matrix.widened(c0, tag).arranged(to_nz, c0).to_bytes(bits)
    stride = op.core.extension(CubeSettings).repeat.dst_stride if is_950 else 0
    op.write(dst, value, stride * FRACTAL_BYTES or value.data.shape[1])
