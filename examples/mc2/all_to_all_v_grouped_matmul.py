"""AlltoAllV + GroupedMatmul: tokens travel to their experts' ranks, and meet the experts' weights.

hcclsim launch -n 4 examples/mc2/all_to_all_v_grouped_matmul.py

Each expert has an AlltoAllV of its own, so one expert computes while the next one's rows arrive.
The routing is skewed; one expert gets nothing, and each rank skips another. The A2 has no
AlltoAllV. With --real, on 8 ranks: 4096 tokens, top-2, H=7168, 4 experts on a rank, N=4096.
"""

from itertools import accumulate

import common
import numpy as np
from common import FP16, multiply

import hcclsim
from hcclsim import asc
from hcclsim.testing import assert_close

#       rows that a rank sends (tokens x top-k), H, experts on a rank, N
SMALL = 48 * 2, 128, 3, 80
REAL = 4096 * 2, 7168, 4, 4096
MAX_EXPERTS = 256


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    collective: asc.Mc2CcTiling
    cube: asc.TCubeTiling
    ranks: asc.uint32
    experts: asc.uint32  # on each rank
    sent: asc.uint32 * MAX_EXPERTS  # rows, by destination and then by its expert: the order of x
    received: asc.uint32 * MAX_EXPERTS  # by expert and then by source: the order of the outputs


def prepare(hccl, x, permuted, tiling):
    """An AlltoAllV for each expert. The offsets make the transfer a permutation as well."""
    h, ranks, experts = tiling.cube.k_a, tiling.ranks, tiling.experts
    sent, received = (
        [rows * h for rows in each[: ranks * experts]] for each in (tiling.sent, tiling.received)
    )
    sent_at, received_at = ([0, *accumulate(each[:-1])] for each in (sent, received))
    handles = []
    for expert in range(experts):
        out, back = slice(expert, None, experts), slice(expert * ranks, (expert + 1) * ranks)
        send = x, sent[out], sent_at[out], FP16
        receive = permuted, received[back], received_at[back], FP16
        handles.append(hccl.all_to_all_v(*send, *receive, commit=True))
    return handles


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=True)
def all_to_all_v_grouped_matmul(x, weights, permuted, y, tiling):
    cube, ranks = tiling.cube, tiling.ranks
    h, n = cube.k_a, cube.n
    communicates = asc.ascend_is_aiv() and asc.get_block_idx() == 0
    if asc.ascend_is_aic():
        mm = common.new_matmul(asc.TPipe())
    elif communicates:
        hccl = common.connect(tiling)
        handles = prepare(hccl, x, permuted, tiling)

    row = 0
    for expert in range(tiling.experts):
        if communicates:
            hccl.wait(handles[expert])
        asc.sync_all(is_aiv_only=False)  # passes the news on to the cube cores
        rows = sum(tiling.received[expert * ranks : (expert + 1) * ranks])
        if asc.ascend_is_aic():
            multiply(mm, cube, permuted + row * h, weights + expert * h * n, y + row * n, rows)
        row += rows
    if communicates:
        hccl.finalize()


def route(rows, ranks, experts):
    """counts[source, destination, expert]. Every rank works out the same table."""
    rng = np.random.default_rng(0)
    popularity = 1 / rng.permutation(np.arange(1, ranks * experts + 1))
    popularity[1] = 0
    counts = []
    for source in range(ranks):
        odds = popularity.copy()
        odds[source * experts] = 0
        counts.append(rng.multinomial(rows, odds / odds.sum()))
    return np.reshape(counts, (ranks, ranks, experts))


def main(argv=None):
    parser = common.parser(__doc__)
    args = parser.parse_args(argv)
    rows, h, experts, n = REAL if args.real else SMALL
    world, blocks = hcclsim.world(), common.block_count(args.real)
    rank, ranks = world.rank, world.size
    if ranks * experts > MAX_EXPERTS:
        parser.error(f"it takes at most {MAX_EXPERTS // experts} ranks")
    counts = route(rows, ranks, experts)
    received = counts[:, rank].T

    # The cube's blocks are sized for an average expert; a popular one has more of them.
    cube = common.cube_tiling(rows // experts, h, n, blocks)
    tiling = Tiling(cube=cube, ranks=ranks, experts=experts)
    for index in range(ranks * experts):
        tiling.sent[index], tiling.received[index] = counts[rank].flat[index], received.flat[index]
    command = asc.HcclCMDType.HCCL_CMD_ALLTOALLV
    common.fill_collective(tiling, world, command, "AlltoAll=level0:fullmesh;level1:pairwise")

    def tokens(source, destination, expert):
        shape = counts[source, destination, expert], h
        return common.random_halves(shape, "x", source, destination, expert)

    x = np.concatenate([tokens(rank, *to) for to in np.ndindex(ranks, experts)])
    weights = common.random_halves((experts, h, n), "weights", rank)
    permuted, y = common.unwritten(received.sum(), h), common.unwritten(received.sum(), n)

    all_to_all_v_grouped_matmul[blocks](x, weights, permuted, y, tiling)

    ends = received.sum(axis=1).cumsum()
    for expert, end in enumerate(ends):
        arrived = np.concatenate([tokens(source, rank, expert) for source in range(ranks)])
        own = slice(end - len(arrived), end)
        assert_close(permuted[own], arrived, exact=True)
        assert_close(y[own], common.product(arrived, weights[expert]))
    loads = counts.sum(axis=0)
    common.announce(
        f"AlltoAllV + GroupedMatmul, H={h}, N={n}, {loads.min()} to {loads.max()} rows an expert"
    )


if __name__ == "__main__":
    main()
