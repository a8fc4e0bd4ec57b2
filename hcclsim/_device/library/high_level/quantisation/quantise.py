"""AscendQuant and Quantize: `src * scale + offset`, rounded to a narrow type with saturation."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.enums import RoundMode
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.numerics.arithmetic import ADD, MUL
from hcclsim._device.isa.numerics.conversion import Rounding, convert
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import F
from hcclsim._device.isa.tensors import Local, LocalOfU, LocalTensor, pointer_of, tensor_kind
from hcclsim._device.isa.vector.casts import ROUNDINGS
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import applied, converted
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    SizedOfU,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import unused_tensor_kind
from hcclsim._device.library.high_level.quantisation.params import (
    AscendQuantConfig,
    AscendQuantParam,
    AscendQuantPolicy,
    QuantizeConfig,
    QuantizeParams,
    QuantizePolicy,
)
from hcclsim._device.library.high_level.quantisation.scales import (
    FP4,
    GROUP_UNIT,
    UNIFIED_TEMPLATES,
    AnyOffset,
    AnyScale,
    Factor,
    Granularity,
    LocalOfV,
    ScaleType,
    combinations,
    require_types,
    used_offset,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

LEAST_FOR_QUANT = 512
_COST = cost_of(4)
_DEFAULT_CONFIG = AscendQuantConfig()
_NARROW = "i8 hif8 e4m3 e5m2 e2m1 e1m2"
_TO_INT8 = combinations(("f16", "f16", "i8"), ("f32", "f32", "i8"))
_TO_NARROW = combinations(
    ("f16", "f16", _NARROW), ("bf16", "bf16", _NARROW), ("f16 bf16 f32", "f32", _NARROW)
)
_FP8 = dtypes.fp8_e4m3fn, dtypes.fp8_e5m2


def _rounding(target: DataType, mode: RoundMode) -> Rounding:
    """A rounding mode that the target type lacks is replaced by that type's default."""
    rounding = ROUNDINGS.get(mode, Rounding.NEAREST_EVEN)
    if target is dtypes.hifloat8:
        return rounding if rounding is Rounding.HYBRID else Rounding.NEAREST_AWAY
    is_lacking = target in _FP8 or rounding in (Rounding.HYBRID, Rounding.ODD)
    return Rounding.NEAREST_EVEN if is_lacking else rounding


def _quantised(
    work: Work,
    target: DataType,
    src: Pointer,
    scale: Factor,
    offset: Factor | None,
    granularity: Granularity,
    given_as: DataType,
    dtype: DataType,
    mode: RoundMode = RoundMode.CAST_RINT,
) -> Lanes:
    """The scale and offset have the type `given_as`, and each step is rounded to `dtype`."""
    call, columns = work.call, granularity.columns
    if target in FP4 and granularity.policy is not QuantizePolicy.PER_GROUP:
        raise UsageError(f"{call.name} gives {target} only for PER_GROUP")
    lanes = converted(call, work.read(src, columns, granularity.rows, columns), src.dtype, dtype)
    lanes = applied(call, MUL, dtype, lanes, granularity.spread(work, scale, given_as, dtype))
    if target in FP4:  # It is converted only from bfloat16, and takes no offset.
        lanes, dtype = converted(call, lanes, dtype, dtypes.bfloat16), dtypes.bfloat16
    elif offset is not None:
        lanes = applied(call, ADD, dtype, lanes, granularity.spread(work, offset, given_as, dtype))
    if dtype is dtypes.bfloat16 and target is dtypes.hifloat8:
        lanes, dtype = converted(call, lanes, dtype, dtypes.float32), dtypes.float32
    values = convert(lanes.values, dtype, target, _rounding(target, mode), saturate=True)
    return Lanes(values, lanes.tags)


