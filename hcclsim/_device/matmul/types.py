"""The template arguments of a Matmul object."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hcclsim._data.dtypes import DataType, data_type
from hcclsim._data.enums import CubeFormat, IterateOrder, LayoutMode, TPosition
from hcclsim._data.usage import member


@dataclass(frozen=True)
class MatmulType:
    """MatmulType<pos, format, T, isTrans, layout>. `is_trans` only permits transposition."""

    position: TPosition
    format: CubeFormat
    dtype: DataType
    is_trans: bool = False
    layout: LayoutMode = LayoutMode.NONE

    def __post_init__(self) -> None:
        for name, kind in (("position", TPosition), ("format", CubeFormat), ("layout", LayoutMode)):
            object.__setattr__(
                self, name, member(getattr(self, name), kind, f"MatmulType's {name}")
            )
        object.__setattr__(self, "dtype", data_type(self.dtype, "MatmulType's dtype"))


@dataclass(frozen=True, kw_only=True)
class MatmulConfig:
    """MatmulConfig. In a mixed kernel, the cube core ignores a setter that is not enabled."""

    do_multi_data_load: bool = False  # MDL rather than Norm; the values are the same
    enable_set_org_shape: bool = True
    enable_set_tail: bool = True
    enable_set_bias: bool = True
    iterate_order: IterateOrder = IterateOrder.UNDEF


CFG_NORM = MatmulConfig()
CFG_MDL = MatmulConfig(do_multi_data_load=True)


def get_normal_config(**fields: Any) -> MatmulConfig:
    """GetNormalConfig, with MatmulConfig's fields as keywords."""
    return replace(CFG_NORM, **fields)


def get_mdl_config(**fields: Any) -> MatmulConfig:
    """GetMDLConfig, with MatmulConfig's fields as keywords."""
    return replace(CFG_MDL, **fields)


class Signature(NamedTuple):
    a: MatmulType
    b: MatmulType
    c: MatmulType
    bias: MatmulType
    config: MatmulConfig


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
