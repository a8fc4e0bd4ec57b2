"""The server of one group: it runs released turns in order while the cores carry on."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from hcclsim._comm.exchange import CollectiveExchange, Stream
from hcclsim._comm.hccl.turns import HcclTask, Turn, TurnState
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._comm.windows.directory import Windows
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.records import adopt
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import site
from hcclsim._engine.clock import PICOSECONDS_PER_US, Event, SyncPoint
from hcclsim._engine.scheduler import Condition, Phase
from hcclsim._engine.timeline import Work
from hcclsim._network.fabric import Fabric
from hcclsim._records.segments import SERVER_TRACK


class Domain(NamedTuple):
    """A communication group that was passed to a launch."""

    stream: Stream
    name: str
    number: int
    fabric: Fabric

    def window_address(self, windows: Windows, rank: int, kind: WindowKind) -> int:
        return windows.address(self.number, self.name, self.fabric, rank, kind)


class Moment(NamedTuple):
    """The end of a call, in its core's program and in time."""

    call: Call
    event: Event
    time: int

    @classmethod
    def of(cls, call: Call) -> "Moment":
        return cls(call, call.core.mark(), call.core.scalar.time)


@dataclass(eq=False)
class Session:
    """The life of the cores' Hccl objects on one group, from InitV2 to Finalize."""

    init: Call
    debug_mode: int
    tasks: list[HcclTask] = field(default_factory=list)
    committed: list[Turn] = field(default_factory=list)  # in Commit order
    expected_worker: str = ""
    worker: Call | None = None  # the worker's first Prepare or Finalize
    worker_waits: int = 0
    first_prepare: Call | None = None  # by any core
    last_waits: dict[str, Moment] = field(default_factory=dict)
    finalize: Moment | None = None

    @property
    def worker_name(self) -> str:
        return self.worker.core.name if self.worker else self.expected_worker


@dataclass(eq=False)
class GroupSync:
    """InterHcclGroupSync: holds up its stream until a task of another group has finished."""

    call: Call
    source: "Server"
    handle: int

    @property
    def last_turn(self) -> Turn | None:
        tasks = self.source.sessions[-1].tasks if self.source.sessions else []
        return tasks[self.handle].turns[-1] if self.handle < len(tasks) else None

    def __str__(self) -> str:
        return f"handle {self.handle} of {self.source.domain.name!r}, for {self.call.name}"


