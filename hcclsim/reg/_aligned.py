"""Aligned loads and stores."""

import numpy as np

from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError, instance, integer
from hcclsim._device.call import Call
from hcclsim._device.memory import Pointer
from hcclsim._device.register.function import VECTOR_BYTES, VectorFunction, begin_instruction
from hcclsim.asc._tensors import LocalTensor, pointer_of
from hcclsim.reg._registers import Vector, addr_reg, vector_bool


def _address(
    call: Call,
    function: VectorFunction,
    tensor: LocalTensor,
    offset: addr_reg | int,
    register: Vector,
) -> Pointer:
    pointer = pointer_of(tensor, "the pointer", LocalTensor)
    if pointer.dtype is not instance(register, Vector, "the register").dtype:
        raise UsageError(
            f"{call.name} has a {register.dtype} register and a {pointer.dtype} pointer"
        )
    if isinstance(offset, addr_reg):
        return pointer.shift(offset._require(call, function))
    return pointer.advance(integer(offset, "the offset"))


def asc_loadalign(dst: Vector, src: LocalTensor, offset: addr_reg | int = 0) -> None:
    """Load 256 bytes."""
    call, function = begin_instruction("asc_loadalign")
    pointer = _address(call, function, src, offset, dst)
    dst._set(function, function.load(call, pointer, VECTOR_BYTES, DATA_BLOCK))


def asc_storealign(dst: LocalTensor, src: Vector, *rest: addr_reg | int | vector_bool) -> None:
    """Store the active lanes: `(dst, src, mask)` or `(dst, src, offset, mask)`."""
    call, function = begin_instruction("asc_storealign")
    *offset, mask = rest
    pointer = _address(call, function, dst, offset[0] if offset else 0, src)  # type: ignore[arg-type]
    width = src.dtype.sizeof()
    lanes = instance(mask, vector_bool, "the mask")._require(call, function)[::width]
    active = None if lanes.all() else np.repeat(lanes, width)
    function.store(call, pointer, src._read(call, function), active, DATA_BLOCK)
