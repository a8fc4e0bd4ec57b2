"""Reads the text files that users save, however encoded, and writes those that they ask for."""

import codecs
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO


class BadFile(Exception):
    """What is wrong with a file. Its reader adds which file it is, and what it is for."""


def read_text(path: str, max_bytes: int) -> str:
    """With any byte order mark removed, and every line ending as a newline."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise BadFile((error.strerror or "").lower()) from None
    if len(data) > max_bytes:
        raise BadFile(f"it is larger than {max_bytes >> 20} MiB")
    text = data.decode(_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # These files all start in ASCII, so a zero byte shows UTF-16 that has no mark.
    return {0: "utf-16-be", 1: "utf-16-le"}.get(data[:2].find(0), "utf-8-sig")


@contextmanager
def replacing(path: str) -> Iterator[TextIO]:
    """Open a file to write. A full disk or Ctrl-C leaves what was there before."""
    folder, exists = os.path.dirname(path) or ".", os.path.lexists(path)
    is_plain = not exists or (os.path.isfile(path) and not os.path.islink(path))
    # A device, a link or a file in a read-only folder can only be written in place.
    is_swapped = is_plain and os.access(folder, os.W_OK)
    draft = os.path.join(folder, f".hcclsim-{os.urandom(8).hex()}") if is_swapped else path
    try:
        with open(draft, "w", encoding="utf-8", errors="backslashreplace") as file:
            yield file
        if is_swapped:
            if exists:
                shutil.copymode(path, draft)
            try:
                os.replace(draft, path)
            except OSError:  # A file that is mounted into a container cannot be replaced.
                shutil.copyfile(draft, path)
    finally:
        if is_swapped:
            with suppress(FileNotFoundError):
                os.remove(draft)
