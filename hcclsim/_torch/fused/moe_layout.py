"""Where the experts are, and which of them each token goes to.

The first ranks hold the shared experts, which see every token. The routed experts divide evenly
over the rest. Ids past the routed ones are zero, copy and constant experts, in that order, and
their tokens stay at home.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hcclsim._data.arithmetic import ceil_div
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError, integer
from hcclsim._job.group import Group
from hcclsim._network.environment import buffer_bytes
from hcclsim._torch.communicators import for_fused_call
from hcclsim._torch.fused.checks import (
    check_choice,
    check_dimensions,
    check_tensor,
    check_type,
    check_world_size,
)

_MAX_ID = 2**31 - 2


@dataclass(frozen=True)
class Layout:
    """The fields are the arguments of the same names."""

    ep_world_size: int
    ep_rank_id: int
    moe_expert_num: int
    shared_expert_num: int
    shared_expert_rank_num: int
    zero_expert_num: int = 0
    copy_expert_num: int = 0
    const_expert_num: int = 0

    def __post_init__(self) -> None:
        integer(self.ep_world_size, "ep_world_size", 1)
        integer(self.ep_rank_id, "ep_rank_id", 0, self.ep_world_size - 1)
        integer(self.moe_expert_num, "moe_expert_num", 1)
        integer(self.shared_expert_rank_num, "shared_expert_rank_num", 0, self.ep_world_size - 1)
        for name in ("zero_expert_num", "copy_expert_num", "const_expert_num"):
            integer(getattr(self, name), name, 0)
        integer(self.id_count, "the number of experts of all kinds", 1, _MAX_ID)
        shared, shared_ranks = self.shared_expert_num, self.shared_expert_rank_num
        if not shared_ranks:
            integer(shared, "with shared_expert_rank_num 0, shared_expert_num", 0, 1)
        elif shared < 1 or shared_ranks % shared:
            raise UsageError(
                f"shared_expert_num {shared} must divide shared_expert_rank_num {shared_ranks}"
            )
        if self.moe_expert_num % (self.ep_world_size - shared_ranks):
            raise UsageError(
                f"moe_expert_num {self.moe_expert_num} must be a multiple of the "
                f"{self.ep_world_size - shared_ranks} ranks that hold no shared expert"
            )

    @property
    def shared_experts(self) -> int:
        """`shared_expert_num` defaults to 1, but means nothing if no rank holds the expert."""
        return self.shared_expert_num if self.shared_expert_rank_num else 0

    @property
    def ranks_per_shared_expert(self) -> int:
        return self.shared_expert_rank_num // max(self.shared_expert_num, 1)

    @property
    def experts_per_rank(self) -> int:
        return self.moe_expert_num // (self.ep_world_size - self.shared_expert_rank_num)

    @property
    def is_shared_rank(self) -> bool:
        return self.ep_rank_id < self.shared_expert_rank_num

    @property
    def local_experts(self) -> int:
        return 1 if self.is_shared_rank else self.experts_per_rank

    @property
    def first_copy_id(self) -> int:
        return self.moe_expert_num + self.zero_expert_num

    @property
    def first_const_id(self) -> int:
        return self.first_copy_id + self.copy_expert_num

    @property
    def id_count(self) -> int:
        return self.first_const_id + self.const_expert_num


class Routes(NamedTuple):
    """An entry for each row that leaves this rank, in order of rank, expert and token."""

    token: Array
    slot: Array  # The column of expert_ids, or K + i for shared expert i.
    rank: Array
    local_expert: Array


class Batch:
    """One rank's tokens, and the experts that they chose."""

    def __init__(
        self, layout: Layout, expert_ids: Array, x_active_mask: Array | None, global_bs: int
    ) -> None:
        check_type("expert_ids", expert_ids, ["int32"])
        check_dimensions("expert_ids", expert_ids, 2)
        self.layout, self.expert_ids, self.mask = layout, expert_ids, x_active_mask
        self.size: int = expert_ids.shape[0]
        self.top_k: int = expert_ids.shape[1]
        integer(self.top_k, "K, the width of expert_ids,", 1, layout.id_count)
        ranks = layout.ep_world_size
        self.global_bs = global_bs or self.size * ranks
        self.max_size = self.global_bs // ranks
        if self.global_bs % ranks or self.max_size < self.size:
            raise UsageError(
                f"global_bs must be 0, or ep_world_size {ranks} times the largest batch of any "
                f"rank, but it is {global_bs} and this rank has {self.size} tokens"
            )
        self.is_active = _active_slots(x_active_mask, expert_ids.shape)
        self._check_ids()
        self.routes = self._find_routes()

    @property
    def capacity(self) -> int:
        """A, the most rows that this rank can receive."""
        layout = self.layout
        if layout.is_shared_rank:
            return self.max_size * ceil_div(layout.ep_world_size, layout.ranks_per_shared_expert)
        return self.global_bs * min(layout.experts_per_rank, self.top_k)

    def expand_idx(self) -> Array:
        """For each slot, how many earlier ones go to the same expert; -1 if it sends nothing."""
        token, slot, rank, local_expert = self.routes
        expert = rank * self.layout.experts_per_rank + local_expert
        earlier = np.arange(len(expert)) - np.searchsorted(expert, expert)
        indexes = np.full(self.expert_ids.shape, -1, np.int32)
        is_routed = slot < self.top_k
        indexes[token[is_routed], slot[is_routed]] = earlier[is_routed]
        return indexes.reshape(-1)

    def slot_weights(self, expert_scales: Array | None) -> Array:
        """The weight of each token's slots. A shared expert's is 1."""
        weights = np.ones((self.size, self.top_k + self.layout.shared_experts), np.float32)
        weights[:, : self.top_k] = np.nan if expert_scales is None else expert_scales
        return weights

    def join(self, call: str, group_ep: str, terms: dict[str, Any]) -> Group:
        """Find the group. Its ranks must agree on the layout, and on `terms`."""
        layout = self.layout
        agreed = {
            "moe_expert_num": layout.moe_expert_num,
            "shared_expert_num": layout.shared_experts,
            "shared_expert_rank_num": layout.shared_expert_rank_num,
            "global_bs": self.global_bs,
            "HCCL_BUFFSIZE": buffer_bytes() >> 20,
        }
        group = for_fused_call(call, group_ep, agreed | terms)
        check_world_size("ep_world_size", layout.ep_world_size, group)
        if layout.ep_rank_id != group.rank:
            raise UsageError(
                f"ep_rank_id is {layout.ep_rank_id}, but this is rank {group.rank} of group "
                f"{group.name!r}; pass dist.get_rank(group)"
            )
        return group

    def _check_ids(self) -> None:
        ids, count = self.expert_ids, self.layout.id_count
        for token, slot in np.argwhere(self.is_active & ((ids < 0) | (ids >= count))):
            raise UsageError(
                f"expert_ids[{token}, {slot}] is {ids[token, slot]}, but the experts are numbered "
                f"from 0 to {count - 1}"
            )
        ordered = np.sort(np.where(self.is_active, ids, -1))
        is_repeat = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
        for token, slot in np.argwhere(is_repeat):
            raise UsageError(
                f"expert_ids[{token}] names expert {ordered[token, slot]} twice, but a token's "
                "experts must differ"
            )

    def _find_routes(self) -> Routes:
        layout, top_k = self.layout, self.top_k
        shape = self.size, top_k + layout.shared_experts
        is_sent = np.empty(shape, bool)
        ranks, local_experts = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        is_sent[:, :top_k] = self.is_active & (self.expert_ids < layout.moe_expert_num)
        is_sent[:, top_k:] = self.is_active.any(axis=1, keepdims=True)
        ranks[:, :top_k], local_experts[:, :top_k] = divmod(
            self.expert_ids, layout.experts_per_rank
        )
        ranks[:, :top_k] += layout.shared_expert_rank_num
        # The copies of a shared expert are on neighbouring ranks, and take the senders in turn.
        copies = layout.ranks_per_shared_expert
        for expert in range(layout.shared_experts):
            ranks[:, top_k + expert] = expert * copies + layout.ep_rank_id % copies
        columns = *np.nonzero(is_sent), ranks[is_sent], local_experts[is_sent]
        order = np.lexsort((local_experts[is_sent], ranks[is_sent]))
        return Routes(*(column[order] for column in columns))


