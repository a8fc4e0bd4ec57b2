"""Every private name of torch's that hcclsim uses, and the versions that they were tested with.

Importing this module fails with a clear error if the installed torch lacks one of them.
"""

import ctypes
import importlib
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import torch

from hcclsim._data.usage import UsageError

TESTED_VERSIONS = ("2.13.0", "2.16.0")

_missing: list[str] = []


class UnsupportedTorch(UsageError, ImportError):
    """The installed torch lacks something that the simulation needs."""


def _find(module: str, path: str) -> Any:
    try:
        found = importlib.import_module(module)
        for name in path.split("."):
            found = getattr(found, name)
    except (ImportError, AttributeError):
        _missing.append(f"{module}.{path}")
        return None
    return found


def _operator(name: str) -> str:
    """Check that an aten operator exists. Its name is what registers a kernel for it."""
    _find("torch", f"ops.aten.{name}")
    return name


def _tested() -> str:
    return f"hcclsim was tested with torch {' and '.join(TESTED_VERSIONS)}"


def announce_untested_version() -> None:
    if torch.__version__.partition("+")[0] not in TESTED_VERSIONS:
        print(f"note: {_tested()}, not with {torch.__version__}; going on", file=sys.stderr)


# Registering the device.
set_up_python_backend = _find(
    "torch.utils.backend_registration", "_setup_privateuseone_for_python_backend"
)
EXCHANGE_STREAM_SLOT = 9  # among the virtual methods of c10::impl::DeviceGuardImplInterface
# A wrong slot would go unnoticed, so it is used only from the oldest tested version to the newest.
KNOWS_GUARD_LAYOUT = TESTED_VERSIONS[0] <= torch.__version__ < "2.17"
_GUARD_REGISTRY = "_ZN3c104impl26device_guard_impl_registryE"
try:
    _c10 = ctypes.CDLL(os.path.join(os.path.dirname(torch.__file__), "lib", "libc10.so"))
    _first_guard = ctypes.c_size_t.in_dll(_c10, _GUARD_REGISTRY)
except (OSError, ValueError):
    _missing.append("c10::impl::device_guard_impl_registry in lib/libc10.so")


def device_guards() -> Any:
    """The addresses of the C++ guards, by the number of the device type."""
    return ctypes.pointer(_first_guard)


# What torch looks for in a device's module. Without the first, torch.manual_seed skips the device,
# and without the second, activation checkpointing does not replay its random numbers.
MODULE_HOOKS = {"_is_in_bad_fork": lambda: False, "_initialized": True}

# The functions under torch.accelerator, by our name for each.
_ACCELERATOR_FUNCTIONS = {
    "current_device": "_accelerator_getDeviceIndex",
    "set_device": "_accelerator_setDeviceIndex",
    "exchange_device": "_accelerator_exchangeDevice",
    "restore_device": "_accelerator_maybeExchangeDevice",
    "current_stream": "_accelerator_getStream",
    "set_stream": "_accelerator_setStream",
    "synchronize": "_accelerator_synchronizeDevice",
    "capability": "_accelerator_getDeviceCapability",
    "has_allocator": "_accelerator_isAllocatorInitialized",
    "empty_cache": "_accelerator_emptyCache",
    "empty_host_cache": "_accelerator_emptyHostCache",
    "memory_stats": "_accelerator_getDeviceStats",
    "reset_accumulated_stats": "_accelerator_resetAccumulatedStats",
    "reset_peak_stats": "_accelerator_resetPeakStats",
    "memory_info": "_accelerator_getMemoryInfo",
    "default_generator": "_accelerator_getDefaultGenerator",  # torch 2.13 has no use for it.
}
_find("torch", "_C._accelerator_getDeviceIndex")


def replace_accelerator_functions(**functions: Any) -> None:
    for ours, theirs in _ACCELERATOR_FUNCTIONS.items():
        setattr(torch._C, theirs, functions[ours])


# Tensors and storages.
to_dlpack = _find("torch", "_C._to_dlpack")
from_dlpack = _find("torch", "_C._from_dlpack")
set_conjugate_bit = _find("torch", "_C._set_conj")
set_negative_bit = _find("torch", "_C._set_neg")
storage_at_address = _find("torch", "_C._construct_storage_from_data_pointer")
swap_storages = _find("torch", "UntypedStorage._swap_data_ptr_")
_find("torch", "Generator._cdata")


def identity_of(generator: Any) -> int:
    """The address of the C++ object, which several Python objects may stand for."""
    return int(generator._cdata)


