"""What a job's script shows of its use of torch.

torch takes seconds to import, so the launcher imports it once, before it forks the ranks.
"""

import ast
import contextlib
import gc
import importlib
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hcclsim._torch import finder

_NPU_TEXT = re.compile(r"hccl|npu(:\d*)?")
_COMPILER_USERS = {"optim", "DistributedDataParallel", "fully_shard", "parallelize_module"}


class TorchUse(NamedTuple):
    modules: Sequence[str] = ()  # Those that the script imports first, whatever its arguments.
    needs_compiler: bool = False
    # It names the device or the backend. On hardware, `import torch` then loads torch_npu itself.
    names_npu: bool = False

    @classmethod
    def of(cls, script: ast.Module) -> "TorchUse":
        nodes = list(ast.walk(script))
        words = {getattr(node, "attr", None) or getattr(node, "name", None) for node in nodes}
        words |= {part for name in _imported(nodes) for part in name.split(".")}
        texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
        has_text = any(isinstance(each, str) and _NPU_TEXT.fullmatch(each) for each in texts)
        return cls(
            _torch_modules(_before_any_setting(script.body)),
            bool(words & _COMPILER_USERS),
            bool(words & {"npu", "torch_npu"}) or has_text,
        )

    def import_early(self) -> None:
        """A failure is left for the ranks, which report it at the script's line."""
        finder.disable_autoload()
        with contextlib.suppress(Exception), _never_collected():
            for name in self.modules:
                importlib.import_module(name)
            if self.modules and self.names_npu:
                importlib.import_module("hcclsim._torch.stand_in")
            if self.modules and self.needs_compiler:
                importlib.import_module("hcclsim._torch.internals").import_compiler()

    def start_rank(self) -> None:
        if self.modules and (torch := sys.modules.get("torch")):
            torch.seed()  # Otherwise every rank would inherit the same random stream.
            if self.names_npu:
                finder.load()


@contextlib.contextmanager
def _never_collected() -> Iterator[None]:
    """Searching torch's objects for garbage takes a second, during the imports and at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _before_any_setting(statements: list[ast.stmt]) -> list[ast.stmt]:
    """A script may set variables or a path for torch before it imports it."""
    for at, statement in enumerate(statements):
        if not isinstance(statement, ast.Import | ast.ImportFrom) and _is_setting(statement):
            return statements[:at]
    return statements


def _is_setting(statement: ast.stmt) -> bool:
    return bool(re.search(r"environ|putenv|sys\.(path|modules)", ast.unparse(statement)))


def _torch_modules(statements: list[ast.stmt]) -> list[str]:
    names = ["torch" if each == "torch_npu" else each for each in _imported(list(statements))]
    return [name for name in names if name.partition(".")[0] == "torch"]


def _imported(nodes: list[ast.AST]) -> list[str]:
    names: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return names
