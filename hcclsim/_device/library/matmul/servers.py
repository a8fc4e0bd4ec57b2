"""The cube cores of a mixed kernel, which serve Matmul to their vector cores.

A cube core serves its two vector cores in whichever order they come, so nothing may rely on that
order. Each client's work therefore has a pipe of its own for causality, and shares only the cube
core's time.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.numerics.control import Control, ControlRegister
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core, LeaveKernel
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.scheduler import Condition


class CubeServers(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.clients: set[str] = set()  # the vector cores that have registered a Matmul
        self._serving: dict[int, Core] = {}  # by block
        self._started = Condition(owner.scheduler)
        self._served: dict[Core, str] = {}  # the client that each is working for
        self._freed = Condition(owner.scheduler)
        self._pipes: dict[int, Pipe] = {}

    def serve(self, call: Call) -> None:
        """REGIST_MATMUL_OBJ on a cube core, which never runs the code after it."""
        kernel_run, block = self.owner, call.core.block
        self._serving[block] = call.core
        self._started.notify()
        clients = kernel_run.core_names(CoreKind.AIV, block)

        def busy() -> list[str]:
            return [name for name in clients if name not in kernel_run.left]

        kernel_run.departures.wait(
            lambda: not busy(), Waiting(call.name, call.source, busy, idle=True)
        )
        raise LeaveKernel

    def server(self, call: Call) -> Core:
        block = call.core.block
        hint = "the cube core must reach register_matmul too, so do not guard that call"
        why = Waiting(call.name, call.source, lambda: [f"AIC {block}"], hint)
        self._started.wait(lambda: block in self._serving, why)
        return self._serving[block]

    @contextmanager
    def serving(self, call: Call, server: Core, pipe: Pipe) -> Iterator[None]:
        """The cube core works for one client at a time, on that client's `pipe`."""
        why = Waiting(call.name, call.source, lambda: [self._served[server]])
        self._freed.wait(lambda: server not in self._served, why)
        self._served[server], cube = call.core.name, server.pipes[PipeID.PIPE_M]
        pipe.time = max(pipe.time, cube.time)
        try:
            yield
        finally:
            cube.time = pipe.time
            del self._served[server]
            self._freed.notify()

    def control(self, call: Call) -> Control:
        """The control register of the cube core that computes for `call`."""
        core = call.core if call.core.kind is CoreKind.AIC else self._serving[call.core.block]
        return core.extension(ControlRegister).value

    def pipe_for(self, client: Core) -> Pipe:
        if client.scalar.slot not in self._pipes:
            track = f"AIC {client.block % self.owner.capacity}", f"for {client.scalar.track[0]}"
            self._pipes[client.scalar.slot] = self.owner.new_pipe("its cube core", track)
        return self._pipes[client.scalar.slot]
