"""Where a job's ipc sockets may live."""

import os
import tempfile

_MAX_SOCKET_PATH = 107


def socket_parent(longest: str) -> str:
    """The temporary folder, unless `longest` within it is too long a path for a socket."""
    parent = tempfile.gettempdir()
    return parent if len(os.fsencode(f"{parent}/{longest}")) <= _MAX_SOCKET_PATH else "/tmp"
