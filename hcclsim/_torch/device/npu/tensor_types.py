"""The old tensor types, such as `torch.npu.FloatTensor`."""

from typing import Any

import torch

from hcclsim._torch.device import indices, precision
from hcclsim._torch.device.errors import call_torch

_KINDS = ("BFloat16", "Bool", "Byte", "Char", "Double", "Float", "Half", "Int", "Long", "Short")


class TensorType(type):
    on_cpu: Any
    dtype: torch.dtype

    def __call__(cls, *args: Any, device: Any = None) -> Any:
        if args and isinstance(args[0], cls):
            return args[0].view_as(args[0])
        return call_torch(cls.on_cpu, *args).npu(indices.index_of(device))

    def __instancecheck__(cls, value: Any) -> bool:
        return bool(torch.is_tensor(value) and value.is_npu and value.dtype == cls.dtype)


def _tensor_type(name: str) -> TensorType:
    on_cpu = getattr(torch, name)
    return TensorType(
        name, (), {"on_cpu": on_cpu, "dtype": on_cpu.dtype, "__module__": "torch.npu"}
    )


TYPES = {f"{kind}Tensor": _tensor_type(f"{kind}Tensor") for kind in _KINDS}


def convert(
    original: Any, tensor: torch.Tensor, dtype: Any = None, *args: Any, **kwargs: Any
) -> Any:
    """`Tensor.type`, which takes such a type or its name."""
    if isinstance(dtype, str):
        module, _, name = dtype.rpartition(".")
        if indices.is_npu(module.removeprefix("torch.")):
            dtype = TYPES.get(name, dtype)
    if isinstance(dtype, TensorType):
        return tensor.to(tensor.device if tensor.is_npu else indices.NPU, dtype.dtype)
    return call_torch(original, tensor, precision.cast_type(tensor, dtype), *args, **kwargs)
