"""The kernel's Hccl API."""

from collections.abc import Callable, Iterable, MutableSequence, Sequence
from typing import Any

from hcclsim._comm.hccl import iterate, operations, prepares
from hcclsim._comm.hccl.client import Client
from hcclsim._comm.hccl.connect import connect
from hcclsim._comm.hccl.contexts import CoreContexts
from hcclsim._comm.hccl.queue_mode import QueueClient
from hcclsim._comm.hccl.requests import Arguments
from hcclsim._comm.hccl.tiling import Blob, Slots
from hcclsim._comm.hccl.writes import WriteArguments
from hcclsim._data.hccl import (
    DEFAULT_CFG,
    HCCL_FAILED,
    HcclDataType,
    HcclReduceOp,
    HcclServerConfig,
    HcclServerType,
    ScopeType,
)
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, instance, integer, member
from hcclsim._device.machine.call import Call
from hcclsim._rules.hccl_modes import BAD_QUEUE_MODE
from hcclsim._rules.hccl_setup import BAD_HCCL_INIT, DEPRECATED_INIT, HCCL_NOT_LIVE
from hcclsim._rules.job import UNSUPPORTED
from hcclsim.asc._tensors import GlobalAddress, address_of

Address = GlobalAddress | None


def get_hccl_context(index: int = 0) -> Address:
    """GetHcclContext<index>: the context of the launch's first or second group; else None."""
    call = Call.begin("GetHcclContext")
    pointer = call.core.extension(CoreContexts).get(call, integer(index, "GetHcclContext's index"))
    return GlobalAddress(pointer) if pointer else None


