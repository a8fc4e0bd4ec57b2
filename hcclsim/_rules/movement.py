"""Rules about copies, and about vector instructions on local tensors."""

from hcclsim._rules.rule import Example, Rule

COPY_TAIL_DROPPED = Rule(
    "copy-tail-dropped",
    "error",
    "A copy's length is not a multiple of 32 bytes.",
    "The length is rounded down, silently.",
    Example(
        "vector",
        """
        ! asc.data_copy(u, x, 20)
        + asc.data_copy(u, x, 24)
        """,
    ),
)

BAD_COPY_PARAMS = Rule(
    "bad-copy-params",
    "error",
    "A copy's burst count, length, spacing or padding is out of range.",
    "Undefined; a value too large for its field loses its high bits (inferred).",
    Example(
        "vector",
        """
        ! asc.data_copy(u, x, asc.DataCopyParams(block_count=2, block_len=1, dst_stride=65536))
        + asc.data_copy(u, x, asc.DataCopyParams(block_count=2, block_len=1, dst_stride=1))
        """,
    ),
)
