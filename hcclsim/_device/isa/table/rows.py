"""Decorators that make a function a row of the table.

The function takes the call, and then the instruction's parameters, whose annotations give their
kinds. Its docstring describes the instruction. A decorator's `fixed` arguments go to the function
before the call, so that one function can serve several names. Its options are the fields of a
`Form`, and `kinds`, which replaces some of the annotations.

The decorators return the function unchanged, so they can be stacked, and one row can call another.
Only `method` returns the instruction, which then stands in its class.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from hcclsim._data.enums import PipeID
from hcclsim._device.isa.table.forms import Form, Plan
from hcclsim._device.isa.table.instruction import Api, define
from hcclsim._device.isa.table.kinds import ANYTHING, REQUIRED, Kind, Parameter, kind_of
from hcclsim._device.machine.call import Call

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")


def ascendc(
    name: str, python_name: str | None = None, *fixed: Any, **options: Any
) -> Callable[[F], F]:
    """A function of AscendC. Python knows it by the name of its body, unless another is given."""

    def decorate(body: F) -> F:
        python = body.__name__ if python_name is None else python_name
        make = partial(forms_of, body, *fixed, **options)
        define(Api.ASCEND_C, name, python, summary_of(body), make)
        return body

    return decorate


def c_api(name: str, *fixed: Any, sync: bool = False, **options: Any) -> Callable[[F], F]:
    """A C function. With `sync`, it has a _sync twin."""

    def decorate(body: F) -> F:
        define_c(name, summary_of(body), partial(forms_of, body, *fixed, **options), sync)
        return body

    return decorate


def define_c(name: str, summary: str, make: Callable[[], Iterator[Form]], sync: bool) -> None:
    define(Api.C, name, name, summary, make)
    if sync:
        summary = f"As {name}, and then a barrier over all pipes."
        define(Api.C, f"{name}_sync", f"{name}_sync", summary, lambda: map(_then_drain, make()))


def _then_drain(form: Form) -> Form:
    """The form of a _sync twin, which ends with a barrier over all pipes."""

    def drained(plan: Plan) -> Plan:
        def run(call: Call, *operands: Any) -> None:
            plan(call, *operands)
            call.core.barrier(PipeID.PIPE_ALL, call)

        return run

    if form.decodes:
        return replace(form, body=lambda *given: drained(form.body(*given)))
    return replace(form, body=drained(form.body))


def builtin(name: str, *fixed: Any, **options: Any) -> Callable[[F], F]:
    """A function that the vendor's compiler knows without a header."""

    def decorate(body: F) -> F:
        define(Api.BUILTIN, name, "", summary_of(body), partial(forms_of, body, *fixed, **options))
        return body

    return decorate


def method(
    key: str, name: str = "", owner: Kind = ANYTHING
) -> Callable[[Callable[Concatenate[S, Call, P], R]], Callable[Concatenate[S, P], R]]:
    """A method, whose key is Class::Name. Its class's header declares it by hand.

    Messages call it by its bare name, unless that says too little and `name` is given. `owner` is
    the kind of its object.
    """

    def decorate(body: Callable[..., R]) -> Any:
        def make() -> Iterator[Form]:
            [form] = forms_of(body, None, cpp=None)
            parameters = Parameter("self", owner), *form.parameters
            yield replace(form, parameters=parameters, body=_by_position(body), is_method=True)

        instruction = define(Api.METHOD, key, body.__name__, summary_of(body), make)
        instruction.name = name or key.rpartition("::")[2]
        return instruction

    return decorate


def summary_of(body: Callable[..., Any]) -> str:
    return inspect.cleandoc(body.__doc__ or "")


def forms_of(
    body: Callable[..., Any], *fixed: Any, kinds: Mapping[str, Any] = {}, **options: Any
) -> Iterator[Form]:
    """The form that a function's signature describes. `kinds` replace some of its annotations."""
    hints = get_type_hints(body, include_extras=True) | dict(kinds)
    declared = list(inspect.signature(body).parameters.values())[len(fixed) + 1 :]
    parameters = tuple(_parameter(each, kind_of(hints[each.name])) for each in declared)
    gives_nothing = options.get("decodes") or hints["return"] is type(None)
    run = _by_position(body)
    result = None if gives_nothing else kind_of(hints["return"])
    yield Form(parameters, partial(run, *fixed) if fixed else run, result, **options)


def _parameter(declared: inspect.Parameter, kind: Kind) -> Parameter:
    """Several forms may share one body. A default of None holds only in those that take None."""
    is_required = declared.default is None and not isinstance(None, kind.classes)
    default = REQUIRED if is_required else declared.default
    return Parameter(declared.name, kind, default, declared.kind is declared.KEYWORD_ONLY)


def _by_position(body: Callable[..., Any]) -> Callable[..., Any]:
    """A form's body gets all its arguments by position, even those that users name."""
    keywords = inspect.getfullargspec(body).kwonlyargs
    if not keywords:
        return body
    count = len(keywords)
    return lambda *given: body(*given[:-count], **dict(zip(keywords, given[-count:], strict=True)))
