"""The types of the API's template arguments, with the vendor's names and numbers."""

from dataclasses import dataclass
from enum import Enum

from hcclsim._data.enums import RoundMode


class RegTrait(Enum):
    """How many registers a RegTensor has."""

    RegTraitNumOne = 1
    RegTraitNumTwo = 2


class MaskMergeMode(Enum):
    """Whether inactive lanes keep their value or become 0."""

    UNKNOWN = 0
    MERGING = 1
    ZEROING = 2


class RegLayout(Enum):
    """Which of each two or four narrow lanes a conversion reads or writes."""

    UNKNOWN = -1
    ZERO = 0
    ONE = 1
    TWO = 2
    THREE = 3


class SatMode(Enum):
    UNKNOWN = -1
    NO_SAT = 0
    SAT = 1


@dataclass(frozen=True)
class CastTrait:
    layout_mode: RegLayout = RegLayout.UNKNOWN
    sat_mode: SatMode = SatMode.UNKNOWN
    mrg_mode: MaskMergeMode = MaskMergeMode.UNKNOWN
    round_mode: RoundMode = RoundMode.UNKNOWN


class MaskPattern(Enum):
    ALL = 0
    VL1 = 1
    VL2 = 2
    VL3 = 3
    VL4 = 4
    VL8 = 5
    VL16 = 6
    VL32 = 7
    VL64 = 8
    VL128 = 9
    M3 = 10
    M4 = 11
    H = 12
    Q = 13
    ALLF = 15


class PostLiteral(Enum):
    """Whether an offset is added before the access, or moves the pointer after it."""

    POST_MODE_NORMAL = 0
    POST_MODE_UPDATE = 1


class DataCopyMode(Enum):
    DATA_BLOCK_COPY = 0


class LoadDist(Enum):
    DIST_NORM = 0
    DIST_BRC_B8 = 1
    DIST_BRC_B16 = 2
    DIST_BRC_B32 = 3
    DIST_US_B8 = 6
    DIST_US_B16 = 7
    DIST_DS_B8 = 8
    DIST_DS_B16 = 9
    DIST_BDINTLV = 10
    DIST_DINTLV_B8 = 11
    DIST_DINTLV_B16 = 12
    DIST_UNPACK_B8 = 13
    DIST_UNPACK_B16 = 14
    DIST_BLK = 15
    DIST_E2B_B16 = 16
    DIST_E2B_B32 = 17
    DIST_UNPACK_B32 = 18
    DIST_DINTLV_B32 = 19
    DIST_UNPACK4_B8 = 20
    DIST_SPLT4CHN_B8 = 21
    DIST_SPLT2CHN_B8 = 22
    DIST_SPLT2CHN_B16 = 23


class StoreDist(Enum):
    DIST_NORM_B8 = 0
    DIST_NORM_B16 = 1
    DIST_NORM_B32 = 2
    DIST_FIRST_ELEMENT_B8 = 3
    DIST_FIRST_ELEMENT_B16 = 4
    DIST_FIRST_ELEMENT_B32 = 5
    DIST_PACK_B16 = 6
    DIST_PACK_B32 = 7
    DIST_INTLV_B8 = 8
    DIST_INTLV_B16 = 9
    DIST_PACK_B64 = 10
    DIST_INTLV_B32 = 11
    DIST_PACK4_B32 = 12
    DIST_MRG4CHN_B8 = 13
    DIST_MRG2CHN_B8 = 14
    DIST_MRG2CHN_B16 = 15
    DIST_NORM = 16


class MaskDist(Enum):
    DIST_NORM = 0
    DIST_US = 1
    DIST_DS = 2
    DIST_PACK = DIST_US  # It is for stores, and the two before it are for loads.


class MemType(Enum):
    VEC_STORE = 0
    VEC_LOAD = 1
    SCALAR_STORE = 2
    SCALAR_LOAD = 3
    VEC_ALL = 4
    SCALAR_ALL = 5


class HighLowPart(Enum):
    LOWEST = 0
    HIGHEST = 1


class IndexOrder(Enum):
    INCREASE_ORDER = 0
    DECREASE_ORDER = 1


class GatherMaskMode(Enum):
    """Whether Squeeze adds the bytes that it keeps to the AR register."""

    NO_STORE_REG = 0
    STORE_REG = 1


class PairReduce(Enum):
    SUM = 0


class HistogramsBinType(Enum):
    BIN0 = 0
    BIN1 = 1


class HistogramsType(Enum):
    FREQUENCY = 0
    ACCUMULATE = 1
