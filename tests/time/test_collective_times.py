"""Predicted times against the textbook cost of each algorithm."""

import numpy as np
import pytest

import hcclsim
from hcclsim._data.profile_files import load_chip
from hcclsim._tuning.benchmark_fabric import BenchmarkFabric
from support import error, run
from support.hccl import FP32, SUM, launch, make_tiling
from support.timing import MIB, microseconds, round_chip

N = 64 * MIB


def predict(chip, pattern, ranks, nbytes=N, **how):
    fabric = BenchmarkFabric(load_chip(chip), ranks, **how)
    return fabric.predict(fabric.host_route(pattern, nbytes))


def us(*arguments, **how):
    return predict(*arguments, **how).time / 1e6


@pytest.mark.parametrize(
    ("algorithm", "steps", "share"),
    [
        ("fullmesh", 1, 1 / 8),
        ("ring", 7, 7 / 8),
        ("doublering", 7, 7 / 16),
        ("NHR", 3, 7 / 8),
        ("NB", 3, 7 / 8),
        ("RHD", 3, 7 / 8),
    ],
)
@pytest.mark.parametrize(("pattern", "phases"), [("reduce_scatter", 1), ("all_reduce", 2)])
def test_private_links(tmp_path, algorithm, steps, share, pattern, phases):
    expected = 10 + phases * (steps + microseconds(N * share, 20))
    assert us(round_chip(tmp_path), pattern, 8, algorithm=algorithm) == pytest.approx(expected)


def test_the_a3s_ranks_share_a_port_and_its_dies_have_a_link(tmp_path):
    chip = round_chip(tmp_path, "A3")
    assert us(chip, "all_gather", 2) == pytest.approx(11 + microseconds(N / 2, 50))
    # Fourteen flows of 20 GB/s are more than the port's 196.
    expected = 11 + microseconds(N * 14 / 16, 196)
    assert us(chip, "all_gather", 16, algorithm="fullmesh") == pytest.approx(expected)


def test_only_a_servers_share_crosses_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HCCL_ALGO", "level0:NA;level1:ring")
    inside, across = 1 + microseconds(N / 8, 20), 3 * (3 + microseconds(N / 32, 5))
    assert us(round_chip(tmp_path), "reduce_scatter", 32) == pytest.approx(10 + inside + across)


def test_a_tensor_longer_than_the_buffer_pays_its_latency_again(tmp_path, monkeypatch):
    whole = us(round_chip(tmp_path), "all_gather", 8, algorithm="ring")
    monkeypatch.setenv("HCCL_BUFFSIZE", "16")
    assert us(round_chip(tmp_path), "all_gather", 8, algorithm="ring") == pytest.approx(whole + 21)


@pytest.mark.parametrize(("megabytes", "more_rounds"), [(16, 0), (4, 1)])
def test_a_pairwise_step_has_only_its_own_block_to_cut(
    tmp_path, monkeypatch, megabytes, more_rounds
):
    """Each of the 7 steps moves 7 MiB, and has a latency of 1 us."""

    def pairwise():
        return us(round_chip(tmp_path), "all_to_all", 8, 56 * MIB, algorithm="pairwise")

    whole = pairwise()
    monkeypatch.setenv("HCCL_BUFFSIZE", str(megabytes))
    assert pairwise() == pytest.approx(whole + 7 * more_rounds)


def test_a_group_larger_than_any_measured_is_uncalibrated():
    assert not predict("A3", "all_to_all", 32).uncalibrated
    assert predict("A3", "all_to_all", 64).uncalibrated == {"groups of over 32 ranks"}


def test_the_a3_has_its_published_cliff(monkeypatch):
    """A 2-rank AllReduce was measured at 43 us for 2 MiB, and 146 us for 4 MiB."""
    assert 30 < us("A3", "all_reduce", 2, 2 * MIB) < 65
    assert 120 < us("A3", "all_reduce", 2, 4 * MIB) < 180
    monkeypatch.setenv("HCCL_OP_EXPANSION_MODE", "AI_CPU")
    assert us("A3", "all_reduce", 2, 1024) > 100


