"""TPipe's buffers and queues, and the ordering that each queue gives."""

import pytest

import hcclsim
from hcclsim import asc
from hcclsim.asc import HardEvent, TPosition
from support.kernels import CHIPS, floats, launch, on, outputs, refusal, twins

F32 = asc.float32


def ready(pipe, queue, buffers=1, length=256):
    pipe.init_buffer(queue, buffers, length)
    return queue


def passed(queue, tensor):
    queue.enque(tensor)
    return queue.deque(F32)


def doubling(buffers):
    def kernel(x, y):
        pipe = asc.TPipe()
        inward = ready(pipe, asc.TQue(TPosition.VECIN, 1), buffers)
        outward = ready(pipe, asc.TQue(TPosition.VECOUT, 1), buffers)
        for start in range(0, 1024, 64):
            asc.data_copy(tile := inward.alloc_tensor(F32), x[start], 64)
            tile = passed(inward, tile)
            asc.add(result := outward.alloc_tensor(F32), tile, tile, 64)
            inward.free_tensor(tile)
            asc.data_copy(y[start], result := passed(outward, result), 64)
            outward.free_tensor(result)

    return kernel


@pytest.mark.parametrize("buffers", [1, 2, 8])
def test_queues_alone_order_a_pipeline(buffers):
    x, y = outputs(doubling(buffers), *floats())
    assert (y == 2 * x).all()


def test_buffers_are_consecutive_and_taken_in_turn():
    seen = []

    def kernel(x, y):
        pipe, scratch = asc.TPipe(), asc.TBuf(TPosition.VECCALC)
        queue = ready(pipe, asc.TQue(TPosition.VECIN, 1), 2, 40)
        pipe.init_buffer(buf=scratch, num=100)
        for _ in range(3):
            queue.free_tensor(tensor := queue.alloc_tensor(F32))
            seen.append(tensor)
        seen.extend([scratch.get(F32), scratch.get(F32, 5), scratch.get_with_offset(8, 64, F32)])
        pipe.reset()
        seen.append(ready(pipe, queue).alloc_tensor(asc.half))

    outputs(kernel, *floats())
    assert [(each.get_phy_addr(), each.get_size()) for each in seen] == [
        *((0, 16), (64, 16), (0, 16)),
        *((128, 32), (128, 5), (192, 8)),
        (0, 128),
    ]


def test_queries_follow_the_queue():
    states = []

    def kernel(x, y):
        queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 2), 2)
        for step in ("enque", "enque", "deque", "deque"):
            if step == "enque":
                assert queue.enque(queue.alloc_tensor(F32))
            else:
                queue.free_tensor(queue.deque(F32))
            queries = queue.get_tensor_count_in_que, queue.has_tensor_in_que, queue.vacant_in_que
            states.append((*(query() for query in queries), queue.has_idle_buffer()))

    outputs(kernel, *floats())
    assert states == [(1, 1, 1, 1), (2, 1, 0, 0), (1, 1, 1, 1), (0, 0, 1, 1)]


def test_an_in_place_queue_hands_over_the_tensor_that_is_named():
    def kernel(x, y):
        queue = ready(asc.TPipe(), asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 0), 2)
        tiles = asc.LocalTensor(F32), asc.LocalTensor(F32)
        for start in range(0, 1024, 128):
            for index, tile in enumerate(tiles):
                queue.alloc_tensor(tile)
                asc.data_copy(tile, x[start + 64 * index], 64)
                queue.enque(tile)
            for index in (1, 0):
                queue.deque(tiles[index])
                asc.data_copy(y[start + 64 * index], tiles[index], 64)
                queue.free_tensor(tiles[index])

    x, y = outputs(kernel, *floats())
    assert (y == x).all()


def test_a_bound_buffer_passes_through_two_stages():
    def kernel(x, y):
        queue = ready(asc.TPipe(), asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1), 2)
        for start in range(0, 1024, 64):
            asc.data_copy(tile := queue.alloc_tensor(F32), x[start], 64)
            queue.enque(tile, TPosition.GM, TPosition.VECIN)
            tile = queue.deque(F32, TPosition.GM, TPosition.VECIN)
            asc.adds(tile, tile, 1, 64)
            queue.enque(tile, TPosition.VECOUT, TPosition.GM)
            asc.data_copy(y[start], tile := queue.deque(F32, TPosition.VECOUT, TPosition.GM), 64)
            queue.free_tensor(tile)

    x, y = outputs(kernel, *floats())
    assert (y == x + 1).all()


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("mask", "places"), [(0, [256, 512]), (4, [256, 256])])
def test_tscm_lies_at_the_top_of_l1_for_each_vector_core_or_for_both(chip, mask, places):
    def job():
        below_top = []

        def kernel(x, y):
            queue = ready(asc.TPipe(), asc.TSCM(TPosition.GM, 1, mask))
            for _ in range(2 * asc.ascend_is_aiv()):
                tile = queue.alloc_tensor(F32)
                if not (mask and asc.get_sub_block_idx()):  # One core fills a shared buffer.
                    asc.data_copy(tile, x, 64)
                queue.free_tensor(passed(queue, tile))
                below_top.append(hcclsim.chip().l1_size - tile.get_phy_addr())

        outputs(kernel, *floats(), kind="MIX_AIC_1_2")
        return sorted(below_top)

    assert on(chip, job) == sorted(2 * places)


