"""A deterministic scheduler of greenlets.

Messages from other processes arrive in any order, and yet a run must repeat exactly. So the
scheduler never lets arrival decide anything. A task whose next step depends on who came first
defers itself, and is resumed only when either no task here expects a message, or every process
is blocked and this one has been given the floor. Neither depends on timing.
"""

import heapq
import itertools
import random
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, Protocol

from greenlet import getcurrent, greenlet

from hcclsim._engine.clock import Lane

_PREEMPTION_CHANCE = 0.25
_UNWIND_ATTEMPTS = 100


class Stuck(Exception):
    """Every task is blocked, and on nothing outside this process."""


class Floor(IntEnum):
    """While a process has the floor, all others are blocked, and stay so until it wakes one."""

    NONE = 0
    HELD = 1
    UNWANTED = 2  # held, and no process anywhere has anything better to do than poll


Claim = tuple[Floor, int]  # the floor that a process needs, and its virtual time; lowest wins


class Outside(Protocol):
    """The other processes, as a scheduler sees them."""

    floor: Floor

    def listen(self, claim: Claim | None) -> None:
        """Give up the floor, and block until a message has been delivered or it is given."""


class Phase(IntEnum):
    """Why a task defers. Earlier phases are resumed first."""

    START = 0  # to begin work that other processes take part in; all resume together
    PUBLISH = 1  # to let other tasks see that such work has ended
    OBSERVE = 2  # to look at what has been published
    SHARE = 3  # to touch what other processes can touch too, which always needs the floor


class Task(greenlet):
    def __init__(self, body: Callable[[], None], name: str, lane: Lane, order: int) -> None:
        super().__init__(body)
        self.name = name
        self.lane = lane  # its time orders the task among those that can run
        self.order = order
        self.owner: Any = None  # the caller's object for this task
        self.reason: Any = None  # while blocked, the caller's account of why
        self.listening = False  # blocked on a message from another process


class Scheduler:
    """Seed 0 runs tasks in order of virtual time until they block. Others shuffle and preempt."""

    def __init__(self, outside: Outside, seed: str | None = None) -> None:
        self.tasks: list[Task] = []
        self._outside = outside
        self._random = random.Random(seed) if seed else None
        self._hub = getcurrent()
        self._ready: list[tuple[float, int, Task]] = []
        self._deferred: list[tuple[Phase, int, int, Task]] = []
        self._dozing: dict[Task, None] = {}
        self._orders = itertools.count()
        self._live = 0
        self._listeners = 0

    @property
    def current(self) -> Task:
        task = getcurrent()
        assert isinstance(task, Task)
        return task

    def spawn(self, body: Callable[[], None], name: str, lane: Lane) -> Task:
        task = Task(body, name, lane, next(self._orders))
        task.parent = self._hub
        self.tasks.append(task)
        self._live += 1
        self.wake(task)
        return task

    def run(self) -> None:
        """Run every task to its end. A task's exception ends the run and passes through."""
        while self._live:
            if self._ready:
                task = heapq.heappop(self._ready)[-1]
                task.switch()
                self._live -= task.dead
            elif self._deferred:
                self._resume_deferred()
            elif self._dozing:
                self._resume_dozing()
            elif self._listeners:
                self._outside.listen(None)
            else:
                raise Stuck

    def _resume_deferred(self) -> None:
        phase, time, _, _ = self._deferred[0]
        if phase is Phase.START:
            while self._deferred and self._deferred[0][0] is Phase.START:
                self.wake(heapq.heappop(self._deferred)[-1])
        elif self._outside.floor or not (self._listeners or phase is Phase.SHARE):
            self.wake(heapq.heappop(self._deferred)[-1])
        else:
            self._outside.listen((Floor.HELD, time))

    def _resume_dozing(self) -> None:
        """The last to doze goes first, so one poller uses up its rounds before the next starts."""
        task = next(reversed(self._dozing))
        if self._outside.floor is Floor.UNWANTED or not self._listeners:
            self.wake(task)
        else:
            self._outside.listen((Floor.UNWANTED, task.lane.time))

    def unwind(self) -> None:
        """End the tasks that a failed run left blocked, so that their frames are freed."""
        for task in self.tasks:
            for _ in range(_UNWIND_ATTEMPTS):  # a `finally` clause may block again
                if task.dead:
                    break
                try:
                    task.throw()
                except KeyboardInterrupt:
                    raise
                except BaseException:  # only an echo of the first failure
                    continue

    def park(self, reason: object, listening: bool = False) -> None:
        """Block the current task until `wake`."""
        task = self.current
        task.reason, task.listening = reason, listening
        self._listeners += listening
        self._hub.switch()

    def wake(self, task: Task) -> None:
        self._listeners -= task.listening
        self._dozing.pop(task, None)
        task.reason, task.listening = None, False
        priority = self._random.random() if self._random else task.lane.time
        heapq.heappush(self._ready, (priority, task.order, task))

    def defer(self, phase: Phase, reason: object = None) -> None:
        task = self.current
        heapq.heappush(self._deferred, (phase, task.lane.time, task.order, task))
        self.park(reason)

    def take_floor(self) -> None:
        while not self._outside.floor:
            self.defer(Phase.SHARE)

    def doze(self, reason: object, listening: bool) -> None:
        """Block until `rouse`, or until nothing else can run here or, if listening, anywhere."""
        self._dozing[self.current] = None
        self.park(reason, listening)

    def rouse(self, task: Task) -> None:
        """Wake a poller. If a message is the cause, its arrival must not decide when."""
        if not task.listening:
            self.wake(task)
            return
        self._dozing.pop(task, None)
        self._listeners -= 1
        task.listening = False
        heapq.heappush(self._deferred, (Phase.SHARE, task.lane.time, task.order, task))

    def give_way(self) -> None:
        """Let tasks that are earlier in virtual time run first."""
        if self._ready:
            self.wake(self.current)
            self._hub.switch()

    def keep_pace(self, time: int) -> None:
        """The current task has issued work up to `time`. Let those that have not go first."""
        if self._ready and self._ready[0][0] < time:
            task = self.current
            heapq.heappush(self._ready, (time, task.order, task))
            self._hub.switch()

    def preempt(self) -> None:
        """A point where another seed may let another task run."""
        if self._random and self._random.random() < _PREEMPTION_CHANCE:
            self.give_way()


class Condition:
    """The one wait queue under every blocking primitive."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._waiters: dict[Task, Callable[[], object]] = {}

    def wait(self, ready: Callable[[], object], reason: object) -> None:
        while not ready():
            self._waiters[self._scheduler.current] = ready
            self._scheduler.park(reason)

    def notify(self) -> None:
        for task in [task for task, ready in self._waiters.items() if ready()]:
            del self._waiters[task]
            self._scheduler.wake(task)


def blocked(tasks: Iterable[Task]) -> list[Task]:
    return [task for task in tasks if task.reason is not None and not task.dead]
