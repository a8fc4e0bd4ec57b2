"""One running host program: its socket, its output, and the calls that it makes back to us."""

import contextlib
import ctypes
import os
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack

from hcclsim._cpp.compiler import cache
from hcclsim._cpp.coverage import breakpoints
from hcclsim._cpp.host import functions, template_keys
from hcclsim._cpp.host.template_keys import TemplateInstance
from hcclsim._cpp.host.tilers import Tilers
from hcclsim._data.usage import UsageError
from hcclsim._diagnostics.source import CallSite, at_cpp_site, source_at

_LIBC = ctypes.CDLL(None)
_CHUNK_BYTES = 1 << 16
_KEPT_LOG_BYTES = 16 << 20


class ProgramEnded(Exception):
    """The program has ended in the middle of a request. `record` is its report, if any."""

    def __init__(self, record: bytes) -> None:
        self.record = record


class BadCall(Exception):
    """Host code has made a call that we refuse."""

    def __init__(self, mistake: UsageError, line: tuple[str, int]) -> None:
        self.mistake, self.line = mistake, line


class TilingOverrun(UsageError):
    pass


class Services(Tilers):
    """What `call` and `post` in wire.h can name."""

    call_function = staticmethod(functions.call_function)

    def __init__(self) -> None:
        super().__init__()
        self.instances: dict[int, TemplateInstance] = {}  # by template tiling key

    def encode_template_key(self, declared: Any, selections: Any, given: list[int]) -> int:
        key, instance = template_keys.encode(declared, selections, given)
        self.instances[key] = instance
        return key

    def overrun_tiling(self, call: str, size: int, capacity: int) -> None:
        raise TilingOverrun(f"{call} needs {size} bytes, but the tiling's buffer has {capacity}")


class HostProcess:
    """It ends with this object, or with the process that started it."""

    def __init__(self, program: Path) -> None:
        if not program.exists():
            raise UsageError(cache.DELETED)
        self.services = Services()
        self._socket, other_end = socket.socketpair()
        self._logs = [_unnamed_file(), _unnamed_file()]  # for stdout and stderr
        self._unpacker = msgpack.Unpacker(use_list=False, unicode_errors="replace")
        self._sites: dict[tuple[str, int], CallSite] = {}
        self._coverage = breakpoints.table_for(program)
        try:
            with other_end, breakpoints.passing(self._coverage) as inherited:
                output, errors = self._logs
                self._child = subprocess.Popen(
                    [program], stdin=other_end.fileno(), stdout=output, stderr=errors, **inherited
                )
        except OSError as error:
            raise UsageError(
                f"cannot run the compiled host code in {str(program.parent)!r} ({error.strerror}); "
                "set HCCLSIM_CACHE to a folder that allows programs"
            ) from None
        self._starter = os.getpid()
        self.stop = weakref.finalize(
            self, _stop, self._starter, self._child, self._socket, self._logs
        )

    @property
    def is_usable(self) -> bool:
        """A forked rank must not share its parent's."""
        return self._starter == os.getpid() and self._child.poll() is None

    def ask(self, *request: Any) -> Any:
        try:
            return self._exchange(request)
        finally:
            if self._coverage:
                self._coverage.report()

    def _exchange(self, request: tuple[Any, ...]) -> Any:
        with _on_one_cpu(self._child.pid):
            self._send(request)
            while True:
                kind, *message = self._receive()
                if kind == "answer":
                    return message[0]
                if kind == "crash":
                    raise ProgramEnded(message[0])
                result = self._serve(*message)
                if kind == "call":
                    self._send(result)

    def take_output(self) -> list[str]:
        """What it has printed to standard output and to standard error since the last time."""
        return [_take_text(each) for each in self._logs]

    def _send(self, message: Any) -> None:
        # If the program is dead, the next read says why.
        with contextlib.suppress(ConnectionError):
            self._socket.sendall(msgpack.packb(message), socket.MSG_NOSIGNAL)

    def _receive(self) -> Any:
        while (message := next(self._unpacker, None)) is None:
            try:
                chunk = self._socket.recv(_CHUNK_BYTES)
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise ProgramEnded(b"")
            self._unpacker.feed(chunk)
        return message

    def _serve(self, service: str, line: tuple[str, int], arguments: tuple[Any, ...]) -> Any:
        if line not in self._sites:
            self._sites[line] = source_at([line])
        try:
            return at_cpp_site(self._sites[line], int, getattr(self.services, service), *arguments)
        except UsageError as mistake:
            raise BadCall(mistake, line) from None


@contextlib.contextmanager
def _on_one_cpu(host_pid: int) -> Iterator[None]:
    """Keep this thread and the host program on one CPU.

    Each waits for the other's messages, and waking an idle CPU takes longer than answering one.
    """
    allowed, current = os.sched_getaffinity(0), {_LIBC.sched_getcpu()}
    try:
        with contextlib.suppress(OSError):  # Only speed is lost, as where a sandbox forbids this.
            os.sched_setaffinity(host_pid, current)
            os.sched_setaffinity(0, current)
        yield
    finally:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, allowed)


def _unnamed_file() -> int:
    """Some builds of Python, such as conda's, have no os.memfd_create."""
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def _take_text(log: int) -> str:
    size = os.lseek(log, 0, os.SEEK_CUR)
    if not size:
        return ""
    text = os.pread(log, _KEPT_LOG_BYTES, max(size - _KEPT_LOG_BYTES, 0))
    os.ftruncate(log, os.lseek(log, 0, os.SEEK_SET))
    return text.decode(errors="replace")


def _stop(
    starter: int, child: "subprocess.Popen[bytes]", end: socket.socket, logs: list[int]
) -> None:
    if os.getpid() == starter:
        child.kill()
    child.wait()  # In a fork, this returns at once.
    end.close()
    for log in logs:
        os.close(log)
