"""Runs one kernel on this rank's device."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.server import Domain
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._data.usage import NotModelled, UsageError, describe, integer
from hcclsim._device.device import Device
from hcclsim._device.kernel_types import Build
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import Abort, KernelFault, SimulationError, stopped_by
from hcclsim._diagnostics.source import here, source_of_traceback
from hcclsim._engine.clock import PICOSECONDS_PER_US, picoseconds
from hcclsim._engine.scheduler import Scheduler
from hcclsim._engine.timeline import Timeline, Work
from hcclsim._job.context import current
from hcclsim._job.group import Group, require_current, world
from hcclsim._rules.job import BAD_CALL, KERNEL_FAULT, NOT_MODELLED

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
    time_us: float  # predicted, from its start on this rank
    compute_us: float  # of that, while any core works
    hidden_us: float  # while data travels between ranks, and a core works too
    exposed_us: float  # while data travels, and no core works
    uncalibrated: list[str]  # the parts of the prediction that rest on no measurement
    what_if: list[str]  # the algorithms that it used, and that MC2 does not offer on this chip
    tasks: list[Task]
    diagnostics: list[Diagnostic]  # warnings and notes; an error raises instead


def launch(
    name: str,
    bind: Callable[[Device], Callable[[], None]],
    blocks: int,
    build: Build,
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
    domains = _domains(groups)
    with context.ledger.chapter(is_launch=True) as (timeline, host):
        device = Device(options, scheduler, findings, timeline, build, blocks)
        contexts = device.unit(Contexts)
        contexts.domains, contexts.windows = domains, windows
        kernel, source = bind(device), here()
        launching = picoseconds(context.chip._timing.launch_us)
        timeline.spend(host, launching, Work.OVERHEAD, f"launching {name}", source)
        try:
            context.ledger.gauge.start(name, blocks * (device.shape.aics + device.shape.aivs))
            _run(device, kernel)
        finally:
            timeline.spend(host, device.time - host.time, Work.WAIT, name, source)
            if timeline.overlap[1]:
                timeline.uncalibrated.add("overlap")
    tasks = [
        Task(each.handle, each.name, each.tiling_offset, each.algorithm, group)
        for group, each in contexts.prepared
    ]
    result = _result(name, timeline, host.time, tasks, findings.diagnostics())
    context.record_launch(lambda: asdict(result))
    context.conclude(result.diagnostics)
    return result


def _run(device: Device, kernel: Callable[[], None]) -> None:
    context, findings = current(), device.findings
    try:
        with context.windows.during(device):
            device.start(kernel, context.ledger.gauge.core_left)
            context.simulate(device.scheduler, findings)
    except (UsageError, KernelFault) as mistake:
        device.finish()
        _report_mistake(mistake, device)
        raise stopped_by(mistake, findings.diagnostics()) from None
    except Exception as error:
        device.finish()
        if findings.has_errors:  # they came first, and are the likely cause
            raise SimulationError(findings.diagnostics()) from error
        raise
    device.finish()


def _report_mistake(mistake: Exception, device: Device) -> None:
    rule = BAD_CALL if isinstance(mistake, UsageError) else KERNEL_FAULT
    rule = NOT_MODELLED if isinstance(mistake, NotModelled) else rule
    source = source_of_traceback(mistake.__traceback__) or here()
    message, _, hint = str(mistake).partition("; ") if rule is BAD_CALL else (str(mistake), "", "")
    with contextlib.suppress(Abort):
        device.findings.report(rule, message, [(source, "")], hint, device.failed_core)


def _result(
    name: str, timeline: Timeline, end: int, tasks: list[Task], diagnostics: list[Diagnostic]
) -> Launch:
    time, compute, hidden, exposed = (
        each / PICOSECONDS_PER_US for each in (end - timeline.start, *timeline.overlap)
    )
    doubts, what_if = sorted(timeline.uncalibrated), sorted(timeline.what_if)
    rank = current().rank
    return Launch(name, rank, time, compute, hidden, exposed, doubts, what_if, tasks, diagnostics)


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
            group._stream(f"kernel{listed[:at].count(group)}", at),
            group.name,
            group._number,
            group._fabric,
        )
        for at, group in enumerate(listed)
    ]
