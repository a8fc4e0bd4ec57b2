"""Rules about Hccl's Prepares, handles and cores."""

from hcclsim._rules.rule import Example, Rule

BAD_PREPARE = Rule(
    "bad-prepare",
    "error",
    "A Prepare has a null buffer, a count of 0, or an invalid data type or reduce op.",
    "A debug build returns -1. A release build passes it on, with undefined results.",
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
    "With 0 it returns the invalid handle, which shipped kernels rely on. Above 255 it wraps.",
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
    "The chip's server lacks this data type or reduce op.",
    "The client accepts it, and the server gives up.",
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
    "The client's arrays overrun.",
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
    "The ranks' blocks overlap in a receive buffer. Other overlaps within one Prepare only warn.",
    "Later turns overwrite earlier ones, silently.",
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
    "Ranks disagree on a collective's op, count, type, reduce op, algorithm or number of turns.",
    "Ranks are matched by position alone, so they hang until the timeout or get wrong data.",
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
    "Ranks differ in a collective's stride, or in how they split its turns into handles.",
    "The AI CPU server tolerates it. The CCU computes remote addresses from the local stride.",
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
    "Commit does nothing and Wait returns -1 at once, so stale data is read.",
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
    "A handle is given more Commits than it has turns. On the CCU it is an error.",
    "The AI CPU client ignores the extra ones. The CCU runs a turn beyond the buffers.",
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
    "A core makes more Waits than it has itself made Commits. On any core but the worker, it is "
    "a warning.",
    "Wait returns -1 at once, and a kernel that ignores that reads stale data.",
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
    "Waits do not follow the order of the Prepares. On the CCU it is an error.",
    "The documents forbid it. On the AI CPU it works if earlier turns are committed (inferred).",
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
    "A core touches a turn's buffers, neither before its Commit nor after a Wait for it.",
    "The server sends stale data, or the core reads it, depending on timing.",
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
    "Nothing orders the worker's Finalize after another core's Wait. Vendor samples do this too.",
    "Finalize clears the counters, so a core that is slow enough hangs.",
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
    "In a mixed kernel with the default config, both AIC 0 and AIV 0 make the Hccl calls.",
    "They share one message area: tasks are doubled or lost, and the kernel hangs.",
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
    "No core that makes the Hccl calls is the worker.",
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
    "A core waits for a handle that it prepared unlike the worker. Other arguments only warn.",
    "Only the worker's Prepares run, so the core waits for another task than it thinks.",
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
    "The server waits for its stop message until it times out.",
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
