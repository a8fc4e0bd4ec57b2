"""Rules about Matmul."""

from hcclsim._rules.rule import Example, Rule

BAD_MATMUL_SHAPE = Rule(
    "bad-matmul-shape",
    "error",
    "A Matmul's org shape or single-core shape has a size that is not positive.",
    "A debug build fails an assertion. A release build computes addresses from that size.",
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
    "The rows silently overlap.",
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
    "The TCubeTiling has not been filled, or has a size, depth or step that is not positive.",
    "A debug build fails an assertion for some of these. Otherwise the behaviour is undefined.",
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
    "A Matmul call contradicts the object's MatmulType or its tiling.",
    "A debug build fails an assertion. A release build computes wrong values.",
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
    "A Matmul call needs something that has not been set up. The tiling, an operand or a workspace "
    "may be missing. Or the call needs REGIST_MATMUL_OBJ (register_matmul in Python) and comes "
    "before it, or in C++ after the end of its scope.",
    "The call reads through uninitialised pointers.",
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
    "Matmul's calls come in an order that cannot work. Iterate and GetTensorC do not alternate, or "
    "a product is computed again with no new operand, or a wait has nothing to wait for. Calling "
    "InitBuffer before REGIST_MATMUL_OBJ is a warning.",
    "A debug build fails an assertion. A release build gives stale data or hangs (inferred).",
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
    "In a mixed kernel, a Matmul setting never reaches the cube core. A later call discards it, or "
    "the MatmulConfig switches it off. Where the same order of calls would do harm only in a mixed "
    "kernel on the A2 or A3, it is a warning.",
    "The product is computed with the old pointers or shapes (inferred).",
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
    "In a mixed kernel, a Matmul that has had a bias computes another product with no new SetBias.",
    "That product gets no bias, although a cube-only kernel would keep the old one.",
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

CUBE_TILING_LIMIT = Rule(
    "cube-tiling-limit",
    "error",
    "The TCubeTiling's blocks are misaligned or overflow a buffer, or its depths and steps "
    "disagree. Unless the Matmul uses the MDL template, a fault in the depths, the steps or the "
    "double-buffer flags is a warning.",
    "A debug build fails an assertion for some of these. Otherwise buffers overflow, or the data "
    "is wrong (inferred).",
    Example(
        "matmul tiling",
        """
          tiler.get_tiling(tiling)
        - tiling.base_m = 24
        + tiling.base_m = 32
        """,
        kernel_type="AIC_ONLY",
        reported_at="register_matmul",
    ),
)

HOST_KERNEL_MISMATCH = Rule(
    "host-kernel-mismatch",
    "warning",
    "The host's tiler was given different types from those of the kernel's Matmul. Calling "
    "SetQuantVector when the host did not set DequantType.TENSOR is an error.",
    "The buffers are silently sized for the wrong types (inferred).",
    Example(
        "matmul tiling",
        """
        - tiler.set_a_type(TPosition.GM, CubeFormat.NZ, asc.float16)
        + tiler.set_a_type(TPosition.GM, CubeFormat.ND, asc.float16)
          tiler.set_shape(48, 64, 64)
          tiler.get_tiling(tiling)
        """,
        kernel_type="AIC_ONLY",
        reported_at="register_matmul",
    ),
)

MATMUL_BAD_MODE = Rule(
    "matmul-bad-mode",
    "error",
    "Matmul's features are combined in a way that the library does not support. Examples are "
    "enPartialSum over several tiles, an atomic write to UB, and a bias in every slice of K.",
    "A debug build fails an assertion for some of these. Otherwise the data is wrong (inferred).",
    Example(
        "matmul",
        """
        ! mm.set_hf32(True, 2)
        + mm.set_hf32(True, 1)
        """,
        kernel_type="AIC_ONLY",
    ),
)

MATMUL_QUANT_MISSING = Rule(
    "matmul-quant-missing",
    "error",
    "C's type needs a quantisation factor, but none was set before the product is computed.",
    "The result is scaled by whatever the factor's register holds (inferred).",
    Example(
        "job",
        """
          byte = asc.MatmulType(TPosition.GM, CubeFormat.ND, asc.int8)
          tiler, tiling = host.MatmulApiTiling(), asc.TCubeTiling()
          for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type):
              set_type(TPosition.GM, CubeFormat.ND, asc.int8)
          tiler.set_shape(32, 32, 32)
          tiler.get_tiling(tiling)
          @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
          def kernel(a, c):
              mm = asc.Matmul(byte, byte, byte)
              mm.init(tiling)
        +     mm.set_quant_scalar(0x3F800000 | 1 << 46)  # a scale of 1.0, and signed
              mm.set_tensor_a(gm(a))
              mm.set_tensor_b(gm(a))
        >     mm.iterate_all(gm(c))
          kernel[1](np.ones(1024, np.int8), np.ones(1024, np.int8))
        """,
    ),
)

MATMUL_STRIDE_TOO_LARGE = Rule(
    "matmul-stride-too-large",
    "error",
    "On the A2 or A3, an ND input's rows are more than 65535 elements apart, and the Matmul's "
    "configuration lacks intrinsics_check.",
    "The stride is cut to 16 bits, and the wrong rows are read (inferred).",
    Example(
        "matmul",
        """
        - mm.set_org_shape(64, 64, 65600, 64)
        + mm.set_org_shape(64, 64, 64, 64)
          mm.set_tensor_a(a)
          mm.set_tensor_b(b)
        > mm.iterate_all(c)
        """,
        kernel_type="AIC_ONLY",
        options={"chip": "A3"},
    ),
)

NZ_SHAPE_UNALIGNED = Rule(
    "nz-shape-unaligned",
    "warning",
    "A core's block of an NZ input in GM is not made of whole fractals.",
    "Whole fractals are read. The vendor asks for aligned shapes, and promises nothing for others.",
    Example(
        "job",
        """
          nz = asc.MatmulType(TPosition.GM, CubeFormat.NZ, asc.float16)
          tiler, tiling = host.MatmulApiTiling(), asc.TCubeTiling()
          for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type):
              set_type(TPosition.GM, CubeFormat.NZ, asc.float16)
        - tiler.set_shape(32, 32, 24)
        + tiler.set_shape(32, 32, 32)
          tiler.get_tiling(tiling)
          @asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
          def kernel(a, c):
              mm = asc.Matmul(nz, nz, nz)
              mm.init(tiling)
              mm.set_tensor_a(gm(a))
              mm.set_tensor_b(gm(a))
        >     mm.iterate_all(gm(c))
          kernel[1](np.ones(1024, np.float16), np.ones(1024, np.float16))
        """,
    ),
)

MATMUL_STALE_OPERAND = Rule(
    "matmul-stale-operand",
    "error",
    "A or B changes in GM while a product is being computed, or between two products with no new "
    "SetTensorA, SetTensorB or End.",
    "Blocks that are cached in L1 keep their old values (inferred).",
    Example(
        "matmul",
        """
          mm.set_tensor_a(a)
          mm.set_tensor_b(b)
          for _ in range(2):
        >     mm.iterate_all(b)
              asc.pipe_barrier(PipeID.PIPE_ALL)
              mm.set_tensor_a(a)
        +     mm.set_tensor_b(b)
        """,
        kernel_type="AIC_ONLY",
    ),
)

MATMUL_NOT_ENDED = Rule(
    "matmul-not-ended",
    "warning",
    "A core switches to another Matmul object without calling End on the first.",
    "The objects share the cube's buffers, and may overwrite each other's blocks.",
    Example(
        "matmul",
        """
          other = asc.Matmul(half, half, half)
          other.init(tiling)
          for each in (mm, other):
              each.set_tensor_a(a)
              each.set_tensor_b(b)
        >     each.iterate_all(c)
        +     each.end()
        """,
        kernel_type="AIC_ONLY",
    ),
)

MATMUL_BLOCKS_LEFT = Rule(
    "matmul-blocks-left",
    "warning",
    "The tiling is for more cores than were launched, so part of the product is never computed.",
    "That part of C silently keeps its old contents (inferred).",
    Example(
        "matmul tiling",
        """
          tiler = host.MultiCoreMatmulTiling()
          for set_type in (tiler.set_a_type, tiler.set_b_type, tiler.set_c_type):
              set_type(TPosition.GM, CubeFormat.ND, asc.float16)
          tiler.set_shape(64, 64, 64)
        - tiler.set_dim(4)
        + tiler.set_dim(1)
          tiler.get_tiling(tiling)
        """,
        kernel_type="AIC_ONLY",
        reported_at="register_matmul",
    ),
)
