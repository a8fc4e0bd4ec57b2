import shutil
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
