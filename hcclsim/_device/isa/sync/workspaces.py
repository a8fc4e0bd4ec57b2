"""What the calls that synchronise through words in GM have in common.

The vendor's cores poll those words. Here a core sleeps until its word is right, so a hang is
proved and named, and the words still hold what they would on a device.
"""

from typing import Annotated

import numpy as np

from hcclsim._data.enums import PipeID
from hcclsim._data.usage import NotModelled, UsageError
from hcclsim._device.isa.tensors import GlobalTensor, LocalTensor, tensor_kind
from hcclsim._device.isa.vector import operands
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer, Region, Space, view
from hcclsim._device.memory.storage import Storage
from hcclsim._device.timing import costs
from hcclsim._engine.boxes import Box
from hcclsim._rules import sync as rules

WORD_BYTES = 4
GmWords = Annotated[Pointer, tensor_kind(GlobalTensor, "int32_t")]
UbWords = Annotated[Pointer, tensor_kind(LocalTensor, "int32_t")]


def report(call: Call, fault: str, hint: str) -> None:
    call.report(rules.BAD_SYNC_WORKSPACE, f"{call.name} {fault}", hint)


def has_room(call: Call, pointer: Pointer, needed: int, hint: str) -> bool:
    if pointer.space not in (Space.GM, Space.UB):
        raise UsageError(f"{call.name}'s workspace must be in GM or UB, not {pointer.space.name}")
    if pointer.memory.shared and not isinstance(pointer.memory.shared, Storage):
        raise NotModelled(f"hcclsim does not model {call.name} through another rank's window")
    room = pointer.room if pointer.offset >= 0 else 0
    if room < needed:
        where = pointer.space.name
        report(call, f"needs {needed} bytes in its {where} workspace, but has {room}", hint)
    return room >= needed


def peek(pointer: Pointer) -> int | None:
    """A word as it is now, which leaves no record. None if it holds no meaningful value."""
    (data, tags), memory = view(pointer, WORD_BYTES), pointer.memory
    if isinstance(memory.shared, Storage):
        tags = memory.shared.shadow.peek(Box(memory.base + pointer.offset, WORD_BYTES))
    return None if tags is not None and tags.any() else int(data.view(np.int32)[0])


def words(value: int, *shape: int) -> Region:
    return Region(np.full(shape or 1, value, np.int32).view(np.uint8))


def access_gm(call: Call, pipe: PipeID) -> Operation:
    """Issue an access to a word, which takes as long as a scalar access to GM (inferred)."""
    chip = call.core.chip
    call.core.kernel_run.use("scalar")
    return call.issue(pipe, costs.cycles(chip, chip._timing.scalar.gm_cycles))


def spoil(call: Call, workspace: Pointer, length: int) -> None:
    """Poison the bytes of UB that the vendor's call polls through. All pipes must be idle."""
    what = f"what {call.name} left in its UB workspace"
    hint = "give it a workspace of its own, or fill this one again"
    operands.spoil(call, call.issue(PipeID.PIPE_S), workspace, length, what, hint)
