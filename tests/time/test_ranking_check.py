"""Which settings of a sweep cannot be told apart, against times that are worked out here."""

import json

import pytest

from hcclsim._cli.main import main
from hcclsim._data.profile_files import load_chip
from hcclsim._tuning.ranking_check import RankingCheck
from hcclsim._tuning.uncertainty import kinds_used, with_changes
from support import command, write_job

START, RATE = "timing.host_engine.start_us", "timing.server_link.gb_s"
JOB = """
    import os, signal, sys, time, numpy, hcclsim
    rounds, nbytes, *mishap = sys.argv[2].split("x")
    group = hcclsim.world()
    if mishap and hcclsim.chip()._timing.host_engine.start_us != 5:
        assert mishap == ["stop"], "too slow"
        if group.rank == 0:
            os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)
    for _ in range(int(rounds)):
        group.all_gather(numpy.ones(int(nbytes), numpy.uint8))
    """
KERNEL_JOB = """
    import sys, numpy, hcclsim
    from hcclsim import asc

    @asc.jit(kernel_type=asc.KernelType.AIV_ONLY)
    def fill(pieces):
        for _ in range(pieces):
            asc.duplicate(asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 64), 1.0, 64)
            asc.pipe_barrier(asc.PipeID.PIPE_V)

    fill[1](int(sys.argv[2]))
    hcclsim.world().all_reduce(numpy.ones(8))
    """
MEASURED_LATENCIES = """
    base = "950"
    timing.host_engine.start_us = { value = 5, basis = "measured" }
    timing.host_engine.step_us = { value = 2, basis = "measured" }
    timing.server_link.latency_us = { value = 0.75, basis = "measured" }
    """
FITTED_RATE = 'timing.server_link.gb_s = { value = 56, basis = "fitted" }'


def gathering(rounds, nbytes, start_us=5, gb_s=56):
    """Two 950s: each round takes a start, a step, the link's latency and one rank's bytes."""
    return pytest.approx(rounds * (start_us + 2 + 0.75 + nbytes / gb_s / 1000), abs=1e-4)


@pytest.fixture
def sweep(tmp_path):
    def call(values, *words, job=JOB, status=0):
        path = tmp_path / "table.json"
        words = "--param", f"plan={values}", "--json", path, *words, write_job(tmp_path, job)
        result = command("sweep", "-n", 2, *words)
        assert result.returncode == status, result.stderr
        return " ".join(result.stdout.split()), result.stderr, json.loads(path.read_text())

    return call


def verdicts(table):
    return [each["verdict"] for each in table["settings"]]


@pytest.mark.slow
def test_a_winner_that_flips_is_named_with_its_figure(sweep):
    text, progress, table = sweep("3x8,1x840000")
    best, rival = table["settings"]
    assert (table["format"], table["ranks"], verdicts(table)) == (1, 2, ["best", "tie"])
    assert (best["parameters"], best["time_us"]) == ({"plan": "1x840000"}, gathering(1, 840000))
    assert rival["closest"] == {
        "time_us": gathering(3, 8, start_us=2.5),
        "best_time_us": gathering(1, 840000, start_us=2.5),
        "figures": {START: 2.5},
    }
    assert "cannot be told apart from --plan 1x840000: --plan 3x8 takes" in text
    assert f"if {START} is 2.5, not the documented 5." in text
    assert "hcclsim calibrate --chip 950" in text
    assert "It is an assumption" in text
    announced = int(progress.partition("up to ")[2].split()[0])
    assert progress.count("\n[+") == table["extra_runs"] <= announced


@pytest.mark.slow
def test_a_winner_that_does_not_flip(sweep):
    text, _, table = sweep("1x8000,2x8000,x")
    assert (verdicts(table), table["extra_runs"]) == (["best", "slower", "failed"], 4)
    assert "stayed slower than --plan 1x8000 in every run: --plan 2x8000, by 100.0%" in text
    assert "told apart" not in text
    failed = table["settings"][-1]
    assert (failed["time_us"], "ValueError" in failed["reason"]) == (None, True)


@pytest.mark.slow
def test_calibrating_the_named_figure_settles_a_tie(sweep, tmp_path):
    profile = write_job(tmp_path, MEASURED_LATENCIES, "my.toml")
    rival = sweep("3x8,1x560000", "--chip", profile)[2]["settings"][1]
    assert rival["closest"]["figures"] == {RATE: 28}
    assert rival["closest"]["best_time_us"] == gathering(1, 560000, gb_s=28)
    profile.write_text(profile.read_text() + FITTED_RATE)
    assert verdicts(sweep("3x8,1x560000", "--chip", profile)[2]) == ["best", "slower"]
    text, _, table = sweep("3x8,1x840000", "--chip", profile)
    assert verdicts(table) == ["best", "tie"]
    assert "time the settings themselves on hardware" in text


@pytest.mark.slow
def test_a_tie_may_need_a_latency_and_a_rate_together(sweep):
    text, _, table = sweep("5x8,1x560000")
    assert verdicts(table) == ["best", "tie"]
    assert "with lower communication latencies and lower communication rates" in text


