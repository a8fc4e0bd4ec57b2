// The compiler's builtins and the C API. The numbers in comments are those of the results.
#include "product.h"

extern "C" __global__ __aicore__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR results)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    auto a1 = (__cbuf__ half*)0, b1 = (__cbuf__ half*)(400 << 10);
    auto a2 = (__ca__ half*)0, b2 = (__cb__ half*)asc_get_phy_buf_addr(0);
    auto c = (__cc__ float*)at<float>(TPosition::CO1, 1024).GetPhyAddr();
    auto out = (__gm__ float*)results;
    set_padding(0);
    set_nd_para(1);
    set_quant_pre(ONE);
    copy_gm_to_cbuf_multi_nd2nz_b16(a1, (__gm__ half*)a, 0, 1, 32, 32, 0, 32, 32, 1, 0);
    asc_copy_gm2l1_nd2nz_sync(b1, (__gm__ half*)b, 1, 32, 32, 0, 32, 32, 1, 0);
    load_cbuf_to_ca(a2, a1, 0, 2, 2, 0, 0, false, inc);
    asc_copy_l12l0a(a2 + 512, a1, 1, 2, 2, 0);
    load_cbuf_to_cb(b2, b1, 0, 2, 2, 0, 0, true, inc);
    load_cbuf_to_cb_transpose(b2 + 512, b1, 1, 2, 2, 0, inc, 0);
    drain();
    mad(c, a2, b2, 32, 32, 32, 3, 0, 0, true);
    copy_matrix_cc_to_gm(out, c, 0, 32, 32, 32, 32, 3, NoQuant, 0, false, true);  // 0
    drain();

    asc_enable_hf32();
    asc_enable_hf32_trans(1);
    asc_set_fp32_mode();
    asc_set_mmad_direction_m();
    asc_set_mmad_direction_n();
    asc_set_l0c_copy_params(1, 0, 0);
    asc_set_l0c_copy_prequant(ONE);
    asc_copy_l12l0a_trans(a2, a1, 0, 4, 1, 0, false, 0);
    asc_copy_l12l0b_sync(b2, b1, 0, 4, 1, 0);
    asc_mmad_sync(c, a2, b2, 32, 32, 32, 0, false, false, true);
    asc_copy_l0c2gm(out + 1024, c, 32, 32, 32, 32, 0, NoQuant, 0, false, true);  // 1
    asc_copy_l0c2l1_sync(a1, c, 32, 32, 32, 32, 0, F322F16, 0, false, false);
    asc_copy_l12gm_sync((__gm__ half*)(out + 2048), a1, 1, 64, 0, 0);

    // Each of the three forms brings one fractal's worth of B.
    asc_copy_gm2l1(b1, (__gm__ half*)b, 512);
    asc_copy_gm2l1(b1 + 256, (__gm__ half*)b, 1, 1, 0, 0);
    asc_copy_gm2l1_sync((__cbuf__ void*)(b1 + 512), (__gm__ void*)(b + 1024), 1, 16, 0, 0);
    copy_cbuf_to_gm((__gm__ void*)(out + 2560), (__cbuf__ void*)b1, 0, 1, 48, 0, 0);
}
