"""One overload of an instruction, and how a call's arguments reach its body.

A plain body takes the call and the checked arguments, and does the work. A body that decodes does
only the checks that depend on types, counts and strides, and returns a plan. The plan is kept, so
later calls with the same types, counts and strides go straight to it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from operator import call as apply
from types import NoneType
from typing import Any, NamedTuple

from hcclsim._data.chips import Chip, any_chip
from hcclsim._device.isa.table.kinds import REQUIRED, Kind, Parameter
from hcclsim._device.isa.table.types import Types
from hcclsim._device.machine.call import Call
from hcclsim._device.timing.costs import VectorCost

_MAX_PLANS = 1 << 14

Chips = Callable[[Chip], bool]
# A plan takes the call, and then the operands that vary from call to call: pointers and scalars.
Plan = Callable[..., Any]
# A runner takes the call, and the arguments in the order in which the kernel gave them.
Runner = Callable[[Call, Sequence[Any]], Any]
# For each parameter, the index of its argument, or None if it takes its default.
Places = list[int | None]


class Scope(Enum):
    """Where a form may be called."""

    SCALAR_CODE = 0
    VECTOR_FUNCTION = 1
    ANYWHERE = 2


class Cpp(NamedTuple):
    """What a form's C++ declaration needs beyond its parameters.

    A template parameter that has the name of one of the form's stands for it. Any other value is
    refused unless it is left at its default.
    """

    templates: str = ""  # The template parameters, as C++ writes them.
    returns: str = ""  # The type, if it is not the result's usual one.
    out: str = ""  # The type of a last parameter that takes the result.
    first: tuple[str, ...] = ()  # The parameters that come first, if C++ has another order.


_PLAIN = Cpp()


@dataclass(frozen=True, eq=False)
class Form:
    """One overload. A row's decorator takes the fields from `decodes` onwards as its options."""

    parameters: tuple[Parameter, ...]
    body: Callable[..., Any]
    result: Kind | None = None
    decodes: bool = False  # The body returns a plan, and leaves the work to it.
    is_high_level: bool = False  # The vendor's library builds it from other instructions.
    is_method: bool = False  # Its body takes its object before the call.
    scope: Scope = Scope.SCALAR_CODE
    chips: Chips = any_chip
    vector_only: bool = False  # On a cube core it returns without effect.
    cpp: Cpp | None = _PLAIN  # None if C++ lacks it, or a header declares it by hand.
    # The next two only describe the form, for the coverage page. The body applies them itself.
    types: Types | None = None
    cost: VectorCost | None = None
    # Keywords of earlier releases, each with the parameter that it means, or "" if it is ignored.
    old_keywords: Mapping[str, str] = field(default_factory=dict)

    def places(self, classes: Sequence[type], keywords: Sequence[str]) -> Places | None:
        """Where each parameter's argument is; None if these arguments cannot be its own.

        `classes` are the types of all the arguments. The last `len(keywords)` arguments were given
        by those keywords. An argument that is None counts as left out, unless its parameter takes
        None.
        """
        names = [each.name for each in self.parameters]
        positional = len(classes) - len(keywords)
        # This is the parameter that each argument is meant for, or None for a surplus argument.
        given = [names[at] if at < len(names) else None for at in range(positional)]
        given += [self.old_keywords.get(keyword, keyword) for keyword in keywords]
        by_name = {each.name: each for each in self.parameters}
        found: dict[str, int] = {}
        for at, (name, given_class) in enumerate(zip(given, classes, strict=True)):
            parameter = by_name.get(name or "")
            takes_none = parameter and issubclass(NoneType, parameter.kind.classes)
            is_ignored_keyword = name == ""
            if is_ignored_keyword or (given_class is NoneType and not takes_none):
                continue
            if parameter is None or name in found:
                return None
            found[parameter.name] = at
        for at, each in enumerate(self.parameters):
            if each.name not in found and each.default is REQUIRED:
                if each.name not in given:
                    return None
                # A required argument is None. It is passed on, so that its check can refuse it.
                found[each.name] = at if at < positional else given.index(each.name)
        return [found.get(name) for name in names]

    def mismatches(self, classes: Sequence[type], places: Places) -> list[Parameter]:
        """The parameters whose arguments have the wrong type."""
        return [
            each
            for each, at in zip(self.parameters, places, strict=True)
            if at is not None and not issubclass(classes[at], each.kind.classes)
        ]

    def runner(self, classes: Sequence[type], places: Places) -> Runner:
        """The quickest way to call this form with arguments of these types."""
        given = len(classes)
        is_in_order = places == [*range(given), *[None] * (len(places) - given)]
        if is_in_order:
            return self._runner(classes, places, [each.default for each in self.parameters[given:]])
        run = self._runner(classes, places, [])
        defaults = [(at, each.default) for each, at in zip(self.parameters, places, strict=True)]
        return lambda call, arguments: run(
            call, [default if at is None else arguments[at] for at, default in defaults]
        )

    def _runner(self, classes: Sequence[type], places: Places, rest: list[Any]) -> Runner:
        """A runner for arguments in the parameters' order. `rest` are the remaining defaults."""
        if self.decodes:
            return self._plan_runner(rest)
        body = self.body
        place_of_call = 1 if self.is_method else 0
        checks = [
            (index, each.name, each.kind.check)
            for index, (each, at) in enumerate(zip(self.parameters, places, strict=True))
            if each.kind.check and at is not None and classes[at] not in each.kind.trusted
        ]

        def run(call: Call, arguments: Sequence[Any]) -> Any:
            given = [*arguments, *rest]
            for index, name, check in checks:
                given[index] = check(call, name, given[index])
            given.insert(place_of_call, call)
            return body(*given)

        return run

    def _plan_runner(self, rest: list[Any]) -> Runner:
        """A runner that looks its plan up, and decodes the call only if there is none yet.

        This is the hottest path of the table. `map(apply, functions, values)` calls each function
        on its value without a Python frame.
        """
        keys = [each.kind.key for each in self.parameters]
        varying = [at for at, each in enumerate(self.parameters) if each.kind.operand]
        operands: list[Any] = [self.parameters[at].kind.operand for at in varying]

        def run(call: Call, arguments: Sequence[Any]) -> Any:
            try:
                plan = call.core.plans.get(key := (run, *map(apply, keys, arguments)))
            except (AttributeError, TypeError):  # The decoder will say what is wrong.
                plan = key = None
            if plan is None:
                plan = self._decode(call, [*arguments, *rest], key)
            return plan(call, *map(apply, operands, map(arguments.__getitem__, varying)))

        return run

    def _decode(self, call: Call, arguments: Sequence[Any], key: object) -> Plan:
        """A plan whose decoding broke a rule is not kept, so each call and core is reported."""
        findings, plans = call.core.kernel_run.findings, call.core.plans
        reports = findings.reports
        checked = [
            check(call, each.name, given) if (check := each.kind.check) else given
            for each, given in zip(self.parameters, arguments, strict=True)
        ]
        plan: Plan = self.body(call, *checked)
        if key and findings.reports == reports:
            if len(plans) == _MAX_PLANS:
                plans.clear()
            plans[key] = plan
        return plan


def does_nothing(call: Call, *operands: object) -> None:
    """The plan of an instruction that has no effect."""
