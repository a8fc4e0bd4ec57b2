"""MatmulAllReduce: y = the sum over ranks of a @ b. A piece is reduced while the next is computed.

hcclsim launch -n 4 examples/mc2/matmul_all_reduce.py --shape 200 64 128 --tiles 3

With --real, on 8 ranks: M=16384, K=640, N=5120, in four tiles.
"""

import common
from common import BARRIER, FP16, SUM, multiply

import hcclsim
from hcclsim import asc

#       M, K, N, tiles
SMALL = 1536, 256, 2048, 5  # just large enough for a split to pay
REAL = 16384, 640, 5120, 4


def prepare(hccl, y, tiling):
    """An AllReduce in place for the tiles, and another for the tail. Returns their handles."""
    handles = []
    for run in tiling.runs():
        rows = y + run.first_row * tiling.n
        handles.append(hccl.all_reduce(rows, rows, run.rows * tiling.n, FP16, SUM, run.count))
    return handles


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_0)
def matmul_all_reduce(a, b, y, tiling):
    k, n = tiling.k, tiling.n
    mm = common.new_matmul(asc.TPipe())
    communicates = asc.get_block_idx() == 0  # the other cores never touch Hccl
    if communicates:
        hccl = common.connect(tiling)
        handles = prepare(hccl, y, tiling)

    for index, run in enumerate(tiling.runs()):
        for row in run.starts():
            multiply(mm, run.cube, a + row * k, b, y + row * n, run.rows)
            # Commit waits for no core and no pipe, so all must have written the piece.
            asc.cross_core_set_flag(BARRIER, 0, asc.PipeID.PIPE_FIX)
            asc.cross_core_wait_flag(BARRIER)
            if communicates:
                hccl.commit(handles[index])

    if communicates:
        # The CCU needs these Waits. With the AI CPU server, Finalize alone would do.
        for run, handle in zip(tiling.runs(), handles, strict=True):
            for _ in range(run.count):
                hccl.wait(handle)
        hccl.finalize()


def configure(doc, argv, small, real):
    """The number of blocks and the tiling that the command line asks for."""
    parser = common.parser(doc)
    parser.add_argument("--tiles", type=int, help="equal pieces of M; rows left over are the tail")
    parser.add_argument("--shape", type=int, nargs=3, metavar=("M", "K", "N"))
    args = parser.parse_args(argv)
    *shape, tiles = real if args.real else small
    m, k, n = args.shape or shape
    tiles = tiles if args.tiles is None else args.tiles
    if not 1 <= tiles <= min(m, 255):
        parser.error(f"--tiles must be from 1 to {min(m, 255)}")

    blocks, tiling = common.block_count(args.real), common.PiecewiseTiling(m=m, k=k, n=n)
    command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
    common.fill_collective(tiling, hcclsim.world(), command, "AllReduce=level0:doublering")
    common.split_rows(tiling, m, m // tiles, tiles, blocks)
    return blocks, tiling


def main(argv=None):
    blocks, tiling = configure(__doc__, argv, SMALL, REAL)
    m, k, n = tiling.m, tiling.k, tiling.n
    a, b = common.operands(tiling, hcclsim.world().rank)
    y = common.unwritten(m, n)

    matmul_all_reduce[blocks](a, b, y, tiling)

    common.check_summed_products(y[common.own_rows(m)], tiling)
    common.check_same_on_every_rank(y)
    common.announce(f"MatmulAllReduce, M={m}, K={k}, N={n}, tiles={tiling.tiles.count}")


if __name__ == "__main__":
    main()
