"""Wraps the calls of torch's whose C++ side cannot know of the simulated device.

That side takes npu:0 for the current device, and has no pinned memory, generators or timed events.
"""

import functools
import types
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import torch

from hcclsim._torch import internals
from hcclsim._torch.device import indices, pinning, precision, random, selection
from hcclsim._torch.device.errors import DeviceError, call_torch

# These copy their data to the device, and fill in a missing index on their own.
_FROM_DATA = ("tensor", "as_tensor", "asarray")
# These may be given pin_memory=True, or a device that stands for the npu.
_FACTORIES = (
    *("empty", "zeros", "ones", "full", "rand", "randn", "randint"),
    *("empty_like", "zeros_like", "ones_like", "full_like", "rand_like", "randn_like"),
    *("empty_strided", "arange", "randperm", "eye", "linspace", "logspace", "range"),
    *("bartlett_window", "blackman_window", "hamming_window", "hann_window", "kaiser_window"),
    *("empty_permuted", "normal", "randint_like", "scalar_tensor", "tril_indices", "triu_indices"),
)
_FACTORY_METHODS = ("new_empty", "new_empty_strided", "new_zeros", "new_ones", "new_full")


class Wrapper:
    """Stands for a function of torch's, and compares equal to it.

    Tensor subclasses and modes look for the function that they were handed among `torch`'s names.
    """

    def __init__(self, original: Any, behaviour: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original, updated=())
        self._original, self._behaviour = original, behaviour

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_torch(self._behaviour, self._original, *args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_method = instance is not None and hasattr(self._original, "__get__")
        return types.MethodType(self, instance) if is_method else self

    def __eq__(self, other: object) -> bool:
        return other is self or bool(self._original == other)

    def __hash__(self) -> int:
        return hash(self._original)

    def __repr__(self) -> str:
        return repr(self._original)

    def __reduce__(self) -> Any:
        return self._original.__reduce__()


def wrap(owner: Any, names: Iterable[str], behaviour: Callable[..., Any]) -> None:
    """From now on, a call of one of `names` is `behaviour(original, *args, **kwargs)`."""
    for name in names:
        original = getattr(owner, name)
        wrapper = Wrapper(original, behaviour)
        setattr(owner, name, wrapper)
        if operator := internals.find_script_builtin(original):
            internals.register_script_builtin(wrapper, operator)


def stand_in_class(original: type, for_npu: Callable[..., Any]) -> type:
    """A class to replace `original`. `for_npu` makes the object, or None for another device."""

    class AnyOfOriginal(type(original)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            if cls is not stand_in:
                return super().__call__(*args, **kwargs)
            made = call_torch(for_npu, *args, **kwargs)
            return call_torch(original, *args, **kwargs) if made is None else made

        def __subclasscheck__(cls, other: type) -> bool:
            return type.__subclasscheck__(original if cls is stand_in else cls, other)

        def __instancecheck__(cls, instance: object) -> bool:
            return cls.__subclasscheck__(type(instance))

    members = {"__module__": "torch", "__doc__": original.__doc__}
    stand_in: type = AnyOfOriginal(original.__name__, (original,), members)
    return stand_in


def install() -> None:
    wrap(torch, (*_FROM_DATA, *_FACTORIES), create)
    wrap(torch.fft, ["fftfreq", "rfftfreq"], create)
    wrap(torch.Tensor, _FACTORY_METHODS, create)
    wrap(torch.Tensor, ["new_tensor"], _new_tensor)
    wrap(torch.Tensor, ["new"], _new)
    wrap(torch.Tensor, ["to"], _to)
    wrap(torch.Tensor, ["double"], _double)
    wrap(torch, ["compile"], _compile)
    wrap(torch.nn.parallel.comm, ["scatter"], _refuse_scatter)
    # This mode serves set_default_device and `with torch.device(...)`.
    internals.DefaultDeviceMode.device = property(
        lambda mode: indices.with_index(vars(mode)["device"]),
        lambda mode, device: vars(mode).update(device=device),
    )


def create(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if "device" in kwargs:
        kwargs["device"] = indices.with_index(kwargs["device"])
    if kwargs.get("pin_memory") is True:
        return pinning.mark(create(original, *args, **kwargs | {"pin_memory": False}))
    tensor = call_torch(original, *args, **kwargs)
    if type(kwargs.get("generator")) is random.NpuGenerator and tensor.is_cpu:
        raise DeviceError(
            "Expected a 'cpu' device type for generator but found 'npu': pass device=\"npu\" too"
        )
    return tensor


def _new_tensor(original: Any, tensor: torch.Tensor, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("device") is None and tensor.is_npu:
        kwargs["device"] = tensor.device
    return create(original, tensor, *args, **kwargs)


def _new(original: Any, tensor: torch.Tensor, /, *args: Any, **kwargs: Any) -> Any:
    has_own_device = bool(args) and (torch.is_tensor(args[0]) or torch.is_storage(args[0]))
    with selection.device_of(tensor):
        return (create if has_own_device else _new_tensor)(original, tensor, *args, **kwargs)


def _to(original: Any, tensor: torch.Tensor, /, *args: Any, **kwargs: Any) -> Any:
    if args:
        args = indices.with_index(precision.cast_type(tensor, args[0])), *args[1:]
    elif "dtype" in kwargs and kwargs.get("device") is None:
        kwargs["dtype"] = precision.cast_type(tensor, kwargs["dtype"])
    return create(original, tensor, *args, **kwargs)


def _double(original: Any, tensor: torch.Tensor, /, **kwargs: Any) -> Any:
    is_kept = precision.cast_type(tensor, torch.float64) is torch.float64
    return call_torch(original if is_kept else torch.Tensor.float, tensor, **kwargs)


def _refuse_scatter(*args: Any, **kwargs: Any) -> NoReturn:
    raise DeviceError(
        "hcclsim does not model nn.DataParallel; "
        "use DistributedDataParallel, with one process for each device"
    )


def _compile(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Inductor cannot generate code for this device, so a captured graph runs as it is."""
    if kwargs.get("backend") in (None, "inductor"):
        kwargs |= {"backend": "eager", "mode": None, "options": None}
    return original(*args, **kwargs)
