"""What each chip allows of dispatch and combine.

The A2's and the A3's figures are from torch_npu's pages. The 950's are from the page of
MoeDistributeDispatchV2, and are taken to hold for the older pair too.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hcclsim._data.arithmetic import ceil_div, round_up
from hcclsim._data.dtypes import Array
from hcclsim._job.group import Group
from hcclsim._network.environment import buffer_bytes
from hcclsim._torch.fused.checks import check_choice
from hcclsim._torch.fused.limits import Limits
from hcclsim._torch.fused.moe_layout import Batch

_MB = 1 << 20
_MAX_SHARED_EXPERTS = 4
_MAX_COUNTS = 2048  # On the A3, for all pairs of a sender and a local expert.

# The features that an algorithm may lack, as a report words them.
SHARED = "shared experts"
ZERO_OR_COPY = "zero or copy experts"
CONSTANT = "constant experts"
MASK_1D = "a 1-D x_active_mask"
MASK_2D = "a 2-D x_active_mask"
PACKED_INT4 = "int32 tokens"
INT8_COMBINE = "comm_quant_mode 2"


@dataclass(frozen=True)
class Algorithm:
    name: str  # The value of comm_alg.
    ranks: Sequence[int]
    hidden: Sequence[int]
    max_tokens: int
    lacks: tuple[str, ...]
    max_experts: int = 1024
    max_experts_per_rank: int = 1024
    max_top_k: int = 16

    @property
    def is_hierarchy(self) -> bool:
        return self.name == "hierarchy"


_A2_MESH = Algorithm(
    "fullmesh",
    ranks=(*range(2, 9), 16, 32, 64, 128, 256),
    hidden=range(32, 7169, 32),
    max_tokens=256,
    lacks=(SHARED, CONSTANT, INT8_COMBINE),
)
_A2_HIERARCHY = Algorithm(
    "hierarchy",
    ranks=(16, 32, 64),
    hidden=range(32, 10241, 32),
    max_tokens=512,
    lacks=(SHARED, ZERO_OR_COPY, CONSTANT, MASK_1D, MASK_2D, PACKED_INT4),
)
_A3_MESH = Algorithm(
    "fullmesh_v1",
    ranks=range(2, 769),
    hidden=range(1024, 8193),
    max_tokens=512,
    lacks=(PACKED_INT4,),
)
_A3_HIERARCHY = Algorithm(
    "hierarchy",
    ranks=range(16, 257, 16),
    hidden=_A3_MESH.hidden,
    max_tokens=256,
    lacks=(SHARED, ZERO_OR_COPY, CONSTANT, MASK_2D, PACKED_INT4),
    max_experts=512,
)
_950_MESH = replace(_A3_MESH, ranks=range(2, 1025))

# The first of each chip is its default.
_ALGORITHMS = {
    "A2": (_A2_MESH, _A2_HIERARCHY),
    "A3": (
        _A3_MESH,
        replace(_A3_MESH, name="fullmesh_v2", max_tokens=256, max_top_k=12),
        _A3_HIERARCHY,
    ),
    "950": (_950_MESH, replace(_950_MESH, name="fullmesh_v2")),
}
_OLDER_ALGORITHMS = {
    "A2": (
        replace(_A2_MESH, ranks=(16, 32, 64), max_experts=512, max_experts_per_rank=24),
        replace(_A2_HIERARCHY, hidden=_A2_MESH.hidden, max_tokens=256, max_experts=512),
    ),
    "A3": (
        replace(
            _A3_MESH,
            ranks=(8, 16, 32, 64, 128, 144, 256, 288),
            hidden=(7168,),
            max_experts=512,
            max_top_k=8,
        ),
    ),
    "950": (_950_MESH,),
}
_A2_PACKED_HIDDEN = range(32, 5121, 32)


class MoeLimits(Limits):
    """`comm_alg` is None for the older pair, which has no such argument."""

    def __init__(self, call: str, comm_alg: str | None) -> None:
        super().__init__(call)
        self.is_v2 = comm_alg is not None
        table = _ALGORITHMS if self.is_v2 else _OLDER_ALGORITHMS
        algorithms = {each.name: each for each in table[self.chip]}
        check_choice(f"on the {self.chip}, comm_alg", comm_alg or "", "", *algorithms)
        switches = [os.environ.get(f"HCCL_INTRA_{link}_ENABLE") for link in ("PCIE", "ROCE")]
        if not comm_alg and self.chip == "A2" and switches == ["1", "0"]:
            comm_alg = "hierarchy"
        self.algorithm = algorithms[comm_alg] if comm_alg else table[self.chip][0]

    def check_feature(self, feature: str, is_used: object) -> None:
        if is_used and feature in self.algorithm.lacks:
            self.report(f"does not support {feature} with the algorithm {self.algorithm.name!r}")

    def check(self, group: Group, batch: Batch, tokens: Array) -> None:
        """`tokens` gives the width and the type of the rows."""
        algorithm, layout, mask = self.algorithm, batch.layout, batch.mask
        is_packed = tokens.dtype.name == "int32"
        self.check_ranks(group, algorithm.ranks)
        self.check_group_use("MoE", group, must_share=True)
        self.check_feature(PACKED_INT4, is_packed)
        self.check_feature(SHARED, layout.shared_experts)
        self.check_feature(ZERO_OR_COPY, layout.zero_expert_num or layout.copy_expert_num)
        self.check_feature(CONSTANT, layout.const_expert_num)
        if mask is not None:
            self.check_feature(MASK_1D if mask.ndim == 1 else MASK_2D, True)
            if batch.size < batch.max_size and not mask.all():
                self.report("needs all tokens to be active if the ranks' batches differ in size")
        hidden = _A2_PACKED_HIDDEN if is_packed else algorithm.hidden
        self.check_size("H, the width of a token,", tokens.shape[1], hidden)
        self._check_count("BS, the number of tokens,", batch.size, algorithm.max_tokens)
        self._check_count("K, the width of expert_ids,", batch.top_k, algorithm.max_top_k)
        self._check_count("moe_expert_num", layout.moe_expert_num, algorithm.max_experts)
        per_rank = algorithm.max_experts_per_rank
        if self.chip == "A3":
            per_rank = min(per_rank, _MAX_COUNTS // group.size)
        self._check_count("the number of experts on a rank", layout.experts_per_rank, per_rank)
        if layout.shared_experts:
            most = _MAX_SHARED_EXPERTS if self.is_v2 else 1
            self._check_count("shared_expert_num", layout.shared_experts, most)
            if not self.is_v2 and group.size % layout.shared_expert_rank_num:
                self.report("needs shared_expert_rank_num to divide ep_world_size")
        self._check_buffer(ceil_div(self._window_bytes(batch, tokens), _MB))

    def _check_count(self, name: str, value: int, most: int) -> None:
        self.check_size(name, value, range(1, most + 1))

    def _check_buffer(self, needed_mb: int) -> None:
        """Beyond the A2 it only warns, since a group's hccl_buffer_size overrides the variable."""
        given_mb = buffer_bytes() // _MB
        if needed_mb > given_mb:
            self.report(
                f"needs a buffer of {needed_mb} MB, but HCCL_BUFFSIZE gives {given_mb} MB",
                f"set HCCL_BUFFSIZE={needed_mb} on every rank",
                None if self.chip == "A2" else "warning",
            )

    def _window_bytes(self, batch: Batch, tokens: Array) -> int:
        """The pages' formulas. The factors of 2 are for the window's two halves."""
        layout, most, top_k = batch.layout, batch.max_size, batch.top_k
        row: int = tokens.shape[1] * tokens.itemsize
        if self.algorithm.is_hierarchy:
            block = most * (row + 16 * round_up(top_k, 8))
            if self.chip == "A2" and self.is_v2:
                blocks = layout.moe_expert_num + layout.ep_world_size // 4
                return blocks * round_up(block, 512) + 8 * _MB
            return layout.moe_expert_num * block + (104 if self.chip == "A2" else 404) * _MB
        if self.chip == "A2":
            scale = 32 if tokens.dtype.name == "int32" else 0
            return 2 * (batch.capacity * (row + scale) + 2 * _MB)
        slots = layout.experts_per_rank * layout.ep_world_size
        if not self.is_v2:
            return 2 * (most * (row + 256) * (slots + top_k + 1) + _MB)
        payload = 480 if self.algorithm.name == "fullmesh_v2" else 512  # of each 512 bytes
        dispatched = slots * ceil_div(round_up(row, 32) + 64, payload) * 512
        combined = (top_k + layout.shared_expert_num) * round_up(row, 512)
        return 2 * most * (dispatched + combined)
