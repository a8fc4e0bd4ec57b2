"""Rules about Hccl's Prepares, handles and cores."""

from hcclsim._rules.rule import Example, Rule

BAD_PREPARE = Rule(
    "bad-prepare",
    "error",
    "A Prepare has a null buffer, a count of 0, or an invalid data type or reduce op.",
    "A debug build returns -1. A release build passes the arguments on to the server, with "
    "undefined results.",
    Example(
        "hccl",
        """
          tail = 256 % 64
        ! hccl.all_reduce(x, y, tail, FP32, SUM, commit=True)
        + if tail:
        +     hccl.all_reduce(x, y, tail, FP32, SUM, commit=True)
          hccl.finalize()
        """,
    ),
)

REPEAT_OUT_OF_RANGE = Rule(
    "repeat-out-of-range",
    "warning",
    "A Prepare's repeat is 0, or above 255.",
    "With 0, the Prepare returns the invalid handle, which the vendor's kernels rely on. A value "
    "above 255 wraps round.",
    Example(
        "hccl",
        """
          tails = 0
        ! hccl.all_reduce(x, y, 64, FP32, SUM, repeat=tails, commit=True)
        + if tails:
        +     hccl.all_reduce(x, y, 64, FP32, SUM, repeat=tails, commit=True)
          hccl.finalize()
        """,
    ),
)

UNSUPPORTED_COLLECTIVE = Rule(
    "unsupported-collective",
    "error",
    "The chip's Hccl server does not support this data type or reduce op.",
    "The Prepare succeeds, and then the server gives up.",
    Example(
        "hccl",
        """
        - op = asc.HcclReduceOp.HCCL_REDUCE_PROD
        + op = asc.HcclReduceOp.HCCL_REDUCE_MAX
        > hccl.all_reduce(x, y, 64, FP32, op, commit=True)
          hccl.finalize()
        """,
    ),
)

TOO_MANY_PREPARES = Rule(
    "too-many-prepares",
    "error",
    "A group is given more than 63 Prepares in one launch.",
    "The Hccl object writes past the ends of its arrays of handles.",
    Example(
        "hccl",
        """
        - for tile in range(64):
        !     hccl.all_reduce(x + 4 * tile, y + 4 * tile, 4, FP32, SUM, commit=True)
        + hccl.all_reduce(x, y, 4, FP32, SUM, repeat=64, commit=True)
          hccl.finalize()
        """,
        ranks=2,
    ),
)

BLOCKS_OVERLAP = Rule(
    "blocks-overlap",
    "error",
    "The blocks of two ranks overlap in a collective's receive buffer. Any other overlap among one "
    "Prepare's buffers is a warning.",
    "Later turns silently overwrite the data of earlier ones.",
    Example(
        "hccl",
        """
        ! hccl.all_gather(x, y, 32, FP32, stride_count=0, repeat=2, commit=True)
        + hccl.all_gather(x, y, 32, FP32, stride_count=64, repeat=2, commit=True)
          hccl.finalize()
        """,
        ranks=2,
    ),
)

COLLECTIVE_MISMATCH = Rule(
    "collective-mismatch",
    "error",
    "Ranks disagree on a collective's kind, count, data type, reduce op, algorithm or number of "
    "turns.",
    "The ranks' collectives are matched by their order alone, so the ranks hang until the timeout "
    "or get wrong data.",
    Example(
        "hccl",
        """
          if hccl.get_rank_id() == 0:
        >     hccl.all_reduce(x, x, 64, FP32, SUM, commit=True)
              hccl.all_gather(x, y, 64, FP32, commit=True)
          else:
        !     hccl.all_gather(x, y, 64, FP32, commit=True)
              hccl.all_reduce(x, x, 64, FP32, SUM, commit=True)
        +     hccl.all_gather(x, y, 64, FP32, commit=True)
          hccl.finalize()
        """,
        ranks=2,
    ),
    fatal=True,
)

COLLECTIVE_DIFFERS = Rule(
    "collective-differs",
    "warning",
    "Ranks give a collective different strides, or divide its turns among Prepares in different "
    "ways.",
    "The AI CPU server tolerates this. The CCU computes other ranks' addresses from this rank's "
    "stride.",
    Example(
        "hccl",
        """
        - stride = 64 + 8 * hccl.get_rank_id()
        + stride = 64
        > hccl.all_gather(x, y, 32, FP32, stride, commit=True)
          hccl.finalize()
        """,
        ranks=2,
    ),
)

BAD_HANDLE = Rule(
    "bad-handle",
    "error",
    "Commit, Wait or Query is given a handle that this core has not prepared.",
    "Commit does nothing and Wait returns -1 at once, so the kernel reads stale data.",
    Example(
        "hccl",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
        ! hccl.wait(handle + 1)
        + hccl.wait(handle)
          hccl.finalize()
        """,
    ),
)

EXTRA_COMMIT = Rule(
    "extra-commit",
    "warning",
    "A handle is given more Commits than it has turns. With the CCU server, it is an error.",
    "With the AI CPU server, the extra Commits are ignored. The CCU runs an extra turn, past the "
    "ends of the buffers.",
    Example(
        "hccl",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
        ! hccl.commit(handle)
          hccl.finalize()
        """,
    ),
)

