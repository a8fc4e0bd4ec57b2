"""Turns a Prepare's arguments into a request, checking what one rank can check alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hcclsim._comm.hccl import operations
from hcclsim._comm.hccl.operations import BufferLayout, Collective, CollectiveRequest
from hcclsim._comm.hccl.tiling import Entry
from hcclsim._data import dtypes
from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import DataType
from hcclsim._data.enums import PipeID
from hcclsim._data.hccl import ELEMENT_TYPES, HcclReduceOp
from hcclsim._device.machine.call import Call, chip_hint
from hcclsim._device.memory.spaces import Pointer
from hcclsim._engine.boxes import first_overlap
from hcclsim._engine.history import Mode
from hcclsim._rules import hccl as rules

REDUCE_OPS: dict[int, str] = {
    HcclReduceOp.HCCL_REDUCE_SUM: "sum",
    HcclReduceOp.HCCL_REDUCE_PROD: "prod",
    HcclReduceOp.HCCL_REDUCE_MAX: "max",
    HcclReduceOp.HCCL_REDUCE_MIN: "min",
}
_WIDENS_FROM = (dtypes.int8, dtypes.hifloat8, dtypes.fp8_e4m3fn, dtypes.fp8_e5m2)
_WIDENS_TO = (dtypes.float16, dtypes.bfloat16, dtypes.float32)


@dataclass(frozen=True)
class Arguments:
    """A Prepare's arguments as the kernel gave them."""

    operation: Collective
    send: Pointer | None
    recv: Pointer | None
    data_type: int
    repeat: int
    count: int = 0
    stride: int = 0
    reduce_op: int | None = None
    recv_type: int | None = None
    # AlltoAllV: sendCounts, sdispls, recvCounts and rdispls
    vectors: Sequence[Sequence[int] | None] = ()


def build(call: Call, given: Arguments, entry: Entry, size: int) -> CollectiveRequest | None:
    """Returns None if the arguments are invalid."""
    operation = given.operation
    if fault := _argument_error(given, size):
        call.report(rules.BAD_PREPARE, f"{call.name} fails: {fault}")
        return None
    assert given.send
    assert given.recv
    dtype = ELEMENT_TYPES[given.data_type]
    reduce_op = None if given.reduce_op is None else REDUCE_OPS[given.reduce_op]
    send, recv = given.send.cast(dtype), given.recv.cast(_output_type(call, given, dtype, entry))
    if reduce_op == "prod":
        call.report(
            rules.UNSUPPORTED_COLLECTIVE,
            f"no chip supports HCCL_REDUCE_PROD in {call.name}",
            hint="use SUM, MAX or MIN",
        )
    if given.vectors:
        counts = [tuple(vector or ())[:size] for vector in given.vectors]
        layouts = BufferLayout(send, *counts[:2]), BufferLayout(recv, *counts[2:])
    else:
        count, stride = given.count, given.stride
        layouts = (
            BufferLayout.strided(send, count, stride, size if operation.sends_blocks else 1),
            BufferLayout.strided(recv, count, stride, size if operation.receives_blocks else 1),
        )
    return CollectiveRequest(operation, *layouts, dtype, reduce_op, given.stride, given.repeat)


def _argument_error(given: Arguments, size: int) -> str:
    if given.send is None or given.recv is None:
        return "a buffer is null"
    if any(vector is None for vector in given.vectors):
        return "an array of counts or displacements is null"
    if any(len(vector or ()) < size for vector in given.vectors):
        return f"each array of counts or displacements needs {size} entries, one for each rank"
    if min((given.count, given.stride, *(n for v in given.vectors for n in (v or ())[:size]))) < 0:
        return "a count, stride or displacement is negative"
    if not given.vectors and not given.count:
        return "its count is 0"
    if given.data_type not in ELEMENT_TYPES:
        return f"{given.data_type} is not a data type that Hccl can move"
    if given.recv_type not in (None, given.data_type):
        return "sendType and recvType differ"
    if given.reduce_op is not None and given.reduce_op not in REDUCE_OPS:
        return f"{given.reduce_op} is not a reduce op"
    return ""


