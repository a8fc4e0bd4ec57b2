"""Flags that cores of one rank poll in GM: accepted whoever runs first, and told from races."""

import itertools

import numpy as np
import pytest

from hcclsim import asc
from support import drain, error, errors, gm, lines_of, run, ub

FLAG = 32


def by_cache(address):
    asc.data_cache_clean_and_invalid(address)
    return gm(address).get_value(0)


def by_copy(address):
    asc.data_copy(local := ub(asc.int32, 8, at=256), gm(address), 8)
    return local.get_value(0)


def put(address, value, count=8):
    asc.duplicate(local := ub(asc.int32, count), value, count)
    drain()
    asc.data_copy(gm(address), local, count)
    drain()


def put_scalar(address, value):
    gm(address).set_value(0, value)
    asc.data_cache_clean_and_invalid(address)


@asc.jit
def hand_over(x, seen, writer, signal, wait):
    if asc.get_block_idx() == writer:
        put(x, 42, FLAG)
        signal(x + FLAG, 1)
    else:
        wait(x + FLAG)
        asc.data_copy(local := ub(asc.int32, FLAG, at=512), gm(x), FLAG)
        seen.append(local.get_value(0))


def job(writer, signal, wait):
    hand_over[3](np.zeros(2 * FLAG, np.int32), seen := [], writer, signal, wait)
    return seen


def spin(read):
    def wait(flag):
        while read(flag) != 1:
            pass

    return wait


def retry(flag):
    for _ in range(100):
        if by_copy(flag):
            break


def primed(flag):
    value = by_copy(flag)
    while value != 1:
        value = by_copy(flag)


def sets_a_variable(flag):
    done = False
    while not done:
        if by_cache(flag):
            done = True


def endless_for(flag):
    for _ in itertools.count(1):
        if by_copy(flag):
            return


WAITS = [
    primed,
    sets_a_variable,
    endless_for,
    spin(by_cache),
    spin(by_copy),
    spin(asc.read_gm_by_pass_dcache),
    retry,
]


@pytest.mark.parametrize("options", [{}, {"seed": 1}, {"seed": 2}, {"check": "none"}], ids=str)
def test_seeing_the_flag_orders_the_data(options):
    cases = [
        (writer, signal, wait)
        for writer in (0, 2)
        for signal in (put, put_scalar)
        for wait in WAITS
    ]
    assert run(lambda: [job(*case) for case in cases], **options) == [[[42, 42]] * len(cases)]


@pytest.mark.parametrize("writer", [0, 2])
def test_a_read_that_does_not_loop_is_a_race(writer):
    found = errors(lambda: job(writer, put, by_copy))
    assert {each.rule for each in found} == {"core-race"}
    assert any("bytes 128..159" in each.message for each in found)


def ended_by_the_old_value(flag):
    while by_copy(flag) > 1:
        pass


def only_counts(flag):
    tile = 0
    while tile < 3:
        by_copy(flag)
        tile += 1


@pytest.mark.parametrize("writer", [0, 2])
@pytest.mark.parametrize("wait", [ended_by_the_old_value, only_counts])
def test_a_loop_that_does_not_wait_for_the_flag_orders_nothing(writer, wait):
    assert {each.rule for each in errors(lambda: job(writer, put, wait))} == {"core-race"}


@pytest.mark.parametrize("writer", [0, 2])
def test_polling_without_invalidating_the_line(writer):
    wait = spin(lambda flag: gm(flag).get_value(0))
    assert "stale-cache-line" in {each.rule for each in errors(lambda: job(writer, put, wait))}


@pytest.mark.parametrize("check", ["all", "none"])
def test_a_flag_that_nobody_sets(check):
    found = error(lambda: job(0, lambda flag, value: None, spin(by_cache)), check=check)
    assert found.rule == "deadlock"
    assert "polls bytes 128..131 of argument 'x', and nobody is left" in found.message
    assert lines_of(found) == ["return gm(address).get_value(0)"]


def test_a_counter_that_runs_ahead_of_its_reader():
    @asc.jit
    def kernel(x, seen):
        for step in range(1, 5):
            if asc.get_block_idx() == 0:
                put(x + 8 * step, 10 * step)
                put(x, step)
            else:
                while by_copy(x) < step:
                    pass
                seen.append(asc.read_gm_by_pass_dcache(x + 8 * step))

    kernel[2](np.zeros(40, np.int32), seen := [])
    assert seen == [10, 20, 30, 40]


def test_a_long_loop_whose_bound_lies_in_gm_is_no_deadlock():
    @asc.jit
    def kernel(count, seen):
        done = 0
        while done < gm(count).get_value(0):
            done += 1
        seen.append(done)

    kernel[2](np.int32([3000]), seen := [])
    assert seen == [3000, 3000]


@pytest.mark.slow
@pytest.mark.parametrize("wait", [primed, sets_a_variable, endless_for])
def test_every_form_of_loop_is_proved_stuck(wait):
    assert error(lambda: job(0, lambda flag, value: None, wait)).rule == "deadlock"


@pytest.mark.slow
def test_pollers_that_keep_writing_nearby_are_proved_stuck():
    @asc.jit
    def kernel(x):
        spins = 0
        while not by_copy(x):
            spins += 1
            put(x + 8 + 8 * asc.get_block_idx(), spins)

    assert error(lambda: kernel[2](np.zeros(24, np.int32))).rule == "deadlock"


def test_a_flag_that_thousands_of_writes_have_followed():
    def signal(flag, value):
        put(flag, value)
        for _ in range(4200):
            asc.write_gm_by_pass_dcache(flag + 16, 0)

    assert job(0, signal, spin(by_copy)) == [42, 42]


@pytest.mark.parametrize(("awaited", "rules"), [(1, {"core-race"}), (2, set())])
def test_waiting_for_too_few_writers(awaited, rules):
    @asc.jit
    def kernel(x):
        core = asc.get_block_idx()
        if core < 2:
            put(x + FLAG * (1 + core), 1, FLAG)
            asc.set_atomic_add(asc.int32)
            put(x, 1)
            asc.set_atomic_none()
        else:
            while by_copy(x) < awaited:
                pass
            asc.data_copy(ub(asc.int32, 2 * FLAG, at=512), gm(x + FLAG), 2 * FLAG)

    def job():
        kernel[3](np.zeros(3 * FLAG, np.int32))

    assert ({each.rule for each in errors(job)} if rules else set(run(job)) - {None}) == rules


def test_a_wait_that_checks_its_flag_again_is_only_a_warning():
    def wait(flag):
        times_seen = 0
        while times_seen < 3:
            times_seen += by_copy(flag)

    def severities():
        found = hand_over[2](np.zeros(2 * FLAG, np.int32), [], 0, put, wait).diagnostics
        return [each.severity for each in found]

    assert run(severities, strict=False) == [["warning"]]


@pytest.mark.parametrize("reads", [38, 54])
def test_a_racy_loop_that_ends_just_as_it_is_shown_a_write_fails_under_another_seed(reads):
    def add_up(flag):
        return sum(by_copy(flag) for _ in range(reads))

    assert errors(lambda: job(0, put, add_up), seed=2 if reads == 38 else 0)[0].rule == "core-race"
