"""Messages are written with the Python API's names. A report on C++ source gets the C++ ones."""

import re
from dataclasses import replace

from hcclsim._data.cpp_types import camel_case
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._diagnostics.source import is_cpp
from hcclsim._rules.job import KERNEL_FAULT
from hcclsim._rules.operator import HOST_CRASH, TILING_FAILED, TILING_OVERRUN

# Their messages quote the user's source or log.
_QUOTING_RULES = {each.name for each in (KERNEL_FAULT, HOST_CRASH, TILING_FAILED, TILING_OVERRUN)}

# Phrases whose shape differs between the languages. They are replaced first, in this order.
_PHRASES = {
    r"`if asc\.ascend_is_(ai[cv])\(\):`": lambda found: f"`if ASCEND_IS_{found[1].upper()}`",
    r"(?:asc\.)?ascend_is_(ai[cv])\(\)": lambda found: f"ASCEND_IS_{found[1].upper()}",
    r"@asc\.jit\(kernel_type=asc\.KernelType\.(\w+)\)": r"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_\1)",
    r"\bmatmul_cube_only=True": "ASCENDC_CUBE_ONLY",
    r"\bkernel_type\b": "kernel type",
    r"@reg\.simd_vf": "__simd_vf__",
    r"\bpipe_barrier\(PipeID\.(\w+)\)": r"PipeBarrier<\1>()",
    # C++ has builtins named set_flag and wait_flag too, so a bare name is left alone.
    r"\b(set|wait)_flag\(HardEvent\.(\w+)(?:, (\d+))?\)": lambda found: (
        f"{found[1].title()}Flag<HardEvent::{found[2]}>({found[3] or 'id'})"
    ),
    r"\bsync_all\(is_aiv_only=False\)": "SyncAll<false>()",
    r"\b(finalize|iterate)\(sync=False\)": r"\1<false>()",
    r"\bwith commit=True": "with <true>",
    r"\bafter commit=True": "after a Prepare with <true>",
    r"\bget_hccl_context\((\d)\)": r"GetHcclContext<\1>()",
    r"\bHccl\((asc\.HcclServerType\.\w+)\)": r"Hccl<\1>",
    r"config=asc\.HcclServerConfig\((.*?)\)": r"an HcclServerConfig of {\1}",
    r"\bget\(dtype\)": "Get<T>()",
    r"\bint\(address\)": "the address",
    r"\b(?:asc|host|reg)\.(?=[A-Za-z])": "",
    r"\b(CoreType|DequantType|HcclServerType|ScopeType)\.": r"\1::",
    r"\bNone\b": "nullptr",
    r"\b(True|False)\b": lambda found: found[0].lower(),
    r"\benque\b": "EnQue",
    r"\bdeque\b": "DeQue",
    r"\bget_mdl_config\b": "GetMDLConfig",
    r"\bgroup\.all_to_all\b": "AlltoAll",
    r"\bdb_l0c\b": "dbL0C",
    r"\bcheck_local_memory_ia\b": "CheckLocalMemoryIA",
    r"\bMaskMode\.": "MaskMode::",
    # A parameter of a call of AscendC, whose name starts with a capital.
    r"\b([A-Z]\w+'s )([a-z]\w*_\w+)": lambda found: found[1] + _camel_case(found[2]),
}
# These are ordinary words too, so they count as names only where they are called.
_VERBS = "commit destroy end finalize init iterate query reset wait"
_CALLS = """alloc_event_id alloc_tensor cross_core_set_flag cross_core_wait_flag data_copy_pad
    data_cache_clean_and_invalid disable_bias enable_bias fetch_event_id free_tensor get_tensor_c
    get_tiling get_value init_buffer init_v2 inter_hccl_group_sync iterate_all queue_barrier
    reinterpret_cast release_mutex_id set_atomic_none set_bias set_cc_tiling set_cc_tiling_v2
    set_comm_block_num set_deq_scale set_dequant_type set_dim set_fix_split
    set_global_buffer set_org_shape set_quant_scalar set_quant_vector set_queue_num set_tail
    set_tensor_a set_tensor_b set_value set_workspace sync_all wait_iterate_all
    wait_iterate_batch get_hccl_context set_atomic_add dump_acc_chk_point set_mask_norm
    set_mask_count set_vector_mask reset_mask wait_pre_block notify_next_block nd_dma_dci
    reset_loop_mode_para iterate_n_batch"""
_FIELDS = """block_count block_len cal_index cmp_mode data_type dst_data_type dst_stride en_atomic
    en_sequential_write flag_id gm_workspace intrinsics_check is_pad is_partial_output is_trans
    item_num iterate_order left_padding local_data_size mutex_id pad_params padding_value recv_buf
    recv_type reduce_type remote_win_offset repeat_params repeat_time repeat_times right_padding
    round_mode sel_mode send_buf server_type src_data_type src_stride stride_count ub_workspace
    used_core_num used_cores dst_blk_stride dst_rep_stride src_blk_stride src_rep_stride
    src0_blk_stride src0_rep_stride src1_blk_stride src1_rep_stride src0_block_stride
    src0_repeat_stride src1_repeat_stride src1_pattern shared_tmp_buffer nd_num n_value d_value
    src_d_value src_nd_matrix_stride dst_nz_c0_stride dst_nz_n_stride dst_nz_matrix_stride
    single_core_m single_core_n single_core_k base_m base_n base_k step_m step_n step_k_a step_k_b
    depth_a1 depth_b1 is_bias batch_num unit_flag cmatrix_init_val is_enable sign_mode
    loop_dst_stride"""
_QUOTED = r"((?<!\w)'[^'\n]*'(?!\w))"


def _camel_case(name: str) -> str:
    return camel_case(name).replace("EventId", "EventID").replace("MutexId", "MutexID")


def _pascal_case(name: str) -> str:
    return _camel_case(f"_{name}")


def _any_of(names: str) -> str:
    return rf"\b(?:{'|'.join(names.split())})\b"


def _translated(text: str) -> str:
    for pattern, replacement in _PHRASES.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    verb = _any_of(_VERBS)
    called = rf"{_any_of(_CALLS)}|{verb}(?=[(<])|(?<=\bcall ){verb}"
    text = re.sub(called, lambda found: _pascal_case(found[0]), text)
    text = text.replace("register_matmul", "REGIST_MATMUL_OBJ")
    return re.sub(_any_of(_FIELDS), lambda found: _camel_case(found[0]), text)


def in_cpp(text: str) -> str:
    """Quoted names are the user's own, and stay as they are."""
    pieces = re.split(_QUOTED, text)
    pieces[::2] = map(_translated, pieces[::2])
    return "".join(pieces)


def in_source_language(diagnostic: Diagnostic) -> Diagnostic:
    quotes_the_source = diagnostic.rule in _QUOTING_RULES
    if quotes_the_source or not any(is_cpp(at.file) for at in diagnostic.sites):
        return diagnostic
    return replace(diagnostic, message=in_cpp(diagnostic.message), hint=in_cpp(diagnostic.hint))
