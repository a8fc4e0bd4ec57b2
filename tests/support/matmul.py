"""What the Matmul tests share. The references here use NumPy alone."""

import numpy as np

from hcclsim import asc, host
from hcclsim.asc import CubeFormat, KernelType, TPosition

DIRECT, MIXED = KernelType.AIC_ONLY, KernelType.MIX_AIC_1_1
PATHS = [DIRECT, MIXED]


def kind(dtype=asc.float16, format="ND", at="GM", trans=False, layout="NONE"):
    return asc.MatmulType(TPosition[at], CubeFormat[format], dtype, trans, asc.LayoutMode[layout])


HALF, FLOAT = kind(), kind(asc.float32)


def tiler_for(types, shape, org=None, cls=host.MatmulApiTiling, platform=None):
    """A tiler that has been told `types`: A, B, C, and the bias if there is one."""
    tiler = cls(platform or host.get_ascendc_platform())
    for set_type, each in zip((tiler.set_a_type, tiler.set_b_type), types, strict=False):
        set_type(each.position, each.format, each.dtype, each.is_trans)
    for set_type, each in zip((tiler.set_c_type, tiler.set_bias_type), types[2:], strict=False):
        set_type(each.position, each.format, each.dtype)
    tiler.enable_bias(len(types) == 4)
    if org:
        tiler.set_org_shape(*org)
    tiler.set_shape(*shape)
    return tiler


def filled(tiler, **changes):
    tiling = asc.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0
    for name, value in changes.items():
        setattr(tiling, name, value)
    return tiling


def tiling_for(types, shape, org=None, **changes):
    return filled(tiler_for(types, shape, org), **changes)


def launch(body, types, tiling, *arrays, path=DIRECT, config=None, blocks=1):
    """Run body(mm, *GlobalTensors) with a registered Matmul, and return the Launch."""

    @asc.jit(kernel_type=path)
    def kernel(*addresses):
        pipe, mm = asc.TPipe(), asc.Matmul(*types, matmul_config=config)
        asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)
        tensors = [asc.GlobalTensor() for _ in addresses]
        for tensor, address in zip(tensors, addresses, strict=True):
            tensor.set_global_buffer(address)
        body(mm, *tensors)

    return kernel[blocks](*arrays)


def silently(*args, **kwargs):
    assert launch(*args, **kwargs).diagnostics == []


def whole(mm, a, b, c):
    mm.set_tensor_a(a)
    mm.set_tensor_b(b)
    mm.iterate_all(c)
    mm.end()


def small(shape, dtype=np.float16, seed=0):
    """Small integers, whose sums are exact in any order."""
    return np.random.default_rng([seed, *np.atleast_1d(shape)]).integers(-3, 4, shape).astype(dtype)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def to_nz(matrix, width):
    return np.ascontiguousarray(matrix.reshape(len(matrix), -1, width).swapaxes(0, 1))


def from_nz(strips):
    return strips.swapaxes(0, 1).reshape(strips.shape[1], -1)


def word(scale, offset=0, signed=True):
    """A quant word."""
    return int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << 37 | signed << 46
