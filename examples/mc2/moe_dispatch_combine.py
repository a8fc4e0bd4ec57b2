"""MoE dispatch and combine: tokens go to their experts, and the weighted results come back.

hcclsim launch -n 4 --chip A3 examples/mc2/moe_dispatch_combine.py

There is no Prepare, Commit or Wait. Vector cores write into other ranks' windows and poll flags.
Experts are spread over an expert-parallel (EP) group, and each is sharded over a tensor-parallel
(TP) group, whose ranks all need its tokens and each give a partial result:

    dispatch:  token --EP--> the expert's rank --TP--> every shard of the expert
    combine:   partial results --TP--> summed --EP--> the token's rank, weighted and summed

Nothing holds the ranks together between rounds, so successive rounds use alternate halves of each
window. With --real, on 16 ranks: H=7168, 8 tokens, top-3, 8 EP x 2 TP.
"""

import common
import numpy as np
from common import gm, own_share, scratch

import hcclsim
from hcclsim import asc
from hcclsim.asc import PipeID, TPosition
from hcclsim.testing import assert_close

#       H, tokens, top-k, experts on a rank, vector cores
SMALL = 64, 4, 2, 2, 3
REAL = 7168, 8, 3, 4, 48

WORDS = 8  # int32s in a 32-byte block, which is the size of a status and of a token's origin
FLAG, COUNT = 0, 1  # the words of a status
ORIGIN_WORDS = 4  # TP rank, EP rank, token, top-k slot
SLOT_ALIGNMENT = 512
STATE_BYTES = 512  # for each core, at the start of the EP input window
HALVES_START = 64 * STATE_BYTES


class Tiling(asc.Struct):
    init: asc.Mc2InitTiling
    collective: asc.Mc2CcTiling
    h: asc.uint32
    tokens: asc.uint32
    top_k: asc.uint32
    experts: asc.uint32  # on each rank


def aligned(nbytes):
    return asc.ceildiv(nbytes, SLOT_ALIGNMENT) * SLOT_ALIGNMENT


class Mailboxes:
    """One half of a window on every rank of a group: a status for each box, then their slots."""

    def __init__(self, pipe, window_of, own_rank, half, boxes, capacity, h):
        self.window_of, self.own_rank, self.boxes = window_of, own_rank, boxes
        self.slot_bytes = aligned(2 * h + 4 * WORDS)
        self.box_bytes, self.status_bytes = capacity * self.slot_bytes, aligned(boxes * 4 * WORDS)
        self.start = HALVES_START + half * (self.status_bytes + boxes * self.box_bytes)
        self.seen = scratch(pipe, asc.int32, boxes * WORDS)
        self.outgoing = scratch(pipe, asc.int32, WORDS)
        for word in range(WORDS):
            self.outgoing.set_value(word, int(word == FLAG))

    def status(self, rank, box):
        return (self.window_of(rank) + self.start).cast(asc.int32) + box * WORDS

    def slot(self, rank, box, position=0):
        offset = self.status_bytes + box * self.box_bytes + position * self.slot_bytes
        return (self.window_of(rank) + self.start + offset).cast(asc.half)

    def set_count(self, count):
        self.outgoing.set_value(COUNT, count)

    def set_flag(self, rank, box):
        """The box's slots must have been written by now."""
        asc.data_copy(gm(self.status(rank, box)), self.outgoing, WORDS)

    def read(self, boxes, word):
        """That word of the status of a range of this rank's boxes."""
        asc.data_copy(self.seen, gm(self.status(self.own_rank, boxes.start)), len(boxes) * WORDS)
        return [self.seen.get_value(index * WORDS + word) for index in range(len(boxes))]

    def wait(self, boxes):
        """Spin until all of these boxes are full. Then lower their flags for the next round."""
        while boxes and sum(self.read(boxes, FLAG)) < len(boxes):
            pass
        for box in boxes:
            asc.write_gm_by_pass_dcache(self.status(self.own_rank, box) + FLAG, 0)


