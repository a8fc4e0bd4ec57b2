"""hcclsim calibrate, on tables that are computed here from the textbook cost of a mesh."""

import re
import sys

import pytest

from hcclsim._cli.main import main
from hcclsim._data.profile_files import load_chip, overrides
from support import command

pytestmark = pytest.mark.slow

GB_S, START_US = 26.0, 95.0
SIZES = [1 << power for power in range(13, 31)]


def true_time(size, ranks=8, phases=2):
    return START_US + phases * size / ranks / GB_S / 1000


def paste(op="all_reduce", ranks=8, phases=2):
    rows = [
        f"{size:<17} | {true_time(size, ranks, phases):<14.2f} | 1.0 | success" for size in SIZES
    ]
    lines = [
        f"me@npu:~/hccl_test$ mpirun -n {ranks} ./bin/{op}_test -b 8K -e 1G -f 2 -n 20",
        "the minbytes is 8192, maxbytes is 1073741824, iters is 20, warmup_iters is 5",
        "data_size(Bytes): | aveg_time(us): | alg_bandwidth(GB/s): | check_result:",
        *rows[:5],
        "[WARNING] HCCL(1234,all_reduce): some log line",
        *rows[5:],
        "me@npu:~/hccl_test$ ",
    ]
    return "\n".join(lines)


@pytest.fixture
def calibrate(tmp_path):
    pytest.importorskip("scipy", reason="the calibrate extra is not installed")

    def call(data, *words, status=0):
        (tmp_path / "in.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
        paths = str(tmp_path / "in.txt"), "-o", str(tmp_path / "my.toml")
        assert main(["calibrate", *paths, "--chip", "A2", *words]) == status
        return load_chip(paths[-1]) if status == 0 else None

    return call


def test_without_scipy_it_says_how_to_get_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "scipy", None)
    (pasted := tmp_path / "in.txt").write_text(paste())
    assert main(["calibrate", str(pasted), "--chip", "A2", "-o", str(tmp_path / "my.toml")]) == 2
    assert "`pip install scipy`" in capsys.readouterr().err
    assert not (tmp_path / "my.toml").exists()


def test_the_fit_finds_the_hardware_and_predicts_an_unseen_run(calibrate, tmp_path):
    chip = calibrate(paste() + "\n" + paste("all_gather", 4, 1))
    assert chip._timing.server_link.gb_s == pytest.approx(GB_S, rel=0.01)
    assert "timing.network_link.gb_s" not in overrides(chip)
    flags = "-n", 2, "-c", 0, "--chip", tmp_path / "my.toml"
    *_, row, note = command("bench", "reduce_scatter", *flags).stdout.splitlines()
    assert float(row.split("|")[1]) == pytest.approx(true_time(64 << 20, 2, 1), rel=0.02)
    assert "uncalibrated" not in note
    assert chip._timing.layout.measured_ranks == 8


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("aveg_time", "avg_time").replace(" | ", "|"),
        lambda text: text.replace("success", "\x1b[32msuccess\x1b[0m"),
        lambda text: text.replace("| check", "| bus(GB/s): | check").replace("| su", "| 1.75 | su"),
        lambda text: text.replace("\n", "\n[1,0]<stdout>:"),
        lambda text: text.replace(" ./bin", " \\ \n    ./bin"),
        lambda text: text.replace(" | ", "\t"),
        lambda text: text.replace("-n 8 ./bin/", '-np8 ./run.sh "'),
        lambda text: f"$ cd perf_test\n$ ls\nscatter_test\n{text}\n| 0  0 | 4321 | python | 110 |",
    ],
)
def test_pastes_give_the_same_profile(calibrate, save):
    assert overrides(calibrate(save(paste()))) == overrides(calibrate(paste()))


def test_flags_stand_in_for_a_missing_command_line(calibrate):
    table = paste().partition("\n")[2]
    assert overrides(calibrate(table, "--op", "allreduce", "-n", "8")) == overrides(
        calibrate(paste())
    )


def test_a_cliff_is_found(calibrate):
    text = paste()
    for size in SIZES[:8]:
        text = text.replace(f"{true_time(size):<14.2f}", f"{8 + size / 4 / GB_S / 1000:.2f}")
    assert calibrate(text)._timing.small_host_engine.slice_limit == SIZES[7] // 8


def test_a_network_faster_than_the_profiles_port_is_found(calibrate):
    rows = (f"{size} | {120 + size / 2 / 46e3:.2f} | 1 | NULL" for size in SIZES[:15:2])
    link = calibrate(
        "\n".join(rows), "--op", "all_gather", "-n", "2", "-p", "1"
    )._timing.network_link
    assert min(link.gb_s, link.port_gb_s) == pytest.approx(46, rel=0.02)


def test_a_poor_fit_stays_uncalibrated(calibrate, capsys):
    rows = (f"{size} | {(90, 9000, 900)[n % 3]} | 1 | NULL" for n, size in enumerate(SIZES))
    chip = calibrate("\n".join(["mpirun -n 8 ./all_reduce_test", *rows]))
    assert {figure.basis for figure in overrides(chip).values()} == {"assumed"}
    assert "poor fit" in capsys.readouterr().out


def test_a_row_that_is_left_out_is_pointed_out(calibrate, capsys):
    calibrate(paste().replace("success", "noresult", 1))
    printed = capsys.readouterr()
    assert "left out 1 row of" in printed.err
    assert f"on these {len(SIZES) - 1} rows" in printed.out


def test_a_variable_that_only_the_paste_sets_is_pointed_out(calibrate, capsys):
    calibrate("$ export HCCL_BUFFSIZE=2048\n" + paste())
    assert "sets HCCL_BUFFSIZE=2048" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "it has no rows"),
        (paste().partition("\n")[2], "give --op and -n"),
        (paste("broadcast"), "a run of broadcast_test"),
        (paste(ranks=1), "two ranks or more"),
        (paste().replace("success", "failed", 1), "line 4 says that the check failed"),
        (paste().replace("success", "ok"), "line 4 has 'ok' where success"),
        (paste().replace("95.08", "nan"), "line 4 has 'nan'"),
        (paste().replace("95.08", "1e300"), "line 4 has '1e300'"),
        (paste().replace("\n16384", "\n16,384"), "line 5 has '16,384'"),
        ("\n".join(paste().split("\n")[:5]), "a fit needs 3"),
        (re.sub(r"\n\d+", "\n8192", paste()), "not 1 in 18"),
        (paste().replace("-n 8", "-n $N").replace("-n 20", "-p 8"), "on how many ranks"),
        (paste() + "\n" + paste(ranks=4).partition("\n")[2], "what ran on line 26"),
    ],
    ids=range(13),
)
def test_bad_input_writes_nothing(calibrate, capsys, tmp_path, text, complaint):
    calibrate(text, status=2)
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "my.toml").exists()
