"""Scalar reads and writes. In GM they go through the core's data cache, unless told not to."""

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.access import Operation
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.data_cache import DataCache
from hcclsim._device.memory.spaces import Pointer, Region, Space
from hcclsim._device.timing import costs
from hcclsim._rules.job import UNSUPPORTED


def load_scalar(call: Call, pointer: Pointer, cached: bool = True) -> Array:
    op, size = _issue(call, pointer, cached), pointer.dtype.sizeof()
    call.core.scalar_reads += 1
    op.kernel_run.device.wait_sites.scalar_reads.add(call.source)
    if cached and pointer.space is Space.GM:
        value = Region(call.core.extension(DataCache).load(op, pointer))
    else:
        value = op.read(pointer, size, align=size, may_poll=True)
        op.require_clean(value, "reach scalar code")
    return value.typed(pointer.dtype)


def store_scalar(call: Call, pointer: Pointer, value: Array, cached: bool = True) -> None:
    op, data = _issue(call, pointer, cached), value.view(np.uint8)
    if cached and pointer.space is Space.GM:
        call.core.extension(DataCache).store(op, pointer, data)
    else:
        op.write(pointer, Region(data), align=data.size)


def _issue(call: Call, pointer: Pointer, cached: bool) -> Operation:
    if pointer.dtype.bits < 8:
        raise UsageError(f"{call.name} cannot address one {pointer.dtype}; reinterpret it as int8")
    if pointer.space is Space.UB:
        call.require_core(CoreKind.AIV, f"UB in {call.name}")
    elif pointer.space is not Space.GM:
        call.report(UNSUPPORTED, f"{call.name} reaches only GM and UB, not {pointer.space.name}")
    core, cycles = call.core, 1
    if pointer.space is Space.GM:
        rates, hits = core.chip._timing.scalar, cached and core.extension(DataCache).holds(pointer)
        cycles = rates.cache_cycles if hits else rates.gm_cycles
    core.kernel_run.use("scalar")
    return call.issue(PipeID.PIPE_S, costs.cycles(core.chip, cycles))
