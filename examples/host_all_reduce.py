"""A job is an ordinary script that runs once on each rank.

hcclsim launch -n 4 examples/host_all_reduce.py
"""

import numpy as np

import hcclsim

world = hcclsim.world()
total = world.all_reduce(np.full(3, world.rank + 1))

np.testing.assert_array_equal(total, world.size * (world.size + 1) // 2)
print(f"the sum over {world.size} ranks is {total}")
