"""A chip with round figures, so that a test can work its times out by hand."""

import numpy as np

import hcclsim
from hcclsim import asc
from support import gm, ub
from support.hccl import FP32, SUM, connect, make_tiling, mixed

MIB = 1 << 20
LAUNCH_US = 2
_PLAIN_ENGINE = """
start_us = 10
peer_us = 0
step_us = 0
network_step_us = 0
floor_us = 0
link_share = 1
port_share = 1
reduce_gb_s = 0
staging_gb_s = 0
"""
ROUND = f"""
[timing]
clock_mhz = 1000
launch_us = {LAUNCH_US}
cube.efficiency = 1
vector.start_cycles = 0
scalar.gm_cycles = 100
copy = {{ hbm_gb_s = 400, l2_gb_s = 100000, core_gb_s = 100, cube_core_gb_s = 100000, \
latency_us = 0, issue_cycles = 0, row_overhead_bytes = 0 }}
die_link = {{ gb_s = 50, latency_us = 1 }}
server_link = {{ gb_s = 20, latency_us = 1 }}
network_link = {{ gb_s = 5, port_gb_s = 5, latency_us = 3 }}
small_host_engine = {{ slice_limit = 0, spanning_limit = 0 }}
small_kernel_engine.slice_limit = 0
[timing.host_engine]{_PLAIN_ENGINE}
[timing.kernel_engine]{_PLAIN_ENGINE}
"""


def round_chip(folder, base="A2"):
    (path := folder / "round.toml").write_text(f'base = "{base}"\n{ROUND}')
    return path


def microseconds(nbytes, gb_s):
    return nbytes / gb_s / 1000


def work(us):
    """Keep the vector pipe of a round chip busy. It takes 256 bytes a nanosecond."""
    for _ in range(us * 10):
        asc.duplicate(ub(asc.float32, 6400), 0.0, 6400)


def overlapped(turns=2, work_us=30, count=50_000):
    """Each turn is committed after its own stretch of work."""

    @mixed
    def kernel(tiling, x):
        hccl = connect(tiling)
        handle = hccl.all_reduce(x, x, count, FP32, SUM, turns)
        for _ in range(turns):
            work(work_us)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            hccl.commit(handle)
        for _ in range(turns):
            hccl.wait(handle)
        hccl.finalize()

    return kernel[1](make_tiling("AllReduce"), np.ones(turns * count, np.float32))


def copy_in(blocks, tiles, tile_bytes=65536):
    @asc.jit
    def kernel(x):
        for tile in range(tiles):
            start = (asc.get_block_idx() * tiles + tile) * tile_bytes
            asc.data_copy(ub(asc.uint8, tile_bytes), gm(x + start), tile_bytes)
            asc.pipe_barrier(asc.PipeID.PIPE_MTE2)

    assert hcclsim.chip().aiv_count >= blocks
    return kernel[blocks](np.zeros(blocks * tiles * tile_bytes, np.uint8))
