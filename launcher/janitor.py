"""A job's private folder, and a small process that cleans up if the launcher is killed."""

import contextlib
import os
import shutil
import signal
import struct
import tempfile
import time

from hcclsim._launcher.forking import fork, reap
from hcclsim._launcher.sockets import socket_parent

_PID = struct.Struct("i")


class Janitor:
    """Its process reads a pipe that only the launcher holds open, so it wakes when that dies."""

    def __init__(self) -> None:
        parent = socket_parent("hcclsim-12345678/coordinator")
        self.folder = tempfile.mkdtemp(prefix="hcclsim-", dir=parent)
        watched, self._pipe = os.pipe()
        try:
            self._pid = fork(lambda: self._wait_for_death(watched))
        except OSError:
            os.close(self._pipe)
            os.rmdir(self.folder)
            raise
        finally:
            os.close(watched)

    def enrol(self) -> None:
        """Called by each rank, which leads a process group of its own."""
        os.write(self._pipe, _PID.pack(os.getpid()))
        os.close(self._pipe)

    def dismiss(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        os.kill(self._pid, signal.SIGKILL)
        reap(self._pid)
        os.close(self._pipe)

    def _wait_for_death(self, watched: int) -> None:
        os.closerange(0, watched)
        os.closerange(watched + 1, os.sysconf("SC_OPEN_MAX"))
        with open(watched, "rb") as pipe:
            enrolled = pipe.read()
        for (pid,) in _PID.iter_unpack(enrolled):
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        for _ in range(100):  # A dying rank may still be making its socket.
            shutil.rmtree(self.folder, ignore_errors=True)
            if not os.path.exists(self.folder):
                break
            time.sleep(0.01)
