"""The registers of a cube core that steer later loads, products and copies, and their rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple, NoReturn

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950, on_a2_a3
from hcclsim._data.usage import UsageError, describe
from hcclsim._device.isa.cube.fixpipe_params import Nz2NdParams
from hcclsim._device.isa.cube.operands import field, in_range, is_skipped, require, require_space
from hcclsim._device.isa.cube.params import (
    FmatrixMode,
    HF32Mode,
    HF32TransMode,
    LoadDataRepeatParam,
    LoadDataRepeatParamWithStride,
)
from hcclsim._device.isa.cube.unit_flags import UnitFlags
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import SCALAR, Kind
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.widths import UINT8, UINT15, UINT16, UINT32
from hcclsim._device.isa.tensors import Local, LocalTensor, tensor_kind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import cube as rules

_MIN_BOUNDARY = 1024

# C++ hands the four bytes over as one word.
_PadList = Annotated[
    Sequence[int] | int,
    Kind((object,), "Sequence[int]", "const uint8_t*", passed="hcclsim::pad_word({})"),
]
# A reserved tensor is empty, so it is neither checked nor passed.
_Reserved = Annotated[
    object, replace(tensor_kind(LocalTensor), classes=(object,), check=None, passed="0")
]


class FeatureMap(NamedTuple):
    height: int
    width: int
    padding: tuple[int, ...]  # Left, right, top and bottom.


class CubeSettings(Extension[Core]):
    """None stands for a register that the kernel has not set."""

    is_hf32 = False
    hf32_ties_away = False
    padding: float | None = None
    boundary = 0
    repeat = LoadDataRepeatParam()
    matrices: Nz2NdParams | None = None
    quant_word: int | None = None
    quant_words: Pointer | None = None

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.feature_maps: dict[FmatrixMode, FeatureMap] = {}


def missing(call: Call, what: str, setter: str) -> NoReturn:
    call.report(
        rules.CUBE_SETTING_MISSING,
        f"{call.name} needs {what}, which this core has not set",
        hint=f"call {setter} first",
    )
    raise AssertionError("the rule is fatal")


# Decorators apply from the bottom up. The bool form thus comes first, and a plain 1 means true.
@ascendc("SetHF32Mode", kinds={"mode": HF32Mode})
@ascendc("SetHF32Mode", kinds={"mode": bool})
def set_hf32_mode(call: Call, mode: HF32Mode | bool) -> None:
    """Whether Mmad rounds float operands to HF32 first."""
    call.core.extension(CubeSettings).is_hf32 = mode is True or mode is HF32Mode.ENABLE


@ascendc("SetHF32TransMode", kinds={"mode": HF32TransMode})
@ascendc("SetHF32TransMode", kinds={"mode": bool})
def set_hf32_trans_mode(call: Call, mode: HF32TransMode | bool) -> None:
    """How ties are rounded to HF32."""
    ties_away = mode is True or mode is HF32TransMode.NEAREST_ZERO
    call.core.extension(CubeSettings).hf32_ties_away = ties_away


@ascendc("SetMMColumnMajor", "set_mm_column_major")
@ascendc("SetMMRowMajor", "set_mm_row_major")
def set_direction(call: Call) -> None:
    """The order in which Mmad finishes its fractals, which changes no result."""


@ascendc("SetMMLayoutTransform")
def set_mm_layout_transform(call: Call, mm_layout_mode: bool) -> None:
    """The older form of SetMMRowMajor and SetMMColumnMajor."""


@ascendc("SetFmatrix")
def set_fmatrix(
    call: Call, l1_h: int, l1_w: int, pad_list: _PadList, fmatrix_mode: FmatrixMode
) -> None:
    """The shape and padding of the feature map, for 3D loads that do not set their own."""
    pads = pad_list
    if isinstance(pad_list, int) and 0 <= pad_list <= UINT32:
        pads = pad_list.to_bytes(4, "little")
    if not isinstance(pads, Sequence) or len(pads) != 4:
        raise UsageError(f"{call.name}'s pad_list must be four numbers, not {describe(pad_list)}")
    call.core.extension(CubeSettings).feature_maps[fmatrix_mode] = FeatureMap(
        in_range(call, "l1_h", l1_h, UINT15),
        in_range(call, "l1_w", l1_w, UINT15),
        tuple(in_range(call, "pad_list", each, UINT8) for each in pads),
    )


@ascendc("SetLoadDataPaddingValue")
def set_load_data_padding_value(
    call: Call, pad_value: Annotated[float, replace(SCALAR, cpp="T", deduces=("T",))]
) -> None:
    """What surrounds the feature map, for 3D loads that do not set their own."""
    call.core.extension(CubeSettings).padding = pad_value


@ascendc("SetLoadDataBoundary", chips=on_a2_a3)
def set_load_data_boundary(call: Call, boundary_value: int) -> None:
    """The address in L1 at which 3D loads wrap around, or 0 for none."""
    boundary = in_range(call, "boundary_value", boundary_value, UINT32)
    fault = f"boundary_value is {boundary}, but must be 0 or at least {_MIN_BOUNDARY}"
    require(call, not 0 < boundary < _MIN_BOUNDARY, fault, "it is in bytes")
    call.core.extension(CubeSettings).boundary = boundary


@ascendc(
    "SetLoadDataRepeatWithStride",
    "set_load_data_repeat_with_stride",
    kinds={"repeat_params": LoadDataRepeatParamWithStride},
    chips=on_950,
)
@ascendc("SetLoadDataRepeat")
def set_load_data_repeat(call: Call, repeat_params: LoadDataRepeatParam) -> None:
    """From now on, a 3D load moves several blocks, as one matrix."""
    call.core.extension(CubeSettings).repeat = LoadDataRepeatParam(
        field(call, repeat_params, "repeat_stride", UINT16),
        field(call, repeat_params, "repeat_time", UINT8),
        field(call, repeat_params, "repeat_mode", 1),
        field(call, repeat_params, "dst_stride", UINT16),
    )


@ascendc("SetFixpipeNz2ndFlag", "set_fixpipe_nz2nd_flag")
def set_matrices(call: Call, nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    """The matrices that a DataCopy from L0C turns into ND."""
    count = in_range(call, "nd_num", nd_num, UINT16, 1)
    call.core.extension(CubeSettings).matrices = Nz2NdParams(count, src_nd_stride, dst_nd_stride)


@ascendc("SetFixpipePreQuantFlag", cpp=Cpp("typename T = void"))
def set_fixpipe_pre_quant_flag(call: Call, config: int) -> None:
    """The quant word of a DataCopy from L0C."""
    call.core.extension(CubeSettings).quant_word = config


@ascendc("SetFixPipeConfig", "set_fix_pipe_config", cpp=Cpp("typename T, bool setRelu = false"))
def set_quant_words(call: Call, pre_data: Local, is_unit_flag: bool = False) -> None:
    """Where a DataCopy from L0C finds its quant words. `is_unit_flag` clears all unit flags."""
    if is_skipped(call):
        return
    if is_unit_flag:
        call.core.extension(UnitFlags).clear()
    if not (is_unit_flag and pre_data.space is Space.L0C):
        require_space(call, "quant tensor", pre_data, Space.FB)
        call.core.extension(CubeSettings).quant_words = pre_data.cast(dtypes.uint64)


@ascendc("SetFixPipeConfig")
def set_relu_and_quant_words(
    call: Call, relu_pre: _Reserved, quant_pre: Local, is_unit_flag: bool = False
) -> None:
    """With two tensors, the first is reserved and has no effect."""
    set_quant_words(call, quant_pre, is_unit_flag)
