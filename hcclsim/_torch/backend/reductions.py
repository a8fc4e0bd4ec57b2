"""torch's reduce ops, made from HCCL's four as torch_npu makes them."""

from typing import Any

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._torch.backend import checks

_HCCL_OPS = {
    "SUM": "sum",
    "PRODUCT": "prod",
    "MAX": "max",
    "MIN": "min",
    "AVG": "sum",
    "PREMUL_SUM": "sum",
}


class Reduction:
    def __init__(self, call: str, tensor: Any, reduce_op: Any, ranks: int) -> None:
        name = reduce_op.op.name
        checks.require(
            name in _HCCL_OPS,
            f"cannot use ReduceOp.{name} with {checks.carrier_of(tensor)}; it has "
            f"{', '.join(_HCCL_OPS)}",
        )
        if tensor.device.type == "npu":
            checks.check_reduction(call, tensor, name)
        self.op = _HCCL_OPS[name]
        self._is_widened = checks.type_name(tensor) in checks.WIDENED
        self._factor = float(reduce_op.factor) if name == "PREMUL_SUM" else None
        self._divisor = ranks if name == "AVG" else None

    def before(self, x: Array) -> Array:
        """This rank's contribution."""
        if self._factor is not None:
            return (_at_least_float32(x) * self._factor).astype(x.dtype)
        return x.astype(np.int32) if self._is_widened else x

    def after(self, result: Array) -> Array:
        """It may be wider than the tensor, and is rounded when it is stored."""
        if self._divisor is None:
            return result
        if result.dtype.kind in "iu":
            towards_zero: Array = (result - np.fmod(result, self._divisor)) // self._divisor
            return towards_zero
        return _at_least_float32(result) / self._divisor


def _at_least_float32(x: Array) -> Array:
    return x.astype(np.float32) if x.itemsize < 4 else x
