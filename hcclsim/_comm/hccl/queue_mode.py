"""Queue mode, for BatchWrite on the A3: every core sends, into queues that run independently."""

from collections import deque

from hcclsim._comm.hccl.client import Client, Handle, visit_server
from hcclsim._comm.hccl.contexts import Contexts
from hcclsim._comm.hccl.server import Moment, Server, Session
from hcclsim._comm.hccl.turns import HcclTask, Turn
from hcclsim._comm.hccl.writes import BatchWrite
from hcclsim._data.hccl import HCCL_FAILED, HCCL_SUCCESS
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import MAX_HCCL_QUEUES, KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.wording import ranges
from hcclsim._records.segments import SERVER_TRACK
from hcclsim._rules import hccl_modes as rules

Backlog = deque[Turn | Call]  # A Call stands for a QueueBarrier.


class _Queues(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._backlogs: dict[Session, list[Backlog]] = {}
        self._pipes: dict[tuple[Server, int], Pipe] = {}

    def post(self, client: "QueueClient", queue: int, work: Turn | Call) -> None:
        server, header = client.server, client.slots.header
        count = int(header.queue_num) * int(header.comm_block_num)
        backlogs = self._backlogs.setdefault(client.session, [deque() for _ in range(count)])
        backlogs[queue].append(work)
        pipes = [self._pipe(server, number) for number in range(count)]
        while True:
            for backlog, pipe in zip(backlogs, pipes, strict=True):
                while backlog and isinstance(turn := backlog[0], Turn):
                    backlog.popleft()
                    server.start(turn, pipe)
            if not all(backlogs):
                return
            for backlog, pipe in zip(backlogs, pipes, strict=True):  # Every queue is at a barrier.
                backlog.popleft()
                server.follow(pipe, pipes)

    def _pipe(self, server: Server, number: int) -> Pipe:
        if (server, number) not in self._pipes:
            name = f"queue {number} of the Hccl server"
            track = SERVER_TRACK, f"{server.domain.name}, queue {number}"
            self._pipes[server, number] = self.owner.new_pipe(name, track)
        return self._pipes[server, number]

    def finish(self) -> None:
        for backlogs in self._backlogs.values():
            absent = ranges(number for number, backlog in enumerate(backlogs) if not backlog)
            if barrier := next((backlog[0] for backlog in backlogs if backlog), None):
                assert isinstance(barrier, Call)
                barrier.report(
                    rules.BAD_QUEUE_MODE,
                    f"this QueueBarrier never ends: there is none on queue {absent}",
                    hint="every sending core must call queue_barrier on each of its queues",
                )


class QueueClient(Client):
    _unfenced: frozenset[int] = frozenset()  # queues with a write after their last barrier

    def prepare(self, task: HcclTask, commit: bool) -> int:
        call = task.prepare
        if not isinstance(task, BatchWrite):
            hint = "use another tiling, with no queues, for collectives"
            call.report(rules.BAD_QUEUE_MODE, f"{call.name} cannot be used in queue mode", hint)
            return self.fail_prepare()
        queue = self._global_queue(call, task.arguments.queue)
        if queue is None or not self._take_message(call):
            return self.fail_prepare()
        task.handle = len(self.handles)
        self.handles.append(Handle(task, committed=1))
        self.session.first_prepare = self.session.worker = self.session.worker or call
        task.post()
        task.turns[0].release(call, visit_server(call))
        call.core.kernel_run.extension(Contexts).prepared.append((self.server.domain.name, task))
        self._unfenced |= {queue}
        if self._communicates:
            call.core.kernel_run.extension(_Queues).post(self, queue, task.turns[0])
        return task.handle

    def queue_barrier(self, call: Call, own_queue: int) -> None:
        if (queue := self._global_queue(call, own_queue)) is not None:
            self._unfenced -= {queue}
            call.core.kernel_run.extension(_Queues).post(self, queue, call)

    def _global_queue(self, call: Call, own_queue: int) -> int | None:
        call.require_chip(lambda chip: chip._has.hccl_queues, "Hccl's queue mode")
        queues, cores = self.slots.header.queue_num, self.slots.header.comm_block_num
        if 0 <= own_queue < queues and call.core.index < cores <= MAX_HCCL_QUEUES // queues:
            return call.core.index * queues + own_queue
        call.report(
            rules.BAD_QUEUE_MODE,
            f"{call.core.name} uses its queue {own_queue}, but the tiling has {queues} for each of "
            f"{cores} cores, and the server {MAX_HCCL_QUEUES} in all",
            hint="check set_queue_num and set_comm_block_num on the host",
        )
        return None

    def wait(self, call: Call, number: int) -> int:
        if not self.handle(call, number):
            return HCCL_FAILED
        call.report(
            rules.BAD_QUEUE_MODE,
            f"in queue mode, {call.name} returns 0 at once and says nothing about the data",
            hint="end with queue_barrier on every queue; receivers must poll a flag",
            severity="warning",
        )
        return HCCL_SUCCESS

    def query(self, call: Call, number: int) -> int:
        if not self.handle(call, number):
            return HCCL_FAILED
        call.report(rules.BAD_QUEUE_MODE, "in queue mode, Query stays 0 for ever")
        return 0

    def finalize(self, call: Call, sync: bool) -> None:
        self.finalized = call
        self.session.finalize = Moment.of(call)
        if sync and self.handles:
            message = "in queue mode, Finalize<true> waits for a count that stays 0"
            call.report(rules.BAD_QUEUE_MODE, message, hint="call finalize(sync=False)")
        elif self._unfenced:
            call.report(
                rules.EARLY_FINALIZE,
                f"queue {ranges(self._unfenced)} has no QueueBarrier after its last BatchWrite, so "
                "nothing says that the data has arrived",
                hint="call queue_barrier on every queue before finalize",
                severity="warning",
            )
