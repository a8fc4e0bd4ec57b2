"""A two-dimensional addr_reg: add a bias row to a window of a matrix, on the 950.

    hcclsim launch -n 1 --addr-reg-order innermost-first examples/addr_reg_2d.py

Without the option the result is the same, with a note: the vendor's sources disagree on the
loop that the first offset follows.
"""

import numpy as np

from hcclsim import asc, reg

ROWS, PITCH, WIDTH = 6, 320, 192  # the window is the first 192 of each row's 320 floats
LANES = 64  # floats in one vector register


@reg.simd_vf
def add_bias(dst, src, bias, rows, vectors):
    x, b = reg.vector_float(), reg.vector_float()
    mask = reg.asc_create_mask_b32(reg.PAT_ALL)
    for _row in range(rows):  # in a vector function, range() is a hardware loop
        for _vector in range(vectors):
            # Each offset is a loop's stride in elements, innermost first. No index is passed:
            # the register follows the counters. Operands with other strides get their own.
            at_src = reg.asc_update_addr_reg_b32(LANES, PITCH)
            at_dst = reg.asc_update_addr_reg_b32(LANES, WIDTH)
            at_bias = reg.asc_update_addr_reg_b32(LANES)  # it restarts with each row
            reg.asc_loadalign(x, src, at_src)
            reg.asc_loadalign(b, bias, at_bias)
            reg.asc_add(x, x, b, mask)
            reg.asc_storealign(dst, x, at_dst, mask)


@asc.jit
def kernel(matrix, bias, out):
    src = reg.asc_get_phy_buf_addr(0, asc.float32)
    row, dst = src[ROWS * PITCH], src[ROWS * PITCH + WIDTH]
    reg.asc_copy_gm2ub(src, matrix, ROWS * PITCH * 4)
    reg.asc_copy_gm2ub(row, bias, WIDTH * 4)
    reg.asc_sync_notify(reg.PIPE_MTE2, reg.PIPE_V, reg.EVENT_ID0)
    reg.asc_sync_wait(reg.PIPE_MTE2, reg.PIPE_V, reg.EVENT_ID0)
    add_bias(dst, src, row, ROWS, WIDTH // LANES)
    reg.asc_sync_notify(reg.PIPE_V, reg.PIPE_MTE3, reg.EVENT_ID0)
    reg.asc_sync_wait(reg.PIPE_V, reg.PIPE_MTE3, reg.EVENT_ID0)
    reg.asc_copy_ub2gm(out, dst, ROWS * WIDTH * 4)


random = np.random.default_rng(0)
matrix, bias = random.random((ROWS, PITCH), np.float32), random.random(WIDTH, np.float32)
out = np.zeros((ROWS, WIDTH), np.float32)
kernel[1](matrix, bias, out)

np.testing.assert_array_equal(out, matrix[:, :WIDTH] + bias)
print(f"the {ROWS} x {WIDTH} window with its bias matches NumPy")
