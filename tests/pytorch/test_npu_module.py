"""`torch.npu`, and the same things through `torch.accelerator`."""

import copy
import threading

import pytest
import torch
import torch.nn.functional as functional
import torch_npu  # noqa: F401
from torch import nn
from torch.utils.checkpoint import checkpoint

import hcclsim
from hcclsim._job.context import current


@pytest.mark.hcclsim(ranks=3)
def test_there_is_a_device_for_each_rank_of_the_host(world):
    assert torch.npu.device_count() == torch.accelerator.device_count() == 3
    assert not torch.npu.is_initialized()
    torch.accelerator.set_device_index(world.rank)
    assert torch.npu.is_initialized()
    assert torch.npu.current_device() == torch.accelerator.current_device_index() == world.rank
    with pytest.raises(RuntimeError, match=r"there is no npu:8.*LOCAL_RANK"):
        torch.npu.set_device(8)
    with pytest.raises(RuntimeError, match="expected an npu device, not cpu"):
        torch.npu.set_device("cpu")


def test_a_threads_device_is_its_own():
    seen = []

    def select():
        seen.append(torch.npu.current_device())
        torch.npu.set_device("npu:3")
        seen.append(torch.ones(1).npu().device.index)

    with torch.npu.device(2):
        thread = threading.Thread(target=select)
        thread.start()
        thread.join(30)
        assert (seen, torch.npu.current_device()) == ([2, 3], 2)
    assert torch.npu.current_device() == 0


@pytest.mark.hcclsim(chip="A2")
def test_the_properties_are_the_chips():
    found = torch.npu.get_device_properties(0)
    assert (torch.npu.get_device_name(), found.total_memory) == ("Ascend910B", 64 << 30)
    assert found.vector_core_num == 2 * found.cube_core_num == hcclsim.chip().aiv_count


def test_a_lacking_name_says_so():
    assert not hasattr(torch.npu, "NPUGraph")
    with pytest.raises(AttributeError, match=r"torch\.npu has no syncronize; did you mean synchr"):
        torch.npu.syncronize()
    with pytest.raises(AttributeError, match=r"torch\.npu\.amp has no ShardedGradScaler"):
        torch.npu.amp.ShardedGradScaler()


def test_settings_can_be_read_back(monkeypatch):
    monkeypatch.setattr(torch.npu.config, "allow_internal_format", True)
    torch.npu.set_compile_mode(jit_compile=True)
    assert not torch.npu.is_jit_compile_false()
    torch.npu.set_compile_mode(jit_compile=False)
    assert torch.npu.is_jit_compile_false()


def test_memory_statistics_count_storages_in_blocks():
    with torch.npu.device(5):
        torch.npu.reset_peak_memory_stats()
        before = torch.npu.memory_allocated()
        x = torch.ones(1000, device="npu")
        view = x[1:]
        (x + 1).sum()
        del x
        assert torch.npu.memory_allocated() - before == 4096
        assert torch.accelerator.max_memory_allocated() - before == 2 * 4096 + 512
        view.untyped_storage().resize_(0)
        assert torch.npu.memory_stats()["allocated_bytes.all.current"] == before


@pytest.mark.parametrize("make", [torch.npu.Stream, torch.Stream])
def test_a_stream_is_current_within_its_context(make):
    stream, default = make("npu:1"), torch.npu.current_stream()
    stream.wait_stream(default)
    for context in (stream, torch.npu.stream(stream)):
        with context:
            assert torch.npu.current_stream() == torch.accelerator.current_stream() == stream
            x = torch.ones(1, device="npu")
        assert torch.npu.current_stream() == default == torch.npu.default_stream() != stream
    x.record_stream(default)
    default.wait_event(stream.record_event())
    assert isinstance(stream, torch.Stream)
    assert x.device == stream.device


@pytest.mark.hcclsim(ranks=2)
def test_events_measure_predicted_time(world):
    start, end = torch.npu.Event(enable_timing=True), torch.Event(enable_timing=True)
    world.barrier()
    before = current().clock.time
    start.record()
    with pytest.raises(RuntimeError, match="have been recorded"):
        start.elapsed_time(end)
    world.all_reduce(torch.ones(1000, device="npu"))
    end.record()
    assert start.elapsed_time(end) == (current().clock.time - before) / 1e9 > 0
    with pytest.raises(RuntimeError, match="enable_timing=True"):
        start.elapsed_time(torch.npu.current_stream().record_event())


def draw():
    x = torch.rand(50, device="npu")
    return (functional.dropout(x) + torch.randperm(50, device="npu")).tolist()


