"""Scalar access to GM, through a cache that is coherent with nothing."""

import numpy as np
import pytest

from hcclsim import asc
from support import drain, error, errors, gm, lines_of, run, ub
from support.hccl import mixed

flush = asc.data_cache_clean_and_invalid


def test_a_core_reads_its_own_stores_and_they_reach_gm_at_the_end():
    @asc.jit
    def kernel(x):
        for index in range(1, 40):
            gm(x).set_value(index, gm(x).get_value(index - 1) + 2)

    kernel[1](x := np.ones(40, np.int16))
    assert x.tolist() == list(range(1, 80, 2))


@pytest.mark.parametrize("seed", range(4))
def test_two_lines_stored_and_one_flushed(seed):
    @mixed
    def kernel(x, seen, lines):
        if asc.get_block_idx() == 0:
            gm(x).set_value(0, 1)
            gm(x).set_value(17, 2)
            for line in range(lines):
                flush(x + 16 * line)
        asc.sync_all()
        if asc.get_block_idx() == 1:
            asc.data_copy(local := ub(asc.int32, 32), gm(x), 32)
            seen += local.get_value(0), local.get_value(17)

    def job(lines):
        kernel[2](np.zeros(32, np.int32), seen := [], lines)
        return seen

    found = error(lambda: job(1), seed=seed)
    assert found.rule == "unflushed-write"
    assert "bytes 68..71 of argument 'x'" in found.message
    assert lines_of(found)[0] == "gm(x).set_value(17, 2)"
    assert run(lambda: job(2), seed=seed) == [[1, 2]]


def test_the_cores_own_copy_bypasses_its_cache():
    @asc.jit
    def kernel(x, seen):
        gm(x).set_value(0, 5)
        asc.data_copy(local := ub(asc.int32, 8), gm(x), 8)
        seen.append(local.get_value(0))

    def job():
        kernel[1](np.zeros(8, np.int32), seen := [])
        return seen

    assert error(job).rule == "unflushed-write"
    assert run(job, allow="unflushed-write") == [[0]]


def test_a_stale_line_gives_the_old_value_until_the_whole_cache_is_dropped():
    @asc.jit
    def kernel(x, seen):
        seen.append(gm(x).get_value(0))
        asc.duplicate(local := ub(asc.int32, 8), 7, 8)
        drain()
        asc.data_copy(gm(x), local, 8)
        seen += gm(x).get_value(1), asc.read_gm_by_pass_dcache(x + 1)
        flush(None, asc.CacheLine.ENTIRE_DATA_CACHE)
        seen.append(gm(x).get_value(1))

    def job():
        kernel[1](np.zeros(8, np.int32), seen := [])
        return seen

    assert run(job, allow="stale-cache-line") == [[0, 0, 7, 7]]


@pytest.mark.parametrize("seed", range(4))
def test_two_cores_in_one_line_lose_an_update(seed):
    @mixed
    def kernel(x):
        gm(x).set_value(asc.get_block_idx(), 1)
        asc.sync_all()

    def job():
        kernel[2](x := np.zeros(2, np.int32))
        return x.sum()

    assert {each.rule for each in errors(job, seed=seed)} == {"cache-line-clash"}
    assert run(job, seed=seed, allow="cache-line-clash") == [1]


@pytest.mark.parametrize("writer", [0, 1])
def test_a_line_that_may_have_been_filled_too_early(writer):
    @mixed
    def kernel(x):
        if asc.get_block_idx() == writer:
            asc.write_gm_by_pass_dcache(x + 1, 5)
        else:
            gm(x).get_value(0)
        asc.sync_all()
        gm(x).get_value(1)

    assert error(lambda: kernel[2](np.zeros(2, np.int32))).rule == "stale-cache-line"


@pytest.mark.parametrize("flushes", [True, False])
def test_a_wait_on_the_second_word_of_a_line(flushes):
    @mixed
    def kernel(x):
        if asc.get_block_idx() == 1:
            asc.write_gm_by_pass_dcache(x + 1, 5)
            return
        gm(x).get_value(0)
        flush(x)
        while gm(x).get_value(0) + gm(x).get_value(1) == 0:
            if flushes:
                flush(x)

    def job():
        return kernel[2](np.zeros(2, np.int32)).diagnostics

    if flushes:
        assert run(job) == [[]]
    else:
        assert "stale-cache-line" in {each.rule for each in errors(job)}
