"""The quick paths for float16 and bfloat16 give NumPy's bits."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcclsim import asc
from hcclsim._comm.collectives import Reduction
from hcclsim._device.isa.numerics import arithmetic, bulk, conversion, halves
from hcclsim._network.schedules import schedule

pytest.importorskip("numkong", reason="numkong has no wheels for this Python")

dtypes, seeds = st.sampled_from([asc.float16, asc.bfloat16]), st.integers(0, 2**32)


def values(dtype, seed, shape=(48, 64)):
    """Ordinary, subnormal, or any bits at all, by turns."""
    random, bits = np.random.default_rng(seed), dtype.bits
    mask = [0xBFFF_FFFF, 0x83FF_FFFF, 0xFFFF_FFFF][seed % 3] >> 32 - bits
    return (random.integers(0, 2**bits, shape, f"u{bits // 8}") & mask).view(dtype.numpy)


def assert_as_plain(compute):
    quick = compute()
    with mock.patch.object(halves, "FEWEST", 10**9):
        plain = compute()
    assert (quick.dtype, quick.tobytes()) == (plain.dtype, plain.tobytes())


@pytest.mark.parametrize("dtype", [asc.float16, asc.bfloat16], ids=str)
def test_every_finite_value_takes_the_quick_path(dtype):
    every = np.arange(2**16, dtype=np.uint16).view(dtype.numpy)
    finite = every[np.isfinite(every.astype(np.float32))]
    wide = halves.cast(finite, asc.float32.numpy)
    assert wide.tobytes() == finite.astype(np.float32).tobytes()
    ties = ((wide[:20000].astype(np.float64) + wide[1:20001]) / 2).astype(np.float32)
    assert halves.cast(ties, dtype.numpy).tobytes() == ties.astype(dtype.numpy).tobytes()


@given(dtypes, seeds, st.booleans(), st.booleans())
def test_conversions(dtype, seed, widens, saturates):
    source, target = (dtype, asc.float32) if widens else (asc.float32, dtype)
    whole = values(source, seed)
    for x in (whole, whole.T, whole[:, 8:40], whole[:, ::2]):
        assert_as_plain(lambda x=x: bulk.convert(x, source, target))
        assert_as_plain(lambda x=x: conversion.convert(x, source, target, saturate=saturates))


@given(dtypes, seeds, st.sampled_from([arithmetic.ADD, arithmetic.SUB, arithmetic.MUL]))
def test_arithmetic(dtype, seed, operation):
    a, b = values(dtype, seed), values(dtype, seed + 3)
    for other in (b, b[0, :1]):
        assert_as_plain(lambda other=other: operation(dtype, a, other))


@given(dtypes, seeds, st.sampled_from(["fullmesh", "doublering", "NHR", "H-D_R"]))
def test_sums_over_ranks(dtype, seed, algorithm):
    pieces = list(values(dtype, seed, (6, 5000)).view(np.uint8))
    reduction = Reduction(schedule("all_reduce", algorithm, 6), "sum", dtype.numpy)

    def sums():
        reduction.fold(pieces, seed % 6, 0, 5000, out := np.zeros_like(pieces[0]))
        return out

    assert_as_plain(sums)
