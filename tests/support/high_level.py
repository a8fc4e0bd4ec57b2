"""Ways to test high-level calls on arrays in UB."""

import functools
import inspect
import re

import numpy as np
import pytest

from hcclsim import asc
from support import drain, ub
from support.kernels import launch, on, through_ub


def on_chips(*chips):
    """Run a test once on each chip, inside a rank, where the host functions know the chip."""

    def decorate(test):
        takes_chip = bool(inspect.signature(test).parameters)

        @pytest.mark.parametrize("chip", chips)
        def run(chip):
            on(chip, functools.partial(test, chip) if takes_chip else test)

        return run

    return decorate


def normal(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def blank(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def least(sizes):
    """A scratch array with the minimum that a size function has given."""
    return blank(sizes[1], dtype=np.uint8)


def findings(body, *arrays):
    """What is reported when `body` gets zeroed tensors like `arrays`, as (rule, severity, text)."""

    def kernel():
        asc.duplicate(ub(asc.int32, 1 << 14), 0, 1 << 14)
        drain()
        starts = np.cumsum([0, *(-(-each.nbytes // 32) * 32 for each in arrays)]).tolist()
        body(*(ub(each.dtype, each.size, at) for each, at in zip(arrays, starts, strict=False)))

    return [(each.rule, each.severity, f"{each.message}; {each.hint}") for each in launch(kernel)]


def check_twins(body, arrays, rule, words, severity="error"):
    """`body(faulty, *tensors)` must break only `rule` if it is faulty, and else be silent."""
    assert findings(functools.partial(body, False), *arrays) == []
    found = findings(functools.partial(body, True), *arrays)
    assert {each[:2] for each in found} == {(rule, severity)}, found
    assert any(words in each[2] for each in found), found


def look_at(tensor, index=0):
    """Use one element, so that it is reported if it has no meaningful value."""
    drain()
    tensor.get_value(index)


def in_ub(body, *arrays):
    """The arrays after `body` has worked on them in UB.

    Nothing may be reported, but padding and arrays of bytes (scratch and masks) may be spoilt.
    """

    def unpadded(_, starts):
        body(*(ub(each.dtype, each.size, at) for each, at in zip(arrays, starts, strict=False)))

    results, diagnostics = through_ub(unpadded, arrays)
    for found in diagnostics:
        copied = re.search(r"DataCopy writes .* of argument (\d+), and they hold", found.message)
        assert copied, str(found)
        is_bytes = arrays[int(copied[1])].dtype == np.uint8
        assert "padding" in found.message or (is_bytes and "left in" in found.message), found
    return results
