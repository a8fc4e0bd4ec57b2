"""An instruction is a C name with a set of overloads, which are chosen by argument types."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from greenlet import getcurrent

from hcclsim._data.dtypes import DataType
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.loop_batching import BatchMode, Issued, Iteration
from hcclsim._device.isa.register.step import Cell
from hcclsim._device.machine.call import Call, current_core
from hcclsim._diagnostics.source import here
from hcclsim._rules import register as rules
from hcclsim.asc._tensors import LocalTensor
from hcclsim.reg._registers import Register, UbPointer, uint32, vector_of

Parameter = type | tuple[type, ...]
INTEGER: Parameter = (int, np.integer, uint32)
NUMBER: Parameter = (float, int, np.generic)
_MAX_FORMS_SHOWN = 4


class Form(NamedTuple):
    """One overload. `run` takes the `VectorStep`, then the call's arguments."""

    parameters: tuple[Parameter, ...]
    run: Callable[..., Any]
    repeats: bool = False  # The one parameter may be given many times.
    batch_mode: BatchMode = BatchMode.NEVER

    def accepts(self, arguments: Sequence[object]) -> bool:
        parameters = self.parameters * (max(len(arguments), 1) if self.repeats else 1)
        return len(arguments) == len(parameters) and all(map(isinstance, arguments, parameters))


Forms = Iterator[Form]


class Instruction:
    def __init__(self, name: str, summary: str) -> None:
        self.__name__ = name
        self.__doc__ = f"{name}: {summary}"
        self._memory_form: Callable[..., Any] | None = None
        self._makers: list[Callable[[], Iterable[Form]]] = []
        self._chosen: dict[tuple[type, ...], Form] = {}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        core = getattr(getcurrent(), "owner", None) or current_core(self.__name__)
        function = core.vector_function
        if function is None:
            return self._call_outside(arguments, keywords)
        if keywords:
            raise UsageError(f"{self.__name__} takes its arguments by position, as in C")
        form = self._chosen.get(tuple(map(type, arguments))) or self._choose(arguments)
        step = function.step(self.__name__, sys._getframe(1))
        if function.iteration:
            return _trace(function.iteration, form, step, arguments)
        return form.run(step, *arguments)

    def __repr__(self) -> str:
        return f"<register instruction {self.__name__}>"

    def add_memory_form(self, call: Callable[..., Any]) -> None:
        """`call` has the same name, but works on UB pointers outside vector functions."""
        self._memory_form = call
        self.__doc__ = f"{self.__doc__}\n\nOutside a vector function:\n{call.__doc__}"

    @cached_property
    def forms(self) -> list[Form]:
        """The overloads, made on first use: there are thousands in all, and a job needs a few."""
        return [form for make in self._makers for form in make()]

    def _choose(self, arguments: tuple[object, ...]) -> Form:
        for form in self.forms:
            if form.accepts(arguments):
                self._chosen[tuple(map(type, arguments))] = form
                return form

        def distance(form: Form) -> int:
            matches = sum(map(isinstance, arguments, form.parameters))
            return max(len(arguments), len(form.parameters)) - matches

        nearest = sorted(self.forms, key=distance)[:_MAX_FORMS_SHOWN]
        raise UsageError(
            f"{self.__name__} has no overload for {_signature(map(type, arguments))}; the nearest:"
            + "".join(f"\n  {self.__name__}{_signature(form.parameters)}" for form in nearest)
        )

    def _call_outside(self, arguments: tuple[object, ...], keywords: dict[str, Any]) -> Any:
        if self._memory_form and (not arguments or isinstance(arguments[0], LocalTensor)):
            return self._memory_form(*arguments, **keywords)
        call = Call(self.__name__, current_core(self.__name__), here())
        call.require_chip(lambda chip: chip._is_950)
        call.report(
            rules.VECTOR_FUNCTION_MISUSE,
            f"{call.name} is called outside a vector function",
            hint="put register code in a function marked @reg.simd_vf",
        )
        return None


def _trace(iteration: Iteration, form: Form, step: VectorStep, arguments: tuple[Any, ...]) -> Any:
    # An offset from a fixed pointer may follow the counter. No other scalar may.
    may_vary = form.batch_mode is BatchMode.ACCESS and not step.name.endswith("_postupdate")
    constants = []
    for argument in arguments:
        if isinstance(argument, Register):
            continue
        if type(argument) is UbPointer or form.parameters == (uint32,):
            iteration.induction_variables.setdefault(argument, argument._induction_value)
        elif isinstance(argument, uint32):
            iteration.is_independent = False
        elif not (may_vary or isinstance(argument, LocalTensor)):
            constants.append(argument)
    iteration.is_independent &= form.batch_mode is not BatchMode.NEVER
    result = form.run(step, *arguments)
    cell = result._cell if isinstance(result, Register) else None
    kept = cell and Cell(cell.bank).take(cell)
    iteration.issued.append(
        Issued(form.batch_mode, form.run, step, arguments, constants, cell, kept)
    )
    return result


def _signature(parameters: Iterable[Parameter]) -> str:
    kinds = [each[0] if isinstance(each, tuple) else each for each in parameters]
    names = ["LocalTensor" if issubclass(kind, LocalTensor) else kind.__name__ for kind in kinds]
    return f"({', '.join(names)})"


INSTRUCTIONS: dict[str, Instruction] = {}


def define(
    names: str, summary: str, family: Callable[..., Iterable[Form]], *row: Any, **options: Any
) -> None:
    """Give each of `names` the overloads `family(*row)`, beside any that it already has."""
    for name in names.split():
        if name not in INSTRUCTIONS:
            INSTRUCTIONS[name] = Instruction(name, summary)
        else:
            INSTRUCTIONS[name].__doc__ = f"{INSTRUCTIONS[name].__doc__} {summary}"
        INSTRUCTIONS[name]._makers.append(partial(family, *row, **options))


def for_types(
    dtypes: Iterable[DataType], family: Callable[..., Iterable[Form]], *row: Any, **options: Any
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

    yield Form(
        (*results, *sources), into_one if len(results) == 1 else into_two, batch_mode=batch_mode
    )
    if returns and len(results) == 1 and not reads_dst:
        yield Form(sources, returning, batch_mode=batch_mode)


def report_one_destination(step: VectorStep) -> None:
    step.report(
        rules.UNDEFINED_OPERAND,
        f"{step.name} is given one register for both of its results",
        hint="give each result its own register",
    )
