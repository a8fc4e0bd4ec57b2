"""An instruction, the table of them all, and the choice between overloads."""

import re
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
    """One name of the API with all its overloads. It is also the function that Python calls."""

    def __init__(self, name: str, api: Api, python_name: str) -> None:
        self.name = name  # As the vendor spells it, which is what users search for.
        self.api = api
        self.__name__ = self.__qualname__ = python_name  # Empty if Python lacks the call.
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
        """The forms are made on first use: there are thousands in all, and a job needs a few."""
        return [form for make in self.makers for form in make()]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        call = Call(self.name, current_core(self.name), source_of(sys._getframe(1)))
        return self.run(call, (*arguments, *keywords.values()) if keywords else arguments, keywords)

    def run(self, call: Call, arguments: Sequence[Any], keywords: Iterable[str] = ()) -> Any:
        """Make the call. The last `len(keywords)` arguments were given by those keywords."""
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

    def _choose(self, call: Call, classes: list[type], keywords: list[str]) -> Runner:
        """Choose the first form that takes these types, or else the nearest one.

        The nearest form will do only if each mismatched parameter has a check, which then converts
        its argument or says what is wrong with it.
        """
        core = call.core
        fitting = {
            form: places
            for form in self.forms
            if (places := form.places(classes, keywords)) is not None
        }
        wrong_scope = Scope.SCALAR_CODE if core.vector_function else Scope.VECTOR_FUNCTION
        in_scope = [form for form in self.forms if form.scope is not wrong_scope]
        if not in_scope:
            _report_scope(call)
        offered = [form for form in in_scope if form.chips(core.chip)]
        mismatches = {
            form: form.mismatches(classes, places)
            for form, places in fitting.items()
            if form in offered
        }
        nearest = min(mismatches, key=lambda form: len(mismatches[form]), default=None)
        if nearest is None or not all(each.kind.check for each in mismatches[nearest]):
            raise self._refusal(call, classes, keywords, fitting, offered)
        if nearest.vector_only and core.kind is CoreKind.AIC:
            return does_nothing
        return nearest.runner(classes, fitting[nearest])

    def _refusal(
        self,
        call: Call,
        classes: list[type],
        keywords: list[str],
        fitting: Mapping[Form, Places],
        offered: list[Form],
    ) -> UsageError:
        """The error for a call that no form takes.

        If the call would do on another chip or in another scope, that is reported instead.
        """
        elsewhere = [form for form, at in fitting.items() if not form.mismatches(classes, at)]
        if wanted := elsewhere or ([] if offered else self.forms):
            feature = self.prototype(wanted[0]) if offered else ""
            call.require_chip(lambda chip: any(form.chips(chip) for form in wanted), feature)
            _report_scope(call)
        skipped = self._hidden_parameters
        if not any(form in fitting for form in offered) and len(offered) <= _MAX_FORMS_SHOWN:
            given = counted(len(classes) - len(keywords) - skipped, "argument")
            given += "".join(f" and {keyword}=" for keyword in keywords)
            prototypes = series(list(dict.fromkeys(map(self.prototype, offered))), "or")
            chip = call.core.chip.name
            return UsageError(f"{self.name} is given {given}; on the {chip} it is {prototypes}")

        def distance(form: Form) -> int:
            taken = [each.kind.classes for each in form.parameters]
            return max(len(classes), len(taken)) - sum(map(issubclass, classes, taken))

        names = ("None" if each is NoneType else each.__name__ for each in classes[skipped:])
        nearest = list(dict.fromkeys(map(self.prototype, sorted(offered, key=distance))))
        return UsageError(
            f"{self.name} has no overload for ({', '.join(names)}); the nearest:"
            + "".join(f"\n  {each}" for each in nearest[:_MAX_FORMS_SHOWN])
        )

    @property
    def _hidden_parameters(self) -> int:
        """A method's first parameter is its object, which messages neither count nor show."""
        return 1 if self.api is Api.METHOD else 0

    def prototype(self, form: Form) -> str:
        """How a message shows a form."""
        parameters = [
            each
            for each in form.parameters[self._hidden_parameters :]
            if not each.is_keyword_only or each.default is REQUIRED
        ]
        is_by_type = form.scope is Scope.VECTOR_FUNCTION  # Only types tell these overloads apart.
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
    """Give an instruction more forms. If it is new, add it to the table.

    Its docstring is its name and a colon, followed by each summary that says something new.
    """
    if key not in TABLE:
        TABLE[key] = Instruction(key, api, python_name)
    instruction = TABLE[key]
    instruction.makers.append(make)
    docstring = instruction.__doc__ or ""
    if summary.lower() not in docstring.lower():
        is_first = docstring.endswith(":")
        sentence = uncapitalised(summary) if is_first else _capitalised(summary)
        instruction.__doc__ = f"{docstring} {sentence}"
    return instruction


def _capitalised(sentence: str) -> str:
    """A sentence as it goes after a full stop. A formula such as dst = a + b stays as it is."""
    starts_with_word = re.match(r"[a-z]{2,} [^=]", sentence)
    return sentence[0].upper() + sentence[1:] if starts_with_word else sentence


def uncapitalised(sentence: str) -> str:
    """A sentence as it goes after a colon. A name such as IBSet or DataCopy keeps its capital."""
    first_word = sentence.partition(" ")[0]
    is_name = any(letter.isupper() for letter in first_word[1:])
    return sentence if is_name else sentence[:1].lower() + sentence[1:]


def python_names(api: Api) -> dict[str, Instruction]:
    return {each.__name__: each for each in TABLE.values() if each.api is api and each.__name__}
