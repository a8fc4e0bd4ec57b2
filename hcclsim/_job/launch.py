"""Runs one kernel on this rank's device."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.server import Domain
from hcclsim._data.enums import KernelType
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.device import Device
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._engine.clock import PICOSECONDS_PER_US
from hcclsim._engine.scheduler import Scheduler
from hcclsim._job.context import current
from hcclsim._job.group import Group, require_current, world

MAX_BLOCKS = 65535


@dataclass(frozen=True)
class Task:
    """One Prepare of the worker core."""

    handle: int
    op: str  # "AllReduce"
    tiling_offset: int  # of the Mc2CcTiling that was selected
    algorithm: str
    group: str


@dataclass(frozen=True)
class Launch:
    """What one run of a kernel did on this rank."""

    __module__ = "hcclsim"

    kernel: str
    rank: int
    time_us: float  # predicted, and uncalibrated
    tasks: list[Task]
    diagnostics: list[Diagnostic]  # warnings and notes; an error raises instead


def launch(
    name: str,
    bind: Callable[[Device], Callable[[], None]],
    blocks: int,
    kernel_type: KernelType,
    cube_only: bool,
    groups: Sequence[Group] | Group | None,
) -> Launch:
    """`bind` places the arguments on the device, and returns what each core is to run."""
    context = current()
    context.require_host_code("a kernel launch")
    options, windows = context.options, context.windows
    blocks = integer(blocks, "the number of blocks", 1, MAX_BLOCKS)
    findings = context.new_findings()
    seed = f"{options.seed}/{context.rank}/{windows.launch}" if options.seed else None
    scheduler = Scheduler(context.postbox, seed)
    device = Device(context.chip, options, scheduler, findings, kernel_type, blocks, cube_only)
    contexts = device.unit(Contexts)
    contexts.domains, contexts.windows = _domains(groups), windows
    kernel = bind(device)
    try:
        with windows.during(device):
            device.start(kernel)
            context.simulate(scheduler, findings)
    except Exception as error:
        device.finish()
        if findings.has_errors:  # they came first, and are the likely cause
            raise SimulationError(findings.diagnostics()) from error
        raise
    device.finish()
    tasks = [
        Task(each.handle, each.name, each.tiling_offset, each.algorithm, group)
        for group, each in contexts.prepared
    ]
    time_us = device.time / PICOSECONDS_PER_US
    result = Launch(name, context.rank, time_us, tasks, findings.diagnostics())
    context.record_launch(lambda: asdict(result))
    context.conclude(result.diagnostics)
    return result


def _domains(groups: Any) -> list[Domain]:
    groups = world() if groups is None else groups
    listed = list(groups) if isinstance(groups, list | tuple) else [groups]
    if len(listed) > MAX_GROUPS:
        raise UsageError(f"a kernel can use at most {MAX_GROUPS} groups, not {len(listed)}")
    for group in listed:
        if not isinstance(group, Group):
            advice = "; new_group gives None to a rank that is no member" * (group is None)
            raise UsageError(f"groups must list Group objects, not {describe(group)}{advice}")
        require_current(group)
    # One group may be given twice, and then has two streams.
    return [
        Domain(
            group._stream(f"kernel{listed[:at].count(group)}", 2 * at), group.name, group._number
        )
        for at, group in enumerate(listed)
    ]
