"""Counts and searches in the bits of a 64-bit word."""

from functools import partial
from typing import Annotated

from hcclsim._device.isa.table.forms import Cpp, Scope
from hcclsim._device.isa.table.kinds import whole
from hcclsim._device.isa.table.rows import ascendc, builtin, c_api
from hcclsim._device.machine.call import Call

_WORD = 2**64
_BitValue = Annotated[int, whole(0, 1)]
_BitIndex = Annotated[int, whole(0, 63)]
_ascendc = partial(ascendc, scope=Scope.ANYWHERE)
_c_api = partial(c_api, scope=Scope.ANYWHERE)
_BY_VALUE, _GIVES_WORD = Cpp("int count_value"), Cpp(returns="uint64_t")


def _matching(value: int, bit_value: int) -> int:
    """A word that has ones where `value` has `bit_value`."""
    return (value if bit_value else ~value) % _WORD


@_ascendc("ScalarGetCountOfValue", "scalar_get_count_of_value", cpp=_BY_VALUE)
@_ascendc("GetBitCount", cpp=_BY_VALUE)
def get_bit_count(call: Call, value_in: int, count_value: _BitValue) -> int:
    """How many of the 64 bits equal `count_value`."""
    return _matching(value_in, count_value).bit_count()


@_ascendc("ScalarGetSFFValue", "scalar_get_sff_value", cpp=_BY_VALUE)
@_ascendc("GetSFFValue", cpp=_BY_VALUE)
def get_sff_value(call: Call, value_in: int, count_value: _BitValue) -> int:
    """The index of the lowest bit that equals `count_value`, or -1."""
    bits = _matching(value_in, count_value)
    return (bits & -bits).bit_length() - 1


@_c_api("asc_clz")
@_ascendc("ScalarCountLeadingZero", "scalar_count_leading_zero")
@_ascendc("CountLeadingZero")
def count_leading_zero(call: Call, value_in: int) -> int:
    """The zeros above the highest one, in 64 bits."""
    return 64 - (value_in % _WORD).bit_length()


@builtin("sflbits", scope=Scope.ANYWHERE)
@_c_api("asc_sflbits")
@_ascendc("CountBitsCntSameAsSignBit")
def count_bits_cnt_same_as_sign_bit(call: Call, value_in: int) -> int:
    """How many bits below the sign equal it, or -1 if they all do."""
    sign = (value_in >> 63) & 1
    differing = _matching(value_in, 1 - sign)
    return 63 - differing.bit_length() if differing else -1


@_c_api("asc_popc", 1)
@_c_api("asc_zero_bits_cnt", 0)
def _count_in_c(bit_value: int, call: Call, value: int) -> int:
    """As GetBitCount."""
    return get_bit_count(call, value, bit_value)


@_c_api("asc_ffs", 1)
@_c_api("asc_ffz", 0)
def _find_in_c(bit_value: int, call: Call, value: int) -> int:
    """As GetSFFValue."""
    return get_sff_value(call, value, bit_value)


@_c_api("asc_set_nthbit", cpp=_GIVES_WORD)
def _set_bit(call: Call, bits: int, idx: _BitIndex) -> int:
    """The word with that bit set."""
    return bits % _WORD | 1 << idx


@_c_api("asc_clear_nthbit", cpp=_GIVES_WORD)
def _clear_bit(call: Call, bits: int, idx: _BitIndex) -> int:
    """The word with that bit clear."""
    return bits % _WORD & ~(1 << idx)
