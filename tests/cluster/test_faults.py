"""Faults between three nodes and a coordinator, each in a network namespace of its own.

The seconds in docs/clusters.md are the properties that --junitxml records.
"""

import json
import os
import re
import signal
import time

import pytest

from support import ROOT, write_job
from support.processes import read_line
from support.service import finish

pytestmark = pytest.mark.slow

RANKS, NODES = 6, 3
ENDLESS = 100_000  # rounds
COLLECTIVES = """
    import os, sys, numpy as np, hcclsim
    world = hcclsim.world()
    ramp = np.arange(400_000)
    for step in range(int(sys.argv[1])):
        total = world.all_reduce(ramp * (world.rank + 1) + step)
        assert (total == 21 * ramp + 6 * step).all(), "wrong data"
        if step == 0:
            print(os.getpid())
    print("right")
    """
WINDOWS = """
    import os, sys, hcclsim
    from hcclsim import asc
    from support import drain, gm, ub
    from support.hccl import launch

    def exchange(hccl, epoch):
        rank, size = hccl.get_rank_id(), hccl.get_rank_dim()
        local = ub(asc.int32, 8)

        def slot(home, row, writer):
            return gm(hccl.get_windows_in_addr(home).cast(asc.int32) + 1024 * row + 8 * writer)

        def read(row, writer):
            asc.data_copy(local, slot(rank, row, writer), 8)
            return local.get_value(0)

        for row, value in ((epoch % 2, 10 * epoch + rank), (2, epoch)):  # data, then its flag
            asc.duplicate(local, value, 8)
            drain()
            for peer in range(size):
                asc.data_copy(slot(peer, row, rank), local, 8)
            drain()
        for peer in range(size):
            while read(2, peer) < epoch:
                pass
            assert read(epoch % 2, peer) == 10 * epoch + peer, "wrong data"

    for step in range(int(sys.argv[1])):
        launch(exchange, step + 1)
        if step == 0:
            print(os.getpid())
    print("right")
    """
each_job = pytest.mark.parametrize("source", [COLLECTIVES, WINDOWS], ids=["collectives", "windows"])


@pytest.fixture
def start(cluster, hosts, tmp_path):
    cluster.environment["PYTHONPATH"] = f"{ROOT / 'tests'}:{os.environ.get('PYTHONPATH', '')}"

    def start(source, *arguments):
        words = "--chip", "A3", "--strict", write_job(tmp_path, source), *arguments
        return [
            cluster.node(number, *words, nodes=NODES, ranks=RANKS, prefix=hosts[number].prefix)
            for number in range(NODES)
        ]

    return start


def under_way(nodes):
    """A rank of each node, with its process id, once it is past its first round."""
    lines = [read_line(node.stdout) for node in nodes]
    return [tuple(map(int, re.findall(r"\d+", line))) for line in lines]


@pytest.fixture
def last_words(hosts, record_property):
    """The one error with which each of these nodes ends. No node's processes may stay."""

    def last_words(nodes):
        began = time.monotonic()
        results = [finish(node) for node in nodes]
        record_property("seconds", round(time.monotonic() - began, 1))
        errors = [re.findall(r"^error\[.*", result.stderr, re.MULTILINE) for result in results]
        for result, found in zip(results, errors, strict=True):
            assert (result.returncode, len(found)) == (1, 1), result.stderr
        return [error for [error] in errors]

    yield last_words
    assert [host.leftovers() for host in hosts[:NODES]] == [{}] * NODES


def assert_right(nodes):
    results = [finish(node) for node in nodes]
    assert [each.returncode for each in results] == [0] * NODES, results[0].stderr
    assert sum(each.stdout.count("] right\n") for each in results) == RANKS


def partition(one, other):
    one.on_arrival(f"ip saddr {other.address} drop")
    other.on_arrival(f"ip saddr {one.address} drop")


@each_job
def test_a_killed_node(source, start, last_words, cluster, hosts):
    under_way(nodes := start(source, ENDLESS))
    nodes.pop(1).kill()
    for error in last_words(nodes):
        assert re.search(r"node-lost.* node 1 \(.*\) was lost", error)
    assert json.loads(cluster.status("--json", prefix=hosts[0].prefix).stdout)["jobs"] == []


def test_a_node_whose_link_goes_down(start, last_words, hosts):
    under_way(nodes := start(COLLECTIVES, ENDLESS))
    hosts[2].ip("link set eth0 down")
    *others, alone = last_words(nodes)
    assert "the coordinator at 192.0.2.4:7600 was lost" in alone
    assert all(re.search(r"node-lost.* node 2 \(", error) for error in others), others


def test_a_partition_from_the_coordinator(start, last_words, hosts):
    under_way(nodes := start(COLLECTIVES, ENDLESS))
    partition(hosts[0], hosts[-1])
    alone, *others = last_words(nodes)
    assert "the coordinator at 192.0.2.4:7600 was lost" in alone
    assert all(re.search(r"node 0 \(.*\) was lost", error) for error in others), others


@each_job
def test_a_partition_between_two_nodes(source, start, last_words, hosts):
    under_way(nodes := start(source, ENDLESS))
    partition(hosts[1], hosts[2])
    for error in last_words(nodes):
        assert "do not reach" in error
        assert sorted(re.findall(r"node (\d)", error)) == ["1", "2"]


def test_a_firewall_between_two_nodes_from_the_start(start, last_words, hosts):
    partition(hosts[0], hosts[1])
    for error in last_words(start(COLLECTIVES, 1)):
        assert "do not reach" in error
        assert sorted(re.findall(r"node (\d)", error)) == ["0", "1"]


def test_a_connection_that_breaks_and_comes_back_gives_no_wrong_data(start, last_words, hosts):
    under_way(nodes := start(COLLECTIVES, ENDLESS))
    payloads = f"ip saddr {hosts[1].address} meta length > 1000"  # so handshakes pass
    hosts[2].on_arrival(f"{payloads} limit rate 1/hour burst 1 packets reject with tcp reset")
    for error in last_words(nodes):
        assert re.search(r"from node 1 .* do not reach node 2", error)


@each_job
def test_a_frozen_rank(source, start, last_words):
    rank, pid = under_way(nodes := start(source, ENDLESS))[1]
    os.kill(pid, signal.SIGSTOP)
    errors = last_words(nodes)
    assert all(f"rank {rank} is frozen" in error for error in errors), errors


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_coordinator(fate, start, last_words, cluster):
    under_way(nodes := start(COLLECTIVES, ENDLESS))
    cluster.service.send_signal(fate)
    for error in last_words(nodes):
        assert "the coordinator at 192.0.2.4:7600 was lost" in error


@each_job
def test_five_percent_of_packets_lost(source, start, hosts):
    for host in hosts:
        host.on_arrival("iifname eth0 numgen random mod 100 < 5 counter drop")
    assert_right(start(source, 8))
    assert "counter packets 0 " not in hosts[0].run("nft", "list", "ruleset")


def test_windows_across_nodes(start):
    assert_right(start(WINDOWS, 10))


def test_a_minute_in_one_numpy_call_is_not_death(start):
    source = """
        import ctypes, numpy as np, hcclsim
        world = hcclsim.world()
        if world.rank == 3:  # before its first message, so that its peers' handshakes wait too
            # A loop that is all in C and keeps the GIL, and lasts as long on any machine.
            np.frompyfunc(ctypes.PyDLL(None).sleep, 1, 1)(np.array([60], object))
        assert world.all_reduce(world.rank) == 15
        print("right")
        """
    assert_right(start(source))
