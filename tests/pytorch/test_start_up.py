"""The ways to start a PyTorch script, each in a fresh interpreter."""

import os
import subprocess
import sys

import pytest

from support import GENEROUS_SECONDS, HCCLSIM, command, write_job

pytestmark = pytest.mark.slow

SUMS = """
    import os
    from pathlib import Path

    import torch
    import torch.distributed as dist
    import torch_npu

    torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
    address = f"tcp://{os.environ['MASTER_ADDR']}:{os.environ['MASTER_PORT']}"
    size = int(os.environ["WORLD_SIZE"])
    dist.init_process_group("hccl", address, rank=int(os.environ["RANK"]), world_size=size)
    dist.all_reduce(x := torch.ones(1, device="npu"))
    dist.all_reduce(torch.ones(1), group=dist.new_group(backend="gloo"))
    dist.all_gather_object(draws := [None] * size, torch.rand(1).item())

    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    rows = [row for each in tables if each.exists() for row in each.read_text().splitlines()]
    tcp = {f"socket:[{row.split()[9]}]" for row in rows}
    own = {os.readlink(each) for each in Path("/proc/self/fd").iterdir() if each.is_symlink()}
    print(f"sum {x.item():g}, {len(set(draws))} random streams, {len(tcp & own)} TCP sockets")
    """
SPAWNS = """
    import os
    import sys

    import torch
    import torch.distributed as dist
    import torch.multiprocessing as mp
    import torch_npu

    torch.manual_seed(0)


    def work(rank, size, results, queue):
        assert "RANK" not in os.environ
        torch.npu.set_device(rank)
        dist.init_process_group("hccl", "tcp://127.0.0.1:1", rank=rank, world_size=size)
        weight = torch.ones(1, device="npu", requires_grad=True)
        (weight * rank).backward()
        if rank < size - ("hang" in sys.argv):
            dist.all_reduce(weight.grad)
        results[rank] = weight.grad.item()
        queue.put(torch.rand(1).item())


    if __name__ == "__main__":
        first_draw = torch.rand(1, requires_grad=True)
        first_draw.backward()
        for size in (torch.npu.device_count(), 2):
            results, queue = torch.zeros(size), mp.get_context("spawn").Queue()
            mp.spawn(work, (size, results, queue), size)
            assert {queue.get(timeout=60) for _ in range(size)} == {first_draw.item()}
            print(results.tolist())
    """


def python(*words, **how):
    how = {"capture_output": True, "text": True, "timeout": GENEROUS_SECONDS, **how}
    return subprocess.run([sys.executable, *map(str, words)], check=False, **how)


def test_launch_opens_no_port_and_says_what_takes_no_time(tmp_path):
    result = command("launch", "-n", 3, "--html", tmp_path / "a.html", write_job(tmp_path, SUMS))
    assert result.stdout.count("sum 3, 3 random streams, 0 TCP sockets") == 3, result.stderr
    assert "torch's own operators take no predicted time" in result.stderr
    page = (tmp_path / "a.html").read_text()
    assert "own operators take no predicted time" in page
    assert "job.py:12" in page
    assert "distributed_c10d" not in page


def test_torchrun_with_hcclsim_rank(tmp_path):
    result = python(
        *("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"),
        *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file"),
        f"--rdzv-endpoint={tmp_path}/rendezvous",
        *("--no-python", *HCCLSIM, "rank", write_job(tmp_path, SUMS)),
        env=os.environ | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"},
    )
    assert result.stdout.count("sum 2, 2 random streams, 0 TCP sockets") == 2, result.stderr


def test_spawn_runs_the_script_once_and_each_rank_as_a_new_process(tmp_path):
    result = command("launch", "--spawn", "-n", 3, write_job(tmp_path, SPAWNS))
    assert (result.returncode, result.stdout) == (0, "[3.0, 3.0, 3.0]\n[1.0, 1.0]\n"), result.stderr
    assert result.stderr.count("hcclsim: predicted") == 2


