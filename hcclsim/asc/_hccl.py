"""The kernel's Hccl API."""

from collections.abc import Iterable, Sequence
from typing import Any

from hcclsim._comm.hccl import operations
from hcclsim._comm.hccl.client import Client, connect
from hcclsim._comm.hccl.contexts import CoreContexts
from hcclsim._comm.hccl.requests import Arguments
from hcclsim._data.hccl import (
    DEFAULT_CFG,
    HCCL_FAILED,
    HcclDataType,
    HcclReduceOp,
    HcclServerConfig,
    HcclServerType,
)
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, instance, integer, member
from hcclsim._device.call import Call
from hcclsim._rules import hccl as rules
from hcclsim._rules.job import UNSUPPORTED
from hcclsim.asc._tensors import GlobalAddress, address_of

Address = GlobalAddress | None


def get_hccl_context(index: int = 0) -> Address:
    """GetHcclContext<index>: the context of the launch's first or second group; else None."""
    call = Call.begin("GetHcclContext")
    pointer = call.core.unit(CoreContexts).get(call, integer(index, "GetHcclContext's index"))
    return GlobalAddress(pointer) if pointer else None


def set_hccl_context(index: int, context: Address) -> None:
    """SetHcclContext<index>."""
    call = Call.begin("SetHcclContext")
    pointer = address_of(context, "SetHcclContext's context")
    call.core.unit(CoreContexts).set(call, integer(index, "SetHcclContext's index"), pointer)


