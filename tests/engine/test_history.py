"""The race detector against a brute-force oracle that keeps every access as a set of bytes."""

import random
from collections import namedtuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim._engine import history
from hcclsim._engine.boxes import box, first_overlap
from hcclsim._engine.clock import Agent, starting_clock
from hcclsim._engine.history import History, Mode

AGENTS = 3
Access = namedtuple("Access", "mode box agent epoch number")
shapes = st.tuples(st.integers(0, 60), st.integers(1, 9), st.integers(1, 12), st.integers(0, 14))


def bytes_of(start, length, rows, pitch):
    return {start + row * pitch + column for row in range(rows) for column in range(length)}


@settings(max_examples=400)
@given(shapes, shapes)
def test_first_overlap_is_the_lowest_common_run(one, other):
    common = bytes_of(*one) & bytes_of(*other)
    run = first_overlap(box(*one), box(*other))
    assert (run is None) == (not common)
    if run:
        assert run[0] == min(common)
        assert set(range(*run)) <= common


def first_race(rng):
    """Run one random program until its first race. Returns whether it had one."""
    agents = [Agent(slot, starting_clock(0, AGENTS), ("", "")) for slot in range(1, AGENTS + 1)]
    issued = [set() for _ in agents]  # the oracle: which accesses each agent has made,
    after = [set() for _ in agents]  # and which its next access comes after
    detector, accesses = History(), []
    for number in range(25):
        slot = rng.randrange(AGENTS)
        for source in rng.choices(range(AGENTS), k=rng.randrange(16)):
            agents[slot].join(agents[source].sync_point())
            after[slot] |= after[source] | issued[source]
        mode = rng.choice([Mode.READ, Mode.READ, Mode.UPDATE, Mode.WRITE])
        rows = rng.choice([1, 1, 3, 12])
        shape = (
            rng.randrange(200),
            rng.randint(1, 4 if rows > 1 else 40),
            rows,
            rng.randrange(5, 18),
        )
        touched = bytes_of(*shape)
        expected = {
            earlier
            for earlier, (other_mode, other) in enumerate(accesses)
            if earlier not in after[slot] and touched & other
            if Mode.WRITE in (mode, other_mode) or mode != other_mode
        }
        access = Access(mode, box(*shape), slot + 1, agents[slot].mark().epoch, number)
        found = {each.number for each in detector.add(access, agents[slot].vector_clock)}
        assert found <= expected
        assert bool(found) == bool(expected)
        if found:
            return True
        accesses.append((mode, touched))
        issued[slot].add(number)
    return False


@pytest.mark.parametrize(("page", "planes"), [(16, 2), (16, 8), (1 << 18, 2), (1 << 18, 8)])
def test_the_first_race_is_found_exactly(page, planes, monkeypatch):
    monkeypatch.setattr(history, "_PAGE", page)
    monkeypatch.setattr(history, "_MAX_PLANES", planes)
    outcomes = [first_race(random.Random(seed)) for seed in range(400)]
    assert 40 < sum(outcomes) < 360  # both racy and clean programs were tried


@pytest.mark.parametrize("seed", range(60))
def test_the_short_ways_to_a_cell_find_what_the_search_of_all_planes_finds(seed, monkeypatch):
    """Boxes repeat, as a kernel's do, and the program goes on after its races."""
    monkeypatch.setattr(history, "_PAGE", 64)
    rng = random.Random(seed)
    agents = [Agent(slot, starting_clock(0, AGENTS), ("", "")) for slot in range(1, AGENTS + 1)]
    contiguous = [box(8 * rng.randrange(24), 8 * rng.randint(1, 3)) for _ in range(10)]
    quick, plain = History(), History()
    plain._first_reads = None
    for number in range(300):
        agent = rng.choice(agents)
        agent.join(rng.choice(agents).sync_point())
        is_strided = rng.random() < 0.01
        extent = box(rng.randrange(180), 2, 3, 5) if is_strided else rng.choice(contiguous)
        mode = Mode.READ if number < seed % 10 else rng.choice(list(Mode))
        access = Access(mode, extent, agent.slot, agent.mark().epoch, number)
        plain._pages.clear()
        assert quick.add(access, agent.vector_clock) == plain.add(access, agent.vector_clock)
    assert not plain._whole
