"""IBShare: the two vector cores of a block call IterateAll in pairs."""

from dataclasses import replace

import numpy as np
import pytest

from hcclsim import asc
from support import error, run
from support.matmul import DIRECT, FLOAT, HALF, launch, product, silently, small, tiling_for, whole

PAIR = asc.KernelType.MIX_AIC_1_2
SHARED = replace(HALF, ib_share=True)
ONE, BOTH = (HALF, SHARED, FLOAT), (SHARED, SHARED, FLOAT)
CONFIG = asc.MatmulConfig(do_ib_share_norm=True)
A, B = small((3, 16, 16)), small((16, 16), seed=1)


def on_pair(body, types, config=None, path=PAIR, shape=(16, 16, 16)):
    c = np.zeros((3, 16, 16), np.float32)
    silently(body, types, tiling_for(types, shape), A, B, c, path=path, config=config)
    return c


def three_blocks(fakes):
    def body(mm, a, b, c):
        for block in range(asc.get_block_idx(), 4, 2):
            mm.set_tensor_a(a[block % 3 * 256 :])
            mm.set_tensor_b(b)
            mm.iterate_all(c[block % 3 * 256 :], en_atomic=1, fake_msg=fakes and block == 3)

    return body


def test_a_fake_message_computes_nothing():
    np.testing.assert_array_equal(on_pair(three_blocks(True), ONE, CONFIG), product(A, B))


@pytest.mark.parametrize(("types", "busy"), [(ONE, 0), (ONE, 1), (BOTH, 0), (BOTH, 1)])
def test_unmatched_calls_deadlock(types, busy):
    def body(mm, a, b, c):
        for _ in range(2 * (asc.get_block_idx() == busy)):
            whole(mm, a, b, c)

    found = error(lambda: on_pair(body, types))
    assert found.rule == "deadlock"
    assert "fake_msg" in str(found)


@pytest.mark.parametrize("sync", [True, False])
def test_with_both_shared_the_first_core_decides_and_both_see_c(sync):
    seen = []

    def body(mm, a, b, c):
        own = mm.get_sub_block_idx() * 256
        mm.set_tensor_a(a[own:])
        mm.set_tensor_b(b)
        mm.iterate_all(c[own:], sync=sync, wait_iterate_all=True)
        if not sync:
            mm.wait_iterate_all()
        seen.append(c.get_value(1))
        mm.end()

    c, expected = on_pair(body, BOTH), product(A[0], B)
    np.testing.assert_array_equal(c, [expected, 0 * expected, 0 * expected])
    assert seen == [expected[0, 1]] * 2 != [0, 0]


def by_tiles(mm, a, b, c):
    mm.set_tensor_a(a)
    mm.set_tensor_b(b)
    while mm.iterate():
        mm.get_tensor_c(c[asc.get_block_idx() * 256 :])


def mixed_objects():
    @asc.jit(kernel_type=PAIR)
    def kernel():
        asc.register_matmul(asc.TPipe(), None, asc.Matmul(*BOTH), None, asc.Matmul(*ONE))

    kernel[1]()


def shared_b(k):
    def body(mm, a, b, c):
        whole(mm, a, b, c)

    arrays = small((1, k)), small((k, 256)), np.zeros(256, np.float32)
    launch(body, ONE, tiling_for(ONE, (1, 256, k)), *arrays, path=PAIR, config=CONFIG)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (lambda: on_pair(three_blocks(True), (HALF, HALF, FLOAT)), "fakeMsg without IBShare"),
        (lambda: on_pair(by_tiles, BOTH), "IBShare on both"),
        (lambda: on_pair(whole, ONE, CONFIG, DIRECT), "on a cube core"),
        (mixed_objects, "only some"),
        (lambda: shared_b(1040), "as L1 has"),
    ],
)
def test_what_ib_share_does_not_support(job, words):
    found = error(job, chip="A2")
    assert found.rule == "matmul-bad-mode"
    assert words in found.message


def test_their_repaired_twins():
    run(lambda: on_pair(by_tiles, ONE, CONFIG), chip="A2")
    run(lambda: shared_b(1024), chip="A2")
