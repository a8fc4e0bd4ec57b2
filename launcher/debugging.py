"""`--debug RANK`: one rank gets the user's keyboard and screen, and the others keep out of it."""

import contextlib
import os
import re
import signal
import sys
import termios
import time
from collections.abc import Callable, Iterable
from functools import partial

from hcclsim._comm.transport import Transport
from hcclsim._data.usage import UsageError
from hcclsim._launcher.coordinator import Coordinator, Fields
from hcclsim._launcher.gdb import Gdb, require_gdb
from hcclsim._launcher.janitor import Janitor
from hcclsim._launcher.process import LAST_READS, RankProcess, write_to
from hcclsim._launcher.terminal import Terminal, read_some
from hcclsim._options import Options
from hcclsim._rankworker.breakpoints import DebuggerState

# A debugger answers a command and prompts again sooner than this, unless the rank runs on.
_ANSWER_SECONDS = 0.3
_MAX_HELD_BYTES = 16 << 20
# A line editor sends these after the newline that ends a command.
_INVISIBLE = re.compile(rb"\x1b\[[\d;?]*[a-zA-Z]|\x1b[=>]|\r")


class PatientCoordinator(Coordinator):
    """Another rank's failure does not end the job while the user may still be at a prompt."""

    def __init__(
        self, size: int, send: Callable[[int, Fields], None], wants: Iterable[str], debugged: int
    ) -> None:
        super().__init__(size, send, wants)
        self._debugged = debugged
        self._cannot_go_on = False

    def _end_within(self, seconds: float) -> None:
        super()._end_within(seconds)
        self._cannot_go_on |= not seconds

    @property
    def is_over(self) -> bool:
        return super().is_over and (self._cannot_go_on or self._debugged in self.ended)


def require_debuggable(options: Options, size: int) -> None:
    assert options.debug is not None
    if options.debug >= size:
        raise UsageError(f"--debug must be a rank from 0 to {size - 1}, not {options.debug}")
    if type(sys.stdout).__module__.startswith("ipykernel"):
        raise UsageError("a notebook has no terminal to give a rank; debug the job as a script")
    if not _has_input():
        raise UsageError(
            "--debug needs standard input; run it in a terminal, or pipe the commands into it"
        )
    if options.gdb:
        require_gdb()


def _has_input() -> bool:
    try:
        return not os.path.samestat(os.fstat(0), os.stat(os.devnull))
    except OSError:
        return False


class DebugSession:
    """Make it before the ranks are forked. The debugged rank and its gdb share its streams."""

    def __init__(self, rank: int) -> None:
        self.rank = rank
        self.state = DebuggerState()
        self._gdb: Gdb | None = None
        self._terminal = terminal = Terminal() if os.isatty(0) else None
        self._readers: dict[int, Callable[[bytes], None]] = {}
        self._streams = [terminal.inner if terminal else os.dup(0)]  # They become 0, 1 and 2.
        if terminal:
            self._readers[terminal.outer] = self._show_on_terminal
        for descriptor, name in enumerate(("stdout", "stderr"), 1):
            if terminal and os.isatty(descriptor):
                self._streams.append(os.dup(terminal.inner))
            else:
                read_end, write_end = os.pipe()
                os.set_blocking(read_end, False)
                self._streams.append(write_end)
                self._readers[read_end] = partial(self._show, name)
        self._held: list[tuple[str, bytes]] = []
        self._held_bytes = 0
        self._unfinished: str | None = None  # The stream whose last line is a prompt.

    def enter_child(self, is_debugged: bool) -> None:
        """Call it in each process that is forked."""
        if is_debugged:
            for descriptor, stream in enumerate(self._streams):
                os.dup2(stream, descriptor)
        for each in (*self._streams, *self._readers):
            os.close(each)

    def start(self, process: RankProcess, janitor: Janitor, with_gdb: bool) -> None:
        self._process = process

        def prepare_gdb() -> None:
            janitor.enrol()
            self.enter_child(is_debugged=True)

        if with_gdb:
            self._gdb = Gdb(process.pid, self.rank, janitor.folder, prepare_gdb)
        if self._terminal:
            self._terminal.pass_every_key()

    def watch_with(self, transport: Transport) -> None:
        for descriptor in (*self._readers, *([0] if self._terminal else [])):
            transport.watch(descriptor)

    def owns(self, descriptor: int) -> bool:
        return descriptor in self._readers or (descriptor == 0 and self._terminal is not None)

    def read(self, descriptor: int) -> None:
        """The launcher keeps the other ends open, so only the user's terminal can end."""
        data = read_some(descriptor)
        if descriptor == 0 and data is not None:
            self._pass_keys(data)
        elif data:
            self._readers[descriptor](data)

    def _pass_keys(self, keys: bytes) -> None:
        assert self._terminal
        if not keys or self._terminal.key(termios.VQUIT) in keys:
            raise KeyboardInterrupt
        # gdb gets its signals from the terminal. The rank does not, because they would also reach
        # its compiler and its operators' host code.
        if not self._gdb and (interrupt := self._terminal.key(termios.VINTR)) in keys:
            keys = keys.rpartition(interrupt)[2]
            self._terminal.drop_typed()
            os.kill(self._process.pid, signal.SIGINT)
        self._terminal.type(keys)

    def _show_on_terminal(self, data: bytes) -> None:
        if os.isatty(1) or os.isatty(2):
            self._show("stdout" if os.isatty(1) else "stderr", data)
        else:  # With all output redirected, as to tee, this is the echo of what is typed.
            with contextlib.suppress(OSError):
                os.write(0, data)

    def _show(self, stream: str, data: bytes) -> None:
        write_to(stream, data)
        if self._unfinished:
            self.state.note_prompt()
        if text := _INVISIBLE.sub(b"", data):
            self._unfinished = None if text.endswith(b"\n") else stream

    def hold(self, stream: str, lines: bytes) -> None:
        """Take whole lines of another rank, to be shown when they cannot cut into a prompt."""
        self._held.append((stream, lines))
        self._held_bytes += len(lines)

    def _release(self) -> None:
        if self._unfinished:
            self._show(self._unfinished, b"\n")
        held, self._held, self._held_bytes = self._held, [], 0
        for stream, lines in held:
            write_to(stream, lines)

    def review(self) -> None:
        """Call it after each batch of reads. Raises KeyboardInterrupt if the user has quit."""
        if self._terminal:
            self._terminal.type()
            if self._terminal.follow_size() and not self._gdb:
                os.kill(self._process.pid, signal.SIGWINCH)
        if self._unfinished:
            self.state.note_prompt()
        is_running = time.monotonic() - self.state.last_prompt > _ANSWER_SECONDS
        if self._held and (is_running or self._held_bytes > _MAX_HELD_BYTES):
            self._release()

        if self._process.was_interrupted or (self._gdb and self._gdb.has_quit()):
            raise KeyboardInterrupt

    def end_gdb(self) -> None:
        """A rank cannot be reaped while gdb is attached to it."""
        if self._gdb:
            self._gdb.end()

    def close(self) -> None:
        try:
            for descriptor, show in self._readers.items():
                for _ in range(LAST_READS):
                    if not (data := read_some(descriptor)):
                        break
                    show(data)
            if self._terminal and self._unfinished and os.isatty(1):
                write_to("stdout", b"\x1b[?2004l")  # A killed line editor leaves pastes bracketed.
            self._release()
        finally:
            if self._terminal:
                self._terminal.restore()
            for each in (*self._streams, *self._readers):
                with contextlib.suppress(OSError):
                    os.close(each)
