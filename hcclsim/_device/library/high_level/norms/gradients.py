"""The gradients of LayerNorm."""

from dataclasses import dataclass
from functools import partial

from hcclsim._data import dtypes
from hcclsim._data.chips import on_950
from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.shape_info import DataFormat
from hcclsim._device.isa.table.forms import Cpp
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import Local
from hcclsim._device.isa.vector.execution import require_same_type
from hcclsim._device.library.high_level.constraints import Constraints
from hcclsim._device.library.high_level.norms.statistics import (
    as_type,
    load,
    require_rows,
    require_tiling,
    store,
    use_tiled_scratch,
)
from hcclsim._device.library.high_level.norms.tilings import (
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
)
from hcclsim._device.library.high_level.operation import Scratch, Work, cost_of, high_level
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES
from hcclsim._device.machine.call import Call

_TYPES = Types("f16 f32")
_GRAD_COST, _BETA_COST = cost_of(24), cost_of(4)
_gradient = partial(high_level, cpp=Cpp("typename T, bool is_reuse_source = false"), types=_TYPES)


@dataclass
class LayerNormGradShapeInfo:
    """LayerNormGradShapeInfo. Only ND is supported."""

    data_format: DataFormat = DataFormat.ND

    _cpp = CppStruct(is_aggregate=True)


_ND = LayerNormGradShapeInfo()


@_gradient("LayerNormGrad", cost=_GRAD_COST)
def layer_norm_grad(
    call: Call,
    output_pd_x: Local,
    res_for_gamma: Local,
    input_dy: Local,
    input_x: Local,
    input_variance: Local,
    input_mean: Local,
    input_gamma: Local,
    shared_tmp_buffer: Scratch,
    epsilon: float,
    tiling: LayerNormGradTiling,
    shape_info: LayerNormGradShapeInfo = _ND,
    *,
    is_reuse_source: bool = False,
) -> None:
    """The gradient of LayerNorm's input, and the normalised input that LayerNormGradBeta takes."""
    inputs = input_dy, input_x, input_variance, input_mean, input_gamma
    dtype = require_same_type(call, output_pd_x, res_for_gamma, *inputs)
    _TYPES.require(call, dtype)
    if shape_info.data_format is not DataFormat.ND:
        raise UsageError(f"LayerNormGrad takes ND, not {shape_info.data_format.name}")
    rows, columns = tiling.b_length * tiling.s_length, tiling.h_length
    used, count = tiling.original_h_length, rows * columns
    constraints = Constraints(call)
    require_tiling(constraints, "GetLayerNormGradNDTilingInfo", rows, used)
    require_rows(constraints, columns, used, dtype)
    if constraints.are_broken:
        return

    work = Work(call, _GRAD_COST, dtypes.float32, count)
    variance, mean = (load(work, each, rows).transpose() for each in (input_variance, input_mean))
    weighted = load(work, input_dy, columns, rows) * load(work, input_gamma, columns)
    centred = load(work, input_x, columns, rows) - mean
    rstd = (variance + as_type(epsilon, dtype)).inverse_root()
    of_variance = (weighted * centred)[:, :used].row_sums() * rstd * rstd * rstd * -0.5
    of_mean = weighted[:, :used].row_sums() * rstd * -1
    of_mean += of_variance * centred[:, :used].row_sums() * (-2 / used)
    of_x = weighted * rstd + of_variance * (2 / used) * centred + of_mean * (1 / used)
    standard = centred * rstd

    # The vendor's tiling rounds its arrays up, and may then place some beyond the buffer.
    last = max(tiling.x3_tensor_pos, tiling.tmp_tensor2_pos) + min(tiling.one_cal_size, count)
    use_tiled_scratch(work, shared_tmp_buffer, min(last, tiling.stack_buffer_size // FLOAT_BYTES))
    if is_reuse_source and dtype is dtypes.float32:
        work.spoil_source(input_dy, count)
        work.spoil_source(input_x, count)
    store(work, output_pd_x, of_x)
    store(work, res_for_gamma, standard)


@_gradient("LayerNormGradBeta", cost=_BETA_COST)
def layer_norm_grad_beta(
    call: Call,
    output_pd_gamma: Local,
    output_pd_beta: Local,
    res_for_gamma: Local,
    input_dy: Local,
    shared_tmp_buffer: Scratch,
    tiling: LayerNormGradBetaTiling,
    *,
    is_reuse_source: bool = False,
) -> None:
    """The gradients of gamma and beta: the sums of `dy * res_for_gamma` and of `dy` over rows."""
    dtype = require_same_type(call, output_pd_gamma, output_pd_beta, res_for_gamma, input_dy)
    _TYPES.require(call, dtype)
    rows, columns = tiling.b_length * tiling.s_length, tiling.h_length
    constraints = Constraints(call)
    require_tiling(constraints, "GetLayerNormGradBetaNDTilingInfo", rows, columns)
    require_rows(constraints, columns, tiling.original_h_length, dtype)
    if constraints.are_broken:
        return
    work = Work(call, _BETA_COST, dtypes.float32, rows * columns)
    dy = load(work, input_dy, columns, rows)
    of_gamma = (dy * load(work, res_for_gamma, columns, rows)).transpose().row_sums()
    of_beta = dy.transpose().row_sums()
    reuses = is_reuse_source and dtype is dtypes.float32
    if not (reuses or on_950(call.core.chip)):
        floats = tiling.res_for_gamma_tmp_tensor_pos + tiling.one_cal_size
        use_tiled_scratch(work, shared_tmp_buffer, floats)
    if reuses:
        work.spoil_source(input_dy, rows * columns)
    store(work, output_pd_gamma, of_gamma)
    store(work, output_pd_beta, of_beta)
