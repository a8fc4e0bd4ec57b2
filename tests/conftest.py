import shutil
import signal
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    from support.cpp import HAS_COMPILER

    if not HAS_COMPILER:
        config.pluginmanager.import_plugin("support.no_compiler")
    _stop_children_ignoring_signals()


def _stop_children_ignoring_signals():
    """`pytest &` and `nohup pytest` start with signals ignored, which tests send to their jobs.

    A new program inherits an ignored signal, but gets the default action for a handled one.
    """
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch") and not find_spec("torch"):
        pytest.skip("torch is not installed")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory, worker_id):
    """Compiled kernels are shared by the workers of one run, and with nobody else."""
    folder = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "HCCLSIM_CACHE", str((folder if worker_id == "master" else folder.parent) / "cache")
        )
        yield


@pytest.fixture(params=["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def each_compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)