@pytest.mark.parametrize(
    ("chip", "per_mib", "start"), [("A2", 13.585, 61.5), ("A3", 11.382, 248.2), ("950", 2.596, 5.9)]
)
@pytest.mark.parametrize("mib", [16, 128])
def test_a_kernels_all_reduce_follows_the_vendors_own_curve(chip, per_mib, start, mib):
    predicted = us(chip, "all_reduce", 8, mib * MIB, in_kernel=True)
    assert predicted == pytest.approx(per_mib * mib + start, rel=0.02)


@pytest.mark.parametrize(
    ("chip", "ranks", "setting", "algorithm"),
    [
        ("A2", 8, "", "fullmesh"),
        ("A2", 16, "", "fullmesh+pipeline"),
        ("A3", 32, "", "doublering+ring"),
        ("A3", 64, "", "doublering+NHR"),
        ("A2", 32, "level0:NA;level1:H-D_R", "fullmesh+H-D_R"),
        ("A2", 16, "level0:fullmesh;level1:fullmesh", "fullmesh+pipeline"),
        ("A2", 32, "allreduce=level0:NA;level1:NB/allgather=level0:NA;level1:ring", "fullmesh+NB"),
    ],
)
def test_the_choice_of_algorithm(monkeypatch, chip, ranks, setting, algorithm):
    monkeypatch.setenv("HCCL_ALGO", setting)
    assert (
        BenchmarkFabric(load_chip(chip), ranks).host_route("all_reduce", N).plan.algorithm
        == algorithm
    )


def test_hccl_algo_sets_the_order_of_a_real_sum(monkeypatch):
    """1 + 2**-24 rounds to 1, so the small terms survive only if they meet each other first."""

    def job():
        rank = hcclsim.world().rank
        x = np.float32({0: 1, 8: 2**-24, 16: 2**-24}.get(rank, 0))
        return hcclsim.world().reduce_scatter(np.full(17, x)).item()

    monkeypatch.setenv("HCCL_ALGO", "level0:NA;level1:ring")
    sums = run(job, 17, chip="A2")
    assert (sums[0], sums[16]) == (1 + 2**-23, 1)


def test_bad_hccl_algo_is_refused_once(monkeypatch):
    monkeypatch.setenv("HCCL_ALGO", "level1:rnig")
    with pytest.raises(ValueError, match=r"level1 takes ring, .* not 'rnig'"):
        run(lambda: None, 2)
    monkeypatch.setenv("HCCL_ALGO", "level1:AHC")
    found = error(lambda: hcclsim.world().all_reduce(1), 9, chip="A2")
    assert "does not model AHC" in found.message


def test_only_measured_figures_go_without_a_label():
    assert predict("A3", "all_reduce", 8)[1:3] == (set(), set())
    assert "host collectives" in predict("A2", "all_reduce", 8).uncalibrated
    assert "network" in predict("A3", "all_reduce", 1024).uncalibrated
    assert predict("A3", "all_reduce", 8, algorithm="NB")[1:3] == ({"NB"}, {"NB"})


@pytest.mark.parametrize(("algorithm", "what_if"), [("doublering", []), ("ring", ["ring"])])
def test_an_algorithm_that_mc2_lacks_is_a_what_if(algorithm, what_if):
    def job():
        tiling = make_tiling("AllReduce", algorithm=algorithm)

        def body(hccl, x):
            hccl.wait(hccl.all_reduce(x, x, 64, FP32, SUM, commit=True))

        return launch(body, np.ones(64, np.float32), tiling=tiling)

    result = run(job, 4, chip="A3")[0]
    assert result.what_if == what_if
    assert "Hccl server" in result.uncalibrated
