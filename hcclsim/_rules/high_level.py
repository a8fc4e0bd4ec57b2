"""Rules about the high-level calls, such as Sigmoid and SoftMax."""

from hcclsim._rules.rule import Example, Rule

SCRATCH_TOO_SMALL = Rule(
    "scratch-too-small",
    "error",
    "A high-level call has less temporary space than it needs.",
    "The call writes past that space, or divides by zero when it splits up its work (inferred).",
    Example(
        "vector",
        """
          asc.duplicate(u, 1.0, 64)
        - scratch = asc.LocalTensor(asc.uint8, TPosition.VECCALC, 0, 16)
        + scratch = asc.LocalTensor(asc.uint8, TPosition.VECCALC, 0, 2048)
        > asc.lgamma(v, u, scratch, 64)
        """,
    ),
)
