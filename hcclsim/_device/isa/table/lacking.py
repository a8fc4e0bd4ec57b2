"""Ascend C calls and types that are not modelled, so that asking for one says so by name."""

import re

BY_TOPIC = {
    "cube": "LoadData LoadDataWithTranspose LoadDataWithSparse LoadImageToLocal LoadUnzipIndex "
    "InitConstValue Fill Mmad MmadMx MmadWithSparse Fixpipe Conv2D Gemm SetFmatrix SetHF32Mode "
    "SetHF32TransMode SetMMLayoutTransform SetFixPipeConfig SetFixPipeAddr SetFixPipeClipRelu "
    "SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetLoadDataBoundary SetLoadDataPaddingValue "
    "SetLoadDataRepeat SetAippFunctions LoadData2DParams MmadParams FixpipeParamsV220",
    "copies": "Copy CopyRepeatParams Nz2NdParamsFull Dn2NzParams DataCopyEnhancedParams SliceInfo "
    "DataCopyCO12DstParams NdDmaParams NdDmaDci SetLoopModePara ResetLoopModePara "
    "BroadCastVecToMM SetAtomicType SetStoreAtomicConfig GetStoreAtomicConfig AtomicAdd AtomicMax "
    "AtomicMin AtomicCas AtomicExch",
    "arithmetic": "Divs Ands Ors Neg Mull Prelu ShiftLeft ShiftRight AbsSub ExpSub MulsCast "
    "MulCast AddReluCast SubReluCast AddDeqRelu CastDeq CastDequant Truncate FusedMulAddRelu "
    "BilinearInterpolation",
    "masks": "SetVectorMask SetMaskCount SetMaskNorm ResetMask GetCmpMask SetCmpMask",
    "reductions": "PairReduceSum RepeatReduceSum ReduceRepeat ReduceDataBlock ReducePairElem "
    "GetAccVal GetReduceMaxMinCount GetReduceRepeatSumSpr GetReduceRepeatMaxMinSpr",
    "rearranging": "Transpose TransDataTo5HD Gather Gatherb Scatter Interleave "
    "DeInterleave VectorPadding Sort32 MrgSort MrgSort4 RpSort16 ProposalConcat "
    "ProposalExtract GetMrgSortResult",
    "synchronisation": "IBSet IBWait InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock "
    "SetNextTaskStart WaitPreTaskEnd TBufPool GroupBarrier CubeResGroupHandle",
    "system": "GetArchVersion GetProgramCounter GetDataBlockSizeInBytes "
    "GetUserWorkspace SetSysWorkspace PopStackBuffer DataCachePreload ICachePreLoad "
    "GetICachePreloadStatus ResetCtrlSpr DumpTensor DumpAccChkPoint PrintTimeStamp "
    "MetricsProfStart MetricsProfStop ScalarCast ScalarCountLeadingZero ScalarGetCountOfValue "
    "ScalarGetSFFValue CountBitsCntSameAsSignBit ToBfloat16 ToFloat",
    "high level": "SoftMax SimpleSoftMax SoftmaxFlashV2 LogSoftMax LayerNorm RmsNorm DeepNorm "
    "BatchNorm Gelu FasterGelu Silu Swish SwiGLU GeGLU Sigmoid Tanh Erf Sin Cos Power Log "
    "Mean CumSum TopK Sort Concat Extract Broadcast Pad UnPad AscendQuant AscendDequant "
    "AscendAntiQuant ArithProgression InitGlobalMemory Conv3D",
}
LACKING = [each for names in BY_TOPIC.values() for each in names.split()]


def lacking(name: str) -> str | None:
    """The Ascend C name that `name` spells, in either convention."""
    letters = name.replace("_", "").lower()
    return (
        None if name.startswith("_") else next((n for n in LACKING if n.lower() == letters), None)
    )


# The C API's, as regular expressions without their asc_.
REGISTER_CALLS = (
    "mul_scalar_float2half_rn",
    "duplicate_(merge|highest|highest_merge|scalar_merge)",
    "loadalign_(datablock_strided|mask|mask_upsample|mask_downsample)",
    "storealign_squeeze_status(_postupdate)?",
    "squeeze_and_storeunalign(_init|_finalize)?",
    "set_saturation_flag",
)
OTHER_C_CALLS = (
    r"(copy_(l1|l0c|gm2l1|ub2l1)|fill_l|mmad|load_image|ndim_copy|transto5hd|mul_cast_)\w*",
    r"set_(gm2l1|gm2ub|ub2gm|l0c|l12l0|l13d|l3d|ndim|store_atomic)_?\w+",
    "set_(cmp_mask|mask_count|mask_norm|va_reg|nthbit|ffts_base_addr)",
    "get_(arch_ver|ar_spr|core_id|ffts_base_addr|phy_stack_base|program_counter|status)",
    "get_(smmu_tag_version|system_cycle|sys_virtual_base|store_atomic_config)",
    "get_(cmp_mask|reduce_max_cnt|reduce_min_cnt|rsvd_count|vms4_sr)",
    "atomic_(add|and|cas|dec|exch|inc|max|min|or|sub|xor)",
    "clear_nthbit|clz|ffs|ffz|popc|sflbits|store_dev|zero_bits_cnt",
    "bitsort|brcb|mrgsort4|reduce|transpose|v?deq_int162b8",
    "(datablock|repeat)_reduce_(max|min|sum)",
)


def lacking_in_c(name: str) -> str | None:
    patterns = (*REGISTER_CALLS, *OTHER_C_CALLS)
    return name if any(re.fullmatch(f"asc_({each})", name) for each in patterns) else None
