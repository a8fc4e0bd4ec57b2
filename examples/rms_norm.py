"""RMSNorm over rows of halves, on the vector cores of one device. It runs on every chip.

    hcclsim launch -n 1 --chip A2 examples/rms_norm.py

Nothing divides evenly: a row is not a multiple of 32 bytes, the last tile of a core is short, and
the last core has fewer rows.
"""

import numpy as np

import hcclsim
from hcclsim import asc
from hcclsim.asc import RoundMode, TPosition

ROWS, COLUMNS, EPSILON = 77, 1003, 1e-6
CORES, TILE_ROWS = 8, 4
BUFFERS = 2  # double buffering: one tile is copied while another is computed
ROW_BYTES = COLUMNS * asc.half.sizeof()
PITCH = asc.ceildiv(ROW_BYTES, 32) * 32 // asc.half.sizeof()  # a row in UB takes whole blocks


class RmsNorm:
    def __init__(self, pipe, x, gamma, y):
        self.x, self.gamma, self.y = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
        self.x.set_global_buffer(x)
        self.gamma.set_global_buffer(gamma)
        self.y.set_global_buffer(y)
        self.in_queue, self.out_queue = asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECOUT, 1)
        for queue in (self.in_queue, self.out_queue):
            pipe.init_buffer(queue, BUFFERS, TILE_ROWS * PITCH * asc.half.sizeof())
        buffers = [asc.TBuf(TPosition.VECCALC) for _ in range(4)]
        for buffer in buffers:
            pipe.init_buffer(buffer, PITCH * asc.float32.sizeof())
        self.weights, self.row, self.squares, self.work = (b.get(asc.float32) for b in buffers)

    def process(self, first, end):
        self.copy_in(self.gamma, 1)
        gamma = self.in_queue.deque(asc.half)
        asc.cast(self.weights, gamma, RoundMode.CAST_NONE, COLUMNS)
        self.in_queue.free_tensor(gamma)
        for row in range(first, end, TILE_ROWS):
            rows = min(TILE_ROWS, end - row)
            self.copy_in(self.x[row * COLUMNS], rows)
            self.compute(rows)
            self.copy_out(self.y[row * COLUMNS], rows)

    def copy_in(self, source, rows):
        tile = self.in_queue.alloc_tensor(asc.half)
        bursts = asc.DataCopyExtParams(rows, ROW_BYTES)
        asc.data_copy_pad(tile, source, bursts, asc.DataCopyPadExtParams(asc.half))
        self.in_queue.enque(tile)

    def compute(self, rows):
        x, y = self.in_queue.deque(asc.half), self.out_queue.alloc_tensor(asc.half)
        row, squares = self.row, self.squares
        for start in range(0, rows * PITCH, PITCH):
            # Halves would overflow and lose digits in the sum, so work in float.
            asc.cast(row, x[start], RoundMode.CAST_NONE, COLUMNS)
            asc.mul(squares, row, row, COLUMNS)
            asc.reduce_sum(squares, squares, self.work, COLUMNS)
            asc.muls(squares, squares, 1 / COLUMNS, 1)
            asc.adds(squares, squares, EPSILON, 1)
            asc.sqrt(squares, squares, 1)
            # The compiler makes this scalar read wait for the vector pipe.
            asc.muls(row, row, 1 / squares.get_value(0), COLUMNS)
            asc.mul(row, row, self.weights, COLUMNS)
            asc.cast(y[start], row, RoundMode.CAST_RINT, COLUMNS)
        self.out_queue.enque(y)
        self.in_queue.free_tensor(x)

    def copy_out(self, target, rows):
        tile = self.out_queue.deque(asc.half)
        asc.data_copy_pad(target, tile, asc.DataCopyExtParams(rows, ROW_BYTES))  # no padding
        self.out_queue.free_tensor(tile)


@asc.jit
def rms_norm(x, gamma, y):
    share = asc.ceildiv(ROWS, asc.get_block_num())
    first = asc.get_block_idx() * share
    pipe = asc.TPipe()
    RmsNorm(pipe, x, gamma, y).process(first, min(first + share, ROWS))


random = np.random.default_rng(0)
x = random.normal(size=(ROWS, COLUMNS)).astype(np.float16)
gamma = random.uniform(0.5, 1.5, COLUMNS).astype(np.float16)
y = np.zeros_like(x)
rms_norm[CORES](x, gamma, y)

wide = x.astype(np.float64)
expected = wide / np.sqrt((wide**2).mean(axis=1, keepdims=True) + EPSILON) * gamma
np.testing.assert_allclose(y, expected, rtol=1e-3, atol=1e-6)
print(f"RMSNorm of {ROWS} x {COLUMNS} on the {hcclsim.chip().name} matches NumPy")
