"""Batches and plans give the same bits, diagnostics and time as a run step by step."""

import itertools
import linecache
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcclsim import asc, reg
from hcclsim._device.isa.register.registers import Vector
from hcclsim._device.isa.register.traces import BatchMode
from support import drain, gm, ub
from support.replays import savings
from support.table import REGISTER_FORMS, classes_of

pytestmark = pytest.mark.slow

SIZE = 2048  # floats in each of three buffers; the last is left uninitialised
FILES = (f"<loop {number}>" for number in itertools.count())


def compiled(before, body, after=(), iterations=12, **names):
    lines = ["def function(x, y, z):", *before, f"for i in range({iterations}):"]
    source = "\n    ".join([*lines, *(f"    {line}" for line in body), *after]) + "\n"
    file, scope = next(FILES), {**vars(reg), "asc": asc, **names}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), scope)
    return reg.simd_vf(scope["function"])


def saved_by(vector_function, calls, small=None):
    """Each call gets new data in x and y, and finds in z what the last one left.

    The data is random floats or, if `small` is a type, numbers of that type from 0 to 7.
    """

    @asc.jit
    def kernel(data):
        buffers = [ub(asc.float32, SIZE, at=4 * SIZE * at) for at in range(3)]
        for start in range(0, calls * 3 * SIZE, 3 * SIZE):
            asc.data_copy(ub(asc.float32, 2 * SIZE), gm(data + start), 2 * SIZE)
            drain()
            vector_function(*buffers)
            drain()
            for at, buffer in enumerate(buffers):
                asc.data_copy(gm(data + start + at * SIZE), buffer, SIZE)
            drain()

    data = np.random.default_rng(0).normal(size=calls * 3 * SIZE).astype(np.float32)
    if small:
        numbers = np.random.default_rng(0).integers(0, 8, data.nbytes // small.sizeof())
        data = numbers.astype(small.numpy).view(np.float32)
    return savings(kernel[1], data)


def batched_iterations(vector_function):
    return sum(saved_by(vector_function, calls=1).batches)


def replays(vector_function):
    """The second call is traced, so a plan can serve two."""
    return saved_by(vector_function, calls=4).replays


SET_UP = [
    "a, b, m = vector_float(), vector_float(), asc_create_mask_b32(PAT_ALL)",
    "asc_duplicate_scalar(b, 2.0)",
]
ADD = "asc_add(a, a, b, m)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "o = asc_update_addr_reg_b32(64); asc_loadalign(a, x, o); asc_storealign(z, a, o, m)",
            9,
        ),
        (f"asc_loadalign(a, x + i * 64); {ADD}; asc_storealign(x[64 * i], a, m)", 9),
        ("asc_loadalign_postupdate(a, x, 64); asc_storealign_postupdate(y, a, 128, m)", 9),
        ("c = asc_loadalign(x, i * 8); asc_storealign(y, asc_exp(c, m), i * 64, m)", 9),
        ("m = asc_update_mask_b32(n); asc_storealign(y, b, i * 64, m)", 7),
        ("k = asc_update_mask_b32(n); asc_storealign(y, b, i * 64, k); asc_lt(k, b, b, m)", 7),
        ("asc_loadalign(a, x, i * 64); asc_add(b, a, b, m); asc_storealign(y, b, i * 64, m)", 0),
        ("asc_loadalign(a, x, i * 64); asc_storealign(x, a, i * 64 + 64, m)", 0),
        ("asc_loadalign(a, x, i * i * 8); asc_storealign(y, a, i * 64, m)", 0),
        ("asc_loadalign(a, x, table[i]); asc_storealign(y, a, i * 64, m)", 0),
        ("asc_loadalign(a, x, narrow * i); asc_storealign(y, a, i * 64, m)", 0),
        ("asc_duplicate_scalar(a, i); asc_storealign(y, a, i * 64, m)", 0),
        ("asc_storealign(y, b, i * 256, m)", 0),
        ("asc_storealign(y, b, i * 64, m); str(i)", 0),
    ],
)
def test_which_loops_run_at_once(body, expected):
    names = {"table": (0, 64, *[8] * 10), "narrow": np.uint8(64)}
    loop = compiled([*SET_UP, "n = uint32(9 * 64 + 5)"], body.split("; "), **names)
    assert batched_iterations(loop) == expected


