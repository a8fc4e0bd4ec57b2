"""The structs with which a call on the 950 chooses its algorithm, and what each choice means."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import Array, DataType
from hcclsim._data.usage import member
from hcclsim._device.isa.numerics.algorithms import (
    Algorithm,
    DivAlgo,
    ExpAlgo,
    LnAlgo,
    ReciprocalAlgo,
    RsqrtAlgo,
    SqrtAlgo,
)
from hcclsim._device.isa.numerics.arithmetic import SQRT, Arithmetic
from hcclsim._device.isa.table.kinds import Parameter
from hcclsim._device.isa.vector.forms import config_kind
from hcclsim._device.machine.call import Call

# The exact algorithms for Sqrt and Rsqrt go wrong above this.
_LARGEST_FOR_ROOTS = 85070596800837026223494223584045301760.0


class ExpConfig(NamedTuple):
    """ExpConfig: the algorithm that Exp uses on the 950."""

    algo: ExpAlgo = ExpAlgo.INTRINSIC


class LnConfig(NamedTuple):
    """LnConfig: the algorithm that Ln uses on the 950."""

    algo: LnAlgo = LnAlgo.INTRINSIC


class ReciprocalConfig(NamedTuple):
    """ReciprocalConfig: the algorithm that Reciprocal uses on the 950."""

    algo: ReciprocalAlgo = ReciprocalAlgo.INTRINSIC


class SqrtConfig(NamedTuple):
    """SqrtConfig: the algorithm that Sqrt uses on the 950."""

    algo: SqrtAlgo = SqrtAlgo.INTRINSIC


class RsqrtConfig(NamedTuple):
    """RsqrtConfig: the algorithm that Rsqrt uses on the 950."""

    algo: RsqrtAlgo = RsqrtAlgo.INTRINSIC


class DivConfig(NamedTuple):
    """DivConfig: the algorithm that Div uses on the 950."""

    algo: DivAlgo = DivAlgo.INTRINSIC


def parameter(config: type) -> Parameter:
    return Parameter("config", config_kind(config, "algo"), config(), is_keyword_only=True)


def template_parameter(config: type) -> str:
    name = config.__name__
    return (
        f"hcclsim::Constant<{name}> config = DEFAULT_{name.removesuffix('Config').upper()}_CONFIG"
    )


def formula_for(call: Call, formula: Arithmetic, dtype: DataType, config: Any) -> Arithmetic:
    """The formula as the algorithm in `config` computes it."""
    default_config = type(config)()
    kind = type(default_config.algo)
    algo: Algorithm = member(config.algo, kind, f"{call.name}'s algo")
    if algo.name == "INTRINSIC":
        return formula
    what = f"{call.name} of {dtype} with {algo.name}"
    is_exact = "1ULP" not in algo.name
    call.require_chip(lambda chip: on_950(chip) and (dtype is dtypes.float32 or not is_exact), what)
    is_root = kind in (SqrtAlgo, RsqrtAlgo)
    if is_root and is_exact:
        return _exact_root(formula)
    # The quicker algorithm for roots keeps only the subnormal numbers of half.
    keeps = algo.keeps_subnormals and (dtype is dtypes.float16 or not is_root)
    return _unflushed(formula) if keeps and dtype.is_float else formula


@cache
def _unflushed(formula: Arithmetic) -> Arithmetic:
    return replace(formula, flushes=False)


@cache
def _exact_root(formula: Arithmetic) -> Arithmetic:
    beyond = 0.0 if formula is SQRT else np.inf

    def root(a: Array) -> Array:
        is_beyond = np.isfinite(a) & (a > _LARGEST_FOR_ROOTS)
        return np.where(is_beyond, a.dtype.type(beyond), formula.formula(a))

    return replace(formula, formula=root, flushes=False)
