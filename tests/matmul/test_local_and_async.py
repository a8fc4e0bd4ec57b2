"""Operands and results in local memory, asynchronous calls, and several objects."""

import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim.asc import TPosition
from support import drain, error, errors, gm, lines_of, run, ub
from support.matmul import (
    FLOAT,
    HALF,
    MIXED,
    PATHS,
    kind,
    launch,
    product,
    silently,
    small,
    tiling_for,
    to_nz,
    whole,
)

TO_UB = HALF, HALF, kind(asc.float32, at="VECIN")


def queue_of(make, position, nbytes):
    queue = make(position, 1)
    asc.get_tpipe_ptr().init_buffer(queue, 1, nbytes)
    return queue


@pytest.mark.parametrize("chip", ["A2", "950"])
@pytest.mark.parametrize("format", ["ND", "NZ"])
def test_operands_in_ub_use_the_single_shape_as_stride(chip, format):
    a, b, bias = small((32, 48)), small((48, 16)), small(16, np.float32)
    local = kind(format=format, at="VECOUT")
    types = local, local, FLOAT, kind(asc.float32, at="VECOUT")

    def body(mm, c, *sources):
        tensors = [ub(each.dtype, 1536, 8192 * index) for index, each in enumerate(sources)]
        for tensor, source, count in zip(tensors, sources, (1536, 768, 16), strict=True):
            asc.data_copy(tensor, source, count)
        asc.set_flag(asc.HardEvent.MTE2_MTE3)
        asc.wait_flag(asc.HardEvent.MTE2_MTE3)
        mm.set_bias(tensors[2])
        whole(mm, *tensors[:2], c)

    def job():
        c, stored = np.zeros((32, 64), np.float32), (to_nz(a, 16), to_nz(b, 16))
        tiling = tiling_for(types, (32, 16, 48), (500, 64, 700))
        launch(body, types, tiling, c, *(stored if format == "NZ" else (a, b)), bias, path=MIXED)
        return c

    np.testing.assert_array_equal(run(job, chip=chip)[0][:, :16], product(a, b) + bias)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("config", "rows"), [(asc.CFG_NORM, 32), (asc.CFG_MDL, 64)])
def test_a_in_tscm_is_nz_over_the_single_shape_or_with_mdl_the_org_shape(path, config, rows):
    a, b, c = small((rows, 48)), small((48, 16)), np.zeros((32, 16), np.float32)
    types = kind(format="NZ", at="TSCM"), HALF, FLOAT

    def body(mm, a, b, c):
        queue = queue_of(asc.TSCM, TPosition.GM, rows * 48 * 2)
        for _ in range(2):  # the second turn refills the buffer that the first has read
            local = queue.alloc_tensor(asc.float16)
            asc.data_copy(local, a, asc.Nd2NzParams(1, rows, 48, 0, 48, rows, 1, 0))
            queue.enque(local)
            whole(mm, queue.deque(asc.float16), b, c)
            queue.free_tensor(local)

    tiling = tiling_for(types, (32, 16, 48), (64, 16, 48))
    silently(body, types, tiling, a, b, c, path=path, config=config)
    np.testing.assert_array_equal(c, product(a[:32], b))


def with_a_in_ub(fill, use=whole):
    types = kind(at="VECOUT"), HALF, FLOAT
    b, c = small((16, 16)), np.zeros((16, 16), np.float32)

    def body(mm, b, c):
        fill(a := ub(asc.float16, 256))
        use(mm, a, b, c)

    launch(body, types, tiling_for(types, (16, 16, 16)), b, c, path=MIXED)


def test_matmul_does_not_wait_for_the_vector_pipe():
    found = error(lambda: with_a_in_ub(lambda a: asc.duplicate(a, 1, 256)))
    assert found.rule == "pipe-race"
    assert "V_MTE3" in found.hint


def test_poison_reaches_only_the_rows_that_depend_on_it():
    def all_but_one_element(a):
        asc.duplicate(a, 1, 255)
        drain()

    found = error(lambda: with_a_in_ub(all_but_one_element))
    assert found.rule == "uninitialised-data"
    assert f"bytes {15 * 64}..{16 * 64 - 1} " in found.message


def tiles_through_ub(fetch, types=TO_UB, n=32):
    """`fetch` brings the two tiles of C to `out`."""
    a, b = small((32, 16)), small((16, n))
    out, workspace = np.zeros((32, 32), np.float32), np.zeros(1024, np.float32)

    def body(mm, a, b, out, workspace):
        mm.set_workspace(workspace)
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        fetch(mm, out)
        mm.end()

    tiling = tiling_for(types, (32, n, 16), base_m=16)
    launch(body, types, tiling, a, b, out, workspace, path=MIXED)
    np.testing.assert_array_equal(out[:, :n], product(a, b))


def synchronous(mm, out):
    local = ub(asc.float32, 512)
    while mm.iterate():
        mm.get_tensor_c(local, 0, True)
        asc.data_copy(out, local, 512)
        out = out[512]


def asynchronous(mm, out, wait=drain):
    mm.iterate(sync=False)
    for index in range(2):
        local = ub(asc.float32, 512, 2048 * index)
        mm.get_tensor_c(local, sync=False)
        wait()
        asc.data_copy(out[512 * index], local, 512)


def left_in_the_workspace(mm, out):
    local = ub(asc.float32, 512)
    while mm.iterate(sync=False):
        asc.data_copy(local, mm.get_tensor_c(sync=False), 512)
        drain()
        asc.data_copy(out, local, 512)
        drain()
        out = out[512]


