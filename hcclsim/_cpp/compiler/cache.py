"""Where compiled kernels are kept. Any number of ranks, jobs and test workers may share it."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from hcclsim._data.usage import UsageError
from hcclsim._job import context

DELETED = "the compiled code has been deleted from the cache since it was loaded; load it again"
# The sections of the cache. An editor reads its headers without our knowing, so they never expire.
FOR_BUILDS, FOR_EDITORS = "kernels", "editor"
_KEPT_SECONDS = 30 * 24 * 3600
_CONTENTS = "contents.txt"


def digest(*parts: object) -> str:
    pieces = (each if isinstance(each, bytes) else ascii(each).encode() for each in parts)
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()[:32]


def folder(section: str = FOR_BUILDS) -> Path:
    """The cache folder. Code is loaded from it, so the user must own it.

    A container may have no home directory.
    """
    chosen = os.environ.get("HCCLSIM_CACHE")
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "hcclsim")
    spare = Path(tempfile.gettempdir(), f"hcclsim-cache-{os.getuid()}")
    for path in [Path(chosen)] if chosen else [home, spare]:
        with contextlib.suppress(OSError):
            path.mkdir(0o700, parents=True, exist_ok=True)
            if path.stat().st_uid == os.getuid() and os.access(path, os.W_OK):
                return path.absolute() / section
    raise UsageError(
        f"cannot keep compiled kernels in {str(path)!r}; set HCCLSIM_CACHE to a folder of your own"
    )


def scratch_folder() -> str:
    """Where unfinished files go. A rank that is killed cannot remove them, but its launcher can."""
    rank = context.existing()
    return (rank and rank.job_folder) or tempfile.gettempdir()


@contextlib.contextmanager
def locked(key: str, section: str = FOR_BUILDS) -> Iterator[Path]:
    """Lock a path in the cache. The lock is released if its process dies."""
    (root := folder(section)).mkdir(exist_ok=True)
    with open(root / f"{key}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield root / key


def entry(key: str, fill: Callable[[Path], None], section: str = FOR_BUILDS) -> Path:
    """Return the folder for `key`, calling `fill` to create it if it is missing or incomplete."""
    with locked(key, section) as path:
        if not is_whole(path):
            shutil.rmtree(path, ignore_errors=True)
            if section == FOR_BUILDS:
                _forget_unused(path.parent)
            with tempfile.TemporaryDirectory(dir=scratch_folder()) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                fill(draft)
                shutil.move(draft, path)
            # A move between file systems is a copy, so only this last step makes the entry whole.
            (path / _CONTENTS).write_text(_listing(path))
        os.utime(path)
        return path


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def is_whole(path: Path) -> bool:
    """Whether no file is missing. Temp-file cleaners delete old files but leave the folders."""
    try:
        return (path / _CONTENTS).read_text() == _listing(path)
    except OSError:
        return False


def _listing(path: Path) -> str:
    files = sorted(each for each in path.rglob("*") if each.is_file() and each.name != _CONTENTS)
    return "".join(f"{each.relative_to(path)} {each.stat().st_size}\n" for each in files)


def _forget_unused(root: Path) -> None:
    for path in root.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                remove = shutil.rmtree if path.is_dir() else os.unlink
                remove(path)
