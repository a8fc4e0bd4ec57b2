"""PyTorch scripts that were written for NPUs. Only a job that asks for torch_npu loads it."""
