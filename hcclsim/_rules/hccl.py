"""Rules about Hccl, on the host and in the kernel."""

from hcclsim._rules.rule import Example, Rule

HOST_CALL_FAILED = Rule(
    "host-call-failed",
    "warning",
    "A host tiling call returns its failure value. Using what it left unfilled is an error.",
    "The call changes nothing, and callers rarely check.",
    Example(
        "hccl host",
        """
          config = host.Mc2CcTilingConfig(world.name, CMD.HCCL_CMD_ALLREDUCE, "")
        + config.get_tiling(tiling.init)
        > config.get_tiling(tiling.reduce)
        """,
    ),
)

HOST_SETTING_LOST = Rule(
    "host-setting-lost",
    "warning",
    "A setter comes after the Mc2InitTiling was filled, or filling it again forgets its entries.",
    "The call returns 0, and the setting is silently lost.",
    Example(
        "hccl host",
        """
          config = host.Mc2CcTilingConfig(world.name, CMD.HCCL_CMD_ALLREDUCE, "")
        - config.get_tiling(tiling.init)
        > config.set_debug_mode(1)
        + config.get_tiling(tiling.init)
        """,
    ),
)

BAD_HCCL_INIT = Rule(
    "bad-hccl-init",
    "error",
    "InitV2 has a null context or no local tiling, or an object or context is initialised twice.",
    "A bad memory access, or messages that overwrite each other and a hang.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
        ! hccl.init_v2(asc.get_hccl_context(1), tiling)
        + hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.finalize()
        """,
    ),
)

BAD_INIT_TILING = Rule(
    "bad-init-tiling",
    "error",
    "The tiling given to InitV2 does not start with a filled Mc2InitTiling.",
    "The server reads a garbage configuration and gives up.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
        ! hccl.init_v2(asc.get_hccl_context(0), tiling.reduce)
        + hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.finalize()
        """,
    ),
)

HCCL_NOT_LIVE = Rule(
    "hccl-not-live",
    "error",
    "An Hccl call comes before InitV2, or after Finalize.",
    "Before, it uses uninitialised pointers. After, nobody serves it, and the kernel hangs.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
        ! hccl.set_cc_tiling_v2(REDUCE)
          hccl.init_v2(asc.get_hccl_context(0), tiling)
        + hccl.set_cc_tiling_v2(REDUCE)
          hccl.finalize()
        """,
    ),
)

BAD_CC_TILING = Rule(
    "bad-cc-tiling",
    "error",
    "SetCcTilingV2's offset is not that of a filled Mc2CcTiling. An unlisted one only warns.",
    "The call usually returns 0 and sets the wrong slot; the next Prepare then has no tiling.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
          hccl.init_v2(asc.get_hccl_context(0), tiling)
        ! hccl.set_cc_tiling_v2(0)
        + hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "reduce"))
          hccl.finalize()
        """,
    ),
)

NO_CC_TILING = Rule(
    "no-cc-tiling",
    "error",
    "A Prepare's op type has no tiling set.",
    "The server reads the wrong bytes as the tiling: it gives up, or computes wrong data.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
          hccl.init_v2(asc.get_hccl_context(0), tiling)
        - hccl.set_cc_tiling_v2(REDUCE)
        + hccl.set_cc_tiling_v2(GATHER)
        > hccl.all_gather(x, y, 64, FP32, commit=True)
          hccl.finalize()
        """,
        ranks=2,
    ),
)

CC_TILING_OVERWRITTEN = Rule(
    "cc-tiling-overwritten",
    "warning",
    "A tiling is replaced by another of its op type before any Prepare used it.",
    "There is one slot for each op type, and the last tiling set wins, silently.",
    Example(
        "job",
        """
          class Tiling(asc.Struct):
              init: asc.Mc2InitTiling
              entries: asc.Mc2CcTiling * 2
          @asc.jit
          def kernel(x, tiling):
              hccl = asc.Hccl()
              hccl.init_v2(asc.get_hccl_context(0), tiling)
        >     hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "entries[0]"))
        !     hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "entries[1]"))
              hccl.all_gather(x, x, 8, asc.HcclDataType.HCCL_DATA_TYPE_FP64, commit=True)
        +     hccl.set_cc_tiling_v2(asc.offsetof(Tiling, "entries[1]"))
              hccl.finalize()
          tiling = Tiling()
          config = host.Mc2CcTilingConfig(world.name, asc.HcclCMDType.HCCL_CMD_ALLGATHER, "")
          for part in (tiling.init, *tiling.entries):
              config.get_tiling(part)
          kernel[1](np.ones(8), tiling)
        """,
    ),
)

WRONG_CC_TILING = Rule(
    "wrong-cc-tiling",
    "error",
    "The selected tiling names another group, or an algConfig that the A3 does not know.",
    "The server gives up, and the launch fails.",
    Example(
        "hccl tiling",
        """
        - algorithm = "AllReduce=level0:double_ring"
        + algorithm = "AllReduce=level0:doublering"
          config = host.Mc2CcTilingConfig(world.name, CMD.HCCL_CMD_ALLREDUCE, algorithm)
          config.get_tiling(tiling.init)
          config.get_tiling(tiling.reduce)
        """,
        ranks=2,
        options={"chip": "A3"},
        reported_at="hccl.all_reduce",
    ),
)

TILING_FLAG_IGNORED = Rule(
    "tiling-flag-ignored",
    "warning",
    "skipLocalRankCopy or skipBufferWindowCopy is set for a chip or op that ignores it.",
    "The flag has no effect.",
    Example(
        "hccl tiling",
        """
          config = host.Mc2CcTilingConfig(world.name, CMD.HCCL_CMD_ALLREDUCE, "")
        - config.set_skip_local_rank_copy(1)
          config.get_tiling(tiling.init)
          config.get_tiling(tiling.reduce)
        """,
        reported_at="hccl.all_reduce",
    ),
)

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

WHAT_IF = Rule(
    "what-if",
    "note",
    "A group has more ranks than the chip's Hccl takes. It is simulated all the same.",
    "The context has no room for the ranks, so the kernel cannot run.",
    Example(
        "job",
        """
        - group = world
        + group = hcclsim.new_group(range(32))
          @asc.jit
          def kernel(tiling):
              hccl = asc.Hccl()
        >     hccl.init_v2(asc.get_hccl_context(0), tiling)
              hccl.finalize()
          if group:
              tiling = asc.Mc2InitTiling()
              host.Mc2CcTilingConfig(group.name, 2, "").get_tiling(tiling)
              kernel[1](tiling, groups=[group])
        """,
        ranks=33,
        options={"chip": "A2"},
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
    "A core makes more Waits than it has itself made Commits.",
    "Wait returns -1 at once, and a kernel that ignores that reads stale data.",
    Example(
        "hccl",
        """
          handle = hccl.all_reduce(x, y, 64, FP32, SUM)
        - if asc.get_block_idx() == 0:
        -     hccl.commit(handle)
        + hccl.commit(handle)
        > hccl.wait(handle)
          asc.sync_all()
          hccl.finalize()
        """,
        blocks=2,
        kernel_type="MIX_AIV_1_0",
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

DEPRECATED_INIT = Rule(
    "deprecated-init",
    "warning",
    "The deprecated Init is used with the 950's AI CPU server. Elsewhere it is silent.",
    "It does nothing there, so the object stays uninitialised.",
    Example(
        "hccl set-up",
        """
          hccl = asc.Hccl()
        ! hccl.init(asc.get_hccl_context(0), tiling.init)
        + hccl.init_v2(asc.get_hccl_context(0), tiling)
          hccl.finalize()
        """,
    ),
)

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
