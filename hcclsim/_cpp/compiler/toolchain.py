"""Finds and runs the host's C++ compiler, and has the flags that a build gives it."""

import functools
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from hcclsim._cpp.compiler.cache import scratch_folder
from hcclsim._data.usage import UsageError

DIALECT = ["-std=c++17", "-Wno-narrowing", "-Wno-non-pod-varargs"]
LANGUAGE = [*DIALECT, "-w"]
# Unoptimised code compiles fastest, and keeps a frame and a line for every call.
CODE = """-O0 -fno-omit-frame-pointer -fno-access-control -fno-threadsafe-statics
    -fwrapv -fvisibility=hidden -fPIC -shared -Wl,-z,defs""".split()  # noqa: SIM905
# A kernel gives the same bits on x86-64 and AArch64. On the latter, a char is otherwise unsigned,
# and clang fuses a multiplication with an addition.
SAME_ARITHMETIC = ["-fsigned-char", "-ffp-contract=off"]
# The debug information gives the lines, and the layouts of structs.
DEBUG_INFO = ["-g", "-gdwarf-4"]
# The thread sanitizer's calls go to hooks.h, so its runtime stays out.
_HOOKS = [
    "-fsanitize=thread",
    *(
        f"-Wl,--wrap={name}"
        for name in ("memcpy", "memmove", "memset", "memcmp", "strlen", "strcmp")
    ),
]
_FOR_GCC = ["-nodefaultlibs", "-lstdc++", "-lm", "-lc", "-lgcc_s", "-lgcc"]
_FROM_GCC_11 = ["--param=tsan-instrument-func-entry-exit=0"]
# clang would stop after 20 errors, and leave out the load of `*p += 1`.
_FOR_CLANG = """-ferror-limit=0 -fno-sanitize-link-runtime -fno-sanitize-thread-func-entry-exit
    -fno-sanitize-thread-atomics -mllvm -tsan-instrument-read-before-write""".split()  # noqa: SIM905
# AArch64 gives 0 for a division by zero, where x86-64 has a fault that we report. Reports also need
# a frame for each function, with a return address that is not signed.
_FOR_AARCH64 = [
    "-fsanitize=integer-divide-by-zero",
    "-mno-omit-leaf-frame-pointer",
    "-mbranch-protection=none",
]

_OLDEST = {"g++": 9, "clang": 11}


class CompileError(Exception):
    """A failed compile. The message is the compiler's output."""

    path = ""  # the source that failed, if the build has several

    @property
    def is_in_source(self) -> bool:
        """Otherwise the machine is at fault, and the failure must not be cached."""
        return bool(re.search(r":\d+: (fatal )?error|undefined reference", str(self)))


class Compiler(NamedTuple):
    words: tuple[str, ...]
    clang: str | None = None  # It is tried after g++, unless CXX has chosen the compiler.

    @classmethod
    def find(cls) -> "Compiler":
        chosen = shlex.split(os.environ.get("CXX", ""))
        for program, *flags in [chosen] if chosen else [["g++"], ["clang++"]]:
            if path := shutil.which(program):
                has_fallback = program == "g++" and not chosen
                return cls((path, *flags), shutil.which("clang++") if has_fallback else None)
        missing = f"CXX names {chosen[0]!r}, which is" if chosen else "g++ and clang++ are"
        raise UsageError(
            f"a C++ kernel needs a compiler, but {missing} not on the PATH; install one, as with "
            "`apt install g++`, or name one in CXX"
        )

    @property
    def fallback(self) -> "Compiler | None":
        return Compiler((self.clang,)) if self.clang else None

    @property
    def identity(self) -> object:
        status = os.stat(self.words[0])
        return self.words, status.st_size, status.st_mtime_ns

    @property
    def cpu_flags(self) -> list[str]:
        """The flags that kernels and host code need for the CPU that they are compiled for."""
        return _FOR_AARCH64 if _release(self).is_for_aarch64 else []

    @property
    def hook_flags(self) -> list[str]:
        """The flags that give a kernel its hooks. They name libraries, so they go last."""
        family, version, _ = _release(self)
        if family == "clang":
            return _HOOKS + _FOR_CLANG
        return _HOOKS + (_FROM_GCC_11 if version >= 11 else []) + _FOR_GCC

    def require_recent(self) -> None:
        family, version, _ = _release(self)
        if version < _OLDEST[family]:
            raise UsageError(
                f"{self.words[0]!r} is {family} {version}, but hcclsim needs at least "
                f"{family} {_OLDEST[family]}; install a later one, and name it in CXX"
            )

    def run(self, *flag_lists: Sequence[str]) -> list[bytes]:
        """Run the commands in parallel. If several fail, only the first failure is raised."""
        from concurrent.futures import ThreadPoolExecutor

        environment = os.environ | {"LC_ALL": "C", "TMPDIR": scratch_folder()}

        def attempt(flags: Sequence[str]) -> bytes:
            done = subprocess.run(
                [*self.words, *flags],
                env=environment,
                capture_output=True,
                stdin=subprocess.DEVNULL,
            )
            if done.returncode:
                raise CompileError(
                    done.stderr.decode(errors="replace") or f"status {done.returncode}"
                )
            return done.stdout

        with ThreadPoolExecutor() as pool:
            return list(pool.map(attempt, flag_lists))


class _Release(NamedTuple):
    family: str
    major_version: int
    is_for_aarch64: bool


@functools.cache
def _release(compiler: Compiler) -> _Release:
    """What a compiler says of itself in its predefined macros."""
    [macros] = compiler.run(["-E", "-dM", "-x", "c++", "-"])
    versions = dict(re.findall(rb"#define __(GNUC|clang_major)__ (\d+)", macros))
    is_for_aarch64 = b"#define __aarch64__ " in macros
    if b"clang_major" in versions:
        return _Release("clang", int(versions[b"clang_major"]), is_for_aarch64)
    return _Release("g++", int(versions.get(b"GNUC", 0)), is_for_aarch64)
