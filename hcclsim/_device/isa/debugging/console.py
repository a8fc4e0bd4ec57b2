"""What cores print. Each line says whose it is, and the launcher adds the rank."""

import re

from hcclsim._data.usage import UsageError, instance
from hcclsim._device.machine.call import current_core
from hcclsim._device.machine.core import Core
from hcclsim._device.machine.extension import Extension
from hcclsim._device.machine.kernel_run import KernelRun

_CONVERSION = re.compile(r"%%|(%[-+ #\d.]*)(?:hh|h|ll|l|z)?([a-zA-Z])")


class Console(Extension[KernelRun]):
    """Text is written at once, so that none is lost if the core then crashes or hangs."""

    def __init__(self, owner: KernelRun) -> None:
        super().__init__(owner)
        self._unfinished: str | None = None  # The core that has left a line without its end.

    def write(self, core: str, text: str) -> None:
        for line in re.findall(r".*\n|.+", text):
            if self._unfinished != core:
                self.finish()
                line = f"{core}: {line}"
            print(line, end="", flush=True)
            self._unfinished = None if line.endswith("\n") else core

    def finish(self) -> None:
        if self._unfinished:
            print(flush=True)
            self._unfinished = None


def write(core: Core, text: str) -> None:
    core.kernel_run.extension(Console).write(core.name, text)


def write_lines(core: Core, lines: list[str]) -> None:
    core.kernel_run.extension(Console).finish()
    write(core, "".join(f"{line}\n" for line in lines))


def printf(desc: str, *params: object) -> None:
    """Print as C's printf does, with the core's name at the start of each line."""
    core = current_core("printf")
    try:
        text = _CONVERSION.sub(_in_python, instance(desc, str, "printf's format")) % params
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"printf cannot format its values with {desc!r}: {error}") from None
    write(core, text)


def _in_python(conversion: re.Match[str]) -> str:
    """Python's % has no length modifiers, and no %p."""
    flags, kind = conversion.groups()
    if not flags:
        return conversion[0]
    return f"{flags}#x" if kind == "p" else flags + kind
