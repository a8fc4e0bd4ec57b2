"""The template arguments of a Matmul object, and its shapes."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from hcclsim._data import dtypes
from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.enums import CubeFormat, IterateOrder, LayoutMode, TPosition
from hcclsim._data.usage import UsageError, member, suggestion
from hcclsim._device.memory.spaces import SPACE_OF, Space


@dataclass(frozen=True)
class MatmulType:
    """MatmulType<pos, format, T, isTrans, layout, ibShare>.

    `is_trans` only permits transposition. With `ib_share`, both vector cores share the operand.
    """

    position: TPosition
    format: CubeFormat
    dtype: DataType
    is_trans: bool = False
    layout: LayoutMode = LayoutMode.NONE
    ib_share: bool = False

    def __post_init__(self) -> None:
        for name, kind in (("position", TPosition), ("format", CubeFormat), ("layout", LayoutMode)):
            object.__setattr__(
                self, name, member(getattr(self, name), kind, f"MatmulType's {name}")
            )
        object.__setattr__(self, "dtype", data_type(self.dtype, "MatmulType's dtype"))
        object.__setattr__(self, "is_trans", bool(self.is_trans))
        object.__setattr__(self, "ib_share", bool(self.ib_share))

    @property
    def _space(self) -> Space:
        return SPACE_OF[self.position]

    def __str__(self) -> str:
        return f"{self.dtype} {self.format.name} in {self.position.name}"


@dataclass(frozen=True, kw_only=True)
class MatmulConfig:
    """MatmulConfig. In a mixed kernel, the cube core ignores a setter that is not enabled."""

    do_multi_data_load: bool = False  # It selects MDL rather than Norm, with the same results.
    intrinsics_check: bool = False  # It lets the A2 and A3 read rows over 65535 elements apart.
    iterate_order: IterateOrder = IterateOrder.UNDEF  # It overrides the tiling's order.
    is_partial_output: bool = False  # Each Iterate yields the product of one baseK slice.
    is_enable_channel_split: bool = False  # A float32 NZ result gets strips of 8, not 16.
    is_bias_batch: bool = True  # Each product of a batch has its own row of bias.
    enable_set_org_shape: bool = True
    enable_set_tail: bool = True
    enable_set_bias: bool = True
    enable_quant_vector: bool = True
    is_n_batch: bool = False  # It permits IterateNBatch.
    do_ib_share_norm: bool = False  # It selects the IBShare template, which needs a mixed kernel.

    def __post_init__(self) -> None:
        order = member(self.iterate_order, IterateOrder, "MatmulConfig's iterate_order")
        object.__setattr__(self, "iterate_order", order)


CFG_NORM = MatmulConfig()
CFG_MDL = MatmulConfig(do_multi_data_load=True)
CFG_IBSHARE_NORM = MatmulConfig(do_ib_share_norm=True)


def get_normal_config(**fields: Any) -> MatmulConfig:
    """GetNormalConfig, with MatmulConfig's fields as keywords."""
    return _changed(CFG_NORM, fields)


def get_mdl_config(**fields: Any) -> MatmulConfig:
    """GetMDLConfig, with MatmulConfig's fields as keywords."""
    return _changed(CFG_MDL, fields)


def get_special_mdl_config(**fields: Any) -> MatmulConfig:
    """GetSpecialMDLConfig, which differs from GetMDLConfig only in speed."""
    return _changed(CFG_MDL, fields)


def get_ib_share_norm_config(**fields: Any) -> MatmulConfig:
    """GetIBShareNormConfig, with MatmulConfig's fields as keywords."""
    return _changed(CFG_IBSHARE_NORM, fields)


def _changed(config: MatmulConfig, changes: dict[str, Any]) -> MatmulConfig:
    known = [each.name for each in fields(config)]
    for name in changes:
        if name not in known:
            raise UsageError(f"hcclsim's MatmulConfig has no {name}{suggestion(name, known)}")
    return replace(config, **changes)


class Signature(NamedTuple):
    """All the template arguments of one Matmul object."""

    a: MatmulType
    b: MatmulType
    c: MatmulType
    bias: MatmulType
    config: MatmulConfig

    def of(self, name: str) -> MatmulType:
        """The type of "A", "B", "C" or "bias"."""
        kind: MatmulType = getattr(self, name.lower())
        return kind

    @property
    def shares_any(self) -> bool:
        return self.a.ib_share or self.b.ib_share

    @property
    def shares_both(self) -> bool:
        return self.a.ib_share and self.b.ib_share


class OrgShape(NamedTuple):
    """A is stored as m x ka and B as kb x n. `kc` is C's row stride, not a K."""

    m: int
    n: int
    ka: int
    kb: int
    kc: int


class Extent(NamedTuple):
    m: int
    n: int
    k: int

    @property
    def volume(self) -> int:
        return self.m * self.n * self.k


def needs_quant(types: Signature) -> bool:
    """Whether the sums can become elements of C only through a quant word."""
    if types.a.dtype.is_float:
        return types.c.dtype.bits == 8
    return types.c.dtype is not dtypes.int32
