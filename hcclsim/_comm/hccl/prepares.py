"""The seven Prepare calls: from their arguments and the selected tiling to a task."""

from dataclasses import replace

from hcclsim._comm.hccl import operations, requests
from hcclsim._comm.hccl.client import Client
from hcclsim._comm.hccl.collective_tasks import CollectiveTask, Steps
from hcclsim._comm.hccl.operations import CollectiveRequest
from hcclsim._comm.hccl.tiling import Entry, algorithm_of, applies
from hcclsim._comm.hccl.turns import HcclTask
from hcclsim._comm.hccl.writes import AlltoAllvWrite, BatchArguments, BatchWrite, WriteArguments
from hcclsim._comm.windows.layout import WindowKind
from hcclsim._data.hccl import HcclCMDType
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer
from hcclsim._diagnostics.wording import counted
from hcclsim._rules.hccl import BAD_PREPARE, REPEAT_OUT_OF_RANGE
from hcclsim._rules.hccl_modes import BAD_BATCH_WRITE, BAD_STEPS
from hcclsim._rules.hccl_setup import WRONG_CC_TILING

_PAIRWISE = "AlltoAll=level0:fullmesh;level1:pairwise"
_MAX_A3_ITEMS = 2047


def exchange(client: Client, call: Call, given: requests.Arguments, commit: bool) -> int:
    operation = given.operation
    if operation is operations.ALL_TO_ALL_V:
        call.require_chip(lambda chip: chip._has.all_to_all_v)
    repeat = given.repeat % 256
    if not 0 < given.repeat < 256:
        outcome = f"has {counted(repeat, 'turn')}" if repeat else "returns the invalid handle"
        call.report(
            REPEAT_OUT_OF_RANGE,
            f"{call.name} with repeat {given.repeat} {outcome}",
            hint="repeat is a uint8 from 1 to 255; skip the Prepare when there are no turns",
        )
    if not repeat:
        return client.fail_prepare(is_error=False)
    entry = client.capture(call, operation.command)
    if not entry:
        return client.fail_prepare()
    given = client.effective(call, replace(given, repeat=repeat), entry)
    request = requests.build(call, given, entry, client.size)
    if not request:
        return client.fail_prepare()
    return client.prepare(_exchange_task(client, call, request, entry), commit)


def _exchange_task(
    client: Client, call: Call, request: CollectiveRequest, entry: Entry
) -> HcclTask:
    operation, step = request.operation, entry.fields.step_size
    algorithm = algorithm_of(call, operation, entry)
    skip = applies(call, "skipLocalRankCopy", operation, entry)
    source = request.send.base.memory
    in_window = applies(call, "skipBufferWindowCopy", operation, entry)
    if in_window and source is not client.server.window(client.rank, WindowKind.INPUT).memory:
        call.report(
            WRONG_CC_TILING,
            f"skipBufferWindowCopy is 2, but sendBuf is {source.name}",
            hint="write the input into this rank's input window, and pass that address",
        )
    if operation is not operations.ALL_TO_ALL_V or not step:
        return CollectiveTask(
            call, entry.offset, algorithm, request.repeat, request, client.rank, skip
        )
    if entry.text("alg_config") != _PAIRWISE or client.size % step:
        call.report(
            BAD_STEPS,
            f"stepSize {step} must divide the {client.size} ranks, with algConfig {_PAIRWISE!r}",
            also=[entry.note],
        )
    steps = client.size * request.repeat
    task = Steps(call, entry.offset, "pairwise", steps, request, client.rank, size=client.size)
    task.turns_per_call = step
    return task


def batch_write(client: Client, call: Call, records: Pointer | None, items: int, queue: int) -> int:
    """Prepare a BatchWrite, which is always committed at once."""
    client.require_aicpu(call, lambda chip: chip._has.aicpu_windows)
    entry = client.capture(call, HcclCMDType.HCCL_CMD_BATCH_WRITE)
    if not entry:
        return client.fail_prepare()
    if records is None or items <= 0:
        call.report(BAD_PREPARE, "BatchWrite fails: it has no records")
        return client.fail_prepare()
    queues = max(client.slots.header.queue_num, 1)
    if not 0 <= queue < queues or (call.core.chip._has.hccl_queues and items > _MAX_A3_ITEMS):
        call.report(
            BAD_BATCH_WRITE,
            f"BatchWrite has {items} records for queue {queue}, but takes at most {_MAX_A3_ITEMS} "
            f"on the A3, and this core has {counted(queues, 'queue')}",
        )
    arguments = BatchArguments(records, items, queue % queues)
    return client.prepare(BatchWrite(call, entry.offset, "fullmesh", 1, arguments), commit=True)


def all_to_all_v_write(
    client: Client, call: Call, given: WriteArguments | None, commit: bool
) -> int:
    client.require_ccu(call)
    entry = client.capture(call, HcclCMDType.HCCL_CMD_HALF_ALLTOALLV)
    if entry and not given:
        call.report(BAD_PREPARE, "AlltoAllvWrite fails: an address is null")
    if not (entry and given):
        return client.fail_prepare()
    return client.prepare(AlltoAllvWrite(call, entry.offset, "fullmesh", 1, given), commit)
