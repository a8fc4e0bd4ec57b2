"""The unit flags, with which Mmad and Fixpipe hand each 512 bytes of L0C to each other.

With a unit flag of 2 or 3, Mmad waits until its blocks are empty and Fixpipe until they are full.
With 3, each then turns them over.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._device.isa.cube.operands import field, require
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.pipe import Pipe
from hcclsim._device.memory.spaces import Runs
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import cube as rules

_BLOCK = 512
_OTHER_SIDE = Awaited("the unit flags of its blocks of L0C")
_TURNS_OVER = 3


def unit_flag_of(call: Call, params: object) -> int:
    flag = field(call, params, "unit_flag", _TURNS_OVER)
    hint = "use 0 for none, 2 to keep the blocks, and 3 to hand them over"
    return flag if require(call, flag != 1, "unit_flag is 1, which is reserved", hint) else 0


@dataclass(frozen=True, eq=False)
class _Handover:
    call: Call
    start: int  # The other pipe follows fractal by fractal, so it can begin at about this time.
    end: SyncPoint


class UnitFlags(Extension[Core]):
    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.clear()

    def clear(self) -> None:
        count = self.owner.chip.l0c_size // _BLOCK
        self._is_full = np.zeros(count, bool)
        self._handovers = np.full(count, None, object)

    @contextmanager
    def held(
        self, call: Call, pipe: Pipe, starts: list[int], runs: Runs, flag: int, fills: bool
    ) -> Iterator[None]:
        """Surround the issue of an instruction that `fills` or empties the `runs` at `starts`."""
        if not flag:
            yield
            return
        blocks = self._blocks(starts, runs)
        if (is_wrong := self._is_full[blocks] == fills).any():
            self._report(call, int(blocks[is_wrong][0]), fills)
        handovers = set(self._handovers[blocks]) - {None}
        for each in sorted(handovers, key=lambda each: -each.start):
            pipe.join(each.end._replace(time=each.start), call, _OTHER_SIDE)
        start = pipe.time
        yield
        pipe.time = max([pipe.time, *(each.end.time for each in handovers)])
        if flag == _TURNS_OVER:
            self._is_full[blocks] = fills
            self._handovers[blocks] = _Handover(call, start, pipe.sync_point())

    def _blocks(self, starts: list[int], runs: Runs) -> Array:
        """Those outside L0C are left to the access to report."""
        of_one = np.arange(runs.rows or 1)[:, None] * runs.pitch + np.arange(0, runs.length, _BLOCK)
        blocks: Array = np.add.outer(starts, of_one).ravel() // _BLOCK
        return blocks[(blocks >= 0) & (blocks < self._is_full.size)]

    def _report(self, call: Call, block: int, fills: bool) -> None:
        last, where = self._handovers[block], f"L0C[{block * _BLOCK:#x}:{(block + 1) * _BLOCK:#x}]"
        if not fills:
            fault = "no Mmad with a unit_flag of 3 has filled"
            hint = "give the last Mmad of the sum a unit_flag of 3, and move only what it computes"
        else:
            fault = "no Fixpipe with a unit_flag of 3 has emptied"
            hint = "use 2 for all but the last Mmad of a sum, and move all of it out with 3"
        call.report(
            rules.UNIT_FLAG_MISMATCH,
            f"{call.name} waits on the unit flag of {where}, which {fault}",
            hint,
            also=[(last.call.source, f"{last.call.name} last turned it over")] if last else [],
        )

    def finish(self) -> None:
        if self._is_full.any():
            call = self._handovers[self._is_full.argmax()].call
            call.report(
                rules.UNIT_FLAG_MISMATCH,
                f"the kernel ends with {self._is_full.sum() * _BLOCK} bytes of L0C that "
                f"{call.name} has marked as full, so the next kernel's Mmad may wait for ever",
                hint="move all of the result out with a unit_flag of 3",
                severity="warning",
            )
