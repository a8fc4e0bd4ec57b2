"""Reads the stopped core's memories, as `runtime/gdb_view.py` lays them out. It runs no code."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import gdb

from hcclsim._data.element_lists import Elements

ENTRY_POINT = "hcclsim_run_for_gdb"
_STORE = 1  # As in accesses.h.
_NEAR_BYTES = 1 << 30  # An address this far outside a memory is taken for a wrong one into it.
_parse = lru_cache(maxsize=1)(json.loads)


def read(address: int, length: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, length)) if length > 0 else b""


def address_of(value: gdb.Value) -> int:
    """0 for a value that lies nowhere in memory."""
    return 0 if value.address is None else int(value.address)


def stopped_core() -> CoreView | None:
    try:
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame and frame.name() != ENTRY_POINT:
            frame = frame.older()
        return CoreView(frame) if frame else None
    except (gdb.error, ValueError):  # There is no process, or the entry point has only just begun.
        return None


class CoreView:
    def __init__(self, frame: gdb.Frame) -> None:
        text = frame.read_var("view")
        self._view = _parse(read(int(text[0]), int(text[1])))
        self._frame = frame
        self.name: str = self._view["core"]

    def local_memory(self, position: int) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self._view["local"].get(str(position))
        return found if position else None

    def local_memory_at(self, address: int) -> dict[str, Any] | None:
        """A raw pointer has no position."""
        for memory in self._view["local"].values():
            if memory["data"] and 0 <= address - memory["data"] < memory["size"]:
                return {**memory, "position": ""}
        return None

    def global_memory(self, address: int) -> dict[str, Any] | None:
        def distance(memory: dict[str, Any]) -> int:
            offset: int = address - memory["origin"]
            return max(-offset, offset - int(memory["size"]) + 1, 0)

        nearest: dict[str, Any] | None = min(self._view["global"], key=distance, default=None)
        return nearest if nearest and distance(nearest) < _NEAR_BYTES else None

    def in_local(self, memory: dict[str, Any], offset: int, length: int) -> Elements:
        ready = min(max(memory["ready"] - offset, 0), length)
        data = read(memory["data"] + offset, ready).ljust(length, b"\xff")
        is_unset = self._is_unset(read(memory["tags"] + offset, ready)).ljust(length, b"\1")
        return _with_stores(memory["data"] + offset, data, is_unset, self._unreported_stores())

    def in_global(self, memory: dict[str, Any], offset: int, length: int) -> Elements:
        data, tags = read(memory["data"] + offset, length), bytes(length)
        if memory["tags"]:
            initial = memory["initial_tag"]
            tags = bytes(each ^ initial for each in read(memory["tags"] + offset, length))
        start = memory["origin"] + offset
        stores = [
            (address, read(stored, size), read(is_stored, size))
            for address, size, stored, is_stored in self._view["dirty_lines"]
            if start - size < address < start + length
        ]
        return _with_stores(start, data, self._is_unset(tags), stores + self._unreported_stores())

    def register(self, handle: int) -> Elements | None:
        if str(handle) not in self._view["registers"]:
            return None
        data, tags = map(bytes.fromhex, self._view["registers"][str(handle)])
        return Elements(data, self._is_unset(tags or bytes(len(data))))

    def _is_unset(self, tags: bytes) -> bytes:
        values = {0, *self._view["stale_tags"]}
        return tags.translate(bytes(tag not in values for tag in range(256)))

    def _unreported_stores(self) -> list[tuple[int, bytes, bytes]]:
        """The scalar stores that the C++ code has made since the simulator last heard from it."""
        stores = list(self._logged_stores())
        if self._view["open_store"]:
            address, size = self._view["open_store"]
            stores.append((address, read(address, size), b"\1" * size))
        return stores

    def _logged_stores(self) -> Iterator[tuple[int, bytes, bytes]]:
        log = self._frame.read_var("log").dereference()
        for number in range(int(log["entry_count"])):
            entry = log["entries"][number]
            if int(entry["kind"]) & _STORE:
                first, length = int(entry["first"]), int(entry["end"] - entry["first"])
                address = int(log["grants"][int(entry["grant"])]["data"]) + first
                is_stored = read(address_of(entry["is_touched"]) + first, length)
                yield address, read(address, length), is_stored


def _with_stores(
    start: int, data: bytes, is_unset: bytes, stores: list[tuple[int, bytes, bytes]]
) -> Elements:
    """Each store has an address, its bytes, and for each of those whether it was stored."""
    newest, unset = bytearray(data), bytearray(is_unset)
    for address, stored, is_stored in stores:
        for at in range(max(address, start), min(address + len(stored), start + len(data))):
            if is_stored[at - address]:
                newest[at - start], unset[at - start] = stored[at - address], 0
    return Elements(bytes(newest), bytes(unset))
