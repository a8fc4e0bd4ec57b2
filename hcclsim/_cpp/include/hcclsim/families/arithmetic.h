// What the table cannot declare of masks and element-wise calls.
#pragma once

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

}  // namespace AscendC
