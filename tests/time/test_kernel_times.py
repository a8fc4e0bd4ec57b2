"""A kernel's predicted time, worked out by hand on a chip with round figures."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import drain, gm, run, ub
from support.hccl import FP32, SUM, launch
from support.timing import LAUNCH_US, copy_in, microseconds, overlapped, round_chip, work

TURN_US = 10 + 2 * (1 + microseconds(100_000, 20))  # 50,000 floats on two ranks


@pytest.mark.parametrize(("blocks", "gb_s"), [(1, 100), (4, 400), (16, 400)])
def test_cores_share_the_bandwidth_of_hbm(tmp_path, blocks, gb_s):
    [result] = run(lambda: copy_in(blocks, 40), chip=round_chip(tmp_path))
    expected = microseconds(blocks * 40 * 65536, gb_s)
    assert result.time_us - LAUNCH_US == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(("is_ordered", "expected"), [(False, 1), (True, 1.65536)])
def test_pipes_overlap_unless_they_are_ordered(tmp_path, is_ordered, expected):
    @asc.jit
    def kernel(x):
        asc.data_copy(ub(asc.uint8, 65536, at=65536), gm(x), 65536)
        if is_ordered:
            drain()
        work(1)

    [result] = run(lambda: kernel[1](np.zeros(65536, np.uint8)), chip=round_chip(tmp_path))
    assert result.time_us == pytest.approx(LAUNCH_US + expected)


@pytest.mark.parametrize(("dtype", "macs"), [(asc.float16, 4096), (asc.float32, 1024)])
def test_the_cube_runs_at_its_peak(tmp_path, dtype, macs):
    kinds = [(asc.TPosition.GM, asc.CubeFormat.ND, each) for each in (dtype, dtype, asc.float32)]

    @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
    def kernel(a, c, tiling):
        mm = asc.Matmul(*(asc.MatmulType(*kind) for kind in kinds))
        asc.register_matmul(asc.TPipe(), asc.get_sys_workspace(), mm, tiling)
        mm.set_tensor_a(gm(a))
        mm.set_tensor_b(gm(a))
        mm.iterate_all(gm(c))

    def job():
        tiler, tiling = host.MatmulApiTiling(host.get_ascendc_platform()), asc.TCubeTiling()
        for setter, kind in zip("abc", kinds, strict=True):
            getattr(tiler, f"set_{setter}_type")(*kind)
        tiler.set_shape(512, 512, 512)
        tiler.set_org_shape(512, 512, 512)
        tiler.get_tiling(tiling)
        return kernel[1](np.zeros(512**2, dtype.numpy), np.zeros(512**2, np.float32), tiling)

    [result] = run(job, chip=round_chip(tmp_path))
    assert result.compute_us == pytest.approx(512**3 / macs / 1000, rel=0.01)


@pytest.mark.parametrize(
    ("work_us", "total", "hidden"),
    [(30, 60 + TURN_US, TURN_US), (10, 10 + 2 * TURN_US, 10)],
    ids=["compute-bound", "communication-bound"],
)
def test_communication_hides_behind_compute(tmp_path, work_us, total, hidden):
    for result in run(lambda: overlapped(2, work_us), 2, chip=round_chip(tmp_path)):
        figures = result.time_us - LAUNCH_US, result.compute_us, result.hidden_us, result.exposed_us
        assert figures == pytest.approx((total, 2 * work_us, hidden, 2 * TURN_US - hidden), abs=0.5)
        assert "overlap" in result.uncalibrated


def test_a_turn_starts_when_the_last_rank_commits(tmp_path):
    def job():
        return overlapped(1, 10 + 40 * hcclsim.world().rank)

    early, late = run(job, 2, chip=round_chip(tmp_path))
    assert early.time_us == late.time_us == pytest.approx(LAUNCH_US + 50 + TURN_US, abs=0.5)


def test_query_sees_what_has_finished_by_the_cores_time(tmp_path):
    def job():
        seen = []

        def body(hccl, x):
            handle = hccl.all_reduce(x, x, 50_000, FP32, SUM, 3, commit=True)
            for _ in range(5):
                work(15)
                drain()
                seen.append(hccl.query(handle))

        launch(body, np.ones(150_000, np.float32))
        return seen

    expected = [int(15 * step // TURN_US) for step in range(1, 6)]
    assert run(job, 2, chip=round_chip(tmp_path)) == [expected] * 2


def test_time_does_not_depend_on_the_host():
    settings = [{}, {"transport": "zmq"}, {"check": "none"}]
    times = {run(overlapped, 4, chip="A3", **how)[3].time_us for how in settings}
    assert len(times) == 1
