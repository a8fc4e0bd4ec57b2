"""SetNextTaskStart and WaitPreTaskEnd, which let the kernels of a SuperKernel overlap.

Launches run one after another here, as outside a SuperKernel, so only their use is checked.
"""

from collections import defaultdict

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._diagnostics.wording import core_list
from hcclsim._rules import resources as rules

_HINT = "call it exactly once on every core"


class _Callers(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._calls: defaultdict[str, dict[str, Call]] = defaultdict(dict)  # By name, then core.

    def note(self, call: Call) -> None:
        first = self._calls[call.name].setdefault(call.core.name, call)
        if first is not call:
            message = f"{call.core.name} calls {call.name} a second time"
            call.report(
                rules.TASK_SYNC_UNPAIRED, message, _HINT, also=[(first.source, "the first")]
            )

    def finish(self) -> None:
        everyone = {name for kind in CoreKind for name in self.owner.core_names(kind)}
        for name, calls in self._calls.items():
            if silent := everyone - set(calls):
                message = f"{name} is called here, but not on {core_list(silent)}"
                next(iter(calls.values())).report(rules.TASK_SYNC_UNPAIRED, message, _HINT)


@ascendc(
    "SetNextTaskStart",
    cpp=Cpp("pipe_t aiv_pipe = PIPE_MTE3, pipe_t aic_pipe = PIPE_FIX, bool force = false"),
)
def set_next_task_start(
    call: Call,
    aiv_pipe: PipeID = PipeID.PIPE_MTE3,
    aic_pipe: PipeID = PipeID.PIPE_FIX,
    force: bool = False,
) -> None:
    """In a SuperKernel, the next kernel may start. It has no effect here."""
    for pipe, allowed in ((aiv_pipe, "MTE2 MTE3 S V"), (aic_pipe, "MTE1 MTE2 MTE3 FIX M")):
        if pipe.name.removeprefix("PIPE_") not in allowed.split():
            raise UsageError(f"{call.name} is given {pipe.name} where it takes one of {allowed}")
    call.core.kernel_run.extension(_Callers).note(call)


@ascendc("WaitPreTaskEnd", cpp=Cpp("bool force = false"))
def wait_pre_task_end(call: Call, force: bool = False) -> None:
    """In a SuperKernel, wait for the kernel before. Here that has always ended."""
    call.core.kernel_run.extension(_Callers).note(call)
