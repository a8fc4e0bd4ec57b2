"""The tiling functions of the normalisations. Each works on as many rows at once as fit."""

import numpy as np

from hcclsim._data.structs import Struct
from hcclsim._device.library.high_level.norms.tiled import BASIC_COLUMNS, BASIC_ROWS, LONGEST_ROW
from hcclsim._device.library.high_level.norms.tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, FLOATS_PER_REPEAT
from hcclsim.host import _normalisation_functions as sizes
from hcclsim.host._functions import Shape, host_function, refuse
from hcclsim.host._normalisation_functions import padded
from hcclsim.host._size_functions import accepts, is_950

_MAX_REPEATS = 255


def _fill(tiling: Struct, **values: float) -> None:
    """Several tilings have most of their fields in common. Each gets those that it has."""
    for name in values.keys() & tiling._fields.keys():
        setattr(tiling, name, values[name])


def _has_room(name: str, is_enough: bool, stack_size: int) -> bool:
    if not is_enough:
        hint = "give it at least the minimum of the call's size function"
        refuse(name, f"a scratch of {stack_size} bytes", hint)
    return is_enough


def _accepts_rows(name: str, columns: int, used: int, type_size: int) -> bool:
    fits = columns == padded(columns, type_size) and used <= columns
    if not fits:
        hint = "pad them to whole 32-byte blocks, and give the padded length first"
        refuse(name, f"rows of {columns} elements, of which {used} are used", hint)
    return fits


def _accepts_shapes(name: str, shape: Shape, original: Shape, type_size: int) -> bool:
    if not accepts(name, original, (3,), type_size):
        return False
    if tuple(shape[:2]) != tuple(original[:2]):
        refuse(name, f"the shapes {tuple(shape)} and {tuple(original)}", "only H may differ")
        return False
    return _accepts_rows(name, shape[2], original[2], type_size)


