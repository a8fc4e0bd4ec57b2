"""Attaches gdb to a rank, runs it to its first kernel, and keeps the simulator out of sight."""

from __future__ import annotations

import glob
import os
import re
import signal
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import gdb
import gdb.xmethod

from hcclsim._cpp.gdb.memory import stopped_core
from hcclsim._cpp.gdb.methods import TensorMethods
from hcclsim._cpp.gdb.printers import printer_for
from hcclsim._cpp.gdb.tensors import TYPES
from hcclsim._data.element_lists import ElementType

_INCLUDE = Path(__file__).parents[1] / "include"
_GENERATED = "/hcclsim/generated_table.h"
_OUR_FILES = str(_INCLUDE), _GENERATED, "/usr/include"
_CALLS_THE_KERNEL = "hcclsim::enter<"
_KERNEL_LIBRARIES = "/AIC.so", "/AIV.so"
_LAUNCHERS_SIGNALS = " ".join(f"SIG{each}" for each in range(signal.SIGRTMIN, signal.SIGRTMAX))
_SETTINGS = [
    "set breakpoint pending on",  # Other kernels are compiled and loaded later.
    "set confirm off",
    "set pagination off",
    "set print inferior-events off",  # The rank starts compilers.
    "set print thread-events off",
    "set debuginfod enabled off",
    f"handle SIGPIPE {_LAUNCHERS_SIGNALS} nostop noprint pass",
    f"skip -file {_GENERATED}",
]


class _OnCore(gdb.Function):
    """$on("AIV 2") is true on that core, as in: break add.cpp:23 if $on("AIV 2")"""

    def __init__(self) -> None:
        super().__init__("on")

    def invoke(self, *names: gdb.Value) -> bool:
        is_text = len(names) == 1 and names[0].type.code == gdb.TYPE_CODE_ARRAY
        found = re.fullmatch(r"(AI[CV]) ?(\d+)", names[0].string().upper() if is_text else "")
        if not found:
            raise gdb.GdbError('$on needs the name of a core, as in $on("AIV 2")')
        core = stopped_core()
        return bool(core and core.name == f"{found[1]} {int(found[2])}")


class _KernelFrames:
    """A frame filter. `backtrace` ends at the kernel, and `backtrace -no-filters` goes on."""

    name, priority, enabled = "hcclsim", 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        return takewhile(lambda each: not _calls_the_kernel(each.inferior_frame()), frames)


def _calls_the_kernel(frame: gdb.Frame) -> bool:
    return _CALLS_THE_KERNEL in (frame.name() or "")


def start(settings: dict[str, Any]) -> None:
    TYPES.update({name: ElementType(*each) for name, each in settings["types"].items()})
    print(f"Attaching gdb to rank {settings['rank']}, and running it to its first C++ kernel.")
    gdb.flush()
    _configure(settings["rank"])
    try:
        gdb.execute(f"with suppress-cli-notifications -- attach {settings['pid']}", to_string=True)
    except gdb.error as error:
        Path(settings["refused"]).write_text(str(error).splitlines()[-1])
        os._exit(1)
    _end_with_the_rank(settings)
    if _run_to_first_kernel():
        print(
            'Set breakpoints, as with `break FILE:LINE if $on("AIV 2")`, and `continue`. '
            "`quit` ends the job."
        )
        gdb.execute("frame")
    elif Path(settings["finished"]).exists():
        print(f"Rank {settings['rank']} has ended without running a C++ kernel.")
        gdb.execute("quit")


def _configure(rank: int) -> None:
    for setting in _SETTINGS:
        try:
            gdb.execute(setting, to_string=True)
        except gdb.error:  # Not every build of gdb has debuginfod.
            continue
    for folder in sorted({each.parent for each in _INCLUDE.rglob("*.h")}):
        _skip_files_in(glob.escape(str(folder)))
    for depth in range(8):
        _skip_files_in("/usr/include" + "/*" * depth)
    gdb.pretty_printers.append(printer_for)
    gdb.xmethod.register_xmethod_matcher(None, TensorMethods())
    gdb.frame_filters[_KernelFrames.name] = _KernelFrames()
    _OnCore()

    def prompt(_: str) -> str:
        if not gdb.selected_inferior().pid:  # gdb is about to quit.
            return ""
        core = stopped_core()
        return f"(gdb rank {rank}{', ' + core.name if core else ''}) "

    gdb.prompt_hook = prompt
    gdb.events.stop.connect(_explain_stop)


def _skip_files_in(pattern: str) -> None:
    quoted = re.sub(r"""([\\\s'"])""", r"\\\1", f"{pattern}/*")
    gdb.execute(f"skip -gfile {quoted}", to_string=True)


def _explain_stop(event: object) -> None:
    if not (core := stopped_core()):
        return
    frame: gdb.Frame | None = gdb.newest_frame()
    if frame and _calls_the_kernel(frame):
        print(f"{core.name} has left the kernel; `continue` runs the other cores.")
    elif isinstance(event, gdb.SignalEvent):  # Ctrl-C mostly arrives while a call is simulated.
        while frame and not _is_users(frame):
            frame = frame.older()
        if frame and frame != gdb.newest_frame():
            print(f"{core.name} is in a call from:")
            gdb.execute(f"frame {frame.level()}")


def _is_users(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    is_in_kernel = source and (source.objfile.filename or "").endswith(_KERNEL_LIBRARIES)
    return bool(is_in_kernel) and not source.filename.startswith(_OUR_FILES)


def _end_with_the_rank(settings: dict[str, Any]) -> None:
    def on_rank_exit(_: object) -> None:
        Path(settings["finished"]).touch()
        gdb.post_event(lambda: gdb.execute("quit"))

    def on_quit(_: object) -> None:
        """gdb would let the rank run on, which is what `detach` is for."""
        if gdb.selected_inferior().pid:
            Path(settings["quit"]).touch()
            os.kill(settings["pid"], signal.SIGKILL)
            os._exit(0)
        Path(settings["finished"]).touch()

    gdb.events.exited.connect(on_rank_exit)
    gdb.events.gdb_exiting.connect(on_quit)


def _run_to_first_kernel() -> bool:
    """False if something else has stopped or ended the rank first."""
    stops: list[gdb.Breakpoint] = []

    def on_library(event: Any) -> None:
        if not stops and event.new_objfile.filename.endswith(_KERNEL_LIBRARIES):
            stops.append(_silent_breakpoint("hcclsim_run"))

    gdb.events.new_objfile.connect(on_library)
    gdb.execute("continue")
    gdb.events.new_objfile.disconnect(on_library)
    if not (stops and _was_reached(stops[0])):
        return False
    entry_point: Any = gdb.newest_frame().older()
    body: Any = gdb.block_for_pc(int(entry_point.read_var("kernel")))
    # Without its scope and its arguments, a name stands for every overload and instance.
    stop = _silent_breakpoint(re.findall(r"(\w+)(?:[<(]|$)", body.function.name)[0])
    gdb.execute("continue")
    return _was_reached(stop)


def _silent_breakpoint(function: str) -> gdb.Breakpoint:
    stop = gdb.Breakpoint(function=function, internal=True)
    stop.silent = True
    return stop


def _was_reached(stop: gdb.Breakpoint) -> bool:
    """It is deleted either way."""
    hits = stop.hit_count
    stop.delete()
    return bool(hits)
