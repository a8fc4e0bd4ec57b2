"""`--debug RANK` with `breakpoint()`, at a terminal and through a pipe."""

import os
import signal
import sys
import time

import pytest

import hcclsim
from hcclsim._comm.transport import SILENCE_SECONDS
from support import command, run, write_job
from support.processes import execute
from support.terminal import Screen, launch

slow = pytest.mark.slow
HOST, CORE = "(Pdb rank 1) ", "(Pdb rank 1, AIV 2) "
ON_THE_HOST = """
    import hcclsim
    world = hcclsim.world()
    secret = 40 + world.rank
    for _ in range(2):
        breakpoint()
    world.barrier()
    print("done")
    """
IN_A_KERNEL = """
    import numpy as np
    import hcclsim
    from hcclsim import asc

    def helper(local):
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        return local

    @asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
    def kernel(x):
        block = asc.get_block_idx()
        x_gm = asc.GlobalTensor()
        x_gm.set_global_buffer(x + 8 * block, 8)
        local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 16)
        if block == 2:
            breakpoint()
        asc.data_copy(local, x_gm, 8)
        asc.sync_all()
        helper(local)
        last = block

    kernel[4](np.arange(32, dtype=np.float32))
    hcclsim.world().barrier()
    print("done")
    """


def debug(folder, source, *flags):
    return launch(folder, "-n", 2, "--debug", 1, *flags, write_job(folder, source))


def test_piped_commands_reach_the_rank_and_the_others_say_how_to_stop(tmp_path):
    job = write_job(tmp_path, ON_THE_HOST)
    result = command("launch", "-n", 2, "--debug", 1, job, input="p secret\nc\nc\n", cwd=tmp_path)
    assert result.returncode == 0
    assert f"\n{HOST}41\n{HOST}" in result.stdout
    assert "[rank 1]" not in result.stdout
    assert "[rank 0] done\n" in result.stdout
    advice = (
        "[rank 0] breakpoint() at job.py:5 is passed over; to stop there, launch with --debug 0"
    )
    assert result.stderr.count(advice) == 1


@slow
def test_without_the_option_rank_0_still_has_pdb(tmp_path):
    result = command("launch", "-n", 2, write_job(tmp_path, ON_THE_HOST), input="p secret\nc\nc\n")
    assert result.returncode == 0
    assert "[rank 0] (Pdb) 40\n" in result.stdout
    assert "has no terminal; for one, launch with --debug 0" in result.stderr
    assert "is passed over; to stop there, launch with --debug 1" in result.stderr


def test_breakpoints_that_are_turned_off_say_nothing(monkeypatch, capfd):
    monkeypatch.setenv("PYTHONBREAKPOINT", "0")
    assert run(lambda: breakpoint(), 2) == [None, None]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"debug": 2}, "a rank from 0 to 1, not 2"),
        ({"debug": -1}, "at least 0"),
        ({"debug": True}, "as in debug=0"),
        ({"gdb": True}, "needs the rank to debug"),
        ({"debug": 0}, "needs standard input"),
    ],
)
def test_bad_options_are_refused(options, complaint):
    own = os.dup(0)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    try:
        with pytest.raises(ValueError, match=complaint):
            hcclsim.run(print, 2, **options)
    finally:
        os.dup2(own, 0)
        os.close(own)


@slow
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("launch -n 2 --nnodes 2 --node-rank 0", "all ranks under one launcher"),
        ("sweep -n 2 --param a=1,2", "hcclsim sweep has no --debug"),
        ("rank", "hcclsim rank has no --debug"),
    ],
)
def test_commands_that_cannot_debug_say_so(words, complaint, tmp_path):
    result = command(*words.split(), "--debug", 0, write_job(tmp_path, "pass"), input="")
    assert result.returncode == 2
    assert complaint in result.stderr


