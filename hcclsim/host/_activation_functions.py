"""The size functions of mathematics and the activations. The figures are the vendor's source's.

Each Get...MaxMinTmpSize gives (most, least) bytes. Each Get...TmpBufferFactorSize gives the
multiple of the input's size that is the most, and any bytes beside it.
"""

import math
from collections.abc import Callable
from typing import Any

from hcclsim._data.arithmetic import round_up
from hcclsim._device.library.high_level.elementwise import activations, mathematics, mathematics_950
from hcclsim._device.library.high_level.elementwise.configs import CosConfig, SinConfig
from hcclsim._device.library.high_level.elementwise.scratch import NO_BUFFERS, Buffers
from hcclsim._device.library.high_level.sizes import FLOAT_BYTES, HALF_BYTES
from hcclsim._device.timing.costs import REPEAT_BYTES
from hcclsim._job.context import chip
from hcclsim.host._functions import Shape, host_function, refuse
from hcclsim.host._platform import PlatformInfo
from hcclsim.host._size_functions import is_950

_Pair = tuple[int, int]  # The two sizes, or the two factors.
Formula = Callable[[int, int, bool], _Pair]  # It takes the count, the type's size and the reuse.

_SIZES, _FACTORS = ("maxValue", "minValue"), ("maxLiveNodeCount", "extraBuf")
_ROWS = {row.name: row for row in (*activations.ROWS, *mathematics.ROWS, *mathematics_950.ROWS)}


def _at_least(least: int, wanted: int) -> _Pair:
    return max(wanted, least), least


def _acosh(count: int, size: int, is_reused: bool) -> _Pair:
    multiple = _ROWS["Acosh"].buffers.multiple(size)
    return max(multiple * count, REPEAT_BYTES) * size, multiple * REPEAT_BYTES


def _exp(count: int, size: int, is_reused: bool) -> _Pair:
    """Its buffers hold floats, whatever the input."""
    buffers = _ROWS["Exp"].buffers.multiple(size, is_reused) * size // FLOAT_BYTES
    return _at_least(buffers * REPEAT_BYTES, buffers * count * FLOAT_BYTES)


def _radians(count: int, size: int, is_reused: bool) -> _Pair:
    nbytes = 2 * FLOAT_BYTES * round_up(count, 32) + 32
    return nbytes, nbytes


def _radian_factors(size: int) -> _Pair:
    return mathematics.RADIAN_BUFFERS.multiple(size), 32 if size == FLOAT_BYTES else 0


def _lgamma(count: int, size: int, is_reused: bool) -> _Pair:
    if is_950():
        return count * FLOAT_BYTES, count * FLOAT_BYTES
    return _ROWS["Lgamma"].buffers.advised(count, size, is_reused)


def _digamma(count: int, size: int, is_reused: bool) -> _Pair:
    if is_950():
        most, _ = _ROWS["Digamma"].buffers_on_950.advised(count, size)
        return most, most
    return _ROWS["Digamma"].buffers.advised(count, size, is_reused)


def _digamma_factors(size: int) -> _Pair:
    row = _ROWS["Digamma"]
    return (row.buffers_on_950 if is_950() else row.buffers).multiple(size), 0


def _reglu(count: int, size: int, is_reused: bool) -> _Pair:
    if size == FLOAT_BYTES:
        return REPEAT_BYTES, REPEAT_BYTES
    return _ROWS["ReGlu"].buffers.advised(count, size)


def _round_buffers() -> Buffers:
    return NO_BUFFERS if is_950() else _ROWS["Round"].buffers


# These are the functions whose figures are not simply those of their rows.
_SIZE_FORMULAS: dict[str, Formula] = {
    "Acosh": _acosh,
    "Clamp": lambda count, size, _: _at_least(64 if size == FLOAT_BYTES else 128, count),
    "Digamma": _digamma,
    "Exp": _exp,
    "Lgamma": _lgamma,
    "Log2": lambda count, size, _: (
        _at_least(REPEAT_BYTES, FLOAT_BYTES * count) if size == HALF_BYTES else (0, 0)
    ),
    "ReGlu": _reglu,
    "Round": lambda count, size, _: _round_buffers().advised(count, size),
    "SinCos": _radians,
}
_FACTOR_FORMULAS: dict[str, Callable[[int], _Pair]] = {
    "Axpy": lambda size: (1 if size == FLOAT_BYTES else 4, 0),
    "Clamp": lambda size: (1, 0),
    "Digamma": _digamma_factors,
    # For halves, the vendor gives 13 here, although its size function uses 26.
    "Lgamma": lambda size: (8 if size == FLOAT_BYTES else 13, 0),
    "Round": lambda size: (_round_buffers().multiple(size), 0),
    "SinCos": _radian_factors,
}


