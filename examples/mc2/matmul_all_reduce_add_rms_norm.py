"""MatmulAllReduceAddRmsNorm: y = residual + the sum over ranks of a @ b, and norm = RMSNorm(y).

hcclsim launch -n 4 --chip A2 examples/mc2/matmul_all_reduce_add_rms_norm.py

Nothing calls Wait. Vector core 0 polls Query and tells the other vector cores, through a word in
GM, how many pieces they may normalise. Like the kernels that ship, it uses the deprecated Init and
SetCcTiling, so it is for the A2 and A3. With --real, on 8 ranks: M=16384, K=640, N=5120.
"""

import common
import numpy as np
from common import gm, multiply
from matmul_all_reduce import REAL, configure, prepare

import hcclsim
from hcclsim import asc
from hcclsim.testing import assert_close

SMALL = 50, 64, 128, 3  # M, K, N, tiles
EPSILON = 1e-6


class AddRmsNorm:
    def __init__(self, pipe, summed, residual, gamma, y, norm, n):
        self.summed, self.residual, self.y, self.norm, self.n = summed, residual, y, norm, n
        self.rows = common.FloatRows(pipe, n)
        self.gamma, self.row, self.other, self.work = (
            common.scratch(pipe, asc.float32, n) for _ in range(4)
        )
        self.rows.load(self.gamma, gamma)

    def process(self, first_row, count):
        """This vector core's share of those rows."""
        row, other, n = self.row, self.other, self.n
        for index in common.own_share(count):
            at = (first_row + index) * n
            self.rows.load(row, self.summed + at)
            self.rows.load(other, self.residual + at)
            asc.add(row, row, other, n)
            self.rows.store(self.y + at, row)
            asc.mul(other, row, row, n)
            asc.reduce_sum(other, other, self.work, n)
            asc.muls(row, row, (other.get_value(0) / n + EPSILON) ** -0.5, n)
            asc.mul(row, row, self.gamma, n)
            self.rows.store(self.norm + at, row)


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=True)
def matmul_all_reduce_add_rms_norm(a, b, residual, gamma, summed, progress, y, norm, tiling):
    k, n, pipe = tiling.k, tiling.n, asc.TPipe()
    communicates = asc.ascend_is_aiv() and asc.get_block_idx() == 0
    if asc.ascend_is_aic():
        mm = common.new_matmul(pipe)
    elif communicates:
        hccl = asc.Hccl()
        hccl.init(asc.get_hccl_context(0), tiling)
        hccl.set_cc_tiling(tiling.collective)
        handles = prepare(hccl, summed, tiling)

    for index, run in enumerate(tiling.runs()):
        for row in run.starts():
            if asc.ascend_is_aic():
                multiply(mm, run.cube, a + row * k, b, summed + row * n, run.rows)
            asc.sync_all(is_aiv_only=False)
            if communicates:
                hccl.commit(handles[index])
    if asc.ascend_is_aic():
        return

    add_rms_norm, word = AddRmsNorm(pipe, summed, residual, gamma, y, norm, n), gm(progress)
    for index, run in enumerate(tiling.runs()):
        done = 0
        while done < run.count:
            if communicates:
                while (finished := hccl.query(handles[index])) == done:
                    pass
                word.set_value(0, finished)
                asc.data_cache_clean_and_invalid(word)  # out of this core's cache
            asc.sync_all()
            asc.data_cache_clean_and_invalid(word)  # or the cache would give last round's number
            finished = word.get_value(0)
            add_rms_norm.process(run.first_row + done * run.rows, (finished - done) * run.rows)
            done = finished
            asc.sync_all()  # every core has read the word before it changes
    if communicates:
        hccl.finalize()


def main(argv=None):
    blocks, tiling = configure(__doc__, argv, SMALL, REAL)
    m, k, n = tiling.m, tiling.k, tiling.n
    a, b = common.operands(tiling, hcclsim.world().rank)
    residual, gamma = common.random_halves((m, n), "residual"), common.random_halves(n, "gamma")
    summed, y, norm = (common.unwritten(m, n) for _ in range(3))
    progress = np.zeros(16, np.int32)  # a whole cache line

    kernel = matmul_all_reduce_add_rms_norm[blocks]
    kernel(a, b, residual, gamma, summed, progress, y, norm, tiling)

    own = common.own_rows(m)
    common.check_summed_products(summed[own], tiling)
    added = summed[own].astype(np.float32) + residual[own]
    assert_close(y[own], added.astype(np.float16), exact=True)
    mean_squares = np.mean(added * added, axis=1, keepdims=True)
    assert_close(norm[own], added / np.sqrt(mean_squares + EPSILON) * gamma)
    for result in (y, norm):
        common.check_same_on_every_rank(result)
    common.announce(f"MatmulAllReduceAddRmsNorm, M={m}, K={k}, N={n}, tiles={tiling.tiles.count}")


if __name__ == "__main__":
    main()
