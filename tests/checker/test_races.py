"""Races in whole kernels: found from happens-before, whichever interleaving ran."""

import random

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim.asc import HardEvent, PipeID
from support import drain, error, errors, gm, lines_of, run, slow, ub
from support.hccl import INT32, SUM, launch, mixed

PIPE_OF = {"load": "MTE2", "store": "MTE3", "fill": "V"}
BLOCKS, CORES = 8, 2


def random_program(rng):
    """Steps in an order that could run. Each is (core, kind, *details); a barrier has no core."""
    steps = []
    for _ in range(rng.randint(2, 7)):
        core, kind = rng.randrange(CORES), rng.choice(list(PIPE_OF))
        rows, gap = rng.randint(1, 2), rng.randint(0, 2)
        steps.append((core, kind, rng.randrange(4), rng.randrange(4), rows, gap))
        for _ in range(rng.randrange(3)):
            pipes = rng.sample(sorted(PIPE_OF.values()), 2)
            choices = [(core, "flag", *pipes), (core, "flag", PIPE_OF[kind], pipes[0])]
            choices += [(core, "barrier", PIPE_OF[kind]), (None, "sync_all")]
            step = rng.choice(choices)
            if step[1] != "flag" or step[2] != step[3]:
                steps.append(step)
    return steps


def oracle(steps):
    """Whether two conflicting instructions have no path between them, block by block."""
    lanes = [(core, pipe) for core in range(CORES) for pipe in PIPE_OF.values()]
    issued, after = ({lane: set() for lane in lanes} for _ in range(2))
    effects = []
    for core, kind, *details in steps:
        if kind == "sync_all":
            after = {lane: set(range(len(effects))) for lane in lanes}
        elif kind in ("flag", "barrier"):
            source, target = (core, details[0]), (core, details[-1])
            after[target] |= after[source] | issued[source]
        else:
            lane, (local, remote, rows, gap) = (core, PIPE_OF[kind]), details
            if kind == "fill":  # the compiler orders vector instructions among themselves
                after[lane] |= issued[lane]
            in_ub = {(core, local + row) for row in range(rows)}
            in_gm = {("gm", remote + row * (1 + gap)) for row in range(rows)}
            reads, writes = {"load": (in_gm, in_ub), "store": (in_ub, in_gm)}.get(
                kind, (set(), in_ub)
            )
            for earlier, (other_reads, other_writes) in enumerate(effects):
                conflict = writes & (other_reads | other_writes) or reads & other_writes
                if conflict and earlier not in after[lane]:
                    return True
            issued[lane].add(len(effects))
            effects.append((reads, writes))
    return False


@mixed
def interpret(x, steps):
    local = ub(asc.int32, 8 * BLOCKS)
    asc.duplicate(local, 0, 8 * BLOCKS)
    drain()
    for core, kind, *details in steps:
        if kind == "sync_all":
            asc.sync_all()
        elif core != asc.get_block_idx():
            continue
        elif kind == "flag":
            asc.set_flag(HardEvent["_".join(details)])
            asc.wait_flag(HardEvent["_".join(details)])
        elif kind == "barrier":
            asc.pipe_barrier(PipeID[f"PIPE_{details[0]}"])
        else:
            here, there, rows, gap = local[8 * details[0]], gm(x + 8 * details[1]), *details[2:]
            if kind == "load":
                asc.data_copy(here, there, asc.DataCopyParams(rows, 1, gap, 0))
            elif kind == "store":
                asc.data_copy(there, here, asc.DataCopyParams(rows, 1, 0, gap))
            else:
                asc.duplicate(here, 1, 8 * rows)