LOAD, STORE = "asc_loadalign(a, x, i * 64)", "asc_storealign(y, a, i * 64, m)"


@pytest.mark.parametrize(
    ("body", "after", "expected"),
    [
        ([LOAD, ADD, STORE], [], 2),
        ([LOAD, ADD, "asc_storealign(x, a, i * 64, m)"], [], 2),
        ([LOAD, "asc_storealign_postupdate(y, a, 64, m)"], ["asc_storealign(y, b, m)"], 2),
        (
            [LOAD, "c = asc_exp(a, m)"],
            ["asc_storealign(y, a, m)", "asc_storealign(z, c, i * 8, m)"],
            2,
        ),
        ([LOAD, "asc_add(b, a, b, m)"], ["asc_storealign(y, b, m)"], 2),
        (["asc_loadalign(a, z, i * 64)", STORE], [], 2),
        (["m = asc_update_mask_b32(whole)", LOAD, STORE], [], 2),
        (["k = asc_update_mask_b32(tail)", LOAD, "asc_add(a, a, b, k)", STORE], [], 0),
        (["m = asc_update_mask_b32(tail)", LOAD, STORE], [], 0),
        ([LOAD, STORE], ["asc_mem_bar(VST_VLD)", "asc_storealign(z, asc_loadalign(y), m)"], 0),
        ([LOAD, STORE], ["asc_loadalign(b, y)"], 0),
        ([LOAD, STORE], ["asc_storealign(z, vector_float(), m)"], 0),
        ([LOAD, STORE], ["asc_storealign(z, asc_loadalign(x, 2040), m)"], 0),
        ([LOAD, STORE], ["z.set_value(0, x.get_value(0))"], 0),
        ([LOAD, STORE], ["asc_storealign(z, asc_add_scalar(b, asc.get_block_idx(), m), m)"], 0),
    ],
)
def test_which_functions_get_a_plan(body, after, expected):
    counts = "whole, tail = uint32(12 * 64), uint32(11 * 64 + 5)"
    assert replays(compiled([*SET_UP, counts], body, after)) == expected


vectors, pointers = st.sampled_from("ab"), st.sampled_from("xxyyz")
moving = st.builds(
    "{} * i + {}".format,
    st.sampled_from([64, 64, 64, 128, 8, 0, 192]),
    st.sampled_from([0, 0, 64, 8, 1024]),
)


def statements(offsets):
    return st.one_of(
        st.builds("asc_loadalign({}, {}, {})".format, vectors, pointers, offsets),
        st.builds("asc_storealign({}, {}, {}, m)".format, pointers, vectors, offsets),
        st.builds("{} = asc_loadalign({}, {})".format, vectors, pointers, offsets),
        st.builds("asc_loadalign_postupdate({}, {}, 64)".format, vectors, pointers),
        st.builds("asc_storealign_postupdate({}, {}, 64, m)".format, pointers, vectors),
        st.builds("asc_mul({}, {}, {}, m)".format, vectors, vectors, vectors),
        st.builds("asc_storealign_1st({}, {}, {})".format, pointers, vectors, offsets),
        st.sampled_from(
            ["asc_mem_bar(VST_VLD)", "m = asc_update_mask_b32(n)", "asc_lt(m, a, b, m)"]
        ),
    )


outside = st.lists(statements(st.sampled_from([0, 64, 320, 704, 1024])), max_size=2)


@settings(max_examples=200)
@given(
    outside, st.lists(statements(moving), min_size=1, max_size=4), outside, st.integers(300, 900)
)
def test_random_loops(before, body, after, count):
    set_up = [*SET_UP, "asc_loadalign(a, y, 1536)", f"n = uint32({count})"]
    replays(compiled([*set_up, *before], body, after))


def is_register(kind):
    return not isinstance(kind, tuple) and issubclass(kind, Vector | reg.vector_bool)


def vectors_in(kinds):
    return [kind for kind in kinds if is_register(kind) and issubclass(kind, Vector)]


