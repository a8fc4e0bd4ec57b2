"""Where the npu computes in another type than the CPU would."""

import sys
import warnings
from types import FrameType
from typing import Any

import torch

from hcclsim._diagnostics.source import is_ours

# The cube accumulates in float32, and the CPU's kernels for halves are up to 100 times slower.
CUBE_OPERATORS = ("mm", "addmm", "bmm", "baddbmm", "convolution", "convolution_backward")
_HALVES = ({torch.float16}, {torch.bfloat16})
_FEWEST_ROWS = 8  # With fewer, widening the right matrix costs more than it saves.

_has_warned = False


def run_widened(overload: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Run one of the cube's operators on CPU tensors, and round its results once."""
    tensors = [each for each in args if isinstance(each, torch.Tensor)]
    is_product = overload.__name__.endswith("mm.default")
    # The left matrix is the last tensor but one. Its shape is sliced, in case it is no matrix.
    has_few_rows = is_product and tensors[-2].shape[-2:-1] < (_FEWEST_ROWS,)
    if has_few_rows or {each.dtype for each in tensors} not in _HALVES:
        return overload(*args, **kwargs)
    dtype = tensors[0].dtype
    result = overload(*(_converted(each, torch.float32) for each in args), **kwargs)
    if isinstance(result, tuple):
        return tuple(_converted(each, dtype) for each in result)
    return _converted(result, dtype)


def _converted(value: Any, dtype: torch.dtype) -> Any:
    return value.type(dtype) if isinstance(value, torch.Tensor) else value


def cast_type(tensor: torch.Tensor, dtype: Any) -> Any:
    """The type that a cast to `dtype` gives: torch_npu casts to float32 in place of float64."""
    if dtype is not torch.float64 or not tensor.is_npu or tensor.dtype is dtype:
        return dtype
    _warn_once()
    return torch.float32


def _warn_once() -> None:
    """torch's own casts, such as those for printing, are not the user's concern."""
    global _has_warned
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and is_ours(frame.f_code.co_filename):
        frame, level = frame.f_back, level + 1
    if frame and not _has_warned and not frame.f_globals.get("__name__", "").startswith("torch."):
        _has_warned = True
        message = "an npu tensor that is cast to float64 becomes float32, as with torch_npu"
        warnings.warn(message, stacklevel=level)
