"""Host calls that are started now and waited for later, as PyTorch's are.

When such a call really runs depends on timing, so it keeps its findings, its spans and what it
hears from other ranks to itself. The rank takes them over when it waits.
"""

from collections.abc import Callable
from functools import partial

from hcclsim._comm.background import Task, current_task
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.source import here
from hcclsim._engine.clock import NO_REMOTE_CLOCKS, RemoteClocks, merge_remote
from hcclsim._job.context import RankContext, current
from hcclsim._job.host_call import HostCall


class AsyncCall(HostCall):
    """Calls of one `queue` run in order. To wait for one is to wait for its `stream` up to it."""

    is_async = True

    def __init__(self, name: str, body: Callable[[], None], queue: str, stream: str) -> None:
        self._context = context = current()
        context.require_host_code(name)
        source, clock, windows = here(), context.clock, context.windows
        super().__init__(source, context.new_findings(), *clock.beside(queue), windows)
        self.name, self.queue, self.stream = name, queue, stream
        self.on_waited: Callable[[], None] = lambda: None
        self._heard, self._polls = NO_REMOTE_CLOCKS, 0
        self._task = Task(queue, partial(self._run, body), Waiting(name, source))
        if windows.rounds.has_posted:  # Publishing then has to wait for a round.
            context.call_from_host(name, HostCall.publish)
        with context.mailbox.attended():
            self._published = windows.publish()
            context.mailbox.background.add(self._task)
        context.unwaited.append(self)

    def publish(self) -> RemoteClocks:
        return self._published

    def learn(self, remote: RemoteClocks) -> None:
        self._heard = merge_remote(self._heard, remote)

    def wait(self) -> None:
        unwaited = self._context.unwaited
        while self in unwaited:
            next(each for each in unwaited if each.stream == self.stream)._finish()
        if self._task.is_cancelled:
            raise UsageError(f"this {self.name} was given up when the job deadlocked")

    def is_complete(self) -> bool:
        """It is false only once nothing else can happen, so that timing never decides."""
        self._context.require_host_code(self.name)
        self._polls += 1
        with self._context.mailbox.attended():
            self._context.mailbox.run_until_idle(self._task, self._polls)
        if self._task.is_done:
            self._finish()
        return self._task.is_done

    def _run(self, body: Callable[[], None]) -> None:
        task, ends = self._task, self._context.clock.queue_ends
        self.agent.time = max(self.agent.time, ends.get(task.name, 0))
        _running[task] = self
        try:
            body()
        finally:
            del _running[task]
            ends[task.name] = self.agent.time

    def _finish(self) -> None:
        context = self._context
        if self not in context.unwaited:
            return
        context.unwaited.remove(self)
        self.on_waited()
        if self._task.is_cancelled:
            return
        context.call_from_host(self.name, self._take_over)
        context.conclude(self.findings.diagnostics())
        if self._task.error:
            raise self._task.error

    def _take_over(self, waiter: HostCall) -> None:
        self._context.mailbox.wait_for(self._task)
        self._context.clock.absorb(self.timeline, waiter.timeline)
        waiter.learn(self._heard)
        waiter.source = waiter.source or self.source  # The end of the job has no line of its own.
        waiter.wait_until(self.agent.time, f"waiting for {self.name}")


_running: dict[Task | None, AsyncCall] = {}


def running_call() -> AsyncCall | None:
    """The asynchronous call whose body this thread runs."""
    return _running.get(current_task()) if _running else None


def wait_for_all(context: RankContext, stream: str | None = None) -> None:
    """Wait for the rank's asynchronous calls, or for those of one stream."""
    for call in [each for each in context.unwaited if stream in (None, each.stream)]:
        call._finish()