def _output_type(call: Call, given: Arguments, dtype: DataType, entry: Entry) -> DataType:
    chip, operation = call.core.chip, given.operation
    if (
        chip._has.fp8_collectives
        and operation is operations.REDUCE_SCATTER
        and dtype in _WIDENS_FROM
    ):
        wide = ELEMENT_TYPES.get(entry.fields.dst_data_type)
        if wide in _WIDENS_TO and given.repeat == 1:
            return wide
        call.report(
            rules.UNSUPPORTED_COLLECTIVE,
            f"the 950's {call.name} takes {dtype} only to widen it, and only with repeat 1",
            hint="set the tiling's dst_data_type to FP16, BFP16 or FP32",
        )
        return dtype

    def has(chip: Chip) -> bool:
        return dtype.name in (
            chip._hccl.reduce_types if operation.reduces else chip._hccl.copy_types
        )

    if not has(chip):
        call.report(
            rules.UNSUPPORTED_COLLECTIVE,
            f"the {chip.name} does not support {dtype} in {call.name}",
            hint=chip_hint(has),
        )
    elif dtype.is_float and dtype.bits == 8 and not chip._has.fp8_collectives:
        call.report(
            rules.UNSUPPORTED_COLLECTIVE,
            f"{dtype} is only nominally supported on the {chip.name}; it is moved as bytes",
            hint="pass HCCL_DATA_TYPE_UINT8 to be safe",
            severity="warning",
        )
    return dtype


def check_buffers(call: Call, request: CollectiveRequest, rank: int) -> None:
    """Check the bounds and overlaps of the worker's buffers, over all turns."""
    op = call.issue(PipeID.PIPE_S)
    for mode, layout in ((Mode.READ, request.send), (Mode.WRITE, request.recv)):
        for run in layout.runs(turns=request.repeat):
            op.check(mode, run.pointer, run.box_at(run.pointer.offset))
        _check_blocks_apart(call, request, layout, mode)
    _check_buffers_apart(call, request, rank)


def _check_blocks_apart(
    call: Call, request: CollectiveRequest, layout: BufferLayout, mode: Mode
) -> None:
    spans = sorted(
        (start, start + count * request.repeat, peer)
        for peer, (start, count) in enumerate(zip(layout.displacements, layout.counts, strict=True))
        if count
    )
    for (_, end, peer), (start, next_end, next_peer) in pairwise(spans):
        if start < end:
            whole = request.repeat * layout.counts[0]
            call.report(
                rules.BLOCKS_OVERLAP,
                f"in {call.name}'s {'sendBuf' if mode is Mode.READ else 'recvBuf'}, the blocks of "
                f"ranks {peer} and {next_peer} overlap at elements "
                f"{start}..{min(end, next_end) - 1}",
                hint="space the displacements by repeat x count"
                if request.operation is operations.ALL_TO_ALL_V
                else f"each turn moves on by the count, so strideCount must be at least {whole} "
                f"({request.repeat} x {layout.counts[0]})",
                severity="warning" if mode is Mode.READ else None,
            )
            return


def _check_buffers_apart(call: Call, request: CollectiveRequest, rank: int) -> None:
    send, recv = request.send, request.recv
    if request.operation.pattern != "all_to_all" and send.base.dtype is recv.base.dtype:
        own = [side.blocks()[min(rank, len(side.counts) - 1)].pointer for side in (send, recv)]
        if own[0].address == own[1].address:  # This is one of the in-place forms.
            return
    reads, writes = (
        [run.box_at(run.pointer.address) for run in side.runs(turns=request.repeat)]
        for side in (send, recv)
    )
    if max((r.end for r in reads), default=0) <= min((w.start for w in writes), default=0):
        return
    if any(first_overlap(read, write) for read in reads for write in writes):
        call.report(
            rules.BLOCKS_OVERLAP,
            f"{call.name}'s sendBuf and recvBuf overlap, and not in one of its in-place forms",
            hint="use separate buffers; only a rank's own block may be both sent and received",
            severity="warning",
        )