@slow
def test_the_prompt_has_line_editing_and_ctrl_c(tmp_path):
    with debug(tmp_path, ON_THE_HOST) as screen:
        screen.expect(f"\n{HOST}")
        assert screen.ask("secret\x01p ", HOST) == "41"  # Ctrl-A goes to the start of the line.
        assert screen.ask("\x1b[A + 1", HOST) == "42"  # The up arrow brings it back.
        screen.type("p unfinished")
        screen.expect("unfinished")
        time.sleep(0.3)  # Python misses a signal that comes before it waits for the next key.
        screen.type("\x03")
        screen.expect("KeyboardInterrupt")
        screen.expect(HOST)
        assert screen.ask("p __import__('os').get_terminal_size().columns", HOST) == "400"
        screen.ask("c", HOST)
        screen.type("c\r")
        assert screen.finish() == 0
        assert "\ndone\n" in screen.text


@slow
def test_stepping_stays_on_the_core_and_in_the_users_code(tmp_path):
    with debug(tmp_path, IN_A_KERNEL) as screen:
        screen.expect(CORE)
        if sys.version_info >= (3, 13):  # It stops on the line of breakpoint() itself.
            screen.ask("next", CORE)
        assert screen.ask("p local", CORE).endswith("[? <16 times>]>")
        assert screen.ask("step", CORE).endswith("asc.sync_all()")
        assert screen.ask("p local", CORE).endswith("22.0, 23.0, ? <8 times>]>")
        assert screen.ask("step", CORE).endswith("helper(local)")  # The other cores have run.
        assert "def helper" in screen.ask("step", CORE)
        stack = screen.ask("where", CORE).splitlines()[::2]
        assert [each.rpartition("/")[2] for each in stack] == [
            "job.py(22)<module>()",
            "job.py(19)kernel()",
            "job.py(5)helper()",
        ]
        assert "--Return--" in screen.ask("return", CORE)
        assert screen.ask("next", CORE).endswith("last = block")
        assert "--Return--" in screen.ask("next", CORE)
        assert screen.ask("next", HOST).endswith("hcclsim.world().barrier()")
        screen.type("continue\r")
        assert screen.finish() == 0


@slow
def test_a_new_breakpoint_stops_cores_that_have_already_started(tmp_path):
    with debug(tmp_path, IN_A_KERNEL) as screen:
        screen.expect(CORE)
        screen.ask("break 20, block == 0", CORE)
        assert screen.ask("continue", "(Pdb rank 1, AIV 0) ").endswith("last = block")


@slow
def test_a_breakpoint_in_a_vector_function_stops_at_every_pass(tmp_path):
    source = """
        from hcclsim import asc, reg

        @reg.simd_vf
        def fill(out):
            mask = reg.asc_create_mask_b32(reg.PAT_ALL)
            for i in range(8):
                lanes = reg.vector_float()
                reg.asc_duplicate_scalar(lanes, 1.5, mask)
                reg.asc_storealign(out + 64 * i, lanes, mask)

        @asc.jit
        def kernel():
            out = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 512)
            for _ in range(4):
                fill(out)

        breakpoint()
        kernel[1]()
        """
    commands = "break 9\n" + "continue\np lanes\n" * 32 + "continue\n"
    result = command("launch", "-n", 1, "--debug", 0, write_job(tmp_path, source), input=commands)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("<vector_float: [1.5 <64 times>]>") == 32


@slow
@pytest.mark.parametrize("ending", ["quit\r", "\x04", "\x1c", "SIGTERM", "SIGKILL", "SIGHUP"])
def test_no_process_is_left_however_the_session_ends(ending, tmp_path):
    with debug(tmp_path, IN_A_KERNEL) as screen:
        screen.expect(CORE)
        assert len(screen.processes()) == 4  # The launcher, its janitor and the ranks.
        if ending.startswith("SIG"):
            screen.process.send_signal(signal.Signals[ending])
            assert screen.finish() != 0
        else:
            screen.type(ending)
            assert screen.finish() == 130
            assert screen.text.endswith("\nhcclsim: interrupted\n")
        assert "Traceback" not in screen.text


