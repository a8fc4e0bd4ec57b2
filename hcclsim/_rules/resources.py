"""Rules about buffer pools, library synchronisation and debugging calls."""

from hcclsim._rules.rule import Example, Rule

POOL_OVERFLOW = Rule(
    "pool-overflow",
    "error",
    "A buffer does not fit its TBufPool, or the pool makes more buffers than its bufIDSize.",
    "Nothing is checked, so the buffer overlaps its neighbours, or the pool's table overflows.",
    Example(
        "vector",
        """
          pipe, pool = asc.TPipe(), asc.TBufPool(TPosition.VECCALC)
        - pipe.init_buf_pool(pool, 256)
        + pipe.init_buf_pool(pool, 2 * 256)
        > pool.init_buffer(asc.TQue(TPosition.VECIN, 1), 2, 256)
        """,
    ),
)

POOL_NOT_RESET = Rule(
    "pool-not-reset",
    "warning",
    "A kernel turns from one TBufPool to another that shares its memory, without a Reset.",
    "Nothing makes the new stage's writes wait for the old stage's reads.",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
          first, second = asc.TBufPool(TPosition.VECIN), asc.TBufPool(TPosition.VECIN)
          pipe.init_buf_pool(first, 256)
          pipe.init_buf_pool(second, 256, first)
          for pool in (first, second):
              pool.init_buffer(queue := asc.TQue(TPosition.VECIN, 1), 1, 256)
        >     queue.free_tensor(queue.alloc_tensor(asc.float32))
        +     pool.reset()
        """,
    ),
)

SPM_OVERRUN = Rule(
    "spm-overrun",
    "error",
    "WriteSpmBuffer or ReadSpmBuffer goes past the size that InitSpmBuffer was given.",
    "Nothing is checked, so it reaches what follows in GM, such as another core's share.",
    Example(
        "vector",
        """
          pipe = asc.TPipe()
        - pipe.init_spm_buffer(y, 64)
        + pipe.init_spm_buffer(y, 64 * asc.float32.sizeof())
          asc.data_copy(u, x, 64)
        > pipe.write_spm_buffer(u, 64)
        """,
    ),
)
