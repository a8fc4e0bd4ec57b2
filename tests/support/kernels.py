"""Ways to run small kernels whose arguments are GlobalTensors."""

import inspect

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, gm, run, ub

CHIPS = ("950", "A3")


def launch(body, *arrays, blocks=1, kind="AIV_ONLY"):
    """Run `body` in this process, and give its diagnostics whether or not it fails."""

    @asc.jit(kernel_type=asc.KernelType[kind])
    def kernel(*addresses):
        body(*map(gm, addresses))

    try:
        return kernel[blocks](*arrays).diagnostics
    except hcclsim.SimulationError as failure:
        return failure.diagnostics


def outputs(body, *arrays, **how):
    """Copies of the arrays after a silent launch in this process."""
    arrays = [array.copy() for array in arrays]
    found = launch(body, *arrays, **how)
    assert not found, "\n".join(map(str, found))
    return arrays


def on(chip, function, **options):
    """The result of `function` in a rank of its own on `chip`."""
    return run(function, chip=chip, strict=False, **options)[0]


def fill(local, source):
    """Copy all of a byte tensor in GM to UB, and wait for it."""
    asc.data_copy(local.reinterpret_cast(source.dtype), source, local.get_length())
    drain()


def through_ub(body, arrays):
    """The arrays after `body(buffers, starts)` has worked on their bytes, and the diagnostics."""
    raw = [np.zeros(-(-max(array.nbytes, 1) // 32) * 32, np.uint8) for array in arrays]
    for padded, array in zip(raw, arrays, strict=True):
        padded[: array.nbytes] = array.reshape(-1).view(np.uint8)
    starts = np.cumsum([0, *map(len, raw)]).tolist()

    def kernel(*tensors):
        buffers = [ub(asc.uint8, len(each), at) for each, at in zip(raw, starts, strict=False)]
        for buffer, tensor in zip(buffers, tensors, strict=True):
            fill(buffer, tensor)
        body(buffers, starts)
        drain()
        for buffer, tensor in zip(buffers, tensors, strict=True):
            asc.data_copy(tensor, buffer, buffer.get_size())

    found = launch(kernel, *raw)
    pairs = zip(raw, arrays, strict=True)
    return [each[: like.nbytes].view(like.dtype).reshape(like.shape) for each, like in pairs], found


def in_ub(body, *arrays, types=None):
    """The arrays after `body` has worked on them as LocalTensors, each in a buffer of its own."""
    types = types or [array.dtype for array in arrays]

    def typed(buffers, _):
        body(*(each.reinterpret_cast(dtype) for each, dtype in zip(buffers, types, strict=True)))

    results, found = through_ub(typed, arrays)
    assert not found, "\n".join(map(str, found))
    return results


def floats():
    """The arguments of the kernels below: x counts up, and y is zeros."""
    return np.arange(1024, dtype=np.float32), np.zeros(1024, np.float32)


def local_floats(count=2, size=64):
    return [ub(asc.float32, size, 4 * size * index) for index in range(count)]


def twins(rule, words="", chips=("950",), severity="error", rounds=1, **how):
    """Make a test of a kernel `(x, y, faulty)`.

    The faulty version must break only `rule`, at the lines marked `# reported`, with `words` in
    the message or hint. The repaired one must be silent. Each round has another interleaving.
    """

    def decorate(body):
        source, first = inspect.getsourcelines(body)
        marked = {number for number, line in enumerate(source, first) if "# reported" in line}
        assert marked

        def attempt(faulty):
            return launch(lambda x, y: body(x, y, faulty), *floats(), **how)

        @pytest.mark.parametrize("chip", chips)
        def test(chip):
            def attempts():
                return [(attempt(True), attempt(False)) for _ in range(rounds)]

            for faulty, repaired in on(chip, attempts, seed=int(rounds > 1)):
                assert not repaired, "\n".join(map(str, repaired))
                assert {(each.rule, each.severity) for each in faulty} == {(rule, severity)}
                assert any(words in f"{each.message}\n{each.hint}" for each in faulty), faulty
                assert marked <= {site.line for each in faulty for site in each.sites}
                assert all(each.sites[0].line in marked for each in faulty), faulty

        return test

    return decorate


def refusal(body):
    """The message of the error that a kernel `(x, y)` raises for a call that makes no sense."""
    [found] = [each for each in launch(body, *floats()) if each.severity == "error"]
    assert found.rule in ("bad-call", "not-modelled")
    assert found.sites[0].file == body.__code__.co_filename
    return "; ".join(filter(None, [found.message, found.hint]))
