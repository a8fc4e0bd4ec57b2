"""The kernel's Matmul API: the calls that compute, and REGIST_MATMUL_OBJ."""

from itertools import zip_longest
from typing import Any

from hcclsim._data.cube_tiling import TCubeTiling
from hcclsim._data.enums import HardEvent
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import instance, integer
from hcclsim._device.isa.buffers.local_memory import vector_cores_ub
from hcclsim._device.isa.buffers.tpipe import TPipe
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import ascendc, method
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, LocalTensor, Tensor
from hcclsim._device.library.matmul import checks
from hcclsim._device.library.matmul.batches import Batch
from hcclsim._device.library.matmul.cube import Cube, Output
from hcclsim._device.library.matmul.kfc import CubeClient
from hcclsim._device.library.matmul.registration import Registration
from hcclsim._device.machine.call import Call
from hcclsim._device.machine.core import LeaveKernel
from hcclsim._device.memory.spaces import Pointer, Space
from hcclsim._rules import matmul as rules
from hcclsim._rules.job import UNSUPPORTED
from hcclsim.asc._matmul_batch_loops import BatchLoopCalls
from hcclsim.asc._matmul_settings import OWN_MATMUL

_ATOMICS = "", "sum", "max", "min"  # The operator for each value of en_atomic.


class Matmul(BatchLoopCalls):
    """Matmul<A, B, C, Bias, CFG>: C = A x B + bias over this core's single shape.

    It never looks at the block index: the kernel moves each pointer to its own block.
    `en_atomic` is 0 to store, 1 to add, 2 for the maximum and 3 for the minimum. `sync` matters
    only on the vector cores of a mixed kernel.
    """

    @method("Matmul::Iterate", owner=OWN_MATMUL)
    def iterate(self, call: Call, en_partial_sum: bool = False, sync: bool = True) -> bool:
        """Compute the next tile. False when none is left: `while mm.iterate():`."""
        self._pending = None
        return bool(self._unit and self._unit.iterate(call, en_partial_sum, sync))

    @method("Matmul::GetTensorC", owner=OWN_MATMUL)
    def get_tensor_c(
        self,
        call: Call,
        tensor: Tensor | None = None,
        en_atomic: int = 0,
        en_sequential_write: bool = False,
        sync: bool = True,
    ) -> GlobalTensor | None:
        """Write the current tile at its place in C, or packed at `tensor`.

        With no tensor, return the next tile of Iterate<false> where it lies in the workspace.
        """
        if tensor is None:
            return self._tile_in_workspace(call)
        output = self._output(call, tensor, en_atomic, en_sequential_write)
        if self._types.config.is_partial_output and not output.packed:
            checks.refuse(call, "partial output without en_sequential_write")
        if self._unit:
            self._unit.get_tensor_c(call, output, sync)
        return None

    def _tile_in_workspace(self, call: Call) -> GlobalTensor:
        slot = self._unit.next_slot(call) if isinstance(self._unit, CubeClient) else None
        if not slot:
            _report_no_tile(call)
        assert slot
        return GlobalTensor._at(slot, 0)

    @method("Matmul::AsyncGetTensorC", owner=OWN_MATMUL)
    def async_get_tensor_c(self, call: Call, c: LocalTensor) -> None:
        """The older form of GetTensorC<false>: start to copy the next tile of Iterate<false>."""
        if client := self._client(call):
            if not client.has_tiles_ahead:
                _report_no_tile(call)
            client.get_tensor_c(call, self._output(call, c, 0, True), sync=False)

    @method("Matmul::WaitGetTensorC", owner=OWN_MATMUL)
    def wait_get_tensor_c(self, call: Call) -> None:
        """Order the vector unit after the copy that GetTensorC<false> started."""
        call.core.extension(Events).order(call, HardEvent.MTE2_V)

    @method("Matmul::IterateAll", owner=OWN_MATMUL)
    def iterate_all(
        self,
        call: Call,
        tensor: Tensor,
        en_atomic: int = 0,
        sync: bool = True,
        en_sequential_write: bool | None = None,
        wait_iterate_all: bool | None = None,
        fake_msg: bool | None = None,
    ) -> None:
        """Compute and write every tile. `tensor` is this core's first element of C.

        With IBShare, `fake_msg` computes nothing, and only matches the other vector core's call.
        """
        self._pending = None
        output = self._output(call, tensor, en_atomic, en_sequential_write)
        if fake_msg and not self._types.shares_any:
            checks.refuse(
                call, "fakeMsg without IBShare", "give A's or B's MatmulType ib_share=True"
            )
        if self._types.config.is_partial_output:
            checks.refuse(call, "partial output", "fetch each slice with iterate and get_tensor_c")
        if fake_msg and self._types.shares_any and isinstance(self._unit, CubeClient):
            self._unit.fake_iterate_all(call, sync)
        elif self._unit:
            self._unit.iterate_all(call, output, sync)
        if isinstance(self._unit, CubeClient) and wait_iterate_all and not sync:
            self._unit.promise()

    @method("Matmul::IterateBatch", owner=OWN_MATMUL)
    def iterate_batch(
        self,
        call: Call,
        tensor: Tensor,
        batch_a: int | None = None,
        batch_b: int | None = None,
        en_sequential_write: bool = False,
        matrix_stride_a: Count = 0,
        matrix_stride_b: Count = 0,
        matrix_stride_c: int = 0,
        en_partial_sum: bool = False,
        en_atomic: int = 0,
        sync: bool = True,
        wait_iterate_batch: bool = False,
    ) -> None:
        """Max(batch_a, batch_b) whole products. The counts default to SetBatchNum's.

        A stride that is not 0 replaces the layout's distance between matrices; C's is reserved.
        With `en_partial_sum` the accumulator is never cleared, so each C is a running sum.
        """
        self._pending = None
        output = self._output(call, tensor, en_atomic, en_sequential_write)
        count_a, count_b = (
            integer(default if given is None else given, "each of IterateBatch's counts", 1)
            for given, default in zip((batch_a, batch_b), self._batch_counts, strict=True)
        )
        batch = Batch((count_a, count_b), (matrix_stride_a, matrix_stride_b))
        if self._unit:
            self._unit.iterate_batch(call, output, batch, en_partial_sum, sync)
        if isinstance(self._unit, CubeClient) and wait_iterate_batch and not sync:
            self._unit.promise()

    @method("Matmul::WaitIterateAll", owner=OWN_MATMUL)
    def wait_iterate_all(self, call: Call) -> None:
        """Await one IterateAll with sync=False and wait_iterate_all=True."""
        self._wait(call)

    @method("Matmul::WaitIterateBatch", owner=OWN_MATMUL)
    def wait_iterate_batch(self, call: Call) -> None:
        """Await one IterateBatch with sync=False and wait_iterate_batch=True."""
        self._wait(call)

    def _wait(self, call: Call) -> None:
        if isinstance(self._unit, CubeClient):
            self._unit.wait(call)

    @method("Matmul::End", owner=OWN_MATMUL)
    def end(self, call: Call) -> None:
        """Free the cube's buffers. Shapes and pointers stay."""
        self._pending = None
        if self._unit:
            self._unit.end(call)

    def _output(self, call: Call, tensor: Tensor, en_atomic: int, packed: bool | None) -> Output:
        dst = self._pointer(call, tensor, self._types.c.dtype, Space.UB)
        if dst.space is Space.UB and isinstance(self._unit, Cube):
            dst = self._in_vector_core(call, dst)
        atomic = _ATOMICS[integer(en_atomic, f"{call.name}'s en_atomic", 0, len(_ATOMICS) - 1)]
        if atomic and dst.space is not Space.GM:
            checks.refuse(call, "an atomic write to UB", "atomics act only on GM")
            atomic = ""
        if atomic and dst.dtype.is_float and dst.dtype.bits == 8:
            call.report(UNSUPPORTED, f"there are no atomics on {dst.dtype}")
        if atomic and isinstance(self._unit, Cube):
            # Atomic updates then happen in order of virtual time.
            call.core.kernel_run.scheduler.give_way()
        return Output(dst, atomic, bool(packed))

    def _in_vector_core(self, call: Call, dst: Pointer) -> Pointer:
        """A cube core has no UB, so its tensor only gives an address in a vector core's."""
        call.require_chip(
            lambda chip: chip._has.cube_reaches_ub, f"{call.name} from a cube core into UB"
        )
        if not call.core.kernel_run.shape.aivs:
            call.report(
                UNSUPPORTED,
                f"{call.name} writes to UB, but the kernel has no vector core to own it",
                hint="give the kernel a MIX_AIC kernel_type, and matmul_cube_only=True",
            )
        if dst.memory.owner is not call.core:
            return dst  # The write will be refused.
        return dst._replace(memory=vector_cores_ub(call.core, self._sub_block))


