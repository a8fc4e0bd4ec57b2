import shutil

import pytest


@pytest.fixture(params=["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def each_compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)
