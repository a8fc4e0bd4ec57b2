"""Matmul in a mixed kernel: a vector core stages its settings, and posts messages (KFC).

The cube core serves the two vector cores of its block in whichever order they come, so nothing
may rely on that order. Each client's work therefore has a pipe of its own for causality, and
shares only the cube core's time.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import PipeID
from hcclsim._device.call import Call
from hcclsim._device.core import Core, LeaveKernel, Pipe, Unit
from hcclsim._device.device import Device
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.matmul import checks
from hcclsim._device.matmul.cube import Cube, Operand, Pipes
from hcclsim._device.matmul.types import Extent, OrgShape, Signature
from hcclsim._device.memory import Pointer
from hcclsim._diagnostics.deadlock import Waiting
from hcclsim._engine.scheduler import Condition
from hcclsim._rules import matmul as rules

_SWITCHES = {"org": "enable_set_org_shape", "tail": "enable_set_tail", "bias": "enable_set_bias"}


class CubeServers(Unit[Device]):
    def __init__(self, owner: Device) -> None:
        super().__init__(owner)
        self._serving: dict[int, Core] = {}  # by block
        self._started = Condition(owner.scheduler)
        self._pipes: dict[int, Pipe] = {}

    def serve(self, call: Call) -> None:
        """REGIST_MATMUL_OBJ on a cube core, which never runs the code after it."""
        device, block = self.owner, call.core.block
        self._serving[block] = call.core
        self._started.notify()
        clients = device.core_names(CoreKind.AIV, block)

        def busy() -> list[str]:
            return [name for name in clients if name not in device.left]

        device.departures.wait(lambda: not busy(), Waiting(call.name, call.source, busy, idle=True))
        raise LeaveKernel

    def server(self, call: Call) -> Core:
        block = call.core.block
        hint = "the cube core must reach register_matmul too, so do not guard that call"
        why = Waiting(call.name, call.source, lambda: [f"AIC {block}"], hint)
        self._started.wait(lambda: block in self._serving, why)
        return self._serving[block]

    def pipe_for(self, client: Core) -> Pipe:
        if client.scalar.slot not in self._pipes:
            self._pipes[client.scalar.slot] = self.owner.new_pipe("its cube core")
        return self._pipes[client.scalar.slot]


class CubeClient:
    """Has the methods of `Cube`."""

    def __init__(self, signature: Signature, core: Core) -> None:
        self._servers = core.device.unit(CubeServers)
        self._pipe = self._servers.pipe_for(core)
        self._cube = Cube(signature, Pipes(self._pipe, self._pipe, self._pipe))
        self._staged: dict[str, tuple[Call, Callable[[], None]]] = {}

    @property
    def tiling(self) -> TCubeTiling | None:
        return self._cube.tiling

    def init(self, call: Call, tiling: TCubeTiling) -> None:
        self._drop_staged(call)
        self._cube.init(call, tiling)

    def set_org_shape(self, call: Call, org: OrgShape) -> None:
        checks.check_org_shape(call, org)
        apply = partial(self._cube.set_org_shape, call, org)
        if call.core.chip._is_950:
            self._stage(call, "org", apply)
        elif self._is_enabled(call, "org"):  # these chips post it at once
            self._drop_staged(call)
            apply()

    def set_tail(self, call: Call, tail: Extent) -> None:
        self._stage(call, "tail", partial(self._cube.set_tail, call, tail))

    def set_operand(self, call: Call, name: str, operand: Operand | None) -> None:
        self._stage(call, name, partial(self._cube.set_operand, call, name, operand))

    def iterate(self, call: Call) -> bool:
        with self._post(call):
            return self._cube.iterate(call)

    def get_tensor_c(self, call: Call, dst: Pointer, sequential: bool) -> None:
        with self._post(call):
            self._cube.get_tensor_c(call, dst, sequential)

    def iterate_all(self, call: Call, dst: Pointer) -> None:
        with self._post(call):
            self._cube.iterate_all(call, dst)

    def end(self, call: Call) -> None:
        self._staged.clear()
        self._cube.end(call)

    def _stage(self, call: Call, setting: str, apply: Callable[[], None]) -> None:
        if self._is_enabled(call, setting):
            self._staged[setting] = call, apply

    def _is_enabled(self, call: Call, setting: str) -> bool:
        switch = _SWITCHES.get(setting)
        if switch and not getattr(self._cube.signature.config, switch):
            call.report(
                rules.MATMUL_SETTING_LOST,
                f"the cube core ignores {call.name}, because MatmulConfig's {switch} is False",
                hint=f"leave {switch} at True",
            )
            return False
        return True

    def _drop_staged(self, call: Call) -> None:
        """Every message clears the staged settings, but only a pass's first one carries them."""
        for setter, _ in list(self._staged.values())[:1]:
            call.report(
                rules.MATMUL_SETTING_LOST,
                f"{call.name} posts a message that discards the staged {setter.name}",
                hint="start each pass in this order: set_org_shape, the other setters, iterate",
                also=[(setter.source, "this setting is lost")],
            )
        self._staged.clear()

    @contextmanager
    def _post(self, call: Call) -> Iterator[None]:
        core = call.core
        server = self._servers.server(call)
        core.device.scheduler.give_way()  # the cube core takes the earlier message first
        if self._staged.keys() & {"A", "B"}:
            if "bias" not in self._staged and "bias" in self._cube.operands:
                call.report(
                    rules.BIAS_DROPPED,
                    "this pass runs with no bias, although the pass before had one",
                    hint="in a mixed kernel, call set_bias for every pass, or disable_bias",
                )
                self._cube.set_operand(call, "bias", None)
            for _, apply in self._staged.values():
                apply()
            self._staged.clear()
        self._drop_staged(call)
        cube_time = server.pipes[PipeID.PIPE_M]
        self._pipe.join(core.stamp(PipeID.PIPE_MTE3))  # the message follows the core's stores
        self._pipe.time = max(self._pipe.time, cube_time.time)
        yield
        cube_time.time = self._pipe.time
        core.scalar.join(self._pipe.stamp())