def all_at_once(mm, out):
    mm.iterate_all(local := ub(asc.float32, 1024))
    asc.data_copy(out, local, 1024)


@pytest.mark.parametrize("chip", ["A2", "950"])
@pytest.mark.parametrize("fetch", [synchronous, asynchronous, left_in_the_workspace])
def test_tiles_in_ub(chip, fetch):
    run(lambda: tiles_through_ub(fetch), chip=chip)


def test_only_the_950_iterates_all_into_ub():
    run(lambda: tiles_through_ub(all_at_once))
    assert "--chip 950" in error(lambda: tiles_through_ub(all_at_once), chip="A3").hint


def test_an_asynchronous_tile_needs_a_flag():
    found = error(lambda: tiles_through_ub(lambda mm, out: asynchronous(mm, out, lambda: None)))
    assert found.rule == "pipe-race"
    assert lines_of(found)[0] == "mm.get_tensor_c(local, sync=False)"


def test_a_tile_must_not_overtake_vector_work_on_its_buffer():
    def fetch(mm, out):
        asc.duplicate(ub(asc.float32, 512), 0, 512)
        synchronous(mm, out)

    assert "V_MTE2" in errors(lambda: tiles_through_ub(fetch))[0].hint


def test_padding_in_ub_is_undefined():
    types = HALF, HALF, kind(asc.float32, "ND_ALIGN", "VECIN")
    found = error(lambda: tiles_through_ub(synchronous, types, n=29))
    assert "bytes 116..127 " in found.message
    assert "Matmul's padding" in found.message


def test_the_950_needs_whole_blocks_in_each_row_in_ub():
    assert "rows of 116 bytes" in errors(lambda: tiles_through_ub(synchronous, n=29))[0].message


@pytest.mark.parametrize("waits", [True, False])
def test_c_is_ready_only_after_wait_iterate_all(waits):
    def body(mm, a, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(a)
        mm.iterate_all(c, sync=False, wait_iterate_all=True)
        if waits:
            mm.wait_iterate_all()
        asc.data_copy(ub(asc.float16, 256), c, 256)

    def job():
        a, c = small((16, 16)), np.zeros((16, 16), np.float16)
        launch(body, (HALF,) * 3, tiling_for((HALF,) * 3, (16, 16, 16)), a, c, path=MIXED)
        np.testing.assert_array_equal(c, product(a, a))

    if waits:
        run(job)
    else:
        found = error(job)
        assert (found.rule, found.hint) == ("pipe-race", "wait for the Matmul call to finish first")


@pytest.mark.parametrize("cube_only", [False, True])
def test_four_objects_in_a_chain(cube_only):
    types, x = (FLOAT,) * 3, small((16, 16), np.float32)
    powers = np.stack([x] * 5)

    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=cube_only)
    def kernel(powers, tiling):
        pipe, (one, two, three, four) = asc.TPipe(), (asc.Matmul(*types) for _ in range(4))
        asc.register_matmul(pipe, None, one, tiling, two, tiling, three, None, four, tiling)
        three.init(tiling)
        for index, mm in enumerate((one, two, three, four) * (asc.get_block_idx() == 0)):
            whole(mm, gm(powers + 256 * index), gm(powers), gm(powers + 256 * (index + 1)))
            drain()

    assert kernel[1](powers, tiling_for(types, (16, 16, 16))).diagnostics == []
    np.testing.assert_array_equal(powers[4], np.linalg.matrix_power(x.astype(int), 5))


@reg.simd_vf
def double(values):
    mask = reg.asc_create_mask_b32(reg.PAT_ALL)
    for _ in range(8):
        offset = reg.asc_update_addr_reg_b32(64)
        x = reg.asc_loadalign(values, offset)
        reg.asc_storealign(values, reg.asc_add(x, x, mask), offset, mask)


def doubled_in_ub(waits):
    """In each of two blocks, the cube core gives 16 rows of C to each of its vector cores."""
    a, b, c = small((64, 48)), small((48, 32)), np.zeros((64, 32), np.float32)

    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2, matmul_cube_only=True)
    def kernel(a, b, c, tiling):
        pipe, mm, rows = asc.TPipe(), asc.Matmul(*TO_UB), ub(asc.float32, 512, at=64)
        asc.register_matmul(pipe, None, mm, tiling)
        if asc.ascend_is_aic():
            for half in range(2):
                mm.set_sub_block_idx(half)
                whole(mm, gm(a + (2 * asc.get_block_idx() + half) * 16 * 48), gm(b), rows)
            asc.cross_core_set_flag(0, 2, asc.PipeID.PIPE_FIX)
            return
        if waits:
            asc.cross_core_wait_flag(0, 2, asc.PipeID.PIPE_V)
        double(rows)
        drain()
        if not waits:
            asc.cross_core_wait_flag(0, 2, asc.PipeID.PIPE_MTE3)
        asc.data_copy(gm(c + asc.get_block_idx() * 512), rows, 512)

    kernel[2](a, b, c, tiling_for(TO_UB, (16, 32, 48)))
    return c, 2 * product(a, b)


def test_the_950s_cube_core_writes_to_either_vector_cores_ub():
    np.testing.assert_array_equal(*run(lambda: doubled_in_ub(waits=True))[0])


def test_a_vector_core_must_wait_for_the_cube_cores_write():
    found = errors(lambda: doubled_in_ub(waits=False))
    assert {each.rule for each in found} == {"core-race"}
    assert all("mm.iterate_all(c)" in lines_of(each) for each in found)
