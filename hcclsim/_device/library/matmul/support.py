"""The types, positions and formats that each chip's Matmul takes."""

from collections.abc import Callable
from typing import NamedTuple

from hcclsim._data.chips import Chip
from hcclsim._data.dtypes import (
    DataType,
    bfloat16,
    float16,
    float32,
    fp8_e4m3fn,
    fp8_e5m2,
    hifloat8,
    int4,
    int8,
    int32,
)
from hcclsim._data.enums import CubeFormat, TPosition
from hcclsim._device.library.matmul.types import MatmulType, Signature
from hcclsim._device.machine.call import Call
from hcclsim._device.memory.spaces import Space
from hcclsim._rules.job import UNSUPPORTED


class Combination(NamedTuple):
    inputs: tuple[DataType, ...]  # the types that A and B may have
    biases: tuple[DataType, ...]
    outputs: tuple[DataType, ...]
    chips: tuple[str, ...] = ("950", "A3", "A2")


_FLOATS = float32, float16, bfloat16
_FP8 = fp8_e4m3fn, fp8_e5m2  # the only types that A and B may mix

COMBINATIONS = (
    Combination((float32,), (float32, float16), _FLOATS),
    Combination((float16, bfloat16), (float32,), (*_FLOATS, int8)),
    Combination((float16,), (float16,), (float32, bfloat16)),
    Combination((float16,), (float16,), (float16,), ("950", "A3")),
    Combination((bfloat16,), (float16,), (float32, float16)),
    Combination(_FLOATS, (bfloat16,), _FLOATS, ("950",)),
    Combination((int8,), (int32,), (int32, float16, int8)),
    Combination((int8,), (int32,), (bfloat16,), ("950",)),
    Combination((int4,), (int32,), (int32, float16), ("A3", "A2")),
    Combination(_FP8, _FLOATS, (*_FLOATS, fp8_e4m3fn), ("950",)),
    Combination((hifloat8,), _FLOATS, (*_FLOATS, hifloat8), ("950",)),
)

_FORMATS = {
    "A": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.VECTOR, CubeFormat.COLUMN_MAJOR),
    "B": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.COLUMN_MAJOR),
    "C": (CubeFormat.ND, CubeFormat.NZ, CubeFormat.ND_ALIGN, CubeFormat.COLUMN_MAJOR),
    "bias": (CubeFormat.ND,),
}


def check_types(call: Call, types: Signature) -> None:
    """The bias is left to `check_bias`: its type defaults to C's, and counts only if it is used."""
    for name in "ABC":
        _check_placement(call, name, types.of(name))
    feature = f"a Matmul of {types.a.dtype} by {types.b.dtype} into {types.c.dtype}"
    call.require_chip(_computes(types, None), feature)
    if types.config.is_enable_channel_split:
        is_legal = types.c == MatmulType(
            TPosition.GM, CubeFormat.NZ, float32, layout=types.c.layout
        )
        call.require_chip(lambda chip: is_legal, "channel split unless C is float32 NZ in GM")


def check_bias(call: Call, types: Signature) -> None:
    _check_placement(call, "bias", types.bias)
    feature = f"a {types.bias.dtype} bias in a Matmul of {types.a.dtype} into {types.c.dtype}"
    call.require_chip(_computes(types, types.bias.dtype), feature)


def _computes(types: Signature, bias: DataType | None) -> Callable[[Chip], bool]:
    a, b, c = types.a.dtype, types.b.dtype, types.c.dtype
    rows = [
        row
        for row in COMBINATIONS
        if a in row.inputs and c in row.outputs and bias in (None, *row.biases)
    ]
    inputs_agree = a is b or (a in _FP8 and b in _FP8)
    return lambda chip: inputs_agree and any(chip.name in row.chips for row in rows)


def _check_placement(call: Call, name: str, kind: MatmulType) -> None:
    if name == "C" and kind.position is TPosition.CO1:
        call.report(UNSUPPORTED, "hcclsim does not model a Matmul C that the kernel keeps in CO1")
    space, format = kind._space, kind.format

    def takes(chip: Chip) -> bool:
        if format not in _FORMATS[name]:
            return False
        if format is CubeFormat.COLUMN_MAJOR:
            return chip._has.column_major_matmul and space is Space.GM
        if space is not Space.L1 or name == "C":
            return space in (Space.GM, Space.UB)
        if name == "bias":
            return chip._has.org_shapes_in_l1
        return not chip._has.org_shapes_in_l1 or format is CubeFormat.NZ

    call.require_chip(takes, f"a Matmul {name} that is {format.name} in {kind.position.name}")
