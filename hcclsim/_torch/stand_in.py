"""The modules that stand in for torch_npu. They are made in memory, so none can be installed."""

import os
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import torch
import torch.distributed as dist

from hcclsim._data import arrays
from hcclsim._data.dtypes import Array
from hcclsim._data.usage import MissingName, UsageError, suggestion
from hcclsim._diagnostics import source
from hcclsim._torch import device, fused, in_flight
from hcclsim._torch.backend import registration
from hcclsim._torch.backend.process_group import ProcessGroupHCCL
from hcclsim._torch.device.memory import as_numpy


@cache
def load() -> None:
    """Give torch the device and the backend, and put the modules in `sys.modules`."""
    # A machine with NPUs has no GPU, and a process that has used one cannot be forked.
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")
    # The other two modules hold the wrapper of torch's deprecated functions.
    source.hide_frames_of(torch, sys.modules["typing_extensions"], sys.modules["warnings"])
    device.install()
    registration.register()
    arrays.device_readers["npu"] = _shared_with_hcclsim
    calls = {name: getattr(fused, name) for name in fused.__all__}
    for name, call in calls.items():
        setattr(torch.ops.npu, name, call)
    _add_module(
        "torch_npu", __version__=torch.__version__.partition("+")[0], npu=torch.npu, **calls
    )
    sys.modules["torch_npu.npu"] = torch.npu
    for name, member in vars(torch.npu).items():
        if isinstance(member, ModuleType) and f"torch.npu.{name}" in sys.modules:
            sys.modules[f"torch_npu.npu.{name}"] = member
    _add_module("torch_npu.contrib")
    _add_module("torch_npu._C")
    _add_module("torch_npu._C._distributed_c10d", ProcessGroupHCCL=ProcessGroupHCCL)
    _add_module(
        "torch_npu.distributed",
        is_available=dist.is_available,
        is_hccl_available=dist.is_hccl_available,
        all_gather_into_tensor_uneven=_all_gather_into_tensor_uneven,
        reduce_scatter_tensor_uneven=_reduce_scatter_tensor_uneven,
    )


def submodule(name: str) -> ModuleType:
    """What an import of `name` gives, unless `load` has made it."""
    parent, _, last = name.rpartition(".")
    if name == "torch_npu.contrib.transfer_to_npu":
        from hcclsim._torch.device.transfer import transfer_to_npu

        transfer_to_npu()
        return ModuleType(name)
    if parent == "torch_npu" and last.startswith("npu_"):
        return _LackingOperator(name)
    raise MissingModule(_lacks(parent, last))


class MissingModule(UsageError, ModuleNotFoundError):
    """A script imports a part of torch_npu that hcclsim lacks."""


class _LackingOperator(ModuleType):
    """Libraries import operators that they may never call, so only a call is refused."""

    def __call__(self, *arguments: object, **named: object) -> None:
        parent, _, last = self.__name__.rpartition(".")
        raise MissingName(_lacks(parent, last))


def _add_module(name: str, **members: object) -> None:
    def refuse(member: str) -> None:
        raise MissingName(_lacks(name, member))

    sys.modules[name] = module = ModuleType(name, "hcclsim's stand-in for this part of torch_npu.")
    spec = ModuleSpec(name, None, is_package=True)
    vars(module).update(members, __getattr__=refuse, __path__=[], __spec__=spec)
    parent, _, last = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], last, module)


def _lacks(module: str, name: str) -> str:
    known = [each for each in vars(sys.modules[module]) if not each.startswith("__")]
    return f"hcclsim's stand-in for {module} has no {name}{suggestion(name, known)}"


def _shared_with_hcclsim(tensor: Any, is_written: bool) -> Array:
    array = as_numpy(tensor)
    in_flight.check(array, is_written, "this call")
    return array


def _all_gather_into_tensor_uneven(
    output: Any,
    input: Any,
    output_split_sizes: Any = None,
    group: Any = None,
    async_op: Any = False,
) -> Any:
    sizes = output_split_sizes or []
    work = (group or dist.group.WORLD).all_gather_into_tensor_uneven(output, input, sizes)
    return _unless_blocking(work, async_op)


def _reduce_scatter_tensor_uneven(
    output: Any,
    input: Any,
    input_split_sizes: Any = None,
    op: Any = dist.ReduceOp.SUM,
    group: Any = None,
    async_op: bool = False,
) -> Any:
    sizes = input_split_sizes or []
    work = (group or dist.group.WORLD).reduce_scatter_tensor_uneven(output, input, sizes, op)
    return _unless_blocking(work, async_op)


def _unless_blocking(work: Any, async_op: bool) -> Any:
    if async_op:
        return work
    work.wait()
    return None
