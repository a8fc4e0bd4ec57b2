"""The same script gives the same values on our backend as on torch's own Gloo."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import torch

from support import GENEROUS_SECONDS, command

pytestmark = pytest.mark.slow

SCRIPTS = Path(__file__).parent / "scripts"
RANKS = 4


def on_gloo(script, folder):
    with ExitStack() as scope:
        processes = []
        for rank in range(RANKS):
            variables = {"RANK": str(rank), "WORLD_SIZE": str(RANKS), "OMP_NUM_THREADS": "1"}
            environment = os.environ | variables | {"GLOO_SOCKET_IFNAME": "lo"}
            words = [sys.executable, script, "gloo", folder]
            processes.append(scope.enter_context(subprocess.Popen(words, env=environment)))
            scope.callback(processes[-1].kill)
        assert [each.wait(GENEROUS_SECONDS) for each in processes] == [0] * RANKS


def on_hccl(script, folder):
    result = command("launch", "-n", RANKS, "--strict", script, "hccl", folder)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("name", "tolerance"), [("collectives.py", 0), ("training.py", 1e-5)])
def test_every_rank_gets_what_gloo_gives(name, tolerance, tmp_path):
    results = []
    for run in (on_hccl, on_gloo):
        (folder := tmp_path / run.__name__).mkdir()
        run(SCRIPTS / name, folder)
        results.append([torch.load(folder / f"{rank}.pt") for rank in range(RANKS)])
    assert len(results[0][0]) >= 5
    torch.testing.assert_close(*results, rtol=tolerance, atol=tolerance)
