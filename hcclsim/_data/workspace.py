"""A kernel argument that is scratch."""

from dataclasses import dataclass

from hcclsim._data.usage import integer

SYSTEM_WORKSPACE_BYTES = 16 << 20  # The framework reserves it for library calls.


@dataclass(frozen=True)
class Workspace:
    nbytes: int


def workspace(nbytes: int) -> Workspace:
    """A kernel argument of `nbytes` in GM, which each launch gets afresh.

    It starts unwritten, so using a byte before writing it is reported. Unused padding may be left
    in it.
    """
    return Workspace(integer(nbytes, "a workspace's size", 0))
