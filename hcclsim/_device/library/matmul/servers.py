"""The cube cores of a mixed kernel, which serve Matmul to their vector cores.

A cube core serves its two vector cores in whichever order they come, so nothing may rely on that
order. Each client's work therefore has a pipe of its own for causality, and shares only the cube
core's time.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._device.isa.numerics.control import Control, ControlRegister
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.machine.pipe import Pipe
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.clock import SyncPoint, latest
from hcclsim._engine.scheduler import Condition
from hcclsim._engine.timeline import Awaited


class _Service(NamedTuple):
    """The latest time that a cube core entered REGIST_MATMUL_OBJ."""

    core: Core
    number: int  # How many times it had entered before.
    start: SyncPoint


class CubeServers(Extension[KernelRun]):
    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self.clients: set[str] = set()  # the vector cores that have registered a Matmul
        self._services: dict[int, _Service] = {}  # by block
        self._started = Condition(owner.scheduler)
        # When each vector core ended each of its registrations.
        self._quits: defaultdict[str, list[SyncPoint]] = defaultdict(list)
        self._served: dict[Core, str] = {}  # the client that each is working for
        self._freed = Condition(owner.scheduler)
        self._pipes: dict[int, Pipe] = {}

    def serve(self, call: Call) -> None:
        """Keep a cube core until each of its vector cores has quit, or has left the kernel."""
        kernel_run, core = self.owner, call.core
        earlier = self._services.get(core.block)
        number = earlier.number + 1 if earlier else 0
        self._services[core.block] = _Service(core, number, core.sync_point())
        self._started.notify()
        quits = {
            name: self._quits[name] for name in kernel_run.core_names(CoreKind.AIV, core.block)
        }

        def busy() -> list[str]:
            staying = (name for name in quits if name not in kernel_run.left)
            return [name for name in staying if len(quits[name]) <= number]

        kernel_run.departures.wait(
            lambda: not busy(), Waiting(call.name, call.source, busy, idle=True)
        )
        for name, each in quits.items():
            if number < len(each):
                core.scalar.join(each[number], call, Awaited(f"{name} to end its Matmuls", name))

    def quit(self, client: Core) -> None:
        """Post the client's last message. It is a scalar store, so it is ordered after no copy."""
        self.clients.discard(client.name)
        done = latest([client.sync_point(), self.pipe_for(client).sync_point()])
        self._quits[client.name].append(done)
        self.owner.departures.notify()

    def server(self, call: Call) -> Core:
        """Wait until the cube core has reached the registration that this client is in."""
        block, number = call.core.block, len(self._quits[call.core.name])
        hint = "the cube core must reach register_matmul too, so do not guard that call"
        why = Waiting(call.name, call.source, lambda: [f"AIC {block}"], hint)
        services = self._services
        self._started.wait(lambda: block in services and services[block].number >= number, why)
        cube = services[block].core.name
        awaited = Awaited(f"{cube} to register its Matmuls", cube)
        self.pipe_for(call.core).join(services[block].start, call, awaited)
        return services[block].core

    @contextmanager
    def serving(self, call: Call, server: Core, pipe: Pipe) -> Iterator[None]:
        """The cube core works for one client at a time, on that client's `pipe`."""
        why = Waiting(call.name, call.source, lambda: [self._served[server]])
        self._freed.wait(lambda: server not in self._served, why)
        self._served[server], cube = call.core.name, server.pipes[PipeID.PIPE_M]
        if cube.time > pipe.time:
            free = SyncPoint(cube.time, pipe.vector_clock, pipe.remote)
            pipe.join(free, call, Awaited("the cube core's other work", pipe.track[0]))
        try:
            yield
        finally:
            cube.time = pipe.time
            del self._served[server]
            self._freed.notify()

    def cube_core(self, call: Call) -> Core:
        """The core that computes for `call`."""
        return call.core if call.core.kind is CoreKind.AIC else self._services[call.core.block].core

    def control(self, call: Call) -> Control:
        """The control register of the cube core that computes for `call`."""
        return self.cube_core(call).extension(ControlRegister).value

    def pipe_for(self, client: Core) -> Pipe:
        if client.scalar.slot not in self._pipes:
            track = f"AIC {client.block % self.owner.capacity}", f"for {client.scalar.track[0]}"
            self._pipes[client.scalar.slot] = self.owner.new_pipe("its cube core", track)
        return self._pipes[client.scalar.slot]