def test_the_static_allocator_packs_tensors():
    def kernel(x, y):
        allocator = asc.LocalMemAllocator()
        first = allocator.alloc(TPosition.VECIN, asc.half, 20)
        second = allocator.alloc(TPosition.VECOUT, F32, 8)
        assert (first.get_phy_addr(), first.get_size(), second.get_phy_addr()) == (0, 20, 64)
        assert allocator.get_cur_addr() == 96
        allocator.alloc(TPosition.VECCALC, F32, 65536)

    [found] = launch(kernel, *floats())
    assert found.rule == "local-memory-full"
    assert "262240 bytes" in found.message


@twins("pipe-race", "MTE2_MTE3", chips=CHIPS)
def test_a_vecin_queue_does_not_order_a_store(x, y, faulty):
    bound = asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 1) if faulty else bound)
    asc.data_copy(tile := queue.alloc_tensor(F32), x, 64)  # reported
    asc.data_copy(y, passed(queue, tile), 64)  # reported


@twins("pipe-race", "MTE2_V")
def test_a_tbuf_orders_nothing(x, y, faulty):
    pipe, scratch = asc.TPipe(), asc.TBuf()
    pipe.init_buffer(scratch, 256)
    asc.data_copy(tile := scratch.get(F32), x, 64)  # reported
    if not faulty:
        event_id = pipe.fetch_event_id(HardEvent.MTE2_V)
        asc.set_flag(HardEvent.MTE2_V, event_id)
        asc.wait_flag(HardEvent.MTE2_V, event_id)
    asc.abs(tile, tile, 64)  # reported


@twins("pipe-race", "MTE2_MTE3", chips=["A2"], kind="AIC_ONLY")
def test_an_l1_queue_orders_only_mte1(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.A1, 1))
    asc.data_copy(tile := queue.alloc_tensor(F32), x, 64)  # reported
    tile = passed(queue, tile)
    if not faulty:
        asc.set_flag(HardEvent.MTE1_MTE3)
        asc.wait_flag(HardEvent.MTE1_MTE3)
    asc.data_copy(y, tile, 64)  # reported


@twins("queue-starved", "no buffers")
def test_reset_takes_the_buffers_away(x, y, faulty):
    pipe = asc.TPipe()
    queue = ready(pipe, asc.TQue(TPosition.VECIN, 1))
    pipe.reset()
    (queue if faulty else ready(pipe, queue)).alloc_tensor(F32)  # reported


@twins("queue-starved", "empty queue")
def test_deque_with_no_enque(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 1))
    if not faulty:
        queue.enque(queue.alloc_tensor(F32))
    queue.deque(F32)  # reported


@twins("flag-left-set", "never dequeued")
def test_enque_with_no_deque(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 1))
    queue.enque(queue.alloc_tensor(F32))  # reported
    if not faulty:
        queue.deque(F32)


@twins("flag-never-set", "EnQue set MTE2_V")
def test_deque_of_another_stage(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1))
    queue.enque(queue.alloc_tensor(F32), TPosition.GM, TPosition.VECIN)
    queue.deque(F32, *(() if faulty else (TPosition.GM, TPosition.VECIN)))  # reported


@twins("queue-misuse", "freed already")
def test_freeing_twice(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 1))
    queue.free_tensor(old := queue.alloc_tensor(F32))
    new = queue.alloc_tensor(F32)
    queue.free_tensor(old if faulty else new)  # reported


@twins("queue-misuse", "did not allocate")
def test_a_tensor_of_another_queue(x, y, faulty):
    pipe = asc.TPipe()
    own, other = (ready(pipe, asc.TQue(TPosition.VECIN, 1)) for _ in range(2))
    (other if faulty else own).free_tensor(own.alloc_tensor(F32))  # reported


@twins("queue-misuse", "depth is 1")
def test_an_in_place_call_on_an_ordinary_queue(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, int(faulty)))
    queue.alloc_tensor(asc.LocalTensor(F32))  # reported


@twins("queue-misuse", "depth is 0")
def test_an_ordinary_call_on_an_in_place_queue(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, int(not faulty)))
    queue.alloc_tensor(F32)  # reported


