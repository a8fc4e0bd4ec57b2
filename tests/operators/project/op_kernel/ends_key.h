#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct EndsTiling {
    uint32_t count;
};

ASCENDC_TPL_ARGS_DECL(Ends, ASCENDC_TPL_BOOL_DECL(LAST, 0, 1),
                      ASCENDC_TPL_UINT_DECL(FACTOR, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 1, 3,
                                            5));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(LAST, 0),
                                     ASCENDC_TPL_UINT_SEL(FACTOR, ASCENDC_TPL_UI_LIST, 1, 3)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIV_1_0),
                                     ASCENDC_TPL_BOOL_SEL(LAST, 1),
                                     ASCENDC_TPL_UINT_SEL(FACTOR, ASCENDC_TPL_UI_LIST, 5)));
