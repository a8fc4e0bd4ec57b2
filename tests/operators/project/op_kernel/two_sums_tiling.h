#pragma once

#include "kernel_tiling/kernel_tiling.h"

struct TwoSumsTiling {
    Mc2InitTiling init;
    Mc2CcTiling across, down;
    uint64_t count;
};
