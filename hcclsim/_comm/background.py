"""Calls that go on while their rank does something else.

A collective needs every rank at each of its steps, so one that was started asynchronously must
move on whenever its rank waits for anything, and while the rank is in host code. Each call is a
thread that runs only while another thread steps it, so no two ever work at once. Greenlets would
not do, since both the job's thread and the service thread have to step them.
"""

import threading
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterator

from hcclsim._diagnostics.deadlock import Reason
from hcclsim._diagnostics.errors import Abort


class Task(threading.Thread):
    def __init__(self, queue: str, body: Callable[[], None], reason: Reason) -> None:
        super().__init__(name=queue, daemon=True)
        self.body = body
        self.reason = reason  # Why it last blocked.
        self.box: Hashable = None  # Where the message that it waits for will arrive.
        self.has_ended = threading.Event()
        self.is_cancelled = False
        self.error: BaseException | None = None
        self._may_run, self._has_paused = threading.Semaphore(0), threading.Semaphore(0)

    @property
    def is_done(self) -> bool:
        return self.has_ended.is_set()

    def run(self) -> None:
        try:
            if not self.is_cancelled:
                self.body()
        except Abort:
            pass  # Its findings say why.
        except BaseException as error:
            self.error = error
        self.has_ended.set()
        self._has_paused.release()

    def step(self) -> None:
        """Run it until it blocks or ends."""
        if self.ident is None:
            self.start()
        else:
            self._may_run.release()
        self._has_paused.acquire()

    def block(self, box: Hashable, reason: Reason) -> None:
        self.box, self.reason = box, reason
        self._has_paused.release()
        self._may_run.acquire()
        if self.is_cancelled:
            raise Abort


def current_task() -> Task | None:
    thread = threading.current_thread()
    return thread if isinstance(thread, Task) else None


class Background:
    """The tasks of one queue run one after another, and the queues side by side."""

    def __init__(self) -> None:
        self.offered: deque[Task] = deque()  # Any thread may append to it, at any time.
        # The tasks that host code has yet to wait for. Unlike the queues, timing cannot change it.
        self.unwaited: set[Task] = set()
        self._queues: dict[str, deque[Task]] = {}

    def add(self, task: Task) -> None:
        self._queues.setdefault(task.name, deque()).append(task)

    def advance(self, filled_boxes: Container[Hashable]) -> bool:
        """Run every task as far as it can go. False if none could move."""
        while self.offered:
            self.add(self.offered.popleft())
        has_moved = False
        while ready := [t for t in self.heads() if t.box is None or t.box in filled_boxes]:
            has_moved = True
            for task in ready:
                self._step(task)
        return has_moved

    def heads(self) -> Iterator[Task]:
        return (tasks[0] for tasks in self._queues.values())

    def head_before(self, task: Task) -> Task:
        """The task that holds this one up, or else itself."""
        return self._queues.get(task.name, [task])[0]

    def cancel_all(self) -> None:
        for task in [task for tasks in self._queues.values() for task in tasks]:
            task.is_cancelled = True
            self._step(task)
        self.unwaited.clear()

    def _step(self, task: Task) -> None:
        task.step()
        if task.is_done:
            self._queues[task.name].popleft()
            if not self._queues[task.name]:
                del self._queues[task.name]