# The dispatcher.
DispatchKey = _find("torch", "_C.DispatchKey")
DispatchKeySet = _find("torch", "_C.DispatchKeySet")
excluding_keys = _find("torch", "_C._ExcludeDispatchKeyGuard")
including_key = _find("torch", "_C._IncludeDispatchKeyGuard")
without_torch_function = _find("torch", "_C.DisableTorchFunction")
operators_with_kernel = _find("torch", "_C._dispatch_get_registrations_for_dispatch_key")
has_kernel = _find("torch", "_C._dispatch_has_computed_kernel_for_dispatch_key")
_find("torch", "ops.aten.add.Tensor._schema")
# A key that torch leaves unused, and that a thread can switch on for a while.
SPARE_KEY_NAME = "TESTING_ONLY_GenericMode"
_parse_key = _find("torch", "_C._parse_dispatch_key")
SPARE_KEY = _parse_key and _parse_key(SPARE_KEY_NAME)
if SPARE_KEY is None:
    _missing.append(f"the dispatch key {SPARE_KEY_NAME}")


def schema_of(operator: Any) -> Any:
    return operator._schema


# Operators.
COPY_FROM = _operator("_copy_from")
TO_COPY = _operator("_to_copy")
RESHAPE_ALIAS = _operator("_reshape_alias")
CAN_TAKE_DATA_OF = _operator("_has_compatible_shallow_copy_type")
PIN_MEMORY = _operator("_pin_memory")
LAZY_CLONE = _operator("_lazy_clone")
ZERO_TENSOR = _operator("_efficientzerotensor")
LSTM_CELL = _operator("_thnn_fused_lstm_cell")
GRU_CELL = _operator("_thnn_fused_gru_cell")
CONVOLUTION = _operator("_convolution")
# Arguments that stay on the CPU when the others are on a device, by operator.
HOST_ARGUMENTS = {
    "index": ("indices",),
    "index_put": ("indices",),
    "index_put_": ("indices",),
    "_index_put_impl_": ("indices",),
    "_unsafe_index": ("indices",),
    "_ctc_loss": ("input_lengths", "target_lengths"),
    "_ctc_loss_backward": ("input_lengths", "target_lengths"),
}

# Autograd.
_find("torch.autograd", "Variable._execution_engine.run_backward")


def autograd_engine() -> Any:
    return torch.autograd.Variable._execution_engine


def set_autograd_engine(engine: Any) -> None:
    torch.autograd.Variable._execution_engine = engine


# Functions that we wrap.
DefaultDeviceMode = _find("torch.utils._device", "DeviceContext")
register_script_builtin = _find("torch.jit._builtins", "_register_builtin")
find_script_builtin = _find("torch.jit._builtins", "_find_builtin")

# torch.distributed.
_ProcessGroup: Any = _find("torch.distributed", "ProcessGroup")
_rendezvous_handlers = _find("torch.distributed.rendezvous", "_rendezvous_handlers")
_new_group = _find("torch.distributed.distributed_c10d", "_new_process_group_helper")
_groups = _find("torch.distributed.distributed_c10d", "_world")

# This check stays below every name that is looked for.
if _missing:
    raise UnsupportedTorch(
        f"torch {torch.__version__} lacks {_missing[0]}, which the simulated npu needs. "
        f"{_tested()}: pip install torch=={TESTED_VERSIONS[0]}"
    )


class ProcessGroupBase(_ProcessGroup):
    """A process group that is its own backend. It gives torch's private methods public names."""

    device_types: list[str]

    def _get_backend(self, device: Any) -> Any:
        return self.backend_for(device)

    @property
    def _device_types(self) -> list[Any]:
        return [torch.device(each) for each in self.device_types]

    def _start_coalescing(self, device: Any) -> None:
        self.start_batch()

    def _end_coalescing(self, device: Any) -> Any:
        return self.end_batch()

    def _allgather_base(self, *arguments: Any) -> Any:
        return self.all_gather_single(*arguments)

    def _reduce_scatter_base(self, *arguments: Any) -> Any:
        return self.reduce_scatter_single(*arguments)

    def _get_sequence_number_for_group(self) -> int:
        return 0


def replace_rendezvous(handler: Callable[..., Any], schemes: Iterable[str]) -> None:
    _rendezvous_handlers.update(dict.fromkeys(schemes, handler))


def route_groups_to(backend: str, is_served: Callable[[str], bool]) -> None:
    """Have `backend` make the groups that ask for another, under the name that they ask for."""

    def make_group(size: int, rank: int, ranks: Any, asked: str, *rest: Any, **named: Any) -> Any:
        if not is_served(asked):
            return _new_group(size, rank, ranks, asked, *rest, **named)
        group, store = _new_group(size, rank, ranks, backend, *rest, **named)
        if isinstance(group, ProcessGroupBase):
            group.serve_as(asked)
            _groups.pg_map[group] = asked, store
            _groups.pg_backend_config[group] = group.backend_config
        return group, store

    torch.distributed.distributed_c10d._new_process_group_helper = make_group


def import_compiler() -> None:
    """Optimizers and DistributedDataParallel import it when they are first used."""
    importlib.import_module("torch._dynamo")
