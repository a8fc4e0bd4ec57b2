"""Multiply a sub-block of two larger matrices in place: the org shape against the single shape.

    hcclsim launch -n 1 examples/org_shape_sub_block.py

The org shape says how the matrices are stored, and so gives the row strides. The single shape
says how much to compute. Leave out set_org_shape, and Matmul silently reads the wrong rows.
"""

import numpy as np

from hcclsim import asc, host

M, N, KA, KB = 96, 160, 80, 128  # as stored: A is M x KA, B is KB x N, and C is M x N
ROWS, COLUMNS, DEPTH = 40, 72, 64  # the block to compute
TOP, LEFT = 16, 32  # where it starts in C


def global_tensor(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
def sub_block(a, b, c, tiling):
    half = asc.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.float16)
    single = asc.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.float32)
    pipe, mm = asc.TPipe(), asc.Matmul(half, half, single)
    asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)

    # The tiling has set this already. If it is called, it must come before the other setters.
    mm.set_org_shape(tiling.m, tiling.n, tiling.k_a, tiling.k_b)
    # Matmul knows only strides and extents: the kernel moves each pointer to the block.
    mm.set_tensor_a(global_tensor(a + TOP * tiling.k_a))
    mm.set_tensor_b(global_tensor(b + LEFT))
    mm.iterate_all(global_tensor(c + TOP * tiling.n + LEFT))
    mm.end()


def make_tiling():
    tiler = host.MatmulApiTiling(host.get_ascendc_platform())
    tiler.set_a_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.float16)
    tiler.set_b_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.float16)
    tiler.set_c_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.float32)
    tiler.set_org_shape(M, N, KA, KB)  # Ka and Kb may differ, as they are only storage
    tiler.set_shape(ROWS, COLUMNS, DEPTH)
    tiling = asc.TCubeTiling()
    if tiler.get_tiling(tiling) == -1:
        raise ValueError("no legal Matmul tiling for this shape")
    return tiling


def main():
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-4, 5, shape).astype(np.float16) for shape in ((M, KA), (KB, N)))
    c = np.zeros((M, N), np.float32)

    sub_block[1](a, b, c, make_tiling())

    rows, columns = slice(TOP, TOP + ROWS), slice(LEFT, LEFT + COLUMNS)
    expected = np.zeros_like(c)
    expected[rows, columns] = a[rows, :DEPTH].astype(np.float32) @ b[:DEPTH, columns]
    np.testing.assert_array_equal(c, expected)
    print(f"correct: a {ROWS} x {COLUMNS} block of the {M} x {N} result, and nothing around it")


if __name__ == "__main__":
    main()
