"""This process's place in the job. Without a launcher, it is a world of one rank."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from hcclsim._comm.mailbox import Mailbox
from hcclsim._comm.windows.directory import Windows
from hcclsim._data.chips import Chip
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.device import Device
from hcclsim._diagnostics.deadlock import HOST, explain_deadlock
from hcclsim._diagnostics.diagnostic import Diagnostic, identity
from hcclsim._diagnostics.errors import Abort, SimulationError, report_uncaught_errors
from hcclsim._diagnostics.findings import Findings, Notes
from hcclsim._diagnostics.render import render
from hcclsim._diagnostics.source import here
from hcclsim._diagnostics.terminal import wants_colour
from hcclsim._engine.scheduler import Scheduler, Stuck
from hcclsim._job.host_call import HostCall
from hcclsim._job.rank_clock import RankClock
from hcclsim._options import Options
from hcclsim._rules.job import DEADLOCK
from hcclsim._rules.rule import Rule

T = TypeVar("T")

_PARENT_VARIABLE = "HCCLSIM_STARTED_BY"
_TORCH_SPAWN = "/torch/multiprocessing/spawn.py"


class DeadlockVerdict(Exception):
    """The coordinator has proved a deadlock in which this rank takes part."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class RankContext:
    def __init__(self, options: Options, mailbox: Mailbox) -> None:
        self.options = options
        self.chip = options.chip
        self.mailbox = mailbox
        self.rank = mailbox.rank
        self.groups: dict[int, Any] = {}  # Each Group that this rank is in, by its number.
        self.new_group_calls = 0
        self.unwaited: list[Any] = []  # Each AsyncCall that it has started and not waited for.
        self.device = Device(options, self.rank)
        self.windows = Windows(mailbox, self.device, self.new_findings, self._announce_new)
        self.clock = RankClock()
        self.findings: Findings | None = None  # The findings of the running launch or collective.
        self.job_folder: str | None = None  # The launcher removes it, however the job ends.
        self._announced: set[object] = set()
        self._calling_thread = threading.RLock()

    def new_findings(self) -> Findings:
        return Findings(self.options, self.rank, self.clock.mark)

    def require_host_code(self, what: str) -> None:
        if self.mailbox.is_busy:
            raise _misplaced_call(what)

    @contextmanager
    def host_call(self, what: str) -> Iterator[None]:
        """Run one call on this thread. A second is refused, since queueing it could deadlock."""
        self.require_host_code(what)
        if not self._calling_thread.acquire(blocking=False):
            raise _misplaced_call(what)
        try:
            with self.mailbox.attended():
                yield
        finally:
            self._calling_thread.release()

    @contextmanager
    def simulating(self, scheduler: Scheduler, findings: Findings) -> Iterator[None]:
        """A context in which to run `scheduler`. Fibers still blocked at its end are unwound."""
        self.mailbox.scheduler, self.mailbox.is_busy, self.findings = scheduler, True, findings
        try:
            yield
        except DeadlockVerdict as verdict:
            findings.add(DEADLOCK, verdict.diagnostic)
        finally:
            findings.closed = True
            scheduler.unwind()
            findings.closed = False
            self.mailbox.scheduler, self.mailbox.is_busy, self.findings = None, False, None

    def simulate(self, scheduler: Scheduler, findings: Findings) -> None:
        """Run `scheduler` until its fibers end or cannot go on; `findings` then says why not."""
        with self.simulating(scheduler, findings), suppress(Abort):
            self.run_until_stuck(scheduler, findings)

    def run_until_stuck(self, scheduler: Scheduler, findings: Findings) -> None:
        try:
            scheduler.run()
        except Stuck:
            self._report_stuck(findings)

    def _report_stuck(self, findings: Findings) -> None:
        self.clock.note_blocked(self.mailbox.scheduler, self.mailbox.host_wait)
        findings.add(DEADLOCK, explain_deadlock([self.mailbox.wait_state()]))

    def call_from_host(self, what: str, work: Callable[[HostCall], T]) -> T:
        """Run `work`, which may wait for other ranks. Its deadlocks are proved as a core's are."""
        source, findings = here(), self.new_findings()
        results: list[T] = []
        with self.host_call(what), self.clock.segment() as (timeline, agent):

            def body() -> None:
                results.append(work(HostCall(source, findings, timeline, agent, self.windows)))

            if self.windows.rounds.has_posted:  # Only a fiber can wait for their round.
                scheduler = Scheduler(self.mailbox)
                scheduler.spawn(body, HOST, agent)
                self.simulate(scheduler, findings)
            else:
                self._run_without_fiber(body, findings)
        if diagnostics := findings.diagnostics():
            self.conclude(diagnostics)
        return results[0]

    def _run_without_fiber(self, body: Callable[[], None], findings: Findings) -> None:
        """A new greenlet and its scheduler would cost more than a small collective does."""
        mailbox = self.mailbox
        mailbox.is_busy, self.findings = True, findings
        try:
            body()
        except DeadlockVerdict as verdict:
            findings.add(DEADLOCK, verdict.diagnostic)
        except Stuck:
            self._report_stuck(findings)
        except Abort:
            pass  # The findings say why.
        finally:
            mailbox.is_busy, mailbox.host_wait, self.findings = False, None, None

    def pending_findings(self) -> list[Diagnostic]:
        """What a rank that is blocked for good has found so far."""
        if not self.findings:
            return []
        kind = partial(self.device.wait_sites.kind, is_complete=False)
        self.device.races.judge(self.findings, kind)
        self.clock.note_blocked(self.mailbox.scheduler, self.mailbox.host_wait)
        return self.findings.diagnostics()

    def conclude(self, diagnostics: list[Diagnostic]) -> None:
        """Pass on new warnings, and raise if there is an error."""
        if any(each.rule == DEADLOCK.name for each in diagnostics):
            # A mismatch in a call that nobody has waited for may be the cause.
            unseen = [each for call in self.unwaited for each in call.findings.diagnostics()]
            diagnostics = unseen + diagnostics
        if any(each.severity == "error" for each in diagnostics):
            raise SimulationError(diagnostics)
        self._announce_new(diagnostics)

    def warn(self, rule: Rule, message: str, hint: str = "", notes: Notes = ()) -> None:
        """Report from host code. The call goes on to return its failure value, also if strict."""
        findings = self.new_findings()
        findings.report(rule, message, notes or [(here(), "")], hint)
        self._announce_new(findings.diagnostics())

    def _announce_new(self, diagnostics: Iterable[Diagnostic]) -> None:
        new = {
            identity(each): each for each in diagnostics if identity(each) not in self._announced
        }
        self._announced.update(new)
        if new:
            self.announce(list(new.values()))

    def announce(self, diagnostics: list[Diagnostic]) -> None:
        if sys.stderr:  # It is None in a process that was started with it closed.
            print(render(diagnostics, wants_colour(sys.stderr)), end="\n\n", file=sys.stderr)

    def record_launch(self, describe: Callable[[], dict[str, Any]]) -> None:
        """Offer a launch to the job's report."""


