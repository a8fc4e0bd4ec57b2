"""The kernel's Hccl API."""

from collections.abc import Callable, Iterable, MutableSequence, Sequence
from dataclasses import replace
from typing import Annotated, Any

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
from hcclsim._device.isa import tensors
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.kinds import Count, kind_of
from hcclsim._device.isa.table.rows import ascendc, method
from hcclsim._device.isa.tensors import AddressResult, GlobalAddress, address_of
from hcclsim._device.machine.call import Call
from hcclsim._rules.hccl_modes import BAD_QUEUE_MODE
from hcclsim._rules.hccl_setup import BAD_HCCL_INIT, DEPRECATED_INIT, HCCL_NOT_LIVE
from hcclsim._rules.job import UNSUPPORTED

Address = GlobalAddress | None
# A plain number passes unchecked, as in C, so that the client can refuse it.
_DataType = Annotated[HcclDataType, replace(kind_of(HcclDataType), trusted=(HcclDataType, int))]
_ReduceOp = Annotated[HcclReduceOp, replace(kind_of(HcclReduceOp), trusted=(HcclReduceOp, int))]


@ascendc("GetHcclContext", cpp=Cpp("uint32_t index"))
def get_hccl_context(call: Call, index: int = 0) -> AddressResult:
    """The context of the launch's first or second group, or else None."""
    pointer = call.core.extension(CoreContexts).get(call, index)
    return GlobalAddress(pointer) if pointer else None


@ascendc("SetHcclContext", cpp=Cpp("uint32_t index"))
def set_hccl_context(call: Call, index: int, context: tensors.Address) -> None:
    """Replace what GetHcclContext gives on this core."""
    call.core.extension(CoreContexts).set(call, index, context)


