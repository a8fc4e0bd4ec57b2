"""The rows for DataCopy and DataCopyPad."""

from dataclasses import replace
from types import NoneType
from typing import Annotated, Any

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK, data_type
from hcclsim._data.enums import PaddingMode, TPosition
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError, integer
from hcclsim._device.isa.copy import copies, nz_copies
from hcclsim._device.isa.copy.copies import MAX_BURSTS, Bursts, Padding, in_range
from hcclsim._device.isa.copy.params import (
    DataCopyEnhancedParams,
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    Dn2NzParams,
    Nd2NzParams,
)
from hcclsim._device.isa.cube import from_l1
from hcclsim._device.isa.table.forms import Cpp, Plan, does_nothing
from hcclsim._device.isa.table.kinds import COUNT, SCALAR, struct
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.widths import UINT16, UINT32, UINT40
from hcclsim._device.isa.tensors import Tensor, pointer_of, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import SPACE_OF, Pointer, Space
from hcclsim._rules import movement as rules
from hcclsim._rules.job import UNSUPPORTED

_WITHOUT_SMALL_C0 = Cpp("typename T, bool enableSmallC0 = false")
ONLY_EXT_FORMS = "DataCopyPad to L1 takes only the Ext forms of its params"
ONLY_TO_TSCM = (
    "DataCopyPad from UB to L1 needs a dst in TSCM, a Nd2NzParams in place of pad_params, and no "
    "mode"
)


def _as_tensor(call: Call, name: str, given: Any) -> Any:
    pointer_of(given, f"{call.name}'s {name}")
    return given


def _count(call: Call, name: str, given: Any) -> Any:
    if isinstance(given, DataCopyExtParams):
        raise UsageError("DataCopy takes DataCopyParams; DataCopyExtParams is for data_copy_pad")
    return integer(given, "DataCopy's count", 0)


def _key_of_padding(params: DataCopyPadExtParams) -> object:
    """0.0 and -0.0 are equal but pad with different bits, so the value counts by its text."""
    return (*vars(params).values(), repr(params.padding_value))


Source = Annotated[Pointer, tensor_kind(Tensor)]
# The checks of a destination need its position, which a pointer lacks.
Target = Annotated[Tensor, replace(tensor_kind(Tensor), check=_as_tensor)]
_TypedPad = Annotated[
    DataCopyPadExtParams,
    replace(
        struct(DataCopyPadExtParams),
        cpp="const DataCopyPadExtParams<T>&",
        passed=struct(DataCopyPadExtParams).passed.replace("{}.dtype", "hcclsim::type_of<T>()"),
        key=_key_of_padding,
    ),
]


def target_of(call: Call, dst: Tensor, src: Pointer) -> Pointer:
    """Check that `src` may be copied to `dst`, and give the pointer of `dst`."""
    target, position = pointer_of(dst, f"{call.name}'s dst"), dst._position
    if target.dtype is not src.dtype:
        raise UsageError(
            f"{call.name} cannot convert {src.dtype} to {target.dtype}; give both one type"
        )
    if target.space is Space.L1 and position is not TPosition.TSCM:
        if src.space is Space.UB:
            feature = f"{call.name} from UB to {position.name}; it can only reach L1 as TSCM"
            call.require_chip(lambda chip: chip._has.cube_reaches_ub, feature)
        else:
            call.require_core(CoreKind.AIC, f"{position.name} in {call.name}")
    return target


def _is_left_to_cube_core(call: Call, dst: Tensor, src: Pointer) -> bool:
    """The vector cores of a mixed kernel skip copies between GM and L1, except those to TSCM."""
    if call.core.kind is CoreKind.AIC or not call.core.kernel_run.shape.aics:
        return False
    spaces = {src.space, SPACE_OF[dst._position]}
    return spaces == {Space.GM, Space.L1} and dst._position is not TPosition.TSCM


def _target_beyond_l1(call: Call, dst: Tensor, src: Pointer) -> Pointer | None:
    """The destination of a copy from L1 that has units and types of its own."""
    target = pointer_of(dst, f"{call.name}'s dst")
    return target if src.space is Space.L1 and target.space in from_l1.TARGETS else None


@ascendc("DataCopy", "data_copy", decodes=True)
def copy_elements(
    call: Call, dst: Target, src: Source, count: Annotated[int, replace(COUNT, check=_count)]
) -> Plan:
    """`count` elements, rounded down to 32 bytes."""
    if _is_left_to_cube_core(call, dst, src):
        return does_nothing
    if target := _target_beyond_l1(call, dst, src):
        return from_l1.copy_elements(call, target, src, count)
    target, length = target_of(call, dst, src), count * src.dtype.bits // 8
    length = copies.whole_blocks(call, length, f"{count} {src.dtype} elements", "DataCopyPad")
    return copies.copy(call, target, src, Bursts(length))


