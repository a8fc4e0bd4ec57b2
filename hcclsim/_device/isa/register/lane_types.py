"""The groups of lane types that register instructions take.

A name that ends in _LANES is in the short spelling of `types`, so that a row can add to it.
"""

from hcclsim._device.isa.table.types import types

INTEGER_LANES = "i8 u8 i16 u16 i32 u32"
NUMBER_LANES = f"{INTEGER_LANES} f16 bf16 f32"
ANY_LANES = f"{NUMBER_LANES} i4 e2m1 e1m2 hif8 e4m3 e5m2 e8m0"  # The vendor's b8, b16 and b32.

# These go by the width of a lane. A pair of 4-bit values counts as one lane.
B8 = types("i4 e2m1 e1m2 i8 u8 hif8 e4m3 e5m2 e8m0")
B16 = types("i16 u16 f16 bf16")
B32 = types("i32 u32 f32")
B64 = types("i64 u64")
UP_TO_B32 = B8 + B16 + B32

INTEGERS = types(INTEGER_LANES)
FLOATS = types("f16 f32")
FP8 = types("hif8 e4m3 e5m2 e8m0")
NUMBERS = INTEGERS + FLOATS + types("bf16")

# These are by the size in bytes.
UNSIGNED_OF = {dtype.sizeof(): dtype for dtype in types("u8 u16 u32 u64")}
SIGNED_OF = {dtype.sizeof(): dtype for dtype in types("i8 i16 i32 i64")}