class Server:
    def __init__(self, kernel_run: KernelRun, domain: Domain, windows: Windows) -> None:
        self.kernel_run = kernel_run
        self.chip = kernel_run.chip
        self.domain = domain
        self.stream = domain.stream
        self.fabric = domain.fabric
        self.windows = windows
        self.name = f"the Hccl server of {domain.name!r}"
        self.sessions: list[Session] = []
        self.changed = Condition(kernel_run.scheduler)
        # Work stays here from the first item that cannot start yet.
        self.held: deque[Turn | GroupSync] = deque()
        self._pipe = kernel_run.new_pipe("the Hccl server", (SERVER_TRACK, domain.name))
        self._runnable: deque[tuple[Turn | GroupSync | Call, Pipe]] = deque()
        self._ends: dict[Pipe, SyncPoint] = {}  # the end of each pipe's last turn
        self._followers: list[Server] = []
        self._is_advancing = False
        self._uneven = False
        kernel_run.scheduler.spawn(self._serve, self.name, self._pipe)

    @property
    def is_idle(self) -> bool:
        return not self._runnable and not self.held

    def window(self, rank: int, kind: WindowKind) -> Pointer:
        pointer = self.windows.resolve(self.domain.window_address(self.windows, rank, kind))
        assert pointer
        return pointer

    def enqueue(self, *work: Turn | GroupSync) -> None:
        self.held.extend(work)
        for each in work:
            if isinstance(each, GroupSync):
                each.source._followers.append(self)
        self.advance()

    def advance(self) -> None:
        """Start the held work, in order, up to the first item that is not ready."""
        # Recording a window access may have blocked another core in this method.
        if self._is_advancing:
            return
        self._is_advancing = True
        while self.held and self._may_go(self.held[0]):
            if isinstance(work := self.held[0], Turn):
                self.start(work, self._pipe)
            else:
                self._runnable.append((work, self._pipe))
            self.held.popleft()
        self._is_advancing = False
        self.kernel_run.departures.notify()
        self.changed.notify()
        for follower in self._followers:
            if follower.held and follower._may_go(follower.held[0]):
                follower.advance()

    def _may_go(self, work: Turn | GroupSync) -> bool:
        if isinstance(work, Turn):
            return work.state is TurnState.RELEASED
        last = work.last_turn
        if last and last.epoch:
            assert last.sync_point
            vector_clock = last.sync_point.vector_clock.copy()
            vector_clock[work.source._pipe.slot] = last.epoch
            self._pipe.join(SyncPoint(0, vector_clock, last.sync_point.remote))
        return bool(last and last.epoch)

    def start(self, turn: Turn, pipe: Pipe) -> None:
        """Record the turn's accesses and queue it. Its bytes move later, as late as is legal."""
        assert turn.sync_point
        pipe.join(turn.sync_point._replace(time=0))
        turn.sync_point = pipe.sync_point()._replace(time=turn.sync_point.time)
        op = turn.operation(pipe)
        turn.task.record_accesses(op, turn)
        pipe.drain()
        turn.epoch = op.epoch
        self._runnable.append((turn, pipe))
        self.kernel_run.departures.notify()

    def follow(self, pipe: Pipe, others: list[Pipe]) -> None:
        """Make `pipe` wait for everything that has been started on `others`."""
        for other in others:
            pipe.join(other.sync_point()._replace(time=0))

    def compare_totals(self, finalize: Call) -> None:
        """If ranks split their turns into handles differently, check that the totals agree."""
        if self._uneven:
            self._uneven = False
            self._runnable.append((finalize, self._pipe))
            self.kernel_run.departures.notify()

    @contextmanager
    def exchange(
        self, signature: CollectiveSignature, call: Call, agent: Pipe
    ) -> Iterator[CollectiveExchange]:
        """Afterwards `agent` has the last rank's arrival time and every rank's vector clock."""
        remote = self.windows.publish(agent.sync_point())
        exchange = CollectiveExchange(
            self.stream, signature, call.source, self.kernel_run.findings, agent.time, remote
        )
        yield exchange
        agent.join(
            adopt(exchange.remote, exchange.time, self.stream.mailbox.rank, agent.vector_clock)
        )
        self._uneven |= exchange.uneven

    def _serve(self) -> None:
        kernel_run, scheduler = self.kernel_run, self.kernel_run.scheduler
        while True:
            kernel_run.departures.wait(
                lambda: self._runnable or kernel_run.all_left, self._why_idle
            )
            if not self._runnable:
                return
            scheduler.defer(Phase.START)
            work, pipe = self._runnable[0]
            end = self._run(work, pipe)
            scheduler.defer(Phase.PUBLISH)
            self._ends[pipe], pipe.time = end, end.time
            if isinstance(work, Turn):
                work.finish(end)
            self._runnable.popleft()
            self.changed.notify()

    def _run(self, work: Turn | GroupSync | Call, pipe: Pipe) -> SyncPoint:
        # `pipe` has gone on to later turns, so this one runs on a copy of it as it was.
        run = self.kernel_run
        agent = Pipe(pipe.name, run.device.rank, pipe.slot, run.origin, pipe.track)
        agent.join(self._ends.get(pipe, agent.sync_point()))
        agent.issued = agent.vector_clock.item(agent.slot)
        if isinstance(work, Call):
            with self.exchange(
                CollectiveSignature(work.name, {}, site(work.source)), work, agent
            ) as exchange:
                exchange.close()
        elif isinstance(work, GroupSync):
            last, source = work.last_turn, work.source
            assert last
            why = Waiting(str(work), work.call.source, lambda: [source.name])
            source.changed.wait(lambda: last.state is TurnState.FINISHED, why)
            assert last.sync_point
            agent.join(last.sync_point)
        else:
            assert work.sync_point
            agent.join(work.sync_point)
            start = agent.time
            self._trace(work, agent, start, work.task.run(work, self, agent))
            agent.issued = work.epoch
            self._log(work, start, agent.time)
        return agent.sync_point()

    def _trace(self, turn: Turn, agent: Pipe, start: int, under_way: int) -> None:
        timeline, source = self.kernel_run.timeline, turn.task.prepare.source
        end, agent.time = agent.time, under_way
        if timeline.recording and under_way > start:
            timeline.recording.add(
                agent, start, (Work.WAIT, "waiting for other ranks", source, None)
            )
        span = timeline.spend(agent, end - under_way, Work.COMMUNICATION, str(turn), source)
        timeline.arrow(turn.span, span)
        turn.span = span

    def _log(self, turn: Turn, start: int, end: int) -> None:
        """Debug modes 2, 3 and 4 log messages, buffers and times."""
        times = f"{start / PICOSECONDS_PER_US:.2f} to {end / PICOSECONDS_PER_US:.2f} us"
        details: dict[int, Callable[[], str]] = {
            2: lambda: f"{turn.task.algorithm}, tiling at offset {turn.task.tiling_offset}",
            3: turn.task.describe_buffers,
            4: lambda: f"from {times} (predicted)",
        }
        if detail := details.get(self.sessions[-1].debug_mode):
            print(f"{self.name} ran {turn}: {detail()}", file=sys.stderr)

    def _why_idle(self) -> Waiting:
        worker = [self.sessions[-1].worker_name] if self.sessions else []
        if not self.held:
            source = self.sessions[-1].init.source if self.sessions else 0
            return Waiting("its empty queue", source, lambda: worker, idle=True)
        if isinstance(work := self.held[0], GroupSync):
            return Waiting(str(work), work.call.source, lambda: [work.source.name], idle=True)
        return Waiting(
            f"{work}, not yet committed", work.task.prepare.source, lambda: worker, idle=True
        )
