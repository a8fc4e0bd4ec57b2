"""Matmul in a mixed kernel, where a vector core posts messages to its cube core.

The vendor calls this KFC, for kernel function call. A setter posts nothing, and is only staged.
Every message clears the staged settings, but only the first message of a pass carries them.

The model does the cube core's work at once, as each message is posted. That holds for asynchronous
calls too, but nothing is ordered after those until they are awaited.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import PipeID
from hcclsim._device.library.matmul import batch_loops, checks, sharing
from hcclsim._device.library.matmul.addressing import Operand
from hcclsim._device.library.matmul.batches import Batch
from hcclsim._device.library.matmul.cube import Cube, Output, Result
from hcclsim._device.library.matmul.servers import CubeServers
from hcclsim._device.library.matmul.timing import Pipes
from hcclsim._device.library.matmul.types import Extent, OrgShape, Signature
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import Core
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._engine.clock import SyncPoint
from hcclsim._engine.timeline import Awaited
from hcclsim._rules import matmul as rules

_SWITCHES = {
    "org": "enable_set_org_shape",
    "tail": "enable_set_tail",
    "bias": "enable_set_bias",
    "quant": "enable_quant_vector",
}
_ORDER_HINT = "start each pass in this order: set_org_shape, the other setters, iterate"


class _Staged(NamedTuple):
    """A setter that no message has carried yet."""

    call: Call
    apply: Callable[[], None]
    matters: bool  # Whether losing it is a fault. Losing DisableBias changes nothing.


class _ComputedTile(NamedTuple):
    """A tile that the cube core has computed before the vector core asks for it."""

    result: Result
    slot: Pointer | None  # Its place in the workspace. The 950 needs no workspace.
    done: SyncPoint


class CubeClient:
    """A vector core's proxy for a `Cube`, with the same setters and iterating methods."""

    def __init__(self, types: Signature, core: Core) -> None:
        self._servers = core.kernel_run.extension(CubeServers)
        self._passes = core.kernel_run.extension(sharing.SharedPasses)
        self._pipe = pipe = self._servers.pipe_for(core)
        self._cube_core = Awaited("its cube core", *pipe.track)
        # The vector core moves what lies in its UB itself, with its usual pipes.
        self._to_ub, from_ub = core.pipes[PipeID.PIPE_MTE2], core.pipes[PipeID.PIPE_MTE3]
        load = {Space.GM: pipe, Space.L1: pipe, Space.UB: from_ub}
        self.cube = Cube(types, Pipes(load, pipe, {Space.GM: pipe, Space.UB: self._to_ub}))
        self._registered: Call | None = None  # The latest REGIST_MATMUL_OBJ that named it.
        self._is_connected = False
        self.workspace: Pointer | None = None
        self._staged: dict[str, _Staged] = {}
        self._lost_at_end: dict[str, tuple[Call, Call]] = {}  # Each setter, with the End.
        self._was_sync = False  # Whether the latest pass began with a synchronous call.
        self._tiles_ahead: deque[_ComputedTile] = deque()  # Iterate<false> computes them.
        self._iterates_left = 0  # How many more times Iterate<false> returns true.
        self.batches = batch_loops.WaitingBatches()
        # The completions that WaitIterateAll has yet to await.
        self._promised: deque[SyncPoint] = deque()

    def connect(self, call: Call) -> None:
        self._registered, self._is_connected = call, True

    def disconnect(self, call: Call) -> None:
        self._drop_tiles_ahead(call)
        self.cube.end(call)
        self._is_connected = False

    def _check_scope(self, call: Call) -> None:
        if self._registered and not self._is_connected:
            call.report(
                rules.MATMUL_NOT_READY,
                f"{call.name} posts a message after the scope of {self._registered.name} has "
                "ended, and the cube core no longer serves this Matmul",
                hint="the macro declares the client as a local variable; put it in the kernel's "
                "own function, or in another that encloses every use",
                also=[(self._registered.source, "the client lives until this block ends")],
            )

    def init(self, call: Call, tiling: TCubeTiling) -> None:
        self._check_scope(call)
        self._drop_staged(call)
        self.cube.init(call, tiling)

    def set_org_shape(self, call: Call, org: OrgShape) -> None:
        checks.check_org_shape(call, org)
        apply = partial(self.cube.set_org_shape, call, org)
        if call.core.chip._has.staged_matmul_calls:
            self._stage(call, "org", apply)
        elif self._is_enabled(call, "org"):  # These chips post it at once.
            self._check_scope(call)
            self._drop_staged(call)
            apply()

    def set_tail(self, call: Call, tail: Extent) -> None:
        self._stage(call, "tail", partial(self.cube.set_tail, call, tail))

    def set_operand(self, call: Call, name: str, operand: Operand | None) -> None:
        apply = partial(self.cube.set_operand, call, name, operand)
        self._stage(call, name, apply, matters=operand is not None)

    def set_hf32(self, call: Call, mode: int | None) -> None:
        call.report(
            rules.MATMUL_BAD_MODE,
            "SetHF32 is documented only for kernels whose cube cores call Matmul directly",
            hint="use an AIC_ONLY kernel, or matmul_cube_only=True",
            severity="warning",
        )
        self._drop_staged(call)
        self.cube.set_hf32(call, mode)

    def iterate(self, call: Call, partial_sum: bool = False, sync: bool = True) -> bool:
        sharing.refuse_if_both_shared(call, self.cube.types)
        if self._iterates_left and not self._has_new_operand:
            self._iterates_left -= 1
            return True
        if (
            self.cube.is_exhausted and not self._has_new_operand
        ):  # The client counts the tiles itself.
            return False
        with self._post(call, sync, starts_pass=True):
            self.cube.iterate(call, partial_sum)
            if not sync:
                self._run_ahead(call)
        return True

    def _run_ahead(self, call: Call) -> None:
        """Iterate<false> computes the rest of the pass after its first tile."""
        cube = self.cube
        if not call.core.chip._has.staged_matmul_calls:
            if not self.workspace:
                checks.refuse(call, "sync=False without a workspace", "call set_workspace first")
            elif cube.types.c._space is not Space.UB:
                checks.refuse(call, "sync=False unless C is in VECIN", "use iterate_all for GM")
        self._tiles_ahead.extend(self._pack(call, self.workspace))
        self._iterates_left = len(self._tiles_ahead) - 1

    def _pack(self, call: Call, dst: Pointer | None, atomic: str = "") -> list[_ComputedTile]:
        """Write the held tile and all later ones, each into the next slot of a full tile's size."""
        cube = self.cube
        slot_size = int(cube.tiling.base_m) * int(cube.tiling.base_n)
        packed = []
        while result := cube.held:
            cube.held = None
            if dst:
                cube.write(call, result, Output(dst, atomic, packed=True))
            packed.append(_ComputedTile(result, dst, self._pipe.sync_point()))
            dst = dst.advance(slot_size) if dst else None
            cube.iterate(call)
        return packed

    def get_tensor_c(self, call: Call, output: Output, sync: bool = True) -> None:
        if not self._tiles_ahead:
            with self._post(call, sync=True):
                self.cube.get_tensor_c(call, output)
        else:
            result, slot, done = self._tiles_ahead.popleft()
            if slot and output.dst.space is Space.UB:  # The packed tile is copied unchanged.
                self._to_ub.join(done, call, self._cube_core)
                length = result.tile.height * result.tile.width * slot.dtype.sizeof()
                call.issue(self._to_ub).read(slot, length)
                output = output._replace(packed=True)
            self.cube.write(call, result, output)
        if output.dst.space is not Space.UB:
            call.core.scalar.join(self._pipe.sync_point(), call, self._cube_core)
        elif sync:
            call.core.scalar.join(self._to_ub.sync_point(), call)

    @property
    def has_tiles_ahead(self) -> bool:
        return bool(self._tiles_ahead)

    def next_slot(self, call: Call) -> Pointer | None:
        """Await the next tile of Iterate<false>, and leave it in the workspace."""
        if not (self._tiles_ahead and self._tiles_ahead[0].slot):
            return None
        _, slot, done = self._tiles_ahead.popleft()
        call.core.scalar.join(done, call, self._cube_core)
        return slot

    def iterate_all(self, call: Call, output: Output, sync: bool = True) -> None:
        if output.dst.space is Space.UB:
            call.require_chip(
                lambda chip: chip._has.cube_reaches_ub, "IterateAll into UB in a mixed kernel"
            )
            sharing.refuse_if_both_shared(call, self.cube.types)
        with self._passes.pair(call, self.cube.types, self._pipe) as computes:
            if not computes:
                self._post_without_work(call, sync)
                return
            with self._whole_pass(call, output, sync):
                sharing.check_fits_l1(call, self.cube.types, self.cube.single)
                if output.packed and output.dst.space is Space.GM:
                    self.cube.iterate(call)
                    self._pack(call, output.dst, output.atomic)
                else:
                    self.cube.iterate_all(call, output)

    def fake_iterate_all(self, call: Call, sync: bool) -> None:
        """IterateAll with fakeMsg, which only takes this core's turn."""
        with self._passes.pair(call, self.cube.types, self._pipe):
            self._post_without_work(call, sync)

    def _post_without_work(self, call: Call, sync: bool) -> None:
        self._staged.clear()
        with self._post(call, sync, starts_pass=True):
            pass

    def iterate_batch(
        self, call: Call, output: Output, batch: Batch, partial_sum: bool, sync: bool = True
    ) -> None:
        sharing.refuse_if_both_shared(call, self.cube.types)
        if output.dst.space is Space.UB and not sync:
            checks.refuse(call, "sync=False with C in UB")
        if partial_sum:  # It adds no bias, so losing an earlier pass's bias is harmless.
            self.cube.operands.pop("bias", None)
        with self._whole_pass(call, output, sync):
            self.cube.iterate_batch(call, output, batch, partial_sum)

    def iterate_n_batch(
        self, call: Call, output: Output, batch: Batch, loops: int, sync: bool
    ) -> None:
        sharing.refuse_if_both_shared(call, self.cube.types)
        with self._whole_pass(call, output, sync):
            results = batch_loops.run(call, self.cube, output, batch, loops)
            done = [(each, self._pipe.sync_point()) for each in results]
        self.batches = batch_loops.WaitingBatches(() if sync else done)

    @contextmanager
    def _whole_pass(self, call: Call, output: Output, sync: bool) -> Iterator[None]:
        """Surround a message that computes a whole pass, such as IterateAll."""
        if not self._has_new_operand and self.cube.operands.keys() >= {"A", "B"}:
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"in a mixed kernel, {call.name} needs a new SetTensorA or SetTensorB",
                hint="set an operand again before each pass",
            )
        self.cube.datapath.caches = False
        with self._post(call, sync, starts_pass=True):
            yield
            self.cube.end(call, keeps_sums=True)  # The cube core does this itself.
            if output.dst.space is Space.UB:
                self._pipe.join(self._to_ub.sync_point())
        self.cube.datapath.caches = True

    def promise(self) -> None:
        """Ask the cube core to signal when all the posted work is done."""
        self._promised.append(self._pipe.sync_point())

    def wait(self, call: Call) -> None:
        if self._promised:
            call.core.scalar.join(self._promised.popleft(), call, self._cube_core)
        else:
            name = call.name.removeprefix("Wait")
            call.report(
                rules.MATMUL_CALL_ORDER,
                f"{call.name} waits for ever: no {name} is going to signal",
                hint=f"pair it with one {name} that has sync=False and its wait flag set",
            )

    def end(self, call: Call) -> None:
        if self._was_sync:
            self._check_scope(call)
            # End posts a message, but the settings that this clears may never be needed.
            for setting, staged in self._staged.items():
                if staged.matters:
                    self._lost_at_end[setting] = staged.call, call
            self._staged.clear()
        self._drop_tiles_ahead(call)
        self.cube.end(call)

    def _drop_tiles_ahead(self, call: Call) -> None:
        if self._tiles_ahead:
            self.cube.held = self._tiles_ahead[0].result
            self.cube.drop_tile(call)
        self._tiles_ahead.clear()
        self._iterates_left = 0

    @property
    def _has_new_operand(self) -> bool:
        """Whether the next message starts a pass, and so carries the staged settings."""
        return "A" in self._staged or "B" in self._staged

    def _stage(
        self, call: Call, setting: str, apply: Callable[[], None], matters: bool = True
    ) -> None:
        if not matters or self._is_enabled(call, setting):
            self._staged[setting] = _Staged(call, apply, matters)
            self._lost_at_end.pop(setting, None)

    def _is_enabled(self, call: Call, setting: str) -> bool:
        switch = _SWITCHES.get(setting)
        if switch and not getattr(self.cube.types.config, switch):
            call.report(
                rules.MATMUL_SETTING_LOST,
                f"the cube core ignores {call.name}, because MatmulConfig's {switch} is False",
                hint=f"leave {switch} at True",
            )
            return False
        return True

    def _drop_staged(self, call: Call) -> None:
        if lost := [each for each in self._staged.values() if each.matters]:
            _report_loss(lost[0].call, call)
        self._staged.clear()

    def _apply_staged(self, call: Call) -> None:
        cube = self.cube
        while self._lost_at_end:
            _, (setter, end) = self._lost_at_end.popitem()
            _report_loss(setter, end)
        self._drop_tiles_ahead(call)
        had_bias = cube.operands.pop("bias", None)
        # An Iterate with enPartialSum adds to a held tile, and would drop the bias anyway.
        if had_bias and "bias" not in self._staged and not cube.held:
            call.report(
                rules.BIAS_DROPPED,
                "this pass runs with no bias, although the pass before had one",
                hint="in a mixed kernel, call set_bias for every pass, or disable_bias",
            )
        cube.rewind()
        for staged in self._staged.values():
            staged.apply()
        self._staged.clear()

    @contextmanager
    def _post(self, call: Call, sync: bool, starts_pass: bool = False) -> Iterator[None]:
        """Post a message. The body of the `with` is what the cube core does in answer."""
        core = call.core
        self._check_scope(call)
        if not self._registered:
            call.report(
                rules.MATMUL_NOT_READY,
                f"{call.name} is called on a Matmul that no cube core serves",
                hint="in a mixed kernel, pass every object to the one register_matmul",
            )
        server = self._servers.server(call)
        core.kernel_run.scheduler.give_way()  # The cube core takes the earlier message first.
        if starts_pass:
            self._was_sync = sync
            if self._has_new_operand:
                self._apply_staged(call)
        self._drop_staged(call)
        # The message is ordered after the core's stores.
        self._pipe.join(core.sync_point(PipeID.PIPE_MTE3), call)
        with self._servers.serving(call, server, self._pipe):
            yield
        if sync:
            core.scalar.join(self._pipe.sync_point(), call, self._cube_core)


def _report_loss(setter: Call, poster: Call) -> None:
    poster.report(
        rules.MATMUL_SETTING_LOST,
        f"{poster.name} posts a message that discards the staged {setter.name}",
        hint=_ORDER_HINT,
        also=[(setter.source, "this setting is lost")],
    )
