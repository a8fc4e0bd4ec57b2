"""TransData, which converts between NCDHW and the blocked formats of 3-D convolution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.shape_info import DataFormat
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import struct
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import gathered, rearranged
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import checked_sizes, passed_array
from hcclsim._device.library.high_level.sizes import HALF_BYTES
from hcclsim._device.machine.call import Call

_TYPES = Types("i16 u16 f16 bf16")
_COST = cost_of(3)
_BLOCK = 16  # C0 and N0, and the elements in 32 bytes.


@dataclass(frozen=True)
class TransDataConfig:
    """TransDataConfig: one format is NCDHW, and the other NDC1HWC0 or FRACTAL_Z_3D."""

    src_format: DataFormat = DataFormat.ND
    dst_format: DataFormat = DataFormat.ND

    _cpp = CppStruct(is_aggregate=True)


@dataclass
class TransDataParams:
    """TransDataParams. In Python, a layout is only its shape."""

    src_layout: Sequence[int] = ()
    dst_layout: Sequence[int] = ()

    _cpp = CppStruct(is_written_by_hand=True)


@dataclass(frozen=True)
class Conversion:
    """A tensor's sizes in NCDHW, with H and W as one axis."""

    n: int
    c: int
    d: int
    hw: int
    is_fractal: bool  # The other format is FRACTAL_Z_3D, not NDC1HWC0.
    to_blocks: bool

    @classmethod
    def of(
        cls, config: TransDataConfig, src: Sequence[int], dst: Sequence[int]
    ) -> "Conversion | None":
        """It is None if the shapes are not those of one tensor in the two formats."""
        formats = {config.src_format, config.dst_format}
        if formats - {DataFormat.NCDHW} not in ({DataFormat.NDC1HWC0}, {DataFormat.FRACTAL_Z_3D}):
            names = f"{config.src_format.name} to {config.dst_format.name}"
            raise UsageError(f"TransData cannot convert {names}")
        to_blocks = config.src_format is DataFormat.NCDHW
        plain, blocked = (src, dst) if to_blocks else (dst, src)
        if len(formats) != 2 or len(plain) != 5 or not all(plain):
            return None
        n, c, d, h, w = plain
        is_fractal, c1 = DataFormat.FRACTAL_Z_3D in formats, ceil_div(c, _BLOCK)
        expected: tuple[int, ...] = n, d, c1, h, w, _BLOCK
        if is_fractal:
            expected = d, c1, h, w, ceil_div(n, _BLOCK), _BLOCK, _BLOCK
        return cls(n, c, d, h * w, is_fractal, to_blocks) if tuple(blocked) == expected else None

    @property
    def plain_shape(self) -> tuple[int, ...]:
        """In UB, each plane is padded to whole blocks."""
        return self.n, self.c, self.d, round_up(self.hw, _BLOCK)

    def blocked(self, plain: Array, filler: int = 0) -> Array:
        extra_n = -self.n % _BLOCK if self.is_fractal else 0
        planes = plain.reshape(self.plain_shape)[..., : self.hw]
        widths = (0, extra_n), (0, -self.c % _BLOCK), (0, 0), (0, 0)
        padded = np.pad(planes, widths, constant_values=filler)
        split = padded.reshape(len(padded), -1, _BLOCK, self.d, self.hw)  # N, C1, C0, D, HW
        return split.transpose((3, 1, 4, 0, 2) if self.is_fractal else (0, 3, 1, 4, 2)).ravel()

    def scratch(self) -> int:
        channels = round_up(self.c, _BLOCK)
        volume = self.d * round_up(self.hw, _BLOCK) * HALF_BYTES
        if not self.is_fractal:
            return channels * volume + (volume if self.to_blocks else 512)
        batches = round_up(self.n, _BLOCK)
        whole = batches * channels * volume
        if self.to_blocks:
            return whole + max(self.c * volume, self.d * self.hw * batches * HALF_BYTES)
        return whole if (batches, channels) == (self.n, self.c) else 2 * whole


_LAYOUTS = (
    passed_array(f"params.{each}Layout.shape.sizes", f"params.{each}Layout.shape.rank")
    for each in ("src", "dst")
)
_PARAMS = replace(
    struct(TransDataParams),
    cpp="const TransDataParams<U, S>&",
    passed=", ".join(['hcclsim::made_of("TransDataParams", 2)', *_LAYOUTS]),
)


@high_level(
    "TransData",
    cpp=Cpp("const TransDataConfig& config, typename T, typename U, typename S"),
    types=_TYPES,
    cost=_COST,
)
def trans_data(
    call: Call,
    dst: Local,
    src: Local,
    shared_tmp_buffer: Scratch,
    params: Annotated[TransDataParams, _PARAMS],
    *,
    config: TransDataConfig,
) -> None:
    """Convert between NCDHW, whose planes are padded to whole blocks, and a blocked format."""
    dtype = require_same_type(call, dst, src)
    _TYPES.require(call, dtype)
    src_shape = checked_sizes(call, "srcLayout", params.src_layout)
    dst_shape = checked_sizes(call, "dstLayout", params.dst_layout)
    conversion, constraints = Conversion.of(config, src_shape, dst_shape), Constraints(call)
    constraints.require(
        conversion,
        f"shapes {src_shape} and {dst_shape} are not those of one tensor",
        "the formats are [N, C, D, H, W], [N, D, C1, H, W, 16] and [D, C1, H, W, N1, 16, 16]",
    )
    if not conversion:
        return
    plain_count = math.prod(conversion.plain_shape)
    src_count = plain_count if conversion.to_blocks else math.prod(src_shape)
    work = Work(call, _COST, dtype, src_count)
    source = work.read(src, src_count)
    if conversion.to_blocks:
        result = rearranged(source, conversion.blocked)
    else:
        places = conversion.blocked(np.arange(plain_count), filler=-1)
        origins = np.full(plain_count, -1)
        origins[places[places >= 0]] = np.flatnonzero(places >= 0)
        result = gathered(work, source, origins)
    constraints.require_apart(dst, result.values.size, src, src_count)
    work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(conversion.scratch()))
    work.write(dst, result)
