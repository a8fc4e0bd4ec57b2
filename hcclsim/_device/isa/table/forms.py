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
Plan = Callable[..., Any]  # It takes the call, and then the operands that vary.
Runner = Callable[[Call, Sequence[Any]], Any]  # It takes the arguments as they were given.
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

    templates: str = ""
    returns: str = ""  # The type, if it is not the result's usual one.
    out: str = ""  # The type of a last parameter that takes the result.
    first: tuple[str, ...] = ()  # The parameters that come first, if C++ has another order.


_PLAIN = Cpp()


@dataclass(frozen=True, eq=False)
class Form:
    parameters: tuple[Parameter, ...]
    body: Callable[..., Any]
    result: Kind | None = None
    decodes: bool = False
    is_high_level: bool = False  # The vendor's library builds it from other instructions.
    is_method: bool = False  # Its body takes its object before the call.
    scope: Scope = Scope.SCALAR_CODE
    chips: Chips = any_chip
    vector_only: bool = False  # On a cube core it returns without effect.
    cpp: Cpp | None = _PLAIN  # None if C++ lacks it, or a header declares it by hand.
    types: Types | None = None
    cost: VectorCost | None = None
    # Keywords of earlier releases, each with the parameter that it means, or "" if it is ignored.
    old_keywords: Mapping[str, str] = field(default_factory=dict)

    def places(self, kinds: Sequence[type], keywords: Sequence[str]) -> Places | None:
        """Where each parameter's argument is; None if these arguments cannot be its own.

        `kinds` are the types of all arguments, the last of which were given by `keywords`.
        """
        names = [each.name for each in self.parameters]
        positional = len(kinds) - len(keywords)
        given = [*names, *[None] * positional][:positional]
        given += [self.old_keywords.get(keyword, keyword) for keyword in keywords]
        by_name = {each.name: each for each in self.parameters}
        found: dict[str, int] = {}
        for at, (name, kind) in enumerate(zip(given, kinds, strict=True)):
            parameter = by_name.get(name or "")
            takes_none = parameter and issubclass(NoneType, parameter.kind.classes)
            if name == "" or (kind is NoneType and not takes_none):  # It counts as left out.
                continue
            if parameter is None or name in found:
                return None
            found[parameter.name] = at
        for at, each in enumerate(self.parameters):
            if each.name not in found and each.default is REQUIRED:
                if each.name not in given:
                    return None
                found[each.name] = at if at < positional else given.index(each.name)
        return [found.get(name) for name in names]

    def mismatches(self, kinds: Sequence[type], places: Places) -> list[Parameter]:
        return [
            each
            for each, at in zip(self.parameters, places, strict=True)
            if at is not None and not issubclass(kinds[at], each.kind.classes)
        ]

    def runner(self, kinds: Sequence[type], places: Places) -> Runner:
        """The quickest way to call this form with arguments of these types."""
        given = len(kinds)
        if places == [*range(given), *[None] * (len(places) - given)]:
            return self._runner(kinds, places, [each.default for each in self.parameters[given:]])
        run = self._runner(kinds, places, [])
        defaults = [(at, each.default) for each, at in zip(self.parameters, places, strict=True)]
        return lambda call, arguments: run(
            call, [default if at is None else arguments[at] for at, default in defaults]
        )

    def _runner(self, kinds: Sequence[type], places: Places, rest: list[Any]) -> Runner:
        """It takes the arguments in order, and adds `rest` to them."""
        if self.decodes:
            return self._plan_runner(rest)
        body, is_method = self.body, self.is_method
        checks = [
            (index, each.name, each.kind.check)
            for index, (each, at) in enumerate(zip(self.parameters, places, strict=True))
            if each.kind.check and at is not None and kinds[at] not in each.kind.trusted
        ]

        def run(call: Call, arguments: Sequence[Any]) -> Any:
            given = [*arguments, *rest]
            for index, name, check in checks:
                given[index] = check(call, name, given[index])
            given.insert(is_method, call)
            return body(*given)

        return run

    def _plan_runner(self, rest: list[Any]) -> Runner:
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
