"""c = LeakyReLU(a @ b + bias) on many cores, for a shape that nothing divides.

    hcclsim launch -n 1 examples/matmul_bias_leaky_relu.py

Each vector core owns a block of C. It has its cube core compute the block tile by tile into UB,
applies the activation there, and copies out only the columns that exist.
"""

import numpy as np

from hcclsim import asc, host
from hcclsim.asc import CubeFormat, TPosition

M, N, K = 1001, 611, 250
ALPHA = 0.01
VECTOR_CORES = 16
FLOAT_BYTES, FLOATS_PER_BLOCK = 4, 8  # UB is addressed in blocks of 32 bytes

INPUT = asc.MatmulType(TPosition.GM, CubeFormat.ND, asc.float16)
BIAS = asc.MatmulType(TPosition.GM, CubeFormat.ND, asc.float32)
RESULT = asc.MatmulType(TPosition.VECIN, CubeFormat.ND_ALIGN, asc.float32)  # rows of whole blocks


def global_tensor(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def matmul_bias_leaky_relu(a, b, bias, c, tiling):
    pipe, mm = asc.TPipe(), asc.Matmul(INPUT, INPUT, RESULT, BIAS)
    asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)
    core = asc.get_block_idx()
    if core >= tiling.used_core_num:
        return
    results = asc.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(results, 2, tiling.base_m * tiling.base_n * FLOAT_BYTES)

    # Find this core's block. The last one along each axis is shorter.
    block_n, block_m = divmod(core, asc.ceildiv(tiling.m, tiling.single_core_m))
    top, left = block_m * tiling.single_core_m, block_n * tiling.single_core_n
    rows = min(tiling.single_core_m, tiling.m - top)
    columns = min(tiling.single_core_n, tiling.n - left)
    mm.set_tail(rows, columns)
    mm.set_tensor_a(global_tensor(a + top * tiling.k_a))
    mm.set_tensor_b(global_tensor(b + left))
    mm.set_bias(global_tensor(bias + left))

    count = 0
    while mm.iterate():
        # FIRSTM, with a step_n of 1, walks down each column of tiles in turn.
        tile_n, tile_m = divmod(count, asc.ceildiv(rows, tiling.base_m))
        row, column = tile_m * tiling.base_m, tile_n * tiling.base_n
        height, width = min(tiling.base_m, rows - row), min(tiling.base_n, columns - column)
        padded_width = asc.ceildiv(width, FLOATS_PER_BLOCK) * FLOATS_PER_BLOCK

        tile = results.alloc_tensor(asc.float32)
        mm.get_tensor_c(tile, en_sequential_write=True)
        asc.leaky_relu(tile, tile, ALPHA, height * padded_width)
        results.enque(tile)

        tile = results.deque(asc.float32)
        gap = (tiling.n - width) * FLOAT_BYTES
        bursts = asc.DataCopyExtParams(height, width * FLOAT_BYTES, 0, gap)
        asc.data_copy_pad(global_tensor(c + (top + row) * tiling.n + left + column), tile, bursts)
        results.free_tensor(tile)
        count += 1
    mm.end()


def make_tiling():
    tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
    tiler.set_dim(VECTOR_CORES)  # a mixed kernel counts its vector cores
    tiler.set_a_type(INPUT.position, INPUT.format, INPUT.dtype)
    tiler.set_b_type(INPUT.position, INPUT.format, INPUT.dtype)
    tiler.set_c_type(RESULT.position, RESULT.format, RESULT.dtype)
    tiler.set_bias_type(BIAS.position, BIAS.format, BIAS.dtype)
    tiler.enable_bias(True)
    tiler.set_org_shape(M, N, K)
    tiler.set_shape(M, N, K)
    tiler.set_fix_split(128, 128)  # two such tiles fit in UB
    tiler.set_traverse(host.MatrixTraverse.FIRSTM)
    tiling = asc.TCubeTiling()
    if tiler.get_tiling(tiling) == -1:
        raise ValueError("no legal Matmul tiling for this shape")
    return tiling


def main():
    rng = np.random.default_rng(0)
    a, b = (rng.standard_normal(shape).astype(np.float16) for shape in ((M, K), (K, N)))
    bias, c = rng.standard_normal(N, np.float32), np.empty((M, N), np.float32)
    tiling = make_tiling()

    matmul_bias_leaky_relu[asc.ceildiv(tiling.used_core_num, 2)](a, b, bias, c, tiling)

    linear = a.astype(np.float64) @ b + bias
    np.testing.assert_allclose(c, np.where(linear > 0, linear, ALPHA * linear), atol=1e-3)
    print(f"correct: {M} x {N} x {K} on {tiling.used_core_num} vector cores")


if __name__ == "__main__":
    main()
