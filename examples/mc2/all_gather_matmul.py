"""AllGatherMatmul: c = (every rank's a, stacked) @ b. Each piece is multiplied as it arrives.

hcclsim launch -n 4 examples/mc2/all_gather_matmul.py

With --real, on 8 ranks: M=512, K=5120, N=640, as a tile of 448 rows and a tail of 64.
"""

import common
import numpy as np
from common import BARRIER, FP16, multiply

import hcclsim
from hcclsim import asc
from hcclsim.testing import assert_close

#       M, K, N, rows in a tile
SMALL = 80, 256, 96, 32
REAL = 512, 5120, 640, 448


class Tiling(common.PiecewiseTiling):
    local: asc.TCubeTiling  # for the rank's own a, which is not cut into pieces


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_0)
def all_gather_matmul(a, b, gathered, c, tiling):
    m, k, n = tiling.m, tiling.k, tiling.n
    mm, hccl = common.new_matmul(asc.TPipe()), common.connect(tiling)
    rank, ranks = hccl.get_rank_id(), hccl.get_rank_dim()

    # Every core prepares, because every core waits. Only core 0's calls reach the server.
    handles = []
    for run in tiling.runs():
        at, count = run.first_row * k, run.rows * k
        handle = hccl.all_gather(a + at, gathered + at, count, FP16, m * k, run.count, commit=True)
        handles.append(handle)

    multiply(mm, tiling.local, a, b, c + rank * m * n, m)  # this hides the first transfer

    for run, handle in zip(tiling.runs(), handles, strict=True):
        for start in run.starts():
            hccl.wait(handle)
            for row in (peer * m + start for peer in range(ranks) if peer != rank):
                multiply(mm, run.cube, gathered + row * k, b, c + row * n, run.rows)

    # Finalize clears the counters that slower cores may still wait on.
    asc.cross_core_set_flag(BARRIER, 0, asc.PipeID.PIPE_FIX)
    asc.cross_core_wait_flag(BARRIER)
    hccl.finalize()


def main(argv=None):
    args = common.parser(__doc__).parse_args(argv)
    m, k, n, tile_rows = REAL if args.real else SMALL
    world, blocks = hcclsim.world(), common.block_count(args.real)

    tiling = Tiling(m=m, k=k, n=n, local=common.cube_tiling(m, k, n, blocks))
    command = asc.HcclCMDType.HCCL_CMD_ALLGATHER
    common.fill_collective(tiling, world, command, "AllGather=level0:doublering")
    common.split_rows(tiling, m, tile_rows, m // tile_rows, blocks)
    a, b = common.operands(tiling, world.rank)
    gathered, c = common.unwritten(world.size, m, k), common.unwritten(world.size, m, n)

    all_gather_matmul[blocks](a, b, gathered, c, tiling)

    stacked = np.stack([common.operands(tiling, rank)[0] for rank in range(world.size)])
    axes = "source rank", "row", "column"
    assert_close(gathered, stacked, exact=True, axes=axes)
    assert_close(c, common.product(stacked, b), axes=axes)
    common.announce(f"AllGatherMatmul, M={m}, K={k}, N={n}")


if __name__ == "__main__":
    main()
