"""Runs one kernel on this rank's device."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._data.enums import KernelType
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.device import Device
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import Abort, SimulationError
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
    options = context.options
    blocks = integer(blocks, "the number of blocks", 1, MAX_BLOCKS)
    findings = context.new_findings()
    seed = f"{options.seed}/{context.rank}/{context.launches}" if options.seed else None
    scheduler = Scheduler(context.postbox, seed)
    device = Device(context.chip, options, scheduler, findings, kernel_type, blocks, cube_only)
    contexts = device.unit(Contexts)
    members = _groups(groups)
    contexts.groups = [
        # One group may be given twice, and then has two streams.
        (group._stream(f"kernel{members[:index].count(group)}", trays=2 * index), group.name)
        for index, group in enumerate(members)
    ]
    device.start(bind(device))
    context.launches += 1
    try:
        context.simulate(scheduler, findings, "a kernel launch")
    except Exception as error:
        if findings.has_errors:  # they came first, and are the likely cause
            raise SimulationError(findings.diagnostics()) from error
        raise
    if device.all_left:
        with contextlib.suppress(Abort):
            device.finish_units()
    tasks = [
        Task(
            each.handle, each.request.operation.name, each.tiling_offset, each.plan.algorithm, group
        )
        for group, each in contexts.prepared
    ]
    time_us = device.time / PICOSECONDS_PER_US
    result = Launch(name, context.rank, time_us, tasks, findings.diagnostics())
    context.record_launch(lambda: asdict(result))
    context.conclude(result.diagnostics)
    return result


def _groups(groups: Any) -> list[Group]:
    if groups is None:
        return [world()]
    listed = list(groups) if isinstance(groups, list | tuple) else [groups]
    if len(listed) > MAX_GROUPS:
        raise UsageError(f"a kernel can use at most {MAX_GROUPS} groups, not {len(listed)}")
    for group in listed:
        if not isinstance(group, Group):
            advice = "; new_group gives None to a rank that is no member" * (group is None)
            raise UsageError(f"groups must list Group objects, not {describe(group)}{advice}")
        require_current(group)
    return listed
