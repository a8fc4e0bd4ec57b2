"""SetCcTilingV2 keeps one tiling for each op type, so both can be set before either is used.

hcclsim launch -n 4 --chip A3 examples/tiling_per_op_type.py
"""

import numpy as np

import hcclsim
from hcclsim import asc, host

COUNT = 64


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling  # always first
    all_gather: asc.Mc2CcTiling
    all_reduce: asc.Mc2CcTiling


@asc.jit
def gather_then_reduce(x, gathered, summed, tiling):
    hccl = asc.Hccl()
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    for entry in ("all_gather", "all_reduce"):
        if hccl.set_cc_tiling_v2(asc.offsetof(Tiling, entry)) != asc.HCCL_SUCCESS:
            return
    fp16, total = asc.HcclDataType.HCCL_DATA_TYPE_FP16, asc.HcclReduceOp.HCCL_REDUCE_SUM
    hccl.wait(hccl.all_gather(x, gathered, COUNT, fp16, commit=True))
    hccl.wait(hccl.all_reduce(x, summed, COUNT, fp16, total, commit=True))
    hccl.finalize()


def make_tiling(group):
    tiling = Tiling()
    config = host.Mc2CcTilingConfig(
        group.name, asc.HcclCMDType.HCCL_CMD_ALLGATHER, "AllGather=level0:doublering"
    )
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.all_gather)
    config.set_op_type(asc.HcclCMDType.HCCL_CMD_ALLREDUCE)  # one config fills every entry
    config.set_alg_config("AllReduce=level0:ring")
    config.get_tiling(tiling.all_reduce)
    return tiling


def main():
    world = hcclsim.world()
    x = np.full(COUNT, world.rank, np.float16)
    gathered, summed = np.empty((world.size, COUNT), np.float16), np.empty(COUNT, np.float16)

    launch = gather_then_reduce[1](x, gathered, summed, make_tiling(world))

    np.testing.assert_array_equal(gathered.T, [range(world.size)] * COUNT)
    np.testing.assert_array_equal(summed, sum(range(world.size)))
    if world.rank == 0:
        for task in launch.tasks:
            print(f"{task.op} used the tiling at offset {task.tiling_offset}: {task.algorithm}")


if __name__ == "__main__":
    main()
