"""Making masks."""

from dataclasses import dataclass
from enum import Enum
from functools import cache

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import instance
from hcclsim._device.register.function import VECTOR_BYTES, begin_instruction
from hcclsim.reg._registers import uint32, vector_bool

_FIXED = {f"PAT_VL{lanes}": lanes for lanes in (1, 2, 3, 4, 8, 16, 32, 64, 128)}
Pattern = Enum("Pattern", ["PAT_ALL", "PAT_ALLF", "PAT_H", "PAT_Q", "PAT_M3", "PAT_M4", *_FIXED])  # type: ignore[misc]


@cache
def _mask(width: int, lanes: int, every: int = 1) -> Array:
    bits = np.zeros(VECTOR_BYTES, bool)
    bits[: lanes * width : every * width] = True
    return bits


@dataclass(frozen=True)
class CreateMask:
    """A mask from a pattern such as PAT_ALL."""

    name: str
    width: int

    def __call__(self, pat: Pattern) -> vector_bool:
        _, function = begin_instruction(self.name)
        name, lanes = instance(pat, Pattern, "the pattern").name, VECTOR_BYTES // self.width
        counts = {**_FIXED, "PAT_ALLF": 0, "PAT_H": lanes // 2, "PAT_Q": lanes // 4}
        mask = vector_bool()
        every = {"PAT_M3": 3, "PAT_M4": 4}.get(name, 1)
        mask._set(function, _mask(self.width, counts.get(name, lanes), every))
        return mask


@dataclass(frozen=True)
class UpdateMask:
    """A mask of the first `count` lanes at most; they are then taken off `count`."""

    name: str
    width: int

    def __call__(self, count: uint32) -> vector_bool:
        _, function = begin_instruction(self.name)
        instance(count, uint32, f"{self.name}'s count, which C passes by reference,")
        lanes = min(count.value, VECTOR_BYTES // self.width)
        count.value -= lanes
        mask = vector_bool()
        mask._set(function, _mask(self.width, lanes))
        return mask


INSTRUCTIONS = [
    family(f"{stem}_b{bits}", bits // 8)
    for family, stem in ((CreateMask, "asc_create_mask"), (UpdateMask, "asc_update_mask"))
    for bits in (8, 16, 32)
]
