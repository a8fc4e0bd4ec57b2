// Each case fills a row of y. test_cpp_overloads.py has the expected rows, in the same order.
template <typename U, typename T> auto as(LocalTensor<T> t)
{
    return t.template ReinterpretCast<U>();
}
template <typename T> T* raw(LocalTensor<T> t) { return (T*)t.GetPhyAddr(); }

__global__ __aicore__ void kernel(float* x, float* y)
{
    TPipe pipe;
    TBuf<> reserved;
    pipe.InitBuffer(reserved, 16384);
    auto src = ub<float>(0, 256), dst = ub<float>(1024, 256), work = ub<float>(2048, 512);
    auto index = ub<uint32_t>(4096, 256), back = ub<uint32_t>(5120, 64);
    auto bytes = ub<uint8_t>(8192, 8192);
    auto shorts = as<uint16_t>(dst);
    float *s = raw(src), *d = raw(dst);
    uint64_t bits[2] = {~0ull, 0};
    DataCopy(src, gm(x), 256);
    CreateVecIndex(as<int32_t>(index), 0, 256);
    // These offsets reverse the first 64 floats.
    Muls(as<int32_t>(back), as<int32_t>(index), -4, 64);
    Adds(as<int32_t>(back), as<int32_t>(back), 252, 64);

    LocalTensor<uint16_t> targets[NCHW_CONV_ADDR_LIST_SIZE], sources[16];
    uint64_t addresses[2][16];
    for (int i = 0; i < 16; ++i) {
        targets[i] = shorts[16 * i], sources[i] = as<uint16_t>(src)[16 * i];
        addresses[0][i] = targets[i].GetPhyAddr(), addresses[1][i] = sources[i].GetPhyAddr();
    }

    TopkTiling tiling;  // It is for the best 8 of 4 rows of 64 floats.
    tiling.tmpLocalSize = 320, tiling.allDataSize = 256, tiling.innerDataSize = 128,
    tiling.sortRepeat = 2;
    tiling.kAlignFourBytes = 8, tiling.kAlignTwoBytes = 16, tiling.maskOffset = 32;
    tiling.maskVreducev2FourBytes = 16, tiling.maskVreducev2TwoBytes = 32;
    LocalTensor<int32_t> none;
    LocalTensor<bool> unfinished;

    auto check = [&](const char* name, auto body) {
        Duplicate(dst, 0.0f, 256), drain();
        body(), drain();
        DataCopy(gm(y), dst, 256), drain();
        y += 256;
    };

    check("whole_sum", [&] { WholeReduceSum<float, true>(dst, src, bits, 4, 1, 1, 8); });
    check("whole_min",
          [&] { WholeReduceMin(dst, src, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE); });
    check("block_max_by_register", [&] {
        SetVectorMask<float>(57);
        BlockReduceMax<float, false>(dst, src, 1, MASK_PLACEHOLDER, 1, 1, 8);
        ResetMask();
    });
    check("pair_sum", [&] { PairReduceSum(dst, src, 4, bits, 1, 1, 8); });
    check("repeat_sum", [&] { RepeatReduceSum<float>(dst, src, 4, 64, 0, 1, 1, 8); });
    check("reduce_repeat", [&] {
        ReduceRepeat<ReduceType::MAX, float>(dst, src, 64, 4, 1, 1, 8,
                                             ReduceOrder::ORDER_ONLY_INDEX);
    });
    check("reduce_data_block",
          [&] { ReduceDataBlock<ReduceType::MIN>(dst, src, bits, 4, 1, 1, 8); });
    check("reduce_pair_elem",
          [&] { ReducePairElem<ReduceType::SUM, float, float, true>(dst, src, 64, 1, 1, 1, 8); });
    check("accumulated_sum", [&] {
        ReduceSum(dst, src, work, 100);
        dst(1) = GetAccVal<float>();
        dst(2) = GetReduceRepeatSumSpr<float>();
    });
    check("gather", [&] { Gather(dst, src, back, 0, 64); });
    check("masked_gather", [&] { Gather<float>(dst, src, back, 4, bits, 1, 8); });
    check("gatherb", [&] {
        Muls(as<int32_t>(work), as<int32_t>(index), 64, 8);
        Gatherb(as<uint32_t>(dst), as<uint32_t>(src), as<uint32_t>(work), 1, {1, 8});
    });
    check("built_in_pattern", [&] {
        uint64_t kept;
        GatherMask<float, defaultGatherMaskMode>(dst, src, 2, true, 10, {1, 1, 8, 0}, kept);
        dst(5) = kept;
    });
    check("own_pattern", [&] {
        uint64_t kept;
        GatherMask<float, uint32_t>(dst, src, index[8], true, 32, {1, 1, 8, 0}, kept);
    });
    check("transpose", [&] { Transpose(shorts, as<uint16_t>(src)); });
    check("images",
          [&] { Transpose(dst, src, bytes, {2, 4, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC}); });
    check("blocks_as_tensors", [&] { TransDataTo5HD(targets, sources, {}); });
    check("blocks_as_addresses",
          [&] { TransDataTo5HD<uint16_t>(addresses[0], addresses[1], {false, false, 1, 0, 0}); });
    check("blocks_as_stored_addresses", [&] {
        auto kept = as<uint64_t>(work);
        for (int i = 0; i < 32; ++i) kept(i) = addresses[i / 16][i % 16];
        TransDataTo5HD<uint16_t>(kept, kept[16], {});
    });
    check("sort32", [&] { Sort32(dst, src, index, 4); });
    check("merge", [&] {
        Sort32(work, src, index, 4);
        MrgSortSrcList lists(work, work[64], work[128], work[192]);
        MrgSort(dst, lists, {{32, 32, 32, 32}, false, 15, 1});
    });
    check("exhausted_merge", [&] {
        Sort32(work, src, index, 4);
        MrgSortSrcList lists(work, work[64], work[128], work[192]);
        uint16_t lengths[] = {32, 32, 0, 0}, n[4];
        lists.src3 = lists.src4 = {};
        MrgSort(work[256], lists, MrgSort4Info(lengths, true, 3, 1));
        GetMrgSortResult(n[0], n[1], n[2], n[3]);
        for (int i = 0; i < 4; ++i) dst(i) = n[i];
    });
    check("high_level_merge", [&] {
        Sort32(work, src, index, 4);
        MrgSortSrcList lists(work, work[64], work[128], work[192]);
        const uint16_t lengths[] = {32, 32, 0, 0};
        uint32_t n[4];
        MrgSort<float, true>(work[GetSortOffset<float>(128)], lists, lengths, n, 3, 1);
        for (int i = 0; i < 4; ++i) dst(i) = n[i];
    });
    check("full_sort", [&] {
        LocalTensor<float> scores, tmp = work[GetSortLen<float>(128)];
        Concat(scores, src, tmp, 8);
        Sort<float, true>(work, scores, index, tmp, 4);
        Extract(dst, as<uint32_t>(dst[128]), work, 4);
    });
    check("largest", [&] {
        TopK<float>(dst, as<int32_t>(work), src, none, unfinished, bytes, 8, tiling, {4, 64, 64});
    });
    check("smallest", [&] {
        TopK<float, true, false, false, TopKMode::TOPK_NORMAL>(work, as<int32_t>(dst), src,
                                                               as<int32_t>(index), unfinished, 8,
                                                               tiling, {4, 64, 64}, false);
    });
    check("slice_in", [&] {
        SliceInfo from[] = {{1, 18, 2, 1, 64}, {0, 2, 1, 1, 4}},
                  to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
        DataCopy(dst, gm(x), to, from, 2);
    });
    check("slice_out", [&] {
        uint32_t shape[] = {64, 4};
        auto all = src;
        auto out = gm(y);
        all.SetShapeInfo({2, shape});
        shape[0] = 8, out.SetShapeInfo({2, shape});
        SliceInfo from[] = {{8, 15, 0, 1}, {0, 3, 0, 1}}, to[] = {{0, 7, 0, 1}, {0, 3, 0, 1}};
        DataCopy(out, all, to, from, 2), drain();
        DataCopy(dst, out, 32);
    });
    check("nz_to_nd", [&] {
        DataCopy(gm(y), src, Nz2NdParamsFull{1, 8, 32, 1, 8, 32, 1}), drain();
        DataCopy(dst, gm(y), 256);
    });
    check("c_bitsort", [&] { asc_bitsort(d, s, raw(index), 4); });
    check("c_merge", [&] {
        asc_bitsort_sync(raw(work), s, raw(index), 4);
        float* w = raw(work);
        float* lists[ASC_C_API_MRGSORT_ELEMENT_LEN] = {w, w + 64, w + 128, w + 192};
        asc_mrgsort4(d, lists, 1, 32, 32, 32, 32, false, 15);
    });
    check("c_transpose", [&] { asc_transpose(raw(shorts), (uint16_t*)s); });
    check("c_blocks", [&] {
        float* at[32];
        for (int i = 0; i < 16; ++i) at[i] = d + 8 * i, at[16 + i] = s + 8 * i;
        ub_addr8_t all[] = {VA0, VA1, VA2, VA3};
        for (int i = 0; i < 4; ++i) asc_set_va_reg(all[i], at + 8 * i);
        asc_transto5hd_b32_sync(VA0, VA2, 1, 0, 0);
        asc_transto5hd_b8(VA0, VA2, 1, 16, 0, false, true);
    });

#if __NPU_ARCH__ == 2201
    check("extreme", [&] {
        float value, place;
        WholeReduceMax(work, src, 64, 4, 1, 1, 8);
        GetReduceMaxMinCount(value, place);
        dst(0) = value, dst(1) = place;
        GetReduceRepeatMaxMinSpr<float>(value, place);
        dst(2) = value, dst(3) = place;
    });
    check("c_extreme", [&] {
        float value;
        uint32_t place;
        asc_repeat_reduce_max_value_index(raw(work), s, 4, 1, 1, 8), asc_sync();
        asc_get_reduce_max_cnt(value, place);
        dst(0) = value, as<uint32_t>(dst)(1) = place;
    });
    check("c_pair_sum", [&] { asc_pair_reduce_sum(d, s, 256); });
    check("c_block_max", [&] { asc_datablock_reduce_max(d, s, 4, 1, 1, 8); });
    check("c_repeat_sum", [&] { asc_repeat_reduce_sum_sync(d, s, 256); });
    check("c_gather", [&] { asc_gather(d, s, raw(back), 64); });
    check("c_masked_gather", [&] { asc_gather(d, s, raw(back), 8, 1); });
    check("c_gather_blocks", [&] {
        Duplicate(as<int32_t>(work), 32, 8), drain();
        asc_gather_datablock((uint32_t*)d, (uint32_t*)s, (uint32_t*)raw(work), 8, 1, 1);
    });
    check("c_pack", [&] {
        asc_reduce_sync((uint32_t*)d, (uint32_t*)s, raw(index[8]), 32);
        dst(1) = asc_get_rsvd_count();
    });
    check("c_pack_by_pattern",
          [&] { asc_reduce((uint32_t*)d, (uint32_t*)s, raw(index), 2, 1, 3, 8, 0); });
    check("c_exhausted_merge", [&] {
        asc_bitsort_sync(raw(work), s, raw(index), 2);
        float* w = raw(work);
        float* lists[] = {w, w + 64, 0, 0};
        asc_mrgsort4_sync(w + 256, lists, 1, 32, 32, 0, 0, true, 3);
        uint16_t n[4];
        asc_get_vms4_sr(n);
        for (int i = 0; i < 4; ++i) dst(i) = n[i];
    });
    check("vcadd", [&] { vcadd(d, s, 4, 1, 1, 8, false); });
    check("vcmax_and_vcmin", [&] {
        vcmax(d, s, 4, 1, 1, 8, (Order_t)0b10);
        vcmin(d + 4, s, 4, 1, 1, 8, ONLY_VALUE);
    });
    check("vcgadd_and_vcpadd", [&] {
        vcgadd(d, s, 4, 1, 1, 8);
        vcpadd(d + 32, s, 1, 1, 1, 8);
    });
#else
    check("scatter", [&] { Scatter(dst, src, back, 0, 64); });
    check("masked_scatter", [&] { Scatter(dst, src, back, 0, 64, 1, 8); });
    check("interleave", [&] { Interleave(dst, dst[64], src, src[64], 64); });
    check("de_interleave", [&] { DeInterleave(dst, dst[64], src, src[64], 64); });
    check("de_interleave_one", [&] { DeInterleave(dst, dst[64], src, 128); });
    check("widening_sum",
          [&] { WholeReduceSum(as<uint32_t>(dst), as<uint16_t>(src), 128, 1, 1, 1, 8); });
    check("radix_sort", [&] { Sort(dst, src, 256); });
    check("merge_sort", [&] {
        static constexpr SortConfig down{SortType::MERGE_SORT, true};
        Sort<float, false, down>(work, src, bytes, 256);
        Adds(dst, work, 0.0f, 256);
    });
    check("made_indexes", [&] { Sort<float>(work, as<uint32_t>(dst), src, 256); });
    check("made_indexes_with_scratch", [&] { Sort(work, as<uint32_t>(dst), src, bytes, 256); });
    check("given_indexes", [&] { Sort<float, uint32_t>(work, as<uint32_t>(dst), src, back, 64); });
    check("given_indexes_with_scratch",
          [&] { Sort(work, as<int32_t>(dst), src, as<int32_t>(index), bytes, 256); });
    check("radix_select", [&] {
        static constexpr TopKConfig radix{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, true};
        TopK<float, false, false, false, TopKMode::TOPK_NORMAL, radix>(
            dst, as<int32_t>(work), src, none, unfinished, bytes, 8, tiling, {4, 64, 64});
    });
    check("nddma", [&] {
        NdDmaLoopInfo<2> loops{{1, 64}, {4, 1}, {8, 4}, {1, 0}, {0, 0}};
        NdDmaDci();
        DataCopy(dst, gm(x), NdDmaParams<float, 2>{loops, 0.5f});
    });
    check("nddma_by_old_names", [&] {
        static constexpr MultiCopyConfig nearest{true, 2, MultiCopyConfig::unsetPad};
        MultiCopyParams<float, 1> params;
        params.loopInfo = {{2}, {1}, {3}};
        DataCopy<float, 1, nearest>(dst, gm(x), params);
    });
    check("loop_mode", [&] {
        SetLoopModePara({2, 2, 4, 32, 256, 64}, DataCopyMVType::OUT_TO_UB);
        DataCopy(dst, gm(x), 8);
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    });
    check("c_loop_mode", [&] {
        asc_set_gm2ub_loop_size(1, 2), asc_set_gm2ub_loop2_stride(256, 32);
        asc_copy_gm2ub(d, x, 32);
        asc_set_gm2ub_loop_size(1, 1);
    });
    check("c_nddma", [&] {
        asc_ndim_pad_count_config pads;
        pads.loop1_lp_count = 1;
        asc_set_ndim_pad_count(pads), asc_set_ndim_pad_value(0.5f);
        asc_set_ndim_loop0_stride(1, 64), asc_set_ndim_loop1_stride(5, 1);
        asc_ndim_copy_gm2ub(d, x, 4, 8, 1, 1, 1, 0, 1, true, asc_load_l2_cache_mode::NOTALLOC_KEEP);
    });
#endif
}
