"""Runs the cases of a script on hccl or on Gloo, and saves what each rank gets.

Usage: SCRIPT hccl|gloo FOLDER
"""

import os
import sys

import torch
import torch.distributed as dist


def run_cases(cases):
    backend, folder = sys.argv[1:]
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    if backend == "hccl":
        import torch_npu  # noqa: F401

        torch.npu.set_device(rank)
    dist.init_process_group(backend, f"file://{folder}/rendezvous", rank=rank, world_size=size)
    device = "npu" if backend == "hccl" else "cpu"
    results = {case.__name__: _on_cpu(case(rank, size, device), device) for case in cases}
    torch.save(results, f"{folder}/{rank}.pt")
    dist.barrier()
    dist.destroy_process_group()


def _on_cpu(result, device):
    if isinstance(result, list | tuple):
        return [_on_cpu(each, device) for each in result]
    if isinstance(result, torch.Tensor):
        assert result.device.type == device
        return result.detach().cpu()
    return result
