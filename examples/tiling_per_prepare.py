"""Two AllReduces with different tilings. Each Prepare captures the tiling that is set just then.

On the A3 the tiling picks the algorithm, which fixes the order of a float16 sum, and so its bits.

    hcclsim launch -n 8 --chip A3 examples/tiling_per_prepare.py
"""

import numpy as np

import hcclsim
from hcclsim import asc, host

COUNT = 1024


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    first: asc.Mc2CcTiling
    second: asc.Mc2CcTiling


@asc.jit
def reduce_twice(x, y, z, tiling):
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    fp16, total = asc.HcclDataType.HCCL_DATA_TYPE_FP16, asc.HcclReduceOp.HCCL_REDUCE_SUM
    for entry, result in (("first", y), ("second", z)):
        # Both are for AllReduce and share one slot, so set the second only after the first Prepare.
        if hccl.set_cc_tiling_v2(asc.offsetof(Tiling, entry)) != asc.HCCL_SUCCESS:
            return
        hccl.wait(hccl.all_reduce(x, result, COUNT, fp16, total, commit=True))
    hccl.finalize()


def make_tiling(group):
    tiling = Tiling()
    config = host.Mc2CcTilingConfig(
        group.name, asc.HcclCMDType.HCCL_CMD_ALLREDUCE, "AllReduce=level0:fullmesh"
    )
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.first)
    config.set_alg_config("AllReduce=level0:doublering")
    config.get_tiling(tiling.second)
    return tiling


def main():
    world = hcclsim.world()
    x = np.random.default_rng(world.rank).uniform(1, 2, COUNT).astype(np.float16)
    y, z = np.empty_like(x), np.empty_like(x)

    launch = reduce_twice[1](x, y, z, make_tiling(world))

    exact = world.all_reduce(x.astype(np.float64))
    for result in (y, z):
        np.testing.assert_allclose(result, exact, rtol=world.size * 2**-11)
    if world.rank == 0:
        first, second = (task.algorithm for task in launch.tasks)
        print(f"{first} and {second} round {np.sum(y != z)} of {COUNT} sums differently")


if __name__ == "__main__":
    main()
