"""An instruction, the table of them all, and the choice between overloads."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from types import MethodType, NoneType
from typing import Any

from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.usage import UsageError
from hcclsim._device.isa.table.forms import Form, Places, Runner, Scope, does_nothing
from hcclsim._device.isa.table.kinds import REQUIRED
from hcclsim._device.machine.call import Call, current_core
from hcclsim._diagnostics.source import source_of
from hcclsim._diagnostics.wording import counted, series
from hcclsim._rules.register import VECTOR_FUNCTION_MISUSE

_MAX_FORMS_SHOWN = 4


class Api(Enum):
    """Where an instruction's name is found."""

    ASCEND_C = 0  # In the namespace AscendC, and in hcclsim.asc.
    C = 1  # At C's top level, and in hcclsim.reg.
    BUILTIN = 2  # At C's top level only.
    METHOD = 3  # In a class of AscendC, and of hcclsim.asc.
    REG = 4  # In AscendC::Reg, and in hcclsim.reg.micro_api. Its key starts with Reg::.


class Instruction:
    def __init__(self, name: str, api: Api, python_name: str) -> None:
        self.name = name  # As the vendor spells it, which is what users search for.
        self.api = api
        self.__name__ = self.__qualname__ = python_name  # It is empty if Python lacks the call.
        self.__doc__ = f"{name}:"
        self.makers: list[Callable[[], Iterable[Form]]] = []
        self._runners: dict[tuple[object, ...], Runner] = {}

    def __repr__(self) -> str:
        return f"<instruction {self.name}>"

    def __get__(self, instance: object, owner: type) -> Any:
        is_bound = instance is not None and self.api is Api.METHOD
        return MethodType(self, instance) if is_bound else self

    @cached_property
    def forms(self) -> list[Form]:
        """They are made on first use: there are thousands in all, and a job needs a few."""
        return [form for make in self.makers for form in make()]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        call = Call(self.name, current_core(self.name), source_of(sys._getframe(1)))
        return self.run(call, (*arguments, *keywords.values()) if keywords else arguments, keywords)

    def run(self, call: Call, arguments: Sequence[Any], keywords: Iterable[str] = ()) -> Any:
        """The last of the arguments were given by `keywords`."""
        core = call.core
        key = core.chip.name, core.kind, not core.vector_function, *map(type, arguments), *keywords
        runner = self._runners.get(key)
        if runner is None:
            runner = self._runners[key] = self._choose(
                call, list(map(type, arguments)), [*keywords]
            )
        scheduler = core.kernel_run.scheduler
        if scheduler.seed and not core.vector_function:
            scheduler.preempt()
        return runner(call, arguments)

    def _choose(self, call: Call, kinds: list[type], keywords: list[str]) -> Runner:
        """The first form that takes these types, or else the nearest, whose checks then decide."""
        core = call.core
        fitting = {f: at for f in self.forms if (at := f.places(kinds, keywords)) is not None}
        wrong_scope = Scope.SCALAR_CODE if core.vector_function else Scope.VECTOR_FUNCTION
        in_scope = [form for form in self.forms if form.scope is not wrong_scope]
        if not in_scope:
            _report_scope(call)
        offered = [form for form in in_scope if form.chips(core.chip)]
        ranked = sorted(
            (form for form in fitting if form in offered),
            key=lambda form: len(form.mismatches(kinds, fitting[form])),
        )
        if ranked and all(
            each.kind.check for each in ranked[0].mismatches(kinds, fitting[ranked[0]])
        ):
            form = ranked[0]
            is_skipped = form.vector_only and core.kind is CoreKind.AIC
            return does_nothing if is_skipped else form.runner(kinds, fitting[form])
        raise self._refusal(call, kinds, keywords, fitting, offered)

    def _refusal(
        self,
        call: Call,
        kinds: list[type],
        keywords: list[str],
        fitting: Mapping[Form, Places],
        offered: list[Form],
    ) -> UsageError:
        """If the call would do on another chip or in another scope, that is reported at once."""
        elsewhere = [form for form, at in fitting.items() if not form.mismatches(kinds, at)]
        if wanted := elsewhere or ([] if offered else self.forms):
            feature = self.prototype(wanted[0]) if offered else ""
            call.require_chip(lambda chip: any(form.chips(chip) for form in wanted), feature)
            _report_scope(call)
        skipped = self.api is Api.METHOD  # A method's first argument is its object.
        if not any(form in fitting for form in offered) and len(offered) <= _MAX_FORMS_SHOWN:
            given = counted(len(kinds) - len(keywords) - skipped, "argument")
            given += "".join(f" and {keyword}=" for keyword in keywords)
            prototypes = series(list(dict.fromkeys(map(self.prototype, offered))), "or")
            chip = call.core.chip.name
            return UsageError(f"{self.name} is given {given}; on the {chip} it is {prototypes}")

        def distance(form: Form) -> int:
            classes = [each.kind.classes for each in form.parameters]
            return max(len(kinds), len(classes)) - sum(map(issubclass, kinds, classes))

        names = ("None" if kind is NoneType else kind.__name__ for kind in kinds[skipped:])
        nearest = list(dict.fromkeys(map(self.prototype, sorted(offered, key=distance))))
        return UsageError(
            f"{self.name} has no overload for ({', '.join(names)}); the nearest:"
            + "".join(f"\n  {each}" for each in nearest[:_MAX_FORMS_SHOWN])
        )

    def prototype(self, form: Form) -> str:
        parameters = form.parameters[self.api is Api.METHOD :]
        parameters = tuple(
            each for each in parameters if not each.is_keyword_only or each.default is REQUIRED
        )
        is_by_type = form.scope is Scope.VECTOR_FUNCTION  # Such overloads share their names.
        words = (each.kind.python if is_by_type else each.name for each in parameters)
        return f"{self.name}({', '.join(words)})"


def _report_scope(call: Call) -> None:
    if call.core.vector_function:
        call.report(
            VECTOR_FUNCTION_MISUSE,
            f"{call.name} is called inside a vector function, which can only use the register API",
            hint="move the call out of the @reg.simd_vf function",
        )
    call.require_chip(lambda chip: chip._has.register_unit)
    call.report(
        VECTOR_FUNCTION_MISUSE,
        f"{call.name} is called outside a vector function",
        hint="put register code in a function marked @reg.simd_vf",
    )


TABLE: dict[str, Instruction] = {}  # A method's key is Class::Name.


def define(
    api: Api, key: str, python_name: str, summary: str, make: Callable[[], Iterable[Form]]
) -> Instruction:
    """Give an instruction more forms. If it is new, add it to the table."""
    if key not in TABLE:
        TABLE[key] = Instruction(key, api, python_name)
    instruction = TABLE[key]
    instruction.makers.append(make)
    if summary not in (instruction.__doc__ or ""):
        instruction.__doc__ = f"{instruction.__doc__} {summary}"
    return instruction


def python_names(api: Api) -> dict[str, Instruction]:
    return {each.__name__: each for each in TABLE.values() if each.api is api and each.__name__}
