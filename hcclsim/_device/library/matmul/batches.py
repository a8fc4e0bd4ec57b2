"""IterateBatch: where each matrix of a batch lies. Its inputs ignore the org shape."""

from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import CubeFormat, LayoutMode
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS
from hcclsim._device.library.matmul.storage import Stored
from hcclsim._device.library.matmul.types import Extent, Signature, needs_quant
from hcclsim._device.machine.call import Call

_INTERLEAVED = LayoutMode.BSNGD, LayoutMode.SBNGD


class Batch(NamedTuple):
    """The arguments of one IterateBatch. Each pair has A's value and then B's."""

    counts: tuple[int, int]  # The number of matrices.
    # The distance between matrices, in elements. With 0, the layout decides.
    distances: tuple[int, int]

    @property
    def size(self) -> int:
        return max(self.counts)

    def count_of(self, name: str) -> int:
        return self.counts["AB".index(name)]

    def distance_of(self, name: str) -> int:
        return self.distances["AB".index(name)]


class Axes(NamedTuple):
    """The sizes of a layout's axes, under the vendor's letters, as in BSNGD."""

    b: int  # batches
    s: int  # rows of one matrix
    n: int  # attention heads
    g: int  # groups of each head
    d: int  # columns of one matrix


def axes(tiling: TCubeTiling, name: str) -> Axes:
    """The layout of A, B or C. For C, the tiling calls the rows S1 and the columns S2."""
    fields = ("b", "s1", "n", "g", "s2") if name == "C" else Axes._fields
    return Axes(*(getattr(tiling, f"{name.lower()}_layout_info_{field}") for field in fields))


def member_of_batch(
    first: Stored, name: str, index: int, types: Signature, tiling: TCubeTiling, distance: int = 0
) -> Stored:
    """Matrix `index` of A, B or C, given the first one as it would lie alone."""
    layout = types.of(name).layout
    rows, columns, strip = first.rows, first.columns, first.strip
    if strip:
        first = first._replace(stride=min(first.stride, round_up(rows, FRACTAL_ROWS)))
        natural = first.stride * round_up(columns, strip)
    elif layout in _INTERLEAVED:
        b, _, n, g, d = axes(tiling, name)
        first = first._replace(stride=n * g * d * (b if layout is LayoutMode.SBNGD else 1))
        natural = columns
    else:
        natural = rows * (first.stride if types.of(name).format is CubeFormat.ND_ALIGN else columns)
    return first._replace(pointer=first.pointer.advance(index * (distance or natural)))


def summed_per_output(types: Signature, tiling: TCubeTiling) -> int:
    """How many products are summed into each C. A C whose G is 1 receives the sum over G."""
    a_groups, b_groups, c_groups = (axes(tiling, name).g for name in "ABC")
    sums = c_groups == 1 and types.c.layout is not LayoutMode.NORMAL
    return max(a_groups, b_groups, 1) if sums else 1


def faults(
    call: Call, batch: Batch, types: Signature, tiling: TCubeTiling, single: Extent, packed: bool
) -> Iterator[str]:
    """What this IterateBatch asks for in vain. Each text follows the words "does not support"."""
    a, b = types.a, types.b
    if types.config.do_multi_data_load:
        yield "MDL"
    if a.dtype is dtypes.int4:
        yield "int4"
    if needs_quant(types):
        yield "a quantised output"
    if a.layout is not b.layout or a.layout is LayoutMode.NONE:
        yield f"the layouts {a.layout.name} and {b.layout.name}; A and B need one, and the same"
    a_count, b_count = batch.counts
    if batch.size % min(a_count, b_count):
        yield f"batches of {a_count} and {b_count}; one must divide the other"
    for name in "ABC":
        kind = types.of(name)
        if kind.layout in _INTERLEAVED:
            if kind.format is CubeFormat.NZ:
                yield f"an NZ {name} in the {kind.layout.name} layout"
            if packed and name == "C":
                yield f"sequential write in the {kind.layout.name} layout"
            sizes = axes(tiling, name)
            if min(sizes.b, sizes.n, sizes.g, sizes.d) <= 0:
                yield f"the {kind.layout.name} layout unless the host calls Set{name}Layout"
    rows = a_count * single.m + b_count * single.n
    needed, l1 = rows * single.k * a.dtype.bits // 8, call.core.chip.l1_size
    if a.layout is not LayoutMode.NORMAL and needed > l1:
        yield f"a {a.layout.name} batch of {needed} bytes, as L1 has {l1}"