def _through_halves(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scratch: LocalTensor | None,
    scale: Factor,
    offset: Factor,
    granularity: Granularity,
) -> None:
    """AscendQuant without a policy. Even floats are narrowed first, unless the result is fp8."""
    require_types(call, (src.dtype, src.dtype, dst.dtype), _TO_NARROW, _TO_INT8)
    if not granularity.count:
        return
    given_as = src.dtype if isinstance(scale, Pointer) else dtypes.float32
    dtype = dtypes.float32 if dst.dtype in _FP8 else dtypes.float16
    work = Work(call, _COST, src.dtype, granularity.count)
    result = _quantised(work, dst.dtype, src, scale, offset, granularity, given_as, dtype)
    if not on_950(call.core.chip):
        most = 2 * round_up(granularity.count, DATA_BLOCK)
        work.use_scratch(scratch, ScratchSize(most, min(most, LEAST_FOR_QUANT)))
    work.write(dst, result)


def _forms(kinds: dict[str, Any] | None = None, **options: Any) -> Callable[[F], F]:
    """Every chip has a form that gives int8. The 950 has another, which names the type of dst."""
    rest = "typename U, bool is_reuse_source = false, "
    rest += "const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG"
    row = partial(high_level, "AscendQuant", "ascend_quant", cost=_COST, **options)
    to_int8 = {"dst": Annotated[Pointer, tensor_kind(LocalTensor, "int8_t")], **(kinds or {})}

    def decorate(body: F) -> F:
        row(cpp=Cpp(rest), kinds=to_int8)(body)
        return row(cpp=Cpp(f"typename T, {rest}"), kinds=kinds or {}, chips=on_950)(body)

    return decorate


def _scale_in_place_of(scratch: LocalTensor | None) -> Pointer | None:
    """The tensor of scales, if the argument in the place of the scratch is really that.

    A form with a scratch takes as many tensors and numbers as the next form without one. Only the
    tensor's type tells the two apart, and the caller then moves each argument on by one place.
    """
    is_scale = scratch is not None and scratch.dtype.is_float
    return pointer_of(scratch, "the scale") if is_scale else None


@_forms(may_omit=["count"])
def quantise_per_tensor(
    call: Call,
    dst: Local,
    src: SizedOfU,
    shared_tmp_buffer: Scratch,
    scale: float,
    offset: float,
    count: int,
    *,
    is_reuse_source: bool = False,
    config: AscendQuantConfig = _DEFAULT_CONFIG,
) -> None:
    """`src * scale + offset`, computed as halves. Tensors give each column its scale and offset."""
    source = pointer_of(src, "src")
    if scales := _scale_in_place_of(shared_tmp_buffer):
        columns, count = (integer(each, "AscendQuant's count") for each in (offset, count))
        _per_channel(call, dst, source, None, scales, scale, columns, count, config)
        return
    count = config.calc_count or (src.get_size() if count is None else count)
    constraints = Constraints(call)
    constraints.require_sizes(calCount=count)
    if not constraints.are_broken:
        granularity = Granularity(QuantizePolicy.PER_TENSOR, 1, count)
        _through_halves(call, dst, source, shared_tmp_buffer, scale, offset, granularity)


@_forms()
def quantise_columns_with_one_offset(
    call: Call,
    dst: Local,
    src: LocalOfU,
    shared_tmp_buffer: Scratch,
    scale: LocalOfU,
    offset: float,
    scale_count: int,
    count: int,
    *,
    is_reuse_source: bool = False,
    config: AscendQuantConfig = _DEFAULT_CONFIG,
) -> None:
    if scales := _scale_in_place_of(shared_tmp_buffer):
        counts = integer(offset, "AscendQuant's scaleCount"), scale_count, count
        quantise_columns(call, dst, src, None, scales, scale, *counts, config=config)
    else:
        _per_channel(call, dst, src, shared_tmp_buffer, scale, offset, scale_count, count, config)


@_forms()
def quantise_columns(
    call: Call,
    dst: Local,
    src: LocalOfU,
    shared_tmp_buffer: Scratch,
    scale: LocalOfU,
    offset: LocalOfU,
    scale_count: int,
    offset_count: int,
    count: int,
    *,
    is_reuse_source: bool = False,
    config: AscendQuantConfig = _DEFAULT_CONFIG,
) -> None:
    constraints = Constraints(call)
    constraints.require(
        offset_count == scale_count,
        f"scaleCount is {scale_count}, but its offsetCount is {offset_count}",
        "each column has one of each",
    )
    if not constraints.are_broken:
        _per_channel(call, dst, src, shared_tmp_buffer, scale, offset, scale_count, count, config)


