"""A script that was written for NPUs, and knows nothing of hcclsim. It needs torch.

hcclsim launch -n 4 examples/pytorch/data_parallel.py
"""

import copy
import os

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401 - It adds the device and the backend to torch.
from torch import nn
from torch.nn.parallel import DistributedDataParallel


def train(model, x, y):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(10):
        loss = nn.functional.mse_loss(model(x), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def main():
    device = torch.device("npu", int(os.environ["LOCAL_RANK"]))
    torch.npu.set_device(device)
    dist.init_process_group("hccl")
    rank, size = dist.get_rank(), dist.get_world_size()

    torch.manual_seed(0)
    x, y = torch.randn(size * 16, 64), torch.randn(size * 16, 8)
    reference = nn.Sequential(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 8))
    model = DistributedDataParallel(copy.deepcopy(reference).to(device), device_ids=[device])

    train(model, x.chunk(size)[rank].to(device), y.chunk(size)[rank].to(device))

    # Averaged gradients are those of the whole batch, so one CPU must reach the same weights.
    train(reference, x, y)
    for ours, expected in zip(model.parameters(), reference.parameters(), strict=True):
        torch.testing.assert_close(ours.cpu(), expected)
    if rank == 0:
        print(f"correct on {size} ranks")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
