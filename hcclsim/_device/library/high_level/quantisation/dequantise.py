"""AscendDequant and Dequantize: a Matmul's int32 results times their scales, as floats."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.arithmetic import MUL
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import SCALAR
from hcclsim._device.isa.tensors import Local, LocalOfU, LocalTensor, pointer_of
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import applied, converted, rearranged, with_padding
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    SizedOfU,
    Work,
    cost_of,
    high_level,
    sized_tensor,
)
from hcclsim._device.library.high_level.parameters import LocalInts, unused_tensor_kind
from hcclsim._device.library.high_level.quantisation.params import (
    AscendDeQuantConfig,
    AscendDeQuantParam,
    AscendDeQuantPolicy,
    DequantizeConfig,
    DequantizeParams,
    DeQuantMode,
    DequantParams,
    QuantizePolicy,
)
from hcclsim._device.library.high_level.quantisation.scales import (
    UNIFIED_TEMPLATES,
    AnyOffset,
    AnyScale,
    Factor,
    Granularity,
    LocalOfV,
    ScaleType,
    combinations,
    require_types,
)
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_BLOCK
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

_COST = cost_of(3)
_BY_COLUMN = combinations(("i32", "u64", "f16"), ("i32", "bf16 f32", "bf16 f32"))
_BY_ROW_OR_GROUP = combinations(
    ("i32 f32", "f16", "f16"), ("i32 f32", "bf16", "bf16"), ("i32 f32", "f32", "f16 bf16 f32")
)
_SINGLE_ROW = DeQuantMode.DEQUANT_WITH_SINGLE_ROW
_TEMPLATES = Cpp("typename T, typename U, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW")
_dequant = partial(high_level, "AscendDequant", "ascend_dequant", cost=_COST)


def _scaled(
    work: Work, target: DataType, source: Lanes, source_type: DataType, scales: Lanes
) -> Lanes:
    call, wide = work.call, dtypes.float32
    product = applied(call, MUL, wide, converted(call, source, source_type, wide), scales)
    return converted(call, product, wide, target)


def _by_column(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scale: Factor,
    scratch: LocalTensor | None,
    params: DequantParams,
    last_row: int | None = None,
) -> None:
    """The rows of dst are padded to whole blocks. `last_row` is its length, if it is cut short."""
    rows, columns, used = params.m, params.n, params.cal_count
    given_as = scale.dtype if isinstance(scale, Pointer) else dtypes.float32
    require_types(call, (src.dtype, given_as, dst.dtype), _BY_COLUMN, _BY_COLUMN)
    constraints = Constraints(call)
    constraints.require_sizes(m=rows)
    constraints.require_whole_blocks("n", columns, src.dtype)
    constraints.require(
        1 <= used <= columns, f"calCount is {used}, and n is {columns}", "it is from 1 to n"
    )
    if constraints.are_broken or not rows:
        return
    work = Work(call, _COST, src.dtype, rows * columns)
    granularity = Granularity(QuantizePolicy.PER_CHANNEL, rows, used)
    scales = granularity.spread(work, scale, given_as, dtypes.float32)
    result = _scaled(work, dst.dtype, work.read(src, used, rows, columns), src.dtype, scales)
    if used < columns:
        result = rearranged(result, lambda each: np.pad(each, ((0, 0), (0, columns - used))))
        is_padding = np.broadcast_to(np.arange(columns) >= used, (rows, columns))
        result = with_padding(work, result, is_padding)
    pitch = round_up(columns, DATA_BLOCK // dst.dtype.sizeof())
    constraints.require_apart(dst, (rows - 1) * pitch + columns, src, rows * columns, "warning")
    if not on_950(call.core.chip):  # The scales and at least one row become floats there.
        of_scales = round_up(used, FLOATS_PER_BLOCK)
        size = ScratchSize(
            FLOAT_BYTES * (of_scales + rows * columns), FLOAT_BYTES * (of_scales + columns)
        )
        work.use_scratch(scratch, size)
    if last_row:
        rows -= 1
        work.write(dst.advance(rows * pitch), rearranged(result, lambda each: each[-1, :last_row]))
    if rows:
        work.write(dst, rearranged(result, lambda each: each[:rows]), pitch)


@_dequant(cpp=_TEMPLATES, kinds={"deq_scale": LocalOfU})
@_dequant(
    cpp=_TEMPLATES, kinds={"deq_scale": Annotated[float, replace(SCALAR, cpp="U", deduces=("U",))]}
)
def dequantise_rows(
    call: Call,
    dst: Local,
    src: LocalInts,
    deq_scale: Factor,
    shared_tmp_buffer: Scratch,
    params: DequantParams,
    *,
    mode: DeQuantMode = _SINGLE_ROW,
) -> None:
    """`src * deq_scale`, computed as floats. A tensor gives each column its scale."""
    used, lanes = params.cal_count, DATA_BLOCK // dst.dtype.sizeof()
    has_whole_rows = 0 < used <= params.n and not (used % lanes or params.n % used)
    if mode is _SINGLE_ROW and params.m == 1 and has_whole_rows:
        params = DequantParams(params.n // used, used, used)
    _by_column(call, dst, src, deq_scale, shared_tmp_buffer, params)


@_dequant(cpp=_TEMPLATES, may_omit=["count"])
def dequantise_elements(
    call: Call,
    dst: Local,
    src: Annotated[LocalTensor, sized_tensor("int32_t")],
    deq_scale: SizedOfU,
    shared_tmp_buffer: Scratch,
    count: int,
    *,
    mode: DeQuantMode = _SINGLE_ROW,
) -> None:
    columns, size = deq_scale.get_size(), src.get_size()
    count = size if count is None else count
    constraints = Constraints(call)
    constraints.require(
        columns and not size % columns and 0 < count <= size,
        f"src has {size} elements and its deqScale has {columns}, for a count of {count}",
        "without DequantParams, deqScale's size is the length of a row; set it with SetSize",
    )
    if not constraints.are_broken:
        params = DequantParams(ceil_div(count, columns), columns, columns)
        source, scales = pointer_of(src, "src"), pointer_of(deq_scale, "deqScale")
        _by_column(call, dst, source, scales, shared_tmp_buffer, params, count % columns)


def _by_policy(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scale: Factor | None,
    granularity: Granularity | None,
    has_offset: bool,
    of_number: DataType = dtypes.float32,
) -> None:
    if has_offset:
        raise UsageError(f"{call.name}'s hasOffset is reserved, and must be false")
    if not granularity:
        return
    given_as = granularity.scale_type(call, scale, of_number)
    assert scale is not None
    allowed = _BY_COLUMN if granularity.is_by_column else _BY_ROW_OR_GROUP
    require_types(call, (src.dtype, given_as, dst.dtype), allowed)
    if granularity.has_whole_blocks(call, dst, src):
        rows, columns, count = granularity.rows, granularity.columns, granularity.count
        Constraints(call).require_apart(dst, count, src, count, "warning")
        work = Work(call, _COST, src.dtype, count)
        scales = granularity.spread(work, scale, given_as, dtypes.float32)
        source = work.read(src, columns, rows, columns)
        work.write(dst, _scaled(work, dst.dtype, source, src.dtype, scales))


@_dequant(
    chips=on_950,
    cpp=Cpp(
        "typename T, typename U, typename V, const AscendDeQuantConfig& config, "
        "const AscendDeQuantPolicy& policy"
    ),
)
def dequantise_by_policy(
    call: Call,
    dst: Local,
    src: LocalOfU,
    scale: LocalOfV,
    offset: Annotated[Pointer | None, unused_tensor_kind("V")],
    shared_tmp_buffer: Scratch,
    para: AscendDeQuantParam,
    *,
    config: AscendDeQuantConfig,
    policy: AscendDeQuantPolicy,
) -> None:
    granularity = Granularity.of(call, policy, para, config.k_dim)
    _by_policy(call, dst, src, scale, granularity, config.has_offset)


@high_level(
    "Dequantize",
    chips=on_950,
    cpp=Cpp(f"const DequantizeConfig& config, {UNIFIED_TEMPLATES}"),
    cost=_COST,
)
def dequantize(
    call: Call,
    dst: Local,
    src: LocalOfU,
    scale: AnyScale,
    offset: AnyOffset,
    shared_tmp_buffer: Scratch,
    params: DequantizeParams,
    *,
    config: DequantizeConfig,
    scale_type: ScaleType = dtypes.float32,
) -> None:
    """`src * scale`, computed as floats. The offset is reserved."""
    granularity = Granularity.of(call, config.policy, params, config.k_dim)
    _by_policy(call, dst, src, scale, granularity, config.has_offset, scale_type)
