"""Rules about the cube level: loads into L0, Mmad and Fixpipe."""

import textwrap

from hcclsim._rules.rule import Example, Rule

_OPERANDS = """\
  places = TPosition.A2, TPosition.B2, TPosition.CO1
  a, b, c = (asc.LocalTensor(asc.float32, each, 0, 256) for each in places)
  for operand in (a, b):
      asc.fill(operand, asc.InitConstValueParams(1, 2, 0, 1.0))
  asc.pipe_barrier(PipeID.PIPE_ALL)
"""


def _example(diff: str) -> Example:
    """It starts with 16 by 16 ones in each of a and b, and room for their product in c."""
    lines = _OPERANDS + textwrap.dedent(diff).lstrip("\n")
    return Example("vector", lines, kernel_type="AIC_ONLY", options={"chip": "A2"})


BAD_CUBE_PARAMS = Rule(
    "bad-cube-params",
    "error",
    "A size, stride or option of LoadData, Fill, Mmad or Fixpipe is out of range, or conflicts "
    "with another.",
    "The behaviour is undefined. A value that is too large for its field loses its high bits "
    "(inferred).",
    _example(
        """
          asc.mmad(c, a, b, asc.MmadParams(16, 16, 16))
          asc.pipe_barrier(PipeID.PIPE_ALL)
        ! asc.fixpipe(y, c, asc.FixpipeParamsV220(8, 16, 16, 32), asc.CFG_NZ)
        + asc.fixpipe(y, c, asc.FixpipeParamsV220(16, 16, 16, 32), asc.CFG_NZ)
        """
    ),
)

WRONG_QUANT_MODE = Rule(
    "wrong-quant-mode",
    "error",
    "A copy out of L0C has a quant_pre mode that does not convert the source's type to the "
    "destination's.",
    "The mode decides what is written, whatever the destination's type is (inferred).",
    _example(
        """
          asc.mmad(c, a, b, asc.MmadParams(16, 16, 16))
          asc.pipe_barrier(PipeID.PIPE_ALL)
          params = asc.FixpipeParamsV220(16, 16, 16, 16)
        + params.quant_pre = asc.QuantMode_t.F322F16
        > asc.fixpipe(y.reinterpret_cast(asc.float16), c, params)
        """
    ),
    fatal=True,
)

CUBE_SETTING_MISSING = Rule(
    "cube-setting-missing",
    "error",
    "A load or a copy out of L0C depends on a register that the core has not set.",
    "The register holds whatever an earlier kernel left in it (inferred).",
    _example(
        """
          asc.mmad(c, a, b, asc.MmadParams(16, 16, 16))
          asc.pipe_barrier(PipeID.PIPE_ALL)
        + asc.set_fixpipe_nz2nd_flag(1, 0, 0)
        > asc.data_copy(y, c, asc.DataCopyCO12DstParams(16, 16, 16, 16, nz2nd_en=True))
        """
    ),
    fatal=True,
)

UNIT_FLAG_MISMATCH = Rule(
    "unit-flag-mismatch",
    "error",
    "Mmad or Fixpipe waits for a unit flag to change, but no earlier instruction changes it. If "
    "the kernel merely ends with some unit flags still set, it is a warning.",
    "The pipe waits for ever, and the kernel times out.",
    _example(
        """
        - asc.mmad(c, a, b, asc.MmadParams(16, 16, 16, unit_flag=2))
        + asc.mmad(c, a, b, asc.MmadParams(16, 16, 16, unit_flag=3))
        - asc.pipe_barrier(PipeID.PIPE_ALL)
        > asc.fixpipe(y, c, asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=3))
        """
    ),
)

BIAS_IGNORED = Rule(
    "bias-ignored",
    "warning",
    "Mmad is given a bias while its cmatrix_init_val is true, which is the default.",
    "The sum starts from zero, and the bias is left out.",
    _example(
        """
          row = asc.LocalTensor(asc.float32, TPosition.C1, 0, 16)
          bias = asc.LocalTensor(asc.float32, TPosition.C2, 0, 16)
          for to, source in ((row, x), (bias, row)):
              asc.data_copy(to, source, 16)
              asc.pipe_barrier(PipeID.PIPE_ALL)
        ! asc.mmad(c, a, b, bias, asc.MmadParams(16, 16, 16))
        + asc.mmad(c, a, b, bias, asc.MmadParams(16, 16, 16, cmatrix_init_val=False))
        """
    ),
)
