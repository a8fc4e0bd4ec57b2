"""MoE dispatch and combine, against a loop over every rank's tokens on the CPU."""

import re
from dataclasses import dataclass, field

import pytest
import torch
import torch_npu

import hcclsim

job = pytest.mark.hcclsim


@dataclass
class Layer:
    """Expert e multiplies by e + 2, and shared expert s by -s - 1.

    Every rank makes all ranks' data. They are small whole numbers and quarters, so sums are exact.
    """

    world: hcclsim.Group
    experts: int = 4
    top_k: int = 2
    sizes: list[int] | None = None
    hidden: int = 1024
    dtype: torch.dtype = torch.float16
    options: dict = field(default_factory=dict)
    is_v2: bool = True

    def __post_init__(self):
        torch.manual_seed(0)
        self.rank, self.sizes = self.world.rank, self.sizes or [5] * self.world.size
        kinds = ("zero", "copy", "const")
        ids = self.experts + sum(self.options.get(f"{kind}_expert_num", 0) for kind in kinds)
        self.x = [torch.randint(-4, 5, (n, self.hidden)).to(self.dtype) for n in self.sizes]
        self.ids = [torch.rand(n, ids).argsort()[:, : self.top_k].int() for n in self.sizes]
        self.weights = [torch.randint(1, 9, (n, self.top_k)) / 4 for n in self.sizes]
        self.active = [torch.ones(n, self.top_k, dtype=torch.bool) for n in self.sizes]
        self.shared_ranks = self.options.get("shared_expert_rank_num", 0)
        self.shared = self.options.get("shared_expert_num", 1) if self.shared_ranks else 0

    def common(self):
        return self.options | {
            "expert_ids": self.ids[self.rank].npu(),
            "expert_scales": self.weights[self.rank].npu(),
            "group_ep": self.world.name,
            "ep_world_size": self.world.size,
            "ep_rank_id": self.rank,
            "moe_expert_num": self.experts,
        }

    def dispatch(self, **changes):
        call = getattr(torch_npu, "npu_moe_distribute_dispatch" + "_v2" * self.is_v2)
        return call(**self.common() | {"x": self.x[self.rank].npu()} | changes)

    def combine(self, dispatched, **changes):
        expand_x, _, assist, _, ep_counts, tp_counts, expand_scales = dispatched
        call = getattr(torch_npu, "npu_moe_distribute_combine" + "_v2" * self.is_v2)
        arguments = {
            "expand_x": expand_x,
            "assist_info_for_combine" if self.is_v2 else "expand_idx": assist,
            "ep_send_counts": ep_counts,
            "tp_send_counts": tp_counts,
            "expand_scales": expand_scales,
        }
        return call(**self.common() | arguments | changes)

    def arrivals(self):
        """For each expert of this rank: its id, which is negative if shared, and its tokens."""
        tokens = [(rank, t) for rank, size in enumerate(self.sizes) for t in range(size)]
        if self.rank < self.shared_ranks:
            copies = self.shared_ranks // self.shared
            mine = [(r, t) for r, t in tokens if r % copies == self.rank % copies]
            return {-1 - self.rank // copies: [(r, t) for r, t in mine if self.active[r][t].any()]}
        each = self.experts // (self.world.size - self.shared_ranks)
        first = (self.rank - self.shared_ranks) * each
        return {
            expert: [(r, t) for r, t in tokens if expert in self.ids[r][t][self.active[r][t]]]
            for expert in range(first, first + each)
        }

    def expected(self, special=None):
        x = self.x[self.rank].float()
        total = -sum(range(self.shared + 1)) * x
        for token, slot in self.active[self.rank].nonzero().tolist():
            expert = self.ids[self.rank][token, slot].item()
            result = (expert + 2) * x[token] if expert < self.experts else special(expert, x[token])
            total[token] += self.weights[self.rank][token, slot] * result
        total[~self.active[self.rank].any(1)] = torch.nan
        return total

    def run_experts(self, **options):
        """Check what dispatch returns, and replace its rows by the experts' results."""
        expand_x, *others = self.dispatch(**options)
        rows, arrivals = expand_x.cpu(), self.arrivals()
        assert others[2].dtype == torch.int64
        assert others[2].tolist() == [len(tokens) for tokens in arrivals.values()]
        sources = [(expert, *token) for expert, tokens in arrivals.items() for token in tokens]
        for row, (expert, rank, token) in zip(rows, sources, strict=False):
            assert torch.equal(row, self.x[rank][token])
            row *= expert if expert < 0 else expert + 2
        assert rows[len(sources) :].isnan().all()
        return rows.npu(), *others

    def check(self, **options):
        self.assert_result(self.combine(self.run_experts(**options), **options), self.expected())

    def assert_result(self, result, expected):
        assert result.device.type == "npu"
        assert (result.dtype, result.shape) == (self.dtype, expected.shape)
        assert torch.allclose(result.cpu(), expected.to(self.dtype), 0, 0, equal_nan=True)


@job(ranks=4, chip=["A2", "950"])
def test_tokens_reach_their_experts_and_come_back_weighted(world):
    Layer(world, experts=12, top_k=5).check()
    Layer(world, experts=4, top_k=1, dtype=torch.bfloat16).check()
    Layer(world, sizes=[1, 7, 3, 2], options={"global_bs": 28}).check()
    idle_ranks = Layer(world, experts=8)
    idle_ranks.ids = [torch.tensor([[1, 0]] * 5).int()] * 4
    idle_ranks.check()


@job(ranks=2, chip="A3")
def test_the_results_have_the_documented_shapes_and_counts(world):
    layer = Layer(world, experts=6, sizes=[3, 3])
    layer.ids = [
        torch.tensor(ids).int() for ids in ([[0, 5], [2, 0], [5, 3]], [[2, 4], [2, 0], [5, 4]])
    ]
    results = layer.dispatch(expert_token_nums_type=0, tp_world_size=1)
    shapes = [(12, 1024), (12,), (12 * 128,), (3,), (6,), (1,), (12,)]
    assert [each.shape for each in results] == shapes
    types = ["float16", "float32", "int32", "int64", "int32", "int32", "float32"]
    assert [each.dtype for each in results] == [getattr(torch, name) for name in types]
    assert results[3].tolist() == [[3, 3, 6], [1, 3, 6]][world.rank]
    assert results[4].tolist() == [[2, 3, 3, 3, 4, 6], [1, 1, 1, 3, 5, 6]][world.rank]


@job(ranks=6, chip="A3")
def test_shared_experts_see_every_token_and_are_not_weighted(world):
    for experts, shared, ranks in [(5, 1, 1), (4, 1, 4), (4, 2, 4), (6, 3, 3)]:
        options = {"shared_expert_num": shared, "shared_expert_rank_num": ranks}
        Layer(world, experts, options=options).check()
    layer = Layer(world, experts=6, sizes=[4] * 6)
    extra = torch.randint(-9, 9, (2, 2, 1024)).half()
    result = layer.combine(layer.run_experts(), shared_expert_x=extra.npu())
    layer.assert_result(result, layer.expected() + extra.flatten(0, 1))


@job(ranks=3)
def test_inactive_tokens_and_slots_are_not_sent(world):
    layer = Layer(world, options={"shared_expert_rank_num": 1})
    for rank, count in enumerate([5, 2, 0]):
        layer.active[rank][count:] = False
        layer.ids[rank][count:] = -7  # Padding may hold anything.
    layer.check(x_active_mask=layer.active[world.rank][:, 0].npu())

    layer = Layer(world, options={"shared_expert_rank_num": 1})
    layer.active = list(torch.rand(3, 5, 2) < 0.5)
    assert not torch.stack(layer.active).any(2).all()
    layer.check(x_active_mask=layer.active[world.rank].npu())


@job(ranks=2)
def test_zero_copy_and_constant_experts_run_at_home(world):
    options = {"zero_expert_num": 2, "copy_expert_num": 1, "const_expert_num": 2}
    layer = Layer(world, experts=2, top_k=4, sizes=[9, 9], options=options)
    layer.active = list(torch.rand(2, 9, 4) < 0.8)
    mask = layer.active[world.rank].npu()
    alpha_1, alpha_2, v = torch.randint(-3, 4, (3, 2, 1024)).half()

    def special(expert, x):
        if expert < 5:
            return x * (expert == 4)
        return alpha_1[expert - 5] * x + alpha_2[expert - 5] * v[expert - 5]

    result = layer.combine(
        layer.run_experts(x_active_mask=mask),
        x_active_mask=mask,
        ori_x=layer.x[world.rank].npu(),
        const_expert_alpha_1=alpha_1.npu(),
        const_expert_alpha_2=alpha_2.npu(),
        const_expert_v=v.npu(),
    )
    layer.assert_result(result, layer.expected(special))


@job(ranks=3)
def test_dynamic_quantisation_smooths_each_row_for_its_expert(world):
    layer = Layer(world, options={"shared_expert_rank_num": 1})
    layer.x = list(torch.randn(3, 5, 1024).half())
    layer.x[0][0] = 0
    for scales in (None, torch.rand(5, 1024) + 0.5):
        given = None if scales is None else scales.npu()
        rows, row_scales, *_ = (each.cpu() for each in layer.dispatch(quant_mode=2, scales=given))
        expected = torch.stack(
            [
                layer.x[rank][token].float() * (1 if scales is None else scales[expert + 1])
                for expert, tokens in layer.arrivals().items()
                for rank, token in tokens
            ]
        )
        count, steps = len(expected), expected.abs().amax(1) / 127
        assert rows.dtype == torch.int8
        assert torch.allclose(row_scales[:count], steps, rtol=1e-6, atol=0)
        errors = (rows[:count] * steps[:, None] - expected).abs()
        assert (errors <= 0.5001 * steps[:, None]).all()
        assert (rows[count:] == 127).all()
        assert row_scales[count:].isnan().all()


@job(ranks=2)
def test_quantised_combine_loses_at_most_half_a_step_of_each_block(world):
    layer = Layer(world, top_k=1, hidden=1028)
    layer.x = list((torch.randn(2, 5, 1028) * 2.0 ** (torch.arange(1028) // 8 % 8)).half())
    layer.x[0][0] = 0
    layer.weights = list(torch.ones(2, 5, 1))
    x = layer.x[world.rank].float()
    errors = (layer.combine(layer.dispatch(), comm_quant_mode=2).cpu() - x).abs()
    for error, block in zip(errors.split(8, 1), x.split(8, 1), strict=True):
        assert (error.amax(1) <= block.abs().amax(1) * (0.5 / 127 + 2**-10)).all()
    assert (errors > 0).float().mean() > 0.5


@job(ranks=2, chip="A2")
def test_the_a2_passes_packed_int4_through_with_its_scales(world):
    layer = Layer(world, hidden=32)
    layer.x = list(torch.randint(-(2**31), 2**31, (2, 5, 32)).int())
    scales = torch.rand(2, 5)
    rows, row_scales, *_ = layer.dispatch(scales=scales[world.rank].npu())
    tokens = [token for tokens in layer.arrivals().values() for token in tokens]
    assert rows.tolist()[: len(tokens)] == [layer.x[r][t].tolist() for r, t in tokens]
    assert row_scales.tolist()[: len(tokens)] == [scales[r, t].item() for r, t in tokens]


@job(ranks=2, chip="A2", allow=["fused-limit"])
def test_two_ranks_may_try_what_needs_sixteen(world):
    older = Layer(world, hidden=32, sizes=[3, 3], is_v2=False)
    older.ids = [torch.tensor([[3, 0], [0, 1], [3, 0]]).int()] * 2
    older.check()
    assert older.dispatch()[2].tolist() == [0, 0, 1, 0, 1, 2]

    layer = Layer(world, hidden=32, options={"comm_alg": "hierarchy"})
    layer.check()
    unused = torch.zeros(5, 2).npu()  # The weights came with dispatch.
    layer.assert_result(layer.combine(layer.run_experts(), expert_scales=unused), layer.expected())
    Layer(world, sizes=[0, 4], options={"global_bs": 8}).check()


@pytest.mark.slow
@job(ranks=16, chip=["A2", "A3"], strict=True)
def test_sixteen_ranks_at_a_real_width_break_no_limit(world, monkeypatch):
    monkeypatch.setenv("HCCL_BUFFSIZE", "512")
    Layer(world, 32, 8, hidden=7168, is_v2=False).check()
    Layer(world, 32, 8, hidden=7168, options={"comm_alg": "hierarchy"}).check()


@job(ranks=2)
def test_a_mistake_names_the_argument(world):
    layer = Layer(world)
    ids, results = layer.ids[world.rank], layer.dispatch()

    def combine(**changes):
        return layer.combine(results, **changes)

    gap = torch.tensor([True, False, True, True, True]).npu()
    for call, changes, message in [
        (layer.dispatch, {"expert_ids": ids.long().npu()}, "expert_ids must be int32, not int64"),
        (layer.dispatch, {"expert_ids": (ids * 0 + 4).npu()}, "expert_ids[0, 0] is 4"),
        (layer.dispatch, {"expert_ids": (ids * 0).npu()}, "names expert 0 twice"),
        (layer.dispatch, {"x": layer.x[0][:4].npu()}, "x has 4 rows, but expert_ids has 5"),
        (layer.dispatch, {"moe_expert_num": 5}, "must be a multiple of the 2 ranks"),
        (layer.dispatch, {"ep_rank_id": 1 - world.rank}, "pass dist.get_rank(group)"),
        (layer.dispatch, {"ep_world_size": 4}, "ep_world_size is 4, but group"),
        (layer.dispatch, {"global_bs": 8}, "global_bs must be 0, or"),
        (layer.dispatch, {"shared_expert_num": 2, "shared_expert_rank_num": 1}, "must divide"),
        (layer.dispatch, {"x_active_mask": gap}, "True values before its False ones"),
        (layer.dispatch, {"scales": torch.ones(4, 1024).npu()}, "None unless quant_mode is 2"),
        (layer.dispatch, {"quant_mode": 4}, "does not model quant_mode 4"),
        (layer.dispatch, {"tp_world_size": 2}, "tp_world_size must be 0 or 1"),
        (layer.dispatch, {"comm_alg": "fullmesh"}, "on the 950, comm_alg must be"),
        (layer.dispatch, {"elastic_info": gap}, "elastic_info must be None"),
        (layer.dispatch, {"performance_info": gap}, "leave performance_info at its default"),
        (combine, {"expand_x": results[0][:10]}, "must have all 20 rows"),
        (combine, {"expand_x": results[0].float()}, "expand_x must be float16 or bfloat16"),
        (combine, {"expert_ids": ids.flip(0).npu()}, "does not belong to these expert_ids"),
        (combine, {"ep_send_counts": results[3].int()}, "must start with 4 running sums"),
        (combine, {"ep_send_counts": 0 * results[4]}, "whose ep_send_counts returns 0"),
        (combine, {"copy_expert_num": 1}, "ori_x is needed"),
    ]:
        with pytest.raises(RuntimeError, match=rf"^npu_moe_\w+: .*{re.escape(message)}"):
            call(**changes)
    layer.check()


@job(ranks=2, chip=["A2", "A3", "950"], strict=True)
def test_each_chip_has_its_own_limits(world, monkeypatch):
    def assert_reported(rule, message, layer):
        with pytest.raises(hcclsim.SimulationError, match=re.escape(message)) as caught:
            layer.dispatch()
        assert [each.rule for each in caught.value.diagnostics] == [rule]

    for settings, chips, message in [
        ({"hidden": 64}, "A3 950", "to be from 1024 to 8192, not 64"),
        ({"hidden": 1030}, "A2", "a multiple of 32 from 32 to 7168, not 1030"),
        ({"sizes": [257, 257]}, "A2", "from 1 to 256, not 257"),
        ({"experts": 18, "top_k": 17}, "A2 A3 950", "from 1 to 16, not 17"),
        ({"options": {"shared_expert_rank_num": 1}}, "A2", "does not support shared experts"),
        ({"options": {"const_expert_num": 1}}, "A2", "does not support constant experts"),
        ({"is_v2": False}, "A2 A3", "needs the number of ranks to be"),
    ]:
        if hcclsim.chip().name in chips:
            assert_reported("fused-limit", message, Layer(world, **settings))
        else:
            assert len(Layer(world, **settings).dispatch()) == 7

    other = hcclsim.new_group([0, 1], "other")
    assert_reported("fused-group", "an earlier MoE call used 'hccl_world_group'", Layer(other))
    # With 256 tokens of 2 KiB, the A2 needs 2 * (2 + 2) MB, and the others 2 * (2.5 + 1.5) MB.
    monkeypatch.setenv("HCCL_BUFFSIZE", "7")
    assert_reported("fused-limit", "needs a buffer of 8 MB", Layer(world, sizes=[256, 256]))
    x = torch.ones(2, 256).half().npu()
    with pytest.raises(hcclsim.SimulationError, match="which an earlier MoE call used too"):
        torch_npu.npu_all_gather_base_mm(x, x.T, world.name, 2)


@pytest.mark.parametrize(
    ("settings", "word"),
    [
        (lambda rank: {"experts": 4 + 2 * rank}, "moe_expert_num"),
        (lambda rank: {"sizes": [3, 4]}, "global_bs"),
        (lambda rank: {"dtype": (torch.float16, torch.bfloat16)[rank]}, "dtype"),
    ],
    ids=["experts", "batches", "types"],
)
def test_ranks_that_disagree_are_reported(settings, word):
    def dispatch():
        world = hcclsim.world()
        Layer(world, **settings(world.rank)).dispatch()

    with pytest.raises(hcclsim.SimulationError) as caught:
        hcclsim.run(dispatch, 2)
    (found,) = caught.value.diagnostics
    assert (found.rule, found.sites[0].file) == ("collective-mismatch", __file__)
    assert word in found.message
