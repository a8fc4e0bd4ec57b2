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


class BackgroundCall(HostCall):
    """A call whose body is a background task. Calls of one `queue` run in order."""

    is_async = True

    def __init__(self, name: str, body: Callable[[], None], queue: str) -> None:
        self._context = context = current()
        source, windows = here(), context.windows
        super().__init__(source, context.new_findings(), *context.clock.beside(queue), windows)
        self.name, self.queue = name, queue
        self._published = self._heard = NO_REMOTE_CLOCKS
        self._task = Task(queue, partial(self._run, body), Waiting(name, source))

    def publish(self) -> RemoteClocks:
        return self._published

    def learn(self, remote: RemoteClocks) -> None:
        self._heard = merge_remote(self._heard, remote)

    def _run(self, body: Callable[[], None]) -> None:
        _running[self._task] = self
        try:
            body()
        finally:
            del _running[self._task]

    def _raise_failure(self) -> None:
        self._context.conclude(self.findings.diagnostics())
        if self._task.error:
            raise self._task.error

    def _refuse_if_cancelled(self) -> None:
        if self._task.is_cancelled:
            raise UsageError(f"this {self.name} was given up when the job deadlocked")


class AsyncCall(BackgroundCall):
    """A call of the rank's host code. To wait for one is to wait for its `stream` up to it."""

    def __init__(
        self, name: str, body: Callable[[], None], queue: str, stream: str, is_on_device: bool
    ) -> None:
        context = current()
        context.require_host_code(name)
        super().__init__(name, body, queue)
        self.stream, self.is_on_device = stream, is_on_device
        self.on_waited: Callable[[], None] = lambda: None
        # Until it is waited for, this is given the name of each kernel that has run.
        self.on_launch: Callable[[str], None] = lambda kernel: None
        self._polls = 0
        if self.windows.rounds.has_posted:  # Publishing then has to wait for a round.
            context.call_from_host(name, HostCall.publish)
        with context.host_call(name):
            self._published = self.windows.publish()
            context.mailbox.start(self._task)
        context.unwaited.append(self)

    def wait(self) -> None:
        self._finish_after(lambda each: each.stream == self.stream)
        self._refuse_if_cancelled()

    def is_complete(self) -> bool:
        """It is false only once nothing else can happen, so that timing never decides."""
        with self._context.host_call(self.name):
            self._polls += 1
            self._context.mailbox.run_until_idle(self._task, self._polls)
            is_done = self._task.is_done
        if is_done:
            self._finish_after(lambda each: each.queue == self.queue)
        return is_done

    def _run(self, body: Callable[[], None]) -> None:
        ends = self._context.clock.queue_ends
        self.agent.time = max(self.agent.time, ends.get(self.queue, 0))
        try:
            super()._run(body)
        finally:
            ends[self.queue] = self.agent.time

    def _finish_after(self, is_included: Callable[["AsyncCall"], bool]) -> None:
        """Finish some of the calls that started before this one, and then this one."""
        unwaited = self._context.unwaited
        if self in unwaited:
            for call in filter(is_included, unwaited[: unwaited.index(self) + 1]):
                call._finish()

    def _finish(self) -> None:
        context = self._context
        context.require_host_code(self.name)
        context.unwaited.remove(self)
        self.on_waited()
        if not self._task.is_cancelled:
            context.call_from_host(self.name, self._take_over)
            self._raise_failure()

    def _take_over(self, waiter: HostCall) -> None:
        self._context.mailbox.wait_for(self._task)
        self._context.clock.absorb(self.timeline, waiter.timeline)
        waiter.learn(self._heard)
        waiter.source = waiter.source or self.source  # The end of the job has no line of its own.
        waiter.wait_until(self.agent.time, f"waiting for {self.name}")


class ThreadCall(BackgroundCall):
    """A call of a second thread. It may come at any moment, so it leaves the rank's clocks alone.

    The job's thread or the service thread runs it, while its own thread only waits.
    """

    def __init__(self, name: str, body: Callable[[], None], queue: str) -> None:
        super().__init__(name, body, queue)
        self.agent.time = 0
        self._context.mailbox.offer(self._task)

    def wait(self) -> None:
        self._task.has_ended.wait()
        self._refuse_if_cancelled()
        self._raise_failure()

    def is_complete(self) -> bool:
        is_done = self._task.is_done
        if is_done:
            self.wait()
        return is_done


_running: dict[Task | None, BackgroundCall] = {}


def running_call() -> BackgroundCall | None:
    """The background call whose body this thread runs."""
    return _running.get(current_task()) if _running else None


def wait_for_all(context: RankContext, stream: str | None = None) -> None:
    """Wait for the rank's asynchronous calls, or for those of one stream."""
    for call in [each for each in context.unwaited if stream in (None, each.stream)]:
        call._finish()


def wait_for_device(context: RankContext) -> None:
    for call in [each for each in context.unwaited if each.is_on_device]:
        call._finish()
