"""The graph engine's numbers for types and formats, as OpDefs and ORIG_DTYPE_X have them."""

from hcclsim._data import dtypes

# Each list is in the vendor's order. A dash stands for a number that has no name.
_TYPES = """FLOAT FLOAT16 INT8 INT32 UINT8 - INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING
    DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE
    STRING_REF DUAL VARIANT BF16 UNDEFINED INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8 FLOAT8_E5M2
    FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2 MAX"""
_FORMATS = """NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0
    FRACTAL_DECONV_TRANSPOSE FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN
    FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0 BN_WEIGHT FILTER_HWCK - - - - - C1HWNCoC0 MD
    NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0 FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE
    FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS FRACTAL_ZN_RNN NYUV NYUV_A NCL
    FRACTAL_Z_WINO C1HWC0 FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32 FRACTAL_NZ_C0_2 FRACTAL_NZ_C0_4
    FRACTAL_NZ_C0_8"""


def _numbered(prefix: str, names: str) -> dict[str, int]:
    return {prefix + name: number for number, name in enumerate(names.split()) if name != "-"}


TYPE_NUMBERS = _numbered("DT_", _TYPES)
FORMAT_NUMBERS = _numbered("FORMAT_", _FORMATS)
TYPE_NAMES = {number: name for name, number in TYPE_NUMBERS.items()}
FORMAT_NAMES = {number: name for name, number in FORMAT_NUMBERS.items()}
ND = FORMAT_NUMBERS["FORMAT_ND"]

# The types that a kernel can work on, by their numbers.
ELEMENT_TYPES = {
    TYPE_NUMBERS[f"DT_{name}"]: dtype
    for name, dtype in {
        "FLOAT": dtypes.float32,
        "FLOAT16": dtypes.float16,
        "BF16": dtypes.bfloat16,
        "DOUBLE": dtypes.float64,
        "BOOL": dtypes.bool_,
        "INT4": dtypes.int4,
        "INT8": dtypes.int8,
        "INT16": dtypes.int16,
        "INT32": dtypes.int32,
        "INT64": dtypes.int64,
        "UINT8": dtypes.uint8,
        "UINT16": dtypes.uint16,
        "UINT32": dtypes.uint32,
        "UINT64": dtypes.uint64,
        "HIFLOAT8": dtypes.hifloat8,
        "FLOAT8_E5M2": dtypes.fp8_e5m2,
        "FLOAT8_E4M3FN": dtypes.fp8_e4m3fn,
        "FLOAT8_E8M0": dtypes.fp8_e8m0,
        "FLOAT4_E2M1": dtypes.fp4_e2m1,
        "FLOAT4_E1M2": dtypes.fp4_e1m2,
    }.items()
}


def type_name(number: int) -> str:
    return TYPE_NAMES.get(number, f"the type {number}")
