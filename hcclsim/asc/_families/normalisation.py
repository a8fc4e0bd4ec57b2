"""The high-level reductions, normalisations, quantisation and changes of shape."""

from hcclsim._device.library.high_level.filtering import (
    DropOutShapeInfo,
    SelectWithBytesMaskShapeInfo,
)
from hcclsim._device.library.high_level.norms import tiled as _tiled
from hcclsim._device.library.high_level.norms.gradients import LayerNormGradShapeInfo
from hcclsim._device.library.high_level.norms.separate import (
    LayerNormConfig,
    LayerNormPara,
    NormalizeConfig,
    NormalizePara,
)
from hcclsim._device.library.high_level.norms.tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from hcclsim._device.library.high_level.norms.welford import (
    WelfordFinalizeConfig,
    WelfordFinalizePara,
    WelfordUpdateConfig,
    WelfordUpdateParam,
)
from hcclsim._device.library.high_level.parameters import _first_of
from hcclsim._device.library.high_level.quantisation import antiquantise as _antiquantise
from hcclsim._device.library.high_level.quantisation import dequantise as _dequantise
from hcclsim._device.library.high_level.quantisation import quantise as _quantise
from hcclsim._device.library.high_level.quantisation.params import (
    AntiQuantizeConfig,
    AntiQuantizeParams,
    AntiQuantizePolicy,
    AntiQuantShapeInfo,
    AscendAntiQuantConfig,
    AscendAntiQuantParam,
    AscendAntiQuantPolicy,
    AscendDeQuantConfig,
    AscendDeQuantParam,
    AscendDeQuantPolicy,
    AscendQuantConfig,
    AscendQuantParam,
    AscendQuantPolicy,
    DequantizeConfig,
    DequantizeParams,
    DequantizePolicy,
    DeQuantMode,
    DequantParams,
    QuantizeConfig,
    QuantizeParams,
    QuantizePolicy,
)
from hcclsim._device.library.high_level.reductions.by_pattern import ReducePattern
from hcclsim._device.library.high_level.reductions.cumulative import (
    CumSumAlgorithm,
    CumSumConfig,
    CumSumInfo,
)
from hcclsim._device.library.high_level.reductions.sums import MeanParams, SumParams
from hcclsim._device.library.high_level.shapes import transposing as _transposing
from hcclsim._device.library.high_level.shapes.broadcast import BroadcastTiling
from hcclsim._device.library.high_level.shapes.formats import TransDataConfig, TransDataParams
from hcclsim._device.library.high_level.shapes.padding import PadParams, UnPadParams
from hcclsim._device.library.high_level.shapes.sequences import PhiloxRandomParams
from hcclsim._device.library.high_level.shapes.tilings import (
    ConfusionTransposeTiling,
    PadTiling,
    UnPadTiling,
)

__all__ = [
    "AntiQuantShapeInfo",
    "AntiQuantizeConfig",
    "AntiQuantizeParams",
    "AntiQuantizePolicy",
    "AscendAntiQuantConfig",
    "AscendAntiQuantParam",
    "AscendAntiQuantPolicy",
    "AscendDeQuantConfig",
    "AscendDeQuantParam",
    "AscendDeQuantPolicy",
    "AscendQuantConfig",
    "AscendQuantParam",
    "AscendQuantPolicy",
    "BatchNormTiling",
    "BroadcastTiling",
    "ConfusionTransposeTiling",
    "CumSumAlgorithm",
    "CumSumConfig",
    "CumSumInfo",
    "DeQuantMode",
    "DeepNormTiling",
    "DequantParams",
    "DequantizeConfig",
    "DequantizeParams",
    "DequantizePolicy",
    "DropOutShapeInfo",
    "GroupNormTiling",
    "LayerNormConfig",
    "LayerNormGradBetaTiling",
    "LayerNormGradShapeInfo",
    "LayerNormGradTiling",
    "LayerNormPara",
    "LayerNormSeparateTiling",
    "LayerNormTiling",
    "MeanParams",
    "NormalizeConfig",
    "NormalizePara",
    "PadParams",
    "PadTiling",
    "PhiloxRandomParams",
    "QuantizeConfig",
    "QuantizeParams",
    "QuantizePolicy",
    "ReducePattern",
    "RmsNormTiling",
    "SelectWithBytesMaskShapeInfo",
    "SumParams",
    "TransDataConfig",
    "TransDataParams",
    "UnPadParams",
    "UnPadTiling",
    "WelfordFinalizeConfig",
    "WelfordFinalizePara",
    "WelfordUpdateConfig",
    "WelfordUpdateParam",
]
# C++ builds arguments with this, and finds it in hcclsim.asc.
__all__ += ["_first_of"]
