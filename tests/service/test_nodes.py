"""Jobs on several nodes, through a real service on loopback."""

import json
import os
import socket
import stat

import pytest

from support import ROOT, command, write_job
from support.processes import read_line
from support.service import Cluster, finish

pytestmark = pytest.mark.slow

BITS = """
    import hashlib, numpy as np, hcclsim
    world = hcclsim.world()
    x = np.random.default_rng(world.rank).normal(size=(5, 300_001)).astype(np.float32)
    pair = hcclsim.new_group([0, 1])  # on one node, so through shared memory
    world.send(x, (world.rank + 3) % 5)
    results = [world.all_reduce(x), world.all_to_all(x), world.recv((world.rank - 3) % 5)]
    results += [pair.all_reduce(x)] if pair else []
    print(hashlib.sha256(b"".join(each.tobytes() for each in results)).hexdigest())
    """
HELD = """
    import hcclsim
    world = hcclsim.world()
    world.barrier()
    if world.rank == 0:
        print("holding")
        open("gate").read()
    world.barrier()
    """


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster.serve()


def both(cluster, *words, **how):
    return [finish(node) for node in [cluster.node(number, *words, **how) for number in (1, 0)]]


def test_results_are_bit_identical_to_one_host(cluster, tmp_path):
    job = write_job(tmp_path, BITS)
    nodes = both(cluster, job, ranks=5)
    assert [node.returncode for node in nodes] == [0, 0]
    lines = sorted(line for node in nodes for line in node.stdout.splitlines())
    assert lines == sorted(command("launch", "-n", 5, job).stdout.splitlines())
    assert len(lines) == 5


def test_a_window_kernel_repeats_across_hosts_under_each_seed(cluster, tmp_path):
    words = "--chip", "A3", "--seeds", 3, ROOT / "examples/window_barrier.py"
    nodes = both(cluster, *words)
    assert [node.returncode for node in nodes] == [0, 0]
    on_one_host = command("launch", "-n", 4, *words).stdout
    assert on_one_host.count("every rank has every token after") == 3
    assert "".join(node.stdout for node in nodes) == on_one_host


def test_a_fused_kernel_with_one_merged_report(cluster, tmp_path):
    job = ROOT / "examples/matmul_all_reduce_add.py"
    nodes = cluster.node(0, "--report", "r.json", job), cluster.node(1, job)
    assert "correct on 4 ranks" in finish(nodes[0]).stdout
    assert finish(nodes[1]).returncode == 0
    launches = json.loads((tmp_path / "r.json").read_text())["launches"]
    assert [launch["rank"] for launch in launches] == [0, 1, 2, 3]


def test_every_node_gets_the_same_verdict_as_one_host(cluster, tmp_path):
    job = write_job(tmp_path, "import hcclsim; w = hcclsim.world(); w.rank == 3 or w.barrier()")
    alone = command("launch", "-n", 4, job, cwd=tmp_path).stderr
    assert "for rank 3, which already ended" in alone
    for node in both(cluster, job):
        assert (node.returncode, node.stderr[-len(alone) :]) == (1, alone)


def test_nodes_may_start_before_the_coordinator_and_its_secret(tmp_path):
    with socket.socket() as reserved, Cluster(tmp_path) as cluster:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))  # held but not listening, so no other test can take it
        cluster.address = f"localhost:{reserved.getsockname()[1]}"
        job = write_job(tmp_path, "import hcclsim; print(hcclsim.world().all_reduce(1))")
        nodes = [cluster.node(number, job) for number in (1, 0)]
        assert "secret file" in read_line(nodes[0].stderr)
        cluster.serve(cluster.address)
        assert [finish(node).stdout.split()[-1] for node in nodes] == ["4", "4"]
    assert stat.S_IMODE((tmp_path / "secret").stat().st_mode) == 0o600


def test_status_and_a_failure_that_leaves_another_job_alone(cluster, tmp_path):
    os.mkfifo(tmp_path / "gate")
    held = [cluster.node(number, write_job(tmp_path, HELD), job="held") for number in (0, 1)]
    assert read_line(held[0].stdout) == "[rank 0] holding\n"
    failed = both(cluster, write_job(tmp_path, "1 / 0", "bad.py"), job="bad")
    assert ["ZeroDivisionError" in node.stderr for node in failed] == [True, True]

    def doings():
        [job] = json.loads(cluster.status("--json").stdout)["jobs"]
        assert (job["job"], job["state"], job["size"]) == ("held", "running", 4)
        return [rank["doing"] for node in job["nodes"] for rank in node["ranks"]]

    # On a busy host, a blocked rank may answer too late for one status.
    seen = next(each for _ in range(20) if (each := doings()).count("running") == 1)
    assert seen[0] == "running"
    assert all("waits in barrier" in each and each.endswith("job.py:7") for each in seen[1:])
    assert "job 'held': running; 4 ranks on 2 nodes" in cluster.status().stdout
    (tmp_path / "gate").write_text("")
    assert [finish(node).returncode for node in held] == [0, 0]


