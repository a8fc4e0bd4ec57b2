"""The operator project in tests/operators/project, which holds five operators."""

import shutil

import numpy as np

import hcclsim
from support import ROOT

PROJECT = ROOT / "tests/operators/project"
X = np.arange(64, dtype=np.float32).reshape(2, 32)


def operator(name, **how):
    return hcclsim.load_operator(PROJECT, name, **how)


def affine_project(folder):
    """A copy that holds Affine alone, for a test to change."""
    for path in PROJECT.rglob("affine*"):
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.parent.name)
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
