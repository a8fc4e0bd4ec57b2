"""Lane-wise arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, instance
from hcclsim._device.access import Region
from hcclsim._device.register.function import begin_instruction
from hcclsim.reg._registers import Vector, vector_bool


@dataclass(frozen=True)
class BinaryOp:
    name: str
    compute: Callable[[Array, Array], Array]

    def __call__(self, dst: Vector, src0: Vector, src1: Vector, mask: vector_bool) -> None:
        call, function = begin_instruction(self.name)
        dtype = instance(dst, Vector, "dst").dtype
        if type(src0) is not type(dst) or type(src1) is not type(dst):
            raise UsageError(f"{self.name}'s three registers must have one type")
        a, b = src0._read(call, function), src1._read(call, function)
        width = dtype.sizeof()
        active = np.repeat(
            instance(mask, vector_bool, "mask")._require(call, function)[::width], width
        )
        with np.errstate(all="ignore"):
            data = self.compute(a.typed(dtype), b.typed(dtype)).view(np.uint8) * active
        tags = [each.poison for each in (a, b) if each.poison is not None]
        dst._set(function, Region(data, np.maximum.reduce(tags) * active if tags else None))


INSTRUCTIONS = [
    BinaryOp("asc_add", np.add),
    BinaryOp("asc_sub", np.subtract),
    BinaryOp("asc_mul", np.multiply),
    BinaryOp("asc_max", np.maximum),
    BinaryOp("asc_min", np.minimum),
]