def returned_by(form):
    """The variable that holds its result, and that register's kind, if it returns one."""
    return form.result and ("returned", form.result.classes[0])


def cases(batch_mode):
    """For each instruction that has that mode, about three forms, spread over its types."""
    for name, forms in REGISTER_FORMS.items():
        forms = [
            form
            for form in forms
            if form.batch_mode is batch_mode
            and all(
                isinstance(kind, tuple) or kind is asc.LocalTensor or is_register(kind)
                for kind in classes_of(form)
            )
        ]
        if forms:
            yield pytest.param(name, forms[:: max(len(forms) // 3, 1)], id=name)


def loaded(register, kind, offset):
    """The lines that make a register of that kind, and fill it from x."""
    view = f"{register}.reinterpret_cast(asc.float32)" if issubclass(kind, Vector) else register
    return [f"{register} = {kind.__name__}()", f"asc_loadalign({view}, x + ({offset}))"]


def stored(register, kind, buffer="y"):
    if issubclass(kind, Vector):
        return f"asc_storealign({buffer}, {register}.reinterpret_cast(asc.float32), i * 64, m)"
    return f"asc_storealign({buffer}, {register}, i * 256)"


ALL_LANES = "m = asc_create_mask_b8(PAT_ALL)"
# These would report random bits as out of range, and a loop that reports anything is not batched.
NEEDS_SMALL_NUMBERS = re.compile(
    r"asc_(half|bfloat16|u?int(16|32|64))2u?int|asc_(half|bfloat16)2\w+_sat|asc_shift(left|right)$"
)


def assert_is_batched(before, body, small=None, **names):
    """`saved_by` compares the results, which proves something only if a batch has run."""
    function = compiled(before, [ALL_LANES, *body], iterations=7, **names)
    assert saved_by(function, calls=3, small=small).batches[:1] == [4], body


@pytest.mark.parametrize(("name", "forms"), list(cases(BatchMode.PURE)))
def test_every_instruction_works_on_rows(name, forms):
    """Its first operand differs in each iteration. The others do so too, or do not."""
    for form, pitch in zip(forms, itertools.cycle([0, 64])):
        kinds, body, arguments = classes_of(form), [], []
        for at, kind in enumerate(kinds):
            arguments.append(f"v{at}" if is_register(kind) else "1")
            if is_register(kind):
                body += loaded(f"v{at}", kind, f"{8 * at} + i * {64 if at < 2 else pitch}")
        small = vectors_in(kinds)[-1].dtype if NEEDS_SMALL_NUMBERS.match(name) else None
        body.append(f"returned = {name}({', '.join(arguments)})")
        body.append(stored(*returned_by(form) or ("v0", kinds[0])))
        assert_is_batched([], body, small)


@pytest.mark.parametrize(("name", "forms"), list(cases(BatchMode.ACCESS)))
def test_every_aligned_load_and_store_works_on_rows(name, forms):
    is_load = "load" in name
    for form in forms:
        kinds = classes_of(form)
        vectors = vectors_in(kinds)
        dtype = vectors[0].dtype if vectors else asc.uint8 if "unpack" in name else asc.uint16
        pointer = f"p = {'x' if is_load else 'y'}.reinterpret_cast(dtype)"
        body, arguments, results = [], [], []
        for at, kind in enumerate(kinds):
            if kind is asc.LocalTensor:
                arguments.append("p" if "postupdate" in name else "p + i * pitch")
            elif kind is reg.vector_bool and vectors:
                arguments.append("m")  # A store whose mask changes is not batched.
            elif is_register(kind):
                arguments.append(f"v{at}")
                body += loaded(f"v{at}", kind, f"{8 * at} + i * 64")
                results.append((f"v{at}", kind))
            else:
                arguments.append("pitch")
        body.append(f"returned = {name}({', '.join(arguments)})")
        if is_load:
            results = results or [returned_by(form)]
            body += [stored(*result, buffer) for result, buffer in zip(results, "yz", strict=False)]
        assert_is_batched([pointer], body, dtype=dtype, pitch=512 // dtype.sizeof())
