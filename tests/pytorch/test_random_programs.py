"""Seeded programs of blocking and asynchronous calls on overlapping groups, against NumPy.

All ranks share one list of calls. Each may start a call early and wait for it late, so no program
can deadlock, but the ranks' own orders differ.
"""

import random
import time
from typing import NamedTuple

import numpy as np
import pytest
import torch
import torch.distributed as dist

from hcclsim import asc
from support import run, windows
from support.hccl import connect, make_tiling
from support.pytorch import start

RANKS = 4
GROUPS = [0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2], [1, 3], [0, 2, 3]
COUNTS = 1, 50, 30_000  # The largest is too long to ride in a message's header.
KINDS = "all_reduce", "broadcast", "all_gather", "reduce_scatter", "all_to_all", "ring", "kernel"


class Call(NamedTuple):
    number: int
    kind: str
    group: int
    count: int  # for each member

    def input_of(self, rank):
        shape = len(GROUPS[self.group]), self.count
        return np.random.default_rng([self.number, rank]).integers(1000, size=shape, dtype=np.int32)

    def expected(self, rank):
        members = GROUPS[self.group]
        inputs, own = np.stack([self.input_of(each) for each in members]), members.index(rank)
        return {
            "all_reduce": inputs.sum(0),
            "broadcast": inputs[-1],
            "all_gather": inputs[:, 0],
            "reduce_scatter": inputs.sum(0)[own],
            "all_to_all": inputs[:, own],
            "ring": inputs[own - 1],
        }[self.kind]

    def issue(self, rank, group, is_async):
        """Returns the work, and the tensor that gets the result."""
        members, x = GROUPS[self.group], torch.from_numpy(self.input_of(rank)).npu()
        y, how = torch.zeros_like(x), {"group": group, "async_op": is_async}
        match self.kind:
            case "all_reduce":
                return dist.all_reduce(x, **how), x
            case "broadcast":
                return dist.broadcast(x, members[-1], **how), x
            case "all_gather":
                return dist.all_gather(list(y), x[0], **how), y
            case "reduce_scatter":
                return dist.reduce_scatter(y[0], list(x), **how), y[0]
            case "all_to_all":
                return dist.all_to_all_single(y, x, **how), y
        own = members.index(rank)
        left, right = members[own - 1], members[(own + 1) % len(members)]
        ops = [dist.P2POp(dist.isend, x, right, group), dist.P2POp(dist.irecv, y, left, group)]
        return dist.batch_isend_irecv(ops)[0], y


def steps_of(rank, seed, length):
    """What this rank does with each call, in its own order."""
    shared, own = random.Random(seed), random.Random(f"{seed}/{rank}")
    steps, last_starts = [], [0.0] * len(GROUPS)
    for at in range(length):
        call = Call(at, shared.choice(KINDS), shared.randrange(len(GROUPS)), shared.choice(COUNTS))
        if call.kind == "kernel":
            steps.append((at, "launch", call))
        elif rank in GROUPS[call.group]:
            is_async = own.random() < 0.6
            begins = max(at - own.uniform(0, 6) * is_async, last_starts[call.group])
            last_starts[call.group] = begins
            steps.append((begins, "start" if is_async else "block", call))
            if is_async and own.random() < 0.1:
                steps.append((begins + own.uniform(0, 4), "poll", call))
            steps.append((at + own.uniform(0, 6) * is_async, "check", call))
    return [step[1:] for step in sorted(steps, key=lambda step: step[0])]


def gather_through_windows(epoch):
    seen = []

    @asc.jit
    def gather(tiling):
        windows.all_gather(connect(tiling), seen, epoch, epoch % 2)

    gather[1](make_tiling())
    assert seen == [[10 * epoch + peer for peer in range(RANKS)]]


def program(seed, length, pace):
    """Returns what its polls said and its predicted time. `pace` seeds the rank's pauses."""
    rank, started, answers, launches = start(), {}, [], 0
    groups, pauses = [dist.new_group(each) for each in GROUPS], random.Random(f"{pace}/{rank}")
    first, last = (torch.npu.Event(enable_timing=True) for _ in range(2))
    first.record()
    for action, call in steps_of(rank, seed, length):
        if pauses.random() < 0.03:
            time.sleep(0.05)  # The service thread takes over.
        if action == "launch":
            gather_through_windows(launches := launches + 1)
        elif action in ("start", "block"):
            started[call] = call.issue(rank, groups[call.group], action == "start")
        elif action == "poll":
            answers.append(started[call][0].is_completed())
        else:
            work, result = started[call]
            if work:
                work.wait()
            assert np.array_equal(result.cpu().numpy(), call.expected(rank)), call
    last.record()
    return answers, first.elapsed_time(last)


@pytest.mark.parametrize(
    ("seed", "length"),
    [(0, 20), *(pytest.param(seed, 100, marks=pytest.mark.slow) for seed in (1, 2))],
)
def test_values_are_right_and_nothing_depends_on_timing(seed, length):
    results = [run(lambda at=at: program(seed, length, at), RANKS, chip="A3") for at in range(2)]
    assert results[0] == results[1]