@ascendc("DataCopy", decodes=True, old_keywords={"count": "repeat_params"})
def copy_bursts(call: Call, dst: Target, src: Source, repeat_params: DataCopyParams) -> Plan:
    """With params, it moves the bursts or the matrices that they describe."""
    if _is_left_to_cube_core(call, dst, src):
        return does_nothing
    if target := _target_beyond_l1(call, dst, src):
        return from_l1.copy_bursts(call, target, src, repeat_params)
    target = target_of(call, dst, src)
    return copies.copy(call, target, src, copies.bursts_in_blocks(call, repeat_params))


@ascendc("DataCopy", old_keywords={"count": "repeat_params"}, cpp=_WITHOUT_SMALL_C0)
def copy_to_nz(call: Call, dst: Target, src: Source, repeat_params: Nd2NzParams) -> None:
    if _is_left_to_cube_core(call, dst, src):
        return
    target = target_of(call, dst, src)
    if target.space is Space.GM or target.space is src.space:
        path = f"{src.space.name} to {target.space.name}"
        call.report(UNSUPPORTED, f"DataCopy cannot convert ND to NZ from {path}")
    for matrix in nz_copies.matrices(call, target, src, repeat_params, MAX_BURSTS):
        nz_copies.copy_to_nz(call, *matrix)


@ascendc("DataCopy", cpp=None)
def copy_columns_to_nz(call: Call, dst: Target, src: Source, intri_params: Dn2NzParams) -> None:
    """With Dn2NzParams, column-major matrices from GM to NZ in L1."""
    call.require_chip(on_950, "Dn2NzParams")
    if _is_left_to_cube_core(call, dst, src):
        return
    target = target_of(call, dst, src)
    if (src.space, target.space) != (Space.GM, Space.L1):
        path = f"{src.space.name} to {target.space.name}"
        call.report(UNSUPPORTED, f"DataCopy cannot convert DN to NZ from {path}")
    nz_copies.copy_columns_to_nz(call, target, src, intri_params)


@ascendc("DataCopy", decodes=True, cpp=None)
def copy_enhanced(
    call: Call,
    dst: Target,
    src: Source,
    intri_params: DataCopyParams,
    enhanced_params: DataCopyEnhancedParams,
) -> Plan:
    """DataCopyEnhancedParams are accepted and ignored, as on all the modelled chips."""
    return copy_bursts(call, dst, src, intri_params)


def copy_padded(
    call: Call,
    dst: Target,
    src: Source,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
    mode: PaddingMode = PaddingMode.Normal,
) -> Plan:
    """Bursts of any length between GM and UB, or to L1.

    In local memory each burst takes whole 32-byte blocks, unless the mode is Compact (950 only).
    """
    target, compact = target_of(call, dst, src), mode is PaddingMode.Compact
    path = f"{src.space.name} to {target.space.name}"
    if target.space is Space.L1 and src.space in (Space.GM, Space.UB):
        if isinstance(data_copy_params, DataCopyParams) or isinstance(
            pad_params, DataCopyPadParams
        ):
            raise UsageError(ONLY_EXT_FORMS)
        if src.space is Space.UB:
            raise UsageError(ONLY_TO_TSCM)
        call.require_chip(lambda chip: chip._has.byte_copies, f"DataCopyPad from {path}")
    elif {target.space, src.space} != {Space.GM, Space.UB}:
        hint = "it joins GM and UB, and copies from either to L1"
        call.report(UNSUPPORTED, f"DataCopyPad has no path from {path}", hint)
    if compact:
        call.require_chip(lambda chip: chip._has.byte_copies, "PaddingMode::Compact")
    if target.space is Space.GM:
        if pad_params is not None:
            raise UsageError("DataCopyPad from UB to GM adds no padding; leave out pad_params")
        bursts = padded_bursts(call, src, data_copy_params, Padding(compact=compact), inward=False)
        return copies.copy(call, target, src, bursts, any_gm_address=True)
    padding = (
        _padding(call, target, pad_params, compact) if pad_params else Padding(compact=compact)
    )
    bursts = padded_bursts(call, target, data_copy_params, padding, inward=True)
    return copies.copy_padded(call, target, src, bursts, padding)


