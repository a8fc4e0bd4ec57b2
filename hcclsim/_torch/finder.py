"""Lets a job import torch_npu. Nothing here imports torch until the job does."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from hcclsim._data.usage import UsageError

# A child that starts a new interpreter finds this file. DataLoader's workers need it, since they
# import the script again, and any other child is then told that it is no rank.
_FOR_CHILDREN = "from hcclsim._torch import finder\n\nfinder.offer()\nfinder.load()\n"


class _Finder:
    """It comes first on `sys.meta_path`, so that it wins over an installed torch_npu."""

    def __init__(self) -> None:
        self.is_loaded = False
        self.job_folder: str | None = None  # Only a rank has one.

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "torch_npu":
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """The import returns whatever this leaves in `sys.modules`."""
        load()
        if module.__name__ != "torch_npu":
            from hcclsim._torch import stand_in

            sys.modules[module.__name__] = stand_in.submodule(module.__name__)


_FINDER = _Finder()


def disable_autoload() -> None:
    """Otherwise `import torch` would load an installed torch_npu, which fails without a device."""
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"


def offer() -> None:
    disable_autoload()
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def withdraw() -> None:
    if _FINDER in sys.meta_path and not _FINDER.is_loaded:
        sys.meta_path.remove(_FINDER)


def enter_rank(job_folder: str) -> None:
    offer()
    _FINDER.job_folder = job_folder
    if _FINDER.is_loaded:  # pytest, or a script that spawns, has imported it before the fork.
        _prepare_rank(job_folder)


def load() -> None:
    if _FINDER.is_loaded:
        return
    try:
        import torch  # noqa: F401
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise MissingTorch("this job needs torch; install it with `pip install torch`") from None
    from hcclsim._torch import stand_in

    stand_in.load()
    _FINDER.is_loaded = True
    if _FINDER.job_folder:
        _prepare_rank(_FINDER.job_folder)


class MissingTorch(UsageError, ModuleNotFoundError):
    """Scripts that can do without an NPU catch it as an ImportError."""


def _prepare_rank(job_folder: str) -> None:
    from hcclsim._job.context import current
    from hcclsim._torch import spawning

    current().clock.totals.untimed = ["torch's own operators"]
    spawning.replace_spawn(spawning.refuse_in_rank)
    # Scripts read these, but nothing listens there.
    os.environ.setdefault("MASTER_ADDR", "127.0.0.1")
    os.environ.setdefault("MASTER_PORT", "29500")
    _share_with_children(tempfile.mkdtemp(dir=job_folder))


@contextmanager
def shared_with_children() -> Iterator[None]:
    """For a process that is no rank, and so has no folder of its job's."""
    with tempfile.TemporaryDirectory(prefix="hcclsim-") as folder:
        _share_with_children(folder)
        yield


def _share_with_children(folder: str) -> None:
    Path(folder, "torch_npu.py").write_text(_FOR_CHILDREN)
    sys.path.insert(1, folder)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.getenv("PYTHONPATH")]))
