"""`hcclsim launch` and `hcclsim.run`, as a user meets them."""

import json
import os
import resource
import subprocess
import sys

import pytest

import hcclsim
from support import GENEROUS_SECONDS, HCCLSIM, command, complaints, error, run, slow, write_job
from support.processes import execute


def test_a_job_runs_as_with_python(tmp_path):
    (tmp_path / "jobs").mkdir()
    write_job(tmp_path / "jobs", "NAME = 'sibling'", "launcher.py")
    source = """
        import atexit, os, pickle, sys
        import launcher

        class Point: ...

        pickle.loads(pickle.dumps(Point()))  # which looks the class up in __main__
        log = open(f"log{os.environ.get('RANK', '')}", "w")
        log.write("never closed")
        atexit.register(print, "at exit")
        print(__name__, __file__, sys.argv, os.getcwd(), launcher.NAME, input())
        """
    write_job(tmp_path / "jobs", source)
    words, how = ["jobs/job.py", "-n", "3", "--help", "a b"], {"cwd": tmp_path, "input": "typed\n"}
    plain = execute(sys.executable, *words, check=True, **how)

    launched = command("launch", "-n", 1, *words, **how)

    assert (launched.returncode, complaints(launched)) == (0, "")
    assert launched.stdout.splitlines() == [
        f"[rank 0] {line}" for line in plain.stdout.splitlines()
    ]
    assert (tmp_path / "log0").read_text() == "never closed"


def test_each_rank_is_a_process_with_its_own_environment():
    names = "RANK", "LOCAL_RANK", "RANK_ID", "WORLD_SIZE", "RANK_SIZE"
    pids, values = zip(*run(lambda: (os.getpid(), [os.environ[n] for n in names]), 3), strict=True)
    assert len({os.getpid(), *pids}) == 4
    assert list(values) == [[str(rank)] * 3 + ["3"] * 2 for rank in range(3)]


def test_unseeded_ranks_draw_different_numbers(tmp_path):
    job = write_job(tmp_path, "import numpy, random; print(numpy.random.rand(), random.random())")
    assert (
        len({word for word in command("launch", "-n", 2, job).stdout.split() if "." in word}) == 4
    )


def test_output_is_forwarded_by_whole_lines(tmp_path):
    source = """
        import os, sys, hcclsim
        world = hcclsim.world()
        for part in "abc":
            print(part, end="")
            world.barrier()
        print()
        os.write(1, b"no newline")
        print("to stderr", file=sys.stderr)
        """
    result = command("launch", "-n", 2, write_job(tmp_path, source))
    lines = [f"[rank {rank}] {text}" for rank in range(2) for text in ("abc", "no newline")]
    assert sorted(result.stdout.splitlines()) == lines
    assert sorted(complaints(result).splitlines()) == ["[rank 0] to stderr", "[rank 1] to stderr"]


def test_ranks_use_ipc_sockets_in_a_private_folder_and_no_tcp():
    def sockets(table):
        links = [entry for entry in os.scandir("/proc/self/fd") if entry.is_symlink()]
        mine = {os.readlink(link) for link in links if os.path.exists(link)}
        with open(f"/proc/net/{table}") as file:
            rows = [line.split() for line in file][1:]
        return [row for row in rows if f"socket:[{row[6 if table == 'unix' else 9]}]" in mine]

    def job():
        hcclsim.world().barrier()
        [path] = {row[7] for row in sockets("unix") if row[7:] and "hcclsim-" in row[7]}
        return os.stat(os.path.dirname(path)).st_mode & 0o777, sockets("tcp")

    assert run(job, 2) == [(0o700, [])] * 2


