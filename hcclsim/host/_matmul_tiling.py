"""MatmulApiTiling, and what the other two tiling classes share with it."""

from hcclsim._data import dtypes
from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.dtypes import DATA_BLOCK, DataType
from hcclsim._data.enums import CubeFormat, TPosition
from hcclsim._data.profile_files import load_chip
from hcclsim._data.usage import UsageError, instance, integer, member
from hcclsim._device.isa.cube.fractals import FRACTAL_ROWS, c0_of
from hcclsim._device.library.matmul import tiler_settings
from hcclsim._device.library.matmul.footprint import Footprint, footprint
from hcclsim._device.library.matmul.types import CFG_MDL, CFG_NORM, Extent, MatmulType, Signature
from hcclsim._job.context import current
from hcclsim._rules.hccl_setup import HOST_CALL_FAILED
from hcclsim._rules.matmul import TILING_SETTING_IGNORED
from hcclsim.host._matmul_enums import DequantType, MatrixMadType, MatrixTraverse, ScheduleType
from hcclsim.host._platform import PlatformInfo
from hcclsim.host._tiler import UNSET, Blocks, NoTiling, choose_blocks, largest_base

_MAX_BIASED_BASE_N = 256  # on the A2 and A3
_LAYOUT_AXES = {"a": "b s n g d", "b": "b s n g d", "c": "b s1 n g s2"}


