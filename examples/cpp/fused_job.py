"""Runs op_kernel/matmul_all_reduce_add.cpp, as it is, on every rank.

hcclsim launch -n 8 examples/cpp/fused_job.py
"""

from pathlib import Path

import numpy as np

import hcclsim
from hcclsim import asc, host

M, N, K = 512, 1024, 256
TILES, BLOCKS = 4, 4
SOURCE = Path(__file__).parent / "op_kernel/matmul_all_reduce_add.cpp"


class Tiling(asc.Struct):  # the members of the C++ struct, in its order
    init: asc.Mc2InitTiling
    all_reduce: asc.Mc2CcTiling
    cube: asc.TCubeTiling


kernel = hcclsim.load_kernel(SOURCE, "matmul_all_reduce_add")
world, tiling = hcclsim.world(), Tiling()

command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
config = host.Mc2CcTilingConfig(world.name, command, "AllReduce=level0:fullmesh")
config.get_tiling(tiling.init)
config.get_tiling(tiling.all_reduce)
tiler = host.MatmulApiTiling(host.get_ascendc_platform())
for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type):
    set_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.float16)
tiler.set_org_shape(M, N, K)
tiler.set_shape(M // TILES, N // (2 * BLOCKS), K)
tiler.get_tiling(tiling.cube)

# Small integers keep every float16 sum exact.
random = np.random.default_rng(world.rank)
a, b, residual = (random.integers(-1, 2, s).astype(np.float16) for s in ((M, K), (K, N), (M, N)))
y = np.empty((M, N), np.float16)

kernel[BLOCKS](a, b, residual, y, tiling)

np.testing.assert_array_equal(y, world.all_reduce(a.astype("f4") @ b.astype("f4")) + residual)
if world.rank == 0:
    print(f"correct on {world.size} ranks, from C++")