def test_a_deadlock_under_spawn_names_its_line_once(tmp_path):
    result = command("launch", "--spawn", "-n", 2, write_job(tmp_path, SPAWNS), "hang")
    assert (result.returncode, result.stderr.count("error[deadlock]")) == (1, 1)
    assert "dist.all_reduce(weight.grad)" in result.stderr
    assert "--spawn" in result.stderr
    assert "Traceback" not in result.stderr


def test_each_kind_of_script_is_told_the_other_way_to_start(tmp_path):
    spawns = write_job(tmp_path, SPAWNS)
    assert "with `hcclsim launch --spawn`" in command("launch", "-n", 2, spawns).stderr
    result = command("launch", "--spawn", write_job(tmp_path, "import torch", "plain.py"))
    assert (result.returncode, "leave out --spawn" in result.stderr) == (2, True)


def test_a_spawned_child_outside_a_job_is_no_world_of_one(tmp_path):
    source = """
        import torch.multiprocessing as mp
        import hcclsim

        def work(rank):
            print("size", hcclsim.world().size)

        if __name__ == "__main__":
            mp.spawn(work, nprocs=1)
        """
    result = python(write_job(tmp_path, source))
    assert (result.returncode, result.stdout) == (1, "")
    assert "started by torch.multiprocessing.spawn, and is no rank" in result.stderr


def test_a_ranks_children_can_import_the_stand_in_but_are_no_ranks(tmp_path):
    source = """
        import torch
        import torch_npu
        from torch.utils.data import DataLoader

        def child():
            torch.distributed.init_process_group("hccl")

        if __name__ == "__main__":
            loader = DataLoader([7], num_workers=1, multiprocessing_context="spawn")
            print("loaded", [each.item() for each in loader])
            (process := torch.multiprocessing.get_context("spawn").Process(target=child)).start()
            process.join()
        """
    result = command("launch", "-n", 1, write_job(tmp_path, source))
    assert result.stdout == "[rank 0] loaded [7]\n", result.stderr
    assert "started by rank 0, and is no rank" in result.stderr


def test_a_script_need_not_import_torch_npu_itself(tmp_path):
    job = write_job(tmp_path, 'import torch\nprint(torch.ones(1, device="npu").device)')
    assert command("launch", "-n", 1, job).stdout == "[rank 0] npu:0\n"


def test_the_stand_in_wins_over_an_installed_torch_npu_and_names_what_it_lacks(tmp_path):
    (tmp_path / "torch_npu").mkdir()
    (tmp_path / "torch_npu/__init__.py").write_text("raise OSError('libhccl.so is missing')")
    source = """
        import pytest
        import torch_npu
        from torch_npu import npu_fusion_attention

        assert not hasattr(torch_npu, "npu_rms_norm")
        with pytest.raises(AttributeError, match="has no npu_mm_all_reduce; did you mean npu_mm_"):
            torch_npu.npu_mm_all_reduce
        with pytest.raises(AttributeError, match="torch_npu has no npu_fusion_attention"):
            npu_fusion_attention()
        with pytest.raises(ImportError, match="stand-in for torch_npu has no optim"):
            from torch_npu.optim import NpuFusedAdamW
        with pytest.raises(ImportError, match="stand-in for torch_npu.contrib has no module"):
            from torch_npu.contrib import module
        """
    result = command("launch", "-n", 1, write_job(tmp_path, source))
    assert result.returncode == 0, result.stderr


def test_the_stand_in_is_only_for_files_that_use_the_marker(tmp_path):
    write_job(tmp_path, "import torch_npu", "test_a_plain.py")
    marked = """
        import pytest, torch, torch_npu

        def test_a_reference_runs_outside_any_job():
            torch.ones(1, requires_grad=True).backward()

        @pytest.mark.hcclsim(ranks=2)
        def test_sum():
            torch.distributed.init_process_group("hccl")
            (x := torch.ones(1, device="npu", requires_grad=True)).backward()
            torch.distributed.all_reduce(x.grad)
            assert x.grad.item() == 2
        """
    write_job(tmp_path, marked, "test_b_marked.py")
    result = python("-m", "pytest", "-q", "--continue-on-collection-errors", cwd=tmp_path)
    assert "2 passed, 1 error" in result.stdout
    assert "No module named 'torch_npu'" in result.stdout
