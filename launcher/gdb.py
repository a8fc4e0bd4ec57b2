"""`--gdb`: starts gdb on a rank. What runs inside gdb is in `_cpp/gdb`."""

import fcntl
import json
import os
import shutil
import subprocess
import termios
from collections.abc import Callable
from pathlib import Path

from hcclsim._cpp.runtime.gdb_view import element_types
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.source import PACKAGE_FOLDER
from hcclsim._launcher.forking import fork, kill_group, reap

_OLDEST = 12
_PROBE = "python import sys; print(gdb.VERSION, sys.version_info >= (3, 8))"
_PROBE_SECONDS = 60


def _environment() -> dict[str, str]:
    """gdb has a Python of its own, which the settings for ours could break."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def require_gdb() -> None:
    if not (program := shutil.which("gdb")):
        raise UsageError("--gdb needs gdb on the PATH; install it, as with `apt install gdb`")
    words = [program, "-nx", "-batch", "-ex", _PROBE]
    try:
        answer = subprocess.run(
            words,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
        ).stdout.split()
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UsageError(f"cannot run {program!r}: {error}") from None
    numbers = (each.partition(b".")[0] for each in answer)
    version = next((int(each) for each in numbers if each.isdigit()), 0)
    if version < _OLDEST or answer[-1] != b"True":
        raise UsageError(
            f"--gdb needs gdb {_OLDEST} or later with Python, which {program!r} is not; install "
            "one, as with `apt install gdb` or from conda-forge"
        )


class Gdb:
    """It is the launcher's child, so it ends as the ranks do, however the launcher ends."""

    def __init__(self, pid: int, rank: int, folder: str, prepare: Callable[[], None]) -> None:
        """`prepare` gives the child its streams. gdb tells how it ended by files in `folder`."""
        self._rank = rank
        self._quit, self._refused = Path(folder, "gdb-quit"), Path(folder, "gdb-refused")
        self._finished = Path(folder, "gdb-finished")
        settings = {
            "pid": pid,
            "rank": rank,
            "quit": str(self._quit),
            "refused": str(self._refused),
            "finished": str(self._finished),
            "types": element_types(),
        }
        (path := Path(folder, "gdb.json")).write_text(json.dumps(settings))

        def become_gdb() -> None:
            prepare()
            if os.isatty(0):
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            words = ["gdb", "-q", "-x", f"{PACKAGE_FOLDER}_cpp/gdb/start.py"]
            os.execvpe("gdb", words, _environment() | {"HCCLSIM_GDB": str(path)})

        self._pid = fork(become_gdb)

    def has_quit(self) -> bool:
        """Whether the user has left gdb, or it has died, before the rank's end."""
        has_ended = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if has_ended and self._refused.exists():
            raise UsageError(
                f"gdb cannot attach to rank {self._rank} ({self._refused.read_text()}); it needs "
                "ptrace, which a container gets from --cap-add=SYS_PTRACE"
            )
        return self._quit.exists() or bool(has_ended and not self._finished.exists())

    def end(self) -> None:
        kill_group(self._pid)
        reap(self._pid)
