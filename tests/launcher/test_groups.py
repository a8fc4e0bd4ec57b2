"""Host collectives and groups."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hcclsim
from hcclsim._launcher.supervisor import supervise
from hcclsim._options import Options
from hcclsim._reports.spans import join_segments
from support import error, run, slow

DTYPES = [np.bool_, np.int8, np.uint64, np.float16, np.float64, np.complex64, ml_dtypes.bfloat16]
OPS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


@pytest.mark.parametrize("sizes", [[1, 2, 3], *slow([4, 5, 6])], ids=["few", "many"])
@given(
    data=st.data(),
    dtype=st.sampled_from(DTYPES),
    op=st.sampled_from(list(OPS)),
    tail=st.sampled_from([(1,), (0,), (3, 5), (20_000,)]),
    transport=st.sampled_from(["auto", "zmq"]),
)
def test_collectives_match_numpy(sizes, data, dtype, op, tail, transport):
    ranks = data.draw(st.sampled_from(sizes))
    inputs = np.random.default_rng(0).integers(0, 3, (ranks, ranks, *tail)).astype(dtype)
    combined = OPS[op].reduce(inputs, dtype=dtype)

    def job():
        world = hcclsim.world()
        rank, x = world.rank, inputs[world.rank].copy()
        for result, expected in [
            (world.all_reduce(x, op), combined),
            (world.all_gather(x), inputs),
            (world.reduce_scatter(x, op), combined[rank]),
            (world.all_to_all(x), inputs[:, rank]),
            (world.broadcast(x, root=ranks - 1), inputs[-1]),
            (world.broadcast(None if rank else x), inputs[0]),
            (world.scatter(x, root=ranks - 1), inputs[-1, rank]),
            (world.scatter(None if rank else x), inputs[0, rank]),
            (x, inputs[rank]),
        ]:
            np.testing.assert_array_equal(result, expected, strict=True)
        root = ranks // 2
        for result, expected in [
            (world.reduce(x, op, root), combined),
            (world.gather(x, root), inputs),
        ]:
            np.testing.assert_array_equal(result, expected if rank == root else None, strict=True)
        return rank

    assert run(job, ranks, transport=transport) == list(range(ranks))


@pytest.mark.hcclsim(ranks=3)
@pytest.mark.parametrize("row", [(), (0,), (2, 3), (3 << 20,)])
def test_all_to_all_v_returns_each_ranks_rows_in_turn(world, row):
    counts = np.array([[0, 3, 1], [2, 0, 0], [1, 1, 0]])

    def rows(src, dst):
        return np.full((counts[src, dst], *row), 10 * src + dst, np.int8)

    x = np.concatenate([rows(world.rank, dst) for dst in range(3)])
    expected = np.concatenate([rows(src, world.rank) for src in range(3)])
    for recv_counts in (None, counts[:, world.rank]):
        result = world.all_to_all_v(x, counts[world.rank], recv_counts)
        np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.hcclsim(ranks=2)
def test_all_to_all_v_refuses_counts_that_do_not_fit(world):
    for counts, message in [
        (4, "must list a count for each rank"),
        ([4], "has 1 counts, but there are 2 ranks"),
        ([5, -1], "must be at least 0"),
        ([1, 1], "add up to 2 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            world.all_to_all_v(np.ones(4), counts)
    with pytest.raises(hcclsim.SimulationError, match="rank 0 sends 3 elements to rank 1, which"):
        world.all_to_all_v(np.ones(4), [1, 3], [1, 1])


def test_a_gather_loads_only_the_links_to_its_root(tmp_path):
    def job():
        hcclsim.world().gather(np.ones(1000, np.int8), root=2)

    outcome = supervise(job, 3, Options.parse(trace=tmp_path / "unused.json"))
    sent = join_segments(outcome.records.timelines).sent
    assert {link[:2]: nbytes for link, nbytes in sent.items()} == {(0, 2): 1000, (1, 2): 1000}


@pytest.mark.hcclsim(ranks=2)
def test_reduce_scatter_splits_a_longer_first_axis(world):
    assert world.reduce_scatter(np.arange(4)).tolist() == [[0, 2], [4, 6]][world.rank]


@pytest.mark.hcclsim(ranks=2)
def test_scalars_lists_and_strided_arrays(world):
    assert world.all_reduce(2.5) == 5
    assert world.all_gather([world.rank]).tolist() == [[0], [1]]
    assert world.all_reduce(np.arange(6).reshape(2, 3).T).tolist() == [[0, 6], [2, 8], [4, 10]]


@pytest.mark.hcclsim(ranks=3)
def test_out_may_be_the_input_or_strided(world):
    x, wide = np.ones(3), np.zeros(6)
    assert world.all_reduce(x, out=x) is x
    world.all_reduce(x, out=wide[::2])
    assert wide.tolist() == [9, 0, 9, 0, 9, 0]


def test_both_transports_give_the_same_bits():
    def job():
        world = hcclsim.world()
        x = np.random.default_rng(world.rank).normal(size=300_001).astype(np.float32)
        return world.all_reduce(x).tobytes()

    assert len({*run(job, 5, transport="auto"), *run(job, 5, transport="zmq")}) == 1


@pytest.mark.hcclsim(ranks=[1, 3])
def test_send_does_not_wait_and_keeps_its_order(world):
    x, left = np.full((2, 1), world.rank, np.int16), (world.rank - 1) % world.size
    for _ in range(2):
        world.send(x, (world.rank + 1) % world.size)
        x += 10
    assert [world.recv(left).tolist() for _ in range(2)] == [[[left]] * 2, [[left + 10]] * 2]


@pytest.mark.hcclsim(ranks=4)
def test_new_group_numbers_members_in_the_order_given(world):
    pair, rest = [2, 0], [1, 2, 3]
    groups = hcclsim.new_group(pair, "pair"), hcclsim.new_group(range(1, 4))
    assert [g and (g.name, g.rank, g.all_gather(world.rank).tolist()) for g in groups] == [
        [("pair", 1, pair), None],
        [None, ("hccl_group_2", 0, rest)],
        [("pair", 0, pair), ("hccl_group_2", 1, rest)],
        [None, ("hccl_group_2", 2, rest)],
    ][world.rank]


def test_without_a_launcher_the_world_has_one_rank():
    world = hcclsim.world()
    assert (world.rank, world.size, hcclsim.chip().name) == (0, 1, "950")
    assert world.all_reduce(np.arange(3)).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda w: w.all_reduce(["a"]), "needs a numeric array"),
        (lambda w: w.all_reduce([[1], [1, 2]]), "needs a numeric array"),
        (lambda w: w.all_reduce(1, "mean"), "op must be 'sum', 'prod', 'max' or 'min'"),
        (lambda w: w.all_reduce(np.ones(2), out=np.ones(3)), "array of shape (2,)"),
        (lambda w: w.all_to_all(np.ones(3)), "multiple of the group's 2 ranks"),
        (lambda w: w.broadcast(1, root=2), "from 0 to 1, not 2"),
        (lambda w: hcclsim.new_group([0, 0]), "distinct ranks"),
        (lambda w: hcclsim.new_group([0], "x" * 128), "1 to 127 bytes"),
        (lambda w: hcclsim.run(print, 2), "from inside a rank"),
    ],
)
def test_misuse_names_the_cause_and_shows_only_the_users_frames(misuse, message):
    found = error(lambda: misuse(hcclsim.world()), 2)
    assert found.rule == "rank-failed"
    assert message in found.message
    assert found.message.count('File "') == found.message.count(f'File "{__file__}"')
