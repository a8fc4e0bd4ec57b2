"""Puts `torch.npu` together, and gives `torch.accelerator` the same functions."""

import sys
from types import ModuleType
from typing import Any, NoReturn

import torch

from hcclsim._data.usage import MissingName, suggestion
from hcclsim._torch import internals
from hcclsim._torch.device import indices, random, selection, wrappers
from hcclsim._torch.device.errors import DeviceError
from hcclsim._torch.device.npu import amp, properties, settings, streams, tensor_types


def _pick(module: ModuleType, names: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split()}


def _nothing() -> None:
    """No memory is cached, so there is none to release."""


_DEVICES = {
    **_pick(indices, "current_device device_count init is_initialized set_device"),
    **_pick(properties, "get_device_capability get_device_name get_device_properties"),
    "device": selection.DeviceContext,
    "device_of": selection.device_of,
    "synchronize": streams.synchronize,
    "is_available": lambda: True,
    "is_bf16_supported": lambda including_emulation=False: True,
    "is_support_inf_nan": lambda: True,
}
_STREAMS = {
    **_pick(streams, "Event Stream StreamContext current_stream default_stream set_stream"),
    "stream": streams.StreamContext,
    "is_current_stream_capturing": lambda: False,
}
_RANDOM = _pick(
    random,
    """get_rng_state get_rng_state_all set_rng_state set_rng_state_all
    initial_seed manual_seed manual_seed_all seed seed_all""",
)
_MEMORY = {
    **_pick(
        properties,
        """memory_allocated max_memory_allocated mem_get_info memory_summary memory_stats
        memory_stats_as_nested_dict reset_peak_memory_stats reset_accumulated_memory_stats""",
    ),
    "memory_reserved": properties.memory_allocated,
    "memory_cached": properties.memory_allocated,
    "max_memory_reserved": properties.max_memory_allocated,
    "max_memory_cached": properties.max_memory_allocated,
    "reset_max_memory_allocated": properties.reset_peak_memory_stats,
    "reset_max_memory_cached": properties.reset_peak_memory_stats,
    "empty_cache": _nothing,
    "ipc_collect": _nothing,
}
_AMP = {**_pick(amp, "GradScaler custom_bwd custom_fwd"), "autocast": amp.Autocast}
_SUBMODULES = {
    "amp": _AMP,
    "memory": _MEMORY,
    "random": _RANDOM,
    "streams": _STREAMS,
    "utils": _DEVICES | _STREAMS,
}


class _DefaultGenerators:
    """A sequence that is filled on demand, since the number of devices is not known yet."""

    def __len__(self) -> int:
        return indices.device_count()

    def __getitem__(self, index: int) -> random.NpuGenerator:
        return random.default_generator(index)

    def __iter__(self) -> Any:
        return map(random.default_generator, range(len(self)))


def build_module() -> ModuleType:
    submodules = {name: _module(f"torch.npu.{name}", each) for name, each in _SUBMODULES.items()}
    sys.modules.update({each.__name__: each for each in submodules.values()})
    members = _DEVICES | _STREAMS | _RANDOM | _MEMORY | amp.SETTINGS | settings.NAMES
    members |= tensor_types.TYPES | submodules | {"default_generators": _DefaultGenerators()}
    module = _module("torch.npu", members)
    vars(module).update(internals.MODULE_HOOKS, __path__=[])
    return module


def serve_generic_names() -> None:
    """Scripts that are written for any accelerator reach the npu through these."""
    torch.Generator = wrappers.stand_in_class(torch.Generator, random.new_generator)
    torch.Stream = wrappers.stand_in_class(torch.Stream, streams.new_stream)
    torch.Event = wrappers.stand_in_class(torch.Event, streams.new_event)
    wrappers.wrap(torch.Tensor, ["type"], tensor_types.convert)
    internals.replace_accelerator_functions(
        current_device=indices.current_device,
        set_device=indices.set_device,
        exchange_device=indices.exchange_device,
        restore_device=indices.exchange_device,
        current_stream=streams.current_stream,
        set_stream=streams.set_stream,
        synchronize=streams.synchronize,
        capability=_refuse_capability,
        has_allocator=lambda: True,
        empty_cache=_nothing,
        empty_host_cache=_nothing,
        memory_stats=properties.memory_stats_as_nested_dict,
        reset_accumulated_stats=properties.reset_accumulated_memory_stats,
        reset_peak_stats=properties.reset_peak_memory_stats,
        memory_info=properties.mem_get_info,
        default_generator=random.default_generator,
    )


def _refuse_capability(index: int) -> NoReturn:
    raise DeviceError("hcclsim does not model which dtypes an NPU's own operators support")


def _module(module_name: str, members: dict[str, Any]) -> ModuleType:
    def refuse(name: str) -> NoReturn:
        advice = "" if name.startswith("_") else suggestion(name, members)
        raise MissingName(f"hcclsim's {module_name} has no {name}{advice}")

    module = ModuleType(module_name)
    vars(module).update(members, __all__=sorted(members), __getattr__=refuse)
    return module