def test_the_npu_has_its_own_random_numbers():
    torch.manual_seed(7)
    expected = torch.rand(50)
    torch.manual_seed(7)
    assert not torch.equal(torch.rand(50, device="npu").cpu(), expected)
    first = draw()
    assert torch.equal(torch.rand(50), expected)
    assert draw() != first
    torch.npu.manual_seed(7)
    torch.rand(50, device="npu")
    assert (draw(), torch.npu.initial_seed()) == (first, 7)


def test_the_random_state_can_be_restored():
    state = torch.npu.get_rng_state()
    first = draw()
    torch.npu.set_rng_state(state)
    assert draw() == first
    with pytest.raises(RuntimeError, match="16 bytes"):
        torch.npu.set_rng_state(torch.get_rng_state())


def test_a_generator_belongs_to_its_device():
    generator = torch.Generator("npu:1").manual_seed(3)
    twin, state = copy.deepcopy(generator), torch.npu.get_rng_state(1)
    first = torch.randn(9, device="npu:1", generator=generator)
    assert torch.equal(first, torch.empty_like(first).normal_(generator=twin))
    assert not torch.equal(first, torch.randn(9, device="npu:1", generator=generator))
    assert torch.equal(torch.npu.get_rng_state(1), state)
    assert generator.device == first.device
    assert all(isinstance(each, torch.Generator) for each in (generator, torch.default_generator))
    with pytest.raises(RuntimeError, match="generator but found 'cpu'"):
        torch.randn(9, device="npu", generator=torch.Generator())
    with pytest.raises(RuntimeError, match="generator but found 'npu'"):
        torch.randn(9, generator=generator)


@pytest.mark.slow  # Checkpointing imports torch._dynamo, which takes seconds.
@pytest.mark.parametrize("is_reentrant", [False, True])
def test_checkpointing_replays_dropout(is_reentrant):
    x = torch.ones(100, device="npu:1", requires_grad=True)
    y = checkpoint(functional.dropout, x, use_reentrant=is_reentrant)
    y.sum().backward()
    assert torch.equal(x.grad, y)


@pytest.mark.parametrize(
    ("context", "dtype"),
    [
        (torch.npu.amp.autocast(), torch.half),
        (torch.autocast("npu", torch.bfloat16), torch.bfloat16),
    ],
)
def test_autocast_casts_by_operator(context, dtype):
    layer, x = nn.Linear(4, 4), torch.randn(2, 4)
    expected = functional.linear(x.to(dtype), layer.weight.to(dtype), layer.bias.to(dtype))
    layer, on_npu = layer.npu(), x.npu()
    with context:
        y = layer(on_npu)
        assert torch.equal(y.cpu(), expected)
        assert y.relu().dtype == y.sum(dtype=dtype).dtype == torch.addcmul(y, y, y).dtype == dtype
        widened = y.softmax(1), y.sum(), y**2, y.norm(), torch.dot(y[0], on_npu[0]), x @ x.t()
        assert {each.dtype for each in widened} == {torch.float32}
        with pytest.raises(RuntimeError, match="unsafe to autocast"):
            functional.binary_cross_entropy(on_npu, on_npu)
    y.sum().backward()
    assert layer.weight.grad.dtype == layer(on_npu).dtype == torch.float32


def test_the_cpus_autocast_leaves_the_npu_alone():
    x = torch.ones(2, 2, device="npu")
    with torch.autocast("cpu"):
        assert (x @ x).dtype == torch.float32


@pytest.mark.slow
@pytest.mark.parametrize(("is_dynamic", "last_scale"), [(True, 4), (False, 8)])
def test_the_scaler_skips_a_step_that_overflows(is_dynamic, last_scale):
    weight = nn.Parameter(torch.ones(1, device="npu:1"))
    optimizer = torch.optim.SGD([weight], lr=0.25)
    scaler = torch.npu.amp.GradScaler(8.0, dynamic=is_dynamic)
    for factor in (2.0, float("inf")):
        optimizer.zero_grad()
        scaler.scale(weight.sum() * factor).backward()
        scaler.step(optimizer)
        scaler.update()
    assert (weight.item(), scaler.get_scale()) == (0.5, last_scale)


def test_the_old_tensor_types():
    x = torch.ones(2).type(torch.npu.LongTensor)
    assert (x.type(), x.is_npu, x.dtype) == ("torch.npu.LongTensor", True, torch.int64)
    assert isinstance(x, torch.npu.LongTensor)
    assert not isinstance(x.cpu(), torch.npu.LongTensor)
    assert x.type(torch.FloatTensor).is_cpu
