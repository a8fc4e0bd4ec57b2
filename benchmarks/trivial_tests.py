"""What the pytest plugin costs for each test."""

import pytest


@pytest.mark.hcclsim(ranks=4, seed=range(15))
def test_trivial(world):
    world.barrier()
