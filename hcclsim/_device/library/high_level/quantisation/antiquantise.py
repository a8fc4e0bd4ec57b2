"""AscendAntiQuant and AntiQuantize: narrow weights become `scale * (src + offset)`."""

from collections.abc import Collection
from functools import partial
from typing import Annotated

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.numerics.arithmetic import ADD, MUL
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.tensors import (
    Local,
    LocalOfU,
    LocalTensor,
    Shaped,
    pointer_of,
    shaped_kind,
)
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
    AntiQuantizeConfig,
    AntiQuantizeParams,
    AntiQuantShapeInfo,
    AscendAntiQuantConfig,
    AscendAntiQuantParam,
    AscendAntiQuantPolicy,
    QuantizePolicy,
)
from hcclsim._device.library.high_level.quantisation.scales import (
    FP4,
    GROUP_UNIT,
    UNIFIED_TEMPLATES,
    AnyOffset,
    AnyScale,
    Combination,
    Factor,
    Granularity,
    LocalOfV,
    combinations,
    require_types,
    used_offset,
)
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

LEAST_FOR_ANTI_QUANT = 1024
_COST = cost_of(3)
_NO_SHAPES = AntiQuantShapeInfo()
_BYTES = "i8 hif8 e4m3 e5m2"
_ON_A2_A3 = combinations(("i4 i8", "f16", "f16"), ("i4 i8", "bf16", "bf16"))
_BY_COLUMN = combinations((_BYTES, "f16", "f16"), (_BYTES, "bf16", "bf16"))
_FROM_FP4 = combinations(("e2m1 e1m2", "e8m0", "f16 bf16"))
_BY_ROW_OR_GROUP = _BY_COLUMN | _FROM_FP4 | combinations((_BYTES, "f32", "f16 bf16 f32"))


def _anti_quantise(
    call: Call,
    dst: Pointer,
    src: Pointer,
    scale: Factor,
    offset: Factor | None,
    granularity: Granularity,
    given_as: DataType,
    types_on_950: Collection[Combination],
    scratch: LocalTensor | None = None,
) -> None:
    """Scales of half keep every step in half. With others, the steps are floats."""
    require_types(call, (src.dtype, given_as, dst.dtype), types_on_950, _ON_A2_A3)
    if src.dtype in FP4 and granularity.policy is not QuantizePolicy.PER_GROUP:
        raise UsageError(f"{call.name} takes {src.dtype} only for PER_GROUP")
    if not granularity.has_whole_blocks(call, src):
        return
    dtype = dtypes.float16 if given_as is dtypes.float16 else dtypes.float32
    columns, count = granularity.columns, granularity.count
    Constraints(call).require_apart(dst, count, src, count)
    work = Work(call, _COST, dst.dtype, count)
    lanes = converted(call, work.read(src, columns, granularity.rows, columns), src.dtype, dtype)
    if offset is not None and src.dtype not in FP4:
        lanes = applied(call, ADD, dtype, lanes, granularity.spread(work, offset, given_as, dtype))
    lanes = applied(call, MUL, dtype, lanes, granularity.spread(work, scale, given_as, dtype))
    if dst.dtype is dtypes.bfloat16 and not on_950(call.core.chip):
        # With little room, the library converts a part of a row at a time.
        size = min(FLOAT_BYTES * columns, LEAST_FOR_ANTI_QUANT)
        work.use_scratch(scratch, ScratchSize.exactly(size))
    work.write(dst, converted(call, lanes, dtype, dst.dtype))


