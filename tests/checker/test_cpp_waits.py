"""A wait in C++ ends however it is spelt, and a loop that does not wait hides no race."""

import numpy as np
import pytest

from support import error, errors, run
from support.cpp import load, needs_compiler

pytestmark = needs_compiler

WAITS = [
    "while (peek(flag) == 0) {}",
    "for (int left = 1; left;) { if (peek(flag) == 0) continue; --left; }",
    "int got = 0; while (!got) peek_into(flag, got);",
    "again: if (peek(flag) == 0) goto again;",
    "int got = peek(flag); while (!got) got = peek(flag);",
    "while (peek_from_below<8>(flag) == 0) {}",
    "wait_by_recursion(flag);",
    "auto word = (volatile __ubuf__ int*)ub<int>(256, 8).GetPhyAddr(); "
    "do { DataCopy(ub<int>(256, 8), gm(flag), 8); drain(); } while (*word == 0);",
    "Waiter waiter{flag}; while (!waiter.seen) waiter.Look();",
]
NO_WAITS = [
    "for (int i = 0; i < 3; ++i) put(y + 8 * i, peek(flag));",
    "for (int i = 0; i < tiles(); ++i) put(y + 8 * i, peek(flag));",
    "for (int i = 0; i < 3; ++i) { if (peek(flag) < 0) break; put(y + 8 * i, 1); }",
]
FORMS = [*WAITS, *NO_WAITS]
CASES = "\n".join(f"if (form == {at}) {{\n{form}\n}}" for at, form in enumerate(FORMS))
SOURCE = f"""
using Words = __gm__ int*;
int peek(Words p) {{ DataCopy(ub<int>(256, 8), gm(p), 8); drain(); return ub<int>(256, 8)(0); }}
void peek_into(Words p, int& value) {{ value = peek(p); }}
template <int N> int peek_from_below(Words p) {{
    if constexpr (N) return peek_from_below<N - 1>(p); else return peek(p);
}}
void wait_by_recursion(Words p) {{ if (peek(p) == 0) wait_by_recursion(p); }}
struct Waiter {{ Words flag; int seen = 0; void Look() {{ seen = peek(flag); }} }};
int tiles() {{ return 3; }}
void put(Words p, int value) {{
    Duplicate(ub<int>(0, 8), value, 8); drain();
    DataCopy(gm(p), ub<int>(0, 8), 8); drain();
}}
extern "C" __global__ __aicore__ void kernel(GM_ADDR x, GM_ADDR out, int form, int signal) {{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Words flag = (Words)x, y = (Words)out;
    if (GetBlockIdx() == 1) {{
        put(flag + 128, 42);
        if (signal) put(flag, 1);
        return;
    }}
{CASES}
    if (form < {len(WAITS)}) put(y, peek(flag + 128));
}}
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    kernel = load(tmp_path_factory.mktemp("waits"), SOURCE)

    def job(form, signal=1):
        kernel[2](np.zeros(256, np.int32), y := np.zeros(24, np.int32), FORMS.index(form), signal)
        return y[0]

    return job


@pytest.mark.parametrize("seed", range(4))
def test_every_wait_ends_and_orders_the_data(job, seed):
    assert run(lambda: [job(form) for form in WAITS], seed=seed) == [[42] * len(WAITS)]


@pytest.mark.parametrize("form", [each for each in WAITS if "recursion" not in each])
def test_every_wait_that_nobody_satisfies_is_a_deadlock(job, form):
    assert error(lambda: job(form, signal=0)).rule == "deadlock"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("form", NO_WAITS)
def test_a_loop_over_tiles_is_no_wait(job, form, seed):
    assert {each.rule for each in errors(lambda: job(form), seed=seed)} == {"core-race"}
