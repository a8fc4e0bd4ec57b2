"""A pseudo-terminal for the rank that is debugged, joined to the user's own as ssh does it.

The launcher thus stays in the foreground, and always gets the chance to restore the terminal.
"""

import contextlib
import os
import termios
import tty

_READ_BYTES = 1 << 16


class Terminal:
    """The user's terminal is standard input. `inner` is the end that the debugger gets."""

    def __init__(self) -> None:
        self._usual_modes = termios.tcgetattr(0)
        self.outer, self.inner = os.openpty()
        os.set_blocking(self.outer, False)
        termios.tcsetattr(self.inner, termios.TCSANOW, self._usual_modes)
        self._unsent = b""
        self.follow_size()

    def key(self, function: int) -> bytes:
        """The key for one of termios's functions, such as VINTR."""
        key: bytes = self._usual_modes[tty.CC][function]
        return key

    def pass_every_key(self) -> None:
        """Output keeps its usual newlines, since other ranks and programs write there too."""
        modes = termios.tcgetattr(0)
        modes[tty.IFLAG] &= ~(termios.ICRNL | termios.INLCR | termios.IGNCR | termios.IXON)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
        termios.tcsetattr(0, termios.TCSADRAIN, modes)

    def restore(self) -> None:
        with contextlib.suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(0, termios.TCSADRAIN, self._usual_modes)

    def follow_size(self) -> bool:
        """Give the inner terminal the size of the user's. True if that has changed."""
        with contextlib.suppress(termios.error):
            if (size := termios.tcgetwinsize(0)) != termios.tcgetwinsize(self.outer):
                termios.tcsetwinsize(self.outer, size)
                return True
        return False

    def drop_typed(self) -> None:
        self._unsent = b""
        termios.tcflush(self.inner, termios.TCIFLUSH)

    def type(self, keys: bytes = b"") -> None:
        """What does not fit now is sent by a later call."""
        self._unsent += keys
        if self._unsent:
            with contextlib.suppress(OSError):
                self._unsent = self._unsent[os.write(self.outer, self._unsent) :]


def read_some(descriptor: int) -> bytes | None:
    """Empty at the end, which a terminal reports as an error. None if there is nothing yet."""
    try:
        return os.read(descriptor, _READ_BYTES)
    except BlockingIOError:
        return None
    except OSError:
        return b""
