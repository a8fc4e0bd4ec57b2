"""Two cores each write half of a tile, and core 0 commits it without waiting for core 1.

On hardware, the AllReduce sometimes sums stale rows. Reported as hccl-buffer-race.

    hcclsim launch -n 8 examples/bugs/missing_barrier.py
"""

import numpy as np
from common import FP32, SUM, connect, global_tensor, make_tiling

from hcclsim import asc

HALF = 64


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def kernel(tile, tiling):
    hccl = connect(tiling)
    handle = hccl.all_reduce(tile, tile, 2 * HALF, FP32, SUM)

    rows = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, 0, HALF)
    asc.duplicate(rows, 1.0, HALF)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(global_tensor(tile + asc.get_block_idx() * HALF), rows, HALF)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # fix: asc.sync_all()

    hccl.commit(handle)
    hccl.finalize()


kernel[2](np.zeros(2 * HALF, np.float32), make_tiling())
