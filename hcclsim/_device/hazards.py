"""The words for what the access path finds."""

from typing import TYPE_CHECKING

from hcclsim._data.dtypes import Bytes
from hcclsim._data.enums import HardEvent, PipeID
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.memory import Buffer, Memory, Pointer, span
from hcclsim._device.poison import first_run
from hcclsim._diagnostics.wording import counted
from hcclsim._engine.boxes import Box, first_overlap
from hcclsim._engine.history import Access, Mode
from hcclsim._rules import memory as rules
from hcclsim._rules.rule import Severity

if TYPE_CHECKING:
    from hcclsim._device.access import Operation

FLUSH_HINT = "call data_cache_clean_and_invalid on each 64-byte line, before the flag or barrier"
VERBS = {Mode.READ: "reads", Mode.UPDATE: "atomically updates", Mode.WRITE: "writes"}
PARTICIPLES = {Mode.READ: "read", Mode.UPDATE: "atomically updated", Mode.WRITE: "written"}


def _overrun(extent: Box, start: int, end: int) -> str:
    if extent.start < start:
        return f"{counted(start - extent.start, 'byte')} before the start"
    return f"{counted(extent.end - end, 'byte')} past the end"


def _shape(extent: Box) -> str:
    runs = f"{extent.rows} runs of " * (extent.rows > 1) + counted(extent.length, "byte")
    return runs + f", {extent.pitch} apart," * (extent.rows > 1)


def out_of_bounds(op: "Operation", mode: Mode, pointer: Pointer, extent: Box) -> None:
    memory = pointer.memory
    op.report(
        rules.OUT_OF_BOUNDS,
        f"{op.name} {VERBS[mode]} {_overrun(extent, 0, memory.data.size)} of {memory.name}\n"
        f"it takes {_shape(extent)} from byte {extent.start}; {memory.name} has {memory.data.size}",
        hint=memory.port.advice(extent.end)
        if memory.port and extent.start >= 0
        else "check the offset, count and strides; a last, shorter block needs its own count",
    )


def within_slack(op: "Operation", mode: Mode, pointer: Pointer, extent: Box) -> None:
    memory = pointer.memory
    op.report(
        rules.ROUNDED_OVERRUN,
        f"{op.name} {VERBS[mode]} {_overrun(extent, 0, memory.data.size)} of {memory.name}, "
        "within what aclrtMalloc adds to its size",
        hint="move a ragged tail with DataCopyPad, in case the array is part of a larger one",
    )


def buffer_overrun(op: "Operation", mode: Mode, pointer: Pointer, extent: Box) -> None:
    buffer = pointer.buffer
    assert buffer
    size = buffer.end - buffer.start
    rounded = f" ({buffer.asked} asked for, rounded up)" * (buffer.asked != size)
    op.report(
        rules.BUFFER_OVERRUN,
        f"{op.name} {VERBS[mode]} {_overrun(extent, buffer.start, buffer.end)} of {buffer.name}\n"
        f"it takes {_shape(extent)} from byte {extent.start - buffer.start}; "
        f"the buffer has {size}{rounded}",
        hint="InitBuffer's length is in bytes, while most counts are in elements",
        also=[(buffer.made, "the buffer is made here")],
    )


def use_after_free(op: "Operation", mode: Mode, buffer: Buffer) -> None:
    assert buffer.freed
    op.report(
        rules.USE_AFTER_FREE,
        f"{op.name} {VERBS[mode]} {buffer.name} after FreeTensor gave it back",
        hint="call free_tensor after the tensor's last use",
        also=[(buffer.freed, "freed here")],
    )


def misaligned(op: "Operation", pointer: Pointer, extent: Box, align: int) -> None:
    buffer = pointer.buffer
    where = f"byte {extent.start} of {pointer.memory.name}"
    where += f" (byte {extent.start - buffer.start} of {buffer.name})" if buffer else ""
    op.report(
        rules.MISALIGNED,
        f"{op.name} needs an address that is a multiple of {align} bytes, but is given {where}",
        hint=f"keep offsets to multiples of {max(align * 8 // pointer.dtype.bits, 1)} "
        f"{pointer.dtype} elements",
    )