def test_a_temporary_folder_too_long_for_a_socket_is_avoided(tmp_path):
    (folder := tmp_path / ("x" * 120)).mkdir()
    job = write_job(tmp_path, "import hcclsim; hcclsim.world().barrier()")
    assert (
        command("launch", "-n", 2, job, env={**os.environ, "TMPDIR": str(folder)}).returncode == 0
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("launch -n 2 absent.py", "cannot read the job file 'absent.py': no such file"),
        ("launch -n 2 .", "is a directory"),
        ("launch -n 2", "name the job file"),
        ("launch job.py", "number of ranks with -n"),
        ("launch -n 0 job.py", "from 1 to 256, not 0"),
        ("launch -n 257 job.py", "from 1 to 256, not 257"),
        ("launch -n two job.py", "invalid int value: 'two'"),
        ("launch -n 2 --chip A5 job.py", "choose from 950, A3, A2"),
        ("launch -n 2 --allow pipe-rase job.py", "did you mean pipe-race?"),
        ("launch -n 2 --allow deadlock job.py", "cannot be allowed"),
        ("launch -n 2 --timeout 0 job.py", "positive number of seconds"),
        ("launch -n 2 --check some job.py", "all or none"),
        ("launch -n 2 --report absent/r.json job.py", "its folder does not exist"),
        ("launch -n 2 --report job.py job.py", "would overwrite a source file"),
        ("launch -n 2 --html job.py", "would overwrite a source file"),
        ("launch -n 2 --report a.json --trace ./a.json job.py", "that of --report"),
        ("sweep -n 2 --param x=1,2 --json job.py job.py", "would overwrite a source file"),
        ("launch -n 2 --report absent/ job.py", "it is a folder"),
        ("explain dedlock", "did you mean deadlock?"),
        ("", "required: COMMAND"),
    ],
)
def test_bad_usage_gets_one_line(words, message, tmp_path, monkeypatch, capsys):
    from hcclsim._cli.main import main

    write_job(tmp_path, "print('ran')")
    monkeypatch.chdir(tmp_path)
    assert run(lambda: main(words.split())) == [2]
    output, complaint = capsys.readouterr()
    assert (output, complaint.count("\n")) == ("", 1)
    assert message in complaint
    assert (tmp_path / "job.py").read_text() == "print('ran')\n"


@pytest.mark.parametrize("name", ["job", "linked", "ranks.json", "profile"])
def test_an_output_may_not_be_an_input_under_any_name(name, tmp_path, monkeypatch, capsys):
    from hcclsim._cli.main import main

    monkeypatch.chdir(tmp_path)
    os.link(write_job(tmp_path, "print('ran')", "job"), "linked")
    table = {"server_list": [{"server_id": "a", "device": [{"device_id": "0", "rank_id": "0"}]}]}
    (tmp_path / "ranks.json").write_text(json.dumps(table))
    (tmp_path / "profile").write_text('format = 1\nbase = "A3"\n')
    before = (tmp_path / name).read_text()
    words = ["launch", "--rank-table", "ranks.json", "--chip", "profile", "--trace", name, "job"]
    assert run(lambda: main(words)) == [2]
    assert "--trace needs a file of its own" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == before


@pytest.mark.parametrize("name", ["add.cxx", "add.cce", "add.inl", "CMakeLists.txt", "build.sh"])
def test_no_output_replaces_a_source_file(name, tmp_path):
    (tmp_path / name).write_text("source")
    with pytest.raises(ValueError, match="would overwrite a source file"):
        run(lambda: None, html=tmp_path / name)
    assert (tmp_path / name).read_text() == "source"


def test_outputs_may_share_a_device():
    assert run(lambda: 5, report=os.devnull, trace=os.devnull) == [5]


@pytest.mark.slow
@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1, 2)], ids=str)
@pytest.mark.parametrize("starter", [[*HCCLSIM, "launch", "-n", "2"], [sys.executable]], ids=len)
def test_a_job_runs_with_closed_standard_streams(starter, closed, tmp_path):
    source = """
        import os, sys, hcclsim
        def job():
            print("out"), print("err", file=sys.stderr)
            open("sum", "w").write(str(hcclsim.world().all_reduce(1)))
        job() if "RANK" in os.environ else hcclsim.run(job, 2)
        """
    result = subprocess.run(
        [*starter, write_job(tmp_path, source)],
        cwd=tmp_path,
        capture_output=True,
        timeout=GENEROUS_SECONDS,
        preexec_fn=lambda: [os.close(each) for each in closed],
    )
    assert (result.returncode, (tmp_path / "sum").read_text()) == (0, "2"), result.stderr


