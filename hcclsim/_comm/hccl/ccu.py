"""The client of the 950's CCU server.

The tiling's types and reduce op replace the call's. Turns run in Commit order, while a Wait
watches the slot that Prepare order implies, so the two orders must agree.
"""

from collections.abc import Callable
from dataclasses import replace

from hcclsim._comm.hccl.client import Client
from hcclsim._comm.hccl.requests import REDUCE_OPS, Arguments
from hcclsim._comm.hccl.tiling import Entry
from hcclsim._comm.hccl.turns import HcclTask, Turn, TurnState
from hcclsim._data.chips import Chip
from hcclsim._data.hccl import ELEMENT_TYPES
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._rules.hccl import UNSUPPORTED_COLLECTIVE
from hcclsim._rules.hccl_modes import CCU_ORDER, CCU_OVERRIDE
from hcclsim._rules.job import UNSUPPORTED

_MAX_TRANSFER_BYTES = 256 << 20


class CcuClient(Client):
    _MISORDER_SEVERITY = "error"

    def require_aicpu(self, call: Call, has: Callable[[Chip], bool]) -> None:
        call.require_chip(has)
        call.report(UNSUPPORTED, f"the CCU client has no {call.name}", "use the AI CPU server")

    def require_ccu(self, call: Call) -> None:
        pass

    def require_windows(self, call: Call) -> None:
        """Always allowed: these calls stand in for reading the context's address fields."""

    def effective(self, call: Call, given: Arguments, entry: Entry) -> Arguments:
        data_type = entry.fields.src_data_type
        reduce_op = entry.fields.reduce_type if given.operation.reduces else None
        if (data_type, reduce_op) != (given.data_type, given.reduce_op):
            call.report(
                CCU_OVERRIDE,
                f"{call.name} asks for {_terms(given.data_type, given.reduce_op)}, but the CCU "
                f"goes by the tiling, which says {_terms(data_type, reduce_op)}",
                hint="give Mc2CcTilingConfig the same reduce_type, dst_data_type and src_data_type",
                also=[entry.note],
            )
        if data_type in ELEMENT_TYPES:
            counts = given.vectors[0] if given.vectors else [given.count]
            if max(counts or [0]) * ELEMENT_TYPES[data_type].sizeof() > _MAX_TRANSFER_BYTES:
                message = f"{call.name} moves more than the CCU's 256 MiB in one turn"
                call.report(UNSUPPORTED_COLLECTIVE, message, "split it with repeat")
        recv_type = None if given.recv_type == given.data_type else given.recv_type
        return replace(given, data_type=data_type, reduce_op=reduce_op, recv_type=recv_type)

    def _post(self, task: HcclTask) -> None:
        self.session.tasks.append(task)
        self.server.changed.notify()

    def _release(self, turn: Turn) -> None:
        committed = self.session.committed
        if self._slot(turn.task.handle, turn.index) > len(committed):
            assert turn.commit
            turn.commit.report(
                CCU_ORDER,
                f"{turn} is committed before a turn that was prepared earlier",
                hint="on the CCU, commit every turn of a handle before any of the next",
            )
        committed.append(turn)
        self.server.enqueue(turn)

    def _slot(self, number: int, index: int) -> int:
        return sum(task.turn_count for task in self.session.tasks[:number]) + index

    def _finished(self, number: int, index: int) -> Turn | None:
        slot = self._slot(number, index)
        turns = self.session.committed[slot : slot + 1]
        return turns[0] if turns and turns[0].state is TurnState.FINISHED else None

    def _note_wait(self, call: Call) -> None:
        """On the CCU, other cores poll a count of the worker's Waits instead of the server."""
        session, waits = self.session, sum(handle.waited for handle in self.handles)
        if self._is_worker:
            session.worker_waits = waits
            self.server.changed.notify()
        hint = "on the CCU, the worker must make every Wait that another core makes"
        why = Waiting(call.name, call.source, lambda: [session.worker_name], hint)
        self.server.changed.wait(lambda: session.worker_waits >= waits, why)
        super()._note_wait(call)

    def query(self, call: Call, number: int) -> int:
        self.require_aicpu(call, lambda chip: True)
        return super().query(call, number)

    def finalize(self, call: Call, sync: bool) -> None:
        for handle in self.handles[:-1] if self._is_worker else ():
            if handle.waited < handle.committed:
                call.report(
                    CCU_ORDER,
                    f"handle {handle.task.handle} has turns that were never waited for, so the "
                    "stop message lands in the wrong slot",
                    hint="on the CCU, only the last handle's Waits may be left to Finalize",
                    also=[(handle.task.prepare.source, "prepared here")],
                )
        super().finalize(call, sync=True)


def _terms(data_type: int, reduce_op: int | None) -> str:
    name = str(ELEMENT_TYPES.get(data_type, data_type))
    return name if reduce_op is None else f"the {REDUCE_OPS.get(reduce_op, reduce_op)} of {name}"
