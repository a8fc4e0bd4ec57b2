// A tiling header that a kernel includes may also declare host functions. These are their types.
#pragma once

HCCLSIM_IF_NAMED(ge, gert, fe, platform_ascendc, matmul_tiling)
namespace ge {
using graphStatus = uint32_t;
using Status = uint32_t;
enum DataType : int;
enum Format : int;
class Shape;
}  // namespace ge

namespace gert {
class TilingContext;
class TilingParseContext;
class InferShapeContext;
class InferDataTypeContext;
class Shape;
class StorageShape;
class Tensor;
}  // namespace gert

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {
class PlatformAscendC;
enum class SocVersion;
}  // namespace platform_ascendc

namespace matmul_tiling {
class MatmulApiTiling;
class MultiCoreMatmulTiling;
class BatchMatmulTiling;
}  // namespace matmul_tiling
HCCLSIM_END_IF