class Stage:
    """What dispatch and combine both need on a core."""

    def __init__(self, tiling):
        self.tiling, self.pipe = tiling, asc.TPipe()
        self.ep, self.tp = asc.Hccl(), asc.Hccl()
        for index, hccl in enumerate((self.ep, self.tp)):
            hccl.init_v2(asc.get_hccl_context(index), tiling)
        self.ep_rank, self.ep_size = self.ep.get_rank_id(), self.ep.get_rank_dim()
        self.tp_rank, self.tp_size = self.tp.get_rank_id(), self.tp.get_rank_dim()
        # Each core has a word that names the half in use. Like the window, it outlives the launch.
        states = self.ep.get_windows_in_addr(self.ep_rank)
        self.state = (states + asc.get_block_idx() * STATE_BYTES).cast(asc.int32)
        self.with_origin = tiling.h + 2 * WORDS  # halves in a token that its origin follows
        self.queue = asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
        self.pipe.init_buffer(self.queue, 2, self.with_origin * asc.half.sizeof())

    def mailboxes(self, window_of, own_rank, boxes, capacity):
        half = asc.read_gm_by_pass_dcache(self.state)
        return Mailboxes(self.pipe, window_of, own_rank, half, boxes, capacity, self.tiling.h)

    def fetch(self, address, count):
        """Bring halves into UB on their way to other GM. The caller frees the tensor."""
        row = self.queue.alloc_tensor(asc.half)
        asc.data_copy(row, gm(address), count)
        self.queue.enque(row)
        return self.queue.deque(asc.half)


class Dispatch(Stage):
    """EP boxes go by (expert, source EP rank), and TP boxes by (that, source TP rank)."""

    def __init__(self, tiling):
        super().__init__(tiling)
        asc.write_gm_by_pass_dcache(self.state, 1 - asc.read_gm_by_pass_dcache(self.state))
        boxes, ep, tp = tiling.experts * self.ep_size, self.ep, self.tp
        self.ep_mail = self.mailboxes(ep.get_windows_in_addr, self.ep_rank, boxes, tiling.tokens)
        boxes *= self.tp_size
        self.tp_mail = self.mailboxes(tp.get_windows_in_addr, self.tp_rank, boxes, tiling.tokens)

    def box_of(self, expert):
        """Its rank, and the box there that this rank fills."""
        rank, local = divmod(expert, self.tiling.experts)
        return rank, local * self.ep_size + self.ep_rank

    def send_tokens(self, x, chosen):
        h = self.tiling.h
        for pair in own_share(len(chosen)):
            token, choice = divmod(pair, self.tiling.top_k)
            row = self.fetch(x + token * h, h)
            origin = row[h].reinterpret_cast(asc.int32)
            for word, value in enumerate((self.tp_rank, self.ep_rank, token, choice, 0, 0, 0, 0)):
                origin.set_value(word, value)
            position = chosen[:pair].count(chosen[pair])
            slot = self.ep_mail.slot(*self.box_of(chosen[pair]), position)
            asc.data_copy(gm(slot), row, self.with_origin)
            self.queue.free_tensor(row)

    def send_counts(self, chosen):
        for expert in own_share(self.ep_size * self.tiling.experts):  # also those with no tokens
            self.ep_mail.set_count(chosen.count(expert))
            self.ep_mail.set_flag(*self.box_of(expert))

    def share_with_shards(self):
        ep_mail, tp_mail, boxes = self.ep_mail, self.tp_mail, own_share(self.ep_mail.boxes)
        ep_mail.wait(boxes)
        for box in boxes:
            [count] = ep_mail.read(range(box, box + 1), COUNT)
            tp_mail.set_count(count)
            tp_box = box * self.tp_size + self.tp_rank
            for position in range(count):
                row = self.fetch(ep_mail.slot(self.ep_rank, box, position), self.with_origin)
                for shard in range(self.tp_size):
                    asc.data_copy(gm(tp_mail.slot(shard, tp_box, position)), row, self.with_origin)
                self.queue.free_tensor(row)
            asc.pipe_barrier(PipeID.PIPE_MTE3)  # or the flag could overtake the rows
            for shard in range(self.tp_size):
                tp_mail.set_flag(shard, tp_box)

    def compact(self, expanded, origins, expert_rows):
        h, mail = self.tiling.h, self.tp_mail
        counts = mail.read(range(mail.boxes), COUNT)
        slots = [(box, position) for box, count in enumerate(counts) for position in range(count)]
        for index in own_share(len(slots)):
            row = self.fetch(mail.slot(self.tp_rank, *slots[index]), self.with_origin)
            asc.data_copy(gm(expanded + index * h), row, h)
            origin, size = row[h].reinterpret_cast(asc.int32), 4 * ORIGIN_WORDS
            target = gm(origins + index * ORIGIN_WORDS)
            asc.data_copy_pad(target, origin, asc.DataCopyExtParams(1, size))
            self.queue.free_tensor(row)
        if asc.get_block_idx() == 0:
            sources = self.ep_size * self.tp_size
            for expert in range(self.tiling.experts):
                rows = sum(counts[expert * sources : (expert + 1) * sources])
                asc.write_gm_by_pass_dcache(expert_rows + expert, rows)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def dispatch(x, expert_ids, expanded, origins, expert_rows, tiling):
    stage = Dispatch(tiling)
    chosen = [gm(expert_ids).get_value(pair) for pair in range(tiling.tokens * tiling.top_k)]
    stage.send_tokens(x, chosen)
    asc.sync_all()  # a flag speaks for the tokens that every core has written
    stage.send_counts(chosen)
    stage.share_with_shards()
    stage.tp_mail.wait(own_share(stage.tp_mail.boxes))
    asc.sync_all()  # each core has seen only its own share of the flags
    stage.compact(expanded, origins, expert_rows)


