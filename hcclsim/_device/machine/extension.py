"""State that one feature keeps for each core, each run of a kernel, or the device."""

from typing import Any, Generic, TypeVar

Owner = TypeVar("Owner")
E = TypeVar("E", bound="Extension[Any]")


class Extension(Generic[Owner]):
    """It is made on first use, so the machine need not know of the features above it."""

    def __init__(self, owner: Owner) -> None:
        self.owner = owner

    def finish(self) -> None:
        """The kernel has ended: check what it left behind."""


class Extensible:
    def __init__(self) -> None:
        self.extensions: dict[type, Any] = {}

    def extension(self, kind: type[E]) -> E:
        extension: E | None = self.extensions.get(kind)
        if extension is None:
            extension = self.extensions[kind] = kind(self)
        return extension