def _groups(call: Call, count: int, k: int, groups: int, is_transpose: bool) -> Granularity | None:
    """The matrix is [k, n], or [n, k] if it is transposed, and `groups` share the k axis."""
    constraints = Constraints(call)
    constraints.require(
        k > 0 and groups > 0 and not (count % k or k % groups),
        f"src has {count} elements, for k = {k} in {groups} groups",
        "src's size must be whole rows, and k whole groups; set the size with SetSize",
    )
    if constraints.are_broken or not count:
        return None
    rows, columns = (count // k, k) if is_transpose else (k, count // k)
    return Granularity(QuantizePolicy.PER_GROUP, rows, columns, k // groups, int(is_transpose))


def _with_tensors(
    call: Call,
    dst: Pointer,
    src: LocalTensor,
    offset: Pointer | None,
    scale: Shaped,
    scratch: LocalTensor | None,
    k: int,
    shape_info: AntiQuantShapeInfo,
    is_transpose: bool,
) -> None:
    # The number of groups comes from the call's struct, or else from the scale's own ShapeInfo.
    height, width, *_ = (*scale.shape_info.shape, 0, 0)
    if is_transpose:
        groups = shape_info.scale_width or width or 1
    else:
        groups = shape_info.scale_height or height or 1
    source, scales = pointer_of(src, "src"), scale.pointer
    if source.dtype in FP4:
        groups = k // GROUP_UNIT
    if groups > 1 and (offset or is_transpose) and not on_950(call.core.chip):
        Constraints(call).advise(
            False,
            f"scale has {groups} groups, but this chip's library may apply only the first",
            "convert each group with a call of its own",
        )
    if granularity := _groups(call, src.get_size(), k, groups, is_transpose):
        allowed = _BY_COLUMN | _FROM_FP4
        _anti_quantise(
            call, dst, source, scales, offset, granularity, scales.dtype, allowed, scratch
        )


_anti_quant = partial(high_level, "AscendAntiQuant", "ascend_anti_quant", cost=_COST)
_TEMPLATES = Cpp("typename U, typename T, bool is_transpose")


@_anti_quant(cpp=_TEMPLATES)
def anti_quantise_channels(
    call: Call,
    dst: Local,
    src: SizedOfU,
    offset: Annotated[Shaped, shaped_kind(LocalTensor)],
    scale: Annotated[Shaped, shaped_kind(LocalTensor)],
    shared_tmp_buffer: Scratch,
    k: int,
    shape_info: AntiQuantShapeInfo = _NO_SHAPES,
    *,
    is_transpose: bool = False,
) -> None:
    """`scale * (src + offset)` for all of `src`, which is [k, n], or [n, k] if it is transposed."""
    rest = k, shape_info, is_transpose
    # The form with a scratch and no offset takes as many tensors, and only uint8 gives it away.
    if scale.pointer.dtype is dtypes.uint8:
        scratch = LocalTensor._in(scale.pointer, src.get_position(), scale.size)
        _with_tensors(call, dst, src, None, offset, scratch, *rest)
    else:
        _with_tensors(call, dst, src, offset.pointer, scale, shared_tmp_buffer, *rest)


@_anti_quant(cpp=_TEMPLATES)
def anti_quantise_channels_without_offset(
    call: Call,
    dst: Local,
    src: SizedOfU,
    scale: Annotated[Shaped, shaped_kind(LocalTensor, "V")],
    shared_tmp_buffer: Scratch,
    k: int,
    shape_info: AntiQuantShapeInfo = _NO_SHAPES,
    *,
    is_transpose: bool = False,
) -> None:
    _with_tensors(call, dst, src, None, scale, shared_tmp_buffer, k, shape_info, is_transpose)


@_anti_quant(cpp=_TEMPLATES, may_omit=["offset"])
def anti_quantise_tensor(
    call: Call,
    dst: Local,
    src: SizedOfU,
    offset: float,
    scale: float,
    shared_tmp_buffer: Scratch,
    k: int,
    shape_info: AntiQuantShapeInfo = _NO_SHAPES,
    *,
    is_transpose: bool = False,
) -> None:
    if count := src.get_size():
        source = pointer_of(src, "src")
        granularity = Granularity(QuantizePolicy.PER_TENSOR, 1, count)
        _anti_quantise(
            call, dst, source, scale, offset, granularity, dst.dtype, _BY_COLUMN, shared_tmp_buffer
        )


@_anti_quant(
    chips=on_950,
    cpp=Cpp(
        "typename T, typename U, typename V, const AscendAntiQuantConfig& config, "
        "const AscendAntiQuantPolicy& policy"
    ),
)
def anti_quantise_by_policy(
    call: Call,
    dst: Local,
    src: LocalOfU,
    scale: LocalOfV,
    offset: Annotated[Pointer | None, unused_tensor_kind("V")],
    shared_tmp_buffer: Scratch,
    para: AscendAntiQuantParam,
    *,
    config: AscendAntiQuantConfig,
    policy: AscendAntiQuantPolicy,
) -> None:
    if granularity := Granularity.of(call, policy, para, config.k_dim ^ config.is_transpose):
        used = used_offset(call, config.has_offset and src.dtype not in FP4, offset)
        _anti_quantise(call, dst, src, scale, used, granularity, scale.dtype, _BY_ROW_OR_GROUP)


@high_level(
    "AntiQuantize",
    chips=on_950,
    cpp=Cpp(f"const AntiQuantizeConfig& config, {UNIFIED_TEMPLATES}"),
    cost=_COST,
)
def anti_quantize(
    call: Call,
    dst: Local,
    src: LocalOfU,
    scale: AnyScale,
    offset: AnyOffset,
    shared_tmp_buffer: Scratch,
    params: AntiQuantizeParams,
    *,
    config: AntiQuantizeConfig,
) -> None:
    """`scale * (src + offset)`. A scale that is a number has the type of `dst`."""
    if config.has_offset and src.dtype in FP4:
        raise UsageError(f"AntiQuantize takes no offset for {src.dtype}")
    if granularity := Granularity.of(call, config.policy, params, config.k_dim):
        given_as = granularity.scale_type(call, scale, dst.dtype)
        assert scale is not None
        allowed = _BY_COLUMN if granularity.is_by_column else _BY_ROW_OR_GROUP
        offset = used_offset(call, config.has_offset, offset)
        _anti_quantise(call, dst, src, scale, offset, granularity, given_as, allowed)
