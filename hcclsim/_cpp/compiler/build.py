"""Builds a kernel or a project's host code, unless the cache already has it."""

import contextlib
import functools
import glob
import json
import os
from collections.abc import Iterable
from pathlib import Path

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.compiler.build_request import COMPILE_ERRORS, BuildRequest, HostRequest
from hcclsim._cpp.compiler.compile_errors import explain
from hcclsim._cpp.compiler.toolchain import CompileError
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.errors import SimulationError
from hcclsim._diagnostics.source import PACKAGE_FOLDER


def build(request: BuildRequest | HostRequest) -> Path:
    """Return the request's cache entry, compiling it if necessary.

    A manifest lists the files that the entry was made from, so a cache hit runs no compiler.
    """
    tools = request.compiler.identity, _own_sources()
    try:
        with cache.locked(cache.digest(request, tools)) as manifest:
            if not (entry := _recall(manifest)):
                entry, files = _compile(request, tools)
                # A new header in one of these folders could hide one that was used.
                watched = [*files, *{*map(os.path.dirname, files), *request.include_dirs}]
                manifest.write_text(json.dumps([entry.name, watched, _state(watched)]))
    except CompileError as error:
        raise SimulationError([explain(str(error), error.path or request.path)]) from None
    except OSError as error:
        raise UsageError(f"cannot compile {request.path!r}: {error}") from None
    if (entry / COMPILE_ERRORS).exists():
        raise SimulationError([explain((entry / COMPILE_ERRORS).read_text(), request.path)])
    return entry


def _compile(request: BuildRequest | HostRequest, tools: object) -> tuple[Path, list[str]]:
    if isinstance(request, HostRequest):
        from hcclsim._cpp.compiler.host_compilation import compile_host

        return compile_host(request, tools)
    from hcclsim._cpp.compiler.compilation import compile_kernel

    return compile_kernel(request, tools)


@functools.cache
def _own_sources() -> str:
    """The headers are generated from tables all over the package, so any change to it counts."""
    files = sorted(glob.glob("**/*.py", root_dir=PACKAGE_FOLDER, recursive=True))
    stats = [os.stat(PACKAGE_FOLDER + file) for file in files]
    return cache.digest(files, [(each.st_size, each.st_mtime_ns) for each in stats])


def _recall(manifest: Path) -> Path | None:
    with contextlib.suppress(OSError, ValueError):
        name, watched, state = json.loads(manifest.read_text())
        entry = manifest.with_name(name)
        if state == _state(watched) and cache.is_whole(entry):
            os.utime(entry)
            return entry
    return None


def _state(paths: Iterable[str]) -> str:
    return cache.digest(
        *(sorted(os.listdir(at)) if os.path.isdir(at) else Path(at).read_bytes() for at in paths)
    )
