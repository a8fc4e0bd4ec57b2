"""Uninitialised bytes may travel. They are reported where they are used, or left in an array."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, gm, lines_of, run, ub
from support.hccl import INT32, SUM
from support.hccl import launch as launch_with_hccl
from support.kernels import launch, on


def send_one_word(target):
    message = ub(asc.int32, 8)
    message.set_value(0, 42)
    asc.data_copy(target.reinterpret_cast(asc.int32), message, 8)
    drain()


def relay(words):
    """A kernel that passes a padded message through its scratch, and keeps some words of it."""

    def body(scratch, out):
        send_one_word(scratch)
        back = ub(asc.int32, 8, at=32)
        asc.data_copy(back, scratch.reinterpret_cast(asc.int32), 8)
        drain()
        asc.data_copy_pad(out, back, asc.DataCopyExtParams(1, 4 * words, 0, 0, 0))

    return body


def test_padding_passes_through_a_workspace():
    assert launch(relay(1), hcclsim.workspace(32), out := np.zeros(8, np.int32)) == []
    assert out[0] == 42


def test_padding_that_comes_out_of_a_workspace_is_reported_where_it_is_left():
    [found] = launch(relay(2), hcclsim.workspace(32), np.zeros(8, np.int32))
    assert (found.rule, found.severity) == ("uninitialised-data", "error")
    assert "DataCopyPad writes bytes 4..7 of argument 1" in found.message


def test_an_array_that_is_read_back_earns_a_warning():
    [found] = launch(relay(1), np.zeros(8, np.int32), np.zeros(8, np.int32))
    assert (found.rule, found.severity) == ("uninitialised-data", "warning")
    assert "hcclsim.workspace(32)" in found.hint


def test_padding_that_is_overwritten_is_silent():
    def body(y):
        send_one_word(y)
        asc.duplicate(ub(asc.int32, 8), 7, 8)
        drain()
        asc.data_copy(y, ub(asc.int32, 8), 8)

    assert launch(body, np.zeros(8, np.int32)) == []


def test_a_workspace_starts_unwritten():
    [found] = launch(lambda scratch: scratch.get_value(3), hcclsim.workspace(32))
    assert (found.rule, found.severity) == ("uninitialised-data", "error")
    assert "a workspace that nothing had written" in found.message


@pytest.mark.parametrize("word", [0, 1])
def test_padding_passes_through_a_peers_window(word):
    def body(hccl, out):
        rank = hccl.get_rank_id()
        send_one_word(gm(hccl.get_windows_in_addr(1 - rank)))
        hccl.wait(hccl.all_reduce(out, out, 1, INT32, SUM, commit=True))
        own = gm(hccl.get_windows_in_addr(rank).cast(asc.int32))
        gm(out).set_value(0, own.get_value(word))

    def job():
        try:
            launch_with_hccl(body, out := np.zeros(1, np.int32))
        except hcclsim.SimulationError as error:
            return [(each.rule, *lines_of(each)) for each in error.diagnostics]
        return out[0]

    sent = "asc.data_copy(target.reinterpret_cast(asc.int32), message, 8)"
    lines = "gm(out).set_value(0, own.get_value(word))", sent, "message.set_value(0, 42)"
    used = [("uninitialised-data", *lines)]
    assert run(job, 2, chip="A3") == [used if word else 42] * 2


@pytest.mark.parametrize(
    ("chip", "count", "rule"),
    [
        ("950", 64, "rounded-overrun"),
        ("950", 72, "out-of-bounds"),
        ("A2", 72, "rounded-overrun"),
        ("A2", 80, "out-of-bounds"),
    ],
)
def test_an_overrun_within_the_allocators_rounding_harms_nothing(chip, count, rule):
    def body(x, y):
        tile = ub(asc.float32, count)
        asc.data_copy(tile, x, count)
        drain()
        asc.data_copy(y, tile, count)

    def job():
        x, around = np.arange(61, dtype=np.float32), np.full(128, -1, np.float32)
        return {each.rule for each in launch(body, x, around[:61])}, around

    rules, around = on(chip, job)
    assert rules == {rule}
    assert (around[61:] == -1).all()
    assert around[:61].tolist() == (list(range(61)) if rule == "rounded-overrun" else [-1] * 61)


def test_bytes_from_beyond_an_array_have_no_value():
    def body(x, y):
        asc.data_copy(ub(asc.float32, 8), x, 8)
        drain()
        asc.data_copy(y, ub(asc.float32, 8), 8)

    _, found = launch(body, np.ones(6, np.float32), np.zeros(8, np.float32))
    assert "bytes 24..31 of argument 1, and they hold bytes from beyond the end" in found.message
