"""What the backend has that Gloo lacks, and what it refuses."""

import ml_dtypes
import numpy as np
import pytest
import torch
import torch.distributed as dist
import torch_npu

import hcclsim
from support import error, lines_of
from support.pytorch import start

OPS = dist.ReduceOp


def npu(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype).npu()


@pytest.mark.hcclsim(ranks=4, chip="A3")
def test_the_bits_follow_the_algorithm(world):
    """In a mesh, the owner of a slice adds the other ranks' values to its own in rising order."""
    rank = start()
    inputs = torch.randn(4, 4, 4096, generator=torch.Generator().manual_seed(0)).bfloat16()
    expected = []
    for owner in range(4):
        total = inputs[owner, owner]
        for other in (each for each in range(4) if each != owner):
            total = total + inputs[other, owner]
        expected.append(total)
    x = inputs[rank].npu()
    dist.all_reduce(x)
    assert torch.equal(x.cpu(), torch.stack(expected))
    assert not torch.equal(x.cpu(), inputs.float().sum(0).bfloat16())


@pytest.mark.hcclsim(ranks=3)
def test_uneven_gathers_and_scatters():
    rank, sizes = start(), [1, 0, 3]
    own, whole = npu(sizes[rank], 2) * (rank + 1), npu(4, 2)
    parts = [npu(rows, 2) for rows in sizes]
    dist.all_gather(parts, own)
    torch_npu.distributed.all_gather_into_tensor_uneven(whole, own, sizes)
    assert whole[:, 0].tolist() == torch.cat(parts)[:, 1].tolist() == [1, 3, 3, 3]
    share = npu(sizes[rank], 2)
    dist.reduce_scatter(own, parts)
    torch_npu.distributed.reduce_scatter_tensor_uneven(share, whole, sizes)
    assert own.tolist() == share.tolist() == [[3 * (rank + 1)] * 2] * sizes[rank]


@pytest.mark.hcclsim(ranks=2)
@pytest.mark.parametrize("sizes", [[2, 2], [1, 3]])
def test_a_gather_into_a_channels_last_tensor(sizes):
    rank = start()
    expected = torch.arange(4 * 3 * 2 * 2.0).reshape(4, 3, 2, 2)
    whole = npu(4, 3, 2, 2).contiguous(memory_format=torch.channels_last)
    own = expected.split(sizes)[rank].npu()
    torch_npu.distributed.all_gather_into_tensor_uneven(whole, own, sizes)
    assert torch.equal(whole.cpu(), expected)


@pytest.mark.hcclsim(ranks=2)
def test_ops_that_torch_npu_builds_from_a_sum():
    rank = start()
    flags, whole, scaled = torch.tensor([0, rank, 1]).bool().npu(), npu(2).long(), npu(2).half()
    whole *= torch.tensor([-3, 3]).npu() * rank
    dist.all_reduce(flags)
    dist.all_reduce(whole, OPS.AVG)
    dist.all_reduce(scaled, dist._make_nccl_premul_sum(0.25))
    assert (flags.tolist(), whole.tolist()) == ([False, True, True], [-1, 1])
    assert scaled.tolist() == [0.5, 0.5]


REFUSED = {
    "cannot reduce torch.float64": lambda: dist.all_reduce(npu(2, dtype=torch.float64)),
    "cannot reduce torch.uint8": lambda: dist.reduce_scatter_tensor(
        npu(1, dtype=torch.uint8), npu(2, dtype=torch.uint8)
    ),
    "no ReduceOp.PRODUCT": lambda: dist.all_reduce(npu(2, dtype=torch.bfloat16), OPS.PRODUCT),
    "ReduceOp.BAND": lambda: dist.all_reduce(npu(2, dtype=torch.int32), OPS.BAND),
    "AVG needs a floating-point": lambda: dist.all_reduce(npu(2, dtype=torch.int32), OPS.AVG),
    "cannot carry torch.float8": lambda: dist.isend(npu(2, dtype=torch.float8_e4m3fn), 0),
    "must be contiguous": lambda: dist.all_reduce(npu(2, 3).T),
    "device type cpu": lambda: dist.all_reduce(torch.ones(2)),
    "share a dtype and a device": lambda: dist.all_gather_into_tensor(npu(4), torch.ones(2)),
    "needs 2 x 2 elements, not 5": lambda: dist.all_gather_into_tensor(npu(5), npu(2)),
    "each of 2 ranks, not 3": lambda: dist.all_gather([npu(1)] * 3, npu(1)),
    "add up to the tensor's 4 rows": lambda: dist.all_to_all_single(npu(4), npu(4), [2, 1], [2, 2]),
    "cannot split 3 rows": lambda: dist.all_to_all_single(npu(3), npu(3)),
    "root, a rank within the group": lambda: dist.broadcast(npu(1), group_src=2),
    "give recv its src": lambda: dist.recv(npu(1)),
    "one of 2 ranks, not 5": lambda: dist.isend(npu(1), 5),
    "does not share": lambda: dist.distributed_c10d._get_default_store().get("theirs"),
}


