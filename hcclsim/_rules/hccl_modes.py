"""Rules about windows, two groups, fine-grained steps, BatchWrite and the CCU."""

from hcclsim._rules.rule import Example, Rule

EARLY_FINALIZE = Rule(
    "early-finalize",
    "error",
    "Finalize<false> is used outside the A3's BatchWrite. A queue with no last barrier only warns.",
    "Delivery is not guaranteed, and the counters stay dirty for the next launch.",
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
    "A window's address is asked for a rank outside the group.",
    "A debug build returns null, and a release build garbage.",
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
    "InterHcclGroupSync names its own or an unknown group, or a handle that never finishes.",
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
    "A fine-grained AlltoAllV's stepSize or algConfig does not fit its ranks or its Iterate.",
    "The counters overshoot, or blocks are reported before they arrive.",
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
    "The client checks none of it, and the result is undefined.",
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
    "Queue mode is used with another op, queue or ending than it allows. A Wait only warns.",
    "Wait returns at once and Query stays 0, so Finalize<true> hangs. A lone barrier times out.",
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
    "On the CCU, a call's data type or reduce op differs from its tiling's.",
    "The tiling wins, silently. Its default is INT8, so the length and the arithmetic are wrong.",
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
    "On the CCU, Commits are out of Prepare order, or an early handle is not waited for.",
    "Turns run in Commit order, but Wait goes by Prepare order: stale data or a hang (inferred).",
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
