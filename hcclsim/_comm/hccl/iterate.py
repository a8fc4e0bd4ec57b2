"""Iterate: the order in which a fine-grained AlltoAllV's blocks arrive, or must be produced."""

from collections.abc import MutableSequence

from hcclsim._comm.hccl.client import Client
from hcclsim._comm.hccl.collective_tasks import Steps
from hcclsim._data.hccl import HCCL_FAILED, HcclCMDType
from hcclsim._device.machine.call import Call
from hcclsim._rules import hccl_modes as rules


def iterate(
    client: Client, call: Call, number: int, slices: MutableSequence[int], length: int, sync: bool
) -> int:
    client.require_aicpu(call, lambda chip: chip._has.fine_grained_all_to_all)
    if not (handle := client.handle(call, number)):
        return HCCL_FAILED
    task = handle.task
    if not isinstance(task, Steps) or not 0 < length <= len(slices):
        call.report(
            rules.BAD_STEPS,
            "Iterate needs room for its result, and an AlltoAllV whose tiling has a stepSize",
            also=[(task.prepare.source, "prepared here")],
        )
        return HCCL_FAILED
    if length != task.turns_per_call:
        message = (
            f"Iterate asks for {length} steps at a time, but stepSize is {task.turns_per_call}"
        )
        call.report(rules.BAD_STEPS, message, hint="make the two equal")
    if handle.cursor >= task.turn_count:
        return 0
    for index in range(length):
        slices[index] = (client.rank + (-handle.cursor if sync else handle.cursor)) % client.size
        handle.cursor += 1
        if sync and handle.cursor % task.turns_per_call == 0:
            client.wait(call, number)
    return length


def check_step_change(client: Client, call: Call) -> None:
    """The hardware's client reads stepSize from the current slot, not from the handle."""
    entry = client.slots.current(HcclCMDType.HCCL_CMD_ALLTOALLV)
    for handle in client.handles:
        task = handle.task
        step = task.turns_per_call if isinstance(task, Steps) else 0
        is_open = task.name == "AlltoAllV" and handle.waited < task.turn_count
        if entry and is_open and entry.fields.step_size != step:
            call.report(
                rules.BAD_STEPS,
                f"stepSize changes from {step} to {entry.fields.step_size} while handle "
                f"{task.handle} is unfinished, so the client will miscount it",
                hint="wait for the handle before selecting the other tiling",
                severity="warning",
            )
