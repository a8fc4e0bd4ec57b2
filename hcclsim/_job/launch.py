"""Runs one kernel on this rank's device."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.server import Domain
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._data.kernel_types import Build
from hcclsim._data.usage import NotModelled, UsageError, integer
from hcclsim._device.machine import dispatch
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.writers import LaunchedArray
from hcclsim._diagnostics.deadlock import HOST
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.errors import Abort, KernelFault, SimulationError, stopped_by
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.source import here, source_of_traceback
from hcclsim._engine.clock import PICOSECONDS_PER_US, Agent, picoseconds, starting_clock
from hcclsim._engine.scheduler import Need, Scheduler, Stuck
from hcclsim._engine.timeline import Timeline, Work
from hcclsim._job import launch_summary
from hcclsim._job.context import DeadlockVerdict, current
from hcclsim._job.group import Group, as_group, world
from hcclsim._job.last_write import LaunchWrites, Write
from hcclsim._rules.job import BAD_CALL, DEADLOCK, KERNEL_FAULT, NOT_MODELLED

MAX_BLOCKS = 65535


@dataclass(frozen=True)
class Task:
    """One Prepare of the worker core."""

    handle: int
    op: str  # "AllReduce"
    tiling_offset: int  # the offset of the selected Mc2CcTiling
    algorithm: str
    group: str


@dataclass(frozen=True)
class Launch:
    """What one run of a kernel did on this rank."""

    __module__ = "hcclsim"

    kernel: str
    rank: int
    time_us: float  # predicted, from its start on this rank
    compute_us: float  # the part of that time in which any core works
    hidden_us: float  # time in which data travels between ranks and a core works too
    exposed_us: float  # time in which data travels and no core works
    uncalibrated: list[str]  # the parts of the prediction that rest on no measurement
    what_if: list[str]  # the algorithms that it used, and that MC2 does not offer on this chip
    tasks: list[Task]
    diagnostics: list[Diagnostic]  # Only warnings and notes, since an error raises instead.

    def _repr_html_(self) -> str:
        return launch_summary.as_html(self)

    def last_write(self, array: Any, index: int | Sequence[int]) -> Write | None:
        """What last wrote `array[index]` in this launch, or None if nothing did.

        `array` is an argument of the launch, or a view of one.
        """
        writes: LaunchWrites = vars(self).get("_writes", LaunchWrites())
        return writes.last_write(self.rank, array, index)


def launch(
    name: str,
    bind: Callable[[KernelRun], Callable[[], None]],
    blocks: int,
    build: Build,
    groups: Sequence[Group] | Group | None,
) -> Launch:
    """`bind` places the arguments on the device, and returns what each core is to run."""
    context = current()
    context.require_host_code("a kernel launch")
    blocks = integer(blocks, "the number of blocks", 1, MAX_BLOCKS)
    domains, findings, device = _domains(groups), context.new_findings(), context.device
    scheduler = Scheduler(context.mailbox, context.options.seed, f"{context.rank}/{device.launch}")
    with context.host_call("a kernel launch"):
        with context.clock.segment(kernel=name) as (timeline, host):
            run = KernelRun(device, scheduler, findings, timeline, build, blocks)
            context.mailbox.launch = device.launch
            contexts = run.extension(Contexts)
            contexts.domains, contexts.windows = domains, context.windows
            kernel, source = bind(run), here()
            launching = picoseconds(context.chip._timing.launch_us)
            timeline.spend(host, launching, Work.OVERHEAD, f"launching {name}", source)
            try:
                context.clock.progress_counter.start(
                    name, blocks * (run.shape.aics + run.shape.aivs)
                )
                _run(run, name, kernel)
            finally:
                timeline.spend(host, run.time - host.time, Work.WAIT, name, source)
                if timeline.overlap.hidden:
                    timeline.uncalibrated.add("overlap")
        tasks = [
            Task(each.handle, each.name, each.tiling_offset, each.algorithm, group)
            for group, each in contexts.prepared
        ]
        result = _result(name, timeline, host.time, tasks, findings.diagnostics())
        context.record_launch(lambda: asdict(result))
    context.conclude(result.diagnostics)
    for call in context.unwaited:
        call.on_launch(name)
    return result


def _run(run: KernelRun, name: str, kernel: Callable[[], None]) -> None:
    context, findings, failure = current(), run.findings, None
    with context.simulating(run.scheduler, findings):
        dispatch.start(run, kernel, context.clock.progress_counter.core_left)
        try:
            context.run_until_stuck(run.scheduler, findings)
        except DeadlockVerdict as verdict:
            findings.add(DEADLOCK, verdict.diagnostic)
        except (Abort, Exception) as error:
            failure = error
        # If the kernel has read scalars from memory, a race may have caused the failure, and
        # the other access of that race may not have run yet.
        looks_for_cause = failure is None or bool(run.device.wait_sites.scalar_reads)
        if failure and looks_for_cause:
            _run_the_other_cores(run)
    run.device.remote = run.remote
    context.windows.conclude_launch(run.all_left)
    if context.windows.rounds.has_joined and looks_for_cause:
        _wait_for_last_round(findings)
    turns = {key: str(work) for key, work in run.device.races.server_work.items()}
    run.device.writers.add([LaunchedArray(each, name, turns) for each in run.gm.arguments])
    dispatch.finish(run)
    if isinstance(failure, UsageError | KernelFault):
        _report_mistake(failure, run)
        raise stopped_by(failure, findings.diagnostics())
    if isinstance(failure, Exception):
        if findings.has_errors:  # They are the likely cause.
            raise SimulationError(findings.diagnostics()) from failure
        raise failure


def _run_the_other_cores(run: KernelRun) -> None:
    """Run on to find races. Any other error is a result of the first failure, and is dropped."""
    run.findings.closed = True
    for _ in run.scheduler.tasks:
        try:
            run.scheduler.run(has_failed=True)
        except (Stuck, DeadlockVerdict):
            return
        except (Abort, Exception):
            continue
        return


def _wait_for_last_round(findings: Findings) -> None:
    """Wait until all of this launch's accesses to this rank's windows can be checked for races."""
    context = current()
    scheduler, agent = Scheduler(context.mailbox), Agent(0, starting_clock(0), ("", ""))
    scheduler.spawn(partial(context.windows.rounds.wait, Need.LAST_ROUND), HOST, agent)
    context.simulate(scheduler, findings)


def _report_mistake(mistake: Exception, run: KernelRun) -> None:
    message, hint = str(mistake), ""
    if isinstance(mistake, NotModelled):
        rule = NOT_MODELLED
    elif isinstance(mistake, UsageError):
        rule = BAD_CALL
        message, _, hint = message.partition("; ")  # Its text is the cause, and then the fix.
    else:
        rule = KERNEL_FAULT
    source = source_of_traceback(mistake.__traceback__) or here()
    with contextlib.suppress(Abort):
        run.findings.report(rule, message, [(source, "")], hint, run.failed_core)


def _result(
    name: str, timeline: Timeline, end: int, tasks: list[Task], diagnostics: list[Diagnostic]
) -> Launch:
    time, compute, hidden, exposed = (
        each / PICOSECONDS_PER_US for each in (end - timeline.start, *timeline.overlap)
    )
    uncalibrated, what_if = sorted(timeline.uncalibrated), sorted(timeline.what_if)
    context = current()
    result = Launch(
        name,
        context.rank,
        time,
        compute,
        hidden,
        exposed,
        uncalibrated,
        what_if,
        tasks,
        diagnostics,
    )
    # It is no field, so that it stays out of reports and comparisons.
    vars(result)["_writes"] = LaunchWrites(context.device.writers.latest)
    return result


def _domains(groups: Any) -> list[Domain]:
    groups = world() if groups is None else groups
    listed = list(groups) if isinstance(groups, list | tuple) else [groups]
    if len(listed) > MAX_GROUPS:
        raise UsageError(f"a kernel can use at most {MAX_GROUPS} groups, not {len(listed)}")
    communicators = [as_group(each, "each of groups")._communicator for each in listed]
    for each in communicators:
        each.require_current()
    # One group may be given twice, and then has two streams.
    return [
        Domain(
            each.stream(f"kernel{communicators[:at].count(each)}", at),
            each.name,
            each.number,
            each.fabric,
        )
        for at, each in enumerate(communicators)
    ]
