"""A deterministic scheduler of greenlets.

Messages from other processes arrive in any order, and yet a run must repeat exactly. So the
scheduler never lets arrival decide anything. A fiber whose next step depends on who came first
defers itself. It is resumed when no fiber here expects a message, or when every process is blocked
and the coordinator grants what this one needs. Neither depends on timing.
"""

import heapq
import itertools
import random
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from greenlet import getcurrent, greenlet

from hcclsim._engine.clock import Agent
from hcclsim._engine.coverage_py import follow_greenlets

_PREEMPTION_CHANCE = 0.25
_UNWIND_ATTEMPTS = 100


class Stuck(Exception):
    """Every fiber is blocked, and on nothing outside this process."""


class Need(IntEnum):
    """What a blocked process asks of the coordinator, which grants the lowest first.

    A token lets one process run while the others stay blocked. A round lets all run at once.
    """

    NOTHING = 0
    TOKEN = 1  # To resume a deferred fiber.
    ROUND = 2  # To have every write that was posted so far reach its window.
    LATE_TOKEN = 3  # To show a poller its news, under a seed that does so as late as it can.
    LAST_ROUND = 4  # To end a launch, once nobody has anything more to do in it.
    LAST_TOKEN = 5  # To let a poller go on without news, in case it gives up by itself.


class Request(NamedTuple):
    need: Need
    order: int = 0  # Of equal needs, the lowest wins, and then the lowest rank.


class Outside(Protocol):
    """The other processes, as a scheduler sees them."""

    rank: int
    token: Need  # The one that this process holds.
    needs_round: bool  # It has touched memory that others share since the last round.

    def listen(self, request: Request | None) -> None:
        """Give up the token, and block until a message or a grant has come."""

    def answer_peers(self) -> None:
        """Serve whoever waits for this process, without blocking."""


class Phase(IntEnum):
    """Why a fiber defers. Earlier phases are resumed first."""

    START = 0  # To begin work that other processes take part in. All resume together.
    PUBLISH = 1  # To let other fibers see that such work has ended.
    OBSERVE = 2  # To look at what has been published.


class Poll(NamedTuple):
    """What a fiber that polls memory waits for."""

    news: Callable[[], int | None]  # The time of the first write that it could be shown.
    is_shared: bool  # Other processes can write that memory.
    is_stuck: bool  # It will not leave its loop without news.


class Fiber(greenlet):
    def __init__(self, body: Callable[[], None], name: str, agent: Agent, order: int) -> None:
        super().__init__(body)
        self.name = name
        self.agent = agent  # Its time orders the fiber among those that can run.
        self.order = order
        self.owner: Any = None  # The caller's object for this fiber.
        self.reason: Any = None  # While it is blocked, the caller's account of why.
        self.listening = False  # It is blocked on another process.


