"""The tasks in which ranks exchange buffers: whole turns, or AlltoAllV's pairwise steps."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hcclsim._comm import causality, collectives
from hcclsim._comm.exchange import CollectiveExchange
from hcclsim._comm.hccl import operations, requests
from hcclsim._comm.hccl.operations import BufferLayout, BufferRun, CollectiveRequest
from hcclsim._comm.hccl.turns import HcclTask, TaskRunner, Turn
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._comm.reduction import Reduction
from hcclsim._data.dtypes import Bytes
from hcclsim._device.isa.numerics import bulk
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.records import adopt
from hcclsim._device.memory.spaces import view
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import site
from hcclsim._engine.history import Mode
from hcclsim._network.schedules import Schedule
from hcclsim._network.traffic import busiest_rank_bytes
from hcclsim._rules.hccl import COLLECTIVE_MISMATCH
from hcclsim._rules.rule import Severity


@dataclass(eq=False)
class CollectiveTask(HcclTask):
    arguments: CollectiveRequest
    rank: int
    skips_own_block: bool = False

    def post(self) -> None:
        requests.check_buffers(self.prepare, self.arguments, self.rank)
        super().post()

    def buffer_name(self, mode: Mode) -> str:
        in_place = self.arguments.send.base == self.arguments.recv.base
        return "sendBuf and recvBuf" if in_place else super().buffer_name(mode)

    def describe_buffers(self) -> str:
        ends = self.arguments.send.base, self.arguments.recv.base
        return " to ".join(f"byte {end.offset} of {end.memory.name}" for end in ends)

    def record_accesses(self, op: Operation, turn: Turn) -> None:
        request = self.arguments
        for run in request.send.runs(turn.index):
            # Uninitialised bytes are not tracked across ranks, so they are reported here. Only
            # moving them may be harmless.
            severity: Severity | None = None if request.reduce_op else "warning"
            op.require_clean(op.access(Mode.READ, *run), "go to other ranks", severity)
        runs = request.recv.runs(turn.index)
        if self.skips_own_block:
            runs = request.recv.blocks(turn.index)
            del runs[self.rank]
        for run in runs:
            op.access(Mode.WRITE, *run)

    def run(self, turn: Turn, server: TaskRunner, agent: Pipe) -> int:
        request, fabric = self.arguments, server.fabric
        operation, size = request.operation, request.dtype.sizeof()
        nbytes = sum((request.recv if operation.receives_blocks else request.send).counts) * size
        route = fabric.kernel_route(operation.pattern, self.algorithm, nbytes)
        with server.exchange(self._signature(), self.prepare, agent) as exchange:
            self._move(
                exchange, route.plan, _blocks(request.send, turn), _blocks(request.recv, turn)
            )
        blocks = None
        if exchange.counts:  # The busiest rank sets the time, so that all ranks end together.
            blocks = np.array(exchange.counts, float) * size
            nbytes = int(busiest_rank_bytes(blocks))
            route = fabric.kernel_route(operation.pattern, self.algorithm, nbytes)
        start = agent.time
        agent.time += fabric.charge(server.kernel_run.timeline, route, self.rank, blocks)
        return start

    def _move(
        self, exchange: CollectiveExchange, plan: Schedule, send: list[Bytes], recv: list[Bytes]
    ) -> None:
        request, pattern = self.arguments, self.arguments.operation.pattern
        if request.reduce_op:
            wide = request.recv.base.dtype
            widen = partial(bulk.convert, source=request.dtype, target=wide)
            reduction = Reduction(
                plan,
                request.reduce_op,
                request.dtype.numpy,
                None if wide is request.dtype else widen,
            )
            if pattern == "all_reduce":
                collectives.all_reduce(exchange, reduction, send[0], recv[0])
            else:
                collectives.reduce_scatter(exchange, reduction, send, recv[0])
            return
        skipped = self.rank if self.skips_own_block else None
        targets = [None if peer == skipped else block for peer, block in enumerate(recv)]
        if pattern == "all_gather":
            collectives.all_gather(exchange, send[0], targets)
        else:
            collectives.all_to_all(exchange, send, targets)

    def _signature(self) -> CollectiveSignature:
        request = self.arguments
        varies = request.operation is operations.ALL_TO_ALL_V
        wide = request.recv.base.dtype
        terms = {
            "count": None if varies else request.send.counts[0],
            "type": request.dtype.name + ("" if wide is request.dtype else f" to {wide}"),
            "reduce op": request.reduce_op,
            "algorithm": self.algorithm,
        }
        return CollectiveSignature(
            self.name,
            terms,
            site(self.prepare.source),
            {"repeat": request.repeat, "stride": request.stride or terms["count"]},
            request.send.counts if varies else (),
            request.recv.counts if varies else (),
        )


def _blocks(layout: BufferLayout, turn: Turn) -> list[Bytes]:
    return [view(run.pointer, run.length).data for run in layout.blocks(turn.index)]


@dataclass(eq=False)
class Steps(CollectiveTask):
    """Fine-grained AlltoAllV. In step p, rank r sends to r + p and receives from r - p."""

    size: int = field(kw_only=True)

    def _step(self, turn: Turn) -> tuple[int, BufferRun, int, BufferRun]:
        repeat, distance = divmod(turn.index, self.size)
        dst, src = (self.rank + distance) % self.size, (self.rank - distance) % self.size
        request = self.arguments
        return dst, request.send.blocks(repeat)[dst], src, request.recv.blocks(repeat)[src]

    def record_accesses(self, op: Operation, turn: Turn) -> None:
        _, send, _, recv = self._step(turn)
        op.access(Mode.READ, *send)
        op.access(Mode.WRITE, *recv)

    def run(self, turn: Turn, server: TaskRunner, agent: Pipe) -> int:
        dst, send, src, recv = self._step(turn)
        stream, dtype = server.stream, self.arguments.dtype
        mailbox = stream.mailbox
        key = f"{stream.key}/{mailbox.next_position(stream.key)}/step"
        remote = causality.to_wire(server.windows.publish(agent.sync_point()))
        header = {"time": agent.time, "remote": remote, "type": dtype.name}
        mailbox.send(stream.members[dst], key, header, [view(send.pointer, send.length).data.data])
        mailbox.send(stream.members[src], f"{key}/ready", header)
        for peer, box in ((dst, f"{key}/ready"), (src, key)):
            hint = "every rank must prepare it with a stepSize, and commit all its steps"
            partner = stream.members[peer]
            why = Waiting(str(turn), self.prepare.source, tuple, hint, key, [partner])
            message = mailbox.receive(partner, box, why)
            heard = causality.from_wire(message.header["remote"])
            agent.join(adopt(heard, message.header["time"], mailbox.rank, agent.vector_clock))
        data = np.frombuffer(message.frames[0], np.uint8)
        if (data.size, message.header["type"]) != (recv.length, dtype.name):
            self.prepare.report(
                COLLECTIVE_MISMATCH,
                f"rank {src} sends {data.size} bytes of {message.header['type']} to rank "
                f"{self.rank}, which expects {recv.length} of {dtype}",
                hint="sendCounts[j] on rank i must equal recvCounts[i] on rank j",
            )
        view(recv.pointer, recv.length).data[...] = data
        fabric, timeline, start = server.fabric, server.kernel_run.timeline, agent.time
        if turn.index % self.size == 0:
            agent.time += timeline.rest_on(fabric.predict_start("kernel_engine"))
        transfers = (self.rank, dst, send.length), (src, self.rank, recv.length)
        agent.time += max(
            timeline.rest_on(fabric.predict_transfer(*each, "kernel_engine")) for each in transfers
        )
        fabric.count_bytes(timeline, *transfers[0])
        return start
