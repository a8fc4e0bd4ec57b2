"""The server of one group: it runs released turns in order while the cores carry on."""

from collections import deque
from dataclasses import dataclass, field
from functools import partial

from hcclsim._comm import collectives
from hcclsim._comm.hccl import operations
from hcclsim._comm.hccl.operations import Layout
from hcclsim._comm.hccl.turns import Collective, Turn, TurnOperation, TurnState
from hcclsim._comm.matching import Intent
from hcclsim._comm.meeting import Meeting, Stream
from hcclsim._data.dtypes import Bytes
from hcclsim._device import costs, numerics
from hcclsim._device.access import view
from hcclsim._device.call import Call
from hcclsim._device.device import Device
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import site
from hcclsim._engine.clock import PICOSECONDS_PER_US, Event, Stamp
from hcclsim._engine.history import Mode
from hcclsim._engine.scheduler import Condition, Phase


@dataclass(eq=False)
class Session:
    """The life of the cores' Hccl objects on one group, from InitV2 to Finalize."""

    init: Call
    collectives: list[Collective] = field(default_factory=list)
    expected_worker: str = ""
    worker: Call | None = None  # its first Prepare or Finalize
    first_prepare: Call | None = None  # by any core
    last_waits: dict[str, tuple[Call, Event]] = field(default_factory=dict)
    finalize: tuple[Call, Event] | None = None

    @property
    def worker_name(self) -> str:
        return self.worker.core.name if self.worker else self.expected_worker


class Server:
    def __init__(self, device: Device, stream: Stream, group_name: str) -> None:
        self.stream = stream
        self.group_name = group_name
        self.name = f"the Hccl server of {group_name!r}"
        self.sessions: list[Session] = []
        self.changed = Condition(device.scheduler)
        self.held: deque[Turn] = deque()  # from the first turn that is not released
        self._device = device
        self._pipe = device.new_pipe("the Hccl server")
        self._runnable: deque[Turn | Call] = deque()
        self._uneven = False
        device.scheduler.spawn(self._serve, self.name, self._pipe)

    @property
    def is_idle(self) -> bool:
        return not self._runnable

    def post(self, session: Session, collective: Collective) -> None:
        session.collectives.append(collective)
        self.held.extend(collective.turns)
        self.changed.notify()

    def release(self, turn: Turn, commit: Call) -> None:
        turn.release(commit, commit.core.stamp())
        while self.held and self.held[0].state is TurnState.RELEASED:
            self._claim_buffers(self.held[0])
            self._runnable.append(self.held.popleft())
        self._device.departures.notify()

    def compare_totals(self, finalize: Call) -> None:
        """Ranks that split their turns into handles differently must still have as many."""
        if self._uneven:
            self._uneven = False
            self._runnable.append(finalize)
            self._device.departures.notify()

    def _claim_buffers(self, turn: Turn) -> None:
        """Hardware may touch them from now on, though the bytes move as late as is legal."""
        assert turn.commit
        assert turn.stamp
        pipe, request = self._pipe, turn.collective.request
        pipe.join(Stamp(0, turn.stamp.known))
        op = TurnOperation(self._device, None, pipe, request.operation.name, turn.commit.source)
        op.turn = turn
        for run in request.send.runs(turn.index):
            op.access(Mode.READ, *run)
        runs = request.recv.runs(turn.index)
        if turn.collective.skips_own_block:
            runs = request.recv.blocks(turn.index)
            del runs[self.stream.rank]
        for run in runs:
            op.access(Mode.WRITE, *run)
        pipe.drain()
        turn.stamp = Stamp(turn.stamp.time, pipe.known)

    def _serve(self) -> None:
        device, scheduler = self._device, self._device.scheduler
        while True:
            device.departures.wait(lambda: self._runnable or device.all_left, self._why_idle)
            if not self._runnable:
                return
            scheduler.defer(Phase.START)
            work = self._runnable[0]
            if isinstance(work, Call):
                intent = Intent(work.name, {}, site(work.source))
                Meeting(self.stream, intent, work.source, device.findings).close()
            else:
                self._pipe.time = self._run(work)
            scheduler.defer(Phase.PUBLISH)
            if isinstance(work, Turn):
                work.finish(self._pipe.time)
            self._runnable.popleft()
            self.changed.notify()

    def _why_idle(self) -> Waiting:
        session = self.sessions[-1]
        needs = [session.worker_name]
        if not self.held:
            return Waiting("its empty queue", session.init.source, lambda: needs, idle=True)
        turn = self.held[0]
        source = turn.collective.prepare.source
        return Waiting(f"{turn}, not yet committed", source, lambda: needs, idle=True)

    def _run(self, turn: Turn) -> int:
        """Move one turn's data, and return the time at which it ends."""
        assert turn.stamp
        collective, request = turn.collective, turn.collective.request
        start = max(turn.stamp.time, self._pipe.time)
        source = collective.prepare.source
        meeting = Meeting(self.stream, _intent(turn), source, self._device.findings, start)
        send, recv = _blocks(request.send, turn), _blocks(request.recv, turn)
        pattern = request.operation.pattern
        if request.reduce_op:
            wide = request.recv.base.dtype
            widen = partial(numerics.convert, source=request.dtype, target=wide)
            reduction = collectives.Reduction(
                collective.plan,
                request.reduce_op,
                request.dtype.numpy,
                None if wide is request.dtype else widen,
            )
            if pattern == "all_reduce":
                collectives.all_reduce(meeting, reduction, send[0], recv[0])
            else:
                collectives.reduce_scatter(meeting, reduction, send, recv[0])
        else:
            skipped = meeting.rank if collective.skips_own_block else None
            targets = [None if peer == skipped else block for peer, block in enumerate(recv)]
            if pattern == "all_gather":
                collectives.all_gather(meeting, send[0], targets)
            else:
                collectives.all_to_all(meeting, send, targets)
        self._uneven |= meeting.uneven
        timing, plan = self._device.chip._timing, collective.plan
        step = costs.transfer(meeting.longest / plan.lanes, timing.link_gbps)
        latency = round(timing.collective_latency_us * PICOSECONDS_PER_US)
        return meeting.time + latency + len(plan.steps) * step


def _blocks(layout: Layout, turn: Turn) -> list[Bytes]:
    return [view(run.pointer, run.length).data for run in layout.blocks(turn.index)]


def _intent(turn: Turn) -> Intent:
    collective, request = turn.collective, turn.collective.request
    varies = request.operation is operations.ALL_TO_ALL_V
    wide = request.recv.base.dtype
    terms = {
        "count": None if varies else request.send.counts[0],
        "type": request.dtype.name + f" to {wide}" * (wide is not request.dtype),
        "reduce op": request.reduce_op,
        "algorithm": collective.plan.algorithm,
    }
    return Intent(
        request.operation.name,
        terms,
        site(collective.prepare.source),
        {"repeat": request.repeat, "stride": request.stride or terms["count"]},
        request.send.counts if varies else (),
        request.recv.counts if varies else (),
    )
