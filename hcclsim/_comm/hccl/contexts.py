"""The groups of one launch: their context addresses and their servers."""

from collections.abc import Sequence
from functools import partial

from hcclsim._comm.hccl.context_layout import CONTEXT_BYTES, fill_context
from hcclsim._comm.hccl.server import Domain, GroupSync, Server, Session
from hcclsim._comm.hccl.turns import HcclTask
from hcclsim._comm.windows.directory import Windows
from hcclsim._data.hccl import MAX_GROUPS
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Pointer
from hcclsim._rules.hccl import MISSING_FINALIZE, NO_WORKER
from hcclsim._rules.hccl_modes import BAD_GROUP_SYNC
from hcclsim._rules.hccl_setup import BAD_HCCL_INIT

_WORKSPACE_BYTES = 16 << 20


class Contexts(Extension[KernelRun]):
    domains: Sequence[Domain]
    windows: Windows

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.prepared: list[tuple[str, HcclTask]] = []  # each with its group's name
        self._servers: dict[int, Server] = {}
        self._addresses: dict[int, Pointer] = {}

    def address(self, index: int) -> Pointer | None:
        if index >= len(self.domains):
            return None
        if index not in self._addresses:
            gm, domain = self.owner.gm, self.domains[index]
            context = self._addresses[index] = gm.scratch(f"Hccl context {index}", CONTEXT_BYTES)
            gm.constants.add(context.memory)
            workspace = gm.scratch(f"the workspace of Hccl context {index}", _WORKSPACE_BYTES)
            window = partial(domain.window_address, self.windows)
            fill_context(context.memory, self.owner.chip, domain, workspace.memory, window)
        return self._addresses[index]

    def server_at(self, context: Pointer) -> Server | None:
        addresses = [self.address(index) for index in range(len(self.domains))]
        matches = (
            i for i, each in enumerate(addresses) if each and each.address == context.address
        )
        return self.server(next(matches, -1))

    def server(self, index: int) -> Server | None:
        if index not in self._servers and 0 <= index < len(self.domains):
            self._servers[index] = Server(self.owner, self.domains[index], self.windows)
        return self._servers.get(index)

    def finish(self) -> None:
        # A kernel that gave up after an error may have skipped Finalize.
        if self.owner.findings.has_errors:
            return
        for server in self._servers.values():
            for session in server.sessions:
                _check_ended(session)
            for work in server.held:
                if isinstance(work, GroupSync):
                    work.call.report(BAD_GROUP_SYNC, f"nothing ever finishes {work}")


def _check_ended(session: Session) -> None:
    if session.first_prepare and not session.worker:
        session.first_prepare.report(
            NO_WORKER,
            f"nothing was sent: the worker, {session.worker_name}, made no Hccl call",
            hint="let it make the calls, or name another in HcclServerConfig",
        )
    # A kernel that only uses windows sends the server nothing, so there is nothing to end.
    elif session.first_prepare and not session.finalize:
        session.init.report(
            MISSING_FINALIZE,
            f"the kernel ends, but the worker, {session.worker_name}, never called Finalize on "
            "this object",
            hint="call hccl.finalize() on every path, after the last Wait",
        )


class CoreContexts(Extension[Core]):
    """The two context addresses that each core keeps for GetHcclContext and SetHcclContext."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        contexts = owner.kernel_run.extension(Contexts)
        self._addresses = [contexts.address(index) for index in range(MAX_GROUPS)]

    def get(self, call: Call, index: int) -> Pointer | None:
        return self._addresses[index] if self._exists(call, index) else None

    def set(self, call: Call, index: int, context: Pointer | None) -> None:
        if self._exists(call, index):
            self._addresses[index] = context

    def _exists(self, call: Call, index: int) -> bool:
        if not 0 <= index < MAX_GROUPS:
            message = f"{call.name} is given index {index}; a kernel has contexts 0 and 1"
            call.report(BAD_HCCL_INIT, message)
        return 0 <= index < MAX_GROUPS
