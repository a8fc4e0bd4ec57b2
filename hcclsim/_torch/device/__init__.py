"""The `npu` device: torch's PrivateUse1 backend, over host memory and the CPU's kernels."""

import functools
import types

import torch

from hcclsim._torch import in_flight, internals
from hcclsim._torch.device import autograd, indices, kernels, random

_libraries: list[torch.library.Library] = []  # A library's kernels go when it does.


@functools.cache
def install() -> None:
    """Register the device and `torch.npu`. The process may fork its ranks afterwards."""
    internals.announce_untested_version()
    autograd.start_without_device_threads()
    module = types.ModuleType("torch.npu")
    vars(module).update(
        is_available=lambda: True,
        is_initialized=lambda: True,
        device_count=indices.device_count,
        current_device=indices.current_device,
        set_device=indices.set_device,
        manual_seed_all=random.manual_seed_all,
        synchronize=lambda device=None: in_flight.synchronize(),
    )
    setattr(module, internals.IS_IN_BAD_FORK, lambda: False)
    internals.set_up_python_backend(indices.NPU, module)
    aten, every_operator = (torch.library.Library(each, "IMPL") for each in ("aten", "_"))
    _libraries.extend((aten, every_operator))
    kernels.register(aten, every_operator)