# In C++, a list in braces picks its struct by its length, and the bursts' struct then decides the
# padding's. So only Python has the two mixed pairs.
_WITH_MODE = Cpp("typename T, PaddingMode mode = PaddingMode::Normal")
for _bursts, _pad, _cpp in (
    (DataCopyExtParams, _TypedPad, _WITH_MODE),
    (DataCopyExtParams, NoneType, _WITH_MODE),
    (DataCopyParams, DataCopyPadParams, _WITH_MODE),
    (DataCopyParams, NoneType, _WITH_MODE),
    (DataCopyExtParams, DataCopyPadParams, None),
    (DataCopyParams, _TypedPad, None),
):
    _kinds = {"data_copy_params": _bursts, "pad_params": _pad}
    ascendc("DataCopyPad", "data_copy_pad", decodes=True, kinds=_kinds, cpp=_cpp)(copy_padded)


def padded_bursts(
    call: Call,
    local: Pointer,
    params: DataCopyExtParams | DataCopyParams,
    padding: Padding,
    inward: bool,
) -> Bursts:
    """The bursts of a DataCopyPad, which is `inward` if it goes from GM to the `local` memory.

    A gap counts bytes in GM, and 32-byte blocks in the local memory. The 950 has other limits for
    the Ext params, and there a load's gap may be negative, so that its bursts overlap in GM.
    """
    is_ext = isinstance(params, DataCopyExtParams)
    rows = in_range(call, "block_count", params.block_count, MAX_BURSTS)
    longest = copies.MAX_BURST_BYTES if is_ext else UINT16
    length = copies.whole_elements(call, "block_len", params.block_len, longest, local)
    gm_name, ub_name = ("src_stride", "dst_stride") if inward else ("dst_stride", "src_stride")
    gm_high = ub_high = UINT32 if is_ext else UINT16
    gm_low, gm_gap = 0, integer(getattr(params, gm_name), f"DataCopyPad's {gm_name}")
    if is_ext and inward and -length <= gm_gap < 0:
        call.require_chip(
            lambda chip: chip._has.byte_copies, "a negative src_stride in DataCopyPad"
        )
    if is_ext and call.core.chip._has.byte_copies:
        gm_low = -length if inward else 0
        gm_high, ub_high = UINT40, UINT16
    gm_pitch = length + in_range(call, gm_name, gm_gap, gm_high, gm_low)
    ub_pitch = length
    if not padding.compact:
        ub_pitch = round_up(padding.left + length + padding.right, DATA_BLOCK)
        ub_pitch += in_range(call, ub_name, getattr(params, ub_name), ub_high) * DATA_BLOCK
    if inward:
        return Bursts(length, rows, dst_pitch=ub_pitch, src_pitch=gm_pitch)
    return Bursts(length, rows, dst_pitch=gm_pitch, src_pitch=ub_pitch)


def _padding(
    call: Call, dst: Pointer, params: DataCopyPadExtParams | DataCopyPadParams, compact: bool
) -> Padding:
    dtype = dst.dtype
    if isinstance(params, DataCopyPadExtParams):
        if data_type(params.dtype, "DataCopyPadExtParams's first field") is not dtype:
            raise UsageError(f"DataCopyPad moves {dtype}, but its pad_params are {params.dtype}")
        value = dtypes.scalar(params.padding_value, dtype, "padding_value")
    else:
        bits = integer(params.padding_value, "DataCopyPadParams's padding_value, a bit pattern,")
        value = dtypes.scalar(bits, dtypes.uint64, "padding_value").astype(f"u{dtype.sizeof()}")
    if dtype.bits == 64 and params.is_pad and params.padding_value:
        call.report(
            rules.BAD_COPY_PARAMS,
            f"DataCopyPad's padding_value is {params.padding_value}, but {dtype} can only be "
            "padded with 0",
            hint="pad with 0, and set other values afterwards",
        )
    asked = bool(params.left_padding or params.right_padding)
    # Without a padding, only the 950 fills the last block with the value.
    chosen = value if params.is_pad and (asked or call.core.chip._has.byte_copies) else None
    # SetPadValue is documented only for UB.
    uses_register = asked and not params.is_pad and dst.space is Space.UB
    if compact:
        return Padding(0, 0, chosen, compact, uses_register)
    left = copies.padding_bytes(call, "left_padding", params.left_padding, dst)
    right = copies.padding_bytes(call, "right_padding", params.right_padding, dst)
    return Padding(left, right, chosen, compact, uses_register)


@ascendc("SetPadValue", cpp=Cpp("typename T, TPosition pos = TPosition::VECIN"))
def set_pad_value(
    call: Call,
    padding_value: Annotated[float, replace(SCALAR, cpp="T", deduces=("T",))],
    pos: TPosition = TPosition.VECIN,
) -> None:
    """What DataCopyPad pads with when `is_pad` is False."""
    if SPACE_OF[pos] is not Space.UB:
        call.report(UNSUPPORTED, f"{call.name} serves copies to UB, not to {pos.name}")
    copies.set_pad_register(call, padding_value)
