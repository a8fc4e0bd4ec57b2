"""The host's C++ compiler, and what its complaints mean."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from hcclsim._cpp.preprocessed import is_users
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.diagnostic import Diagnostic, Site
from hcclsim._rules.job import COMPILE_ERROR
from hcclsim.asc._lacking import lacking
from hcclsim.reg._lacking import lacking as lacking_in_c

LANGUAGE = ["-std=c++17", "-w", "-Wno-narrowing", "-Wno-non-pod-varargs"]
# Unoptimised code compiles soonest, and keeps a frame and a line for every call.
CODE = """-O0 -g1 -gdwarf-4 -fno-omit-frame-pointer -fno-access-control -fno-threadsafe-statics
    -fwrapv -fvisibility=hidden -fPIC -shared -Wl,-z,defs -Wfatal-errors""".split()  # noqa: SIM905

_MAX_LINES = 14
_LOCATION = re.compile(
    r"^(.+?):(\d+):(?:\d+:)? +(fatal error|error|required|note: in instan)", re.M
)
_FAULT = re.compile(": (fatal )?error: |undefined reference")
_HINTS = {
    "TILING_KEY_VAR": 'choose the key with defines={"TILING_KEY_VAR": ...}',
    "registered_tiling": "name the tiling's struct with REGISTER_TILING_DEFAULT, or include the "
    "header that defines it with BEGIN_TILING_DATA_DEF",
    r"\bDTYPE_\w+": 'the vendor\'s build defines it; give it as in defines={"DTYPE_X": "half"}',
    r"MicroAPI|__VEC_SCOPE__|RegTensor|\bReg'": "hcclsim has the register C API, not the C++ one",
    "member.* 'AscendC|AscendC.* has no member|in namespace 'AscendC": "if the vendor's "
    "headers have that name, hcclsim does not model it",
    "No such file|file not found": "add its folder to include_dirs",
}


class Refusal(Exception):
    """The compiler's output."""


class Compiler(NamedTuple):
    words: tuple[str, ...]

    @classmethod
    def find(cls) -> "Compiler":
        chosen = shlex.split(os.environ.get("CXX", ""))
        for program, *flags in [chosen] if chosen else [["g++"], ["clang++"]]:
            if path := shutil.which(program):
                return cls((path, *flags))
        missing = f"CXX names {chosen[0]!r}, which is" if chosen else "g++ and clang++ are"
        raise UsageError(
            f"a C++ kernel needs a compiler, but {missing} not on the PATH; install one, as with "
            "`apt install g++`, or name one in CXX"
        )

    @property
    def identity(self) -> object:
        status = os.stat(self.words[0])
        return self.words, status.st_size, status.st_mtime_ns

    def run(self, *flag_lists: Sequence[str]) -> list[bytes]:
        """Side by side. Of several failures, the first stands for all."""
        from concurrent.futures import ThreadPoolExecutor

        def attempt(flags: Sequence[str]) -> bytes:
            words, environment = [*self.words, *flags], os.environ | {"LC_ALL": "C"}
            done = subprocess.run(
                words, env=environment, capture_output=True, stdin=subprocess.DEVNULL
            )
            if done.returncode:
                raise Refusal(done.stderr.decode(errors="replace") or f"status {done.returncode}")
            return done.stdout

        with ThreadPoolExecutor() as pool:
            return list(pool.map(attempt, flag_lists))


def explain(output: str, path: str) -> Diagnostic:
    """The first error, at the user's line that led to it."""
    places = [(file, int(line)) for file, line, _ in _LOCATION.findall(output)]
    own = [at for at in places if is_users(at[0])]
    lines = output.splitlines()
    first = next((at for at, line in enumerate(lines) if _FAULT.search(line)), 0)
    shown = [line for line in lines[first:] if "-Wfatal-errors" not in line][:_MAX_LINES]
    headline = shown[0].rpartition("error: ")[2]
    hint = next((hint for words, hint in _HINTS.items() if re.search(words, headline)), "")
    for name in re.findall(r"'(?:AscendC::)?(\w+)'", headline):
        if lacking(name) == name or lacking_in_c(name):
            hint = f"hcclsim does not model the Ascend C name {name}"
    message = "\n".join([f"{os.path.basename(path)} does not compile", *shown])
    sites = tuple(Site(*at) for at in own[:1])
    return Diagnostic(COMPILE_ERROR, "error", message, sites=sites, hint=hint)
