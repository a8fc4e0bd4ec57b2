"""Finds the line that gave an element its value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hcclsim._data.arrays import as_array, is_array
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.machine.device import Device
from hcclsim._device.memory.writers import Argument, LaunchWrites
from hcclsim._diagnostics.diagnostic import site
from hcclsim._diagnostics.source import place, source_line
from hcclsim._diagnostics.terminal import printable
from hcclsim._engine.history import UPDATE

# A launch, its argument that holds an element, and the element's first byte within it.
_Holder = tuple[LaunchWrites, Argument, int]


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
        at, call = place(self.file, self.line), "an atomic " * self.is_atomic + self.call
        if self.core:
            return f"rank {self.rank}, {self.core}, {at} ({call} in {self.kernel})"
        return f"rank {self.rank}, {call} in {self.kernel}, committed at {at}"


def write_in_launch(device: Device, number: int, value: Any, index: Any) -> Write | None:
    if not is_array(value):
        raise UsageError(f"last_write needs an array of the launch, not {describe(value)}")
    array = as_array("last_write's array", value)
    address = _address(array, _checked_index(index, array.shape))
    if number < device.writers.first_known:
        raise UsageError("hcclsim no longer has this launch's writes; ask before later launches")
    for holder in _holders(device, address):
        if holder[0].number == number:
            return _write(device, holder, array.itemsize)
    raise UsageError("that element is in no array of this launch; pass the array, not a copy")


def explain(device: Device, array: Array, index: Sequence[int]) -> Iterator[str]:
    """Who wrote an element of an argument, of a view of one, or of a copy. Else it is empty."""
    subject, size = f"element {list(index)}", array.itemsize
    holders = list(_holders(device, _address(array, index)))
    if not holders and (original := _original_of(device, array)):
        size = original.dtype.itemsize
        offset = int(np.ravel_multi_index(tuple(index), array.shape)) * size
        holders = list(_holders(device, original.address + offset))
        subject = f"these are the values of {original.name}, whose {subject}"
    for holder in holders:
        if write := _write(device, holder, size):
            yield f"{subject} was last written by {write}"
            yield f"    {printable(source_line(write.file, write.line))}"
            if write.callers:
                yield f"    (called from {', '.join(place(*each) for each in write.callers)})"
            return
    if holders:
        (launch, argument, _), known = holders[0], device.writers.first_known
        since = f" since launch {known}" if known > 1 else ""
        yield (
            f"{subject} was written by nothing on rank {device.rank}{since}, though it lies in "
            f"{argument.name} of {launch.kernel}"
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
    return array.ctypes.data + sum(at * step for at, step in zip(index, array.strides, strict=True))


def _holders(device: Device, address: int) -> Iterator[_Holder]:
    for launch, argument in device.writers.latest_first():
        if 0 <= address - argument.address < argument.nbytes:
            yield launch, argument, address - argument.address


def _original_of(device: Device, copy: Array) -> Argument | None:
    """Results are often widened, or moved to the CPU, before they are compared."""
    arguments = [argument for _, argument in device.writers.latest_first()]
    for argument in sorted(arguments, key=lambda each: not each.writes):
        values = argument.values()
        if values is not None and values.size == copy.size:
            own, theirs = (each.astype(np.float64) for each in (values, copy.reshape(-1)))
            if np.array_equal(own, theirs, equal_nan=True):
                return argument
    return None


def _write(device: Device, holder: _Holder, size: int) -> Write | None:
    launch, argument, offset = holder
    access = argument.last_write(offset, size)
    if access is None:
        return None
    issuer, at = access.issuer, site(access.issuer.source)
    call = (
        issuer.call if issuer.core else launch.turns.get((access.slot, access.epoch), issuer.call)
    )
    is_atomic = access.mode is UPDATE
    return Write(
        launch.kernel, device.rank, issuer.core, call, at.file, at.line, is_atomic, at.callers
    )
