"""Where a rank's messages wait for the task that wants them."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hcclsim._comm.staging import Staging
from hcclsim._diagnostics.deadlock import Standing, Waiting
from hcclsim._engine.scheduler import Claim, Floor, Scheduler, Stuck, Task, blocked

Frame = bytes | memoryview


class Message(NamedTuple):
    header: dict[str, Any]
    frames: Sequence[Frame] = ()
    is_lent: bool = False  # its frames stay as they are until it is answered, so need no copy


class Postbox:
    """As it stands, it serves a world of one rank. A rank worker adds the network."""

    def __init__(self, rank: int = 0, size: int = 1, staging: Staging | None = None) -> None:
        self.rank = rank
        self.size = size
        self.staging = staging
        self.floor = Floor.HELD if size == 1 else Floor.NONE
        self.serve: Callable[[int, Message], Message] | None = None  # answers `call`
        self.scheduler: Scheduler | None = None  # the one that is running, if any
        self._generation = 0
        self._positions: Counter[str] = Counter()
        self._boxes: dict[tuple[int, int, str], deque[Message]] = {}
        self._waiting: dict[tuple[int, int, str], Task] = {}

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
        is_lent: bool = False,
    ) -> None:
        header = {**header, "box": (self._generation, self.rank, key)}
        if peer == self.rank:
            self.deliver(Message(header, [bytes(frame) for frame in frames]))
        else:
            self.floor = Floor.NONE
            self.transmit(peer, Message(header, frames, is_lent))

    def receive(self, peer: int, key: str, why: Waiting) -> Message:
        """Block the current task until `peer` has sent something under `key`."""
        assert self.scheduler
        box = self._generation, peer, key
        while box not in self._boxes:
            self._waiting[box] = self.scheduler.current
            try:
                self.scheduler.park(why, listening=True)
            finally:
                self._waiting.pop(box, None)
        message = self._boxes[box].popleft()
        if not self._boxes[box]:
            del self._boxes[box]
        return message

    def deliver(self, message: Message) -> None:
        box = tuple(message.header["box"])
        self._boxes.setdefault(box, deque()).append(message)
        if task := self._waiting.pop(box, None):
            assert self.scheduler
            self.scheduler.wake(task)

    def restart_streams(self) -> None:
        """After a deadlock the ranks are out of step. One that catches the error starts afresh."""
        self._generation += 1
        self._positions.clear()
        self._boxes = {box: rest for box, rest in self._boxes.items() if box[0] >= self._generation}

    def standing(self) -> Standing:
        tasks = blocked(self.scheduler.tasks) if self.scheduler else []
        return Standing.of(self.rank, [(task.name, task.reason) for task in tasks])

    def transmit(self, peer: int, message: Message) -> None:
        raise AssertionError("a world of one rank has no peers")

    def call(self, peer: int, request: Message) -> Message | None:
        """Have a blocked peer serve a request, while this rank holds the floor and stands still.

        None if the peer's process has gone.
        """
        raise AssertionError("a world of one rank has no peers")

    def notify(self, peer: int, notice: Message) -> None:
        """As `call`, with no answer. The peer may then have something to do."""
        raise AssertionError("a world of one rank has no peers")

    def listen(self, claim: Claim | None) -> None:
        raise Stuck
