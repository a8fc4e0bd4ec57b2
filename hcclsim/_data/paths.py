"""Checks the paths of the files that a user asks for, before any work is done."""

import os

from hcclsim._data.usage import UsageError, describe

CPP_SUFFIXES = (".asc", ".c", ".cc", ".cce", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".inl")
_SOURCE_ENDINGS = (*CPP_SUFFIXES, ".py", ".ipynb", ".sh", ".cmake", "/cmakelists.txt", ".toml")


def as_path(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"a file needs a path, not {describe(value)}")
    return os.fsdecode(value)


def output_path(value: object, suffix: str = ".json") -> str:
    """The absolute path of an output, whose usual suffix is given.

    It refuses what would fail to be written only after the job has run. It also refuses to replace
    a source file, which is what `--report job.py` would do if the report's name was forgotten.
    """
    given = as_path(value)
    path = os.path.abspath(given)
    folder = os.path.dirname(path)
    if os.path.isdir(path) or given.endswith(os.sep):
        raise UsageError(f"cannot write {given!r}: it is a folder; name a file")
    if not os.path.isdir(folder):
        raise UsageError(f"cannot write {given!r}: its folder does not exist")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise UsageError(f"cannot write {given!r}: permission denied")
    target = os.path.realpath(path).lower()
    if os.path.isfile(path) and target.endswith(_SOURCE_ENDINGS) and not target.endswith(suffix):
        raise UsageError(
            f"writing the results to {given!r} would overwrite a source file; "
            f"name a file of their own, such as results{suffix}"
        )
    return path


def would_overwrite(output: str, other: str) -> bool:
    """Whether both name one file. A terminal, a pipe or /dev/null can be shared without loss."""
    if os.path.exists(output) and os.path.exists(other):
        return os.path.isfile(output) and os.path.samefile(output, other)
    return os.path.realpath(output) == os.path.realpath(other)
