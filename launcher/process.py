"""A rank's process as the launcher sees it: its pipes, its output and its exit."""

import contextlib
import io
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

from hcclsim._comm.transport import SILENCE_SECONDS
from hcclsim._diagnostics.diagnostic import Diagnostic
from hcclsim._launcher.forking import fork, kill_group, reap
from hcclsim._rankworker.failures import QUIT, rank_failure

_READ_BYTES = 1 << 16
_LONGEST_LINE = 1 << 20
# So many reads empty any pipe. A limit is needed, since a rank's child may write for ever.
LAST_READS = 32

_Sink = Callable[[bytes], object]
Output = Callable[[str, bytes], None]  # It is given "stdout" or "stderr", and what to show there.


def write_to(stream: str, data: bytes) -> None:
    target = getattr(sys, stream)
    if hasattr(target, "buffer"):
        target.buffer.write(data)
    else:
        target.write(data.decode(errors="replace"))
    target.flush()


class _Lines:
    """Forwards a rank's stream by whole lines, so that ranks never cut into each other's."""

    def __init__(self, rank: int, stream: str, output: Output) -> None:
        self._prefix = f"[rank {rank}] ".encode()
        self._stream, self._output = stream, output
        self.partial = b""

    def __call__(self, data: bytes) -> None:
        """Empty `data` marks the end."""
        *lines, self.partial = (self.partial + data).split(b"\n")
        if self.partial and (not data or len(self.partial) > _LONGEST_LINE):
            lines.append(self.partial)
            self.partial = b""
        if lines:
            self._output(self._stream, b"".join(self._prefix + line + b"\n" for line in lines))


class RankProcess:
    def __init__(
        self,
        rank: int,
        body: Callable[[BinaryIO], None],
        siblings: Iterable["RankProcess"],
        output: Output,
        debugged: int | None,
    ) -> None:
        self.rank = rank
        self._is_debugged = rank == debugged
        self._stopped_since = 0.0
        self._last_status: Any = None
        self._private = io.BytesIO()
        self._streams = _Lines(rank, "stdout", output), _Lines(rank, "stderr", output)
        sinks: list[_Sink] = [*self._streams, self._private.write]
        pipes = [os.pipe() for _ in sinks]
        self.pipes: dict[int, _Sink] = {
            read_end: sink for (read_end, _), sink in zip(pipes, sinks, strict=True)
        }
        stdout, stderr, private = (write_end for _, write_end in pipes)

        def child() -> None:
            for process in (*siblings, self):
                process.close()
            _redirect(stdout, stderr, keep_stdin=rank == 0 and debugged is None)
            with open(private, "wb") as pipe:
                body(pipe)

        try:
            self.pid = fork(child)
        except OSError:
            self.close()
            raise
        finally:
            for write_end in (stdout, stderr, private):
                os.close(write_end)
        for read_end in self.pipes:
            os.set_blocking(read_end, False)

    @property
    def is_prompting(self) -> bool:
        """It has left a line unfinished, as a debugger does while its user types."""
        return any(stream.partial for stream in self._streams)

    @property
    def was_interrupted(self) -> bool:
        """By Ctrl-C, or by `quit` in its debugger."""
        status, endings = self._last_status, {os.CLD_KILLED: signal.SIGINT, os.CLD_EXITED: QUIT}
        return bool(status) and endings.get(status.si_code) == status.si_status

    def pump(self, descriptor: int) -> bool:
        """Pass on what one pipe holds. False once the pipe has ended."""
        with contextlib.suppress(BlockingIOError):
            data = os.read(descriptor, _READ_BYTES)
            self.pipes[descriptor](data)
            return bool(data)
        return True

    def flush(self) -> None:
        for descriptor, sink in self.pipes.items():
            with contextlib.suppress(BlockingIOError):
                for _ in range(LAST_READS):
                    if not (data := os.read(descriptor, _READ_BYTES)):
                        break
                    sink(data)
            sink(b"")

    def replies(self) -> dict[str, bytes]:
        """The complete records on the private pipe, by kind. Each is still pickled."""
        records, stream = {}, io.BytesIO(self._private.getvalue())
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, payload = pickle.load(stream)
                records[kind] = payload
        return records

    def _status(self) -> Any:
        """None while it runs. It is left unreaped, so its id cannot be reused before `kill`."""
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WSTOPPED | os.WNOHANG | os.WNOWAIT)

    def has_ended(self) -> bool:
        """A process that stays stopped counts as ended, since its peers would wait for ever."""
        status, now = self._status(), time.monotonic()
        if status and status.si_code == os.CLD_STOPPED:
            self._stopped_since = self._stopped_since or now
            self._last_status = status
            return now - self._stopped_since >= SILENCE_SECONDS and not self._is_debugged
        self._stopped_since, self._last_status = 0.0, status
        return bool(status)

    def failure(self) -> Diagnostic | None:
        """Why the process ended, if that was not an exit with status 0."""
        status = self._last_status
        if status.si_code == os.CLD_EXITED:
            what = f"exited with status {status.si_status}"
            return rank_failure(self.rank, what) if status.si_status else None
        number = status.si_status
        name = signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
        if status.si_code == os.CLD_STOPPED:
            return rank_failure(self.rank, f"is frozen: {name} stopped it {SILENCE_SECONDS} s ago")
        hint = (
            "if nobody killed it, the host may be out of memory" if number == signal.SIGKILL else ""
        )
        return rank_failure(self.rank, f"was killed by {name}", hint=hint)

    def kill(self) -> None:
        """End the rank and whatever it has started."""
        kill_group(self.pid)

    def reap(self) -> None:
        reap(self.pid)

    def close(self) -> None:
        for descriptor in self.pipes:
            os.close(descriptor)


def _redirect(stdout: int, stderr: int, keep_stdin: bool) -> None:
    """Streams are unbuffered, so that what was printed before a kill is kept."""
    if not keep_stdin:
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
    for name, pipe, descriptor in (("stdout", stdout, 1), ("stderr", stderr, 2)):
        os.dup2(pipe, descriptor)
        os.close(pipe)
        encoding = getattr(sys.__stdout__, "encoding", None)
        raw = io.FileIO(descriptor, "w", closefd=False)
        stream = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)
        setattr(sys, name, stream)
