"""The tilings of the normalisations, with the vendor's layouts.

Besides the shape, each says how many rows are worked on at a time, and where in the scratch. Sizes
and positions count floats.
"""

from typing import TYPE_CHECKING

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.structs import Struct

if TYPE_CHECKING:  # A field reads as a Python number.
    from builtins import bool as bool_
    from builtins import float as float32
    from builtins import int as uint32
else:
    from hcclsim._data.dtypes import bool_, float32, uint32


class RmsNormTiling(Struct):
    """RmsNormTiling: what `host.get_rms_norm_tiling_info` gives."""

    b_length: uint32
    s_length: uint32
    h_length: uint32
    original_h_length: uint32
    reciprocal_of_h_length: float32
    main_bsh_length: uint32
    main_bs_length: uint32
    main_bs_length_align: uint32
    loop_round: uint32
    input_tail_pos: uint32
    tail_bsh_length: uint32
    tail_bs_length: uint32


class LayerNormTiling(Struct):
    """LayerNormTiling: for the LayerNorm of a shape [B, S, H]."""

    b_length: uint32
    s_length: uint32
    h_length: uint32
    original_h_length: uint32
    input_x_size: uint32
    mean_var_size: uint32
    number_of_tmp_buf: uint32
    mean_tmp_tensor_pos: uint32
    mean_tmp_tensor_size: uint32
    variance_tmp_tensor_pos: uint32
    variance_tmp_tensor_size: uint32
    tmp_buf_size: uint32
    one_tmp_size: uint32
    first_tmp_start_pos: uint32
    second_tmp_start_pos: uint32
    third_tmp_start_pos: uint32
    loop_round: uint32
    input_round_size: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    mean_var_round_size: uint32
    mean_var_tail_size: uint32
    mean_var_tail_pos: uint32
    bsh_cur_length: uint32
    bs_cur_length: uint32
    last_dim_value_back: float32


class LayerNormSeparateTiling(Struct):
    """LayerNormSeparateTiling: for the LayerNorm of a shape [A, R]."""

    a_length: uint32
    r_length: uint32
    half_add_repeat_times: uint32
    r_head_length: uint32
    k2_rec: float32
    k2_r_rec: float32
    input_x_size: uint32
    mean_var_size: uint32
    number_of_tmp_buf: uint32
    variance_tmp_tensor_pos: uint32
    variance_tmp_tensor_size: uint32
    tmp_buf_size: uint32
    one_tmp_size: uint32
    first_tmp_start_pos: uint32
    second_tmp_start_pos: uint32
    third_tmp_start_pos: uint32
    loop_round: uint32
    input_round_size: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    mean_var_round_size: uint32
    mean_var_tail_size: uint32
    mean_var_tail_pos: uint32
    ar_cur_length: uint32
    a_cur_length: uint32
    r_value_back: float32


class DeepNormTiling(Struct):
    """DeepNormTiling: what `host.get_deep_norm_tiling_info` gives."""

    b_length: uint32
    s_length: uint32
    h_length: uint32
    original_h_length: uint32
    input_x_size: uint32
    mean_var_size: uint32
    number_of_tmp_buf: uint32
    mean_tmp_tensor_pos: uint32
    mean_tmp_tensor_size: uint32
    variance_tmp_tensor_pos: uint32
    variance_tmp_tensor_size: uint32
    tmp_buf_size: uint32
    one_tmp_size: uint32
    first_tmp_start_pos: uint32
    second_tmp_start_pos: uint32
    third_tmp_start_pos: uint32
    loop_round: uint32
    input_round_size: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    mean_var_round_size: uint32
    mean_var_tail_size: uint32
    mean_var_tail_pos: uint32
    bsh_cur_length: uint32
    bs_cur_length: uint32
    last_dim_value_back: float32


