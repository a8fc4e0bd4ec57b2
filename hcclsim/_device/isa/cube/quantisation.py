"""What Fixpipe does to each sum on its way out of L0C: ReLU, a scale and a conversion."""

from typing import NamedTuple

import numpy as np

from hcclsim._data.chips import Chip, on_950
from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.cube import arithmetic
from hcclsim._device.isa.cube.fixpipe_params import QuantMode_t
from hcclsim._device.isa.cube.matrix import Matrix
from hcclsim._device.isa.cube.operands import require
from hcclsim._device.isa.numerics.control import ControlRegister
from hcclsim._device.isa.table.types import types
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.wording import series
from hcclsim._rules import cube as rules
from hcclsim._rules.job import UNSUPPORTED

_SCALE_EXPONENT, _SCALE_MAGNITUDE = 0xFF << 23, 2**31 - 1


class _Conversion(NamedTuple):
    source: str
    targets: str
    needs_950: bool = False


_Mode = QuantMode_t
_CASTS = {_Mode.F322F16: _Conversion("f32", "f16"), _Mode.F322BF16: _Conversion("f32", "bf16")}
_BY_ONE_WORD = {
    _Mode.DEQF16: _Conversion("i32", "f16"),
    _Mode.REQ8: _Conversion("i32", "i8 u8"),
    _Mode.QF322B8_PRE: _Conversion("f32", "i8 u8"),
    _Mode.QF322FP8_PRE: _Conversion("f32", "e4m3", True),
    _Mode.QF322HIF8_PRE: _Conversion("f32", "hif8", True),
    _Mode.QF322HIF8_PRE_HYBRID: _Conversion("f32", "hif8", True),
    _Mode.QS322BF16_PRE: _Conversion("i32", "bf16", True),
    _Mode.QF322F16_PRE: _Conversion("f32", "f16", True),
    _Mode.QF322BF16_PRE: _Conversion("f32", "bf16", True),
    _Mode.QF322F32_PRE: _Conversion("f32", "f32", True),
}
_BY_COLUMN = {QuantMode_t[f"V{mode.name}"]: each for mode, each in _BY_ONE_WORD.items()}
_CONVERSIONS = _CASTS | _BY_ONE_WORD | _BY_COLUMN
_HYBRID = _Mode.QF322HIF8_PRE_HYBRID, _Mode.VQF322HIF8_PRE_HYBRID


def takes_one_word(mode: QuantMode_t) -> bool:
    return mode in _BY_ONE_WORD


def takes_word_per_column(mode: QuantMode_t) -> bool:
    return mode in _BY_COLUMN


def _modes(chip: Chip, source: DataType, target: DataType) -> list[QuantMode_t]:
    unchanged = [_Mode.NoQuant] if source is target and source in types("f32 i32") else []
    return unchanged + [
        mode
        for mode, each in _CONVERSIONS.items()
        if source in types(each.source) and target in types(each.targets)
        if on_950(chip) or not each.needs_950
    ]


def check_mode(call: Call, mode: QuantMode_t, source: DataType, target: DataType) -> None:
    feature = f"{call.name} from {source} to {target}"
    call.require_chip(lambda chip: bool(_modes(chip, source, target)), feature)
    modes = _modes(call.core.chip, source, target)
    if mode not in modes:
        is_elsewhere = mode in _CONVERSIONS and _CONVERSIONS[mode].needs_950
        call.report(
            UNSUPPORTED if is_elsewhere and not on_950(call.core.chip) else rules.WRONG_QUANT_MODE,
            f"{feature} cannot have the quant_pre {mode.name} on the {call.core.chip.name}",
            hint=f"the types do not choose it: use {series([x.name for x in modes], 'or')}",
        )


def check_words(call: Call, words: Matrix) -> None:
    exponents = words.values & _SCALE_EXPONENT
    is_subnormal = (exponents == 0) & (words.values & _SCALE_MAGNITUDE != 0)
    is_bad = is_subnormal | (exponents == _SCALE_EXPONENT)
    if words.tags is not None:
        is_bad &= words.tags == 0
    if is_bad.any():
        require(
            call,
            False,
            f"quant word {int(words.values[is_bad][0]):#x} has a scale that is subnormal, "
            "infinite or NaN",
            "its low 32 bits are those of a float: copy the bits, rather than convert the value",
        )


def converted(
    call: Call, sums: Matrix, mode: QuantMode_t, target: DataType, words: Matrix | None, relu: bool
) -> Matrix:
    if relu:
        sums = sums._replace(values=np.maximum(sums.values, 0))
    if mode is _Mode.NoQuant:
        return sums
    core = call.core
    control, can_shift = core.extension(ControlRegister).value, core.chip._has.quant_shift
    return arithmetic.narrow(sums, target, control, words, can_shift, mode in _HYBRID)
