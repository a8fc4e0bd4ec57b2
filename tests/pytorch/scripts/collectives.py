"""Every call of torch.distributed. The values are whole numbers, so sums are exact in any order."""

import itertools

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
import torch.distributed.nn.functional as differentiable
from either_backend import run_cases

OPS = dist.ReduceOp
_seeds = itertools.count()


def values(device, *shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(100 * next(_seeds) + dist.get_rank())
    return torch.randint(1, 4, shape, generator=generator).to(device, dtype)


def zeros(device, *shape):
    return torch.zeros(shape, device=device)


def all_reduce(rank, size, device):
    results = []
    types = torch.float32, torch.float16, torch.int8, torch.int32, torch.int64, torch.uint8
    for dtype, op in itertools.product(types, (OPS.SUM, OPS.PRODUCT, OPS.MAX, OPS.MIN)):
        results.append(values(device, 3, 5, dtype=dtype))
        dist.all_reduce(results[-1], op)
    for x in (values(device, 7, dtype=torch.bfloat16), values(device), values(device, 0)):
        dist.all_reduce(x)
        results.append(x)
    return results


def average(rank, size, device):
    x = values(device, 9)
    dist.all_reduce(x, OPS.AVG)
    return x


def complex_and_channels_last(rank, size, device):
    x = torch.complex(values(device, 4), values(device, 4))
    y = values(device, 2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    dist.all_reduce(x)
    dist.all_reduce(y)
    return x, y


def large_ones_that_overlap(rank, size, device):
    first, second, other = (values(device, 5 << 20) for _ in range(3))
    works = [dist.all_reduce(first, async_op=True), dist.broadcast(second, 1, async_op=True)]
    dist.all_reduce(other, group=dist.new_group())
    for work in works:
        work.wait()
    weights = torch.arange(len(first), device=device) % 7
    return [(each.long() * weights).sum() for each in (first, second, other)]


def reduce(rank, size, device):
    x = values(device, 6)
    dist.reduce(x, 2, OPS.MAX)
    return x if rank == 2 else None


def broadcast(rank, size, device):
    x, flags = values(device, 2, 3), values(device, 5) > 1
    dist.broadcast(x, 1)
    dist.broadcast(flags, 3)
    return x, flags


def all_gather(rank, size, device):
    parts, stacked = [zeros(device, 2, 3) for _ in range(size)], zeros(device, size * 2, 3)
    dist.all_gather(parts, values(device, 2, 3))
    dist.all_gather_into_tensor(stacked, values(device, 2, 3))
    in_place = values(device, size * 2)
    dist.all_gather_into_tensor(in_place, in_place.chunk(size)[rank])
    return parts, stacked, in_place


def gather_and_scatter(rank, size, device):
    parts = [zeros(device, 3) for _ in range(size)] if rank == 1 else None
    dist.gather(values(device, 3), parts, 1)
    share, shares = zeros(device, 2, 2), list(values(device, size, 2, 2))
    dist.scatter(share, shares if rank == 3 else None, 3)
    return parts, share


def reduce_scatter(rank, size, device):
    from_list, from_tensor = zeros(device, 3), zeros(device, 2, 3)
    dist.reduce_scatter(from_list, list(values(device, size, 3)), OPS.MIN)
    dist.reduce_scatter_tensor(from_tensor, values(device, size * 2, 3))
    return from_list, from_tensor


def all_to_all(rank, size, device):
    even, parts = zeros(device, size * 2, 3), [zeros(device, 2) for _ in range(size)]
    dist.all_to_all_single(even, values(device, size * 2, 3))
    dist.all_to_all(parts, list(values(device, size, 2)))
    return even, parts


def uneven_all_to_all(rank, size, device):
    sent = [(2 * rank + peer) % 3 for peer in range(size)]
    received = [(2 * peer + rank) % 3 for peer in range(size)]
    result = zeros(device, sum(received), 3)
    dist.all_to_all_single(result, values(device, sum(sent), 3), received, sent)
    return result


def send_and_recv(rank, size, device):
    x, y = values(device, 4), zeros(device, 4)
    steps = [lambda: dist.send(x, (rank + 1) % size), lambda: dist.recv(y, (rank - 1) % size)]
    for step in reversed(steps) if rank % 2 else steps:
        step()
    return y


def isend_and_irecv(rank, size, device):
    x, y, z = values(device, 4), zeros(device, 4), zeros(device, 4)
    for work in [dist.isend(x, (rank + 1) % size), dist.irecv(y, (rank - 1) % size)]:
        work.wait()
    ops = [dist.P2POp(dist.isend, y, rank ^ 1), dist.P2POp(dist.irecv, z, rank ^ 1)]
    for work in dist.batch_isend_irecv(ops):
        work.wait()
    return y, z


def a_chain_with_one_wait(rank, size, device):
    x, share = values(device, size * 2), zeros(device, 2)
    first = dist.all_reduce(x, async_op=True)
    if device == "cpu":  # Gloo, unlike HCCL, runs one group's calls side by side.
        first.wait()
    dist.reduce_scatter_tensor(share, x, async_op=True).wait()
    return x, share


def futures(rank, size, device):
    future = dist.all_reduce(values(device, 3), async_op=True).get_future()
    return future.then(lambda done: done.value()[0] * 2).wait()


def objects(rank, size, device):
    gathered, sent, share = [None] * size, [f"from {rank}", rank], [None]
    at_root = [None] * size if rank == 2 else None
    dist.all_gather_object(gathered, "x" * rank)
    dist.broadcast_object_list(sent, 1)
    dist.gather_object(rank * rank, at_root, 2)
    dist.scatter_object_list(share, [10 * peer for peer in range(size)], 0)
    everything = gathered, sent, at_root, share
    return [ord(letter) for letter in repr(everything)]


def subgroups(rank, size, device):
    pair, _ = dist.new_subgroups(2)
    odd = dist.new_group([3, 1])
    x, y = values(device, 3), values(device, 3)
    dist.all_reduce(x, group=pair)
    if rank % 2:
        dist.broadcast(y, 3, odd)
    own = dist.new_group([rank % 2, rank % 2 + 2], use_local_synchronization=True)
    z = values(device, 3)
    dist.all_reduce(z, group=own)
    return x, y, z, dist.get_rank(odd), dist.get_process_group_ranks(pair)


def coalesced(rank, size, device):
    tensors = [values(device, 2), values(device, 3, 3)]
    dist.all_reduce_coalesced(tensors)
    with dist._coalescing_manager():
        for tensor in tensors:
            dist.all_reduce(tensor)
    return tensors


def functional_collectives(rank, size, device):
    group = dist.group.WORLD
    results = [
        functional.all_reduce(values(device, 3), "sum", group),
        functional.all_gather_tensor(values(device, 2, 2), 1, group),
        functional.reduce_scatter_tensor(values(device, size, 2), "max", 0, group),
        functional.all_to_all_single(values(device, size), None, None, group),
        functional.broadcast(values(device, 2), 1, group),
    ]
    return [each + 0 for each in results]


def gradients(rank, size, device):
    x = values(device, 3).requires_grad_()
    (differentiable.all_reduce(x) * values(device, 3)).sum().backward()
    return x.grad


CASES = [
    all_reduce,
    average,
    complex_and_channels_last,
    large_ones_that_overlap,
    reduce,
    broadcast,
    all_gather,
    gather_and_scatter,
    reduce_scatter,
    all_to_all,
    uneven_all_to_all,
    send_and_recv,
    isend_and_irecv,
    a_chain_with_one_wait,
    futures,
    objects,
    subgroups,
    coalesced,
    functional_collectives,
    gradients,
]

if __name__ == "__main__":
    run_cases(CASES)
