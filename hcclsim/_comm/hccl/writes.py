"""The tasks that write straight into other ranks' memory: BatchWrite and AlltoAllvWrite.

Their sizes and addresses lie in GM, and the server reads them only when the turn runs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hcclsim._comm.hccl.turns import HcclTask, TaskRunner, Turn
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.dtypes import uint8, uint64
from hcclsim._data.hccl import ELEMENT_TYPES
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.spaces import Pointer, Region
from hcclsim._diagnostics.diagnostic import site
from hcclsim._rules.hccl_modes import BAD_BATCH_WRITE

_A2_RECORD = np.dtype(
    [("source", "<u8"), ("target", "<u8"), ("count", "<u8"), ("type", "<u4"), ("rank", "<u4")]
)
_A3_RECORD = np.dtype(
    {
        "names": ["kind", "length", "source", "target"],
        "formats": ["<u8", "<u4", "<u8", "<u8"],
        "offsets": [0, 28, 32, 40],
        "itemsize": 64,
    }
)


class BatchArguments(NamedTuple):
    records: Pointer
    items: int
    queue: int


@dataclass(eq=False)
class BatchWrite(HcclTask):
    """One-sided: the peers make no call, and must detect the data's arrival themselves."""

    arguments: BatchArguments

    def run(self, turn: Turn, server: TaskRunner, agent: Pipe) -> int:
        op, on_a2 = turn.operation(agent), not server.chip._has.hccl_queues
        layout = _A2_RECORD if on_a2 else _A3_RECORD
        raw = op.read(self.arguments.records.cast(uint8), self.arguments.items * layout.itemsize)
        start, ready = agent.time, _start_engine(server, agent)
        for number, record in enumerate(raw.data.copy().view(layout)):
            source, target = (_resolve(server, int(record[end])) for end in ("source", "target"))
            if not (source and target):
                fault = f"its {'target' if source else 'source'} is no address in GM or a window"
            else:
                fault = _a2_fault(server, record, source, target) if on_a2 else ""
            if fault or (not on_a2 and record["kind"]):
                self.prepare.report(
                    BAD_BATCH_WRITE,
                    f"BatchWrite's record {number} is wrong: {fault or 'its type is not 0'}",
                    hint="write int(address) into each record, and flush the records first",
                )
                continue
            assert source
            assert target
            if on_a2:
                self._require_other_server(server, int(record["rank"]), number)
                # Shipped kernels list their own rank and also copy its share themselves, which
                # only works if the server skips that record.
                if record["rank"] == server.stream.rank:
                    continue
            length = int(record["count" if on_a2 else "length"])
            if on_a2:
                length *= ELEMENT_TYPES[record["type"]].sizeof()
            _copy(op, ready, target, source, length)
        return start

    def _require_other_server(self, server: TaskRunner, rank: int, number: int) -> None:
        servers = server.fabric.topology.servers
        if servers[rank] == servers[server.stream.rank]:
            self.prepare.report(
                BAD_BATCH_WRITE,
                f"BatchWrite's record {number} is wrong: the A2 can only write to another server, "
                f"and rank {rank} is on this one",
                hint="copy to its window from a core; shipped kernels do break this rule, and "
                "if it is allowed the write happens",
            )


def _resolve(server: TaskRunner, address: int) -> Pointer | None:
    return server.windows.resolve(address) or server.kernel_run.gm.resolve(address)


def _a2_fault(server: TaskRunner, record: np.void, source: Pointer, target: Pointer) -> str:
    rank, members = int(record["rank"]), server.stream.members
    if record["type"] not in ELEMENT_TYPES or rank >= len(members):
        return "its data type or remote rank does not exist"
    own = server.stream.rank
    for end, owner in ((source, own), (target, rank)):
        if all(end.memory is not server.window(owner, kind).memory for kind in WindowKind):
            return f"it uses {end.memory.name}, rather than a window of rank {owner}"
    return ""


def _start_engine(server: TaskRunner, agent: Pipe) -> int:
    agent.time += server.kernel_run.timeline.rest_on(server.fabric.predict_start("kernel_engine"))
    return agent.time


def _copy(op: Operation, ready: int, target: Pointer, source: Pointer, length: int) -> None:
    """A task's copies all start when its engine is `ready`, and queue only for their links."""
    op.pipe.time = max(op.pipe.time, op.kernel_run.buses.send(ready, target, length))
    data, poison = op.read(source.cast(uint8), length)
    op.write(target.cast(uint8), Region(data.copy(), poison))


class WriteArguments(NamedTuple):
    source: Pointer
    offsets: Pointer
    sizes: Pointer
    window_offset: int
    local_size: int


@dataclass(eq=False)
class AlltoAllvWrite(HcclTask):
    """Each rank writes into every rank's input window, and ends once all have written."""

    arguments: WriteArguments

    def run(self, turn: Turn, server: TaskRunner, agent: Pipe) -> int:
        given, size = self.arguments, len(server.stream.members)
        signature = CollectiveSignature(self.name, {}, site(self.prepare.source))
        with server.exchange(signature, self.prepare, agent) as exchange:
            exchange.close()
        op = turn.operation(agent)
        start, ready = agent.time, _start_engine(server, agent)
        # Each die sends one half. Arrays with room for only one entry per rank are not split.
        halves = 2 if min(given.offsets.room, given.sizes.room) >= 2 * size * uint64.sizeof() else 1
        offsets, sizes = (
            op.read(array.cast(uint64), halves * size * 8)
            .typed(uint64)
            .reshape(halves, size)
            .T.tolist()
            for array in (given.offsets, given.sizes)
        )
        sizes[exchange.rank] = [given.local_size]
        for peer in range(size):
            target = server.window(peer, WindowKind.INPUT).shift(given.window_offset)
            for offset, length in zip(offsets[peer], sizes[peer], strict=False):
                _copy(op, ready, target, given.source.shift(offset), length)
                target = target.shift(length)
        with server.exchange(signature, self.prepare, agent) as exchange:
            exchange.close()
        return start
