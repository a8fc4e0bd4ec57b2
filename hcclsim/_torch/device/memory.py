"""Relabelling: the same bytes as an npu tensor, as a CPU tensor or as a NumPy array.

An npu storage is a DLPack import of a CPU storage, with the device rewritten on the way. It keeps
that CPU storage as an attribute, so that tensors which alias on the npu also alias on the CPU.
"""

import ctypes
from collections.abc import Sequence
from typing import Any, NoReturn

import ml_dtypes
import numpy as np
import torch

from hcclsim._torch import in_flight, internals
from hcclsim._torch.device import indices
from hcclsim._torch.device.allocations import Allocation
from hcclsim._torch.device.errors import DeviceError

CPU = torch.device("cpu")
CPU_KEYS = internals.DispatchKeySet(internals.DispatchKey.CPU)

_DLPACK_EXTENSION_DEVICE = 12
_DlpackDevice = ctypes.c_int32 * 2  # A type and an index, which follow a DLTensor's data pointer.
_POINTER_BYTES = ctypes.sizeof(ctypes.c_void_p)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

# NumPy knows these types only through ml_dtypes, and torch converts them only as integers.
_ML_NAMES = (
    "bfloat16",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
)
_NUMPY_TYPES = {getattr(torch, name): np.dtype(getattr(ml_dtypes, name)) for name in _ML_NAMES}
_TORCH_TYPES = {numpy_type: torch_type for torch_type, numpy_type in _NUMPY_TYPES.items()}
_INTEGERS = {1: torch.int8, 2: torch.int16}

_empty = torch.empty  # The device wraps torch's own name later.
_set_storage = torch.ops.aten.set_.source_Storage_storage_offset


def as_cpu(tensor: torch.Tensor) -> torch.Tensor:
    """A CPU tensor over the same bytes, outside autograd. A CPU tensor is returned as it is."""
    if tensor.is_cpu:
        return tensor
    allocation = allocation_of(tensor.untyped_storage())
    layout = tensor.storage_offset(), tensor.shape, tensor.stride()
    if allocation.has_shrunk:
        _require_bytes(tensor, allocation.host.nbytes())
    result = _empty(0, dtype=tensor.dtype, device=CPU).set_(allocation.host, *layout)
    return _with_bits_of(tensor, result)


def as_npu(tensor: torch.Tensor, index: int | None = None) -> torch.Tensor:
    """An npu tensor over the bytes of a CPU tensor, outside autograd."""
    if index is None:
        index = indices.current_device()
    host = tensor.untyped_storage()
    if not (tensor.storage_offset() or tensor.is_conj() or tensor.is_neg()):
        result = _relabel(tensor, index)
        storage = result.untyped_storage()
        if storage.nbytes() == host.nbytes():
            storage.allocation = Allocation(host, index)
            return result
    return view_like(tensor, storage_over(host, index))


def as_numpy(tensor: torch.Tensor) -> np.ndarray[Any, Any]:
    """An array over the bytes of a CPU or npu tensor."""
    on_cpu = as_cpu(tensor).detach()
    if on_cpu.is_conj() or on_cpu.is_neg():
        raise DeviceError(
            "a lazily conjugated or negated tensor does not hold its values; "
            "call resolve_conj() and resolve_neg() first"
        )
    numpy_type = _NUMPY_TYPES.get(on_cpu.dtype)
    array: np.ndarray[Any, Any]
    if numpy_type is None:
        array = on_cpu.numpy()
    else:
        array = on_cpu.view(_INTEGERS[numpy_type.itemsize]).numpy().view(numpy_type)
    return array


def from_numpy(array: np.ndarray[Any, Any], like: torch.Tensor) -> torch.Tensor:
    """A tensor on `like`'s device over the array's bytes, or over a copy if they are read-only."""
    array = np.asarray(array)
    if not array.flags.writeable or any(stride < 0 for stride in array.strides):
        array = array.copy()
    torch_type = _TORCH_TYPES.get(array.dtype)
    if torch_type is None:
        tensor = torch.from_numpy(array)
    else:
        tensor = torch.from_numpy(array.view(f"i{array.itemsize}")).view(torch_type)
    return tensor if like.is_cpu else as_npu(tensor, like.get_device())


def check_in_flight(tensor: torch.Tensor, is_write: bool, operator_name: str) -> None:
    """Report an access to bytes that an asynchronous collective still uses."""
    on_cpu = as_cpu(tensor).detach()
    internals.set_conjugate_bit(on_cpu, False)
    internals.set_negative_bit(on_cpu, False)
    in_flight.check(as_numpy(on_cpu), is_write, operator_name)


