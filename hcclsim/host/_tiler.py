"""The search behind GetTiling. The vendor's heuristics are undocumented, so these are ours."""

from bisect import bisect_right
from functools import lru_cache
from itertools import product
from math import lcm, prod
from typing import NamedTuple

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.enums import CubeFormat
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, c0_of
from hcclsim._device.library.matmul.footprint import Footprint, base_k_unit, footprint
from hcclsim._device.library.matmul.types import Extent, Signature

UNSET = -1

_MOVE_COST = 64  # multiply-adds that the cube could do while one element is moved
_BASE_SIZES = (256, 128, 64, 32, 16)
_USUAL_TILE = 128, 256
_MAX_TILE = prod(_USUAL_TILE)  # A float32 tile must fit in UB.
_BASE_K_BITS = 128 * 8
_MAX_STEP_K = 8

Cuts = list[tuple[int, int]]  # (blocks, size) for each way to cut an axis, the fewest blocks first


class NoTiling(Exception):
    """Why GetTiling fails."""


class Axis(NamedTuple):
    """One dimension of the product, and the block sizes that it may be cut into."""

    length: int
    unit: int
    least: int = UNSET
    most: int = UNSET

    def cuts(self, cores: int) -> Cuts:
        """Blocks of one size, but for the last, which may be short."""
        least = min(self.least, self.length)
        counts = range(1, min(cores, ceil_div(self.length, self.unit)) + 1)
        sizes = [round_up(max(ceil_div(self.length, count), least), self.unit) for count in counts]
        sizes = [size for size in sizes if size <= self.most] or sizes
        return sorted({ceil_div(self.length, size): size for size in sizes}.items())

    def even_cuts(self, cores: int) -> Cuts:
        """The cuts whose last block is as long as the others."""
        return [
            (count, size)
            for count, size in self.cuts(cores)
            if count == 1 or count * size == self.length
        ]


def split_units(types: Signature) -> Extent:
    """A core's block must start on a fractal, and in NZ on a strip."""
    a, b, c = types[:3]
    a_is_nz, b_is_nz = a.format is CubeFormat.NZ, b.format is CubeFormat.NZ
    c_is_padded = c.format in (CubeFormat.NZ, CubeFormat.ND_ALIGN)
    return Extent(
        lcm(FRACTAL_ROWS, c0_of(a.dtype) if a_is_nz and a.is_trans else 1),
        lcm(FRACTAL_ROWS, c0_of(b.dtype) if b_is_nz else 1, c0_of(c.dtype) if c_is_padded else 1),
        lcm(c0_of(a.dtype), FRACTAL_ROWS if a_is_nz or b_is_nz else 1),
    )


class _Split(NamedTuple):
    cost: int  # of one full block
    cores: int
    single: Extent


@lru_cache(maxsize=256)  # An operator's tiling function runs on every call.
def split(m: Axis, n: Axis, k: Axis, cores: int, fixed: Extent) -> tuple[int, Extent]:
    """The cores to use and the block of each, such that a full block takes the least time.

    Many kernels cannot handle a short last block. So an even split wins if each core computes no
    more tiles, which is how the vendor's general search counts time, and most cores stay busy.
    """
    choices = _splits(m.cuts(cores), n.cuts(cores), k.cuts(cores), cores)
    if not choices:  # The upper bounds cannot all be met.
        m, n, k = (axis._replace(most=UNSET) for axis in (m, n, k))
        return split(m, n, k, cores, fixed)
    fastest = min(choices)
    height, width = (
        usual if given == UNSET else given
        for given, usual in zip(fixed[:2], _USUAL_TILE, strict=True)
    )

    def work(single: Extent) -> int:
        return ceil_div(single.m, height) * ceil_div(single.n, width) * single.k

    m_cuts, n_cuts, k_cuts = (axis.even_cuts(cores) for axis in (m, n, k))
    even = [
        each
        for each in _splits(m_cuts, n_cuts, k_cuts, cores)
        if work(each.single) <= work(fastest.single) and 2 * each.cores > fastest.cores
    ]
    best = min(even, default=fastest)
    return best.cores, best.single


def _splits(m_cuts: Cuts, n_cuts: Cuts, k_cuts: Cuts, cores: int) -> list[_Split]:
    """For each way to cut M and K, the split with as many blocks of N as the cores allow."""
    choices = []
    for (m_blocks, m_size), (k_blocks, k_size) in product(m_cuts, k_cuts):
        fitting = bisect_right(n_cuts, cores // (m_blocks * k_blocks), key=lambda cut: cut[0])
        if fitting:
            n_blocks, n_size = n_cuts[fitting - 1]
            single = Extent(m_size, n_size, k_size)
            moved = (m_size + n_size) * k_size + m_size * n_size * k_blocks
            cost = single.volume + _MOVE_COST * moved
            choices.append(_Split(cost, m_blocks * n_blocks * k_blocks, single))
    return choices


class Blocks(NamedTuple):
    base: Extent
    step_k: int  # base blocks of each operand that one load brings to L1
    depth: int  # base blocks of each operand that L1 holds
    input_buffers: int
    output_buffers: int
    used: Footprint


def largest_base(types: Signature, single: Extent) -> tuple[int, int]:
    n_unit = 2 * FRACTAL_ROWS if types.b.dtype.bits <= 8 else FRACTAL_ROWS
    return round_up(single.m, FRACTAL_ROWS), round_up(single.n, n_unit)


def _preference(tile: tuple[int, int]) -> tuple[bool, int, int, int]:
    """A key that sorts the largest tile that fits in UB first, and of equal ones the squarest."""
    height, width = tile
    area = height * width
    return area > _MAX_TILE, -area, height + width, height


@lru_cache(maxsize=256)
def choose_blocks(
    types: Signature,
    single: Extent,
    fixed: Extent,
    has_bias: bool,
    room: Footprint,
    word_bytes: int,
) -> Blocks:
    """The largest tile that fits, then double buffers, then depth in L1.

    Each column of a tile also takes `word_bytes` of L1 for its quant word.
    """

    def fit(base: Extent, step_k: int, depth: int, inputs: int, outputs: int) -> Blocks | None:
        used = footprint(types, base, has_bias, (depth, depth), inputs, outputs)
        used = used._replace(l1=used.l1 + word_bytes * base.n)
        return None if used.excesses(room) else Blocks(base, step_k, depth, inputs, outputs, used)

    heights, widths = (
        {min(size, largest) for size in _BASE_SIZES} if given == UNSET else {given}
        for given, largest in zip(fixed, largest_base(types, single), strict=False)
    )
    tiles = sorted(product(heights, widths), key=_preference)
    unit = lcm(base_k_unit(types), c0_of(types.a.dtype))
    deepest = min(_BASE_K_BITS // types.a.dtype.bits, single.k)
    slices = range(round_up(deepest, unit), 0, -unit)
    for (m, n), inputs, k in product(tiles, (2, 1), slices):
        base = Extent(m, n, k)
        if plain := fit(base, 1, 1, inputs, 1):
            outputs = 2 if fit(base, 1, 1, inputs, 2) else 1
            count = ceil_div(single.k, k)
            deeper = (
                fit(base, step, step if step == count else 2 * step, inputs, outputs)
                for step in range(min(count, _MAX_STEP_K), 0, -1)
            )
            return next(filter(None, deeper), plain)
    least = footprint(types, Extent(min(heights), min(widths), unit), has_bias)
    least = least._replace(l1=least.l1 + word_bytes * min(widths))
    raise NoTiling(f"even the smallest base block needs {least.excesses(room)[0]}")
