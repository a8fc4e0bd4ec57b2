"""A few steps of training under each of torch's kinds of parallelism."""

import torch
from either_backend import run_cases
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn.parallel import DistributedDataParallel


def mlp(device, seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(8, 32), nn.GELU(), nn.Linear(32, 6)).to(device)


def train(model, device, data_seed):
    optimizer, losses = torch.optim.AdamW(model.parameters(), lr=0.01), []
    generator = torch.Generator().manual_seed(data_seed)
    for _ in range(3):
        losses.append(model(torch.randn(5, 8, generator=generator).to(device)).square().mean())
        optimizer.zero_grad()
        losses[-1].backward()
        optimizer.step()
    whole = [p.full_tensor() if isinstance(p, DTensor) else p for p in model.parameters()]
    return [each + 0 for each in losses + whole]


def split_over(model, mesh):
    return parallelize_module(model, mesh, {"0": ColwiseParallel(), "2": RowwiseParallel()})


def ddp(rank, size, device):
    """Each rank starts from other weights, which rank 0's replace."""
    ids = [rank] if device == "npu" else None
    return train(DistributedDataParallel(mlp(device, rank), ids, bucket_cap_mb=1e-4), device, rank)


def ddp_with_a_hook(rank, size, device):
    from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook

    model = DistributedDataParallel(mlp(device), gradient_as_bucket_view=True)
    model.register_comm_hook(None, allreduce_hook)
    return train(model, device, rank)


def fsdp2(rank, size, device):
    model, mesh = mlp(device), init_device_mesh(device, (size,))
    for module in (model[0], model[2], model):
        fully_shard(module, mesh=mesh)
    return train(model, device, rank)


def tensor_parallel(rank, size, device):
    return train(split_over(mlp(device), init_device_mesh(device, (size,))), device, 0)


def fsdp2_with_tensor_parallel(rank, size, device):
    mesh = init_device_mesh(device, (2, size // 2), mesh_dim_names=("dp", "tp"))
    model = fully_shard(split_over(mlp(device), mesh["tp"]), mesh=mesh["dp"])
    return train(model, device, mesh["dp"].get_local_rank())


CASES = [ddp, ddp_with_a_hook, fsdp2, tensor_parallel, fsdp2_with_tensor_parallel]

if __name__ == "__main__":
    run_cases(CASES)
