"""MoE combine: the experts' results go back the way that the tokens came, and are summed."""

import math
from typing import NamedTuple

import numpy as np

from hcclsim._data.dtypes import Array
from hcclsim._data.usage import UsageError
from hcclsim._torch.fused.checks import (
    HALVES,
    check_absent,
    check_choice,
    check_dimensions,
    check_tensor,
    check_type,
    refuse_unmodelled,
    required,
)
from hcclsim._torch.fused.moe_layout import Batch, Layout, check_reserved, exchange
from hcclsim._torch.fused.moe_limits import INT8_COMBINE, SHARED, MoeLimits
from hcclsim._torch.fused.quantisation import from_int8_blocks, to_int8_blocks, widened
from hcclsim._torch.fused.tensors import npu_operator

_SAME_AS_DISPATCH = "pass the results, expert_ids and x_active_mask of one and the same dispatch"


class _Results(NamedTuple):
    """What the experts have computed, and what dispatch said about its rows."""

    expand_x: Array
    expand_idx: Array
    ep_send_counts: Array
    expand_scales: Array | None


class _LocalInputs(NamedTuple):
    """The inputs of the experts that need no communication."""

    shared_expert_x: Array | None = None
    ori_x: Array | None = None
    const_expert_alpha_1: Array | None = None
    const_expert_alpha_2: Array | None = None
    const_expert_v: Array | None = None


@npu_operator
def npu_moe_distribute_combine_v2(
    expand_x: Array,
    expert_ids: Array,
    assist_info_for_combine: Array,
    ep_send_counts: Array,
    expert_scales: Array,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    *,
    tp_send_counts: Array | None = None,
    x_active_mask: Array | None = None,
    expand_scales: Array | None = None,
    shared_expert_x: Array | None = None,
    elastic_info: Array | None = None,
    ori_x: Array | None = None,
    const_expert_alpha_1: Array | None = None,
    const_expert_alpha_2: Array | None = None,
    const_expert_v: Array | None = None,
    performance_info: Array | None = None,
    group_tp: str = "",
    tp_world_size: int = 0,
    tp_rank_id: int = 0,
    expert_shard_type: int = 0,
    shared_expert_num: int = 1,
    shared_expert_rank_num: int = 0,
    global_bs: int = 0,
    comm_quant_mode: int = 0,
    comm_alg: str = "",
    zero_expert_num: int = 0,
    copy_expert_num: int = 0,
    const_expert_num: int = 0,
) -> Array:
    """Each token's K results weighted by `expert_scales`, plus its shared experts' results."""
    check_reserved(tp_world_size, tp_rank_id, expert_shard_type)
    check_absent("in this release, which reserves it", elastic_info=elastic_info)
    refuse_unmodelled("the time spent waiting for each rank", performance_info=performance_info)
    layout = Layout(
        ep_world_size,
        ep_rank_id,
        moe_expert_num,
        shared_expert_num,
        shared_expert_rank_num,
        zero_expert_num,
        copy_expert_num,
        const_expert_num,
    )
    return _combine(
        MoeLimits("npu_moe_distribute_combine_v2", comm_alg),
        group_ep,
        Batch(layout, expert_ids, x_active_mask, global_bs),
        _Results(expand_x, assist_info_for_combine, ep_send_counts, expand_scales),
        _LocalInputs(
            shared_expert_x, ori_x, const_expert_alpha_1, const_expert_alpha_2, const_expert_v
        ),
        expert_scales,
        comm_quant_mode,
    )


