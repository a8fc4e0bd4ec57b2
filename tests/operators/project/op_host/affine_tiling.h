#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Share)
TILING_DATA_FIELD_DEF(uint8_t, blocks);
TILING_DATA_FIELD_DEF(uint32_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ShareOp, Share)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(float, alpha);
TILING_DATA_FIELD_DEF_STRUCT(Share, share);
TILING_DATA_FIELD_DEF_ARR(int16_t, 4, offsets);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)
}  // namespace optiling
