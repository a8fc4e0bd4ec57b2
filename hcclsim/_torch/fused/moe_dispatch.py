"""MoE dispatch: each token goes to the ranks of its experts, which sort the rows by expert."""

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
from hcclsim._torch.fused.moe_limits import MoeLimits
from hcclsim._torch.fused.quantisation import INT8_MAX, to_int8, widened
from hcclsim._torch.fused.tensors import npu_operator

_ASSIST_WORDS = 128  # for each row of expand_x
_RANKS_PER_SERVER = 8  # torch_npu assumes this when it sizes ep_recv_counts.
_QUANT_MODES_OF_950 = {1: "static", 3: "per-group", 4: "MX"}


class _Dispatched(NamedTuple):
    expand_x: Array
    dynamic_scales: Array
    expand_idx: Array
    expert_token_nums: Array
    ep_recv_counts: Array
    tp_recv_counts: Array
    expand_scales: Array


@npu_operator
def npu_moe_distribute_dispatch_v2(
    x: Array,
    expert_ids: Array,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    *,
    scales: Array | None = None,
    x_active_mask: Array | None = None,
    expert_scales: Array | None = None,
    elastic_info: Array | None = None,
    performance_info: Array | None = None,
    group_tp: str = "",
    tp_world_size: int = 0,
    tp_rank_id: int = 0,
    expert_shard_type: int = 0,
    shared_expert_num: int = 1,
    shared_expert_rank_num: int = 0,
    quant_mode: int = 0,
    global_bs: int = 0,
    expert_token_nums_type: int = 1,
    comm_alg: str = "",
    zero_expert_num: int = 0,
    copy_expert_num: int = 0,
    const_expert_num: int = 0,
    y_dtype: int | None = None,
    x_dtype: int | None = None,
    scales_dtype: int | None = None,
) -> tuple[Array, ...]:
    """Send each row of `x` to its experts.

    It returns expand_x, dynamic_scales, assist_info_for_combine, expert_token_nums,
    ep_recv_counts, tp_recv_counts and expand_scales.
    """
    check_reserved(tp_world_size, tp_rank_id, expert_shard_type)
    check_absent("in this release, which reserves it", elastic_info=elastic_info)
    refuse_unmodelled("the time spent waiting for each rank", performance_info=performance_info)
    refuse_unmodelled(
        "the 950's 8-bit and 4-bit floats",
        y_dtype=y_dtype,
        x_dtype=x_dtype,
        scales_dtype=scales_dtype,
    )
    check_type("x", x, (*HALVES, "int32"))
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
    batch = Batch(layout, expert_ids, x_active_mask, global_bs)
    limits = MoeLimits("npu_moe_distribute_dispatch_v2", comm_alg)
    result = _dispatch(
        limits, group_ep, batch, x, scales, expert_scales, quant_mode, expert_token_nums_type
    )
    # Only combine may read this. It starts with the older pair's expand_idx, as on the A2.
    assist = np.full(max(expert_ids.size, batch.capacity * _ASSIST_WORDS), -1, np.int32)
    assist[: expert_ids.size] = result.expand_idx
    return result._replace(expand_idx=assist, tp_recv_counts=np.zeros(tp_world_size, np.int32))


@npu_operator
def npu_moe_distribute_dispatch(
    x: Array,
    expert_ids: Array,
    group_ep: str,
    ep_world_size: int,
    ep_rank_id: int,
    moe_expert_num: int,
    *,
    scales: Array | None = None,
    x_active_mask: Array | None = None,
    expert_scales: Array | None = None,
    group_tp: str = "",
    tp_world_size: int = 0,
    tp_rank_id: int = 0,
    expert_shard_type: int = 0,
    shared_expert_num: int = 1,
    shared_expert_rank_num: int = 0,
    quant_mode: int = 0,
    global_bs: int = 0,
    expert_token_nums_type: int = 1,
) -> tuple[Array, ...]:
    """The older dispatch, whose third result is expand_idx, of BS * K elements."""
    check_reserved(tp_world_size, tp_rank_id, expert_shard_type)
    check_absent("in this call; use the _v2 pair", x_active_mask=x_active_mask)
    check_type("x", x, HALVES)
    layout = Layout(
        ep_world_size, ep_rank_id, moe_expert_num, shared_expert_num, shared_expert_rank_num
    )
    batch = Batch(layout, expert_ids, None, global_bs)
    limits = MoeLimits("npu_moe_distribute_dispatch", None)
    result = _dispatch(
        limits, group_ep, batch, x, scales, expert_scales, quant_mode, expert_token_nums_type
    )
    return result._replace(tp_recv_counts=np.zeros(tp_world_size, np.int32))


