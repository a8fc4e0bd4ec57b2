"""Rules about windows, two groups, fine-grained steps, BatchWrite and the CCU."""

from hcclsim._rules.rule import Example, Rule

EARLY_FINALIZE = Rule(
    "early-finalize",
    "error",
    "Finalize<false> is used for anything but the A3's BatchWrite. With BatchWrite, it is a "
    "warning if a queue has no QueueBarrier after its last write.",
    "The data is not guaranteed to arrive, and the counters are not cleared for the next launch.",
    Example(
        "hccl",
        """
          hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
        ! hccl.finalize(sync=False)
        + hccl.finalize()
        """,
    ),
)

BAD_WINDOW = Rule(
    "bad-window",
    "error",
    "A kernel asks for the window of a rank that is not in the group.",
    "A debug build returns null, and a release build returns a meaningless address.",
    Example(
        "hccl",
        """
        - right = hccl.get_rank_id() + 1
        + right = (hccl.get_rank_id() + 1) % hccl.get_rank_dim()
        > hccl.get_windows_in_addr(right)
          hccl.finalize()
        """,
        ranks=2,
        options={"chip": "A3"},
    ),
)

BAD_GROUP_SYNC = Rule(
    "bad-group-sync",
    "error",
    "InterHcclGroupSync names the object's own group, an unknown group, or a handle that never "
    "finishes.",
    "The server gives up, or hangs.",
    Example(
        "hccl",
        """
          first = hccl.all_reduce(x, x, 64, FP32, SUM, commit=True)
        ! hccl.inter_hccl_group_sync(0, first)
          hccl.all_gather(x, y, 64, FP32, commit=True)  # one group's tasks run in order anyway
          hccl.finalize()
        """,
        options={"chip": "A3"},
    ),
)

BAD_STEPS = Rule(
    "bad-steps",
    "error",
    "A fine-grained AlltoAllV is set up or iterated wrongly. Its stepSize must divide the number "
    "of ranks and equal the length that Iterate asks for, and its algConfig must be the pairwise "
    "one. Iterate takes no other kind of handle.",
    "The counters overshoot, or Iterate reports blocks before they have arrived.",
    Example(
        "hccl",
        """
          handle = hccl.all_gather(x, y, 64, FP32, commit=True)
        ! hccl.iterate(handle, [0])
        + hccl.wait(handle)
          hccl.finalize()
        """,
        options={"chip": "A3"},
    ),
)

BAD_BATCH_WRITE = Rule(
    "bad-batch-write",
    "error",
    "A BatchWrite has too many records, an unknown queue, or a record that the chip cannot run.",
    "The Hccl object checks none of this, and the result is undefined.",
    Example(
        "batch write",
        """
        - target = 0x1000
        + target = int(y)
          for word, value in {3: 1024 << 32, 4: int(x), 5: target}.items():
              gm(records).set_value(word, value)
          asc.data_cache_clean_and_invalid(records)
        > hccl.batch_write(records, 1)
          hccl.queue_barrier(0)
          hccl.finalize(sync=False)
        """,
        options={"chip": "A3"},
    ),
)

BAD_QUEUE_MODE = Rule(
    "bad-queue-mode",
    "error",
    "A kernel whose tiling has BatchWrite queues breaks the rules of that mode. It may prepare "
    "only BatchWrite, use only the queues that the tiling gives it, and must call QueueBarrier on "
    "all of them or on none. It must end with Finalize<false>. Query is an error, and Wait is a "
    "warning.",
    "Wait returns at once and Query stays at 0, so Finalize<true> hangs. A barrier that some "
    "queues lack times out.",
    Example(
        "batch write",
        """
          for word, value in {3: 1024 << 32, 4: int(x), 5: int(y)}.items():
              gm(records).set_value(word, value)
          asc.data_cache_clean_and_invalid(records)
          hccl.batch_write(records, 1)
          hccl.queue_barrier(0)
        ! hccl.finalize()
        + hccl.finalize(sync=False)
        """,
        options={"chip": "A3"},
    ),
)

CCU_OVERRIDE = Rule(
    "ccu-override",
    "error",
    "With the CCU server, a Prepare's data type or reduce op differs from its tiling's.",
    "The CCU silently uses the tiling's. The tiling's default type is INT8, so both the length and "
    "the arithmetic can be wrong.",
    Example(
        "ccu",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
        ! hccl.all_reduce(x, y, 64, FP32, asc.HcclReduceOp.HCCL_REDUCE_MAX, commit=True)
          hccl.wait(handle)
          hccl.finalize()
        """,
    ),
)

CCU_ORDER = Rule(
    "ccu-order",
    "error",
    "With the CCU server, Commits do not follow the order of the Prepares, or a handle other than "
    "the last is not waited for.",
    "Turns run in the order of the Commits, but Wait goes by the order of the Prepares. So the "
    "kernel reads stale data or hangs (inferred).",
    Example(
        "ccu",
        """
          first, second = (hccl.all_reduce(x + at, y + at, 64, FP32, SUM) for at in (0, 64))
        ! hccl.commit(second)
          hccl.commit(first)
        + hccl.commit(second)
          hccl.wait(first)
          hccl.finalize()
        """,
    ),
)
