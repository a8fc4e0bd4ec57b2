"""The arrays and tensors that users pass to a kernel, as NumPy arrays over the same memory."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from hcclsim._data import dtypes
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError

# By device type, what gives the bytes of a tensor that DLPack cannot share. It is also told
# whether they will be written.
device_readers: dict[str, Callable[[Any, bool], Array]] = {}


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or (
        hasattr(value, "__dlpack__") and not isinstance(value, np.generic)
    )


def as_array(name: str, value: Any, is_written: bool = False) -> Array:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    reader = device_readers.get(getattr(getattr(value, "device", None), "type", ""))
    return reader(value, is_written) if reader else _from_dlpack(name, value)


def flat_array(name: str, value: Any) -> Array:
    """An array that can lie in GM as it is."""
    array = as_array(name, value)
    if not array.flags.c_contiguous:
        raise UsageError(
            f"{name} is not C-contiguous, and GM is flat; pass np.ascontiguousarray of it"
        )
    if dtypes.from_numpy(array.dtype) is None:
        is_int4 = "int4" in array.dtype.name
        advice = "; pack two to a uint8 and cast the address" if is_int4 else ""
        raise UsageError(f"{name} has dtype {array.dtype}, which the device lacks{advice}")
    return array


def _from_dlpack(name: str, tensor: Any) -> Array:
    try:
        tensor = tensor.detach() if hasattr(tensor, "detach") else tensor
        kind = str(getattr(tensor, "dtype", ""))
        if kind.startswith(("torch.bfloat16", "torch.float8")):  # NumPy's DLPack lacks these types.
            import ml_dtypes

            type_name = kind.removeprefix("torch.")
            bytewise = tensor.view(inspect.getmodule(type(tensor)).uint8)  # type: ignore[union-attr]
            return np.asarray(np.from_dlpack(bytewise).view(getattr(ml_dtypes, type_name)))
        return np.from_dlpack(tensor)
    except Exception as error:
        raise UsageError(f"{name} cannot be shared as a CPU array: {error}") from None


def new_like(model: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """An unfilled torch tensor if `model` is one, and otherwise an array."""
    if not hasattr(model, "new_empty"):
        return np.empty(shape, dtype)
    import torch

    return model.new_empty(shape, dtype=getattr(torch, dtype.name))
