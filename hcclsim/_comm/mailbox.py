"""Where a rank's messages wait for the task that wants them."""

from collections import Counter, deque
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from hcclsim._comm.background import Background, Task, current_task
from hcclsim._comm.staging import Staging
from hcclsim._diagnostics.deadlock import HOST, Reason, WaitState, explained
from hcclsim._engine.scheduler import Fiber, Need, Request, Scheduler, Stuck, blocked

Frame = bytes | memoryview


class Message(NamedTuple):
    header: dict[str, Any]
    frames: Sequence[Frame] = ()
    # The sender leaves the frames unchanged until they are answered, so they need no copy.
    zero_copy: bool = False


class WindowService(Protocol):
    """What a rank does for its peers' use of windows."""

    @property
    def is_active(self) -> bool:
        """A launch that uses windows is running."""

    def send_posts(self) -> None: ...
    def take_posts(self, sender: int, posts: Message) -> None: ...
    def begin_round(self, number: int) -> None: ...
    def answer(self, question: Message) -> Message: ...


class Mailbox:
    """The base class serves a world of one rank. The rank worker's subclass adds the network."""

    def __init__(self, rank: int = 0, size: int = 1, staging: Staging | None = None) -> None:
        self.rank = rank
        self.size = size
        self.staging = staging
        self.token = Need.LAST_TOKEN if size == 1 else Need.NOTHING
        self.needs_round = False
        self.round = 0
        self.launch = 0  # The number of the running launch, or else of the last.
        self.service: WindowService | None = None
        self.scheduler: Scheduler | None = None  # the running scheduler, if any
        self.is_busy = False  # A launch, or a call that host code made, is under way.
        self.host_wait: Reason | None = None  # Why host code is blocked, if it is.
        self.background = Background()
        self._generation = 0
        self._positions: Counter[str] = Counter()
        self._boxes: dict[tuple[int, int, str], deque[Message]] = {}
        self._waiting: dict[tuple[int, int, str], Fiber] = {}

    def next_position(self, stream: str) -> int:
        """Ranks are matched by how far along a stream they are, as on hardware."""
        self._positions[stream] += 1
        return self._positions[stream]

    def send(
        self,
        peer: int,
        key: str,
        header: dict[str, Any],
        frames: Sequence[Frame] = (),
        zero_copy: bool = False,
    ) -> None:
        header = {**header, "box": (self._generation, self.rank, key)}
        if peer == self.rank:
            self.deliver(Message(header, [bytes(frame) for frame in frames]))
            self.wake_receivers()
        else:
            self.token = Need.NOTHING
            self.transmit(peer, Message(header, frames, zero_copy))

    def receive(self, peer: int, key: str, why: Reason) -> Message:
        """Block the current task or fiber, or else host code, until `peer` has sent to `key`."""
        box = self._generation, peer, key
        while box not in self._boxes:
            if task := current_task():
                task.block(box, why)
                continue
            if not self.scheduler:
                self.host_wait = why
                self.listen(None)
                self.host_wait = None
                continue
            self._waiting[box] = self.scheduler.current
            try:
                self.scheduler.park(why, listening=True)
            finally:
                self._waiting.pop(box, None)
        message = self._boxes[box].popleft()
        if not self._boxes[box]:
            del self._boxes[box]
        return message

    def start(self, task: Task) -> None:
        """Start a background task for host code, which is to wait for it later."""
        self.background.add(task)
        self.background.unwaited.add(task)
        self._give_up_token()

    def offer(self, task: Task) -> None:
        """Start a background task from a thread that does not attend to this rank."""
        if self.size == 1:  # It has nobody to wait for, and no service thread would run it.
            task.step()
        else:
            self.background.offered.append(task)
            self.nudge()

    def wait_for(self, task: Task) -> None:
        """Block host code until a background task has ended."""
        self.background.unwaited.discard(task)
        self.host_wait = lambda: explained(self.background.head_before(task).reason)
        try:
            while not task.is_done:
                self.listen(None)
        finally:
            self.host_wait = None

    def run_until_idle(self, task: Task, order: int) -> None:
        """Block until a task has ended, or until no rank can go on unless this one does."""
        self.advance_background()
        self._give_up_token()
        while not task.is_done and self.token is not Need.LAST_TOKEN:
            self.listen(None if self.needs_round else Request(Need.LAST_TOKEN, order))

    def _give_up_token(self) -> None:
        """A token says that no other rank can go on, which a background task may change."""
        if self.size > 1:
            self.token = Need.NOTHING

    def advance_background(self) -> bool:
        return self.background.advance(self._boxes)

    def deliver(self, message: Message) -> None:
        box = tuple(message.header["box"])
        self._boxes.setdefault(box, deque()).append(message)

    def wake_receivers(self) -> bool:
        """Call it only when nothing else can run, so that arrival times cannot change the order."""
        if not self._waiting:
            return False
        filled = [box for box in self._waiting if box in self._boxes]
        for box in filled:
            assert self.scheduler
            self.scheduler.wake(self._waiting.pop(box))
        return bool(filled)

    def restart_streams(self) -> None:
        """After a deadlock, put the ranks back in step in case they catch the error."""
        self.background.cancel_all()
        self._generation += 1
        self._positions.clear()
        self._boxes = {box: rest for box, rest in self._boxes.items() if box[0] >= self._generation}

    def wait_state(self) -> WaitState:
        fibers = blocked(self.scheduler.tasks) if self.scheduler else []
        waits = [(fiber.name, fiber.reason) for fiber in fibers]
        if self.host_wait:
            waits = [(HOST, self.host_wait)]
        # Background tasks show that this rank has come to their calls, and hold nobody up.
        started = [
            (task.name, replace(explained(task.reason), idle=True))
            for task in self.background.heads()
        ]
        return WaitState.of(self.rank, waits + started)

    def transmit(self, peer: int, message: Message) -> None:
        raise AssertionError("a world of one rank has no peers")

    def call(self, peer: int, question: Message) -> Message | None:
        """Ask a peer's window service and block for the answer. None if its process has gone."""
        raise AssertionError("a world of one rank has no peers")

    def post(self, peer: int, posts: Message) -> None:
        """Send a peer's window service the writes to apply in the next round."""
        raise AssertionError("a world of one rank has no peers")

    def nudge(self) -> None:
        """Wake whichever thread waits on the sockets."""
        raise AssertionError("a world of one rank has no sockets")

    def listen(self, request: Request | None) -> None:
        if not self.advance_background():
            raise Stuck

    def answer_peers(self) -> None:
        pass

    def attended(self) -> AbstractContextManager[None]:
        """While it is entered, this thread is the one that serves the rank's peers."""
        return nullcontext()
