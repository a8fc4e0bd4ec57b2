"""The forms of register instructions, which are chosen by the types of their arguments alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from hcclsim._data.dtypes import DataType
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.loop_batching import BatchMode, Issued, Iteration
from hcclsim._device.isa.register.registers import Register, UbPointer, uint32, vector_of
from hcclsim._device.isa.register.step import Cell
from hcclsim._device.isa.table import forms, instruction, kinds
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.call import Call
from hcclsim._device.timing.costs import FULL_RATE, VectorRate
from hcclsim._rules import register as rules

Parameter = type | tuple[type, ...]
INTEGER: Parameter = (int, np.integer, uint32)
NUMBER: Parameter = (float, int, np.generic)


@dataclass(frozen=True, eq=False)
class RegisterForm(forms.Form):
    """Its body takes the `VectorStep`, and then the arguments, which are given by position."""

    batch_mode: BatchMode = BatchMode.NEVER
    rate: VectorRate = FULL_RATE

    def places(self, kinds: Sequence[type], keywords: Sequence[str]) -> forms.Places | None:
        return None if keywords or len(kinds) != len(self.parameters) else [*range(len(kinds))]

    def runner(self, kinds: Sequence[type], places: forms.Places) -> forms.Runner:
        def run(call: Call, arguments: Sequence[Any]) -> Any:
            function = call.core.vector_function
            step = function.step(call.name, call.source, self.rate)
            if function.iteration:
                return _trace(function.iteration, self, step, tuple(arguments))
            return self.body(step, *arguments)

        return run


Forms = Iterator[RegisterForm]


def overload(
    parameters: Iterable[Parameter], run: Callable[..., Any], **options: Any
) -> RegisterForm:
    scope = forms.Scope.VECTOR_FUNCTION
    return RegisterForm(tuple(map(_unnamed, parameters)), run, scope=scope, **options)


@cache
def _unnamed(parameter: Parameter) -> kinds.Parameter:
    classes = parameter if isinstance(parameter, tuple) else (parameter,)
    return kinds.Parameter("", kinds.Kind(classes, classes[0].__name__))


def _trace(
    iteration: Iteration, form: RegisterForm, step: VectorStep, arguments: tuple[Any, ...]
) -> Any:
    constants, variables = [], {}
    for argument in arguments:
        if type(argument) is UbPointer or (isinstance(argument, uint32) and len(arguments) == 1):
            variables[argument] = argument._induction_value
            iteration.induction_variables.setdefault(argument, argument._induction_value)
        elif isinstance(argument, uint32):
            iteration.is_independent = False
        elif not isinstance(argument, Register | LocalTensor):
            constants.append(argument)
    iteration.is_independent &= form.batch_mode is not BatchMode.NEVER
    result = form.body(step, *arguments)
    has_moved = any(each._induction_value != before for each, before in variables.items())
    if form.batch_mode is BatchMode.ACCESS and not has_moved:
        constants = []  # An offset from a fixed pointer may follow the counter.
    cell = result._cell if isinstance(result, Register) else None
    kept = cell and Cell(cell.bank).take(cell)
    iteration.issued.append(
        Issued(form.batch_mode, form.body, step, arguments, constants, cell, kept)
    )
    return result


def define(
    names: str,
    summary: str,
    family: Callable[..., Iterable[RegisterForm]],
    *row: Any,
    **options: Any,
) -> None:
    """Give each of `names` the overloads `family(*row)`, beside any that it already has."""
    for name in names.split():
        instruction.define(instruction.Api.C, name, name, summary, partial(family, *row, **options))


def for_types(
    dtypes: Iterable[DataType],
    family: Callable[..., Iterable[RegisterForm]],
    *row: Any,
    **options: Any,
) -> Forms:
    """The overloads `family(dtype, *row)` of each type."""
    for dtype in dtypes:
        yield from family(dtype, *row, **options)


def computed(
    outputs: Sequence[DataType | type[Register]],
    inputs: Sequence[DataType | Parameter],
    compute: Callable[..., Any],
    reads_dst: bool = False,
    returns: bool = True,
    batch_mode: BatchMode = BatchMode.PURE,
    rate: VectorRate = FULL_RATE,
) -> Forms:
    """The overloads of an instruction that only turns values into values.

    `compute` takes the step, then each input, with a register's value in place of the register.
    It gives a value for each output. A single result can also be returned, unless the
    instruction reads its destination or, with `returns` false, the inputs leave its type open.
    """
    results: list[Any] = [vector_of(x) if isinstance(x, DataType) else x for x in outputs]
    sources = tuple(vector_of(x) if isinstance(x, DataType) else x for x in inputs)
    first = 0 if reads_dst else len(results)

    def evaluate(step: VectorStep, operands: Sequence[Any]) -> Any:
        return compute(step, *[x._read(step) if isinstance(x, Register) else x for x in operands])

    def into_one(step: VectorStep, *arguments: Any) -> None:
        arguments[0]._cell.write(step, evaluate(step, arguments[first:]))

    def into_two(step: VectorStep, dst0: Register, dst1: Register, *operands: Any) -> None:
        if dst0._cell is dst1._cell:
            report_one_destination(step)
        for dst, value in zip((dst0, dst1), evaluate(step, operands), strict=True):
            dst._cell.write(step, value)

    def returning(step: VectorStep, *operands: Any) -> Any:
        dst = results[0]()
        dst._cell.write(step, evaluate(step, operands))
        return dst

    yield overload(
        (*results, *sources),
        into_one if len(results) == 1 else into_two,
        batch_mode=batch_mode,
        rate=rate,
    )
    if returns and len(results) == 1 and not reads_dst:
        yield overload(sources, returning, batch_mode=batch_mode, rate=rate)


def report_one_destination(step: VectorStep) -> None:
    step.report(
        rules.UNDEFINED_OPERAND,
        f"{step.name} is given one register for both of its results",
        hint="give each result its own register",
    )
