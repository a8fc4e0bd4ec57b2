"""Work that is measured from outside its processes. Every socket stays on loopback."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
MAIN_JOB = HERE.parent / "examples/matmul_all_reduce_add.py"
RANKS = 8
# The peers' variables keep their sockets on loopback. hcclsim reads none of them.
ENVIRONMENT = {
    **os.environ,
    "GLOO_SOCKET_IFNAME": "lo",
    "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
    "UCX_TLS": "self,sm",
    "FI_PROVIDER": "tcp",
    "FI_TCP_IFACE": "lo",
}
WARM_UPS = 3


def launcher(library, ranks, folder=None, flags=()):
    if library == "mpich":  # this one of its launchers opens no network port
        mpiexec = Path(sys.executable).with_name("mpiexec.gforker")
        one_thread = "env", "OMP_NUM_THREADS=1"  # as torchrun and hcclsim arrange by themselves
        return [*one_thread, mpiexec, "-n", ranks, sys.executable]
    if library == "gloo":
        return [
            *(sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"),
            *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"),
            f"--rdzv-endpoint={folder}/rendezvous",
        ]
    return [sys.executable, "-m", "hcclsim", "launch", "-n", ranks, *flags]


def output_of(words):
    how = {"env": ENVIRONMENT, "check": True, "capture_output": True, "text": True}
    return subprocess.run(list(map(str, words)), **how).stdout


def seconds_of(words):
    start = time.perf_counter()
    output_of(words)
    return time.perf_counter() - start


def _all_reduce_job(library, dtype, nbytes, calls, ranks, flags=()):
    """Its wall time, and each call's time on its slowest rank."""
    with tempfile.TemporaryDirectory() as folder:
        job = HERE / "all_reduce_rank.py", library, dtype, nbytes, calls, folder
        start = time.time()
        wall = seconds_of([*launcher(library, ranks, folder, flags), *job])
        reports = [json.loads(path.read_text()) for path in Path(folder).glob("*.json")]
    if library == "mpich":  # its launcher can take two more seconds to notice the end
        wall = max(report["ended"] for report in reports) - start
    return wall, list(map(max, zip(*(report["samples"] for report in reports), strict=True)))


def launch_to_exit(library, ranks=RANKS):
    return _all_reduce_job(library, "float32", 1024, 1, ranks)[0]


def all_reduce(library, nbytes, dtype="float32", flags=()):
    _, times = _all_reduce_job(library, dtype, nbytes, WARM_UPS + 15, RANKS, flags)
    return statistics.median(times[WARM_UPS:])


def ddp_job(library):
    with tempfile.TemporaryDirectory() as folder:
        backend = "gloo" if library == "gloo" else "hccl"
        return seconds_of([*launcher(library, 4, folder), HERE / "ddp_rank.py", backend, folder])


def main_job(*flags, ranks=RANKS):
    return seconds_of([*launcher("host", ranks, flags=flags), MAIN_JOB])


def idle_rank_mib():
    """PSS, which shares each page among the processes that map it."""
    source = (
        "import hcclsim; world = hcclsim.world(); world.all_reduce(1.0)\n"
        "print(open('/proc/self/smaps_rollup').read()); world.barrier()"
    )
    with tempfile.TemporaryDirectory() as folder:
        (job := Path(folder, "idle.py")).write_text(source)
        printed = output_of([*launcher("host", RANKS), job])
    return max(map(int, re.findall(r"\] Pss: +(\d+)", printed))) / 1024


def marked_test():
    """One trivial 4-rank test, with its set-up and teardown, as pytest itself times it."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "junit.xml")
        words = "-m", "pytest", HERE / "trivial_tests.py", f"--junit-xml={report}"
        seconds_of([sys.executable, *words])
        cases = ElementTree.parse(report).iter("testcase")
        return statistics.median(float(case.get("time")) for case in cases)


def moe_job(python=sys.executable):
    """One round of the C++ MoE example at a production size, by the hcclsim that `python` has."""
    job = HERE.parent / "examples/cpp/moe_job.py"
    # With -I, Python finds only its own installed package, whatever the folder and PYTHONPATH.
    isolated = ["-I"] * (python != sys.executable)
    launch = [python, *isolated, "-m", "hcclsim", "launch", "-n", RANKS, "--chip", "A3", job]
    shape = "--tokens 16 --hidden 7168 --top-k 8 --local-experts 4 --cores 48 --rounds 1"
    return seconds_of([*launch, *shape.split()])
