"""Rules about Matmul."""

from hcclsim._rules.rule import Example, Rule

BAD_MATMUL_SHAPE = Rule(
    "bad-matmul-shape",
    "error",
    "An org or single shape has a size that is not positive.",
    "A debug build asserts. A release build computes addresses from it.",
    Example(
        "matmul",
        """
        ! mm.set_org_shape(64, 64, 0)
        + mm.set_org_shape(64, 64, 64)
        """,
        kernel_type="AIC_ONLY",
    ),
    fatal=True,
)

ORG_SHAPE_TOO_SMALL = Rule(
    "org-shape-too-small",
    "error",
    "A core's block is wider than the row stride that the org shape gives.",
    "Rows overlap, silently.",
    Example(
        "matmul",
        """
        - mm.set_org_shape(64, 64, 32)
        + mm.set_org_shape(64, 64, 64)
          mm.set_tensor_a(a)
          mm.set_tensor_b(b)
        > mm.iterate_all(c)
        """,
        kernel_type="AIC_ONLY",
    ),
)

BAD_CUBE_TILING = Rule(
    "bad-cube-tiling",
    "error",
    "The TCubeTiling is unfilled, or breaks the cube's constraints.",
    "A debug build asserts on some. Otherwise buffers overflow, or the data is wrong.",
    Example(
        "matmul tiling",
        """
        - tiling.base_m = 16
        + tiler.get_tiling(tiling)
        """,
        kernel_type="AIC_ONLY",
        reported_at="register_matmul",
    ),
    fatal=True,
)

MATMUL_TYPE_MISMATCH = Rule(
    "matmul-type-mismatch",
    "error",
    "A call contradicts the object's MatmulType or its tiling.",
    "A debug build asserts. A release build computes wrong values.",
    Example(
        "matmul",
        """
        ! mm.set_tensor_a(a, transpose=True)
        + mm.set_tensor_a(a)
        """,
        kernel_type="AIC_ONLY",
    ),
)

MATMUL_NOT_READY = Rule(
    "matmul-not-ready",
    "error",
    "A Matmul runs with no tiling, or with an operand that was never set.",
    "It reads through uninitialised pointers.",
    Example(
        "matmul",
        """
          mm.set_tensor_a(a)
        + mm.set_tensor_b(b)
        > mm.iterate_all(c)
        """,
        kernel_type="AIC_ONLY",
    ),
    fatal=True,
)

MATMUL_CALL_ORDER = Rule(
    "matmul-call-order",
    "error",
    "Iterate and GetTensorC do not alternate, or a pass is run again with no new operand.",
    "A debug build asserts. Otherwise stale data or a hang (inferred).",
    Example(
        "matmul",
        """
          mm.set_tensor_a(a)
          mm.set_tensor_b(b)
        ! mm.get_tensor_c(c)
        + while mm.iterate():
        +     mm.get_tensor_c(c)
        """,
        kernel_type="AIC_ONLY",
    ),
)

MATMUL_SETTING_LOST = Rule(
    "matmul-setting-lost",
    "error",
    "In a mixed kernel, a setting never reaches the cube core. Elsewhere, the order only warns.",
    "The pass runs with the old pointers or shapes (inferred).",
    Example(
        "matmul",
        """
        + mm.set_org_shape(64, 64, 64)
        > mm.set_tensor_a(a)
        ! mm.set_org_shape(64, 64, 64)
        """,
        kernel_type="MIX_AIC_1_1",
        options={"chip": "A3"},
    ),
)

BIAS_DROPPED = Rule(
    "bias-dropped",
    "warning",
    "In a mixed kernel, a later pass does not repeat SetBias.",
    "That pass runs with no bias, though a cube-only kernel would keep it.",
    Example(
        "matmul",
        """
        - mm.set_bias(b)
          for _ in range(2):
              mm.set_tensor_a(a)
              mm.set_tensor_b(b)
        +     mm.set_bias(b)
        >     mm.iterate_all(c)
        """,
        kernel_type="MIX_AIC_1_1",
    ),
)

TILING_SETTING_IGNORED = Rule(
    "tiling-setting-ignored",
    "warning",
    "The host asks for a baseK, a range or an alignment that the vendor's tiler does not honour.",
    "The call returns 0, and the tiler chooses as if it had not been made.",
    Example(
        "matmul tiling",
        """
        ! tiler.set_fix_split(32, 32, 32)
        + tiler.set_fix_split(32, 32)
          tiler.get_tiling(tiling)
        """,
        kernel_type="AIC_ONLY",
    ),
)
