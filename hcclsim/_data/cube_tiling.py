"""The struct that host tiling hands to a kernel's Matmul."""

from hcclsim._data.cpp_types import CppStruct
from hcclsim._data.dtypes import int32
from hcclsim._data.structs import Struct


class TCubeTiling(Struct):
    """200 bytes: the org shape (strides), one core's extent, and the block sizes."""

    used_core_num: int32
    m: int32
    n: int32
    k_a: int32
    k_b: int32
    single_core_m: int32
    single_core_n: int32
    single_core_k: int32
    base_m: int32
    base_n: int32
    base_k: int32
    depth_a1: int32
    depth_b1: int32
    step_m: int32
    step_n: int32
    is_bias: int32
    trans_length: int32
    iterate_order: int32
    share_mode: int32
    share_l1_size: int32
    share_l0c_size: int32
    share_ub_size: int32
    batch_m: int32
    batch_n: int32
    single_batch_m: int32
    single_batch_n: int32
    step_k_a: int32
    step_k_b: int32
    depth_a_l1_cache_ub: int32
    depth_b_l1_cache_ub: int32
    db_l0a: int32
    db_l0b: int32
    db_l0c: int32
    a_layout_info_b: int32
    a_layout_info_s: int32
    a_layout_info_n: int32
    a_layout_info_g: int32
    a_layout_info_d: int32
    b_layout_info_b: int32
    b_layout_info_s: int32
    b_layout_info_n: int32
    b_layout_info_g: int32
    b_layout_info_d: int32
    c_layout_info_b: int32
    c_layout_info_s1: int32
    c_layout_info_n: int32
    c_layout_info_g: int32
    c_layout_info_s2: int32
    batch_num: int32
    mx_type_para: int32

    _cpp = CppStruct(
        spellings={
            "m": "M",
            "n": "N",
            "k_a": "Ka",
            "k_b": "Kb",
            "share_l0c_size": "shareL0CSize",
            "step_k_a": "stepKa",
            "step_k_b": "stepKb",
            "depth_a_l1_cache_ub": "depthAL1CacheUB",
            "depth_b_l1_cache_ub": "depthBL1CacheUB",
            "db_l0a": "dbL0A",
            "db_l0b": "dbL0B",
            "db_l0c": "dbL0C",
            "a_layout_info_b": "ALayoutInfoB",
            "a_layout_info_s": "ALayoutInfoS",
            "a_layout_info_n": "ALayoutInfoN",
            "a_layout_info_g": "ALayoutInfoG",
            "a_layout_info_d": "ALayoutInfoD",
            "b_layout_info_b": "BLayoutInfoB",
            "b_layout_info_s": "BLayoutInfoS",
            "b_layout_info_n": "BLayoutInfoN",
            "b_layout_info_g": "BLayoutInfoG",
            "b_layout_info_d": "BLayoutInfoD",
            "c_layout_info_b": "CLayoutInfoB",
            "c_layout_info_s1": "CLayoutInfoS1",
            "c_layout_info_n": "CLayoutInfoN",
            "c_layout_info_g": "CLayoutInfoG",
            "c_layout_info_s2": "CLayoutInfoS2",
            "batch_num": "BatchNum",
        }
    )
