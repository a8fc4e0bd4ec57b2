"""What the fused operators in this folder share. It is not a job."""

import argparse
import zlib

import numpy as np

import hcclsim
from hcclsim import asc, host
from hcclsim.asc import RoundMode, TPosition
from hcclsim.testing import assert_close

FP16, SUM = asc.HcclDataType.HCCL_DATA_TYPE_FP16, asc.HcclReduceOp.HCCL_REDUCE_SUM
HALF_MATRIX = TPosition.GM, asc.CubeFormat.ND, asc.float16
BARRIER = 3  # the cross-core flag on which the cube cores meet, in mode 0


class Pieces(asc.Struct):
    """A run of `count` equal pieces of M: the tiles, or the tail. One Prepare covers a run."""

    first_row: asc.uint32
    rows: asc.uint32
    count: asc.uint32
    cube: asc.TCubeTiling

    def starts(self):
        return [self.first_row + piece * self.rows for piece in range(self.count)]


class PiecewiseTiling(asc.Struct):
    init: asc.Mc2InitTiling
    collective: asc.Mc2CcTiling
    m: asc.uint32
    k: asc.uint32
    n: asc.uint32
    tiles: Pieces
    tail: Pieces

    def runs(self):
        return [run for run in (self.tiles, self.tail) if run.count]


# Kernel side


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def connect(tiling):
    """A client of the chip's documented server: the CCU on the 950, and otherwise the AI CPU."""
    servers = asc.HcclServerType
    is_950 = hcclsim.chip().name == "950"
    hccl = asc.Hccl(servers.HCCL_SERVER_TYPE_CCU if is_950 else servers.HCCL_SERVER_TYPE_AICPU)
    hccl.init_v2(asc.get_hccl_context(0), tiling)
    hccl.set_cc_tiling_v2(asc.offsetof(type(tiling), "collective"))
    return hccl


def new_matmul(pipe):
    mm = asc.Matmul(*[asc.MatmulType(*HALF_MATRIX)] * 3)
    asc.register_matmul(pipe, asc.get_sys_workspace(), mm)
    return mm


def multiply(mm, cube, a, b, c, rows):
    """This cube core's blocks of c[rows, N] = a[rows, K] @ b[K, N]. It may have none."""
    k, n, height, width = cube.k_a, cube.n, cube.single_core_m, cube.single_core_n
    blocks = [(top, left) for top in range(0, rows, height) for left in range(0, n, width)]
    mm.init(cube)
    for top, left in blocks[asc.get_block_idx() :: asc.get_block_num()]:
        mm.set_tail(min(height, rows - top), min(width, n - left), k)
        mm.set_tensor_a(gm(a + top * k))
        mm.set_tensor_b(gm(b + left))
        mm.iterate_all(gm(c + top * n + left))
    mm.end()


def own_share(count):
    """This core's part of range(count), among the cores of its kind."""
    core, cores = asc.get_block_idx(), asc.get_block_num() * asc.get_task_ratio()
    return range(count * core // cores, count * (core + 1) // cores)


def scratch(pipe, dtype, count):
    buffer = asc.TBuf(TPosition.VECCALC)
    pipe.init_buffer(buffer, count * dtype.sizeof())
    return buffer.get(dtype)


class FloatRows:
    """Moves rows that are halves in GM and floats in UB. `width` is a multiple of 16."""

    def __init__(self, pipe, width):
        self.width = width
        self.inputs, self.outputs = asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECOUT, 1)
        for queue in (self.inputs, self.outputs):
            pipe.init_buffer(queue, 2, width * asc.half.sizeof())

    def load(self, floats, address):
        halves = self.inputs.alloc_tensor(asc.half)
        asc.data_copy(halves, gm(address), self.width)
        self.inputs.enque(halves)
        halves = self.inputs.deque(asc.half)
        asc.cast(floats, halves, RoundMode.CAST_NONE, self.width)
        self.inputs.free_tensor(halves)

    def store(self, address, floats):
        halves = self.outputs.alloc_tensor(asc.half)
        asc.cast(halves, floats, RoundMode.CAST_RINT, self.width)
        self.outputs.enque(halves)
        halves = self.outputs.deque(asc.half)
        asc.data_copy(gm(address), halves, self.width)
        self.outputs.free_tensor(halves)


# Host side


def parser(doc):
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--real", action="store_true", help="the production shape, on every core")
    return parser


def block_count(real):
    return hcclsim.chip().aic_count if real else 3


def fill_collective(tiling, group, command, algorithm):
    # The CCU takes the operator and the types from here, whatever the kernel's call says.
    config = host.Mc2CcTilingConfig(group.name, command, algorithm, SUM, FP16, FP16)
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.collective)


def cube_tiling(m, k, n, cores):
    tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
    for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type):
        set_type(*HALF_MATRIX)
    tiler.set_dim(cores)
    tiler.set_org_shape(m, n, k)
    tiler.set_shape(m, n, k)
    cube = asc.TCubeTiling()
    if tiler.get_tiling(cube) == -1:
        raise ValueError(f"no legal Matmul tiling for M={m}, K={k}, N={n}")
    return cube


def split_rows(tiling, rows, tile_rows, tiles, cores):
    """Cut `rows` into `tiles` pieces of `tile_rows`, and a tail of whatever is left."""
    tiled = tiles * tile_rows
    for run, first, height, count in (
        (tiling.tiles, 0, tile_rows, tiles),
        (tiling.tail, tiled, rows - tiled, 1),
    ):
        if height and count:
            run.first_row, run.rows, run.count = first, height, count
            run.cube = cube_tiling(height, tiling.k, tiling.n, cores)


def random_halves(shape, *seed):
    """Uniform in [-1, 1]. Any rank can make any other's inputs, so references need no messages."""
    values = np.random.default_rng([zlib.crc32(repr(seed).encode())]).random(shape, np.float32)
    values *= 2
    values -= 1
    return values.astype(np.float16)


def unwritten(*shape):
    """An output in which any element that the kernel misses will show."""
    return np.full(shape, np.nan, np.float16)


def product(a, b):
    return a.astype(np.float32) @ b.astype(np.float32)


def operands(tiling, rank):
    m, k, n = tiling.m, tiling.k, tiling.n
    return random_halves((m, k), "a", rank), random_halves((k, n), "b", rank)


def own_rows(m):
    world = hcclsim.world()
    return slice(m * world.rank // world.size, m * (world.rank + 1) // world.size)


def check_summed_products(actual, tiling):
    """`actual` is this rank's share of the rows of the sum over ranks of a @ b.

    No fixed tolerance suits a sum that is rounded to half after each addition. The error must be
    like that of an unfused Matmul and collective.
    """
    exact, unfused = np.zeros(actual.shape, np.float32), np.zeros_like(actual)
    for rank in range(hcclsim.world().size):
        a, b = operands(tiling, rank)
        term = product(a[own_rows(tiling.m)], b)
        exact += term
        unfused += term.astype(np.float16)
    assert_close(actual, exact, baseline=unfused)


def check_same_on_every_rank(array):
    """With this, each rank need only check its own share of the rows of an AllReduce."""
    world = hcclsim.world()
    digests = world.all_gather([zlib.crc32(row) for row in array])
    assert_close(digests, digests[[0] * world.size], axes=("rank", "row"))


def announce(text):
    """Print one line, once every rank has passed its checks."""
    world = hcclsim.world()
    world.barrier()
    if world.rank == 0:
        print(f"correct on {world.size} ranks: {text}")
