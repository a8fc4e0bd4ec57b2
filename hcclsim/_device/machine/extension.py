"""State that a family of instructions keeps for each core, each run of a kernel, or the device."""

import weakref
from typing import Any, Generic, Protocol, TypeVar

Owner = TypeVar("Owner")
E = TypeVar("E", bound="Extension[Any]")


class Extension(Generic[Owner]):
    """`owner.extension(Kind)` makes one on first use, so the machine need not import its class."""

    def __init__(self, owner: Owner) -> None:
        self.owner = owner

    def finish(self) -> None:
        """The kernel has ended: check what it left behind."""


class _Extensions(dict[type, Any]):
    def __init__(self, owner: object) -> None:
        self._owner = weakref.ref(owner)

    def __missing__(self, kind: type) -> Any:
        extension = self[kind] = kind(self._owner())
        return extension


class _LookUp(Protocol):
    def __call__(self, kind: type[E], /) -> E: ...


class Extensible:
    def __init__(self) -> None:
        self.extensions = _Extensions(self)
        # Most instructions call it, and as a dict's own method it runs no Python code.
        self.extension: _LookUp = self.extensions.__getitem__
