"""Groups of ranks, and their collectives on NumPy arrays."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcclsim._comm import causality, collectives
from hcclsim._comm.exchange import CollectiveExchange
from hcclsim._comm.mailbox import Message
from hcclsim._comm.reduction import Reduction
from hcclsim._data.arrays import as_array
from hcclsim._data.dtypes import Array, Bytes
from hcclsim._data.hccl import NAME_BYTES
from hcclsim._data.usage import UsageError, describe, instance, integer
from hcclsim._device.isa.numerics.bulk import OPERATORS
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._diagnostics.wording import series
from hcclsim._job.communicator import Communicator, Traffic
from hcclsim._job.context import current
from hcclsim._job.host_call import HostCall
from hcclsim._network.fabric import Route

_WORLD_NAME = "hccl_world_group"
_NOTHING = np.empty(0, np.uint8)
_ANY_ARRAY = {"type": None, "shape": None}  # the terms of a rank that leaves them to the root


class Group:
    """A communication domain. Get one from `hcclsim.world()` or `hcclsim.new_group()`.

    Every member must make the same collective calls in the same order. Inputs are arrays or torch
    tensors, and are never changed. Results are arrays, and all members get the same bits.
    """

    __module__ = "hcclsim"

    def __init__(self, _communicator: Communicator) -> None:
        self._communicator = _communicator

    @property
    def rank(self) -> int:
        """This process's number within the group."""
        return self._communicator.rank

    @property
    def size(self) -> int:
        return self._communicator.size

    @property
    def name(self) -> str:
        """The name that a kernel's `Mc2CcTilingConfig` must be given."""
        return self._communicator.name

    def __repr__(self) -> str:
        return f"<Group {self.name!r}: rank {self.rank} of {self.size}>"

    def all_reduce(self, x: ArrayLike, op: str = "sum", out: Array | None = None) -> Array:
        """Combine `x` over the ranks with "sum", "prod", "max" or "min". `out` may be `x`."""
        x = _numeric(x)
        route = self._communicator.route("all_reduce", x.nbytes)
        reduction = _reduction(route, x, op)
        if out is not None:
            out = instance(_unless_tensor(out, is_written=True), np.ndarray, "out")
            if (out.shape, out.dtype) != (x.shape, x.dtype) or not out.flags.writeable:
                raise UsageError(f"out must be a writable {x.dtype} array of shape {x.shape}")
        result = out if out is not None and _can_receive(out, x) else np.empty_like(x)
        send = _bytes(x)
        recv = send if result is x else _bytes(result)
        self._communicator.collective(
            "all_reduce",
            _terms(x) | {"reduce op": op},
            lambda exchange: collectives.all_reduce(exchange, reduction, send, recv),
            Traffic(route),
        )
        if out is None or out is result:
            return result
        out[...] = result
        return out

    def reduce(self, x: ArrayLike, op: str = "sum", root: int = 0) -> Array | None:
        """Combine `x` over the ranks, for rank `root` alone. The others get None."""
        x, root = _numeric(x), self._member(root, "root")
        # Like an AllReduce, it is a ReduceScatter after which the slices are collected.
        route = self._communicator.route("all_reduce", x.nbytes, "reduce")
        reduction, result = _reduction(route, x, op), np.empty_like(x)
        self._communicator.collective(
            "reduce",
            _terms(x) | {"reduce op": op, "root": root},
            lambda exchange: collectives.all_reduce(exchange, reduction, _bytes(x), _bytes(result)),
            Traffic(route, is_measured=False),
        )
        return result if self.rank == root else None

    def all_gather(self, x: ArrayLike) -> Array:
        """Every rank's `x`, stacked: the shape is `(size, *x.shape)`."""
        x = _numeric(x)
        result = np.empty((self.size, *x.shape), x.dtype)
        self._communicator.collective(
            "all_gather",
            _terms(x),
            lambda exchange: collectives.all_gather(exchange, _bytes(x), self._blocks(result)),
            Traffic(self._communicator.route("all_gather", result.nbytes)),
        )
        return result

    def gather(self, x: ArrayLike, root: int = 0) -> Array | None:
        """As `all_gather`, for rank `root` alone. The others get None."""
        x, root = _numeric(x), self._member(root, "root")
        send = [_bytes(x) if peer == root else _NOTHING for peer in range(self.size)]
        data = self._communicator.collective(
            "gather",
            _terms(x) | {"root": root},
            lambda exchange: collectives.all_to_all_v(exchange, send),
            self._communicator.rooted_traffic(root, x.nbytes, is_gather=True),
        )
        return np.ndarray((self.size, *x.shape), x.dtype, data) if self.rank == root else None

    def reduce_scatter(self, x: ArrayLike, op: str = "sum") -> Array:
        """Combine `x` over the ranks, and keep this rank's share of the first axis.

        An input of shape `(size, *shape)`, as `all_gather` returns, gives `shape`.
        """
        x = self._divisible(x, "reduce_scatter")
        route = self._communicator.route("reduce_scatter", x.nbytes)
        reduction = _reduction(route, x, op)
        result = np.empty(self._share_of(x.shape), x.dtype)
        send, recv = self._blocks(x), _bytes(result)
        self._communicator.collective(
            "reduce_scatter",
            _terms(x) | {"reduce op": op},
            lambda exchange: collectives.reduce_scatter(exchange, reduction, send, recv),
            Traffic(route),
        )
        return result

    def scatter(self, x: ArrayLike | None, root: int = 0) -> Array:
        """This rank's share of rank `root`'s `x`, shaped as `reduce_scatter` shapes it.

        Other ranks pass None, or an array like it.
        """
        root = self._member(root, "root")
        array = None if x is None and self.rank != root else self._divisible(x, "scatter")
        is_sender = array is not None and self.rank == root
        send = self._blocks(array) if array is not None and is_sender else [_NOTHING] * self.size

        def transfer(exchange: CollectiveExchange) -> Array:
            data = collectives.all_to_all_v(exchange, send)
            return _rebuild(data, exchange.terms["type"], self._share_of(exchange.terms["shape"]))

        return self._communicator.collective(
            "scatter",
            (_ANY_ARRAY if array is None else _terms(array)) | {"root": root},
            transfer,
            lambda exchange: self._communicator.rooted_traffic(root, exchange.longest, False),
        )

    def all_to_all(self, x: ArrayLike) -> Array:
        """Give rank i the i-th share of the first axis. The result has the shape of `x`."""
        x = self._divisible(x, "all_to_all")
        result = np.empty_like(x)
        send, recv = self._blocks(x), self._blocks(result)
        self._communicator.collective(
            "all_to_all",
            _terms(x),
            lambda exchange: collectives.all_to_all(exchange, send, recv),
            Traffic(self._communicator.route("all_to_all", x.nbytes)),
        )
        return result

    def all_to_all_v(
        self, x: ArrayLike, send_counts: Iterable[int], recv_counts: Iterable[int] | None = None
    ) -> Array:
        """Give rank i the next `send_counts[i]` rows of `x`, and get the ranks' rows in turn.

        `recv_counts` is checked against what the other ranks send.
        """
        x, sent = _numeric(x), self._counts(send_counts, "send_counts")
        expected = [] if recv_counts is None else self._counts(recv_counts, "recv_counts")
        if not x.ndim or sum(sent) != len(x):
            raise UsageError(f"send_counts add up to {sum(sent)} rows, but the shape is {x.shape}")
        width = math.prod(x.shape[1:])
        send = [_bytes(rows) for rows in np.split(x, np.cumsum(sent[:-1], dtype=int))]
        unit = width or 1  # Ranks compare elements, and rows that have none must still be counted.

        def transfer(exchange: CollectiveExchange) -> Array:
            data = collectives.all_to_all_v(exchange, send)
            rows = sum(counts[self.rank] for counts in exchange.counts) // unit
            return np.ndarray((rows, *x.shape[1:]), x.dtype, data)

        def traffic(exchange: CollectiveExchange) -> Traffic:
            rows = np.array(exchange.counts) / unit
            return self._communicator.uneven_traffic(rows * width * x.itemsize)

        return self._communicator.collective(
            "all_to_all_v",
            {"type": _type_name(x.dtype), "shape of a row": list(x.shape[1:])},
            transfer,
            traffic,
            [rows * unit for rows in sent],
            [rows * unit for rows in expected],
        )

    def broadcast(self, x: ArrayLike | None, root: int = 0) -> Array:
        """A copy of rank `root`'s `x`. Other ranks pass None, or an array like it."""
        root = self._member(root, "root")
        array = None if x is None and self.rank != root else _numeric(x)
        send = _bytes(array) if array is not None and self.rank == root else _NOTHING

        def transfer(exchange: CollectiveExchange) -> Array:
            data = collectives.broadcast(exchange, send, root)
            return _rebuild(data, exchange.terms["type"], exchange.terms["shape"])

        return self._communicator.collective(
            "broadcast",
            (_ANY_ARRAY if array is None else _terms(array)) | {"root": root},
            transfer,
            lambda exchange: self._like_all_reduce("broadcast", exchange.longest),
        )

    def barrier(self) -> None:
        """Return once every rank has come here."""
        traffic = self._like_all_reduce("barrier", 0)
        self._communicator.collective("barrier", {}, CollectiveExchange.close, traffic)

    def send(self, x: ArrayLike, dst: int) -> None:
        """Send a copy of `x` to rank `dst`, without waiting for it to be received."""
        x, dst, communicator = _numeric(x), self._member(dst, "dst"), self._communicator
        peer, mailbox = communicator.members[dst], communicator.context.mailbox

        def work(call: HostCall) -> None:
            header = _terms(x) | {"remote": causality.to_wire(call.publish())}
            communicator.charge_transfer(call, "send", self.rank, dst, x.nbytes)
            header["time"] = call.agent.time
            mailbox.send(peer, f"{communicator.number}/pair", header, [_bytes(x).data])

        communicator.call("send", work)

    def recv(self, src: int) -> Array:
        """The next array that rank `src` has sent to this one."""
        communicator = self._communicator
        peer, mailbox = communicator.members[self._member(src, "src")], communicator.context.mailbox
        hint = f"rank {peer} must call send to rank {mailbox.rank} on the same group"

        def work(call: HostCall) -> Message:
            what = f"recv from rank {src}"
            why = Waiting(what, call.source, tuple, hint, f"recv {mailbox.rank}", [peer])
            message = mailbox.receive(peer, f"{communicator.number}/pair", why)
            call.wait_until(message.header["time"], "recv")
            call.learn(causality.from_wire(message.header["remote"]))
            return message

        header, (frame,), _ = communicator.call("recv", work)
        return _rebuild(np.frombuffer(frame, np.uint8).copy(), header["type"], header["shape"])

    def _like_all_reduce(self, op: str, nbytes: int) -> Traffic:
        return Traffic(self._communicator.route("all_reduce", nbytes or 1, op), is_measured=False)

    def _member(self, rank: int, what: str) -> int:
        return integer(rank, f"{what}, a rank within the group,", 0, self.size - 1)

    def _counts(self, counts: Iterable[int], what: str) -> list[int]:
        if not np.iterable(counts):
            raise UsageError(f"{what} must list a count for each rank, not {describe(counts)}")
        numbers = [integer(each, f"each of {what}", 0) for each in counts]
        if len(numbers) != self.size:
            raise UsageError(f"{what} has {len(numbers)} counts, but there are {self.size} ranks")
        return numbers

    def _divisible(self, x: object, op: str) -> Array:
        array = _numeric(x)
        if not array.ndim or len(array) % self.size:
            raise UsageError(
                f"{op} needs a first axis that is a multiple of the group's {self.size} ranks, "
                f"but the shape is {array.shape}"
            )
        return array

    def _share_of(self, shape: Sequence[int]) -> tuple[int, ...]:
        rows, *rest = shape
        return tuple(rest) if rest and rows == self.size else (rows // self.size, *rest)

    def _blocks(self, x: Array) -> list[Bytes]:
        return list(_bytes(x).reshape(self.size, x.nbytes // self.size))


def _reduction(route: Route, x: Array, op: str) -> Reduction:
    if not isinstance(op, str) or op not in OPERATORS:
        known = series([repr(name) for name in OPERATORS], "or")
        raise UsageError(f"op must be {known}, not {describe(op)}")
    return Reduction(route.plan, op, x.dtype)


def _unless_tensor(x: object, is_written: bool = False) -> object:
    """NumPy cannot read a torch tensor that is bfloat16, on the NPU, or part of a graph."""
    return as_array("a collective's tensor", x, is_written) if hasattr(x, "requires_grad") else x


def _numeric(x: object) -> Array:
    x = _unless_tensor(x)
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


def _rebuild(data: Bytes, type_name: str, shape: Sequence[int]) -> Array:
    if not hasattr(np, type_name):
        import ml_dtypes  # noqa: F401 - It registers its names with NumPy.
    return np.ndarray(shape, type_name, data)


def world() -> Group:
    """The group of all ranks. Without a launcher it has one."""
    return joined_group(0, _WORLD_NAME, range(current().mailbox.size))


def joined_group(number: int, name: str, members: Sequence[int]) -> Group:
    """This rank's view of the group that all of its members know by `number`."""
    context = current()
    if number not in context.groups:
        context.groups[number] = Group(Communicator(context, number, name, members))
    group: Group = context.groups[number]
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
    number = context.new_group_calls + 1
    name = f"hccl_group_{number}" if name is None else instance(name, str, "a group's name")
    if not (name.isprintable() and 0 < len(name.encode()) < NAME_BYTES):
        raise UsageError(f"a group's name must be 1 to {NAME_BYTES - 1} bytes of printable text")
    terms = {"ranks": members, "name": name}
    everyone._communicator.collective("new_group", terms, CollectiveExchange.close, None)
    context.new_group_calls = number
    return joined_group(number, name, members) if context.rank in members else None


def group_behind(value: object) -> Group | None:
    """A Group itself, or the one under a torch process group."""
    group = getattr(value, "_hcclsim_group", value)
    return group if isinstance(group, Group) else None


def as_group(value: object, what: str) -> Group:
    """Accept a Group, a torch process group, or the communicator name of either."""
    if group := group_behind(value):
        return group
    if not isinstance(value, str):
        advice = "; new_group gives None to a rank that is no member" if value is None else ""
        raise UsageError(
            f"{what} must be a Group, a torch process group or a communicator's name, not "
            f"{describe(value)}{advice}"
        )
    known: list[Group] = [world(), *current().groups.values()]
    for group in reversed(known):
        if group.name == value:
            return group
    raise UsageError(
        f"{what} is {value!r}, but this rank is in no group of that name; pass a Group, such as "
        "hcclsim.world(), or the name that get_hccl_comm_name gives"
    )
