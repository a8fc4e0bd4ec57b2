"""The forms of register instructions, which are chosen by the types of their arguments alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from hcclsim._data.dtypes import DataType, bool_
from hcclsim._device.isa.register import values
from hcclsim._device.isa.register.function import VectorStep
from hcclsim._device.isa.register.parameters import (
    INDEX,
    Holds,
    Variable,
    destination,
    register_class,
    register_kind,
    source,
)
from hcclsim._device.isa.register.rates import INFERRED, Rates
from hcclsim._device.isa.register.registers import Register, UbPointer, Vector, uint32
from hcclsim._device.isa.register.step import Cell, StepCost
from hcclsim._device.isa.register.traces import BatchMode, Issued, Trace
from hcclsim._device.isa.table import instruction
from hcclsim._device.isa.table.forms import Form, Places, Runner, Scope
from hcclsim._device.isa.table.kinds import Kind, Parameter
from hcclsim._device.isa.tensors import LocalTensor
from hcclsim._device.machine.call import Call
from hcclsim._rules import register as rules


@dataclass(frozen=True, eq=False)
class RegisterForm(Form):
    """Its body takes the `VectorStep`, and then the arguments, which it checks itself."""

    batch_mode: BatchMode = BatchMode.NEVER
    lanes: DataType = bool_  # The type that its cost goes by; bool if it has no vector.

    def _runner(self, kinds: Sequence[type], places: Places, rest: list[Any]) -> Runner:
        assert self.cost
        cost = StepCost(self.cost.rate.cycles, self.cost.rate.is_slow, self.lanes)

        def run(call: Call, arguments: Sequence[Any]) -> Any:
            function = call.core.vector_function
            step, trace = function.step(call.name, call.source, cost), function.port.trace
            if trace and trace.can_replay:
                return self._run_traced(trace, step, tuple(arguments))
            return self.body(step, *arguments)

        return run

    def _run_traced(self, trace: Trace, step: VectorStep, arguments: tuple[Any, ...]) -> Any:
        """Run the body, and record it with its arguments sorted by what a replay makes of them."""
        constants, cells, moves = [], [], False
        for parameter, argument in zip(self.parameters, arguments, strict=True):
            if isinstance(parameter.kind, Variable) and isinstance(argument, UbPointer | uint32):
                trace.induction_variables.setdefault(argument, argument._induction_value)
                moves = True
            elif isinstance(argument, uint32):  # Its value could change before the replay.
                trace.can_replay = False
            elif isinstance(argument, Register):
                cells.append(argument._cell)
            elif not (isinstance(argument, LocalTensor) or parameter.kind is INDEX.kind):
                constants.append(argument)
        mode = self.batch_mode
        trace.can_replay &= mode is not BatchMode.NEVER
        if mode is BatchMode.ACCESS and not moves:
            constants = []  # An offset from a fixed pointer may follow the counter.
        result = self.body(step, *arguments)
        run = None if mode is BatchMode.INVARIANT else self.body
        cell = first_value = None
        if isinstance(result, Register):
            cell = result._cell
            first_value = Cell(cell.bank).copy_from(cell)
            cells.append(cell)
        trace.extend([Issued(run, step, arguments, constants, cells, cell, first_value)])
        return result


Forms = Iterator[RegisterForm]
Family = Callable[..., Iterable[RegisterForm]]


def overload(
    parameters: Sequence[Parameter],
    run: Callable[..., Any],
    result: Kind | None = None,
    batch_mode: BatchMode = BatchMode.NEVER,
) -> RegisterForm:
    """One form of an instruction. Its cost goes by the type of its first vector."""
    kinds = [each.kind for each in parameters]
    classes = [kind.classes[0] for kind in (*kinds, result) if kind]
    return RegisterForm(
        _numbered(parameters),
        run,
        result,
        scope=Scope.VECTOR_FUNCTION,
        batch_mode=batch_mode,
        lanes=next((each.dtype for each in classes if issubclass(each, Vector)), bool_),
    )


def _numbered(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
    """Parameters that share a name get a number each, as in `src0` and `src1`."""
    names = [each.name for each in parameters]
    numbered = list(parameters)
    for at, name in enumerate(names):
        if names.count(name) > 1:
            numbered[at] = parameters[at]._replace(name=f"{name}{names[:at].count(name)}")
    return tuple(numbered)


def define(
    names: str, summary: str, family: Family, *row: Any, rates: Rates = INFERRED, **options: Any
) -> None:
    """Give each of `names` the overloads `family(*row)`, beside any that it already has."""

    def make() -> Forms:
        return (replace(each, cost=rates.cost(each.lanes)) for each in family(*row, **options))

    for name in names.split():
        instruction.define(instruction.Api.C, name, name, summary, make)


@cache
def forms_in_registers(name: str) -> list[RegisterForm]:
    """The forms that `name` has inside a vector function. There may be none."""
    known = instruction.TABLE.get(name)
    return [each for each in known.forms if isinstance(each, RegisterForm)] if known else []


def for_types(dtypes: Iterable[DataType], family: Family, *row: Any) -> Forms:
    """The overloads `family(dtype, *row)` of each type, whose costs go by that type."""
    for dtype in dtypes:
        for form in family(dtype, *row):
            yield form if form.lanes is dtype else replace(form, lanes=dtype)


def computed(
    outputs: Sequence[Holds],
    inputs: Sequence[Holds | Parameter],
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
    sources = [each if isinstance(each, Parameter) else source(each) for each in inputs]
    first_input = 0 if reads_dst else len(outputs)

    def evaluate(step: VectorStep, operands: Sequence[Any]) -> Any:
        return compute(step, *[x._read(step) if isinstance(x, Register) else x for x in operands])

    def into_one(step: VectorStep, *arguments: Any) -> None:
        arguments[0]._cell.write(step, evaluate(step, arguments[first_input:]))

    def into_two(step: VectorStep, dst0: Register, dst1: Register, *operands: Any) -> None:
        if dst0._cell == dst1._cell:
            report_one_destination(step)
        for dst, value in zip((dst0, dst1), evaluate(step, operands), strict=True):
            dst._cell.write(step, value)

    def returning(step: VectorStep, *operands: Any) -> Any:
        dst = register_class(outputs[0])()
        dst._cell.write(step, evaluate(step, operands))
        return dst

    into = into_one if len(outputs) == 1 else into_two
    yield overload((*map(destination, outputs), *sources), into, None, batch_mode)
    if returns and len(outputs) == 1 and not reads_dst:
        yield overload(sources, returning, register_kind(outputs[0]), batch_mode)


def merging(form: RegisterForm) -> RegisterForm:
    """The same overload, but inactive lanes keep their value instead of becoming 0."""
    width = form.lanes.sizeof()

    def run(step: VectorStep, dst: Register, *operands: Any) -> None:
        old = dst._read(step)
        form.body(step, dst, *operands)
        dst._cell.write(step, values.select(operands[-1]._read(step), width, dst._read(step), old))

    return replace(form, body=run)


def report_one_destination(step: VectorStep) -> None:
    step.report(
        rules.UNDEFINED_OPERAND,
        f"{step.name} is given one register for both of its results",
        hint="give each result its own register",
    )
