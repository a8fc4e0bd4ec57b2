"""Ten tiles on four cores: in the last round, the two cores with no tile skip the barrier.

On hardware, the kernel hangs, but only for shapes that do not divide evenly. Reported as deadlock.

    hcclsim launch -n 1 examples/bugs/idle_core_skips_barrier.py
"""

from hcclsim import asc

TILES, CORES = 10, 4


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def kernel():
    rounds = range(asc.get_block_idx(), TILES, CORES)  # fix: rounds = range(0, TILES, CORES)
    for _ in rounds:
        asc.sync_all()


kernel[CORES]()
