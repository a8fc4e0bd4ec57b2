"""Reads a user's sources and what they include, without a preprocessor."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hcclsim._diagnostics.source import is_cpp

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.M)
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_MAX_BYTES = 16 << 20


class Sources(NamedTuple):
    code: str  # of all the files, without comments
    missing: list[str]  # the included names that none of the folders has


def files_in(folder: Path) -> list[Path]:
    """Hidden folders and those of a build hold no sources of the user's."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [each for each in folders if not each.startswith((".", "build"))]
        found += (Path(parent, name) for name in names if is_cpp(name) and name[0] != ".")
    return sorted(each for each in found if each.is_file())


def read(files: Iterable[Path], include_dirs: Sequence[str], ours: Iterable[str]) -> Sources:
    """Includes of the headers that are `ours` are not followed, as they are not in a build."""
    pending, own_names = list(files), set(ours)
    texts: dict[str, str] = {}
    missing: set[str] = set()
    for path in pending:
        if (real := os.path.realpath(path)) in texts:
            continue
        texts[real] = code = _code(path)
        for name in (each for each in _INCLUDE.findall(code) if each not in own_names):
            places = (os.path.join(folder, name) for folder in (str(path.parent), *include_dirs))
            if found := next(filter(os.path.isfile, places), None):
                pending.append(Path(found))
            else:
                missing.add(name)
    return Sources("\n".join(texts.values()), sorted(missing))


def _code(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return _COMMENT.sub(r"\1", file.read(_MAX_BYTES))
    except OSError:
        return ""  # The editor says so, at the line that includes it.
