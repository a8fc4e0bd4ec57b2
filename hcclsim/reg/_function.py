"""`simd_vf`: vector functions, in which `range` is the hardware loop."""

import builtins
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, TypeVar, cast

from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.call import Call, current_core
from hcclsim._device.kernel_types import CoreKind
from hcclsim._device.register.function import VectorFunction
from hcclsim._device.register.loops import Loop
from hcclsim._rules import register as rules
from hcclsim.asc._tensors import GlobalAddress, GlobalTensor

F = TypeVar("F", bound=Callable[..., Any])


def simd_vf(function: F) -> F:
    """`__simd_vf__`. Pointer arguments are LocalTensors, and `range(n)` is a hardware loop.

    Called from another vector function, it is a `__simd_callee__`.
    """
    if not inspect.isfunction(function):
        raise UsageError(f"simd_vf decorates a function, not {describe(function)}")
    body = _with_hardware_range(function)
    name = f"the vector function {function.__name__}"

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        core = current_core(name)
        if core.vector_function:
            return body(*args, **kwargs)
        call = Call.begin(name)
        call.require_chip(lambda chip: chip._is_950, "vector functions and the register API")
        call.require_core(CoreKind.AIV)
        for argument in (*args, *kwargs.values()):
            if isinstance(argument, GlobalTensor | GlobalAddress | Struct):
                call.report(
                    rules.VECTOR_FUNCTION_MISUSE,
                    f"{name} is given {describe(argument)}; it takes only UB pointers and scalars",
                    hint="copy GM data to UB first, and pass a struct's fields one by one",
                )
        running = core.vector_function = VectorFunction(call)
        try:
            result = body(*args, **kwargs)
        finally:
            core.vector_function = None
        running.finish()
        return result

    return cast(F, run)


def _hardware_range(*bounds: int) -> Iterator[int]:
    frame = sys._getframe(1)
    trips = range(*(integer(bound, "a loop's bound") for bound in bounds))
    function: VectorFunction = current_core("a hardware loop").vector_function
    return function.nest.run(Loop(frame.f_code, frame.f_lineno, trips))


def _with_hardware_range(function: FunctionType) -> FunctionType:
    """The same code, globals and closure. A function takes its builtins when it is made."""
    scope = function.__globals__
    usual = scope.get("__builtins__", builtins)
    scope["__builtins__"] = {**vars(builtins), "range": _hardware_range}
    try:
        twin = FunctionType(
            function.__code__, scope, None, function.__defaults__, function.__closure__
        )
    finally:
        scope["__builtins__"] = usual
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