class Combine(Stage):
    """A box holds one row. EP boxes go by (token, slot); TP boxes by (EP rank, that, shard)."""

    def __init__(self, tiling, origins, expert_rows):
        super().__init__(tiling)
        self.pairs, ep, tp = tiling.tokens * tiling.top_k, self.ep, self.tp
        self.ep_mail = self.mailboxes(ep.get_windows_out_addr, self.ep_rank, self.pairs, 1)
        boxes = self.ep_size * self.pairs * self.tp_size
        self.tp_mail = self.mailboxes(tp.get_windows_out_addr, self.tp_rank, boxes, 1)
        self.rows = common.FloatRows(self.pipe, tiling.h)
        self.term, self.total = (scratch(self.pipe, asc.float32, tiling.h) for _ in range(2))
        self.row_count = sum(gm(expert_rows).get_value(each) for each in range(tiling.experts))
        self.origins = gm(origins)

    def own_rows(self):
        """This core's rows: each one's index, TP rank, EP rank, EP box and first TP box."""
        for index in own_share(self.row_count):
            words = (self.origins.get_value(index * ORIGIN_WORDS + w) for w in range(ORIGIN_WORDS))
            shard, source, token, choice = words
            pair = token * self.tiling.top_k + choice
            yield index, shard, source, pair, (source * self.pairs + pair) * self.tp_size

    def add_up(self, mail, first_box, weights, target):
        """Wait for a box for each weight. Sum them in float, and round once."""
        boxes = range(first_box, first_box + len(weights))
        mail.wait(boxes)
        asc.duplicate(self.total, 0, self.tiling.h)
        for box, weight in zip(boxes, weights, strict=True):
            self.rows.load(self.term, mail.slot(mail.own_rank, box))
            asc.axpy(self.total, self.term, weight, self.tiling.h)
        self.rows.store(target, self.total)

    def send_results(self, partials):
        h = self.tiling.h
        for index, shard, _, _, tp_box in self.own_rows():
            row = self.fetch(partials + index * h, h)
            asc.data_copy(gm(self.tp_mail.slot(shard, tp_box + self.tp_rank)), row, h)
            self.queue.free_tensor(row)
            asc.pipe_barrier(PipeID.PIPE_MTE3)
            self.tp_mail.set_flag(shard, tp_box + self.tp_rank)
        for _, shard, source, pair, tp_box in self.own_rows():
            if shard == self.tp_rank:
                target = self.ep_mail.slot(source, pair)
                self.add_up(self.tp_mail, tp_box, [1] * self.tp_size, target)
                asc.pipe_barrier(PipeID.PIPE_MTE3)
                self.ep_mail.set_flag(source, pair)

    def weigh_results(self, scales, y):
        top_k = self.tiling.top_k
        for token in own_share(self.tiling.tokens):
            weights = [gm(scales).get_value(token * top_k + choice) for choice in range(top_k)]
            self.add_up(self.ep_mail, token * top_k, weights, y + token * self.tiling.h)


@asc.jit(kernel_type=asc.KernelType.MIX_AIV_1_0)
def combine(partials, origins, expert_rows, scales, y, tiling):
    stage = Combine(tiling, origins, expert_rows)
    stage.send_results(partials)
    stage.weigh_results(scales, y)


