"""The groups of one launch: their context addresses and their servers."""

from collections.abc import Sequence

from hcclsim._comm.hccl.server import Server
from hcclsim._comm.hccl.turns import Collective
from hcclsim._comm.meeting import Stream
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._device.call import Call
from hcclsim._device.core import Core, Unit
from hcclsim._device.device import Device
from hcclsim._device.memory import Pointer
from hcclsim._rules import hccl as rules

_CONTEXT_BYTES = 64


class Contexts(Unit[Device]):
    def __init__(self, owner: Device) -> None:
        super().__init__(owner)
        self.groups: Sequence[tuple[Stream, str]] = ()  # each with its name
        self.prepared: list[tuple[str, Collective]] = []  # each with its group's name
        self._servers: dict[int, Server] = {}

    def address(self, index: int) -> Pointer | None:
        if index >= len(self.groups):
            return None
        return self.owner.gm.scratch(f"Hccl context {index}", _CONTEXT_BYTES)

    def server(self, call: Call, context: Pointer) -> Server | None:
        for index, (stream, name) in enumerate(self.groups):
            known = self.address(index)
            if known and known.address == context.address:
                if index not in self._servers:
                    self._servers[index] = Server(self.owner, stream, name)
                    self._note_size(call, len(stream.members))
                return self._servers[index]
        return None

    def _note_size(self, call: Call, ranks: int) -> None:
        chip = self.owner.chip
        if ranks > chip._hccl.max_ranks:
            call.report(
                rules.WHAT_IF,
                f"this group has {ranks} ranks, but Hccl on the {chip.name} takes at most "
                f"{chip._hccl.max_ranks}, so this is a what-if run",
            )

    def finish(self) -> None:
        if self.owner.findings.has_errors:  # a kernel that gave up after one skips Finalize
            return
        for server in self._servers.values():
            for session in server.sessions:
                if session.first_prepare and not session.worker:
                    session.first_prepare.report(
                        rules.NO_WORKER,
                        f"nothing was sent: the worker, {session.worker_name}, made no Hccl call",
                        hint="let it make the calls, or name another in HcclServerConfig",
                    )
                elif not session.finalize:
                    session.init.report(
                        rules.MISSING_FINALIZE,
                        f"the kernel ends, but the worker, {session.worker_name}, never called "
                        "Finalize on this object",
                        hint="call hccl.finalize() on every path, after the last Wait",
                    )


class CoreContexts(Unit[Core]):
    """GetHcclContext and SetHcclContext: two words that each core has of its own."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        contexts = owner.device.unit(Contexts)
        self._addresses = [contexts.address(index) for index in range(MAX_GROUPS)]

    def get(self, call: Call, index: int) -> Pointer | None:
        return self._addresses[index] if self._exists(call, index) else None

    def set(self, call: Call, index: int, context: Pointer | None) -> None:
        if self._exists(call, index):
            self._addresses[index] = context

    def _exists(self, call: Call, index: int) -> bool:
        if not 0 <= index < MAX_GROUPS:
            message = f"{call.name} is given index {index}; a kernel has contexts 0 and 1"
            call.report(rules.BAD_HCCL_INIT, message)
        return 0 <= index < MAX_GROUPS
