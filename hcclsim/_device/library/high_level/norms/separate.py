"""LayerNorm for a shape [A, R], whose statistics are floats, and its second step, Normalize."""

from dataclasses import dataclass

from hcclsim._data import dtypes
from hcclsim._data.arithmetic import round_up
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import DATA_BLOCK
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type, require_ub
from hcclsim._device.isa.vector.operands import decode, encode
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.norms.statistics import (
    Floats,
    load,
    moments,
    require_floats,
    require_rows,
    require_tiling,
    store,
    use_tiled_scratch,
)
from hcclsim._device.library.high_level.norms.tilings import LayerNormSeparateTiling
from hcclsim._device.library.high_level.operation import (
    Scratch,
    ScratchSize,
    Work,
    cost_of,
    high_level,
)
from hcclsim._device.library.high_level.parameters import LocalFloats, LocalOfUOrUnused, needed
from hcclsim._device.library.high_level.reductions.by_pattern import ReducePattern
from hcclsim._device.library.high_level.sizes import BRCB_ROWS, FLOAT_BYTES
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Pointer

_TYPES = Types("f16 f32", "bf16")
_COST, _NORMALIZE_COST = cost_of(12), cost_of(6)
_AGGREGATE = CppStruct(is_aggregate=True)


@dataclass(frozen=True)
class LayerNormConfig:
    """LayerNormConfig. Only the 950 can give the variance in place of rstd."""

    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False
    is_output_rstd: bool = True

    _cpp = _AGGREGATE


@dataclass(frozen=True)
class NormalizeConfig:
    """NormalizeConfig. An `a_length` other than -1 must be that of the call."""

    reduce_pattern: ReducePattern = ReducePattern.AR
    a_length: int = -1
    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False

    _cpp = _AGGREGATE


@dataclass
class _Rows:
    """`a_length` rows of `r_length` elements, each padded to whole blocks."""

    a_length: int = 0
    r_length: int = 0
    r_length_with_padding: int = 0

    _cpp = _AGGREGATE


@dataclass
class LayerNormPara(_Rows):
    pass


@dataclass
class NormalizePara(_Rows):
    pass


_LAYER_NORM_CONFIG, _NORMALIZE_CONFIG = LayerNormConfig(), NormalizeConfig()


def normalize_scratch(rows: int, padded: int, gamma_size: int) -> ScratchSize:
    """On the A2 and A3: two arrays of floats, and gamma and beta if they must be widened."""
    row_bytes = round_up(FLOAT_BYTES * padded, DATA_BLOCK)
    arrays = 2 if gamma_size == FLOAT_BYTES else 4
    least = max(arrays * row_bytes, round_up(FLOAT_BYTES * rows, DATA_BLOCK))
    return ScratchSize(2 * row_bytes * (1 + round_up(rows, BRCB_ROWS)), least)


def _can_start(
    constraints: Constraints,
    output: Pointer,
    input_x: Pointer,
    para: _Rows,
    config: LayerNormConfig | NormalizeConfig,
) -> bool:
    call = constraints.call
    dtype = require_same_type(call, output, input_x)
    _TYPES.require(call, dtype)
    if config.is_only_output:
        raise UsageError(f"{call.name}'s isOnlyOutput is reserved, and must be false")
    constraints.require_sizes(aLength=para.a_length)
    constraints.require(para.r_length, "rLength is 0", "a row has at least one element")
    require_rows(constraints, para.r_length_with_padding, para.r_length, dtype)
    if constraints.are_broken or not para.a_length:
        return False
    count = para.a_length * para.r_length_with_padding
    constraints.require_apart(output, count, input_x, count, "warning")
    return True


def _weighted(
    work: Work,
    standard: Floats,
    gamma: Pointer | None,
    beta: Pointer | None,
    src: Pointer,
    config: LayerNormConfig | NormalizeConfig,
) -> Floats:
    def weights(name: str, given: Pointer | None) -> Floats:
        pointer = needed(work.call, name, given)
        if pointer.dtype not in (src.dtype, dtypes.float32):
            raise UsageError(f"{work.call.name}'s {name} must hold {src.dtype} or float32")
        return load(work, pointer, standard.lanes.values.shape[1])

    scaled = standard if config.is_no_gamma else standard * weights("gamma", gamma)
    return scaled if config.is_no_beta else scaled + weights("beta", beta)


