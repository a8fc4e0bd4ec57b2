"""The Matmul tiling classes."""

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import CubeFormat, TPosition
from hcclsim._data.usage import instance, integer
from hcclsim._device.matmul.types import Extent, MatmulType
from hcclsim.host._platform import PlatformInfo

_UNSET = -1


class MatmulApiTiling:
    """MatmulApiTiling: the tiling of one core's Matmul. Setters return 0."""

    def __init__(self, platform: PlatformInfo | None = None) -> None:
        self._platform = instance(platform or PlatformInfo(), PlatformInfo, "the platform")
        default = MatmulType(TPosition.GM, CubeFormat.ND, dtypes.float32)
        self._a = self._b = self._c = self._bias = default
        self._org: tuple[int, ...] = (_UNSET,) * 4
        self._shape = Extent(_UNSET, _UNSET, _UNSET)
        self._is_bias = False

    def set_a_type(
        self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False
    ) -> int:
        """SetAType."""
        self._a = MatmulType(pos, type, data_type, is_trans)
        return 0

    def set_b_type(
        self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False
    ) -> int:
        """SetBType."""
        self._b = MatmulType(pos, type, data_type, is_trans)
        return 0

    def set_c_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        """SetCType."""
        self._c = MatmulType(pos, type, data_type)
        return 0

    def set_bias_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        """SetBiasType."""
        self._bias = MatmulType(pos, type, data_type)
        return 0

    def enable_bias(self, is_bias_in: bool = False) -> int:
        """EnableBias."""
        self._is_bias = bool(is_bias_in)
        return 0

    def set_org_shape(
        self, org_m_in: int, org_n_in: int, org_ka_in: int, org_kb_in: int | None = None
    ) -> int:
        """SetOrgShape: the matrices as they are stored. With three arguments, Ka = Kb."""
        sizes = org_m_in, org_n_in, org_ka_in, org_ka_in if org_kb_in is None else org_kb_in
        self._org = tuple(integer(each, "each of SetOrgShape's sizes") for each in sizes)
        return 0

    def set_shape(self, m: int, n: int, k: int) -> int:
        """SetShape: the extent; -1 takes the org shape's. It fills an unset org shape."""
        self._shape = Extent(*(integer(each, "each of SetShape's sizes") for each in (m, n, k)))
        if self._org == (_UNSET,) * 4:
            self._org = (*self._shape, self._shape.k)
        return 0

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """GetTiling: fill `tiling` and return 0, or return -1."""
        instance(tiling, TCubeTiling, "GetTiling's argument")
        sizes = zip(self._shape, self._org, strict=False)
        extent = Extent(*(org if size == _UNSET else size for size, org in sizes))
        if min(extent) <= 0:
            return -1
        tiling.used_core_num, single = self._split(extent)
        tiling.m, tiling.n, tiling.k_a, tiling.k_b = self._org
        tiling.single_core_m, tiling.single_core_n, tiling.single_core_k = single
        tiling.base_m = min(128, round_up(single.m, 16))
        tiling.base_n = min(256, round_up(single.n, 16))
        tiling.base_k = min(1024 // self._a.dtype.bits, round_up(single.k, 16))
        tiling.depth_a1 = tiling.depth_b1 = tiling.step_m = tiling.step_n = 1
        tiling.step_k_a = tiling.step_k_b = tiling.db_l0a = tiling.db_l0b = tiling.db_l0c = 1
        tiling.is_bias = self._is_bias
        return 0

    def _split(self, extent: Extent) -> tuple[int, Extent]:
        return 1, extent


class MultiCoreMatmulTiling(MatmulApiTiling):
    """MultiCoreMatmulTiling: also divides the work among cores."""

    _dim = 1

    def set_dim(self, dim: int) -> int:
        """SetDim: the cores on offer; vector cores in a mixed kernel."""
        self._dim = integer(dim, "SetDim's argument")
        return 0

    def _split(self, extent: Extent) -> tuple[int, Extent]:
        if self._dim == 1:
            return 1, extent
        m = round_up(ceil_div(extent.m, self._dim), 16)
        return ceil_div(extent.m, m), Extent(m, extent.n, extent.k)
