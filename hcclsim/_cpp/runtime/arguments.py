"""Puts a C++ kernel's arguments on the device, in the form of its parameters."""

from typing import Any, NamedTuple

import numpy as np

from hcclsim._cpp.runtime.library import Parameter
from hcclsim._cpp.structs import HostBytes
from hcclsim._data import dtypes
from hcclsim._data.structs import Struct, scalar_bytes
from hcclsim._data.usage import UsageError, describe
from hcclsim._device.isa.tensors import GlobalAddress
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Memory
from hcclsim.asc._kernel import place_arguments

_TYPED = Struct | HostBytes
_RAW = Struct | bytes | bytearray | memoryview


class PlacedArguments(NamedTuple):
    values: list[bytes]  # one for each parameter
    tilings: list[bytes]  # those arguments that were Structs or bytes
    structs: dict[Memory, Struct | HostBytes]  # the tilings in GM whose layout may be known


def place(
    kernel_run: KernelRun, parameters: dict[str, Parameter], given: dict[str, Any]
) -> PlacedArguments:
    """Both mappings are keyed by the arguments' labels."""
    tilings = {label: bytes(each) for label, each in given.items() if isinstance(each, _RAW)}
    in_gm: dict[str, Any] = {}
    for label, value in given.items():
        if not parameters[label].is_pointer:
            continue
        if label in tilings:
            value = np.frombuffer(bytearray(tilings[label]), np.uint8)
        in_gm[label] = value

    placed = dict(zip(in_gm, place_arguments(kernel_run, in_gm), strict=True))
    constants = {label: placed[label]._pointer.memory for label in tilings if label in placed}
    kernel_run.gm.constants.update(constants.values())
    values = given | tilings | placed
    return PlacedArguments(
        [_argument(label, parameter, values[label]) for label, parameter in parameters.items()],
        list(tilings.values()),
        {at: given[label] for label, at in constants.items() if isinstance(given[label], _TYPED)},
    )


def _argument(label: str, parameter: Parameter, value: Any) -> bytes:
    """Convert an argument to the representation of the kernel's parameter."""
    if parameter.dtype:
        return scalar_bytes(value, getattr(dtypes, parameter.dtype), label)
    if parameter.is_pointer and value is None:
        return bytes(8)
    if not isinstance(value, GlobalAddress if parameter.is_pointer else bytes):
        wanted = (
            "a pointer: an array, a list of them, a Struct or None"
            if parameter.is_pointer
            else "a Struct"
        )
        raise UsageError(f"{label} must be {wanted}, not {describe(value)}")
    size = len(value) if isinstance(value, bytes) else value._pointer.room
    if size < parameter.size:
        raise UsageError(short_tiling(label, size, "that parameter", parameter.size))
    return value if isinstance(value, bytes) else int(value).to_bytes(8, "little")


def short_tiling(
    argument: str, given: int, struct: str, size: int, first_missing: str | None = None
) -> str:
    end = f", so it ends before the member '{first_missing}'" if first_missing else ""
    return (
        f"{argument} has {given} bytes, but the C++ struct of {struct} has {size}{end}; give both "
        "the same members, in the same order"
    )
