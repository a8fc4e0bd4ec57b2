// The tiling, which the host fills and the kernel reads.
#pragma once

#include "kernel_tiling/kernel_tiling.h"

struct MatmulAllReduceTiling {
    Mc2InitTiling init;  // Hccl needs it to come first.
    Mc2CcTiling allReduce;
    TCubeTiling cube;  // It describes one tile of rows, whose columns the cores share out.
    uint32_t tiles;
};

constexpr uint64_t KEY_WITHOUT_BIAS = 0, KEY_WITH_BIAS = 1;
