"""What lies under a `Group`: its ranks, its streams and its links, and the time of its calls."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hcclsim._comm.exchange import CollectiveExchange, Stream
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import site
from hcclsim._job.async_calls import running_call, wait_for_all
from hcclsim._job.context import RankContext, current
from hcclsim._job.host_call import HostCall
from hcclsim._network.environment import read_settings
from hcclsim._network.fabric import Fabric, Route, kernel_algorithms
from hcclsim._network.schedules import Pattern
from hcclsim._network.traffic import Amounts, busiest_rank_bytes

T = TypeVar("T")

cached_site = lru_cache(maxsize=256)(site)


class Carrier(Enum):
    """Who moves the data on hardware."""

    HOST_LIBRARY = auto()  # HCCL, called by host code
    KERNEL = auto()  # The Hccl server, for one of the vendor's fused operators.
    CPU = auto()  # Gloo, whose time is not predicted.


class FusedCall(NamedTuple):
    """An operator as whose parts some collectives are matched and shown."""

    name: str
    terms: dict[str, Any]  # its arguments that must be equal on all ranks


class Traffic(NamedTuple):
    """What a collective puts on the links."""

    route: Route
    blocks: Amounts | None = None  # The bytes from each rank to each, if they are uneven.
    is_measured: bool = True  # The profiles were fitted to collectives of this kind.


class Communicator:
    def __init__(
        self,
        context: RankContext,
        number: int,
        name: str,
        members: Sequence[int],
        carrier: Carrier = Carrier.HOST_LIBRARY,
        fused: FusedCall | None = None,
    ) -> None:
        self.context = context
        self.number = number  # It is the same on all members, and tells their groups apart.
        self.name = name
        self.members = tuple(members)
        self.rank = self.members.index(context.rank)
        self.size = len(self.members)
        self.carrier = carrier
        self.queue = name  # of its asynchronous collectives
        self._fused = fused
        self._host_stream = self.stream("host")

    def carried_by(self, carrier: Carrier, fused: FusedCall | None = None) -> "Communicator":
        """The same group, with the same sequence of collectives."""
        return Communicator(self.context, self.number, self.name, self.members, carrier, fused)

    @cached_property
    def fabric(self) -> Fabric:
        options = self.context.options
        return Fabric(options.chip, self.members, options.rank_table, read_settings())

    def stream(self, kind: str, slot: int = 0) -> Stream:
        title = f"group {self.name!r}" + (" in host code" if kind == "host" else "")
        return Stream(self.context.mailbox, f"{self.number}/{kind}", title, self.members, slot)

    def route(self, pattern: Pattern, nbytes: int, operation: str = "") -> Route:
        if self.carrier is Carrier.KERNEL:
            algorithm = kernel_algorithms(self.fabric.chip, pattern)[0]
            return self.fabric.kernel_route(pattern, algorithm, nbytes)
        return self.fabric.host_route(pattern, nbytes, operation)

    def uneven_traffic(self, blocks: Amounts, is_measured: bool = True) -> Traffic:
        """Rank i sends `blocks[i, j]` bytes to rank j."""
        most = int(busiest_rank_bytes(blocks))
        return Traffic(self.route("all_to_all", most or 1), blocks, is_measured)

    def rooted_traffic(self, root: int, nbytes: int, is_gather: bool) -> Traffic:
        blocks = np.zeros((self.size, self.size))
        blocks[root] = nbytes
        return self.uneven_traffic(blocks.T if is_gather else blocks, is_measured=False)

    def require_current(self) -> None:
        if self.context is not current():
            raise UsageError(
                "this Group belongs to another process; call hcclsim.world() in the rank"
            )

    def call(self, op: str, work: Callable[[HostCall], T]) -> T:
        """Run `work`, which may wait for other ranks."""
        if started := running_call():
            return work(started)
        self.require_current()
        return self.context.call_from_host(f"Group.{op}", work)

    def collective(
        self,
        op: str,
        terms: dict[str, Any],
        transfer: Callable[[CollectiveExchange], T],
        traffic: Traffic | Callable[[CollectiveExchange], Traffic] | None,
        send_counts: Sequence[int] = (),
        recv_counts: Sequence[int] = (),
    ) -> T:
        """`traffic` is a function if only other ranks can tell, and None for no time at all."""
        if isinstance(traffic, Traffic) and "reduce op" in terms:
            # HCCL_ALGO may differ between nodes.
            terms = terms | {"algorithm": traffic.route.plan.algorithm}
        shown = op
        if self._fused:
            shown, terms = f"{self._fused.name}'s {op}", self._fused.terms | terms

        def work(call: HostCall) -> T:
            at = cached_site(call.source)
            exchange = CollectiveExchange(
                self._host_stream,
                CollectiveSignature(shown, terms, at, None, send_counts, recv_counts),
                call.source,
                call.findings,
                call.agent.time,
                call.publish(),
                zero_copy=True,
                # Any rank may make a Gloo call on a second thread, beside its other calls.
                is_async=call.is_async or self.carrier is Carrier.CPU,
            )
            result = transfer(exchange)
            call.learn(exchange.remote)
            call.wait_until(exchange.time, "waiting for other ranks")
            if traffic and self.carrier is not Carrier.CPU:
                self._charge(call, shown, traffic(exchange) if callable(traffic) else traffic)
            return result

        if self.context.unwaited and not running_call():
            wait_for_all(self.context, self.queue)
        return self.call(op, work)

    def _charge(self, call: HostCall, op: str, traffic: Traffic) -> None:
        if not traffic.is_measured:
            call.timeline.uncalibrated.add(op)
        time = self.fabric.charge(call.timeline, traffic.route, self.rank, traffic.blocks)
        call.communicate(time, f"{op} ({traffic.route.plan.algorithm})")

    def charge_transfer(self, call: HostCall, op: str, src: int, dst: int, nbytes: int) -> None:
        """Spend the time in which one rank sends to another."""
        if self.carrier is Carrier.CPU:
            return
        fabric, timeline = self.fabric, call.timeline
        engine = fabric.engine("host_engine", nbytes)
        parts = fabric.predict_start(engine), fabric.predict_transfer(src, dst, nbytes, engine)
        call.communicate(sum(map(timeline.rest_on, parts)), op)
        timeline.uncalibrated.add("send")
        if op == "send":
            fabric.count_bytes(timeline, src, dst, nbytes)