def _count(function: str, shape: Shape) -> int:
    if not shape or min(shape) <= 0:
        refuse(function, f"the shape {tuple(shape)}", "it needs at least one element")
        return 0
    return math.prod(shape)


def _sizes(function: str, call: str, shape: Shape, size: int, is_reused: bool) -> _Pair | None:
    if not (count := _count(function, shape)):
        return None
    if is_reused and call in ("Sin", "Cos") and size != FLOAT_BYTES:
        refuse(function, "isReuseSource for halves", "only a source of floats can be reused")
        return 0, 0
    most, least = (_SIZE_FORMULAS.get(call) or _ROWS[call].buffers.advised)(count, size, is_reused)
    return most, least


def _factors(call: str, size: int) -> _Pair:
    if call in _FACTOR_FORMULAS:
        return _FACTOR_FORMULAS[call](size)
    return _ROWS[call].buffers.multiple(size), 0


def _is_offered(function: str, call: str) -> bool:
    if not (is_offered := _ROWS[call].chips(chip())):
        refuse(function, f"the {chip().name}", f"only the 950 has {call}")
    return is_offered


def _publish(name: str, python: str, body: Any, outputs: tuple[str, str], **options: Any) -> None:
    """Name and document a function that one of the `_define_...` functions below has made."""
    body.__name__ = body.__qualname__ = python
    what = "the most and the fewest bytes of scratch"
    if outputs is _FACTORS:
        what = "the most scratch, as a multiple of the input's size and some bytes more"
    body.__doc__ = f"{name}: {what}."
    host_function(name, python, outputs, **options)(body)


def _python_name(call: str) -> str:
    """BitwiseAnd, BitwiseOr and BitwiseNot have no Python names in their rows."""
    return _ROWS[call].names.partition(" ")[2] or f"bitwise_{call.removeprefix('Bitwise').lower()}"


def _define_sizes(call: str, suffix: str = "MaxMinTmpSize", **options: Any) -> None:
    name = f"Get{call}{suffix}"

    def sizes(src_shape: Shape, type_size: int, is_reuse_source: bool = False) -> _Pair | None:
        return _sizes(name, call, src_shape, type_size, is_reuse_source)

    python = "tmp_size" if suffix == "TmpSize" else "max_min_tmp_size"
    _publish(name, f"get_{_python_name(call)}_{python}", sizes, _SIZES, **options)


def _define_factors(call: str) -> None:
    def factors(type_size: int) -> _Pair:
        return _factors(call, type_size)

    python = f"get_{_python_name(call)}_tmp_buffer_factor_size"
    _publish(f"Get{call}TmpBufferFactorSize", python, factors, _FACTORS)


def _define_with_platform(call: str) -> None:
    sizes_name, factors_name = f"Get{call}MaxMinTmpSize", f"Get{call}TmpBufferFactorSize"

    def sizes(
        platform: PlatformInfo, src_shape: Shape, type_size: int, is_reuse_source: bool = False
    ) -> _Pair | None:
        if not _is_offered(sizes_name, call):
            return None
        return _sizes(sizes_name, call, src_shape, type_size, is_reuse_source)

    def factors(platform: PlatformInfo, type_size: int) -> _Pair | None:
        return _factors(call, type_size) if _is_offered(factors_name, call) else None

    _publish(sizes_name, f"get_{_python_name(call)}_max_min_tmp_size", sizes, _SIZES)
    _publish(factors_name, f"get_{_python_name(call)}_tmp_buffer_factor_size", factors, _FACTORS)


def _define_with_config(call: str, kind: Any) -> None:
    """The overloads for the 950's two algorithms of Sin and Cos, which only C++ has."""
    sizes_name, factors_name = f"Get{call}MaxMinTmpSize", f"Get{call}TmpBufferFactorSize"

    def is_offered(function: str) -> bool:
        if not is_950():
            refuse(function, f"a config on the {chip().name}", "only the 950 takes one")
        return is_950()

    def sizes(
        config: kind, src_shape: Shape, type_size: int, is_reuse_source: bool
    ) -> _Pair | None:
        if not (is_offered(sizes_name) and (count := _count(sizes_name, src_shape))):
            return None
        return (0, 0) if config == kind() else _radians(count, type_size, is_reuse_source)

    def factors(config: kind, type_size: int) -> _Pair | None:
        if not is_offered(factors_name):
            return None
        return (0, 0) if config == kind() else _radian_factors(type_size)

    _publish(sizes_name, "", sizes, _SIZES)
    _publish(factors_name, "", factors, _FACTORS)


