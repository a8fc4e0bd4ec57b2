"""Work that is timed inside its ranks. Each function checks its result, and gives seconds."""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

import hcclsim
from hcclsim import asc, reg

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "mc2"))
import common
import matmul_all_reduce as fused
from common import gm

M, K, N = 4096, 3072, 8192
TILE, LANES = 16384, 64  # floats


def timed(work):
    world = hcclsim.world()
    world.barrier()
    start = time.perf_counter()
    work()
    world.barrier()
    return time.perf_counter() - start


def on_ranks(ranks, job, chip=None):
    return max(hcclsim.run(job, ranks, chip=chip))


def touched(shape, dtype):
    """Page faults are the host's cost, so they stay out of both sides of a ratio."""
    return np.full(shape, 0, dtype)


def matmul_all_reduce():
    def job():
        blocks, tiling = fused.configure("", ["--real"], None, (M, K, N, 4))
        (a, b), y = common.operands(tiling, 0), touched((M, N), np.float16)
        seconds = timed(lambda: fused.matmul_all_reduce[blocks](a, b, y, tiling))
        np.testing.assert_allclose(y[-8:], 8 * common.product(a[-8:], b), rtol=0.01, atol=0.1)
        return seconds

    return on_ranks(8, job)


def bare_products():
    def job():
        a, b = (common.random_halves(shape).astype(np.float32) for shape in ((M, K), (K, N)))
        y = touched((M, N), np.float32)
        return timed(lambda: np.matmul(a, b, out=y))

    return on_ranks(8, job)


@asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
def product(a, b, c, tiling, by_tile):
    mm = common.new_matmul(asc.TPipe())
    if by_tile:

        def iterate_all(c):
            while mm.iterate():
                mm.get_tensor_c(c)

        mm.iterate_all = iterate_all
    common.multiply(mm, tiling, a, b, c, tiling.m)


def matmul(by_tile, size=2048):
    def job():
        a, c = common.random_halves((size, size)), touched((size, size), np.float16)
        cores = hcclsim.chip().aic_count
        tiling = common.cube_tiling(size, size, size, cores)
        seconds = timed(lambda: product[cores](a, a, c, tiling, by_tile))
        np.testing.assert_allclose(c[-8:], common.product(a[-8:], a), rtol=0.01, atol=0.1)
        return seconds

    return on_ranks(8, job)


@reg.simd_vf
def add_tile(z, x, y):
    a, b, mask = reg.vector_float(), reg.vector_float(), reg.asc_create_mask_b32(reg.PAT_ALL)
    for _ in range(TILE // LANES):
        at = reg.asc_update_addr_reg_b32(LANES)
        reg.asc_loadalign(a, x, at)
        reg.asc_loadalign(b, y, at)
        reg.asc_add(a, a, b, mask)
        reg.asc_storealign(z, a, at, mask)


@asc.jit
def add(x, y, z, count):
    x, y, z = gm(x), gm(y), gm(z)
    own_x, own_y, own_z = (
        asc.LocalTensor(asc.float32, addr=4 * TILE * at, tile_size=TILE) for at in range(3)
    )
    for start in range(asc.get_block_idx() * TILE, count, asc.get_block_num() * TILE):
        asc.data_copy(own_x, x[start], TILE)
        asc.data_copy(own_y, y[start], TILE)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        add_tile(own_z, own_x, own_y)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z[start], own_z, TILE)


def vector_add(simulated, count=64 << 20):
    def job():
        x, z = np.arange(count, dtype=np.float32), touched(count, np.float32)
        y = x[::-1].copy()
        seconds = timed(lambda: add[8](x, y, z, count) if simulated else np.add(x, y, out=z))
        assert np.array_equal(z, x + y)
        return seconds

    return on_ranks(1, job)


@asc.jit
def copy_columns(x, y, tiles):
    """Cores take turns at strided tiles, which is the race detector's hardest ordinary case."""
    source, target = gm(x), gm(y)
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 32)
    for tile in range(asc.get_block_idx(), tiles, asc.get_block_num()):
        start = tile // 16 * 512 + tile % 16 * 8
        asc.data_copy(local, source[start], asc.DataCopyParams(4, 1, 15, 0))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(target[start], local, asc.DataCopyParams(4, 1, 0, 15))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def _more_tiles(scale):
    x, y = np.ones((2, scale * 4800 * 32), np.float32)
    return lambda: copy_columns[8](x, y, scale * 4800)


def _more_launches(scale):
    x, y = np.ones((2, 16 * 32), np.float32)
    return lambda: all(copy_columns[8](x, y, 16) for _ in range(scale * 100))


def _more_data(scale):
    x = np.ones(scale << 22, np.float32)
    return lambda: hcclsim.world().all_reduce(x, out=x)


SCALINGS = {"data": (8, _more_data), "tiles": (1, _more_tiles), "launches": (1, _more_launches)}


def scaled(what, scale, in_mib):
    """Its time, or the peak of what it allocates."""
    ranks, prepare = SCALINGS[what]

    def job():
        prepare(1)()  # so that one-off costs do not flatter the ratio
        work = prepare(scale)
        if in_mib:
            tracemalloc.start()
        seconds = timed(work)
        return tracemalloc.get_traced_memory()[1] / 2**20 if in_mib else seconds

    return on_ranks(ranks, job)
