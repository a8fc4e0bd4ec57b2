"""`@asc.jit`: kernels, their launch and their arguments."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar, overload

from hcclsim._data import dtypes
from hcclsim._data.arrays import flat_array, is_array
from hcclsim._data.enums import KernelType
from hcclsim._data.kernel_types import Build
from hcclsim._data.structs import Struct
from hcclsim._data.usage import UsageError, describe, member
from hcclsim._data.workspace import Workspace
from hcclsim._device.isa import tensor_lists
from hcclsim._device.isa.tensors import GlobalAddress
from hcclsim._device.machine.call import current_core
from hcclsim._device.machine.kernel_run import KernelRun
from hcclsim._device.memory.spaces import Pointer
from hcclsim._job.context import current
from hcclsim._job.group import Group
from hcclsim._job.launch import Launch, launch

T = TypeVar("T")
ConstExpr = Annotated[T, "ConstExpr"]
"""Marks a parameter that is a template argument in C++, so a branch on it is `if constexpr`."""


class Kernel:
    """A function that runs on AI Cores. `kernel[blocks](*args)` launches it.

    Called without brackets from another kernel, it is an ordinary `__aicore__` function.
    """

    def __init__(self, _function: Callable[..., Any], _build: Build) -> None:
        functools.update_wrapper(self, _function)
        self._function, self._build = _function, _build
        self._name = getattr(_function, "__name__", "kernel")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        current_core(f"{self._name}, without [blocks],")  # This refuses a call from host code.
        return self._function(*args, **kwargs)

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else functools.partial(self, instance)

    def __getitem__(self, blocks: int) -> Callable[..., Launch]:
        return functools.partial(self._launch, blocks)

    def _launch(
        self, blocks: int, /, *args: Any, groups: Sequence[Group] | None = None, **kwargs: Any
    ) -> Launch:
        current()  # This refuses a launch outside a job.
        try:
            signature = inspect.signature(self._function)
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise UsageError(f"cannot launch {self._name}: {error}") from None
        names = [
            name
            for name, parameter in signature.parameters.items()
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        ]
        # Messages call an argument by its parameter's name, or by its index if it is in *args.
        labels = [
            f"argument {names[at]!r}" if at < len(names) else f"argument {at}"
            for at in range(len(args))
        ]
        labels += [f"argument {keyword!r}" for keyword in kwargs]
        given = dict(zip(labels, (*args, *kwargs.values()), strict=True))

        def bind(kernel_run: KernelRun) -> Callable[[], None]:
            placed = place_arguments(kernel_run, given)

            def run_on_core() -> None:
                own = [each._kernel_copy() if isinstance(each, Struct) else each for each in placed]
                keywords = dict(zip(kwargs, own[len(args) :], strict=True))
                if (result := self._function(*own[: len(args)], **keywords)) is not None:
                    raise UsageError(
                        f"{self._name} returns {describe(result)}, but a kernel is void; "
                        "write results to an array argument"
                    )

            return run_on_core

        return launch(self._name, bind, blocks, self._build, groups)


def place_arguments(kernel_run: KernelRun, given: dict[str, Any]) -> list[Any]:
    """Arrays, lists of them and workspaces become GM addresses. The rest arrive as they are."""
    arrays: dict[str, Any] = {}
    originals: dict[str, Any] = {}
    lists: dict[str, list[str]] = {}  # The labels of each list's tensors.
    for name, value in given.items():
        if isinstance(value, list | tuple) and value and all(map(is_array, value)):
            lists[name] = [f"tensor {index} of {name}" for index in range(len(value))]
            originals.update(zip(lists[name], value, strict=True))
            arrays.update(zip(lists[name], map(flat_array, lists[name], value), strict=True))
            arrays[name] = tensor_lists.new_table([tuple(each.shape) for each in value])
        elif is_array(value):
            originals[name], arrays[name] = value, flat_array(name, value)
    workspaces = {name: value for name, value in given.items() if isinstance(value, Workspace)}
    total = sum(each.nbytes for each in (arrays | workspaces).values())
    if total > kernel_run.chip.gm_size:
        raise UsageError(f"the arguments take {total} bytes, but GM has {kernel_run.chip.gm_size}")
    placed = dict(given)
    for name, memory in kernel_run.gm.adopt(arrays, originals).items():
        dtype = dtypes.from_numpy(arrays[name].dtype)
        assert dtype
        placed[name] = GlobalAddress(Pointer(memory, 0, dtype))
    for name, workspace in workspaces.items():
        placed[name] = GlobalAddress(
            kernel_run.gm.scratch(name, workspace.nbytes, is_cleared=False)
        )
    for name, members in lists.items():
        tensor_lists.fill_addresses(arrays[name], [int(placed[each]) for each in members])
        kernel_run.gm.constants.add(placed[name]._pointer.memory)
    return [placed[name] for name in given]


@overload
def jit(function: Callable[..., Any], /) -> Kernel: ...
@overload
def jit(
    *, kernel_type: KernelType = ..., matmul_cube_only: bool = ..., auto_sync: bool = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    kernel_type: KernelType = KernelType.AIV_ONLY,
    matmul_cube_only: bool = False,
    auto_sync: bool = True,
) -> Any:
    """`__global__ __aicore__`, or plain `__aicore__`. Nothing is compiled: it stays Python.

    `matmul_cube_only` is ASCENDC_CUBE_ONLY: the cube cores of a mixed kernel call Matmul directly.
    `auto_sync=False` is --cce-auto-sync=off: the compiler orders nothing.
    """
    kind = member(kernel_type, KernelType, "kernel_type")

    def decorate(function: Callable[..., Any]) -> Kernel:
        if not callable(function):
            raise UsageError(f"jit decorates a function, not {describe(function)}; use keywords")
        return Kernel(function, Build(kind, matmul_cube_only, bool(auto_sync)))

    return decorate if function is None else decorate(function)
