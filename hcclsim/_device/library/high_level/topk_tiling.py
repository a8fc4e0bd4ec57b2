"""TopK's modes, tiling and scratch sizes, which the host and the kernel share."""
# A Struct's annotations are C types, not Python ones.
# mypy: disable-error-code="valid-type"

from dataclasses import dataclass
from enum import IntEnum

from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import Chip, on_950
from hcclsim._data.cpp_types import CppStruct, cpp_enum
from hcclsim._data.dtypes import DATA_BLOCK, DataType, int32, uint16, uint32
from hcclsim._data.structs import Struct
from hcclsim._device.isa.vector.sorting import GROUP, INDEX_BYTES, PAIR_BYTES
from hcclsim._device.library.high_level.sorting import SortConfig, sort_scratch_bytes

_PATTERN_BYTES = 64
_BUCKETS = 256


@cpp_enum()
class TopKMode(IntEnum):
    """TopKMode. The small mode is for rows of exactly 32 elements."""

    TOPK_NORMAL = 0
    TOPK_NSMALL = 1


@cpp_enum()
class TopKAlgo(IntEnum):
    RADIX_SELECT = 0
    MERGE_SORT = 1


@cpp_enum()
class TopKOrder(IntEnum):
    UNSET = 0
    LARGEST = 1
    SMALLEST = 2


@dataclass(frozen=True)
class TopKConfig:
    """TopKConfig, with which the 950 can select by radix. An order overrides `is_largest`."""

    algo: TopKAlgo = TopKAlgo.MERGE_SORT
    order: TopKOrder = TopKOrder.UNSET
    sorted: bool = True

    _cpp = CppStruct(is_aggregate=True)

    def takes_largest(self, is_largest: bool) -> bool:
        return is_largest if self.order is TopKOrder.UNSET else self.order is TopKOrder.LARGEST


class TopkTiling(Struct):
    """TopkTiling, which TopKTilingFunc fills. Only the fields that hold sizes are set."""

    tmp_local_size: int32
    all_data_size: int32
    inner_data_size: int32
    sort_repeat: uint32
    mrg_sort_repeat: int32
    k_align_four_bytes: int32
    k_align_two_bytes: int32
    mask_offset: int32
    mask_vreducev2_four_bytes: int32
    mask_vreducev2_two_bytes: int32
    mrg_sort_src1offset: int32
    mrg_sort_src2offset: int32
    mrg_sort_src3offset: int32
    mrg_sort_two_queue_src1_offset: int32
    mrg_four_queue_tail_para1: int32
    mrg_four_queue_tail_para2: int32
    src_index_offset: int32
    copy_ub_to_ub_block_count: uint32
    topk_mrg_src1_mask_size_offset: int32
    topk_n_small_src_index_offset: int32
    vreduce_val_mask0: uint32
    vreduce_val_mask1: uint32
    vreduce_idx_mask0: uint32
    vreduce_idx_mask1: uint32
    vreducehalf_val_mask0: uint16
    vreducehalf_val_mask1: uint16
    vreducehalf_val_mask2: uint16
    vreducehalf_val_mask3: uint16
    vreducehalf_val_mask4: uint16
    vreducehalf_val_mask5: uint16
    vreducehalf_val_mask6: uint16
    vreducehalf_val_mask7: uint16


@dataclass(frozen=True)
class Selection:
    """All that TopK's tiling and scratch depend on."""

    inner: int
    outter: int
    k: int
    size: int  # of a score, in bytes
    is_init_index: bool
    mode: TopKMode
    is_largest: bool

    @property
    def at_once(self) -> int:
        """The normal mode sorts one row at a time, and the small one all of them."""
        return self.inner * (self.outter if self.mode is TopKMode.TOPK_NSMALL else 1)

    @property
    def _index_bytes(self) -> int:
        return 0 if self.is_init_index else self.at_once * INDEX_BYTES

    def pitch(self, size: int) -> int:
        """From one row of results to the next, in elements of `size` bytes."""
        is_packed = self.mode is TopKMode.TOPK_NSMALL
        return self.k if is_packed else round_up(self.k, DATA_BLOCK // size)

    def merge_scratch_bytes(self, chip: Chip, negated_size: int) -> int:
        """The host reserves 4 bytes for each negated score, but the kernel uses only its size."""
        if self.mode is TopKMode.TOPK_NORMAL:
            return 2 * self.at_once * PAIR_BYTES + self._index_bytes
        pairs = self.at_once * PAIR_BYTES + self._index_bytes
        if on_950(chip):
            return pairs
        return pairs + _PATTERN_BYTES + (0 if self.is_largest else self.at_once * negated_size)

    def radix_scratch_bytes(self, dtype: DataType, is_reuse_source: bool, is_sorted: bool) -> int:
        values = self.size * (max(self.inner, _BUCKETS) if self.size == 8 else self.inner)
        total = values + max(self.inner * INDEX_BYTES, 2 * _BUCKETS) + self._index_bytes
        has_plain_keys = dtype.numpy.kind == "u" and self.is_largest
        if not (is_reuse_source or has_plain_keys):
            total += self.size * self.inner
        if is_sorted:
            config = SortConfig(has_src_index=True, has_dst_index=True)
            total += sort_scratch_bytes(self.k, self.size, INDEX_BYTES, False, config)
        return total

    def tiling_fields(self, chip: Chip) -> dict[str, int]:
        fields = {
            "tmp_local_size": self.merge_scratch_bytes(chip, self.size) // self.size,
            "all_data_size": self.inner * self.outter,
            "inner_data_size": self.at_once * PAIR_BYTES // self.size,
            "mask_offset": self.outter * self.pitch(self.size),
        }
        if self.mode is TopKMode.TOPK_NORMAL:
            fields |= {
                "sort_repeat": self.inner // GROUP,
                "k_align_four_bytes": self.pitch(4),
                "k_align_two_bytes": self.pitch(2),
                "mask_vreducev2_four_bytes": 2 * self.k,
                "mask_vreducev2_two_bytes": 4 * self.k,
            }
        return fields
