"""The tiling classes that also count cores."""

from math import lcm

from hcclsim._data.arithmetic import ceil_div
from hcclsim._device.library.matmul.types import Extent
from hcclsim._job.context import current
from hcclsim._rules.matmul import TILING_SETTING_IGNORED
from hcclsim.host._matmul_tiling import MatmulApiTiling, int32s, too_early
from hcclsim.host._platform import PlatformInfo
from hcclsim.host._tiler import UNSET, Axis, NoTiling, split, split_units

_NO_SIZES = Extent(UNSET, UNSET, UNSET)


class MultiCoreMatmulTiling(MatmulApiTiling):
    """MultiCoreMatmulTiling: also divides the work among cores."""

    def __init__(self, platform: PlatformInfo | None = None) -> None:
        super().__init__(platform)
        self._dim = 1
        self._splits_k = False
        self._single = self._least = self._most = _NO_SIZES
        self._align = Extent(1, 1, 1)

    def set_dim(self, dim: int) -> int:
        """SetDim: the cores on offer. In a mixed kernel, count the vector cores."""
        (self._dim,) = int32s("SetDim", dim)
        return 0

    def set_single_shape(
        self, single_m_in: int = -1, single_n_in: int = -1, single_k_in: int = -1
    ) -> int:
        """SetSingleShape: fix each core's block. usedCoreNum is then SetDim's value as it is."""
        sizes = int32s("SetSingleShape", single_m_in, single_n_in, single_k_in)
        self._single = _positive_or(sizes, self._single)
        return 0

    def enable_multi_core_split_k(self, flag: bool) -> None:
        """EnableMultiCoreSplitK: let cores share K. The kernel must add atomically to zeros."""
        self._splits_k = bool(flag)

    def set_split_k(self, flag: bool) -> None:
        """SetSplitK: the older name of EnableMultiCoreSplitK."""
        self.enable_multi_core_split_k(flag)

    def set_single_range(
        self,
        max_m: int = -1,
        max_n: int = -1,
        max_k: int = -1,
        min_m: int = -1,
        min_n: int = -1,
        min_k: int = -1,
    ) -> int:
        """SetSingleRange: bounds on each core's block, kept where the cores suffice."""
        sizes = int32s("SetSingleRange", max_m, max_n, max_k, min_m, min_n, min_k)
        self._most, self._least = Extent(*sizes[:3]), Extent(*sizes[3:])
        if max(sizes) > 0:
            _warn_of_vendor("SetSingleRange")
        return 0

    def set_align_split(self, align_m: int, align_n: int, align_k: int) -> int:
        """SetAlignSplit: what each core's block is a multiple of."""
        self._align = _positive_or(int32s("SetAlignSplit", align_m, align_n, align_k), self._align)
        if max(self._align) > 1:
            _warn_of_vendor("SetAlignSplit")
        return 0

    def get_single_shape(self) -> tuple[int, int, int] | None:
        """GetSingleShape: singleCoreM, N and K of the last tiling; None where C++ returns -1."""
        if (tiling := self._last) is None:
            too_early("GetSingleShape")
            return None
        return tiling.single_core_m, tiling.single_core_n, tiling.single_core_k

    def get_core_num(self) -> tuple[int, int, int] | None:
        """GetCoreNum: (dim, mDim, nDim). An axis that SetShape left at -1 counts 0 blocks."""
        if (tiling := self._last) is None:
            too_early("GetCoreNum")
            return None
        m, n, _ = (max(size, 0) for size in self._shape)
        return (
            tiling.used_core_num,
            ceil_div(m, tiling.single_core_m),
            ceil_div(n, tiling.single_core_n),
        )

    def _split(self, extent: Extent) -> tuple[int, Extent]:
        if self._single != _NO_SIZES:
            single = _positive_or(self._single, self._shape)
            if UNSET in single:
                raise NoTiling(f"SetSingleShape and SetShape leave a -1 in {tuple(single)}")
            return self._dim, single
        if self._dim <= 1:
            return 1, extent
        units = map(lcm, split_units(self._types), self._align)
        least = map(max, self._least, (self._base.m, self._base.n, UNSET))
        m, n, k = map(Axis, extent, units, least, self._most)
        if not self._splits_k:
            k = Axis(extent.k, unit=extent.k)
        return split(m, n, k, self._dim, self._base)


class BatchMatmulTiling(MatmulApiTiling):
    """BatchMatmulTiling: the tiling of IterateBatch on one core."""

    def get_core_num(self) -> tuple[int, int, int, int, int] | None:
        """GetCoreNum: (dim, mDim, nDim, batchCoreM, batchCoreN)."""
        if (tiling := self._last) is None:
            too_early("GetCoreNum")
            return None
        blocks = ceil_div(tiling.m, tiling.single_core_m), ceil_div(tiling.n, tiling.single_core_n)
        return tiling.used_core_num, *blocks, tiling.batch_m, tiling.batch_n


def _positive_or(sizes: tuple[int, ...], others: Extent) -> Extent:
    return Extent(*(new if new > 0 else old for new, old in zip(sizes, others, strict=True)))


def _warn_of_vendor(call: str) -> None:
    current().warn(
        TILING_SETTING_IGNORED,
        f"hcclsim honours {call}, but the vendor's tiler does not",
        hint="fix the block with set_single_shape if the kernel depends on it",
    )
