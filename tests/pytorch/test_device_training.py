"""What data-parallel training asks of the device, and scripts that were written for CUDA."""

import copy
import io

import pytest
import torch
import torch.distributed as dist
import torch_npu  # noqa: F401
from torch import nn
from torch.nn.parallel import DistributedDataParallel


def join(world):
    torch.npu.set_device(world.rank)
    dist.init_process_group("hccl")
    torch.manual_seed(0)


class Branches(nn.ModuleList):
    def forward(self, x, branch):
        return self[branch](x)


@pytest.mark.slow  # DDP imports torch._dynamo, which takes seconds.
@pytest.mark.hcclsim(ranks=2)
def test_ddp_finds_unused_parameters(world):
    join(world)
    model = Branches(nn.Linear(1, 1, bias=False) for _ in range(3)).npu()
    parallel = DistributedDataParallel(model, [world.rank], find_unused_parameters=True)
    parallel(torch.tensor([4.0 + world.rank]), world.rank).sum().backward()
    assert [each.weight.grad.item() for each in model[:2]] == [2, 2.5]
    assert model[2].weight.grad is None


@pytest.mark.hcclsim(ranks=2)
def test_synchronised_batch_norm_is_that_of_the_whole_batch(world):
    join(world)
    whole, x = nn.BatchNorm1d(3), torch.randn(5, 3, 4, requires_grad=True)
    nn.init.normal_(whole.weight)
    shared = nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(whole)).npu()
    rows = slice(2) if world.rank else slice(2, 5)
    mine = x.detach()[rows].npu().requires_grad_()
    expected, result = whole(x), shared(mine)
    expected.sin().sum().backward()
    result.sin().sum().backward()
    for parameter in shared.parameters():
        dist.all_reduce(parameter.grad)
    torch.testing.assert_close(
        [result, mine.grad, shared.weight.grad, shared.bias.grad, *shared.buffers()],
        [expected[rows], x.grad[rows], whole.weight.grad, whole.bias.grad, *whole.buffers()],
        check_device=False,
    )


@pytest.mark.hcclsim(ranks=2)
def test_transfer_to_npu_turns_cuda_into_the_npu(world):
    from torch_npu.contrib import transfer_to_npu  # noqa: F401

    assert (torch.cuda.is_available(), torch.cuda.device_count()) == (True, 2)
    device, file = torch.device("cuda", world.rank), io.BytesIO()
    torch.cuda.set_device(device)
    torch.save(torch.ones(1), file)
    file.seek(0)
    x = torch.randn(2, 2, device="cuda", generator=torch.Generator("cuda"))
    with torch.device("cuda"):
        by_default = torch.ones(1)
    made = [
        *(x, by_default, torch.ones(1).cuda(), torch.ones(1).to(device), x.cpu().to(world.rank)),
        *(torch.tensor([1], device=device), torch.hann_window(2, device="cuda")),
        *(nn.Linear(1, 1).cuda().weight, nn.Linear(1, 1).to("cuda").weight),
        *(torch.load(file, map_location="cuda"), torch.cuda.FloatTensor([1])),
        *(torch.ones(1).cuda(device), nn.Linear(1, 1).cuda(device).weight),
    ]
    assert {each.device for each in made} == {torch.device("npu", world.rank)}
    assert (x.is_cuda, x.cpu().is_cuda) == (True, False)
    for context in (torch.autocast("cuda"), torch.cuda.amp.autocast()):
        with context:
            assert (x @ x).dtype == torch.float16
    assert torch.amp.GradScaler("cuda", init_scale=4).scale(x.new_ones(())).item() == 4
    dist.init_process_group("nccl", device_id=device)
    shared = x.new_full([1], world.rank + 1)
    dist.broadcast(shared, 1)
    assert shared.item() == 2
    assert dist.init_device_mesh("cuda", (2,)).device_type == "npu"
