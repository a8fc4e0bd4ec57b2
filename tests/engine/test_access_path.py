"""The layers below an instruction: their short cuts change nothing, and they stay cheap."""

import random
import sys
from functools import partial

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim._data.dtypes import uint8
from hcclsim._data.enums import PipeID, TPosition
from hcclsim._device.isa.buffers.allocator import Allocator
from hcclsim._device.isa.buffers.bindings import binding_of
from hcclsim._device.isa.buffers.queues import Queue, Slot
from hcclsim._device.machine.call import Call, current_core
from hcclsim._device.memory.poison import is_clean, tags_in
from hcclsim._device.memory.spaces import Buffer, Pointer, Region, Runs, Space
from hcclsim._diagnostics.source import here, source_at

TILE = 1024
CALLS_PER_TILE = 135


def random_accesses(seed, forgets_places):
    """What a program of careless accesses to UB reads, and what is reported of it."""
    rng, seen = random.Random(seed), []

    @asc.jit
    def kernel():
        core = current_core("the test")
        ub = core.memory(Space.UB)
        buffers = [Buffer("a buffer", start, start + 128, here(), 128) for start in (0, 64)]
        for line in range(1, 120):
            call = Call("Access", core, source_at([("program.py", line)]))
            if forgets_places:
                ub.places.clear()
            if rng.random() < 0.03:
                rng.choice(buffers).freed = call.source
            if rng.random() < 0.7:
                core.barrier(PipeID.PIPE_ALL)
            pointer = Pointer(ub, rng.choice([0, 8, 64, 160]), uint8, rng.choice([None, *buffers]))
            rows, pitch = rng.choice([(None, 0), (1, 0), (2, 64)])
            align = rng.choice([0, 8])
            op = call.issue(rng.choice([PipeID.PIPE_V, PipeID.PIPE_MTE2]))
            if rng.random() < 0.5:
                data = np.full(32 if rows is None else (rows, 32), line % 2, np.uint8)
                op.write(pointer, Region(data), pitch, align)
            else:
                data, tags = op.read(pointer, 32, rows, pitch, align)
                seen.append((data.tolist(), None if tags is None else tags.tolist()))

    with pytest.raises(hcclsim.SimulationError) as raised:
        kernel[1]()
    return seen, [(each.rule, each.severity, each.message) for each in raised.value.diagnostics]


@pytest.mark.parametrize("seed", range(10))
def test_a_place_that_is_kept_is_checked_like_a_new_one(seed):
    seen, reports = random_accesses(seed, forgets_places=False)
    assert (seen, reports) == random_accesses(seed, forgets_places=True)
    assert len({rule for rule, _, _ in reports}) >= 3


@pytest.mark.parametrize("size", [1, 33, 1 << 20, (1 << 20) + 2])
def test_poison_is_found_in_any_layout(size):
    tags = np.zeros(size, np.uint8)
    assert is_clean(tags)
    tags[0], tags[-1] = 9, 4
    assert not is_clean(tags)
    assert not is_clean(tags[::-1])
    assert is_clean(tags[1:-1])
    assert is_clean(tags[1:-1:2])
    assert tags_in(tags) == sorted(set(tags.tolist()) - {0})


def run_tile(call, inward, outward, x, y):
    """Eight queue operations, two copies and two vector instructions."""

    def copy(pipe_id, dst, src, is_read):
        pipe, buses = call.ready(pipe_id), call.core.kernel_run.buses
        time, work = buses.copy(call.core, pipe, src if is_read else dst, Runs(TILE, 1), is_read)
        op = call.issue(pipe, time, work=work)
        op.write(dst, op.read(src, TILE, 1, may_poll=True))

    copy(PipeID.PIPE_MTE2, staged := inward.alloc(call, uint8), x, is_read=True)
    inward.enque(call, staged)
    inward.deque(call)
    result = outward.alloc(call, uint8)
    for operand in (staged, result):
        op = call.issue(PipeID.PIPE_V, 1000, in_order=True)
        op.write(result, op.read(operand, TILE))
    outward.enque(call, result)
    inward.free(call, staged)
    copy(PipeID.PIPE_MTE3, y, outward.deque(call), is_read=False)
    outward.free(call, result)


def test_a_double_buffered_tile_stays_within_its_budget_of_python_calls():
    events, tiles = [], 100

    @asc.jit
    def kernel(x, y):
        call = Call("Tile", current_core("the test"), here())
        inward = Queue(binding_of(TPosition.GM, TPosition.VECIN), 2)
        outward = Queue(binding_of(TPosition.VECOUT, TPosition.GM), 2)
        for queue in (inward, outward):
            reserve = partial(call.core.extension(Allocator).reserve, call, queue.position, TILE)
            queue.init(call, [Slot(reserve("a buffer")) for _ in range(2)])
        starts = [(x._pointer.shift(i * TILE), y._pointer.shift(i * TILE)) for i in range(tiles)]
        sys.setprofile(lambda frame, event, _: events.append(event))
        try:
            for source, target in starts:
                run_tile(call, inward, outward, source, target)
        finally:
            sys.setprofile(None)

    x = np.arange(tiles * TILE).astype(np.uint8)
    y = np.zeros_like(x)
    kernel[1](x, y)
    assert np.array_equal(y, x)
    assert events.count("call") <= CALLS_PER_TILE * tiles
