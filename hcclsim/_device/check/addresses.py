"""Builds the reports of accesses at wrong addresses."""

from hcclsim._device.check.report import VERBS, Report
from hcclsim._device.memory.records import Issuer
from hcclsim._device.memory.spaces import Buffer, Memory, Pointer
from hcclsim._diagnostics.findings import Notes
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.boxes import Box
from hcclsim._engine.history import Mode
from hcclsim._rules import memory as rules
from hcclsim._rules.rule import Rule


def _report(rule: Rule, issuer: Issuer, message: str, hint: str, also: Notes = ()) -> Report:
    return Report(rule, f"{issuer.call} {message}", [(issuer.source, ""), *also], hint, issuer.core)


def _overrun(extent: Box, start: int, end: int) -> str:
    if extent.start < start:
        return f"{counted(start - extent.start, 'byte')} before the start"
    return f"{counted(extent.end - end, 'byte')} past the end"


def _shape(extent: Box) -> str:
    if extent.rows == 1:
        return counted(extent.length, "byte")
    return f"{extent.rows} runs of {counted(extent.length, 'byte')}, {extent.pitch} apart,"


def out_of_bounds(issuer: Issuer, mode: Mode, memory: Memory, extent: Box) -> Report:
    hint = "check the offset, count and strides; a last, shorter block needs its own count"
    return _report(
        rules.OUT_OF_BOUNDS,
        issuer,
        f"{VERBS[mode]} {_overrun(extent, 0, memory.data.size)} of {memory.name}\n"
        f"it takes {_shape(extent)} from byte {extent.start}; {memory.name} has {memory.data.size}",
        memory.advice(extent.end) if memory.advice and extent.start >= 0 else hint,
    )


def within_slack(issuer: Issuer, mode: Mode, memory: Memory, extent: Box) -> Report:
    return _report(
        rules.ROUNDED_OVERRUN,
        issuer,
        f"{VERBS[mode]} {_overrun(extent, 0, memory.data.size)} of {memory.name}, within what "
        "aclrtMalloc adds to its size",
        "move a ragged tail with DataCopyPad, in case the array is part of a larger one",
    )


def buffer_overrun(issuer: Issuer, mode: Mode, buffer: Buffer, extent: Box) -> Report:
    size = buffer.end - buffer.start
    rounded = f" ({buffer.asked} asked for, rounded up)" if buffer.asked != size else ""
    return _report(
        rules.BUFFER_OVERRUN,
        issuer,
        f"{VERBS[mode]} {_overrun(extent, buffer.start, buffer.end)} of {buffer.name}\n"
        f"it takes {_shape(extent)} from byte {extent.start - buffer.start}; "
        f"the buffer has {size}{rounded}",
        "InitBuffer's length is in bytes, while most counts are in elements",
        [(buffer.made, "the buffer is made here")],
    )


def use_after_free(issuer: Issuer, mode: Mode, buffer: Buffer) -> Report:
    return _report(
        rules.USE_AFTER_FREE,
        issuer,
        f"{VERBS[mode]} {buffer.name} after FreeTensor gave it back",
        "call free_tensor after the tensor's last use",
        [(buffer.freed or 0, "freed here")],
    )


def misaligned(issuer: Issuer, pointer: Pointer, extent: Box, align: int) -> Report:
    buffer = pointer.buffer
    where = f"byte {extent.start} of {pointer.memory.name}"
    where += f" (byte {extent.start - buffer.start} of {buffer.name})" if buffer else ""
    elements = max(align * 8 // pointer.dtype.bits, 1)
    return _report(
        rules.MISALIGNED,
        issuer,
        f"needs an address that is a multiple of {align} bytes, but is given {where}",
        f"keep offsets to multiples of {elements} {pointer.dtype} elements",
    )
