"""Finds the line that gave an element its value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hcclsim._data.arrays import as_array, is_array
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.machine.device import Device
from hcclsim._device.memory.writers import Argument, LaunchedArray, host_address
from hcclsim._diagnostics.diagnostic import site
from hcclsim._diagnostics.source import place, source_line
from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.history import UPDATE


@dataclass(frozen=True)
class Write:
    """The instruction that last wrote an element."""

    __module__ = "hcclsim"

    kernel: str
    rank: int
    core: str | None  # Such as "AIV 2". It is None for a collective.
    call: str  # "DataCopy", or "turn 1 of AllReduce (handle 0)"
    file: str  # For a collective, the file and line are those of its Commit.
    line: int
    is_atomic: bool  # It combined its value with what was there.
    callers: tuple[tuple[str, int], ...]  # The lines that led to it, innermost first.

    def __str__(self) -> str:
        at = place(self.file, self.line)
        call = f"an atomic {self.call}" if self.is_atomic else self.call
        if self.core:
            return f"rank {self.rank}, {self.core}, {at} ({call} in {self.kernel})"
        return f"rank {self.rank}, {call} in {self.kernel}, committed at {at}"


class LaunchWrites:
    """What a `Launch` keeps. A copy of it in another process knows nothing."""

    def __init__(self, arrays: list[LaunchedArray] | None = None) -> None:
        self._arrays = arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return LaunchWrites, ()

    def last_write(self, rank: int, value: Any, index: Any) -> Write | None:
        if self._arrays is None:
            raise UsageError("last_write works only on the rank that made the launch")
        if not is_array(value):
            raise UsageError(f"last_write needs an array of the launch, not {describe(value)}")
        array = as_array("last_write's array", value)
        address = _address(array, _checked_index(index, array.shape))
        if holders := _holders(self._arrays, address):
            return _write(rank, holders[0], address, array.itemsize)
        raise UsageError("that element is in no array of this launch; pass the array, not a copy")


def explain(device: Device, array: Array, index: Sequence[int]) -> Iterator[str]:
    """Lines that say who wrote an element, if `array` is an argument, a view of one or a copy."""
    known, subject = device.writers.latest_first(), f"element {list(index)}"
    address, size = _address(array, index), array.itemsize
    if not _holders(known, address) and (original := _original_of(known, array)):
        size = original.dtype.itemsize
        address = original.address + int(np.ravel_multi_index(tuple(index), array.shape)) * size
        subject = f"these are the values of {original.name}, whose {subject}"
    holders = _holders(known, address)
    for holder in holders:
        if write := _write(device.rank, holder, address, size):
            yield f"{subject} was last written by {write}"
            yield f"    {printable(source_line(write.file, write.line))}"
            if write.callers:
                yield f"    (called from {', '.join(place(*each) for each in write.callers)})"
            return
    if holders:
        when = " in its latest launches" if device.writers.has_forgotten else ""
        yield (
            f"{subject} was written by nothing on rank {device.rank}{when}, though it lies in "
            f"{holders[0].argument.name} of {holders[0].kernel}"
        )


def _checked_index(index: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    parts = tuple(index) if isinstance(index, tuple | list) else (index,)
    if len(parts) != len(shape):
        raise UsageError(f"the index needs a number for each axis of {shape}, not {index!r}")
    return tuple(
        integer(part, f"the index of an axis of {length}", -length, length - 1) % length
        for part, length in zip(parts, shape, strict=True)
    )


def _address(array: Array, index: Sequence[int]) -> int:
    offset = sum(at * step for at, step in zip(index, array.strides, strict=True))
    return host_address(array) + offset


def _holders(arrays: list[LaunchedArray], address: int) -> list[LaunchedArray]:
    return [
        each
        for each in arrays
        if 0 <= address - each.argument.address < each.argument.nbytes
        and each.argument.values() is not None
    ]


def _original_of(arrays: list[LaunchedArray], copy: Array) -> Argument | None:
    """Results are often widened, or moved to the CPU, before they are compared."""
    arguments = [each.argument for each in arrays if each.argument.nbytes]
    for argument in sorted(arguments, key=lambda each: not each.writes):
        values = argument.values()
        if values is not None and values.size == copy.size:
            own, theirs = (each.astype(np.float64) for each in (values, copy.reshape(-1)))
            if np.array_equal(own, theirs, equal_nan=True):
                return argument
    return None


def _write(rank: int, holder: LaunchedArray, address: int, size: int) -> Write | None:
    argument, kernel, turns = holder
    access = argument.last_write(address - argument.address, size)
    if access is None:
        return None
    issuer, at = access.issuer, site(access.issuer.source)
    call = issuer.call if issuer.core else turns.get((access.slot, access.epoch), issuer.call)
    is_atomic = access.mode is UPDATE
    return Write(kernel, rank, issuer.core, call, at.file, at.line, is_atomic, at.callers)