def _dispatch(
    limits: MoeLimits,
    group_ep: str,
    batch: Batch,
    x: Array,
    scales: Array | None,
    expert_scales: Array | None,
    quant_mode: int,
    expert_token_nums_type: int,
) -> _Dispatched:
    layout, routes = batch.layout, batch.routes
    check_choice("expert_token_nums_type", expert_token_nums_type, 0, 1)
    check_dimensions("x", x, 2)
    if len(x) != batch.size:
        raise UsageError(f"x has {len(x)} rows, but expert_ids has {batch.size}")
    check_tensor("expert_scales", expert_scales, ["float32"], batch.expert_ids.shape)
    if limits.algorithm.is_hierarchy:
        required("expert_scales", expert_scales, "by the algorithm 'hierarchy'")
    fields = _payload(batch, x, scales, quant_mode)
    fields["weight"] = batch.slot_weights(expert_scales)[routes.token, routes.slot]
    # Rows end up in order of local expert and then of sender, which is the order of this index.
    segments = routes.local_expert * layout.ep_world_size + layout.ep_rank_id
    fields["segment"] = segments.astype(np.int32)

    terms = {
        "H": x.shape[1],
        "dtype": x.dtype.name,
        "quant_mode": quant_mode,
        "comm_alg": limits.algorithm.name,
    }
    group = batch.join(limits.call, group_ep, terms)
    limits.check(group, batch, x)
    received = exchange(group, routes.rank, fields)

    order = np.argsort(received["segment"], kind="stable")
    if len(order) > batch.capacity:
        raise UsageError(
            f"{len(order)} rows arrived, but this rank's K of {batch.top_k} leaves room for "
            f"{batch.capacity}; use the same K on every rank"
        )
    counts = np.bincount(received["segment"], minlength=layout.local_experts * group.size)
    per_expert = counts.reshape(layout.local_experts, group.size).sum(axis=1, dtype=np.int64)
    spare = 0  # The A2's hierarchy keeps its own notes after the counts.
    if expert_scales is not None and limits.chip != "950":
        spare = 2 * batch.global_bs * batch.top_k * (group.size // _RANKS_PER_SERVER)
    dynamic_scales = received["scale"][order] if "scale" in received else np.empty(0, np.float32)
    return _Dispatched(
        expand_x=_padded(received["row"][order], batch.capacity),
        dynamic_scales=_padded(dynamic_scales, batch.capacity),
        expand_idx=batch.expand_idx(),
        expert_token_nums=per_expert if expert_token_nums_type else per_expert.cumsum(),
        ep_recv_counts=np.pad(counts.cumsum(dtype=np.int32), (0, spare)),
        tp_recv_counts=np.empty(0, np.int32),
        expand_scales=_padded(received["weight"][order], batch.capacity),
    )


def _payload(batch: Batch, x: Array, scales: Array | None, quant_mode: int) -> dict[str, Array]:
    """The row of each route, and its scale if it has one."""
    layout, routes = batch.layout, batch.routes
    if kind := _QUANT_MODES_OF_950.get(quant_mode):
        raise UsageError(f"hcclsim does not model quant_mode {quant_mode}, the 950's {kind} one")
    check_choice("quant_mode", quant_mode, 0, 2)
    rows = x[routes.token]
    if x.dtype == np.int32:  # Each element packs eight int4 values, which pass through.
        check_choice("with int32 tokens, quant_mode", quant_mode, 0)
        scales = required("scales", scales, "with int32 tokens")
        check_tensor("scales", scales, ["float32"], (batch.size,))
        return {"row": rows, "scale": scales[routes.token]}
    if not quant_mode:
        check_absent("unless quant_mode is 2", scales=scales)
        return {"row": rows}
    rows = widened(rows)
    if scales is not None:
        shared = layout.shared_experts
        check_tensor("scales", scales, ["float32"], (shared + layout.moe_expert_num, x.shape[1]))
        # The shared experts' rows come first, as their ranks do (inferred).
        shared_rows = np.tile(np.arange(shared), (batch.size, 1))
        scale_rows = np.hstack([batch.expert_ids + shared, shared_rows])
        rows *= scales[scale_rows[routes.token, routes.slot]]
    factors = INT8_MAX / np.abs(rows).max(axis=1, initial=0)
    return {"row": to_int8(rows * factors[:, None]), "scale": 1 / factors}


def _padded(rows: Array, capacity: int) -> Array:
    """The device leaves the rest unwritten, so it gets a value that shows when it is used."""
    filler = np.iinfo(rows.dtype).max if rows.dtype.kind == "i" else np.nan
    result = np.full((capacity, *rows.shape[1:]), filler, rows.dtype)
    result[: len(rows)] = rows
    return result
