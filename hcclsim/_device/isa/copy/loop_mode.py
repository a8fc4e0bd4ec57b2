"""The 950's loop mode, which wraps each copy between GM and UB in two loops."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import product
from typing import Any

from hcclsim._data.chips import on_950
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import NotModelled, integer
from hcclsim._device.isa.table.forms import Plan
from hcclsim._device.isa.table.rows import ascendc, c_api
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules.movement import BAD_COPY_PARAMS
from hcclsim._rules.rearranging import LOOP_MODE_LEFT_ON

_NARROW = 2**21  # The sizes and the strides in UB are below this.
_WIDE = 2**40  # The strides in GM are below this.
_MAX_ITERATIONS = 1 << 16


class DataCopyMVType(IntEnum):
    UB_TO_OUT = 0
    OUT_TO_UB = 1


_DIRECTIONS = {
    (Space.UB, Space.GM): DataCopyMVType.UB_TO_OUT,
    (Space.GM, Space.UB): DataCopyMVType.OUT_TO_UB,
}


@dataclass
class LoopModeParams:
    """LoopModeParams. Loop 1 is the inner one. Strides are in bytes, from start to start."""

    loop1_size: int = 0
    loop2_size: int = 0
    loop1_src_stride: int = 0
    loop1_dst_stride: int = 0
    loop2_src_stride: int = 0
    loop2_dst_stride: int = 0


class LoopMode(Extension[Core]):
    """One core's loops.

    Cores normally share their plans. While a loop is on, this core uses plans of its own, which
    `looped` has wrapped. So the plans of ordinary copies need not ask whether a loop is on.
    """

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.loops = {direction: LoopModeParams(1, 1) for direction in DataCopyMVType}
        self.set_by: dict[DataCopyMVType, Call] = {}  # Only the directions whose loops are on.
        self._shared_plans = owner.plans
        self._own_plans: dict[Any, Any] = {}

    def set(self, call: Call, direction: DataCopyMVType, **fields: int) -> None:
        loops = self.loops[direction]
        for name, value in fields.items():
            setattr(loops, name, _checked(call, direction, name, value))
        if loops.loop1_size == loops.loop2_size == 1:
            self.set_by.pop(direction, None)
        else:
            self.set_by.setdefault(direction, call)
        self.owner.plans = self._own_plans if self.set_by else self._shared_plans

    def finish(self) -> None:
        for direction, call in self.set_by.items():
            call.report(
                LOOP_MODE_LEFT_ON,
                f"the loops that {call.name} sets for {direction.name} are still on when the "
                "kernel ends",
                hint="call reset_loop_mode_para after the last copy that needs them",
            )


def _checked(call: Call, direction: DataCopyMVType, name: str, given: int) -> int:
    value = integer(given, f"{call.name}'s {name}")
    gm_side, ub_side = ("src", "dst") if direction is DataCopyMVType.OUT_TO_UB else ("dst", "src")
    limit = _WIDE if gm_side in name else _NARROW
    if not 0 <= value < limit:
        message = f"{call.name}'s {name} is {value}, outside 0 to {limit - 1}"
        call.report(BAD_COPY_PARAMS, message, "check how it is computed")
    elif ub_side in name and value % DATA_BLOCK:
        message = f"{call.name}'s {name} is {value} bytes, but steps in UB are whole 32-byte blocks"
        call.report(BAD_COPY_PARAMS, message, "round it up to a multiple of 32")
    return value % limit


def looped(call: Call, dst: Pointer, src: Pointer, plan: Plan) -> Plan:
    """The plan of a copy, which repeats as the loops of its direction say when it runs."""
    mode, direction = call.core.extensions.get(LoopMode), _DIRECTIONS.get((src.space, dst.space))
    if not (mode and mode.set_by) or direction is None:
        return plan

    def run(call: Call, dst: Pointer, src: Pointer) -> None:
        loops = call.core.extension(LoopMode).loops[direction]
        if (count := loops.loop1_size * loops.loop2_size) > _MAX_ITERATIONS:
            raise NotModelled(
                f"the loop mode repeats {call.name} {count} times, and hcclsim takes "
                f"{_MAX_ITERATIONS}; check loop1_size and loop2_size"
            )
        for outer, inner in product(range(loops.loop2_size), range(loops.loop1_size)):
            plan(
                call,
                dst.shift(outer * loops.loop2_dst_stride + inner * loops.loop1_dst_stride),
                src.shift(outer * loops.loop2_src_stride + inner * loops.loop1_src_stride),
            )

    return run


@ascendc("SetLoopModePara", chips=on_950)
def set_loop_mode_para(call: Call, loop_params: LoopModeParams, type: DataCopyMVType) -> None:
    """Repeat each later DataCopy or DataCopyPad in one direction, in two nested loops."""
    call.core.extension(LoopMode).set(call, type, **vars(loop_params))


@ascendc("ResetLoopModePara", chips=on_950)
def reset_loop_mode_para(call: Call, type: DataCopyMVType) -> None:
    """Turn off the loops of one direction."""
    call.core.extension(LoopMode).set(call, type, **vars(LoopModeParams(1, 1)))


def _set_sizes(direction: DataCopyMVType, call: Call, loop1_size: int, loop2_size: int) -> None:
    """How often the inner and the outer loop repeat each later copy. Two ones turn them off."""
    call.core.extension(LoopMode).set(call, direction, loop1_size=loop1_size, loop2_size=loop2_size)


def _set_strides(
    direction: DataCopyMVType, loop: str, call: Call, src_stride: int, dst_stride: int
) -> None:
    """The bytes by which that loop moves each later copy's source and destination."""
    strides = {f"{loop}_src_stride": src_stride, f"{loop}_dst_stride": dst_stride}
    call.core.extension(LoopMode).set(call, direction, **strides)


_in_c = partial(c_api, chips=on_950)
for _path, _direction in (("gm2ub", DataCopyMVType.OUT_TO_UB), ("ub2gm", DataCopyMVType.UB_TO_OUT)):
    _in_c(f"asc_set_{_path}_loop_size", _direction)(_set_sizes)
    for _loop in ("loop1", "loop2"):
        _in_c(f"asc_set_{_path}_{_loop}_stride", _direction, _loop)(_set_strides)
