"""Ascend C calls and types that are not modelled, so that asking for one says so by name."""

_BY_TOPIC = {
    "cube": "LoadData LoadDataWithTranspose LoadDataWithSparse LoadImageToLocal LoadUnzipIndex "
    "InitConstValue Fill Mmad MmadMx MmadWithSparse Fixpipe Conv2D Gemm SetFmatrix SetHF32Mode "
    "SetHF32TransMode SetMMLayoutTransform SetFixPipeConfig SetFixPipeAddr SetFixPipeClipRelu "
    "SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetLoadDataBoundary SetLoadDataPaddingValue "
    "SetLoadDataRepeat SetAippFunctions LoadData2DParams MmadParams FixpipeParamsV220",
    "copies": "Copy CopyRepeatParams Nz2NdParamsFull Dn2NzParams DataCopyEnhancedParams SliceInfo "
    "DataCopyCO12DstParams NdDmaParams NdDmaDci SetLoopModePara ResetLoopModePara "
    "BroadCastVecToMM SetAtomicType SetStoreAtomicConfig GetStoreAtomicConfig AtomicAdd AtomicMax "
    "AtomicMin AtomicCas AtomicExch",
    "arithmetic": "Subs Divs Ands Ors Neg Mull Prelu ShiftLeft ShiftRight AbsSub ExpSub MulsCast "
    "MulCast AddReluCast SubReluCast AddDeqRelu CastDeq CastDequant Truncate FusedMulAddRelu "
    "BilinearInterpolation",
    "masks": "SetVectorMask SetMaskCount SetMaskNorm ResetMask GetCmpMask SetCmpMask",
    "reductions": ""
    "PairReduceSum RepeatReduceSum ReduceRepeat ReduceDataBlock ReducePairElem "
    "GetAccVal GetReduceMaxMinCount GetReduceRepeatSumSpr GetReduceRepeatMaxMinSpr",
    "rearranging": "Transpose TransDataTo5HD Gather Gatherb Scatter Interleave "
    "DeInterleave VectorPadding Sort32 MrgSort MrgSort4 RpSort16 ProposalConcat "
    "ProposalExtract GetMrgSortResult",
    "synchronisation": "IBSet IBWait InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock "
    "SetNextTaskStart WaitPreTaskEnd TBufPool GroupBarrier CubeResGroupHandle",
    "system": "GetArchVersion GetProgramCounter GetDataBlockSizeInBytes "
    "GetUserWorkspace SetSysWorkspace InitSocState PopStackBuffer DataCachePreload ICachePreLoad "
    "GetICachePreloadStatus ResetCtrlSpr DumpTensor DumpAccChkPoint PrintTimeStamp "
    "MetricsProfStart MetricsProfStop ScalarCast ScalarCountLeadingZero ScalarGetCountOfValue "
    "ScalarGetSFFValue CountBitsCntSameAsSignBit ToBfloat16 ToFloat",
    "high level": "SoftMax SimpleSoftMax SoftmaxFlashV2 LogSoftMax LayerNorm RmsNorm DeepNorm "
    "BatchNorm Gelu FasterGelu Silu Swish SwiGLU GeGLU Sigmoid Tanh Erf Sin Cos Power Log "
    "Mean CumSum TopK Sort Concat Extract Broadcast Pad UnPad AscendQuant AscendDequant "
    "AscendAntiQuant ArithProgression InitGlobalMemory Conv3D",
}
LACKING = [each for names in _BY_TOPIC.values() for each in names.split()]


def lacking(name: str) -> str | None:
    """The Ascend C name that `name` spells, in either convention."""
    letters = name.replace("_", "").lower()
    return (
        None if name.startswith("_") else next((n for n in LACKING if n.lower() == letters), None)
    )
