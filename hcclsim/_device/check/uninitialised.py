"""Follows uninitialised bytes from where they begin, and reports those that are used or left."""

from collections.abc import Iterator

from hcclsim._data.dtypes import Bytes
from hcclsim._device.check.report import Report
from hcclsim._device.memory.poison import (
    FRESH_MEMORY,
    NEVER_WRITTEN,
    PoisonOrigin,
    PoisonTable,
    first_run,
)
from hcclsim._device.memory.records import Issuer
from hcclsim._device.memory.spaces import Memory, Pointer, span
from hcclsim._device.memory.storage import Storage
from hcclsim._diagnostics.findings import Notes
from hcclsim._engine.boxes import Box
from hcclsim._rules.memory import UNINITIALISED_DATA
from hcclsim._rules.rule import Severity


def first_read(table: PoisonTable, tags: Bytes, pointer: Pointer, reader: Issuer) -> Bytes:
    """New tags, in which never-written bytes name this reader, and a write that stopped short."""
    first = tags.tobytes().find(NEVER_WRITTEN)
    if first < 0:
        return tags
    origin, history = FRESH_MEMORY, pointer.memory.history
    is_within_run = 0 < first < tags.shape[-1]
    if history and is_within_run and (neighbour := history.last_write(pointer.offset + first - 1)):
        issuer = neighbour.issuer
        origin = origin.by_way_of(issuer.source, f"{issuer.call} stops just before them")
    origin = origin.by_way_of(reader.source, f"{reader.call} reads them before anything wrote them")
    return table.changed(tags, lambda each: origin if each is FRESH_MEMORY else each)


def copied(table: PoisonTable, tags: Bytes, copy: Issuer) -> Bytes:
    return table.changed(tags, lambda each: each.by_way_of(copy.source, f"{copy.call} moves them"))


def _notes(issuer: Issuer, origin: PoisonOrigin) -> Notes:
    """The line of the report, and then back through the copies to where the bytes began."""
    began = [(origin.source, "they come from here")] if origin.source else []
    trail = [each for each in reversed(origin.trail) if each[0] != issuer.source]
    return [(issuer.source, ""), *trail, *began]


def used(
    table: PoisonTable, tags: Bytes, user: Issuer, effect: str, severity: Severity | None
) -> Report:
    tags = tags.reshape(-1)
    first, last = first_run(tags)
    origin = table.origins[tags[first]]
    message = f"bytes {first}..{last} of {user.call}'s data {effect}, but they hold {origin.what}"
    return Report(
        UNINITIALISED_DATA, message, _notes(user, origin), origin.hint, user.core, severity
    )


def leftovers(table: PoisonTable, memory: Memory) -> Iterator[Report]:
    """Report the poison that a launch has left in an array.

    An array that the launch has also read back is probably scratch, so that is only a warning.
    """
    if memory.is_scratch:
        return
    assert isinstance(memory.shared, Storage)
    shadow, size = memory.shared.shadow, memory.data.size
    for store, address, tags in shadow.leftovers(Box(memory.base, size)):
        start, origin = address - memory.base, table.origins[tags[0]]
        where = span(memory, start, start + first_run(tags)[1] + 1)
        message = f"{store.call} writes {where}, and they hold {origin.what}"
        report = Report(UNINITIALISED_DATA, message, _notes(store, origin), origin.hint, store.core)
        if shadow.is_read_back:
            hint = f"if it is scratch, pass hcclsim.workspace({size}); if not, {origin.hint}"
            report = report._replace(hint=hint, severity="warning")
        yield report