@pytest.mark.parametrize("seed", [1, *slow(0, 2)])
def test_random_kernels_agree_with_a_brute_force_oracle(seed):
    programs = [random_program(random.Random(number)) for number in range(400)]

    def is_reported(steps):
        try:
            interpret[CORES](np.zeros(8 * BLOCKS, np.int32), steps)
        except hcclsim.SimulationError as failure:
            return {each.rule for each in failure.diagnostics} <= {"pipe-race", "core-race"} or None
        return False

    expected = [oracle(steps) for steps in programs]
    assert 80 < sum(expected) < 320
    assert run(lambda: [is_reported(steps) for steps in programs], seed=seed) == [expected]


def test_a_race_names_both_accesses_the_bytes_and_the_flag():
    @asc.jit
    def kernel(x):
        local = ub(asc.int32, 64, at=0x400)
        asc.data_copy(local, gm(x), 64)
        asc.duplicate(local[8], 1, 16)

    found = error(lambda: kernel[3](np.zeros(64, np.int32)), 2)
    assert "writes UB[0x420:0x460]" in found.message
    assert lines_of(found) == ["asc.data_copy(local, gm(x), 64)", "asc.duplicate(local[8], 1, 16)"]
    assert ["PIPE_MTE2" in found.sites[0].note, "PIPE_V" in found.sites[1].note] == [True, True]
    assert "set_flag(HardEvent.MTE2_V)" in found.hint
    assert (found.ranks, found.cores) == ((0, 1), ("AIV 0", "AIV 1", "AIV 2"))


def write(address):
    local = ub(asc.int32, 8)
    asc.duplicate(local, 1, 8)
    drain()
    asc.data_copy(gm(address), local, 8)


def read(address):
    asc.data_copy(ub(asc.int32, 8, at=64), gm(address), 8)


def on_core(core, action, address):
    if asc.get_block_idx() == core:
        action(address)


# Each is a kernel for two cores; letters are its steps, and capitals are the repair.
SERVER_RACES = {
    "send changed after Commit": ("c W s", "after its Commit and before a Wait"),
    "send still in the pipe": ("s D c", "may still be at it during the Commit"),
    "send written by another core": ("o B c", "neither before its Commit nor after a Wait"),
    "recv read before Wait": ("c W r", "after its Commit and before a Wait"),
    "recv read by a core that did not wait": ("c w B q", "without a Wait for it"),
}


@pytest.mark.parametrize("seed", [0, *slow(1, 2, 3)])
@pytest.mark.parametrize(("script", "message"), SERVER_RACES.values(), ids=SERVER_RACES)
def test_core_against_the_hccl_server(script, message, seed):
    def job(steps):
        def body(hccl, x):
            handle = hccl.all_reduce(x, x + 8, 8, INT32, SUM)
            actions = {
                "c": lambda: hccl.commit(handle),
                "w": lambda: on_core(0, hccl.wait, handle),
                "s": lambda: on_core(0, write, x),
                "o": lambda: on_core(1, write, x),
                "r": lambda: on_core(0, read, x + 8),
                "q": lambda: on_core(1, read, x + 8),
                "d": drain,
                "b": asc.sync_all,
            }
            for step in steps:
                actions[step.lower()]()

        launch(body, np.zeros(16, np.int32), blocks=2)

    found = error(lambda: job([step for step in script.split() if step.islower()]), 2, seed=seed)
    assert found.rule == "hccl-buffer-race"
    assert message in found.message
    assert lines_of(found)[0].startswith("asc.data_copy(")
    assert "hccl.commit(handle)" in lines_of(found)[1]
    assert run(lambda: job(script.split()), 2, seed=seed) == [None, None]


def test_a_later_turns_buffer_may_be_written_while_an_earlier_turn_runs():
    def job(ahead):
        def body(hccl, x):
            handle = hccl.all_reduce(x, x, 8, INT32, SUM, repeat=2)
            hccl.commit(handle)
            write(x + ahead)
            drain()
            hccl.commit(handle)

        launch(body, np.zeros(16, np.int32))

    assert run(lambda: job(8), 2) == [None, None]
    assert "bytes 28..31" in errors(lambda: job(7), 2)[0].message
