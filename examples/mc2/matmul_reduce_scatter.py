"""MatmulReduceScatter: y = this rank's rows of the sum over ranks of a @ b, sent piece by piece.

hcclsim launch -n 4 examples/mc2/matmul_reduce_scatter.py

With --real, on 8 ranks: M=16384, K=640, N=5120, in four pieces of 512 rows for each destination.
"""

import common
from common import BARRIER, FP16, SUM, multiply

import hcclsim
from hcclsim import asc

#       M, K, N, rows in a tile of one destination's share
SMALL = 480, 256, 96, 48
REAL = 16384, 640, 5120, 512


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_0)
def matmul_reduce_scatter(a, b, workspace, y, tiling):
    m, k, n = tiling.m, tiling.k, tiling.n
    mm, hccl = common.new_matmul(asc.TPipe()), common.connect(tiling)
    share = m // hccl.get_rank_dim()

    handles = []
    for run in tiling.runs():
        at, count = run.first_row * n, run.rows * n
        handle = hccl.reduce_scatter(workspace + at, y + at, count, FP16, SUM, share * n, run.count)
        handles.append(handle)

    for run, handle in zip(tiling.runs(), handles, strict=True):
        for start in run.starts():
            for row in range(start, m, share):  # the same piece of each destination's share
                multiply(mm, run.cube, a + row * k, b, workspace + row * n, run.rows)
            # Commit waits for no core and no pipe, so all must have written the piece.
            asc.cross_core_set_flag(BARRIER, 0, asc.PipeID.PIPE_FIX)
            asc.cross_core_wait_flag(BARRIER)
            hccl.commit(handle)

    # The CCU needs these Waits. With the AI CPU server, Finalize alone would do.
    for run, handle in zip(tiling.runs(), handles, strict=True):
        for _ in range(run.count):
            hccl.wait(handle)
    # Finalize clears the counters that slower cores may still wait on.
    asc.cross_core_set_flag(BARRIER, 0, asc.PipeID.PIPE_FIX)
    asc.cross_core_wait_flag(BARRIER)
    hccl.finalize()


def main(argv=None):
    parser = common.parser(__doc__)
    args = parser.parse_args(argv)
    m, k, n, tile_rows = REAL if args.real else SMALL
    world, blocks = hcclsim.world(), common.block_count(args.real)
    if m % world.size:
        parser.error(f"the number of ranks must divide M={m}")
    share = m // world.size

    tiling = common.PiecewiseTiling(m=m, k=k, n=n)
    command = asc.HcclCMDType.HCCL_CMD_REDUCE_SCATTER
    common.fill_collective(tiling, world, command, "ReduceScatter=level0:doublering")
    common.split_rows(tiling, share, tile_rows, share // tile_rows, blocks)
    a, b = common.operands(tiling, world.rank)
    y = common.unwritten(share, n)

    matmul_reduce_scatter[blocks](a, b, common.unwritten(m, n), y, tiling)

    common.check_summed_products(y, tiling)
    common.announce(f"MatmulReduceScatter, M={m}, K={k}, N={n}")


if __name__ == "__main__":
    main()
