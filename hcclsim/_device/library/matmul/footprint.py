"""How much of the cube core's memories a tiling takes. The tiler and the device share it."""

from typing import NamedTuple

from hcclsim._data.arithmetic import round_up
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, c0_of
from hcclsim._device.library.matmul.types import Extent, Signature
from hcclsim._device.memory.spaces import Space

_ACCUMULATOR_BYTES = 4


class Footprint(NamedTuple):
    """Bytes of each memory."""

    l1: int
    l0a: int
    l0b: int
    l0c: int
    bt: int

    def excesses(self, room: "Footprint") -> list[str]:
        return [
            f"{needed} bytes of {name.upper()}, where there are {size}"
            for name, needed, size in zip(self._fields, self, room, strict=True)
            if needed > size
        ]


def footprint(
    types: Signature,
    base: Extent,
    has_bias: bool,
    depths: tuple[int, int] = (1, 1),
    input_buffers: int = 1,
    output_buffers: int = 1,
) -> Footprint:
    a, b = types.a, types.b
    # In L1 the stored rows fill whole 32-byte blocks. An operand in TSCM is there already.
    m = round_up(base.m, c0_of(a.dtype)) if a.is_trans else base.m
    n = base.n if b.is_trans else round_up(base.n, c0_of(b.dtype))
    l1 = sum(
        size * base.k * depth * each.dtype.bits // 8
        for each, size, depth in zip((a, b), (m, n), depths, strict=True)
        if each._space is not Space.L1
    )
    bias = base.n * types.bias.dtype.sizeof() if has_bias else 0
    return Footprint(
        l1 + bias,
        base.m * base.k * a.dtype.bits // 8 * input_buffers,
        base.n * base.k * b.dtype.bits // 8 * input_buffers,
        base.m * base.n * _ACCUMULATOR_BYTES * output_buffers,
        bias,
    )


def base_k_unit(types: Signature) -> int:
    """What baseK must be a multiple of."""
    k_is_innermost = types.b.is_trans and not types.a.is_trans
    return c0_of(types.a.dtype) if k_is_innermost or types.a.dtype.bits == 4 else FRACTAL_ROWS
