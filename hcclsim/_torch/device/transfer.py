"""What `from torch_npu.contrib import transfer_to_npu` does: a script's CUDA becomes the npu."""

import functools
from typing import Any

import torch
import torch.distributed.device_mesh

from hcclsim._torch.device import indices, install, wrappers
from hcclsim._torch.device.errors import call_torch

_AUTOCAST_SETTINGS = (
    "is_autocast_enabled",
    "set_autocast_enabled",
    "get_autocast_dtype",
    "set_autocast_dtype",
)


@functools.cache
def transfer_to_npu() -> None:
    install()
    indices.also_accept("cuda")
    _replace_members(torch.cuda, torch.npu)
    # torch compares this in every broadcast, and scripts ask it whether there is bfloat16.
    torch.cuda.get_device_capability = lambda device=None: (8, 0)
    torch.Tensor.cuda, torch.Tensor.is_cuda = torch.Tensor.npu, torch.Tensor.is_npu
    torch.nn.Module.cuda = torch.nn.Module.npu
    wrappers.wrap(torch.Tensor, ["cuda"], _call_with_npu)
    wrappers.wrap(torch.nn.Module, ["cuda"], _call_with_npu)
    wrappers.wrap(torch, ["get_device_module", *_AUTOCAST_SETTINGS], _call_with_npu)
    wrappers.wrap(torch.amp, ["custom_fwd", "custom_bwd"], _call_with_npu)
    wrappers.wrap(torch.distributed, ["init_process_group", "new_group"], _call_with_npu)
    torch.distributed.is_nccl_available = lambda: True
    wrappers.wrap(torch.distributed.device_mesh, ["init_device_mesh"], _call_with_npu)
    torch.distributed.init_device_mesh = torch.distributed.device_mesh.init_device_mesh
    for kind in (
        torch.amp.autocast,
        torch.amp.GradScaler,
        torch.distributed.device_mesh.DeviceMesh,
        torch.nn.parallel.DistributedDataParallel,
    ):
        wrappers.wrap(kind, ["__init__"], _call_with_npu)


def _replace_members(theirs: Any, ours: Any) -> None:
    """torch's modules stay in place, since other modules have imported them."""
    for name in ours.__all__:
        member = getattr(ours, name)
        if hasattr(member, "__all__") and hasattr(theirs, name):
            _replace_members(getattr(theirs, name), member)
        elif hasattr(theirs, name):
            setattr(theirs, name, member)


def _call_with_npu(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    renamed = {name: _renamed(value) for name, value in kwargs.items()}
    return call_torch(original, *map(_renamed, args), **renamed)


def _renamed(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_renamed, value))
    if isinstance(value, torch.device) and value.type == "cuda":
        return torch.device(indices.NPU, value.index)
    if isinstance(value, str) and value.rpartition(":")[2].lower() == "nccl":
        return value.lower().replace("cuda:", "npu:").replace("nccl", "hccl")
    if isinstance(value, str) and value.partition(":")[0] == "cuda":
        return indices.NPU + value.removeprefix("cuda")
    return value
