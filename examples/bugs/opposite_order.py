"""Rank 3 prepares its two collectives in the opposite order.

On hardware, every rank times out after 1836 seconds. Reported as collective-mismatch.

    hcclsim launch -n 8 examples/bugs/opposite_order.py
"""

import numpy as np
from common import FP32, SUM, connect, make_tiling

import hcclsim
from hcclsim import asc

COUNT = 64


@asc.jit
def kernel(x, summed, gathered, tiling):
    hccl = connect(tiling)
    gather_first = hccl.get_rank_id() == 3  # fix: gather_first = False
    if gather_first:
        hccl.all_gather(x, gathered, COUNT, FP32, commit=True)
    hccl.all_reduce(x, summed, COUNT, FP32, SUM, commit=True)
    if not gather_first:
        hccl.all_gather(x, gathered, COUNT, FP32, commit=True)
    hccl.finalize()


x = np.ones(COUNT, np.float32)
kernel[1](x, np.empty_like(x), np.tile(x, hcclsim.world().size), make_tiling())
