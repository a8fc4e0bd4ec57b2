"""These tests need torch, which the project does not depend on."""

from importlib.util import find_spec

import pytest


class _Skipped(pytest.Module):
    def collect(self):
        pytest.skip("torch is not installed", allow_module_level=True)


def pytest_pycollect_makemodule(module_path, parent):
    kind = pytest.Module if find_spec("torch") else _Skipped
    module = kind.from_parent(parent, path=module_path)
    module.add_marker("torch")
    return module
