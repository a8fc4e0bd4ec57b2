"""hcclsim bench."""

import numpy as np
import pytest

from hcclsim._cli.main import main
from hcclsim._device.isa.numerics.bulk import OPERATORS
from support import slow
from support.timing import microseconds, round_chip


@pytest.fixture
def bench(capsys):
    def call(*words, status=0):
        assert main(["bench", *map(str, words)]) == status
        output = capsys.readouterr()
        return output.err if status == 2 else output.out.splitlines()

    return call


def cells(lines):
    return [[cell.strip() for cell in line.split("|")] for line in lines[2:-1]]


def test_the_table_is_hccl_tests(bench, tmp_path):
    flags = "-n", 4, "-b", "1M", "-e", "4M", "-f", 2, "--iters", 7, "-w", 5
    lines = bench("./bin/all_gather_test", "--chip", round_chip(tmp_path), *flags)
    assert lines[:2] == [
        "the minbytes is 1048576, maxbytes is 4194304, iters is 7, warmup_iters is 5",
        "data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:",
    ]
    times = {size: 11 + microseconds(size / 4, 20) for size in (1 << 20, 2 << 20, 4 << 20)}
    assert cells(lines) == [
        [str(size), f"{time:.2f}", f"{size / time / 1000:.5f}", "success"]
        for size, time in times.items()
    ]
    assert "uncalibrated: host collectives" in lines[-1]


@pytest.mark.parametrize(
    ("flags", "sizes"),
    [
        ((), [64 << 20]),
        (("-b", 1200, "-e", 13200), list(range(1200, 13201, 1200))),
        (("-b", "3k", "-e", "7K", "-i", "3K"), [3072, 6144]),
        (("-b", 12, "-e", 24, "-i", 0), [12]),
        (("-b", 16, "-e", 16), [24]),
        (("-e", 120), [120]),
    ],
)
def test_sizes(bench, flags, sizes):
    lines = bench("ReduceScatter", "-n", 3 if flags else 8, "-c", 0, *flags)
    assert [(int(row[0]), row[3]) for row in cells(lines)] == [(size, "NULL") for size in sizes]


@pytest.mark.parametrize(
    "words",
    [
        "allreduce -d int8 -o prod --algorithm rhd",
        *slow(
            "all_reduce -d bfp16 -o min --engine kernel",
            "reduce_scatter -d fp16 -o max -p 2",
            "alltoall -d hif8 -p 3",
        ),
    ],
)
def test_the_check_moves_real_data(bench, words):
    lines = bench(*words.split(), "--chip", "A3", "-n", 6, "-b", 100, "-e", "1M", "-f", 100)
    assert [row[3] for row in cells(lines)] == ["success"] * 3


def test_the_check_can_fail(bench, monkeypatch):
    monkeypatch.setitem(OPERATORS, "sum", np.multiply)
    lines = bench("all_reduce", "-n", 2, "-b", "64K", "-e", "64K", status=1)
    assert cells(lines)[0][3] == "failed"


@pytest.mark.parametrize("op", ["all_reduce", "all_to_all"])
def test_thousands_of_ranks_need_no_process(bench, monkeypatch, op):
    monkeypatch.delattr("os.fork")
    lines = bench(op, "-n", 4096, "-b", "16G", "-c", 0, "--chip", "A2")
    # Each server's 8 ports of 22.6 GB/s must carry nearly the whole tensor.
    assert float(cells(lines)[0][1]) > microseconds(16 << 30, 8 * 22.6)
    assert "network" in lines[-1]


def test_more_ranks_than_a_server_serves_is_a_what_if(bench):
    flags = "all_gather", "-c", 0, "--engine", "kernel", "--chip", "A2", "-n"
    assert ["what-if" in bench(*flags, ranks)[-1] for ranks in (8, 512)] == [False, True]


def test_the_slowest_link_does_not_overflow_the_clock(bench, tmp_path):
    (path := tmp_path / "slow.toml").write_text(
        'base = "A2"\ntiming.server_link.gb_s = 0.001\ntiming.host_engine.link_share = 0.001'
    )
    lines = bench("all_gather", "-n", 2, "-c", 0, "-b", "1024G", "--chip", path)
    assert float(cells(lines)[0][1]) > 1 << 48


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("broadcast", "no collective called 'broadcast'"),
        ("all_reduce -n 5000", "from 1 to 4096"),
        ("all_reduce -n 4096", "add -c 0"),
        ("all_reduce -b 900G", "add -c 0"),
        ("all_reduce -b 8Q", "a size such as"),
        ("all_reduce -b 2M -e 1M", "-b must be from 1"),
        ("all_reduce -f 1", "above 1"),
        ("all_reduce -b 1 -i 1", "more than 1000 rows"),
        ("all_reduce -d fp64 --chip A2", "is one of int8"),
        ("all_to_all --algorithm ring", "fullmesh, pairwise"),
        ("all_reduce --algorithm=", "not ''"),
        ("all_reduce -p 9", "from 1 to 8"),
    ],
)
def test_bad_usage(bench, words, complaint):
    assert complaint in bench(*words.split(), status=2)
