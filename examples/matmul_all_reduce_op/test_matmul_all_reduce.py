from pathlib import Path

import numpy as np
import pytest

import hcclsim


@pytest.mark.hcclsim(ranks=8)
def test_every_rank_gets_the_sum(world):
    op = hcclsim.load_operator(Path(__file__).parent)
    x1, x2 = np.random.default_rng(world.rank).integers(-1, 2, (2, 256, 256)).astype(np.float16)
    y = op(x1, x2, group=world, tiles=4)
    assert (y == world.all_reduce(x1.astype(np.float32) @ x2)).all()
