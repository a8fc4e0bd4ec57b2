"""Fractal layouts, written out element by element, and ways to put them in a cube core."""

import numpy as np

from hcclsim import asc
from support import drain
from support.kernels import launch, outputs

A1, A2, B2, CO1 = (asc.TPosition[name] for name in ("A1", "A2", "B2", "CO1"))
_FREE_L1 = 256 << 10  # The helpers keep to the upper half.


def up(size, unit=16):
    return -(-size // unit) * unit


def numbers(rows, columns, dtype, seed=0):
    """Small whole numbers, whose products are exact in every type."""
    return np.random.default_rng(seed).integers(-4, 5, (rows, columns)).astype(dtype)


def nz(matrix, c0=None, padding=0):
    c0 = c0 or 32 // matrix.itemsize
    rows, (row, column) = up(len(matrix)), np.indices(matrix.shape)
    flat = np.full(rows * up(matrix.shape[1], c0), padding, matrix.dtype)
    flat[column // c0 * rows * c0 + row * c0 + column % c0] = matrix
    return flat


def zz(matrix, c0=None, padding=0, width=None):
    c0 = c0 or 32 // matrix.itemsize
    width, (row, column) = width or up(matrix.shape[1], c0), np.indices(matrix.shape)
    flat = np.full(up(len(matrix)) * width, padding, matrix.dtype)
    flat[row // 16 * 16 * width + column // c0 * 16 * c0 + row % 16 * c0 + column % c0] = matrix
    return flat


def zn(matrix, c0=None, padding=0):
    return nz(matrix.T, c0, padding)


def left(matrix, chip, c0=None, padding=0):
    """A, as that chip's L0A holds it."""
    return (nz if chip == "950" else zz)(matrix, c0, padding)


def nibbles(values):
    codes = values.astype(np.uint8) & 15
    return codes[::2] | codes[1::2] << 4


def local(position, dtype, at=0):
    return asc.LocalTensor(dtype, position, at, 0)


def in_l1(source, nbytes, at=0):
    """The first bytes of a tensor in GM, copied as they are."""
    tensor = local(A1, asc.uint8, at)
    asc.data_copy(tensor, source.reinterpret_cast(asc.uint8), nbytes)
    drain()
    return tensor.reinterpret_cast(source.dtype)


def in_l0(position, source, nbytes):
    staged, tensor = in_l1(source, nbytes, _FREE_L1), local(position, asc.uint8)
    params = asc.LoadData2DParams(repeat_times=nbytes // 512, src_stride=1)
    asc.load_data(tensor, staged.reinterpret_cast(asc.uint8), params)
    drain()
    return tensor.reinterpret_cast(source.dtype)


def multiply_out(out, a, b, m, n, k, **options):
    """A times B, from L0 to a row-major `out`."""
    drain()
    c = local(CO1, out.dtype)
    asc.mmad(c, a, b, asc.MmadParams(m, n, k, **options))
    drain()
    asc.fixpipe(out, c, asc.FixpipeParamsV220(n, m, up(m), n))


def on_cube(body, *arrays):
    """The last array after a silent launch on one cube core."""
    return outputs(body, *arrays, kind="AIC_ONLY")[-1]


def findings(body, *arrays):
    return launch(body, *arrays, kind="AIC_ONLY")


def with_sums(sums, chip, body, *arrays):
    """The last array after `body(c, ...)`, where c in L0C holds `sums`, as float32 or int32."""
    m, n = sums.shape
    if sums.dtype == np.int32:  # They are 64 * high + low, each of which fits in a byte.
        a = np.hstack([sums >> 6, sums & 63]).astype(np.int8)
        b = np.vstack([64 * np.eye(n), np.eye(n)]).astype(np.int8)
    else:
        a, b = sums, np.eye(n, dtype=np.float32)
    flat_a, flat_b = left(a, chip), zn(b)

    def kernel(x, y, *others):
        c = local(CO1, sums.dtype)
        operands = in_l0(A2, x, flat_a.nbytes), in_l0(B2, y, flat_b.nbytes)
        asc.mmad(c, *operands, asc.MmadParams(m, n, len(b)))
        drain()
        body(c, *others)

    return on_cube(kernel, flat_a, flat_b, *arrays)
