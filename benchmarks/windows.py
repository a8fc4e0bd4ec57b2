"""Window kernels, measured from inside their ranks."""

import contextlib
import runpy
import time
from pathlib import Path

import hcclsim

MOE = runpy.run_path(str(Path(__file__).parents[1] / "examples/cpp/moe_job.py"))
SHAPE = {"tokens": 16, "hidden": 1024, "top_k": 4, "local_experts": 4, "cores": 8, "rounds": 3}


def _moe_rank():
    with contextlib.redirect_stdout(None):
        MOE["main"](**SHAPE | {"rounds": 1})  # It compiles the kernels.
        hcclsim.world().barrier()
        wall, cpu = time.perf_counter(), time.process_time()
        MOE["main"](**SHAPE)
    return time.perf_counter() - wall, time.process_time() - cpu


class MoeRun:
    """One run gives both sides of a row."""

    def wall_time(self):
        walls, self._cpu = zip(*hcclsim.run(_moe_rank, 4, chip="A3"), strict=True)
        return max(walls)

    def cpu_time(self):
        return sum(self._cpu)