def poisoned(op: "Operation", poison: Bytes, effect: str, severity: Severity | None) -> None:
    tags = poison.reshape(-1)
    first, last = first_run(tags)
    origin = op.device.poison.origins[tags[first]]
    op.report(
        rules.UNINITIALISED_DATA,
        f"bytes {first}..{last} of {op.name}'s data {effect}, but they hold {origin.what}",
        hint=origin.hint,
        also=[(origin.source, "they come from here")] if origin.source else [],
        severity=severity,
    )


def race(memory: Memory, earlier: Access, later: Access) -> None:
    overlap = first_overlap(earlier.box, later.box)
    assert overlap
    where = span(memory, overlap[0] - memory.origin, overlap[1] - memory.origin)
    first: Operation = earlier.detail
    second: Operation = later.detail
    if 0 < first.stored_at <= second.pipe.known.item(first.pipe.slot):
        reader = f"{second.core.name if second.core else second.pipe.name} {VERBS[later.mode]}"
        notes = [(first.source, "stored in the cache"), (second.source, PARTICIPLES[later.mode])]
        assert first.core
        message = unflushed(reader, where, first.core.name)
        core = first.core.name
        second.device.findings.report(rules.UNFLUSHED_WRITE, message, notes, FLUSH_HINT, core)
        return
    if first.explain_race(earlier, later, where) or second.explain_race(later, earlier, where):
        return
    assert first.core
    assert second.core
    if first.core is second.core:
        rule, hint = rules.PIPE_RACE, _pipe_hint(first, second)
        message = f"while {first.pipe.name} may still be {_busy_with(earlier.mode)} them"
    else:
        rule, hint = rules.CORE_RACE, _core_hint(earlier, later)
        message = f"and {first.core.name} {VERBS[earlier.mode]} them, in either order"
    notes = [(each.detail.source, describe(each)) for each in (earlier, later)]
    message = f"{second.core.name} {VERBS[later.mode]} {where} {message}"
    second.device.findings.report(rule, message, notes, hint, second.core.name)


def unflushed(access: str, where: str, writer: str) -> str:
    return f"{access} {where}, which {writer} has stored in its data cache but not flushed by then"


def describe(access: Access) -> str:
    op: Operation = access.detail
    assert op.core
    return f"{PARTICIPLES[access.mode]} by {op.core.name} on {op.pipe.name} ({op.name})"


def _busy_with(mode: Mode) -> str:
    return "reading" if mode is Mode.READ else "writing"


def _pipe_hint(first: "Operation", second: "Operation") -> str:
    if first.pipe is second.pipe:
        return f"call pipe_barrier(PipeID.{first.pipe.name}) between the two"
    if first.pipe.name not in PipeID.__members__:
        return "wait for the Matmul call to finish first"
    event = f"{first.pipe.name}_{second.pipe.name}".replace("PIPE_", "")
    if event not in HardEvent.__members__:
        return "call pipe_barrier(PipeID.PIPE_ALL) between the two"
    if first.name.startswith("asc_") and second.name.startswith("asc_"):  # the C API
        pipes = f"{first.pipe.name}, {second.pipe.name}, id"
        return f"call asc_sync_notify({pipes}) and asc_sync_wait({pipes}) between the two"
    return (
        f"call set_flag(HardEvent.{event}) after the first and wait_flag(HardEvent.{event}) "
        "before the second"
    )


def _core_hint(earlier: Access, later: Access) -> str:
    first: Operation = earlier.detail
    barrier = barrier_between(first, later.detail.core.kind)
    if Mode.READ in (earlier.mode, later.mode):
        return f"order the two with {barrier}"
    return f"give each core its own part by checking their offsets, or order the two with {barrier}"


def barrier_between(op: "Operation", kind: CoreKind) -> str:
    """What would order `op` before later work on another core of `kind`."""
    assert op.core
    pipe = op.pipe.name if op.pipe.name in PipeID.__members__ else "PIPE_MTE3"
    flags = f"a cross-core flag set on {pipe}"
    kinds = {op.core.kind, kind}
    if kinds == {CoreKind.AIC}:
        return f"{flags} in mode 0"
    return f"sync_all({'is_aiv_only=False' * (len(kinds) > 1)}) or {flags}"
