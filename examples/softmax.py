"""Softmax over rows of halves, on the 950's register unit.

    hcclsim launch -n 1 examples/softmax.py

It works in float, in three passes over each row: the maximum, the exponentials and their sum, and
the quotients. A row is not a multiple of the register's 64 floats, so masks handle its tail.
"""

import numpy as np

from hcclsim import asc, reg
from hcclsim.asc import TPosition

ROWS, COLUMNS = 64, 400
CORES, TILE_ROWS = 4, 4
LANES = 64


@reg.simd_vf
def load_as_float(dst, src, offset, mask):
    halves = reg.vector_half()
    reg.asc_loadalign_unpack(halves, src, offset)  # into the even lanes, where the cast reads
    reg.asc_half2float(dst, halves, mask, reg.ASC_POSITION_EVEN)


@reg.simd_vf
def softmax_rows(y, x, work, rows, columns):
    value, peak, total = reg.vector_float(), reg.vector_float(), reg.vector_float()
    halves = reg.vector_half()
    every = reg.asc_create_mask_b32(reg.PAT_ALL)
    vectors = asc.ceildiv(columns, LANES)
    for row in range(rows):
        src, dst = x + row * columns, y + row * columns

        reg.asc_duplicate_scalar(peak, -np.inf)
        left = reg.uint32(columns)
        for _ in range(vectors):
            mask = reg.asc_update_mask_b32(left)
            load_as_float(value, src, reg.asc_update_addr_reg_b16(LANES), mask)
            reg.asc_max(value, value, peak, mask)
            reg.asc_copy(peak, value, mask)  # asc_max zeroes inactive lanes; asc_copy keeps them
        reg.asc_reduce_max(peak, peak, every)
        reg.asc_duplicate(peak, peak, every)

        reg.asc_duplicate_scalar(total, 0)
        left = reg.uint32(columns)
        for _ in range(vectors):
            mask = reg.asc_update_mask_b32(left)
            load_as_float(value, src, reg.asc_update_addr_reg_b16(LANES), mask)
            reg.asc_exp_sub(value, value, peak, mask)
            reg.asc_add(total, total, value, every)
            reg.asc_storealign(work, value, reg.asc_update_addr_reg_b32(LANES), mask)
        reg.asc_reduce_sum(total, total, every)
        reg.asc_duplicate(total, total, every)

        reg.asc_mem_bar(reg.VST_VLD)  # the exponentials are stored before they are loaded
        left = reg.uint32(columns)
        for _ in range(vectors):
            mask = reg.asc_update_mask_b32(left)
            quotient = reg.asc_loadalign(work, reg.asc_update_addr_reg_b32(LANES))
            reg.asc_div(quotient, quotient, total, mask)
            reg.asc_float2half_rn(halves, quotient, mask, reg.ASC_POSITION_EVEN)
            reg.asc_storealign_pack(  # the low half of each 32-bit lane
                dst.reinterpret_cast(asc.uint32),
                halves.reinterpret_cast(reg.vector_uint32_t),
                reg.asc_update_addr_reg_b16(LANES),
                mask,
            )
        reg.asc_mem_bar(reg.VLD_VST)  # and loaded before the next row overwrites them


@asc.jit
def softmax(x, y):
    x_gm, y_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    pipe, work = asc.TPipe(), asc.TBuf(TPosition.VECCALC)
    in_queue, out_queue = asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECOUT, 1)
    tile = TILE_ROWS * COLUMNS
    for queue in (in_queue, out_queue):
        pipe.init_buffer(queue, 2, tile * asc.half.sizeof())
    pipe.init_buffer(work, COLUMNS * asc.float32.sizeof())

    for start in range(asc.get_block_idx() * tile, ROWS * COLUMNS, asc.get_block_num() * tile):
        src = in_queue.alloc_tensor(asc.half)
        asc.data_copy(src, x_gm[start], tile)
        in_queue.enque(src)

        src, dst = in_queue.deque(asc.half), out_queue.alloc_tensor(asc.half)
        reg.asc_vf_call(softmax_rows, dst, src, work.get(asc.float32), TILE_ROWS, COLUMNS)
        in_queue.free_tensor(src)
        out_queue.enque(dst)

        dst = out_queue.deque(asc.half)
        asc.data_copy(y_gm[start], dst, tile)
        out_queue.free_tensor(dst)


x = np.random.default_rng(0).normal(-20, 3, (ROWS, COLUMNS)).astype(np.float16)
y = np.zeros_like(x)
softmax[CORES](x, y)

powers = np.exp(x.astype(np.float64))
np.testing.assert_allclose(y, powers / powers.sum(axis=1, keepdims=True), rtol=1e-3, atol=2**-24)
print(f"softmax of {ROWS} x {COLUMNS} matches NumPy")
