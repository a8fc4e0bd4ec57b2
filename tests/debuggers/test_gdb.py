"""`--debug RANK --gdb`, with the real gdb."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from support import ROOT, command, write_job
from support.cpp import needs_compiler, write
from support.terminal import launch

pytestmark = [pytest.mark.slow, needs_compiler]
needs_gdb = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
FIRST, CORE = "(gdb rank 1, AIV 0) ", "(gdb rank 1, AIV 2) "
JOB = f"""
    import numpy as np
    import hcclsim

    kernel = hcclsim.load_kernel({str(Path(__file__).with_name("kernel.cpp"))!r}, "kernel")
    y = np.zeros(256, np.float32)
    kernel[4]((np.arange(64) / 10).astype(np.float16), y)
    print("launched", y.sum())
    hcclsim.world().barrier()
    """
GDB = "-n", 2, "--debug", 1, "--gdb"


def values(answer):
    return answer.partition(": [")[2].removesuffix("]>").split(", ")


@needs_gdb
def test_a_session_shows_values_and_changes_nothing(tmp_path):
    job = write_job(tmp_path, JOB)
    with launch(tmp_path, *GDB, "--timeout", 0.1, "--report", "debugged.json", job) as screen:
        assert "int block = GetBlockIdx();" in screen.expect(FIRST)

        def ask(text):
            return screen.ask(text, CORE)

        assert "needs the name of a core" in screen.ask("p $on(2)", FIRST)
        screen.ask('break kernel.cpp:22 if $on("AIV 2")', FIRST)
        assert ask("continue").endswith("DataCopy(xLocal, xGm, 16);")
        head = "<LocalTensor of 32 float16 in VECIN, at byte 0 of UB"
        assert ask("print xLocal").endswith(f"{head}: [? <32 times>]>")
        assert "element 3 is uninitialised" in ask("print xLocal.GetValue(3)")
        assert ask("step") == "23\t    SyncAll();"
        assert ask("step") == "24\t    PipeBarrier<PIPE_ALL>();"  # The other cores have run.
        assert ask("print block").endswith("= 2")

        x = [str(each) for each in (np.arange(64) / 10).astype(np.float16)[32:]]
        assert values(ask("print xLocal")) == [*x[:16], "? <16 times>"]
        assert values(ask("print xLocal[10]")) == [*x[10:16], "? <16 times>"]
        assert "<GlobalTensor of 16 float16 at byte 64 of argument 'x'" in ask("print xGm")
        assert values(ask("print xGm[2]")) == x[2:18]
        assert "out of bounds" in ask("print xGm[1000]")

        ask("tbreak 10")
        assert "twice (p=<pointer of float32 at byte 1024 of UB: [1.5 <512 times>" in ask(
            "continue"
        )
        assert ask("print r").endswith("<vector_float: [3.0 <64 times>]>")
        frames = [line for line in ask("backtrace").splitlines() if line.startswith("#")]
        assert len(frames) == 2

        # These scalar stores are in the data cache, or not yet known to the simulator at all.
        ask("advance 32")
        ask("until 34")
        brain = np.array(values(ask("print brain"))[:12], float).astype(ml_dtypes.bfloat16)
        assert (brain == (np.arange(12) * 0.1).astype(ml_dtypes.bfloat16)).all()
        assert values(ask("print brain"))[12:] == ["?"] * 4
        ask("next")
        assert ask("print first").endswith(f"= {x[1]}")
        assert ask("print out[19]").endswith("= 19.5")
        assert values(ask("print out + 31"))[:2] == ["0.0", "-1.0"]
        assert "queue = <TQue>" in ask("info locals")
        ask("next")
        assert "AIV 2 has left the kernel" in ask("next")
        screen.type("continue\r")
        assert screen.finish() == 0
        assert "\nlaunched 796.0\n" in screen.text
    assert command("launch", "-n", 2, "--report", "plain.json", job, cwd=tmp_path).returncode == 0
    debugged, plain = (
        json.loads((tmp_path / f"{x}.json").read_text()) for x in ("debugged", "plain")
    )
    assert debugged == plain


@needs_gdb
def test_killing_the_launcher_ends_gdb_too(tmp_path):
    with launch(tmp_path, *GDB, write_job(tmp_path, JOB)) as screen:
        screen.expect(FIRST)
        assert len(screen.processes()) == 5
        screen.process.kill()
        assert screen.finish() == -signal.SIGKILL


@needs_gdb
def test_the_pages_session_is_real_with_piped_commands(tmp_path, each_compiler):
    shown = (ROOT / "docs/debuggers.md").read_text().split("```gdb\n")[1].split("```")[0]
    commands = re.findall(r"^\(gdb.*?\) (.*\n)", shown, re.MULTILINE)
    typed = "".join([*commands, "continue\n"])
    result = command("launch", *GDB, write_job(tmp_path, JOB), input=typed)
    assert result.returncode == 0, result.stderr
    answers = [line for line in shown.splitlines() if not line.startswith("(gdb")]
    assert len(answers) == 3
    assert [each for each in answers if f"{each}\n" not in result.stdout] == []


@needs_gdb
def test_ctrl_c_finds_the_line_of_an_endless_loop_and_quit_ends_it(tmp_path):
    source = """
        extern "C" __global__ __aicore__ void kernel() {
            Hccl hccl;
            hccl.Init(GetHcclContext<0>());
            auto own = gm((int*)hccl.GetWindowsInAddr(hccl.GetRankId()));
            auto peers = gm((int*)hccl.GetWindowsInAddr(1 - hccl.GetRankId()));
            own.SetValue(1, 7);
            printf("looping\\n");
            while (hccl.GetRankId() == 1) drain();
        }
        """
    write(tmp_path, source)
    job = write_job(tmp_path, "import hcclsim; hcclsim.load_kernel('kernel.cpp', 'kernel')[1]()")
    with launch(tmp_path, *GDB, "--chip", "A2", job) as screen:
        screen.expect(FIRST)
        screen.type("half a line\x03")
        screen.expect("Quit")
        screen.expect(FIRST)
        assert "SIGINT" not in screen.ask("continue", "AIV 0: looping\n")
        time.sleep(0.3)  # Nothing shows that the core has left printf.
        screen.type("\x03")
        assert "drain()" in screen.expect(FIRST)
        screen.ask("frame function kernel", FIRST)
        assert values(screen.ask("print own", FIRST))[:2] == ["0", "7"]
        assert screen.ask("print peers", FIRST).endswith("its values are on that rank>")
        screen.type("quit\r")
        assert screen.finish() == 130
        assert screen.text.endswith("hcclsim: interrupted\n")


@needs_gdb
def test_a_failure_to_attach_is_explained(tmp_path):
    """This gdb is given a process that cannot exist."""
    script = f"""
        #!/bin/sh
        [ -z "$HCCLSIM_GDB" ] || sed -i 's/"pid": [0-9]*/"pid": 99999999/' "$HCCLSIM_GDB"
        exec {shutil.which("gdb")} "$@"
        """
    write_job(tmp_path, script, "gdb").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = command("launch", *GDB, write_job(tmp_path, "pass"), input="", env=env)
    assert result.returncode == 2
    assert "gdb cannot attach to rank 1 (ptrace: No such process.)" in result.stderr


def test_a_missing_or_unfit_gdb_is_refused(tmp_path):
    words = "launch", *GDB, write_job(tmp_path, "pass")
    how = {"input": "", "env": os.environ | {"PATH": str(tmp_path)}}
    assert "needs gdb on the PATH" in command(*words, **how).stderr
    write_job(tmp_path, "#!/bin/sh\necho 10.1-90.fc33 True", "gdb").chmod(0o755)
    assert "needs gdb 12 or later with Python" in command(*words, **how).stderr
