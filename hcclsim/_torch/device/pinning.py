"""Pinned memory, which is ordinary CPU memory with a mark on its storage."""

from contextlib import AbstractContextManager
from typing import Any

import torch

from hcclsim._torch import internals
from hcclsim._torch.device.errors import DeviceError


def register(aten: torch.library.Library, every_operator: torch.library.Library) -> None:
    aten.impl(internals.PIN_MEMORY, _pin_memory, "CPU")
    aten.impl("is_pinned", _is_pinned, "CPU")
    every_operator.fallback(torch.library.fallthrough_kernel, internals.SPARE_KEY_NAME)
    aten.impl("empty_strided", _empty_strided, internals.SPARE_KEY_NAME, with_keyset=True)


def mark(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.device.type != "cpu":
        raise DeviceError(
            f"only CPU tensors can be pinned, not one on {tensor.device}; leave out pin_memory=True"
        )
    tensor.untyped_storage().has_pinned_mark = True
    return tensor


def for_native_code() -> AbstractContextManager[Any]:
    """A context in which torch's C++ code may ask for pinned memory.

    DDP does, during a backward pass, in order to find unused parameters. The kernel is not always
    in place, because it would slow every copy on the CPU.
    """
    guard: AbstractContextManager[Any] = internals.including_key(internals.SPARE_KEY)
    return guard


def _empty_strided(keys: Any, *args: Any, pin_memory: bool | None = None, **options: Any) -> Any:
    below = keys.remove(internals.SPARE_KEY)
    tensor = torch.ops.aten.empty_strided.default.redispatch(below, *args, **options)
    return mark(tensor) if pin_memory else tensor


def _pin_memory(tensor: torch.Tensor, device: Any = None) -> torch.Tensor:
    return mark(tensor.clone())


def _is_pinned(tensor: torch.Tensor, device: Any = None) -> bool:
    return hasattr(tensor.untyped_storage(), "has_pinned_mark")
