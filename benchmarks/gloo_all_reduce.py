"""One tiny AllReduce on Gloo, for torchrun to start. The argument is a folder to meet in."""

import os
import sys

import torch
import torch.distributed as dist

rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
dist.init_process_group("gloo", f"file://{sys.argv[1]}/store", rank=rank, world_size=size)
ones = torch.ones(256)
dist.all_reduce(ones)
assert (ones == size).all()
dist.destroy_process_group()