def _split_rows(
    name: str,
    tiling: Struct,
    shape: tuple[int, int],
    stack_size: int,
    arrays: int,
    statistics: int,
    unit: int = 1,
) -> bool:
    """The scratch holds `statistics` floats for each row, and then `arrays` of some whole rows.

    Those rows are a multiple of `unit`, if so many fit.
    """
    (rows, columns), floats = shape, stack_size // FLOAT_BYTES
    first = statistics * padded(rows)
    at_once = min((floats - first) // arrays // columns, rows)
    at_once = at_once // unit * unit or at_once
    if not _has_room(name, at_once > 0, stack_size):
        return False
    rounds, tail = divmod(rows, at_once)
    size = at_once * columns
    _fill(
        tiling,
        input_x_size=rows * columns,
        mean_var_size=rows,
        number_of_tmp_buf=arrays,
        mean_tmp_tensor_size=padded(rows),
        variance_tmp_tensor_pos=0 if statistics == 1 else padded(rows),
        variance_tmp_tensor_size=padded(rows),
        tmp_buf_size=floats,
        one_tmp_size=size,
        first_tmp_start_pos=first,
        second_tmp_start_pos=first + size,
        third_tmp_start_pos=first + 2 * size,
        loop_round=rounds,
        input_round_size=size,
        input_tail_size=tail * columns,
        input_tail_pos=rounds * size,
        mean_var_round_size=at_once,
        mean_var_tail_size=tail,
        mean_var_tail_pos=rows - tail,
        bsh_cur_length=size,
        bs_cur_length=at_once,
        ar_cur_length=size,
        a_cur_length=at_once,
    )
    return True


def _floats_for_statistics(type_size: int) -> int:
    """The floats of scratch for a row's mean and variance. Tensors of floats need none."""
    return 0 if type_size == FLOAT_BYTES else 2


def _fill_shape(tiling: Struct, b: int, s: int, h: int, used: int) -> None:
    _fill(tiling, b_length=b, s_length=s, h_length=h, original_h_length=used)


@host_function("GetRmsNormTilingInfo", returns="bool")
def get_rms_norm_tiling_info(
    src_shape: Shape,
    origin_src_shape: Shape,
    stack_buffer_byte_size: int,
    type_size: int,
    tiling: RmsNormTiling,
    is_basic_block: bool = False,
) -> bool:
    """GetRmsNormTilingInfo, for a shape [B, S, H] with and without its padding."""
    name = "GetRmsNormTilingInfo"
    if not sizes.get_rms_norm_max_min_tmp_size(src_shape, type_size, is_basic_block):
        return False
    if not _accepts_shapes(name, src_shape, origin_src_shape, type_size):
        return False
    b, s, h = src_shape
    floats, per_row = stack_buffer_byte_size // FLOAT_BYTES, h * FLOAT_BYTES // type_size
    at_once = min(floats // (per_row + 1), b * s)
    while at_once and at_once * per_row + padded(at_once) > floats:
        at_once -= 1
    if is_basic_block:
        at_once = at_once // BASIC_ROWS * BASIC_ROWS or at_once
    else:
        at_once = min(at_once, _MAX_REPEATS)
    if not _has_room(name, at_once > 0, stack_buffer_byte_size):
        return False
    _fill_shape(tiling, b, s, h, origin_src_shape[2])
    tiling.reciprocal_of_h_length = 1 / origin_src_shape[2]
    tiling.main_bs_length, tiling.main_bs_length_align = at_once, padded(at_once)
    tiling.loop_round, tiling.tail_bs_length = divmod(b * s, at_once)
    tiling.main_bsh_length, tiling.tail_bsh_length = at_once * h, tiling.tail_bs_length * h
    tiling.input_tail_pos = tiling.loop_round * tiling.main_bsh_length
    return True


@host_function("")  # Python has one function for the two overloads below.
def get_layer_norm_nd_tiling_info(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    tiling: LayerNormTiling | LayerNormSeparateTiling,
) -> None:
    """GetLayerNormNDTilingInfo, for [B, S, H, original H], or [A, R] with a separate tiling."""
    if isinstance(tiling, LayerNormSeparateTiling):
        _separate_tiling(src_shape, stack_buffer_size, type_size, is_reuse_source, True, tiling)
    else:
        _layer_norm_tiling(src_shape, stack_buffer_size, type_size, is_reuse_source, tiling)


@host_function("GetLayerNormNDTillingInfo", "")
@host_function("GetLayerNormNDTilingInfo", "")
def _layer_norm_tiling(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    tiling: LayerNormTiling,
) -> None:
    name = "GetLayerNormNDTilingInfo"
    if not accepts(name, src_shape, (4,), type_size):
        return
    b, s, h, used = src_shape
    arrays = sizes.arrays_for_rows(type_size, is_reuse_source)
    statistics = _floats_for_statistics(type_size)
    is_good = _accepts_rows(name, h, used, type_size)
    if is_good and _split_rows(name, tiling, (b * s, h), stack_buffer_size, arrays, statistics):
        _fill_shape(tiling, b, s, h, used)
        tiling.last_dim_value_back = 1 / used


@host_function("GetLayerNormNDTilingInfo", "")
def _separate_tiling(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    is_compute_rstd: bool,
    tiling: LayerNormSeparateTiling,
) -> None:
    name = "GetLayerNormNDTilingInfo"
    if not accepts(name, src_shape, (2,), type_size):
        return
    rows, used = src_shape
    if is_950():  # It folds a row at a power of two, and scales by another to avoid overflow.
        head = max(1 << (used.bit_length() - 1), FLOATS_PER_REPEAT)
        scale = head if head >= used else 2 * head
        tiling.r_length, tiling.r_head_length = used, head
        tiling.one_tmp_size = head.bit_length() - 1
        tiling.k2_rec, tiling.k2_r_rec = 1 / scale, scale / used
    elif _split_rows(name, tiling, (rows, padded(used, type_size)), stack_buffer_size, 2, 1):
        tiling.a_length, tiling.r_length, tiling.r_value_back = rows, used, 1 / used


@host_function("GetDeepNormTilingInfo", returns="bool")
def get_deep_norm_tiling_info(
    src_shape: Shape,
    origin_src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    is_basic_block: bool,
    tiling: DeepNormTiling,
) -> bool:
    """GetDeepNormTilingInfo, for a shape [B, S, H] with and without its padding."""
    name, flags = "GetDeepNormTilingInfo", (is_reuse_source, is_basic_block)
    needed = sizes.get_deep_norm_max_min_tmp_size(src_shape, type_size, *flags)
    if not (needed and _accepts_shapes(name, src_shape, origin_src_shape, type_size)):
        return False
    (b, s, h), used = src_shape, origin_src_shape[2]
    if h > LONGEST_ROW or (is_basic_block and used != h):
        hint = "the most is 2040, and a basic block has no padding"
        refuse(name, f"rows of {h} elements, of which {used} are used", hint)
        return False
    arrays = sizes.arrays_for_rows(type_size, is_reuse_source)
    statistics = _floats_for_statistics(type_size)
    unit = BASIC_ROWS if is_basic_block else 1
    if not _has_room(name, stack_buffer_size >= needed[1], stack_buffer_size):
        return False
    _fill_shape(tiling, b, s, h, used)
    tiling.last_dim_value_back = 1 / used
    return _split_rows(name, tiling, (b * s, h), stack_buffer_size, arrays, statistics, unit)


@host_function("GetBatchNormNDTilingInfo", returns="bool")
def get_batch_norm_nd_tiling_info(
    src_shape: Shape,
    origin_src_shape: Shape,
    stack_buffer_byte_size: int,
    type_size: int,
    is_reuse_source: bool,
    tiling: BatchNormTiling,
    is_basic_block: bool = False,
) -> bool:
    """GetBatchNormNDTilingInfo, for a shape [B, S, H]. B is taken from the original shape."""
    name, stack_size = "GetBatchNormNDTilingInfo", stack_buffer_byte_size
    needed = sizes.get_batch_norm_max_min_tmp_size(
        src_shape, origin_src_shape, type_size, is_reuse_source, is_basic_block
    )
    if not (needed and _has_room(name, stack_size >= needed[1], stack_size)):
        return False
    batches, features = origin_src_shape[0], src_shape[1] * src_shape[2]
    if not _accepts_rows(name, features, features, type_size):
        return False
    # Its rows run across the batches, and it takes whole blocks of them.
    unit = BASIC_COLUMNS if is_basic_block else padded(1, type_size)
    arrays, statistics = 3, _floats_for_statistics(type_size)
    _split_rows(name, tiling, (features, batches), stack_size, arrays, statistics, unit)
    tiling.original_b_length, tiling.first_dim_value_back = batches, 1 / batches
    tiling.input_tail_pos = tiling.mean_var_tail_pos
    tiling.sh_cur_length = tiling.one_tmp_size // batches
    tiling.sh_cur_length_block_num = tiling.sh_cur_length // padded(1)
    tiling.cast_half_rep_stride, tiling.cast_half_out_rep_stride = 4, features // 16
    return True


@host_function("GetGroupNormNDTilingInfo")
def get_group_norm_nd_tiling_info(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    group_num: int,
    tiling: GroupNormTiling,
) -> None:
    """GetGroupNormNDTilingInfo, for a shape [N, C, H, W]."""
    if not sizes.get_group_norm_max_min_tmp_size(src_shape, type_size, is_reuse_source, group_num):
        return
    n, c, h, w = src_shape
    members, plane = c // group_num, padded(h * w, type_size)
    arrays = sizes.arrays_for_rows(type_size, is_reuse_source)
    statistics = _floats_for_statistics(type_size)
    shape = n * group_num, members * plane
    name = "GetGroupNormNDTilingInfo"
    if _split_rows(name, tiling, shape, stack_buffer_size, arrays, statistics):
        _fill(tiling, n=n, c=c, hw=h * w, g=group_num, d=members, factor=1 / (members * h * w))
        tiling.hw_align_size, tiling.dhw_align_size = plane, members * plane


@host_function("GetLayerNormGradNDTilingInfo")
def get_layer_norm_grad_nd_tiling_info(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    tiling: LayerNormGradTiling,
) -> None:
    """GetLayerNormGradNDTilingInfo, for a shape [B, S, H, original H]."""
    name = "GetLayerNormGradNDTilingInfo"
    if not accepts(name, src_shape, (4,), type_size):
        return
    b, s, h, used = src_shape
    arrays = sizes.arrays_for_gradient(type_size, is_reuse_source)
    at_once = 1 if is_950() else padded(stack_buffer_size // FLOAT_BYTES // arrays // h, type_size)
    if not (
        _accepts_rows(name, h, used, type_size) and _has_room(name, at_once > 0, stack_buffer_size)
    ):
        return
    size = 1 if is_950() else at_once * h
    _fill_shape(tiling, b, s, h, used)
    _fill(tiling, stack_buffer_size=stack_buffer_size, one_cal_size=size, noh_cal_size=at_once)
    tiling.loop_num, tiling.tail_size = divmod(b * s * h, size)
    tiling.noh_tail_size = tiling.tail_size // h
    in_source = ["x1_tensor", "x2_tensor"]
    names = ["tmp_tensor_bsh", "pd_var_tensor", "pd_mean_tensor", *in_source, "x3_tensor"]
    names += ["tmp_tensor", "tmp_tensor1", "tmp_tensor2"]
    # With isReuseSource there are only four arrays, since two of the others lie in the sources.
    placed = [each for each in names if arrays > 4 or each not in in_source][:arrays]
    _fill(tiling, **{f"{each}_size": size for each in names})
    _fill(tiling, **{f"{each}_pos": at * size for at, each in enumerate(placed)})
    shares = np.array([1 / used, 2 / used], np.float32).view(np.uint32)
    tiling.last_dim_value_back, tiling.last_dim_value_back_mul_two = shares.tolist()


@host_function("GetLayerNormGradBetaNDTilingInfo")
def get_layer_norm_grad_beta_nd_tiling_info(
    src_shape: Shape,
    stack_buffer_size: int,
    type_size: int,
    is_reuse_source: bool,
    tiling: LayerNormGradBetaTiling,
) -> None:
    """GetLayerNormGradBetaNDTilingInfo, for a shape [B, S, H, original H]."""
    name = "GetLayerNormGradBetaNDTilingInfo"
    if not accepts(name, src_shape, (4,), type_size):
        return
    (b, s, h, used), floats = src_shape, stack_buffer_size // FLOAT_BYTES
    is_half = type_size != FLOAT_BYTES  # Both results and both sources then become floats.
    at_once = min((floats - 2 * h) // (2 * h) if is_half else floats // h, b * s)
    if not (
        _accepts_rows(name, h, used, type_size) and _has_room(name, at_once > 0, stack_buffer_size)
    ):
        return
    size, (rounds, tail) = at_once * h, divmod(b * s, at_once)
    _fill_shape(tiling, b, s, h, used)
    _fill(tiling, stack_buffer_size=floats, bsh_length=b * s * h, bs_length=b * s)
    _fill(tiling, one_cal_size=size, bsh_cur_length=size, bs_cur_length=at_once, loop_round=rounds)
    _fill(tiling, input_tail_size=tail * h, input_tail_pos=rounds * size, bs_tail_size=tail)
    tiling.number_of_tmp_buf = 2 if is_half else 1
    if is_half:
        tiling.beta_temp_tensor_pos, tiling.input_dy_tmp_tensor_pos = h, 2 * h
        tiling.res_for_gamma_tmp_tensor_pos = 2 * h + size
