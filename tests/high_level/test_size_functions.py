"""What every one of the host's size functions must have in common, whatever its figures."""

import inspect
import re

import numpy as np

from hcclsim import asc, host
from support.buffers import allocate, in_buffers
from support.high_level import blank, normal, on_chips
from support.kernels import CHIPS

SHAPE = 16, 128
COUNT = 16 * 128
# For these calls, the vendor's two functions do not agree with each other.
INCONSISTENT = "axpy|clamp|lgamma|sin_cos|quant"


def names_ending(suffix):
    return [name for name in host.__all__ if name.endswith(suffix)]


def ask(name, type_size, **more):
    """The function's answer, or None if it refuses these arguments or needs others."""
    function, dtype = getattr(host, name), asc.half if type_size == 2 else asc.float32
    known = {
        "platform": host.get_ascendc_platform(),
        "src_shape": SHAPE,
        "type_size": type_size,
        "data_type_size1": type_size,
        "data_type_size2": 4,
        "scale_shape": SHAPE[-1:],
        "input_data_type": asc.int8,
        "output_data_type": asc.bfloat16 if dtype is asc.float32 else dtype,
        **dict.fromkeys(["is_update", "is_front", "is_transpose", "is_reuse_source"], False),
        **more,
    }
    parameters = inspect.signature(function).parameters.values()
    if any(each.default is each.empty and each.name not in known for each in parameters):
        return None
    return function(**{each.name: known[each.name] for each in parameters if each.name in known})


@on_chips(*CHIPS)
def test_the_most_is_no_less_than_the_least():
    pairs = {}
    for size in (2, 4):
        for flag in (False, True):
            flags = dict.fromkeys(["is_update", "is_front", "is_transpose"], flag)
            for name in names_ending("_max_min_tmp_size"):
                pairs[name, size, flag] = ask(name, size, **flags)
            for name in names_ending("_max_tmp_size"):
                both = name, name.replace("_max_tmp", "_min_tmp")
                pairs[name, size, flag] = [ask(each, size, **flags) for each in both]
    answers = {case: pair for case, pair in pairs.items() if pair and None not in pair}
    assert len(answers) > 200
    assert {case: pair for case, pair in answers.items() if not pair[0] >= pair[1] >= 0} == {}


@on_chips(*CHIPS)
def test_the_factors_give_the_most_for_a_large_input():
    compared, differing = 0, {}
    for name in names_ending("tmp_buffer_factor_size"):
        for size in (2, 4):
            factors = ask(name, size)
            sizes = ask(name.replace("tmp_buffer_factor", "max_min_tmp"), size)
            if factors and sizes and not re.search(INCONSISTENT, name):
                compared += 1
                if factors[0] * COUNT * size + factors[1] != sizes[0]:
                    differing[name, size] = factors, sizes[0] / COUNT / size
    assert compared > 50
    assert differing == {}


@on_chips(*CHIPS)
def test_each_softmax_runs_in_the_least_scratch_with_the_hosts_tiling():
    x, grad, sums = normal(*SHAPE), normal(*SHAPE, seed=1), blank(SHAPE[0], 8)
    info, powers = asc.SoftMaxShapeInfo(*SHAPE, *SHAPE), np.exp(x.astype(float))
    softmax = powers / powers.sum(1, keepdims=True)

    def result(call, nbytes, *arrays):
        def body(*tensors):
            scratch = allocate(asc.get_tpipe_ptr(), asc.uint8, nbytes)
            call(scratch, *tensors)

        return in_buffers(body, *arrays)[0]

    def check(call, nbytes, arrays, expected):
        np.testing.assert_allclose(result(call, nbytes, *arrays), expected, 1e-4, 1e-5)

    nbytes = host.get_log_softmax_min_tmp_size(SHAPE, 4)
    host.log_softmax_tiling_func(SHAPE, 4, nbytes, log := asc.LogSoftMaxTiling())
    check(
        lambda scratch, *tensors: asc.log_softmax(*tensors, scratch, log, info),
        nbytes,
        (x, sums, sums, x),
        np.log10(softmax),
    )

    nbytes = host.get_softmax_flash_min_tmp_size(SHAPE, 4, False)
    host.softmax_flash_tiling_func(SHAPE, 4, nbytes, flash := asc.SoftMaxTiling())
    check(
        lambda scratch, *tensors: asc.softmax_flash(*tensors, scratch, flash, False, info),
        nbytes,
        (x, sums, sums, x, sums, sums, sums),
        softmax,
    )

    nbytes = host.get_softmax_flash_v2_min_tmp_size(SHAPE, 4, 4, False)
    host.softmax_flash_v2_tiling_func(SHAPE, 4, 4, nbytes, flash_v2 := asc.SoftMaxTiling(), False)
    check(
        lambda scratch, *tensors: asc.softmax_flash_v2(*tensors, scratch, flash_v2, info),
        nbytes,
        (x, sums, sums, x, sums, sums, sums),
        powers / powers.max(1, keepdims=True),
    )

    nbytes = host.get_softmax_grad_min_tmp_size(SHAPE, 4, False)
    host.softmax_grad_tiling_func(SHAPE, 4, nbytes, backward := asc.SoftMaxTiling())
    check(
        lambda scratch, *tensors: asc.softmax_grad(*tensors, scratch, backward, False, info),
        nbytes,
        (x, grad, x),
        (grad - (grad * x).sum(1, keepdims=True)) * x,
    )
