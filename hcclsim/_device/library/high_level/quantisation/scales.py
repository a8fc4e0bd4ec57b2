"""Which scale and offset each element of a matrix gets, and which types go together."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product
from types import NoneType
from typing import Annotated, Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError, integer, number
from hcclsim._device.isa.table.kinds import DATA_TYPE, Kind
from hcclsim._device.isa.table.types import types
from hcclsim._device.isa.tensors import LocalTensor, pointer_of, tensor_kind
from hcclsim._device.isa.vector.operands import Lanes
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.lanes import constant, converted, rearranged, reshaped
from hcclsim._device.library.high_level.operation import Work
from hcclsim._device.library.high_level.quantisation.params import (
    CountedMatrix,
    QuantizePolicy,
    WholeMatrix,
)
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

FP4 = types("e2m1 e1m2")
GROUP_UNIT = 32

Factor = Pointer | float  # A scale or an offset.
Combination = tuple[DataType, DataType, DataType]  # The types of src, the scale and dst.


def _factor(call: Call, name: str, given: Any) -> Factor | None:
    what = f"{call.name}'s {name}"
    if isinstance(given, LocalTensor):
        return pointer_of(given, what)
    return None if given is None else float(number(given, what))


def _factor_kind(typename: str) -> Kind:
    classes = LocalTensor, float, int, np.generic, NoneType
    python, cpp = "LocalTensor | float | None", f"const {typename}&"
    return Kind(classes, python, cpp, _factor, passed="hcclsim::or_nothing({})")


AnyScale = Annotated[Factor | None, _factor_kind("ScaleT")]
AnyOffset = Annotated[Factor | None, _factor_kind("OffsetT")]
# A number from C++ arrives without its type, on which the rounding depends.
ScaleType = Annotated[DataType, replace(DATA_TYPE, passed="hcclsim::float_type_of(scale)")]
LocalOfV = Annotated[Pointer, tensor_kind(LocalTensor, "V")]
UNIFIED_TEMPLATES = "typename T, typename U, typename ScaleT, typename OffsetT"


def combinations(*rows: tuple[str, str, str]) -> frozenset[Combination]:
    return frozenset(
        (src, scale, dst) for row in rows for src, scale, dst in product(*map(types, row))
    )


def require_types(
    call: Call,
    given: Combination,
    types_on_950: Collection[Combination],
    types_on_a2_a3: Collection[Combination] = (),
) -> None:
    src, scale, dst = given
    call.require_chip(
        lambda chip: given in (types_on_950 if on_950(chip) else types_on_a2_a3),
        f"{call.name} from {src} to {dst} with scales of {scale}",
    )


@dataclass(frozen=True)
class Granularity:
    """How the scales lie over a matrix. Those of groups are packed, without padding."""

    policy: QuantizePolicy
    rows: int
    columns: int
    group_size: int = 0
    axis: int = 1  # The one along which groups run.

    @classmethod
    def of(
        cls, call: Call, policy: Enum, matrix: CountedMatrix | WholeMatrix, axis: int
    ) -> "Granularity | None":
        """It is None if there is nothing to convert, or a constraint is broken."""
        rows, columns, constraints = matrix.m, matrix.n, Constraints(call)
        constraints.require_sizes(m=rows, n=columns)
        if isinstance(matrix, CountedMatrix):
            if policy.name not in ("PER_TOKEN", "PER_GROUP"):
                raise UsageError(f"{call.name}'s policy {policy.name} is reserved")
            rows, rest = divmod(matrix.cal_count, max(columns, 1))
            constraints.require(
                not rest and 0 <= rows <= matrix.m,
                f"calCount is {matrix.cal_count}, for {matrix.m} rows of {columns}",
                "it must be a number of whole rows",
            )
        if policy.name == "PER_GROUP":
            integer(axis, f"{call.name}'s kDim", 0, 1)
            constraints.require(
                matrix.group_size > 0 and not matrix.group_size % GROUP_UNIT,
                f"groupSize is {matrix.group_size}",
                "it must be a positive multiple of 32",
            )
        if constraints.are_broken or not rows * columns:
            return None
        return cls(QuantizePolicy[policy.name], rows, columns, matrix.group_size, axis)

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def is_by_column(self) -> bool:
        """Whether all rows have the same scales."""
        return self.policy in (QuantizePolicy.PER_TENSOR, QuantizePolicy.PER_CHANNEL)

    def has_whole_blocks(self, call: Call, *tensors: Pointer) -> bool:
        constraints = Constraints(call)
        narrowest = min((each.dtype for each in tensors), key=lambda each: each.bits)
        constraints.require_whole_blocks("n", self.columns, narrowest)
        return not constraints.are_broken

    def scale_type(self, call: Call, scale: Factor | None, of_number: DataType) -> DataType:
        """The type of a tensor of scales, or `of_number` if the policy takes one number."""
        is_number = self.policy is QuantizePolicy.PER_TENSOR
        if scale is None or isinstance(scale, Pointer) == is_number:
            wanted = "a number" if is_number else "a tensor"
            raise UsageError(f"{call.name}'s scale must be {wanted} for {self.policy.name}")
        return scale.dtype if isinstance(scale, Pointer) else of_number

    def spread(self, work: Work, factor: Factor, given_as: DataType, dtype: DataType) -> Lanes:
        """Read a scale or an offset as `dtype`, in a shape that broadcasts to the matrix."""
        if not isinstance(factor, Pointer):
            return converted(work.call, constant(factor, given_as), given_as, dtype)
        if factor.dtype is not given_as:
            raise UsageError(f"{work.call.name} mixes scales of {given_as} and {factor.dtype}")
        shape = [self.rows, self.columns]
        if self.policy is QuantizePolicy.PER_GROUP:
            shape[self.axis] = ceil_div(shape[self.axis], self.group_size)
        elif self.policy is QuantizePolicy.PER_TENSOR:
            raise UsageError(f"{work.call.name}'s offset must be a number for PER_TENSOR")
        elif self.policy is QuantizePolicy.PER_TOKEN:
            shape = [self.rows, 1]
        else:
            shape = [1, self.columns]
        lanes = work.read(factor, shape[0] * shape[1])
        if given_as is dtypes.uint64:  # The low half is a float, and the rest is not used.
            lanes, given_as = Lanes(lanes.values.view(np.float32)[::2], lanes.tags), dtypes.float32
        lanes = converted(work.call, reshaped(lanes, *shape), given_as, dtype)
        if self.policy is not QuantizePolicy.PER_GROUP:
            return lanes
        groups = np.arange((self.rows, self.columns)[self.axis]) // self.group_size
        return rearranged(lanes, lambda each: each.take(groups, self.axis))


def used_offset(call: Call, has_offset: bool, offset: Factor | None) -> Factor | None:
    if has_offset and offset is None:
        raise UsageError(f"{call.name}'s config uses the offset, which has not been given memory")
    return offset if has_offset else None
