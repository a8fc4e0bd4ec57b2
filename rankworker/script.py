"""Runs a job file the way `python job.py` does."""

import ast
import builtins
import os
import sys
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType

import numpy.random  # loaded before the fork, so that ranks need not each import it

from hcclsim._data.usage import UsageError
from hcclsim._rankworker.torch_imports import TorchUse


@dataclass(frozen=True)
class Script:
    argv: list[str]
    code: CodeType
    torch_use: TorchUse

    @classmethod
    def load(cls, argv: list[str]) -> "Script":
        """Compile it once, so that a syntax error is reported once and before any rank starts."""
        try:
            with open(argv[0], "rb") as file:
                source = file.read()
        except OSError as error:
            reason = (error.strerror or "").lower()
            raise UsageError(f"cannot read the job file {argv[0]!r}: {reason}") from None
        if b"\0" in source:
            raise UsageError(f"{argv[0]!r} is not Python source text; save it as UTF-8")
        path = os.path.abspath(argv[0])
        tree = ast.parse(source, path)
        code = compile(tree, path, "exec", dont_inherit=True)
        return cls(argv, code, TorchUse.of(tree) if b"torch" in source else TorchUse())

    def __call__(self) -> None:
        """Run it on a rank."""
        numpy.random.seed()  # Otherwise every rank would inherit the same random stream.
        self.torch_use.start_rank()
        self.execute()

    def execute(self) -> None:
        path = self.code.co_filename
        module = ModuleType("__main__")
        loader = SourceFileLoader("__main__", path)
        vars(module).update(
            __file__=path, __builtins__=builtins, __loader__=loader, __cached__=None
        )
        sys.modules["__main__"] = module
        sys.argv = list(self.argv)
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(path))
        exec(self.code, vars(module))