@npu_operator
def npu_moe_distribute_combine(
    expand_x: Array,
    expert_ids: Array,
    expand_idx: Array,
    ep_send_counts: Array,
    expert_scales: Array,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    *,
    tp_send_counts: Array | None = None,
    x_active_mask: Array | None = None,
    activation_scale: Array | None = None,
    weight_scale: Array | None = None,
    group_list: Array | None = None,
    expand_scales: Array | None = None,
    shared_expert_x: Array | None = None,
    group_tp: str = "",
    tp_world_size: int = 0,
    tp_rank_id: int = 0,
    expert_shard_type: int = 0,
    shared_expert_num: int = 1,
    shared_expert_rank_num: int = 0,
    global_bs: int = 0,
    out_dtype: int = 0,
    comm_quant_mode: int = 0,
    group_list_type: int = 0,
) -> Array:
    """The older combine, which goes with `npu_moe_distribute_dispatch`."""
    check_reserved(tp_world_size, tp_rank_id, expert_shard_type)
    check_absent(
        "in this call; use the _v2 pair",
        x_active_mask=x_active_mask,
        shared_expert_x=shared_expert_x,
    )
    check_absent(
        "in this release, which reserves it",
        activation_scale=activation_scale,
        weight_scale=weight_scale,
        group_list=group_list,
    )
    check_choice("out_dtype", out_dtype, 0)
    check_choice("group_list_type", group_list_type, 0)
    layout = Layout(
        ep_world_size, ep_rank_id, moe_expert_num, shared_expert_num, shared_expert_rank_num
    )
    return _combine(
        MoeLimits("npu_moe_distribute_combine", None),
        group_ep,
        Batch(layout, expert_ids, None, global_bs),
        _Results(expand_x, expand_idx, ep_send_counts, expand_scales),
        _LocalInputs(),
        expert_scales,
        comm_quant_mode,
    )


def _combine(
    limits: MoeLimits,
    group_ep: str,
    batch: Batch,
    results: _Results,
    local: _LocalInputs,
    expert_scales: Array,
    comm_quant_mode: int,
) -> Array:
    expand_x, routes = results.expand_x, batch.routes
    check_choice("comm_quant_mode", comm_quant_mode, 0, 2)
    check_tensor("expert_scales", expert_scales, ["float32"], batch.expert_ids.shape)
    _check_results(batch, results, "assist_info_for_combine" if limits.is_v2 else "expand_idx")
    _check_local_inputs(batch, local, expand_x)
    hidden, dtype = expand_x.shape[1], expand_x.dtype
    terms = {
        "H": hidden,
        "dtype": dtype.name,
        "comm_quant_mode": comm_quant_mode,
        "comm_alg": limits.algorithm.name,
    }
    group = batch.join(limits.call, group_ep, terms)
    limits.check(group, batch, expand_x)
    limits.check_feature(INT8_COMBINE, comm_quant_mode)
    limits.check_feature(SHARED, local.shared_expert_x is not None and limits.chip == "A2")

    local_experts, homes = divmod(_segments(batch, results.ep_send_counts), group.size)
    order = np.argsort(homes, kind="stable")
    fields = {"row": expand_x[order]}
    if comm_quant_mode:
        fields["row"], fields["scale"] = to_int8_blocks(fields["row"])
    fields["rank"] = np.full(len(order), group.rank, np.int32)
    fields["local_expert"] = local_experts[order].astype(np.int32)
    if limits.algorithm.is_hierarchy:
        when = "by the algorithm 'hierarchy'"
        fields["weight"] = required("expand_scales", results.expand_scales, when)[order]
    received = exchange(group, homes[order], fields)
    _check_arrivals(batch, received["rank"], received["local_expert"])

    rows = received["row"]
    if comm_quant_mode:
        rows = from_int8_blocks(rows, received["scale"])
    weights = batch.slot_weights(expert_scales)
    if "weight" in received:  # The experts' servers apply the weights that dispatch brought.
        weights[routes.token, routes.slot] = received["weight"]
    total = np.zeros((batch.size, hidden), np.float32)
    for slot, weight in enumerate(weights.T):
        is_here = routes.slot == slot
        tokens = routes.token[is_here]
        total[tokens] += widened(rows[is_here]) * weight[tokens, None]
        for tokens, values in _local_results(batch, local, slot):
            total[tokens] += values * weight[tokens, None]
    if local.shared_expert_x is not None:
        total += widened(local.shared_expert_x).reshape(total.shape)
    total[~batch.is_active.any(axis=1)] = np.nan  # No page gives an inactive token a result.
    return total.astype(dtype)


