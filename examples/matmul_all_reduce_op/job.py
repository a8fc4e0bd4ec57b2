"""Runs this folder's operator through its own host code, on every rank.

hcclsim launch -n 8 examples/matmul_all_reduce_op/job.py
"""

from pathlib import Path

import numpy as np

import hcclsim

op, world = hcclsim.load_operator(Path(__file__).parent), hcclsim.world()

# Small integers keep every float16 sum exact.
random = np.random.default_rng(world.rank)
x1, x2 = (random.integers(-1, 2, shape).astype(np.float16) for shape in ((512, 256), (256, 200)))
bias = np.arange(200, dtype=np.float32)

y = op(x1, x2, bias, group=world)

np.testing.assert_array_equal(y, world.all_reduce(x1.astype(np.float32) @ x2) + bias)
if world.rank == 0:
    call = op.last_call
    print(f"correct on {world.size} ranks, with {call.blocks} blocks and key {call.tiling_key}")
