"""What `torch.autocast("npu")` casts. The lists are those of torch_npu."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn

import torch

from hcclsim._torch import internals
from hcclsim._torch.device import indices
from hcclsim._torch.device.errors import DeviceError
from hcclsim._torch.device.kernels import overload_named

_KEY = "AutocastPrivateUse1"
_KEYS = internals.DispatchKeySet(internals.DispatchKey.AutocastPrivateUse1)

_TO_LOWER_PRECISION = f"""
    {internals.CONVOLUTION} {internals.LSTM_CELL} {internals.GRU_CELL}
    addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc conv_transpose1d
    conv_transpose2d.input conv_transpose3d.input convolution einsum gru_cell linalg_multi_dot
    linear lstm_cell matmul mm mv prelu rnn_relu_cell rnn_tanh_cell scaled_dot_product_attention
"""
_TO_FLOAT32 = """
    acos asin binary_cross_entropy_with_logits cdist cosh cosine_embedding_loss cosine_similarity
    dist erfinv exp expm1 frobenius_norm.dim group_norm hinge_embedding_loss huber_loss kl_div
    l1_loss layer_norm log log10 log1p log2 logsumexp margin_ranking_loss mse_loss multi_margin_loss
    multilabel_margin_loss native_layer_norm nll_loss nll_loss2d norm.Scalar norm.ScalarOpt_dim
    nuclear_norm nuclear_norm.dim pdist poisson_nll_loss pow.Scalar pow.Tensor_Scalar
    pow.Tensor_Tensor reciprocal renorm rsqrt sinh smooth_l1_loss soft_margin_loss softplus tan
    triplet_margin_loss
"""
_TO_FLOAT32_WITHOUT_DTYPE = """
    cumprod cumsum linalg_matrix_norm linalg_matrix_norm.str_ord linalg_vector_norm log_softmax.int
    prod prod.dim_int softmax.int sum sum.dim_IntList
"""
_TO_WIDEST = "addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot"

# A policy gives the type for a call's tensors, or None to leave them as they are.
Policy = Callable[[tuple[Any, ...], dict[str, Any]], torch.dtype | None]


def register(aten: torch.library.Library, every_operator: torch.library.Library) -> None:
    policies: dict[str, Policy] = {
        _TO_LOWER_PRECISION: lambda args, kwargs: torch.get_autocast_dtype(indices.NPU),
        _TO_FLOAT32: lambda args, kwargs: torch.float32,
        _TO_FLOAT32_WITHOUT_DTYPE: _float32_without_dtype,
        _TO_WIDEST: _widest,
    }
    every_operator.fallback(torch.library.fallthrough_kernel, _KEY)
    for names, policy in policies.items():
        for name in names.split():
            aten.impl(name, functools.partial(_run, name, policy), _KEY)
    aten.impl("binary_cross_entropy", _refuse_binary_cross_entropy, _KEY)


def _run(name: str, policy: Policy, /, *args: Any, **kwargs: Any) -> Any:
    with internals.excluding_keys(_KEYS), internals.without_torch_function():
        if dtype := policy(args, kwargs):
            args = _cast(args, dtype)
            kwargs = {key: _cast(value, dtype) for key, value in kwargs.items()}
        return overload_named(name)(*args, **kwargs)


def _float32_without_dtype(args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.dtype | None:
    has_dtype = any(isinstance(each, torch.dtype) for each in (*args, *kwargs.values()))
    return None if has_dtype else torch.float32


def _widest(args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.dtype | None:
    lower = torch.get_autocast_dtype(indices.NPU)
    are_all_lower = all(each.dtype == lower for each in args if _is_eligible(each))
    return lower if are_all_lower else torch.float32


def _is_eligible(value: Any) -> bool:
    is_floating = isinstance(value, torch.Tensor) and value.is_floating_point()
    return bool(is_floating and value.is_npu and value.dtype != torch.float64)


def _cast(value: Any, dtype: torch.dtype) -> Any:
    if isinstance(value, list | tuple):
        return type(value)([_cast(each, dtype) for each in value])
    return value.to(dtype) if _is_eligible(value) else value


def _refuse_binary_cross_entropy(*args: Any, **kwargs: Any) -> NoReturn:
    raise DeviceError(
        "binary_cross_entropy and BCELoss are unsafe to autocast; leave out the sigmoid, and use "
        "binary_cross_entropy_with_logits or BCEWithLogitsLoss"
    )
