"""The tilings of Pad, UnPad and Transpose, with the vendor's layouts."""

from typing import TYPE_CHECKING

from hcclsim._data.structs import Struct

if TYPE_CHECKING:  # A field reads as a Python number.
    from builtins import int as uint32
else:
    from hcclsim._data.dtypes import uint32


class PadTiling(Struct):
    """PadTiling: what `host.pad_tiling_func` gives."""

    src_height: uint32
    src_width: uint32
    src_ori_width: uint32
    width_without_last_block: uint32
    blocks_per_row: uint32
    height_tiling: uint32
    height_fractal: uint32
    height_fractal_tail: uint32
    main_loop_offset: uint32
    tail_block_offset: uint32
    tmp_buffer1_block_num: uint32
    tmp_buffer1_row_num: uint32
    tmp_buffer2_offset: uint32
    width_tiling: uint32
    width_fractal: uint32
    width_fractal_tail: uint32
    width_fractal_tail_alingned: uint32
    brcb_tiling: uint32
    brcb_fractal: uint32
    brcb_fractal_tail: uint32
    max_repeat_times: uint32
    brcb_tiling_repeat_times: uint32
    brcb_tiling_repeat_times_tail: uint32
    brcb_fractal_tail_repeat_times: uint32
    brcb_fractal_tail_repeat_times_tail: uint32
    reserved: uint32


class UnPadTiling(Struct):
    """UnPadTiling: what `host.un_pad_tiling_func` gives."""

    src_height: uint32
    src_width: uint32
    tmp_buffer1_block_num: uint32
    tmp_buffer1_row_num: uint32
    tmp_buffer2_offset: uint32
    width_tiling: uint32
    width_fractal: uint32
    width_fractal_tail: uint32


class ConfusionTransposeTiling(Struct):
    """ConfusionTransposeTiling: the TransposeType decides what each field means."""

    param0: uint32
    param1: uint32
    param2: uint32
    param3: uint32
    param4: uint32
    param5: uint32
    param6: uint32
    param7: uint32
    param8: uint32
    param9: uint32
    param10: uint32
    param11: uint32
    param12: uint32
    param13: uint32
    param14: uint32
    param15: uint32
    param16: uint32
    param17: uint32