@twins("event-ids-exhausted", "at most 8 queue buffers")
def test_nine_buffers_at_one_position(x, y, faulty):
    pipe = asc.TPipe()
    for _ in range(9):
        queue = ready(pipe, asc.TQue(TPosition.VECIN, 1))
        queue.free_tensor(queue.alloc_tensor(F32))  # reported
        if not faulty:
            queue.free_all_event()


@twins("queue-misuse", "still holds")
def test_freeing_the_events_of_a_queue_in_use(x, y, faulty):
    queue = ready(asc.TPipe(), asc.TQue(TPosition.VECIN, 1))
    queue.enque(queue.alloc_tensor(F32))
    if faulty:
        queue.free_all_event()  # reported
    queue.deque(F32)


@pytest.mark.parametrize(
    ("route", "position", "event", "kind"),
    [
        ("VECOUT VECIN", "VECIN", "MTE2_MTE3", "AIV_ONLY"),
        ("VECIN VECOUT", "VECOUT", "MTE2_MTE3", "AIV_ONLY"),
        ("VECCALC", "VECCALC", "MTE2_MTE3", "AIV_ONLY"),
        ("CO2 VECIN", "VECIN", "MTE2_V", "AIV_ONLY"),
        ("VECOUT A1", "A1", "MTE3_MTE1", "AIC_ONLY"),
        ("GM B2", "B2", "MTE2_M", "AIC_ONLY"),
        ("C1", "C1", "MTE2_MTE1", "AIC_ONLY"),
        ("A2", "A2", "MTE1_M", "AIC_ONLY"),
        ("C2", "C2", "MTE1_M", "AIC_ONLY"),
        ("CO1", "CO1", "M_FIX", "AIC_ONLY"),
    ],
)
def test_the_position_and_event_of_each_binding(route, position, event, kind):
    def kernel(x, y):
        pipe, ends = asc.TPipe(), [TPosition[name] for name in route.split()]
        queue = ready(pipe, asc.TQueBind(*ends) if ends[1:] else asc.TQue(*ends), 1, 512)
        queue.enque(tensor := queue.alloc_tensor(F32))
        assert tensor.get_position().name == position
        assert pipe.fetch_event_id(HardEvent[event]) == 1
        queue.deque(F32)

    outputs(kernel, *floats(), kind=kind)


def test_a_cube_cores_pipe_keeps_three_ids_for_matmul():
    def kernel(x, y):
        assert asc.TPipe().fetch_event_id(HardEvent.M_MTE1) == 3

    outputs(kernel, *floats(), kind="AIC_ONLY")


@twins("event-id-clash", "a queue holds", severity="warning")
def test_a_queue_takes_an_id_that_was_only_fetched(x, y, faulty):
    pipe, event = asc.TPipe(), HardEvent.MTE2_V
    queue = ready(pipe, asc.TQue(TPosition.VECIN, 1))
    event_id = pipe.fetch_event_id(event) if faulty else pipe.alloc_event_id(event)
    asc.set_flag(event, event_id)  # reported
    passed(queue, queue.alloc_tensor(F32))
    asc.wait_flag(event, event_id)


@twins("bad-buffer-view", "offset 16")
def test_a_view_off_a_block_boundary(x, y, faulty):
    pipe, scratch = asc.TPipe(), asc.TBuf()
    pipe.init_buffer(scratch, 256)
    scratch.get_with_offset(8, 16 if faulty else 224, F32)  # reported


@pytest.mark.parametrize("position", [TPosition.VECOUT, TPosition.A2])
def test_a_queue_of_the_other_kind_of_core_orders_nothing(position):
    def kernel(x, y):
        queue = ready(asc.TPipe(), asc.TQue(position, 1), 1, 512)
        for _ in range(2):
            queue.free_tensor(passed(queue, queue.alloc_tensor(F32)))

    outputs(kernel, *floats(), kind="MIX_AIC_1_1")


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x, y: asc.TBuf().get(F32), "has no memory"),
        (lambda x, y: asc.TBuf().alloc_tensor(F32), "not a queue"),
        (lambda x, y: asc.TPipe().init_buffer(asc.TBuf(), 2, 64), "has one buffer"),
        (lambda x, y: asc.TPipe().init_buffer(x, 2, 64), "needs a TQue or a TBuf"),
        (lambda x, y: asc.TQueBind(TPosition.A1, TPosition.VECIN), "no queue leads"),
        (lambda x, y: asc.LocalMemAllocator().alloc(TPosition.A1, F32, 8), "hands out UB"),
    ],
)
def test_calls_that_make_no_sense_say_why(kernel, words):
    assert words in refusal(kernel)
