"""`simd_vf`: vector functions, in which `range` is the hardware loop."""

import builtins
import functools
import inspect
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import FunctionType
from typing import Any, TypeVar, cast
from weakref import WeakSet

import numpy as np

from hcclsim._data.kernel_types import CoreKind
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, integer
from hcclsim._device.isa.register import loop_batching
from hcclsim._device.isa.register.function import VectorFunction
from hcclsim._device.isa.register.loops import HardwareLoop
from hcclsim._device.isa.register.plans import Running, start_function
from hcclsim._device.isa.register.registers import UbPointer
from hcclsim._device.isa.tensors import GlobalAddress, GlobalTensor, LocalTensor
from hcclsim._device.machine.call import Call, current_core
from hcclsim._diagnostics.source import StackFrame
from hcclsim._rules import register as rules
from hcclsim.reg._inputs import Inputs
from hcclsim.reg._straight import is_straight

F = TypeVar("F", bound=Callable[..., Any])

_VECTOR_FUNCTIONS: WeakSet[Callable[..., Any]] = WeakSet()


def simd_vf(function: F) -> F:
    """`__simd_vf__`. Pointer arguments are LocalTensors, and `range(n)` is a hardware loop.

    Called from another vector function, it is a `__simd_callee__`.
    """
    if not inspect.isfunction(function):
        raise UsageError(f"simd_vf decorates a function, not {describe(function)}")
    body = _with_hardware_range(function)
    name = f"the vector function {function.__name__}"
    is_method = function.__code__.co_varnames[:1] == ("self",)
    inputs = functools.cache(lambda: Inputs(function))  # Reading the source slows an import.

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        core = current_core(name)
        if core.vector_function:  # It is a __simd_callee__, and so part of its caller.
            return call_body(args, kwargs)
        arguments = (*args, *kwargs.values())
        key = inputs().key(core, (*arguments, *kwargs, len(args)))
        # Arguments that can be part of a key need no check.
        running = enter_function(name, key, () if key else arguments, is_method)
        if running:
            with running:
                return call_body(args, kwargs)
        return None

    def call_body(args: Sequence[object], kwargs: dict[str, object]) -> Any:
        return body(*map(_by_value, args), **{key: _by_value(x) for key, x in kwargs.items()})

    _VECTOR_FUNCTIONS.add(run)
    return cast(F, run)


def enter_function(
    name: str, inputs: Hashable, arguments: Sequence[object] = (), is_method: bool = False
) -> Running | None:
    """Check a call from Python or C++, and give the context in which its code runs.

    It is None if a plan has done the work, or on a mixed kernel's cube core, which skips the call.
    """
    call = Call.begin(name)
    core = call.core
    call.require_chip(lambda chip: chip._has.register_unit, "vector functions and the register API")
    if core.kind is CoreKind.AIC and core.kernel_run.shape.aivs:
        return None
    call.require_core(CoreKind.AIV)
    _check_arguments(call, arguments, is_method)
    return start_function(call, inputs)


def asc_vf_call(function: Callable[..., Any], *args: Any) -> None:
    """asc_vf_call<function>(args...): the same as calling the vector function directly."""
    Call.begin("asc_vf_call")
    if not callable(function) or getattr(function, "__func__", function) not in _VECTOR_FUNCTIONS:
        raise UsageError("asc_vf_call's first argument must be a function marked @reg.simd_vf")
    function(*args)


def _by_value(argument: object) -> object:
    """C copies pointer arguments, so a post-update never moves the caller's tensor."""
    return UbPointer._copy_of(argument) if isinstance(argument, LocalTensor) else argument


def _check_arguments(call: Call, arguments: Sequence[object], is_method: bool) -> None:
    if is_method:
        call.report(
            rules.VECTOR_FUNCTION_MISUSE,
            f"{call.name} is a member function that is not static",
            hint="make it a @staticmethod, and pass the members that it needs",
        )
    for argument in arguments:
        if isinstance(argument, GlobalTensor | GlobalAddress | Struct | np.ndarray | list):
            call.report(
                rules.VECTOR_FUNCTION_MISUSE,
                f"{call.name} is given {describe(argument)}; it takes only UB pointers and scalars",
                hint="copy GM data to UB first, and pass the parts of a struct or array one by one",
            )


def _hardware_range(*bounds: int) -> Iterator[int]:
    """`range`, as a vector function sees it. It does not yield the iterations that a batch ran."""
    frame = sys._getframe(1)
    iterations = range(*(integer(bound, "a loop's bound") for bound in bounds))
    core = current_core("a hardware loop")
    function: VectorFunction = core.vector_function
    device = core.kernel_run.device
    can_batch = (
        len(iterations) >= loop_batching.FEWEST_ITERATIONS
        and device.options.debug != device.rank  # A batch would pass over breakpoints.
        and is_straight(frame)
    )
    place = StackFrame(frame.f_code.co_filename, frame.f_lineno, frame.f_code)
    return function.run(HardwareLoop(place, iterations), can_batch)


def _with_hardware_range(function: FunctionType) -> FunctionType:
    """Copy a function, with `range` as the hardware loop.

    A copy is needed because a function captures its builtins when it is created.
    """
    scope = function.__globals__
    usual = scope.get("__builtins__", builtins)
    scope["__builtins__"] = {**vars(builtins), "range": _hardware_range}
    try:
        copy = FunctionType(
            function.__code__, scope, None, function.__defaults__, function.__closure__
        )
    finally:
        scope["__builtins__"] = usual
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
