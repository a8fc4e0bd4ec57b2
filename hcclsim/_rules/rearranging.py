"""Rules about gathering, sorting, the results of vector instructions, and copies in loops."""

from hcclsim._rules.rule import Example, Rule

BAD_OFFSETS = Rule(
    "bad-offsets",
    "error",
    "An offset of Gather, Gatherb or Scatter is misaligned or too large for the type, or two "
    "offsets of one Scatter are equal.",
    "The kernel goes on, and the elements land in the wrong places or are undefined.",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
          asc.create_vec_index(offsets := v.reinterpret_cast(asc.int32), 0, 32)
        + asc.muls(offsets, offsets, 4, 32)
        > asc.gather(v[32], u, offsets.reinterpret_cast(asc.uint32), 0, 32)
        """,
    ),
)

UNSORTED_QUEUE = Rule(
    "unsorted-queue",
    "error",
    "A queue that is given to MrgSort is not in descending order.",
    "MrgSort always takes the largest of the queues' first scores, so its result is not sorted "
    "(inferred).",
    Example(
        "vector",
        """
          asc.create_vec_index(u, 0.0, 64)
        + asc.muls(u, u, -1.0, 64)
          queues = asc.MrgSortSrcList(u, u[32])
        > asc.mrg_sort(v, queues, asc.MrgSort4Info((16, 16, 0, 0), valid_bit=0b11))
        """,
    ),
)

RESULT_NOT_READY = Rule(
    "result-not-ready",
    "error",
    "Scalar code reads a vector instruction's sum, extreme or count, but that result is not there. "
    "Either no instruction has produced it, or it has another type, or a call of the C API does "
    "not wait for the instruction.",
    "The call returns whatever the special register holds.",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
        - asc.reduce_sum(v, u, v, mask=64, repeat_time=1)
        + asc.reduce_sum(v, u, v, 64)
        > total = asc.get_acc_val(asc.float32)
        """,
    ),
)

LOOP_MODE_LEFT_ON = Rule(
    "loop-mode-left-on",
    "warning",
    "The kernel ends with the loop mode that SetLoopModePara sets for copies still on.",
    "The loops apply to the next copy in that direction, even in another kernel (inferred).",
    Example(
        "vector",
        """
          inward = asc.DataCopyMVType.OUT_TO_UB
        > asc.set_loop_mode_para(asc.LoopModeParams(2, 1, 512, 128), inward)
          asc.data_copy(u, x, 32)
        + asc.reset_loop_mode_para(inward)
        """,
    ),
)

STALE_NDDMA_CACHE = Rule(
    "stale-nddma-cache",
    "error",
    "A multi-dimensional copy reads bytes that have changed since an earlier one read them, with "
    "no NdDmaDci between the two.",
    "The copy may get the old bytes from its 32 KiB cache.",
    Example(
        "vector",
        """
          params = asc.NdDmaParams(asc.NdDmaLoopInfo([2], [1], [32]))
          asc.data_copy(u, y, params)
          asc.duplicate(v, 1.0, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
          asc.data_copy(y, v, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        + asc.nd_dma_dci()
        > asc.data_copy(u, y, params)
        """,
    ),
)
