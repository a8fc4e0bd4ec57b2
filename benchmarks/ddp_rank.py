"""One rank of a short DistributedDataParallel run. Usage: ddp_rank.py hccl|gloo FOLDER"""

import os
import sys

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

STEPS = 20

backend, folder = sys.argv[1:]
rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
device = torch.device("cpu")
if backend == "hccl":
    import torch_npu  # noqa: F401

    device = torch.device("npu", rank)
    torch.npu.set_device(device)
dist.init_process_group(backend, f"file://{folder}/store", rank=rank, world_size=size)

layers = nn.Sequential(nn.Linear(256, 1024), nn.GELU(), nn.Linear(1024, 256))
model = DistributedDataParallel(layers.to(device))
optimizer = torch.optim.AdamW(model.parameters())
for _ in range(STEPS):
    x = torch.randn(32, 256).to(device)
    optimizer.zero_grad()
    nn.functional.mse_loss(model(x), x).backward()
    optimizer.step()
dist.destroy_process_group()