class Hccl:
    """Hccl<serverType, config>: one core's client of a group's server.

    A Prepare (`all_reduce` and its kin) describes `repeat` turns and returns a handle, or -1.
    Each `commit` releases one turn, `commit=True` releases them all, and each `wait` consumes
    one. Counts and strides are in elements, and both buffers advance by the count per turn.
    """

    def __init__(
        self,
        server_type: HcclServerType = HcclServerType.HCCL_SERVER_TYPE_AICPU,
        config: HcclServerConfig = DEFAULT_CFG,
    ) -> None:
        self._server_type = member(server_type, HcclServerType, "Hccl's server_type")
        self._config = instance(config, HcclServerConfig, "Hccl's config")
        self._client: Client | None = None
        self._init: Call | None = None

    def init_v2(self, context: Address, init_tiling: Struct | None) -> None:
        """InitV2. `init_tiling` is the kernel's tiling struct, which starts with Mc2InitTiling."""
        call = Call.begin("InitV2")
        if self._server_type is HcclServerType.HCCL_SERVER_TYPE_CCU:
            call.report(UNSUPPORTED, "hcclsim does not model the CCU server", "use the AI CPU's")
        pointer = address_of(context, "InitV2's context")
        if self._init:
            call.report(
                rules.BAD_HCCL_INIT,
                "InitV2 is called on an object that has been initialised before",
                hint="initialise an object once; after Finalize, make a new one",
                also=[(self._init.source, "first initialised here")],
            )
            return
        self._init = call
        if isinstance(init_tiling, Struct):
            self._client = connect(call, self._config, pointer, init_tiling)
        else:
            call.report(
                rules.BAD_HCCL_INIT,
                f"InitV2 needs the kernel's own copy of the tiling, not {describe(init_tiling)}",
                hint="pass the Struct that the kernel was launched with",
            )

    def set_cc_tiling_v2(self, offset: int) -> int:
        """SetCcTilingV2: select the Mc2CcTiling at `offset` for later Prepares of its op type."""
        call, client = self._begin("SetCcTilingV2")
        offset = integer(offset, "SetCcTilingV2's offset")
        return client.slots.select(call, offset) if client else HCCL_FAILED

    def all_reduce(
        self,
        send_buf: Address,
        recv_buf: Address,
        count: int,
        data_type: HcclDataType,
        op: HcclReduceOp,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """AllReduce<commit>. The two buffers may be the same."""
        buffers = send_buf, recv_buf
        return self._prepare(
            operations.ALL_REDUCE, buffers, data_type, repeat, commit, count, op=op
        )

    def all_gather(
        self,
        send_buf: Address,
        recv_buf: Address,
        send_count: int,
        data_type: HcclDataType,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """AllGather<commit>. Rank q's block starts at `q * stride_count`; 0 packs them."""
        buffers, sizes = (send_buf, recv_buf), (send_count, stride_count)
        return self._prepare(operations.ALL_GATHER, buffers, data_type, repeat, commit, *sizes)

    def reduce_scatter(
        self,
        send_buf: Address,
        recv_buf: Address,
        recv_count: int,
        data_type: HcclDataType,
        op: HcclReduceOp,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """ReduceScatter<commit>. Rank r's block starts at `r * stride_count`; 0 packs them."""
        buffers, sizes = (send_buf, recv_buf), (recv_count, stride_count)
        operation = operations.REDUCE_SCATTER
        return self._prepare(operation, buffers, data_type, repeat, commit, *sizes, op=op)

    def all_to_all(
        self,
        send_buf: Address,
        recv_buf: Address,
        data_count: int,
        data_type: HcclDataType,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """AlltoAll<commit>. Blocks are `stride_count` apart in both buffers; 0 packs them."""
        buffers, sizes = (send_buf, recv_buf), (data_count, stride_count)
        return self._prepare(operations.ALL_TO_ALL, buffers, data_type, repeat, commit, *sizes)

    def all_to_all_v(
        self,
        send_buf: Address,
        send_counts: Sequence[int] | None,
        sdispls: Sequence[int] | None,
        send_type: HcclDataType,
        recv_buf: Address,
        recv_counts: Sequence[int] | None,
        rdispls: Sequence[int] | None,
        recv_type: HcclDataType,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """AlltoAllV<commit>. The four arrays have an entry for each rank, and are copied now."""
        return self._prepare(
            operations.ALL_TO_ALL_V,
            (send_buf, recv_buf),
            send_type,
            repeat,
            commit,
            recv_type=_code(recv_type, HcclDataType, "AlltoAllV's recv_type"),
            vectors=[_counts(each) for each in (send_counts, sdispls, recv_counts, rdispls)],
        )

    def commit(self, handle_id: int) -> None:
        """Commit: release the handle's next turn. It waits for no pipe and no other core."""
        call, client = self._begin("Commit")
        if client:
            client.commit(call, integer(handle_id, "Commit's handle"))

    def wait(self, handle_id: int) -> int:
        """Wait: block until the handle's next turn has finished. Returns 0, or -1 at once."""
        call, client = self._begin("Wait")
        return client.wait(call, integer(handle_id, "Wait's handle")) if client else HCCL_FAILED

    def query(self, handle_id: int) -> int:
        """Query: the number of the handle's turns that have finished, or -1."""
        call, client = self._begin("Query")
        return client.query(call, integer(handle_id, "Query's handle")) if client else HCCL_FAILED

    def finalize(self) -> None:
        """Finalize: on the worker, wait for every turn and stop the server."""
        call, client = self._begin("Finalize")
        if client:
            client.finalize(call)

    def get_rank_id(self) -> int:
        """GetRankId: this rank's number in the group."""
        client = self._begin("GetRankId", communicates=False)[1]
        return client.rank if client else 0

    def get_rank_dim(self) -> int:
        """GetRankDim: the size of the group."""
        client = self._begin("GetRankDim", communicates=False)[1]
        return client.size if client else 0

    def _begin(self, name: str, communicates: bool = True) -> tuple[Call, Client | None]:
        """The client is None if the call must fail."""
        call, client = Call.begin(name), self._client
        if not self._init:
            call.report(
                rules.HCCL_NOT_LIVE,
                f"{name} is called before InitV2",
                hint="call hccl.init_v2(asc.get_hccl_context(0), tiling) first",
            )
        elif self._init.core is not call.core:
            raise UsageError("each core needs its own Hccl object; make it inside the kernel")
        elif client and client.finalized and communicates:
            call.report(
                rules.HCCL_NOT_LIVE,
                f"{name} is called after Finalize",
                hint="finalize once, after the object's last use",
                also=[(client.finalized.source, "finalized here")],
            )
            return call, None
        return call, client

    def _prepare(
        self,
        operation: operations.Operation,
        buffers: tuple[Address, Address],
        data_type: HcclDataType,
        repeat: int,
        commit: bool,
        count: int = 0,
        stride: int = 0,
        op: HcclReduceOp | None = None,
        **extras: Any,
    ) -> int:
        name = operation.name
        call, client = self._begin(name)
        arguments = Arguments(
            operation,
            address_of(buffers[0], f"{name}'s send_buf"),
            address_of(buffers[1], f"{name}'s recv_buf"),
            _code(data_type, HcclDataType, f"{name}'s data_type"),
            integer(repeat, f"{name}'s repeat"),
            integer(count, f"{name}'s count"),
            integer(stride, f"{name}'s stride_count"),
            _code(op, HcclReduceOp, f"{name}'s op") if operation.reduces else None,
            **extras,
        )
        return client.prepare(call, arguments, commit) if client else HCCL_FAILED


def _code(value: object, kind: type[HcclDataType | HcclReduceOp], what: str) -> int:
    """A plain number passes unchecked, as in C, so that the client can refuse it."""
    return value if type(value) is int else member(value, kind, what)


def _counts(values: Iterable[int] | None) -> list[int] | None:
    if values is None:
        return None
    if not isinstance(values, Sequence) and not hasattr(values, "tolist"):
        raise UsageError(
            f"AlltoAllV's counts must be core-local arrays, such as lists or arrays in the "
            f"tiling, not {describe(values)}"
        )
    return [integer(value, "an entry of AlltoAllV's arrays") for value in values]
