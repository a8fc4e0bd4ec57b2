"""Rules about Hccl's tilings and initialisation."""

from hcclsim._rules.rule import Example, Rule

HOST_CALL_FAILED = Rule(
    "host-call-failed",
    "warning",
    "A tiling call in host code returns its failure value. It is an error if the kernel then uses "
    "the tiling that the call left unfilled.",
    "The call changes nothing, and callers rarely check its result.",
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
    "A setting of an Mc2CcTilingConfig does not reach the tiling. Either its setter is called "
    "after the Mc2InitTiling was filled, or the Mc2InitTiling is filled again, which forgets the "
    "earlier entries.",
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
    "An Hccl object is initialised wrongly. Examples are a null context, a tiling that is not the "
    "kernel's own copy, an object that is initialised twice, and two live objects on one context.",
    "The kernel makes a bad memory access, or the messages overwrite each other and the kernel "
    "hangs.",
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
    "The tiling that is given to InitV2 does not start with a filled Mc2InitTiling.",
    "The server reads a meaningless configuration and gives up.",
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
    "Before InitV2, the call uses uninitialised pointers. After Finalize, no server answers it, "
    "and the kernel hangs.",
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
    "SetCcTilingV2 is given an offset at which there is no filled Mc2CcTiling. If the entry is "
    "filled but the Mc2InitTiling does not list it, it is a warning.",
    "The call usually returns 0 and selects the entry for the wrong op type. The next Prepare then "
    "has no tiling.",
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
    "A Prepare is called, but no tiling has been selected for its op type.",
    "The server reads the wrong bytes as the tiling, and then gives up or computes wrong data.",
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
    "A selected tiling is replaced by another of the same op type before any Prepare has used it.",
    "An Hccl object keeps one tiling for each op type, so the last one that was selected silently "
    "wins.",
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
    "skipLocalRankCopy or skipBufferWindowCopy is set for a chip or a collective that ignores it.",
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

WHAT_IF = Rule(
    "what-if",
    "note",
    "The job is simulated, although the hardware would not run it. It is a note if a group has "
    "more ranks than the chip's Hccl takes. It is a warning if algConfig names an algorithm that "
    "only host collectives have.",
    "The context has no room for that many ranks, or the server refuses the tiling.",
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

DEPRECATED_INIT = Rule(
    "deprecated-init",
    "warning",
    "The deprecated Init is used with the 950's AI CPU server. With other servers and chips, Init "
    "is not reported.",
    "Init does nothing with that server, so the object stays uninitialised.",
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