def _misplaced_call(what: str) -> UsageError:
    return UsageError(
        f"{what} is host code: it cannot run inside a kernel, or on two threads at once; "
        "call it from the job's script, after any other thread's call has returned"
    )


_context: RankContext | None = None
_forked_from: RankContext | None = None  # In a child that a rank has forked, that rank's context.


def current() -> RankContext:
    global _context
    if _context is None:
        _refuse_if_stray_child()
        _context = RankContext(Options(), Mailbox())
        report_uncaught_errors()
    return _context


def existing() -> RankContext | None:
    """None in a process that has launched nothing and is no rank."""
    return _context


def install(context: RankContext) -> None:
    global _context, _forked_from
    _context, _forked_from = context, None


def disown_children(parent: str) -> None:
    """Have the processes that this one starts told that they are no ranks."""
    os.environ[_PARENT_VARIABLE] = parent
    os.register_at_fork(after_in_child=_leave_job)


def _leave_job() -> None:
    global _context, _forked_from
    _context, _forked_from = None, _context or _forked_from


def _refuse_if_stray_child() -> None:
    """As a world of one, it would get its own input back from every collective."""
    parent = os.environ.get(_PARENT_VARIABLE)
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    if not parent and any(file.endswith(_TORCH_SPAWN) for file in files):
        parent = "torch.multiprocessing.spawn"
    if parent:
        raise UsageError(
            f"this process was started by {parent}, and is no rank; ranks come from `hcclsim "
            "launch -n RANKS`, or from torch.multiprocessing.spawn under `hcclsim launch --spawn`"
        )


def in_launched_rank() -> bool:
    context = _context or _forked_from
    return context is not None and type(context) is not RankContext


def chip() -> Chip:
    """The read-only profile of the chip that this job simulates."""
    return (_forked_from or current()).chip