@pytest.mark.hcclsim(ranks=2, chip="A3")
def test_refusals_name_their_cause_and_leave_the_group_usable():
    start()
    for message, call in REFUSED.items():
        with pytest.raises((RuntimeError, ValueError), match=message):
            call()
    dist.all_reduce(x := npu(1))
    assert x.item() == 2


@pytest.mark.hcclsim(ranks=2, chip="950")
def test_the_950_has_more_types():
    rank = start()
    dist.all_reduce(wide := npu(1, dtype=torch.float64))
    dist.broadcast(narrow := (npu(1) * (rank + 3)).to(torch.float8_e4m3fn), 1)
    assert (wide.item(), narrow.float().item()) == (2, 4)


def test_uneven_splits_that_disagree_name_the_pair():
    def job():
        rank = start()
        dist.all_to_all_single(npu(4), npu(4), [2, 2], [[2, 2], [1, 3]][rank])

    found = error(job, 2)
    assert "rank 1 sends 1 elements to rank 0, which expects 2" in found.message


def test_a_failure_inside_torch_is_blamed_on_the_scripts_line():
    def job():
        start()
        torch.nn.Linear(3, 3).npu()(npu(2, 4))

    found = error(job)
    assert found.rule == "rank-failed"
    assert lines_of(found) == ["torch.nn.Linear(3, 3).npu()(npu(2, 4))"]


@pytest.mark.hcclsim(ranks=2)
@pytest.mark.parametrize("backend", [None, "cpu:gloo,npu:hccl", "gloo"])
def test_other_names_of_backends_are_served(backend):
    start(backend)
    devices = ["cpu"] if backend == "gloo" else ["cpu", "npu"]
    for device in devices:
        dist.all_reduce(x := torch.ones(2, device=device))
        assert x.tolist() == [2, 2]
    assert backend is None or dist.get_backend() == backend


@pytest.mark.hcclsim(ranks=2)
def test_nccl_means_hccl_after_transfer_to_npu():
    from torch_npu.contrib import transfer_to_npu  # noqa: F401

    start("nccl")
    dist.all_reduce(x := torch.ones(1).cuda(), group=dist.new_group(backend="nccl"))
    assert (x.item(), dist.get_backend()) == (2, "hccl")


@pytest.mark.hcclsim(ranks=2)
def test_a_gloo_group_beside_hccl_has_tags_and_any_type():
    rank = start()
    group, a, b = dist.new_group(backend="gloo"), torch.ones(1).double(), torch.zeros(1).double()
    if rank == 0:
        works = [dist.isend(a * tag, 1, group, tag) for tag in (7, 8)]
    else:
        works = [dist.irecv(a, 0, group, 8), dist.irecv(b, 0, group, 7)]
    for work in works:
        work.wait()
    dist.all_reduce(a, group=group)
    dist.monitored_barrier(group)
    assert (a.item(), b.item(), dist.get_backend(group)) == (9, 7 * rank, "gloo")
    with pytest.raises(RuntimeError, match="device type npu"):
        dist.all_reduce(npu(1), group=group)


@pytest.mark.hcclsim(ranks=2)
def test_communicator_names(world):
    rank = start()
    options = torch_npu._C._distributed_c10d.ProcessGroupHCCL.Options()
    options.hccl_config = {"group_name": "tp", "hccl_buffer_size": 200}
    groups = dist.group.WORLD, dist.new_group(), dist.new_group(pg_options=options)
    names = [each._get_backend(torch.device("npu")).get_hccl_comm_name(rank) for each in groups]
    assert names == [world.name, "group_name_1", "tp"]


@pytest.mark.hcclsim(ranks=2)
def test_a_job_may_start_its_process_group_again():
    for _ in range(2):
        start()
        dist.all_reduce(x := npu(1), group=dist.new_group(), async_op=True)
        dist.destroy_process_group()
        assert x.item() == 2


@pytest.mark.hcclsim(ranks=2)
def test_a_rank_or_size_that_is_not_the_jobs_is_refused(world):
    with pytest.raises(RuntimeError, match=f"rank 0 of 4, but it is rank {world.rank} of 2"):
        dist.init_process_group("hccl", "tcp://127.0.0.1:1", rank=0, world_size=4)


@pytest.mark.hcclsim(ranks=2)
@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_a_group_takes_bfloat16_tensors(world, device):
    x = torch.full((2,), 1.5, dtype=torch.bfloat16, device=device, requires_grad=True)
    np.testing.assert_array_equal(
        world.all_reduce(x), np.full(2, 3, ml_dtypes.bfloat16), strict=True
    )
    hcclsim.world().all_reduce(x, out=x)
    assert x.tolist() == [3, 3]
