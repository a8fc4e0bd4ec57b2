"""ShapeInfo: the shape that a kernel may attach to a tensor, for the calls that read one."""

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated, Any

from hcclsim._data.usage import UsageError, instance, integer, member
from hcclsim._device.isa.table.kinds import Kind

_MAX_AXES = 8


class DataFormat(IntEnum):
    ND = 0
    NZ = 1
    NCHW = 2
    NC1HWC0 = 3
    NHWC = 4
    NCDHW = 5
    NDC1HWC0 = 6
    FRACTAL_Z_3D = 7


class ShapeInfo:
    """ShapeInfo. The original shape is the one before padding, and is `shape` unless given."""

    __slots__ = ("data_format", "original_shape", "shape")

    def __init__(
        self,
        shape: Iterable[int] = (),
        original_shape: Iterable[int] | None = None,
        data_format: DataFormat = DataFormat.ND,
    ) -> None:
        self.shape = _sizes(shape)
        self.original_shape = self.shape if original_shape is None else _sizes(original_shape)
        self.data_format = member(data_format, DataFormat, "ShapeInfo's format")

    def __repr__(self) -> str:
        return f"ShapeInfo({self.shape}, {self.original_shape}, {self.data_format.name})"


def _sizes(given: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(given, Iterable):
        raise UsageError("a ShapeInfo takes the sizes of its axes as a sequence")
    sizes = tuple(integer(each, "an axis of a ShapeInfo", 0) for each in given)
    if len(sizes) > _MAX_AXES:
        raise UsageError(f"a ShapeInfo has at most {_MAX_AXES} axes")
    return sizes


def get_shape_size(shape_info: ShapeInfo) -> int:
    """GetShapeSize: the product of the axes."""
    return math.prod(instance(shape_info, ShapeInfo, "GetShapeSize's argument").shape)


def _shape_info_of_fields(
    axes: int, original_axes: int, data_format: DataFormat, *sizes: int
) -> ShapeInfo:
    """The reverse of `passed_shape_info`."""
    return ShapeInfo(sizes[:axes], sizes[_MAX_AXES:][:original_axes], data_format)


def passed_shape_info(expression: str) -> str:
    """How a C++ function hands a ShapeInfo to the model."""
    fields = ["shapeDim", "originalShapeDim", "dataFormat"]
    fields += [f"{name}[{at}]" for name in ("shape", "originalShape") for at in range(_MAX_AXES)]
    values = "".join(f", {expression}.{each}" for each in fields)
    return f'hcclsim::made_of("{_shape_info_of_fields.__name__}", {len(fields)}){values}'


def _checked(call: Any, name: str, given: object) -> ShapeInfo:
    return instance(given, ShapeInfo, f"{call.name}'s {name}")


ShapeInfoArgument = Annotated[
    ShapeInfo,
    Kind((ShapeInfo,), "ShapeInfo", "const ShapeInfo&", _checked, passed=passed_shape_info("{}")),
]
