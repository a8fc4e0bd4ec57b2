"""Tensors and operators on the npu, against the same calls on the CPU."""

import copy
import threading
from multiprocessing.reduction import ForkingPickler

import ml_dtypes
import numpy as np
import pytest
import torch
import torch.nn.functional as functional
import torch_npu  # noqa: F401
from torch import nn

import hcclsim
from hcclsim._diagnostics.errors import is_our_bug
from hcclsim._torch.device import memory

NPU_1, NPU_2 = torch.device("npu:1"), torch.device("npu:2")


@pytest.fixture(autouse=True)
def second_device():
    """Not device 0, which torch's C++ side takes for the current one."""
    torch.manual_seed(0)
    with torch.npu.device(1):
        yield


def with_out(x):
    out = x.new_empty(0)
    view = out.view(-1)
    assert torch.cat([x, x], out=out) is out
    assert view.untyped_storage().data_ptr() == out.data_ptr()
    return out


def assigned(x):
    x = x.clone()
    x[0], x[1, [0, 2]], x[x > 1] = 5, torch.tensor(2.0), 0.5
    x[torch.tensor([2]), 1:] = x[0, 1:]
    return x


CALLS = {
    "numbers as tensors": lambda x: (x % 3 + 2 // x) * (1 - x.half()),
    "cpu scalar": lambda x: torch.tensor(2.0) * x + torch.tensor(1),
    "cpu indices": lambda x: x[torch.tensor([2, 0]), torch.tensor([True, False, True, False])],
    "list indices": lambda x: x[[2, 0]][:, [1]],
    "assignment": assigned,
    "views": lambda x: x.t()[1:].unfold(0, 2, 1).reshape(-1),
    "strided from the storage's start": lambda x: x[1:].as_strided((2, 2), (1, 2), 0) + 0,
    "bits": lambda x: x.view(torch.int16)[:, 1::2] & 255,
    "conjugate": lambda x: torch.view_as_complex(x.view(3, 2, 2)).conj().clone().conj().imag,
    "conjugate in place": lambda x: torch.complex(x, x).conj_physical_(),
    "growing out": with_out,
    "resize": lambda x: x.clone().resize_(5, 4)[:3],
    "several results": lambda x: torch.sort(x, descending=True).indices,
    "mode with out": lambda x: torch.mode(x, out=(x.new_empty(0), x.new_empty(0).long()))[0],
    "data-dependent shape": lambda x: (x > 0).nonzero(),
    "float8": lambda x: x.to(torch.float8_e4m3fn).float(),
    "empty": lambda x: x[:0].sum(0),
    "channels last": lambda x: x.view(1, 3, 2, 2).to(memory_format=torch.channels_last) * 2,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_call_gives_the_cpus_values_and_layout(call):
    x = torch.randn(3, 4)
    expected, result = call(x), call(x.to(NPU_2))
    assert (result.device, result.stride()) == (NPU_2, expected.stride())
    assert torch.equal(result.cpu(), expected)


class Attention(nn.Module):
    def forward(self, x):
        return functional.scaled_dot_product_attention(x, x * 2, x + 1, is_causal=True)


class Sign(nn.Module):
    def forward(self, x):
        return x.sgn() + x


class Packed(nn.GRU):
    def forward(self, x):
        packed = nn.utils.rnn.pack_padded_sequence(x, [1, 2, 2], enforce_sorted=False)
        return nn.utils.rnn.pad_packed_sequence(super().forward(packed)[0])


class Embedded(nn.Embedding):
    def forward(self, x):
        return super().forward((x > 0).long()) * x.unsqueeze(-1)


class Ctc(nn.CTCLoss):
    def forward(self, x):
        lengths = torch.tensor([2, 2, 1]), torch.tensor([1, 1, 1])
        return super().forward(x.log_softmax(2), x.new_ones(3, 1).long(), *lengths)


LAYERS = {
    "convolution": lambda: nn.Sequential(nn.Conv1d(3, 4, 2), nn.ConvTranspose1d(4, 2, 2)),
    "norms": lambda: nn.Sequential(nn.BatchNorm1d(3), nn.RMSNorm(4), nn.GroupNorm(1, 3)),
    "lstm": lambda: nn.LSTM(4, 5, num_layers=2, bidirectional=True),
    "packed gru": lambda: Packed(4, 5),
    "gru without bias": lambda: nn.GRU(4, 5, bias=False),
    "rnn": lambda: nn.RNN(4, 5),
    "transformer": lambda: nn.TransformerEncoderLayer(4, 2, 8, dropout=0, batch_first=True),
    "attention": Attention,
    "embedding": lambda: Embedded(2, 3),
    "zero gradient": Sign,
    "ctc": Ctc,
}


def output_and_gradients(layer, x):
    output = layer(x.requires_grad_())
    output = output[0] if isinstance(output, tuple) else output
    output.sin().sum().backward()
    with torch.inference_mode():
        inferred = layer.eval()(x)
    inferred = inferred[0] if isinstance(inferred, tuple) else inferred
    return [output, inferred, x.grad, *(each.grad for each in layer.parameters())]


@pytest.mark.parametrize("make", LAYERS.values(), ids=LAYERS)
def test_a_layer_gives_the_cpus_output_and_gradients(make):
    layer, x = make(), torch.randn(2, 3, 4)
    results = output_and_gradients(copy.deepcopy(layer).to(NPU_2), x.to(NPU_2))
    assert {each.device for each in results} == {NPU_2}
    expected = output_and_gradients(layer, x)
    torch.testing.assert_close(results, expected, check_device=False, rtol=1e-4, atol=1e-4)


@pytest.mark.slow  # An optimizer imports torch._dynamo, which takes seconds.
@pytest.mark.parametrize("kind", [torch.optim.SGD, torch.optim.AdamW])
@pytest.mark.parametrize("options", [{}, {"foreach": False}, {"foreach": True}, {"fused": True}])
def test_an_optimizer_takes_the_cpus_steps(kind, options):
    def train(layer, x):
        optimizer = kind(layer.parameters(), lr=0.1, **options)
        for _ in range(3):
            optimizer.zero_grad()
            layer(x).square().sum().backward()
            nn.utils.clip_grad_norm_(layer.parameters(), 1.0)
            optimizer.step()
        return layer.weight.cpu()

    layer, x = nn.Linear(4, 2), torch.randn(3, 4)
    torch.testing.assert_close(train(copy.deepcopy(layer).npu(), x.npu()), train(layer, x))


MAKERS = {
    "to": lambda: torch.ones(1).to("npu"),
    "to by keyword": lambda: torch.ones(1).to(device=torch.device("npu"), non_blocking=True),
    "to from another": lambda: torch.ones(1, device="npu:0").to("npu"),
    "npu": lambda: torch.ones(1).npu(),
    "module": lambda: nn.Linear(1, 1).to("npu").weight,
    "lazy module": lambda: nn.LazyLinear(1).to("npu").weight,
    "tensor": lambda: torch.tensor([1], device="npu"),
    "as_tensor": lambda: torch.as_tensor(np.ones(1), device="npu"),
    "asarray": lambda: torch.asarray([1], device="npu"),
    "factory": lambda: torch.hann_window(4, device="npu"),
    "old type": lambda: torch.npu.FloatTensor([1]),
    "old conversion": lambda: torch.ones(1).type("torch.npu.HalfTensor"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_device_without_an_index_is_the_current_one(make):
    assert make().device == NPU_1


def test_a_module_keeps_its_parameters_when_it_moves():
    """An optimizer may hold them already, and layers may share them."""
    first, second = nn.Linear(1, 1), nn.Linear(1, 1)
    weight = second.weight = first.weight
    model = nn.Sequential(first, second).npu()
    model(torch.ones(1, device="npu")).backward()
    assert first.weight is second.weight is weight
    assert weight.device == weight.grad.device == NPU_1
    assert model.cpu()[1].weight is weight
    assert weight.grad.is_cpu


def test_integers_can_be_counted():
    counts = torch.histc(torch.tensor([2, 0, 2], dtype=torch.int32).npu(), bins=3, min=0, max=2)
    assert (counts.dtype, counts.tolist()) == (torch.int32, [1, 0, 2])


def test_new_tensors_follow_their_model_and_not_the_current_device():
    x = torch.ones(2, device=NPU_2)
    made = x.new_tensor([1]), x.new([1]), x.new(3), x.new(), x.new_ones(2), torch.as_tensor(x)
    assert [each.device for each in made] == [NPU_2] * 6


def test_the_default_device_follows_the_current_one():
    torch.set_default_device("npu")
    try:
        layer = nn.Linear(2, 2)
        layer(torch.tensor([1.0, 2.0])).sum().backward()
        assert layer.weight.grad.device == torch.get_default_device() == NPU_1
        assert layer.weight.grad.tolist() == [[1, 2], [1, 2]]
        assert torch.rand(2, device="cpu").is_cpu
    finally:
        torch.set_default_device(None)


MIXES = {
    "cpu operand": (lambda x: x + torch.ones(2), "npu:1 and cpu: the argument 'other' of add"),
    "other index": (lambda x: x @ x.to(NPU_2), "npu:1 and npu:2"),
    "scalar on another index": (lambda x: x * x.sum().to(NPU_2), "npu:1 and npu:2"),
    "in a list": (lambda x: torch.cat([x, x.cpu()]), "npu:1 and cpu"),
    "cpu out": (lambda x: torch.neg(x, out=torch.ones(2)), "npu:1 and cpu"),
    "cpu scalar as target": (lambda x: torch.tensor(1.0).add_(x.sum()), "npu:1 and cpu"),
    "cpu layer": (lambda x: nn.Linear(2, 2)(x), "npu:1 and cpu"),
    "cpu tokens": (lambda x: nn.Embedding(2, 2).npu()(torch.tensor([0])), "npu:1 and cpu"),
    "npu indices": (lambda x: torch.ones(2)[x.long()], "npu:1 and cpu"),
}


@pytest.mark.parametrize(("call", "message"), MIXES.values(), ids=MIXES)
def test_a_mix_of_devices_is_refused(call, message):
    with pytest.raises(RuntimeError, match=message) as caught:
        call(torch.ones(2).npu())
    assert not is_our_bug(caught.value)


MISTAKES = {
    "numpy": (lambda x: x.numpy(), TypeError, r"Tensor\.cpu\(\)"),
    "shapes": (lambda x: x + x.new_ones(3), RuntimeError, "must match the size"),
    "index": (lambda x: x[torch.tensor([7])], IndexError, "out of bounds"),
    "view": (lambda x: x.view(3), RuntimeError, "invalid for input of size 2"),
    "overlap": (lambda x: x[:1].expand(2).add_(x), RuntimeError, "more than one element"),
    "arguments": (lambda x: x.to("npu", "npu"), TypeError, "invalid combination"),
    "no such device": (lambda x: x.to("npu:8"), RuntimeError, "has npu:0 to npu:7"),
    "sparse": (lambda x: x.to_sparse(), RuntimeError, "only dense tensors"),
    "sparse copy": (lambda x: x.cpu().to_sparse().npu(), RuntimeError, "only dense tensors"),
    "int4": (lambda x: x.new_empty(1, dtype=torch.int4), RuntimeError, "no tensors of type"),
    "queue": (lambda x: ForkingPickler.dumps(x), RuntimeError, "shared between processes"),
    "DataParallel": (lambda x: nn.DataParallel(nn.ReLU(), [1])(x), RuntimeError, "Distributed"),
    "pinned": (lambda x: torch.ones(1, device="npu", pin_memory=True), RuntimeError, "only CPU"),
}


@pytest.mark.parametrize(("call", "kind", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_the_users(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call(torch.ones(2).npu())
    assert not is_our_bug(caught.value)


@pytest.mark.hcclsim
def test_a_cast_to_float64_gives_float32_with_one_warning():
    x = torch.ones(1, dtype=torch.half).npu()
    with pytest.warns(UserWarning, match="becomes float32") as caught:
        cast = (
            repr(x),
            x.double(),
            x.to(torch.double),
            x.to(dtype=torch.double),
            x.type(torch.double),
        )
    assert [each.dtype for each in cast[1:]] == [torch.float32] * 4
    assert [each.filename for each in caught] == [__file__]
    assert x.cpu().double().npu().double().dtype == x.to("cpu", torch.double).dtype == torch.double


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_products_of_halves_are_rounded_once(dtype):
    def products(x, weight):
        y = functional.conv1d(x, weight.requires_grad_())
        (gradient,) = torch.autograd.grad(y, weight, torch.ones_like(y))
        return [x @ x.mT, torch.addmm(x[0, 0, :9], x[0], x[1].t()), y, gradient]

    x, weight = torch.randn(2, 9, 64).to(dtype), torch.randn(3, 9, 2).to(dtype)
    expected = [each.to(dtype) for each in products(x.float(), weight.float())]
    results = products(x.npu(), weight.npu())
    torch.testing.assert_close(results, expected, rtol=0, atol=0, check_device=False)
    with pytest.raises(RuntimeError, match="same dtype"):
        x[0].npu() @ x[0].float().npu().t()


@pytest.mark.slow
def test_a_compiled_layer_runs_its_graph_as_it_is():
    def function(x):
        return (x + torch.ones(2, device="npu").to(x.device)).to(torch.half).square()

    x = torch.tensor([1.0, 2.0], device=NPU_2, requires_grad=True)
    torch.compile(function, mode="max-autotune", fullgraph=True)(x).sum().backward()
    assert x.grad.tolist() == [4, 6]


def test_a_tensor_prints_its_device():
    assert repr(torch.tensor([1.5, 2]).npu()) == "tensor([1.5000, 2.0000], device='npu:1')"


def test_relabelling_shares_the_bytes():
    original = torch.arange(12, dtype=torch.bfloat16).view(3, 4)
    on_npu = memory.as_npu(original[1:, ::2])
    array = memory.as_numpy(on_npu)
    assert (on_npu.device, on_npu.stride(), array.dtype) == (NPU_1, (4, 2), ml_dtypes.bfloat16)
    array[0, 0] = 50
    memory.from_numpy(array, like=on_npu)[1].neg_()
    memory.as_cpu(on_npu)[0, 1] = 60
    assert original[1:].tolist() == [[50, 5, 60, 7], [-8, 9, -10, 11]]


def test_an_output_can_grow_while_an_array_shares_its_bytes():
    out = torch.ones(1).npu()
    array = memory.as_numpy(out)
    torch.arange(100.0, out=out.resize_(0))
    assert (out.sum().item(), array.tolist()) == (4950, [1])


def gradient_of_square():
    x = torch.tensor([3.0], device="npu", requires_grad=True)
    (x.cpu().to(NPU_2) * x.to(NPU_2)).sum().backward()
    return x.grad.item()


def test_backward_works_in_a_thread_of_the_users():
    results = []
    thread = threading.Thread(target=lambda: results.append(gradient_of_square()))
    thread.start()
    thread.join(30)
    assert results == [6]


def test_operators_work_in_ranks_that_fork_after_threads_have_run(monkeypatch):
    def total():
        return torch.ones(10**6, device="npu").add(1).sum().item()

    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # The launcher then leaves the number as it is.
    assert hcclsim.run(total, 1, timeout=30) == [total()] == hcclsim.run(total, 1, timeout=30)


def test_backward_works_in_ranks_that_fork_after_a_backward():
    assert gradient_of_square() == 6
    assert hcclsim.run(gradient_of_square, 2) == [6, 6]


@pytest.mark.hcclsim  # torch's own guard would abort the process.
def test_an_error_in_a_hook_reaches_the_caller():
    x = torch.ones(1, device="npu", requires_grad=True)
    x.register_hook(lambda gradient: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        (x * 2).sum().backward()


@pytest.mark.hcclsim
def test_a_custom_operator_reaches_its_own_kernel():
    library = torch.library.Library("device_test", "DEF")
    for name in ("both", "cpu_only", "neither"):
        library.define(f"{name}(Tensor x) -> Tensor")
    library.impl("both", lambda x: x + 1, "PrivateUse1")
    library.impl("both", lambda x: x + 2, "CPU")
    library.impl("cpu_only", lambda x: torch.from_numpy(x.numpy() + 3), "CPU")
    x = torch.zeros(1).npu()
    assert torch.ops.device_test.both(x).item() == 1
    assert torch.equal(torch.ops.device_test.cpu_only(x), x + 3)
    with pytest.raises(RuntimeError, match="device_test::neither cannot run on the simulated npu"):
        torch.ops.device_test.neither(x)


def test_modes_and_subclasses_recognise_wrapped_functions():
    seen = []

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **(kwargs or {}))

    with Recorder():
        torch.zeros(1, device="npu").to("cpu")
    assert [each for each in seen if each is not torch.device] == [torch.zeros, torch.Tensor.to]


@pytest.mark.slow  # A dispatch mode imports torch._dynamo.
def test_a_tensor_can_be_made_under_a_dispatch_mode():
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False) as counter:
        x = torch.tensor([[1.0, 2.0]], device="npu")
        assert (x @ x.t()).item() == 5
    assert counter.get_total_flops() == 4


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this torch has no TorchScript")
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_torchscript_takes_wrapped_functions():
    def padded(x):
        return torch.cat([x, torch.zeros(1, device=x.device)])

    assert torch.jit.script(padded)(torch.ones(1).npu()).tolist() == [1, 0]
