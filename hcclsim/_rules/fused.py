"""Rules about torch_npu's fused calls, which compute and communicate in one operator."""

from hcclsim._rules.rule import Example, Rule

FUSED_LIMIT = Rule(
    "fused-limit",
    "error",
    "A fused call is given a size or a mode that is outside the chip's limits. A group of only one "
    "rank gets a warning instead.",
    "torch_npu or the operator's tiling raises an error.",
    Example(
        "torch",
        """
        - x = torch.ones(4, 128, dtype=torch.float16, device="npu")
        + x = torch.ones(4, 256, dtype=torch.float16, device="npu")
        > torch_npu.npu_all_gather_base_mm(x, x.T, hcom, 2)
        """,
        ranks=2,
    ),
)

FUSED_GROUP = Rule(
    "fused-group",
    "warning",
    "A fused call uses a group that conflicts with an earlier call's. Either two calls that must "
    "share a group do not, or the group of the MoE calls also serves a fused matmul.",
    "The vendor does not support this within one model. The calls overwrite each other's state "
    "(inferred).",
    Example(
        "torch",
        """
          x = torch.ones(4, 256, dtype=torch.float16, device="npu")
          torch_npu.npu_all_gather_base_mm(x, x.T, hcom, 2)
        - hcom = dist.new_group()._get_backend(x.device).get_hccl_comm_name(world.rank)
        > torch_npu.npu_mm_all_reduce_base(x, x.T, hcom)
        """,
        ranks=2,
        options={"chip": "A2"},
    ),
)