def _report_no_tile(call: Call) -> None:
    call.report(
        rules.MATMUL_NOT_READY,
        f"{call.name} takes a tile of Iterate<false>, but no tile is waiting in the workspace",
        hint="call set_workspace and iterate(sync=False) first, in a mixed kernel",
    )


def register_matmul(
    pipe: TPipe,
    workspace: GlobalAddress | None,
    matmul: Matmul,
    tiling: TCubeTiling | None = None,
    *more: Matmul | TCubeTiling | None,
) -> None:
    """REGIST_MATMUL_OBJ: up to 4 objects, each followed by its tiling, or by None to Init later.

    In a mixed kernel, cube cores serve their vector cores in this call, and run nothing after it.
    """
    call = Call.begin("REGIST_MATMUL_OBJ")
    instance(pipe, TPipe, "register_matmul's pipe")
    objects = [instance(each, Matmul, "register_matmul's object") for each in (matmul, *more[::2])]
    call.core.extension(Registration).open(call, len(objects))
    if call.core.kind is CoreKind.AIC and not call.core.kernel_run.cube_only:
        raise LeaveKernel
    tilings: tuple[Any, ...] = tiling, *more[1::2]
    for each, its_tiling in zip_longest(objects, tilings):
        _register_object(call, each, its_tiling)


# The C++ macro takes three steps: it enters its scope, registers each object, and leaves.
_macro_step = ascendc("REGIST_MATMUL_OBJ", "", cpp=None)


@_macro_step
def _enter_scope(call: Call, pipe: TPipe, objects: int) -> bool:
    """Connect Matmul objects to the cube cores, until the enclosing block ends.

    The cores that have no use for the objects return from the enclosing function.
    """
    registration = call.core.extension(Registration)
    if outer := registration.opened:
        call.report(
            rules.MATMUL_NOT_READY,
            f"{call.name} runs within the scope of another, which the cube core never got past",
            hint="pass every object to one REGIST_MATMUL_OBJ, or put each in a function of its own",
            also=[(outer.source, "the cube core serves this one")],
        )
    registration.open(call, objects)
    calling_kind = CoreKind.AIC if call.core.kernel_run.cube_only else CoreKind.AIV
    return call.core.kind is calling_kind


@_macro_step
def _register_object(call: Call, matmul: Matmul, tiling: TCubeTiling | None) -> None:
    if isinstance(matmul._unit, CubeClient):
        call.core.extension(Registration).add(call, matmul._unit)
    if tiling is not None:
        matmul._init(call, tiling)


@_macro_step
def _leave_scope(call: Call) -> None:
    call.core.extension(Registration).close(call)
