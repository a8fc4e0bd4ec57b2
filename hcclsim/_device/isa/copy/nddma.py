"""The 950's multi-dimensional copy from GM to UB, which can transpose, broadcast and pad."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.usage import UsageError, instance
from hcclsim._device.check import uninitialised
from hcclsim._device.isa.copy import copies
from hcclsim._device.isa.copy.ascendc import Source, Target, target_of
from hcclsim._device.isa.copy.copies import Bursts, in_range
from hcclsim._device.isa.copy.grids import Grid
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.table.widths import UINT40
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Region, Space, span
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import WRITE
from hcclsim._rules.job import UNSUPPORTED
from hcclsim._rules.movement import BAD_COPY_PARAMS
from hcclsim._rules.rearranging import STALE_NDDMA_CACHE

_TYPES = Types("", "bool int hif8 e4m3 e5m2 e8m0 f16 bf16 f32 f64")
MAX_AXES = 5
_UNSET_PAD = 0xFFFF
_MAX_PAD = 255
_CACHE_BYTES = 32 << 10
# The largest value in each list of an NdDmaLoopInfo, in the order of its fields.
_LIMITS = UINT40, 2**20 - 1, 2**20 - 1, _MAX_PAD, _MAX_PAD


@dataclass
class NdDmaLoopInfo:
    """NdDmaLoopInfo<dim>. Each list has a number of elements for each axis, the innermost first.

    The paddings, to the left and the right, may be left out.
    """

    loop_src_stride: Sequence[int]
    loop_dst_stride: Sequence[int]
    loop_size: Sequence[int]
    loop_lp_size: Sequence[int] = ()
    loop_rp_size: Sequence[int] = ()

    _cpp = CppStruct(is_written_by_hand=True)


@dataclass
class NdDmaParams:
    """NdDmaParams<T, dim>: the loops of a multi-dimensional copy, and the value of its padding."""

    loop_info: NdDmaLoopInfo
    constant_value: float = 0

    _cpp = CppStruct(is_written_by_hand=True)


@dataclass(frozen=True)
class NdDmaConfig:
    """NdDmaConfig. A padding other than 0xFFFF replaces that of every axis."""

    is_nearest_value_mode: bool = False
    loop_lp_size: int = _UNSET_PAD
    loop_rp_size: int = _UNSET_PAD
    asc_optimize: bool = False

    _cpp = CppStruct(
        is_aggregate=True, members=f"static constexpr uint16_t unsetPad = {_UNSET_PAD};"
    )


@ascendc("DataCopy", cpp=None, vector_only=True, types=_TYPES)
def copy_in_loops(
    call: Call, dst: Target, src: Source, params: NdDmaParams, *, config: NdDmaConfig | None = None
) -> None:
    """With NdDmaParams, it fetches up to five axes with any strides, and pads each."""
    call.require_chip(on_950, f"{call.name} with NdDmaParams")
    target, config = target_of(call, dst, src), config or NdDmaConfig()
    if (src.space, target.space) != (Space.GM, Space.UB):
        path = f"{src.space.name} to {target.space.name}"
        call.report(UNSUPPORTED, f"DataCopy with NdDmaParams goes from GM to UB, not from {path}")
    fetch(call, target, src, params, config)


def fetch(
    call: Call, target: Pointer, src: Pointer, params: NdDmaParams, config: NdDmaConfig
) -> None:
    _TYPES.require(call, src.dtype)
    src_strides, dst_strides, shape, left, right = _loops(call, params.loop_info, config)
    fill = dtypes.scalar(params.constant_value, src.dtype, f"{call.name}'s constant_value")
    if src.dtype.bits == 64 and any(left + right) and (config.is_nearest_value_mode or fill.any()):
        message = f"{call.name} can pad {src.dtype} only with the constant 0"
        call.report(BAD_COPY_PARAMS, message, "pad with 0, and set other values afterwards")
    size, pads = src.dtype.sizeof(), [*zip(left, right, strict=True)]
    source = Grid(shape, src_strides, size)
    padded = Grid([n + sum(pad) for n, pad in zip(shape, pads, strict=True)], dst_strides, size)
    bursts = Bursts(source.length, source.nbytes // max(source.length, 1), 0, source.pitch)
    if not (op := copies.starter(call, target, src, bursts)(call, target, src)):
        return
    op.check(WRITE, target, Box(target.offset, padded.reach))
    if not _is_apart(call, padded):
        return
    data, tags = source.read(op, src)
    call.core.extension(NdDmaCache).note(_Fetch(call, src, source, data))
    nearest = config.is_nearest_value_mode
    if tags is not None:
        tags = uninitialised.copied(op.kernel_run.poison, tags, op.issuer)
        tags = _pad(tags, pads, None if nearest else np.zeros_like(fill))
    padded.write(op, target, Region(_pad(data, pads, None if nearest else fill), tags))


def _loops(call: Call, info: NdDmaLoopInfo, config: NdDmaConfig) -> list[list[int]]:
    """The five lists of `info`, checked, with the paddings that `config` overrides."""
    lists = dict(vars(instance(info, NdDmaLoopInfo, f"{call.name}'s loop_info")))
    if not all(isinstance(each, Sequence) for each in lists.values()):
        raise UsageError("each field of an NdDmaLoopInfo is a list, with a number for each axis")
    axes = len(info.loop_size)
    for name in ("loop_lp_size", "loop_rp_size"):
        common = getattr(config, name)
        if common != _UNSET_PAD:
            lists[name] = [common] * axes
        elif not lists[name]:
            lists[name] = [0] * axes
    if not 1 <= axes <= MAX_AXES or any(len(each) != axes for each in lists.values()):
        raise UsageError(f"the lists of an NdDmaLoopInfo need one length, from 1 to {MAX_AXES}")
    return [
        [in_range(call, f"{name}[{at}]", value, limit) for at, value in enumerate(values)]
        for (name, values), limit in zip(lists.items(), _LIMITS, strict=True)
    ]


def _is_apart(call: Call, target: Grid) -> bool:
    """No element may be written twice. With ascending strides, loops may not even interleave."""
    if target.is_nested():
        return True
    overlaps = target.nbytes > target.reach or np.unique(target.byte_offsets()).size < target.nbytes
    if overlaps or target.pitches == sorted(target.pitches):
        call.report(
            BAD_COPY_PARAMS,
            f"{call.name}'s loops {'overlap' if overlaps else 'interleave'} in UB, with sizes of "
            f"{list(target.shape)} after padding",
            hint="each loop_dst_stride must step over the inner loops, with their padding",
        )
    return not overlaps


def _pad(values: Bytes, pads: Sequence[tuple[int, int]], fill: Array | None) -> Bytes:
    """Without a value to fill in, the nearest element is repeated."""
    if not any(map(any, pads)):
        return values
    if fill is None:
        return np.pad(values, [*pads, (0, 0)], "edge")
    shape = [n + sum(pad) for n, pad in zip(values.shape, pads, strict=False)]
    padded = np.empty([*shape, fill.nbytes], np.uint8)
    padded[...] = fill.reshape(1).view(np.uint8)
    inside = (slice(left, left + n) for n, (left, _) in zip(values.shape, pads, strict=False))
    padded[tuple(inside)] = values
    return padded


class _Fetch(NamedTuple):
    call: Call
    pointer: Pointer
    grid: Grid
    data: Bytes

    def first_change(self, earlier: "_Fetch") -> int | None:
        """The offset in its memory of a byte that both read, and that differed."""
        ahead = self.pointer.address - earlier.pointer.address
        if not -self.grid.reach < ahead < earlier.grid.reach:
            return None
        shared, own, other = np.intersect1d(
            self.grid.byte_offsets(), earlier.grid.byte_offsets() - ahead, return_indices=True
        )
        changed = shared[self.data.ravel()[own] != earlier.data.ravel()[other]]
        return self.pointer.offset + int(changed[0]) if changed.size else None


class NdDmaCache(Extension[Core]):
    """The latest copies since NdDmaDci, whose bytes the cache may still hold."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.held: deque[_Fetch] = deque()
        self._nbytes = 0

    def note(self, new: _Fetch) -> None:
        for earlier in reversed(self.held):
            if (at := new.first_change(earlier)) is not None:
                where = span(new.pointer.memory, at, at + 1)
                new.call.report(
                    STALE_NDDMA_CACHE,
                    f"{new.call.name} reads {where}, which its cache may hold from before a write",
                    hint="call nd_dma_dci() after waiting for the write",
                    also=[(earlier.call.source, "the old bytes are read here")],
                )
                break
        self.held.append(new)
        self._nbytes += new.grid.nbytes
        while self._nbytes - self.held[0].grid.nbytes >= _CACHE_BYTES:
            self._nbytes -= self.held.popleft().grid.nbytes


@ascendc("NdDmaDci", chips=on_950)
def nd_dma_dci(call: Call) -> None:
    """Empty the cache of multi-dimensional copies, so that the next one sees later writes."""
    call.core.extensions.pop(NdDmaCache, None)
