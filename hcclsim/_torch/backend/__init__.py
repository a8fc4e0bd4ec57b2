"""The `hccl` backend of torch.distributed, over hcclsim's own groups."""