MISSING_COMMIT = Rule(
    "missing-commit",
    "error",
    "Finalize is called while a prepared turn has not been committed.",
    "Finalize waits for that turn until the timeout.",
    Example(
        "hccl",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM, repeat=2)
          hccl.commit(handle)
        + hccl.commit(handle)
        > hccl.finalize()
        """,
    ),
    fatal=True,
)

WAIT_WITHOUT_COMMIT = Rule(
    "wait-without-commit",
    "error",
    "A core calls Wait on a handle more often than that core has called Commit. On any core but "
    "the worker, it is a warning.",
    "Wait returns -1 at once, and a kernel that ignores this result reads stale data.",
    Example(
        "hccl",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM)
        ! hccl.wait(handle)
          hccl.commit(handle)
        + hccl.wait(handle)
          hccl.finalize()
        """,
    ),
)

WAIT_OUT_OF_ORDER = Rule(
    "wait-out-of-order",
    "warning",
    "Waits do not follow the order of the Prepares. With the CCU server, it is an error.",
    "The vendor's documents forbid this. With the AI CPU server, it works if the earlier turns "
    "have been committed (inferred).",
    Example(
        "hccl",
        """
          first = hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
          second = hccl.all_reduce(x + 64, y + 64, 64, FP32, SUM, commit=True)
        - hccl.wait(second)
        > hccl.wait(first)
        + hccl.wait(second)
          hccl.finalize()
        """,
    ),
)

HCCL_BUFFER_RACE = Rule(
    "hccl-buffer-race",
    "error",
    "A core touches a turn's buffers while the server may be using them. The access is ordered "
    "neither before the turn's Commit nor after a Wait for the turn.",
    "Depending on timing, the server sends stale data or the core reads stale data.",
    Example(
        "hccl",
        """
          half = asc.LocalTensor(asc.float32, TPosition.VECOUT, 0, 32)
          asc.duplicate(half, 2.0, 32)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        > asc.data_copy(gm(x + 32 * asc.get_block_idx()), half, 32)
        - asc.pipe_barrier(PipeID.PIPE_ALL)
        + asc.sync_all()
        > hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
          hccl.finalize()
        """,
        ranks=2,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

FINALIZE_RACE = Rule(
    "finalize-race",
    "warning",
    "Nothing makes the worker's Finalize come after another core's Wait. Some of the vendor's "
    "samples have this fault too.",
    "Finalize clears the counters that Wait reads, so a core that is slow enough hangs.",
    Example(
        "hccl",
        """
        > hccl.wait(hccl.all_reduce(x, y, 64, FP32, SUM, commit=True))
        + asc.sync_all()
        > hccl.finalize()
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

TWO_WORKERS = Rule(
    "two-workers",
    "error",
    "Two cores both post to the Hccl server. In a mixed kernel with the default config, both AIC 0 "
    "and AIV 0 do so if they make the Hccl calls.",
    "The two cores share one message area, so tasks are doubled or lost, and the kernel hangs.",
    Example(
        "hccl set-up",
        """
        - hccl = asc.Hccl()
        + hccl = asc.Hccl(config=asc.HcclServerConfig(asc.CoreType.ON_AIV, 0))
          hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.set_cc_tiling_v2(REDUCE)
        > hccl.all_reduce(x, y, 64, FP32, SUM, commit=True)
          hccl.finalize()
        """,
        kernel_type="MIX_AIC_1_2",
    ),
    fatal=True,
)

NO_WORKER = Rule(
    "no-worker",
    "error",
    "None of the cores that make the Hccl calls is the worker, which is the one core whose calls "
    "reach the server.",
    "Nothing is sent, and any Wait hangs.",
    Example(
        "hccl set-up",
        """
        - hccl = asc.Hccl(config=asc.HcclServerConfig(asc.CoreType.ON_AIC, 0))
        + hccl = asc.Hccl(config=asc.HcclServerConfig(asc.CoreType.ON_AIV, 0))
        > hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.finalize()
        """,
    ),
    fatal=True,
)

CORES_DISAGREE = Rule(
    "cores-disagree",
    "error",
    "A core waits for a handle that it prepared differently from the worker. If the collective and "
    "its number of turns agree, and only other arguments differ, it is a warning.",
    "Only the worker's Prepares run, so the core waits for a different task from the one that it "
    "expects.",
    Example(
        "hccl",
        """
        - if asc.get_block_idx() == 0:
        !     hccl.all_reduce(x, x, 64, FP32, SUM, commit=True)
        + hccl.all_reduce(x, x, 64, FP32, SUM, commit=True)
        > hccl.wait(hccl.all_gather(x, y, 64, FP32, commit=True))
          asc.sync_all()
          hccl.finalize()
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
    ),
)

MISSING_FINALIZE = Rule(
    "missing-finalize",
    "error",
    "The kernel ends, and the worker has not called Finalize.",
    "The server waits for the message that stops it until it times out.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
        > hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.set_cc_tiling_v2(REDUCE)
          hccl.wait(hccl.all_reduce(x, y, 64, FP32, SUM, commit=True))
        + hccl.finalize()
        """,
    ),
)
