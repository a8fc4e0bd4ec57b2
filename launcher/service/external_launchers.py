"""Reads a process's rank from the environment that torchrun, mpiexec or srun gives it."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from hcclsim._comm.transport import Transport
from hcclsim._data.usage import UsageError
from hcclsim._launcher.forking import fork
from hcclsim._launcher.service.server import serve
from hcclsim._launcher.sockets import socket_parent


class _Launcher(NamedTuple):
    """The names of the variables that one launcher sets."""

    name: str
    rank: str
    size: str
    local_rank: str
    local_size: str
    identity: tuple[str, ...]  # variables that are alike on all ranks of one job


# Innermost first: Slurm may have started mpiexec, and either may have started torchrun.
_LAUNCHERS = (
    _Launcher(
        "torchrun",
        "RANK",
        "WORLD_SIZE",
        "LOCAL_RANK",
        "LOCAL_WORLD_SIZE",
        ("TORCHELASTIC_RUN_ID", "MASTER_PORT"),
    ),
    _Launcher(
        "openmpi",
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "OMPI_COMM_WORLD_LOCAL_SIZE",
        ("PMIX_NAMESPACE",),
    ),
    _Launcher(
        "mpich",
        "PMI_RANK",
        "PMI_SIZE",
        "MPI_LOCALRANKID",
        "MPI_LOCALNRANKS",
        ("SLURM_JOB_ID", "SLURM_STEP_ID"),
    ),
    _Launcher(
        "slurm",
        "SLURM_PROCID",
        "SLURM_NTASKS",
        "SLURM_LOCALID",
        "SLURM_STEP_TASKS_PER_NODE",
        ("SLURM_JOB_ID", "SLURM_STEP_ID"),
    ),
)


class RankInfo(NamedTuple):
    rank: int
    size: int
    local: tuple[int, int] | None  # rank and size on this host, if known
    job: str  # a default --job-id

    @property
    def is_on_one_host(self) -> bool:
        return self.local is None or self.local[1] == self.size


def rank_from_environment() -> RankInfo:
    env = os.environ
    launcher = next((each for each in _LAUNCHERS if each.rank in env and each.size in env), None)
    if launcher is None:
        raise UsageError(
            "nothing says which rank this is; start it with `torchrun --no-python`, `mpiexec` or "
            "`srun`, or use `hcclsim launch`"
        )
    variables = launcher.rank, launcher.size, launcher.local_rank, launcher.local_size
    rank, size, local_rank, local_size = (env.get(name, "").strip() for name in variables)
    if not (rank.isdecimal() and size.isdecimal() and int(rank) < int(size)):
        raise UsageError(f"{launcher.rank}={rank!r} is no rank of {launcher.size}={size!r}")
    local = None
    if local_rank.isdecimal() and local_size.isdecimal():
        local = int(local_rank), int(local_size)
    elif env.get("SLURM_STEP_NUM_NODES", "1") != "1":
        local = 0, 1  # The job spans hosts, but Slurm gives no plain count for this one.
    job = "-".join([launcher.name, *(env[name] for name in launcher.identity if name in env)])
    return RankInfo(int(rank), int(size), local, job)


@contextlib.contextmanager
def private_service(info: RankInfo) -> Iterator[str]:
    """The address of a coordinator for ranks on one host, which rank 0 starts. It needs no TCP."""
    # A job's name has a dash if its launcher gave it an identity. Otherwise the parent is shared.
    has_identity = "-" in info.job
    key = hashlib.sha256(f"{info.job}/{0 if has_identity else os.getppid()}".encode()).hexdigest()
    name = f"hcclsim-{os.getuid()}-{key[:16]}"
    folder = os.path.join(socket_parent(f"{name}/service"), name)
    url = f"ipc://{folder}/service"
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    # The name can be guessed, so make sure that the folder is ours alone.
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise UsageError(f"{folder} is not a private folder of this user; remove it")
    if info.rank:
        yield url
        return
    watched, alive = os.pipe()
    pid = fork(lambda: _serve_while_open(watched, alive, folder, url))
    os.close(watched)
    try:
        yield url
    finally:
        os.close(alive)
        os.waitpid(pid, 0)


def _serve_while_open(watched: int, alive: int, folder: str, url: str) -> None:
    import select
    import shutil

    os.close(alive)
    transport = Transport()
    try:
        transport.watch(watched)
        socket = transport.bind("server", url)
        serve(
            transport,
            socket,
            lambda line: None,
            lambda: bool(select.select([watched], [], [], 0)[0]),
        )
    finally:
        transport.close(linger_seconds=1)
        shutil.rmtree(folder, ignore_errors=True)
