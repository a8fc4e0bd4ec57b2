"""CheckLocalMemoryIA: the A2's and A3's four watchpoints in UB."""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from hcclsim._data.chips import on_a2_a3
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.enums import PipeID
from hcclsim._data.usage import integer
from hcclsim._device.isa.buffers.local_memory import own_ub
from hcclsim._device.isa.table.rows import ascendc
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.memory.records import Access
from hcclsim._device.memory.spaces import span
from hcclsim._engine.boxes import Box, first_overlap
from hcclsim._engine.history import READ, History
from hcclsim._rules import resources as rules

_REGISTERS, _LAST_BLOCK = 4, 65535
_UNITS = {
    PipeID.PIPE_S: "scalar",
    PipeID.PIPE_V: "vector",
    PipeID.PIPE_MTE2: "mte",
    PipeID.PIPE_MTE3: "mte",
}


@dataclass
class CheckLocalMemoryIAParam:
    """It watches the 32-byte blocks after `start_addr`, up to and including `end_addr`."""

    enable_bit: int = 0  # Which of the four watchpoints it sets.
    start_addr: int = 0
    end_addr: int = 0
    is_scalar_read: bool = False
    is_scalar_write: bool = False
    is_vector_read: bool = False
    is_vector_write: bool = False
    is_mte_read: bool = False
    is_mte_write: bool = False
    is_enable: bool = False


class _Watch(NamedTuple):
    extent: Box
    kinds: set[str]  # The names of the fields that are true, such as "is_mte_read".
    set_by: Call


class _Watchpoints(Extension[Core]):
    """One core's watchpoints.

    UB's history is told of every access, so this takes its place and passes each access on to it.
    Kernels that set no watchpoint then pay nothing for them.
    """

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.watches: dict[int, _Watch] = {}
        self._units = {pipe.slot: _UNITS[name] for name, pipe in owner.pipes.items()}
        self._memory = own_ub(owner)
        assert self._memory.history
        self._history = self._memory.history
        self._memory.history = cast("History[Access]", self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._history, name)

    def add(self, access: Access, vector_clock: Any) -> list[Access]:
        verb, issuer = "read" if access.mode is READ else "write", access.issuer
        kind = f"is_{self._units.get(access.agent)}_{verb}"
        for watch in self.watches.values():
            if kind in watch.kinds and (hit := first_overlap(access.box, watch.extent)):
                Call(issuer.call, self.owner, issuer.source).report(
                    rules.WATCHED_ACCESS,
                    f"{issuer.call} {verb}s {span(self._memory, *hit)}, which is being watched",
                    also=[(watch.set_by.source, "the watch is set here")],
                )
        return self._history.add(access, vector_clock)

    def finish(self) -> None:
        for watch in self.watches.values():
            watch.set_by.report(
                rules.WATCHED_ACCESS,
                "this watch is still on when the kernel ends",
                hint="call check_local_memory_ia again, with is_enable false",
            )


@ascendc("CheckLocalMemoryIA", chips=on_a2_a3, vector_only=True)
def check_local_memory_ia(call: Call, check_params: CheckLocalMemoryIAParam) -> None:
    """Make chosen kinds of access to a range of UB a fault, or end that."""
    register = integer(check_params.enable_bit, "enable_bit", 0, _REGISTERS - 1)
    start = integer(check_params.start_addr, "start_addr", 0, _LAST_BLOCK)
    end = integer(check_params.end_addr, "end_addr", 0, _LAST_BLOCK)
    watches = call.core.extension(_Watchpoints).watches
    watches.pop(register, None)
    if check_params.is_enable and end > start:
        kinds = {name for name, is_on in vars(check_params).items() if is_on}
        extent = Box((start + 1) * DATA_BLOCK, (end - start) * DATA_BLOCK)
        watches[register] = _Watch(extent, kinds, call)