def test_nodes_that_do_not_fit_are_refused_by_name(cluster, tmp_path):
    job = write_job(tmp_path, "")
    first = cluster.node(0, job)
    cluster.await_log("node 0")
    misfits = {
        "--node-rank is taken by node 0": cluster.node(0, job),
        "it has -n 6, but node 0": cluster.node(1, job, ranks=6),
        "it has --chip A3, but node 0": cluster.node(1, "--chip", "A3", job),
        "it has --seed 5, but node 0": cluster.node(1, "--seed", 5, job),
        "it has --check none, but node 0": cluster.node(1, "--check", "none", job),
        "it has --allow pipe-race:add.cpp, but node 0": cluster.node(
            1, "--allow", "pipe-race:/src/add.cpp", job
        ),
        "it has --strict on, but node 0": cluster.node(1, "--strict", job),
        "it has --addr-reg-order outermost-first, but node 0": cluster.node(
            1, "--addr-reg-order", "outermost-first", job
        ),
    }
    for reason, node in misfits.items():
        result = finish(node)
        assert (result.returncode, reason in result.stderr) == (2, True), result.stderr
    assert [finish(node).returncode for node in (cluster.node(1, job), first)] == [0, 0]


def test_the_service_outlives_the_reader_of_its_log(cluster, tmp_path):
    cluster.service.stdout.close()
    nodes = both(cluster, write_job(tmp_path, "import hcclsim; hcclsim.world().barrier()"))
    assert [node.returncode for node in nodes] == [0, 0]
    assert cluster.service.poll() is None


def test_a_node_that_never_comes_is_named(cluster, tmp_path):
    result = finish(cluster.node(1, write_job(tmp_path, ""), nodes=3, HCCL_CONNECT_TIMEOUT="2"))
    assert (result.returncode, "node 0, 2 did not join within 2 s" in result.stderr) == (1, True)


def test_a_wrong_secret_is_told_so_and_no_secret_is_shown(cluster, tmp_path):
    wrong, right = "w" * 32, (tmp_path / "secret").read_text().strip()
    results = [
        cluster.status(HCCLSIM_SECRET=wrong),
        finish(cluster.node(0, write_job(tmp_path, ""), HCCLSIM_SECRET=wrong)),
    ]
    for result in results:
        assert (result.returncode, "its secret differs" in result.stderr) == (2, True)
        assert wrong not in result.stderr
        assert right not in result.stderr
    (tmp_path / "copy").write_bytes(b"\xef\xbb\xbf" + right.encode() + b"\r\n")
    assert cluster.status(HCCLSIM_SECRET_FILE="copy").returncode == 0


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"HCCLSIM_SECRET_FILE": ""}, "TCP needs a shared secret"),
        ({"HCCLSIM_SECRET": "short"}, "needs 32 characters"),
        ({"HCCL_IF_IP": "0.0.0.0"}, "no address of this host"),
        ({"HCCL_SOCKET_IFNAME": "=absent0"}, "no such interface"),
        ({"HCCL_CONNECT_TIMEOUT": "soon"}, "positive number of seconds"),
    ],
)
def test_bad_settings_get_one_line(environment, message, tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.address, settings = "127.0.0.1:1", {"HCCLSIM_SECRET": "s" * 32} | environment
        settings["HCCLSIM_SECRET"] *= "HCCLSIM_SECRET_FILE" not in environment
        result = finish(cluster.node(0, write_job(tmp_path, ""), **settings))
    assert (result.returncode, result.stderr.count("\n"), message in result.stderr) == (2, 1, True)


@pytest.mark.parametrize(
    ("environment", "address"),
    [
        ({}, "0100007F"),
        ({"HCCL_IF_IP": "127.0.0.2"}, "0200007F"),
        ({"HCCL_SOCKET_IFNAME": "=lo"}, "0100007F"),
    ],
)
def test_ranks_listen_on_one_address(environment, address, cluster, tmp_path):
    source = """
        import os
        links = [f"/proc/self/fd/{fd}" for fd in os.listdir("/proc/self/fd")]
        mine = {os.readlink(link) for link in links if os.path.exists(link)}
        rows = [line.split() for line in open("/proc/net/tcp")]
        print([row[1][:8] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in mine])
        """
    node = cluster.node(0, write_job(tmp_path, source), nodes=1, ranks=1, **environment)
    assert finish(node).stdout == f"[rank 0] ['{address}']\n"
