"""Run and check Ascend fused compute and communication (MC2) kernels without NPUs.

This module is the job side. Kernels use `hcclsim.asc` and `hcclsim.reg`, and host tiling
uses `hcclsim.host`. Every module whose name starts with an underscore is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hcclsim._cpp.kernel import load_kernel
    from hcclsim._cpp.operator.operator import Operator, OperatorCall, load_operator
    from hcclsim._data.version import __version__ as __version__
    from hcclsim._data.workspace import workspace
    from hcclsim._diagnostics.diagnostic import Diagnostic
    from hcclsim._diagnostics.errors import SimulationError
    from hcclsim._job.context import chip
    from hcclsim._job.group import Group, new_group, world
    from hcclsim._job.last_write import Write
    from hcclsim._job.launch import Launch
    from hcclsim._launcher.run import run
    from hcclsim._torch.operators import register_torch_op

__all__ = [
    "Diagnostic",
    "Group",
    "Launch",
    "Operator",
    "OperatorCall",
    "SimulationError",
    "Write",
    "chip",
    "load_kernel",
    "load_operator",
    "new_group",
    "register_torch_op",
    "run",
    "workspace",
    "world",
]

# Each is loaded on first use, so that the pytest plugin costs unrelated test runs nothing.
_MODULES = {
    "__version__": "_data.version",
    "Diagnostic": "_diagnostics.diagnostic",
    "Group": "_job.group",
    "Launch": "_job.launch",
    "Operator": "_cpp.operator.operator",
    "OperatorCall": "_cpp.operator.operator",
    "SimulationError": "_diagnostics.errors",
    "Write": "_job.last_write",
    "chip": "_job.context",
    "coverage_init": "_cpp.coverage.plugin",  # coverage.py calls it, given `plugins = hcclsim`.
    "load_kernel": "_cpp.kernel",
    "load_operator": "_cpp.operator.operator",
    "new_group": "_job.group",
    "register_torch_op": "_torch.operators",
    "run": "_launcher.run",
    "workspace": "_data.workspace",
    "world": "_job.group",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'hcclsim' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hcclsim.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
