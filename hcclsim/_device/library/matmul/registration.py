"""REGIST_MATMUL_OBJ: one core's connection to the Matmul service of a mixed kernel."""

from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.sync.cross_core import CrossCoreFlags
from hcclsim._device.library.matmul import checks
from hcclsim._device.library.matmul.kfc import CubeClient
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._rules import matmul as rules

_MAX_OBJECTS = 4


class Registration(Extension[Core]):
    """In C++ it ends with the macro's scope. In Python it lasts until the kernel ends."""

    def __init__(self, owner: Core) -> None:
        super().__init__(owner)
        self.opened: Call | None = None  # It is set only on the vector cores of a mixed kernel.
        self._clients: list[CubeClient] = []

    def open(self, call: Call, objects: int) -> None:
        """A cube core of a mixed kernel stays in here until its vector cores close theirs."""
        kernel_run = self.owner.kernel_run
        if objects > _MAX_OBJECTS:
            checks.refuse(call, f"{objects} objects", f"use {_MAX_OBJECTS}, and init one anew")
        if kernel_run.cube_only:
            return
        if early := self.owner.extension(Allocator).first_buffer:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} follows {early.name}, though the vendor asks for it to come first",
                hint="call register_matmul before any init_buffer",
                also=[(early.source, "")],
                severity="warning",
            )
        kernel_run.extension(CrossCoreFlags).reserve(call, range(2 * objects))
        if self.owner.kind is CoreKind.AIC:
            kernel_run.extension(CubeServers).serve(call)
        else:
            self.opened = call
            kernel_run.extension(CubeServers).clients.add(self.owner.name)

    def add(self, call: Call, client: CubeClient) -> None:
        if any(
            each.cube.types.shares_both != client.cube.types.shares_both for each in self._clients
        ):
            hint = "share both operands in every object, or in none"
            checks.refuse(call, "objects of which only some have IBShare on both A and B", hint)
        client.connect(call)
        self._clients.append(client)

    def close(self, call: Call) -> None:
        if self.opened:
            for client in self._clients:
                client.disconnect(call)
            self.opened, self._clients = None, []
            self.owner.kernel_run.extension(CubeServers).quit(self.owner)
