"""Drives a command through a pseudo-terminal, as a user at a keyboard does."""

import contextlib
import os
import re
import select
import subprocess
import termios
import time
import uuid
from pathlib import Path

from support import GENEROUS_SECONDS, HCCLSIM

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")


class Screen:
    def __init__(self, words, folder):
        self.outer, self.inner = os.openpty()
        termios.tcsetwinsize(self.inner, (50, 400))
        self.usual_modes = termios.tcgetattr(self.inner)
        self._mark = uuid.uuid4().hex
        self._raw, self._seen = b"", 0
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *map(str, words)],
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "SCREEN_MARK": self._mark, "HOME": str(folder)},
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.inner),
        )

    @property
    def text(self):
        return _ESCAPES.sub("", self._raw.decode(errors="replace"))

    def _read(self, seconds):
        if is_ready := select.select([self.outer], [], [], seconds)[0]:
            self._raw += os.read(self.outer, 1 << 16)
        return is_ready

    def expect(self, wanted):
        """What has appeared since the last call, up to and with `wanted`."""
        deadline = time.monotonic() + GENEROUS_SECONDS
        while (at := self.text.find(wanted, self._seen)) < 0:
            is_live = self._read(0.1) or self.process.poll() is None
            assert is_live, f"it ended without {wanted!r}:\n{self.text}"
            assert time.monotonic() < deadline, f"{wanted!r} never came:\n{self.text}"
        start, self._seen = self._seen, at + len(wanted)
        return self.text[start : self._seen]

    def type(self, keys):
        os.write(self.outer, keys.encode())

    def ask(self, command, prompt):
        """The answer to a command, between its echo and the next prompt."""
        self.type(f"{command}\r")
        self.expect("\n")
        return self.expect(prompt).removesuffix(prompt).strip()

    def processes(self):
        """Those that it has started, which all inherit the mark."""
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if self._mark.encode() in path.read_bytes():
                    found.append(int(path.parent.name))
        return found

    def finish(self):
        """Its exit status, once no process of its own is left."""
        deadline = time.monotonic() + GENEROUS_SECONDS
        while self._read(0.05) or self.process.poll() is None or self.processes():
            assert time.monotonic() < deadline, f"{self.processes()} are left:\n{self.text}"
        if self.process.returncode >= 0:
            assert termios.tcgetattr(self.inner) == self.usual_modes
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(GENEROUS_SECONDS)
        os.close(self.outer)
        os.close(self.inner)


def launch(folder, *words):
    return Screen([*HCCLSIM, "launch", *words], folder)
