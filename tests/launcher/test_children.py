"""A process that a rank starts is no rank, and torch stays out of jobs that do not use it."""

import multiprocessing
import sys

import hcclsim
from support import GENEROUS_SECONDS, command, run, write_job
from support.processes import execute


def what_a_child_sees():
    try:
        return hcclsim.chip().name, hcclsim.world().size
    except ValueError as error:
        return hcclsim.chip().name, str(error).partition(";")[0]


def test_a_forked_child_knows_the_chip_but_is_no_rank():
    def job():
        forking = multiprocessing.get_context("fork")
        mine, theirs = forking.Pipe()
        forking.Process(target=lambda: theirs.send(what_a_child_sees())).start()
        assert mine.poll(GENEROUS_SECONDS)
        return mine.recv(), hcclsim.world().all_reduce(1).item()

    told = "this process was started by rank 1, and is no rank"
    assert run(job, 2, chip="A2")[1] == (("A2", told), 2)


def test_a_new_interpreter_is_no_rank():
    def job():
        return execute(sys.executable, "-c", "import hcclsim; hcclsim.world()").stderr

    assert "started by rank 0, and is no rank" in run(job)[0]


def test_torch_is_not_imported_for_a_job_that_only_might_use_it(tmp_path):
    source = """
        import sys
        if "--reference" in sys.argv:
            import torch
        print("torch" in sys.modules)
        """
    assert command("launch", "-n", 1, write_job(tmp_path, source)).stdout == "[rank 0] False\n"


def test_a_job_without_torch_is_told_to_install_it(tmp_path):
    job = write_job(tmp_path, 'import sys\nsys.modules["torch"] = None\nimport torch_npu')
    assert "this job needs torch; install it" in command("launch", "-n", 1, job).stderr
