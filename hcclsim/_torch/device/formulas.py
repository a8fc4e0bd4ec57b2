"""Operators that torch expects of every accelerator, and that the CPU has no kernel for."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from hcclsim._torch import internals
from hcclsim._torch.device.operators import run_on_cpu


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    gates = _biased(input_gates, input_bias) + _biased(hidden_gates, hidden_bias)
    admit, forget, candidate, output = gates.chunk(4, dim=1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return output.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    input_reset, input_update, input_new = _biased(input_gates, input_bias).chunk(3, dim=1)
    hidden_reset, hidden_update, hidden_new = _biased(hidden_gates, hidden_bias).chunk(3, dim=1)
    new = (input_new + (input_reset + hidden_reset).sigmoid() * hidden_new).tanh()
    return new + (input_update + hidden_update).sigmoid() * (hidden - new), hidden.new_empty(0)


def _histogram(x: Tensor, *bins_and_limits: float) -> Tensor:
    """Routers of experts count integers with it, which the CPU's kernel does not take."""
    if x.is_floating_point():
        return run_on_cpu(torch.ops.aten.histc.default, x, *bins_and_limits)
    exact = x.to(x.device, torch.float64)
    return run_on_cpu(torch.ops.aten.histc.default, exact, *bins_and_limits).to(x.dtype)


def _widened(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _all_but_channels(x: Tensor) -> list[int]:
    return [0, *range(2, x.dim())]


def _by_channel(values: Tensor, x: Tensor) -> Tensor:
    return values.reshape(-1, *[1] * (x.dim() - 2))


def _statistics(x: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(_widened(x), _all_but_channels(x), correction=0)
    return mean, (variance + eps).rsqrt()


def _combined_statistics(
    x: Tensor,
    means: Tensor,
    inverse_deviations: Tensor,
    running_mean: Tensor | None,
    running_variance: Tensor | None,
    momentum: float,
    eps: float,
    counts: Tensor,
) -> tuple[Tensor, Tensor]:
    """Each rank gives one row. A rank with an empty batch has a count of zero."""
    counts = counts.to(means.dtype).reshape(-1, 1)
    total = counts.sum()
    variances = torch.where(counts > 0, inverse_deviations**-2 - eps, 0)
    mean = (means * counts).sum(0) / total
    squares = ((variances + (means - mean) ** 2) * counts).sum(0)
    for running, latest in ((running_mean, mean), (running_variance, squares / (total - 1))):
        if running is not None:
            running.lerp_(latest.to(running.dtype), momentum)
    return mean, (squares / total + eps).rsqrt()


def _normalised(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    mean: Tensor,
    inverse_deviation: Tensor,
    eps: float,
) -> Tensor:
    scale = inverse_deviation if weight is None else inverse_deviation * weight
    result = (x - _by_channel(mean, x)) * _by_channel(scale, x)
    return (result if bias is None else result + _by_channel(bias, x)).to(x.dtype)


def _gradient_sums(
    gradient: Tensor,
    x: Tensor,
    mean: Tensor,
    inverse_deviation: Tensor,
    weight: Tensor | None,
    *which_are_needed: bool,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The two sums that the ranks add up, and the gradients of the weight and the bias."""
    plain = _widened(gradient).sum(_all_but_channels(x))
    centred = (gradient * (x - _by_channel(mean, x))).sum(_all_but_channels(x))
    dtype = plain.dtype if weight is None else weight.dtype
    return plain, centred, (centred * inverse_deviation).to(dtype), plain.to(dtype, copy=True)


def _input_gradient(
    gradient: Tensor,
    x: Tensor,
    mean: Tensor,
    inverse_deviation: Tensor,
    weight: Tensor | None,
    plain_sum: Tensor,
    centred_sum: Tensor,
    counts: Tensor,
) -> Tensor:
    total = counts.sum()
    slope = _by_channel(inverse_deviation**2 * centred_sum / total, x)
    result = gradient - _by_channel(plain_sum / total, x) - (x - _by_channel(mean, x)) * slope
    scale = inverse_deviation if weight is None else inverse_deviation * weight
    return (result * _by_channel(scale, x)).to(x.dtype)


# Autograd differentiates these formulas, so their last result, a workspace, is empty.
CELLS: dict[str, Callable[..., Any]] = {
    internals.LSTM_CELL: _lstm_cell,
    internals.GRU_CELL: _gru_cell,
}
KERNELS: dict[str, Callable[..., Any]] = {
    "histc": _histogram,
    # These are the steps of SyncBatchNorm.
    "batch_norm_stats": _statistics,
    "batch_norm_gather_stats_with_counts": _combined_statistics,
    "batch_norm_elemt": _normalised,
    "batch_norm_backward_reduce": _gradient_sums,
    "batch_norm_backward_elemt": _input_gradient,
}
