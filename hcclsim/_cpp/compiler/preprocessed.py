"""A preprocessed source: where each line came from, and the user's part of it."""

import codecs
import os
import re
from bisect import bisect_right

from hcclsim._diagnostics.source import is_ours

_MARKER = re.compile(rb'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)\n', re.M)
_WIDE_SPACE = re.compile(rb'("(?:[^"\\\n]|\\.)*")|\xc2\xa0|\xe3\x80\x80')  # outside strings
_CODE_LINE = re.compile(rb"^(?!#).+", re.M)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def is_users(file: str) -> bool:
    return not (is_ours(file) or file.startswith("<") or "/hcclsim/generated_" in file)


def blank(text: bytes) -> bytes:
    """Spaces in place of all but the line breaks, so that offsets and lines stay as they are."""
    return text.translate(_BLANKS)


def blank_code(text: bytes) -> bytes:
    """Like `blank`, but keep the line markers."""
    return _CODE_LINE.sub(lambda found: blank(found[0]), text)


def _plain_spaces(text: bytes) -> bytes:
    """Replace non-ASCII spaces. Pasted code has them, and the vendor's compiler accepts them."""
    return text if text.isascii() else _WIDE_SPACE.sub(lambda found: found[1] or b" ", text)


class Preprocessed:
    """`text` is the whole source. `own` is the same with all but the user's code blanked out."""

    def __init__(self, text: bytes) -> None:
        self.text = text = _plain_spaces(text)
        self.files: set[str] = set()  # all but the system headers
        self._starts: list[int] = []
        self._origins: list[tuple[str, int]] = []
        markers = list(_MARKER.finditer(text))
        ends = [*(each.start() for each in markers[1:]), len(text)]
        pieces, system = [blank(text[: markers[0].start()])], set()
        for marker, end in zip(markers, ends, strict=True):
            file, flags = os.fsdecode(codecs.escape_decode(marker[2])[0]), marker[3].split()
            if b"1" in flags and b"3" in flags:
                # Flag 1 enters a file, and 3 marks system code. A system macro that is expanded in
                # the user's file has only flag 3.
                system.add(file)
            if file not in system and os.path.isfile(file):
                self.files.add(file)
            self._starts.append(marker.end())
            self._origins.append((file, int(marker[1])))
            body = text[marker.end() : end]
            is_own = file not in system and is_users(file)
            pieces += [blank(marker[0]), body if is_own else blank(body)]
        self.own = b"".join(pieces)

    def place(self, offset: int) -> tuple[str, int]:
        """The file and the line that the byte at an offset came from."""
        at = bisect_right(self._starts, offset) - 1
        file, line = self._origins[at]
        return file, line + self.text.count(b"\n", self._starts[at], offset)
