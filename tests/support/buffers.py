"""Runs a call on tensors that a TPipe has allocated, so that the UB above them is free."""

import numpy as np

from hcclsim import asc
from support import drain
from support.kernels import fill, outputs


def allocate(pipe, dtype, count):
    buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, count * dtype.sizeof())
    return buffer.get(dtype)


def ones(count=2, size=64):
    """A TPipe, which must be kept, and tensors of floats that it has allocated."""
    pipe = asc.TPipe()
    tensors = [allocate(pipe, asc.float32, size) for _ in range(count)]
    for each in tensors:
        asc.duplicate(each, 1.0, size)
    return pipe, *tensors


def in_buffers(body, *arrays):
    """The arrays after `body` has worked on them. Each must be whole 32-byte blocks."""
    raw = [np.ascontiguousarray(each).reshape(-1).view(np.uint8) for each in arrays]

    def kernel(*tensors):
        pipe = asc.TPipe()
        buffers = [allocate(pipe, asc.uint8, each.size) for each in raw]
        for buffer, tensor in zip(buffers, tensors, strict=True):
            fill(buffer, tensor)
        body(*(b.reinterpret_cast(a.dtype) for b, a in zip(buffers, arrays, strict=True)))
        drain()
        for buffer, tensor in zip(buffers, tensors, strict=True):
            asc.data_copy(tensor, buffer, buffer.get_size())

    results = zip(outputs(kernel, *raw), arrays, strict=True)
    return [each.view(like.dtype).reshape(like.shape) for each, like in results]
