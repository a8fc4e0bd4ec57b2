"""The C++ declarations of the register API are typed, so wrong operands do not compile."""

import re
import shutil

import pytest

import hcclsim
from support import slow
from support.cpp import PRELUDE, load, needs_compiler
from support.table import REGISTER_FORMS

pytestmark = needs_compiler

SOURCE = """
    __simd_vf__ void f(__ubuf__ float* floats, __ubuf__ half* halves, const __ubuf__ float* fixed) {
        vector_half h;
        vector_float f;
        vector_bool m = asc_create_mask_b32(PAT_ALL);
        int64_t wide = 64;
        CALL;
    }
    __global__ __vector__ void kernel() {}
    """


@pytest.fixture(params=["g++", *slow("clang++")])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"no {request.param}")
    monkeypatch.setenv("CXX", request.param)


@pytest.mark.slow
@pytest.mark.parametrize(
    "call",
    [
        "asc_add(f, h, f, m)",
        "h = asc_add(f, f, m)",
        "asc_add(f, f, f, f)",
        "asc_add_scalar(f, f, f, m)",
        "asc_loadalign(f, halves)",
        "f = asc_loadalign(halves)",
        "asc_storealign(fixed, f, m)",
        "asc_loadalign_postupdate(f, floats + 64, 64)",
        "asc_update_mask_b32(wide)",
        "asc_half2float(f, f, m)",
        "asc_add(floats, floats, halves, 64)",
    ],
)
def test_wrong_types_do_not_compile(tmp_path, compiler, call):
    with pytest.raises(hcclsim.SimulationError) as failure:
        load(tmp_path, SOURCE.replace("CALL", call))
    [found] = failure.value.diagnostics
    assert (found.rule, found.sites[0].line) == ("compile-error", PRELUDE.count("\n") + 6)


def test_right_types_compile(tmp_path, compiler):
    calls = """
        auto sum = asc_add(f, asc_loadalign(fixed, wide), m);
        static_assert(std::is_same_v<decltype(sum), vector_float>);
        static_assert(std::is_same_v<decltype(asc_lt(h, h, m)), vector_bool>);
        asc_loadalign((vector_half&)f, halves), asc_loadalign_postupdate(m, floats, 32);
        h = (vector_half)f, asc_half2float(f, h, m, ASC_POSITION_ODD);
        asc_add(floats, floats, floats, 64)
        """
    assert not load(tmp_path, SOURCE.replace("CALL", calls))[1]().diagnostics


def test_an_overload_that_is_not_modelled_is_refused_where_it_is_reached(tmp_path):
    source = SOURCE.replace("CALL", "asc_gather(h, halves, vector_uint32_t(), m)")
    source = source.replace("kernel() {}", "kernel(bool reaches) { if (reaches) f(0, 0, 0); }")
    kernel = load(tmp_path, source)
    assert not kernel[1](False).diagnostics
    with pytest.raises(
        hcclsim.SimulationError, match="does not model the Ascend C call asc_gather"
    ):
        kernel[1](True)


def call_of(name, form):
    """A call with arguments of just this form's types. A pointer to any type points to bytes."""
    types = (re.sub(r"\bT\b", "uint8_t", each.kind.cpp) for each in form.parameters)
    return f"{name}({', '.join(f'std::declval<{each}>()' for each in types)})"


@pytest.mark.slow
def test_every_overload_can_be_called_and_has_its_result_type(tmp_path, compiler):
    """The compile fails if an overload is missing, ambiguous or hidden by another."""
    checks = [
        f"static_assert(std::is_same_v<decltype({call_of(name, form)}), {result}>);"
        for name, forms in REGISTER_FORMS.items()
        for form in forms
        for result in [form.result.classes[0].__name__ if form.result else "void"]
    ]
    assert len(checks) > 4000
    kernel = load(tmp_path, "\n".join([*checks, "__global__ __vector__ void kernel() {}"]))
    assert not kernel[1]().diagnostics
