"""The element-wise instructions. One row gives an instruction's forms in every API."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hcclsim._data.chips import any_chip, on_950
from hcclsim._device.isa.numerics import arithmetic as ops
from hcclsim._device.isa.numerics.arithmetic import Arithmetic
from hcclsim._device.isa.register import rates
from hcclsim._device.isa.register.rows.arithmetic import InRegisters, define_in_registers
from hcclsim._device.isa.table.forms import Chips, Form
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.types import Types
from hcclsim._device.isa.tensors import LocalTensor, pointer_kind, tensor_kind
from hcclsim._device.isa.vector import precision
from hcclsim._device.isa.vector.elementwise import (
    InMemory,
    flexible_forms_in_memory,
    form_in_memory,
    pointer_names,
)
from hcclsim._device.isa.vector.forms import (
    BINARY,
    SET_MASK,
    UNARY,
    WITH_SCALAR_TYPE,
    ascendc_forms,
    count_form,
    define_in_c,
    masked_form,
    with_scalar_type,
)
from hcclsim._device.isa.vector.scalar_operands import CONFIG, RESERVED
from hcclsim._device.memory.spaces import Space
from hcclsim._device.timing.costs import SLOW_RATE, VectorCost, VectorRate
from hcclsim._diagnostics.wording import series


class Row(NamedTuple):
    """One element-wise instruction, on operands in UB, on registers, or on both."""

    # The names on UB: in AscendC, in Python, and in C if it has one. Without `memory`, none.
    names: str
    meaning: str  # The formula as the docstring shows it.
    formula: Arithmetic
    # The formula's arguments, in order: a, b and c are sources, s is the scalar, and d is dst.
    inputs: str
    memory: InMemory | None  # Its forms on UB.
    registers: InRegisters | None = None  # Its forms on the 950's registers.
    chips: Chips = any_chip  # The chips whose AscendC has it.


_FLOATS = Types("f16 f32")
_NUMBERS = InMemory(Types("i16 i32 f16 f32", "int bf16"))
_FACTORS = InMemory(Types("i16 i32 f16 f32", "int16+ bf16"))
_WITH_NUMBER = _NUMBERS._replace(is_flexible=True)
_BITS = InMemory(Types("i16 u16", "int"), splits_words=True)
_WITH_BITS = InMemory(Types("", "i16 u16 i64 u64"), is_flexible=True)
_FLOATS_BY_COUNT = InMemory(
    Types("", "f16 f32"), VectorCost(is_documented=False), has_repeats=False
)
_RECTIFIED = InMemory(Types("i16 f16 f32", "i64 u64"), then=ops.RELU)
_SLOW = InMemory(_FLOATS, VectorCost(SLOW_RATE))
# The 950 has no quick approximation, and divides instead (inferred).
_ESTIMATED = InMemory(_FLOATS, VectorCost(on_950=SLOW_RATE))
_FUSED = Types("f16 f32", "bf16 i64 u64")

_ALL = "i8 u8 i16 u16 i32 u32 f16 bf16 f32"
_WIDE = "i16 u16 i32 u32 f16 f32"
_SIGNED = "i8 i16 i32 f16 f32"

# fmt: off
ROWS = (
    Row("Add add asc_add", "a + b", ops.ADD, "ab", _NUMBERS,
        InRegisters("asc_add", _ALL, rates.SUMS)),
    Row("Sub sub asc_sub", "a - b", ops.SUB, "ab", _NUMBERS,
        InRegisters("asc_sub", _ALL, rates.SUMS)),
    Row("Mul mul asc_mul", "a * b", ops.MUL, "ab", _FACTORS,
        InRegisters("asc_mul", f"{_WIDE} bf16", rates.PRODUCTS)),
    Row("Div div asc_div", "a / b", ops.DIV, "ab",
        _SLOW._replace(types=Types("f16 f32", "int16+"), config=precision.DivConfig),
        InRegisters("asc_div", _WIDE, rates.SLOW)),
    Row("Max max asc_max", "max(a, b)", ops.MAX, "ab", _NUMBERS,
        InRegisters("asc_max", _ALL, rates.ON_NUMBERS)),
    Row("Min min asc_min", "min(a, b)", ops.MIN, "ab", _NUMBERS,
        InRegisters("asc_min", _ALL, rates.ON_NUMBERS)),
    Row("And bitwise_and asc_and", "a & b", ops.AND, "ab", _BITS),
    Row("Or bitwise_or asc_or", "a | b", ops.OR, "ab", _BITS),
    Row("Not bitwise_not asc_not", "~a", ops.NOT, "a", InMemory(Types("i16 u16", "int f16 f32"))),
    Row("AddRelu add_relu asc_add_relu", "max(a + b, 0)", ops.ADD, "ab", _RECTIFIED),
    Row("SubRelu sub_relu asc_sub_relu", "max(a - b, 0)", ops.SUB, "ab", _RECTIFIED),
    Row("Adds adds asc_add_scalar", "a + scalar", ops.ADD, "as", _WITH_NUMBER,
        InRegisters("asc_add_scalar", _ALL, rates.cycles(2, _ALL))),
    Row("Subs subs asc_sub_scalar", "a - scalar", ops.SUB, "as", _WITH_NUMBER, chips=on_950),
    Row("Muls muls asc_mul_scalar", "a * scalar", ops.MUL, "as",
        _FACTORS._replace(is_flexible=True),
        InRegisters("asc_mul_scalar", _WIDE, rates.PRODUCTS)),
    Row("Maxs maxs asc_max_scalar", "max(a, scalar)", ops.MAX, "as", _WITH_NUMBER,
        InRegisters("asc_max_scalar", _ALL, rates.ON_NUMBERS)),
    Row("Mins mins asc_min_scalar", "min(a, scalar)", ops.MIN, "as", _WITH_NUMBER,
        InRegisters("asc_min_scalar", f"i8 u8 {_WIDE}", rates.ON_NUMBERS)),
    Row("Divs divs", "a / scalar", ops.DIV, "as",
        _SLOW._replace(types=Types("", "f16 f32 i64 u64"), is_flexible=True), chips=on_950),
    Row("Ands ands", "a & scalar", ops.AND, "as", _WITH_BITS, chips=on_950),
    Row("Ors ors", "a | scalar", ops.OR, "as", _WITH_BITS, chips=on_950),
    Row("LeakyRelu leaky_relu asc_leakyrelu", "a if a > 0 else a * scalar", ops.LEAKY_RELU, "as",
        InMemory(_FLOATS), InRegisters("asc_leakyrelu", "f16 f32", rates.ON_FLOATS)),
    Row("Exp exp asc_exp", "e ** a", ops.EXP, "a", _SLOW._replace(config=precision.ExpConfig),
        InRegisters("asc_exp", "f16 f32", rates.SLOW)),
    Row("Ln ln asc_log", "ln(a)", ops.LN, "a", _SLOW._replace(config=precision.LnConfig),
        InRegisters("asc_ln asc_log", "f16 f32", rates.SLOW)),
    Row("Sqrt sqrt asc_sqrt", "sqrt(a)", ops.SQRT, "a",
        _SLOW._replace(config=precision.SqrtConfig),
        InRegisters("asc_sqrt", "f16 f32", rates.SLOW)),
    Row("Rsqrt rsqrt asc_rsqrt", "1 / sqrt(a)", ops.RSQRT, "a",
        _ESTIMATED._replace(config=precision.RsqrtConfig)),
    Row("Reciprocal reciprocal asc_rcp", "1 / a", ops.RECIPROCAL, "a",
        _ESTIMATED._replace(types=Types("f16 f32", "i64 u64"), config=precision.ReciprocalConfig)),
    Row("Abs abs asc_abs", "|a|", ops.ABS, "a", InMemory(Types("f16 f32", "i8 i16 i32 i64")),
        InRegisters("asc_abs", _SIGNED, rates.PRODUCTS)),
    Row("Relu relu asc_relu", "max(a, 0)", ops.RELU, "a", InMemory(Types("i32 f16 f32", "i64")),
        InRegisters("asc_relu", "i32 f16 f32", rates.ON_NUMBERS)),
    Row("Axpy axpy asc_axpy", "a * scalar + dst", ops.MULTIPLY_ADD, "asd",
        InMemory(_FUSED, widens=True), InRegisters("asc_axpy", "f16 f32", rates.ON_FLOATS)),
    Row("MulAddDst mul_add_dst asc_fma", "a * b + dst", ops.MULTIPLY_ADD, "abd",
        InMemory(Types("f16 f32", "i64 u64"), VectorCost(VectorRate(2), on_950=VectorRate()),
                 widens=True),
        InRegisters("asc_mula", f"{_WIDE} bf16", rates.SUMS)),
    Row("FusedMulAdd fused_mul_add asc_mul_add", "a * dst + b", ops.MULTIPLY_ADD, "adb",
        InMemory(_FUSED), InRegisters("asc_madd", "f16 f32", rates.ON_FLOATS)),
    Row("MulAddRelu mul_add_relu asc_mul_add_relu", "max(a * dst + b, 0)", ops.MULTIPLY_ADD,
        "adb", InMemory(Types("f16 f32", "i64 u64"), then=ops.RELU)),
    Row("Neg neg", "-a", ops.NEG, "a",
        _FLOATS_BY_COUNT._replace(types=Types("", f"{_SIGNED} i64")),
        InRegisters("asc_neg", _SIGNED, rates.PRODUCTS), on_950),
    Row("Prelu prelu", "a if a > 0 else a * b", ops.LEAKY_RELU, "ab", _FLOATS_BY_COUNT,
        InRegisters("asc_prelu", "f16 f32", rates.ON_FLOATS), on_950),
    Row("AbsSub abs_sub", "|a - b|", ops.ABS_SUB, "ab", _FLOATS_BY_COUNT,
        InRegisters("asc_abs_sub", "f16 f32", rates.ON_FLOATS), on_950),
    Row("", "a * b + c", ops.MULTIPLY_ADD, "abc", None,
        InRegisters("asc_fma", "f16 bf16 f32", rates.INFERRED)),
)
# fmt: on
_OLDER_NAMES = {
    "MulAddRelu": ("FusedMulAddRelu", "fused_mul_add_relu"),
    "AbsSub": ("FusedAbsSub", "fused_abs_sub"),
}


def _ascendc_forms(row: Row, memory: InMemory) -> Iterator[Form]:
    kinds = tensor_kind(LocalTensor), tensor_kind(LocalTensor, "U" if memory.widens else "T")
    form = form_in_memory(
        row.formula, row.inputs, memory, kinds, "scalar", auto_sync=True, config=memory.config
    )
    form = replace(form, chips=row.chips)
    typenames = "typename T, typename U" if memory.widens else "typename T"
    stepping = BINARY if "b" in row.inputs else UNARY
    if not memory.has_repeats:
        yield count_form(form, typenames)
    elif memory.config:
        config = precision.template_parameter(memory.config)
        yield count_form(form, f"{typenames}, {config}")
        yield masked_form(form, stepping, f"{typenames}, {SET_MASK}, {config}")
    else:
        yield from ascendc_forms(form, stepping, typenames)
    if row.inputs == "as" and row.chips is any_chip:
        yield from ascendc_forms(with_scalar_type(form), stepping, WITH_SCALAR_TYPE)
    if memory.is_flexible:
        templates = f"{RESERVED}, {SET_MASK}, {CONFIG}"
        for form in flexible_forms_in_memory(row.formula, memory):
            yield count_form(form, templates)
            yield masked_form(form, stepping, templates)


def _form_in_c(row: Row, memory: InMemory) -> Form:
    kinds = pointer_kind(Space.UB), pointer_kind(Space.UB, "U" if memory.widens else "T")
    return form_in_memory(row.formula, row.inputs, memory, kinds, "value", auto_sync=False)


def define_row(row: Row) -> None:
    sources = [letter for letter in "abc" if letter in row.inputs]
    noun = "source" if len(sources) == 1 else "sources"
    summary = f"dst = {row.meaning}, for each lane of the {noun} {series(sources, 'and')}."
    if row.registers:
        define_in_registers(row.registers, summary, row.formula, row.inputs)
    if row.memory:
        name, python_name, *c_names = row.names.split()
        make = partial(_ascendc_forms, row, row.memory)
        define(Api.ASCEND_C, name, python_name, summary, make)
        if name in _OLDER_NAMES:
            define(Api.ASCEND_C, *_OLDER_NAMES[name], f"the older name of {name}.", make)
        in_c = partial(_form_in_c, row, row.memory)
        for c_name in c_names:
            define_in_c(c_name, f"On UB pointers, {summary}", in_c, pointer_names(row.inputs))


for _row in ROWS:
    define_row(_row)
