"""C functions: one name, and prototypes that differ in their length and from chip to chip."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from hcclsim._data.chips import Chip
from hcclsim._data.enums import PipeID
from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.machine.call import Call
from hcclsim._diagnostics.wording import counted, series

Body = Callable[..., Any]  # It takes the Call, and then the C arguments.
B = TypeVar("B", bound=Body)
Chips = Callable[[Chip], bool]


def any_chip(chip: Chip) -> bool:
    return True


def on_950(chip: Chip) -> bool:
    return chip._is_950


def on_a2_a3(chip: Chip) -> bool:
    return not chip._is_950


class Overload(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: Body
    chips: Chips
    vector_only: bool  # On a cube core it returns without effect.

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


class Overloads(list[Overload]):
    """One module's prototypes."""

    def __init__(self, vector_only: bool = False) -> None:
        super().__init__()
        self._vector_only = vector_only

    def add(
        self, name: str, parameters: str, body: Body, chips: Chips = any_chip, sync: bool = False
    ) -> None:
        """With `sync`, there is also a `_sync` variant that ends with a full barrier."""
        self.append(Overload(name, tuple(parameters.split()), body, chips, self._vector_only))
        if sync:

            def then_drain(call: Call, *args: Any) -> None:
                body(call, *args)
                call.core.barrier(PipeID.PIPE_ALL)

            self.add(f"{name}_sync", parameters, then_drain, chips)

    def define(self, *names: str, chips: Chips = any_chip, sync: bool = False) -> Callable[[B], B]:
        """`add` as a decorator. The C parameters are the body's own, after the Call."""

        def decorate(body: B) -> B:
            code = body.__code__
            for name in names:
                self.add(name, " ".join(code.co_varnames[1 : code.co_argcount]), body, chips, sync)
            return body

        return decorate


def functions(*modules: Overloads) -> dict[str, Callable[..., Any]]:
    by_name: dict[str, list[Overload]] = {}
    for overloads in modules:
        for overload in overloads:
            by_name.setdefault(overload.name, []).append(overload)
    return {name: _function(name, overloads) for name, overloads in by_name.items()}


def _function(name: str, overloads: list[Overload]) -> Callable[..., Any]:
    def function(*args: Any, **keywords: Any) -> Any:
        call = Call.begin(name)
        overload = _choose(call, overloads, len(args), set(keywords))
        if overload.vector_only and call.core.kind is CoreKind.AIC:
            return None
        named = (keywords[parameter] for parameter in overload.parameters[len(args) :])
        return overload.body(call, *args, *named)

    tags: dict[Chips, str] = {any_chip: "", on_950: "    (950)", on_a2_a3: "    (A2 and A3)"}
    function.__name__ = function.__qualname__ = name
    function.__doc__ = "\n".join(f"{each}{tags[each.chips]}" for each in overloads)
    return function


def _choose(call: Call, overloads: list[Overload], positional: int, named: set[str]) -> Overload:
    chip = call.core.chip
    fitting = [
        each
        for each in overloads
        if len(each.parameters) >= positional and set(each.parameters[positional:]) == named
    ]
    for each in fitting:
        if each.chips(chip):
            return each
    own = [str(each) for each in overloads if each.chips(chip)]
    if fitting or not own:
        wanted = fitting or overloads
        call.require_chip(lambda chip: any(each.chips(chip) for each in wanted), str(wanted[0]))
    given = counted(positional + len(named), "argument")
    raise UsageError(f"{call.name} is given {given}; on the {chip.name} it is {series(own, 'or')}")
