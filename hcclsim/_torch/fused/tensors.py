"""Turns a function of NumPy arrays into an operator on npu tensors.

The arithmetic stays out of torch, where autocast and the default device would change it.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import Refusal, UsageError, describe, instance, integer, suggestion
from hcclsim._torch import in_flight
from hcclsim._torch.device.memory import as_numpy, from_numpy


def npu_operator(function: Callable[..., Array | tuple[Array, ...]]) -> Callable[..., Any]:
    """The annotations of `function` serve as its schema, with `Array` for a tensor.

    A UsageError becomes the RuntimeError that torch_npu raises, and gains the operator's name.
    """
    name, signature = function.__name__, inspect.signature(function)

    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            return _call(function, _bind(signature, args, kwargs))
        except UsageError as error:
            message = str(error) if name in str(error) else f"{name}: {error}"
            raise Refusal(message) from None

    @functools.wraps(function)
    def operator(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():  # It would trace the simulator, NumPy calls and all.
            return torch.compiler.disable(run)(*args, **kwargs)
        return run(*args, **kwargs)

    vars(operator)["default"] = operator  # An entry of torch.ops has its overload by this name.
    return operator


def _bind(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    for keyword in kwargs:
        if keyword not in signature.parameters:
            advice = suggestion(keyword, signature.parameters)
            raise UsageError(f"there is no argument {keyword}{advice}")
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise UsageError(str(error)) from None
    return {
        name: _checked(name, value, signature.parameters[name].annotation)
        for name, value in given.items()
    }


def _checked(name: str, value: Any, annotation: Any) -> Any:
    if annotation is int:
        return integer(value, name)
    if annotation in (str, bool):
        return instance(value, annotation, name)
    if annotation == Array or (annotation == Array | None and value is not None):
        return _npu_tensor(name, value)
    if isinstance(value, torch.Tensor):
        raise UsageError(f"{name} may not be a tensor")
    return value


def _npu_tensor(name: str, value: Any) -> torch.Tensor:
    if not isinstance(value, torch.Tensor):
        raise UsageError(f"{name} must be a tensor, not {describe(value)}")
    if value.device.type != "npu":
        raise UsageError(f"{name} is on {value.device}, not on an NPU; move it with .npu()")
    if hasattr(value, "trigger_wait"):  # A functional collective's result waits at its first use.
        return value.clone()
    if type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise UsageError(
            f"{name} is a {type(value).__name__}, which has no bytes of its own; pass a plain "
            "tensor, such as a DTensor's to_local()"
        )
    return value


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    name = function.__name__
    tensors = {key: each for key, each in arguments.items() if isinstance(each, torch.Tensor)}
    first_key, first = next(iter(tensors.items()))
    for key, tensor in tensors.items():
        if tensor.device != first.device:
            raise UsageError(
                f"all tensors must be on one device, but {first_key} is on {first.device} and "
                f"{key} is on {tensor.device}"
            )
    arrays = {key: as_numpy(tensor) for key, tensor in tensors.items()}
    in_flight.check_all(name, reads=list(arrays.values()), writes=[])

    def compute() -> Any:
        with np.errstate(all="ignore"):  # The device overflows silently.
            result = function(**arguments | arrays)
        if isinstance(result, tuple):
            return tuple(from_numpy(np.ascontiguousarray(each), like=first) for each in result)
        return from_numpy(np.ascontiguousarray(result), like=first)

    if torch.is_grad_enabled() and any(each.requires_grad for each in tensors.values()):
        return _WithoutDerivative.apply(name, compute, *tensors.values())
    return compute()


class _WithoutDerivative(torch.autograd.Function):
    """Keeps the results in the graph, so that backward fails and does not drop a gradient."""

    @staticmethod
    def forward(context: Any, name: str, compute: Callable[[], Any], *inputs: torch.Tensor) -> Any:
        context.operator_name = name
        return compute()

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> None:
        raise Refusal(
            f"{context.operator_name} has no derivative, in torch_npu either; call it inside a "
            "torch.autograd.Function that has its own backward"
        )
