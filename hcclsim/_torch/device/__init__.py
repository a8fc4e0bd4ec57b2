"""The `npu` device: torch's PrivateUse1 backend, over host memory and the CPU's kernels."""

import functools

from hcclsim._torch import internals  # isort: skip  # It comes first, to refuse an unfit torch.

import torch

from hcclsim._torch.device import (
    autocast,
    autograd,
    forking,
    guard,
    indices,
    kernels,
    npu,
    pinning,
    storages,
    wrappers,
)

_libraries: list[torch.library.Library] = []  # A library's kernels go when it does.


@functools.cache
def install() -> None:
    """Register the device and `torch.npu`. The process may fork its ranks afterwards."""
    internals.announce_untested_version()
    forking.prepare()
    autograd.start_without_device_threads()
    internals.set_up_python_backend(indices.NPU, npu.build_module())
    guard.keep_python_out_of_unwinding()
    aten, every_operator = (torch.library.Library(each, "IMPL") for each in ("aten", "_"))
    _libraries.extend((aten, every_operator))
    kernels.register(aten, every_operator)
    autocast.register(aten, every_operator)
    pinning.register(aten, every_operator)
    wrappers.install()
    storages.install()
    npu.serve_generic_names()
    # The fast path of nn.Transformer makes nested tensors, which the npu lacks.
    torch.backends.mha.set_fastpath_enabled(False)
