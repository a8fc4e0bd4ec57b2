"""Groups of ranks, and their collectives on NumPy arrays."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hcclsim._comm import causality, collectives
from hcclsim._comm.exchange import CollectiveExchange, Stream
from hcclsim._comm.mailbox import Message
from hcclsim._comm.matching import CollectiveSignature
from hcclsim._comm.reduction import Reduction
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.hccl import NAME_BYTES
from hcclsim._data.usage import UsageError, describe, instance, integer
from hcclsim._device.isa.numerics.bulk import OPERATORS
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.diagnostic import site
from hcclsim._diagnostics.findings import Findings
from hcclsim._diagnostics.source import here
from hcclsim._diagnostics.wording import series
from hcclsim._engine.clock import Agent
from hcclsim._engine.timeline import Timeline, Work
from hcclsim._job.context import RankContext, current
from hcclsim._network.environment import read_settings
from hcclsim._network.fabric import Fabric, Route

T = TypeVar("T")

_WORLD_NAME = "hccl_world_group"
_site = lru_cache(maxsize=256)(site)


class Group:
    """A communication domain. Get one from `hcclsim.world()` or `hcclsim.new_group()`.

    Every member must make the same collective calls in the same order. Inputs are never
    changed, and all members get the same bits.
    """

    __module__ = "hcclsim"

    def __init__(self, _context: RankContext, _number: int, _name: str, _members: Sequence[int]):
        self._context = _context
        self._number = _number
        self._name = _name
        self._members = tuple(_members)
        self._rank = self._members.index(_context.rank)
        self._host_stream = self._stream("host")

    @property
    def rank(self) -> int:
        """This process's number within the group."""
        return self._rank

    @property
    def size(self) -> int:
        return len(self._members)

    @property
    def name(self) -> str:
        """The name that a kernel's `Mc2CcTilingConfig` must be given."""
        return self._name

    def __repr__(self) -> str:
        return f"<Group {self.name!r}: rank {self.rank} of {self.size}>"

    def all_reduce(self, x: ArrayLike, op: str = "sum", out: Array | None = None) -> Array:
        """Combine `x` over the ranks with "sum", "prod", "max" or "min". `out` may be `x`."""
        x = _numeric(x)
        route = self._fabric.host_route("all_reduce", x.nbytes)
        reduction = _reduction(route, x, op)
        if out is not None:
            instance(out, np.ndarray, "out")
            if (out.shape, out.dtype) != (x.shape, x.dtype) or not out.flags.writeable:
                raise UsageError(f"out must be a writable {x.dtype} array of shape {x.shape}")
        result = out if out is not None and _can_receive(out, x) else np.empty_like(x)
        send = _bytes(x)
        recv = send if result is x else _bytes(result)
        self._run_collective(
            "all_reduce",
            _terms(x) | {"reduce op": op},
            lambda exchange: collectives.all_reduce(exchange, reduction, send, recv),
            route,
        )
        if out is None or out is result:
            return result
        out[...] = result
        return out

    def all_gather(self, x: ArrayLike) -> Array:
        """Every rank's `x`, stacked: the shape is `(size, *x.shape)`."""
        x = _numeric(x)
        result = np.empty((self.size, *x.shape), x.dtype)
        self._run_collective(
            "all_gather",
            _terms(x),
            lambda exchange: collectives.all_gather(exchange, _bytes(x), self._blocks(result)),
            self._fabric.host_route("all_gather", result.nbytes),
        )
        return result

    def reduce_scatter(self, x: ArrayLike, op: str = "sum") -> Array:
        """Combine `x` over the ranks, and keep this rank's share of the first axis.

        An input of shape `(size, *shape)`, as `all_gather` returns, gives `shape`.
        """
        x = self._divisible(x, "reduce_scatter")
        route = self._fabric.host_route("reduce_scatter", x.nbytes)
        reduction = _reduction(route, x, op)
        stacked = x.ndim > 1 and len(x) == self.size
        shape = x.shape[1:] if stacked else (len(x) // self.size, *x.shape[1:])
        result = np.empty(shape, x.dtype)
        send, recv = self._blocks(x), _bytes(result)
        self._run_collective(
            "reduce_scatter",
            _terms(x) | {"reduce op": op},
            lambda exchange: collectives.reduce_scatter(exchange, reduction, send, recv),
            route,
        )
        return result

    def all_to_all(self, x: ArrayLike) -> Array:
        """Give rank i the i-th share of the first axis. The result has the shape of `x`."""
        x = self._divisible(x, "all_to_all")
        result = np.empty_like(x)
        send, recv = self._blocks(x), self._blocks(result)
        self._run_collective(
            "all_to_all",
            _terms(x),
            lambda exchange: collectives.all_to_all(exchange, send, recv),
            self._fabric.host_route("all_to_all", x.nbytes),
        )
        return result

    def broadcast(self, x: ArrayLike | None, root: int = 0) -> Array:
        """A copy of rank `root`'s `x`. Other ranks pass None, or an array like it."""
        root = self._member(root, "root")
        array = None if x is None and self.rank != root else _numeric(x)
        send = _bytes(array) if array is not None and self.rank == root else np.empty(0, np.uint8)

        def transfer(exchange: CollectiveExchange) -> Array:
            data = collectives.broadcast(exchange, send, root)
            return _rebuild(data, exchange.terms)

        terms = {"type": None, "shape": None} if array is None else _terms(array)
        return self._run_collective("broadcast", terms | {"root": root}, transfer)

    def barrier(self) -> None:
        """Return once every rank has come here."""
        self._run_collective("barrier", {}, CollectiveExchange.close)

    def send(self, x: ArrayLike, dst: int) -> None:
        """Send a copy of `x` to rank `dst`, without waiting for it to be received."""
        x, dst = _numeric(x), self._member(dst, "dst")
        key, mailbox, source = f"{self._number}/pair", self._context.mailbox, here()

        def work(_: Findings, timeline: Timeline, agent: Agent) -> None:
            header = _terms(x) | {"remote": causality.to_wire(self._context.windows.publish())}
            fabric = self._fabric
            engine = fabric.engine("host_engine", x.nbytes)
            parts = (
                fabric.predict_start(engine),
                fabric.predict_transfer(self.rank, dst, x.nbytes, engine),
            )
            timeline.spend(
                agent, sum(map(timeline.rest_on, parts)), Work.COMMUNICATION, "send", source
            )
            timeline.uncalibrated.add("send")
            fabric.count_bytes(timeline, self.rank, dst, x.nbytes)
            mailbox.send(self._members[dst], key, header | {"time": agent.time}, [_bytes(x).data])

        self._block("send", work)

    def recv(self, src: int) -> Array:
        """The next array that rank `src` has sent to this one."""
        peer, mailbox = self._members[self._member(src, "src")], self._context.mailbox
        hint = f"rank {peer} must call send to rank {mailbox.rank} on the same group"
        why = Waiting(f"recv from rank {src}", here(), tuple, hint, f"recv {mailbox.rank}", [peer])

        def work(_: Findings, timeline: Timeline, agent: Agent) -> Message:
            message = mailbox.receive(peer, f"{self._number}/pair", why)
            wait = max(message.header["time"] - agent.time, 0)
            timeline.spend(agent, wait, Work.WAIT, "recv", why.source)
            return message

        message = self._block("recv", work)
        self._context.windows.learn(causality.from_wire(message.header["remote"]))
        return _rebuild(np.frombuffer(message.frames[0], np.uint8).copy(), message.header)

    @cached_property
    def _fabric(self) -> Fabric:
        options = self._context.options
        return Fabric(options.chip, self._members, options.rank_table, read_settings())

    def _stream(self, kind: str, slot: int = 0) -> Stream:
        title = f"group {self.name!r}" + (" in host code" if kind == "host" else "")
        return Stream(self._context.mailbox, f"{self._number}/{kind}", title, self._members, slot)

    def _run_collective(
        self,
        op: str,
        terms: dict[str, Any],
        transfer: Callable[[CollectiveExchange], T],
        route: Route | None = None,
    ) -> T:
        """With no route, it is timed as an AllReduce of whatever a rank turns out to send."""
        source, windows, fabric = here(), self._context.windows, self._fabric
        if route and "reduce op" in terms:  # HCCL_ALGO may differ between nodes.
            terms = terms | {"algorithm": route.plan.algorithm}
        signature = CollectiveSignature(op, terms, _site(source))

        def work(findings: Findings, timeline: Timeline, agent: Agent) -> T:
            stream, remote = self._host_stream, windows.publish()
            exchange = CollectiveExchange(
                stream, signature, source, findings, agent.time, remote, zero_copy=True
            )
            result = transfer(exchange)
            windows.learn(exchange.remote)
            if wait := exchange.time - agent.time:
                timeline.spend(agent, wait, Work.WAIT, "waiting for other ranks", source)
            if op != "new_group":
                taken = route or fabric.host_route("all_reduce", exchange.longest or 1, op)
                if not route:
                    timeline.uncalibrated.add(op)
                time, name = fabric.charge(timeline, taken, self._rank), taken.plan.algorithm
                timeline.spend(agent, time, Work.COMMUNICATION, f"{op} ({name})", source)
            return result

        return self._block(op, work)

    def _block(self, op: str, work: Callable[[Findings, Timeline, Agent], T]) -> T:
        require_current(self)
        return self._context.call_from_host(f"Group.{op}", work)

    def _member(self, rank: int, what: str) -> int:
        return integer(rank, f"{what}, a rank within the group,", 0, self.size - 1)

    def _divisible(self, x: ArrayLike, op: str) -> Array:
        x = _numeric(x)
        if not x.ndim or len(x) % self.size:
            raise UsageError(
                f"{op} needs a first axis that is a multiple of the group's {self.size} ranks, "
                f"but the shape is {x.shape}"
            )
        return x

    def _blocks(self, x: Array) -> list[Bytes]:
        return list(_bytes(x).reshape(self.size, x.nbytes // self.size))


def require_current(group: Group) -> None:
    if group._context is not current():
        raise UsageError("this Group belongs to another process; call hcclsim.world() in the rank")


def _reduction(route: Route, x: Array, op: str) -> Reduction:
    if not isinstance(op, str) or op not in OPERATORS:
        known = series([repr(name) for name in OPERATORS], "or")
        raise UsageError(f"op must be {known}, not {describe(op)}")
    return Reduction(route.plan, op, x.dtype)


def _numeric(x: object) -> Array:
    try:
        array = np.asarray(x, order="C")
    except ValueError as error:
        raise UsageError(f"a collective needs a numeric array: {error}") from None
    dtype = array.dtype
    if dtype.kind not in "biufc" and dtype.type.__module__ != "ml_dtypes":
        raise UsageError(f"a collective needs a numeric array, not {describe(x)} (dtype {dtype})")
    return array if dtype.isnative else array.astype(dtype.newbyteorder())


def _can_receive(out: Array, x: Array) -> bool:
    """A collective can work in place, but not on arrays that partly overlap."""
    if out is x:
        return True
    is_apart = not np.may_share_memory(x, out)
    return out.flags.c_contiguous and (is_apart or out.ctypes.data == x.ctypes.data)


def _bytes(x: Array) -> Bytes:
    return x.reshape(-1).view(np.uint8)


def _terms(x: Array) -> dict[str, Any]:
    return {"type": _type_name(x.dtype), "shape": list(x.shape)}


@lru_cache(maxsize=64)
def _type_name(dtype: np.dtype[Any]) -> str:
    return dtype.name  # NumPy works it out in Python each time.


def _rebuild(data: Bytes, terms: dict[str, Any]) -> Array:
    if not hasattr(np, terms["type"]):
        import ml_dtypes  # noqa: F401 - It registers its names with NumPy.
    return np.ndarray(terms["shape"], terms["type"], data)


def world() -> Group:
    """The group of all ranks. Without a launcher it has one."""
    context = current()
    if not context.groups:
        context.groups.append(Group(context, 0, _WORLD_NAME, range(context.mailbox.size)))
    group: Group = context.groups[0]
    return group


def new_group(ranks: Iterable[int], name: str | None = None) -> Group | None:
    """Make a group of these world ranks, numbered in the order given.

    Every rank of the world must make the same call. Those that are not members get None.
    """
    everyone, context = world(), current()
    if not np.iterable(ranks):
        raise UsageError(f"new_group needs a list of ranks, not {describe(ranks)}")
    members = [integer(rank, "a rank of new_group", 0, everyone.size - 1) for rank in ranks]
    if not members or len(set(members)) < len(members):
        raise UsageError(f"new_group needs one or more distinct ranks, not {members}")
    number = len(context.groups)
    name = f"hccl_group_{number}" if name is None else instance(name, str, "a group's name")
    if not (name.isprintable() and 0 < len(name.encode()) < NAME_BYTES):
        raise UsageError(f"a group's name must be 1 to {NAME_BYTES - 1} bytes of printable text")
    everyone._run_collective(
        "new_group", {"ranks": members, "name": name}, CollectiveExchange.close
    )
    group = Group(context, number, name, members) if context.rank in members else None
    context.groups.append(group)
    return group
