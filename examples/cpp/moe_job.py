"""MoE dispatch and combine in C++, written as production kernels are.

hcclsim launch -n 4 --chip A3 examples/cpp/moe_job.py
"""

import argparse
from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16

import hcclsim
from hcclsim import asc

KERNELS = Path(__file__).with_name("op_kernel")
DEFAULTS = {"tokens": 4, "hidden": 64, "top_k": 2, "local_experts": 2, "cores": 3, "rounds": 3}


class MoeTiling(asc.Struct):
    tokens: asc.uint32
    hidden: asc.uint32
    top_k: asc.uint32
    local_experts: asc.uint32


def inputs(tiling, experts, rank, round_number):
    random = np.random.default_rng([rank, round_number])
    x = random.standard_normal((tiling.tokens, tiling.hidden), np.float32).astype(bfloat16)
    ids = np.argsort(random.random((tiling.tokens, experts)))[:, : tiling.top_k]
    return x, np.ascontiguousarray(ids, np.int32), random.random(ids.shape, np.float32)


def expert(number, rows):
    return (rows.astype(np.float32) * (number + 1)).astype(bfloat16)


def main(tokens, hidden, top_k, local_experts, cores, rounds, kernels=KERNELS):
    world = hcclsim.world()
    dispatch, combine = (
        hcclsim.load_kernel(kernels / f"{name}.cpp", name, auto_sync=False)[cores]
        for name in ("moe_dispatch", "moe_combine")
    )
    tiling = MoeTiling(tokens=tokens, hidden=hidden, top_k=top_k, local_experts=local_experts)
    experts, most_rows = world.size * local_experts, world.size * tokens * local_experts
    for round_number in range(rounds):  # Nothing but the kernels' own flags keeps the ranks apart.
        x, ids, weights = inputs(tiling, experts, world.rank, round_number)
        rows, origins = np.zeros((most_rows, hidden), bfloat16), np.zeros((most_rows, 2), np.int32)
        counts = np.zeros((local_experts, world.size), np.int32)
        dispatch(x, ids, rows, origins, counts, tiling)

        numbers = np.repeat(world.rank * local_experts + np.arange(local_experts), counts.sum(1))
        rows[: numbers.size] = expert(numbers[:, None], rows[: numbers.size])

        y = np.zeros_like(x)
        combine(rows, origins, counts, weights, y, tiling)
        outputs = expert(ids[:, :, None], x[:, None]).astype(np.float64)
        reference = (outputs * weights[:, :, None]).sum(1)
        np.testing.assert_allclose(y.astype(np.float64), reference, rtol=2**-7)
    if world.rank == 0:
        print(f"correct on {world.size} ranks, over {rounds} rounds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in DEFAULTS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    main(**vars(parser.parse_args()))
