"""Random flag protocols get the oracle's verdict, however they are spelt and wherever they run."""

import random
from collections import Counter

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, gm, run, slow, ub
from support.hccl import launch
from support.protocols import (
    COUNTERS,
    PARTIES,
    SLOTS,
    SPELLINGS,
    WORDS,
    oracle,
    random_program,
    render,
)

SIZE = (SLOTS + COUNTERS) * WORDS
VERDICTS = {"core-race": "race", "window-race": "race", "deadlock": "deadlock"}
PROGRAMS = [random_program(random.Random(number)) for number in range(120)]


class Party:
    """It stores what it reads in an output, as a kernel does."""

    never = False

    def __init__(self, number):
        self.number, self.writes, self.reads = number, 0, 0
        self.output = np.zeros((16, 8), np.int32)

    def bind(self, memory, output):
        self.memory, self.output_address = memory, output
        return self

    def _put(self, cell, value):
        asc.duplicate(local := ub(asc.int32, 8), value, 8)
        drain()
        asc.data_copy(gm(self.memory + cell * WORDS), local, 8)
        drain()

    def write(self, slot):
        self.writes += 1
        self._put(slot, 1000 * self.number + self.writes)

    def read(self, slot):
        asc.data_copy(local := ub(asc.int32, 8), gm(self.memory + slot * WORDS), 8)
        drain()
        asc.data_copy(gm(self.output_address + 8 * self.reads), local, 8)
        drain()
        self.reads += 1

    def add_one(self, counter):
        asc.set_atomic_add(asc.int32)
        self._put(SLOTS + counter, 1)
        asc.set_atomic_none()

    def count(self, counter):
        asc.data_copy(local := ub(asc.int32, 8), gm(self.memory + (SLOTS + counter) * WORDS), 8)
        drain()
        return local.get_value(0)

    @property
    def seen(self):
        return self.output[: self.reads, 0].tolist()


def verdict_of(diagnostics):
    """A race comes ahead of the deadlock that follows it."""
    return VERDICTS[next(each.rule for each in diagnostics if each.severity == "error")]


def in_gm(launches):
    @asc.jit
    def kernel(functions, memory, *outputs):
        core = asc.get_block_idx()
        functions[core](parties[core].bind(memory, outputs[core]))

    memory, parties = np.zeros(SIZE, np.int32), [Party(each) for each in range(PARTIES)]
    try:
        for functions in launches:
            kernel[PARTIES](functions, memory, *(party.output for party in parties))
    except hcclsim.SimulationError as failure:
        return verdict_of(failure.diagnostics), None
    return "correct", [party.seen for party in parties]


def in_a_window(launches, start):
    """This rank's share. The barrier does for ranks what the end of a launch does for cores."""

    def body(hccl, function, output):
        memory = hccl.get_windows_in_addr(start // SIZE % PARTIES).cast(asc.int32) + start
        function(party.bind(memory, output))

    party = Party(hcclsim.world().rank)
    for functions in launches:
        launch(body, functions[party.number], party.output)
        hcclsim.world().barrier()
    return party.seen


def masked_by_late_pollers(verdict, seed):
    """An odd seed shows the newest count, so a wait that asks for too little gets enough."""
    return verdict == "race" and seed % 2


def test_the_programs_have_every_verdict():
    counts = Counter(oracle(program)[0] for program in PROGRAMS)
    assert min(counts[each] for each in ("correct", "race", "deadlock")) >= 8


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("part", [0, *slow(1, 2, 3, 4, 5)])
def test_in_gm(part, spelling):
    seed = (spelling + part) % 4
    programs = [
        each
        for each in PROGRAMS[part::6]
        if not masked_by_late_pollers(oracle(each)[0], seed)
        # A counting loop takes many rounds to prove endless, so one test of that will do.
        and not (spelling == 1 and oracle(each)[0] != "correct")
    ]
    assert programs
    [found] = run(
        lambda: [in_gm(render(each, spelling)) for each in programs], seed=seed, strict=False
    )
    assert found == [oracle(each) for each in programs]


@pytest.mark.parametrize("spelling", [2, *slow(*(n for n in SPELLINGS if n != 2))])
def test_correct_programs_in_a_window(spelling):
    programs = [each for each in PROGRAMS[spelling::3] if oracle(each)[0] == "correct"]

    def job():
        return [in_a_window(render(each, spelling), SIZE * at) for at, each in enumerate(programs)]

    found = run(job, PARTIES, chip="A3", seed=spelling % 4, strict=False)
    assert [list(each) for each in zip(*found, strict=True)] == [oracle(p)[1] for p in programs]


FAULTY = [number for number, each in enumerate(PROGRAMS) if oracle(each)[0] != "correct"]


@pytest.mark.parametrize("number", [*FAULTY[:6], *slow(*FAULTY[6:])])
def test_faulty_programs_in_a_window(number):
    launches = render(PROGRAMS[number], (0, 2, 3, 4, 5)[number % 5])
    with pytest.raises(hcclsim.SimulationError) as failure:
        run(
            lambda: in_a_window(launches, SIZE * number),
            PARTIES,
            chip="A3",
            seed=number // 2 % 2 * 2,
            strict=False,
        )
    assert verdict_of(failure.value.diagnostics) == oracle(PROGRAMS[number])[0]