def _check_results(batch: Batch, results: _Results, index_name: str) -> None:
    expand_x = results.expand_x
    check_type("expand_x", expand_x, HALVES)
    check_dimensions("expand_x", expand_x, 2)
    if len(expand_x) < batch.capacity:
        raise UsageError(
            f"expand_x must have all {batch.capacity} rows that dispatch returns, not "
            f"{len(expand_x)}; pass the same global_bs to both calls, and keep the unused rows"
        )
    shapes = (batch.capacity,), (len(expand_x),)
    check_tensor("expand_scales", results.expand_scales, ["float32"], *shapes)
    check_type(index_name, results.expand_idx, ["int32"])
    expected = batch.expand_idx()
    if not np.array_equal(results.expand_idx.reshape(-1)[: len(expected)], expected):
        raise UsageError(f"{index_name} does not belong to these expert_ids; {_SAME_AS_DISPATCH}")


def _check_local_inputs(batch: Batch, local: _LocalInputs, expand_x: Array) -> None:
    layout, types, hidden = batch.layout, [expand_x.dtype.name], expand_x.shape[1]
    if (shared := local.shared_expert_x) is not None:
        if shared.ndim == 3:
            shared = shared.reshape(math.prod(shared.shape[:2]), shared.shape[2])
        check_tensor("shared_expert_x", shared, types, (batch.size, hidden))
    if layout.copy_expert_num or layout.const_expert_num:
        required("ori_x", local.ori_x, "by copy and constant experts")
    check_tensor("ori_x", local.ori_x, types, (batch.size, hidden))
    if layout.const_expert_num:
        for name in ("const_expert_alpha_1", "const_expert_alpha_2", "const_expert_v"):
            values = required(name, getattr(local, name), "by constant experts")
            check_tensor(name, values, types, (layout.const_expert_num, hidden))


def _segments(batch: Batch, ep_send_counts: Array) -> Array:
    """For each valid row of expand_x: its local expert * the group's size + its token's rank."""
    check_type("ep_send_counts", ep_send_counts, ["int32"])
    length = batch.layout.local_experts * batch.layout.ep_world_size
    ends = ep_send_counts.reshape(-1)[:length].astype(np.int64)
    counts = np.diff(ends, prepend=0)
    if len(ends) < length or (counts < 0).any() or ends[-1] > batch.capacity:
        raise UsageError(
            f"ep_send_counts must start with {length} running sums of at most {batch.capacity}; "
            "pass dispatch's ep_recv_counts, its fifth result"
        )
    return np.arange(length).repeat(counts)


def _check_arrivals(batch: Batch, ranks: Array, local_experts: Array) -> None:
    """The device would wait for ever for a missing row, or give it to the wrong token."""
    layout, routes = batch.layout, batch.routes
    shape = layout.ep_world_size, layout.experts_per_rank
    sent, returned = np.zeros(shape, int), np.zeros(shape, int)
    np.add.at(sent, (routes.rank, routes.local_expert), 1)
    np.add.at(returned, (ranks, local_experts), 1)
    for rank, expert in np.argwhere(sent != returned):
        raise UsageError(
            f"this rank has {sent[rank, expert]} tokens for local expert {expert} of rank {rank}, "
            f"whose ep_send_counts returns {returned[rank, expert]}; {_SAME_AS_DISPATCH}"
        )


def _local_results(batch: Batch, local: _LocalInputs, slot: int) -> list[tuple[Array, Array]]:
    """The tokens that chose a copy or a constant expert in this slot, and their results."""
    if local.ori_x is None or slot >= batch.top_k:
        return []
    layout = batch.layout
    ids = np.where(batch.is_active[:, slot], batch.expert_ids[:, slot], -1)
    copied = np.flatnonzero((ids >= layout.first_copy_id) & (ids < layout.first_const_id))
    results = [(copied, widened(local.ori_x[copied]))]
    if layout.const_expert_num:
        tokens = np.flatnonzero(ids >= layout.first_const_id)
        constants = local.const_expert_alpha_1, local.const_expert_alpha_2, local.const_expert_v
        alpha_1, alpha_2, v = (
            widened(each[ids[tokens] - layout.first_const_id])
            for each in constants
            if each is not None
        )
        results.append((tokens, alpha_1 * widened(local.ori_x[tokens]) + alpha_2 * v))
    return results
