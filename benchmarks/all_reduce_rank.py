"""One rank of an AllReduce benchmark: all_reduce_rank.py LIBRARY DTYPE BYTES CALLS FOLDER.

It leaves the time of each call, and the time at which it ended, in FOLDER.
"""

import atexit
import json
import os
import sys
import time

import numpy as np

library, dtype, nbytes, calls, folder = sys.argv[1:]
count = int(nbytes) // (4 if dtype == "float32" else 2)


def gloo():
    import torch
    import torch.distributed as dist

    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=size)
    atexit.register(dist.destroy_process_group)
    x = torch.empty(count, dtype=getattr(torch, dtype))
    return rank, size, x, lambda: dist.all_reduce(x), dist.barrier


def mpich():
    from mpi4py import MPI

    world, x = MPI.COMM_WORLD, np.empty(count, dtype)
    return world.rank, world.size, x, lambda: world.Allreduce(MPI.IN_PLACE, x), world.Barrier


def host():
    import hcclsim
    from hcclsim import asc

    world, x = hcclsim.world(), np.empty(count, getattr(asc, dtype).numpy)
    return world.rank, world.size, x, lambda: world.all_reduce(x, out=x), world.barrier


def kernel():
    import hcclsim
    from hcclsim import asc
    from hcclsim.host import Mc2CcTilingConfig

    class Tiling(asc.Struct):
        init: asc.Mc2InitTiling
        collective: asc.Mc2CcTiling

    @asc.jit
    def all_reduce(x, tiling):
        hccl = asc.Hccl()
        hccl.init_v2(asc.get_hccl_context(0), tiling)
        hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "collective"))
        kind, op = asc.HcclDataType.HCCL_DATA_TYPE_FP32, asc.HcclReduceOp.HCCL_REDUCE_SUM
        hccl.wait(hccl.all_reduce(x, x, count, kind, op, commit=True))
        hccl.finalize()

    rank, size, x, _, barrier = host()
    command, tiling = asc.HcclCMDType.HCCL_CMD_ALLREDUCE, Tiling()
    config = Mc2CcTilingConfig(hcclsim.world().name, command, "AllReduce=level0:fullmesh")
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.collective)
    return rank, size, x, lambda: all_reduce[1](x, tiling), barrier


rank, size, x, all_reduce, barrier = globals()[library]()
samples = []
for _ in range(int(calls)):
    x[:] = 1
    barrier()
    start = time.perf_counter()
    all_reduce()
    samples.append(time.perf_counter() - start)
    barrier()  # so that a quick rank's refill does not slow another's call
assert (x == size).all()
with open(f"{folder}/{rank}.json", "w") as file:
    json.dump({"samples": samples, "ended": time.time()}, file)