@high_level(
    "LayerNorm",
    "layer_norm",
    cpp=Cpp(
        "typename U, typename T, bool is_reuse_source = false, "
        "const LayerNormConfig& config = LNCFG_NORM"
    ),
    types=_TYPES,
    cost=_COST,
)
def layer_norm_with_rstd(
    call: Call,
    output: Local,
    output_mean: LocalFloats,
    output_rstd: LocalFloats,
    input_x: Local,
    gamma: LocalOfUOrUnused,
    beta: LocalOfUOrUnused,
    epsilon: float,
    shared_tmp_buffer: Scratch,
    para: LayerNormPara,
    tiling: LayerNormSeparateTiling,
    *,
    is_reuse_source: bool = False,
    config: LayerNormConfig = _LAYER_NORM_CONFIG,
) -> None:
    """With a LayerNormPara, it gives one over the standard deviation, not the variance."""
    require_floats(call, output_mean, output_rstd)
    if not config.is_output_rstd:
        call.require_chip(on_950, "LayerNorm with isOutputRstd = false")
    rows, used, pitch = para.a_length, para.r_length, para.r_length_with_padding
    constraints = Constraints(call)
    require_tiling(constraints, "GetLayerNormNDTilingInfo", tiling.r_length)
    constraints.require(
        tiling.r_length in (0, used),
        f"tiling is for rows of {tiling.r_length} elements, but its rLength is {used}",
        "give the host function the same shape",
    )
    if not _can_start(constraints, output, input_x, para, config):
        return
    work = Work(call, _COST, dtypes.float32, rows * pitch)
    x = load(work, input_x, used, rows, pitch)
    mean, variance = moments(x, 1 / used)
    rstd = (variance + epsilon).inverse_root()
    y = _weighted(work, (x - mean) * rstd, gamma, beta, input_x, config)
    use_tiled_scratch(work, shared_tmp_buffer, tiling.second_tmp_start_pos + tiling.one_tmp_size)
    store(work, output, y, pitch)
    store(work, output_mean, mean)
    store(work, output_rstd, rstd if config.is_output_rstd else variance)


@high_level(
    "Normalize",
    cpp=Cpp(
        "typename U, typename T, bool is_reuse_source = false, "
        "const NormalizeConfig& config = NLCFG_NORM"
    ),
    types=_TYPES,
    cost=_NORMALIZE_COST,
)
def normalize(
    call: Call,
    output: Local,
    output_rstd: LocalFloats,
    input_mean: LocalFloats,
    input_variance: LocalFloats,
    input_x: Local,
    gamma: LocalOfUOrUnused,
    beta: LocalOfUOrUnused,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    para: NormalizePara,
    *,
    is_reuse_source: bool = False,
    config: NormalizeConfig = _NORMALIZE_CONFIG,
) -> None:
    """LayerNorm of rows whose means and variances are known."""
    require_floats(call, output_rstd, input_mean, input_variance)
    require_ub(call, output_rstd, input_mean, input_variance)
    if config.reduce_pattern is not ReducePattern.AR:
        raise UsageError("Normalize's reducePattern must be AR")
    rows, used, pitch = para.a_length, para.r_length, para.r_length_with_padding
    constraints, is_950 = Constraints(call), on_950(call.core.chip)
    constraints.require(
        config.a_length in (-1, rows),
        f"config has an aLength of {config.a_length}, but its para has {rows}",
        "give the same, or -1 in the config",
    )
    if not _can_start(constraints, output, input_x, para, config):
        return
    work = Work(call, _NORMALIZE_COST, dtypes.float32, rows * pitch)
    # On the 950, the statistics of a single row need not start a block.
    align = 4 if is_950 and config.a_length == 1 else 0
    mean, variance = (
        Floats(decode(work.op.read(each, FLOAT_BYTES * rows, align=align), each.dtype))[:, None]
        for each in (input_mean, input_variance)
    )
    rstd = (variance + epsilon).inverse_root()
    standard = (load(work, input_x, used, rows, pitch) - mean) * rstd
    y = _weighted(work, standard, gamma, beta, input_x, config)
    if not is_950:
        weights = gamma or beta
        least = normalize_scratch(rows, pitch, weights.dtype.sizeof() if weights else 4).least
        work.use_scratch(shared_tmp_buffer, ScratchSize.exactly(least))
    store(work, output, y, pitch)
    work.op.write(output_rstd, encode(rstd.reshape(-1).lanes, dtypes.float32), align=align)
