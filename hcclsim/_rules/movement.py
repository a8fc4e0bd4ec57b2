"""Rules about copies, and about vector instructions on local tensors."""

from hcclsim._rules.rule import Example, Rule

COPY_TAIL_DROPPED = Rule(
    "copy-tail-dropped",
    "error",
    "A copy's length is not a multiple of 32 bytes.",
    "The length is silently rounded down, so the last elements are not copied.",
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
    "The behaviour is undefined. A value that is too large for its field loses its high bits "
    "(inferred).",
    Example(
        "vector",
        """
        ! asc.data_copy(u, x, asc.DataCopyParams(block_count=2, block_len=1, dst_stride=65536))
        + asc.data_copy(u, x, asc.DataCopyParams(block_count=2, block_len=1, dst_stride=1))
        """,
    ),
)

ATOMIC_LEFT_ON = Rule(
    "atomic-left-on",
    "warning",
    "The kernel ends with an atomic mode still on.",
    "The mode stays on after the kernel, so the next kernel's copies accumulate unless it resets "
    "the mode.",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        > asc.set_atomic_add(asc.float32)
          asc.data_copy(y, u, 64)
        + asc.set_atomic_none()
        """,
    ),
)

ATOMIC_TYPE_MISMATCH = Rule(
    "atomic-type-mismatch",
    "warning",
    "An atomic copy moves a tensor whose type differs from the type that the atomic mode was set "
    "for.",
    "The bytes are combined as elements of the mode's type.",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
          asc.pipe_barrier(PipeID.PIPE_ALL)
        - asc.set_atomic_add(asc.float16)
        + asc.set_atomic_add(asc.float32)
        > asc.data_copy(y, u, 64)
          asc.set_atomic_none()
        """,
    ),
)

OPERANDS_OVERLAP = Rule(
    "operands-overlap",
    "error",
    "An instruction's destination partly overlaps one of its sources. Using exactly the same "
    "elements for both is allowed.",
    "Some elements are overwritten before they are read, so the results are wrong.",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
        ! asc.data_copy(u[8], u, 32)
        + asc.data_copy(u[32], u, 32)
        """,
    ),
)

BAD_VECTOR_PARAMS = Rule(
    "bad-vector-params",
    "error",
    "A parameter of a vector instruction or a high-level call is out of range. For an instruction, "
    "that may be its mask, its number of repeats or a stride. For Compare, it may also be a count "
    "that is not a whole number of 256-byte groups, or a mask that the chip ignores. For a "
    "high-level call, it is a shape, a count or a tiling that breaks a documented constraint.",
    "Lanes beyond the limit are skipped. A value that is too large for its field loses its high "
    "bits (inferred).",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
        ! asc.compare_scalar(v.reinterpret_cast(asc.uint8), u, 0.0, asc.CMPMODE.GT, 50)
        + asc.compare_scalar(v.reinterpret_cast(asc.uint8), u, 0.0, asc.CMPMODE.GT, 64)
        """,
    ),
)

COUNTER_MODE_LEFT_ON = Rule(
    "counter-mode-left-on",
    "warning",
    "The kernel ends with the vector mask still in counter mode.",
    "The mode and the count stay set after the kernel. Unless the next kernel makes a TPipe or "
    "calls InitSocState, its calls with repeats work on the wrong number of elements.",
    Example(
        "vector",
        """
        > asc.set_mask_count()
          asc.set_vector_mask(0, 24)
          asc.duplicate(u, 1.0, asc.MASK_PLACEHOLDER, 1, is_set_mask=False)
        + asc.set_mask_norm()
        + asc.reset_mask()
        """,
    ),
)

WRONG_MASK_MODE = Rule(
    "wrong-mask-mode",
    "error",
    "In counter mode, a vector instruction has a mask of lanes where it needs a count of elements.",
    "The mask's low bits are read as a number of elements, so the instruction runs far past its "
    "tensors (inferred).",
    Example(
        "vector",
        """
          asc.set_mask_count()
        + asc.set_vector_mask(0, 24)
        > asc.duplicate(u, 1.0, asc.MASK_PLACEHOLDER, 1, is_set_mask=False)
          asc.set_mask_norm()
        """,
    ),
)

EMPTY_VECTOR_INSTRUCTION = Rule(
    "empty-vector-instruction",
    "warning",
    "On the 950, a vector instruction has a count of 0, or no repeats.",
    "The 950 is not guaranteed to leave the destination alone, although the A2 and A3 do nothing.",
    Example(
        "vector",
        """
          tail = 256 % 64
        ! asc.duplicate(u, 0.0, tail)
        + if tail:
        +     asc.duplicate(u, 0.0, tail)
        """,
    ),
)
