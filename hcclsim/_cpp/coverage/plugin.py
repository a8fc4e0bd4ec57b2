"""The plugin that lets coverage.py report on C++ sources."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coverage import CoveragePlugin, FileReporter
from coverage.exceptions import NoSource

if TYPE_CHECKING:
    from hcclsim._cpp.coverage.statements import Statements

_NO_COVER = re.compile(r"/[/*]\s*pragma:?\s*no\s*cover", re.I)


def coverage_init(registry: Any, options: object) -> None:
    # It traces no Python frames, and as a file tracer it would be turned off from Python 3.14 on.
    registry.add_configurer(Cpp())


class Cpp(CoveragePlugin):
    """Users' data files hold this class's name."""

    def file_reporter(self, filename: str) -> FileReporter:
        return _Reporter(filename)


class _Reporter(FileReporter):
    @cached_property
    def _text(self) -> str:
        try:  # Comments are often in GBK.
            return Path(self.filename).read_text("utf-8-sig", errors="replace")
        except OSError as error:
            raise NoSource(f"No source for code: {self.filename!r}: {error.strerror}") from None

    @cached_property
    def _statements(self) -> "Statements":
        from hcclsim._cpp.coverage.statements import Statements

        return Statements(self._text.encode())

    def source(self) -> str:
        return self._text

    def lines(self) -> set[int]:
        return self._statements.lines - self.excluded_lines()

    def excluded_lines(self) -> set[int]:
        numbered = enumerate(self._text.split("\n"), 1)
        return self._statements.marked({at for at, line in numbered if _NO_COVER.search(line)})

    def translate_lines(self, lines: Iterable[int]) -> set[int]:
        return self._statements.executed(lines)