@_forms({"offset": LocalOfU})
@_forms({"offset": float})
def quantise_all_columns(
    call: Call,
    dst: Local,
    src: SizedOfU,
    shared_tmp_buffer: Scratch,
    scale: SizedOfU,
    offset: Factor,
    *,
    is_reuse_source: bool = False,
    config: AscendQuantConfig = _DEFAULT_CONFIG,
) -> None:
    source, scales = pointer_of(src, "src"), pointer_of(scale, "scale")
    counts = scale.get_size(), src.get_size()
    _per_channel(call, dst, source, shared_tmp_buffer, scales, offset, *counts, config)


def _per_channel(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scratch: LocalTensor | None,
    scale: Pointer,
    offset: Factor,
    columns: int,
    count: int,
    config: AscendQuantConfig,
) -> None:
    if config.scale_count and config.calc_count:
        columns, count = config.scale_count, config.calc_count
    constraints = Constraints(call)
    constraints.require(
        columns > 0 and count >= 0 and not (columns % GROUP_UNIT or count % columns),
        f"scaleCount is {columns}, and its calCount is {count}",
        "scaleCount is a multiple of 32, and calCount is a multiple of scaleCount",
    )
    if not constraints.are_broken:
        granularity = Granularity(QuantizePolicy.PER_CHANNEL, count // columns, columns)
        _through_halves(call, dst, src, scratch, scale, offset, granularity)


def _by_policy(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scale: Factor | None,
    offset: Factor | None,
    granularity: Granularity | None,
    config: AscendQuantConfig | QuantizeConfig,
    of_number: DataType = dtypes.float32,
) -> None:
    """The 950's forms, which compute in the type of the scale."""
    if not granularity:
        return
    dtype = granularity.scale_type(call, scale, of_number)
    assert scale is not None
    require_types(call, (src.dtype, dtype, dst.dtype), _TO_NARROW)
    if granularity.has_whole_blocks(call, dst):
        offset = used_offset(call, config.has_offset, offset)
        work = Work(call, _COST, src.dtype, granularity.count)
        steps = granularity, dtype, dtype, config.round_mode
        work.write(dst, _quantised(work, dst.dtype, src, scale, offset, *steps))


_with_policy = partial(
    high_level,
    "AscendQuant",
    "ascend_quant",
    chips=on_950,
    cpp=Cpp(
        "typename T, typename U, typename V, bool is_reuse_source = false, "
        "const AscendQuantConfig& config, const AscendQuantPolicy& policy"
    ),
    cost=_COST,
)


@_with_policy(kinds={"offset": Annotated[Pointer | None, unused_tensor_kind("V")]})
@_with_policy(kinds={"offset": float})
def quantise_by_policy(
    call: Call,
    dst: Local,
    src: LocalOfU,
    shared_tmp_buffer: Scratch,
    scale: LocalOfV,
    offset: Factor | None,
    para: AscendQuantParam,
    *,
    is_reuse_source: bool = False,
    config: AscendQuantConfig = _DEFAULT_CONFIG,
    policy: AscendQuantPolicy,
) -> None:
    granularity = Granularity.of(call, policy, para, config.k_dim)
    _by_policy(call, dst, src, scale, offset, granularity, config)


@high_level(
    "Quantize",
    chips=on_950,
    cpp=Cpp(f"const QuantizeConfig& config, {UNIFIED_TEMPLATES}"),
    cost=_COST,
)
def quantize(
    call: Call,
    dst: Local,
    src: LocalOfU,
    shared_tmp_buffer: Scratch,
    scale: AnyScale,
    offset: AnyOffset,
    params: QuantizeParams,
    *,
    config: QuantizeConfig,
    scale_type: ScaleType = dtypes.float32,
) -> None:
    """`src * scale + offset`, computed in the scale's type. That of a number is `scale_type`."""
    granularity = Granularity.of(call, config.policy, params, config.k_dim)
    Constraints(call).require_apart(dst, params.m * params.n, src, params.m * params.n, "warning")
    _by_policy(call, dst, src, scale, offset, granularity, config, scale_type)