def make_groups(tp_size):
    """This rank's EP and TP groups. The ranks of a TP group are neighbours."""
    ranks = np.arange(hcclsim.world().size).reshape(-1, tp_size)
    groups = [hcclsim.new_group(members) for members in (*ranks.T, *ranks)]
    return [group for group in groups if group]


def make_inputs(tiling, ep_size, routing, *seed):
    """A rank's tokens, the experts that each has chosen, and their weights."""
    experts = tiling.experts * (1 if routing == "one-rank" else ep_size)
    scores = common.random_halves((tiling.tokens, experts), "scores", *seed)
    expert_ids = np.argsort(scores)[:, : tiling.top_k].astype(np.int32)
    scales = np.abs(common.random_halves(expert_ids.shape, "scales", *seed)).astype(np.float32)
    return common.random_halves((tiling.tokens, tiling.h), "x", *seed), expert_ids, scales


def run_shard(x, expert, shard):
    """Stands in for one shard of an expert's network."""
    return x * common.random_halves(x.shape[-1], "expert", int(expert), shard)


def run_round(blocks, tiling, ep, tp, routing, number):
    h, experts = tiling.h, range(ep.rank * tiling.experts, (ep.rank + 1) * tiling.experts)
    sources = np.ndindex(ep.size, tp.size)
    inputs = {each: make_inputs(tiling, ep.size, routing, number, *each) for each in sources}
    x, expert_ids, scales = inputs[ep.rank, tp.rank]
    capacity = len(inputs) * tiling.tokens * min(tiling.experts, tiling.top_k)
    expanded, origins = common.unwritten(capacity, h), np.zeros((capacity, ORIGIN_WORDS), np.int32)
    expert_rows, y = np.zeros(tiling.experts, np.int32), common.unwritten(*x.shape)

    dispatch[blocks](x, expert_ids, expanded, origins, expert_rows, tiling, groups=[ep, tp])

    partials, start = common.unwritten(capacity, h), 0
    for expert, count in zip(experts, expert_rows, strict=True):
        wanted = [
            (shard, source, *pair)
            for (source, shard), (_, ids, _) in inputs.items()
            for pair in np.argwhere(ids == expert)
        ]
        rows, start = slice(start, start + count), start + count
        assert_close(origins[rows], np.reshape(wanted, (-1, ORIGIN_WORDS)))
        tokens = [inputs[source, shard][0][token] for shard, source, token, _ in wanted]
        assert_close(expanded[rows], np.array(tokens, np.float16).reshape(-1, h), exact=True)
        partials[rows] = run_shard(expanded[rows], expert, tp.rank)

    combine[blocks](partials, origins, expert_rows, scales, y, tiling, groups=[ep, tp])

    expected = np.zeros(x.shape, np.float32)
    for (token, choice), expert in np.ndenumerate(expert_ids):
        shards = [run_shard(x[token], expert, shard) for shard in range(tp.size)]
        result = np.sum(shards, axis=0, dtype=np.float32).astype(np.float16)
        expected[token] += scales[token, choice] * result
    assert_close(y, expected, axes=("token", "column"))


def main(argv=None):
    size, parser = hcclsim.world().size, common.parser(__doc__)
    add = parser.add_argument
    add("--tp", type=int, default=1 if size < 4 or size % 2 else 2, help="ranks in a TP group")
    add(
        "--rounds",
        nargs="+",
        choices=["spread", "one-rank"],
        default=["spread", "one-rank", "spread"],
        help="each round's routing; one-rank sends every token to the experts of EP rank 0",
    )
    args = parser.parse_args(argv)
    if args.tp < 1 or size % args.tp:
        parser.error("--tp must divide the number of ranks")
    h, tokens, top_k, experts, blocks = REAL if args.real else SMALL
    ep, tp = make_groups(args.tp)
    tiling = Tiling(h=h, tokens=tokens, top_k=top_k, experts=experts)
    command = asc.HcclCMDType.HCCL_CMD_ALLTOALLV
    common.fill_collective(tiling, ep, command, "AlltoAll=level0:fullmesh;level1:pairwise")

    for number, routing in enumerate(args.rounds):
        run_round(blocks, tiling, ep, tp, routing, number)
    common.announce(
        f"MoE dispatch and combine, H={h}, {ep.size} EP x {tp.size} TP, rounds={len(args.rounds)}"
    )


if __name__ == "__main__":
    main()