@pytest.mark.slow
def test_only_what_the_ranked_time_rests_on_is_varied(sweep):
    table = sweep("1,2", job=KERNEL_JOB)[2]
    assert set(table["figures"]) == {"timing.launch_us", "timing.vector.start_cycles"}
    assert verdicts(table) == ["best", "slower"]


@pytest.mark.slow
@pytest.mark.parametrize("limit", [0, 3])
def test_the_extra_runs_can_be_limited(sweep, limit):
    text, progress, table = sweep("1x8,2x8", "--extra-runs", limit)
    assert (verdicts(table), progress.count("\n[+")) == (["best", "unchecked"], limit)
    assert ("Not checked: --plan 2x8, because --extra-runs 3" in text) == bool(limit)


@pytest.mark.slow
def test_an_extra_run_that_fails_proves_nothing(sweep):
    text, _, table = sweep("1x8,2x8xfail,3x8")
    assert verdicts(table) == ["best", "unchecked", "slower"]
    assert "too slow" in text


@pytest.mark.slow
def test_ctrl_c_keeps_the_verdicts_and_the_files(sweep, tmp_path):
    trace = tmp_path / "trace.json"
    text, _, table = sweep("1x8,2x8,3x8xstop", "--trace", trace, status=130)
    assert verdicts(table) == ["best", "slower", "unchecked"]
    assert "because the check was stopped" in text
    assert json.loads(trace.read_text())["otherData"]["job"].endswith("--plan 1x8")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--extra-runs", "-1"], "at least 0"),
        (["--json", "absent/table.json"], "folder does not exist"),
        (["--json", "a.json", "--report", "./a.json"], "that of --report"),
        (["--json", "job.py"], "that of the job"),
    ],
)
def test_bad_options_are_refused_before_any_run(words, complaint, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert main(["sweep", "-n", "1", "--param", "a=1", *words, "job.py"]) == 2
    assert complaint in capsys.readouterr().err


def ranges(chip, *sections):
    kinds = kinds_used(load_chip(chip), sections)
    pairs = (pair for kind in kinds for pair in zip(*kind, strict=True))
    return {a.name[7:]: (a.varied / a.value, b.varied / b.value) for a, b in pairs}


def test_ranges_follow_the_basis():
    found = ranges("A3", "timing", "copy", "cube")
    assert found["copy.hbm_gb_s"] == pytest.approx((1 / 1.1, 1.1), rel=1e-3)
    assert found["launch_us"] == pytest.approx((1.25, 0.8), rel=1e-3)
    assert found["copy.core_gb_s"] == (0.5, 2)
    assert not {"clock_mhz", "cube.macs_16_bit", "copy.l2_size"} & set(found)
    assert ranges("950", "cube")["cube.efficiency"][1] == pytest.approx(1 / 0.99)


def test_a_rate_and_its_share_do_not_compound():
    for chip in ("950", "A2", "A3"):
        found = ranges(chip, "server_link", "kernel_engine")
        share = found.get("kernel_engine.link_share", (1, 1))
        assert found["server_link.gb_s"][1] * share[1] == pytest.approx(2, rel=1e-3)
    fitted = ranges("A3", "server_link", "host_engine")
    assert not {"host_engine.link_share", "host_engine.network_step_us"} & set(fitted)
    assert fitted["server_link.port_gb_s"] == pytest.approx((0.8, 1.25))


def test_a_tie_beyond_a_change_of_bottleneck_is_found():
    """With 8 tiles the server is the limit, until its latency falls."""
    chip = load_chip("950")

    def time(setting, changes):
        timing, tiles = with_changes(chip, changes)._timing, (4, 8)[setting]
        latency, sending = timing.kernel_engine.start_us, 14 * 56 / timing.server_link.gb_s
        return round(
            1e6 * max(45 + sending / tiles + latency, 45 / tiles + sending + tiles * latency)
        )

    kinds = kinds_used(chip, {"server_link", "kernel_engine"})
    check = RankingCheck([time(0, ()), time(1, ())], kinds, time, 100)
    check.check()
    tie = check.verdicts[1]
    assert (tie.name, [each.varied for each in tie.closest.changes]) == ("tie", [2.15])
    assert check.runs <= check.most_runs < 100


def test_twice_the_work_is_slower_at_every_corner():
    chip = load_chip("950")

    def time(setting, changes):
        return round(1e6 * (1 + setting) * with_changes(chip, changes)._timing.launch_us)

    check = RankingCheck([time(0, ()), time(1, ())], kinds_used(chip, {"timing", "copy"}), time, 99)
    check.check()
    assert (check.verdicts[1].name, check.verdicts[1].closest.ratio, check.runs) == ("slower", 2, 4)


def test_equal_times_need_no_run():
    check = RankingCheck([7, 7], kinds_used(load_chip("950"), {"copy"}), pytest.fail, 100)
    check.check()
    assert ([each.name for each in check.verdicts], check.most_runs) == (["best", "tie"], 0)