class Scheduler:
    """Seed 0 runs fibers in order of virtual time until they block. Others shuffle and preempt.

    Odd seeds also keep pollers waiting, so that their peers get as far ahead as they can.
    """

    def __init__(self, outside: Outside, seed: int = 0, salt: str = "") -> None:
        follow_greenlets()
        self.tasks: list[Fiber] = []
        self.seed = seed
        self.delays_pollers = seed % 2 == 1
        self._direction = -1 if seed % 4 == 3 else 1  # In which delayed pollers take their turns.
        self._outside = outside
        self._random = random.Random(f"{seed}/{salt}") if seed else None
        self._hub = getcurrent()
        self._ready: list[tuple[float, int, Fiber]] = []
        self._deferred: list[tuple[Phase, int, int, Fiber]] = []
        self._pollers: dict[Fiber, Poll] = {}
        self._awaiting_round: dict[Fiber, Need] = {}
        self._orders = itertools.count()
        self._live = 0
        self._listeners = 0

    @property
    def current(self) -> Fiber:
        fiber = getcurrent()
        assert isinstance(fiber, Fiber)
        return fiber

    def spawn(self, body: Callable[[], None], name: str, agent: Agent) -> Fiber:
        fiber = Fiber(body, name, agent, next(self._orders))
        fiber.parent = self._hub
        self.tasks.append(fiber)
        self._live += 1
        self.wake(fiber)
        return fiber

    def run(self, has_failed: bool = False) -> None:
        """Run every fiber to its end. A fiber's exception ends the run and passes through.

        After such a failure, the others can be run on for as long as that takes no waiting.
        """
        self._live = sum(not fiber.dead for fiber in self.tasks)
        while self._live:
            if self._ready:
                fiber = heapq.heappop(self._ready)[-1]
                fiber.switch()
                self._live -= fiber.dead
                self._outside.answer_peers()
            elif not self._resume_without_waiting():
                request = self._request()
                if has_failed and (request is None or request.need is Need.LAST_TOKEN):
                    raise Stuck
                if not self._resume_poller_without_news(request):
                    self._outside.listen(request)

    def _resume_without_waiting(self) -> bool:
        deferred, outside = self._deferred, self._outside
        if deferred and deferred[0][0] is Phase.START:
            while deferred and deferred[0][0] is Phase.START:
                self.wake(heapq.heappop(deferred)[-1])
            return True
        if poller := self._poller_with_news():
            is_delayed = self.delays_pollers and self._pollers[poller].is_shared
            if not is_delayed or outside.token >= Need.LATE_TOKEN:
                if is_delayed:  # The next poller in line may be on another rank.
                    outside.token = Need.TOKEN
                self.wake(poller)
                return True
        if self._has_deferred_work() and (outside.token or not self._listeners):
            self.wake(heapq.heappop(deferred)[-1])
            return True
        return False

    def _has_deferred_work(self) -> bool:
        """An observer lets a round go first, since what it looks for may depend on that."""
        wants_round = self._awaiting_round or self._outside.needs_round
        return bool(self._deferred) and not (wants_round and self._deferred[0][0] is Phase.OBSERVE)

    def _poller_with_news(self) -> Fiber | None:
        times = {fiber: poll.news() for fiber, poll in self._pollers.items()}
        with_news = {fiber: time for fiber, time in times.items() if time is not None}
        if self.delays_pollers:
            return min(with_news, key=lambda fiber: fiber.order * self._direction, default=None)
        return min(with_news, key=lambda fiber: (with_news[fiber], fiber.order), default=None)

    def _request(self) -> Request | None:
        if self._has_deferred_work():
            return Request(Need.TOKEN, self._deferred[0][1])
        if self._outside.needs_round:
            return Request(Need.ROUND)
        if self._awaiting_round:
            return Request(min(self._awaiting_round.values()))
        if self._poller_with_news():
            return Request(Need.LATE_TOKEN, self._outside.rank * self._direction)
        if fiber := self._hopeful_poller():
            return Request(Need.LAST_TOKEN, fiber.agent.time)
        return None

    def _hopeful_poller(self) -> Fiber | None:
        """The last to pause goes first, so that one poller uses up its rounds before the next."""
        return next((f for f, poll in reversed(self._pollers.items()) if not poll.is_stuck), None)

    def _resume_poller_without_news(self, request: Request | None) -> bool:
        is_alone = not self._listeners and not any(p.is_shared for p in self._pollers.values())
        if request is None and is_alone:
            raise Stuck
        is_last_resort = request is not None and request.need is Need.LAST_TOKEN
        may_go = is_last_resort and (is_alone or self._outside.token is Need.LAST_TOKEN)
        if may_go and (fiber := self._hopeful_poller()):
            self.wake(fiber)
        return may_go

    def unwind(self) -> None:
        """End the fibers that a failed run left blocked, so that their frames are freed."""
        for fiber in self.tasks:
            for _ in range(_UNWIND_ATTEMPTS):  # A `finally` clause may block again.
                if fiber.dead:
                    break
                try:
                    fiber.throw()
                except KeyboardInterrupt:
                    raise
                except BaseException:  # It is only an echo of the first failure.
                    continue

    def park(self, reason: object, listening: bool = False) -> None:
        """Block the current fiber until `wake`."""
        fiber = self.current
        fiber.reason, fiber.listening = reason, listening
        self._listeners += listening
        self._hub.switch()

    def wake(self, fiber: Fiber) -> None:
        self._listeners -= fiber.listening
        self._pollers.pop(fiber, None)
        # Whether a fiber had to wait for a message depends on timing, so it must not draw a number.
        priority = (
            self._random.random() if self._random and not fiber.listening else fiber.agent.time
        )
        fiber.reason, fiber.listening = None, False
        heapq.heappush(self._ready, (priority, fiber.order, fiber))

    def defer(self, phase: Phase) -> None:
        fiber = self.current
        heapq.heappush(self._deferred, (phase, fiber.agent.time, fiber.order, fiber))
        self.park(None)

    def wait_for_write(self, reason: object, poll: Poll) -> None:
        """Block until there is news, or unless it is stuck, until nothing else can happen."""
        self._pollers[self.current] = poll
        self.park(reason)

    def wait_for_round(self, need: Need = Need.ROUND) -> None:
        self._awaiting_round[self.current] = need
        self.park(None, listening=True)

    def begin_round(self, granted: Need) -> None:
        for fiber in [fiber for fiber, need in self._awaiting_round.items() if need <= granted]:
            del self._awaiting_round[fiber]
            self.wake(fiber)

    def give_way(self) -> None:
        """Let fibers that are earlier in virtual time run first."""
        if self._ready:
            self.wake(self.current)
            self._hub.switch()

    def keep_pace(self, time: int) -> None:
        """The current fiber has issued work up to `time`. Let those that have not go first."""
        if self._ready and self._ready[0][0] < time:
            fiber = self.current
            heapq.heappush(self._ready, (time, fiber.order, fiber))
            self._hub.switch()

    def preempt(self) -> None:
        """A point where another seed may let another fiber run."""
        if self._random and self._random.random() < _PREEMPTION_CHANCE:
            self.give_way()


class Condition:
    """The one wait queue under every blocking primitive."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._waiters: dict[Fiber, Callable[[], object]] = {}

    def wait(self, ready: Callable[[], object], reason: object) -> None:
        while not ready():
            self._waiters[self._scheduler.current] = ready
            self._scheduler.park(reason)

    def notify(self) -> None:
        for task in [task for task, ready in self._waiters.items() if ready()]:
            del self._waiters[task]
            self._scheduler.wake(task)


def blocked(tasks: Iterable[Fiber]) -> list[Fiber]:
    return [task for task in tasks if task.reason is not None and not task.dead]