@pytest.mark.parametrize(("hard", "status"), [(64, 2), *slow((4096, 0))])
def test_a_low_descriptor_limit_is_raised_or_named(hard, status, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))

    source = "import hcclsim; hcclsim.world().all_to_all([[0] * 1000] * 24)"
    words = "launch", "-n", 24, "--transport", "zmq", write_job(tmp_path, source)
    result = command(*words, preexec_fn=limit)
    assert result.returncode == status
    assert [("ulimit -n" in line) for line in complaints(result).splitlines()] == [True] * (
        status == 2
    )


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
def test_a_job_saved_on_windows_runs(prefix, tmp_path):
    (tmp_path / "job.py").write_bytes(prefix + "if True:\r\n    print('é')\r\n".encode())
    assert command("launch", "-n", 1, tmp_path / "job.py").stdout == "[rank 0] é\n"


def test_a_syntax_error_is_reported_once(tmp_path):
    result = command("launch", "-n", 8, write_job(tmp_path, "def broken(:"))
    assert (result.returncode, result.stderr.count("SyntaxError")) == (1, 1)
    assert "Traceback" not in result.stderr


def test_the_report_holds_launches_and_is_written_when_the_job_fails(tmp_path):
    source = """
        import hcclsim
        from hcclsim import asc

        @asc.jit
        def idle(): ...

        idle[2]()
        hcclsim.world().barrier()
        assert hcclsim.world().rank == 0
        """
    job, path = write_job(tmp_path, source), tmp_path / "report.json"
    assert command("launch", "-n", 2, "--report", path, job).returncode == 1
    report = json.loads(path.read_text())
    assert report["format"] == 1
    assert report["launches"] == [
        {"kernel": "idle", "rank": rank, "time_us": 5.0, "tasks": [], "diagnostics": []}
        | dict.fromkeys(["compute_us", "hidden_us", "exposed_us"], 0)
        | {"uncalibrated": ["clock and launch"], "what_if": []}
        for rank in range(2)
    ]
    [found] = report["diagnostics"]
    assert (found["rule"], found["severity"], found["rank"]) == ("rank-failed", "error", 1)
    assert (found["sites"][0]["file"], found["sites"][0]["line"]) == (str(job), 9)


def test_run_passes_arguments_and_options():
    def job(base):
        return base + hcclsim.world().rank, hcclsim.chip().name, hcclsim.chip().aic_count

    assert hcclsim.run(job, 2, args=(10,), chip="a3", timeout=GENEROUS_SECONDS) == [
        (10, "A3", 24),
        (11, "A3", 24),
    ]


def test_run_refuses_a_misspelt_option():
    with pytest.raises(ValueError, match=r"did you mean strict\?"):
        hcclsim.run(print, 2, strickt=True)


def test_a_result_that_cannot_be_pickled_is_named():
    assert "cannot be sent back" in error(lambda: lambda: None).message


@pytest.mark.slow
def test_256_ranks():
    assert run(lambda: hcclsim.world().all_reduce([1] * 300).min(), 256) == [256] * 256


@pytest.mark.parametrize("words", [("launch", "-n", "2", "job.py"), ("explain", "misaligned")])
def test_a_full_disk_gets_one_line(tmp_path, words):
    (tmp_path / "job.py").write_text("print(1)")
    with open("/dev/full", "w") as full:
        result = execute(*HCCLSIM, *words, stdout=full, cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr == "hcclsim: cannot write: No space left on device; free some space\n"
