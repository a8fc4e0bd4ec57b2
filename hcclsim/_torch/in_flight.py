"""The tensors of asynchronous calls that nobody has waited for, and who else touches them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._diagnostics.source import here
from hcclsim._job.async_calls import AsyncCall, wait_for_all
from hcclsim._job.context import current
from hcclsim._rules.pytorch import MISSING_WORK_WAIT


class Buffer(NamedTuple):
    array: Array
    is_written: bool
    call: AsyncCall


buffers: list[Buffer] = []


def hold(call: AsyncCall, inputs: Iterable[Array], outputs: Iterable[Array]) -> None:
    """The arrays belong to `call` until it has been waited for."""

    def release() -> None:
        buffers[:] = [each for each in buffers if each.call is not call]

    buffers.extend(Buffer(array, True, call) for array in outputs)
    buffers.extend(Buffer(array, False, call) for array in inputs)
    call.on_waited = release


def check(array: Array, is_write: bool, operator: str, stream: str | None = None) -> None:
    """Report an access that races with a call. Calls on the accessor's own `stream` come first."""
    for buffer in [each for each in buffers if is_write or each.is_written]:
        if buffer.call.stream != stream and np.shares_memory(array, buffer.array):
            _report(buffer, is_write, operator)
            buffer.call.wait()  # The rule is allowed, and timing must not decide the result.


def synchronize() -> None:
    wait_for_all(current())


def _report(buffer: Buffer, is_write: bool, operator: str) -> None:
    context, call = current(), buffer.call
    use, role = "writes" if is_write else "reads", "writing" if buffer.is_written else "reading"
    findings = context.new_findings()
    findings.report(
        MISSING_WORK_WAIT,
        f"{operator} {use} a tensor that an asynchronous {call.name} may still be {role}",
        [(here(), f"{operator} {use} it"), (call.source, f"{call.name} starts")],
        "keep the work that the call returns, and call its wait() before this use",
    )
    context.conclude(findings.diagnostics())
