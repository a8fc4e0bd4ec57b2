"""IterateNBatch, and the calls that fetch its results."""

from hcclsim._data.enums import HardEvent
from hcclsim._data.usage import integer
from hcclsim._device.isa.sync.events import Events
from hcclsim._device.isa.table.kinds import Count
from hcclsim._device.isa.table.rows import method
from hcclsim._device.isa.tensors import GlobalTensor, LocalTensor
from hcclsim._device.library.matmul import checks
from hcclsim._device.library.matmul.batches import Batch
from hcclsim._device.library.matmul.cube import Output
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Space
from hcclsim._rules import matmul as rules
from hcclsim.asc._matmul_settings import OWN_MATMUL, MatmulSettings


class BatchLoopCalls(MatmulSettings):
    """A base of Matmul, which only keeps these calls in a file of their own."""

    @method("Matmul::IterateNBatch", owner=OWN_MATMUL)
    def iterate_n_batch(
        self,
        call: Call,
        batch_loop: int,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool = False,
        matrix_stride_a: Count = 0,
        matrix_stride_b: Count = 0,
        matrix_stride_c: int = 0,
        sync: bool = True,
        wait_iterate_batch: bool = False,
    ) -> None:
        """`batch_loop` IterateBatches over successive matrices, with C in the workspace."""
        self._pending = None
        loops, count_a, count_b = (
            integer(each, "each of IterateNBatch's counts", 1)
            for each in (batch_loop, batch_a, batch_b)
        )
        if not (client := self._client(call)):
            return
        if not self._types.config.is_n_batch:  # The vendor's call then does nothing.
            checks.refuse(call, "a MatmulConfig without isNBatch", "set is_n_batch=True")
            return
        if not client.workspace:
            hint = "call set_workspace first"
            call.report(rules.MATMUL_NOT_READY, f"{call.name} has no workspace for C", hint)
        assert client.workspace
        batch = Batch((count_a, count_b), (matrix_stride_a, matrix_stride_b))
        output = Output(client.workspace, packed=en_sequential_write)
        client.iterate_n_batch(call, output, batch, loops, sync)
        if wait_iterate_batch and not sync:
            client.promise()

    @method("Matmul::GetBatchTensorC", owner=OWN_MATMUL)
    def get_batch_tensor_c(
        self,
        call: Call,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool = False,
        tensor: LocalTensor | None = None,
        sync: bool = True,
    ) -> GlobalTensor | None:
        """Await the next batch of IterateNBatch<false>, and copy it to `tensor` or return it."""
        if not (client := self._client(call)):
            return None
        number, result = client.batches.take(call)
        if tensor is None:  # The vendor takes the batches to be contiguous, whatever the layout.
            tiling = client.cube.tiling
            size = max(batch_a, batch_b) * tiling.single_core_m * tiling.single_core_n
            assert client.workspace
            return GlobalTensor._at(client.workspace.advance(number * size), size)
        dst = self._pointer(call, tensor, self._types.c.dtype, Space.UB)
        result.copy(call, dst)
        if sync:
            call.core.extension(Events).order(call, HardEvent.MTE2_V)
        return None