def _active_slots(mask: Array | None, shape: tuple[int, ...]) -> Array:
    if mask is None:
        return np.ones(shape, bool)
    check_tensor("x_active_mask", mask, ["bool"], shape[:1], shape)
    if mask.ndim == 2:
        return mask
    if (mask[1:] > mask[:-1]).any():
        raise UsageError("a 1-D x_active_mask must have all its True values before its False ones")
    return np.broadcast_to(mask[:, None], shape)


def check_reserved(tp_world_size: int, tp_rank_id: int, expert_shard_type: int) -> None:
    if tp_world_size not in (0, 1):
        raise UsageError(
            f"tp_world_size must be 0 or 1, not {tp_world_size}: torch_npu has dropped the "
            "tensor-parallel domain of its earlier releases, and hcclsim does not model it"
        )
    check_choice("tp_rank_id", tp_rank_id, 0)
    check_choice("expert_shard_type", expert_shard_type, 0)


def exchange(group: Group, ranks: Array, fields: dict[str, Array]) -> dict[str, Array]:
    """Send row i of each field to `ranks[i]`, which must be sorted. Rows arrive by sender.

    The fields travel in one record, as on the device, so they cost one collective.
    """
    record = np.dtype([(name, each.dtype, each.shape[1:]) for name, each in fields.items()])
    records = np.empty(len(ranks), record)
    for name, values in fields.items():
        records[name] = values
    rows = records.view(np.uint8).reshape(len(records), record.itemsize)
    received = group.all_to_all_v(rows, np.bincount(ranks, minlength=group.size).tolist())
    records = received.reshape(-1).view(record)
    return {name: records[name] for name in fields}
