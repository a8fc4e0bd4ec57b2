"""What a rank of a PyTorch script does first."""

import os


def start(backend="hccl"):
    """Returns the rank."""
    import torch
    import torch_npu  # noqa: F401

    torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group(backend)
    return torch.distributed.get_rank()
