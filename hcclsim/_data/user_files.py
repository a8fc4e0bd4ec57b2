"""Reads the small text files that users save, however their editor encoded them."""

import codecs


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
