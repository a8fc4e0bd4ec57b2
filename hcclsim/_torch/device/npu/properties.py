"""What `torch.npu` says about the device: the job's chip, and the memory that tensors hold."""

from collections import OrderedDict
from dataclasses import asdict, dataclass
from typing import Any

from hcclsim._job import context
from hcclsim._torch.device import indices
from hcclsim._torch.device.allocations import Counter, bytes_in_use

# Scripts look for these prefixes. Hardware adds the letters of a variant.
_NAMES = {"A2": "Ascend910B", "A3": "Ascend910_93", "950": "Ascend950"}
# Nothing is cached, so these are all the same.
_BYTE_STATISTICS = ("active_bytes", "allocated_bytes", "reserved_bytes")


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def get_device_properties(device: Any = None) -> DeviceProperties:
    indices.index_of(device)
    chip = context.chip()
    return DeviceProperties(
        _NAMES[chip.name], chip.gm_size, chip.aic_count, chip.aiv_count, chip._timing.copy.l2_size
    )


def get_device_name(device: Any = None) -> str:
    return get_device_properties(device).name


def get_device_capability(device: Any = None) -> None:
    """An NPU has no compute capability, and torch_npu returns None too."""


def _counter(device: Any) -> Counter:
    return bytes_in_use(indices.index_of(device))


def memory_allocated(device: Any = None) -> int:
    return _counter(device).current


def max_memory_allocated(device: Any = None) -> int:
    return _counter(device).peak


def mem_get_info(device: Any = None) -> tuple[int, int]:
    """The free bytes, and all bytes."""
    total = get_device_properties(device).total_memory
    return max(total - memory_allocated(device), 0), total


def reset_peak_memory_stats(device: Any = None) -> None:
    counter = _counter(device)
    counter.peak = counter.current


def reset_accumulated_memory_stats(device: Any = None) -> None:
    counter = _counter(device)
    counter.allocated = counter.freed = 0


def memory_stats_as_nested_dict(device: Any = None) -> dict[str, Any]:
    sizes = {name: {"all": asdict(_counter(device))} for name in _BYTE_STATISTICS}
    return {**sizes, "num_alloc_retries": 0, "num_ooms": 0}


def memory_stats(device: Any = None) -> OrderedDict[str, int]:
    return OrderedDict(sorted(_flattened(memory_stats_as_nested_dict(device)).items()))


def memory_summary(device: Any = None, abbreviated: bool = False) -> str:
    counter = _counter(device)
    return (
        f"npu:{indices.index_of(device)}: {counter.current} bytes in use, {counter.peak} at the "
        f"peak, {counter.allocated} allocated and {counter.freed} freed in all"
    )


def _flattened(nested: dict[str, Any], prefix: str = "") -> dict[str, int]:
    flat: dict[str, int] = {}
    for name, value in nested.items():
        is_nested = isinstance(value, dict)
        flat |= _flattened(value, f"{prefix}{name}.") if is_nested else {prefix + name: value}
    return flat