class MatmulApiTiling:
    """MatmulApiTiling: the tiling of one core's Matmul.

    Setters return 0. A call that returns -1 also warns, and says why.
    """

    def __init__(self, platform: PlatformInfo | None = None) -> None:
        chip = instance(platform or PlatformInfo(), PlatformInfo, "the platform")
        self._is_950 = chip.soc_version == "ASCEND950"
        self._l0a, self._l0b = chip.l0_a_size, chip.l0_b_size
        self._space = {"L1": chip.l1_size, "L0C": chip.l0_c_size, "UB": chip.ub_size}
        self._space["BT"] = 0 if self._is_950 else load_chip("A2").bt_size
        default = MatmulType(TPosition.GM, CubeFormat.ND, dtypes.float32)
        self._types = Signature(default, default, default, default, CFG_MDL)
        self._org: tuple[int, ...] = (UNSET,) * 4
        self._shape = self._base = Extent(UNSET, UNSET, UNSET)
        self._is_bias = self._is_normal_batch = False
        self._traverse = MatrixTraverse.NOSET
        self._dequant = DequantType.SCALAR
        self._batch_fields = {"batch_num": 0}
        self._last: TCubeTiling | None = None

    def set_a_type(
        self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False
    ) -> int:
        """SetAType: as in the kernel's MatmulType."""
        self._types = self._types._replace(a=MatmulType(pos, type, data_type, is_trans))
        return 0

    def set_b_type(
        self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False
    ) -> int:
        """SetBType: as in the kernel's MatmulType."""
        self._types = self._types._replace(b=MatmulType(pos, type, data_type, is_trans))
        return 0

    def set_c_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        """SetCType: as in the kernel's MatmulType."""
        self._types = self._types._replace(c=MatmulType(pos, type, data_type))
        return 0

    def set_bias_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        """SetBiasType: as in the kernel's MatmulType."""
        self._types = self._types._replace(bias=MatmulType(pos, type, data_type))
        return 0

    def enable_bias(self, is_bias_in: bool = False) -> int:
        """EnableBias: whether the kernel may call SetBias."""
        self._is_bias = bool(is_bias_in)
        return 0

    def set_bias(self, is_bias_in: bool = False) -> int:
        """SetBias: the older name of EnableBias."""
        return self.enable_bias(is_bias_in)

    def set_org_shape(
        self, org_m_in: int, org_n_in: int, org_ka_in: int, org_kb_in: int | None = None
    ) -> int:
        """SetOrgShape: the matrices as they are stored. With three arguments, Ka = Kb."""
        kb = org_ka_in if org_kb_in is None else org_kb_in
        self._org = int32s("SetOrgShape", org_m_in, org_n_in, org_ka_in, kb)
        return 0

    def set_shape(self, m: int, n: int, k: int) -> int:
        """SetShape: the extent; -1 takes the org shape's. It fills an unset org shape."""
        self._shape = Extent(*int32s("SetShape", m, n, k))
        if self._org == (UNSET,) * 4:
            self._org = (*self._shape, self._shape.k)
        return 0

    def set_fix_split(self, base_m_in: int = -1, base_n_in: int = -1, base_k_in: int = -1) -> int:
        """SetFixSplit: fix the tile. -1 keeps a value. baseK is checked, but not honoured."""
        sizes = Extent(*int32s("SetFixSplit", base_m_in, base_n_in, base_k_in))
        if 0 in sizes:
            return fail("SetFixSplit", "a size is 0; -1 leaves it to the tiler")
        units = FRACTAL_ROWS, FRACTAL_ROWS, c0_of(self._types.a.dtype)
        for axis, size, unit in zip(sizes._fields, sizes, units, strict=True):
            if size != UNSET and (size < 0 or size % unit):
                why = f"base{axis.upper()} is {size}, not a positive multiple of {unit}"
                return fail("SetFixSplit", why)
            if size != UNSET:
                self._base = self._base._replace(**{axis: size})
        if sizes.k != UNSET:
            current().warn(
                TILING_SETTING_IGNORED,
                "SetFixSplit's baseK is not honoured: the tiler chooses its own",
                hint="pass -1, and read base_k from the tiling",
            )
        return 0

    def set_buffer_space(
        self, l1_size: int = -1, l0_c_size: int = -1, ub_size: int = -1, bt_size: int = -1
    ) -> int:
        """SetBufferSpace: the bytes that Matmul may use. -1 keeps a limit; limits only shrink."""
        sizes = int32s("SetBufferSpace", l1_size, l0_c_size, ub_size, bt_size)
        given = {name: size for name, size in zip(self._space, sizes, strict=True) if size != UNSET}
        if given.get("L1") == load_chip("A2").l1_size:  # The platform keeps 256 bytes of it back.
            given["L1"] = min(given["L1"], self._space["L1"])
        for name, size in given.items():
            if not 0 <= size <= self._space[name]:
                why = f"{name} is given {size} bytes, but its limit is {self._space[name]}"
                return fail("SetBufferSpace", why)
        for name, size in given.items():
            self._space[name] = size if name == "BT" else size - size % DATA_BLOCK
        return 0

    def set_traverse(self, traverse: MatrixTraverse) -> int:
        """SetTraverse: the axis along which Iterate moves first."""
        self._traverse = member(traverse, MatrixTraverse, "SetTraverse's argument")
        return 0

    def set_dequant_type(self, dequant_type: DequantType) -> int:
        """SetDequantType: TENSOR if the kernel calls SetQuantVector, which needs room in L1."""
        self._dequant = member(dequant_type, DequantType, "SetDequantType's argument")
        return 0

    def set_matmul_config_params(
        self,
        mm_config_type: int = 1,
        enable_l1_cache_ub: bool = False,
        schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT,
        traverse: MatrixTraverse = MatrixTraverse.NOSET,
        en_vec_nd2nz: bool = False,
    ) -> None:
        """SetMatmulConfigParams: 0 for Norm, 1 for MDL. It overwrites SetTraverse."""
        schedule = member(schedule_type, ScheduleType, "schedule_type")
        if schedule is not ScheduleType.INNER_PRODUCT:
            raise UsageError(f"hcclsim does not model the {schedule.name} schedule")
        is_mdl = integer(mm_config_type, "mm_config_type", 0, 1) == 1
        self._types = self._types._replace(config=CFG_MDL if is_mdl else CFG_NORM)
        self.set_traverse(traverse)

    def set_mad_type(self, mad_type: MatrixMadType) -> int:
        """SetMadType: it has no effect. The kernel's SetHF32 selects HF32."""
        if member(mad_type, MatrixMadType, "SetMadType's argument") is MatrixMadType.MXMODE:
            raise UsageError("hcclsim does not model MxMatmul")
        return 0

    def set_double_buffer(
        self,
        a: bool,
        b: bool,
        c: bool,
        bias: bool,
        trans_nd2nz: bool = True,
        trans_nz2nd: bool = True,
    ) -> int:
        """SetDoubleBuffer: reserved by the vendor; it has no effect."""
        return 0

    def set_split_range(
        self,
        max_base_m: int = -1,
        max_base_n: int = -1,
        max_base_k: int = -1,
        min_base_m: int = -1,
        min_base_n: int = -1,
        min_base_k: int = -1,
    ) -> int:
        """SetSplitRange: reserved by the vendor; it has no effect."""
        return 0

    def set_a_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """SetALayout: A's axes, for IterateBatch."""
        return self._set_layout("a", int32s("SetALayout", b, s, n, g, d))

    def set_b_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """SetBLayout: B's axes, for IterateBatch."""
        return self._set_layout("b", int32s("SetBLayout", b, s, n, g, d))

    def set_c_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """SetCLayout: C's axes, for IterateBatch."""
        return self._set_layout("c", int32s("SetCLayout", b, s, n, g, d))

    def _set_layout(self, matrix: str, sizes: tuple[int, ...]) -> int:
        for axis, size in zip(_LAYOUT_AXES[matrix].split(), sizes, strict=True):
            self._batch_fields[f"{matrix}_layout_info_{axis}"] = size
        return 0

    def set_batch_num(self, batch: int) -> int:
        """SetBatchNum: the most products in one IterateBatch."""
        (self._batch_fields["batch_num"],) = int32s("SetBatchNum", batch)
        return 0

    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        """SetBatchInfoForNormal: the three layouts of a NORMAL batch, but not the shape."""
        batch_a, batch_b, m, n, k = int32s("SetBatchInfoForNormal", batch_a, batch_b, m, n, k)
        self._is_normal_batch = True
        self._set_layout("a", (batch_a, m, 1, 1, k))
        self._set_layout("b", (batch_b, n, 1, 1, k))
        return self._set_layout("c", (max(batch_a, batch_b), m, 1, 1, n))

    def get_base_m(self) -> int:
        """GetBaseM: the fixed value before GetTiling, and the chosen one after."""
        return _known("GetBaseM", self._base.m)

    def get_base_n(self) -> int:
        """GetBaseN: the fixed value before GetTiling, and the chosen one after."""
        return _known("GetBaseN", self._base.n)

    def get_base_k(self) -> int:
        """GetBaseK: the fixed value before GetTiling, and the chosen one after."""
        return _known("GetBaseK", self._base.k)

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """GetTiling: fill `tiling` and return 0, or return -1. The chosen tile stays fixed."""
        instance(tiling, TCubeTiling, "GetTiling's argument")
        sizes = zip(self._shape, self._org, strict=False)
        extent = Extent(*(org if size == UNSET else size for size, org in sizes))
        per_column = self._dequant is DequantType.TENSOR
        try:
            if min(extent) <= 0:
                raise NoTiling(f"the shape is {tuple(extent)}; give SetShape positive sizes")
            cores, single = self._split(extent)
            self._check_fixed_sizes(single)
            self._check_batch(single)
            word_bytes = dtypes.uint64.sizeof() if per_column else 0
            blocks = choose_blocks(
                self._types, single, self._base, self._is_bias, self._room, word_bytes
            )
        except NoTiling as why:
            return fail("GetTiling", str(why))
        self._base, self._last = blocks.base, self._struct(cores, single, blocks)
        tiling._assign(self._last)
        current().device.extension(tiler_settings.RecentTilings).remember(
            tiling, tiler_settings.TilerSettings(self._types, extent, per_column)
        )
        return 0

    def _split(self, extent: Extent) -> tuple[int, Extent]:
        """The cores to use, and the block of each."""
        return 1, extent

    @property
    def _room(self) -> Footprint:
        bt = load_chip("950").bt_size if self._is_950 else self._space["BT"]
        return Footprint(self._space["L1"], self._l0a, self._l0b, self._space["L0C"], bt)

    def _check_fixed_sizes(self, single: Extent) -> None:
        base, types = self._base, self._types
        given = Extent(*(max(size, 0) for size in base))
        in_l0 = footprint(types, given, has_bias=False)._replace(l1=0)
        if excesses := in_l0.excesses(self._room):
            raise NoTiling(f"the fixed base block {tuple(base)} needs {excesses[0]}")
        if self._is_bias and not self._is_950 and base.n > _MAX_BIASED_BASE_N:
            raise NoTiling(f"with a bias, baseN can be {_MAX_BIASED_BASE_N}, not {base.n}")
        for axis, size, largest in zip("MN", base, largest_base(types, single), strict=False):
            if size > largest:
                raise NoTiling(f"base{axis} is fixed at {size}, but a core has only {largest}")

    def _check_batch(self, single: Extent) -> None:
        m, n, k = single
        bias = n if self._is_bias else 0
        elements = self._batch_fields["batch_num"] * ((m + n) * k + bias)
        needed = elements * self._types.a.dtype.bits // 8
        if needed > self._space["L1"] and not self._is_normal_batch:
            raise NoTiling(f"a batch takes {needed} bytes, but L1 has {self._space['L1']}")

    def _struct(self, cores: int, single: Extent, blocks: Blocks) -> TCubeTiling:
        tiling = TCubeTiling(used_core_num=cores, is_bias=self._is_bias, **self._batch_fields)
        tiling.m, tiling.n, tiling.k_a, tiling.k_b = self._org
        tiling.single_core_m, tiling.single_core_n, tiling.single_core_k = single
        tiling.base_m, tiling.base_n, tiling.base_k = blocks.base
        tiling.depth_a1 = tiling.depth_b1 = blocks.depth
        tiling.step_k_a = tiling.step_k_b = blocks.step_k
        tiling.step_m = tiling.step_n = 1
        tiling.batch_m = tiling.batch_n = tiling.single_batch_m = tiling.single_batch_n = 1
        tiling.iterate_order = self._traverse is MatrixTraverse.FIRSTN
        tiling.db_l0a = tiling.db_l0b = blocks.input_buffers
        tiling.db_l0c = blocks.output_buffers
        tiling.share_l1_size = blocks.used.l1
        tiling.share_l0c_size = blocks.used.l0c // blocks.output_buffers
        return tiling


def int32s(call: str, *values: int) -> tuple[int, ...]:
    what = f"each of {call}'s arguments"
    return tuple(integer(each, what, -(2**31), 2**31 - 1) for each in values)


def fail(call: str, why: str) -> int:
    current().warn(HOST_CALL_FAILED, f"{call} returns -1: {why}")
    return -1


def too_early(call: str) -> int:
    return fail(call, "it has no value until GetTiling succeeds")


def _known(call: str, value: int) -> int:
    return too_early(call) if value == UNSET else value
