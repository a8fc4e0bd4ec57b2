"""Sharing widened operands among cores changes no bit and no finding."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.library.matmul import operand_cache
from hcclsim.host import Mc2CcTilingConfig
from support import drain, gm, run
from support.matmul import DIRECT, HALF, kind, launch, product, silently, small, tiling_for, whole

SIDE, CORES, STEPS, BLOCKS = 32, 3, 12, 6
SIZE, ALWAYS, NEVER = SIDE * SIDE, 0, 1 << 60


def random_products(seed, has_barriers):
    """Each core multiplies random blocks of one array.

    One product in each step replaces a block.
    """
    rng = np.random.default_rng(seed)
    shape = BLOCKS + STEPS * CORES, SIDE, SIDE
    memory = (rng.normal(size=shape) / SIDE**0.5).astype(np.float16)
    steps = [(rng.permutation(BLOCKS), rng.integers(1, BLOCKS, (CORES, 2))) for _ in range(STEPS)]
    types = kind(trans=True), HALF, HALF
    tiling = tiling_for(types, (SIDE,) * 3)

    def body(mm, memory):
        core = asc.get_block_idx()
        for step, (blocks, choices) in enumerate(steps):
            a, b = blocks[choices[core]].tolist()
            c = int(blocks[0]) if step % CORES == core else BLOCKS + step * CORES + core
            mm.set_tensor_a(memory[a * SIZE], step % 2 == 1)
            mm.set_tensor_b(memory[b * SIZE])
            mm.iterate_all(memory[c * SIZE])
            if has_barriers:
                asc.cross_core_set_flag(3, 0, asc.PipeID.PIPE_FIX)
                asc.cross_core_wait_flag(3)
        mm.end()

    try:
        found = launch(body, types, tiling, memory, path=asc.KernelType.MIX_AIC_1_0, blocks=CORES)
    except hcclsim.SimulationError as error:
        found = error
    return memory.tobytes(), list(map(str, found.diagnostics))


@pytest.mark.parametrize("has_barriers", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_products_are_the_same_with_and_without_the_cache(seed, has_barriers):
    def job(fewest, most_bytes):
        operand_cache._FEWEST, operand_cache._MOST_BYTES = fewest, most_bytes
        return random_products(seed, has_barriers)

    settings = (NEVER, NEVER), (ALWAYS, NEVER), (ALWAYS, 3 * 4 * SIZE)
    plain, *cached = (run(job, args=each, seed=seed)[0] for each in settings)
    assert cached == [plain, plain]
    assert bool(plain[1]) != has_barriers


def test_cores_share_one_widening_of_each_operand():
    def job():
        widened, widen = [], arithmetic.widen
        arithmetic.widen = lambda *args: widened.append(args) or widen(*args)
        a, b, c = small((256, 512)), small((512, 256)), np.zeros((CORES, 256, 256), np.float16)

        def body(mm, a, b, c):
            whole(mm, a, b, c[asc.get_block_idx() * 256 * 256])

        silently(body, (HALF,) * 3, tiling_for((HALF,) * 3, (256, 256, 512)), a, b, c, blocks=CORES)
        np.testing.assert_array_equal(c, [product(a, b)] * CORES)
        return len(widened)

    assert run(job) == [2]


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    collective: asc.Mc2CcTiling
    cube: asc.TCubeTiling


@asc.jit(kernel_type=DIRECT)
def multiply_around_an_all_reduce(a, b, c, tiling):
    mm, hccl = asc.Matmul(HALF, HALF, HALF), asc.Hccl()
    asc.register_matmul(asc.TPipe(), asc.get_sys_workspace(), mm, tiling.cube)
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "collective"))
    whole(mm, gm(a), gm(b), gm(c))
    drain()
    halves, add = asc.HcclDataType.HCCL_DATA_TYPE_FP16, asc.HcclReduceOp.HCCL_REDUCE_SUM
    hccl.wait(hccl.all_reduce(a, a, SIZE, halves, add, commit=True))
    whole(mm, gm(a), gm(b), gm(c + SIZE))
    hccl.finalize()


def test_an_operand_that_a_collective_has_changed_is_widened_again():
    a, b = small((SIDE, SIDE)), small((SIDE, SIDE), seed=1)

    def job():
        operand_cache._FEWEST = ALWAYS
        tiling = Tiling(cube=tiling_for((HALF,) * 3, (SIDE,) * 3))
        command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
        config = Mc2CcTilingConfig(hcclsim.world().name, command, "AllReduce=level0:fullmesh")
        config.get_tiling(tiling.init)
        config.get_tiling(tiling.collective)
        c = np.zeros((2, SIDE, SIDE), np.float16)
        multiply_around_an_all_reduce[1](a.copy(), b, c, tiling)
        return c

    np.testing.assert_array_equal(run(job, 2), [[product(a, b), product(2 * a, b)]] * 2)