class BatchNormTiling(Struct):
    """BatchNormTiling: what `host.get_batch_norm_nd_tiling_info` gives."""

    original_b_length: uint32
    mean_var_size: uint32
    mean_tmp_tensor_pos: uint32
    variance_tmp_tensor_pos: uint32
    tmp_buf_size: uint32
    one_tmp_size: uint32
    first_tmp_start_pos: uint32
    second_tmp_start_pos: uint32
    third_tmp_start_pos: uint32
    loop_round: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    mean_var_tail_size: uint32
    mean_var_tail_pos: uint32
    bsh_cur_length: uint32
    sh_cur_length: uint32
    first_dim_value_back: float32
    cast_half_rep_stride: uint32
    sh_cur_length_block_num: uint32
    cast_half_out_rep_stride: uint32


class GroupNormTiling(Struct):
    """GroupNormTiling: `g` groups of `d` channels, each of `hw` elements."""

    n: uint32
    c: uint32
    hw: uint32
    g: uint32
    d: uint32
    hw_align_size: uint32
    dhw_align_size: uint32
    input_x_size: uint32
    mean_var_size: uint32
    number_of_tmp_buf: uint32
    mean_tmp_tensor_pos: uint32
    mean_tmp_tensor_size: uint32
    variance_tmp_tensor_pos: uint32
    variance_tmp_tensor_size: uint32
    tmp_buf_size: uint32
    one_tmp_size: uint32
    first_tmp_start_pos: uint32
    second_tmp_start_pos: uint32
    third_tmp_start_pos: uint32
    loop_round: uint32
    input_round_size: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    mean_var_round_size: uint32
    mean_var_tail_size: uint32
    mean_var_tail_pos: uint32
    bsh_cur_length: uint32
    bs_cur_length: uint32
    factor: float32
    small_shape: bool_


class LayerNormGradTiling(Struct):
    """LayerNormGradTiling: its last two fields hold the bits of floats."""

    stack_buffer_size: uint32
    b_length: uint32
    s_length: uint32
    h_length: uint32
    original_h_length: uint32
    one_cal_size: uint32
    noh_cal_size: uint32
    loop_num: uint32
    tail_size: uint32
    noh_tail_size: uint32
    tmp_tensor_bsh_pos: uint32
    tmp_tensor_bsh_size: uint32
    pd_var_tensor_pos: uint32
    pd_var_tensor_size: uint32
    pd_mean_tensor_pos: uint32
    pd_mean_tensor_size: uint32
    x1_tensor_pos: uint32
    x1_tensor_size: uint32
    x2_tensor_pos: uint32
    x2_tensor_size: uint32
    x3_tensor_pos: uint32
    x3_tensor_size: uint32
    tmp_tensor_pos: uint32
    tmp_tensor_size: uint32
    tmp_tensor1_pos: uint32
    tmp_tensor1_size: uint32
    tmp_tensor2_pos: uint32
    tmp_tensor2_size: uint32
    last_dim_value_back: uint32
    last_dim_value_back_mul_two: uint32

    _cpp = CppStruct(
        spellings={
            "tmp_tensor_bsh_pos": "tmpTensorBSHPos",
            "tmp_tensor_bsh_size": "tmpTensorBSHSize",
        }
    )


class LayerNormGradBetaTiling(Struct):
    """LayerNormGradBetaTiling: what `host.get_layer_norm_grad_beta_nd_tiling_info` gives."""

    stack_buffer_size: uint32
    b_length: uint32
    s_length: uint32
    h_length: uint32
    original_h_length: uint32
    bsh_length: uint32
    bs_length: uint32
    one_cal_size: uint32
    number_of_tmp_buf: uint32
    loop_round: uint32
    input_tail_size: uint32
    input_tail_pos: uint32
    bs_tail_size: uint32
    bsh_cur_length: uint32
    bs_cur_length: uint32
    gamma_temp_tensor_pos: uint32
    beta_temp_tensor_pos: uint32
    input_dy_tmp_tensor_pos: uint32
    res_for_gamma_tmp_tensor_pos: uint32
    reserved: uint32