class Hccl:
    """Hccl<serverType, config>: one core's client of a group's server.

    A Prepare (such as `all_reduce`) describes `repeat` turns and returns a handle, or -1.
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

    @method("Hccl::InitV2")
    def init_v2(self, call: Call, context: Address, init_tiling: Struct | None) -> None:
        """Connect to the server. `init_tiling` is the struct that starts with Mc2InitTiling."""
        if isinstance(init_tiling, Struct):
            self._connect(call, context, init_tiling)
            return
        self._init = self._init or call
        call.report(
            BAD_HCCL_INIT,
            f"InitV2 needs the kernel's own copy of the tiling, not {describe(init_tiling)}",
            hint="pass the Struct that the kernel was launched with",
        )

    @method("Hccl::Init")
    def init(self, call: Call, context: Address, init_tiling: Struct | Address = None) -> None:
        """Deprecated. It pairs with `set_cc_tiling`, unless it is given no tiling."""
        if call.core.chip._has.ccu and self._server_type is HcclServerType.HCCL_SERVER_TYPE_AICPU:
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

    @method("Hccl::SetCcTilingV2")
    def set_cc_tiling_v2(self, call: Call, offset: int) -> int:
        """Select the Mc2CcTiling at `offset` for later Prepares of its op type."""
        return self._select(call, Slots.select_offset, offset)

    @method("Hccl::SetCcTiling")
    def set_cc_tiling(self, call: Call, cc_op_tiling_data: Struct | Address) -> int:
        """Deprecated. It is as V2, given the Mc2CcTiling member or its GM address."""
        entry = _blob(cc_op_tiling_data, "SetCcTiling's tiling")
        return self._select(call, Slots.select_address, entry)

    def _select(self, call: Call, select: Callable[[Slots, Call, Any], int], entry: object) -> int:
        client = self._live_client(call)
        if not client:
            return HCCL_FAILED
        result = select(client.slots, call, entry)
        iterate.check_step_change(client, call)
        return result

    @method("Hccl::AllReduce")
    def all_reduce(
        self,
        call: Call,
        send_buf: Address,
        recv_buf: Address,
        count: int,
        data_type: _DataType,
        op: _ReduceOp,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """Prepare an AllReduce of `count` elements. The two buffers may be the same."""
        buffers = send_buf, recv_buf
        return self._prepare(
            call, operations.ALL_REDUCE, buffers, data_type, repeat, commit, count, op=op
        )

    @method("Hccl::AllGather")
    def all_gather(
        self,
        call: Call,
        send_buf: Address,
        recv_buf: Address,
        send_count: int,
        data_type: _DataType,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """Prepare an AllGather. Rank r's block goes to `r * stride_count`; 0 packs the blocks."""
        buffers, sizes = (send_buf, recv_buf), (send_count, stride_count)
        return self._prepare(
            call, operations.ALL_GATHER, buffers, data_type, repeat, commit, *sizes
        )

    @method("Hccl::ReduceScatter")
    def reduce_scatter(
        self,
        call: Call,
        send_buf: Address,
        recv_buf: Address,
        recv_count: int,
        data_type: _DataType,
        op: _ReduceOp,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """Prepare a ReduceScatter. Rank r's block is at `r * stride_count`; 0 packs the blocks."""
        buffers, sizes = (send_buf, recv_buf), (recv_count, stride_count)
        operation = operations.REDUCE_SCATTER
        return self._prepare(call, operation, buffers, data_type, repeat, commit, *sizes, op=op)

    @method("Hccl::AlltoAll")
    def all_to_all(
        self,
        call: Call,
        send_buf: Address,
        recv_buf: Address,
        data_count: int,
        data_type: _DataType,
        stride_count: int = 0,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """Prepare an AlltoAll. Blocks are `stride_count` apart in both buffers; 0 packs them."""
        buffers, sizes = (send_buf, recv_buf), (data_count, stride_count)
        return self._prepare(
            call, operations.ALL_TO_ALL, buffers, data_type, repeat, commit, *sizes
        )

    @method("Hccl::AlltoAllV")
    def all_to_all_v(
        self,
        call: Call,
        send_buf: Address,
        send_counts: Sequence[int] | None,
        sdispls: Sequence[int] | None,
        send_type: _DataType,
        recv_buf: Address,
        recv_counts: Sequence[int] | None,
        rdispls: Sequence[int] | None,
        recv_type: _DataType,
        repeat: int = 1,
        *,
        commit: bool = False,
    ) -> int:
        """Prepare an AlltoAllV. The four arrays have an entry for each rank, and are copied now."""
        return self._prepare(
            call,
            operations.ALL_TO_ALL_V,
            (send_buf, recv_buf),
            send_type,
            repeat,
            commit,
            recv_type=recv_type,
            vectors=[_counts(each) for each in (send_counts, sdispls, recv_counts, rdispls)],
        )

    @method("Hccl::AlltoAllvWrite")
    def all_to_all_v_write(
        self,
        call: Call,
        usr_in: Address,
        send_offsets: Address,
        send_sizes: Address,
        remote_win_offset: Count,
        local_data_size: Count,
        *,
        commit: bool = False,
    ) -> int:
        """On the CCU, write into each rank's input window. Units are bytes.

        The two arrays are uint64 in GM, with entries j and ranks + j for rank j's two halves.
        """
        client = self._live_client(call)
        source, offsets, sizes = (
            address_of(each, "an address of AlltoAllvWrite")
            for each in (usr_in, send_offsets, send_sizes)
        )
        given = None  # The client reports a null address.
        if source and offsets and sizes:
            given = WriteArguments(source, offsets, sizes, remote_win_offset, local_data_size)
        return prepares.all_to_all_v_write(client, call, given, commit) if client else HCCL_FAILED

    @method("Hccl::BatchWrite")
    def batch_write(
        self,
        call: Call,
        batch_write_info: Address,
        item_num: int,
        queue_id: int = 0,
        *,
        commit: bool = False,
    ) -> int:
        """One-sided copies, described by records in GM. It is always committed."""
        client = self._live_client(call)
        records = address_of(batch_write_info, "BatchWrite's records")
        if not client:
            return HCCL_FAILED
        return prepares.batch_write(client, call, records, item_num, queue_id)

    @method("Hccl::Commit")
    def commit(self, call: Call, handle_id: int) -> None:
        """Release the handle's next turn. It waits for no pipe and no other core."""
        client = self._live_client(call)
        if client:
            client.commit(call, handle_id)

    @method("Hccl::Wait")
    def wait(self, call: Call, handle_id: int) -> int:
        """Block until the handle's next turn has finished. Returns 0, or -1 at once."""
        client = self._live_client(call)
        return client.wait(call, handle_id) if client else HCCL_FAILED

    @method("Hccl::Query")
    def query(self, call: Call, handle_id: int) -> int:
        """The number of the handle's turns that have finished, or -1."""
        client = self._live_client(call)
        return client.query(call, handle_id) if client else HCCL_FAILED

    @method("Hccl::Iterate")
    def iterate(
        self,
        call: Call,
        handle_id: int,
        seq_slices: MutableSequence[int],
        seq_slice_len: int | None = None,
        *,
        sync: bool = True,
    ) -> int:
        """Fill `seq_slices` with a fine-grained AlltoAllV's next ranks, or give 0.

        With `sync`, they are the ranks whose blocks have arrived; without, those to produce for.
        """
        client = self._live_client(call)
        if not hasattr(seq_slices, "__setitem__") or not hasattr(seq_slices, "__len__"):
            raise UsageError(f"Iterate fills a list, not {describe(seq_slices)}")
        length = len(seq_slices) if seq_slice_len is None else seq_slice_len
        if not client:
            return HCCL_FAILED
        return iterate.iterate(client, call, handle_id, seq_slices, length, sync)

    @method("Hccl::InterHcclGroupSync")
    def inter_hccl_group_sync(self, call: Call, src_group_id: int, src_handle_id: int) -> None:
        """Later tasks wait for that handle of the other context."""
        client = self._live_client(call)
        if client:
            client.group_sync(call, src_group_id, src_handle_id)

    @method("Hccl::QueueBarrier")
    def queue_barrier(self, call: Call, queue_id: int, *, scope: ScopeType = ScopeType.ALL) -> None:
        """Hold this core's queue until every queue has reached its barrier."""
        client = self._live_client(call)
        call.require_chip(lambda chip: chip._has.hccl_queues)
        if scope is not ScopeType.ALL:
            call.report(UNSUPPORTED, "QueueBarrier only supports ScopeType.ALL")
        if isinstance(client, QueueClient):
            client.queue_barrier(call, queue_id)
        elif client:
            hint = "call set_queue_num and set_comm_block_num on the host"
            call.report(BAD_QUEUE_MODE, "QueueBarrier needs a tiling with queues", hint)

    @method("Hccl::Finalize")
    def finalize(self, call: Call, *, sync: bool = True) -> None:
        """On the worker, wait for every turn and stop the server."""
        client = self._live_client(call)
        if client:
            client.finalize(call, sync)

    @method("Hccl::GetWindowsInAddr")
    def get_windows_in_addr(self, call: Call, rank_id: int) -> Address:
        """The input window of rank `rank_id`, as a uint8 address that cores use like GM."""
        return self._window(call, rank_id, is_output=False)

    @method("Hccl::GetWindowsOutAddr")
    def get_windows_out_addr(self, call: Call, rank_id: int) -> Address:
        """The output window of rank `rank_id`."""
        return self._window(call, rank_id, is_output=True)

    def _window(self, call: Call, rank_id: int, is_output: bool) -> Address:
        client = self._live_client(call, communicates=False)
        pointer = client and client.window(call, rank_id, is_output)
        return GlobalAddress(pointer) if pointer else None

    @method("Hccl::GetQueueNum")
    def get_queue_num(self, call: Call) -> int:
        """The queues that each core has."""
        client = self._live_client(call, communicates=False)
        call.require_chip(lambda chip: chip._has.hccl_queues)
        return int(client.slots.header.queue_num) if client else 0

    @method("Hccl::GetRankId")
    def get_rank_id(self, call: Call) -> int:
        """This rank's number in the group."""
        client = self._live_client(call, communicates=False)
        return client.rank if client else 0

    @method("Hccl::GetRankDim")
    def get_rank_dim(self, call: Call) -> int:
        """The size of the group."""
        client = self._live_client(call, communicates=False)
        return client.size if client else 0

    def _live_client(self, call: Call, communicates: bool = True) -> Client | None:
        """This object's client, or None if the call must fail, which has been reported."""
        name, client = call.name, self._client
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
            return None
        return client

    def _prepare(
        self,
        call: Call,
        operation: operations.Collective,
        buffers: tuple[Address, Address],
        data_type: _DataType,
        repeat: int,
        commit: bool,
        count: int = 0,
        stride: int = 0,
        op: HcclReduceOp | None = None,
        **extras: Any,
    ) -> int:
        name = operation.name
        client = self._live_client(call)
        arguments = Arguments(
            operation,
            address_of(buffers[0], f"{name}'s send_buf"),
            address_of(buffers[1], f"{name}'s recv_buf"),
            data_type,
            repeat,
            count,
            stride,
            op,
            **extras,
        )
        return prepares.exchange(client, call, arguments, commit) if client else HCCL_FAILED


def _blob(tiling: Struct | Address, what: str) -> Blob | None:
    return tiling if isinstance(tiling, Struct) else address_of(tiling, what)


def _counts(values: Iterable[int] | None) -> list[int] | None:
    if values is None:
        return None
    if not isinstance(values, Sequence) and not getattr(values, "ndim", 0):
        raise UsageError(
            f"AlltoAllV's counts must be core-local arrays, such as lists or arrays in the "
            f"tiling, not {describe(values)}"
        )
    return [integer(value, "an entry of AlltoAllV's arrays") for value in values]
