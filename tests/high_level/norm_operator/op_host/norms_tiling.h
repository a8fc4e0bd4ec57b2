#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(NormsTiling)
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, rms);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormTiling, layer);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormSeparateTiling, separate);
TILING_DATA_FIELD_DEF_STRUCT(DeepNormTiling, deep);
TILING_DATA_FIELD_DEF_STRUCT(BatchNormTiling, batch);
TILING_DATA_FIELD_DEF_STRUCT(GroupNormTiling, group);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormGradTiling, grad);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormGradBetaTiling, beta);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Norms, NormsTiling)
}  // namespace optiling
