"""The multi-dimensional copy in the C API, which takes its strides and padding from registers."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from hcclsim._data.chips import on_950
from hcclsim._device.isa.copy.nddma import MAX_AXES, NdDmaConfig, NdDmaLoopInfo, NdDmaParams, fetch
from hcclsim._device.isa.table.kinds import whole
from hcclsim._device.isa.table.rows import c_api
from hcclsim._device.isa.tensors import GmPointer
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.isa.vector.pointers import UbPointer
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension

_PAD_COUNTS = replace(
    whole(0, 2**64 - 1), cpp="const asc_ndim_pad_count_config&", passed="{}.config"
)
_row = partial(c_api, chips=on_950, vector_only=True)


class NdDmaRegisters(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.dst_strides, self.src_strides = [0] * MAX_AXES, [0] * MAX_AXES
        self.pad_counts = bytes(2 * (MAX_AXES - 1))  # Left and right, for each axis but the first.
        self.pad_value: float = 0


def _set_strides(axis: int, call: Call, dst_stride: int, src_stride: int) -> None:
    """The strides of that axis in asc_ndim_copy_gm2ub, in elements."""
    registers = call.core.extension(NdDmaRegisters)
    registers.dst_strides[axis], registers.src_strides[axis] = dst_stride, src_stride


for _axis in range(MAX_AXES):
    _row(f"asc_set_ndim_loop{_axis}_stride", _axis)(_set_strides)


@_row("asc_set_ndim_pad_count")
def set_pad_counts(call: Call, config: Annotated[int, _PAD_COUNTS]) -> None:
    """A byte for the left padding and one for the right, for axes 1 to 4, from the lowest up."""
    call.core.extension(NdDmaRegisters).pad_counts = config.to_bytes(8, "little")


@_row("asc_set_ndim_pad_value")
def set_pad_value(call: Call, pad_value: float) -> None:
    """The constant with which asc_ndim_copy_gm2ub pads."""
    call.core.extension(NdDmaRegisters).pad_value = pad_value


@_row("asc_ndim_copy_gm2ub")
def copy_in_loops(
    call: Call,
    dst: UbPointer,
    src: GmPointer,
    loop0_size: int,
    loop1_size: int,
    loop2_size: int,
    loop3_size: int,
    loop4_size: int,
    loop0_lp_count: int,
    loop0_rp_count: int,
    padding_mode: bool,
    l2_cache_mode: int,  # It affects only speed.
) -> None:
    """Fetch five axes. With `padding_mode` it pads with a constant, or else with the nearest."""
    registers = call.core.extension(NdDmaRegisters)
    loops = NdDmaLoopInfo(
        registers.src_strides,
        registers.dst_strides,
        [loop0_size, loop1_size, loop2_size, loop3_size, loop4_size],
        [loop0_lp_count, *registers.pad_counts[::2]],
        [loop0_rp_count, *registers.pad_counts[1::2]],
    )
    require_same_type(call, dst, src)
    fetch(call, dst, src, NdDmaParams(loops, registers.pad_value), NdDmaConfig(not padding_mode))
