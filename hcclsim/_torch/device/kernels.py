"""Registers the npu's kernels, and holds those that deal with memory rather than with values."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from hcclsim._torch import in_flight, internals
from hcclsim._torch.device import formulas, indices, memory, operators

KEY = "PrivateUse1"
_aten = torch.ops.aten

# The CPU's kernels for these read no data, so they take npu tensors as they are.
_VIEWS = (
    "as_strided",
    "view",
    internals.RESHAPE_ALIAS,
    "unfold",
    "view_as_real",
    "view_as_complex",
    "is_set_to",
    "set_.source_Tensor",
    "set_.source_Storage",
)
# torch's portable forms of these look at the type of the device, and fail on ours.
_NOT_PORTABLE = (
    "convolution",
    "convolution_backward",
    internals.CONVOLUTION,
    "mode.values",
    "conj_physical_",
)
_SPECIAL_TENSORS = ("Sparse", "SparseCsr", "Quantized", "NestedTensor")


def register(aten: torch.library.Library, every_operator: torch.library.Library) -> None:
    kernels: dict[str, Callable[..., Any]] = {
        name: functools.partial(_run_by_name, name) for name in (*_cpu_operators(), *_NOT_PORTABLE)
    }
    for name in _VIEWS:
        kernels[name] = functools.partial(overload_named(name).redispatch, memory.CPU_KEYS)
    kernels |= {
        internals.COPY_FROM: _copy_from,
        internals.TO_COPY: _to_copy,
        internals.LAZY_CLONE: torch.clone,  # A later write would need an allocator.
        internals.ZERO_TENSOR: _aten.zeros.default,  # The CPU's has no memory to relabel.
        "resize_": _resize,
        "set_": _set_empty,
        "set_.source_Storage_storage_offset": _set_storage,
        "record_stream": lambda tensor, stream: None,
    }
    above_autograd = {**formulas.CELLS, internals.CAN_TAKE_DATA_OF: _can_take_data_of}
    for name, kernel in (kernels | formulas.KERNELS | above_autograd).items():
        aten.impl(name, kernel, KEY)
    for name, kernel in above_autograd.items():
        aten.impl(name, kernel, f"Autograd{KEY}")
    # Resolving a lazy conjugate is itself a copy, which would recurse without end.
    for key in ("Conjugate", "Negative"):
        aten.impl(internals.COPY_FROM, torch.library.fallthrough_kernel, key)
    every_operator.fallback(operators.run_on_cpu, KEY)
    for kind in _SPECIAL_TENSORS:
        every_operator.fallback(operators.refuse_special_tensors, kind + KEY)


@functools.cache
def overload_named(name: str) -> Any:
    packet, _, overload = name.partition(".")
    return getattr(getattr(_aten, packet), overload or "default")


def _cpu_operators() -> list[str]:
    """torch's own operators with a kernel for the CPU, which the fallback would not serve.

    An operator's portable form is chosen over a fallback, and torch fails to call a fallback that
    is written in Python while a dispatch mode is suspended.
    """
    decomposed = set(internals.operators_with_kernel("CompositeImplicitAutograd"))
    return [
        name.removeprefix("aten::")
        for name in internals.operators_with_kernel("CPU")
        if name.startswith("aten::") and name not in decomposed
    ]


def _run_by_name(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return operators.run_on_cpu(overload_named(name), *args, **kwargs)


def _can_take_data_of(tensor: torch.Tensor, other: torch.Tensor) -> bool:
    """Whether `tensor.data = other` is allowed.

    Otherwise `Module.npu()` would make new parameters, and so untie those that are shared.
    """
    with internals.without_torch_function():
        return all(
            (each.is_cpu or each.is_npu) and operators.is_dense(each) for each in (tensor, other)
        )


def _copy_from(source: Any, target: torch.Tensor, non_blocking: bool = False) -> torch.Tensor:
    """The one operator that may cross devices."""
    with internals.without_torch_function():
        if isinstance(source, torch.Tensor):
            if in_flight.buffers and not source.is_cpu:
                memory.check_in_flight(source, False, "copy_")
            source = memory.as_cpu(source)
        if in_flight.buffers and not target.is_cpu:
            memory.check_in_flight(target, True, "copy_")
        _aten.copy_.default.redispatch(memory.CPU_KEYS, memory.as_cpu(target), source)
    return target


def _to_copy(tensor: torch.Tensor, **options: Any) -> torch.Tensor:
    """Every copy is complete at once. For a non-blocking one, torch would want pinned memory."""
    options["non_blocking"] = False
    return overload_named(internals.TO_COPY).redispatch(memory.CPU_KEYS, tensor, **options)


def _resize(tensor: torch.Tensor, size: Sequence[int], **options: Any) -> torch.Tensor:
    with internals.without_torch_function():
        if tuple(size) != tensor.shape or options.get("memory_format") is not None:
            model = _aten.empty.memory_format(size, dtype=tensor.dtype, device="meta", **options)
            _set_storage(
                tensor, tensor.untyped_storage(), tensor.storage_offset(), size, model.stride()
            )
    return tensor


def _set_empty(tensor: torch.Tensor) -> torch.Tensor:
    nothing = memory.storage_over(torch.UntypedStorage(0), tensor.get_device())
    return _set_storage(tensor, nothing, 0, (0,), (1,))


def _set_storage(
    tensor: torch.Tensor,
    storage: torch.UntypedStorage,
    offset: int,
    size: Sequence[int],
    strides: Sequence[int] = (),
) -> torch.Tensor:
    storage = storage.untyped()
    if not strides:
        strides = _aten.empty.memory_format(size, device="meta").stride()
    if storage.device.type == indices.NPU:
        needed = memory.bytes_spanned(offset, size, strides, tensor.itemsize)
        if needed > storage.nbytes():
            memory.resize_storage(storage, needed)
    memory.set_layout(tensor, storage, offset, size, strides)
    return tensor