def allocation_of(storage: torch.UntypedStorage) -> Allocation:
    try:
        allocation: Allocation = storage.allocation
    except AttributeError:  # torch made this storage, as a slice of another for example.
        if storage.device.type != indices.NPU:
            raise DeviceError(f"expected an npu tensor, not one on {storage.device}") from None
        host = internals.storage_at_address(storage.data_ptr(), CPU, storage.nbytes())
        allocation = storage.allocation = Allocation(host, storage.device.index, is_counted=False)
    return allocation


def storage_over(host: torch.UntypedStorage, index: int) -> torch.UntypedStorage:
    """An npu storage over the bytes of a CPU storage."""
    storage = _relabel(bytes_of(host), index).untyped_storage()
    storage.allocation = Allocation(host, index)
    return storage


def bytes_of(host: torch.UntypedStorage) -> torch.Tensor:
    return _empty(0, dtype=torch.uint8, device=CPU).set_(host)


def view_like(tensor: torch.Tensor, storage: torch.UntypedStorage) -> torch.Tensor:
    """A tensor on an npu storage, with the type and layout of `tensor`."""
    result = _relabel(_empty(0, dtype=tensor.dtype, device=CPU), storage.device.index)
    set_layout(result, storage, tensor.storage_offset(), tensor.shape, tensor.stride())
    return _with_bits_of(tensor, result)


def set_layout(
    tensor: torch.Tensor,
    storage: torch.UntypedStorage,
    offset: int,
    shape: Sequence[int],
    strides: Sequence[int],
) -> None:
    """Point an npu tensor at a storage that is large enough. The CPU's kernel reads no data."""
    _set_storage.redispatch(CPU_KEYS, tensor, storage, offset, shape, strides)


def resize_storage(storage: torch.UntypedStorage, nbytes: int) -> None:
    """Move an npu storage to new memory. Arrays over the old memory keep that alive."""
    old = allocation_of(storage)
    kept = bytes_of(old.host)[:nbytes]
    if in_flight.buffers:  # Freeing is safe: the allocator holds memory back until a call ends.
        check_in_flight(kept, False, "resize_")
    host = _empty(nbytes, dtype=torch.uint8, device=CPU)
    host[: len(kept)] = kept
    move_storage(storage, host.untyped_storage())
    storage.allocation.has_shrunk = old.has_shrunk or nbytes < old.host.nbytes()


def move_storage(storage: torch.UntypedStorage, host: torch.UntypedStorage) -> None:
    """Put an npu storage, and so every tensor on it, over the bytes of `host`."""
    index = storage.device.index
    new = storage_over(host, index)
    # torch swaps storages of different sizes only if one of them is empty.
    nothing = _relabel(_empty(0, device=CPU), index).untyped_storage()
    internals.swap_storages(storage, nothing)
    internals.swap_storages(storage, new)
    storage.allocation = new.allocation


def bytes_spanned(offset: int, shape: Sequence[int], strides: Sequence[int], itemsize: int) -> int:
    """The size that a storage needs in order to hold a tensor."""
    if 0 in shape:
        return 0
    last = sum((length - 1) * stride for length, stride in zip(shape, strides, strict=False))
    return (offset + last + 1) * itemsize


def _require_bytes(tensor: torch.Tensor, available: int) -> None:
    needed = bytes_spanned(tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.itemsize)
    if needed > available:
        raise DeviceError(
            f"an npu tensor of shape {tuple(tensor.shape)} needs {needed} bytes, but its storage "
            f"was resized to {available}. FSDP frees a parameter in this way when it reshards it"
        )


def _relabel(tensor: torch.Tensor, index: int) -> torch.Tensor:
    try:
        capsule = internals.to_dlpack(tensor)
    except BufferError:
        _refuse_type(tensor.dtype)
    device = _DlpackDevice.from_address(_capsule_pointer(capsule, b"dltensor") + _POINTER_BYTES)
    device[0], device[1] = _DLPACK_EXTENSION_DEVICE, index
    result = internals.from_dlpack(capsule)
    if result.dtype is not tensor.dtype:  # DLPack takes int4 and its like for int8.
        _refuse_type(tensor.dtype)
    return result


def _refuse_type(dtype: torch.dtype) -> NoReturn:
    raise DeviceError(f"the simulated npu has no tensors of type {dtype}") from None


def _with_bits_of(source: torch.Tensor, result: torch.Tensor) -> torch.Tensor:
    if source.is_conj():
        internals.set_conjugate_bit(result, True)
    if source.is_neg():
        internals.set_negative_bit(result, True)
    return result
