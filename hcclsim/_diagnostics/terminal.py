"""Colours and escapes text for a terminal."""

import os
import re
from typing import TextIO

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "place": "34", "label": "1"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def printable(text: str) -> str:
    """Show control characters in users' text instead of letting a terminal obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def styled(text: str, style: str, colour: bool) -> str:
    text = printable(text)
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text
