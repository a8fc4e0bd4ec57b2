"""The tensors of asynchronous calls that nobody has waited for, and who else touches them."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from hcclsim._data.dtypes import Array
from hcclsim._diagnostics.source import here
from hcclsim._job.async_calls import AsyncCall
from hcclsim._job.context import current
from hcclsim._rules.pytorch import MISSING_WORK_WAIT


class Buffer(NamedTuple):
    array: Array
    is_written: bool
    call: AsyncCall
    start: int  # The addresses that it spans, which rule out most of thousands of buffers quickly.
    end: int


buffers: list[Buffer] = []


def hold(call: AsyncCall, reads: list[Array], writes: list[Array]) -> None:
    """The call owns these arrays until it has been waited for."""

    def release() -> None:
        buffers[:] = [each for each in buffers if each.call is not call]

    call.on_waited = release
    if call.is_on_device:
        call.on_launch = partial(_check_launch, call, reads)
    buffers.extend(Buffer(array, True, call, *byte_bounds(array)) for array in writes)
    buffers.extend(Buffer(array, False, call, *byte_bounds(array)) for array in reads)


def check_all(
    operator: str, reads: list[Array], writes: list[Array], queue: str = "", stream: str = ""
) -> None:
    for arrays, is_write in ((writes, True), (reads, False)):
        for array in arrays:
            check(array, is_write, operator, queue, stream)


def check(array: Array, is_write: bool, operator: str, queue: str = "", stream: str = "") -> None:
    """Report an access that races with a call. Earlier calls on its own `stream` do not."""
    if not buffers:
        return
    start, end = byte_bounds(array)
    for buffer in [each for each in buffers if each.start < end and start < each.end]:
        may_race = (is_write or buffer.is_written) and buffer.call.queue != queue
        if not (may_race and np.shares_memory(array, buffer.array)):
            continue
        if buffer.call.stream != stream and buffer.call in current().unwaited:
            _report(buffer, is_write, operator)
        buffer.call.wait()  # Even if the rule is allowed, timing must not decide the result.


def _check_launch(call: AsyncCall, reads: list[Array], kernel: str) -> None:
    """Report a kernel that has written what the call reads.

    Its arguments were checked as reads before the launch. Which bytes it writes is known only now.
    """
    arguments = [each.argument for each in current().device.writers.latest]
    for array in reads:
        start, end = byte_bounds(array)
        for argument in arguments:
            first, stop = max(start, argument.address), min(end, argument.address + argument.nbytes)
            if first < stop and argument.last_write(first - argument.address, stop - first):
                _report(Buffer(array, False, call, start, end), True, f"the kernel {kernel}")
                return


def _report(buffer: Buffer, is_write: bool, operator: str) -> None:
    context, call = current(), buffer.call
    use = "writes" if is_write else "reads"
    role = "writing" if buffer.is_written else "reading"
    findings = context.new_findings()
    findings.report(
        MISSING_WORK_WAIT,
        f"{operator} {use} a tensor that an asynchronous {call.name} may still be {role}",
        [(here(), f"{operator} {use} it"), (call.source, f"{call.name} starts")],
        "keep the work that the call returns, and call its wait() before this use",
    )
    context.conclude(findings.diagnostics())