def set_hccl_context(index: int, context: Address) -> None:
    """SetHcclContext<index>."""
    call = Call.begin("SetHcclContext")
    pointer = address_of(context, "SetHcclContext's context")
    call.core.extension(CoreContexts).set(call, integer(index, "SetHcclContext's index"), pointer)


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
        if isinstance(init_tiling, Struct):
            self._connect(call, context, init_tiling)
            return
        self._init = self._init or call
        call.report(
            BAD_HCCL_INIT,
            f"InitV2 needs the kernel's own copy of the tiling, not {describe(init_tiling)}",
            hint="pass the Struct that the kernel was launched with",
        )

    def init(self, context: Address, init_tiling: Struct | Address = None) -> None:
        """Init (deprecated). It pairs with `set_cc_tiling`, unless it is given no tiling."""
        call = Call.begin("Init")
        if call.core.chip._is_950 and self._server_type is HcclServerType.HCCL_SERVER_TYPE_AICPU:
            call.report(
                DEPRECATED_INIT,
                "on the 950, Init does nothing with the AI CPU server; here it works all the same",
                hint="use init_v2 and set_cc_tiling_v2",
            )
        self._connect(call, context, _blob(init_tiling, "Init's tiling"))

    def _connect(self, call: Call, context: Address, tiling: Blob | None) -> None:
        pointer = address_of(context, f"{call.name}'s context")
        if self._init:
            call.report(
                BAD_HCCL_INIT,
                f"{call.name} is called on an object that has been initialised before",
                hint="initialise an object once; after Finalize, make a new one",
                also=[(self._init.source, "first initialised here")],
            )
            return
        self._init = call
        self._client = connect(call, self._server_type, self._config, pointer, Slots(call, tiling))

    def set_cc_tiling_v2(self, offset: int) -> int:
        """SetCcTilingV2: select the Mc2CcTiling at `offset` for later Prepares of its op type."""
        offset = integer(offset, "SetCcTilingV2's offset")
        return self._select("SetCcTilingV2", Slots.select_offset, offset)

    def set_cc_tiling(self, cc_op_tiling_data: Struct | Address) -> int:
        """SetCcTiling (deprecated): as V2, given the Mc2CcTiling member or its GM address."""
        entry = _blob(cc_op_tiling_data, "SetCcTiling's tiling")
        return self._select("SetCcTiling", Slots.select_address, entry)

    def _select(self, name: str, select: Callable[[Slots, Call, Any], int], entry: object) -> int:
        call, client = self._begin(name)
        if not client:
            return HCCL_FAILED
        result = select(client.slots, call, entry)
        iterate.check_step_change(client, call)
        return result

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

    def all_to_all_v_write(
        self,
        usr_in: Address,
        send_offsets: Address,
        send_sizes: Address,
        remote_win_offset: int,
        local_data_size: int,
        *,
        commit: bool = False,
    ) -> int:
        """AlltoAllvWrite<commit> (CCU): write into each rank's input window. Units are bytes.

        The two arrays are uint64 in GM, with entries j and ranks + j for rank j's two halves.
        """
        call, client = self._begin("AlltoAllvWrite")
        source, offsets, sizes = (
            address_of(each, "an address of AlltoAllvWrite")
            for each in (usr_in, send_offsets, send_sizes)
        )
        at = integer(remote_win_offset, "AlltoAllvWrite's remote_win_offset", 0)
        own = integer(local_data_size, "AlltoAllvWrite's local_data_size", 0)
        given = source and offsets and sizes and WriteArguments(source, offsets, sizes, at, own)
        return prepares.all_to_all_v_write(client, call, given, commit) if client else HCCL_FAILED

    def batch_write(
        self, batch_write_info: Address, item_num: int, queue_id: int = 0, *, commit: bool = False
    ) -> int:
        """BatchWrite: one-sided copies, described by records in GM. It is always committed."""
        call, client = self._begin("BatchWrite")
        records = address_of(batch_write_info, "BatchWrite's records")
        items, queue = integer(item_num, "BatchWrite's item_num"), integer(queue_id, "a queue id")
        return prepares.batch_write(client, call, records, items, queue) if client else HCCL_FAILED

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

    def iterate(
        self,
        handle_id: int,
        seq_slices: MutableSequence[int],
        seq_slice_len: int | None = None,
        *,
        sync: bool = True,
    ) -> int:
        """Iterate<sync>: fill `seq_slices` with a fine-grained AlltoAllV's next ranks, or give 0.

        With `sync`, they are the ranks whose blocks have arrived; without, those to produce for.
        """
        call, client = self._begin("Iterate")
        if not hasattr(seq_slices, "__setitem__") or not hasattr(seq_slices, "__len__"):
            raise UsageError(f"Iterate fills a list, not {describe(seq_slices)}")
        length = len(seq_slices) if seq_slice_len is None else integer(seq_slice_len, "a length")
        handle = integer(handle_id, "Iterate's handle")
        return iterate.iterate(client, call, handle, seq_slices, length, sync) if client else -1

    def inter_hccl_group_sync(self, src_group_id: int, src_handle_id: int) -> None:
        """InterHcclGroupSync: later tasks wait for that handle of the other context."""
        call, client = self._begin("InterHcclGroupSync")
        if client:
            client.group_sync(
                call, integer(src_group_id, "a group id"), integer(src_handle_id, "a handle")
            )

    def queue_barrier(self, queue_id: int, *, scope: ScopeType = ScopeType.ALL) -> None:
        """QueueBarrier<scope>: hold this core's queue until every queue has reached its barrier."""
        call, client = self._begin("QueueBarrier")
        call.require_chip(lambda chip: chip.name == "A3")
        if member(scope, ScopeType, "QueueBarrier's scope") is not ScopeType.ALL:
            call.report(UNSUPPORTED, "QueueBarrier only supports ScopeType.ALL")
        if isinstance(client, QueueClient):
            client.queue_barrier(call, integer(queue_id, "a queue id"))
        elif client:
            hint = "call set_queue_num and set_comm_block_num on the host"
            call.report(BAD_QUEUE_MODE, "QueueBarrier needs a tiling with queues", hint)

    def finalize(self, *, sync: bool = True) -> None:
        """Finalize<sync>: on the worker, wait for every turn and stop the server."""
        call, client = self._begin("Finalize")
        if client:
            client.finalize(call, sync)

    def get_windows_in_addr(self, rank_id: int) -> Address:
        """GetWindowsInAddr: that rank's input window, as a uint8 address that cores use like GM."""
        return self._window("GetWindowsInAddr", rank_id, is_output=False)

    def get_windows_out_addr(self, rank_id: int) -> Address:
        """GetWindowsOutAddr: that rank's output window."""
        return self._window("GetWindowsOutAddr", rank_id, is_output=True)

    def _window(self, name: str, rank_id: int, is_output: bool) -> Address:
        call, client = self._begin(name, communicates=False)
        pointer = client and client.window(call, integer(rank_id, f"{name}'s rank"), is_output)
        return GlobalAddress(pointer) if pointer else None

    def get_queue_num(self) -> int:
        """GetQueueNum: the queues that each core has."""
        call, client = self._begin("GetQueueNum", communicates=False)
        call.require_chip(lambda chip: chip.name == "A3")
        return int(client.slots.header.queue_num) if client else 0

    def get_rank_id(self) -> int:
        """GetRankId: this rank's number in the group."""
        client = self._begin("GetRankId", communicates=False)[1]
        return client.rank if client else 0

    def get_rank_dim(self) -> int:
        """GetRankDim: the size of the group."""
        client = self._begin("GetRankDim", communicates=False)[1]
        return client.size if client else 0

    def _begin(self, name: str, communicates: bool = True) -> tuple[Call, Client | None]:
        """Start a call. The returned client is None if the call must fail."""
        call, client = Call.begin(name), self._client
        if not self._init:
            call.report(
                HCCL_NOT_LIVE,
                f"{name} is called before InitV2",
                hint="call hccl.init_v2(asc.get_hccl_context(0), tiling) first",
            )
        elif self._init.core is not call.core:
            raise UsageError("each core needs its own Hccl object; make it inside the kernel")
        elif client and client.finalized and communicates:
            call.report(
                HCCL_NOT_LIVE,
                f"{name} is called after Finalize",
                hint="finalize once, after the object's last use",
                also=[(client.finalized.source, "finalized here")],
            )
            return call, None
        return call, client

    def _prepare(
        self,
        operation: operations.Collective,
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
        return prepares.exchange(client, call, arguments, commit) if client else HCCL_FAILED


def _blob(tiling: Struct | Address, what: str) -> Blob | None:
    return tiling if isinstance(tiling, Struct) else address_of(tiling, what)


def _code(value: object, kind: type[HcclDataType | HcclReduceOp], what: str) -> int:
    """A plain number passes unchecked, as in C, so that the client can refuse it."""
    return value if type(value) is int else member(value, kind, what)


def _counts(values: Iterable[int] | None) -> list[int] | None:
    if values is None:
        return None
    if not isinstance(values, Sequence) and not getattr(values, "ndim", 0):
        raise UsageError(
            f"AlltoAllV's counts must be core-local arrays, such as lists or arrays in the "
            f"tiling, not {describe(values)}"
        )
    return [integer(value, "an entry of AlltoAllV's arrays") for value in values]