_WITHOUT_PLATFORM = """Acos Acosh Asin Asinh Atan Atanh Axpy Ceil Clamp Cos Cosh Digamma Erf Erfc
    Floor Fmod Frac GeGLU Hypot Lgamma Log Log10 Log2 Sign Sin Sinh Tan Tanh Trunc Xor"""
_WITH_PLATFORM = """BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Fma IsInf IsNan LogicalAnd
    LogicalAnds LogicalNot LogicalOr LogicalOrs LogicalXor Rint Round SinCos Where"""

for _call in _WITHOUT_PLATFORM.split():
    _define_sizes(_call)
    _define_factors(_call)
for _call in _WITH_PLATFORM.split():
    _define_with_platform(_call)
_define_with_config("Sin", SinConfig)
_define_with_config("Cos", CosConfig)
_define_sizes("Exp", returns="bool")
_define_factors("Exp")
_define_sizes("SwiGLU", outputs_before="is_reuse_source")
_define_factors("SwiGLU")
_define_sizes("ReGlu")
_define_sizes("Sigmoid")
_define_sizes("Silu", "TmpSize")
_define_sizes("Swish", "TmpSize")


@host_function("GetGeluMaxMinTmpSize", outputs=_SIZES)
def get_gelu_max_min_tmp_size(src_shape: Shape, type_size: int) -> _Pair:
    """GetGeluMaxMinTmpSize: the most and the fewest bytes of scratch, for any of the Gelus."""
    buffers = _ROWS["FasterGeluV2"].buffers
    return buffers.advised(_count("GetGeluMaxMinTmpSize", src_shape), FLOAT_BYTES)


@host_function("GetGeluMaxTmpSize", returns="uint32_t")
def get_gelu_max_tmp_size(src_shape: Shape, type_size: int) -> int:
    """GetGeluMaxTmpSize: the most bytes of scratch that any of the Gelus uses."""
    return get_gelu_max_min_tmp_size(src_shape, type_size)[0]


@host_function("GetGeluMinTmpSize", returns="uint32_t")
def get_gelu_min_tmp_size(src_shape: Shape, type_size: int) -> int:
    """GetGeluMinTmpSize: the fewest bytes of scratch for any of the Gelus."""
    return get_gelu_max_min_tmp_size(src_shape, type_size)[1]


@host_function("GetPowerMaxMinTmpSize", outputs=_SIZES)
def get_power_max_min_tmp_size(
    src_shape1: Shape,
    src_shape2: Shape,
    type_is_int: bool,
    type_size: int,
    is_reuse_source: bool = False,
) -> _Pair:
    """GetPowerMaxMinTmpSize: the most and the fewest bytes of scratch. A scalar's shape is (1,)."""
    tensors = [shape for shape in (src_shape1, src_shape2) if tuple(shape) != (1,)]
    count = _count("GetPowerMaxMinTmpSize", tensors[0]) if tensors else 1
    if is_950():
        buffers = NO_BUFFERS if type_is_int else mathematics.DOUBLE_FLOAT_BUFFERS
        nbytes = buffers.multiple(type_size) * count * type_size
        return nbytes, nbytes
    buffers = mathematics.power_buffers(len(tensors) < 2, type_is_int)
    # Its buffers hold 4-byte elements, whatever the input.
    wide = buffers._replace(for_float=buffers.multiple(type_size) * type_size // FLOAT_BYTES)
    return wide.advised(count, FLOAT_BYTES)


@host_function("GetPowerTmpBufferFactorSize", outputs=_FACTORS)
def get_power_tmp_buffer_factor_size(
    base_is_tensor: bool, exp_is_tensor: bool, type_is_int: bool, type_size: int
) -> _Pair:
    """GetPowerTmpBufferFactorSize: the most scratch, as a multiple of the input and bytes more."""
    buffers = mathematics.power_buffers(not (base_is_tensor and exp_is_tensor), type_is_int)
    if is_950():
        buffers = NO_BUFFERS if type_is_int else mathematics.DOUBLE_FLOAT_BUFFERS
    return buffers.multiple(type_size), buffers.extra_bytes