@slow
def test_ctrl_c_stops_a_running_kernel_and_twice_ends_a_wait(tmp_path):
    source = """
        import time
        import hcclsim
        from hcclsim import asc

        @asc.jit
        def spin():
            state = {"goes on": True}
            print("spinning")
            while state["goes on"]:
                asc.get_block_idx()

        if hcclsim.world().rank == 0:
            time.sleep(1000)
        spin[1]()
        print("waiting")
        hcclsim.world().barrier()
        """
    with debug(tmp_path, source) as screen:
        screen.expect("spinning")
        screen.type("\x03")
        prompt = "(Pdb rank 1, AIV 0) "
        assert "spin()" in screen.expect(prompt)
        screen.ask("state.update({'goes on': False})", prompt)
        screen.ask("continue", "waiting\n")
        time.sleep(0.5)  # Nothing shows that the rank has entered the barrier.
        screen.type("\x03")
        screen.expect("Ctrl-C again ends the job")
        screen.type("\x03")
        assert screen.finish() == 130


@slow
def test_nothing_cuts_into_a_long_stop_or_ends_it(tmp_path):
    """Meanwhile rank 0 prints, rank 2 fails, and the timeout and the progress line are due."""
    source = """
        import os, time
        import hcclsim
        rank = hcclsim.world().rank
        if rank == 1:
            from hcclsim._rankworker.connection import Connection
            process, places, tell = os.getpid(), [], Connection.tell
            def spy(self, kind, **fields):
                places.append(fields.get("place"))
                tell(self, kind, **fields)
            Connection.tell = spy
            breakpoint()
            print("resumed")
        while not os.path.exists("stopped"):
            time.sleep(0.01)
        print("chatter")
        assert rank != 2
        hcclsim.world().barrier()
        """
    job = write_job(tmp_path, source)
    with launch(tmp_path, "-n", 3, "--debug", 1, "--timeout", 1, job) as screen:
        screen.expect(HOST)
        process = int(screen.ask("p process", HOST))
        (tmp_path / "stopped").touch()
        os.kill(process, signal.SIGSTOP)
        time.sleep(SILENCE_SECONDS + 1)
        os.kill(process, signal.SIGCONT)
        screen.type("p rank\r")
        assert screen.expect(HOST) == f"p rank\n1\n{HOST}"
        assert screen.ask("p 'asleep' in places", HOST) == "False"
        screen.type("continue\r")
        assert screen.finish() == 1
        for line in ("resumed", "[rank 0] chatter", "[rank 2] chatter"):
            assert f"\n{line}\n" in screen.text
        assert screen.text.count("error[") == screen.text.count("rank 2 raised AssertionError") == 1


@slow
def test_run_gives_a_rank_the_terminal(tmp_path):
    source = """
        import hcclsim

        def job():
            answer = [hcclsim.world().rank]
            breakpoint()
            return answer

        print(hcclsim.run(job, 2, debug=1))
        """
    with Screen([sys.executable, write_job(tmp_path, source)], tmp_path) as screen:
        screen.expect(HOST)
        screen.ask("answer.append(7)", HOST)
        screen.ask("continue", "[[0], [1, 7]]")
        assert screen.finish() == 0


MARKED = """
    import pytest

    @pytest.mark.hcclsim(ranks=2, debug=1)
    def test_it(world):
        breakpoint()
        world.barrier()
    """
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:hcclsim", "-p", "hcclsim._pytest_plugin"]


@slow
def test_the_marker_takes_the_terminal_from_pytest(tmp_path):
    with Screen([*PYTEST, write_job(tmp_path, MARKED, "test_it.py")], tmp_path) as screen:
        screen.expect(HOST)
        assert screen.ask("p world.rank", HOST) == "1"
        screen.ask("continue", "1 passed")
        assert screen.finish() == 0


@slow
def test_the_marker_refuses_to_debug_under_xdist(tmp_path):
    words = [*PYTEST, "-n", "1", write_job(tmp_path, MARKED, "test_it.py")]
    result = execute(*words, cwd=tmp_path, input="")
    assert "has no terminal for debug=; run with -n 0" in result.stdout


@slow
@pytest.mark.torch
def test_a_spawned_rank_gets_the_terminal(tmp_path):
    source = """
        import torch.multiprocessing

        def main(index):
            breakpoint()
            print("left")

        if __name__ == "__main__":
            torch.multiprocessing.spawn(main, nprocs=2)
        """
    with launch(tmp_path, "--spawn", "--debug", 1, write_job(tmp_path, source)) as screen:
        screen.expect(HOST)
        assert screen.ask("p index", HOST) == "1"
        screen.ask("continue", "left\n")
        assert screen.finish() == 0
