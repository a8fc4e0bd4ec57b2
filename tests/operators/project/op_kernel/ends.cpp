#include "ends_key.h"
#include "kernel_operator.h"

using namespace AscendC;

template <bool LAST, int FACTOR>
__global__ __aicore__ void ends(GM_ADDR tensors, GM_ADDR ends, GM_ADDR sizes, GM_ADDR workspace,
                                GM_ADDR tilingGM)
{
    REGISTER_TILING_DEFAULT(EndsTiling);
    GET_TILING_DATA(tiling, tilingGM);
    ListTensorDesc list(tensors);
    for (uint32_t index = 0; index < tiling.count; ++index) {
        uint64_t shape[8], size = 1;
        TensorDesc<int32_t> tensor;
        tensor.SetShapeAddr(shape);
        list.GetDesc(tensor, index);
        for (uint32_t axis = 0; axis < tensor.GetDim(); ++axis) size *= tensor.GetShape(axis);
        reinterpret_cast<__gm__ int32_t*>(ends)[index] =
            FACTOR * tensor.GetDataObj().GetValue(LAST ? size - 1 : 0);
        reinterpret_cast<__gm__ DTYPE_SIZES*>(sizes)[index] = size;
    }
}
