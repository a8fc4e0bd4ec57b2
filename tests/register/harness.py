"""Runs vector functions on arrays, in the test's own process."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, reg
from support import drain, gm, lines_of, ub

_INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
VECTORS = {
    kind.dtype.numpy: kind
    for name in [*_INTEGERS, "half", "float", "bfloat16_t", "fp8_e4m3fn_t"]
    for kind in [getattr(reg, f"vector_{name}")]
}
SUFFIX_DECIDES, KEEP_INF_NAN = 0, 1 << 48  # values for the control register


def vector(dtype):
    return VECTORS[np.dtype(dtype)]()


def everything():
    return reg.asc_create_mask_b8(reg.PAT_ALL)


def launch(function, *arguments, ctrl=None):
    """Each array is copied to a buffer of its own in UB, and back. Returns the diagnostics."""
    arrays = [each for each in arguments if isinstance(each, np.ndarray)]

    @asc.jit
    def kernel(*addresses):
        starts = np.cumsum([0, *(each.nbytes for each in arrays)])
        tensors = [
            ub(address.dtype, array.size, start)
            for address, array, start in zip(addresses, arrays, starts, strict=False)
        ]
        for tensor, address in zip(tensors, addresses, strict=True):
            asc.data_copy(as_bytes(tensor), gm(address.cast(asc.uint8)), tensor.get_length())
        drain()
        if ctrl is not None:
            reg.asc_set_ctrl(ctrl)
        rest = iter(tensors)
        function(*(next(rest) if isinstance(each, np.ndarray) else each for each in arguments))
        drain()
        for tensor, address in zip(tensors, addresses, strict=True):
            asc.data_copy(gm(address.cast(asc.uint8)), as_bytes(tensor), tensor.get_length())

    return kernel[1](*arrays).diagnostics


def as_bytes(tensor):
    return tensor.reinterpret_cast(asc.uint8)


def execute(function, *arguments, ctrl=None):
    """The run must be silent."""
    assert not launch(function, *arguments, ctrl=ctrl)


def fault(function, *arguments, ctrl=None):
    """The one diagnostic of a run that must fail."""
    with pytest.raises(hcclsim.SimulationError) as failure:
        launch(function, *arguments, ctrl=ctrl)
    (found,) = failure.value.diagnostics
    return found


def assert_reported(diagnostic, rule, text):
    assert diagnostic.rule == rule
    assert text in lines_of(diagnostic)[0]


class Mask:
    """A mask operand or result, as a flag for each lane."""

    def __init__(self, flags):
        self.bits = np.zeros(256, bool)
        self.bits[:: 256 // len(flags)] = flags


def call(name, outputs, *operands, ctrl=None, initial=None):
    """The results of one instruction. `outputs` are NumPy types, or `Mask` for its 256 bits."""
    results = [
        np.zeros(32, np.uint8) if kind is Mask else np.zeros(256, np.uint8).view(kind)
        for kind in outputs
    ]
    if initial is not None:
        results[0][:] = initial
    inputs = [
        np.packbits(each.bits, bitorder="little") if isinstance(each, Mask) else each
        for each in operands
    ]

    def load(pointer):
        if not isinstance(pointer, asc.LocalTensor):
            return pointer
        register = reg.vector_bool() if pointer.get_length() == 32 else vector(pointer.dtype.numpy)
        reg.asc_loadalign(register, pointer)
        return register

    @reg.simd_vf
    def function(*pointers):
        registers = [load(each) for each in pointers]
        getattr(reg, name)(*registers)
        for pointer, register in zip(pointers[: len(results)], registers, strict=False):
            mask = [] if isinstance(register, reg.vector_bool) else [everything()]
            reg.asc_storealign(pointer, register, *mask)

    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in inputs]
    execute(function, *results, *copies, ctrl=ctrl)
    results = [
        np.unpackbits(each, bitorder="little").astype(bool) if kind is Mask else each
        for kind, each in zip(outputs, results, strict=True)
    ]
    return results[0] if len(results) == 1 else results


def lanes(dtype, first=(), rest=0):
    array = np.full(256 // np.dtype(dtype).itemsize, rest, dtype)
    array[: len(first)] = first
    return array


def random_lanes(dtype, seed=0, registers=1):
    """Any integers, or floats of moderate size."""
    rng = np.random.default_rng(seed)
    array = rng.integers(0, 256, 256 * registers, np.uint8).view(dtype)
    return array if array.dtype.kind in "iu" else rng.normal(0, 4, array.size).astype(dtype)


def random_flags(dtype, seed=0):
    return np.random.default_rng(seed).random(256 // np.dtype(dtype).itemsize) < 0.7


ALL = Mask([True] * 256)


def assert_bits(actual, expected):
    """Equal bit for bit, so that the signs of zeros count."""
    expected = np.asarray(expected).astype(actual.dtype)
    np.testing.assert_array_equal(*(x.view(f"u{x.itemsize}") for x in (actual, expected)))
